package typeset

import (
	"testing"

	"github.com/viper/viper/internal/types"
)

func TestIdenticalTypesShareAnIndex(t *testing.T) {
	callable := func(result types.Type) types.Type { return &types.Callable{Result: result} }
	a, b := &types.Record{Named: types.Named{Name: "Node"}}, &types.Record{Named: types.Named{Name: "Node"}}
	var s Set
	for want, alike := range [][]types.Type{
		{types.Int32},
		{a},
		{b},
		{types.Pointer{Elem: a}, types.Pointer{Elem: a, Raw: types.AlwaysRaw}},
		{types.Pointer{Elem: b}},
		{types.Pointer{Elem: b, Const: true}},
		{callable(a), callable(a)},
		{types.Slice{Elem: callable(b)}, types.Slice{Elem: callable(b)}},
	} {
		for _, typ := range alike {
			if got := s.Index(typ); got != want || !types.Identical(s.At(got), typ) {
				t.Errorf("%s has index %d, want %d", typ, got, want)
			}
		}
	}
}
