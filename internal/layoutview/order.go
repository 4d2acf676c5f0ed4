package layoutview

import (
	"maps"
	"slices"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// order is an arrangement of a record's own fields that makes it smaller.
type order struct {
	Fields []string `json:"fields"`
	Size   int64    `json:"size"`
}

// betterOrder returns the smallest of a few arrangements, or nil if none beats the record's own. Inherited fields
// stay first and a flexible array last. Without those, bit-fields and aligned(N), no order is smaller.
func betterOrder(t *target.Target, r *types.Record) *order {
	if r.Kind != types.Struct && r.Kind != types.Class {
		return nil
	}
	var inherited, whole, bits, last []*types.Field
	for _, f := range r.Fields {
		switch a, _ := f.Type.(types.Array); {
		case f.Base || f.Origin != nil:
			inherited = append(inherited, f)
		case a.Len == types.Flexible:
			last = append(last, f)
		case f.BitField && f.Name == "_": // its author wants the bits where they are
			return nil
		case f.BitField:
			bits = append(bits, f)
		default:
			whole = append(whole, f)
		}
	}
	sorted := fill(t, r, whole, 0)
	var best *order
	for _, own := range [][]*types.Field{
		slices.Concat(sorted, bits),
		slices.Concat(fill(t, r, whole, endOf(t, r, inherited)), bits),
		slices.Concat(bits, fill(t, r, whole, endOf(t, r, slices.Concat(inherited, bits)))),
	} {
		trial, err := arrange(t, r, slices.Concat(inherited, own, last))
		if err == nil && trial.Size < r.Size && (best == nil || trial.Size < best.Size) {
			best = &order{Size: trial.Size}
			for _, f := range trial.Fields[len(inherited):] {
				best.Fields = append(best.Fields, f.Name)
			}
		}
	}
	return best
}

// arrange lays out a copy of r that has other fields.
func arrange(t *target.Target, r *types.Record, fields []*types.Field) (*types.Record, error) {
	trial := *r
	trial.Fields = nil
	for _, f := range fields {
		trial.Fields = append(trial.Fields, new(*f))
	}
	return &trial, layout.Place(t, &trial)
}

// endOf returns the first free byte after fields.
func endOf(t *target.Target, r *types.Record, fields []*types.Field) int64 {
	trial, _ := arrange(t, r, append(slices.Clip(fields), &types.Field{Type: types.Uint8})) // it is placed even so
	return trial.Fields[len(fields)].Offset
}

// fill orders fields from an offset: each time the one that needs least padding, and of those the most aligned.
func fill(t *target.Target, r *types.Record, fields []*types.Field, at int64) (result []*types.Field) {
	waiting := map[int64][]*types.Field{}
	for _, f := range fields {
		align := layout.FieldAlign(t, r, f)
		waiting[align] = append(waiting[align], f)
	}
	aligns := slices.Sorted(maps.Keys(waiting))
	for range fields {
		chosen := int64(0)
		for _, align := range aligns {
			if len(waiting[align]) > 0 && (chosen == 0 || -at&(align-1) <= -at&(chosen-1)) {
				chosen = align
			}
		}
		f := waiting[chosen][0]
		waiting[chosen], result = waiting[chosen][1:], append(result, f)
		at += -at&(chosen-1) + layout.Size(t, f.Type)
	}
	return result
}
