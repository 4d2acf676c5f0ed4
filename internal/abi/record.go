package abi

import (
	"slices"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Equivalent returns the laid-out struct or union that C would declare for an aggregate. Its fields may be
// aggregates that need the same treatment.
func Equivalent(t *target.Target, typ types.Type) *types.Record {
	r := &types.Record{Placed: true, Size: layout.Size(t, typ), Align: layout.Align(t, typ)}
	switch typ := typ.(type) {
	case types.Slice:
		r.Fields = []*types.Field{{Type: types.VoidPointer}, {Type: types.IntOf(t.PointerSize, true), Offset: t.PointerSize}}
	case *types.Interface:
		r.Fields = append(header(0), &types.Field{Type: types.Uint64, Offset: 8})
	case *types.Record:
		if !typ.Virtual && len(typ.Variants) == 0 {
			return typ
		}
		*r = *typ
		r.Virtual, r.Variants = false, nil
		if typ.Virtual {
			r.Fields = append(header(t.PointerSize), typ.Fields...)
		} else {
			r.Fields = slices.Concat(typ.Fields, slots(t, typ))
		}
	default:
		r.Fields = []*types.Field{{Type: typ}}
	}
	return r
}

func header(align int64) []*types.Field {
	return []*types.Field{{Type: types.Uint32, Aligned: align}, {Type: types.Uint32, Offset: 4}}
}

// slots makes a union of each slot of a renum. The union is packed because a slot's size is not rounded up.
func slots(t *target.Target, renum *types.Record) []*types.Field {
	var list []*types.Field
	for _, v := range renum.Variants {
		if v.Payload == nil {
			continue
		}
		for k, f := range v.Payload.Fields {
			if k == len(list) {
				list = append(list, &types.Field{Offset: f.Offset, Type: &types.Record{Kind: types.Union, Packed: true, Placed: true, Align: 1}})
			}
			union := list[k].Type.(*types.Record)
			union.Fields = append(union.Fields, &types.Field{Type: f.Type})
			union.Size = max(union.Size, layout.Size(t, f.Type))
			if !renum.Packed || f.Aligned > 0 {
				list[k].Aligned = max(list[k].Aligned, layout.FieldAlign(t, v.Payload, f))
			}
		}
	}
	return list
}

// asRecord returns the equivalent of an aggregate other than an array, and otherwise nil.
func asRecord(t *target.Target, typ types.Type) *types.Record {
	if _, array := typ.(types.Array); array || !types.IsAggregate(typ) {
		return nil
	}
	return Equivalent(t, typ)
}

// empty reports whether a type holds no data. It may still have a size, from unnamed bit-fields.
func empty(typ types.Type) bool {
	switch typ := typ.(type) {
	case types.Array:
		return typ.Len == 0 || typ.Len > 0 && empty(typ.Elem)
	case *types.Record:
		return !typ.Virtual && !slices.ContainsFunc(typ.Fields, func(f *types.Field) bool { return !emptyField(f) })
	}
	return false
}

func emptyField(f *types.Field) bool { return f.BitField && f.Name == "_" || empty(f.Type) }

// flexible reports whether a record, or one that it holds, ends in a flexible array.
func flexible(r *types.Record) bool {
	return slices.ContainsFunc(r.Fields, func(f *types.Field) bool {
		if inner, ok := f.Type.(*types.Record); ok {
			return flexible(inner)
		}
		array, ok := f.Type.(types.Array)
		return ok && array.Len == types.Flexible
	})
}

// naturalAlign is a record's alignment without its own aligned(N), which is what Arm's conventions look at.
func naturalAlign(t *target.Target, r *types.Record) int64 {
	if r.Aligned == 0 {
		return r.Align
	}
	align := int64(1)
	for _, f := range r.Fields {
		if f.BitField && f.Width == 0 {
			align = max(align, layout.Align(t, f.Type))
		}
		align = max(align, layout.FieldAlign(t, r, f))
	}
	return align
}
