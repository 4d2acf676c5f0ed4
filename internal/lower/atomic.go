package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file lowers the loads and stores of what C declares _Atomic.

// isAtomic reports whether a scalar of some size can be accessed atomically, and must be.
func (p place) isAtomic(size int64) bool { return p.atomic && !p.swapped && p.align >= size }

// atomicType returns the type in which the processor handles a scalar atomically.
func (b *builder) atomicType(t types.Type) types.Type {
	if types.IsAddress(t) {
		return t
	}
	return types.IntOf(b.size(t), false)
}

func (b *builder) atomic(kind ir.AtomicKind, of ir.Class, t types.Type, args ...ir.Value) ir.Value {
	in := b.emit(ir.OpAtomic, of, args...)
	in.Aux, in.Type, in.Align = ir.Atomic{Kind: kind, Order: ir.Sequential}, t, uint8(b.size(t))
	return in
}

func (b *builder) loadAtomic(t types.Type, p place) ir.Value {
	bits := b.atomicType(t)
	value := b.atomic(ir.AtomicLoad, classOf(bits), bits, p.addr)
	if t == types.Bool {
		return b.convert(value, bits, t)
	}
	return b.bitcast(value, classOf(t))
}

func (b *builder) storeAtomic(t types.Type, p place, value ir.Value) {
	bits := b.atomicType(t)
	if t == types.Bool {
		value = b.convert(value, t, bits)
	}
	b.atomic(ir.AtomicStore, ir.Void, bits, p.addr, b.bitcast(value, classOf(bits)))
}
