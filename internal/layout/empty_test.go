package layout_test

import (
	"fmt"
	"testing"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/layout/layouttest"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

func TestEmptyRecordsMatchClang(t *testing.T) {
	clang := layouttest.Clang(t)
	none := func(elem types.Type) []*types.Field { return []*types.Field{{Type: types.Array{Elem: elem}}} }
	for _, on := range target.All() {
		empty := &types.Record{}
		cases := []struct {
			c      string
			record *types.Record
		}{
			{"struct {}", empty},
			{"union {}", &types.Record{Kind: types.Union}},
			{"struct __attribute__((packed)) {}", &types.Record{Packed: true}},
			{"struct __attribute__((aligned(2))) {}", &types.Record{Aligned: 2}},
			{"struct __attribute__((aligned(16))) {}", &types.Record{Aligned: 16}},
			{"struct { long long : 0; }", &types.Record{Fields: []*types.Field{{Name: "_", Type: types.Int64, BitField: true}}}},
			{"struct { char a[0]; }", &types.Record{Fields: none(types.Int8)}},
			{"struct { long long a[0]; }", &types.Record{Fields: none(types.Int64)}},
			{"struct { struct {} e; char c; }", &types.Record{Fields: []*types.Field{{Type: empty}, {Type: types.Int8}}}},
		}
		var source string
		for _, c := range cases {
			if err := layout.Place(on, c.record); err != nil {
				t.Fatal(err)
			}
			source += fmt.Sprintf("_Static_assert(sizeof(%s) == %d && _Alignof(%[1]s) == %[3]d, \"on %s\");\n", c.c, c.record.Size, c.record.Align, on)
		}
		compile(t, source, clang, "--target="+on.Triple, "-fsyntax-only")
	}
}

func TestEmptyClassTakesNoRoom(t *testing.T) {
	for _, on := range target.All() {
		class := &types.Record{Kind: types.Class}
		if err := layout.Place(on, class); err != nil || class.Size != 0 {
			t.Errorf("%s: size %d, %v", on, class.Size, err)
		}
	}
}
