package link

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// closer rewrites one function. It refills each block in turn, and splits it where control now forks.
type closer struct {
	*Linker
	f    *ir.Func
	at   *ir.Block // being filled
	pos  source.Pos
	hot  []*ir.Block
	cold []*ir.Block // placed after all the others

	replaced []ir.Value // by ID: the value that stands for a deleted instruction
	exceptions
}

func (l *Linker) closeFunc(f *ir.Func) {
	c := &closer{Linker: l, f: f, replaced: make([]ir.Value, f.Values), hot: make([]*ir.Block, 0, len(f.Blocks))}
	c.beginExceptions()
	for _, b := range f.Blocks {
		open := b.Instrs
		b.Instrs = make([]*ir.Instr, 0, len(open))
		c.enter(b)
		for _, in := range open {
			c.pos = in.Pos
			c.instr(in)
		}
	}
	f.Blocks = append(c.hot, c.cold...)
	c.endExceptions()
	c.substitute()
	f.PruneBlocks()
	pruneSlots(f)
	c.protectFrame()
}

func (c *closer) instr(in *ir.Instr) {
	switch in.Op {
	case ir.OpTest:
		c.replaced[in.ID] = c.test(in)
	case ir.OpLookup:
		c.replaced[in.ID] = c.lookup(in)
	case ir.OpDispatch:
		c.dispatch(in)
	case ir.OpCall:
		c.callOrExpand(in)
	case ir.OpCheck:
		c.check(in)
	case ir.OpThrow:
		c.store(c.exception(), in.Args[0])
		c.end(ir.OpJump, nil, in.Targets[0])
	case ir.OpResume:
		c.resume()
	case ir.OpCopy, ir.OpZero:
		c.copyOrZero(in)
	case ir.OpLoad, ir.OpStore:
		c.keepWhole(c.add(in))
	case ir.OpHost:
		c.fail(in.Pos, "%s exists only at compile time", c.f.Name)
	default:
		c.add(in)
	}
}

// check branches around a call that never returns, and moves that call out of the way.
func (c *closer) check(in *ir.Instr) {
	if holds, ok := in.Args[0].(ir.Const); ok && holds.Bits != 0 {
		return
	}
	handler := in.Args[1].(*ir.Func)
	raises := c.world.raises(handler)
	handler.Cold, handler.NoReturn = true, !raises
	if len(handler.Blocks) > 0 && !handler.Inline && !handler.AlwaysInline {
		handler.NoInline = true
	}

	failed, passed := c.coldBlock(), &ir.Block{}
	c.end(ir.OpBranch, in.Args[0], passed, failed).Aux = ir.Likely{}
	c.at = failed
	c.call(c.f.NewInstr(ir.OpCall, handler.Result, c.pos, in.Args[1:]...), raises)
	c.end(ir.OpUnreachable, nil)
	c.enter(passed)
}

// substitute closes every operand. It runs last, because a use may precede its definition in the
// order of blocks. A branch whose outcome is now known becomes a jump.
func (c *closer) substitute() {
	for _, b := range c.f.Blocks {
		for _, in := range b.Instrs {
			for i, arg := range in.Args {
				in.Args[i] = c.closed(c.resolve(arg))
			}
			if in.Op != ir.OpBranch {
				continue
			}
			if known, ok := in.Args[0].(ir.Const); ok {
				taken := in.Targets[0]
				if known.Bits == 0 {
					taken = in.Targets[1]
				}
				in.Op, in.Args, in.Aux, in.Targets = ir.OpJump, nil, nil, []*ir.Block{taken}
			}
		}
	}
}

func (c *closer) resolve(v ir.Value) ir.Value {
	for {
		in, ok := v.(*ir.Instr)
		if !ok || int(in.ID) >= len(c.replaced) || c.replaced[in.ID] == nil {
			return v
		}
		v = c.replaced[in.ID]
	}
}

func (c *closer) enter(b *ir.Block) {
	c.hot = append(c.hot, b)
	c.at = b
}

func (c *closer) coldBlock() *ir.Block {
	b := &ir.Block{}
	c.cold = append(c.cold, b)
	return b
}

func (c *closer) add(in *ir.Instr) *ir.Instr {
	c.at.Instrs = append(c.at.Instrs, in)
	return in
}

func (c *closer) emit(op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	return c.add(c.f.NewInstr(op, of, c.pos, args...))
}

// end terminates the current block. The argument may be nil.
func (c *closer) end(op ir.Op, arg ir.Value, targets ...*ir.Block) *ir.Instr {
	in := c.emit(op, ir.Void)
	in.Targets = targets
	if arg != nil {
		in.Args = []ir.Value{arg}
	}
	return in
}

func (c *closer) load(of ir.Class, address ir.Value) *ir.Instr {
	in := c.emit(ir.OpLoad, of, address)
	in.Align = uint8(c.sizeOf(of))
	return in
}

func (c *closer) store(address, value ir.Value) {
	c.emit(ir.OpStore, ir.Void, address, value).Align = uint8(c.sizeOf(value.Class()))
}

func (l *Linker) sizeOf(of ir.Class) int64 { return of.Size(l.program.Target.PointerSize) }
