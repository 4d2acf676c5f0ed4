package lower

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// frame is what a builder knows of its function's variables, objects and ways out.
type frame struct {
	escapes   *escapes
	variables map[*typed.Local]*variable
	labels    map[*typed.Label]label
	env       *ir.Slot

	cleanups    []*cleanup
	conditional int       // the code being written may be skipped, though its scope's cleanups run
	loops       int       // around the code being written
	binding     *variable // the name being assigned
	flags       []ir.Value
	later       []func()

	owned  []*site
	fields map[*types.Field]*site // that a constructor has stored
	built  []*site                // the same, in order

	exit, unwind *ir.Block
	result       ir.Value // a cell for a scalar result or an object's address
	unsent       ir.Value // a flag: the result slot is full, though a finally may yet abandon it
}

// variable is a local's storage, and the objects that it may own.
type variable struct {
	addr    ir.Value
	sites   []*site
	aliases []*variable // the names that it is assigned from
}

func (v *variable) allSites(seen map[*variable]bool) []*site {
	if seen[v] {
		return nil
	}
	seen[v] = true
	sites := slices.Clone(v.sites)
	for _, other := range v.aliases {
		sites = append(sites, other.allSites(seen)...)
	}
	return sites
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
		addr := b.get(ir.Ptr, b.offset(b.envOf(local.Func), int64(local.Shared)*b.target.PointerSize))
		addr.Type = types.Pointer{Elem: local.Type}
		return addr
	}
	v := b.local(local)
	if v.addr == nil {
		slot := b.slot(local.Type)
		slot.Name, slot.Pos, slot.Align = local.Name, local.Span.Start, max(slot.Align, local.Aligned)
		slot.Ref, v.addr = local.Ref, slot
	}
	return v.addr
}

// envOf returns the Env of this function or of one around it. An Env starts with the next one out.
func (b *builder) envOf(owner *typed.Func) ir.Value {
	if owner == b.fn {
		return b.env
	}
	env := b.get(ir.Ptr, b.variable(b.fn.Params[len(b.fn.Params)-1]))
	for f := b.fn.Outer; f != owner; f = f.Outer {
		env.Type = types.VoidPointer
		env = b.get(ir.Ptr, env)
	}
	env.Type = types.VoidPointer
	return env
}

func (b *builder) function(f *typed.Func) {
	b.fn, b.escapes, b.variables = f, b.analyse(f), map[*typed.Local]*variable{}
	entry, start := b.block, b.out.NewBlock()
	b.block, b.exit = start, b.out.NewBlock()
	if b.out.Result != ir.Void {
		b.result = b.cell(b.out.Result)
	}
	b.parameters()
	b.share()
	b.scope(func() { b.stmts(f.Body) })
	if b.at(endOf(f)); f.Result == types.Void {
		b.jump(b.exit)
	} else {
		b.emit(ir.OpUnreachable, ir.Void)
	}
	b.epilogue()
	b.unwinding()
	for _, write := range b.later {
		write()
	}
	b.block, b.pos = entry, b.out.Pos
	b.release(b.flags)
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
		if types.IsAggregate(local.Type) && (b.drops(t) || b.size(t) > maxCopiedParam) {
			b.local(local).addr = params[i]
		} else if slot := b.variable(local).(*ir.Slot); types.IsAggregate(local.Type) {
			slot.Argument = i + 1
			b.copyBytes(t, b.natural(t, slot), b.natural(t, params[i]))
		} else {
			slot.Argument = i + 1
			b.store(local.Type, place{addr: slot, align: slot.Align, swapped: local.BigEndian}, params[i])
		}
		if local.Owned && types.IsAggregate(t) && (local.Ref || b.drops(t)) {
			s := b.newSite(t, local.Span)
			s.live, s.homes = b.flag(), []ir.Value{params[i]}
			b.put(s.live, params[i])
			b.local(local).sites = []*site{s}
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
		b.put(b.env, b.envOf(b.fn.Outer)).Type = types.VoidPointer
	}
	for _, local := range b.fn.Shared {
		if !slices.Contains(b.fn.Params, local) {
			b.zero(local.Type, b.natural(local.Type, b.variable(local)))
		}
		b.put(b.offset(b.env, int64(local.Shared)*word), b.variable(local)).Type = types.Pointer{Elem: local.Type}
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
	if b.unsent != nil {
		b.flagged(b.unsent, func(addr ir.Value) { b.drop(t, addr) }).run()
	}
	var object, owned ir.Value
	if types.IsAggregate(x.Type()) {
		object, owned = b.make(x, slot)
	} else {
		object, owned = b.value(x), no
	}
	if b.result != nil {
		b.put(b.result, object).Type = types.Pointer{Elem: t}
	}
	if b.drops(t) && slices.ContainsFunc(b.cleanups, func(c *cleanup) bool { return c.deferred != nil }) {
		if b.unsent == nil {
			b.unsent = b.flag()
		}
		b.put(b.unsent, b.orNull(owned, slot))
	}
}

// epilogue moves a returned object of the function's own to the caller's slot, and destroys the others.
func (b *builder) epilogue() {
	b.block = b.exit
	t := b.fn.Result
	var results []ir.Value
	if b.result != nil {
		result := b.get(b.out.Result, b.result)
		results, result.Type = []ir.Value{result}, t
	}
	if types.IsClass(t) {
		object, slot, mine := results[0], b.out.Params[0], ir.Value(no)
		results[0].(*ir.Instr).Type = types.Pointer{Elem: t}
		for _, s := range b.owned {
			if s.typ != t || s.end != nil || s.homes == nil {
				continue
			}
			holds := b.op(ir.OpAnd, b.holds(s, object), b.test(ir.OpNe, object, null))
			if mine = b.op(ir.OpOr, mine, holds); b.drops(t) {
				b.put(s.live, b.pick(holds, null, b.get(ir.Ptr, s.live)))
			}
		}
		if mine != no {
			b.when(mine, func() { b.copyBytes(t, b.natural(t, slot), b.natural(t, object)) })
			results[0] = b.pick(mine, slot, object)
		}
	}
	b.endSites(b.owned)
	b.emit(ir.OpReturn, ir.Void, results...)
}

// unwinding is the way out for an exception.
func (b *builder) unwinding() {
	if b.unwind == nil {
		return
	}
	b.block = b.unwind
	if b.unsent != nil {
		b.endSite(&site{typ: b.fn.Result, live: b.unsent})
	}
	b.endSites(b.owned)
	b.endSites(b.built)
	if b.fn.Sealed {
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
