package opt

import "github.com/viper/viper/internal/ir"

// frame is what a function does with its slots.
type frame struct {
	escapes map[ir.Value]bool        // its address is put to some use other than reading and writing there
	stores  map[ir.Value][]*ir.Instr // that write any part of it
}

func newFrame(f *ir.Func) *frame {
	fr := &frame{escapes: map[ir.Value]bool{}, stores: map[ir.Value][]*ir.Instr{}}
	if f.Exception != nil {
		fr.escapes[f.Exception] = true
	}
	eachInstr(f, func(in *ir.Instr) {
		for i, arg := range in.Args {
			base, _ := ir.Base(arg)
			if !isSlot(base) {
				continue
			}
			writes := i == 0 && isWrite(in)
			reads := i == 0 && (in.Op == ir.OpLoad || in.Op == ir.OpOffset) || i == 1 && in.Op == ir.OpCopy
			if writes {
				fr.stores[base] = append(fr.stores[base], in)
			}
			if in.Volatile || !writes && !reads {
				fr.escapes[base] = true
			}
		}
	})
	return fr
}

func isSlot(v ir.Value) bool {
	_, ok := v.(*ir.Slot)
	return ok
}

// isPrivate reports whether a value is a slot that changes only by the stores that name it.
func (fr *frame) isPrivate(storage ir.Value) bool {
	return isSlot(storage) && !fr.escapes[storage]
}

// rootOf follows an address back through offsets, and through variables that are assigned once.
func (fr *frame) rootOf(address ir.Value) ir.Value {
	const maxSteps = 8 // a variable may be assigned from itself
	for range maxSteps {
		address, _ = ir.Base(address)
		load, isInstr := address.(*ir.Instr)
		if !isInstr || load.Op != ir.OpLoad {
			break
		}
		variable := load.Args[0]
		if !fr.isPrivate(variable) || len(fr.stores[variable]) != 1 || !assigns(fr.stores[variable][0], load) {
			break
		}
		address = fr.stores[variable][0].Args[1]
	}
	return address
}

// assigns reports whether a store writes exactly what a load reads.
func assigns(store, load *ir.Instr) bool {
	return store.Op == ir.OpStore && store.Args[0] == load.Args[0] && store.Args[1].Class() == load.Of
}

func isWrite(in *ir.Instr) bool {
	return in.Op == ir.OpStore || in.Op == ir.OpCopy || in.Op == ir.OpZero
}
