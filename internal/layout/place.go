package layout

import (
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// placer lays out one record, a field at a time.
type placer struct {
	target   *target.Target
	record   *types.Record
	end      int64 // in bits, of everything placed so far
	align    int64
	demanded int64

	// Under Microsoft's rules, the size in bits of the unit that the last field opened, and what is left of it.
	unit, free int64
}

func (p *placer) size() int64 { return roundUp(p.end, 8) / 8 }

// next returns the first bit where a field may start, given the multiple of bits that it needs.
func (p *placer) next(multiple int64) int64 {
	if p.record.Kind == types.Union {
		return 0
	}
	return roundUp(p.end, multiple)
}

// put places f at a bit, and reserves length bits from there.
func (p *placer) put(f *types.Field, start, length int64) {
	f.Offset, f.Bit = start/8, int(start%8)
	p.end = min(max(p.end, start+length), 8*tooLarge)
}

func (p *placer) field(f *types.Field) {
	switch {
	case !f.BitField:
		p.unit = 0
		p.put(f, p.next(8*p.admit(p.record, f)), 8*Size(p.target, f.Type))
	case p.target.BitFields == target.Microsoft:
		p.microsoftBits(f)
	case p.target.BitFields == target.MinGW:
		p.mingwBits(f)
	default:
		p.gccBits(f)
	}
}

// admit aligns the record for a field of owner that takes whole bytes, and returns the field's alignment.
func (p *placer) admit(owner *types.Record, f *types.Field) int64 {
	align := p.fieldAlign(owner, f)
	p.align, p.demanded = max(p.align, align), max(p.demanded, demanded(f))
	return align
}

// FieldAlign returns the alignment that f has as a member of r, once packing and attributes have had their say.
func FieldAlign(t *target.Target, r *types.Record, f *types.Field) int64 {
	return (&placer{target: t, record: r}).fieldAlign(r, f)
}

func (p *placer) fieldAlign(owner *types.Record, f *types.Field) int64 {
	align := Align(p.target, f.Type)
	if p.record.Packed || owner.Packed || f.Packed {
		align = 1
	}
	if p.target.BitFields != target.Microsoft {
		return p.capped(max(align, f.Aligned))
	}
	return max(p.capped(align), demanded(f))
}

// capped applies #pragma pack.
func (p *placer) capped(align int64) int64 {
	if p.record.MaxPack > 0 {
		return min(align, p.record.MaxPack)
	}
	return align
}

// demanded returns the alignment that attributes ask for, on f or inside its type.
func demanded(f *types.Field) int64 {
	for typ := f.Type; ; {
		switch t := typ.(type) {
		case types.Array:
			typ = t.Elem
		case *types.Record:
			return max(f.Aligned, t.Demanded)
		default:
			return f.Aligned
		}
	}
}

func (p *placer) gccBits(f *types.Field) {
	width, size, align := int64(f.Width), 8*Size(p.target, f.Type), Align(p.target, f.Type)
	aligns := f.Name != "_" || p.target.BitFields == target.Arm
	if width == 0 { // no kind of packing weakens it
		align = max(align, f.Aligned)
		p.put(f, p.next(8*align), 0)
		if aligns {
			p.align = max(p.align, align)
		}
		return
	}

	start := p.next(max(8*p.capped(f.Aligned), 1))
	switch {
	case p.record.MaxPack > 0:
		align = p.capped(align)
	case p.record.Packed || f.Packed:
		align = 1
	case start%(8*align)+width > size:
		start = roundUp(start, 8*align)
	}
	p.put(f, start, width)
	if aligns {
		p.align = max(p.align, align, p.capped(f.Aligned))
	}
}

func (p *placer) microsoftBits(f *types.Field) {
	width, size, align := int64(f.Width), 8*Size(p.target, f.Type), p.fieldAlign(p.record, f)
	switch {
	case width == 0 && p.unit == 0: // it only ever closes a unit
		p.put(f, p.next(8), 0)
	case p.record.Kind == types.Union: // whose alignment ignores bit-fields
		p.put(f, 0, size)
	case width == 0:
		p.put(f, p.next(8*align), 0)
		p.align = max(p.align, align)
	case p.unit == size && width <= p.free:
		p.put(f, p.end-p.free, 0)
		p.free -= width
	default:
		p.put(f, p.next(8*align), size)
		p.align, p.free = max(p.align, align), size-width
	}
	p.unit = size
	if width == 0 {
		p.unit = 0
	}
}

// mingwBits follows gcc where it departs from Microsoft's rules, in unions and under packing.
func (p *placer) mingwBits(f *types.Field) {
	width, size, align := int64(f.Width), 8*Size(p.target, f.Type), p.fieldAlign(p.record, f)
	isPacked := p.record.Packed || f.Packed
	if width > 0 && !isPacked || width == 0 && p.unit > 0 {
		p.align = max(p.align, align, p.capped(Align(p.target, f.Type)))
	}
	if p.unit == size || width == 0 && p.unit == 0 { // no new run of units starts, so its type asks for no padding
		align = max(p.capped(f.Aligned), 1)
	}
	switch {
	case p.record.Kind == types.Union:
		p.put(f, 0, width)
	case width == 0:
		p.put(f, p.next(8*align), 0)
		p.unit = 0
	case p.unit == size && width <= p.free:
		p.put(f, p.end-p.free, 0)
		p.free -= width
	default:
		p.put(f, p.next(8*align), size)
		p.unit, p.free = size, size-width
	}
}

// slots places a renum's payloads after its tag. The k-th fields of all variants share a slot, which has their
// largest alignment and their largest size, not rounded up.
func (p *placer) slots() {
	type slot struct {
		align  int64
		fields []*types.Field
	}
	var slots []slot
	for _, v := range p.record.Variants {
		if v.Payload == nil {
			continue
		}
		for k, f := range v.Payload.Fields {
			if k == len(slots) {
				slots = append(slots, slot{})
			}
			slots[k] = slot{max(slots[k].align, p.admit(v.Payload, f)), append(slots[k].fields, f)}
		}
	}
	for _, s := range slots {
		start := p.next(8 * s.align)
		for _, f := range s.fields {
			p.put(f, start, 8*Size(p.target, f.Type))
		}
	}
}
