package link_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/types"
)

// hierarchy is a random program, with a function for each of its queries that asks it of a number.
type hierarchy struct {
	*ir.Program
	random  *rand.Rand
	classes []*types.Record
	numbers []*ir.Func // each returns the number of a class
	probes  []probe
	asked   int
}

type probe struct {
	*ir.Func
	op   ir.Op
	want map[types.Type]uint64 // for the types that answer
}

// raised is added to a method's result when it arrives as an exception.
const raised = 1 << 20

func newHierarchy(seed uint64, size int, pointerSize int64) *hierarchy {
	h := &hierarchy{Program: irtest.Program(), random: rand.New(rand.NewPCG(seed, 1))}
	h.Target = irtest.Target(pointerSize)
	for i := range size {
		var bases []*types.Record
		for n := []int{1, 1, 1, 1, 1, 1, 2, 0}[h.random.IntN(8)]; i > 0 && n > 0; n-- {
			if base := h.classes[i-1-h.random.IntN(min(i, 1+h.random.IntN(20)))]; len(base.MRO) < 50 {
				bases = append(bases, base)
			}
		}
		h.classes = append(h.classes, irtest.Class(fmt.Sprint("C", i), bases...))
	}
	h.random.Shuffle(size, func(i, j int) { h.classes[i], h.classes[j] = h.classes[j], h.classes[i] })
	for _, class := range h.classes {
		h.numbers = append(h.numbers, irtest.Returning(class.Name, live(class)))
		h.Roots = append(h.Roots, h.numbers[len(h.numbers)-1])
	}
	return h
}

// inherited gives the descendants of a few classes an answer, which some of them override.
func (h *hierarchy) inherited(roots []*types.Record) map[types.Type]uint64 {
	answers := map[*types.Record]uint64{}
	for _, root := range roots {
		answers[root] = 1 + h.random.Uint64N(100)
	}
	want := map[types.Type]uint64{}
	for _, class := range h.classes {
		for _, ancestor := range class.MRO {
			if answers[ancestor] != 0 && want[class] == 0 {
				want[class] = answers[ancestor]
			}
		}
		if want[class] != 0 && h.random.IntN(8) == 0 {
			want[class] = 1 + h.random.Uint64N(100)
		}
	}
	return want
}

// addQuery adds the three uses of a class's method, or of an interface that several classes implement.
func (h *hierarchy) addQuery(implementers int) {
	roots := make([]*types.Record, implementers)
	for i := range roots {
		roots[i] = h.classes[h.random.IntN(len(h.classes))]
	}
	want, name := h.inherited(roots), fmt.Sprint("q", len(h.probes))
	of := []ir.Class{ir.I8, ir.I16, ir.I32, ir.I64}[h.random.IntN(4)]
	methods, results := map[uint64]*ir.Func{}, map[types.Type]uint64{}
	for typ, n := range want {
		results[typ] = n
		if n%5 == 0 {
			results[typ] += raised
		}
	}
	query := func(answer func(n uint64) ir.Value) *ir.Query {
		q := &ir.Query{Name: name, Answer: func(typ types.Type) ir.Value {
			if h.asked++; want[typ] == 0 {
				return nil
			}
			return answer(want[typ])
		}}
		if implementers == 1 {
			q.Root = roots[0]
		}
		return q
	}
	constants := query(func(n uint64) ir.Value { return ir.Const{Of: of, Bits: n} })
	functions := query(func(n uint64) ir.Value {
		if methods[n] == nil {
			methods[n] = method(fmt.Sprint(name, ".", n), n)
		}
		return methods[n]
	})

	test := irtest.New(name+".test", ir.Bool, ir.I32)
	test.Return(test.With(functions, ir.OpTest, ir.Bool, test.Params[0]))
	lookup := irtest.New(name+".lookup", of, ir.I32)
	lookup.Return(lookup.With(constants, ir.OpLookup, of, lookup.Params[0]))
	b := irtest.New(name+".dispatch", ir.I32, ir.I32)
	call := b.With(functions, ir.OpDispatch, ir.I32, b.Params[0], i32(0))
	call.Targets = []*ir.Block{b.Aside(func() {
		b.Return(b.Do(ir.OpAdd, ir.I32, b.Load(ir.I32, b.Load(ir.Ptr, b.Caught())), i32(raised)))
	})}
	b.Return(call)

	h.Roots = append(h.Roots, test.Func, lookup.Func, b.Func)
	h.probes = append(h.probes,
		probe{test.Func, ir.OpTest, want}, probe{lookup.Func, ir.OpLookup, want}, probe{b.Func, ir.OpDispatch, results})
}

// method returns n plus its argument, or raises a pointer to n if that is a multiple of 5.
func method(name string, n uint64) *ir.Func {
	b := irtest.New(name, ir.I32, ir.I32)
	if n%5 == 0 {
		b.Raise(&ir.Global{Name: name + ".error", Size: 4, Align: 4, Data: []byte{byte(n)}})
	} else {
		b.Return(b.Do(ir.OpAdd, ir.I32, b.Params[0], i32(int(n))))
	}
	return b.Func
}

func (h *hierarchy) check(t *testing.T, run func(*ir.Func, ...uint64) uint64) {
	t.Helper()
	classOf := map[uint64]types.Type{}
	for i, f := range h.numbers {
		classOf[run(f)] = h.classes[i]
	}
	size := uint64(len(h.classes))
	numbers := []uint64{size + 1, size + 64, 1 << 31, math.MaxUint32}
	for n := range size + 1 {
		if numbers = append(numbers, n); n > 0 && classOf[n] == nil {
			t.Fatalf("no class has the number %d", n)
		}
	}
	for _, p := range h.probes {
		for _, number := range numbers {
			want, answers := p.want[classOf[number]]
			if p.op == ir.OpTest {
				want = min(want, 1)
			} else if !answers {
				continue
			}
			if got := run(p.Func, number); got != want {
				t.Fatalf("%s(%d) = %d, want %d", p.Name, number, got, want)
			}
		}
	}
}

func smallHierarchy(seed uint64) *hierarchy {
	h := newHierarchy(seed, []int{3, 12, 50, 150, 600}[seed%5], 4+4*int64(seed/2%2))
	for i := range 30 {
		h.addQuery(1 + i%3)
	}
	return h
}

func TestRandomHierarchies(t *testing.T) {
	tables := map[string]bool{}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := smallHierarchy(seed)
			h.check(t, runner(t, h.Program))
			h.check(t, linked(t, h.Program, seed%2 == 1))
			for _, g := range h.Globals {
				tables[g.Name] = true
			}
			for _, p := range h.probes {
				if p.op != ir.OpDispatch && (len(irtest.Find(p.Func, ir.OpLoad)) > 1 || len(p.Blocks) > 1) {
					t.Errorf("%s takes a branch, or more than one load", p.Name)
				}
			}
		})
	}
	if !tables["tests#sparse"] || !tables["tests#dense"] {
		t.Error("some kind of table was never made")
	}
}

func TestOutputIsDeterministic(t *testing.T) {
	var texts [2]strings.Builder
	for i := range texts {
		h := smallHierarchy(3)
		linked(t, h.Program, true)
		if err := ir.Print(&texts[i], h.Program); err != nil {
			t.Fatal(err)
		}
	}
	if texts[0].String() != texts[1].String() {
		t.Error("one program was linked in two ways")
	}
}

func TestDowncastsInATreeNeedNoTable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	classes := []*types.Record{irtest.Class("Root")}
	for i := range 300 {
		classes = append(classes, irtest.Class(fmt.Sprint("C", i), classes[random.IntN(len(classes))]))
	}
	b := irtest.New("main", ir.Void, ir.I32)
	for _, i := range random.Perm(len(classes)) {
		b.Variable(live(classes[i]))
		b.With(&ir.Query{Root: classes[i], Answer: func(types.Type) ir.Value { return i32(1) }}, ir.OpTest, ir.Bool, b.Params[0])
	}
	b.Return()
	p := irtest.Program(b.Func)
	if linked(t, p, false); len(p.Globals)+len(irtest.Find(b.Func, ir.OpShl)) > 0 {
		t.Error("some test is not a range")
	}
}

// largeHierarchy has a method for each class, and a tenth as many interfaces.
func largeHierarchy(size int) *hierarchy {
	h := newHierarchy(7, size, 8)
	for range size {
		h.addQuery(1)
	}
	for range size / 10 {
		h.addQuery(5)
	}
	return h
}

func TestTablesGrowWithTheAnswers(t *testing.T) {
	for _, size := range []int{200, 2000} {
		h := largeHierarchy(size)
		linked(t, h.Program, false)
		var answers, bytes int64
		for _, p := range h.probes {
			if p.op == ir.OpDispatch {
				answers += int64(len(p.want))
			}
		}
		for _, g := range h.Globals {
			if strings.Contains(g.Name, "#") {
				bytes += g.Size
			}
		}
		t.Logf("%d classes: %d answers, %d bytes of tables, %d questions", size, answers, bytes, h.asked)
		// Packed without a gap, an answer would take 8 bytes to dispatch and nearly 4 to look up.
		if bytes > 18*answers {
			t.Errorf("%d classes: %d bytes of tables for %d answers", size, bytes, answers)
		}
		if interfaces := size / 10; h.asked > 2*(interfaces*size+int(answers)) {
			t.Errorf("%d classes: %d questions were asked", size, h.asked)
		}
	}
}

func BenchmarkLargeHierarchy(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		h := largeHierarchy(2000)
		b.StartTimer()
		link.New(h.Program, link.Reach(h.Program, nil)).Close()
	}
}
