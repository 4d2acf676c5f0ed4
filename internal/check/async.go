package check

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks async def, await and async for. An async def is an ordinary function that may pause, and to await
// a call of one is just to call it. Any other call of one makes a coroutine: see coroutine.go.

// awaited says what becomes of the call of an async def at a span.
type awaited struct {
	span    source.Span
	isTaken bool   // there was such a call
	holder  *steps // it is the subject of a with, whose statements these are; otherwise it is awaited
}

func (c *context) declareAsync(f *function) {
	d := f.decl
	if !d.has("async") {
		return
	}
	isCalledUnseen := d.owner != nil && isDunderOfLife(d.name()) || d.property || d.accessor != "" || d.has("comptime")
	switch {
	case d == c.main() && !c.isScript():
		c.errorf("declaration", d.syntax.Name.Span, "a program cannot start at an async def").Hint("end the file with asyncio.run(main())")
	case isCalledUnseen || d.has("extern") || d.has("export"):
		c.errorf("declaration", d.syntax.Name.Span, "%s cannot be async, since nothing could await it", d.name())
	default:
		f.Async = !d.isGenerator()
	}
}

// mayWait reports whether the function is async, after saying so if not.
func (c *context) mayWait(span source.Span) bool {
	if !c.fn.Async {
		d := c.errorf("flow", span, "only an async def can wait")
		if c.fn.Module {
			d.Hint("put this in an async def, and start that with asyncio.run(…)")
		}
	}
	return c.fn.Async
}

// takeAwait reports whether the call at a span is awaited.
func (c *context) takeAwait(span source.Span) bool {
	isAwaited := c.awaited.span == span && c.awaited.holder == nil
	c.awaited.isTaken = c.awaited.isTaken || isAwaited
	return isAwaited
}

// expecting checks an expression that may be the call of an async def, and reports whether it was.
func (c *context) expecting(call awaited, check func() typed.Expr) (e typed.Expr, isTaken bool) {
	defer func(outer awaited) { c.awaited = outer }(c.awaited)
	c.awaited = call
	e = check()
	return e, c.awaited.isTaken
}

func (c *context) awaitExpr(x *syntax.Unary, want types.Type) typed.Expr {
	if !c.mayWait(x.Span) {
		return c.bad(x.Span)
	}
	operand := syntax.Unparen(x.X)
	return c.awaiting(operand.Range(), func() typed.Expr { return c.expr(operand, want) })
}

func (c *context) awaitMethod(x typed.Expr, name string, span source.Span, args ...typed.Expr) typed.Expr {
	if isBad(x) || !c.mayWait(span) {
		return c.bad(span)
	}
	return c.awaiting(span, func() typed.Expr { return c.callMethod(x, name, span, args...) })
}

// awaiting awaits what check gives: a call of an async def, or an object with an async __await__.
func (c *context) awaiting(span source.Span, check func() typed.Expr) typed.Expr {
	e, isCall := c.expecting(awaited{span: span}, check)
	if isCall || isBad(e) {
		return e
	}
	if e.Type() != types.Void {
		e = c.asValue(e, nil)
	}
	m := c.method(objectType(e.Type()), "__await__")
	switch {
	case isBad(e):
		return e
	case m == nil:
		return c.fail("type", span, "cannot await '%s', which is not a call of an async def, a coroutine or a task", c.text(span))
	case !m.has("async"):
		return c.fail("type", span, "the __await__ of %s must be an async def", objectType(e.Type()))
	}
	e, _ = c.expecting(awaited{span: span}, func() typed.Expr { return c.callMethod(c.object(e), "__await__", span) })
	return e
}

// refuseUnawaited reports a statement that makes a coroutine, and drops it.
func (c *context) refuseUnawaited(x syntax.Expr) {
	if span := syntax.Unparen(x).Range(); span == c.unawaited {
		c.reportUnawaited(span)
	}
}

func (c *context) reportUnawaited(span source.Span) {
	d := c.errorf("unused", span, "this calls an async def and does not await it, so it would never run")
	if c.fn.Async {
		d.Replace(source.Span{Start: span.Start, End: span.Start}, "await ", "await it")
	} else {
		d.Hint("run it with asyncio.run(…)")
	}
}

// warnOfUnraised warns of a handler for KeyboardInterrupt in a program that has nothing to raise it.
func (c *context) warnOfUnraised(class *types.Record, span source.Span) {
	if class.Role != types.Interrupt || c.scope.module.Library || class != c.libraryType("builtins", "KeyboardInterrupt", span) {
		return
	}
	for _, m := range c.modules {
		if m.Library && m.Name == "asyncio" {
			return
		}
	}
	c.warnf("python", source.Span{Start: span.Start, End: span.Start + source.Pos(len("except"))}, "only asyncio.run raises KeyboardInterrupt, so Ctrl-C will just end the program").
		Hint("install a handler with signal.signal(signal.SIGINT, …)")
}

// iterateClause is iterate, for a for that may be async.
func (c *context) iterateClause(setup *steps, x syntax.Expr, isAsync bool) cursor {
	if !isAsync {
		return c.iterate(setup, x)
	}
	span := x.Range()
	e := c.value(x, nil)
	if isBad(e) || !c.mayWait(span) {
		return c.badCursor(span)
	}
	if c.method(objectType(e.Type()), "__aiter__") != nil {
		e = c.callMethod(c.hold(setup, c.object(c.hold(setup, e))), "__aiter__", span)
	}
	if c.isAsyncIterator(e.Type()) {
		return c.iteratorCursor(setup, e)
	}
	if c.method(objectType(e.Type()), "__anext__") == nil {
		c.errorf("type", span, "async for takes an async generator, or an object with __aiter__, and this is a %s", e.Type())
		return c.badCursor(span)
	}
	e = c.hold(setup, c.object(c.hold(setup, e)))
	return c.nextCursor(c.awaitMethod(e, "__anext__", span), c.libraryType("builtins", "StopAsyncIteration", span), span)
}

// managerOf checks the subject of a with. A coroutine that is made there lies in this function's frame.
func (c *context) managerOf(holder *steps, x syntax.Expr) typed.Expr {
	e, _ := c.expecting(awaited{span: syntax.Unparen(x).Range(), holder: holder}, func() typed.Expr { return c.value(x, nil) })
	return e
}

// frameOf asks for the frame of a coroutine, or for its size.
func frameOf(op ir.Op, t types.Type, body *typed.Func, span source.Span) typed.Expr {
	return &typed.Primitive{Node: at(t, span), Op: op, Aux: ir.Begin{}, Args: []typed.Expr{funcAnswer(body)}}
}
