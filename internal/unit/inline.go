package unit

import (
	"github.com/viper/viper/internal/ir"
)

// This file finds the calls that are not worth inlining. LLVM inlines a function of any size into its only caller, and
// optimizes all of it again there, and again in that one's caller. That pays only for a call that runs often.

const (
	// largeCallee is the size, with all that is inlined into it, from which a call costs little beside the function.
	largeCallee = 200
	// largeGlue is the same for what destroys or copies a value, which is called from many places and gains less.
	largeGlue = 60
	// hugeCallee is the same for a call that may run often.
	hugeCallee = 500
)

// KeepsCall reports whether a call should not be inlined. It never does in a whole program, which is quick to optimize.
func (u *Unit) KeepsCall(call *ir.Instr) bool { return u.kept[call] }

// site is a direct call on a path that may return, or one that must be inlined.
type site struct {
	call   *ir.Instr
	callee *symbol
	inLoop bool
}

// inliner estimates what an optimizer will do.
type inliner struct {
	sites    map[*symbol][]site
	isHot    map[*symbol]bool // it may be called from a loop, by any way
	isActive map[*symbol]bool // while it is being searched
	expanded map[*symbol]int  // its size with its callees inlined
	kept     map[*ir.Instr]bool
}

// findKeptCalls returns them, and gives each function the calls that may be inlined.
func (g *graph) findKeptCalls() map[*ir.Instr]bool {
	n := inliner{map[*symbol][]site{}, map[*symbol]bool{}, map[*symbol]bool{}, map[*symbol]int{}, map[*ir.Instr]bool{}}
	for _, s := range g.all {
		if f, ok := s.value.(*ir.Func); ok && len(f.Blocks) > 0 {
			n.sites[s] = g.sitesOf(f)
		}
	}
	for _, s := range g.all {
		if s.hasAddressTaken {
			n.heat(s)
		}
		n.search(s)
	}
	for _, s := range g.all {
		n.expand(s)
	}
	return n.kept
}

func (g *graph) sitesOf(f *ir.Func) (sites []site) {
	inLoop := f.InCycles()
	for _, b := range f.Blocks {
		mayReturn := b.Terminator().Op != ir.OpUnreachable
		for _, in := range b.Instrs {
			if callee := in.Callee(); callee != nil && (mayReturn || mustInline(callee)) {
				sites = append(sites, site{in, g.symbols[callee], inLoop[b.Index]})
			}
		}
	}
	return sites
}

// search heats what is called in a loop, or by itself.
func (n *inliner) search(s *symbol) {
	if _, isSeen := n.isActive[s]; isSeen {
		return
	}
	n.isActive[s] = true
	for _, at := range n.sites[s] {
		if at.inLoop || n.isActive[at.callee] {
			n.heat(at.callee)
		}
		n.search(at.callee)
	}
	n.isActive[s] = false
}

func (n *inliner) heat(s *symbol) {
	if n.isHot[s] {
		return
	}
	n.isHot[s] = true
	for _, at := range n.sites[s] {
		n.heat(at.callee)
	}
}

// expand decides a function's calls, and returns its size after them. In a cycle, it takes what is known so far.
func (n *inliner) expand(s *symbol) int {
	if size, isKnown := n.expanded[s]; isKnown {
		return size
	}
	n.expanded[s], s.calls = s.size, nil
	for _, at := range n.sites[s] {
		if at.callee.NoInline || at.callee.size == 0 {
			continue
		}
		size := n.expand(at.callee)
		if isLarge(at.callee.value.(*ir.Func), size, at.inLoop || n.isHot[s]) {
			n.kept[at.call] = true
			continue
		}
		s.calls = append(s.calls, at.callee)
		n.expanded[s] += min(size, hugeCallee)
	}
	return n.expanded[s]
}

func isLarge(f *ir.Func, size int, isHot bool) bool {
	switch {
	case f.Inline || f.AlwaysInline:
		return false
	case isHot:
		return size > hugeCallee
	case f.Subject != nil:
		return size > largeGlue
	}
	return size > largeCallee
}
