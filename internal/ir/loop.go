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

// InCycles says, by index, which blocks can be reached again from themselves. It is Kosaraju's algorithm: in the
// reverse of the order in which a search finishes them, the blocks that lead to each one, and are not yet taken, form a cycle with it.
func (f *Func) InCycles() []bool {
	predecessors, isFree := make([][]int, len(f.Blocks)), make([]bool, len(f.Blocks))
	var finished []int
	var search func(b *Block)
	search = func(b *Block) {
		isFree[b.Index] = true
		for _, in := range b.Instrs {
			for _, to := range in.Targets {
				predecessors[to.Index] = append(predecessors[to.Index], b.Index)
				if !isFree[to.Index] {
					search(to)
				}
			}
		}
		finished = append(finished, b.Index)
	}
	search(f.Blocks[0])

	inLoop := make([]bool, len(f.Blocks))
	var take func(block int)
	take = func(block int) {
		for _, from := range predecessors[block] {
			if isFree[from] {
				isFree[from], inLoop[from] = false, true
				take(from)
			}
		}
	}
	for _, block := range slices.Backward(finished) {
		if isFree[block] {
			take(block)
			isFree[block] = false
		}
	}
	return inLoop
}
