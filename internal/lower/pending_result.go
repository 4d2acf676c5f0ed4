package lower

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file looks after the result of a return while a finally runs. That block may end as usual, and the return
// goes on; or leave by a jump, a return or an exception, which abandons the result.

// holdingResult writes the body of a deferred block.
func (b *builder) holdingResult(d *deferred, body func()) {
	t := b.fn.Result
	if d.returning == 0 || t == types.Void {
		body()
		return
	}
	whenReturning := func(write func()) {
		b.when(b.test(ir.OpEq, b.get(ir.I32, d.selector), integer(ir.I32, int64(d.returning-1))), write)
	}
	// Another return would write over the result, and may be abandoned in its turn.
	mustStepAside := slices.ContainsFunc(d.body, containsReturn)
	var saved ir.Value
	if mustStepAside && b.result != nil {
		saved = b.cell(b.out.Result)
		whenReturning(func() { b.copyResult(saved, b.result) })
	}
	if types.IsAggregate(t) && (mustStepAside || b.drops(t)) {
		b.holdingSlot(whenReturning, mustStepAside, body)
	} else {
		body()
	}
	if saved != nil && b.block != nil {
		whenReturning(func() { b.copyResult(b.result, saved) })
	}
}

// holdingSlot writes a body during which the caller's slot may hold a result that is on its way out.
func (b *builder) holdingSlot(whenReturning func(func()), mustStepAside bool, body func()) {
	t, slot := b.fn.Result, b.natural(b.fn.Result, b.out.Params[0])
	home, waiting := slot, b.flag()
	if mustStepAside {
		home = b.natural(t, b.slot(t))
	}
	wait := func() {
		if mustStepAside {
			b.moveBytes(t, home, slot, ir.Reordered)
		}
		b.put(waiting, home.addr)
	}
	whenReturning(func() {
		if types.IsClass(t) { // it may refer to an object elsewhere instead
			b.when(b.test(ir.OpEq, b.get(ir.Ptr, b.result), slot.addr), wait)
		} else {
			wait()
		}
	})
	depth := len(b.cleanups)
	abandon := b.flagged(waiting, func(ir.Value) { b.drop(t, home.addr) })
	abandon.abandons = true
	b.cleanups = append(b.cleanups, abandon)
	body()
	b.cleanups = b.cleanups[:depth]
	if b.block == nil {
		return
	}
	if mustStepAside {
		b.when(b.test(ir.OpNe, b.get(ir.Ptr, waiting), null), func() { b.moveBytes(t, slot, home, ir.Reordered) })
	}
	b.put(waiting, null)
}

// abandonResults destroys, ahead of a return, the waiting results that nothing can resume after it.
func (b *builder) abandonResults() {
	for _, c := range slices.Backward(b.cleanups) {
		if mayResume := c.run == nil; mayResume { // it is a handler, or another finally
			return
		}
		if c.abandons {
			c.run()
		}
	}
}

// copyResult copies a scalar result, or the address of an object, from one cell to another.
func (b *builder) copyResult(to, from ir.Value) {
	held := b.fn.Result
	if types.IsClass(held) {
		held = types.Pointer{Elem: held}
	}
	value := b.get(b.out.Result, from)
	value.Type = held
	b.put(to, value).Type = held
}

func containsReturn(s typed.Stmt) bool {
	return typed.Contains(s, func(tree typed.Tree) bool {
		_, isReturn := tree.(*typed.Return)
		return isReturn
	})
}
