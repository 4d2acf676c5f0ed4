package c

import (
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
)

// maxDepth keeps expressions far below any compiler's limit on nesting.
const maxDepth = 12

// plan says which values and slots need what kind of C variable.
type plan struct {
	uses    []int32    // by Instr.ID
	folded  []bool     // by Instr.ID: written inside the expression that uses it
	scalars []ir.Class // by Slot.Index: the class of a slot that is only loaded and stored whole, else Void
	labels  []bool     // by Block.Index: some goto names it
}

func newPlan(f *ir.Func, blocks []*ir.Block, pointerSize int64) plan {
	p := plan{make([]int32, f.Values), make([]bool, f.Values), make([]ir.Class, len(f.Slots)), make([]bool, len(f.Blocks))}
	addressed := make([]bool, len(f.Slots))
	for n, b := range blocks {
		for _, i := range b.Instrs {
			for k, a := range i.Args {
				switch a := a.(type) {
				case *ir.Instr:
					p.uses[a.ID]++
				case *ir.Slot:
					class, known := accessed(i), p.scalars[a.Index]
					if k > 0 || class == ir.Void || class.Size(pointerSize) != a.Size || known != ir.Void && known != class {
						addressed[a.Index] = true
					}
					p.scalars[a.Index] = class
				}
			}
			for _, to := range i.Targets {
				if i.Op == ir.OpSwitch || n+1 == len(blocks) || blocks[n+1] != to {
					p.labels[to.Index] = true
				}
			}
		}
	}
	for k := range addressed {
		if addressed[k] {
			p.scalars[k] = ir.Void
		}
	}
	sites := make([]site, f.Values)
	for _, b := range blocks {
		p.fold(b, sites)
	}
	return p
}

// accessed returns the class that a plain load or store moves, and otherwise Void.
func accessed(i *ir.Instr) ir.Class {
	switch {
	case i.Volatile:
	case i.Op == ir.OpLoad:
		return i.Of
	case i.Op == ir.OpStore:
		return i.Args[1].Class()
	}
	return ir.Void
}

// site is the statement in which a value is used.
type site struct {
	block   *ir.Block
	effects int // how many instructions with effects come after it in the block, itself included
	depth   int
}

// fold moves a value with one use into that use, when it is in the same block with no effect in between.
// No expression then has an effect inside it, so C's order of evaluation does not matter.
func (p *plan) fold(b *ir.Block, sites []site) {
	effects := 0
	for k := len(b.Instrs) - 1; k >= 0; k-- {
		i := b.Instrs[k]
		if !backend.IsPure(i) {
			effects++
		}
		depth := 0
		if use := sites[i.ID]; backend.IsPure(i) && p.uses[i.ID] == 1 && use.block == b && use.effects == effects && use.depth < maxDepth {
			p.folded[i.ID], depth = true, use.depth+1
		}
		for _, a := range i.Args {
			if a, ok := a.(*ir.Instr); ok && i.Op != ir.OpAsm {
				sites[a.ID] = site{b, effects, depth}
			}
		}
	}
}
