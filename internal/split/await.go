package split

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

var (
	yes = ir.Const{Of: ir.Bool, Bits: 1}
	no  = ir.Const{Of: ir.Bool}
)

// awaiting rewrites the pauses of one function, and its calls of coroutines.
type awaiting struct {
	*coroutines
	*splitting
	base  ir.Value // its own frame; nil if it is not a coroutine
	inner *ir.Slot // the frame of whichever callee is running
}

func (a *awaiting) at(b *ir.Block, frame ir.Value, offset int64) ir.Value {
	return a.emit(b, ir.OpOffset, ir.Ptr, frame, a.splitting.word(offset))
}

func (a *awaiting) branch(b *ir.Block, condition ir.Value, then, otherwise *ir.Block) {
	a.emit(b, ir.OpBranch, ir.Void, condition).Targets = []*ir.Block{then, otherwise}
}

func (a *awaiting) jump(b, to *ir.Block) { a.emit(b, ir.OpJump, ir.Void).Targets = []*ir.Block{to} }

// invoke calls a function of the run time, which takes a position last.
func (a *awaiting) invoke(b *ir.Block, callee *ir.Func, args ...ir.Value) *ir.Instr {
	call := a.emit(b, ir.OpCall, callee.Result, append([]ir.Value{callee}, args...)...)
	call.Args = append(call.Args, ir.Where{Pos: call.Pos})
	return call
}

func (a *awaiting) rewriteCalls() {
	for _, b := range slices.Clone(a.f.Blocks) {
		whole := b.Instrs
		b.Instrs = nil
		for _, in := range whole {
			b = a.rewrite(b, in)
		}
	}
}

// rewrite adds what stands for an instruction to a block, and returns the block that goes on.
func (a *awaiting) rewrite(b *ir.Block, in *ir.Instr) *ir.Block {
	callees := a.callees(in)
	switch {
	case in.Op == ir.OpPause:
		rest := a.f.NewBlock()
		a.pause(b, rest)
		return rest
	case in.Op == ir.OpAdvance:
		entry := a.load(b, ir.Ptr, a.at(b, in.Args[0], entryOffset))
		in.Op, in.Args = ir.OpCall, []ir.Value{entry, in.Args[0]}
	case in.Aux == ir.Begin{}:
		a.begin(b, in)
	case len(callees) > 0 && a.pauses[callees[0]]:
		return a.await(b, in, callees)
	case in.Op == ir.OpReturn && a.base != nil:
		if len(in.Args) > 0 {
			a.store(b, a.at(b, a.base, resultOffset), in.Args[0])
		}
		in.Args = []ir.Value{yes}
	}
	b.Instrs = append(b.Instrs, in)
	return b
}

// pause ends a block with a return, after which the next call goes on at another.
func (a *awaiting) pause(b, rest *ir.Block) {
	leave := a.f.NewBlock()
	a.leaveUntilResumed(b, leave, rest)
	a.emit(leave, ir.OpReturn, ir.Void, no)
}

// begin rewrites the first call of a task, or the request for its frame.
func (a *awaiting) begin(b *ir.Block, in *ir.Instr) {
	task := in.Args[0].(*ir.Func)
	in.Aux = nil
	switch in.Op {
	case ir.OpFrameSize:
		a.sizes = append(a.sizes, lateSize{in, []*ir.Func{task}})
	case ir.OpFrame:
		var storage ir.Value = null
		if layout := a.layoutOf(task); layout.isDone {
			storage = a.f.NewSlot(layout.size, heapAlign)
		}
		in.Op, in.Args = ir.OpOffset, []ir.Value{storage, a.splitting.word(0)}
	default:
		frame := in.Args[1]
		a.store(b, a.at(b, frame, entryOffset), task)
		a.pass(b, frame, in.Args[1:])
		in.Of, in.Args = ir.Bool, []ir.Value{task, frame}
	}
}

func (a *awaiting) pass(b *ir.Block, frame ir.Value, args []ir.Value) {
	a.store(b, a.at(b, frame, stateOffset), constant(ir.I32, notStarted))
	for i, arg := range args {
		a.store(b, a.at(b, frame, firstArgument+argumentSize*int64(i)), arg)
	}
}

// await calls a coroutine until it has ended. The call itself becomes the load of the result.
func (a *awaiting) await(b *ir.Block, call *ir.Instr, callees []*ir.Func) *ir.Block {
	frame, isOnHeap := a.frameFor(b, callees)
	a.pass(b, frame, call.Args[1:])
	again, waiting, ended := a.f.NewBlock(), a.f.NewBlock(), a.f.NewBlock()
	a.jump(b, again)

	step := a.emit(again, call.Op, ir.Bool, call.Args[0], frame)
	step.Pos, step.Aux, step.Targets = call.Pos, call.Aux, call.Targets
	if query, isDynamic := call.Aux.(*ir.Query); isDynamic {
		query.Returns = nil
	}
	a.branch(again, step, ended, waiting)
	if a.base != nil {
		a.pause(waiting, again)
	} else {
		a.invoke(waiting, a.Stuck)
		a.emit(waiting, ir.OpUnreachable, ir.Void)
	}

	if call.Of != ir.Void {
		result := a.at(ended, frame, resultOffset)
		call.Op, call.Args, call.Aux, call.Targets, call.Type = ir.OpLoad, []ir.Value{result}, nil, nil, nil
		call.Align = a.alignOf(call.Of)
		ended.Instrs = append(ended.Instrs, call)
	}
	if isOnHeap {
		a.invoke(ended, a.Discard, frame)
		a.discardOnRaise(step, frame)
	}
	return ended
}

func (a *awaiting) frameFor(b *ir.Block, callees []*ir.Func) (frame ir.Value, isOnHeap bool) {
	size, isKnown := a.largest(callees)
	if !isKnown {
		late := a.emit(b, ir.OpFrameSize, a.splitting.word(0).Of)
		a.sizes = append(a.sizes, lateSize{late, callees})
		return a.invoke(b, a.Acquire, late), true
	}
	if a.inner == nil {
		a.inner = a.f.NewSlot(0, heapAlign)
	}
	a.inner.Size = max(a.inner.Size, size)
	return a.inner, false
}

func (a *awaiting) discardOnRaise(step *ir.Instr, frame ir.Value) {
	if len(step.Targets) == 0 {
		return
	}
	landing := a.f.NewBlock()
	a.invoke(landing, a.Discard, frame)
	a.jump(landing, step.Targets[0])
	step.Targets = []*ir.Block{landing}
}

// loadArguments reads each parameter from the frame, whenever the coroutine is called.
func (a *awaiting) loadArguments() {
	loaded := map[*ir.Param]ir.Value{}
	for i, p := range a.f.Params {
		loaded[p] = a.load(a.entry, p.Of, a.at(a.entry, a.base, firstArgument+argumentSize*int64(i)))
	}
	for in := range a.f.Instrs {
		in.Args = slices.Clone(in.Args)
		for i, arg := range in.Args {
			if p, isParam := arg.(*ir.Param); isParam && loaded[p] != nil {
				in.Args[i] = loaded[p]
			}
		}
	}
}
