package check

import (
	"cmp"
	"fmt"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks new, destroy and move.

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
		e := c.newArray(array, allocator, x)
		return s.then(e)
	}
	e := c.newValue(what, want)
	if isBad(e) || allocator != nil && isBad(allocator) {
		return c.bad(x.Span)
	}
	if hasWord(x.Words, "stack") {
		return s.then(c.elementPointer(addr(e)))
	}
	p := c.allocate(e, allocator, x.Span)
	if made, ok := p.(*typed.New); ok && hasWord(x.Words, "slife") {
		if c.fn.Module {
			c.errorf("lifetime", x.Span, "slife frees an object when its function returns, and this is in none")
		}
		made.Destroy = c.destroyPointer(varOf(made.Local, x.Span), allocator, x.Span)
	}
	return s.then(c.elementPointer(p))
}

// elementPointer turns a pointer to an array into one to its first element.
func (c *context) elementPointer(p typed.Expr) typed.Expr {
	if array, ok := elemOf(p.Type()).(types.Array); ok && array.BigEndian {
		return c.fail("type", p.Range(), "a pointer cannot lead to swapped elements: put the array in a struct")
	} else if ok {
		return retype(p, types.Pointer{Elem: array.Elem, Raw: true})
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
	var e typed.Expr
	if r != nil && c.method(r, "__new__") != nil && c.abstractMethods(r) == nil {
		e = c.constructObject(r, args, call.Span)
	} else {
		e = c.storable(c.apply(head, args, call.Span, want))
	}
	return s.then(c.owned(e))
}

// newArray checks new [n]T, where n is known only at run time.
func (c *context) newArray(array *syntax.ArrayType, allocator typed.Expr, x *syntax.New) typed.Expr {
	var s steps
	span, t := x.Span, c.typ(array.Elem)
	count := c.hold(&s, c.sliceBound(array.Len))
	size, ok := c.sizeOf(t, span)
	if !ok || isBad(count) {
		return c.bad(span)
	} else if hasWord(x.Words, "stack") || hasWord(x.Words, "slife") {
		return c.fail("type", array.Len.Range(), "an array made with stack or slife needs a constant length")
	}
	most := number(layout.Limit(c.Target)/max(size, 1), span)
	s.add(c.require(and(c.compared(">=", count, number(0, span), span), c.compared("<=", count, most, span)), "the length of a new array is negative or too large", span))
	bytes := binary("*", renumber(count, c.word(false), false), intConst(c.word(false), size, span))
	p := c.keep(&s, retype(c.obtain(allocator, bytes, c.alignConst(t, span), span), types.Pointer{Elem: t, Raw: true}))
	s.add(c.counting(intConst(c.word(true), 0, span), count, func(i typed.Expr) typed.Stmt {
		return &typed.Assign{Span: span, Target: trusted(binary("+", p, i)), Value: c.zeroValue(t, span), Mode: typed.Fill}
	}))
	return s.then(p)
}

func (c *context) obtain(allocator, size, align typed.Expr, span source.Span) typed.Expr {
	if allocator == nil {
		return c.callLibrary("_runtime", "allocate", span, size, align)
	}
	return c.callLibrary("_runtime", "allocate_in", span, allocator, size, align)
}

func (c *context) giveBack(allocator, p, align typed.Expr, span source.Span) typed.Expr {
	if allocator == nil {
		return c.callLibrary("_runtime", "release", span, p, align)
	}
	return c.callLibrary("_runtime", "release_in", span, allocator, p)
}

// plainAlignment is the most that a virtual object may need and still be freed without knowing its class.
const plainAlignment = 8

// allocate makes a value on the heap, or with an allocator that can be evaluated again.
func (c *context) allocate(e, allocator typed.Expr, span source.Span) typed.Expr {
	t := e.Type()
	size := c.sizeConst(t, span)
	if isBad(size) {
		return size
	}
	align := c.alignConst(t, span)
	made := &typed.New{Node: at(pointerTo(t), span), Local: c.hidden(pointerTo(t), span), X: e}
	p := varOf(made.Local, span)
	home := int64(typed.HomeHeap)
	if r := recordOf(t); r != nil && r.Virtual && (allocator != nil || r.Align > plainAlignment) {
		made.Allocate = c.callLibrary("_runtime", "allocate_virtual", span, cmp.Or(allocator, typed.Expr(null(types.None, span))), size, align)
		made.Free, home = c.callLibrary("_runtime", "release_virtual", span, p), typed.HomeAllocator
	} else {
		made.Allocate, made.Free = c.obtain(allocator, size, align, span), c.giveBack(allocator, p, align, span)
	}
	if isDynamic(t) && !isInterface(t) {
		made.X = c.building(e, func(s *steps, object typed.Expr) {
			s.add(set(part(object, typed.HomeField), intConst(types.Uint32, home, span)))
		})
	}
	return made
}

// newOf returns the new that an expression is.
func newOf(e typed.Expr) (*typed.New, bool) {
	if seq, ok := e.(*typed.Seq); ok {
		e = seq.X
	}
	made, ok := e.(*typed.New)
	return made, ok
}

// destroy checks x.destroy(allocator).
func (c *context) destroy(x, allocator typed.Expr, span source.Span) typed.Expr {
	var s steps
	x = cmp.Or(c.widened[x], x)
	v := c.variableOf(x)
	switch t := x.Type(); {
	case isBad(x) || allocator != nil && isBad(allocator):
		return c.bad(span)
	case isInterface(t):
		return c.destroyHeld(x, allocator, span)
	case types.IsClass(t) && isExact(x) && (v == nil || v.global == nil):
		return c.fail("lifetime", span, "'%s' is part of something else, which will destroy it", c.text(x.Range()))
	case types.IsClass(t):
		x = addr(x)
	case !isDataPointer(t) || c.sized(elemOf(t), span) == types.Invalid:
		if !c.broken {
			c.errorf("type", span, "destroy takes an object, an interface value or a pointer from new, not a %s", t)
		}
		return c.bad(span)
	}
	p := c.keep(&s, x)
	if allocator != nil {
		allocator = c.keep(&s, allocator)
	}
	freeing := eval(c.destroyPointer(p, allocator, span))
	dropping := steps{&typed.Drop{Span: span, X: trusted(p)}}
	switch c.link(elemOf(p.T)); {
	case v == nil || isDynamic(p.T):
		s.add(freeing)
	case v.local != nil && v.body == c.body:
		s.add(&typed.If{Span: span, Cond: &typed.Disown{Node: at(types.Bool, span), Local: v.local}, Then: dropping, Else: steps{freeing}})
	case v.global != nil && types.IsClass(v.typ) && (!v.global.Ref || v.owns && !v.borrowed):
		s.add(when(&typed.DisownStatic{Node: at(types.Bool, span), X: p}, dropping...))
	default:
		s.add(freeing)
	}
	s.add(&typed.Released{Span: span, X: p})
	return s.done(span)
}

// destroyPointer destroys and frees what a variable points to, unless that is None.
func (c *context) destroyPointer(p, allocator typed.Expr, span source.Span) typed.Expr {
	object := trusted(p)
	var s steps
	tracked := !c.Release || c.Leaks
	if c.link(object.T); isDynamic(object.T) && !isInterface(object.T) {
		home := c.keep(&s, part(object, typed.HomeField))
		is := func(k int64) typed.Expr { return compare("==", home, intConst(types.Uint32, k, span)) }
		if !c.Release {
			s.add(c.require(not(is(typed.HomeDead)), "a second destroy() of the same object", span))
		}
		if allocator != nil && tracked {
			s.add(when(not(is(typed.HomeFrame)), eval(c.callLibrary("_runtime", "check_owner", span, allocator, p))))
		}
		s.add(&typed.Drop{Span: span, X: object, Dynamic: true}, set(part(object, typed.HomeField), intConst(types.Uint32, typed.HomeDead, span)),
			&typed.If{Span: span, Cond: is(typed.HomeHeap), Then: steps{eval(c.giveBack(nil, p, number(plainAlignment, span), span))},
				Else: steps{when(is(typed.HomeAllocator), eval(c.callLibrary("_runtime", "release_virtual", span, p)))}})
	} else {
		if tracked && allocator != nil {
			s.add(eval(c.callLibrary("_runtime", "check_owner", span, allocator, p)))
		} else if tracked {
			s.add(eval(c.callLibrary("_runtime", "check_heap", span, p)))
		}
		s.add(&typed.Drop{Span: span, X: object}, eval(c.giveBack(allocator, p, c.alignConst(object.T, span), span)))
	}
	return steps{when(not(isNull(p)), s...)}.done(span)
}

// destroyHeld destroys the object that an interface value refers to.
func (c *context) destroyHeld(x, allocator typed.Expr, span source.Span) typed.Expr {
	var s steps
	var extra []typed.Expr
	value := c.keep(&s, x)
	if allocator != nil {
		extra = []typed.Expr{allocator}
	}
	call := c.dispatchOn(value, "destroy", fmt.Sprint(key(x.Type()), span), extra, types.Void, span, c.mayHold(x.Type()), func(c *context, object typed.Expr, extra []typed.Expr) steps {
		if recordOf(object.Type(), types.Class, types.Renum) == nil {
			return steps{c.panicking("cannot destroy a "+object.Type().String()+": it is not an object", span)}
		}
		var s steps
		p := c.keep(&s, addr(object))
		return append(s, eval(c.destroyPointer(p, append(extra, nil)[0], span)))
	})
	s.add(when(c.isPresent(value), eval(call)), &typed.Released{Span: span, X: part(value, dataField(types.VoidPointer))})
	return s.done(span)
}

func (c *context) move(call *syntax.Call, want types.Type) typed.Expr {
	if !c.arity(call, "move", 1, 1) {
		return c.bad(call.Span)
	}
	e := c.value(call.Args[0].Value, want)
	v, t, span := c.variableOf(e), e.Type(), call.Span
	switch {
	case isBad(e) || typed.IsTemporary(e):
		return e
	case v == nil || v.body != c.body || v.loopCopy && c.Lifecycle(t).Drops || types.IsClass(t) && !v.owns && (v.top == nil || !v.top.direct) ||
		v.param && !v.local.Owned && !v.owns && c.Lifecycle(t).Drops:
		c.errorf("move", span, "move takes only an object that this function owns, and '%s' is another's", c.text(e.Range())).
			Hint("pass %s.copy(), or declare the parameter with 'move'", c.text(e.Range()))
		return c.bad(span)
	}
	defer c.end(v, "move", span)
	switch {
	case !types.IsAggregate(t):
		return e
	case v.local != nil:
		return &typed.Move{Node: at(t, span), Local: v.local}
	case !c.Lifecycle(t).Drops:
		return &typed.Copy{Node: at(t, span), X: e}
	}
	owned := &typed.DisownStatic{Node: at(types.Bool, span), X: addr(e)}
	return &typed.Cond{Node: at(t, span), If: owned, Then: &typed.Take{Node: at(t, span), X: e}, Else: &typed.Copy{Node: at(t, span), X: e}}
}
