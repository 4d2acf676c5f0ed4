package opt

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// scalarSize is room for any scalar.
const scalarSize = 8

// emitter adds instructions to the end of a block.
type emitter struct {
	f     *ir.Func
	block *ir.Block
	pos   source.Pos
}

func (e *emitter) emit(op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	in := e.f.NewInstr(op, of, e.pos, args...)
	e.block.Instrs = append(e.block.Instrs, in)
	return in
}

// emitLike copies an instruction, with other operands.
func (e *emitter) emitLike(like *ir.Instr, args ...ir.Value) *ir.Instr {
	in := e.emit(like.Op, like.Of, args...)
	id := in.ID
	*in = *like
	in.ID, in.Args, in.Targets = id, args, slices.Clone(like.Targets)
	return in
}

func (e *emitter) jump(to *ir.Block) { e.emit(ir.OpJump, ir.Void).Targets = []*ir.Block{to} }

// expect goes on in a new block if a condition holds, as it nearly always does, and otherwise goes elsewhere.
func (e *emitter) expect(condition ir.Value, otherwise *ir.Block) {
	next := e.f.NewBlock()
	branch := e.emit(ir.OpBranch, ir.Void, condition)
	branch.Targets, branch.Aux = []*ir.Block{next, otherwise}, ir.Likely{}
	e.block = next
}

// resistsCopying reports whether an instruction must stay the only one of itself, in its own frame.
func resistsCopying(in *ir.Instr) bool {
	callee := in.Callee()
	returnsTwice := callee != nil && callee.Twice
	return returnsTwice || in.Op == ir.OpAsm || in.Op == ir.OpAlloca
}

// copier emits instructions that stand for others.
type copier struct {
	emitter
	values map[ir.Value]ir.Value
}

func newCopier(f *ir.Func) copier { return copier{emitter{f: f}, map[ir.Value]ir.Value{}} }

func (c *copier) operand(v ir.Value) ir.Value { return cmp.Or(c.values[v], v) }

func (c *copier) copy(in *ir.Instr) *ir.Instr {
	args := make([]ir.Value, len(in.Args))
	for i, arg := range in.Args {
		args[i] = c.operand(arg)
	}
	return c.emitLike(in, args...)
}
