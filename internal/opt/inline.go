package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// A back end inlines by itself, but too late for hoisting. So the small functions that index, such as a grid's
// get(row, column), are inlined into innermost loops here.

// maxAccessor is the most instructions in such a function, counting those that it inlines.
const maxAccessor = 100

func (o *Optimizer) inlineAccessors(f *ir.Func) {
	callsAccessor := func(b *ir.Block) bool { return slices.ContainsFunc(b.Instrs, o.isAccessorCall) }
	if !slices.ContainsFunc(f.Blocks, callsAccessor) {
		return
	}
	for _, loop := range f.InnermostLoops() {
		for work := inOrder(loop); len(work) > 0; work = work[1:] {
			if at := slices.IndexFunc(work[0].Instrs, o.isAccessorCall); at >= 0 {
				work = append(work, inline(f, work[0], at)...)
			}
		}
	}
}

func (o *Optimizer) isAccessorCall(in *ir.Instr) bool {
	callee := in.Callee()
	return callee != nil && len(in.Targets) == 0 && o.accessorSize(callee) > 0
}

// accessorSize returns the size of a function that is worth inlining, and otherwise 0.
func (o *Optimizer) accessorSize(f *ir.Func) int {
	size, isKnown := o.accessors[f]
	if isKnown {
		return size
	}
	o.accessors[f] = 0 // a recursive one is not
	if !canInline(f) {
		return 0
	}
	doesIndex := slices.ContainsFunc(f.Blocks, indexes)
	for in := range f.Instrs {
		size++
		if o.isAccessorCall(in) {
			size, doesIndex = size+o.accessors[in.Callee()], true
		}
	}
	if doesIndex && size <= maxAccessor {
		o.accessors[f] = size
	}
	return o.accessors[f]
}

// canInline takes only a function with one way out, and no loop, exception or frame of a special kind.
func canInline(f *ir.Func) bool {
	isSpecial := f.NoInline || f.Weak || f.Naked || f.C != nil || f.Section != "" || f.Role != ""
	if isSpecial || len(f.Blocks) == 0 || f.Values > 2*maxAccessor {
		return false
	}
	returns := 0
	for in := range f.Instrs {
		raises := in.Op == ir.OpThrow || in.Op == ir.OpResume || !in.Op.IsTerminator() && len(in.Targets) > 0
		if raises || resistsCopying(in) {
			return false
		}
		if in.Op == ir.OpReturn {
			returns++
		}
	}
	return returns == 1 && len(f.InnermostLoops()) == 0
}

// inline puts a copy of the callee in place of a call, and returns the new blocks.
func inline(f *ir.Func, b *ir.Block, at int) []*ir.Block {
	call := b.Instrs[at]
	callee := call.Callee()
	c := newCopier(f)
	for i, p := range callee.Params {
		c.values[p] = call.Args[i+1]
	}
	for _, s := range callee.Slots {
		slot := f.NewSlot(s.Size, s.Align)
		slot.Type, slot.Ref = s.Type, s.Ref
		c.values[s] = slot
	}
	copies := make([]*ir.Block, len(callee.Blocks))
	for i := range copies {
		copies[i] = f.NewBlock()
	}
	rest := f.NewBlock()
	b.Instrs, rest.Instrs = b.Instrs[:at:at], b.Instrs[at+1:]
	c.block, c.pos = b, call.Pos
	c.jump(copies[0])

	var made []*ir.Instr
	for i, from := range callee.Blocks {
		c.block = copies[i]
		for _, in := range from.Instrs {
			copied := c.emitLike(in, slices.Clone(in.Args)...)
			for k, to := range in.Targets {
				copied.Targets[k] = copies[to.Index]
			}
			c.values[in], made = copied, append(made, copied)
		}
	}
	for _, in := range made { // a use may come before its definition in the order of blocks
		for i, arg := range in.Args {
			in.Args[i] = c.operand(arg)
		}
		if in.Op == ir.OpReturn {
			passResult(f, in, call, rest)
		}
	}
	return append(copies, rest)
}

// passResult turns a return into a jump to the rest of the caller, and the call into the load of its result there.
func passResult(f *ir.Func, exit, call *ir.Instr, rest *ir.Block) {
	if call.Of != ir.Void {
		result := f.NewSlot(scalarSize, scalarSize)
		store := f.NewInstr(ir.OpStore, ir.Void, call.Pos, result, exit.Args[0])
		call.Op, call.Args, call.Aux, call.Type = ir.OpLoad, []ir.Value{result}, nil, nil
		store.Align, call.Align = scalarSize, scalarSize
		rest.Instrs = append([]*ir.Instr{store, call}, rest.Instrs...)
	}
	exit.Op, exit.Args, exit.Targets = ir.OpJump, nil, []*ir.Block{rest}
}
