package lower

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file marks where objects begin and where they may end. Package own picks the ends that apply.

// site is an expression or a variable whose object may last until the function returns, or at a module's top
// level until the program ends.
type site struct {
	typ types.Type
	pos source.Pos

	temporary *ir.Object // for an expression, which needs none of the rest

	home   ir.Value       // the storage of a variable
	live   ir.Value       // a cell that holds the object's address while there is one
	global *ir.Global     // the variable, if it is one
	end    func(ir.Value) // what to do instead of destroying it at home
}

func (b *builder) newSite(t types.Type, span source.Span) *site {
	s := &site{typ: t, pos: span.Start}
	if !b.fn.Module {
		b.owned = append(b.owned, s)
	} else if b.drops(t) {
		b.sites = append(b.sites, s)
	}
	return s
}

// Storage makes room that lasts as long as the program.
func (l *Lowerer) Storage(t types.Type) *ir.Global {
	return &ir.Global{Name: l.unique("object"), Size: l.size(t), Align: l.align(t), Type: t, Dynamic: true}
}

func (b *builder) siteCell() ir.Value {
	if b.fn.Module {
		return b.Storage(types.VoidPointer)
	}
	return b.flag()
}

// mark emits an instruction about an object.
func (b *builder) mark(op ir.Op, of ir.Class, object *ir.Object, args ...ir.Value) ir.Value {
	in := b.emit(op, of, args...)
	in.Aux = object
	return in
}

// make evaluates a temporary into storage, and returns the object. A call may yield another one instead.
func (b *builder) make(e typed.Expr, storage ir.Value) ir.Value {
	if call, ok := e.(*typed.Call); ok && types.IsClass(call.T) {
		return b.call(call, storage)
	}
	b.into(e, b.natural(e.Type(), storage))
	return storage
}

// materialize gives a temporary storage. Last says that nothing in its statement is evaluated after it.
func (b *builder) materialize(e typed.Expr, last bool) ir.Value {
	t := e.Type()
	object := &ir.Object{Span: e.Range(), Type: t, InLoop: b.loops > 0, Conditional: b.conditional > 0, Last: last}
	b.newSite(t, e.Range()).temporary = object
	b.checker.Place(t)
	b.at(e.Range())
	storage := b.mark(ir.OpBorn, ir.Ptr, object)
	args := []ir.Value{b.make(e, storage), storage}
	if b.drops(t) {
		object.Drop = b.glueFunc(dropping, t)
		args = append(args, object.Drop)
	}
	made := b.mark(ir.OpMade, ir.Ptr, object, args...)
	b.endWithStatement(object)
	return made
}

func (b *builder) endWithStatement(object *ir.Object) {
	end := &cleanup{run: func() { b.mark(ir.OpEnded, ir.Void, object) }}
	end.normalOnly = !b.hasEnd(object.Type)
	b.cleanups = append(b.cleanups, end)
}

// freeOnReturn makes a heap object the function's own. The one before it ends with the statement.
func (b *builder) freeOnReturn(object *ir.Object, addr ir.Value, free func(ir.Value)) {
	s := b.newSite(object.Type, object.Span)
	s.live, s.end = b.siteCell(), free
	object.Kind, object.Live = ir.Scoped, s.live
	if object.InLoop {
		b.endWithStatement(object)
		b.atEnd(b.get(ir.Ptr, s.live), free)
	}
	b.put(s.live, addr)
}

// endSite destroys a site's object, if it has one.
func (b *builder) endSite(s *site, why ir.Ending) {
	switch {
	case s.temporary != nil:
		b.mark(ir.OpExpire, ir.Void, s.temporary)
	case s.end != nil:
		addr := b.get(ir.Ptr, s.live)
		b.when(b.test(ir.OpNe, addr, null), func() { s.end(addr) })
	case b.drops(s.typ):
		isLive := b.test(ir.OpNe, b.get(ir.Ptr, s.live), null)
		b.when(isLive, func() { b.end(s.typ, s.home, why) })
	case why == ir.Overwritten:
		b.end(s.typ, s.home, why)
	}
}

// endSites destroys objects in reverse source order, but threads before all else.
func (b *builder) endSites(sites []*site) {
	slices.SortStableFunc(sites, func(x, y *site) int { return cmp.Or(b.byJoining(x, y), cmp.Compare(x.pos, y.pos)) })
	for _, s := range slices.Backward(sites) {
		b.endSite(s, ir.Expired)
	}
}

// byJoining orders the sites that hold threads after the others, which those may borrow.
func (l *Lowerer) byJoining(x, y *site) int {
	switch joins := l.checker.Lifecycle(x.typ).Joins; {
	case joins == l.checker.Lifecycle(y.typ).Joins:
		return 0
	case joins:
		return 1
	}
	return -1
}

// siteOf returns the site of a variable that owns its value, and nil for any other place.
func (b *builder) siteOf(target typed.Expr) *site {
	switch target := target.(type) {
	case *typed.Var:
		if local := target.Local; local.Func == b.fn && local.Name != "" && (local.Owned || !slices.Contains(b.fn.Params, local)) {
			return b.variableSite(local)
		}
	case *typed.GlobalVar:
		return b.globalSite(target.Global, target.T)
	}
	return nil
}

func (b *builder) variableSite(local *typed.Local) *site {
	v := b.local(local)
	if v.site == nil {
		// Even at a module's top level, where it is a comprehension's, it lies in the frame.
		v.site = &site{typ: local.Stored(), pos: local.Span.Start, home: b.variable(local), live: b.flag()}
		b.owned = append(b.owned, v.site)
	}
	return v.site
}

// globalSite returns the site of a global's own object. One that only refers to an object gets room for it.
func (b *builder) globalSite(g *typed.Global, t types.Type) *site {
	if s := b.globalSites[g]; s != nil {
		return s
	}
	s := &site{typ: t, pos: g.Span.Start, home: b.Global(g), global: b.Global(g), live: b.Storage(types.VoidPointer)}
	s.live.(*ir.Global).ThreadLocal = g.ThreadLocal
	if g.IsReference() {
		s.home = b.Storage(t)
	}
	b.globalSites[g] = s
	if b.drops(t) {
		b.sites = append(b.sites, s)
	}
	return s
}

// describe tells package own of the object in a variable's site.
func (b *builder) describe(s *site) {
	span := source.Span{Start: s.pos, End: s.pos}
	b.out.Objects = append(b.out.Objects, &ir.Object{Span: span, Type: s.typ, Kind: ir.Frame, Home: s.home, Live: s.live, Global: s.global})
}

// bound evaluates what is assigned to a scalar target. An object that a variable is bound to ends its statement.
func (b *builder) bound(target, value typed.Expr) ir.Value {
	switch target.(type) {
	case *typed.Var, *typed.GlobalVar:
		if made := typed.NewObject(value); made != nil {
			return b.materialize(made, true)
		}
	}
	return b.value(value)
}

// Finish writes the function that destroys the objects that last until the program ends, later modules first.
// Rank gives the place of a position's module in the order of initialisation. Defining functions may add
// objects, so Finish reports whether it has written anything new, and must then be called again afterwards.
func (l *Lowerer) Finish(out *ir.Func, rank func(source.Pos) int) bool {
	if len(l.sites) == l.finished && out.Build == nil {
		return false
	}
	l.finished, out.Blocks, out.Objects, out.Build = len(l.sites), nil, nil, nil
	b := l.newBuilder(out)
	slices.SortStableFunc(l.sites, func(x, y *site) int {
		return cmp.Or(l.byJoining(x, y), cmp.Compare(rank(x.pos), rank(y.pos)), cmp.Compare(x.pos, y.pos))
	})
	for _, s := range slices.Backward(l.sites) {
		b.endSite(s, ir.Expired)
		if s.home != nil {
			b.describe(s)
		}
	}
	b.emit(ir.OpLeave, ir.Void)
	b.emit(ir.OpReturn, ir.Void)
	return true
}
