package comptime

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

var i32, i64, text = irtest.I32, irtest.I64, irtest.Text

func newMachine(limits Limits) *Machine { return New(irtest.Target(8), &source.Set{}, limits) }

func mustCall(t testing.TB, m *Machine, f *ir.Func, args ...uint64) uint64 {
	t.Helper()
	if err := ir.VerifyFunc(f); err != nil && !strings.Contains(err.Error(), "the callee takes []") {
		t.Fatal(err)
	}
	result, err := m.Call(f, args...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustFail(t *testing.T, m *Machine, f *ir.Func, want string) Error {
	t.Helper()
	_, err := m.Call(f)
	failure, ok := errors.AsType[*Error](err)
	if !ok || !strings.Contains(failure.Message, want) {
		t.Fatalf("got error %v, want %q", err, want)
	}
	return *failure
}

// procedure makes a function that takes and returns nothing.
func procedure(name string, body func(b *irtest.Builder)) *ir.Func {
	b := irtest.New(name, ir.Void)
	body(b)
	b.Return()
	return b.Func
}

func forever(body func(b *irtest.Builder)) *ir.Func {
	b := irtest.New("forever", ir.Void)
	again := b.NewBlock()
	b.Jump(again)
	b.Block = again
	body(b)
	b.Jump(again)
	return b.Func
}

func standard(b *irtest.Builder, name string) ir.Value {
	return b.Load(ir.Ptr, &ir.Global{Name: name, Linkage: ir.Extern})
}

func fibonacci() *ir.Func {
	b := irtest.New("fib", ir.I32, ir.I32)
	n := b.Variable(b.Params[0])
	b.If(b.Do(ir.OpLt, ir.Bool, b.Load(ir.I32, n), i32(2)), func() { b.Return(b.Load(ir.I32, n)) })
	before := func(k int) ir.Value { return b.Call(b.Func, b.Do(ir.OpSub, ir.I32, b.Load(ir.I32, n), i32(k))) }
	b.Return(b.Do(ir.OpAdd, ir.I32, before(1), before(2)))
	return b.Func
}

func TestLimits(t *testing.T) {
	recursive := irtest.New("recursive", ir.Void)
	recursive.Call(recursive.Func)
	recursive.Return()
	big := &ir.Global{Name: "big", Size: 1 << 19, Align: 1}
	inner := procedure("inner", func(b *irtest.Builder) { b.Loop(i32(100_000), func(ir.Value) {}) })
	m := newMachine(Limits{Steps: 1_000_000, Memory: 1 << 20})
	host := ir.Host(func(ir.Memory, []uint64) (uint64, error) { return m.Call(inner) })

	for _, f := range []*ir.Func{
		forever(func(*irtest.Builder) {}),
		procedure("clears", func(b *irtest.Builder) {
			b.Loop(i32(100), func(ir.Value) { b.Do(ir.OpZero, ir.Void, big, i64(big.Size)) })
		}),
		procedure("nests", func(b *irtest.Builder) { b.Loop(i32(100), func(ir.Value) { b.With(host, ir.OpHost, ir.Void) }) }),
	} {
		mustFail(t, m, f, "did not finish in 1000000 steps; raise the limit with --comptime-steps")
	}
	for _, f := range []*ir.Func{
		forever(func(b *irtest.Builder) { b.C("malloc", ir.Ptr, i64(1000)) }),
		forever(func(b *irtest.Builder) { b.C("malloc", ir.Ptr, i64(-1)) }),
		forever(func(b *irtest.Builder) { b.C("calloc", ir.Ptr, i64(1<<40), i64(1<<40)) }),
		forever(func(b *irtest.Builder) { b.C("puts", ir.I32, b.NewSlot(1<<40, 1)) }),
		forever(func(b *irtest.Builder) { b.C("snprintf", ir.I32, irtest.Null, i64(0), text("%99999999999d"), i32(1)) }),
	} {
		mustFail(t, m, f, "more than 1048576 bytes of memory; raise the limit with --comptime-memory")
	}
	// Each call has limits of its own, and freed memory can be had again.
	mustCall(t, m, procedure("reuses", func(b *irtest.Builder) {
		b.Loop(i32(10), func(ir.Value) { b.C("free", ir.Void, b.C("malloc", ir.Ptr, i64(1<<19))) })
	}))
	if err := mustFail(t, newMachine(Limits{}), recursive.Func, "nested more than 100000 deep"); len(err.Stack) != 2*keptFrames {
		t.Errorf("the stack has %d frames", len(err.Stack))
	}
}

func TestPanicBecomesTheMessage(t *testing.T) {
	m := newMachine(Limits{})
	file := m.files.Add("a.vp", "x\n  y\n")
	handler := irtest.New("panic", ir.Void, ir.Ptr)
	handler.Library = true
	handler.C("fflush", ir.I32, standard(handler, "stdout"))
	handler.C("fprintf", ir.I32, standard(handler, "stderr"), text("%s: panic: why\n"), handler.Params[0])
	handler.C("exit", ir.Void, i32(101))
	handler.Do(ir.OpUnreachable, ir.Void)
	f := procedure("a.f", func(b *irtest.Builder) {
		b.Display, b.At = "f", file.Base+4
		b.Do(ir.OpCheck, ir.Void, ir.Const{Of: ir.Bool}, handler.Func, ir.Where{Pos: b.At})
	})
	err := mustFail(t, m, f, "")
	if got := fmt.Sprint(err.Message, err.Stack, err.Foreign); got != "a.vp:2:3: panic: why[{panic 0 true} {f 5 false}] false" {
		t.Error(got)
	}
}

func TestWhatCompileTimeCodeCannotDo(t *testing.T) {
	unfinished := irtest.New("unfinished", ir.Void)
	for _, c := range []struct {
		body            func(b *irtest.Builder)
		want            string
		foreign, broken bool
	}{
		{func(b *irtest.Builder) { b.C("puts", ir.I32, text("hi")) }, "cannot write to stdout", false, false},
		{func(b *irtest.Builder) { b.C("exit", ir.Void, i32(3)) }, "called exit(3)", false, false},
		{func(b *irtest.Builder) { b.C("abort", ir.Void) }, "called abort()", false, false},
		{func(b *irtest.Builder) { b.C("strcmp", ir.I32, text("")) }, "takes 2 arguments", false, false},
		{func(b *irtest.Builder) { b.C("fopen", ir.Ptr) }, "the C function 'fopen'", true, false},
		{func(b *irtest.Builder) { standard(b, "environ") }, "the C variable 'environ'", true, false},
		{func(b *irtest.Builder) { b.With(&ir.Asm{}, ir.OpAsm, ir.Void) }, "inline assembly", true, false},
		{func(b *irtest.Builder) { b.Call(&ir.Func{Name: "bad", Broken: true}) }, "'bad' has errors", false, true},
		{func(b *irtest.Builder) { b.Call(unfinished.Func) }, "while it is itself being compiled", false, false},
		{func(b *irtest.Builder) { b.Load(ir.I8, &ir.Global{Name: "g", Size: 1, Dynamic: true}) }, "the global 'g'", false, false},
		{func(b *irtest.Builder) { b.With(irtest.Query("m", nil), ir.OpDispatch, ir.Void, i32(0)) }, "not a live object", false, false},
		{func(b *irtest.Builder) {
			b.Raise(&ir.Global{Size: 8, Relocs: []ir.Reloc{{Value: irtest.Live(irtest.Class("KeyError"))}}})
			b.Block = b.NewBlock()
		}, "KeyError was raised and not caught", false, false},
	} {
		err := mustFail(t, newMachine(Limits{}), procedure("f", c.body), c.want)
		if err.Foreign != c.foreign || err.Broken != c.broken || len(err.Stack) != 1 {
			t.Errorf("%s: got %+v", c.want, err)
		}
	}
}

func TestOnlyWhatRunsIsDefined(t *testing.T) {
	lazy := &ir.Func{Name: "lazy", Build: func() { t.Error("a function that is not called was defined") }}
	mustCall(t, newMachine(Limits{}), procedure("f", func(b *irtest.Builder) {
		b.If(ir.Const{Of: ir.Bool}, func() {
			b.Call(lazy)
			b.Load(ir.I8, &ir.Global{Size: 1 << 30, Dynamic: true})
			b.C("fopen", ir.Ptr)
			b.Return()
		})
	}))
}

func TestCallIsReentrant(t *testing.T) {
	m, fib := newMachine(Limits{}), fibonacci()
	late := &ir.Func{Name: "late", Result: ir.I32}
	late.Build = func() {
		(&irtest.Builder{Func: late, Block: late.NewBlock()}).Return(i32(int(mustCall(t, m, fib, 10))))
	}
	host := ir.Host(func(memory ir.Memory, args []uint64) (uint64, error) {
		mustFail(t, m, procedure("fails", func(b *irtest.Builder) { b.Load(ir.I8, irtest.Null) }), "null")
		data, err := memory.Read(args[0], 1)
		if err != nil {
			return 0, err
		}
		return m.Call(fib, uint64(data[0]))
	})
	b := irtest.New("f", ir.I32)
	local := b.Variable(i32(20))
	sum := b.Do(ir.OpAdd, ir.I32, b.Call(late), b.With(host, ir.OpHost, ir.I32, local))
	b.Return(b.Do(ir.OpAdd, ir.I32, sum, b.Load(ir.I32, local)))
	if got := mustCall(t, m, b.Func); got != 55+6765+20 {
		t.Errorf("got %d", got)
	}

	var endless *ir.Func
	endless = procedure("endless", func(b *irtest.Builder) {
		b.With(ir.Host(func(ir.Memory, []uint64) (uint64, error) { return m.Call(endless) }), ir.OpHost, ir.Void)
	})
	mustFail(t, m, endless, "nested too deeply")
	refuses := procedure("refuses", func(b *irtest.Builder) {
		b.With(ir.Host(func(ir.Memory, []uint64) (uint64, error) { return 0, io.EOF }), ir.OpHost, ir.Void)
	})
	if err := mustFail(t, m, refuses, "EOF"); !errors.Is(&err, io.EOF) {
		t.Error("the host's error is lost")
	}
}

func TestTypeNumbers(t *testing.T) {
	m := newMachine(Limits{})
	number := func() uint64 {
		return mustCall(t, m, irtest.Returning("f", ir.TypeID{Type: &types.Callable{Result: types.Bool}}))
	}
	if n := number(); n != number() || m.TypeOf(uint32(n)).String() != "callable[[], bool]" || m.TypeOf(0) != nil || m.TypeOf(9) != nil {
		t.Error("types and numbers do not match")
	}
}

func TestRun(t *testing.T) {
	counter := &ir.Global{Name: "counter", Size: 4, Align: 4, Dynamic: true}
	own := irtest.Returning("own", i32(7))
	own.Linkage = ir.Export
	b := irtest.New("main", ir.I32, ir.I32, ir.Ptr)
	b.Linkage = ir.Export
	last := b.Do(ir.OpMul, ir.I64, b.Do(ir.OpSignExt, ir.I64, b.Do(ir.OpSub, ir.I32, b.Params[0], i32(1))), i64(8))
	b.C("printf", ir.I32, text("%d %d %s %p\n"), b.Load(ir.I32, counter), b.C("own", ir.I32),
		b.Load(ir.Ptr, b.Do(ir.OpOffset, ir.Ptr, b.Params[1], last)), b.C("malloc", ir.Ptr, i64(1<<50)))
	b.If(b.Do(ir.OpEq, ir.Bool, b.Params[0], i32(2)), func() {
		b.C("fwrite", ir.I64, text("stopped"), i64(2), i64(2), standard(b, "stderr"))
		b.C("fputc", ir.I32, i32('!'), standard(b, "stderr"))
		b.C("exit", ir.Void, i32(101))
		b.Do(ir.OpUnreachable, ir.Void)
	})
	b.Return(i32(-1))
	p := irtest.Program(own, b.Func)
	p.Init = procedure("init", func(b *irtest.Builder) { b.Store(counter, i32(42)) })

	for want, arguments := range map[string][]string{"255 <nil> 42 7 main (nil)\n": nil, "101 <nil> 42 7 é (nil)\nstop!": {"é"}} {
		var out, errs strings.Builder
		status, err := Run(p, &out, &errs, arguments...)
		if got := fmt.Sprintf("%d %v %s%s", status, err, &out, &errs); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if _, err := Run(irtest.Program(own), io.Discard, io.Discard); err == nil {
		t.Error("a program without main ran")
	}
}

// BenchmarkEndless measures how long the default limit takes to stop different kinds of work.
func BenchmarkEndless(bench *testing.B) {
	withLocals := procedure("locals", func(b *irtest.Builder) {
		for range 8 {
			b.Store(b.Do(ir.OpOffset, ir.Ptr, b.NewSlot(24, 8), i64(8)), i64(1))
		}
	})
	buffer := &ir.Global{Size: 1 << 16, Align: 8}
	for name, body := range map[string]func(b *irtest.Builder){
		"empty": func(*irtest.Builder) {},
		"memory": func(b *irtest.Builder) {
			b.Loop(i32(1000), func(i ir.Value) {
				at := b.Do(ir.OpOffset, ir.Ptr, buffer, b.Do(ir.OpSignExt, ir.I64, i))
				b.Store(at, b.Do(ir.OpMul, ir.I32, b.Load(ir.I32, at), i))
			})
		},
		"calls":  func(b *irtest.Builder) { b.Call(fibonacci(), i32(25)) },
		"locals": func(b *irtest.Builder) { b.Call(withLocals) },
		"malloc": func(b *irtest.Builder) { b.C("free", ir.Void, b.C("malloc", ir.Ptr, i64(40))) },
		"memset": func(b *irtest.Builder) { b.C("memset", ir.Ptr, buffer, i32(1), i64(buffer.Size)) },
		"pow":    func(b *irtest.Builder) { b.C("pow", ir.F64, irtest.F64(1.37), irtest.F64(3.7)) },
		"strtod": func(b *irtest.Builder) { b.C("strtod", ir.F64, text("1.25e3"), irtest.Null) },
		"format": func(b *irtest.Builder) { b.C("snprintf", ir.I32, buffer, i64(99), text("%.17g"), irtest.F64(0.1)) },
	} {
		bench.Run(name, func(bench *testing.B) {
			for bench.Loop() {
				if _, err := newMachine(Limits{}).Call(forever(body)); !strings.Contains(fmt.Sprint(err), "steps") {
					bench.Fatal(err)
				}
			}
		})
	}
}
