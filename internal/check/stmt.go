package check

import (
	"cmp"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) stmts(list []syntax.Stmt) []typed.Stmt {
	s := make(steps, 0, len(list))
	for _, stmt := range list {
		c.markReached(&s, stmt.Range())
		c.stmt(&s, stmt)
	}
	return s
}

func (c *context) stmt(out *steps, s syntax.Stmt) {
	switch s := newerDeclaration(s).(type) {
	case *syntax.BadStmt:
		c.broken, c.flow = true, unreachable // it may have assigned or returned anything
		c.home.module.incomplete = true
	case *syntax.ExprStmt:
		c.exprStmt(out, s)
	case *syntax.Assign:
		c.assignStmt(out, s)
	case *syntax.AnnAssign:
		c.annotatedStmt(out, s)
	case *syntax.AugAssign:
		c.augmentedStmt(out, s)
	case *syntax.If:
		if s.Comptime {
			out.add(c.stmts(c.chosenArm(s))...)
		} else {
			c.ifStmt(out, s)
		}
	case *syntax.While:
		c.whileStmt(out, s)
	case *syntax.For:
		c.forStmt(out, s)
	case *syntax.Match:
		c.matchStmt(out, s)
	case *syntax.Jump:
		c.jumpStmt(out, s)
	case *syntax.Return:
		c.returnStmt(out, s)
	case *syntax.Yield:
		c.yieldStmt(out, s)
	case *syntax.Raise:
		c.raiseStmt(out, s)
	case *syntax.Try:
		c.tryStmt(out, s)
	case *syntax.With:
		c.withStmt(out, s, s.Items)
	case *syntax.Defer:
		c.deferStmt(out, s)
	case *syntax.Assert:
		c.assertStmt(out, s)
	case *syntax.Del:
		for _, x := range s.Targets {
			c.delete(out, x)
		}
	case *syntax.Scope:
		c.scopeStmt(s)
	case *syntax.FuncDecl:
		c.nestedFunction(out, s)
	default:
		c.in(c.home).declare(s)
	}
}

func (c *context) exprStmt(out *steps, s *syntax.ExprStmt) {
	if isFiller(s) {
		return
	}
	e := c.expr(s.X, nil)
	switch x := syntax.Unparen(s.X).(type) {
	case *syntax.Name, *syntax.Attr, *syntax.Compare:
		if _, isFunc := e.(*funcRef); isFunc {
			c.warnf("unused", x.Range(), "this names a function without calling it").Replace(source.Span{Start: x.Range().End, End: x.Range().End}, "()", "call it")
			return
		}
	}
	c.refuseUnawaited(s.X)
	if types.RoleOf(e.Type()) == types.Thread && typed.IsTemporary(e) {
		c.warnf("unused", s.X.Range(), "this thread is not kept, so the statement waits for it to end").
			Hint("append it to a list to let it run, or call join() to say that you mean it")
	}
	if e.Type() != types.Void {
		e = c.asValue(e, nil)
	}
	if _, isConst := e.(*typed.Const); !isConst {
		out.add(&typed.Eval{Span: s.Span, X: e})
	}
	c.noteBuiltFields(out, e)
	if neverReturns(e) {
		c.flow = unreachable
	}
}

func neverReturns(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Call:
		return e.Func != nil && e.Func.NoReturn && e.Query == nil
	case *typed.Seq:
		return neverReturns(e.X)
	}
	return false
}

func (c *context) ifStmt(out *steps, s *syntax.If) {
	after := unreachable
	rest := (*[]typed.Stmt)(out)
	for _, arm := range s.Arms {
		c.markReached((*steps)(rest), arm.Span)
		cond, yes, no := c.condition(arm.Cond)
		c.flow = yes
		stmt := &typed.If{Span: arm.Cond.Range(), Cond: cond, Then: c.stmts(arm.Body)}
		after, c.flow = join(after, c.flow), no
		*rest, rest = append(*rest, stmt), &stmt.Else
	}
	*rest = c.stmts(s.Else)
	c.flow = join(after, c.flow)
}

func (c *context) returnStmt(out *steps, s *syntax.Return) {
	defer func() { c.flow = unreachable }()
	f := c.fn
	if f.Module || c.deferring {
		c.errorf("flow", s.Span, "return must be in a function, and not in a defer")
		return
	}
	if s.Value == nil || f.result == types.Void && isKeyword(s.Value, "None") {
		if f.result = cmp.Or(f.result, types.Type(types.Void)); f.result != types.Void && f.result != types.Invalid {
			c.errorf("type", s.Span, "%s must return %s", f.Display, f.result)
		}
		out.add(&typed.Return{Span: s.Span})
		return
	}
	if f.yields != nil {
		c.errorf("type", s.Value.Range(), "a generator cannot return a value").Hint("yield it, and then return")
		return
	}
	if c.isNotImplemented(s.Value) {
		out.add(c.decline(s.Span)...)
		return
	}
	e := c.expr(s.Value, f.result)
	if f.result == nil && e.Type() != types.Void {
		e = c.storable(e)
	}
	if f.result = cmp.Or(f.result, e.Type()); f.result == types.Void && e.Type() != types.Void {
		if e = c.storable(e); !isBad(e) {
			end := source.Span{Start: f.decl.syntax.Name.End, End: f.decl.syntax.Name.End}
			d := c.errorf("type", s.Value.Range(), "%s declares no result, but returns %s", f.decl.name(), e.Type())
			if c.closureIn(e.Type()) != nil {
				d.Note(end, "add '-> Callable[[…], …]' to its signature")
			} else {
				d.Note(end, "add '-> %s' to its signature", e.Type())
			}
		}
		return
	}
	out.add(c.returning(e, s.Span))
}

// returning returns e from the function.
func (c *context) returning(e typed.Expr, span source.Span) typed.Stmt {
	t := c.fn.compiledResult()
	if c.fn.handsOver() && (e.Type() != t || !typed.IsTemporary(e)) {
		e = c.convert(e, c.fn.result)
	}
	switch {
	case t == types.Void:
	case types.IsClass(t):
		if field, ok := e.(*typed.Field); ok && recordOf(root(field).Type(), types.Instance) != nil && c.Lifecycle(field.T).Copyable {
			e = &typed.Copy{Node: field.Node, X: e} // the instance may be a BASE that was made for this call
		}
		if e = c.objectFor(e, t); e.Type() == t && typed.IsTemporary(e) {
			break
		}
		if r := recordOf(e.Type(), types.Class); r != nil && r != t && isMade(e) && r.Inherits(t.(*types.Record)) {
			d := c.errorf("lifetime", span, "a %s does not fit the caller's slot for a %s", r, t)
			d.Hint("declare it 'shared class %s', or make it with new and return %s*", t, t)
			c.Share(d, t)
		}
		e = c.reference(c.referredAs(e, types.Pointer{Elem: t, Volatile: c.fn.yieldsVolatile || c.fn.Glue}), t)
	default:
		c.giving(e, c.fn.Span.Start)
		e = c.owned(c.lastUse(c.convert(e, t)))
	}
	return &typed.Return{Span: span, X: e}
}

// lastUse moves a returned variable, where that cannot be told from a copy.
func (c *context) lastUse(e typed.Expr) typed.Expr {
	v := c.variableOf(e)
	if v == nil || v.local == nil || v.body != c.body || v.local.IsReference() || v.cell != nil || v.param && !v.local.Owned || !c.Lifecycle(v.typ).Drops {
		return e
	}
	if c.Lifecycle(v.typ).Copyable && c.fn.decl != nil && c.hasCleanups() {
		return e
	}
	return &typed.Move{Node: at(v.typ, e.Range()), Local: v.local}
}

// hasCleanups reports whether the user's code may run in this function after a return.
func (c *context) hasCleanups() (found bool) {
	for s := range resolve.Statements(c.fn.decl.syntax.Body) {
		try, _ := s.(*syntax.Try)
		_, isDefer := s.(*syntax.Defer)
		found = found || isDefer || try != nil && try.Finally != nil
	}
	return found
}

func (c *context) scopeStmt(s *syntax.Scope) {
	for _, name := range s.Names {
		e := c.scope.module.scope.names[name.ID]
		if s.Word == "nonlocal" {
			e = c.in(c.fn.scope).lookup(name.ID)
		}
		v, _ := c.force(e).(*variable)
		switch local, _ := c.home.names[name.ID].(*variable); {
		case local != nil && local.isCapture && s.Word == "nonlocal":
			c.observeVariable(name, local)
		case v == nil && s.Word == "global":
			c.errorf("name", name.Span, "there is no global %s", name.ID).Hint("declare it at the top level, as in %s: int = 0", name.ID)
		case v == nil || s.Word == "nonlocal" && v.local == nil:
			c.errorf("name", name.Span, "no function around this one has a variable %s", name.ID)
		case local != nil && local != v:
			c.errorf("name", name.Span, "%s is already a local of this function", name.ID).Note(local.span, "it is assigned here")
		default:
			if c.declared == nil {
				c.declared = map[string]bool{}
			}
			c.declared[name.ID] = true
			c.home.bind(name.ID, v)
			c.observeVariable(name, v)
		}
	}
}

const deletable = "del takes an element, a property with a deleter, or a variable of this function"

func (c *context) delete(out *steps, x syntax.Expr) {
	if items, ok := sequenceItems(x); ok {
		for _, item := range items {
			c.delete(out, item)
		}
		return
	}
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Index:
		container := c.object(c.value(x.X, nil))
		if bounds, isSlice := x.Args[0].(*syntax.Slice); isSlice {
			c.deleteSlice(out, container, bounds, x.Span)
		} else if !isBad(container) {
			var s steps
			container, index := c.subscript(&s, container, x)
			out.add(eval(s.then(c.callMethod(container, "__delitem__", x.Span, index))))
		}
	case *syntax.Name:
		if v := c.variableOf(c.name(x)); v != nil && v.body == c.body {
			out.add(c.letGo(v)...)
			c.end(v, "del", x.Span)
			return
		}
		c.errorf("name", x.Span, deletable)
	case *syntax.Attr:
		c.deleteProperty(out, x)
	default:
		c.errorf("type", x.Range(), deletable)
	}
}

// require panics unless cond holds.
func (c *context) require(cond typed.Expr, why string, span source.Span) typed.Stmt {
	return c.requireOr(cond, span, "fail", textConst(why, span))
}

func (c *context) requireOr(cond typed.Expr, span source.Span, fail string, args ...typed.Expr) typed.Stmt {
	call, ok := c.callLibrary("_runtime", fail, span, append([]typed.Expr{&typed.Where{Node: at(types.Str, span)}}, args...)...).(*typed.Call)
	if !ok {
		return block()
	}
	return &typed.Check{Span: span, Cond: cond, Fail: call}
}

func (c *context) panicking(why string, span source.Span) typed.Stmt {
	return eval(c.callLibrary("_runtime", "fail", span, &typed.Where{Node: at(types.Str, span)}, textConst(why, span)))
}

// assertStmt shows the operands of a comparison that fails, when they can be printed.
func (c *context) assertStmt(out *steps, s *syntax.Assert) {
	var before steps
	pieces := []piece{{text: "assertion failed: "}}
	test := s.Cond
	if x, ok := syntax.Unparen(s.Cond).(*syntax.Compare); ok && len(x.Ops) == 1 && s.Message == nil && !c.fn.Library && !c.Freestanding {
		left := c.snapshot(&before, c.value(x.Operands[0], nil))
		right := c.snapshot(&before, c.value(x.Operands[1], c.comparedWith(left, x.Ops[0])))
		test = &syntax.Compare{ExprNode: x.ExprNode, Ops: x.Ops, Operands: []syntax.Expr{ready(left), ready(right)}}
		pieces = append(pieces, piece{text: c.Files.Text(x.Span) + " ("}, piece{value: left, repr: true},
			piece{text: " " + x.Ops[0] + " "}, piece{value: right, repr: true}, piece{text: ")"})
	} else if s.Message == nil {
		pieces = append(pieces, piece{text: c.Files.Text(s.Cond.Range())})
	}
	cond, yes, no := c.condition(test)
	var failure steps
	if c.flow = no; s.Message != nil {
		pieces = c.formatInTime(&failure, c.pieces(&failure, pieces, s.Message))
	}
	if c.flow = yes; isBad(cond) {
		return
	}
	why := c.convert(c.joined(pieces, s.Span), types.Str)
	failure.add(eval(c.callLibrary("_runtime", "fail", s.Span, &typed.Where{Node: at(types.Str, s.Span)}, why)))
	before.add(&typed.If{Span: s.Span, Cond: not(cond), Then: failure})
	out.add(&typed.Block{Span: s.Span, Body: before})
}
