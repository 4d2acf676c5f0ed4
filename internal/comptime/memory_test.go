package comptime

import (
	"fmt"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/source"
)

// sized builds code for one size of pointer.
type sized struct {
	*irtest.Builder
	word ir.Class
}

func (b sized) size(n int64) ir.Value {
	return choose(b.word == ir.I32, i32(int(n)), i64(n))
}

func (b sized) at(address ir.Value, offset int64) ir.Value {
	return b.Do(ir.OpOffset, ir.Ptr, address, b.size(offset))
}

func (b sized) malloc(n int64) ir.Value { return b.C("malloc", ir.Ptr, b.size(n)) }

func (b sized) freed() ir.Value {
	p := b.malloc(8)
	b.C("free", ir.Void, p)
	b.malloc(8)
	return p
}

func eachPointerSize(t *testing.T, test func(t *testing.T, m *Machine, word ir.Class)) {
	for _, size := range []int64{4, 8} {
		t.Run(fmt.Sprint(size), func(t *testing.T) { test(t, New(irtest.Target(size), &source.Set{}, Limits{}), ir.IntClass(size)) })
	}
}

func TestBadAccesses(t *testing.T) {
	leaks := irtest.New("leaks", ir.Ptr)
	leaks.Return(leaks.Variable(i32(1)))
	leaks.Slots[0].Name = "x"
	cases := map[string]func(b sized){
		"read of 4 bytes at offset 7 is outside an allocation, which has 10 bytes": func(b sized) { b.Load(ir.I32, b.at(b.malloc(10), 7)) },
		"write of 1 byte at offset -1 is outside":                                  func(b sized) { b.Store(b.at(b.malloc(10), -1), ir.Const{Of: ir.I8}) },
		"write of 8 bytes at offset 0 is outside a temporary":                      func(b sized) { b.Store(b.NewSlot(4, 4), i64(0)) },
		"read of 9 bytes at offset 0 is outside a constant": func(b sized) {
			b.Do(ir.OpCopy, ir.Void, b.malloc(9), text("short"), b.size(9))
		},
		"read through a null pointer":                       func(b sized) { b.Load(ir.I16, b.at(irtest.Null, 24)) },
		"call through a null pointer":                       func(b sized) { b.Do(ir.OpCall, ir.Void, irtest.Null) },
		"where there is no function":                        func(b sized) { b.Do(ir.OpCall, ir.Void, text("data")) },
		"where there is no object":                          func(b sized) { b.Load(ir.I8, b.at(irtest.Null, -8)) },
		"read of the code of 'leaks'":                       func(b sized) { b.Load(ir.I8, leaks.Func) },
		"read of memory that was freed":                     func(b sized) { b.Load(ir.I8, b.freed()) },
		"already freed":                                     func(b sized) { b.C("free", ir.Void, b.freed()) },
		"that malloc did not give":                          func(b sized) { b.C("free", ir.Void, b.at(b.malloc(8), 1)) },
		"read of the local 'x' after its function returned": func(b sized) { b.Load(ir.I32, b.Call(leaks.Func)) },
		"write to a constant":                               func(b sized) { b.Store(text("constant"), i32(0)) },
		"text runs past the end":                            func(b sized) { b.C("strlen", b.word, b.Variable(i64(-1))) },
		"write of 6 bytes":                                  func(b sized) { b.C("strcpy", ir.Ptr, b.malloc(5), text("hello")) },
	}
	eachPointerSize(t, func(t *testing.T, m *Machine, word ir.Class) {
		for want, body := range cases {
			mustFail(t, m, procedure("f", func(b *irtest.Builder) { body(sized{b, word}) }), want)
		}
	})
}

func TestAddressesAreIntegers(t *testing.T) {
	eachPointerSize(t, func(t *testing.T, m *Machine, word ir.Class) {
		b := sized{irtest.New("f", ir.I32), word}
		p, hiding := b.C("aligned_alloc", ir.Ptr, b.size(4096), b.size(8)), b.malloc(8)
		b.Store(b.at(p, 4), i32(77))
		b.Store(hiding, b.Do(ir.OpXor, word, b.Do(ir.OpBitcast, word, p), b.size(-1)))
		moved := b.C("realloc", ir.Ptr, hiding, b.size(1<<20))
		bits := b.Do(ir.OpXor, word, b.Load(word, moved), b.size(-1))
		aligned := b.Do(ir.OpAnd, word, b.Do(ir.OpAdd, word, bits, b.size(4095)), b.size(-4096))
		b.Return(b.Load(ir.I32, b.at(b.at(b.Do(ir.OpBitcast, ir.Ptr, aligned), -1000), 1004)))
		if got := mustCall(t, m, b.Func); got != 77 {
			t.Errorf("got %d", got)
		}
	})
}

func TestAddressesAreUsedAgain(t *testing.T) {
	eachPointerSize(t, func(t *testing.T, m *Machine, word ir.Class) {
		mustCall(t, m, procedure("f", func(builder *irtest.Builder) {
			b := sized{builder, word}
			b.Loop(i32(10*quarantine), func(ir.Value) { b.C("free", ir.Void, b.malloc(8)) })
			b.Loop(i32(100), func(ir.Value) { b.C("free", ir.Void, b.malloc(3<<20)) })
		}))
		for _, r := range m.regions {
			if len(r.cells) > 2*quarantine {
				t.Errorf("a region has %d cells", len(r.cells))
			}
		}
	})
}

func TestLocalsOfEachFrameAreDistinct(t *testing.T) {
	// Each frame checks that its local starts zeroed, and survives the calls below it.
	b := irtest.New("sum", ir.I32, ir.I32)
	cell := b.Do(ir.OpOffset, ir.Ptr, b.NewSlot(1000, 4), i64(996))
	b.If(b.Do(ir.OpEq, ir.Bool, b.Params[0], i32(0)), func() { b.Return(b.Load(ir.I32, cell)) })
	b.Store(cell, b.Do(ir.OpAdd, ir.I32, b.Load(ir.I32, cell), b.Params[0]))
	below := func() ir.Value { return b.Call(b.Func, b.Do(ir.OpSub, ir.I32, b.Params[0], i32(1))) }
	b.Return(b.Do(ir.OpAdd, ir.I32, b.Do(ir.OpSub, ir.I32, below(), below()), b.Load(ir.I32, cell)))
	if got := mustCall(t, newMachine(Limits{}), b.Func, 15); got != 15 {
		t.Errorf("got %d", got)
	}
}

func TestMemoryFromOutside(t *testing.T) {
	eachPointerSize(t, func(t *testing.T, m *Machine, word ir.Class) {
		name, answer := text("a name"), irtest.Returning("answer", i32(42))
		table := &ir.Global{Name: "table", Size: 24, Align: 8}
		table.Relocs = []ir.Reloc{{Offset: 0, Value: table}, {Offset: 8, Value: name, Addend: 2}, {Offset: 16, Value: answer}}
		b := sized{irtest.New("f", ir.Ptr, ir.Ptr), word}
		b.Store(b.Params[0], b.Do(ir.OpCall, ir.I32, b.Load(ir.Ptr, b.at(b.Load(ir.Ptr, table), 16))))
		b.Return(b.Load(ir.Ptr, b.at(table, 8)))

		result, err := m.Alloc(4, 4)
		if err != nil {
			t.Fatal(err)
		}
		inName := mustCall(t, m, b.Func, result)
		if got := fmt.Sprint(m.Read(result, 4)); got != "[42 0 0 0] <nil>" {
			t.Error(got)
		}
		if got, err := m.Text(inName); got != "name" || err != nil {
			t.Error(got, err)
		}
		if symbol, offset := m.Symbol(inName); symbol != name || offset != 2 {
			t.Error(symbol, offset)
		}
		if address, err := m.Address(name); address != inName-2 || err != nil {
			t.Error(address, err)
		}
		if symbol, _ := m.Symbol(result); symbol != nil {
			t.Error("an allocation is a symbol")
		}
		if _, err := m.Read(result, 5); err == nil || m.Write(inName, []byte{1}) == nil {
			t.Error("a bad access from outside succeeded")
		}
	})
}
