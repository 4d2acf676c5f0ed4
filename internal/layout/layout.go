// Package layout gives types the sizes, alignments and offsets that the target's C compiler would.
package layout

import (
	"fmt"
	"math"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// MaxObjectSize bounds an object on every target. Sizes up to it can be added and counted in bits without overflow.
const MaxObjectSize = 1 << 40

// tooLarge is where sizes saturate.
const tooLarge = MaxObjectSize + 1

// Error says why a record cannot be laid out.
type Error struct {
	Field   *types.Field // nil when no one field is at fault
	Message string
}

func (e *Error) Error() string { return e.Message }

// Limit returns the size of the largest object on t.
func Limit(t *target.Target) int64 {
	if t.PointerSize == 4 {
		return math.MaxInt32
	}
	return MaxObjectSize
}

// Size returns the size of typ in bytes, or some size above MaxObjectSize if it is larger than that.
// The records that typ holds by value must be Placed.
func Size(t *target.Target, typ types.Type) int64 {
	switch typ := types.Underlying(typ).(type) {
	case *types.Record:
		return typ.Size
	case types.Array:
		elem, count := Size(t, typ.Elem), max(typ.Len, 0)
		if elem > 0 && count > MaxObjectSize/elem {
			return tooLarge
		}
		return elem * count
	case types.Slice:
		return 2 * t.PointerSize
	case *types.Interface:
		return 16
	case types.Basic:
		if !types.IsAddress(typ) {
			return max(int64(typ.Bits()/8), 1)
		}
	}
	return t.PointerSize
}

// Align returns the alignment of typ in bytes. The records that typ holds by value must be Placed.
func Align(t *target.Target, typ types.Type) int64 {
	switch typ := typ.(type) {
	case *types.Record:
		return max(typ.Align, 1)
	case types.Array:
		return Align(t, typ.Elem)
	case types.Slice:
		return t.PointerSize
	}
	return min(Size(t, typ), t.Int64Align)
}

// Place sets the size and alignment of r and the offsets of its fields. The records that r holds by value must be
// Placed. So is r afterwards, even if the result is an *Error.
func Place(t *target.Target, r *types.Record) error {
	p := placer{target: t, record: r, align: max(r.Aligned, 1)}
	if r.Virtual {
		p.end, p.align = 8*types.HeaderSize, max(p.align, t.PointerSize)
	}
	for _, f := range r.Fields {
		p.field(f)
	}
	p.slots()

	r.Size, r.Align, r.Placed = roundUp(p.size(), p.align), p.align, true
	if r.Size == 0 {
		r.Size = p.emptySize()
	}
	r.Demanded = p.demanded
	if r.Aligned > 0 {
		r.Demanded = r.Align
	}
	err := mixedOrder(r)
	if r.Size > Limit(t) {
		r.Size = r.Align // so that the records that hold this one are not reported too
		err = &Error{Message: fmt.Sprintf("%s %s is too large: an object on %s has at most %d bytes", r.Kind, r, t, Limit(t))}
	}
	for _, v := range r.Variants {
		if v.Payload != nil {
			v.Payload.Size, v.Payload.Align, v.Payload.Placed = r.Size, r.Align, true
		}
	}
	return err
}

// emptySize returns the size of a record that holds no bytes. Microsoft's C gives it 4, or its alignment if aligned(N)
// asks for as much. The records that C could not declare take no room anywhere, so neither does an empty base class.
func (p *placer) emptySize() int64 {
	const least = 4
	r := p.record
	isLikeC := (r.Kind == types.Struct || r.Kind == types.Union) && !r.Library
	switch {
	case p.target.Env != "msvc" || !isLikeC:
		return 0
	case max(r.Aligned, p.demanded) >= least:
		return p.align
	}
	return least
}

// mixedOrder finds two bit-fields that count the bits of one byte from opposite ends, and so would overlap.
func mixedOrder(r *types.Record) error {
	if r.Kind == types.Union {
		return nil
	}
	var last *types.Field
	for _, f := range r.Fields {
		if !f.BitField || f.Name == "_" {
			continue
		}
		if last != nil && last.BigEndian != f.BigEndian && 8*last.Offset+int64(last.Bit+last.Width) > 8*f.Offset {
			return &Error{f, fmt.Sprintf("bit-fields %s and %s share a byte but differ in byte order", last.Name, f.Name)}
		}
		last = f
	}
	return nil
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }
