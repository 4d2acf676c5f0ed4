package check

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) indexExpr(x *syntax.Index) typed.Expr {
	c.learnFromSubscript(x, nil)
	head := c.expr(x.X, nil)
	switch ref := head.(type) {
	case *genericRef:
		return c.written(x, c.genericInstance(ref.decl, x))
	case *moduleRef:
		if m := ref.module; m != nil && m.parameter != nil {
			return c.genericInstance(m.parameter, x)
		}
	case *funcRef:
		params := ref.decl.syntax.TypeParams
		if len(x.Args) > len(params) {
			return c.fail("generic", x.Span, "%s takes %s, not %d", ref.decl.name(), plural(len(params), "type argument"), len(x.Args))
		}
		instance := *ref
		instance.typeArgs = c.typeArgs(x.Args, params, ref.decl.scope)
		return &instance
	case *builtinRef:
		if slices.Contains(typeConstructors, ref.name) {
			return c.written(x, c.typeExpr(c.structuralType(ref.name, x), x.Span))
		}
	case *typeRef:
		if c.hasEnumTrait(ref.typ, python.Member) && len(x.Args) == 1 {
			return c.lookUpMember(ref.typ, "__named__", []syntax.Arg{{Value: x.Args[0]}}, x.Span)
		}
		if ref.typ == types.VoidPointer {
			return c.typeExpr(c.structuralType("rawptr", x), x.Span)
		} else if ref.typ != types.Invalid && c.named[ref.typ] == nil && len(x.Args) == 1 {
			return c.fail("type", x.Span, "%s is not generic: for an array, write [%s]%s", ref.typ, c.text(x.Args[0].Range()), ref.typ)
		}
		return c.fail("type", x.Span, "%s is not generic", ref.typ)
	}
	return c.index(c.indexed(c.asValue(head, nil)), x)
}

func (c *context) genericInstance(d *typeDecl, x *syntax.Index) typed.Expr {
	return c.typeExpr(spec{typ: c.instantiateType(d, c.typeArgs(x.Args, d.syntax.TypeParams, d.scope), x.Span)}, x.Span)
}

// indexed looks through a pointer to what has its own indexing.
func (c *context) indexed(e typed.Expr) typed.Expr {
	e = c.unwrapped(e)
	p, isPointer := e.Type().(types.Pointer)
	if !isPointer || c.isRaw(p) {
		return e
	}
	isOneValue := c.origins.IsLookup(e) || p.Raw == types.RawInLibrary && !heldArray(p.Elem)
	if c.definesAny(p.Elem, "__getitem__", "__at__") || isOneValue && c.countsFromEnd(p.Elem) {
		return deref(e)
	}
	c.noteUndispatched(p.Elem, e.Range(), "__getitem__")
	return e
}

func (c *context) index(container typed.Expr, x *syntax.Index) typed.Expr {

	if bounds, ok := x.Args[0].(*syntax.Slice); ok && len(x.Args) == 1 {
		return c.sliced(container, bounds, x.Span)
	}
	var s steps
	written := c.indexValue(container, x)
	container, index := c.fromEnd(&s, container, written)
	e := c.element(container, index, x.Span)
	if call := elementCall(e); call != nil && index != written {
		k, _ := constInt(written)
		call.FromEnd = k.Int64()
	}
	return s.then(e)
}

// elementCall returns the call that finds an element of one of the library's containers, or nil.
func elementCall(e typed.Expr) *typed.Call {
	if d, ok := e.(*typed.Deref); ok {
		if call, ok := d.X.(*typed.Call); ok && call.IsElement() {
			return call
		}
	}
	return nil
}

// subscript checks the index of x. A constant negative one counts from the end of a sequence.
func (c *context) subscript(s *steps, container typed.Expr, x *syntax.Index) (held, index typed.Expr) {
	return c.fromEnd(s, container, c.indexValue(container, x))
}

func (c *context) indexValue(container typed.Expr, x *syntax.Index) typed.Expr {
	var want types.Type
	if types.RoleOf(container.Type()) == types.Dict || isDefaultDict(container.Type()) {
		want = recordOf(objectType(container.Type())).Args[0]
	}
	if len(x.Args) > 1 {
		return c.value(&syntax.Tuple{ExprNode: x.ExprNode, Items: x.Args}, want)
	}
	return c.value(x.Args[0], want)
}

// countsFromEnd reports whether a negative index into a container counts from its end.
func (c *context) countsFromEnd(container types.Type) bool {
	_, isSlice := container.(types.Slice)
	return isSlice || heldArray(container) || container == types.Str || c.isSequence(container) || recordOf(container, types.Tuple) != nil
}

func (c *context) fromEnd(s *steps, container, index typed.Expr) (held, adjusted typed.Expr) {
	if !c.countsFromEnd(container.Type()) {
		return container, index
	}
	k, ok := constInt(index)
	if array, isArray := container.Type().(types.Array); !ok || k.Sign() >= 0 || !types.IsInteger(index.Type()) || isArray && array.Len == types.Flexible {
		return container, index
	} else if isArray {
		return container, c.operate("+", number(array.Len, index.Range()), index, nil, index.Range())
	}
	if r := recordOf(container.Type(), types.Tuple); r != nil {
		return container, c.operate("+", number(int64(len(r.Fields)), index.Range()), index, nil, index.Range())
	}
	container = c.once(s, container)
	adjusted = c.operate("+", c.length(container), index, nil, index.Range())
	if container.Type() == types.Str && !isBad(adjusted) {
		adjusted = c.hold(s, adjusted)
		s.add(c.require(c.compared(">=", adjusted, exactInt(zero, index.Range()), index.Range()), "index "+k.String()+" is out of range", index.Range()))
	}
	return container, adjusted
}

// element returns e[i].
func (c *context) element(e, i typed.Expr, span source.Span) typed.Expr {
	if isBad(e, i) {
		return c.bad(span)
	}
	t := e.Type()
	_, isSlice := t.(types.Slice)
	if c.countsFromEnd(t) || isDataPointer(t) {
		i = c.asIndex(i)
	}
	switch {
	case isBad(i):
		return i
	case c.method(t, "__at__") != nil:
		if p := c.callMethod(e, "__at__", span, c.position(i, t)); !isBad(p) {
			return trusted(p)
		}
		return c.bad(span)
	case c.method(t, "__getitem__") != nil:
		return c.callMethod(e, "__getitem__", span, c.position(i, t))
	case !isSlice && !heldArray(t) && !isDataPointer(t) && recordOf(t, types.Tuple) == nil:
		if n := c.named[t]; n != nil && n.faulty {
			return c.bad(span)
		}
		offerMethod(c.errorf("type", span, "cannot index a value of type %s", t), t, "__getitem__")
		return c.bad(span)
	case !isNumeric(i.Type()) || types.IsFloat(i.Type()):
		return c.fail("type", i.Range(), "an index must be an integer, not %s", i.Type())
	case isDataPointer(t):
		if t != types.Str {
			c.noteUnsafe(lint.Indexing, span)
		}
		return c.pointedElement(e, i, span)
	}
	k, isConst := constInt(i)
	if r := recordOf(t); r != nil {
		if !isConst {
			return c.fail("type", i.Range(), "the index of a tuple must be a constant, as its items may differ in type")
		} else if k.Sign() < 0 || k.Cmp(big.NewInt(int64(len(r.Fields)))) >= 0 {
			return c.fail("range", i.Range(), "the index is out of range for a tuple of %d", len(r.Fields))
		}
		return part(e, r.Fields[k.Int64()])
	}
	if array, ok := t.(types.Array); ok && array.Len == types.Flexible {
		c.noteUnsafe(lint.Indexing, span)
	}
	if array, ok := t.(types.Array); ok && isConst && array.Len > 0 && (k.Sign() < 0 || k.Cmp(big.NewInt(array.Len)) >= 0) {
		return c.fail("range", i.Range(), "the index is out of range for an array of %d", array.Len)
	}
	if items := itemsOf(cmp.Or(constantArray(e), e)); isConst && k.IsInt64() && k.Sign() >= 0 && k.Int64() < int64(len(items)) && items[k.Int64()].Index == k.Int64() {
		return constantPart(items[k.Int64()].Value, span)
	}
	return &typed.Index{Node: at(elementType(t), span), X: e, Index: renumber(c.storable(i), promoted(i.Type()), false)}
}

// position returns the index of a list or a String as an ssize_t, to which any integer may be cut.
func (c *context) position(i typed.Expr, container types.Type) typed.Expr {
	if c.isSequence(container) && types.IsInteger(i.Type()) && !isLiteral(i) {
		return renumber(i, c.word(true), false)
	}
	return i
}

// isSequence reports whether t is a class of the library that is indexed by position.
func (k *Checker) isSequence(t types.Type) bool {
	return slices.Contains([]types.Role{types.List, types.Text, types.Deque}, types.RoleOf(t))
}

func elementType(t types.Type) types.Type {
	switch t := t.(type) {
	case types.Array:
		return t.Elem
	case types.Slice:
		return t.Elem
	}
	return elemOf(t)
}

func (c *context) pointedElement(p, i typed.Expr, span source.Span) typed.Expr {
	t := p.Type()
	if pointer, ok := t.(types.Pointer); ok && pointer.Elem == types.Void {
		pointer.Elem = types.Uint8
		t, p = pointer, retype(p, pointer)
	}
	if k, ok := constInt(i); ok && k.Sign() == 0 {
		return c.target(p, span)
	}
	c.linter().LookupAsAddress(p)
	if !c.scope.module.Library && c.sized(elemOf(t), span) != types.Invalid {
		p = retype(liveAddr(deref(p)), t)
	}
	if p = c.moved(p, "+", i, span); isBad(p) {
		return p
	}
	return trusted(p)
}

// length returns len(e).
func (c *context) length(e typed.Expr) typed.Expr {
	e = c.object(e)
	span, word := e.Range(), c.word(true)
	switch t := e.Type().(type) {
	case types.Array:
		if t.Len == types.Flexible && c.scope.module.Library { // so that its record prints and compares
			t.Len = 0
		} else if t.Len == types.Flexible {
			return c.fail("type", span, "a flexible array has no length: slice it, as in items[0:count]")
		}
		return c.after(e, flexible(word, t.Len, span))
	case types.Slice:
		if array := constantArray(e); array != nil {
			k, _ := constInt(e.(*typed.Composite).Items[1].Value)
			return flexible(word, k.Int64(), span)
		}
		return asLength(&typed.Field{Node: at(word, span), X: e, Field: c.lengthField()})
	}
	switch t := e.Type(); {
	case isBad(e):
		return e
	case isDataPointer(t) && elemOf(t) == types.Char:
		if text, ok := constText(e); ok {
			text, _, _ = strings.Cut(text, "\x00")
			return flexible(word, int64(len(text)), span)
		}
		return asLength(c.callLibrary("_text", "length", span, e))
	case recordOf(t, types.Tuple) != nil:
		return c.after(e, flexible(word, int64(len(recordOf(t).Fields)), span))
	case c.method(t, "__len__") != nil:
		n := c.callMethod(e, "__len__", span)
		if types.IsInteger(n.Type()) {
			return asLength(renumber(n, word, false))
		}
		return c.convert(n, word)
	}
	if enum, ok := c.typeIn(e).(*types.Enum); ok {
		return flexible(word, int64(len(c.distinctMembers(enum))), span)
	}
	offerMethod(c.errorf("type", span, "a value of type %s has no length", e.Type()), e.Type(), "__len__")
	return c.bad(span)
}

// asIndex returns the integer that an object with __index__ stands for, and any other value as it is.
func (c *context) asIndex(e typed.Expr) typed.Expr {
	e = c.unwrapped(e)
	object := c.operandObject(e)
	if isNumeric(e.Type()) || c.method(object.Type(), "__index__") == nil {
		return e
	}
	index := c.callMethod(object, "__index__", e.Range())
	if !isBad(index) && !types.IsInteger(index.Type()) {
		return c.fail("type", e.Range(), "the __index__ of %s gives a %s, not an integer", object.Type(), index.Type())
	}
	return index
}
