package abi

import (
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// riscv is RISC-V's LP64D, with the registers that are still free. With no float registers it is LP64 or ILP32.
type riscv struct {
	target           *target.Target
	integers, floats int
}

func (v *riscv) scalar(t types.Type) {
	if types.IsFloat(t) && v.floats > 0 {
		v.floats--
	} else {
		v.integers = max(v.integers-1, 0)
	}
}

func (v *riscv) result(r *types.Record) Pass {
	pass := (&riscv{v.target, 2, min(v.floats, 2)}).argument(r)
	if pass.Kind == Indirect {
		v.integers--
	}
	return pass
}

func (v *riscv) argument(r *types.Record) Pass {
	if r.Size == 0 {
		return Pass{Kind: Ignored}
	}
	var parts []Part
	if v.flatten(r, 0, &parts) {
		floats := 0
		for _, part := range parts {
			if part.Float {
				floats++
			}
		}
		if integers := len(parts) - floats; floats > 0 && floats <= v.floats && integers <= v.integers {
			v.integers, v.floats = v.integers-integers, v.floats-floats
			return split(parts...)
		}
	}
	v.integers = max(v.integers-1, 0)
	word := v.target.PointerSize
	switch {
	case r.Size > 2*word:
		return Pass{Kind: Indirect}
	case r.Size <= word:
		return split(Part{Width: word})
	}
	v.integers = max(v.integers-1, 0)
	if r.Align == 2*word {
		return split(Part{Width: 2 * word})
	}
	return words(r.Size, word)
}

// flatten lists a type's scalars. It fails at a third one, a pointer or a union, which all rule out the float registers.
func (v *riscv) flatten(typ types.Type, offset int64, parts *[]Part) bool {
	if empty(typ) {
		return true
	}
	if array, ok := typ.(types.Array); ok {
		for k := range array.Len {
			if !v.flatten(array.Elem, offset+k*layout.Size(v.target, array.Elem), parts) {
				return false
			}
		}
		return array.Len != types.Flexible
	}
	r := asRecord(v.target, typ)
	if r == nil {
		*parts = append(*parts, Part{Offset: offset, Float: types.IsFloat(typ), Width: layout.Size(v.target, typ)})
		return len(*parts) <= 2 && !types.IsAddress(typ)
	}
	if r.Kind == types.Union {
		return false
	}
	for _, f := range r.Fields {
		if (!f.BitField || f.Width > 0) && !v.flatten(f.Type, offset+f.Offset, parts) {
			return false
		}
	}
	return true
}
