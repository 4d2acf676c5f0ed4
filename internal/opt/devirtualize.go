package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
)

const (
	// maxCompares is the most runs that a chain of compares tells apart. A longer chain costs a call site
	// that sees only one class more than a table does.
	maxCompares = 8
	// maxCases is the most types that a switch over inlined methods tells apart.
	maxCases = 32
	// tinyBody is the most instructions in a method that is sure to be inlined.
	tinyBody = 40
)

// resultSize is enough for a value of any class.
const resultSize = 8

// run is a stretch of answers with one target. A dispatch always has an answer, so the numbers that have none
// belong to any run.
type run struct {
	answers []link.Answer
	target  *ir.Func
}

// runsOf returns the runs of a query, or nil if it is best left to a table.
func (o *Optimizer) runsOf(q *ir.Query) []run {
	runs, ok := o.runs[q]
	if ok {
		return runs
	}
	answers := o.answers(q)
	for _, a := range answers {
		if len(runs) == 0 || runs[len(runs)-1].target != a.Value {
			runs = append(runs, run{target: a.Value.(*ir.Func)})
		}
		last := &runs[len(runs)-1]
		last.answers = append(last.answers, a)
	}
	if len(runs) > maxCompares && (len(answers) > maxCases || slices.ContainsFunc(runs, func(r run) bool { return !isTiny(r.target) })) {
		runs = nil
	}
	o.runs[q] = runs
	return runs
}

// isTiny reports whether calling f costs about as much as all that it does.
func isTiny(f *ir.Func) bool {
	size := 0
	eachInstr(f, func(in *ir.Instr) {
		if size++; in.Op == ir.OpCall || in.Op == ir.OpDispatch {
			size += tinyBody
		}
	})
	return size > 0 && size <= tinyBody && !f.NoInline
}

// devirtualize turns each dispatch with few targets, or only tiny ones, into branches to direct calls, which can be inlined.
func (o *Optimizer) devirtualize(f *ir.Func) {
	blocks := f.Blocks
	f.Blocks = make([]*ir.Block, 0, len(blocks))
	for _, b := range blocks {
		place(f, b)
		instrs, done := b.Instrs, 0
		for i, in := range instrs {
			if in.Op != ir.OpDispatch {
				continue
			}
			_, known := in.Args[0].(ir.TypeID)
			runs := o.runsOf(in.Aux.(*ir.Query))
			if known || len(runs) < 2 {
				continue // package link makes it one direct call, or a table
			}
			b.Instrs = slices.Clone(instrs[done:i])
			b, done = expand(f, b, in, runs), i
			if in.Of == ir.Void {
				done++
			}
		}
		b.Instrs = instrs[done:]
	}
}

// expansion is a dispatch on its way to being direct calls.
type expansion struct {
	f        *ir.Func
	dispatch *ir.Instr
	result   *ir.Slot
	calls    map[*ir.Func]*ir.Block
	join     *ir.Block
}

// expand ends block b with the calls, and returns the empty block where they meet. A dispatch that
// has a result becomes the load of it, so that its uses need no change.
func expand(f *ir.Func, b *ir.Block, in *ir.Instr, runs []run) *ir.Block {
	e := &expansion{f: f, dispatch: in, calls: map[*ir.Func]*ir.Block{}, join: &ir.Block{}}
	if in.Of != ir.Void {
		e.result = f.NewSlot(resultSize, resultSize)
	}
	if len(runs) <= maxCompares {
		e.chain(b, runs)
	} else {
		e.choice(b, runs)
	}
	if e.result != nil {
		*in = ir.Instr{Op: ir.OpLoad, Of: in.Of, Align: resultSize, ID: in.ID, Pos: in.Pos, Args: []ir.Value{e.result}}
	}
	place(f, e.join)
	return e.join
}

// chain tries the runs in turn. Unlike a tree, on types in random order it mispredicts no more often than an indirect call.
func (e *expansion) chain(b *ir.Block, runs []run) {
	for _, r := range runs[:len(runs)-1] {
		last := r.answers[len(r.answers)-1].Number
		here := e.emit(b, ir.OpULe, ir.Bool, e.dispatch.Args[0], ir.Const{Of: ir.I32, Bits: uint64(last)})
		branch := e.emit(b, ir.OpBranch, ir.Void, here)
		branch.Targets = []*ir.Block{e.call(r.target), e.f.NewBlock()}
		b = branch.Targets[1]
	}
	e.emit(b, ir.OpJump, ir.Void).Targets = []*ir.Block{e.call(runs[len(runs)-1].target)}
}

// choice is one indirect jump, which saves the call and the return that a table of methods needs.
func (e *expansion) choice(b *ir.Block, runs []run) {
	never := e.f.NewBlock()
	e.emit(never, ir.OpUnreachable, ir.Void)
	choice := e.emit(b, ir.OpSwitch, ir.Void, e.dispatch.Args[0])
	choice.Targets = []*ir.Block{never}
	var cases []uint64
	for _, r := range runs {
		for _, a := range r.answers {
			cases, choice.Targets = append(cases, uint64(a.Number)), append(choice.Targets, e.call(r.target))
		}
	}
	choice.Aux = cases
}

// call returns the block that calls a target.
func (e *expansion) call(target *ir.Func) *ir.Block {
	if b := e.calls[target]; b != nil {
		return b
	}
	b := e.f.NewBlock()
	e.calls[target] = b
	call := e.emit(b, ir.OpCall, e.dispatch.Of, append([]ir.Value{target}, e.dispatch.Args[1:]...)...)
	call.Targets = slices.Clone(e.dispatch.Targets)
	if e.result != nil {
		e.emit(b, ir.OpStore, ir.Void, e.result, call).Align = resultSize
	}
	e.emit(b, ir.OpJump, ir.Void).Targets = []*ir.Block{e.join}
	return b
}

func (e *expansion) emit(b *ir.Block, op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	made := e.f.NewInstr(op, of, e.dispatch.Pos, args...)
	b.Instrs = append(b.Instrs, made)
	return made
}

func place(f *ir.Func, b *ir.Block) {
	b.Index = len(f.Blocks)
	f.Blocks = append(f.Blocks, b)
}
