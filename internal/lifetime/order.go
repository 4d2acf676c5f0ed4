package lifetime

import (
	"math"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// loop is a run of the order, which starts with the loop's head.
type loop struct {
	start, end int
	outer      *loop
}

func (l *loop) contains(position int) bool {
	return l != nil && l.start <= position && position < l.end
}

// node is a block's place in the graph.
type node struct {
	successors []*ir.Block
	position   int
	loop       *loop // the innermost around it
	entry      merger
	number     int // while the order is being found
	verdict    verdict
}

// verdict says whether any of the user's code may run from a block on.
type verdict uint8

const (
	undecided verdict = iota
	onlyCleansUp
	goesOn
)

// graph has a function's blocks in Bourdoncle's weak topological order: each comes after its predecessors, but
// for a loop's head, and every loop is one run. So a loop settles before what follows it is looked at.
type graph struct {
	nodes []node // by Block.Index
	order []*ir.Block
	loops []*loop
	stack []*ir.Block
	count int
}

func newGraph(f *ir.Func) graph {
	g := graph{nodes: make([]node, len(f.Blocks)), order: make([]*ir.Block, 0, len(f.Blocks))}
	g.visit(f.Blocks[0], nil)
	slices.Reverse(g.order)
	for i, b := range g.order {
		g.nodes[b.Index].position = i
	}
	for _, l := range g.loops {
		l.start, l.end = len(g.order)-l.end, len(g.order)-l.start
	}
	return g
}

// matters reports whether an exception that lands in a block can lead to a use of anything.
func (g *graph) matters(b *ir.Block) bool {
	n := &g.nodes[b.Index]
	if n.verdict == undecided {
		n.verdict = onlyCleansUp
		for _, in := range b.Instrs {
			if in.Op == ir.OpReturn || in.Type != nil || in.Op == ir.OpBorn || slices.ContainsFunc(in.Targets, g.matters) {
				n.verdict = goesOn
				break
			}
		}
	}
	return n.verdict == goesOn
}

func (g *graph) successors(b *ir.Block) []*ir.Block {
	n := &g.nodes[b.Index]
	if n.successors == nil {
		last := len(b.Instrs) - 1
		n.successors = slices.Clip(b.Instrs[last].Targets)
		for _, in := range b.Instrs[:last] {
			if len(in.Targets) > 0 && g.matters(in.Targets[0]) {
				n.successors = append(n.successors, in.Targets[0])
			}
		}
	}
	return n.successors
}

// visit writes the order backwards, and returns the lowest number that a block leads back to.
func (g *graph) visit(b *ir.Block, around *loop) int {
	n := &g.nodes[b.Index]
	g.count++
	g.stack, n.number = append(g.stack, b), g.count
	lowest, loops := n.number, false
	for _, next := range g.successors(b) {
		number := g.nodes[next.Index].number
		if number == 0 {
			number = g.visit(next, around)
		}
		if number <= lowest {
			lowest, loops = number, true
		}
	}
	if lowest != n.number {
		return lowest
	}
	for top := (*ir.Block)(nil); top != b; {
		top, g.stack = g.stack[len(g.stack)-1], g.stack[:len(g.stack)-1]
		g.nodes[top.Index].number = 0
	}
	if n.number, n.loop = math.MaxInt, around; loops {
		n.loop = &loop{start: len(g.order), outer: around}
		for _, next := range n.successors {
			if g.nodes[next.Index].number == 0 {
				g.visit(next, n.loop)
			}
		}
		n.loop.end, g.loops = len(g.order)+1, append(g.loops, n.loop)
	}
	g.order = append(g.order, b)
	return lowest
}
