package abi

import (
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// aarch64 is the standard 64-bit Arm convention, and Apple's variant.
type aarch64 struct{ stateless }

func (a aarch64) result(r *types.Record) Pass {
	pass := a.argument(r)
	pass.StackAlign = 0
	if pass.Kind == Split && !pass.Parts[0].Float && r.Align == 16 {
		return split(Part{Width: 16})
	}
	return pass
}

func (a aarch64) argument(r *types.Record) Pass {
	if r.Size == 0 || empty(r) {
		return Pass{Kind: Ignored}
	}
	apple, align := a.target.OS == "darwin", r.Align
	if !apple {
		align = naturalAlign(a.target, r)
	}
	floats, isHomogeneous := asFloats(a.target, r)
	switch {
	case isHomogeneous:
		pass := split(floats)
		if !apple {
			pass.StackAlign = min(max(align, 8), 16)
		}
		return pass
	case r.Size > 16:
		return Pass{Kind: Indirect}
	case align == 16:
		return split(Part{Width: 16})
	case r.Size <= 8:
		return split(Part{Width: 8})
	}
	return words(r.Size, 8)
}

// asFloats returns a homogeneous aggregate, which has one to four floats of one width, as an array of them.
func asFloats(t *target.Target, r *types.Record) (Part, bool) {
	var width int64
	if r.Size > 32 || !homogeneous(t, r, &width) || r.Size > 4*width {
		return Part{}, false
	}
	return Part{Float: true, Width: width, Count: r.Size / width}, true
}

// homogeneous reports whether a type is filled, without padding, by floats of one width, which it records.
func homogeneous(t *target.Target, typ types.Type, width *int64) bool {
	if array, ok := typ.(types.Array); ok {
		return array.Len > 0 && homogeneous(t, array.Elem, width)
	}
	r := asRecord(t, typ)
	if r == nil {
		if *width == 0 {
			*width = layout.Size(t, typ)
		}
		return types.IsFloat(typ) && *width == layout.Size(t, typ)
	}
	var filled int64
	for _, f := range r.Fields {
		if zeroLength(f.Type) {
			return false
		}
		if empty(f.Type) || f.BitField && f.Width == 0 {
			continue
		}
		if !homogeneous(t, f.Type, width) {
			return false
		}
		if size := layout.Size(t, f.Type); r.Kind == types.Union {
			filled = max(filled, size)
		} else {
			filled += size
		}
	}
	return filled == r.Size
}

func zeroLength(typ types.Type) bool {
	array, ok := typ.(types.Array)
	return ok && (array.Len == 0 || zeroLength(array.Elem))
}

// arm is the 32-bit Arm convention.
type arm struct {
	stateless
	hardFloat bool // a variadic function never has it, even for its named parameters
}

func (a arm) result(r *types.Record) Pass {
	if r.Size == 0 || empty(r) {
		return Pass{Kind: Ignored}
	}
	floats, isHomogeneous := asFloats(a.target, r)
	switch {
	case a.hardFloat && isHomogeneous:
		return split(floats)
	case r.Size <= 4:
		return split(Part{Width: widthFor(r.Size)})
	}
	return Pass{Kind: Indirect}
}

func (a arm) argument(r *types.Record) Pass {
	if r.Size == 0 || empty(r) {
		return Pass{Kind: Ignored}
	}
	align := min(max(naturalAlign(a.target, r), 4), 8)
	floats, isHomogeneous := asFloats(a.target, r)
	switch {
	case a.hardFloat && isHomogeneous:
		pass := split(floats)
		if naturalAlign(a.target, r) > floats.Width {
			pass.StackAlign = align
		}
		return pass
	case r.Size > 64:
		return Pass{Kind: OnStack, StackAlign: align}
	}
	return words(r.Size, align)
}
