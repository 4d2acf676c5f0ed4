package bindgen

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/layout/layouttest"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

var (
	seed  = flag.Uint64("seed", 1, "for the random records")
	count = flag.Int("records", 80, "how many random records to pass")
)

// randomLibrary has, for each record R, `R make_R(void)` and `bool check_R(int 1, R, double 2)`. A caller reads
// each number of what it is given, and builds another record to be checked.
type randomLibrary struct {
	Library
	records []*types.Record
	values  map[*types.Record][]stored
	model   *model
}

type stored struct {
	*types.Field
	value string
}

func newRandomLibrary(t *testing.T) *randomLibrary {
	t.Helper()
	l := &randomLibrary{
		Library: Library{Name: "random", Target: target.Host()},
		records: layouttest.Records(*seed, *count), values: map[*types.Record][]stored{},
	}
	rng := rand.New(rand.NewPCG(*seed, 1))
	for i, r := range l.records {
		for _, f := range r.Fields {
			_, isNumber := f.Type.(types.Basic)
			f.BigEndian = i%3 == 0 && (isNumber || f == r.Fields[0])
			if isNumber && f.Name != "_" && (r.Kind == types.Struct || l.values[r] == nil) {
				l.values[r] = append(l.values[r], stored{f, randomValue(rng, f)})
			}
		}
		if err := layout.Place(l.Target, r); err != nil {
			t.Fatal(err)
		}
		l.Types = append(l.Types, r)
		l.Exports = append(l.Exports, export("make_"+r.Name, r),
			export("check_"+r.Name, types.Bool, field("a", types.Int32), field("r", r), field("b", types.Float64)))
	}
	var err error
	if l.model, err = newModel(l.Library); err != nil {
		t.Fatal(err)
	}
	return l
}

func randomValue(rng *rand.Rand, f *types.Field) string {
	width := f.Type.(types.Basic).Bits()
	if f.BitField {
		width = f.Width
	}
	switch {
	case f.Type == types.Bool:
		return "true"
	case types.IsFloat(f.Type):
		return fmt.Sprint(rng.IntN(2000)-1000, ".25")
	case types.IsSigned(f.Type):
		return fmt.Sprint(int64(rng.Uint64()) >> (64 - width))
	}
	return fmt.Sprintf("%#x", rng.Uint64()>>(64-width))
}

func (l *randomLibrary) implementation() string {
	var p printer
	p.line("#include <stdbool.h>\n%s", layouttest.C(l.records))
	for _, r := range l.records {
		set, same := "", "a == 1 && b == 2"
		for _, s := range l.values[r] {
			set, same = set+fmt.Sprintf("r.%s = %s; ", s.Name, s.value), same+fmt.Sprintf(" && r.%s == %s", s.Name, s.value)
		}
		p.line("%s make_%[1]s(void) { %[1]s r = {0}; %sreturn r; }", r, set)
		p.line("bool check_%s(int a, %[1]s r, double b) { return %s; }", r, same)
	}
	return p.String()
}

func (l *randomLibrary) callerInC() string {
	var p printer
	p.line("#include \"random.h\"\n#include <assert.h>\n#include <stdio.h>\nint main(void) {")
	for _, r := range l.records {
		p.line("{ static %s mine; %[1]s got = make_%[1]s(); (void)got;", r)
		for _, s := range l.values[r] {
			if _, ok := l.model.bitRun(s.Field); ok {
				p.line("assert(%s_get_%s(&got) == %s); %[1]s_set_%[2]s(&mine, %[3]s);", r, s.Name, s.value)
			}
			if !s.BigEndian || !s.BitField && layout.Size(l.Target, s.Type) == 1 {
				p.line("assert(got.%s == %s); mine.%[1]s = %[2]s;", s.Name, s.value)
			}
		}
		p.line("assert(check_%s(1, mine, 2)); }", r)
	}
	p.line(`puts("ok"); }`)
	return p.String()
}

func (l *randomLibrary) callerInGo() string {
	var p printer
	p.line("package main\nimport lib \"use/random\"\nfunc random() {")
	for _, r := range l.records {
		_, hidden := l.model.split(r)
		p.line("{ mine, got := lib.%s{}, lib.Make%[1]s(); _ = got", r)
		for _, s := range l.values[r] {
			if name := strings.ToUpper(s.Name); slices.Contains(hidden, s.Field) {
				p.line("same(got.%s(), %s); mine.Set%[1]s(%[2]s)", name, s.value)
			} else {
				p.line("same(got.%s, %s); mine.%[1]s = %[2]s", name, s.value)
			}
		}
		p.line("same(lib.Check%s(1, mine, 2), true) }", r)
	}
	p.line("}")
	return p.String()
}

func (l *randomLibrary) callerInPython() string {
	var p printer
	p.line("import bound\ntrue, passed = True, 0")
	for _, r := range l.records {
		p.line("try:\n    mine, got = bound.%s(), bound.make_%[1]s()", r)
		for _, s := range l.values[r] {
			p.line("    assert got.%s == %s\n    mine.%[1]s = %[2]s", s.Name, s.value)
		}
		p.line("    assert bound.check_%s(1, mine, 2)\n    passed += 1", r)
		p.line("except TypeError as e:\n    assert 'ctypes cannot pass' in str(e), e")
	}
	p.line("assert passed > %d, passed\nprint('ok')", len(l.records)*2/3)
	return p.String()
}
