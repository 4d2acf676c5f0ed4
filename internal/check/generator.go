package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks generators. A function with a yield becomes two: its body, which package split takes apart, and a
// function of its own signature, which puts the arguments in a record and returns that as an Iterator.
// A for loop over a direct call skips the second, and keeps the record and the body's variables in its own frame.

// generator is what the two functions share.
type generator struct {
	typed.Generator
	body          *function
	heap          *types.Field // the storage of the body's variables, if that must be freed
	item          types.Type   // nil while it is being inferred
	isAsync       bool
	isInferred    bool
	yieldsLengths bool
}

func (d *funcDecl) isGenerator() bool { return yields(d.syntax.Body) }

func yields(body []syntax.Stmt) bool {
	for s := range resolve.Statements(body) {
		if _, isYield := s.(*syntax.Yield); isYield {
			return true
		}
	}
	return false
}

func (c *context) iteratorType(item types.Type, span source.Span) types.Type {
	return c.generatorType(item, false, span)
}

// generatorType returns an Iterator or an AsyncIterator.
func (c *context) generatorType(item types.Type, isAsync bool, span source.Span) types.Type {
	if c.sized(item, span) == types.Invalid {
		return types.Invalid
	}
	name := pick(isAsync, "AsyncIterator[", "Iterator[") + item.String() + "]"
	r := c.handleType(c.keyOf(item, isAsync), name, types.Iterator, []types.Type{asTypeArgument(item)}, span)
	c.named[r].isAsync = isAsync
	return r
}

func (k *Checker) isAsyncIterator(t types.Type) bool { return isIterator(t) && k.named[t].isAsync }

func isIterator(t types.Type) bool { return recordOf(t, types.Iterator) != nil }

// declareGenerator makes the body of a function whose signature is known, but for a result that may be inferred.
func (c *context) declareGenerator(f *function) {
	d := f.decl
	g := &generator{isInferred: f.result == nil, isAsync: d.has("async")}
	wanted := pick(g.isAsync, "AsyncIterator", "Iterator")
	switch {
	case f.Linkage != ir.Internal || d.owner != nil && isDunderOfLife(d.name()) || d == c.main():
		c.errorf("declaration", d.syntax.Name.Span, "%s cannot be a generator", d.name())
	case isIterator(f.result) && c.isAsyncIterator(f.result) == g.isAsync:
		g.item = recordOf(f.result).Args[0]
	case f.result != nil && f.result != types.Invalid:
		c.errorf("type", d.syntax.Result.Range(), "%s has a yield, so its result is an %s, and not %s", d.name(), wanted, f.result).
			Hint("write -> %s[T], where T is what it yields", wanted)
	}
	body := &typed.Func{Name: f.Name + ".<body>", Display: f.Display, Span: f.Span, Result: types.Void, Generator: &g.Generator}
	body.Library, body.Located, body.Inline, body.Async = f.Library, f.Located, true, g.isAsync
	g.body = &function{Func: body, decl: d, scope: f.scope, origin: f.origin, self: f.self, params: f.params, result: types.Void, yields: g}
	g.body.write = (*context).functionBody
	c.declareRecord(g, f)
	body.Check = func() { c.checkBody(g.body, c.Diagnostics) }
	f.write, c.generators[f.Func] = func(c *context) []typed.Stmt { return c.startOnHeap(g) }, g
}

// declareRecord makes the record that holds the arguments of a generator while it runs.
func (c *context) declareRecord(g *generator, f *function) {
	for i, p := range f.Params {
		t := p.Stored()
		isClosure := i == 0 && f.decl.closure != nil
		if p.IsReference() && (p.Owned || isClosure) {
			t = elemOf(t)
		}
		local := *p
		local.Func, local.Owned = g.body.Func, false
		g.body.Params = append(g.body.Params, &local)
		g.Arguments = append(g.Arguments, &types.Field{Name: cmp.Or(p.Name, "closure"), Type: t, Span: p.Span})
	}
	g.State = &types.Field{Name: "(state)", Type: types.Int32}
	g.Frame, g.heap = &types.Field{Name: "(frame)", Type: types.VoidPointer}, &types.Field{Name: "(heap)", Type: types.VoidPointer}
	n := c.anonymous("generator "+f.Display, types.Generator, f.Span, append([]*types.Field{g.Frame, g.heap, g.State}, g.Arguments...))
	g.Record, n.generator = n.record(), g
}

// startOnHeap writes the function that a generator is declared as.
func (c *context) startOnHeap(g *generator) []typed.Stmt {
	span := c.fn.decl.syntax.Name.Span
	isForEditor := c.RootOnly && c.scope.module == c.root // nothing is lowered, which would ask for the body
	if g.isInferred || c.fn.decl.closure != nil || isForEditor {
		g.body.Check = nil
		c.checkBody(g.body, c.diagnostics)
	}
	if g.item == nil || g.body.Broken || c.fn.Broken || c.fn.Outer != nil {
		c.broken, c.fn.result = true, cmp.Or(c.fn.result, c.iteratorType(cmp.Or(g.item, types.Type(types.Invalid)), span))
		return nil
	}
	c.fn.result = c.generatorType(g.item, g.isAsync, span)
	if c.fn.result == types.Invalid {
		c.broken = true
		return nil
	}
	later := c.later(span)
	c.named[g.Record].box = &box{handle: recordOf(c.fn.result), entry: func() *typed.Func { return later.stepper(g) }}
	args := make([]typed.Expr, len(c.fn.Params))
	for i, p := range c.fn.Params {
		args[i] = varOf(p, span)
		if p.Owned && types.IsAggregate(g.Arguments[i].Type) {
			args[i] = &typed.Move{Node: at(g.Arguments[i].Type, span), Local: p}
		}
	}
	handle := c.boxed(g.record(args, nil, span), func(s *steps, record typed.Expr) {
		s.add(c.allocateFrame(g, record)...)
		s.add(eval(g.resume(record, ir.Start)))
	})
	return steps{c.returning(handle, span)}
}

// record returns a generator that has not started. Order is that of the arguments, as in a typed.Call.
func (g *generator) record(args []typed.Expr, order []int, span source.Span) typed.Expr {
	made := &typed.Composite{Node: at(g.Record, span)}
	for n := range args {
		i := n
		if order != nil {
			i = order[n]
		}
		value, f := args[i], g.Arguments[i]
		if types.IsAggregate(f.Type) && !types.IsAggregate(value.Type()) {
			value = trusted(value)
		}
		made.Items = append(made.Items, typed.Item{Field: f, Value: value})
	}
	return made
}

func (c *context) allocateFrame(g *generator, record typed.Expr) steps {
	span := record.Range()
	size := &typed.FrameSize{Node: at(c.word(true), span), Of: g.body.Func}
	return steps{
		set(part(record, g.heap), c.callLibrary("_shared", "acquire_frame", span, size)),
		set(part(record, g.Frame), part(record, g.heap)),
	}
}

// resume calls the body, which gives the address of an item or None.
func (g *generator) resume(record typed.Expr, why ir.Resumption) *typed.Call {
	span := record.Range()
	args := []typed.Expr{addr(record), intConst(types.Int32, int64(why), span)}
	return &typed.Call{Node: at(types.VoidPointer, span), Func: g.body.Func, Args: args}
}

// stepper returns the function through which an Iterator steps a generator.
func (c *context) stepper(g *generator) *typed.Func {
	span := g.Record.Span
	f := c.helper("step "+g.body.Display, c.keyOf(g), []types.Type{pointerTo(g.Record)}, types.VoidPointer, span, func(c *context, args []typed.Expr) steps {
		record := trusted(args[0])
		isWaiting := compare("!=", part(record, g.State), intConst(types.Int32, ir.Running, span))
		return steps{c.require(isWaiting, "the generator is already running", span), c.returning(g.resume(record, ir.Step), span)}
	})
	f.Located, f.Async = true, g.isAsync
	return f
}

// closer returns a function that takes a generator's record, and runs its cleanups if it is waiting. That comes before
// the record is destroyed, since the body's own references into the record would keep that alive.
func (k *Checker) closer(g *generator) *typed.Func {
	f := k.glue("close", g.Record, func(_ *context, record typed.Expr) steps {
		isWaiting := compare(">", part(record, g.State), intConst(types.Int32, ir.Finished, record.Range()))
		return steps{when(isWaiting, eval(g.resume(record, ir.Close)))}
	})
	f.Sealed = true
	return f
}

// frameFreer returns the destructor of a generator's record.
func (k *Checker) frameFreer(g *generator) *typed.Func {
	return k.glue("free the frame of", g.Record, func(c *context, record typed.Expr) steps {
		return steps{eval(c.countWith("discard_frame", part(record, g.heap)))}
	})
}

func (c *context) yieldStmt(out *steps, s *syntax.Yield) {
	g := c.fn.yields
	switch {
	case g == nil:
		c.errorf("flow", s.Span, "yield must be in a function")
	case c.deferring || c.finishing > 0:
		c.errorf("flow", s.Span, "yield cannot be in a finally or a defer, which also runs when the generator is closed")
	case s.From:
		each := nameAt(unwritten, s.Span)
		body := []syntax.Stmt{&syntax.Yield{StmtNode: s.StmtNode, Value: each}}
		c.forStmt(out, &syntax.For{StmtNode: s.StmtNode, Target: each, Iter: s.Value, Body: body})
	case s.Value == nil:
		c.yield(out, g, null(types.None, s.Span), s.Span)
	default:
		c.yield(out, g, c.expr(s.Value, g.item), s.Span)
	}
}

func (c *context) yield(out *steps, g *generator, e typed.Expr, span source.Span) {
	if g.isInferred {
		c.inferItem(g, e)
	}
	if g.item == nil {
		c.broken = true
		return
	}
	var s steps
	var item typed.Expr
	if types.IsClass(g.item) {
		item = liveAddr(deref(c.reference(c.objectFor(e, g.item), g.item)))
	} else {
		item = addr(c.keep(&s, c.owned(c.convert(e, g.item))))
	}
	if !isBad(item) {
		out.add(&typed.Block{Span: span, Body: append(s, &typed.Yield{Span: span, X: item, Copied: c.isCopiedItem(g.item)})})
	}
}

// inferItem widens what a generator yields so that it suits one more value.
func (c *context) inferItem(g *generator, e typed.Expr) {
	value := c.storable(e)
	if isBad(value) {
		return
	}
	g.yieldsLengths = g.yieldsLengths || c.holdsLength(value)
	if g.item == nil {
		g.item = value.Type()
		return
	}
	if isLiteral(e) && c.converts(e, g.item) {
		return
	}
	if united := c.unitedTypes(g.item, value.Type()); united != nil && !types.Identical(united, g.item) {
		g.item, c.fn.hints.changed = united, true
	}
}

// generatorCursor walks what a direct call of a generator yields, without an Iterator. It reports whether e is one.
func (c *context) generatorCursor(setup *steps, e typed.Expr) (cursor, bool) {
	call, isCall := e.(*typed.Call)
	if !isCall || call.Query != nil || c.generators[call.Func] == nil {
		return cursor{}, false
	}
	g := c.generators[call.Func]
	// A name could refer into such a record, and keep it beyond the frame that its variables are in.
	if g.item == nil || call.Func.Broken || call.Func.Outer != nil || c.Lifecycle(g.Record).HoldsObjects {
		return cursor{}, false
	}
	record := c.keep(setup, g.record(call.Args, call.Order, call.Span))
	frame := &typed.Frame{Node: at(types.VoidPointer, call.Span), Of: g.body.Func}
	start, step, finish := g.resume(record, ir.Start), g.resume(record, ir.Step), directCall(c.closer(g), call.Span, addr(record))
	start.Frame, step.Frame, finish.Frame = frame, frame, frame
	setup.add(set(part(record, g.Frame), frame))
	setup.add(when(isNull(part(record, g.Frame)), c.allocateFrame(g, record)...), eval(start))
	setup.add(&typed.Defer{Span: call.Span, Body: steps{eval(finish)}})
	return c.steppingCursor(step, g.item, e), true
}

// iteratorCursor walks an Iterator.
func (c *context) iteratorCursor(setup *steps, e typed.Expr) cursor {
	if cur, isDirect := c.generatorCursor(setup, e); isDirect {
		return cur
	}
	c.noteWalk(e)
	r, span := recordOf(e.Type()), e.Range()
	handle := c.keep(setup, e)
	setup.add(c.requireOr(c.isPresent(handle), span, "fail_none"))
	step := directCall(&typed.Func{Name: "step", Result: types.VoidPointer, Located: true}, span, handlePointer(handle))
	step.Query, step.Number = c.entryQuery(r), handleNumber(handle)
	return c.steppingCursor(step, r.Args[0], e)
}

// isCopiedItem reports whether consumers copy an item of type t. An object stays where it is, as in Python, and so does
// a tuple that holds one: the analysis can then tell when a consumer changes that.
func (c *context) isCopiedItem(t types.Type) bool {
	life := c.Lifecycle(t)
	holdsObject := recordOf(t, types.Tuple) != nil && life.HoldsMutable
	return !types.IsClass(t) && !holdsObject && nameType(t) == t && life.Copyable
}

// steppingCursor makes a cursor of a call that gives the address of the next item, or None.
func (c *context) steppingCursor(step typed.Expr, t types.Type, source typed.Expr) cursor {
	var fetch, take steps
	p := c.keep(&fetch, retype(step, pointerTo(t)))
	c.derive(p.Local, source)
	item := typed.Expr(trusted(p))
	if c.isCopiedItem(t) {
		copied := c.keep(&take, &typed.Copy{Node: at(t, step.Range()), X: item})
		c.derive(copied.Local, source)
		item = copied
	}
	return cursor{item: item, advance: func(exhausted *typed.Label) []typed.Stmt {
		return slices.Concat(fetch, steps{when(isNull(p), jump(exhausted))}, take)
	}}
}
