package lifetime

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// The states merge all paths, also those that cannot run: a finally block entered by a return and left by its
// end, or a loop that goes on after its flag is set. So before a use is reported, this file looks for a real path.

const (
	maxArrivals = 16 // how many times a search enters one block, with different facts
	maxGuards   = 64
)

// fact says that a variable has a value, or has any other.
type fact struct {
	variable ir.Value
	value    uint64
	differs  bool
}

// facts are the latest few, newest first.
type facts [6]fact

func (k facts) about(variable ir.Value) (fact, bool) {
	i := slices.IndexFunc(k[:], func(f fact) bool { return f.variable == variable })
	return k[max(i, 0)], i >= 0
}

func (k facts) without(variable ir.Value) facts {
	_ = slices.DeleteFunc(k[:], func(f fact) bool { return f.variable == variable })
	return k
}

func (k facts) with(f fact) facts {
	k = k.without(f.variable)
	copy(k[1:], k[:])
	k[0] = f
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
	if _, ok := variable.(*ir.Slot); nameOf(variable) != "" || ok && subject.Class() != ir.Ptr {
		return variable, value, equal
	}
	return nil, 0, false
}

// canHappen reports whether a reference can be stored, outlast its object, and then be used.
func (a *analysis) canHappen(s suspicion) bool {
	holder := s.holder.variable()
	toUse := search{analysis: a, goal: s.use, holder: holder}
	for _, arg := range s.use.Args {
		a.eachVariable(arg, 2*maxDepth, func(v ir.Value) { toUse.through = append(toUse.through, v) })
	}
	if s.cause == renewed || s.cause == expired {
		toEnd := search{analysis: a, goal: s.at, holder: holder}
		return (s.held == nil || toEnd.from(s.held)) && toUse.from(s.at)
	}
	toUse.guards = a.guards(s.at, s.use)
	if s.cause == destroyed || s.cause == freed {
		// Destroying does not make it None.
		toUse.guards = slices.DeleteFunc(toUse.guards, func(v ir.Value) bool { return v == holder })
	}
	return toUse.from(s.at)
}

// guards returns the variables that decide whether one instruction runs, but not another. If the way between
// them tests one of those again, the two may well exclude each other.
func (a *analysis) guards(guarded, other *ir.Instr) (guards []ir.Value) {
	b := a.placeOf(guarded).block
	a.dominatorOf(b)
	for common := a.meet(b, a.placeOf(other).block); b != nil && b != common && a.spend(1); b = a.dominatorOf(b) {
		if from := a.predecessorsOf(b); len(from) == 1 {
			if last := from[0].Instrs[len(from[0].Instrs)-1]; last.Op == ir.OpBranch && !a.leavesLoop(from[0]) {
				a.eachVariable(last.Args[0], maxDepth, func(v ir.Value) {
					if len(guards) < maxGuards && !slices.Contains(guards, v) {
						guards = append(guards, v)
					}
				})
			}
		}
	}
	return guards
}

// leavesLoop reports whether a block is the head of a loop, whose test only counts its rounds.
func (a *analysis) leavesLoop(b *ir.Block) bool {
	n := &a.nodes[b.Index]
	return n.loop != nil && n.loop.start == n.position
}

// eachVariable visits the named variables that a value is computed from.
func (a *analysis) eachVariable(v ir.Value, depth int, visit func(ir.Value)) {
	if in, ok := a.origin(v).(*ir.Instr); ok && depth > 0 {
		for _, arg := range in.Args {
			a.eachVariable(arg, depth-1, visit)
		}
	} else if nameOf(v) != "" {
		visit(v)
	}
}

// search looks for a path to an instruction that leaves a holder as it is, and tests no guard.
type search struct {
	*analysis
	goal     *ir.Instr
	holder   ir.Value
	through  []ir.Value // the variables that the goal reaches the holder by, so none becomes None on the way
	guards   []ir.Value
	queue    []arrival
	seen     map[arrival]bool
	arrivals map[*ir.Block]int
}

type arrival struct {
	place
	facts    facts
	assigned uint64 // a bit for each guard that has a new value, so that testing it says nothing
}

func (s *search) from(first *ir.Instr) bool {
	start := arrival{place: s.placeOf(first)}
	for _, in := range start.block.Instrs[:start.index] {
		start.facts = s.learn(start.facts, in)
	}
	s.spend(start.index)
	if start.index++; isDataPointer(typeOf(s.holder)) {
		start.facts = start.facts.with(fact{variable: s.holder, differs: true})
	}
	s.seen, s.arrivals = map[arrival]bool{}, map[*ir.Block]int{}
	for s.queue = []arrival{start}; len(s.queue) > 0 && s.spend(8); s.queue = s.queue[1:] {
		if s.walk(s.queue[0]) {
			return true
		}
	}
	return false
}

func (a *analysis) learn(k facts, in *ir.Instr) facts {
	if in.Op != ir.OpStore || !a.atlas.tested[in.Args[0]] {
		return k
	} else if constant, ok := in.Args[1].(ir.Const); ok {
		return k.with(fact{variable: in.Args[0], value: constant.Bits})
	}
	return k.without(in.Args[0])
}

func (s *search) walk(at arrival) bool {
	for _, in := range at.block.Instrs[at.index:] {
		if s.spend(1); in == s.goal {
			return true
		} else if in.Op == ir.OpStore || in.Op == ir.OpCopy {
			if in.Args[0] == s.holder || in.Args[1] == (ir.Const{Of: ir.Ptr}) && slices.Contains(s.through, in.Args[0]) {
				return false
			} else if i := slices.Index(s.guards, in.Args[0]); i >= 0 {
				at.assigned |= 1 << i
			}
		}
		if at.facts = s.learn(at.facts, in); in.Op.IsTerminator() {
			s.branch(in, at)
		} else if len(in.Targets) > 0 && s.matters(in.Targets[0]) && s.mayRaise(in) {
			s.enter(in.Targets[0], at)
		}
	}
	return false
}

// isGuarded reports whether a branch tests some guards, and none of those has changed.
func (s *search) isGuarded(in *ir.Instr, assigned uint64) bool {
	var tested uint64
	if in.Op == ir.OpBranch && len(s.guards) > 0 {
		s.eachVariable(in.Args[0], maxDepth, func(v ir.Value) {
			if i := slices.Index(s.guards, v); i >= 0 {
				tested |= 1 << i
			}
		})
	}
	return tested != 0 && tested&assigned == 0
}

func (s *search) branch(in *ir.Instr, at arrival) {
	if s.isGuarded(in, at.assigned) {
		return
	}
	targets := in.Targets
	if variable, value, equal := testOf(in); variable != nil {
		switch known, ok := at.facts.about(variable); {
		case !ok:
		case in.Op == ir.OpSwitch && !known.differs:
			i := slices.Index(in.Aux.([]uint64), known.value) + 1
			targets, at.facts = targets[i:i+1], at.facts.without(variable)
		case in.Op == ir.OpSwitch || known.differs && known.value != value:
		case (!known.differs && known.value == value) == equal:
			targets = targets[:1]
		default:
			targets = targets[1:]
		}
	}
	for _, to := range targets {
		s.enter(to, at)
	}
}

func (s *search) enter(b *ir.Block, at arrival) {
	if at.place = (place{b, 0}); !s.seen[at] && s.arrivals[b] < maxArrivals {
		s.seen[at], s.queue = true, append(s.queue, at)
		s.arrivals[b]++
	}
}

// mayRaise reports whether a call can reach a raise statement. Every call has an exception edge until it is linked.
func (p *program) mayRaise(call *ir.Instr) bool {
	if call.Op == ir.OpDispatch {
		return slices.ContainsFunc(p.world.Targets(call.Aux.(*ir.Query)), p.raises)
	}
	return calleeOf(call) != nil && p.raises(calleeOf(call))
}

func (p *program) raises(f *ir.Func) bool {
	raises, known := p.raising[f]
	if !known {
		p.raising[f] = false
		raises = slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
			return slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool {
				return in.Op == ir.OpThrow || len(in.Targets) > 0 && !in.Op.IsTerminator() && p.mayRaise(in)
			})
		})
		p.raising[f] = raises
	}
	return raises
}
