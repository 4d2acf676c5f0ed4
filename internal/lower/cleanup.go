package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// cleanup is something to do on the ways out of a scope.
type cleanup struct {
	run                   func()
	normalOnly, errorOnly bool
	isReleased            bool      // it was a guard, and its value now has an owner
	abandons              bool      // it destroys the result of a return that a finally has interrupted
	deferred              *deferred // instead of run
	landing               *ir.Block // does it for an exception, and goes on to the next
}

// deferred is a block of the user's code that every way out passes through. It is lowered once, and a
// selector says where to go on.
type deferred struct {
	body      []typed.Stmt
	entry     *ir.Block
	selector  *ir.Slot
	exits     []*ir.Block
	returning int      // the exit that returns take, counted from 1
	pending   ir.Value // holds the exception that is on its way out, if there is one
}

// flag makes a cell for an address, which starts as null.
func (b *builder) flag() ir.Value {
	cell := b.cell(ir.Ptr)
	b.flags = append(b.flags, cell)
	return cell
}

// flagged returns a cleanup that ends the object in a cell, if there is one, and clears the cell.
func (b *builder) flagged(cell ir.Value, end func(ir.Value)) *cleanup {
	return &cleanup{run: func() {
		addr := b.get(ir.Ptr, cell)
		b.when(b.test(ir.OpNe, addr, null), func() {
			b.put(cell, null)
			end(addr)
		})
	}}
}

// atEnd ends the object at addr, unless that is null, when the scope is left. Clearing the cell cancels that.
func (b *builder) atEnd(addr ir.Value, end func(ir.Value)) ir.Value {
	cell := b.flag()
	b.put(cell, addr)
	b.cleanups = append(b.cleanups, b.flagged(cell, end))
	return cell
}

// onError is atEnd for exceptions only.
func (b *builder) onError(addr ir.Value, end func(ir.Value)) {
	b.atEnd(addr, end)
	b.cleanups[len(b.cleanups)-1].errorOnly = true
}

// guardWith ends the value at an address, if an exception comes before the guard is released. That happens in the
// same expression, so no flag need tell whether it has.
func (b *builder) guardWith(addr ir.Value, end func(ir.Value)) *cleanup {
	guard := &cleanup{run: func() { end(addr) }, errorOnly: true}
	if in, isComputed := addr.(*ir.Instr); isComputed && in.Op != ir.OpBorn { // package own would track it as an operand
		cell := b.cell(ir.Ptr)
		b.put(cell, addr)
		guard.run = func() { end(b.get(ir.Ptr, cell)) }
	}
	b.cleanups = append(b.cleanups, guard)
	return guard
}

// guard destroys a value that has no owner yet, if an exception comes before the list is released.
func (b *builder) guard(list []*cleanup, t types.Type, addr ir.Value) []*cleanup {
	if !b.drops(t) {
		return list
	}
	return append(list, b.guardWith(addr, func(addr ir.Value) { b.drop(t, addr) }))
}

// release ends some guards, which are in order. The landings that lead through them are written anew when needed.
func (b *builder) release(guards ...*cleanup) {
	if len(guards) == 0 {
		return
	}
	for _, guard := range guards {
		guard.isReleased = true
	}
	for i := len(b.cleanups) - 1; b.cleanups[i] != guards[0]; i-- {
		b.cleanups[i].landing = nil
	}
}

// scope runs write, and then the cleanups that it added.
func (b *builder) scope(write func()) {
	depth, conditional := len(b.cleanups), b.conditional
	b.conditional = 0
	write()
	b.close(depth)
	b.conditional = conditional
}

func (b *builder) close(depth int) {
	for len(b.cleanups) > depth {
		top := len(b.cleanups) - 1
		c := b.cleanups[top]
		b.leave(top)
		if b.cleanups = b.cleanups[:top]; c.deferred != nil {
			b.within(c.deferred.entry, func() { b.runDeferred(c.deferred) })
		}
	}
}

// leave runs the cleanups above a depth, on the way to somewhere outside them.
func (b *builder) leave(depth int) {
	for i := len(b.cleanups) - 1; i >= depth && b.block != nil; i-- {
		if c := b.cleanups[i]; c.deferred != nil {
			b.through(c.deferred)
		} else if !c.errorOnly {
			c.run()
		}
	}
}

func (b *builder) through(d *deferred) {
	b.put(d.selector, integer(ir.I32, int64(len(d.exits))))
	b.jump(d.entry)
	b.block = b.out.NewBlock()
	d.exits = append(d.exits, b.block)
}

func (b *builder) runDeferred(d *deferred) {
	if len(d.exits) == 0 {
		b.emit(ir.OpUnreachable, ir.Void)
		return
	}
	depth := len(b.cleanups)
	if d.pending != nil {
		// Leaving the block by any other way than its end abandons the exception.
		b.cleanups = append(b.cleanups, b.flagged(d.pending, func(e ir.Value) { b.invoke(b.checker.Discard(), e) }))
	}
	b.holdingResult(d, func() { b.scope(func() { b.stmts(d.body) }) })
	b.cleanups = b.cleanups[:depth]
	if len(d.exits) == 1 {
		b.jump(d.exits[0])
		return
	}
	cases := make([]uint64, len(d.exits)-1)
	for i := range cases {
		cases[i] = uint64(i + 1)
	}
	in := b.emit(ir.OpSwitch, ir.Void, b.get(ir.I32, d.selector))
	in.Aux, in.Targets = cases, d.exits
}

func (b *builder) exception() *ir.Slot {
	if b.out.Exception == nil {
		b.out.Exception = b.cell(ir.Ptr)
	}
	return b.out.Exception
}

// landing returns the block where an exception goes while the cleanups below a depth are active.
func (b *builder) landing(depth int) *ir.Block {
	for depth > 0 && (b.cleanups[depth-1].normalOnly || b.cleanups[depth-1].isReleased) {
		depth--
	}
	if depth == 0 {
		if b.unwind == nil {
			b.exception()
			b.unwind = b.out.NewBlock()
		}
		return b.unwind
	}
	c := b.cleanups[depth-1]
	if c.landing != nil {
		return c.landing
	}
	c.landing = b.out.NewBlock()
	active := b.cleanups
	b.cleanups = active[: depth-1 : depth-1]
	b.within(c.landing, func() {
		if d := c.deferred; d != nil {
			d.pending = b.flag()
			b.put(d.pending, b.get(ir.Ptr, b.exception()))
			b.through(d)
			b.put(b.exception(), b.get(ir.Ptr, d.pending))
			b.put(d.pending, null)
		} else {
			c.run()
		}
		b.jump(b.landing(depth - 1))
	})
	b.cleanups = active
	return c.landing
}
