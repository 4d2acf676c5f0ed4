package opt

import "github.com/viper/viper/internal/ir"

// property is something that an address may be proven to have.
type property interface {
	// has reports whether a value has it, whatever its operands are.
	has(ir.Value) bool
	// survives reports whether adding an offset keeps it.
	survives(offset ir.Value) bool
}

// trace finds the values of a function that have a property, following addresses through variables.
// It is a graph along which doubt spreads, with a node for each instruction's value, and after those, one for the
// contents of each slot.
type trace struct {
	property
	doubted []bool
	flows   [][]int32
	work    []int32
}

func newTrace(f *ir.Func, p property) *trace {
	t := &trace{property: p, doubted: make([]bool, f.Values+len(f.Slots)), flows: make([][]int32, f.Values+len(f.Slots))}
	contents := func(s *ir.Slot) int32 { return int32(f.Values + s.Index) }
	if f.Exception != nil {
		t.doubt(contents(f.Exception))
	}
	eachInstr(f, func(in *ir.Instr) {
		rest := in.Args
		var variable *ir.Slot
		if len(rest) > 0 && !in.Volatile {
			variable, _ = rest[0].(*ir.Slot)
		}
		switch {
		case in.Op == ir.OpLoad && in.Of == ir.Ptr && variable != nil:
			t.flows[contents(variable)] = append(t.flows[contents(variable)], in.ID)
			rest = nil
		case in.Op == ir.OpStore && variable != nil && in.Args[1].Class() == ir.Ptr:
			t.flow(in.Args[1], contents(variable))
			rest = rest[1:]
		case in.Of == ir.Ptr && p.has(in):
		case in.Op == ir.OpOffset && p.survives(in.Args[1]):
			t.flow(in.Args[0], in.ID)
		default:
			t.doubt(in.ID)
		}
		// Any other use of a slot may write anything to it.
		for _, arg := range rest {
			if s, ok := arg.(*ir.Slot); ok {
				t.doubt(contents(s))
			}
		}
	})
	for len(t.work) > 0 {
		from := t.work[len(t.work)-1]
		t.work = t.work[:len(t.work)-1]
		for _, to := range t.flows[from] {
			t.doubt(to)
		}
	}
	return t
}

func (t *trace) doubt(node int32) {
	if !t.doubted[node] {
		t.doubted[node] = true
		t.work = append(t.work, node)
	}
}

func (t *trace) flow(from ir.Value, to int32) {
	if in, ok := from.(*ir.Instr); ok {
		t.flows[in.ID] = append(t.flows[in.ID], to)
	} else if !t.has(from) {
		t.doubt(to)
	}
}

func (t *trace) proves(v ir.Value) bool {
	if in, ok := v.(*ir.Instr); ok {
		return !t.doubted[in.ID]
	}
	return t.has(v)
}

// results remembers which functions always return an address that has one property.
type results map[*ir.Func]bool

// always reports whether an instruction calls such a function. A recursive call is not known to.
func (r results) always(in *ir.Instr, traceOf func(*ir.Func) *trace) bool {
	if in.Op != ir.OpCall {
		return false
	}
	f, direct := in.Args[0].(*ir.Func)
	holds, known := r[f]
	if known || !direct || f.Weak || len(f.Blocks) == 0 {
		return holds
	}
	r[f], holds = false, true
	t := traceOf(f)
	eachInstr(f, func(in *ir.Instr) { holds = holds && (in.Op != ir.OpReturn || t.proves(in.Args[0])) })
	r[f] = holds
	return holds
}
