package link

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// A device sees the width of every access, and neither LLVM nor C promises any width for a volatile copy. So such a
// copy becomes loads and stores here, and no back end meets one.

const (
	deviceWord = 4 // the width of most devices' registers, in bytes
	maxPieces  = 8 // a copy with more is a loop
)

// block is one end of a copy.
type block struct {
	address ir.Value // nil for a source of zeros
	ir.Side
}

// copyOrZero adds an OpCopy or an OpZero.
func (c *closer) copyOrZero(in *ir.Instr) {
	to, from := c.blocksOf(in)
	size := int64(in.Args[len(in.Args)-1].(ir.Const).Bits)
	switch {
	case size == 0:
	case to.Volatile || from.Volatile:
		c.copyPieces(to, from, size, min(c.pieceWidth(to, size), c.pieceWidth(from, size)))
	case c.byteFuncs[c.f]:
		to.Volatile = true // so that no optimizer joins the pieces again
		c.copyPieces(to, from, size, min(size&-size, to.Align, c.sizeOf(ir.Ptr)))
	default:
		c.add(in)
	}
}

func (c *closer) blocksOf(in *ir.Instr) (to, from block) {
	both := ir.Side{Align: max(int64(in.Align), 1), Volatile: in.Volatile}
	sides, differ := in.Aux.(ir.Sides)
	if !differ {
		sides = ir.Sides{To: both, From: both}
	}
	if c.holdsVolatile(in.Type) {
		sides.To.Volatile, sides.From.Volatile = true, true
	}
	to, from = block{in.Args[0], sides.To}, block{nil, sides.From}
	if in.Op == ir.OpCopy {
		from.address = in.Args[1]
	}
	return to, from
}

// holdsVolatile reports whether a volatile field is among a value's bytes, which is how C headers declare registers.
func (l *Linker) holdsVolatile(t types.Type) bool {
	r, isRecord := types.Innermost(t).(*types.Record)
	if !isRecord {
		return false
	}
	holds, known := l.volatiles[r]
	if !known {
		holds = slices.ContainsFunc(r.Fields, func(f *types.Field) bool { return f.Volatile || l.holdsVolatile(f.Type) })
		l.volatiles[r] = holds
	}
	return holds
}

// pieceWidth returns the widest access that one end of a copy allows. A record of bytes has alignment 1 and may still
// describe registers, so it is the size that decides, up to a device's word.
func (l *Linker) pieceWidth(b block, size int64) int64 {
	widest := min(size&-size, l.sizeOf(ir.Ptr))
	if !b.Volatile || widest == size {
		return widest
	}
	return min(widest, max(b.Align, deviceWord))
}

// copyPieces copies size bytes with accesses of one width.
func (c *closer) copyPieces(to, from block, size, width int64) {
	if size/width > maxPieces {
		c.copyInLoop(to, from, size, width)
		return
	}
	var pieces []ir.Value // all are loaded before any is stored, since the blocks may overlap
	for offset := int64(0); offset < size; offset += width {
		pieces = append(pieces, c.loadPiece(from, c.word(offset), width))
	}
	for k, piece := range pieces {
		c.storePiece(to, c.word(int64(k)*width), piece)
	}
}

// copyInLoop goes from the first piece to the last, unless that would overwrite pieces before they are read.
func (c *closer) copyInLoop(to, from block, size, width int64) {
	word := c.word(0).Of
	var overlaps ir.Value = ir.Const{Of: ir.Bool}
	if from.address != nil {
		distance := c.emit(ir.OpSub, word, c.emit(ir.OpBitcast, word, to.address), c.emit(ir.OpBitcast, word, from.address))
		overlaps = c.emit(ir.OpULt, ir.Bool, distance, c.word(size))
	}
	counter := c.f.NewSlot(c.sizeOf(word), c.sizeOf(word))
	c.store(counter, c.word(0))
	body, after := &ir.Block{}, &ir.Block{}
	c.end(ir.OpJump, nil, body)

	c.enter(body)
	done := c.load(word, counter)
	fromEnd := c.emit(ir.OpSub, word, c.word(size-width), done)
	offset := c.emit(ir.OpSelect, word, overlaps, fromEnd, done)
	c.storePiece(to, offset, c.loadPiece(from, offset, width))
	next := c.emit(ir.OpAdd, word, done, c.word(width))
	c.store(counter, next)
	c.end(ir.OpBranch, c.emit(ir.OpULt, ir.Bool, next, c.word(size)), body, after)
	c.enter(after)
}

func (c *closer) loadPiece(from block, offset ir.Value, width int64) ir.Value {
	if from.address == nil {
		return ir.Const{Of: ir.IntClass(width)}
	}
	load := c.emit(ir.OpLoad, ir.IntClass(width), c.within(from, offset))
	load.Align, load.Volatile = uint8(min(from.Align, width)), from.Volatile
	c.keepWhole(load)
	return load
}

func (c *closer) storePiece(to block, offset, piece ir.Value) {
	store := c.emit(ir.OpStore, ir.Void, c.within(to, offset), piece)
	store.Align, store.Volatile = uint8(min(to.Align, c.sizeOf(piece.Class()))), to.Volatile
	c.keepWhole(store)
}

func (c *closer) within(b block, offset ir.Value) ir.Value {
	if offset == c.word(0) {
		return b.address
	}
	return c.emit(ir.OpOffset, ir.Ptr, b.address, offset)
}

// keepWhole stops a compiler from splitting a volatile load or store into bytes because its type is packed, or is
// made of bytes. It claims that the address is aligned, unless it plainly is not.
func (c *closer) keepWhole(in *ir.Instr) {
	if !in.Volatile || !c.program.Target.SplitsMisaligned {
		return
	}
	class := in.Of
	if in.Op == ir.OpStore {
		class = in.Args[1].Class()
	}
	// These machines forgive a misaligned integer in ordinary memory, but not a float or a pair of words.
	width := c.sizeOf(class)
	if class.IsFloat() || width > c.sizeOf(ir.Ptr) {
		return
	}
	if _, offset := ir.Base(in.Args[0]); offset%width == 0 {
		in.Align = uint8(width)
	}
}

func (l *Linker) word(n int64) ir.Const {
	return ir.Const{Of: ir.IntClass(l.sizeOf(ir.Ptr)), Bits: uint64(n)}
}
