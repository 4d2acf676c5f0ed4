package opt

import (
	"cmp"

	"github.com/viper/viper/internal/ir"
)

// fastLoop writes the copy of a loop that runs when the guards hold.
type fastLoop struct {
	copier
	round *ir.Slot // counts from 0
}

// copyLoop turns the loop's head into the start of the guards, so that the ways in need no change.
func (h *hoister) copyLoop() {
	f, head := h.f, h.Blocks[0]
	fast := &fastLoop{copier: newCopier(f), round: f.NewSlot(scalarSize, scalarSize)}
	copies := map[*ir.Block]*ir.Block{}
	for _, b := range h.Blocks {
		copies[b] = f.NewBlock()
	}
	first, again := copies[head], f.NewBlock()
	fast.block = h.block
	fast.setRound(long(0))
	fast.jump(first)
	fast.block = again
	fast.setRound(fast.emit(ir.OpAdd, ir.I64, fast.getRound(), long(1)))
	fast.jump(first)

	for _, b := range h.Blocks {
		fast.block = copies[b]
		for _, in := range b.Instrs {
			fast.pos = in.Pos
			if edit := h.edits[in]; edit != nil {
				fast.values[in] = edit(fast, in)
			} else {
				fast.values[in] = fast.copy(in)
			}
		}
		copied, original := fast.block.Terminator().Targets, b.Terminator().Targets
		for i, to := range original {
			copied[i] = cmp.Or(copies[to], to)
			if to == head {
				copied[i], original[i] = again, h.slow
			}
		}
	}
	h.slow.Instrs, head.Instrs = head.Instrs, h.start.Instrs
	h.start.Instrs = nil
}

func (l *fastLoop) setRound(n ir.Value) { l.emit(ir.OpStore, ir.Void, l.round, n).Align = scalarSize }

func (l *fastLoop) getRound() ir.Value {
	load := l.emit(ir.OpLoad, ir.I64, l.round)
	load.Align = scalarSize
	return load
}

// now returns an I64 progression's value in the present round. In this form a back end sees that it does not wrap.
func (l *fastLoop) now(p *progression, of ir.Class) ir.Value {
	value := l.emit(ir.OpAdd, ir.I64, p.first, l.emit(ir.OpMul, ir.I64, p.stepOrZero(), l.getRound()))
	if of == ir.I64 {
		return value
	}
	return l.emit(ir.OpTrunc, of, value)
}

// unless makes a call, which will panic, unless a condition holds.
func (l *fastLoop) unless(condition ir.Value, call *ir.Instr) {
	failed := l.f.NewBlock()
	l.expect(condition, failed)
	passed := l.block
	l.block = failed
	l.copy(call)
	l.emit(ir.OpUnreachable, ir.Void)
	l.block = passed
}
