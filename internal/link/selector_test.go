package link_test

import (
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
)

// withDefer calls a function under a cleanup that three ways out share, as lowering writes it.
// It returns 10 or 20 as its parameter holds or not, or passes the exception on.
func withDefer(callee *ir.Func, selectorEscapes bool) *ir.Func {
	b := irtest.New("deferring", ir.I32, ir.Bool)
	selector := b.NewSlot(4, 4)
	if selectorEscapes {
		b.Variable(selector)
	}
	exits := []*ir.Block{
		b.Aside(func() {
			b.Call(irtest.Returning("unwinding", i32(0)))
			b.Do(ir.OpResume, ir.Void)
		}),
		b.Aside(func() { b.Return(i32(10)) }),
		b.Aside(func() { b.Return(i32(20)) }),
	}
	cleanup := b.Aside(func() { b.With([]uint64{1, 2}, ir.OpSwitch, ir.Void, b.Load(ir.I32, selector)).Targets = exits })
	leave := func(exit int) func() {
		return func() {
			b.Store(selector, i32(exit))
			b.Jump(cleanup)
		}
	}
	b.Call(callee).Targets = []*ir.Block{b.Aside(leave(0))}
	b.If(b.Params[0], leave(1))
	leave(2)()
	return b.Func
}

func TestSharedCleanups(t *testing.T) {
	for _, c := range []struct {
		raises, selectorEscapes bool
		funcs                   string
		want                    [2]uint64
	}{
		{false, false, "callee deferring main", [2]uint64{20, 10}},
		{false, true, "callee deferring main unwinding", [2]uint64{20, 10}},
		{true, false, "callee deferring main unwinding", [2]uint64{99, 99}},
		{true, true, "callee deferring main unwinding", [2]uint64{99, 99}},
	} {
		callee := irtest.New("callee", ir.Void)
		if c.raises {
			callee.Raise(irtest.Text("error"))
		} else {
			callee.Return()
		}
		deferring, main := withDefer(callee.Func, c.selectorEscapes), irtest.New("main", ir.I32, ir.Bool)
		call := main.Call(deferring, main.Params[0])
		call.Targets = []*ir.Block{main.Aside(func() { main.Return(i32(99)) })}
		main.Return(call)

		p := irtest.Program(main.Func)
		run := linked(t, p, false)
		wantNames(t, p.Funcs, c.funcs)
		if got := [2]uint64{run(main.Func, 0), run(main.Func, 1)}; got != c.want || (len(deferring.Params) == 2) != c.raises {
			t.Errorf("%+v: got %v, with %d parameters", c, got, len(deferring.Params))
		}
	}
}
