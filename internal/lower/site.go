package lower

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// site is an expression or a variable whose object lasts until the function returns, or at a module's top
// level until the program ends. In a loop it has two homes, since an object outlives the making of the next.
type site struct {
	typ   types.Type
	pos   source.Pos
	homes []ir.Value
	live  ir.Value       // a cell that holds the object's address while there is one; nil if no one needs to know
	end   func(ir.Value) // what to do instead of destroying it in place
}

func (b *builder) siteKind() ir.ObjectKind {
	if b.fn.Module {
		return ir.Static
	}
	return ir.Frame
}

func (b *builder) newSite(t types.Type, span source.Span) *site {
	s := &site{typ: t, pos: span.Start}
	if b.fn.Module && b.drops(t) {
		b.sites = append(b.sites, s)
	} else if !b.fn.Module {
		b.owned = append(b.owned, s)
	}
	return s
}

// storage makes room that lasts as long as the program.
func (l *Lowerer) storage(t types.Type) *ir.Global {
	return &ir.Global{Name: l.unique("object"), Size: l.size(t), Align: l.align(t), Type: t, Dynamic: true}
}

func (b *builder) home(t types.Type) ir.Value {
	if b.fn.Module {
		return b.storage(t)
	}
	return b.slot(t)
}

func (b *builder) siteCell() ir.Value {
	if b.fn.Module {
		return b.storage(types.VoidPointer)
	}
	return b.flag()
}

func (b *builder) born(addr ir.Value, t types.Type, span source.Span, kind ir.ObjectKind) (ir.Value, *ir.Object) {
	b.at(span)
	in, object := b.emit(ir.OpBorn, ir.Ptr, addr), &ir.Object{Span: span, Type: t, Kind: kind}
	in.Aux = object
	return in, object
}

// make evaluates a temporary into storage. It returns the object, and whether that is the one in the storage.
func (b *builder) make(e typed.Expr, storage ir.Value) (object, owned ir.Value) {
	if call, ok := e.(*typed.Call); ok && types.IsClass(call.T) {
		object = b.call(call, storage)
		return object, b.test(ir.OpEq, object, storage)
	}
	b.into(e, b.natural(e.Type(), storage))
	return storage, yes
}

func (b *builder) orNull(owned, addr ir.Value) ir.Value {
	if owned == yes {
		return addr
	}
	return b.pick(owned, addr, null)
}

// materialize gives a temporary storage. Last says that nothing in its statement is evaluated after it.
func (b *builder) materialize(e typed.Expr, last bool) ir.Value {
	if b.escapes.kept[e] {
		return b.frameObject(e, last)
	}
	t, slot := e.Type(), b.slot(e.Type())
	storage, object := b.born(slot, t, e.Range(), ir.Temporary)
	addr, owned := b.make(e, storage)
	ended := &cleanup{normalOnly: true, run: func() { b.emit(ir.OpEnded, ir.Void).Aux = object }}
	b.cleanups = append(b.cleanups, ended)
	if b.drops(t) && owned == yes && b.conditional == 0 {
		b.cleanups = append(b.cleanups, &cleanup{run: func() { b.drop(t, slot) }})
	} else if b.drops(t) {
		b.atEnd(b.orNull(owned, slot), func(addr ir.Value) { b.drop(t, addr) })
	}
	return addr
}

func (b *builder) frameObject(e typed.Expr, last bool) ir.Value {
	t := e.Type()
	s := b.newSite(t, e.Range())
	if b.binding != nil {
		b.binding.sites = append(b.binding.sites, s)
	}
	s.homes = []ir.Value{b.home(t)}
	storage, drops := s.homes[0], b.drops(t)
	if b.loops > 0 && last && !drops && b.escapes.movable(e) {
		return b.inPlace(s, e)
	}
	if drops || b.loops > 0 {
		s.live = b.siteCell()
	}
	if b.loops > 0 {
		s.homes = append(s.homes, b.home(t))
		storage = b.pick(b.test(ir.OpEq, b.get(ir.Ptr, s.live), storage), s.homes[1], storage)
	}
	storage, object := b.born(storage, t, e.Range(), b.siteKind())
	addr, owned := b.make(e, storage)
	if s.live != nil {
		b.renew(s, storage, owned, object)
	}
	return addr
}

// inPlace makes a plain object aside and moves it over its predecessor. With one home, it can live in registers.
func (b *builder) inPlace(s *site, e typed.Expr) ir.Value {
	aside := b.slot(s.typ)
	made, owned := b.make(e, aside)
	home, object := b.born(s.homes[0], s.typ, e.Range(), b.siteKind())
	move := func() { b.copyBytes(s.typ, b.natural(s.typ, home), b.natural(s.typ, aside)) }
	b.renewed(object)
	if owned == yes {
		move()
		return home
	}
	b.when(owned, move)
	return b.pick(owned, home, made)
}

// renew records a site's new object, and ends the one before it with the statement.
func (b *builder) renew(s *site, addr, owned ir.Value, object *ir.Object) {
	if b.loops == 0 {
		b.put(s.live, b.orNull(owned, addr))
		return
	}
	earlier := b.get(ir.Ptr, s.live)
	if owned != yes {
		addr = b.pick(owned, addr, earlier)
	}
	b.put(s.live, addr)
	b.renewed(object)
	if s.end != nil || b.drops(s.typ) {
		b.atEnd(b.orNull(owned, earlier), func(addr ir.Value) { b.endObject(s, addr) })
	}
}

func (b *builder) renewed(object *ir.Object) {
	mark := func() { b.emit(ir.OpRenewed, ir.Void).Aux = object }
	b.cleanups = append(b.cleanups, &cleanup{normalOnly: true, run: mark})
}

func (b *builder) endObject(s *site, addr ir.Value) {
	if s.end != nil {
		s.end(addr)
	} else {
		b.drop(s.typ, addr)
	}
}

// endSite destroys a site's object, if it has one.
func (b *builder) endSite(s *site) {
	if s.live != nil && (s.end != nil || b.drops(s.typ)) {
		addr := b.get(ir.Ptr, s.live)
		b.when(b.test(ir.OpNe, addr, null), func() { b.endObject(s, addr) })
	}
}

// endSites destroys objects in reverse source order.
func (b *builder) endSites(sites []*site) {
	slices.SortStableFunc(sites, func(x, y *site) int { return cmp.Compare(x.pos, y.pos) })
	for _, s := range slices.Backward(sites) {
		b.endSite(s)
	}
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
	if v.sites == nil {
		s := b.newSite(local.Type, local.Span)
		s.live, v.sites = b.siteCell(), []*site{s}
	}
	return v.sites[0]
}

func (b *builder) globalSite(g *typed.Global, t types.Type) *site {
	s := b.globalSites[g]
	if s == nil {
		s = &site{typ: t, pos: g.Span.Start, live: b.storage(types.VoidPointer)}
		if b.globalSites[g] = s; b.drops(t) {
			b.sites = append(b.sites, s)
		}
	}
	return s
}

// bound evaluates what is assigned to a scalar target, and notes the objects that a name may come to own.
func (b *builder) bound(target, value typed.Expr) ir.Value {
	_, isGlobal := target.(*typed.GlobalVar)
	name, isLocal := target.(*typed.Var)
	if _, isPointer := target.Type().(types.Pointer); !isPointer || !isLocal && !isGlobal {
		return b.value(value)
	}
	for {
		conversion, ok := value.(*typed.Convert)
		if !ok || !types.IsAddress(conversion.X.Type()) {
			break
		}
		value = conversion.X
	}
	if isLocal {
		saved := b.binding
		defer func() { b.binding = saved }()
		b.binding = b.local(name.Local)
		if other, ok := value.(*typed.Var); ok {
			b.binding.aliases = append(b.binding.aliases, b.local(other.Local))
		}
	}
	if addr, ok := value.(*typed.Addr); ok {
		switch addr.X.(type) {
		case *typed.Call, *typed.Composite, *typed.Build:
			return b.materialize(addr.X, true)
		}
	}
	return b.value(value)
}

// holds tests whether addr is the object of a site.
func (b *builder) holds(s *site, addr ir.Value) ir.Value {
	if s.live != nil {
		return b.test(ir.OpEq, b.get(ir.Ptr, s.live), addr)
	}
	return b.test(ir.OpEq, s.homes[0], addr)
}

// disown gives up the object that a name refers to, if it is the function's own. The code is written
// last, when every site that the name may be bound to is known.
func (b *builder) disown(local *typed.Local) ir.Value {
	addr, owned := b.get(ir.Ptr, b.variable(local)), b.cell(ir.Bool)
	b.put(owned, no)
	hole, after := b.out.NewBlock(), b.out.NewBlock()
	b.jump(hole)
	b.later = append(b.later, func() {
		b.block = hole
		for _, s := range b.local(local).allSites(map[*variable]bool{}) {
			if s.end == nil && s.typ == local.Type.(types.Pointer).Elem {
				b.when(b.holds(s, addr), func() {
					if b.put(owned, yes); s.live != nil {
						b.put(s.live, null)
					}
				})
			} else if s.end != nil {
				b.when(b.holds(s, addr), func() { b.put(s.live, null) })
			}
		}
		b.jump(after)
	})
	b.block = after
	return b.get(ir.Bool, owned)
}

// disownStatic gives up an object that would last until the program ends.
func (b *builder) disownStatic(e *typed.DisownStatic) ir.Value {
	addr, owned := b.value(e.X), b.cell(ir.Bool)
	b.put(owned, no)
	for _, s := range b.sites {
		if s.live != nil && s.typ == e.X.Type().(types.Pointer).Elem {
			b.when(b.holds(s, addr), func() {
				b.put(owned, yes)
				b.put(s.live, null)
			})
		}
	}
	return b.get(ir.Bool, owned)
}

// Finish writes the function that destroys the objects that last until the program ends, later modules first.
// Rank gives the place of a position's module in the order of initialisation. Defining functions may add
// objects, so Finish reports whether it has written anything new, and must then be called again afterwards.
func (l *Lowerer) Finish(out *ir.Func, rank func(source.Pos) int) bool {
	if len(l.sites) == l.finished && out.Build == nil {
		return false
	}
	l.finished, out.Blocks, out.Build = len(l.sites), nil, nil
	b := l.newBuilder(out)
	slices.SortStableFunc(l.sites, func(x, y *site) int {
		return cmp.Or(cmp.Compare(rank(x.pos), rank(y.pos)), cmp.Compare(x.pos, y.pos))
	})
	for _, s := range slices.Backward(l.sites) {
		b.endSite(s)
	}
	b.emit(ir.OpReturn, ir.Void)
	return true
}
