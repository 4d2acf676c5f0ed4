package link_test

import (
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
)

func TestLargeProgramsKeepOneOfEachInstance(t *testing.T) {
	instance := func(name string, result int) *ir.Func {
		inner := irtest.Returning(name+".inner", i32(result))
		outer := irtest.New(name, ir.I32)
		outer.Return(outer.Call(inner))
		inner.Library, outer.Library = true, true
		return outer.Func
	}
	callees := []*ir.Func{instance("b", 1), instance("a", 1), instance("other", 2), irtest.Returning("users", i32(1))}
	main := irtest.New("main", ir.I32)
	total := ir.Value(i32(0))
	for _, callee := range callees {
		total = main.Do(ir.OpAdd, ir.I32, total, main.Call(callee))
	}
	for range 40_000 {
		total = main.Do(ir.OpAdd, ir.I32, total, i32(1))
	}
	main.Return(total)

	p := irtest.Program(main.Func)
	if got := linked(t, p, false)(main.Func); got != 40_005 {
		t.Errorf("main gives %d, want 40005", got)
	}
	wantNames(t, p.Funcs, "a a.inner main other other.inner users")
}
