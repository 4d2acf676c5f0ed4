package lower

import (
	"slices"
	"strconv"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// frame is what a builder knows of its function's variables, objects and ways out.
type frame struct {
	variables map[*typed.Local]*variable
	labels    map[*typed.Label]label
	env       *ir.Slot

	cleanups    []*cleanup
	conditional int // the code being written may be skipped, though its scope's cleanups run
	loops       int // around the code being written
	flags       []ir.Value

	owned  []*site
	fields map[*types.Field]*site // that a constructor has stored
	built  []*site                // the same, in order

	sealed       bool // an exception that reaches unwind is a panic
	exit, unwind *ir.Block
	result       ir.Value // a cell for a scalar result or an object's address
	beforeCall   preparation
	device       *typed.Deref // the record whose volatile field is being found
}

// variable is a local's storage, and the site of the value that it owns, if it does.
type variable struct {
	addr ir.Value
	site *site
}

func (b *builder) local(local *typed.Local) *variable {
	v := b.variables[local]
	if v == nil {
		v = &variable{}
		b.variables[local] = v
	}
	return v
}

// variable returns the address of a local, which may be of a function around this one.
func (b *builder) variable(local *typed.Local) ir.Value {
	if local.Func != b.fn && local.Shared > 0 {
		addr := b.get(ir.Ptr, b.envEntry(b.envOf(local.Func), local.Shared))
		addr.Type, addr.Aux = types.Pointer{Elem: local.Stored()}, b.capture(local)
		return addr
	}
	v := b.local(local)
	if v.addr == nil {
		slot := b.slot(local.Stored())
		slot.Name, slot.Pos, slot.Align = local.Name, local.Span.Start, max(slot.Align, local.Aligned)
		slot.Ref, slot.Keeps, v.addr = local.IsReference(), b.keeps(local), slot
		if local.Shared > 0 {
			slot.Captured = b.capture(local)
		}
	}
	return v.addr
}

// keeps reports whether a variable stays with its object, as in Python, rather than with its address.
func (b *builder) keeps(local *typed.Local) bool {
	p, _ := local.Stored().(types.Pointer)
	isLibrarysText := b.fn.Library && p.Elem == types.Char
	return local.IsReference() || local.Keeps || local.Name == "" || isLibrarysText
}

func (l *Lowerer) capture(local *typed.Local) *ir.Captured {
	if l.captured[local] == nil {
		l.captured[local] = &ir.Captured{Name: local.Name, Span: local.Span, Ref: local.IsReference()}
	}
	return l.captured[local]
}

// envEntry returns the place, in an Env, of the address of a variable. Entry 0 leads to the next Env out.
func (b *builder) envEntry(env ir.Value, index int) ir.Value {
	field := &types.Field{Name: strconv.Itoa(index), Type: types.VoidPointer}
	return b.fieldAt(env, ir.Member{Field: field}, integer(b.word, int64(index)*b.target.PointerSize))
}

// envOf returns the Env of this function or of one around it. An Env starts with the next one out.
func (b *builder) envOf(owner *typed.Func) ir.Value {
	if owner == b.fn {
		return b.env
	}
	env := b.get(ir.Ptr, b.variable(b.fn.Params[len(b.fn.Params)-1]))
	for f := b.fn.Outer; f != owner; f = f.Outer {
		env.Type = types.VoidPointer
		env = b.get(ir.Ptr, b.envEntry(env, 0))
	}
	env.Type = types.VoidPointer
	return env
}

// seal writes a function that passes its arguments to its unsealed body, and panics if that raises.
func (b *builder) seal(f *typed.Func) {
	b.fn, b.sealed = f, true
	args := []ir.Value{b.unsealed(f)}
	for _, p := range b.out.Params {
		args = append(args, p)
	}
	call := b.emit(ir.OpCall, b.out.Result, args...)
	call.Targets = []*ir.Block{b.landing(0)}
	if b.out.Result == ir.Void {
		b.emit(ir.OpReturn, ir.Void)
	} else {
		b.emit(ir.OpReturn, ir.Void, call)
	}
	b.unwinding()
}

func (b *builder) function(f *typed.Func, sealed bool) {
	b.fn, b.sealed, b.variables = f, sealed, map[*typed.Local]*variable{}
	entry, start := b.block, b.out.NewBlock()
	b.block, b.exit = start, b.out.NewBlock()
	if b.out.Result != ir.Void {
		b.result = b.cell(b.out.Result)
	}
	if f.Generator != nil {
		b.startGenerator()
	} else {
		b.parameters()
	}
	b.share()
	b.scope(func() { b.stmts(f.Body) })
	b.at(endOf(f))
	if f.Result == types.Void || f.Naked {
		b.jump(b.exit)
	} else {
		b.emit(ir.OpUnreachable, ir.Void)
	}
	b.epilogue()
	b.unwinding()
	b.block, b.pos = entry, b.out.Pos
	for _, cell := range b.flags {
		b.put(cell, null)
	}
	b.jump(start)
}

func (b *builder) parameters() {
	params := b.out.Params
	if types.IsAggregate(b.fn.Result) {
		params = params[1:]
	}
	if b.fn.Located {
		b.where = params[len(params)-1]
	}
	for i, local := range b.fn.Params {
		t := params[i].Type
		if types.IsAggregate(local.Stored()) && (b.drops(t) || b.size(t) > maxCopiedParam) {
			b.local(local).addr = params[i]
		} else if slot := b.variable(local).(*ir.Slot); types.IsAggregate(local.Stored()) {
			slot.Argument = i + 1
			b.copyBytes(t, b.natural(t, slot), b.natural(t, params[i]))
		} else {
			slot.Argument = i + 1
			b.store(local.Stored(), place{addr: slot, align: slot.Align, volatile: local.Volatile, swapped: local.BigEndian}, params[i])
		}
		if local.Owned && types.IsAggregate(t) && (local.IsReference() || b.drops(t)) {
			s := b.newSite(t, local.Span)
			s.home, s.live = params[i], b.flag()
			b.put(s.live, params[i])
			b.local(local).site = s
			b.describe(s)
		}
	}
}

// maxCopiedParam is the size up to which a parameter gets a slot of its own, where a debugger can find it.
const maxCopiedParam = 64

// share fills in the Env. Its variables start zeroed, since a nested function may run before they are set.
func (b *builder) share() {
	if b.fn.Shared == nil {
		return
	}
	word := b.target.PointerSize
	b.env = b.out.NewSlot(int64(1+len(b.fn.Shared))*word, word)
	if b.fn.Outer != nil {
		b.put(b.envEntry(b.env, 0), b.envOf(b.fn.Outer)).Type = types.VoidPointer
	}
	for _, local := range b.fn.Shared {
		if !slices.Contains(b.fn.Params, local) {
			b.zero(local.Stored(), b.natural(local.Stored(), b.variable(local)))
		}
		b.put(b.envEntry(b.env, local.Shared), b.variable(local)).Type = types.Pointer{Elem: local.Stored()}
	}
}

func (b *builder) returnStmt(s *typed.Return) {
	t := b.fn.Result
	switch {
	case s.X == nil:
	case t == types.Void:
		b.discard(s.X)
	case !types.IsAggregate(t):
		b.put(b.result, b.value(s.X)).Type = t
	default:
		b.abandonResults()
		b.returnAggregate(s.X)
	}
	b.at(s.Span)
	for _, c := range slices.Backward(b.cleanups) {
		if d := c.deferred; d != nil && d.returning > 0 { // an earlier return has written the rest of the way
			b.put(d.selector, integer(ir.I32, int64(d.returning-1)))
			b.jump(d.entry)
			return
		} else if d != nil {
			b.through(d)
			d.returning = len(d.exits)
		} else if !c.errorOnly {
			c.run()
		}
	}
	b.jump(b.exit)
}

func (b *builder) returnAggregate(x typed.Expr) {
	t, slot := b.fn.Result, b.out.Params[0]
	var object ir.Value
	if types.IsAggregate(x.Type()) {
		object = b.make(x, slot)
	} else {
		object = b.value(x)
	}
	if b.result != nil {
		b.put(b.result, object).Type = types.Pointer{Elem: t}
	}
}

// epilogue hands the result over, and destroys the function's other objects.
func (b *builder) epilogue() {
	b.block = b.exit
	t := b.fn.Result
	held := t
	if types.IsClass(t) {
		held = types.Pointer{Elem: t}
		b.put(b.result, b.handOver(t, b.loadResult(held))).Type = held
	}
	b.endSites(b.owned)
	if b.fn.Interrupt != "" && len(b.out.Params) > 0 {
		// The processor reads the frame that it pushed, so a store to that is not dead.
		reveal := b.emit(ir.OpAsm, ir.Void, b.out.Params[0])
		reveal.Aux = ir.Reveal
	}
	b.emit(ir.OpLeave, ir.Void)
	if b.result == nil {
		b.emit(ir.OpReturn, ir.Void)
	} else {
		b.emit(ir.OpReturn, ir.Void, b.loadResult(held))
	}
}

func (b *builder) loadResult(t types.Type) ir.Value {
	result := b.get(b.out.Result, b.result)
	result.Type = t
	return result
}

// unwinding is the way out for an exception.
func (b *builder) unwinding() {
	if b.unwind == nil {
		return
	}
	b.block = b.unwind
	joins := slices.ContainsFunc(b.owned, func(s *site) bool { return b.checker.Lifecycle(s.typ).Joins })
	if joins {
		b.invoke(b.checker.Leaving(), b.get(ir.Ptr, b.exception()))
	}
	b.endSites(b.owned)
	b.endSites(b.built)
	if joins {
		b.invoke(b.checker.Leaving(), null)
	}
	b.emit(ir.OpLeave, ir.Void)
	if b.sealed {
		b.invoke(b.checker.Uncaught(), b.get(ir.Ptr, b.exception()))
		b.emit(ir.OpUnreachable, ir.Void)
	} else {
		b.emit(ir.OpResume, ir.Void)
	}
}

// endOf returns the last character of a function, where a debugger shows its epilogue.
func endOf(f *typed.Func) source.Span {
	return source.Span{Start: max(f.Span.End-1, f.Span.Start), End: f.Span.End}
}
