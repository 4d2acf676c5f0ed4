package link

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// This file keeps a frame as it is written where that matters: for alloca, for functions that return twice, and when large.

// isAlloca reports whether an instruction calls alloca, which no library defines.
func isAlloca(in *ir.Instr) bool {
	if !ir.IsAlloca(externName(in)) || len(in.Args) != 2 {
		return false
	}
	return in.Of == ir.Ptr && in.Args[1].Class().IsInteger()
}

// protectFrame keeps optimizers away from a closed function's frame, where they would change its meaning.
func (c *closer) protectFrame() {
	allocates := false
	for in := range c.f.Instrs {
		allocates = allocates || in.Op == ir.OpAlloca
	}
	resumes := c.f.MayResume()
	if allocates || resumes {
		c.f.NoInline, c.f.Inline, c.f.AlwaysInline = true, false, false
	}
	if resumes {
		c.pinSlots()
	}
	size := int64(0)
	for _, s := range c.f.Slots {
		size += s.Size
	}
	if size > largeFrame && !c.f.AlwaysInline {
		c.f.NoInline = true
	}
}

// largeFrame is the size from which a frame must not become part of its caller's. That could overflow the stack
// without the call being made, or before the program has started to watch for it.
const largeFrame = 256 << 10

// pinSlots keeps every slot in memory, by showing its address to assembly that does nothing. A longjmp restores
// registers to what they were at the setjmp. C leaves it to the programmer to write volatile, but nobody can write
// that on a list's pointer or on the flag that says whether to destroy it.
func (c *closer) pinSlots() {
	var pins []*ir.Instr
	for _, s := range c.f.Slots {
		pin := c.f.NewInstr(ir.OpAsm, ir.Void, c.f.Pos, s)
		pin.Aux = ir.Reveal
		pins = append(pins, pin)
	}
	entry := c.f.Blocks[0]
	entry.Instrs = slices.Concat(pins, entry.Instrs)
}
