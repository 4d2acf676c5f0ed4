package split

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// copier copies the blocks that some others lead to, into a function.
type copier struct {
	to      *ir.Func
	values  map[ir.Value]ir.Value
	blocks  map[*ir.Block]*ir.Block
	pending []*ir.Block // whose copies are still empty
	made    []*ir.Instr

	// The rest is for a copy that takes the place of a call.
	from          *ir.Func
	slots         map[*ir.Slot]*ir.Slot
	before, after *ir.Block
	landing       []*ir.Block // where an exception goes, if anywhere
	result        *ir.Slot
}

// block returns the copy of a block, which finish will fill.
func (c *copier) block(b *ir.Block) *ir.Block {
	if c.blocks[b] == nil {
		c.blocks[b] = c.to.NewBlock()
		c.pending = append(c.pending, b)
	}
	return c.blocks[b]
}

// instr returns a copy whose operands finish will set.
func (c *copier) instr(in *ir.Instr) *ir.Instr {
	made := c.to.NewInstr(in.Op, in.Of, in.Pos)
	id := made.ID
	*made = *in
	made.ID, made.Args, made.Targets = id, slices.Clone(in.Args), nil
	for _, to := range in.Targets {
		made.Targets = append(made.Targets, c.block(to))
	}
	c.values[in], c.made = made, append(c.made, made)
	return made
}

func (c *copier) emit(b *ir.Block, op ir.Op, pos source.Pos, args ...ir.Value) *ir.Instr {
	in := c.to.NewInstr(op, ir.Void, pos, args...)
	b.Instrs, c.made = append(b.Instrs, in), append(c.made, in)
	return in
}

func (c *copier) jump(b, to *ir.Block) { c.emit(b, ir.OpJump, 0).Targets = []*ir.Block{to} }

func (c *copier) finish() {
	for ; len(c.pending) > 0; c.pending = c.pending[1:] {
		b := c.pending[0]
		copied := c.blocks[b]
		for _, in := range b.Instrs {
			if c.from == nil || !c.leave(copied, in) {
				copied.Instrs = append(copied.Instrs, c.instr(in))
			}
		}
	}
	for _, in := range c.made {
		for i, arg := range in.Args {
			in.Args[i] = c.operand(arg)
		}
	}
}

// ruleOut says that the copy of a block never goes to that of another.
func (c *copier) ruleOut(from, to *ir.Block) {
	never := c.to.NewBlock()
	c.emit(never, ir.OpUnreachable, 0)
	instrs := c.blocks[from].Instrs
	targets := instrs[len(instrs)-1].Targets
	targets[slices.Index(targets, c.blocks[to])] = never
}

// leave ends a block whose terminator goes back to the caller, or makes a choice that the call has settled.
// It reports whether the instruction is one of those.
func (c *copier) leave(b *ir.Block, in *ir.Instr) bool {
	switch {
	case in.Op == ir.OpReturn:
		if c.result != nil {
			c.emit(b, ir.OpStore, in.Pos, c.result, in.Args[0]).Align = uint8(c.result.Align)
		}
		c.jump(b, c.after)
	case in.Op == ir.OpResume && c.landing == nil:
		c.emit(b, ir.OpUnreachable, in.Pos)
	case in.Op == ir.OpResume:
		c.jump(b, c.landing[0])
	case in.Op == ir.OpBranch:
		holds, isSettled := c.outcome(in.Args[0])
		if !isSettled {
			return false
		}
		taken := in.Targets[1]
		if holds {
			taken = in.Targets[0]
		}
		c.jump(b, c.block(taken))
	default:
		return false
	}
	return true
}

// outcome evaluates a constant condition, or a test of a parameter whose argument is a constant.
func (c *copier) outcome(condition ir.Value) (holds, isSettled bool) {
	switch x := condition.(type) {
	case ir.Const:
		return x.Bits != 0, true
	case *ir.Instr:
		if x.Op == ir.OpEq {
			given, isGiven := c.values[x.Args[0]].(ir.Const)
			other, isConst := x.Args[1].(ir.Const)
			return given == other, isGiven && isConst
		}
	}
	return false, false
}

func (c *copier) operand(v ir.Value) ir.Value {
	slot, isSlot := v.(*ir.Slot)
	switch {
	case !isSlot || c.from == nil || slot == c.result:
		return cmp.Or(c.values[v], v)
	case slot == c.from.Exception:
		if c.to.Exception == nil {
			c.to.Exception = c.to.NewSlot(slot.Size, slot.Align)
		}
		return c.to.Exception
	case c.slots[slot] == nil:
		c.slots[slot] = c.to.NewSlot(slot.Size, slot.Align)
	}
	return c.slots[slot]
}
