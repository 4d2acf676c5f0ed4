package backend_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

func (b *builder) load(of ir.Class, address ir.Value) *ir.Instr { return b.add(ir.OpLoad, of, address) }

func (b *builder) widen(v ir.Value) ir.Value { return b.add(ir.OpZeroExt, ir.I32, v) }

// memoryProgram does what C leaves undefined: it puns, overlaps, misaligns and steps away from null.
func memoryProgram(machine *target.Target) (*ir.Program, string) {
	b := newBuilder(machine)
	pun := b.declare("pun", ir.Internal, ir.I32, ir.Ptr, ir.Ptr)
	pun.NoInline = true
	b.add(ir.OpStore, ir.Void, pun.Params[0], i32(1)).Align = 4
	b.add(ir.OpStore, ir.Void, pun.Params[1], ir.Const{Of: ir.F32, Bits: 0x3f800000}).Align = 4
	read := b.load(ir.I32, pun.Params[0])
	read.Align = 4
	b.end(ir.OpReturn, read)

	b.main()
	buffer, flag := b.f.NewSlot(64, 8), b.f.NewSlot(1, 1)
	b.print("%x\n", b.call(pun, buffer, buffer))
	for _, size := range []uint64{0, 15, 40} {
		b.add(ir.OpZero, ir.Void, buffer, i32(64))
		b.add(ir.OpCopy, ir.Void, buffer, b.text("abcdefghijklmnopqrstuvwxyz0123456789ABCD"), i32(size))
		b.add(ir.OpCopy, ir.Void, b.at(buffer, 3), buffer, i32(size))
		b.print("[%s]\n", buffer)
	}
	b.add(ir.OpCopy, ir.Void, b.at(buffer, 9), b.at(buffer, 8), i32(3))
	b.print("%.13s\n", buffer)
	b.add(ir.OpZero, ir.Void, b.at(buffer, 5), i32(3))
	b.print("%llx\n", b.load(ir.I64, b.at(b.at(buffer, 100), -99)))
	b.store(flag, ir.Const{Of: ir.I8, Bits: 2})
	b.print("%d\n", b.widen(b.load(ir.Bool, flag)))
	b.print("%d\n", b.widen(b.add(ir.OpEq, ir.Bool, b.at(b.at(ir.Const{Of: ir.Ptr}, 8), -8), ir.Const{Of: ir.Ptr})))

	variable := b.f.NewSlot(4, 4)
	b.store(variable, i32(1))
	before := b.load(ir.I32, variable)
	b.store(variable, i32(2))
	b.print("%d %d\n", before, b.load(ir.I32, variable))
	b.end(ir.OpReturn, i32(0))
	return b.Program, "3f800000\n[]\n[abcabcdefghijklmno]\n[abcabcdefghijklmnopqrstuvwxyz0123456789ABCD]\nabcabcdeffghj\n6600000062616362\n1\n1\n1 2\n"
}

// controlProgram lists its blocks out of order, so that a value is used in the text before it is defined.
func controlProgram(machine *target.Target) (*ir.Program, string) {
	b := newBuilder(machine)
	b.main()
	f := b.f
	step, done, high, other, _, head := f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()
	counter := f.NewSlot(1, 1)
	b.store(counter, ir.Const{Of: ir.I8, Bits: 253})
	b.end(ir.OpJump, nil, head)
	b.block = head
	n := b.load(ir.I8, counter)
	b.end(ir.OpSwitch, n, other, high, high, step).Aux = []uint64{255, 254, 0}
	b.block = high
	b.print("high ")
	b.end(ir.OpBranch, ir.Const{Of: ir.Bool, Bits: 1}, step, step)
	b.block = other
	b.end(ir.OpBranch, b.add(ir.OpNe, ir.Bool, n, ir.Const{Of: ir.I8, Bits: 2}), step, done).Aux = ir.Likely{}
	b.block = step
	b.print("%d\n", b.widen(n))
	b.store(counter, b.add(ir.OpAdd, ir.I8, n, ir.Const{Of: ir.I8, Bits: 1}))
	b.end(ir.OpJump, nil, head)
	b.block = done
	b.end(ir.OpReturn, i32(0))
	return b.Program, "253\nhigh 254\nhigh 255\n0\n1\n"
}

const awkward = "??/ \"quoted\" \\ */ é\x017 $%"

// symbolProgram uses every attribute, names that clash with C's, and one symbol under several types.
func symbolProgram(machine *target.Target) (*ir.Program, string) {
	b := newBuilder(machine)
	says := func(name, text string, a ir.Attributes) *ir.Func {
		f := b.declare(name, ir.Internal, ir.Void)
		f.Attributes = a
		b.print("%s\n", b.text(text))
		b.end(ir.OpReturn, nil)
		return f
	}
	b.Init, b.Fini = says("llvm.init", "loaded", ir.Attributes{}), says("printf", "unloaded", ir.Attributes{Cold: true})
	odd := says("memcpy\n@"+awkward, awkward, ir.Attributes{Section: "odd_code", Used: true, Inline: true})

	again := b.declare("int", ir.Internal, ir.I32, ir.I32)
	again.AlwaysInline = true
	more, stop := again.NewBlock(), again.NewBlock()
	b.end(ir.OpBranch, b.add(ir.OpEq, ir.Bool, again.Params[0], i32(0)), stop, more)
	b.block = more
	b.end(ir.OpReturn, b.add(ir.OpAdd, ir.I32, again.Params[0], b.call(again, b.add(ir.OpSub, ir.I32, again.Params[0], i32(1)))))
	b.block = stop
	b.end(ir.OpReturn, i32(0))

	own := b.declareC("own", ir.Export, callable(types.Int8, types.Int8))
	own.Weak = true
	b.end(ir.OpReturn, b.add(ir.OpNeg, ir.I8, own.Params[0]))
	notLibc := b.declareC("toascii", ir.Export, callable(types.Int32, types.Int32))
	b.end(ir.OpReturn, i32(77))
	ownAgain := b.declareC("own", ir.Extern, callable(types.Uint8, types.Uint8))
	abs := b.declareC("abs", ir.Extern, callable(types.Int32, types.Int32))
	absAgain := b.declareC("abs", ir.Extern, callable(types.Uint32, types.Int8))
	exit := b.declareC("exit", ir.Extern, callable(types.Void, types.Int32))
	absent := b.declareC("absent", ir.Extern, callable(types.Void))
	exit.NoReturn, absent.Weak = true, true

	size := machine.PointerSize
	table := b.global(&ir.Global{Name: "table", Size: 1000, Align: 64, Constant: true, Data: []byte{7}})
	table.Relocs = []ir.Reloc{{Offset: 1, Value: odd}, {Offset: 1 + size, Value: b.text("skipped"), Addend: 4}, {Offset: 500, Value: table}}
	b.global(&ir.Global{Name: "fixed", Size: 4, Align: 4, Constant: true, Attributes: ir.Attributes{Section: "shared", Used: true}})
	counter := b.global(&ir.Global{Name: "counter", Linkage: ir.Export, Size: 4, Align: 4, Attributes: ir.Attributes{Section: "shared"}})
	alias := b.global(&ir.Global{Name: "counter", Linkage: ir.Extern, Size: 4, Align: 4})
	b.global(&ir.Global{Name: "nothing", Align: 1})

	b.main()
	b.add(ir.OpCall, ir.Void, b.load(ir.Ptr, b.at(table, 1)))
	b.print("%s %d %d\n", b.load(ir.Ptr, b.at(table, 1+size)), b.widen(b.load(ir.I8, b.load(ir.Ptr, b.at(table, 500)))), b.load(ir.I32, b.at(table, 996)))
	b.store(counter, i32(1))
	b.store(alias, b.call(again, i32(4)))
	b.print("%d %d\n", b.load(ir.I32, counter), b.widen(b.call(ownAgain, ir.Const{Of: ir.I8, Bits: 1})))
	b.print("%d %d\n", b.call(abs, i32(0xfffffffe)), b.call(absAgain, ir.Const{Of: ir.I8, Bits: 3}))
	b.print("%d %d %g\n", b.widen(b.add(ir.OpEq, ir.Bool, abs, absAgain)), b.widen(b.add(ir.OpEq, ir.Bool, absent, ir.Const{Of: ir.Ptr})),
		ir.Const{Of: ir.F64, Bits: floatBits(ir.F64, -1.5)})
	b.print("%d\n", b.call(notLibc, i32(1)))
	b.call(exit, i32(0))
	b.end(ir.OpUnreachable, nil)
	return b.Program, "loaded\n" + awkward + "\nped 7 0\n10 255\n2 3\n1 1 -1.5\n77\nunloaded\n"
}

var programs = map[string]func(*target.Target) (*ir.Program, string){
	"memory": memoryProgram, "control": controlProgram, "symbols": symbolProgram,
}

func TestPrograms(t *testing.T) {
	needX86Linux(t)
	for name, build := range programs {
		t.Run(name, func(t *testing.T) {
			p, want := build(target.Host())
			expect(t, p, want)
		})
	}
}

func TestEveryTargetCompiles(t *testing.T) {
	for _, machine := range target.All() {
		t.Run(machine.Triple, func(t *testing.T) {
			t.Parallel()
			symbols, _ := symbolProgram(machine)
			memory, _ := memoryProgram(machine)
			for _, p := range []*ir.Program{symbols, memory, newCrossings(t, machine, 1, 20).Program, newDebuggee(t, machine)} {
				for _, r := range []route{llvmDebug, {compiler: "clang-19", flags: strict}} {
					if first := r.text(t, p); r.text(t, p) != first {
						t.Error("two runs gave different text")
					}
					r.compile(t, p, "-c", "--target="+machine.Triple)
				}
			}
		})
	}
}

func TestAssembly(t *testing.T) {
	needX86Linux(t)
	b := newBuilder(target.Host())
	b.main()
	operands := func(of ir.Class, constraints ...string) (list []ir.AsmOperand) {
		for _, constraint := range constraints {
			list = append(list, ir.AsmOperand{Constraint: constraint, Of: of})
		}
		return list
	}
	x, y, z, zero := b.f.NewSlot(4, 4), b.f.NewSlot(4, 4), b.f.NewSlot(4, 4), b.f.NewSlot(1, 1)
	b.store(y, i32(100))
	b.store(z, i32(1000))
	b.add(ir.OpAsm, ir.Void, x, y, z, i32(5), i32(20), i32(300)).Aux = &ir.Asm{
		Template: "movl $1, %%edx\n\tmovl %ecx, %0; addl %edx, %k0; jmp over%=; over%=: {addl %4, %1|add %1, %4}; addl %0, %2; addl %5, %1",
		Outputs:  operands(ir.I32, "=&a", "+&r", "+m"), Inputs: operands(ir.I32, "c", "i", "m"), Clobbers: []string{"%rdx", "cc", "memory"},
	}
	b.add(ir.OpAsm, ir.Void, zero, i32(0)).Aux = &ir.Asm{Template: "testl %1, %1", Outputs: operands(ir.Bool, "=@ccz"), Inputs: operands(ir.I32, "r")}
	b.add(ir.OpAsm, ir.Void).Aux = &ir.Asm{Template: "nop"}
	b.print("%d %d %d %d\n", b.load(ir.I32, x), b.load(ir.I32, y), b.load(ir.I32, z), b.widen(b.load(ir.Bool, zero)))
	b.end(ir.OpReturn, i32(0))
	expect(t, b.Program, "6 420 1006 1\n")
}

func TestVolatileAccessesStay(t *testing.T) {
	needX86Linux(t)
	b := newBuilder(target.Host())
	register := ir.Const{Of: ir.Ptr, Bits: 123456}
	b.declare("poke", ir.Export, ir.Void)
	for _, i := range []*ir.Instr{
		b.add(ir.OpStore, ir.Void, register, i32(1)), b.add(ir.OpStore, ir.Void, register, i32(1)), b.load(ir.I32, register),
	} {
		i.Volatile, i.Align = true, 4
	}
	b.end(ir.OpReturn, nil)
	for _, r := range []route{llvmRelease, gccRelease, clangC} {
		if text := run(t, "cat", r.compile(t, b.Program, "-S")); strings.Count(text, "123456") != 3 {
			t.Errorf("%s lost an access:\n%s", r.name, text)
		}
	}
}

func record(t *testing.T, machine *target.Target, r *types.Record, name string, fields ...*types.Field) *types.Record {
	r.Name, r.Module, r.Fields = name, "shapes", fields
	if err := layout.Place(machine, r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLLVMText(t *testing.T) {
	b := newBuilder(target.Host())
	point := record(t, b.Target, &types.Record{}, "Point", &types.Field{Type: types.Int32}, &types.Field{Type: types.Int32})
	packed := record(t, b.Target, &types.Record{Packed: true}, "Tight", &types.Field{Type: types.Int8}, &types.Field{Type: point})
	f := b.declare("shapes.get", ir.Internal, ir.I8, ir.Ptr, ir.Ptr)
	f.Params[0].Role, f.Params[1].Role, f.Params[1].Type = ir.ResultSlot, ir.Receiver, types.Pointer{Elem: packed}
	f.NewSlot(8, 4).Type = point
	yes, no := f.NewBlock(), f.NewBlock()
	b.end(ir.OpBranch, b.load(ir.Bool, f.Params[1]), yes, no).Aux = ir.Likely{}
	b.block = yes
	b.end(ir.OpReturn, b.load(ir.I8, b.at(b.text("ab"), 1)))
	b.block = no
	b.end(ir.OpUnreachable, nil)
	text := llvmRelease.text(t, b.Program)
	missing := slices.DeleteFunc([]string{
		`.Point" = type { i32, i32 }`, `.Tight" = type <{ i8, %"`, `alloca %"`, "define internal i8 @shapes.get(ptr noalias %p0, ptr nonnull %p1)",
		"nounwind", "private unnamed_addr constant", "!invariant.load", "branch_weights",
	}, func(want string) bool { return strings.Contains(text, want) })
	if len(missing) > 0 {
		t.Errorf("%q missing from\n%s", missing, text)
	}
}
