package backtrace

import (
	"github.com/viper/viper/internal/ir"
)

// recordExceptions has an open function add itself to the trail of each exception that it raises, or that one of its
// calls does. A bare raise is only a jump, so a handler that lets an exception go on does not add the frame again.
func (t *tracer) recordExceptions(f *ir.Func) {
	landings := map[*ir.Block]*ir.Block{}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if len(in.Targets) == 0 || in.Op.IsTerminator() {
				continue
			}
			target := in.Targets[0]
			if landings[target] == nil {
				landings[target] = t.landing(f, target)
			}
			in.Targets = []*ir.Block{landings[target]}
		}
		if throw := b.Terminator(); throw.Op == ir.OpThrow {
			last := len(b.Instrs) - 1
			b.Instrs = append(b.Instrs[:last:last], call(f, throw.Pos, t.Extend, throw.Args[0]), throw)
		}
	}
}

// landing returns a block that extends the trail on the way to another. All the calls that lead there share it, since
// the frame still holds the position of the one that raised.
func (t *tracer) landing(f *ir.Func, target *ir.Block) *ir.Block {
	pos := target.Instrs[0].Pos
	exception := f.NewInstr(ir.OpLoad, ir.Ptr, pos, f.Exception)
	exception.Align = uint8(t.program.Target.PointerSize)
	extend := call(f, pos, t.Extend, exception)
	t.landings[extend] = true
	jump := f.NewInstr(ir.OpJump, ir.Void, pos)
	jump.Targets = []*ir.Block{target}
	b := f.NewBlock()
	b.Instrs = []*ir.Instr{exception, extend, jump}
	return b
}
