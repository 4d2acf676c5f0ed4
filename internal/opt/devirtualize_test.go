package opt_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/types"
)

func countCalls(f *ir.Func) (direct, indirect int) {
	for _, call := range irtest.Find(f, ir.OpCall) {
		if _, ok := call.Args[0].(*ir.Func); ok {
			direct++
		} else {
			indirect++
		}
	}
	return direct, indirect
}

func upTo(n int) (list []int) {
	for i := range n {
		list = append(list, i+1)
	}
	return list
}

func TestFewTargetsBecomeDirectCalls(t *testing.T) {
	for _, c := range []struct {
		methods          []int // of each class
		large            bool
		direct, indirect int // for each of the two dispatches
	}{
		{[]int{1, 1, 1}, true, 1, 0},
		{[]int{1, 2}, true, 2, 0},
		{[]int{1, 1, 1, 2, 2, 3, 3, 3, 1}, true, 3, 0},
		{upTo(8), true, 8, 0},
		{upTo(9), true, 0, 1},
		{slices.Repeat(upTo(2), 5), true, 0, 1},
		{slices.Repeat(upTo(2), 5), false, 2, 0},
		{upTo(32), false, 32, 0},
		{upTo(33), false, 0, 1},
	} {
		classes, answers, methods := newClasses(len(c.methods)), map[types.Type]ir.Value{}, map[int]*ir.Func{}
		var want []int
		for i, n := range c.methods {
			if methods[n] == nil {
				b := irtest.New(fmt.Sprint("m", n), ir.I32, ir.I32)
				if c.large {
					b.Call(irtest.Returning(fmt.Sprint("helper", n), i32(0)))
				}
				b.Return(b.Do(ir.OpMul, ir.I32, b.Params[0], i32(n)))
				methods[n] = b.Func
			}
			answers[classes[i]], want = methods[n], append(want, 10*n*n)
		}
		q, b := irtest.Query("m", answers), irtest.New("f", ir.I32, ir.I32)
		once := b.With(q, ir.OpDispatch, ir.I32, b.Params[0], i32(10))
		b.Return(b.With(q, ir.OpDispatch, ir.I32, b.Params[0], once))
		if got := results(t, b.Func, classes); got != fmt.Sprint(want) {
			t.Errorf("%v: got %s, want %v", c.methods, got, want)
		}
		if direct, indirect := countCalls(b.Func); direct != 2*c.direct || indirect != 2*c.indirect {
			t.Errorf("%v: %d direct and %d indirect calls", c.methods, direct, indirect)
		}
	}
}

func TestOnlyTheArmThatRaisesIsTested(t *testing.T) {
	quiet, raises := irtest.New("quiet", ir.Void), irtest.New("raises", ir.Void)
	quiet.Return()
	raises.Raise(irtest.Text("error"))
	classes := newClasses(2)
	q := irtest.Query("m", map[types.Type]ir.Value{classes[0]: quiet.Func, classes[1]: raises.Func})
	b := irtest.New("f", ir.I32, ir.I32)
	b.With(q, ir.OpDispatch, ir.Void, b.Params[0]).Targets = []*ir.Block{b.Aside(func() { b.Return(i32(2)) })}
	b.Return(i32(1))
	if got := results(t, b.Func, classes); got != "[1 2]" {
		t.Errorf("got %s", got)
	}
	if branches := len(irtest.Find(b.Func, ir.OpBranch)); branches != 2 || len(quiet.Params) != 0 {
		t.Errorf("%d branches, and quiet takes %d parameters", branches, len(quiet.Params))
	}
}
