package lower

import (
	"fmt"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// into fills raw storage with a value of its own: a temporary is made there, and anything else copied.
func (b *builder) into(e typed.Expr, to place) { b.intoBy(e, to, b.clone) }

// intoBy is into, with a way to copy.
func (b *builder) intoBy(e typed.Expr, to place, duplicate func(t types.Type, to, from place)) {
	t := e.Type()
	if !types.IsAggregate(t) {
		b.store(t, to, b.value(e))
		return
	}
	if typed.IsTemporary(e) && (to.align < b.align(t) || to.volatile) {
		aligned := b.natural(t, b.slot(t))
		b.intoBy(e, aligned, duplicate)
		b.copyBytes(t, to, aligned)
		return
	}
	switch e := e.(type) {
	case *typed.Call:
		if made := b.call(e, to.addr); types.IsClass(t) {
			b.when(b.test(ir.OpNe, made, to.addr), func() {
				b.check(b.test(ir.OpNe, made, null), "fail_none")
				duplicate(t, to, b.natural(t, made))
			})
		}
	case *typed.Composite:
		b.composite(e, to)
	case *typed.Bytes:
		b.copyBytes(t, to, b.natural(t, b.Static(&typed.Static{Node: e.Node, X: e})))
	case *typed.Build:
		b.build(e, to)
	case *typed.Copy:
		if !e.Implicit {
			duplicate = b.copy
		}
		b.intoBy(e.X, to, duplicate)
	case *typed.Take:
		b.moveBytes(t, to, b.take(e), motionOf(e))
	case *typed.Move:
		b.move(e, to)
	case *typed.Convert:
		b.intoBy(e.X, to, duplicate)
	case *typed.Cond:
		b.choose(e, func(arm typed.Expr) { b.intoBy(arm, to, duplicate) })
	case *typed.Seq:
		b.stmts(e.Body)
		b.intoBy(e.X, to, duplicate)
	case *typed.Var, *typed.GlobalVar, *typed.Static, *typed.Deref, *typed.Field, *typed.Index:
		from := b.place(e)
		b.at(e.Range())
		duplicate(t, to, from)
	default:
		panic(fmt.Sprintf("lowering %T as an aggregate", e))
	}
}

// manyItems is the size from which a constant is copied from data rather than stored item by item.
const manyItems = 8

func (b *builder) composite(e *typed.Composite, to place) {
	if len(e.Items) > manyItems && typed.IsConstant(e) {
		b.copyBytes(e.T, to, b.natural(e.T, b.Static(&typed.Static{Node: e.Node, X: e})))
		return
	}
	if _, isSlice := e.T.(types.Slice); !isSlice || len(e.Items) < 2 {
		b.zero(e.T, to)
	}
	if isVirtual(e.T) {
		b.put(to.addr, ir.TypeID{Type: e.T, Live: true})
	}
	last := len(e.Items) - 1
	for last > 0 && !typed.RunsCode(e.Items[last].Value) {
		last--
	}
	var built []*cleanup
	for i, item := range e.Items {
		var p place
		if item.Field != nil {
			p = b.member(to, e.T, item.Field)
			p.volatile = false
		} else {
			array := e.T.(types.Array)
			offset := item.Index * b.size(array.Elem)
			p = place{addr: b.offset(to.addr, offset), align: alignAt(to.align, offset), swapped: array.BigEndian}
		}
		if b.into(item.Value, p); i < last {
			built = b.guard(built, item.Value.Type(), p.addr)
		}
	}
	b.release(built...)
}

func (b *builder) build(e *typed.Build, to place) {
	b.into(e.Base, to)
	b.put(b.variable(e.Local), to.addr).Type = e.Local.Stored()
	var built []*cleanup
	if !e.Partial {
		built = b.guard(nil, e.T, to.addr)
	} else if b.drops(e.T) {
		built = []*cleanup{b.guardWith(to.addr, func(object ir.Value) { b.abandon(e.T, object) })}
	}
	b.stmts(e.Body)
	b.release(built...)
}

// abandon ends an object whose constructor has raised, and which that may have given out.
func (b *builder) abandon(t types.Type, object ir.Value) {
	b.callGlue(abandoning, t, object)
	b.vacate(t, object, b.one()).Aux = ir.Abandoned
}

func (b *builder) allocate(e *typed.New) ir.Value {
	local := b.variable(e.Local)
	free := func(object ir.Value) {
		b.put(local, object)
		b.discard(e.Free)
	}
	destroy := func(object ir.Value) {
		latest := b.get(ir.Ptr, local) // in a loop, the object is the one before
		b.put(local, object)
		b.discard(e.Destroy)
		b.put(local, latest)
	}
	storage := b.value(e.Allocate)
	b.at(e.Span)
	object := &ir.Object{Span: e.Span, Type: e.X.Type(), Kind: ir.Heap, InLoop: b.loops > 0}
	addr := b.mark(ir.OpBorn, ir.Ptr, object, storage)
	b.put(local, addr).Type = e.T
	unbuilt := b.guardWith(addr, free)
	if e.OrExisting {
		found := b.make(e.X, addr)
		b.release(unbuilt)
		b.when(b.test(ir.OpNe, found, addr), func() {
			free(addr)
			b.put(local, null)
		})
		return found
	}
	b.into(e.X, b.natural(e.X.Type(), addr))
	b.release(unbuilt)
	if e.Destroy != nil {
		b.freeOnReturn(object, addr, destroy)
	}
	return addr
}

func (b *builder) assign(s *typed.Assign) {
	t := s.Target.Type()
	switch {
	case s.Mode == typed.Fill:
		b.into(s.Value, b.place(s.Target))
	case s.Mode == typed.ConstructThere:
		b.constructThere(s.Target.(*typed.Field), s.Value.(*typed.Build))
	case s.Mode == typed.Initialise:
		to := b.place(s.Target)
		if b.into(s.Value, to); b.drops(t) {
			b.put(b.siteOf(s.Target).live, to.addr)
		}
	case !types.IsAggregate(t):
		v := b.bound(s.Target, s.Value)
		b.store(t, b.place(s.Target), v)
	case b.copiesDirectly(s):
		from := b.place(s.Value)
		b.overwrite(s, b.place(s.Target), from)
	default:
		from := b.natural(t, b.slot(t))
		original := b.intoStore(s.Value, from)
		var pending []*cleanup
		if typed.RunsCode(s.Target) {
			pending = b.guard(nil, t, from.addr)
		}
		to := b.place(s.Target)
		b.release(pending...)
		if s.Mode == typed.InPlace && b.hasEnd(t) {
			original = to.addr
		}
		b.restoring(t, original, func() { b.overwrite(s, to, from) })
	}
}

// copiesDirectly reports whether an assignment of an aggregate needs no value of its own in between.
func (b *builder) copiesDirectly(s *typed.Assign) bool {
	t := s.Target.Type()
	isPlain := !b.checker.Lifecycle(t).Custom && !b.hasEnd(t)
	return isPlain && !typed.IsTemporary(s.Value) && !typed.RunsCode(s.Target) && !typed.RunsCode(s.Value)
}

// overwrite ends what the target of s held, and moves a value there.
func (b *builder) overwrite(s *typed.Assign, to, from place) {
	t := s.Target.Type()
	b.at(s.Span)
	if _, through := s.Target.(*typed.Deref); through && isVirtual(t) {
		b.require(b.test(ir.OpEq, b.get(ir.I32, to.addr), ir.TypeID{Type: t}), "cannot store a "+t.String()+" over an object of a derived class")
		home := b.get(ir.I32, b.offset(to.addr, typed.HomeField.Offset))
		defer func() { b.put(b.offset(to.addr, typed.HomeField.Offset), home) }()
	}
	switch owner := b.ownerOf(s.Target); {
	case owner != nil:
		if isThreadsOwn := owner.global != nil && owner.global.ThreadLocal; isThreadsOwn && !b.fn.Module {
			b.put(owner.live, to.addr) // a thread starts with its object, though no code has run to say so
		}
		b.endSite(owner, ir.Overwritten)
		b.put(owner.live, to.addr)
	case s.Mode == typed.Construct && b.drops(t):
		b.construct(s.Target.(*typed.Field), to.addr)
	default:
		b.end(t, to.addr, ir.Overwritten)
	}
	b.moveBytes(t, to, from, ir.MovedOut)
}

// ownerOf returns the site that must destroy what is assigned to a target, or nil.
func (b *builder) ownerOf(target typed.Expr) *site {
	if !b.drops(target.Type()) {
		return nil
	}
	return b.siteOf(target)
}

// construct readies a field for a store in a constructor. What it holds is destroyed only if it was built:
// by an earlier store here, which a flag records, or by a base's constructor or a default, which leave
// bytes that are not zero.
func (b *builder) construct(target *typed.Field, addr ir.Value) {
	field := b.fieldSite(target)
	if r, ok := target.T.(*types.Record); ok && r.Library && !r.Virtual {
		b.end(target.T, addr, ir.Overwritten)
	} else {
		built := b.test(ir.OpNe, b.get(ir.Ptr, field.live), null)
		if !b.checker.Lifecycle(target.T).Prepared {
			built = b.op(ir.OpOr, built, b.touched(target.T, addr))
		}
		b.when(built, func() { b.end(target.T, addr, ir.Overwritten) })
	}
	b.put(field.live, addr)
}

// fieldSite returns the site that destroys a field if its constructor raises.
func (b *builder) fieldSite(target *typed.Field) *site {
	field := b.fields[target.Field]
	if field == nil {
		field = &site{typ: target.T, pos: target.Field.Span.Start, live: b.flag()}
		field.end = func(object ir.Value) {
			b.drop(target.T, object)
			b.zero(target.T, b.natural(target.T, object))
		}
		if b.fields == nil {
			b.fields = map[*types.Field]*site{}
		}
		b.fields[target.Field], b.built = field, append(b.built, field)
	}
	return field
}

// replace assigns to a global name inside a function.
func (b *builder) replace(s *typed.Replace) {
	t := s.Value.Type()
	from := b.natural(t, b.slot(t))
	original := b.intoStore(s.Value, from)
	own := b.globalSite(s.Global, t)
	b.restoring(t, original, func() { b.endSite(own, ir.Overwritten) })
	b.moveBytes(t, b.natural(t, own.home), from, ir.MovedOut)
	b.put(own.live, own.home)
	b.put(b.Global(s.Global), own.home).Type = s.Global.Stored()
}
