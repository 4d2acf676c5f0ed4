package check

import (
	"cmp"
	"errors"
	"slices"

	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) inComptime() bool {
	return c.sandbox || c.fn.decl != nil && c.fn.decl.has("comptime")
}

// constant returns the value of an expression at compile time: a constant, or a type.
func (c *context) constant(x syntax.Expr, want types.Type) typed.Expr {
	return c.evaluate(x.Range(), func(c *context) typed.Expr {
		e := c.expr(x, want)
		if want != nil && !types.IsText(want) && types.RoleOf(want) != types.List {
			return c.convert(e, want)
		}
		return e
	})
}

// evaluate checks an expression in a function of its own, and runs that unless the result is a constant already.
func (c *context) evaluate(span source.Span, check func(*context) typed.Expr) typed.Expr {
	f := &function{Func: &typed.Func{Name: "<comptime>", Display: "<comptime>", Span: span, Result: types.Void, Sealed: true}, origin: c.fn.origin, scope: c.scope}
	c.used.nesting++
	defer func() { c.used.nesting-- }()
	if c.used.nesting > 3*maxNesting {
		return c.fail("limit", span, "more than %d constants need one another to be worked out", maxNesting)
	}
	var inner *context
	var e typed.Expr
	for pass := 0; pass == 0 || f.hints.changed && pass < maxPasses; pass++ {
		inner = c.enter(f, nil)
		inner.sandbox = true
		if e = check(inner); c.typeIn(e) == nil && e.Type() != types.Void && e.Type() != marker("module") {
			e = inner.asValue(e, nil)
		}
	}
	c.diagnostics.Items = append(c.diagnostics.Items, inner.diagnostics.Items...)
	text, _ := constText(e)
	switch _, isType := e.(*typeRef); {
	case inner.broken:
		return c.bad(span)
	case len(text) > maxConstantText:
		return c.fail("limit", span, "this constant is too large: the limit for text is %d MiB", maxConstantText>>20)
	case isType || e.Type() == marker("module"):
		return e
	case typed.IsConstant(e):
		return c.settledConstant(e, span)
	case inner.runtimeUse != source.Span{}:
		c.errorf("comptime", inner.runtimeUse, "'%s' is not known at compile time, and a constant is needed here", c.text(inner.runtimeUse)).
			Hint("make it a define, or a constant parameter as in def f[N: int]()")
		return c.bad(span)
	}
	return c.run(f, inner.owned(e), span)
}

// settledConstant gives a constant aggregate static storage, through which its parts fold.
func (c *context) settledConstant(e typed.Expr, span source.Span) typed.Expr {
	if constantArray(e) != nil {
		return e
	}
	return constantPart(e, span)
}

func (c *context) run(f *function, e typed.Expr, span source.Span) typed.Expr {
	t := e.Type()
	if _, sized := c.sizeOf(pick[types.Type](t == types.Void, types.Bool, t), span); !sized {
		return c.bad(span)
	}
	result := &typed.Local{Type: pointerTo(t), Span: span, Func: f.Func}
	f.Params, f.Body = []*typed.Local{result}, steps{eval(e)}
	if t != types.Void {
		f.Body = steps{&typed.Assign{Span: span, Target: trusted(varOf(result, span)), Value: e, Mode: typed.Fill}}
	}
	value := steps{}.done(span)
	read := &typed.Host{Node: at(types.Void, span), Args: []typed.Expr{varOf(result, span)}, Func: func(_ ir.Memory, args []uint64) (_ uint64, err error) {
		if t != types.Void {
			value, err = c.decode(t, args[0], span)
		}
		return 0, err
	}}
	f.Body = append(f.Body, eval(read)) // while the objects that the value may refer to are still there
	if err := c.Interpreter.Run(f.Func, t); err != nil {
		return c.comptimeFailure(err, span)
	} else if ref := c.typeIn(value); ref != nil {
		return typeAt(ref, span)
	}
	return c.settledConstant(value, span)
}

// errReported stops compile-time code whose fault has a diagnostic of its own.
var errReported = errors.New("reported")

func (c *context) comptimeFailure(err error, span source.Span) typed.Expr {
	stopped, _ := errors.AsType[*comptime.Error](err)
	if errors.Is(err, errReported) || stopped != nil && stopped.Broken && c.Diagnostics.HasErrors() {
		return c.bad(span)
	} else if stopped == nil {
		return c.fail("comptime", span, "at compile time: %v", err)
	} else if stopped.Broken {
		return c.fail("cycle", span, "this constant calls a function that needs it")
	}
	d := c.errorf("comptime", span, "at compile time: %s", stopped.Message)
	for _, frame := range slices.Compact(stopped.Stack) {
		if !frame.Library && frame.Name != "<comptime>" && frame.Pos != 0 && len(d.Notes) < 10 {
			d.Note(source.Span{Start: frame.Pos, End: frame.Pos + 1}, "in %s", frame.Name)
		}
	}
	return c.bad(span)
}

func (c *context) constantText(x syntax.Expr, what string) (string, bool) {
	e := c.constant(x, nil)
	text, ok := constText(e)
	if !ok && !isBad(e) {
		c.errorf("type", x.Range(), "%s must be constant text, not %s", what, e.Type())
	}
	return text, ok
}

func (c *context) constantTruth(x syntax.Expr) (holds, known bool) {
	k, known := constInt(c.evaluate(x.Range(), func(c *context) typed.Expr {
		e, _, _ := c.condition(x)
		return e
	}))
	return known && k.Sign() != 0, known
}

// chosenArm returns the statements of a cif that count.
func (c *context) chosenArm(s *syntax.If) (chosen []syntax.Stmt) {
	defer func() { c.noteChoice(s, chosen) }()
	for _, arm := range s.Arms {
		if holds, known := c.constantTruth(arm.Cond); holds {
			return arm.Body
		} else if !known {
			return []syntax.Stmt{&syntax.BadStmt{StmtNode: s.StmtNode}}
		}
	}
	return s.Else
}

// copyTypeParams makes variables of the parameters of type 'type' that a comptime def assigns.
func (c *context) copyTypeParams(s *steps) {
	for _, p := range c.fn.params {
		if name := p.syntax.Name; p.local == nil && c.assignsLocal(name.ID) {
			value, v := c.name(name), c.newLocal(name)
			c.giveType(v, spec{typ: types.Meta})
			c.store(s, v, name, value, nil)
		}
	}
}

// comptimeCall runs a call of a comptime def, once for each list of arguments.
func (c *context) comptimeCall(ref *funcRef, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	id := c.keyOf(ref.decl, ref.self, c.constantKeys(ref.typeArgs))
	args = slices.Clone(args)
	for i, arg := range args {
		if _, isList := arg.Value.(*syntax.List); isList {
			id = c.keyOf(id, arg.Value, c.scope) // its parameter says what it is
			continue
		}
		e := c.constant(arg.Value, nil)
		if isBad(e) {
			return e
		}
		args[i].Value = ready(e)
		id = c.keyOf(id, cmp.Or(arg.Name, &syntax.Name{}).ID, c.constantKey(e), e.Type())
	}
	if c.memo.constants[id] == nil {
		e := c.evaluate(span, func(c *context) typed.Expr { return c.callFunction(ref, args, span, want) })
		if isBad(e) || e.Type() == types.Void {
			return e
		}
		c.memo.constants[id] = e
	}
	return c.use(c.memo.constants[id], nameAt("", span))
}

// typeComputation checks, in compile-time code, a form that needs constants and is given variables. Such a
// form is checked when it runs, with the values that they have then. For any other it returns nil.
func (c *context) typeComputation(x syntax.Expr, want types.Type) typed.Expr {
	switch x.(type) {
	case *syntax.PointerType, *syntax.ArrayType, *syntax.Index, *syntax.Call:
	default:
		return nil
	}
	var variables []*variable
	for _, name := range resolve.Expr(x).FreeNames() {
		if v, ok := c.lookup(name).(*variable); ok && v.local != nil && (v.body != c.body || c.has(v)) && v.typ != nil {
			variables = append(variables, v)
		}
	}
	if variables == nil {
		return nil
	}
	var e typed.Expr
	result := c.computedType(x)
	if result == nil || c.quietly(func() { e = c.form(x, want) }) {
		return e
	}
	host := &typed.Host{Node: at(result, x.Range())}
	for _, v := range variables {
		value := c.asValue(c.read(v, x.Range()), nil)
		if isBad(value) {
			return value
		}
		host.Args = append(host.Args, addr(value))
	}
	host.Func = c.deferred(x, variables, result)
	if !types.IsAggregate(result) {
		return host
	}
	host.T = pointerTo(result)
	return trusted(host)
}

// computedType returns the type of a form that needs constants, or nil if x is not one.
func (c *context) computedType(x syntax.Expr) types.Type {
	switch x := x.(type) {
	case *syntax.PointerType, *syntax.ArrayType:
		return types.Meta
	case *syntax.Index:
		if name, ok := x.X.(*syntax.Name); ok {
			switch c.force(c.lookup(name.ID)).(type) {
			case *typeDecl, *builtinRef:
				return types.Meta
			}
		}
	case *syntax.Call:
		if _, isName := leftmost(x.Fun).(*syntax.Name); !isName {
			return nil
		}
		switch ref := c.peek(x.Fun).(type) {
		case *builtinRef:
			if described := map[string]string{"fields": "Field", "methods": "Method", "variants": "Variant"}[ref.name]; described != "" {
				return types.Slice{Elem: c.libraryType("_reflect", described, x.Span)}
			}
			return map[string]types.Type{
				"sizeof": c.word(false), "alignof": c.word(false), "offsetof": c.word(false), "typename": types.Str, "kind": types.Str,
				"hasattr": types.Bool, "is_virtual": types.Bool, "element": types.Meta, "make_struct": types.Meta, "static_assert": types.Void,
			}[ref.name]
		case *funcRef:
			if d := ref.decl; slices.ContainsFunc(d.params(), d.isTypeParam) && d.syntax.Result != nil {
				return c.newInference(nil, d.scope, nil).hint(d.syntax.Result)
			}
		}
	}
	return nil
}

// deferred returns the compiler's side of a form that is checked when it runs.
func (c *context) deferred(x syntax.Expr, variables []*variable, result types.Type) ir.Host {
	outer, from := c.scope, c.fn.origin
	return func(_ ir.Memory, addresses []uint64) (uint64, error) {
		c := c.declaring(outer.child(), from)
		for i, v := range variables {
			value, err := c.decode(v.typ, addresses[i], x.Range())
			if err != nil {
				return 0, err
			} else if t := c.typeIn(value); t != nil {
				value = typeAt(t, x.Range())
			}
			c.scope.bind(v.name, c.settledConstant(value, x.Range()))
		}
		e := c.constant(x, nil)
		if result != types.Void {
			e = c.convert(e, result)
		}
		if c.broken {
			return 0, errReported
		} else if k, ok := constInt(e); ok {
			return wrapped(k, types.Uint64, x.Range()).Int.Uint64(), nil
		} else if result == types.Void {
			return 0, nil
		} else if text, ok := constText(e); ok {
			e = c.convert(e, types.Array{Elem: types.Char, Len: int64(len(text)) + 1})
		}
		return c.Interpreter.Locate(&typed.Static{Node: at(e.Type(), x.Range()), X: e})
	}
}
