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

// isFloat32 reports whether clang sees a float at an offset. In a union it looks at only one member, and it
// takes an array to run on into the padding that a double leaves after it.
func (s *systemV) isFloat32(typ types.Type, offset int64) bool {
	if layout.Size(s.target, typ) == 0 {
		return false
	}
	if array, ok := typ.(types.Array); ok {
		return s.isFloat32(array.Elem, offset%layout.Size(s.target, array.Elem))
	}
	r := asRecord(s.target, typ)
	if r == nil {
		return offset == 0 && types.Underlying(typ) == types.Float32
	}
	var last *types.Field
	for _, f := range r.Fields {
		if f.Offset <= offset && !emptyField(f) {
			last = f
		}
	}
	if last == nil {
		return false
	}
	member, within := last.Type, offset-last.Offset
	if r.Kind == types.Union {
		member = s.widestMember(r)
	}
	runsOn := r.Kind != types.Union && s.widestScalar(r) == 8 && offset < r.Size
	return (within < layout.Size(s.target, member) || runsOn) && s.isFloat32(member, within)
}

// widestMember returns the type of the largest of a union's members that hold its widest scalar.
func (s *systemV) widestMember(union *types.Record) types.Type {
	var widest types.Type = types.Array{Elem: types.Uint8}
	for _, f := range union.Fields {
		wider := s.widestScalar(f.Type) - s.widestScalar(widest)
		isLarger := layout.Size(s.target, f.Type) > layout.Size(s.target, widest)
		if !emptyField(f) && (wider > 0 || wider == 0 && isLarger) {
			widest = f.Type
		}
	}
	return widest
}

func (s *systemV) widestScalar(typ types.Type) int64 {
	if array, ok := typ.(types.Array); ok {
		return s.widestScalar(array.Elem)
	}
	r := asRecord(s.target, typ)
	if r == nil {
		return layout.Size(s.target, typ)
	}
	width := int64(1)
	for _, f := range r.Fields {
		width = max(width, s.widestScalar(f.Type))
	}
	return width
}
