package layoutview

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"math/big"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

var update = flag.Bool("update", false, "rewrite the expected output")

var linux = target.All()[0]

func whole(name string, t types.Type) *types.Field { return &types.Field{Name: name, Type: t} }

func bits(name string, t types.Type, width int) *types.Field {
	return &types.Field{Name: name, Type: t, BitField: true, Width: width}
}

func record(kind types.RecordKind, name string, fields ...*types.Field) *types.Record {
	return &types.Record{Named: types.Named{Name: name}, Kind: kind, Fields: fields}
}

func place(t *testing.T, r *types.Record) *types.Record {
	t.Helper()
	if err := layout.Place(linux, r); err != nil {
		t.Fatal(err)
	}
	return r
}

func samples(t *testing.T) []types.Type {
	t.Helper()
	ip := record(types.Struct, "Ipv4", bits("version", types.Uint8, 4), bits("words", types.Uint8, 4),
		bits("service", types.Uint8, 6), bits("ecn", types.Uint8, 2), whole("length", types.Uint16), whole("id", types.Uint16),
		bits("_", types.Uint16, 1), bits("df", types.Uint16, 1), bits("more", types.Uint16, 1), bits("fragment", types.Uint16, 13),
		whole("ttl", types.Uint8), whole("protocol", types.Uint8), whole("checksum", types.Uint16),
		whole("source", types.Uint32), whole("destination", types.Uint32))
	for _, f := range ip.Fields {
		f.BigEndian = true
	}
	ip.Packed, ip.Fields = true, append(ip.Fields, whole("options", types.Array{Elem: types.Uint8, Len: types.Flexible}))

	number := place(t, record(types.Union, "Number", whole("small", types.Int16), whole("real", types.Float64)))
	loose := record(types.Struct, "Loose", whole("ready", types.Bool), &types.Field{Name: "Number", Type: number, Embedded: true},
		bits("mode", types.Uint32, 3), bits("count", types.Uint32, 10), whole("名前", types.Array{Elem: types.Char, Len: 101}),
		whole("next", types.VoidPointer), whole("kind", types.Uint8))

	shape := record(types.Renum, "Shape", whole("__tag", types.Int32))
	shape.Variants = []*types.Variant{
		{Name: "Circle", Payload: record(types.Struct, "Circle", whole("radius", types.Float64))},
		{Name: "Rect", Tag: 1, Payload: record(types.Struct, "Rect", whole("w", types.Int32), whole("h", types.Int32))},
		{Name: "Empty", Tag: 7},
	}

	animal := record(types.Class, "Animal", whole("legs", types.Int32))
	dog := record(types.Class, "Dog", &types.Field{Name: "legs", Type: types.Int32, Origin: animal.Fields[0]},
		whole("name", types.Str), whole("tricks", types.Int32))
	dog.Virtual, dog.Bases, dog.MRO = true, []*types.Record{animal}, []*types.Record{dog, animal}

	mode := &types.Enum{Named: types.Named{Name: "Mode"}, Base: types.Uint8,
		Members: []types.EnumMember{{Name: "READ", Value: big.NewInt(0)}, {Name: "WRITE", Value: big.NewInt(8)}}}
	return []types.Type{place(t, ip), place(t, loose), number, place(t, shape), place(t, dog), mode, place(t, record(types.Struct, "Empty"))}
}

func methods(*types.Record) []string { return []string{"Dog.speak", "Animal.walk"} }

type form func(io.Writer, *target.Target, []types.Type, func(*types.Record) []string) error

var forms = map[string]form{"txt": Table, "json": JSON, "svg": SVG}

func render(t *testing.T, f form, list ...types.Type) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := f(&out, linux, list, methods); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestSamples(t *testing.T) {
	for suffix, f := range forms {
		path, got := "testdata/samples."+suffix, render(t, f, samples(t)...)
		if *update {
			if err := os.WriteFile(path, got, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", path, err, diff)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `a<b>&"c'`
	r := place(t, record(types.Struct, name, whole(name, types.Int32)))
	var parsed struct{ Types []struct{ Name string } }
	if err := json.Unmarshal(render(t, JSON, r), &parsed); err != nil || parsed.Types[0].Name != name {
		t.Errorf("JSON gave %v, %v", parsed, err)
	}
	found := false
	for decoder := xml.NewDecoder(bytes.NewReader(render(t, SVG, r))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		text, _ := token.(xml.CharData)
		found = found || string(text) == name
	}
	if !found {
		t.Error("the diagram lacks the field's name")
	}
}

func TestHugeArrayStaysSmall(t *testing.T) {
	r := place(t, record(types.Struct, "Big", whole("a", types.Uint8), whole("data", types.Array{Elem: types.Uint8, Len: 1 << 38})))
	for suffix, f := range forms {
		if n := len(render(t, f, r)); n > 10_000 {
			t.Errorf("the %s form has %d bytes", suffix, n)
		}
	}
}

func TestNoLayout(t *testing.T) {
	for _, typ := range []types.Type{types.Int32, &types.Record{Named: types.Named{Name: "Handle"}, Opaque: true}} {
		for suffix, f := range forms {
			var out bytes.Buffer
			if err := f(&out, linux, []types.Type{typ}, nil); err == nil || !strings.Contains(err.Error(), typ.String()) || out.Len() > 0 {
				t.Errorf("%s of %s gave %v and %q", suffix, typ, err, &out)
			}
		}
	}
}

// Fields whose sizes are multiples of their alignments can always be packed with only padding at the end.
func TestBetterOrderIsTheBest(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		r, used := record(types.Struct, "R"), int64(0)
		for range 1 + rng.IntN(8) {
			typ := types.Array{Elem: types.IntOf(1<<rng.IntN(4), true), Len: 1 + rng.Int64N(3)}
			r.Fields, used = append(r.Fields, whole("f", typ)), used+layout.Size(linux, typ)
		}
		got := place(t, r).Size
		if better := betterOrder(linux, r); better != nil {
			got = better.Size
		}
		if want := (used + r.Align - 1) / r.Align * r.Align; got != want {
			t.Fatalf("%d bytes, though %d are enough for\n%s", got, want, render(t, Table, r))
		}
	}
}
