package link

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// A function that can raise takes one more parameter, last: the address of a null pointer. To raise,
// it stores the exception there and returns. The caller tests the pointer after the call.

// exceptions is what one function needs for this. Each part is made when it is first used.
type exceptions struct {
	outbox *ir.Param
	// inbox is what callees are given. It is null except between a raise and its landing. It is not
	// Func.Exception, because cleanups make calls while that holds an exception.
	inbox    *ir.Slot
	ignored  *ir.Slot // given by calls that are known not to raise, though their callee can
	landings map[landing]*ir.Block
}

// landing is what empties an inbox on the way to a block.
type landing struct {
	inbox  *ir.Slot
	target *ir.Block
}

var null = ir.Const{Of: ir.Ptr}

func addExceptionParam(f *ir.Func) *ir.Param {
	p := &ir.Param{Name: "exception", Of: ir.Ptr, Index: len(f.Params), Role: ir.Hidden}
	f.Params = append(slices.Clip(f.Params), p)
	return p
}

func (c *closer) beginExceptions() {
	fn := c.world.funcs[c.f]
	if !fn.raises {
		return
	}
	if fn.escapes {
		c.fail(c.f.Pos, "%s can raise, but is called from C or through its address", c.f.Name)
	}
	c.outbox = addExceptionParam(c.f)
	c.f.NoReturn = false
}

func (c *closer) endExceptions() {
	c.f.Exception = nil
	if c.inbox != nil {
		entry := c.f.Blocks[0]
		rest := entry.Instrs
		entry.Instrs, c.at, c.pos = nil, entry, c.f.Pos
		c.store(c.inbox, null)
		entry.Instrs = append(entry.Instrs, rest...)
	}
}

// pointerSlot returns *slot, which it makes if there is none.
func (c *closer) pointerSlot(slot **ir.Slot) *ir.Slot {
	if *slot == nil {
		*slot = c.f.NewSlot(c.sizeOf(ir.Ptr), c.sizeOf(ir.Ptr))
	}
	return *slot
}

func (c *closer) exception() *ir.Slot { return c.pointerSlot(&c.f.Exception) }

// call adds an OpCall, whose callee takes the hidden parameter if raises is set.
func (c *closer) call(in *ir.Instr, raises bool) {
	edges := in.Targets
	in.Targets = nil
	if !raises {
		c.add(in)
		return
	}
	if len(edges) == 0 {
		c.add(in).Args = append(slices.Clip(in.Args), c.pointerSlot(&c.ignored))
		return
	}
	inbox := c.inboxFor(in)
	c.add(in).Args = append(slices.Clip(in.Args), inbox)
	raised, returned := c.landing(landing{inbox, edges[0]}), &ir.Block{}
	empty := c.emit(ir.OpEq, ir.Bool, c.load(ir.Ptr, inbox), null)
	c.end(ir.OpBranch, empty, returned, raised).Aux = ir.Likely{}
	c.enter(returned)
}

// inboxFor returns the empty inbox that a call is given. Where code is to be inlined, each call has its own, so that
// the path on which nothing raises touches no memory.
func (c *closer) inboxFor(call *ir.Instr) (inbox *ir.Slot) {
	callee := call.Callee()
	if isInlined := c.f.Inline || callee != nil && callee.Inline; !isInlined {
		return c.pointerSlot(&c.inbox)
	}
	c.store(c.pointerSlot(&inbox), null)
	return inbox
}

func (c *closer) landing(l landing) *ir.Block {
	if b := c.landings[l]; b != nil {
		return b
	}
	if c.landings == nil {
		c.landings = map[landing]*ir.Block{}
	}
	from, b := c.at, c.coldBlock()
	c.landings[l], c.at = b, b
	c.store(c.exception(), c.load(ir.Ptr, l.inbox))
	c.store(l.inbox, null)
	c.end(ir.OpJump, nil, l.target)
	c.at = from
	return b
}

func (c *closer) resume() {
	if c.outbox == nil {
		c.end(ir.OpUnreachable, nil) // no path from a raise leads here
		return
	}
	c.store(c.outbox, c.load(ir.Ptr, c.exception()))
	if c.f.Result == ir.Void {
		c.end(ir.OpReturn, nil)
	} else {
		c.end(ir.OpReturn, ir.Const{Of: c.f.Result})
	}
}

// adapter names a wrapper that gives a function the signature of a table's entries.
type adapter struct {
	target *ir.Func
	raises bool // whether the entries take the hidden parameter
}

// tableEntry returns a function that does what target does, with Viper's calling convention, and with
// the hidden parameter if raises is set. Wrapping keeps the parameter from spreading to other callers.
func (l *Linker) tableEntry(target *ir.Func, raises bool) *ir.Func {
	if target.C == nil && l.world.raises(target) == raises {
		return target
	}
	key := adapter{target, raises}
	if f := l.adapters[key]; f != nil {
		return f
	}
	f := &ir.Func{
		Name: target.Name + "#entry", Display: target.Display, Result: target.Result, Returns: target.Returns,
		Pos: target.Pos, Library: target.Library, Glue: true,
	}
	l.adapters[key] = f
	args := []ir.Value{target}
	for _, p := range target.Params {
		forwarded := *p
		f.Params = append(f.Params, &forwarded)
		args = append(args, &forwarded)
	}
	if raises {
		f.Name += "#raises"
		addExceptionParam(f)
	}
	call, leave := f.NewInstr(ir.OpCall, f.Result, f.Pos, args...), f.NewInstr(ir.OpReturn, ir.Void, f.Pos)
	if f.Result != ir.Void {
		leave.Args = []ir.Value{call}
	}
	f.NewBlock().Instrs = []*ir.Instr{call, leave}
	return f
}
