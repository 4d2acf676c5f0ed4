package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// markRaisesRare tells the back end that a branch seldom goes where every path raises. It then moves that code out of
// the way, and inlines nothing into it.
func markRaisesRare(f *ir.Func) {
	raises := make([]bool, len(f.Blocks))
	isRaising := func(b *ir.Block) bool { return raises[b.Index] }
	mayNotRaise := func(b *ir.Block) bool { return !raises[b.Index] }
	for _, b := range slices.Backward(f.Blocks) { // the code of a raise statement is mostly in order
		last := b.Terminator()
		allRaise := len(last.Targets) > 0 && !slices.ContainsFunc(last.Targets, mayNotRaise)
		raises[b.Index] = last.Op == ir.OpThrow || allRaise
	}
	for _, b := range f.Blocks {
		branch := b.Terminator()
		if branch.Op != ir.OpBranch || isRaising(branch.Targets[0]) == isRaising(branch.Targets[1]) {
			continue
		}
		branch.Aux = ir.Likely{}
		if isRaising(branch.Targets[0]) {
			opposite := f.NewInstr(ir.OpXor, ir.Bool, branch.Pos, branch.Args[0], ir.Const{Of: ir.Bool, Bits: 1})
			b.Instrs = slices.Insert(b.Instrs, len(b.Instrs)-1, opposite)
			branch.Args, branch.Targets = []ir.Value{opposite}, []*ir.Block{branch.Targets[1], branch.Targets[0]}
		}
	}
}
