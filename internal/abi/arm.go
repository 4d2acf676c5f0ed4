package abi

import (
	"github.com/viper/viper/internal/layout"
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
	var width int64
	switch {
	case r.Size <= 32 && a.homogeneous(r, &width) && r.Size <= 4*width:
		pass := split(Part{Float: true, Width: width, Count: r.Size / width})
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

// homogeneous reports whether a type is filled, without padding, by floats of one width, which it records.
func (a aarch64) homogeneous(typ types.Type, width *int64) bool {
	if array, ok := typ.(types.Array); ok {
		return array.Len > 0 && a.homogeneous(array.Elem, width)
	}
	r := asRecord(a.target, typ)
	if r == nil {
		if *width == 0 {
			*width = layout.Size(a.target, typ)
		}
		return types.IsFloat(typ) && *width == layout.Size(a.target, typ)
	}
	var filled int64
	for _, f := range r.Fields {
		if zeroLength(f.Type) {
			return false
		}
		if empty(f.Type) || f.BitField && f.Width == 0 {
			continue
		}
		if !a.homogeneous(f.Type, width) {
			return false
		}
		if size := layout.Size(a.target, f.Type); r.Kind == types.Union {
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

// arm is the 32-bit Arm convention, with floats in integer registers.
type arm struct{ stateless }

func (arm) result(r *types.Record) Pass {
	switch {
	case r.Size == 0 || empty(r):
		return Pass{Kind: Ignored}
	case r.Size <= 4:
		return split(Part{Width: widthFor(r.Size)})
	}
	return Pass{Kind: Indirect}
}

func (a arm) argument(r *types.Record) Pass {
	align := min(max(naturalAlign(a.target, r), 4), 8)
	switch {
	case r.Size == 0 || empty(r):
		return Pass{Kind: Ignored}
	case r.Size > 64:
		return Pass{Kind: OnStack, StackAlign: align}
	}
	return words(r.Size, align)
}
