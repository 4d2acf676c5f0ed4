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

// InCycles returns the blocks that may lie on a cycle: those that one leads to, and that lead to one.
func (f *Func) InCycles() []*Block {
	// Peeling off the blocks that have no way in, and then those with no way out, leaves these.
	type edges [2][]*Block
	around := make([]edges, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for _, to := range in.Targets {
				around[b.Index][0], around[to.Index][1] = append(around[b.Index][0], to), append(around[to.Index][1], b)
			}
		}
	}
	isPeeled := make([]bool, len(f.Blocks))
	for way := range 2 {
		left := make([]int, len(f.Blocks))
		var work []*Block
		for _, b := range f.Blocks {
			left[b.Index] = len(around[b.Index][1-way])
			if left[b.Index] == 0 {
				work = append(work, b)
			}
		}
		for ; len(work) > 0; work = work[1:] {
			isPeeled[work[0].Index] = true
			for _, next := range around[work[0].Index][way] {
				left[next.Index]--
				if left[next.Index] == 0 {
					work = append(work, next)
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Blocks), func(b *Block) bool { return isPeeled[b.Index] })
}
