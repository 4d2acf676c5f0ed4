package abi

import (
	"slices"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// systemV is x86-64 outside Windows, with the registers that are still free. Where gcc and clang read the
// standard differently, it follows gcc, unless the target FollowsClang.
type systemV struct {
	target           *target.Target
	integers, floats int
}

// eightbyte is the class of eight bytes of an aggregate. Merging two takes the greater.
type eightbyte uint8

const (
	padding eightbyte = iota
	sse
	integer
)

func (s *systemV) scalar(t types.Type) {
	if types.IsFloat(t) {
		s.floats = max(s.floats-1, 0)
	} else {
		s.integers = max(s.integers-1, 0)
	}
}

func (s *systemV) result(r *types.Record) Pass {
	pass, ok := s.inRegisters(r)
	switch {
	case empty(r) && !s.target.FollowsClang:
		return Pass{Kind: Ignored}
	case !ok:
		s.integers--
		return Pass{Kind: Indirect}
	}
	return pass
}

func (s *systemV) argument(r *types.Record) Pass {
	pass, ok := s.inRegisters(r)
	integers, floats := s.integers, s.floats
	for _, part := range pass.Parts {
		if part.Float {
			floats--
		} else {
			integers--
		}
	}
	switch {
	case ok && integers >= 0 && floats >= 0:
		s.integers, s.floats = integers, floats
		return pass
	case empty(r) && !s.target.FollowsClang: // it takes registers while they last, but never room on the stack
		return Pass{Kind: Ignored}
	}
	return Pass{Kind: OnStack, StackAlign: max(r.Align, 8)}
}

// classesOf classifies a whole record as the target's C compiler does, or reports that it goes in memory.
func (s *systemV) classesOf(r *types.Record) ([]eightbyte, bool) {
	if !s.target.FollowsClang {
		return s.classify(r, 0)
	}
	classes := make([]eightbyte, 2)
	return classes, r.Size <= 16 && s.classifyAsClang(r, 0, classes)
}

func (s *systemV) inRegisters(r *types.Record) (Pass, bool) {
	classes, ok := s.classesOf(r)
	if !ok {
		return Pass{}, false
	}
	var parts []Part
	for k, class := range classes {
		switch offset := 8 * int64(k); {
		case class == sse && s.target.SoftFloat && s.isFloat32(r, offset) && s.isFloat32(r, offset+4):
			parts = append(parts, Part{Offset: offset, Float: true, Width: 4, Count: 2}) // each takes a register
		case class == sse:
			parts = append(parts, Part{Offset: offset, Float: true, Width: max(widthFor(r.Size-offset), 4)})
		case class == integer:
			parts = append(parts, Part{Offset: offset, Width: widthFor(r.Size - offset)})
		}
	}
	if parts == nil {
		return Pass{Kind: Ignored}, true
	}
	return split(parts...), true
}

// classify returns the classes of the eightbytes that a value at an offset touches, or false if it forces the
// whole argument into memory. Only a scalar counts as misaligned, and only an array's first element is looked at.
func (s *systemV) classify(typ types.Type, offset int64) ([]eightbyte, bool) {
	size := layout.Size(s.target, typ)
	if !types.IsAggregate(typ) {
		if types.IsFloat(typ) {
			return []eightbyte{sse}, offset%size == 0
		}
		return []eightbyte{integer}, offset%size == 0
	}
	count := (offset%8 + size + 7) / 8
	if count == 0 || count > 2 {
		return nil, count == 0
	}
	classes := make([]eightbyte, count)
	if array, ok := typ.(types.Array); ok {
		first, ok := s.classify(array.Elem, offset)
		if !ok || len(first) == 0 {
			return classes, ok
		}
		return slices.Repeat(first, 2)[:count], true
	}
	r := Equivalent(s.target, typ)
	for _, f := range r.Fields {
		inner, ok := s.classifyField(r, f, offset+f.Offset)
		if !ok {
			return nil, false
		}
		for k, class := range inner {
			if at := (offset%8+f.Offset)/8 + int64(k); at < count {
				classes[at] = max(classes[at], class)
			}
		}
	}
	return classes, true
}

func (s *systemV) classifyField(r *types.Record, f *types.Field, offset int64) ([]eightbyte, bool) {
	if array, ok := f.Type.(types.Array); ok && array.Len == types.Flexible {
		return nil, true
	}
	if !f.BitField {
		return s.classify(f.Type, offset)
	}
	// gcc treats a bit-field as a whole integer in a union, and where it could have been declared as one.
	bits := int64(f.Width)
	width := widthFor((bits + 7) / 8)
	whole := bits == 8*width && f.Bit == 0 && f.Offset%width == 0 && !r.Packed && !f.Packed
	switch {
	case whole || r.Kind == types.Union:
		return s.classify(types.IntOf(width, false), offset)
	case bits == 0:
		return nil, true
	}
	return []eightbyte{integer, integer}[:(offset%8*8+int64(f.Bit)+bits+63)/64], true
}

// win64 passes an aggregate as an integer if it has the size of one.
type win64 struct{ stateless }

func (w win64) result(r *types.Record) Pass {
	if w.target.IsMinGW() && empty(r) {
		return Pass{Kind: Ignored}
	}
	return w.argument(r)
}

func (w win64) argument(r *types.Record) Pass {
	switch {
	case r.Size == 0 && !w.target.IsMinGW(): // whose C has no such record
		return Pass{Kind: Ignored}
	case r.Size == widthFor(r.Size) && !flexible(r):
		return split(Part{Width: r.Size})
	}
	return Pass{Kind: Indirect}
}

// i386 keeps every aggregate in memory.
type i386 struct{ stateless }

func (i386) result(*types.Record) Pass { return Pass{Kind: Indirect} }

func (i386) argument(r *types.Record) Pass {
	if empty(r) {
		return Pass{Kind: Ignored}
	}
	return Pass{Kind: OnStack, StackAlign: 4}
}
