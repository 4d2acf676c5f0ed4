package opt

import (
	"math"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// removeNullChecks deletes the checks of addresses that cannot be null: self, storage, a member of
// either, and a variable that only ever holds one of those. A back end cannot tell for a member,
// because OpOffset wraps.
func removeNullChecks(f *ir.Func) {
	n := findNullable(f)
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ir.Instr) bool {
			if in.Op != ir.OpCheck {
				return false
			}
			condition, ok := in.Args[0].(*ir.Instr)
			if !ok || condition.Op != ir.OpNe {
				return false
			}
			x, y := condition.Args[0], condition.Args[1]
			return y == null && !n.mayBeNull(x) || x == null && !n.mayBeNull(y)
		})
	}
}

var null ir.Value = ir.Const{Of: ir.Ptr}

// nullable is a graph along which null spreads. It has a node for each instruction's value, and after
// those, one for the contents of each slot.
type nullable struct {
	marked []bool
	flows  [][]int32
	work   []int32
}

func findNullable(f *ir.Func) *nullable {
	n := &nullable{marked: make([]bool, f.Values+len(f.Slots)), flows: make([][]int32, f.Values+len(f.Slots))}
	contents := func(s *ir.Slot) int32 { return int32(f.Values + s.Index) }
	if f.Exception != nil {
		n.mark(contents(f.Exception))
	}
	eachInstr(f, func(in *ir.Instr) {
		rest := in.Args
		var variable *ir.Slot
		if len(rest) > 0 && !in.Volatile {
			variable, _ = rest[0].(*ir.Slot)
		}
		switch {
		case in.Op == ir.OpLoad && in.Of == ir.Ptr && variable != nil:
			n.flows[contents(variable)] = append(n.flows[contents(variable)], in.ID)
			rest = nil
		case in.Op == ir.OpStore && variable != nil && in.Args[1].Class() == ir.Ptr:
			n.flow(in.Args[1], contents(variable))
			rest = rest[1:]
		case in.Op == ir.OpBorn, in.Op == ir.OpOffset && isMemberOffset(in.Args[1]):
			n.flow(in.Args[0], in.ID)
		default:
			n.mark(in.ID)
		}
		// Any other use of a slot may write anything to it.
		for _, arg := range rest {
			if s, ok := arg.(*ir.Slot); ok {
				n.mark(contents(s))
			}
		}
	})
	for len(n.work) > 0 {
		from := n.work[len(n.work)-1]
		n.work = n.work[:len(n.work)-1]
		for _, to := range n.flows[from] {
			n.mark(to)
		}
	}
	return n
}

func isMemberOffset(v ir.Value) bool {
	c, ok := v.(ir.Const)
	return ok && c.Bits <= math.MaxUint16
}

func (n *nullable) mark(node int32) {
	if !n.marked[node] {
		n.marked[node] = true
		n.work = append(n.work, node)
	}
}

func (n *nullable) flow(from ir.Value, to int32) {
	if in, ok := from.(*ir.Instr); ok {
		n.flows[in.ID] = append(n.flows[in.ID], to)
	} else if n.mayBeNull(from) {
		n.mark(to)
	}
}

func (n *nullable) mayBeNull(v ir.Value) bool {
	switch v := v.(type) {
	case *ir.Instr:
		return n.marked[v.ID]
	case *ir.Param:
		return v.Role != ir.Receiver && v.Role != ir.ResultSlot
	case *ir.Global:
		return v.Weak
	case *ir.Func:
		return v.Weak
	case *ir.Slot:
		return false
	}
	return true
}
