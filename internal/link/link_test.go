package link_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/opt"
	"github.com/viper/viper/internal/types"
)

var i32, live = irtest.I32, irtest.Live

// linked closes and verifies a program, and returns a function that runs parts of it.
func linked(t *testing.T, p *ir.Program, optimize bool) func(*ir.Func, ...uint64) uint64 {
	t.Helper()
	linker := link.New(p, link.Reach(p, nil))
	if optimize {
		opt.New(linker.Answers, opt.Config{}).Run(linker.Bodies()...)
	}
	linker.Close()
	if err := ir.Verify(p); err != nil {
		t.Fatal(err)
	}
	return runner(t, p)
}

func runner(t *testing.T, p *ir.Program) func(*ir.Func, ...uint64) uint64 {
	m := comptime.New(p.Target, p.Files, comptime.Limits{})
	return func(f *ir.Func, args ...uint64) uint64 {
		t.Helper()
		result, err := m.Call(f, args...)
		if err != nil {
			t.Fatalf("%s%v: %v", f.Name, args, err)
		}
		return result
	}
}

func wantNames(t *testing.T, funcs []*ir.Func, want string) {
	t.Helper()
	var names []string
	for _, f := range funcs {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the functions are %q, want %q", got, want)
	}
}

func TestReachFollowsLiveTypes(t *testing.T) {
	base := irtest.Class("Base")
	made, late, compared, inGlobal := irtest.Class("Made", base), irtest.Class("Late", base),
		irtest.Class("Compared", base), irtest.Class("InGlobal", base)
	var asked []string
	method := &ir.Query{Name: "method", Root: base, Answer: func(typ types.Type) ir.Value {
		asked = append(asked, typ.String())
		f := &ir.Func{Name: typ.String() + ".method", Result: ir.I32}
		f.Build = func() { (&irtest.Builder{Func: f, Block: f.NewBlock()}).Return(live(late)) }
		return f
	}}
	onlyTested := irtest.Query("tested", map[types.Type]ir.Value{made: irtest.Returning("untouched", i32(0))})

	b := irtest.New("main", ir.Void, ir.I32)
	b.Variable(live(made))
	b.Variable(live(irtest.Class("Unrelated")))
	b.Variable(ir.TypeID{Type: compared})
	b.Variable(&ir.Global{Name: "object", Size: 8, Align: 8, Relocs: []ir.Reloc{{Value: live(inGlobal)}}})
	b.With(method, ir.OpDispatch, ir.I32, b.Params[0])
	b.With(method, ir.OpDispatch, ir.I32, b.Params[0])
	b.With(onlyTested, ir.OpTest, ir.Bool, b.Params[0])
	b.Call(&ir.Func{Name: "broken", Broken: true})
	b.Return()
	b.Aside(func() { b.Call(irtest.Returning("dead", i32(0))) })
	b.NewBlock()

	w := link.Reach(irtest.Program(b.Func), []*ir.Func{irtest.Returning("extra", i32(0))})
	wantNames(t, w.Funcs, "InGlobal.method Late.method Made.method broken extra main")
	wantNames(t, w.Targets(method), "InGlobal.method Late.method Made.method")
	if len(asked) != 3 || len(b.Blocks) != 1 {
		t.Errorf("asked %v, and left %d blocks", asked, len(b.Blocks))
	}
}

func TestExtraFunctionsAreNotLinked(t *testing.T) {
	a, b := irtest.Class("A"), irtest.Class("B")
	q := irtest.Query("m", map[types.Type]ir.Value{a: irtest.Returning("A.m", i32(1)), b: irtest.Returning("B.m", i32(2))})
	main := irtest.New("main", ir.I32)
	main.Return(main.With(q, ir.OpDispatch, ir.I32, main.Load(ir.I32, main.Variable(live(a)))))
	p := irtest.Program(main.Func)
	link.New(p, link.Reach(p, []*ir.Func{irtest.Returning("extra", live(b))})).Close()
	wantNames(t, p.Funcs, "A.m main")
	if len(p.Globals) != 0 {
		t.Error("a dispatch with one target has a table")
	}
}

func TestCodeThatCannotRaiseHasNoExceptionCode(t *testing.T) {
	// The two call each other, and each passes on what the other never raises.
	ping, pong := irtest.New("ping", ir.Void), irtest.New("pong", ir.Void)
	class := irtest.Class("MadeInHandler")
	q := irtest.Query("m", map[types.Type]ir.Value{class: irtest.Returning("method", i32(1))})
	ping.Call(pong.Func).Targets = []*ir.Block{ping.Aside(func() {
		ping.Call(irtest.Returning("cleanup", live(class), ir.Ptr), irtest.Text("unused"))
		ping.With(irtest.Query("only here", nil), ir.OpDispatch, ir.Void, i32(0)).Targets = ping.Unwind()
		ping.Raise(irtest.Text("error"))
	})}
	ping.Return()
	pong.Call(ping.Func).Targets = pong.Unwind()
	pong.With(q, ir.OpDispatch, ir.I32, i32(0))
	pong.Return()

	p := irtest.Program(ping.Func)
	linked(t, p, false)
	wantNames(t, p.Funcs, "ping pong")
	for _, f := range p.Funcs {
		if len(f.Params)+len(f.Slots)+len(p.Globals) != 0 || len(f.Blocks) != 1 {
			t.Errorf("%s keeps code or data for exceptions", f.Name)
		}
	}
	if len(irtest.Find(pong.Func, ir.OpUnreachable)) != 1 {
		t.Error("a dispatch without targets is reachable")
	}
}

func TestCleanupKeepsTheExceptionInFlight(t *testing.T) {
	maybe := irtest.New("maybe", ir.Void, ir.I64)
	maybe.If(maybe.Do(ir.OpNe, ir.Bool, maybe.Params[0], irtest.I64(0)), func() {
		maybe.Raise(maybe.Do(ir.OpBitcast, ir.Ptr, maybe.Params[0]))
	})
	maybe.Return()

	// try: maybe(first); finally: maybe(second)
	middle := irtest.New("middle", ir.Void, ir.I64, ir.I64)
	middle.Call(maybe.Func, middle.Params[0]).Targets = []*ir.Block{middle.Aside(func() {
		middle.Call(maybe.Func, middle.Params[1]).Targets = middle.Unwind()
		middle.Call(maybe.Func, irtest.I64(0))
		middle.Do(ir.OpResume, ir.Void)
	})}
	middle.Return()

	main := irtest.New("main", ir.I64, ir.I64, ir.I64)
	main.Call(middle.Func, main.Params[0], main.Params[1]).Targets = []*ir.Block{main.Aside(func() {
		main.Return(main.Do(ir.OpBitcast, ir.I64, main.Load(ir.Ptr, main.Caught())))
	})}
	main.Return(irtest.I64(0))

	p := irtest.Program(main.Func)
	check := func(run func(*ir.Func, ...uint64) uint64) {
		for _, c := range [][3]uint64{{0, 0, 0}, {0, 9, 0}, {7, 0, 7}, {7, 9, 9}} {
			if got := run(main.Func, c[0], c[1]); got != c[2] {
				t.Errorf("main(%d, %d) caught %d, want %d", c[0], c[1], got, c[2])
			}
		}
	}
	check(runner(t, p))
	check(linked(t, p, false))
	if len(main.Params) != 2 {
		t.Error("a function that catches everything takes the hidden parameter")
	}
}

func TestRaisingThroughAnAddressIsAFault(t *testing.T) {
	raises := irtest.New("raises", ir.Void)
	raises.Raise(irtest.Text("error"))
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "raises can raise") {
			t.Errorf("got %q", got)
		}
	}()
	linked(t, irtest.Program(irtest.Returning("main", raises.Func)), false)
}

func TestChecksAndPlaces(t *testing.T) {
	p := irtest.Program()
	file := p.Files.Add("dir/é.vp", "a\n  bé + c\n")
	handler := irtest.New("panic", ir.Void, ir.Ptr)
	handler.Do(ir.OpUnreachable, ir.Void)

	b := irtest.New("main", ir.I32, ir.Bool)
	born := b.Variable(i32(5))
	for _, holds := range []ir.Value{b.Params[0], ir.Const{Of: ir.Bool, Bits: 1}, b.Params[0]} {
		b.Do(ir.OpCheck, ir.Void, holds, handler.Func, ir.Where{Pos: file.Base + 8})
	}
	b.Return(b.Load(ir.I32, born))
	p.Roots = []ir.Value{b.Func}

	if got := linked(t, p, false)(b.Func, 1); got != 5 {
		t.Errorf("got %d", got)
	}
	if len(p.Globals) != 1 || string(p.Globals[0].Data) != "dir/é.vp:2:6" {
		t.Errorf("the globals are %v", p.Globals)
	}
	if !handler.Cold || !handler.NoReturn || !handler.NoInline || len(irtest.Find(b.Func, ir.OpCall)) != 2 {
		t.Error("there should be two calls, of a cold function")
	}
	if last := b.Blocks[len(b.Blocks)-1]; last.Instrs[0].Op != ir.OpCall {
		t.Error("the failures are not out of line")
	}
}

func TestNumbersAreDense(t *testing.T) {
	shared := make([]byte, 2, 16)
	signature := func() types.Type { return &types.Callable{Result: types.Void} }
	g := &ir.Global{Name: "numbers", Size: 16, Align: 4, Data: shared, Relocs: []ir.Reloc{
		{Offset: 0, Value: ir.TypeID{Type: types.Bool}},
		{Offset: 4, Value: live(signature())},
		{Offset: 8, Value: ir.TypeID{Type: signature()}},
		{Offset: 12, Value: live(irtest.Class("C"))},
	}}
	linked(t, irtest.Program(g), false)
	if want := "\x03\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00"; string(g.Data) != want || shared[0] != 0 {
		t.Errorf("the data is %v, and what it shared is %v", g.Data, shared)
	}
}

func TestQueriesOfAKnownTypeFold(t *testing.T) {
	a, b := irtest.Class("A"), irtest.Class("B")
	offset := irtest.Query("offset", map[types.Type]ir.Value{a: i32(8), b: i32(16)})
	main := irtest.New("main", ir.I32)
	main.Variable(live(a))
	main.If(main.With(offset, ir.OpTest, ir.Bool, live(types.Bool)), func() {
		main.Return(main.Call(irtest.Returning("never", i32(0))))
	})
	main.Return(main.With(offset, ir.OpLookup, ir.I32, live(b)))
	p := irtest.Program(main.Func)
	if got := linked(t, p, false)(main.Func); got != 16 || len(p.Globals) != 0 {
		t.Errorf("got %d, with %d tables", got, len(p.Globals))
	}
	wantNames(t, p.Funcs, "main")
}

func TestLongChainsNeedNoDeepStack(t *testing.T) {
	const length = 20_000
	last := irtest.New("f", ir.Void)
	last.Raise(irtest.Text("error"))
	main := irtest.New("main", ir.I32)
	caught := []*ir.Block{main.Aside(func() { main.Return(i32(1)) })}
	for i := range length {
		b := irtest.New(fmt.Sprint("f", i), ir.Void)
		b.Call(last.Func).Targets = b.Unwind()
		b.Return()
		last = b
	}
	for range length {
		main.Call(last.Func).Targets = caught
	}
	main.Return(i32(0))
	if got := linked(t, irtest.Program(main.Func), true)(main.Func); got != 1 {
		t.Error("the exception was lost")
	}
}
