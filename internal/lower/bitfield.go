package lower

import (
	"math/bits"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// bitField is a field, and the room around it that an access may touch.
type bitField struct {
	*types.Field
	after       int64 // bytes of the record from the field's first
	recordAlign int64
}

// window is one load or store of a bit-field.
type window struct {
	start, size  int64 // in bytes, from the field's first
	shift, width int   // of the field's bits in the loaded and swapped word
	rank         int   // where those bits belong in the field's value
}

// windows covers a field with as few accesses as stay inside its record. A volatile field is read through
// its declared type, since hardware may insist on that.
func (f *bitField) windows(declared int64, volatile bool) []window {
	at := func(start, size int64, bit, width, rank int) window {
		if bit -= int(8 * start); f.BigEndian {
			bit = int(8*size) - bit - width
		}
		return window{start, size, bit, width, rank}
	}
	bytes := int64(f.Bit+f.Width+7) / 8
	size := int64(1) << bits.Len64(uint64(bytes-1))
	if volatile {
		size = max(size, declared)
	}
	if size <= 8 {
		for _, start := range []int64{-(f.Offset % size), 0, max(f.after, bytes) - size} {
			if start <= 0 && -start <= f.Offset && start+size >= bytes && start+size <= max(f.after, bytes) {
				return []window{at(start, size, f.Bit, f.Width, 0)}
			}
		}
	}
	var list []window
	for start, done := int64(0), 0; done < f.Width; start += size {
		size = int64(1) << (bits.Len64(uint64(bytes-start)) - 1)
		width, rank := min(f.Width-done, int(8*(start+size))-f.Bit-done), done
		if f.BigEndian {
			rank = f.Width - done - width
		}
		list = append(list, at(start, size, f.Bit+done, width, rank))
		done += width
	}
	return list
}

func (b *builder) windowPlace(p place, w window) (types.Type, place) {
	align := alignAt(p.bits.recordAlign, p.bits.Offset+w.start)
	if p.bits.after == 0 {
		align = 1
	}
	return types.IntOf(w.size, false), place{addr: b.offset(p.addr, w.start), align: align, volatile: p.volatile, swapped: p.swapped}
}

func (b *builder) shifted(op ir.Op, v ir.Value, by int) ir.Value {
	if by == 0 {
		return v
	}
	return b.op(op, v, integer(v.Class(), int64(by)))
}

func mask(width int) int64 { return int64(^uint64(0) >> (64 - width)) }

// signedBits reports whether a bit-field of type t sign-extends.
func signedBits(t types.Type) bool {
	if e, ok := t.(*types.Enum); ok {
		for _, m := range e.Members {
			if m.Value.Sign() < 0 {
				return true
			}
		}
		return false
	}
	return types.IsSigned(t)
}

func (b *builder) loadBits(t types.Type, p place) ir.Value {
	of := intClass(b.size(t))
	var v ir.Value
	for _, w := range p.bits.windows(b.size(t), p.volatile) {
		word := b.shifted(ir.OpUShr, b.load(b.windowPlace(p, w)), w.shift)
		part := b.shifted(ir.OpShl, b.op(ir.OpAnd, b.resize(word, of, false), integer(of, mask(w.width))), w.rank)
		if v != nil {
			part = b.op(ir.OpOr, v, part)
		}
		v = part
	}
	if t == types.Bool {
		return b.test(ir.OpNe, v, integer(of, 0))
	}
	if spare := bitsOf(of) - p.bits.Width; signedBits(t) {
		return b.shifted(ir.OpShr, b.shifted(ir.OpShl, v, spare), spare)
	}
	return v
}

func (b *builder) storeBits(t types.Type, p place, v ir.Value) {
	v = b.resize(v, intClass(b.size(t)), false)
	for _, w := range p.bits.windows(b.size(t), p.volatile) {
		unit, at := b.windowPlace(p, w)
		of := classOf(unit)
		part := b.resize(b.shifted(ir.OpUShr, v, w.rank), of, false)
		part = b.shifted(ir.OpShl, b.op(ir.OpAnd, part, integer(of, mask(w.width))), w.shift)
		others := b.op(ir.OpAnd, b.load(unit, at), integer(of, ^(mask(w.width)<<w.shift)))
		b.store(unit, at, b.op(ir.OpOr, others, part))
	}
}
