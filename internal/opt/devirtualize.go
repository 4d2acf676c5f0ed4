package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// maxArms is the most direct calls that one dispatch becomes. With more, the compares mispredict
// more often than a call through a table does.
const maxArms = 4

// resultSize is enough for a value of any class.
const resultSize = 8

// arm is a target, and the highest number of the run of types that answer with it.
// A dispatch always has an answer, so the numbers that have none belong to any run.
type arm struct {
	last   uint32
	target ir.Value
}

// armsOf returns the runs of a query, or nil if there are too many.
func (o *Optimizer) armsOf(q *ir.Query) []arm {
	arms, ok := o.arms[q]
	if ok {
		return arms
	}
	for _, a := range o.answers(q) {
		if len(arms) == 0 || arms[len(arms)-1].target != a.Value {
			arms = append(arms, arm{target: a.Value})
		}
		arms[len(arms)-1].last = a.Number
	}
	if len(arms) > maxArms {
		arms = nil
	}
	o.arms[q] = arms
	return arms
}

// devirtualize turns each dispatch with few targets into compares over direct calls, which can be inlined.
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
			arms := o.armsOf(in.Aux.(*ir.Query))
			if known || len(arms) < 2 {
				continue // package link makes it one direct call, or a table
			}
			b.Instrs = slices.Clone(instrs[done:i])
			b, done = expand(f, b, in, arms), i
			if in.Of == ir.Void {
				done++
			}
		}
		b.Instrs = instrs[done:]
	}
}

// expand ends block b with the calls, and returns the empty block where they meet. A dispatch that
// has a result becomes the load of it, so that its uses need no change.
//
// The compares are a chain, not a tree: on types in random order, a chain mispredicts no more often
// than an indirect call.
func expand(f *ir.Func, b *ir.Block, in *ir.Instr, arms []arm) *ir.Block {
	emit := func(to *ir.Block, op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
		made := f.NewInstr(op, of, in.Pos, args...)
		to.Instrs = append(to.Instrs, made)
		return made
	}
	var result *ir.Slot
	if in.Of != ir.Void {
		result = f.NewSlot(resultSize, resultSize)
	}
	join := &ir.Block{}
	for i, a := range arms {
		body := b
		if i < len(arms)-1 {
			taken, next := f.NewBlock(), f.NewBlock()
			here := emit(b, ir.OpULe, ir.Bool, in.Args[0], ir.Const{Of: ir.I32, Bits: uint64(a.last)})
			emit(b, ir.OpBranch, ir.Void, here).Targets = []*ir.Block{taken, next}
			body, b = taken, next
		}
		call := emit(body, ir.OpCall, in.Of, append([]ir.Value{a.target}, in.Args[1:]...)...)
		call.Targets = slices.Clone(in.Targets)
		if result != nil {
			emit(body, ir.OpStore, ir.Void, result, call).Align = resultSize
		}
		emit(body, ir.OpJump, ir.Void).Targets = []*ir.Block{join}
	}
	if result != nil {
		*in = ir.Instr{Op: ir.OpLoad, Of: in.Of, Align: resultSize, ID: in.ID, Pos: in.Pos, Args: []ir.Value{result}}
	}
	place(f, join)
	return join
}

func place(f *ir.Func, b *ir.Block) {
	b.Index = len(f.Blocks)
	f.Blocks = append(f.Blocks, b)
}
