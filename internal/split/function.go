package split

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// heapAlign is the alignment that a frame on the heap has.
const heapAlign = 8

// splitting is the work on one generator or coroutine.
type splitting struct {
	*Splitter
	f                   *ir.Func
	entry, start, again *ir.Block   // again chooses where to go on
	state               ir.Value    // its address
	resumed             []*ir.Block // by state, less one
}

func (s *Splitter) split(f *ir.Func, out *frame) {
	f.PruneBlocks()
	g := &splitting{Splitter: s, f: f, entry: &ir.Block{}, start: f.Blocks[0]}
	g.state = g.emit(g.entry, ir.OpOffset, ir.Ptr, f.Params[0], s.word(f.Generator.State))
	frameCell := g.emit(g.entry, ir.OpOffset, ir.Ptr, f.Params[0], s.word(f.Generator.Frame))
	base := g.load(g.entry, ir.Ptr, frameCell)
	for _, b := range slices.Clone(f.Blocks) {
		g.cutAtYields(b)
	}
	g.dispatch()
	f.Blocks = slices.Insert(f.Blocks, 0, g.entry)
	f.PruneBlocks()
	g.spillValues()
	if s.merges {
		out.template = g.keep()
	}
	g.moveSlots(base, out)
	f.Generator = nil
}

func (g *splitting) emit(b *ir.Block, op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	pos := g.f.Pos
	if len(b.Instrs) > 0 {
		pos = b.Instrs[len(b.Instrs)-1].Pos
	}
	in := g.f.NewInstr(op, of, pos, args...)
	b.Instrs = append(b.Instrs, in)
	return in
}

func (g *splitting) alignOf(of ir.Class) uint8 {
	return uint8(min(of.Size(g.target.PointerSize), g.target.Int64Align))
}

func (g *splitting) load(b *ir.Block, of ir.Class, address ir.Value) *ir.Instr {
	in := g.emit(b, ir.OpLoad, of, address)
	in.Align = g.alignOf(of)
	return in
}

func (g *splitting) store(b *ir.Block, address, value ir.Value) {
	g.emit(b, ir.OpStore, ir.Void, address, value).Align = g.alignOf(value.Class())
}

func (g *splitting) setState(b *ir.Block, state int) {
	g.store(b, g.state, constant(ir.I32, int64(state)))
}

// cutAtYields makes each yield of a block a return, and marks the generator as finished on its other ways out.
func (g *splitting) cutAtYields(b *ir.Block) {
	whole := b.Instrs
	b.Instrs = nil
	for _, in := range whole {
		switch in.Op {
		case ir.OpYield:
			b = g.suspend(b, in)
		case ir.OpReturn, ir.OpResume:
			g.setState(b, ir.Finished)
		}
		b.Instrs = append(b.Instrs, in)
	}
}

// suspend ends a block at a yield, which becomes the first instruction of the block that it returns.
func (g *splitting) suspend(b *ir.Block, yield *ir.Instr) *ir.Block {
	leave, rest := g.f.NewBlock(), g.f.NewBlock()
	g.leaveUntilResumed(b, leave, rest)
	g.emit(leave, ir.OpReturn, ir.Void, yield.Args[0]).Pos = yield.Pos
	yield.Op, yield.Args = ir.OpEq, []ir.Value{g.f.Params[1], constant(ir.I32, int64(ir.Close))}
	return rest
}

// leaveUntilResumed ends a block with a jump to leave, after noting that the next call goes on at rest.
func (g *splitting) leaveUntilResumed(b, leave, rest *ir.Block) {
	g.resumed = append(g.resumed, rest)
	g.setState(b, len(g.resumed))
	// The edge that is never taken tells package link that an exception in hand here may be raised again there.
	g.emit(b, ir.OpBranch, ir.Void, yes).Targets = []*ir.Block{leave, rest}
}

// resume ends a block with a jump to where a state says that the function left off, or else to another block.
func (g *splitting) resume(b *ir.Block, state ir.Value, otherwise *ir.Block) {
	cases := make([]uint64, len(g.resumed))
	for i := range cases {
		cases[i] = uint64(i + 1)
	}
	choice := g.emit(b, ir.OpSwitch, ir.Void, state)
	choice.Aux, choice.Targets = cases, append([]*ir.Block{otherwise}, g.resumed...)
}

// dispatch ends the entry block with the choice of where to go on.
func (g *splitting) dispatch() {
	again, finished := g.f.NewBlock(), g.f.NewBlock()
	g.again = again
	isStart := g.emit(g.entry, ir.OpEq, ir.Bool, g.f.Params[1], constant(ir.I32, int64(ir.Start)))
	g.emit(g.entry, ir.OpBranch, ir.Void, isStart).Targets = []*ir.Block{g.start, again}

	state := g.load(again, ir.I32, g.state)
	g.setState(again, ir.Running)
	g.resume(again, state, finished)

	g.setState(finished, ir.Finished)
	g.emit(finished, ir.OpReturn, ir.Void, null)
}

// spillValues passes through a slot each value that a resumed generator could use without having computed it.
func (g *splitting) spillValues() {
	home := make([]*ir.Block, g.f.Values)
	successors := make([][]int32, len(g.f.Blocks))
	for _, b := range g.f.Blocks {
		for _, in := range b.Instrs {
			home[in.ID] = b
			for _, to := range in.Targets {
				successors[b.Index] = append(successors[b.Index], int32(to.Index))
			}
		}
	}
	tree := ir.NewDominance(successors)
	slots := map[*ir.Instr]*ir.Slot{}
	g.rewriteBlocks(func(b *ir.Block, in *ir.Instr) {
		for i, arg := range in.Args {
			value, isInstr := arg.(*ir.Instr)
			if !isInstr || tree.Dominates(int32(home[value.ID].Index), int32(b.Index)) {
				continue
			}
			if slots[value] == nil {
				size := value.Of.Size(g.target.PointerSize)
				slots[value] = g.f.NewSlot(size, size)
			}
			in.Args[i] = g.load(b, value.Of, slots[value])
		}
		b.Instrs = append(b.Instrs, in)
	})
	g.rewriteBlocks(func(b *ir.Block, in *ir.Instr) {
		b.Instrs = append(b.Instrs, in)
		if slots[in] != nil {
			g.store(b, slots[in], in)
		}
	})
}

// rewriteBlocks empties each block, and has write fill it again from each of its instructions.
func (g *splitting) rewriteBlocks(write func(*ir.Block, *ir.Instr)) {
	for _, b := range g.f.Blocks {
		whole := b.Instrs
		b.Instrs = nil
		for _, in := range whole {
			in.Args = slices.Clone(in.Args)
			write(b, in)
		}
	}
}

// moveSlots lays the slots out in the frame at base. The exception's stays, since it is empty at every yield.
func (g *splitting) moveSlots(base ir.Value, out *frame) {
	offsets := map[*ir.Slot]int64{}
	var used []*ir.Slot
	for in := range g.f.Instrs {
		for _, arg := range in.Args {
			slot, isSlot := arg.(*ir.Slot)
			if _, isPlaced := offsets[slot]; !isSlot || isPlaced || slot == g.f.Exception {
				continue
			}
			offsets[slot] = (out.size + slot.Align - 1) / slot.Align * slot.Align
			out.size, out.align = offsets[slot]+slot.Size, max(out.align, slot.Align)
			used = append(used, slot)
		}
	}
	if g.f.Generator != nil {
		g.describeMoves(used, offsets, out.align)
	}
	branch := g.entry.Instrs[len(g.entry.Instrs)-1]
	g.entry.Instrs = g.entry.Instrs[:len(g.entry.Instrs)-1]
	if out.align > heapAlign {
		base = g.alignUp(base, out.align)
		out.size += out.align
	}
	addresses := map[ir.Value]ir.Value{}
	for _, slot := range used {
		addresses[slot] = g.emit(g.entry, ir.OpOffset, ir.Ptr, base, g.word(offsets[slot]))
	}
	g.entry.Instrs = append(g.entry.Instrs, branch)
	for in := range g.f.Instrs {
		for i, arg := range in.Args {
			in.Args[i] = cmp.Or(addresses[arg], arg)
		}
	}
	g.f.Slots = nil
	if g.f.Exception != nil {
		g.f.Exception.Index, g.f.Slots = 0, []*ir.Slot{g.f.Exception}
	}
}

func (g *splitting) alignUp(address ir.Value, align int64) ir.Value {
	word := g.word(0).Of
	negated := g.emit(g.entry, ir.OpNeg, word, g.emit(g.entry, ir.OpBitcast, word, address))
	padding := g.emit(g.entry, ir.OpAnd, word, negated, g.word(align-1))
	return g.emit(g.entry, ir.OpOffset, ir.Ptr, address, padding)
}
