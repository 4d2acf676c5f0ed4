package opt_test

import (
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/types"
)

// Each case sums i + 1 over the rounds of a loop, for as many rounds as the function's argument says.
func TestLoopsOverListsArePeeled(t *testing.T) {
	const sums = "[0 1 3 15]"
	var b *irtest.Builder
	opaque := irtest.Returning("opaque", i32(0))
	opaque.NoInline = true
	var round func(i ir.Value)
	for _, c := range []struct {
		name   string
		write  func()
		want   string
		copies int
	}{
		{"plain", func() { b.Loop(b.Params[0], round) }, sums, 2},
		{"only the inner of two", func() { b.Loop(i32(2), func(ir.Value) { b.Loop(b.Params[0], round) }) }, "[0 2 6 30]", 2},
		{"an early way out", func() {
			b.Loop(b.Params[0], func(i ir.Value) {
				round(i)
				b.If(b.Do(ir.OpEq, ir.Bool, i, i32(1)), func() { b.Return(i32(99)) })
			})
		}, "[0 1 99 99]", 2},
		{"a value that leaves the loop", func() {
			b.Loop(b.Params[0], func(i ir.Value) {
				round(i)
				b.If(b.Do(ir.OpEq, ir.Bool, i, i32(4)), func() { b.Return(i) })
			})
		}, "[0 1 3 4]", 1},
		{"another call", func() { b.Loop(b.Params[0], func(i ir.Value) { round(i); b.Call(opaque) }) }, sums, 1},
		{"a long body", func() {
			b.Loop(b.Params[0], func(i ir.Value) {
				for round(i); len(b.Block.Instrs) < 200; {
					b.Variable(i)
				}
			})
		}, sums, 1},
	} {
		at := irtest.New("at", ir.I32, ir.I32)
		at.Library, at.Role = true, ir.RoleElement
		at.Params[0].Type = listOf(types.Int32)
		at.Return(at.Do(ir.OpAdd, ir.I32, at.Params[0], i32(1)))
		b = irtest.New("f", ir.I32, ir.I32)
		sum := b.Variable(i32(0))
		round = func(i ir.Value) { b.Store(sum, b.Do(ir.OpAdd, ir.I32, b.Load(ir.I32, sum), b.Call(at.Func, i))) }
		c.write()
		b.Return(b.Load(ir.I32, sum))
		got, copies := results(t, b.Func, nil, 0, 1, 2, 5), 0
		for _, call := range irtest.Find(b.Func, ir.OpCall) {
			if call.Args[0] == at.Func {
				copies++
			}
		}
		if got != c.want || copies != c.copies {
			t.Errorf("%s: got %s from %d copies, want %s from %d", c.name, got, copies, c.want, c.copies)
		}
	}
}
