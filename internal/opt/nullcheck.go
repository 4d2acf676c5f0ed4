package opt

import (
	"math"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// removeNullChecks deletes the checks of addresses that cannot be null: self, storage, a container's element,
// a member, and a variable or a result that is only ever one of those. A back end cannot tell for an element or
// a member, because OpOffset wraps.
func (o *Optimizer) removeNullChecks(f *ir.Func) {
	n := o.traceNotNull(f)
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
			return y == null && n.proves(x) || x == null && n.proves(y)
		})
	}
}

var null ir.Value = ir.Const{Of: ir.Ptr}

type notNull struct {
	*Optimizer
	indexes map[ir.Value]bool // that a bounds check has passed
}

func (o *Optimizer) traceNotNull(f *ir.Func) *trace {
	p := notNull{o, map[ir.Value]bool{}}
	eachInstr(f, func(in *ir.Instr) {
		if in.Op == ir.OpCheck && in.Args[1].(*ir.Func).Name == "_runtime.fail_index" {
			// Only the access that is being checked uses a computed index, though any may use a constant.
			if condition, ok := in.Args[0].(*ir.Instr); ok && condition.Op == ir.OpULt {
				_, p.indexes[condition.Args[0]] = condition.Args[0].(*ir.Instr)
			}
		}
	})
	return newTrace(f, p)
}

func (notNull) survives(offset ir.Value) bool {
	c, ok := offset.(ir.Const)
	return ok && c.Bits <= math.MaxUint16
}

func (p notNull) has(v ir.Value) bool {
	switch v := v.(type) {
	case *ir.Param:
		return v.Role == ir.Receiver || v.Role == ir.ResultSlot
	case *ir.Global:
		return !v.Weak
	case *ir.Func:
		return !v.Weak
	case *ir.Slot:
		return true
	case *ir.Instr:
		if v.Op == ir.OpOffset {
			_, isMember := v.Aux.(ir.Member)
			return isMember || p.leadsInside(v.Args[1])
		}
		return v.Op == ir.OpCall && isAccessor(v.Args[0]) || p.addresses.always(v, p.traceNotNull)
	}
	return false
}

// leadsInside reports whether an offset is that of a member other than the first, or of an element that exists.
func (p notNull) leadsInside(offset ir.Value) bool {
	if scaled, ok := offset.(*ir.Instr); ok && scaled.Op == ir.OpMul && p.indexes[scaled.Args[0]] {
		return true
	}
	return p.indexes[offset] || p.survives(offset) && offset.(ir.Const).Bits > 0
}

// isAccessor reports whether a callee is one of the library's methods that give an element's address.
func isAccessor(callee ir.Value) bool {
	return hasRole(callee, ir.RoleElement, ir.RoleItem)
}
