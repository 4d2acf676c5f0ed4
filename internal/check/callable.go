package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks Callable[[A], R]: a handle to a block that holds something which can be called.
//
// Each thing that is converted to a Callable gets a box: a type of its own, with an entry that has the Callable's
// signature. A call is a query for that entry, so it is direct where the program has one box of the signature.

// functionSpec resolves Callable[[A, B], R]. A tuple type may stand for the list, so that a generic can forward it.
func (c *context) functionSpec(x *syntax.Index) spec {
	if len(x.Args) != 2 {
		return c.invalid(x.Span, "Callable takes a list of parameters and a result, as in Callable[[int, int], bool]")
	}
	var params []types.Type
	if list, isList := x.Args[0].(*syntax.List); isList {
		for _, item := range list.Items {
			params = append(params, c.sized(c.plain(nameSpec(c.spec(item)), item.Range()), item.Range()))
		}
	} else if known := c.forwardedParameters(x.Args[0]); known != nil {
		params = known.Args
	} else {
		return c.invalid(x.Args[0].Range(), "a Callable's parameters are a list, as in Callable[[int, int], bool]")
	}
	result := nameSpec(c.spec(x.Args[1]))
	if result.typ == types.Invalid || slices.Contains(params, types.Type(types.Invalid)) {
		return spec{typ: types.Invalid}
	}
	return spec{typ: c.functionType(params, c.plain(result, x.Span), result.optional, x.Span)}
}

// anyParameters is the name under which a function's scope binds what "..." stands for in its signature.
const anyParameters = "..."

// forwardedParameters returns the tuple that stands for a list of parameters, or nil.
func (c *context) forwardedParameters(x syntax.Expr) *types.Record {
	if !isKeyword(x, "...") {
		return recordOf(c.typeIn(c.peek(x)), types.Tuple)
	}
	if ref, ok := c.lookup(anyParameters).(*typeRef); ok {
		return recordOf(ref.typ)
	}
	return nil
}

// functionType returns a Callable. With optional, a pointer as its result is written T | None.
func (c *context) functionType(params []types.Type, result types.Type, optional bool, span source.Span) *types.Record {
	shown := result.String()
	if result == types.Void {
		shown = "None"
	} else if optional {
		shown = elemOf(result).String() + " | None"
	}
	args := append(slices.Clone(params), result)
	r := c.handleType(c.keyOf(args, optional), "Callable[["+types.Join(params)+"], "+shown+"]", types.Function, args, span)
	n := c.named[r]
	if n.prototype != nil {
		return r
	}
	decl := &funcDecl{syntax: &syntax.FuncDecl{Name: nameAt(r.Name, span)}}
	f := &function{Func: &typed.Func{Name: r.Name, Display: r.Name, Span: span, Optional: optional}, decl: decl, result: result}
	f.Params = []*typed.Local{{Type: types.VoidPointer, Func: f.Func}}
	for i, t := range params {
		c.addParam(f, &syntax.Param{Span: span, Name: nameAt(fmt.Sprintf("parameter %d", i+1), span)}, spec{typ: t})
	}
	f.Result, n.prototype = f.compiledResult(), f
	return r
}

// ownFunctionType returns the Callable that has the signature of a function which is not generic, or nil.
func (c *context) ownFunctionType(e typed.Expr) *types.Record {
	if closure := c.closureIn(e.Type()); closure != nil {
		e = c.closureTarget(e)
	}
	ref, isFunction := e.(*funcRef)
	if !isFunction || ref.decl.isGeneric() {
		return nil
	}
	f := c.instantiate(ref.decl, c.methodSelf(ref.decl, ref.self), nil, nil, ref.Span)
	if f == nil || f.hasInvalidType() || f.result == nil {
		return nil
	}
	var params []types.Type
	if ref.decl.takesSelf() && ref.receiver == nil {
		params = []types.Type{c.storable(c.standIn(ref.self, ref.Span)).Type()}
	}
	for _, p := range f.params {
		if p.syntax.Variadic {
			return nil
		}
		params = append(params, p.typ)
	}
	if f.Async {
		return c.functionType(params, c.coroutineType(f, ref.Span), false, ref.Span)
	}
	return c.functionType(params, f.result, f.handsOver(), ref.Span)
}

// coerceFunction converts something that can be called to a Callable, or returns nil.
func (c *context) coerceFunction(e typed.Expr, to *types.Record) typed.Expr {
	span := e.Range()
	_, isPointer := e.Type().(*types.Callable)
	switch object := objectType(e.Type()); {
	case c.closureIn(e.Type()) != nil:
		if c.willEscape(e) {
			return c.zeroValue(to, span)
		}
	case isPointer || recordOf(e.Type(), types.Function) != nil:
	case c.method(object, "__call__") == nil:
		return nil
	default:
		e = c.calledObject(e)
	}
	if isBad(e) || !c.suits(e, to) {
		return c.bad(span)
	}
	n := c.boxFor(e.Type(), to, span)
	contents := &typed.Composite{Node: at(n.typ, span), Items: []typed.Item{{Field: n.record().Fields[0], Value: c.owned(e)}}}
	if c.closureIn(e.Type()) != nil {
		return c.boxed(contents, nil)
	}
	var s steps
	contents.Items[0].Value = c.once(&s, e)
	return s.then(choose(c.isPresent(contents.Items[0].Value), c.boxed(contents, nil), c.zeroValue(to, span)))
}

// calledObject returns what a Callable keeps of an object with __call__. It owns a new one, and refers to any other.
func (c *context) calledObject(e typed.Expr) typed.Expr {
	e = c.storable(e)
	switch {
	case isInterface(e.Type()) || !types.IsAggregate(e.Type()) || isShared(e.Type()):
		return e
	case typed.IsTemporary(e) || !types.IsClass(e.Type()):
		return c.convert(e, c.sharedType(types.Shared, objectType(e.Type()), e.Range()))
	}
	return liveAddr(e)
}

// suits reports whether e can be called as a Callable would be, after saying why if not.
func (c *context) suits(e typed.Expr, to *types.Record) bool {
	span, prototype := e.Range(), c.named[to].prototype
	operands := make([]typed.Expr, len(prototype.params))
	for i, p := range prototype.params {
		operands[i] = c.standIn(p.typ, span)
	}
	defer func(calls []lint.TopCall) { c.topCalls = calls }(c.topCalls) // nothing is called yet
	var result typed.Expr
	call := func() { result = c.apply(c.standIn(e.Type(), span), arguments(operands...), span, prototype.result) }
	own := cmp.Or(recordOf(e.Type(), types.Function), c.ownFunctionType(e))
	if own == nil {
		call()
	} else if !c.quietly(call) {
		c.errorf("type", span, "expected %s, but this is %s", to, own)
		return false
	}
	switch {
	case isBad(result):
		return false
	case prototype.result == types.Void:
	case result.Type() == types.Void || !c.converts(result, prototype.result) && !c.converts(result, crossingClass(prototype.result)):
		c.errorf("type", span, "expected %s, but this function gives %s", to, result.Type())
		return false
	}
	return true
}

// boxFor returns the type of the block in which a Callable holds a value of type t.
func (c *context) boxFor(t types.Type, handle *types.Record, span source.Span) *named {
	id := c.keyOf(types.Function, t, handle)
	if c.structural[id] != nil {
		return c.structural[id]
	}
	n := c.anonymous(t.String(), types.Struct, span, []*types.Field{{Name: "target", Type: t}})
	later, prototype := c.later(span), c.named[handle].prototype
	params := []types.Type{pointerTo(n.typ)}
	for _, p := range prototype.params {
		params = append(params, p.typ)
	}
	write := func(c *context, args []typed.Expr) steps {
		target := part(trusted(args[0]), n.record().Fields[0])
		return c.yielding(c.apply(target, arguments(args[1:]...), span, prototype.result), span)
	}
	n.box = &box{handle: handle, entry: func() *typed.Func {
		f := later.helper("call "+t.String(), id, params, prototype.Result, span, write)
		for i, p := range prototype.params {
			f.Params[i+1].Type = p.local.Type
		}
		return f
	}}
	c.structural[id] = n
	return n
}

// callHandle checks a call of a Callable.
func (c *context) callHandle(fn typed.Expr, args []syntax.Arg, span source.Span) typed.Expr {
	r := recordOf(fn.Type())
	f := c.withSignature(c.named[r].prototype, fn)
	params := make([]*syntax.Param, len(f.params))
	for i, p := range f.params {
		params[i] = p.syntax
	}
	bound, ok := c.match(c.text(fn.Range()), params, args, span)
	if !ok {
		return c.abandon(args, span)
	}
	var s steps
	if !isStable(fn) {
		fn = trusted(c.keep(&s, addr(fn)))
	}
	if !c.Unchecked {
		s.add(c.requireOr(c.isPresent(fn), span, "fail_none"))
	}
	call := &typed.Call{Node: at(f.Result, span), Func: f.Func, Query: c.entryQuery(r), Number: handleNumber(fn)}
	call.Args = []typed.Expr{s.then(handlePointer(fn))}
	c.pass(call, f, bound, 0)
	if isBad(call.Args...) {
		return c.bad(span)
	}
	return resultOf(call, f)
}

// sameFunction returns whether two handles of one type hold the same function with the same captures, or the same iterator.
func (c *context) sameFunction(x, y typed.Expr, byContents bool, span source.Span) typed.Expr {
	r := recordOf(x.Type())
	if !types.IsHandle(r) {
		r = recordOf(y.Type())
	}
	var s steps
	x, y = c.snapshot(&s, c.convert(x, r)), c.snapshot(&s, c.convert(y, r))
	if isBad(x, y) {
		return c.bad(span)
	}
	same := compare("==", handlePointer(x), handlePointer(y))
	if byContents && r.Kind == types.Function {
		sizes := c.boxQuery("size of", r, func(n *named) typed.Expr { return retype(c.later(span).sizeConst(n.typ, span), c.word(false)) })
		size := &typed.Lookup{Node: at(c.word(false), span), Query: sizes, Number: handleNumber(x)}
		same = or(same, c.callLibrary("_shared", "same_bytes", span, handlePointer(x), handlePointer(y), size))
	}
	return s.then(and(compare("==", handleNumber(x), handleNumber(y)), same))
}

// functionName returns f.__name__ for a Callable.
func (c *context) functionName(fn typed.Expr, span source.Span) typed.Expr {
	r, later := recordOf(fn.Type()), c.later(span)
	var s steps
	fn = c.once(&s, fn)
	s.add(c.requireOr(c.isPresent(fn), span, "fail_none"))
	names := c.boxQuery("name of", r, func(n *named) typed.Expr {
		write := func(c *context, args []typed.Expr) steps {
			return steps{c.returning(c.nameOfTarget(part(trusted(args[0]), n.record().Fields[0]), span), span)}
		}
		return funcAnswer(later.helper("name", c.keyOf(n.typ), []types.Type{pointerTo(n.typ)}, types.Str, span, write))
	})
	call := directCall(&typed.Func{Name: "name", Result: types.Str}, span, s.then(handlePointer(fn)))
	call.Query, call.Number = names, handleNumber(fn)
	return call
}

// nameOfTarget returns the name of something that can be called.
func (c *context) nameOfTarget(e typed.Expr, span source.Span) typed.Expr {
	closure := c.closureIn(e.Type())
	switch {
	case recordOf(e.Type(), types.Function) != nil:
		return c.functionName(e, span)
	case closure == nil:
		return textConst(objectType(e.Type()).String(), span)
	}
	for i, v := range closure.captures {
		if v.name == closure.wraps && v.cell == nil {
			return c.nameOfTarget(part(e, recordOf(e.Type()).Fields[i]), span)
		}
	}
	return textConst(closure.name, span)
}

// signatureIn returns the parameters and then the result of a Callable, or of a function that is not generic.
func (c *context) signatureIn(t types.Type, span source.Span) []types.Type {
	r := cmp.Or(recordOf(t, types.Function), c.ownFunctionType(c.standIn(t, span)))
	if r == nil {
		return []types.Type{c.invalid(span, "cannot tell the signature of a %s: convert it to a Callable", t).typ}
	}
	return r.Args
}
