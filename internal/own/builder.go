package own

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

var (
	null = ir.Const{Of: ir.Ptr}
	no   = ir.Const{Of: ir.Bool}
	yes  = ir.Const{Of: ir.Bool, Bits: 1}
)

// builder appends instructions to a function.
type builder struct {
	out     *ir.Func
	block   *ir.Block
	pos     source.Pos
	pointer int64 // the size of one
}

func boolean(b bool) ir.Const {
	if b {
		return yes
	}
	return no
}

func (b *builder) word(n int64) ir.Const {
	unused := 64 - 8*b.pointer
	return ir.Const{Of: ir.IntClass(b.pointer), Bits: uint64(n) << unused >> unused}
}

func (b *builder) add(in *ir.Instr) *ir.Instr {
	b.block.Instrs = append(b.block.Instrs, in)
	return in
}

func (b *builder) emit(op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	return b.add(b.out.NewInstr(op, of, b.pos, args...))
}

func (b *builder) fetch(of ir.Class, address ir.Value) *ir.Instr {
	in := b.emit(ir.OpLoad, of, address)
	in.Align = uint8(of.Size(b.pointer))
	return in
}

func (b *builder) get(cell ir.Value) ir.Value { return b.fetch(ir.Ptr, cell) }

func (b *builder) put(address, value ir.Value) {
	b.emit(ir.OpStore, ir.Void, address, value).Align = uint8(value.Class().Size(b.pointer))
}

func (b *builder) equal(x, y ir.Value) ir.Value   { return b.emit(ir.OpEq, ir.Bool, x, y) }
func (b *builder) differs(x, y ir.Value) ir.Value { return b.emit(ir.OpNe, ir.Bool, x, y) }
func (b *builder) not(x ir.Value) ir.Value        { return b.emit(ir.OpXor, ir.Bool, x, yes) }

func (b *builder) either(x, y ir.Value) ir.Value {
	if x == ir.Value(no) {
		return y
	}
	return b.emit(ir.OpOr, ir.Bool, x, y)
}

func (b *builder) both(x, y ir.Value) ir.Value {
	if x == ir.Value(yes) {
		return y
	}
	return b.emit(ir.OpAnd, ir.Bool, x, y)
}

func (b *builder) pick(condition, x, y ir.Value) ir.Value {
	switch condition {
	case yes:
		return x
	case no:
		return y
	}
	return b.emit(ir.OpSelect, x.Class(), condition, x, y)
}

func (b *builder) offset(address ir.Value, bytes int64) ir.Value {
	if bytes == 0 {
		return address
	}
	return b.emit(ir.OpOffset, ir.Ptr, address, b.word(bytes))
}

// when writes code that runs only if a condition holds.
func (b *builder) when(condition ir.Value, write func()) {
	if known, ok := condition.(ir.Const); ok {
		if known == yes {
			write()
		}
		return
	}
	body, after := b.out.NewBlock(), b.out.NewBlock()
	b.emit(ir.OpBranch, ir.Void, condition).Targets = []*ir.Block{body, after}
	b.block = body
	write()
	b.emit(ir.OpJump, ir.Void).Targets = []*ir.Block{after}
	b.block = after
}

// position returns the text of the place in the user's code that is running.
func (b *builder) position() ir.Value {
	if params := b.out.Params; len(params) > 0 && params[len(params)-1].Role == ir.Hidden {
		return params[len(params)-1]
	}
	return ir.Where{Pos: b.pos}
}

// invoke calls a function that never raises, and passes the position if it takes one.
func (b *builder) invoke(callee *ir.Func, args ...ir.Value) *ir.Instr {
	if len(args) < len(callee.Params) {
		args = append(args, b.position())
	}
	return b.emit(ir.OpCall, callee.Result, append([]ir.Value{callee}, args...)...)
}

// newCallback starts a function that the library can call through a pointer.
func (a *Analysis) newCallback(name string, pos source.Pos, signature *types.Callable) *builder {
	f := &ir.Func{Name: name + "#callback", Display: name, Pos: pos, Glue: true, Library: true, C: signature}
	f.Params = []*ir.Param{{Name: "value", Of: ir.ClassOf(signature.Params[0]), Type: signature.Params[0]}}
	if signature.Result != types.Void {
		f.Result, f.Returns = ir.ClassOf(signature.Result), signature.Result
	}
	a.functions[f] = nil // it has nothing to decide
	return &builder{out: f, block: f.NewBlock(), pos: pos, pointer: a.Target.PointerSize}
}
