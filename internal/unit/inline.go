package unit

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// This file finds the calls that are not worth inlining. LLVM inlines a function of any size into its only caller, and
// optimizes all of it again there, and again in that one's caller. Outside a loop that saves no more than one call.

const (
	// largeCallee is the size, with all that is inlined into it, from which a call costs little beside the function.
	largeCallee = 200
	// largeGlue is the same for what destroys or copies a value, which is called from many places and gains less.
	largeGlue = 60
	// hugeCallee is the same for a call in a loop.
	hugeCallee = 500
)

// KeepsCall reports whether a call should not be inlined. It never does in a whole program, which is quick to optimize.
func (u *Unit) KeepsCall(call *ir.Instr) bool { return u.kept[call] }

// findKeptCalls fills in kept, and leaves in each function's calls only those that may be inlined.
func (g *graph) findKeptCalls() {
	g.kept = map[*ir.Instr]bool{}
	for _, s := range g.all {
		if f, ok := s.value.(*ir.Func); ok {
			g.expand(s, f)
		}
	}
}

// expand estimates a function's size once its callees have been inlined. In a cycle, it takes what is known so far.
func (g *graph) expand(s *symbol, f *ir.Func) {
	if s.expanded > 0 || len(f.Blocks) == 0 {
		return
	}
	s.expanded, s.calls = s.size, nil
	inLoop := blocksInLoops(f)
	for _, b := range f.Blocks {
		mayReturn := b.Instrs[len(b.Instrs)-1].Op != ir.OpUnreachable
		for _, in := range b.Instrs {
			callee := directCallee(in)
			if callee == nil || callee.NoInline || !mayReturn && !mustInline(callee) {
				continue
			}
			other := g.symbols[callee]
			g.expand(other, callee)
			if other.isLarge(callee, inLoop[b.Index]) {
				g.kept[in] = true
				continue
			}
			s.calls = append(s.calls, other)
			s.expanded += min(other.expanded, hugeCallee)
		}
	}
}

func (s *symbol) isLarge(f *ir.Func, inLoop bool) bool {
	switch {
	case f.Inline || f.AlwaysInline:
		return false
	case inLoop:
		return s.expanded > hugeCallee
	case f.Subject != nil:
		return s.expanded > largeGlue
	}
	return s.expanded > largeCallee
}

// blocksInLoops says, by index, which blocks can be reached again from themselves. It is Kosaraju's algorithm: in the
// reverse of the order in which a search finishes them, the blocks that lead to each one, and are not yet taken, form a cycle with it.
func blocksInLoops(f *ir.Func) []bool {
	predecessors, isFree := make([][]int, len(f.Blocks)), make([]bool, len(f.Blocks))
	var finished []int
	var search func(b *ir.Block)
	search = func(b *ir.Block) {
		isFree[b.Index] = true
		for _, to := range b.Instrs[len(b.Instrs)-1].Targets {
			predecessors[to.Index] = append(predecessors[to.Index], b.Index)
			if !isFree[to.Index] {
				search(to)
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
