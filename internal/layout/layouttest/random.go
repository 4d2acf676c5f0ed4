// Package layouttest makes random records, and the same declarations in C, for tests.
package layouttest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/viper/viper/internal/types"
)

var (
	integers = []types.Basic{types.Int8, types.Int16, types.Int32, types.Int64, types.Uint8, types.Uint16, types.Uint32, types.Uint64}
	cNames   = map[types.Type]string{
		types.Int8: "signed char", types.Int16: "short", types.Int32: "int", types.Int64: "long long",
		types.Uint8: "unsigned char", types.Uint16: "unsigned short", types.Uint32: "unsigned", types.Uint64: "unsigned long long",
		types.Bool: "_Bool", types.Float32: "float", types.Float64: "double", types.VoidPointer: "void *",
	}
)

// Records returns records named R0, R1 and so on, with fields f0, f1 and so on. They are not laid out, and each may
// hold earlier ones. None is empty, since Microsoft's C has no such record.
func Records(seed uint64, count int) []*types.Record {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	var list []*types.Record
	for i := range count {
		list = append(list, g.record(fmt.Sprint("R", i)))
	}
	return list
}

type generator struct {
	*rand.Rand
	small []*types.Record
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) record(name string) *types.Record {
	r := &types.Record{Named: types.Named{Name: name}, Packed: g.chance(25)}
	if g.chance(20) {
		r.Kind = types.Union
	}
	if g.chance(12) {
		r.Aligned = 1 << g.IntN(6)
	}
	if g.chance(15) {
		r.MaxPack = 1 << g.IntN(4)
	}
	bitShare, count := []int{0, 0, 40, 80, 100}[g.IntN(5)], 1+g.IntN(1+g.IntN(9))
	for i := range count {
		f := &types.Field{Name: fmt.Sprint("f", i), Packed: g.chance(5)}
		if g.chance(bitShare) {
			g.bitField(f, i == count-1)
		} else {
			f.Type = g.fieldType()
		}
		if g.chance(7) && !f.BitField {
			f.Aligned = 1 << g.IntN(6)
		}
		r.Fields = append(r.Fields, f)
	}
	if count <= 3 {
		g.small = append(g.small, r)
	}
	return r
}

func (g *generator) bitField(f *types.Field, named bool) {
	b := integers[g.IntN(len(integers))]
	f.Type, f.BitField, f.Width = b, true, 1+g.IntN(b.Bits())
	switch {
	case !named && g.chance(10):
		f.Name, f.Width = "_", 0
	case !named && g.chance(10):
		f.Name = "_"
	case g.chance(10):
		f.Type, f.Width = types.Bool, 1
	case g.chance(40):
		f.Width = 1 + g.IntN(7)
	}
}

func (g *generator) fieldType() (t types.Type) {
	switch {
	case len(g.small) > 0 && g.chance(15):
		t = g.small[g.IntN(len(g.small))]
	case g.chance(45):
		t = []types.Type{types.Float32, types.Float32, types.Float64, types.Bool, types.VoidPointer}[g.IntN(5)]
	default:
		t = integers[g.IntN(len(integers))]
	}
	if g.chance(15) {
		t = types.Array{Elem: t, Len: 1 + g.Int64N(3)}
	}
	return t
}

// C declares records as typedefs. One whose first field is big-endian gets gcc's scalar_storage_order.
func C(records []*types.Record) string {
	var text strings.Builder
	for _, r := range records {
		if r.MaxPack > 0 {
			fmt.Fprintf(&text, "#pragma pack(push, %d)\n", r.MaxPack)
		}
		order := ""
		if r.Fields[0].BigEndian {
			order = ` __attribute__((scalar_storage_order("big-endian")))`
		}
		fmt.Fprintf(&text, "typedef %s%s%s %s {\n", r.Kind, attributes(r.Packed, r.Aligned), order, r.Name)
		for _, f := range r.Fields {
			t, name := f.Type, strings.TrimPrefix(f.Name, "_")
			if a, ok := t.(types.Array); ok {
				t, name = a.Elem, fmt.Sprintf("%s[%d]", name, a.Len)
			} else if f.BitField {
				name += fmt.Sprint(" : ", f.Width)
			}
			spelling, ok := cNames[t]
			if !ok {
				spelling = t.String()
			}
			fmt.Fprintf(&text, "    %s %s%s;\n", spelling, name, attributes(f.Packed, f.Aligned))
		}
		fmt.Fprintf(&text, "} %s;\n", r.Name)
		if r.MaxPack > 0 {
			text.WriteString("#pragma pack(pop)\n")
		}
	}
	return text.String()
}

func attributes(packed bool, aligned int64) (text string) {
	if packed {
		text = " __attribute__((packed))"
	}
	if aligned > 0 {
		text += fmt.Sprintf(" __attribute__((aligned(%d)))", aligned)
	}
	return text
}

// Describe writes a record's size, its alignment and the first bit of each named field.
func Describe(r *types.Record) string {
	text := fmt.Sprintf("size %d, align %d, bits", r.Size, r.Align)
	for _, f := range r.Fields {
		if f.Name != "_" {
			text += fmt.Sprint(" ", 8*f.Offset+int64(f.Bit))
		}
	}
	return text
}
