package check

import (
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// expr checks an expression, which may turn out to be a type, a function or a module. Want is only a hint,
// for the forms that take their type from their context.
func (c *context) expr(x syntax.Expr, want types.Type) typed.Expr {
	if done, ok := x.(*checked); ok {
		return done.x
	}
	if want == types.Invalid || isHole(want) {
		want = nil
	}
	var e typed.Expr
	if c.inComptime() {
		e = c.typeComputation(x, want)
	}
	switch {
	case e != nil:
	case c.isLazyHere(x, want):
		e = c.lazily(x, want)
	default:
		e = c.form(x, want)
	}
	if isIterator(want) {
		c.notePull(e)
	}
	c.broken = c.broken || e.Type() == types.Invalid
	e.MoveTo(x.Range())
	return e
}

func (c *context) form(x syntax.Expr, want types.Type) typed.Expr {
	switch x := x.(type) {
	case *syntax.Name:
		e := c.name(x)
		if f, ok := e.(*funcRef); ok && f.decl.property {
			return c.apply(f, nil, x.Span, nil)
		}
		return e
	case *syntax.IntLit:
		return c.exact(x.Value, x.Span)
	case *syntax.FloatLit:
		return &typed.Const{Node: at(types.Float64, x.Span), Float: x.Value, Untyped: true}
	case *syntax.StringLit:
		if x.Bytes {
			return c.bytesLiteral(x.Value, x.Span)
		}
		return textConst(x.Value, x.Span)
	case *syntax.WideLit:
		return c.wideLiteral(x, want)
	case *syntax.Keyword:
		return c.keyword(x)
	case *syntax.FString:
		return c.fstring(x, want)
	case *syntax.Paren:
		return c.expr(x.X, want)
	case *syntax.Unary:
		return c.unary(x, want)
	case *syntax.Binary:
		return c.binaryExpr(x, want)
	case *syntax.Compare:
		return c.comparison(x)
	case *syntax.Conditional:
		return c.conditional(x, want)
	case *syntax.Call:
		return c.call(x, want)
	case *syntax.Index:
		return c.indexExpr(x)
	case *syntax.Attr:
		return c.attr(x)
	case *syntax.Tuple:
		return c.tupleLiteral(x, want)
	case *syntax.List:
		return c.listLiteral(x, want)
	case *syntax.Set:
		return c.setLiteral(x, want)
	case *syntax.Dict:
		return c.dictLiteral(x, want)
	case *syntax.Comprehension:
		return c.comprehension(x, want)
	case *syntax.Lambda:
		return c.lambda(x, want)
	case *syntax.Walrus:
		if c.fn.Name == "" {
			return c.fail("syntax", x.Span, "':=' makes a variable, so it cannot be part of a declaration")
		}
		var s steps
		c.assignName(&s, x.Name, x.Value, nil)
		return s.then(c.value(x.Name, nil))
	case *syntax.PointerType, *syntax.ArrayType, *syntax.Qualified, *syntax.Attributed:
		if call := c.arrayCall(x); call != nil {
			return c.call(call, want)
		}
		return c.typeExpr(c.spec(x), x.Range())
	case *syntax.Cast:
		t := c.typ(x.Type)
		return c.cast(c.expr(x.X, t), t, x.Span)
	case *syntax.New:
		c.noteUnsafe(lint.New, x.Span)
		return c.newExpr(x, want)
	case *syntax.Comptime:
		return c.constant(x.X, want)
	case *syntax.BadExpr:
		return c.bad(x.Span)
	}
	return c.fail("syntax", x.Range(), "'%s' is not an expression that can stand here", c.text(x.Range()))
}

func (c *context) typeExpr(s spec, span source.Span) typed.Expr {
	if s.typ == types.Invalid {
		return c.bad(span)
	}
	return &typeRef{at(types.Meta, span), s}
}

func (c *context) keyword(x *syntax.Keyword) typed.Expr {
	switch x.Word {
	case "None":
		return null(types.None, x.Span)
	case "...":
		return c.fail("type", x.Span, "'...' has no value")
	}
	return boolConst(x.Word == "True", x.Span)
}

// value checks an expression that must have a value.
func (c *context) value(x syntax.Expr, want types.Type) typed.Expr {
	return c.asValue(c.expr(x, want), want)
}

// asValue gives a value to a reference that can have one, and reports any other.
func (c *context) asValue(e typed.Expr, want types.Type) typed.Expr {
	span := e.Range()
	switch ref := e.(type) {
	case *typeRef:
		if ref.typ == types.Invalid {
			return c.bad(span)
		} else if _, isCallable := want.(*types.Callable); !isCallable && recordOf(want, types.Function) == nil {
			return c.meta(ref.typ, span)
		}
		return c.functionValue(ref, want)
	case *funcRef, *builtinRef:
		return c.functionValue(ref, want)
	case *variantRef:
		return c.variantValue(ref, want)
	case *moduleRef:
		if want == types.Meta {
			return c.asValue(c.typeExpr(c.specOf(ref), span), want)
		}
		return c.moduleValue(ref)
	case *macroRef:
		return c.macroValue(ref)
	case *initialiserRef:
		return c.initialiserValue(ref, want)
	case *several:
		return c.tupleOf(ref.parts, want, span)
	case *emptyRef:
		return c.emptyValue(ref, want)
	case *holeRef:
		c.learnFromUse(ref, want)
		return c.bad(span) // the next pass knows the type, or this one reports that nothing shows it
	case *genericRef:
		if recordOf(want, types.Function) != nil {
			return c.closureOver(ref)
		}
		return c.fail("type", span, "%s is a generic type, not a value", ref.decl.syntax.Name.ID)
	case *superRef:
		return c.fail("type", span, "super() is only for calling a method, as in super().name(…)")
	}
	if isHole(e.Type()) {
		return c.bad(span)
	} else if e.Type() == types.Void {
		return c.fail("type", span, "'%s' gives no value", c.text(span))
	}
	return e
}

// storable returns a value with the type that an unannotated variable would take from it.
func (c *context) storable(e typed.Expr) typed.Expr {
	e = c.asValue(e, nil)
	if k, ok := e.(*typed.Const); ok && k.Untyped {
		return c.convert(k, k.T)
	}
	return c.asHandle(e)
}

// object looks through a pointer to a record, an optional or a shared object's handle, as the dot does.
func (c *context) object(e typed.Expr) typed.Expr {
	if p, ok := e.Type().(types.Pointer); ok && recordOf(p.Elem) != nil {
		e = deref(e)
	}
	return c.unwrapped(e)
}

// once returns e in a form that can be evaluated again, so long as nothing else runs in between.
func (c *context) once(s *steps, e typed.Expr) typed.Expr {
	if isStable(e) {
		return e
	}
	return c.hold(s, e)
}

func isStable(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Const, *typed.Static:
		return true
	case *typed.Var, *typed.GlobalVar:
		return !typed.QualifiersOf(e).Volatile
	case *typed.Deref:
		return types.IsAggregate(e.T) && isStable(e.X)
	case *typed.Convert:
		return isStable(e.X)
	}
	return false
}

// isPresent returns whether e is not None.
func (c *context) isPresent(e typed.Expr) typed.Expr {
	span := e.Range()
	d, _ := e.(*typed.Deref)
	switch t := e.Type(); {
	case types.IsHandle(t):
		return c.handleIsPresent(e)
	case isOptionalType(t):
		return holdsValue(e)
	case isInterface(t):
		return compare("!=", part(e, typed.NumberField), intConst(types.Uint32, 0, span))
	case types.IsAddress(t):
		if k, ok := e.(*typed.Const); ok {
			return boolConst(k.Int == nil || k.Int.Sign() != 0, span)
		}
		return compare("!=", e, null(t, span))
	case types.IsClass(t) && (d == nil || !d.Trusted), recordOf(t) != nil && d != nil && isFromHandle(d):
		return c.isPresent(addr(e))
	}
	return c.after(e, boolConst(true, span))
}

// after returns result, once e has been evaluated for its effects.
func (c *context) after(e, result typed.Expr) typed.Expr {
	switch e := e.(type) {
	case *typed.Field:
		return c.after(e.X, result)
	case *typed.Deref:
		return c.after(e.X, result)
	}
	if isStable(e) || typed.IsConstant(e) {
		return result
	}
	return steps{&typed.Keep{Span: e.Range(), X: e}}.then(result)
}

func (c *context) conditional(x *syntax.Conditional, want types.Type) typed.Expr {
	cond, yes, no := c.condition(x.Cond)
	if k, ok := constInt(cond); ok && c.inComptime() {
		return c.expr(pick[syntax.Expr](k.Sign() != 0, x.Then, x.Else), want)
	}
	c.flow = yes
	then := c.expr(x.Then, want)
	after := c.flow
	c.flow = no
	otherwise := c.expr(x.Else, want)
	c.flow = join(after, c.flow)
	if isBad(cond, then, otherwise) {
		return c.bad(x.Span)
	} else if then.Type() == types.Void && otherwise.Type() == types.Void {
		return &typed.Cond{Node: at(types.Void, x.Span), If: cond, Then: then, Else: otherwise}
	}
	arms := []typed.Expr{then, otherwise}
	t := want
	if !c.suitsArms(want, arms) {
		if t = c.unite(arms, x.Span); t == types.Int64 && !isLiteral(then) && !isLiteral(otherwise) {
			t = commonType(then.Type(), otherwise.Type()) // as an operator's operands are
		}
	}
	then, otherwise = c.convert(then, t), c.convert(otherwise, t)
	if isBad(then, otherwise) {
		return c.bad(x.Span)
	}
	a, _ := then.(*typed.Deref)
	if b, _ := otherwise.(*typed.Deref); a != nil && b != nil && types.IsClass(t) {
		pointer := pick(isVolatile(b), b.X.Type(), a.X.Type())
		return deref(choose(cond, retype(a.X, pointer), retype(b.X, pointer))) // either name may be None
	}
	return &typed.Cond{Node: at(t, x.Span), If: cond, Then: then, Else: otherwise}
}

// suitsArms reports whether the type that the context wants is the best one for both arms of a conditional.
func (c *context) suitsArms(want types.Type, arms []typed.Expr) bool {
	if want == nil || want == types.Void {
		return false
	}
	for _, e := range arms {
		k, _ := e.(*typed.Const)
		switch t := e.Type(); {
		case types.IsNumber(want) && k == nil, types.IsNumber(want) && !types.IsFloat(want) && types.IsFloat(t):
			return false
		case want == types.Str && types.IsText(t):
			return false
		case !c.converts(e, want):
			return false
		}
	}
	return true
}
