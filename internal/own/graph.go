package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// graph is a function's control flow, in which a call that may raise ends its node.
type graph struct {
	nodes     []*node // in reverse postorder, so that only loops lead backwards
	nodeOf    []*node // by instruction
	positions []int32 // by instruction: its place in the order of the nodes
	dominance ir.Dominance
	returns   []*ir.Instr
}

type node struct {
	instrs       []*ir.Instr
	index        int
	isSeen       bool
	preds, succs []*node
	loopEnd      int  // the last node that jumps back to this one, or -1
	outermost    span // of the outermost loop around it, or else of itself

	variables []*variable // that have a value on entry which is read later
}

// newGraph takes a function whose blocks are all reachable.
func newGraph(f *ir.Func) *graph {
	first := make([]node, len(f.Blocks))
	for _, b := range f.Blocks {
		n, from := &first[b.Index], 0
		for i, in := range b.Instrs {
			switch {
			case in.Op.IsTerminator():
				n.instrs = b.Instrs[from:]
				for _, to := range in.Targets {
					n.succs = append(n.succs, &first[to.Index])
				}
			case len(in.Targets) > 0:
				rest := &node{}
				n.instrs, n.succs = b.Instrs[from:i+1], []*node{rest, &first[in.Targets[0].Index]}
				n, from = rest, i+1
			}
		}
	}
	g := &graph{nodeOf: make([]*node, f.Values), positions: make([]int32, f.Values)}
	g.order(&first[0])
	g.number()
	g.findOutermost()
	return g
}

// order lists the nodes that can run. It visits the last successor first, so that a loop's body precedes its exit.
func (g *graph) order(entry *node) {
	type visit struct {
		*node
		left int
	}
	entry.isSeen = true
	for stack := []visit{{entry, len(entry.succs)}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			g.nodes = append(g.nodes, top.node)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if next := top.succs[top.left]; !next.isSeen {
			next.isSeen = true
			stack = append(stack, visit{next, len(next.succs)})
		}
	}
	slices.Reverse(g.nodes)
}

func (g *graph) number() {
	position := int32(0)
	for i, n := range g.nodes {
		n.index, n.loopEnd = i, -1
		for _, in := range n.instrs {
			g.nodeOf[in.ID], g.positions[in.ID] = n, position
			position++
			if in.Op == ir.OpReturn {
				g.returns = append(g.returns, in)
			}
		}
	}
	successors := make([][]int32, len(g.nodes))
	for i, n := range g.nodes {
		for _, to := range n.succs {
			successors[i] = append(successors[i], int32(to.index))
			to.preds = append(to.preds, n)
			if to.index <= i {
				to.loopEnd = i
			}
		}
	}
	g.dominance = ir.NewDominance(successors)
}

func (g *graph) findOutermost() {
	for first := 0; first < len(g.nodes); {
		last := max(first, g.loopFrom(first))
		whole := span{g.span(g.nodes[first]).first, g.span(g.nodes[last]).last}
		for _, n := range g.nodes[first : last+1] {
			n.outermost = whole
		}
		first = last + 1
	}
}

func (g *graph) span(n *node) span {
	return span{g.position(n.instrs[0]), g.position(n.instrs[len(n.instrs)-1])}
}

// following returns the part of a span that may run after an instruction.
func (g *graph) following(in *ir.Instr, s span) span {
	return span{max(s.first, g.nodeOf[in.ID].outermost.first), s.last}
}

// each visits the instructions that can run, in order.
func (g *graph) each(visit func(*ir.Instr)) {
	for _, n := range g.nodes {
		for _, in := range n.instrs {
			visit(in)
		}
	}
}

func (g *graph) position(in *ir.Instr) int32 { return g.positions[in.ID] }

// dominates reports whether every way to b passes a first.
func (g *graph) dominates(a, b *ir.Instr) bool {
	from, to := g.nodeOf[a.ID], g.nodeOf[b.ID]
	if from == to {
		return g.position(a) < g.position(b)
	}
	return g.dominance.Dominates(int32(from.index), int32(to.index))
}

// always reports whether an instruction runs whenever the function returns.
func (g *graph) always(in *ir.Instr) bool {
	return !slices.ContainsFunc(g.returns, func(exit *ir.Instr) bool { return !g.dominates(in, exit) })
}

// loopFrom returns the last of the nodes that must be repeated together with one, or -1 if it starts no loop.
func (g *graph) loopFrom(first int) int {
	last := g.nodes[first].loopEnd
	for i := first; i <= last; i++ {
		last = max(last, g.nodes[i].loopEnd)
	}
	return last
}
