package check

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file makes a coroutine of a call that is not awaited. It writes a body, which takes the arguments, pauses, makes
// the call and keeps its outcome in a Progress of the library's _coroutine. The body's frame lies after that, in the
// same block.

// deferredCall is a call whose arguments are evaluated now, and that is made later.
type deferredCall struct {
	target   funcRef
	names    []*syntax.Name // of the keyword arguments
	operands []typed.Expr   // the receiver, if there is one, and then the arguments
	isLent   []bool         // the operand is the address of an aggregate
	isTaken  []bool         // the target takes it over
}

func (k *deferredCall) add(e typed.Expr, isLent, isTaken bool) {
	if isLent {
		e = addr(e)
	}
	k.operands, k.isLent, k.isTaken = append(k.operands, e), append(k.isLent, isLent), append(k.isTaken, isTaken)
}

// outcomeType returns what a coroutine of f holds when it has ended.
func (c *context) outcomeType(f *function, span source.Span) types.Type {
	if f.handsOver() {
		return c.optionalType(elemOf(f.result), span)
	}
	return f.result
}

func (c *context) coroutineType(f *function, span source.Span) types.Type {
	return c.sharedType(types.Shared, c.libraryType("_coroutine", "Coroutine", span, c.outcomeType(f, span)), span)
}

// coroutineOf checks a call of an async def that is not awaited.
func (c *context) coroutineOf(ref *funcRef, f *function, bound []argument, args []syntax.Arg, span source.Span) typed.Expr {
	k := c.deferCall(ref, f, bound, args)
	if isBad(k.operands...) || f.result == types.Invalid || ref.decl.outer != nil {
		return c.bad(span) // a nested function escapes in the next pass
	}
	if !f.Library {
		c.noteCall(f, span)
	}
	outcome := c.outcomeType(f, span)
	progress := c.libraryType("_coroutine", "Progress", span, outcome)
	isHeld := c.awaited.span == span
	body := c.coroutineBody(k, f, progress, isHeld, span)
	begin := func(progress, frame typed.Expr) typed.Stmt {
		var s steps
		frame = c.keep(&s, frame)
		call := directCall(body, span, append([]typed.Expr{frame, addr(progress)}, slices.DeleteFunc(slices.Clone(k.operands), isScalarConstant)...)...)
		call.Begins = true
		call.Args[0], call.Order = c.callMethod(progress, "_will_begin", span, frame), firstLast(len(call.Args))
		return block(append(s, eval(call), eval(c.callMethod(progress, "_began", span, frame)))...)
	}
	if isHeld {
		held := c.keep(c.awaited.holder, c.zeroValue(progress, span))
		c.awaited.holder.add(begin(held, frameOf(ir.OpFrame, types.VoidPointer, body, span)))
		return held
	}
	handle := recordOf(c.coroutineType(f, span))
	c.unawaited = span
	made := c.newSharedWith(c.zeroValue(handle.Args[0], span), handle, frameOf(ir.OpFrameSize, c.word(false), body, span))
	return c.building(made, func(s *steps, made typed.Expr) {
		object := trusted(handlePointer(made))
		s.add(begin(c.member(object, nameAt("_progress", source.Span{}), span), c.callMethod(object, "_frame", span)))
	})
}

// firstLast returns an order of arguments in which the first is evaluated last.
func firstLast(count int) (order []int) {
	for i := range count {
		order = append(order, (i+1)%count)
	}
	return order
}

func (c *context) deferCall(ref *funcRef, f *function, bound []argument, args []syntax.Arg) *deferredCall {
	k := &deferredCall{target: *ref}
	if receiver := ref.receiver; receiver != nil {
		if handle := c.handleBehind(receiver); handle != nil {
			receiver = handle
		}
		isValue := types.IsHandle(receiver.Type()) || isInterface(receiver.Type()) || c.closureIn(receiver.Type()) != nil
		e, isLent := c.handed(receiver)
		k.add(e, isLent || !isValue && recordOf(e.Type()) != nil && !typed.IsTemporary(e), false)
	}
	for i := range bound {
		p := f.params[bound[i].param]
		e := c.checkArgumentOf(f, &bound[i])
		if isSpreading(e) {
			e = c.fail("call", e.Range(), "a starred sequence can be passed to an async def only where that is awaited")
		}
		e = c.asValue(e, p.typ)
		if c.closureIn(e.Type()) != nil {
			c.willEscape(e)
		}
		if !p.syntax.Variadic && (types.IsNumber(p.typ) || p.syntax.Move) {
			e = c.convert(e, p.typ)
		}
		if p.syntax.Move {
			k.add(c.owned(e), false, true)
		} else {
			e, isLent := c.handed(e)
			k.add(e, isLent, false)
		}
		k.names = append(k.names, args[i].Name)
	}
	return k
}

// coroutineBody returns the function that a coroutine runs. One that a with holds may have no heap for an exception.
func (c *context) coroutineBody(k *deferredCall, f *function, progress types.Type, isHeld bool, span source.Span) *typed.Func {
	id := c.keyOf(c.fn, f, span)
	params := []types.Type{types.VoidPointer, pointerTo(progress)}
	for i, e := range k.operands {
		id = c.keyOf(id, e.Type(), k.isLent[i])
		if isScalarConstant(e) {
			id = c.keyOf(id, c.constantKey(e))
		} else {
			params = append(params, e.Type())
		}
	}
	body := c.helper("coroutine "+f.Display, id, params, types.Void, span, func(c *context, given []typed.Expr) (s steps) {
		progress := trusted(given[1])
		target, args := c.receive(&s, k, given[2:])
		call := c.awaiting(span, func() typed.Expr { return c.apply(target, args, span, f.result) })
		if isBad(call) {
			return nil
		}
		if call.Type() != types.Void {
			call = c.callMethod(progress, "_keep", span, call)
		}
		work := steps{eval(call), eval(c.callMethod(progress, "_succeed", span))}
		if !isHeld || !c.Freestanding {
			work = steps{c.catching(work, nil, span, c.failing(progress, span))}
		}
		return append(s, when(c.awaitMethod(progress, "_is_wanted", span), work...))
	})
	body.Async, body.Sealed = true, true
	for i, t := range params {
		body.Params[i].Owned = types.IsAggregate(t)
	}
	return body
}

// receive moves the arguments of a deferred call to the frame of its body, and returns what to call with them.
func (c *context) receive(s *steps, k *deferredCall, given []typed.Expr) (*funcRef, []syntax.Arg) {
	values := slices.Clone(k.operands)
	for i, e := range values {
		if isScalarConstant(e) {
			continue
		}
		e, given = given[0], given[1:]
		switch t := e.Type(); {
		case k.isLent[i]:
			e = deref(e)
		case types.IsAggregate(t) && (types.IsClass(t) || c.Lifecycle(t).Drops):
			local := c.hidden(types.Reference{Elem: t}, e.Range())
			s.add(&typed.Keep{Span: e.Range(), Local: local, X: addr(e)})
			e = pick[typed.Expr](k.isTaken[i], &typed.Move{Node: at(t, e.Range()), Local: local}, trusted(varOf(local, e.Range())))
		case types.IsAggregate(t):
			e = c.keep(s, e)
		}
		values[i] = e
	}
	target := k.target
	if target.receiver != nil {
		target.receiver, values = c.object(values[0]), values[1:]
	}
	args := arguments(values...)
	for i, name := range k.names {
		args[i].Name = name
	}
	return &target, args
}

// failing returns a handler that hands any exception to a Progress.
func (c *context) failing(progress typed.Expr, span source.Span) catcher {
	return catcher{class: c.exceptionType(span), body: func(caught *variable) []typed.Stmt {
		p := varOf(caught.local, span)
		return steps{eval(c.callMethod(progress, "_fail", span, p)), set(p, null(p.T, span))}
	}}
}
