package abi

import (
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// classifyAsClang merges a value at an offset into the classes of two eightbytes, or reports that it forces the whole
// argument into memory. Unlike gcc, clang takes an unnamed bit-field for padding, and lets a record be misaligned too.
func (s *systemV) classifyAsClang(typ types.Type, offset int64, classes []eightbyte) bool {
	if offset%layout.Align(s.target, typ) != 0 {
		return false
	}
	if array, ok := typ.(types.Array); ok {
		size := layout.Size(s.target, array.Elem)
		for k := int64(0); k < array.Len && size > 0; k++ {
			if !s.classifyAsClang(array.Elem, offset+k*size, classes) {
				return false
			}
		}
		return array.Len != types.Flexible
	}
	r := asRecord(s.target, typ)
	if r == nil {
		class := integer
		if types.IsFloat(typ) {
			class = sse
		}
		classes[offset/8] = max(classes[offset/8], class)
		return true
	}
	for _, f := range r.Fields {
		if !f.BitField && !s.classifyAsClang(f.Type, offset+f.Offset, classes) {
			return false
		}
		if f.BitField && f.Name != "_" {
			first := 8*(offset+f.Offset) + int64(f.Bit)
			classes[first/64], classes[(first+int64(f.Width)-1)/64] = integer, integer
		}
	}
	return true
}

// isFloat32 reports whether clang sees a float at an offset. In a union it looks at only one member.
func (s *systemV) isFloat32(typ types.Type, offset int64) bool {
	if offset < 0 || offset >= layout.Size(s.target, typ) {
		return false
	}
	if array, ok := typ.(types.Array); ok {
		return s.isFloat32(array.Elem, offset%layout.Size(s.target, array.Elem))
	}
	r := asRecord(s.target, typ)
	if r == nil {
		return offset == 0 && types.Underlying(typ) == types.Float32
	}
	if r.Kind == types.Union {
		return s.isFloat32(s.widestMember(r), offset)
	}
	for _, f := range r.Fields {
		if s.isFloat32(f.Type, offset-f.Offset) {
			return true
		}
	}
	return false
}

// widestMember returns the type of the first of a union's most aligned members that is the largest among them.
func (s *systemV) widestMember(union *types.Record) types.Type {
	var widest types.Type = types.Array{Elem: types.Uint8}
	for _, f := range union.Fields {
		moreAligned := layout.Align(s.target, f.Type) - layout.Align(s.target, widest)
		isLarger := layout.Size(s.target, f.Type) > layout.Size(s.target, widest)
		if !emptyField(f) && (moreAligned > 0 || moreAligned == 0 && isLarger) {
			widest = f.Type
		}
	}
	return widest
}
