package layout

import (
	"errors"
	"strings"
	"testing"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

var linux = target.All()[0]

func holding(list ...types.Type) *types.Record {
	r := new(types.Record)
	for _, t := range list {
		r.Fields = append(r.Fields, &types.Field{Name: "f", Type: t})
	}
	return r
}

func TestRenumSlotsAreNotRoundedUp(t *testing.T) {
	odd, wide := holding(types.Array{Elem: types.Uint8, Len: 9}, types.Uint8), holding(types.Float64)
	r := holding(types.Int32)
	r.Kind, r.Variants = types.Renum, []*types.Variant{{Payload: odd}, {Payload: wide}, {}}
	if err := Place(linux, r); err != nil || r.Size != 24 || odd.Fields[0].Offset != 8 || odd.Fields[1].Offset != 17 || wide.Size != 24 {
		t.Errorf("size %d, slots at %d and %d, %v", r.Size, odd.Fields[0].Offset, odd.Fields[1].Offset, err)
	}
}

func TestHeader(t *testing.T) {
	for _, on := range target.All() {
		r := holding(types.Uint8)
		r.Kind, r.Virtual = types.Class, true
		if err := Place(on, r); err != nil || r.Fields[0].Offset != 8 || r.Align != on.PointerSize || r.Size != 8+on.PointerSize {
			t.Errorf("%s: field at %d, size %d, align %d, %v", on, r.Fields[0].Offset, r.Size, r.Align, err)
		}
	}
}

func TestTooLarge(t *testing.T) {
	huge := types.Array{Elem: types.Array{Elem: types.Int64, Len: 1 << 40}, Len: 1 << 40}
	if err := Place(linux, holding(huge, huge)); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

func TestByteOrdersCannotShareAByte(t *testing.T) {
	for width, wantError := range map[int]bool{4: true, 8: false} {
		r := holding(types.Uint8, types.Uint8)
		for _, f := range r.Fields {
			f.BitField, f.Width = true, width
		}
		r.Fields[1].BigEndian = true
		fault, ok := errors.AsType[*Error](Place(linux, r))
		if ok != wantError || ok && fault.Field != r.Fields[1] {
			t.Errorf("width %d gave %v", width, fault)
		}
	}
}
