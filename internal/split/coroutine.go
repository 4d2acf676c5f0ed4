package split

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/types"
)

// This file splits coroutines: the async functions that can reach an OpPause. Any other stays an ordinary function.
//
// A coroutine comes to take only the address of its frame, and to return whether it has ended. Its caller puts the
// arguments in the frame, and calls it until it has ended, pausing in between. So a task goes on by calling each
// function on the way to the one that paused. The frame of the callee lies in the caller's, unless the two are recursive.

// The header of a frame. Each part takes eight bytes, and the arguments follow.
const (
	entryOffset   = 0 // the function to call, in the frame of a task
	stateOffset   = 8
	resultOffset  = 16
	firstArgument = 24
	argumentSize  = 8
)

// notStarted is the state of a frame that has only its arguments. The others count the pauses from 1.
const notStarted = 0

// Runtime is what split coroutines call.
type Runtime struct {
	Acquire *ir.Func // takes a size, and gives a frame on the heap
	Discard *ir.Func // frees one
	Stuck   *ir.Func // panics, because a function that cannot wait has called one that paused
}

// coroutines is the work on one program.
type coroutines struct {
	*Splitter
	Runtime
	targets func(*ir.Query) []*ir.Func
	pauses  map[*ir.Func]bool
	layouts map[*ir.Func]*frame
	sizes   []lateSize
}

// lateSize is an instruction that will yield the size of the largest frame among some functions.
type lateSize struct {
	in *ir.Instr
	of []*ir.Func
}

// Coroutines splits those of a program, whose generators have been split.
func (s *Splitter) Coroutines(world *link.World, runtime Runtime) {
	c := &coroutines{Splitter: s, Runtime: runtime, targets: world.Targets, pauses: map[*ir.Func]bool{}, layouts: map[*ir.Func]*frame{}}
	c.findPausing(world.Funcs)
	for _, f := range world.Funcs {
		if c.pauses[f] {
			c.layoutOf(f)
		}
	}
	for _, f := range world.Funcs {
		if !c.pauses[f] && len(f.Blocks) > 0 {
			(&awaiting{coroutines: c, splitting: &splitting{Splitter: s, f: f}}).rewriteCalls()
		}
	}
	for _, late := range c.sizes {
		size, _ := c.largest(late.of)
		late.in.Op, late.in.Args, late.in.Aux = ir.OpAdd, []ir.Value{s.word(size), s.word(0)}, nil
	}
}

func (c *coroutines) callees(in *ir.Instr) []*ir.Func {
	switch in.Op {
	case ir.OpDispatch:
		return c.targets(in.Aux.(*ir.Query))
	case ir.OpCall:
		if callee, isDirect := in.Args[0].(*ir.Func); isDirect {
			return []*ir.Func{callee}
		}
	}
	return nil
}

// canWait reports whether a function pauses when its callee does. Glue that adapts a call has no async of its own.
func canWait(f *ir.Func) bool { return f.Async || f.Glue && !f.Library && f.C == nil }

// findPausing marks the functions to split. The targets of one dynamic call must all be called alike.
func (c *coroutines) findPausing(funcs []*ir.Func) {
	follows := map[*ir.Func][]*ir.Func{}
	var work []*ir.Func
	for _, f := range funcs {
		for in := range f.Instrs {
			if in.Op == ir.OpPause {
				work = append(work, f)
			}
			callees := c.callees(in)
			for i, callee := range callees {
				if canWait(f) && in.Aux != (ir.Begin{}) {
					follows[callee] = append(follows[callee], f)
				}
				follows[callee] = append(follows[callee], callees[(i+1)%len(callees)])
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if f := work[0]; !c.pauses[f] {
			c.pauses[f] = true
			work = append(work, follows[f]...)
		}
	}
}

// layoutOf returns the frame of a coroutine, which it splits first. One that is not done is being split.
func (c *coroutines) layoutOf(f *ir.Func) *frame {
	if c.layouts[f] == nil {
		c.layouts[f] = &frame{align: heapAlign, size: firstArgument + argumentSize*int64(len(f.Params))}
		c.splitCoroutine(f, c.layouts[f])
		c.layouts[f].isDone = true
	}
	return c.layouts[f]
}

// largest returns room for the frame of any of some coroutines, and whether that is known yet.
func (c *coroutines) largest(funcs []*ir.Func) (size int64, isKnown bool) {
	isKnown = true
	for _, f := range funcs {
		layout := c.layoutOf(f)
		size, isKnown = max(size, layout.size), isKnown && layout.isDone
	}
	return size, isKnown
}

func (c *coroutines) splitCoroutine(f *ir.Func, out *frame) {
	f.PruneBlocks()
	base := &ir.Param{Name: "frame", Of: ir.Ptr, Type: types.VoidPointer}
	g := &splitting{Splitter: c.Splitter, f: f, entry: &ir.Block{}, start: f.Blocks[0]}
	a := &awaiting{coroutines: c, splitting: g, base: base}
	g.state = a.at(g.entry, base, stateOffset)
	a.rewriteCalls()
	a.loadArguments()
	g.resume(g.entry, g.load(g.entry, ir.I32, g.state), g.start)
	f.Params, f.Result, f.Returns, f.NoReturn, f.Moved = []*ir.Param{base}, ir.Bool, types.Bool, false, nil
	f.Blocks = slices.Insert(f.Blocks, 0, g.entry)
	f.PruneBlocks()
	g.spillValues()
	g.moveSlots(base, out)
}
