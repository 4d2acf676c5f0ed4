package opt_test

import (
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/types"
)

func TestChainsBecomeSwitches(t *testing.T) {
	const plain = "[1 2 2 4 9 9 9]"
	for _, c := range []struct {
		name string
		// meddle runs before the third test, and returns the number to test.
		meddle   func(b *irtest.Builder, second *ir.Instr) ir.Value
		want     string
		switches int
	}{
		{"plain", func(b *irtest.Builder, _ *ir.Instr) ir.Value { return b.Params[0] }, plain, 1},
		{"another number", func(*irtest.Builder, *ir.Instr) ir.Value { return i32(3) }, "[1 2 2 3 3 3 3]", 0},
		{"work between tests", func(b *irtest.Builder, _ *ir.Instr) ir.Value {
			b.Variable(i32(0))
			return b.Params[0]
		}, plain, 0},
		{"a test is used again", func(b *irtest.Builder, second *ir.Instr) ir.Value {
			matched := b.Blocks[b.Block.Index-1]
			matched.Instrs = append([]*ir.Instr{b.NewInstr(ir.OpZeroExt, ir.I32, 0, second)}, matched.Instrs...)
			return b.Params[0]
		}, plain, 1},
		{"a guard fails into the next test", func(b *irtest.Builder, _ *ir.Instr) ir.Value {
			guard := irtest.Builder{Func: b.Func, Block: b.Blocks[b.Block.Index-1]}
			guard.Block.Instrs = nil
			guard.Jump(b.Block)
			return b.Params[0]
		}, "[1 4 3 4 9 9 9]", 1},
	} {
		classes, b := newClasses(5), irtest.New("f", ir.I32, ir.I32)
		var last *ir.Instr
		for i, members := range [][]int{{0}, {0, 1, 2}, {2}, {1, 3}} {
			answers := map[types.Type]ir.Value{}
			for _, member := range members {
				answers[classes[member]] = i32(1)
			}
			var number ir.Value = b.Params[0]
			if i == 2 {
				number = c.meddle(b, last)
			}
			last = b.With(irtest.Query("is", answers), ir.OpTest, ir.Bool, number)
			b.If(last, func() { b.Return(i32(i + 1)) })
		}
		b.Return(i32(9))
		if got := results(t, b.Func, classes, 0, 1000); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
		if got := len(irtest.Find(b.Func, ir.OpSwitch)); got != c.switches {
			t.Errorf("%s: %d switches, want %d", c.name, got, c.switches)
		}
	}
}

// The checker's tests each load the subject, ask whether it is null, and load its number.
func TestChainsOverAnObject(t *testing.T) {
	for _, changed := range []bool{false, true} {
		classes, b := newClasses(4), irtest.New("f", ir.I32, ir.I32)
		object := b.Variable(b.Params[0])
		subject := b.Variable(object)
		for i, class := range classes[:3] {
			failed := b.NewBlock()
			b.If(b.Do(ir.OpNe, ir.Bool, b.Load(ir.Ptr, subject), irtest.Null), func() {
				number := b.Load(ir.I32, b.Load(ir.Ptr, subject))
				if changed && i == 0 {
					b.Store(object, irtest.Live(classes[2]))
				}
				b.If(b.With(irtest.Query("is", map[types.Type]ir.Value{class: i32(1)}), ir.OpTest, ir.Bool, number), func() { b.Return(i32(i + 1)) })
				b.Jump(failed)
			})
			b.Jump(failed)
			b.Block = failed
		}
		b.Return(i32(9))
		want, switches := "[1 2 3 9]", 1
		if changed {
			want, switches = "[1 3 3 3]", 0
		}
		if got := results(t, b.Func, classes); got != want || len(irtest.Find(b.Func, ir.OpSwitch)) != switches {
			t.Errorf("changed %v: got %s with %d switches", changed, got, len(irtest.Find(b.Func, ir.OpSwitch)))
		}
	}
}
