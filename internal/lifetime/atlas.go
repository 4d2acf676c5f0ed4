package lifetime

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// place is the point before an instruction.
type place struct {
	block *ir.Block
	index int
}

// atlas is what searches through a function need. It is made for the few functions that have any.
type atlas struct {
	places       []place       // by Instr.ID
	predecessors [][]*ir.Block // by Block.Index
	dominators   []*ir.Block   // by Block.Index: the immediate one
	tested       map[ir.Value]bool
}

func (a *analysis) charted() *atlas {
	if a.atlas != nil {
		return a.atlas
	}
	m := &atlas{places: make([]place, a.f.Values), predecessors: make([][]*ir.Block, len(a.nodes)), tested: map[ir.Value]bool{}}
	for _, b := range a.order {
		for i, in := range b.Instrs {
			m.places[in.ID] = place{b, i}
			if variable, _, _ := testOf(in); variable != nil {
				m.tested[variable] = true
			}
		}
		for _, to := range a.successors(b) {
			m.predecessors[to.Index] = append(m.predecessors[to.Index], b)
		}
	}
	a.atlas = m
	return m
}

func (a *analysis) placeOf(in *ir.Instr) place { return a.charted().places[in.ID] }

func (a *analysis) predecessorsOf(b *ir.Block) []*ir.Block { return a.charted().predecessors[b.Index] }

// dominatorOf returns a block's immediate dominator, and nil for the entry. Edges that go back in the order
// lead to a loop's head from inside it, so one pass finds them all.
func (a *analysis) dominatorOf(b *ir.Block) *ir.Block {
	m := a.charted()
	if m.dominators == nil {
		m.dominators = make([]*ir.Block, len(a.nodes))
		for i, b := range a.order {
			var common *ir.Block
			for j := len(m.predecessors[b.Index]) - 1; j >= 0; j-- {
				if from := m.predecessors[b.Index][j]; a.nodes[from.Index].position < i {
					common = a.meet(common, from)
				}
			}
			m.dominators[b.Index] = common
		}
	}
	return m.dominators[b.Index]
}

// areApart reports whether two blocks are the arms of one branch.
func (a *analysis) areApart(x, y *ir.Block) bool {
	return x != nil && y != nil && x != y && len(a.predecessorsOf(x)) == 1 && slices.Equal(a.predecessorsOf(x), a.predecessorsOf(y))
}

// meet returns the nearest block that dominates two, of which the first may be nil.
func (a *analysis) meet(x, y *ir.Block) *ir.Block {
	for x != nil && y != nil && x != y && a.spend(1) {
		if a.nodes[x.Index].position > a.nodes[y.Index].position {
			x = a.atlas.dominators[x.Index]
		} else {
			y = a.atlas.dominators[y.Index]
		}
	}
	return y
}
