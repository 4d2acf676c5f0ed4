package own

import (
	"math"
	"slices"
	"sort"

	"github.com/viper/viper/internal/ir"
)

// This file finds where a variable, an operand or a cell is live: where it has a value that will be read.

// lifespan is the uses of one such thing, and what follows from them.
type lifespan struct {
	accesses []access // in order

	isFound bool
	liveIn  map[*node]bool // nil if that would cost too much, and then it is taken to be live in all of its span
	span    span
}

type access struct {
	*ir.Instr
	sets bool
}

// span is the positions from one to another, and both of those.
type span struct{ first, last int32 }

var everywhere = span{0, math.MaxInt32}

func (s span) has(position int32) bool { return s.first <= position && position <= s.last }

func (s *span) extend(position int32) {
	s.first, s.last = min(s.first, position), max(s.last, position)
}

// spanOf returns positions outside which something is neither live nor used.
func (f *function) spanOf(l *lifespan) span {
	f.findLiveness(l)
	return l.span
}

func (f *function) findLiveness(l *lifespan) {
	if l.isFound {
		return
	}
	g := f.graph
	l.isFound, l.span = true, span{math.MaxInt32, -1}
	for _, a := range l.accesses {
		l.span.extend(g.position(a.Instr))
	}
	l.liveIn = f.walkBack(l.accesses)
	if l.liveIn == nil {
		last := l.accesses[len(l.accesses)-1]
		l.span = span{0, g.nodeOf[last.ID].outermost.last}
	}
	for n := range l.liveIn {
		l.span.extend(g.span(n).first)
		for _, pred := range n.preds {
			l.span.extend(g.span(pred).last)
		}
	}
}

// walkBack returns the nodes that are entered between a store and a read, or nil if the budget runs out.
func (f *function) walkBack(accesses []access) map[*node]bool {
	liveIn, sets := map[*node]bool{}, map[*node]bool{}
	var work []*node
	enter := func(n *node) {
		if !liveIn[n] && !sets[n] {
			liveIn[n] = true
			work = append(work, n)
		}
	}
	for _, a := range accesses {
		if a.sets {
			sets[f.graph.nodeOf[a.ID]] = true
		} else {
			enter(f.graph.nodeOf[a.ID])
		}
	}
	for len(work) > 0 {
		isFar := len(liveIn) > freeSteps+len(accesses)
		if isFar && !f.spend(nodeCost) {
			return nil
		}
		n := work[len(work)-1]
		work = work[:len(work)-1]
		for _, pred := range n.preds {
			enter(pred)
		}
	}
	return liveIn
}

// after returns the index of the first access that follows a position.
func (l *lifespan) after(g *graph, position int32) int {
	return sort.Search(len(l.accesses), func(i int) bool { return g.position(l.accesses[i].Instr) > position })
}

// isLiveAfter reports whether the value that is held just after an instruction may be read.
func (f *function) isLiveAfter(l *lifespan, in *ir.Instr) bool {
	g := f.graph
	n := g.nodeOf[in.ID]
	if i := l.after(g, g.position(in)); i < len(l.accesses) && g.nodeOf[l.accesses[i].ID] == n {
		return !l.accesses[i].sets
	}
	f.findLiveness(l)
	if l.liveIn == nil {
		return l.span.has(g.position(in))
	}
	return slices.ContainsFunc(n.succs, func(next *node) bool { return l.liveIn[next] })
}

// cellLifespan lists the instructions that read a cell or replace it.
func (f *function) cellLifespan(p *place) *lifespan {
	if known := f.cellLives[p]; known != nil {
		return known
	}
	life := f.lifespanOf(p, f.index.readsAt[p.root], func(in *ir.Instr) bool { return f.reads(in, p) })
	f.cellLives[p] = life
	return life
}

// lifespanOf lists those of some instructions that use a place, and all that replace it.
func (f *function) lifespanOf(p *place, candidates []*ir.Instr, uses func(*ir.Instr) bool) *lifespan {
	life := &lifespan{}
	for _, in := range candidates {
		if uses(in) {
			life.accesses = append(life.accesses, access{Instr: in})
		}
	}
	for _, in := range f.overwrites[p.root] {
		if f.endsLinksAt(in, p) && !uses(in) {
			life.accesses = append(life.accesses, access{in, true})
		}
	}
	slices.SortFunc(life.accesses, func(a, b access) int { return int(f.graph.position(a.Instr) - f.graph.position(b.Instr)) })
	return life
}

// endsLinksAt reports whether nothing that a place held can be read after an instruction.
func (f *function) endsLinksAt(in *ir.Instr, p *place) bool {
	mayHaveSurvivor := in.Op == ir.OpBorn && f.watched[p.root]
	return f.effectsOf(in).replaces(p) && !mayHaveSurvivor
}
