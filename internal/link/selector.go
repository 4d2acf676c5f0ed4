package link

import "github.com/viper/viper/internal/ir"

// selector is a slot that says where control goes after a cleanup that several ways out share: each
// stores a constant, and one switch reads it. A case is reachable only if its store is. Without this,
// every function with a defer would keep its way out for exceptions.
type selector struct {
	choice  *ir.Instr      // the switch
	edges   map[uint64]int // the index in its Targets for each case
	taken   []bool         // by that index
	arrival arrival        // at the switch
}

func findSelectors(f *ir.Func) map[*ir.Slot]*selector {
	var found map[*ir.Slot]*selector
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			slot := switchedSlot(in)
			if slot == nil || slot.Name != "" {
				continue
			}
			s := &selector{choice: in, edges: map[uint64]int{}, taken: make([]bool, len(in.Targets))}
			for i, value := range in.Aux.([]uint64) {
				s.edges[value] = i + 1
			}
			if found == nil {
				found = map[*ir.Slot]*selector{}
			}
			found[slot] = s
		}
	}
	if found == nil {
		return nil
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for _, arg := range in.Args {
				if slot, ok := arg.(*ir.Slot); ok && found[slot] != nil && !found[slot].allows(in) {
					delete(found, slot)
				}
			}
		}
	}
	return found
}

// switchedSlot returns the slot whose contents a switch tests, or nil.
func switchedSlot(in *ir.Instr) (slot *ir.Slot) {
	if in.Op == ir.OpSwitch {
		if load, ok := in.Args[0].(*ir.Instr); ok && load.Op == ir.OpLoad {
			slot, _ = load.Args[0].(*ir.Slot)
		}
	}
	return slot
}

// allows reports whether an instruction that uses the slot leaves its contents known.
func (s *selector) allows(in *ir.Instr) bool {
	if in.Op == ir.OpStore {
		stored, ok := in.Args[1].(ir.Const)
		return ok && stored.Of == s.choice.Args[0].Class()
	}
	return in.Op == ir.OpLoad
}

// selectorOf returns the selector that an instruction stores to or is the switch of, or nil.
func (fn *function) selectorOf(in *ir.Instr) *selector {
	if fn.selectors == nil {
		return nil
	}
	if in.Op == ir.OpStore {
		slot, _ := in.Args[0].(*ir.Slot)
		return fn.selectors[slot]
	}
	if s := fn.selectors[switchedSlot(in)]; s != nil && s.choice == in {
		return s
	}
	return nil
}

// selection visits a selector's switch, or one of its stores.
func (w *World) selection(fn *function, s *selector, in *ir.Instr, how arrival) {
	follow := func(edge int) {
		w.later(func() { w.blocks(fn, s.choice.Targets[edge], s.arrival) })
	}
	if in != s.choice {
		edge := s.edges[in.Args[1].(ir.Const).Bits] // 0 is the default
		s.taken[edge] = true
		follow(edge)
		return
	}
	s.arrival = how
	for edge, taken := range s.taken {
		if taken {
			follow(edge)
		}
	}
}

// dropUntaken deletes the cases that no reachable store selects.
func (s *selector) dropUntaken() {
	in := s.choice
	var cases []uint64
	var targets []*ir.Block
	for edge, target := range in.Targets {
		if !s.taken[edge] {
			continue
		}
		if len(targets) > 0 { // the first serves as the default
			cases = append(cases, in.Aux.([]uint64)[edge-1])
		}
		targets = append(targets, target)
	}
	in.Targets, in.Aux = targets, cases
	switch len(targets) {
	case 0:
		in.Op, in.Args, in.Aux = ir.OpUnreachable, nil, nil
	case 1:
		in.Op, in.Args, in.Aux = ir.OpJump, nil, nil
	}
}
