// Package irtest builds open IR by hand, for the tests of the stages that take it.
package irtest

import (
	"fmt"
	"math"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Builder adds instructions to a function.
type Builder struct {
	*ir.Func
	Block *ir.Block  // where they go
	At    source.Pos // their position
}

// Null is the null pointer.
var Null = ir.Const{Of: ir.Ptr}

// I32 makes a constant.
func I32(n int) ir.Const { return ir.Const{Of: ir.I32, Bits: uint64(uint32(n))} }

// I64 makes a constant.
func I64(n int64) ir.Const { return ir.Const{Of: ir.I64, Bits: uint64(n)} }

// F64 makes a constant.
func F64(x float64) ir.Const { return ir.Const{Of: ir.F64, Bits: math.Float64bits(x)} }

// Live is the number of a type that has values.
func Live(t types.Type) ir.TypeID { return ir.TypeID{Type: t, Live: true} }

// Text makes a constant C string.
func Text(text string) *ir.Global {
	return &ir.Global{Name: "text " + text, Data: []byte(text), Size: int64(len(text)) + 1, Align: 1, Constant: true}
}

// Extern declares a C function. Calls of it are not checked against a signature.
func Extern(symbol string) *ir.Func { return &ir.Func{Name: symbol, Linkage: ir.Extern} }

// Class makes a virtual class. Its ancestors are in depth-first order, which is all that these stages need.
func Class(name string, bases ...*types.Record) *types.Record {
	class := &types.Record{Named: types.Named{Name: name}, Kind: types.Class, Virtual: true, Bases: bases}
	class.MRO = []*types.Record{class}
	for _, base := range bases {
		for _, ancestor := range base.MRO {
			if !slices.Contains(class.MRO, ancestor) {
				class.MRO = append(class.MRO, ancestor)
			}
		}
	}
	return class
}

// Query makes a query from its answers.
func Query(name string, answers map[types.Type]ir.Value) *ir.Query {
	return &ir.Query{Name: name, Answer: func(t types.Type) ir.Value { return answers[t] }}
}

// Target returns a target whose pointers have a size.
func Target(pointerSize int64) *target.Target {
	all := target.All()
	return all[slices.IndexFunc(all, func(t *target.Target) bool { return t.PointerSize == pointerSize && t.OS == "linux" })]
}

// Program makes a 64-bit program.
func Program(roots ...ir.Value) *ir.Program {
	return &ir.Program{Target: Target(8), Files: &source.Set{}, Roots: roots}
}

// New starts a function.
func New(name string, result ir.Class, params ...ir.Class) *Builder {
	f := &ir.Func{Name: name, Result: result}
	for i, of := range params {
		f.Params = append(f.Params, &ir.Param{Name: fmt.Sprint("p", i), Of: of, Index: i})
	}
	return &Builder{Func: f, Block: f.NewBlock()}
}

// Returning makes a function that only returns a value.
func Returning(name string, result ir.Value, params ...ir.Class) *ir.Func {
	b := New(name, result.Class(), params...)
	b.Return(result)
	return b.Func
}

// Do adds an instruction.
func (b *Builder) Do(op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	in := b.NewInstr(op, of, b.At, args...)
	b.Block.Instrs = append(b.Block.Instrs, in)
	return in
}

// With adds an instruction that has an Aux.
func (b *Builder) With(aux any, op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	in := b.Do(op, of, args...)
	in.Aux = aux
	return in
}

// Call adds a call that has no exception edge.
func (b *Builder) Call(f *ir.Func, args ...ir.Value) *ir.Instr {
	return b.Do(ir.OpCall, f.Result, append([]ir.Value{f}, args...)...)
}

// C adds a call of the C library.
func (b *Builder) C(symbol string, of ir.Class, args ...ir.Value) *ir.Instr {
	return b.Do(ir.OpCall, of, append([]ir.Value{Extern(symbol)}, args...)...)
}

// Variable makes a slot and stores its first value.
func (b *Builder) Variable(initial ir.Value) *ir.Slot {
	s := b.NewSlot(8, 8)
	b.Store(s, initial)
	return s
}

// Load adds a load.
func (b *Builder) Load(of ir.Class, address ir.Value) *ir.Instr { return b.Do(ir.OpLoad, of, address) }

// Store adds a store.
func (b *Builder) Store(address, value ir.Value) { b.Do(ir.OpStore, ir.Void, address, value) }

// Return ends the block.
func (b *Builder) Return(result ...ir.Value) { b.Do(ir.OpReturn, ir.Void, result...) }

// Jump ends the block.
func (b *Builder) Jump(to *ir.Block) { b.Do(ir.OpJump, ir.Void).Targets = []*ir.Block{to} }

// Aside builds a new block, and then goes on with the current one.
func (b *Builder) Aside(body func()) *ir.Block {
	current, aside := b.Block, b.NewBlock()
	b.Block = aside
	body()
	b.Block = current
	return aside
}

// If branches to a body, which must end its last block, and goes on where the condition fails.
func (b *Builder) If(condition ir.Value, body func()) {
	taken, next := b.Aside(body), b.NewBlock()
	b.Do(ir.OpBranch, ir.Void, condition).Targets = []*ir.Block{taken, next}
	b.Block = next
}

// Loop runs a body with an I32 that counts up to n.
func (b *Builder) Loop(n ir.Value, body func(i ir.Value)) {
	counter, head := b.Variable(I32(0)), b.NewBlock()
	b.Jump(head)
	b.Block = head
	b.If(b.Do(ir.OpLt, ir.Bool, b.Load(ir.I32, counter), n), func() {
		body(b.Load(ir.I32, counter))
		b.Store(counter, b.Do(ir.OpAdd, ir.I32, b.Load(ir.I32, counter), I32(1)))
		b.Jump(head)
	})
}

// Caught returns the slot that holds the function's exception.
func (b *Builder) Caught() *ir.Slot {
	if b.Exception == nil {
		b.Exception = b.NewSlot(8, 8)
	}
	return b.Exception
}

// Unwind makes a block that leaves the function with its exception.
func (b *Builder) Unwind() []*ir.Block {
	b.Caught()
	return []*ir.Block{b.Aside(func() { b.Do(ir.OpResume, ir.Void) })}
}

// Raise ends the block, and leaves the function with an exception.
func (b *Builder) Raise(exception ir.Value) {
	b.Do(ir.OpThrow, ir.Void, exception).Targets = b.Unwind()
}

// Find returns the instructions of a function that have an operation.
func Find(f *ir.Func, op ir.Op) (found []*ir.Instr) {
	for _, b := range f.Reachable() {
		for _, in := range b.Instrs {
			if in.Op == op {
				found = append(found, in)
			}
		}
	}
	return found
}
