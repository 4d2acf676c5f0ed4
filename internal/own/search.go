package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// The facts of a function merge all paths, also those that cannot run: a finally block entered by a return and
// left by its end, or a loop that goes on after its flag is set. So before anything is reported, this file looks
// for a real path. It remembers the latest few constants that were stored, and takes only the branches they allow.

const (
	maxArrivals = 16 // how many times a search enters one node, with different constants
	maxGuards   = 64
)

// route says which paths a search may take.
type route struct {
	stops   func(*ir.Instr) bool
	nonNull ir.Value   // a variable that is not None at the start, or nil
	avoided []ir.Value // the search takes no branch on these, until they change
}

// constant says that a variable has a value, or has any other.
type constant struct {
	variable ir.Value
	value    uint64
	differs  bool
}

// constants are the latest few, newest first.
type constants [6]constant

func (k constants) about(variable ir.Value) (constant, bool) {
	i := slices.IndexFunc(k[:], func(c constant) bool { return c.variable == variable })
	return k[max(i, 0)], i >= 0
}

func (k constants) without(variable ir.Value) constants {
	_ = slices.DeleteFunc(k[:], func(c constant) bool { return c.variable == variable })
	return k
}

func (k constants) with(c constant) constants {
	k = k.without(c.variable)
	copy(k[1:], k[:])
	k[0] = c
	return k
}

// testOf recognises a switch on a variable, and a branch on whether one equals a constant.
func testOf(in *ir.Instr) (variable ir.Value, value uint64, equal bool) {
	if in.Op != ir.OpBranch && in.Op != ir.OpSwitch {
		return nil, 0, false
	}
	subject := in.Args[0]
	if test, ok := subject.(*ir.Instr); ok && (test.Op == ir.OpEq || test.Op == ir.OpNe) {
		if k, ok := test.Args[1].(ir.Const); ok {
			subject, value, equal = test.Args[0], k.Bits, test.Op == ir.OpEq
		}
	}
	variable = loadedFrom(subject)
	_, isSlot := variable.(*ir.Slot)
	if nameOf(variable) != "" || isSlot && subject.Class() != ir.Ptr {
		return variable, value, equal
	}
	return nil, 0, false
}

func (f *function) isTested(variable ir.Value) bool {
	if f.tested == nil {
		f.tested = map[ir.Value]bool{}
		f.graph.each(func(in *ir.Instr) {
			if v, _, _ := testOf(in); v != nil {
				f.tested[v] = true
			}
		})
	}
	return f.tested[variable]
}

func (f *function) learn(k constants, in *ir.Instr) constants {
	if in.Op != ir.OpStore || !f.isTested(in.Args[0]) {
		return k
	}
	if value, ok := in.Args[1].(ir.Const); ok {
		return k.with(constant{variable: in.Args[0], value: value.Bits})
	}
	return k.without(in.Args[0])
}

// arrival is one way into a node.
type arrival struct {
	*node
	constants
	assigned uint64 // a bit for each guard that has a new value, so that testing it says nothing
}

type searcher struct {
	*function
	route
	isGoal   func(*ir.Instr) bool
	queue    []arrival
	seen     map[arrival]bool
	arrivals map[*node]int
	steps    int
}

// reach is search, which takes it that there is a path when it cannot afford to look.
func (f *function) reach(from *ir.Instr, r route, isGoal func(*ir.Instr) bool) (found *ir.Instr) {
	if !f.completes(func() { found = f.search(from, r, isGoal) }) {
		return from
	}
	return found
}

// search returns the first goal on some path that starts after an instruction, or nil.
func (f *function) search(from *ir.Instr, r route, isGoal func(*ir.Instr) bool) *ir.Instr {
	if isExit(from) && isGoal(from) {
		return from
	}
	s := &searcher{function: f, route: r, isGoal: isGoal, seen: map[arrival]bool{}, arrivals: map[*node]int{}}
	first := arrival{node: f.graph.nodeOf[from.ID]}
	offset := int(f.graph.position(from) - f.graph.position(first.instrs[0]))
	const lookBack = 64
	for _, in := range first.instrs[max(0, offset-lookBack):offset] {
		first.constants = f.learn(first.constants, in)
	}
	if r.nonNull != nil {
		first.constants = first.with(constant{variable: r.nonNull, differs: true})
	}
	found := s.walk(first, offset+1)
	for ; found == nil && len(s.queue) > 0; s.queue = s.queue[1:] {
		found = s.walk(s.queue[0], 0)
	}
	return found
}

func (s *searcher) walk(at arrival, offset int) *ir.Instr {
	for _, in := range at.instrs[offset:] {
		s.steps++
		if s.steps > freeSearchSteps && !s.spend(1) {
			s.givenUp++
			return nil
		}
		if s.isGoal(in) {
			return in
		}
		if s.stops(in) {
			return nil
		}
		if in.Op == ir.OpStore {
			if i := slices.Index(s.avoided, in.Args[0]); i >= 0 {
				at.assigned |= 1 << i
			}
		}
		at.constants = s.learn(at.constants, in)
	}
	for _, to := range s.successors(&at) {
		next := arrival{to, at.constants, at.assigned}
		if !s.seen[next] && s.arrivals[to] < maxArrivals {
			s.seen[next] = true
			s.arrivals[to]++
			s.queue = append(s.queue, next)
		}
	}
	return nil
}

// successors returns where control can go from the end of a node, given what is known there.
func (s *searcher) successors(at *arrival) []*node {
	last := at.instrs[len(at.instrs)-1]
	if s.isGuarded(last, at.assigned) {
		return nil
	}
	variable, value, equal := testOf(last)
	known, isKnown := at.about(variable)
	switch {
	case variable == nil || !isKnown:
	case last.Op == ir.OpSwitch && !known.differs:
		i := slices.Index(last.Aux.([]uint64), known.value) + 1
		at.constants = at.without(variable)
		return at.succs[i : i+1]
	case last.Op == ir.OpSwitch, known.differs && known.value != value:
	case (!known.differs && known.value == value) == equal:
		return at.succs[:1]
	default:
		return at.succs[1:]
	}
	return at.succs
}

// isGuarded reports whether a branch tests some guards, and none of those has changed.
func (s *searcher) isGuarded(in *ir.Instr, assigned uint64) bool {
	if in.Op != ir.OpBranch || len(s.avoided) == 0 {
		return false
	}
	var tested uint64
	eachVariable(in.Args[0], maxDepth, func(v ir.Value) {
		if i := slices.Index(s.avoided, v); i >= 0 {
			tested |= 1 << i
		}
	})
	return tested != 0 && tested&assigned == 0
}

// guards returns the variables that decide whether one instruction runs, but not whether another does.
func (f *function) guards(guarded, other *ir.Instr) (guards []ir.Value) {
	g := f.graph
	inside, outside := g.nodeOf[guarded.ID], g.nodeOf[other.ID]
	for _, n := range slices.Backward(g.nodes[:inside.index+1]) {
		if !g.dominance.Dominates(int32(n.index), int32(inside.index)) {
			continue
		}
		f.spend(1)
		if g.dominance.Dominates(int32(n.index), int32(outside.index)) {
			break
		}
		// The test at the head of a loop only counts its rounds.
		if len(n.preds) != 1 || n.preds[0].loopEnd >= 0 {
			continue
		}
		if test := n.preds[0].instrs[len(n.preds[0].instrs)-1]; test.Op == ir.OpBranch {
			eachVariable(test.Args[0], maxDepth, func(v ir.Value) {
				if len(guards) < maxGuards && !slices.Contains(guards, v) {
					guards = append(guards, v)
				}
			})
		}
	}
	return guards
}

// eachVariable visits the named variables that a value is computed from.
func eachVariable(v ir.Value, depth int, visit func(ir.Value)) {
	if in, ok := v.(*ir.Instr); ok && depth > 0 {
		for _, arg := range in.Args {
			eachVariable(arg, depth-1, visit)
		}
	} else if nameOf(v) != "" {
		visit(v)
	}
}
