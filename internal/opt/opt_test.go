package opt_test

import (
	"fmt"
	"testing"

	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/opt"
	"github.com/viper/viper/internal/types"
)

var i32 = irtest.I32

func newClasses(n int) (classes []*types.Record) {
	for i := range n {
		classes = append(classes, irtest.Class(fmt.Sprint("C", i)))
	}
	return classes
}

func linkForRelease(p *ir.Program) {
	linker := link.New(p, link.Reach(p, nil))
	opt.New(linker.Answers, opt.Config{Reinterpreted: map[types.Type]bool{}}).Run(linker.Bodies()...)
	linker.Close()
}

// results links f for release, and returns what it gives for the number of each class, and then for any further numbers.
func results(t *testing.T, f *ir.Func, classes []*types.Record, further ...uint64) string {
	t.Helper()
	p := irtest.Program()
	for _, class := range classes {
		p.Roots = append(p.Roots, irtest.Returning(class.Name, irtest.Live(class)))
	}
	p.Roots = append(p.Roots, f)
	linkForRelease(p)
	if err := ir.Verify(p); err != nil {
		t.Fatal(err)
	}
	m := comptime.New(p.Target, p.Files, comptime.Limits{})
	call := func(f *ir.Func, args ...uint64) uint64 {
		result, err := m.Call(f, args...)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	var got []uint64
	for i := range classes {
		got = append(got, call(f, call(p.Roots[i].(*ir.Func))))
	}
	for _, number := range further {
		got = append(got, call(f, number))
	}
	return fmt.Sprint(got)
}
