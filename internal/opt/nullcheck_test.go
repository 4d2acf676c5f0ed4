package opt_test

import (
	"slices"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/opt"
)

func TestNullChecks(t *testing.T) {
	var b *irtest.Builder
	var self, other ir.Value
	member := func(of ir.Value, offset int64) ir.Value { return b.Do(ir.OpOffset, ir.Ptr, of, irtest.I64(offset)) }
	indexed := func(checked bool) ir.Value {
		i := b.Load(ir.I64, self)
		if checked {
			b.Do(ir.OpCheck, ir.Void, b.Do(ir.OpULt, ir.Bool, i, irtest.I64(9)), irtest.Extern("_runtime.fail_index"))
		}
		return b.Do(ir.OpOffset, ir.Ptr, other, b.Do(ir.OpMul, ir.I64, i, irtest.I64(4)))
	}
	// variable loads a variable that holds self, and then does something to it.
	variable := func(later func(s *ir.Slot)) func() ir.Value {
		return func() ir.Value {
			s := b.Variable(self)
			loaded := b.Load(ir.Ptr, s)
			later(s)
			return loaded
		}
	}
	for _, c := range []struct {
		name    string
		address func() ir.Value
		kept    bool
	}{
		{"self", func() ir.Value { return self }, false},
		{"a member of self", func() ir.Value { return member(member(self, 8), 16) }, false},
		{"a variable that advances", variable(func(s *ir.Slot) { b.Store(s, member(b.Load(ir.Ptr, s), 8)) }), false},
		{"a parameter", func() ir.Value { return other }, true},
		{"a member of a parameter", func() ir.Value { return member(other, 8) }, false},
		{"the first member of a parameter", func() ir.Value { return member(other, 0) }, true},
		{"a member that is looked up", func() ir.Value { return b.With(ir.Member{}, ir.OpOffset, ir.Ptr, other, b.Load(ir.I64, self)) }, false},
		{"an element", func() ir.Value {
			return b.Call(&ir.Func{Attributes: ir.Attributes{Role: ir.RoleElement}, Library: true, Result: ir.Ptr})
		}, false},
		{"what the library finds", func() ir.Value {
			return b.Call(&ir.Func{Attributes: ir.Attributes{Role: ir.RoleLookup}, Library: true, Result: ir.Ptr})
		}, true},
		{"what a user's method gives", func() ir.Value { return b.Call(&ir.Func{Display: "Grid.__at__", Result: ir.Ptr}) }, true},
		{"an element within bounds", func() ir.Value { return indexed(true) }, false},
		{"an unchecked element", func() ir.Value { return indexed(false) }, true},
		{"a result that is storage", func() ir.Value { return b.Call(irtest.Returning("g", irtest.Text("a"))) }, false},
		{"a result that is null", func() ir.Value { return b.Call(irtest.Returning("g", irtest.Null)) }, true},
		{"before self", func() ir.Value { return member(self, -8) }, true},
		{"what self holds", func() ir.Value { return b.Load(ir.Ptr, self) }, true},
		{"a weak symbol", func() ir.Value { return &ir.Global{Attributes: ir.Attributes{Weak: true}} }, true},
		{"set to null", variable(func(s *ir.Slot) { b.Store(s, irtest.Null) }), true},
		{"set to an integer", variable(func(s *ir.Slot) { b.Store(s, irtest.I64(0)) }), true},
		{"set from another variable", variable(func(s *ir.Slot) { b.Store(s, b.Load(ir.Ptr, b.Variable(other))) }), true},
		{"zeroed", variable(func(s *ir.Slot) { b.Do(ir.OpZero, ir.Void, s, irtest.I64(8)) }), true},
		{"its address is stored", variable(func(s *ir.Slot) { b.Variable(s) }), true},
		{"its address is passed", variable(func(s *ir.Slot) { b.C("fill", ir.Void, s) }), true},
	} {
		b = irtest.New("f", ir.Void, ir.Ptr, ir.Ptr)
		b.Params[0].Role = ir.Receiver
		self, other = b.Params[0], b.Params[1]
		check := b.Do(ir.OpCheck, ir.Void, b.Do(ir.OpNe, ir.Bool, c.address(), irtest.Null), irtest.Extern("abort"))
		b.Return()
		opt.New(nil, opt.Config{Small: true}).Run(b.Func)
		if kept := slices.Contains(irtest.Find(b.Func, ir.OpCheck), check); kept != c.kept {
			t.Errorf("%s: the check is kept: %v, want %v", c.name, kept, c.kept)
		}
	}
}
