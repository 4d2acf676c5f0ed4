package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks the two ways to end an object early: destroy and move.

// destroy checks x.destroy(allocator).
func (c *context) destroy(x, allocator typed.Expr, span source.Span) typed.Expr {
	var s steps
	c.noteUnsafe(lint.Destroy, span)
	x = cmp.Or(c.widened[x], x)
	v := c.variableOf(x)
	switch t := x.Type(); {
	case isBad(x) || allocator != nil && isBad(allocator):
		return c.bad(span)
	case types.IsHandle(t) || c.isCounted(objectType(t)):
		c.errorf("lifetime", span, "a shared object ends when its last reference does, and cannot be destroyed").Hint("assign None to those")
		return c.bad(span)
	case types.IsClass(t) && slices.Contains(c.threadLocals, v):
		c.errorf("lifetime", span, "a thread_local object ends with its thread, and cannot be destroyed").Hint("assign it another")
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
	dropping := steps{&typed.Drop{Span: span, X: trusted(p), Why: ir.Destroyed}}
	array := slices.IndexFunc(c.arrays, func(a *newArray) bool { return v != nil && a.holder == v })
	switch c.link(elemOf(p.T)); {
	case array >= 0:
		s.add(c.destroyArray(c.arrays[array], p, allocator, span))
	case v == nil || isDynamic(p.T):
		s.add(freeing)
	case v.global != nil && types.IsClass(v.typ) && (!v.global.IsReference() || v.owns && !v.borrowed):
		s.add(when(&typed.Disown{Node: at(types.Bool, span), X: p}, dropping...))
	case v.global != nil || v.body == c.body:
		s.add(&typed.If{Span: span, Cond: &typed.Disown{Node: at(types.Bool, span), X: p}, Then: dropping, Else: steps{freeing}})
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
		s.add(&typed.Drop{Span: span, X: object, Dynamic: true, Why: ir.Destroyed}, set(part(object, typed.HomeField), intConst(types.Uint32, typed.HomeDead, span)),
			&typed.If{Span: span, Cond: is(typed.HomeHeap), Then: steps{eval(c.giveBack(nil, p, number(0, span), number(plainAlignment, span), span))},
				Else: steps{when(is(typed.HomeAllocator), eval(c.callLibrary("_runtime", "release_virtual", span, p)))}})
	} else {
		if tracked && allocator != nil {
			s.add(eval(c.callLibrary("_runtime", "check_owner", span, allocator, p)))
		} else if tracked {
			s.add(eval(c.callLibrary("_runtime", "check_heap", span, p)))
		}
		free := c.giveBack(allocator, p, c.sizeConst(object.T, span), c.alignConst(object.T, span), span)
		s.add(&typed.Drop{Span: span, X: object, Why: ir.Destroyed}, eval(free))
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
	call := c.dispatchOn(value, "destroy", c.keyOf(x.Type(), span), extra, types.Void, span, c.mayHold(x.Type()), func(c *context, object typed.Expr, extra []typed.Expr) steps {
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
	case v.cell != nil:
		return &typed.Copy{Node: at(t, span), X: c.owned(e)}
	case v.local != nil:
		return &typed.Move{Node: at(t, span), Local: v.local}
	case !c.Lifecycle(t).Drops:
		return &typed.Copy{Node: at(t, span), X: e}
	}
	owned := &typed.Disown{Node: at(types.Bool, span), X: addr(e)}
	return &typed.Cond{Node: at(t, span), If: owned, Then: &typed.Take{Node: at(t, span), X: e}, Else: &typed.Copy{Node: at(t, span), X: e}}
}
