package ir

import "github.com/viper/viper/internal/types"

// ClassOf returns the class that carries a type: Ptr for an aggregate, which travels as its address.
func ClassOf(t types.Type) Class {
	b, ok := types.Underlying(t).(types.Basic)
	switch {
	case !ok || types.IsAddress(b):
		return Ptr
	case b == types.Bool:
		return Bool
	case b == types.Float32:
		return F32
	case b == types.Float64:
		return F64
	}
	return IntClass(int64(b.Bits() / 8))
}

// IntClass returns the integer class of a size in bytes, or Void if there is none.
func IntClass(size int64) Class {
	for c := I8; c <= I64; c++ {
		if c.Size(0) == size {
			return c
		}
	}
	return Void
}

// Size returns how many bytes the class takes in memory, given the size of a pointer.
func (c Class) Size(pointer int64) int64 {
	return [...]int64{Bool: 1, I8: 1, I16: 2, I32: 4, I64: 8, F32: 4, F64: 8, Ptr: pointer}[c]
}

// IsInteger reports whether c is one of I8 to I64.
func (c Class) IsInteger() bool { return c >= I8 && c <= I64 }

// IsFloat reports whether c is F32 or F64.
func (c Class) IsFloat() bool { return c == F32 || c == F64 }

// Signed returns an integer constant with its sign extended.
func (c Const) Signed() int64 {
	unused := 64 - 8*c.Of.Size(8)
	return int64(c.Bits) << unused >> unused
}

// Signature returns the C signature that an OpCall follows, or nil if it has Viper's convention.
func (i *Instr) Signature() *types.Callable {
	if f, ok := i.Args[0].(*Func); ok {
		return f.C
	}
	c, _ := i.Aux.(*types.Callable)
	return c
}

// Base looks through offsets for the value that an address is computed from. It also returns the sum of the offsets
// that are constants, in which a constant base counts.
func Base(address Value) (base Value, offset int64) {
	for {
		step, ok := address.(*Instr)
		if !ok || step.Op != OpOffset {
			break
		}
		if by, isConstant := step.Args[1].(Const); isConstant {
			offset += by.Signed()
		}
		address = step.Args[0]
	}
	if fixed, isConstant := address.(Const); isConstant {
		offset += fixed.Signed()
	}
	return address, offset
}

// Instrs visits every instruction of the function.
func (f *Func) Instrs(visit func(*Instr) bool) {
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if !visit(in) {
				return
			}
		}
	}
}

// Reachable returns the blocks that control can reach, in the order of Func.Blocks.
func (f *Func) Reachable() []*Block {
	if len(f.Blocks) <= 1 {
		return f.Blocks
	}
	seen := make([]bool, len(f.Blocks))
	seen[0] = true
	blocks := append(make([]*Block, 0, len(f.Blocks)), f.Blocks[0])
	for next := 0; next < len(blocks); next++ {
		for _, i := range blocks[next].Instrs {
			for _, to := range i.Targets {
				if f.hasBlock(to) && !seen[to.Index] {
					seen[to.Index] = true
					blocks = append(blocks, to)
				}
			}
		}
	}
	blocks = blocks[:0]
	for k, b := range f.Blocks {
		if seen[k] {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (f *Func) hasBlock(b *Block) bool { return b != nil && holds(f.Blocks, b.Index, b) }

func holds[T comparable](list []T, index int, item T) bool {
	return index >= 0 && index < len(list) && list[index] == item
}

// PruneBlocks deletes the blocks that control cannot reach, and keeps the order of the others.
func (f *Func) PruneBlocks() {
	for i, b := range f.Blocks {
		b.Index = i
	}
	f.Blocks = f.Reachable()
	for i, b := range f.Blocks {
		b.Index = i
	}
}

// Terminator returns the last instruction of a finished block.
func (b *Block) Terminator() *Instr { return b.Instrs[len(b.Instrs)-1] }

// Callee returns the function that an instruction calls by name, or nil.
func (i *Instr) Callee() *Func {
	if i.Op != OpCall {
		return nil
	}
	callee, _ := i.Args[0].(*Func)
	return callee
}
