package opt

import (
	"math"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
)

// removeNullChecks deletes the checks of addresses that cannot be null: self, storage, a container's element,
// a member, and a variable that only ever holds one of those. A back end cannot tell for an element or a member,
// because OpOffset wraps.
func removeNullChecks(f *ir.Func) {
	n := newTrace(f, notNull{})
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

type notNull struct{}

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
		return v.Op == ir.OpOffset && p.survives(v.Args[1]) && v.Args[1].(ir.Const).Bits > 0 || v.Op == ir.OpCall && isAccessor(v.Args[0])
	}
	return false
}

// isAccessor reports whether a callee is one of the library's methods that give an element's address.
func isAccessor(callee ir.Value) bool {
	f, ok := callee.(*ir.Func)
	return ok && f.Library && slices.Contains([]string{"__at__", "__item__", "__second__"}, f.Display[strings.LastIndexByte(f.Display, '.')+1:])
}
