package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// builder writes one function.
type builder struct {
	*Lowerer
	out   *ir.Func
	fn    *typed.Func // nil in glue
	block *ir.Block   // nil after a terminator
	pos   source.Pos
	where ir.Value // the caller's position, in a function that takes it
	walks map[*typed.Frame]*ir.Walk
	frame
}

var (
	null  = ir.Const{Of: ir.Ptr}
	no    = ir.Const{Of: ir.Bool}
	yes   = ir.Const{Of: ir.Bool, Bits: 1}
	empty = source.Span{}
)

func (l *Lowerer) newBuilder(out *ir.Func) *builder {
	return &builder{Lowerer: l, out: out, block: out.NewBlock(), pos: out.Pos}
}

func integer(of ir.Class, n int64) ir.Const {
	if of == ir.Ptr || of == ir.I64 {
		return ir.Const{Of: of, Bits: uint64(n)}
	}
	return ir.Const{Of: of, Bits: uint64(n) & (1<<bitsOf(of) - 1)}
}

func (b *builder) at(span source.Span) {
	if span != empty {
		b.pos = span.Start
	}
}

func (b *builder) emit(op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	if b.block == nil {
		b.block = b.out.NewBlock()
	}
	in := b.out.NewInstr(op, of, b.pos, args...)
	b.block.Instrs = append(b.block.Instrs, in)
	if op.IsTerminator() {
		b.block = nil
	}
	return in
}

func (b *builder) op(op ir.Op, x, y ir.Value) ir.Value   { return b.emit(op, x.Class(), x, y) }
func (b *builder) test(op ir.Op, x, y ir.Value) ir.Value { return b.emit(op, ir.Bool, x, y) }
func (b *builder) pick(cond, x, y ir.Value) ir.Value {
	return b.emit(ir.OpSelect, x.Class(), cond, x, y)
}

func (b *builder) jump(to *ir.Block) {
	if b.block != nil {
		b.emit(ir.OpJump, ir.Void).Targets = []*ir.Block{to}
	}
}

// enter continues in a block, falling into it.
func (b *builder) enter(block *ir.Block) {
	b.jump(block)
	b.block = block
}

func (b *builder) branch(cond ir.Value, then, otherwise *ir.Block) {
	b.emit(ir.OpBranch, ir.Void, cond).Targets = []*ir.Block{then, otherwise}
}

// when writes code that runs only if cond holds.
func (b *builder) when(cond ir.Value, then func()) {
	body, after := b.out.NewBlock(), b.out.NewBlock()
	b.branch(cond, body, after)
	b.block = body
	then()
	b.enter(after)
}

// within writes code in another block, and comes back.
func (b *builder) within(block *ir.Block, write func()) {
	saved, pos := b.block, b.pos
	b.block = block
	write()
	b.block, b.pos = saved, pos
}

// count writes a loop whose body sees 0, 1, … up to n.
func (b *builder) count(n ir.Value, body func(i ir.Value)) {
	counter := b.cell(b.word)
	b.put(counter, integer(b.word, 0))
	top := b.out.NewBlock()
	b.enter(top)
	i := b.get(b.word, counter)
	b.when(b.test(ir.OpULt, i, n), func() {
		body(i)
		b.put(counter, b.op(ir.OpAdd, i, integer(b.word, 1)))
		b.jump(top)
	})
}

func (l *Lowerer) bytesOf(of ir.Class) int64 {
	switch of {
	case ir.Bool:
		return 1
	case ir.F32:
		return 4
	case ir.F64:
		return 8
	case ir.Ptr:
		return l.target.PointerSize
	}
	return int64(bitsOf(of) / 8)
}

// cell makes storage for one value of the builder's own.
func (b *builder) cell(of ir.Class) *ir.Slot { return b.out.NewSlot(b.bytesOf(of), b.bytesOf(of)) }

func (b *builder) slot(t types.Type) *ir.Slot {
	s := b.out.NewSlot(b.size(t), b.align(t))
	s.Type, s.Pos = t, b.pos
	return s
}

// get and put move bookkeeping values, at their natural alignment.
func (b *builder) get(of ir.Class, addr ir.Value) *ir.Instr {
	in := b.emit(ir.OpLoad, of, addr)
	in.Align = uint8(min(b.bytesOf(of), b.target.Int64Align))
	return in
}

func (b *builder) put(addr, value ir.Value) *ir.Instr {
	in := b.emit(ir.OpStore, ir.Void, addr, value)
	in.Align = uint8(min(b.bytesOf(value.Class()), b.target.Int64Align))
	return in
}

func (b *builder) offset(addr ir.Value, bytes int64) ir.Value {
	if bytes == 0 {
		return addr
	}
	return b.emit(ir.OpOffset, ir.Ptr, addr, integer(b.word, bytes))
}

// fieldAt returns the address of a field. Even at offset 0 it is an instruction, which names the field for package own.
func (b *builder) fieldAt(addr ir.Value, member ir.Member, offset ir.Value) ir.Value {
	in := b.emit(ir.OpOffset, ir.Ptr, addr, offset)
	in.Aux = member
	return in
}

func (b *builder) element(addr, index ir.Value, size int64) ir.Value {
	if k, ok := index.(ir.Const); ok {
		return b.offset(addr, int64(k.Bits)*size)
	}
	if size != 1 {
		index = b.op(ir.OpMul, index, integer(b.word, size))
	}
	return b.emit(ir.OpOffset, ir.Ptr, addr, index)
}

// maxAlign is the largest alignment that an instruction records.
const maxAlign = 128

func (b *builder) copyBytes(t types.Type, to, from place) {
	if size := b.size(t); size > 0 {
		in := b.emit(ir.OpCopy, ir.Void, to.addr, from.addr, integer(b.word, size))
		in.Align, in.Type, in.Volatile = uint8(min(to.align, from.align, maxAlign)), t, to.volatile || from.volatile
		if in.Volatile {
			in.Aux = ir.Sides{To: to.side(), From: from.side()}
		}
	}
}

func (p place) side() ir.Side { return ir.Side{Align: p.align, Volatile: p.volatile} }

func (b *builder) zero(t types.Type, to place) {
	if size := b.size(t); size > 0 {
		in := b.emit(ir.OpZero, ir.Void, to.addr, integer(b.word, size))
		in.Align, in.Volatile = uint8(min(to.align, maxAlign)), to.volatile
	}
}

// resize converts an integer or a bool to another width.
func (b *builder) resize(v ir.Value, to ir.Class, signed bool) ir.Value {
	from := v.Class()
	if k, ok := v.(ir.Const); ok && from != ir.Bool {
		if spare := 64 - bitsOf(from); signed {
			return integer(to, int64(k.Bits)<<spare>>spare)
		}
		return integer(to, int64(k.Bits))
	}
	switch {
	case from == to:
		return v
	case from > to:
		return b.emit(ir.OpTrunc, to, v)
	case signed:
		return b.emit(ir.OpSignExt, to, v)
	}
	return b.emit(ir.OpZeroExt, to, v)
}

// position returns the text of the place in the user's code that is running.
func (b *builder) position() ir.Value {
	if b.where != nil {
		return b.where
	}
	return ir.Where{Pos: b.pos}
}

// check panics through a function of the run-time library unless cond holds.
func (b *builder) check(cond ir.Value, fail string, args ...ir.Value) {
	f, where := b.checker.Runtime(fail), b.position()
	args = append([]ir.Value{cond, b.Func(f), where}, args...)
	if f.Located {
		args = append(args, where)
	}
	b.emit(ir.OpCheck, ir.Void, args...)
}

func (b *builder) require(cond ir.Value, why string) { b.check(cond, "fail", b.text(why)) }

// invoke calls a function that never raises, and whose arguments are ready.
func (b *builder) invoke(f *typed.Func, args ...ir.Value) ir.Value {
	callee := b.Func(f)
	args = append([]ir.Value{callee}, args...)
	if f.Located {
		args = append(args, b.position())
	}
	return b.emit(ir.OpCall, callee.Result, args...)
}
