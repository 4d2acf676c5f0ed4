package backend_test

import (
	"strings"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// endFinder has two functions that optimizers rewrite to use strlen: a call of strchr, and a loop.
func endFinder() *ir.Program {
	b := newBuilder(target.Host())
	strchr := b.declareC("strchr", ir.Extern, callable(types.Str, types.Str, types.Int32))
	f := b.declareC("by_call", ir.Export, callable(types.Str, types.Str))
	b.end(ir.OpReturn, b.call(strchr, f.Params[0], i32(0)))

	f = b.declareC("by_loop", ir.Export, callable(types.Int64, types.Str))
	count, test, step, done := f.NewSlot(8, 8), f.NewBlock(), f.NewBlock(), f.NewBlock()
	b.store(count, ir.Const{Of: ir.I64})
	b.end(ir.OpJump, nil, test)
	b.block = test
	n := b.load(ir.I64, count)
	letter := b.load(ir.I8, b.add(ir.OpOffset, ir.Ptr, f.Params[0], n))
	b.end(ir.OpBranch, b.add(ir.OpEq, ir.Bool, letter, ir.Const{Of: ir.I8}), done, step)
	b.block = step
	b.store(count, b.add(ir.OpAdd, ir.I64, n, ir.Const{Of: ir.I64, Bits: 1}))
	b.end(ir.OpJump, nil, test)
	b.block = done
	b.end(ir.OpReturn, n)
	return b.Program
}

func TestOnlyHostedCodeGainsCalls(t *testing.T) {
	needX86Linux(t)
	for _, r := range []route{llvmRelease, gccRelease} {
		for _, freestanding := range []bool{false, true} {
			p := endFinder()
			p.Freestanding = freestanding
			if text := run(t, "cat", r.compile(t, p, "-S")); strings.Contains(text, "strlen") == freestanding {
				t.Errorf("%s, freestanding %v:\n%s", r.name, freestanding, text)
			}
		}
	}
}
