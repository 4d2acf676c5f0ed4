package check

import (
	"cmp"

	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (k *Checker) lengthField() *types.Field {
	return &types.Field{Name: "length", Type: k.word(true), Offset: k.Target.PointerSize}
}

func pointerField(t types.Slice) *types.Field {
	return &types.Field{Name: "data", Type: types.Pointer{Elem: t.Elem, Const: t.Const, Raw: types.AlwaysRaw}}
}

func (c *context) makeSlice(t types.Slice, data, length typed.Expr) typed.Expr {
	if isBad(data, length) {
		return c.bad(data.Range())
	}
	field := pointerField(t)
	return &typed.Composite{Node: at(t, data.Range()), Items: []typed.Item{
		{Field: field, Value: retype(data, field.Type)}, {Field: c.lengthField(), Value: renumber(length, c.word(true), false)},
	}}
}

func (c *context) sliceData(e typed.Expr) typed.Expr {
	if constantArray(e) != nil {
		return e.(*typed.Composite).Items[0].Value
	}
	return part(e, pointerField(e.Type().(types.Slice)))
}

// constantSlice returns a slice over constants.
func (c *context) constantSlice(elem types.Type, values []typed.Expr, span source.Span) typed.Expr {
	array := c.arrayOf(values, types.Array{Elem: elem, Len: int64(len(values))}, span)
	if isBad(array) {
		return array
	} else if typed.IsConstant(array) {
		array = &typed.Static{Node: at(array.Type(), span), X: array}
	}
	return c.makeSlice(types.Slice{Elem: elem}, addr(array), intConst(c.word(true), int64(len(values)), span))
}

// bytesLiteral returns b"…". Its bytes may be changed, and are followed by a NUL for C's sake.
func (c *context) bytesLiteral(text string, span source.Span) typed.Expr {
	node := at(types.Array{Elem: types.Uint8, Len: int64(len(text)) + 1}, span)
	array := &typed.Static{Node: node, X: &typed.Bytes{Node: node, Data: append([]byte(text), 0)}, Writable: true}
	return c.makeSlice(types.Slice{Elem: types.Uint8}, addr(array), intConst(c.word(true), int64(len(text)), span))
}

// constantArray returns the static array that a constant slice covers, or nil.
func constantArray(e typed.Expr) typed.Expr {
	made, ok := e.(*typed.Composite)
	if _, isSlice := e.Type().(types.Slice); !ok || !isSlice || len(made.Items) != 2 || !typed.IsConstant(made) {
		return nil
	}
	data := made.Items[0].Value
	for conversion, ok := data.(*typed.Convert); ok; conversion, ok = data.(*typed.Convert) {
		data = conversion.X
	}
	if p, ok := data.(*typed.Addr); ok {
		if static, ok := p.X.(*typed.Static); ok && heldArray(static.T) {
			return static
		}
	}
	return nil
}

// sliced returns e[low:high:step].
func (c *context) sliced(e typed.Expr, x *syntax.Slice, span source.Span) typed.Expr {
	if t := e.Type(); t == types.Str || c.method(t, "__getslice__") != nil {
		return c.callMethod(c.stringFor(e), "__getslice__", span, c.sliceParts(x, span)...)
	}
	_, isSlice := e.Type().(types.Slice)
	array, isArray := e.Type().(types.Array)
	bounded := isSlice || isArray && array.Len != types.Flexible
	switch {
	case isBad(e):
		return e
	case !isSlice && !isArray && !isDataPointer(e.Type()):
		return c.fail("type", span, "cannot slice a value of type %s", e.Type())
	case x.Step != nil:
		return c.fail("type", x.Step.Range(), "a slice of an array, a slice or a pointer is a view, so it has no step")
	case !bounded && x.High == nil:
		return c.fail("type", span, "a %s has no length, so its slice needs an end", e.Type())
	}
	if !bounded {
		c.noteUnsafe(lint.Slicing, span)
	}
	var s steps
	var data, length typed.Expr
	if isSlice {
		e = c.snapshot(&s, e)
		data, length = c.sliceData(e), c.length(e)
	} else if data = c.hold(&s, c.decayed(e)); bounded {
		length = flexible(c.word(true), array.Len, span)
	}
	low, high := c.viewBound(&s, x.Low, flexible(c.word(true), 0, span), length), c.viewBound(&s, x.High, length, length)
	if isBad(data, low, high) {
		return c.bad(span)
	}
	p, _ := data.Type().(types.Pointer)
	if p.Elem == types.Void {
		p.Elem = types.Uint8
	} else if p.Volatile {
		c.errorf("type", span, "a slice's elements cannot be volatile").Hint("loop over the indexes, or slice a copy of the array")
		return c.bad(span)
	}
	if !c.Unchecked {
		unsigned := func(e typed.Expr) typed.Expr { return renumber(e, c.word(false), false) }
		inside := c.compared(">=", high, exactInt(zero, span), span)
		if bounded {
			inside = c.compared("<=", unsigned(high), unsigned(length), span)
		}
		inside = and(inside, c.compared("<=", unsigned(low), unsigned(high), span))
		if k, ok := constInt(inside); !ok || k.Sign() == 0 {
			s.add(c.requireOr(inside, span, "fail_slice", low, high, cmp.Or(length, high)))
		}
	}
	view := c.makeSlice(types.Slice{Elem: p.Elem, Const: p.Const}, c.moved(retype(data, p), "+", low, span), c.operate("-", high, low, nil, span))
	return s.then(view)
}

// sliceParts returns the start, the stop and the step of a slice, with the least ssize_t for one that is left out.
func (c *context) sliceParts(x *syntax.Slice, span source.Span) []typed.Expr {
	least, _ := limitsOf(c.word(true))
	parts := make([]typed.Expr, 3)
	for i, bound := range []syntax.Expr{x.Low, x.High, x.Step} {
		parts[i] = wrapped(least, c.word(true), span)
		if bound != nil && !isKeyword(bound, "None") {
			parts[i] = c.sliceBound(bound)
		}
	}
	return parts
}

// assignSlice checks container[low:high:step] = x, where the value is evaluated first.
func (c *context) assignSlice(out *steps, container typed.Expr, bounds *syntax.Slice, x syntax.Expr, span source.Span) {
	if !c.resizesBySlice(container, "__setslice__", span) {
		return
	}
	var s steps
	items := c.snapshot(&s, c.value(x, container.Type()))
	call := c.callMethod(container, "__setslice__", span, append(c.sliceParts(bounds, span), items)...)
	out.add(eval(s.then(call)))
}

// deleteSlice checks del container[low:high:step].
func (c *context) deleteSlice(out *steps, container typed.Expr, bounds *syntax.Slice, span source.Span) {
	if c.resizesBySlice(container, "__delslice__", span) {
		out.add(eval(c.callMethod(container, "__delslice__", span, c.sliceParts(bounds, span)...)))
	}
}

func (c *context) resizesBySlice(container typed.Expr, method string, span source.Span) bool {
	hasMethod := c.method(container.Type(), method) != nil
	if !hasMethod && !isBad(container) {
		c.errorf("type", span, "a slice of a %s cannot be assigned or deleted, as that of a list can", container.Type()).
			Hint("assign the elements in a loop, or copy bytes with string.memcpy")
	}
	return hasMethod
}

func (c *context) sliceBound(x syntax.Expr) typed.Expr {
	e := c.asIndex(c.value(x, nil))
	if types.IsInteger(e.Type()) && !isLiteral(e) {
		return renumber(e, c.word(true), false)
	}
	return c.convert(e, c.word(true))
}

func (c *context) viewBound(s *steps, x syntax.Expr, missing, length typed.Expr) typed.Expr {
	if x == nil {
		return c.convert(missing, c.word(true))
	}
	e := c.sliceBound(x)
	if k, ok := constInt(e); ok && k.Sign() < 0 && length != nil {
		e = c.operate("+", length, e, nil, x.Range())
	}
	return c.hold(s, e)
}

// bytesOf checks bytes_of(x).
func (c *context) bytesOf(call *syntax.Call, _ types.Type) typed.Expr {
	if !c.arity(call, "bytes_of", 1, 1) {
		return c.bad(call.Span)
	}
	e := c.storable(c.expr(call.Args[0].Value, nil))
	c.noteReinterpreted(e.Type())
	if slice, ok := e.Type().(types.Slice); ok {
		var s steps
		e = c.snapshot(&s, e)
		view := c.makeSlice(types.Slice{Elem: types.Uint8, Const: slice.Const}, c.sliceData(e), c.operate("*", c.length(e), c.sizeConst(slice.Elem, call.Span), nil, call.Span))
		return s.then(view)
	}
	if typed.QualifiersOf(e).Volatile {
		c.errorf("type", call.Span, "a slice's elements cannot be volatile").Hint("take the bytes of a copy")
		return c.bad(call.Span)
	}
	size := c.sizeConst(e.Type(), call.Span)
	if isBad(size) {
		return size
	}
	if static, ok := e.(*typed.Static); ok && !static.Writable {
		e = &typed.Copy{Node: static.Node, X: e}
	}
	return c.makeSlice(types.Slice{Elem: types.Uint8, Const: typed.QualifiersOf(e).Const}, c.address(e, types.VoidPointer, call.Span), size)
}
