package check

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file writes a library's bridges. What a frame holds, and how each type crosses, is for the module _bridge to say.
// For def f(a: A, b: B = default) -> R, the checker writes:
//
//	def body(frame):
//	    a = _bridge.argument[A](frame, 0)
//	    b = _bridge.argument[B](frame, 1)
//	    if not b.is_given():
//	        b.supply(default)
//	    _bridge.give(frame, f(a.get(), b.get()))
//
//	export def viper_bridge_f(frame) -> bool:
//	    return _bridge.guard(frame, body)

const bridgePrefix = "viper_bridge_"

// passage is one call that a bridge makes.
type passage struct {
	symbol string
	span   source.Span
	self   types.Type // or nil
	params []passedParam
	result types.Type
	// call makes the call. The arguments have the parameters' names, and self is nil if there is none.
	call func(c *context, self typed.Expr, args []syntax.Arg) typed.Expr
}

type passedParam struct {
	name        string
	typ         types.Type
	keywordOnly bool
	isArray     bool                      // so typ is a pointer to it, as it is for C
	fallback    func(*context) typed.Expr // checks the default, or is nil
}

// AddBridges gives each export and each member of an exported class its bridge, as a root of the program.
func (k *Checker) AddBridges(p *Program) {
	if !k.isHosted() || k.Target.Family == target.Wasm {
		return
	}
	for i, export := range p.Exports {
		f := export.function
		c := k.declaring(f.decl.scope, nil)
		if c.whyNoBridge(f) != "" || f.Broken {
			continue
		}
		f.Bridged = true
		call := func(c *context, _ typed.Expr, args []syntax.Arg) typed.Expr {
			e := c.apply(funcAt(f.decl, f.decl.syntax.Name.Span), args, f.decl.syntax.Name.Span, nil)
			if _, made := callIn(e); made != nil {
				made.Unsealed = true
			}
			return e
		}
		p.Exports[i].Bridge = c.functionBridge(p, f, passage{symbol: export.Name, call: call})
	}
	for _, m := range k.user {
		for _, d := range m.types {
			if isExportedDecl(d) {
				k.declaring(m.scope, nil).exportClass(p, d)
			}
		}
	}
}

// whyNoBridge says what keeps a function from other languages, or returns nothing.
func (c *context) whyNoBridge(f *function) string {
	d := f.decl
	switch {
	case f.Weak || f.Naked || f.Interrupt != "":
		return "only the linker knows what it does"
	case f.Async || d.isGenerator():
		return "it is a generator or a coroutine"
	case d.has("comptime"):
		return "it runs only while compiling"
	case slices.ContainsFunc(d.params(), func(p *syntax.Param) bool { return p.Variadic || p.Move }):
		return "it has a starred or a move parameter"
	case !c.canCross(f.result) || slices.ContainsFunc(f.params, func(p *param) bool { return !c.canCross(p.typ) }):
		return "it takes or gives a handle that other languages cannot count"
	}
	return ""
}

func (c *context) canCross(t types.Type) bool {
	return c.isExportedClass(t) || c.handleWithin(crossing(t), map[types.Type]bool{}) == nil
}

// functionBridge completes a passage from a function's signature, and writes its bridge.
func (c *context) functionBridge(program *Program, f *function, p passage) *Bridge {
	p.span = f.decl.syntax.Name.Span
	p.params, p.result = c.passedParams(f), f.compiledResult()
	// A dataclass compares itself with an any, which other languages cannot make.
	if isComparison := f.decl.name() == "__eq__" && len(p.params) == 1; isComparison && isInterface(p.params[0].typ) {
		p.params[0].typ = p.self
	}
	bridge := c.bridge(program, p)
	bridge.MayBeNone = f.handsOver()
	return bridge
}

func (c *context) passedParams(f *function) []passedParam {
	params := make([]passedParam, len(f.params))
	for i, p := range f.params {
		params[i] = passedParam{name: p.syntax.Name.ID, typ: p.typ, keywordOnly: p.syntax.KeywordOnly}
		if isOptionalObject := p.local.Keeps && c.isConverted(elemOf(p.typ)); isOptionalObject {
			params[i].typ = c.optionalType(elemOf(p.typ), p.syntax.Span)
		}
		if heldArray(p.typ) {
			params[i].typ, params[i].isArray = pointerTo(p.typ), true
		} else if p.syntax.Default != nil {
			params[i].fallback = func(c *context) typed.Expr { return c.defaultArgument(f, p, p.syntax.Span) }
		}
	}
	return params
}

// bridge writes the bridge of a passage, and describes it.
func (c *context) bridge(program *Program, p passage) *Bridge {
	bridge := c.guardedEntry(program, p.symbol, p.span, func(c *context, frame typed.Expr) steps { return c.cross(p, frame) })
	bridge.Result = p.result
	for _, param := range p.params {
		described := BridgeParam{Name: param.name, Type: param.typ, KeywordOnly: param.keywordOnly, HasDefault: param.fallback != nil}
		if described.HasDefault {
			c.quietly(func() { described.Default = constantValue(param.fallback(c)) })
		}
		bridge.Params = append(bridge.Params, described)
	}
	return bridge
}

// guardedEntry exports a function that runs some steps on its frame, and catches their exceptions.
func (c *context) guardedEntry(program *Program, symbol string, span source.Span, write func(*context, typed.Expr) steps) *Bridge {
	symbol = bridgePrefix + symbol
	c.export(nameAt(symbol, span))
	params := []types.Type{pointerTo(c.libraryType("_bridge", "Frame", span))}
	entry := c.helper(symbol, key{}, params, types.Bool, span, func(c *context, args []typed.Expr) steps {
		body := c.helper("body of "+symbol, key{}, params, types.Void, span, func(c *context, args []typed.Expr) steps {
			return write(c, args[0])
		})
		return steps{c.returning(c.callLibrary("_bridge", "guard", span, args[0], c.helperValue(body)), span)}
	})
	entry.Linkage, entry.Sealed, entry.C = ir.Export, true, &types.Callable{Params: params, Result: types.Bool}
	program.Roots = append(program.Roots, entry)
	return &Bridge{Symbol: symbol, Result: types.Void}
}

// cross takes a passage's arguments from a frame, makes its call, and leaves the result there.
func (c *context) cross(p passage, frame typed.Expr) steps {
	var s steps
	index := int64(0)
	take := func(t types.Type) typed.Expr {
		argument := c.libraryInstance("_bridge", "argument", p.span, t)
		held := c.hold(&s, c.apply(argument, arguments(frame, number(index, p.span)), p.span, nil))
		index++
		return held
	}
	var self typed.Expr
	if p.self != nil {
		self = c.callMethod(take(p.self), "get", p.span)
	}
	args := make([]syntax.Arg, len(p.params))
	for i, param := range p.params {
		held := take(param.typ)
		if param.fallback != nil {
			s.add(when(not(c.callMethod(held, "is_given", p.span)), eval(c.supplyDefault(held, param, p.span))))
		}
		value := c.callMethod(held, "get", p.span)
		if param.isArray && !isBad(value) {
			value = deref(value)
		}
		args[i] = syntax.Arg{Name: nameAt(param.name, p.span), Value: ready(value)}
	}
	c.give(&s, frame, p.call(c, self, args), p.span)
	return s
}

// supplyDefault gives an argument its default. An object that exists already is lent, as in any other call.
func (c *context) supplyDefault(held typed.Expr, param passedParam, span source.Span) typed.Expr {
	value := param.fallback(c)
	if isObject := types.IsClass(param.typ) && !isBad(value); isObject {
		value = c.convert(value, param.typ)
		if !typed.IsTemporary(value) {
			return c.callMethod(held, "lend", span, addr(value))
		}
	}
	return c.callMethod(held, "supply", span, c.convert(value, param.typ))
}

// give leaves a result in a frame.
func (c *context) give(s *steps, frame, result typed.Expr, span source.Span) {
	giveObject := func(object, isOwned typed.Expr) {
		s.add(eval(c.callLibrary("_bridge", "give_object", span, frame, object, isOwned)))
	}
	before, call := callIn(result)
	switch {
	case isBad(result), result.Type() == types.Void:
		s.add(eval(result))
	case call != nil && types.IsClass(call.T):
		s.add(before...)
		giveObject(c.onHeapIfNew(s, call, span))
	case types.IsClass(result.Type()) && typed.IsTemporary(result):
		giveObject(c.allocate(result, nil, span), boolConst(true, span))
	case types.IsClass(result.Type()):
		giveObject(addr(result), boolConst(false, span))
	default:
		s.add(eval(c.callLibrary("_bridge", "give", span, frame, result)))
	}
}

// callIn returns the call that gives an expression its value, or nil; and what is evaluated ahead of that.
func callIn(e typed.Expr) (steps, *typed.Call) {
	switch e := e.(type) {
	case *typed.Call:
		return nil, e
	case *typed.Addr:
		return callIn(e.X)
	case *typed.Seq:
		before, call := callIn(e.X)
		return slices.Concat(e.Body, before), call
	}
	return nil, nil
}

// constantValue returns what BridgeParam.Default holds for an expression.
func constantValue(e typed.Expr) any {
	k, isConstant := e.(*typed.Const)
	text, isText := constText(e)
	switch {
	case !isConstant || isBad(e):
		return nil
	case isText:
		return text
	case types.IsFloat(k.T):
		return k.Float
	case k.T == types.Bool:
		return k.Int.Sign() != 0
	case !types.IsAddress(k.T) && k.T != types.None:
		return k.Int
	case k.Int.Sign() == 0:
		return types.None
	}
	return nil
}
