package ir

import "slices"

// Loop is a cycle that is entered only through its head, which is the first of its blocks.
type Loop struct {
	Blocks  []*Block
	Latches []*Block // that jump back to the head
	tree    Dominance
}

// Dominates reports whether every way to one block passes another, or they are the same.
func (l Loop) Dominates(a, b *Block) bool { return l.tree.Dominates(int32(a.Index), int32(b.Index)) }

// Dominance returns the tree of a function's blocks, and what leads to each, by index. Every block must be reachable.
func (f *Func) Dominance() (tree Dominance, predecessors [][]*Block) {
	successors, predecessors := make([][]int32, len(f.Blocks)), make([][]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for _, to := range in.Targets {
				successors[b.Index], predecessors[to.Index] = append(successors[b.Index], int32(to.Index)), append(predecessors[to.Index], b)
			}
		}
	}
	return NewDominance(successors), predecessors
}

// InnermostLoops returns the loops that hold no other, in the order of their heads. Every block must be reachable.
func (f *Func) InnermostLoops() []Loop {
	tree, predecessors := f.Dominance()
	latches := make([][]*Block, len(f.Blocks))
	for head, from := range predecessors {
		latches[head] = slices.DeleteFunc(slices.Clone(from), func(b *Block) bool { return !tree.Dominates(int32(head), int32(b.Index)) })
	}

	var loops []Loop
	owner := make([]*Block, len(f.Blocks))
heads:
	for _, head := range f.Blocks {
		if len(latches[head.Index]) == 0 {
			continue
		}
		blocks := []*Block{head}
		owner[head.Index] = head
		for work := slices.Clone(latches[head.Index]); len(work) > 0; {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; owner[b.Index] == head {
				continue
			} else if len(latches[b.Index]) > 0 {
				continue heads
			}
			owner[b.Index], blocks, work = head, append(blocks, b), append(work, predecessors[b.Index]...)
		}
		loops = append(loops, Loop{blocks, latches[head.Index], tree})
	}
	return loops
}
