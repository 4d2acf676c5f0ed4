package check

import (
	"cmp"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) allocator(x syntax.Expr) typed.Expr {
	t := c.libraryType("_allocator", "Allocator", x.Range())
	return c.convert(c.expr(x, t), t)
}

func (c *context) newExpr(x *syntax.New, want types.Type) typed.Expr {
	var s steps
	var allocator typed.Expr
	if x.Allocator != nil {
		allocator = c.keep(&s, c.allocator(x.Allocator))
	}
	what := x.X
	if call := c.arrayCall(what); call != nil && len(call.Args) == 0 {
		what = call.Fun
	} else if call != nil {
		what = call
	}
	if array, ok := what.(*syntax.ArrayType); ok && array.Len != nil && !c.quietly(func() { c.constant(array.Len, nil) }) {
		e, count := c.newSized(array, allocator, x)
		return c.counted(s.then(e), count)
	}
	e := c.newValue(what, want)
	if isBad(e) || allocator != nil && isBad(allocator) {
		return c.bad(x.Span)
	}
	c.noteManaged(e.Type())
	if hasWord(x.Words, "stack") {
		return s.then(c.elementPointer(addr(e)))
	}
	p := c.allocate(e, allocator, x.Span)
	if made, ok := p.(*typed.New); ok && hasWord(x.Words, "slife") {
		if c.fn.Module {
			c.errorf("lifetime", x.Span, "slife frees an object when its function returns, and this is in none")
		} else if c.fn.Async {
			c.errorf("lifetime", x.Span, "an async def cannot use slife").Hint("write 'new stack', which lasts as long, or a plain new")
		}
		made.Destroy = c.destroyPointer(varOf(made.Local, x.Span), allocator, x.Span)
	}
	if array, ok := e.Type().(types.Array); ok && !hasWord(x.Words, "slife") {
		return c.counted(s.then(c.elementPointer(p)), intConst(c.word(true), array.Len, x.Span))
	}
	return s.then(c.elementPointer(p))
}

// elementPointer turns a pointer to an array into one to its first element.
func (c *context) elementPointer(p typed.Expr) typed.Expr {
	if array, ok := elemOf(p.Type()).(types.Array); ok && array.BigEndian {
		return c.fail("type", p.Range(), "a pointer cannot lead to swapped elements: put the array in a struct")
	} else if ok {
		return retype(p, types.Pointer{Elem: array.Elem, Raw: types.AlwaysRaw})
	}
	return p
}

// newValue checks what follows new: a type, or a call of one.
func (c *context) newValue(x syntax.Expr, want types.Type) typed.Expr {
	call, isCall := x.(*syntax.Call)
	if !isCall {
		call = &syntax.Call{ExprNode: syntax.ExprNode{Span: x.Range()}, Fun: x}
	}
	if isDataPointer(want) {
		want = elemOf(want)
	}
	var s steps
	head, args := c.expr(call.Fun, nil), c.spread(&s, call.Args)
	r := recordOf(c.typeIn(head), types.Class)
	switch head.(type) {
	case *typeRef, *genericRef, *variantRef:
	default:
		if c.typeIn(head) == nil && !isBad(head) {
			return c.fail("type", x.Range(), "new takes a type, as in new T(…), and '%s' is not one", c.text(call.Fun.Range()))
		}
	}
	if r != nil && c.isCounted(r) {
		return c.fail("type", x.Range(), "%s is a shared class, so it needs no new: write %s(…)", r, r)
	}
	var e typed.Expr
	if r != nil && c.method(r, "__new__") != nil && c.abstractMethods(r) == nil {
		e = c.constructObject(r, args, call.Span)
	} else {
		e = c.storable(c.apply(head, args, call.Span, want))
	}
	return s.then(c.owned(e))
}

func (c *context) obtain(allocator, size, align typed.Expr, span source.Span) typed.Expr {
	if allocator == nil {
		return c.callLibrary("_runtime", "allocate", span, size, align)
	}
	return c.callLibrary("_runtime", "allocate_in", span, allocator, size, align)
}

// giveBack frees a block. The size is that of the pointer's type, or 0 where that says nothing of the block.
func (c *context) giveBack(allocator, p, size, align typed.Expr, span source.Span) typed.Expr {
	if allocator == nil {
		return c.callLibrary("_runtime", "release", span, p, size, align)
	}
	return c.callLibrary("_runtime", "release_in", span, allocator, p, size, align)
}

// plainAlignment is the most that a virtual object may need and still be freed without knowing its class.
const plainAlignment = 8

// allocate makes a value on the heap, or with an allocator that can be evaluated again.
func (c *context) allocate(e, allocator typed.Expr, span source.Span) typed.Expr {
	t := e.Type()
	if size := c.sizeConst(t, span); isBad(size) {
		return size
	}
	made, home := c.roomFor(e, allocator, span)
	if isDynamic(t) && !isInterface(t) {
		made.X = c.building(e, func(s *steps, object typed.Expr) { s.add(setHome(object, home)) })
	}
	return made
}

func setHome(object typed.Expr, home int64) typed.Stmt {
	return set(part(object, typed.HomeField), intConst(types.Uint32, home, object.Range()))
}

// roomFor returns the new of a value, and the home that a virtual object has there.
func (c *context) roomFor(e, allocator typed.Expr, span source.Span) (made *typed.New, home int64) {
	t := e.Type()
	size, align := c.sizeConst(t, span), c.alignConst(t, span)
	made = &typed.New{Node: at(pointerTo(t), span), Local: c.hidden(pointerTo(t), span), X: e}
	p := varOf(made.Local, span)
	home = typed.HomeHeap
	if r := recordOf(t); r != nil && r.Virtual && (allocator != nil || r.Align > plainAlignment) {
		made.Allocate = c.callLibrary("_runtime", "allocate_virtual", span, cmp.Or(allocator, typed.Expr(null(types.None, span))), size, align)
		made.Free, home = c.callLibrary("_runtime", "release_virtual", span, p), typed.HomeAllocator
	} else {
		made.Allocate, made.Free = c.obtain(allocator, size, align, span), c.giveBack(allocator, p, size, align, span)
	}
	return made, home
}

// newOf returns the new that an expression is.
func newOf(e typed.Expr) (*typed.New, bool) {
	if seq, ok := e.(*typed.Seq); ok {
		e = seq.X
	}
	made, ok := e.(*typed.New)
	return made, ok
}
