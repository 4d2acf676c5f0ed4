package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file moves, copies and ends single values, and says so wherever a name could refer to one.

// hasEnd reports whether anything can tell that a value of a type has ended.
func (l *Lowerer) hasEnd(t types.Type) bool {
	if !types.IsAggregate(t) {
		return false
	}
	life := l.checker.Lifecycle(t)
	return life.Drops || life.HoldsObjects
}

// drop destroys a value of exactly type t, whose storage is given up.
func (b *builder) drop(t types.Type, addr ir.Value) { b.end(t, addr, ir.Expired) }

func (b *builder) end(t types.Type, addr ir.Value, why ir.Ending) {
	if why == ir.Overwritten {
		b.mayChangeVariant(t, addr)
	}
	if !b.hasEnd(t) {
		return
	}
	b.checker.Place(t)
	in := b.emit(ir.OpDrop, ir.Void, addr)
	in.Type, in.Aux = t, why
	if b.drops(t) {
		in.Args = append(in.Args, b.glueFunc(dropping, t))
	}
}

// mayChangeVariant says that a plain value is being replaced, if a number in it may become a pointer.
func (b *builder) mayChangeVariant(t types.Type, addr ir.Value) {
	life := b.checker.Lifecycle(t)
	if life.Varies && life.Borrows && !b.hasEnd(t) {
		b.vacate(t, addr, b.one()).Aux = ir.Overwritten
	}
}

// vacate says that some values which need no destroying are gone.
func (b *builder) vacate(t types.Type, addr, count ir.Value) *ir.Instr {
	b.checker.Place(t)
	in := b.emit(ir.OpVacate, ir.Void, addr, count)
	in.Type = t
	return in
}

// moved says that some values now lie elsewhere.
func (b *builder) moved(t types.Type, to, from, count ir.Value, how ir.Motion) {
	b.checker.Place(t)
	in := b.emit(ir.OpMoved, ir.Void, to, from, count)
	in.Type, in.Aux = t, how
}

// moveBytes moves one value into raw storage.
func (b *builder) moveBytes(t types.Type, to, from place, how ir.Motion) {
	b.copyBytes(t, to, from)
	if b.hasEnd(t) {
		b.moved(t, to.addr, from.addr, b.one(), how)
	}
}

func (b *builder) one() ir.Value { return integer(b.word, 1) }

// take evaluates the place that a value is taken out of. No name can follow a plain value, so that just ends.
func (b *builder) take(e *typed.Take) place {
	from := b.place(e.X)
	if !b.hasEnd(e.T) && !e.Reused {
		b.vacate(e.T, from.addr, b.one())
	}
	return from
}

func motionOf(e *typed.Take) ir.Motion {
	if e.Reused {
		return ir.Reordered
	}
	return ir.MovedOut
}

func (b *builder) swap(s *typed.Swap) {
	t := s.X.Type()
	x, y := b.place(s.X), b.place(s.Y)
	aside := b.natural(t, b.slot(t))
	move := func(to, from place) {
		var stays ir.Value
		if s.InPlace {
			stays = from.addr
		}
		b.restoring(t, stays, func() { b.moveBytes(t, to, from, ir.Reordered) })
	}
	b.mayChangeVariant(t, x.addr)
	b.mayChangeVariant(t, y.addr)
	move(aside, x)
	move(x, y)
	b.moveBytes(t, y, aside, ir.Reordered)
}

// clone is copy, where the source does not ask for one. Package own may make it a move, or warn of it.
func (b *builder) clone(t types.Type, to, from place) {
	life := b.checker.Lifecycle(t)
	if !life.Copyable || !life.HoldsObjects || to.volatile || from.volatile {
		b.copy(t, to, from)
		return
	}
	b.checker.Place(t)
	in := b.emit(ir.OpClone, ir.Void, to.addr, from.addr)
	in.Type, in.Align = t, uint8(min(to.align, from.align, maxAlign))
	if life.Custom {
		in.Args = append(in.Args, b.glueFunc(copying, t), b.position())
	}
}

// intoStore is into, for a value that is about to be assigned. If it copies an object, it returns the original.
func (b *builder) intoStore(e typed.Expr, to place) (original ir.Value) {
	if !types.IsClass(e.Type()) || !typed.IsPlace(e) {
		b.into(e, to)
		return nil
	}
	from := b.place(e)
	b.at(e.Range())
	b.clone(e.Type(), to, from)
	return from.addr
}

// restoring writes an assignment after which the names of one object, if it is the target, still refer there.
func (b *builder) restoring(t types.Type, original ir.Value, assign func()) {
	if original == nil {
		assign()
		return
	}
	b.emit(ir.OpRestore, ir.Void, original).Type = t
	assign()
	b.emit(ir.OpRestore, ir.Void, null).Type = t
}

// move takes a variable's value. A name that turns out not to own its object yields a copy.
func (b *builder) move(e *typed.Move, to place) {
	from := b.natural(e.T, b.variable(e.Local))
	if e.Local.IsReference() {
		from.addr = b.load(e.Local.Stored(), b.natural(e.Local.Stored(), from.addr))
	}
	b.at(e.Span)
	switch {
	case !b.drops(e.T):
		b.copy(e.T, to, from)
		if b.hasEnd(e.T) {
			b.moved(e.T, to.addr, from.addr, b.one(), ir.MovedOut)
		}
	case !e.Local.IsReference():
		b.moveBytes(e.T, to, from, ir.MovedOut)
		b.put(b.variableSite(e.Local).live, null)
	default:
		owned := b.disown(e.T, from.addr)
		b.when(owned, func() { b.moveBytes(e.T, to, from, ir.MovedOut) })
		b.when(b.op(ir.OpXor, owned, yes), func() { b.copy(e.T, to, from) })
	}
}

// disown gives up the object at an address if it is the function's own, and yields whether it was.
func (b *builder) disown(t types.Type, addr ir.Value) ir.Value {
	in := b.emit(ir.OpDisown, ir.Bool, addr)
	in.Type = t
	return in
}

// handOver moves a returned object of the function's own to the caller's slot, and yields the result.
func (b *builder) handOver(t types.Type, object ir.Value) ir.Value {
	in := b.emit(ir.OpHandOver, ir.Ptr, object, b.out.Params[0])
	in.Type = t
	if types.IsText(t) && !b.fn.Library {
		in.Args = append(in.Args, b.glueFunc(copying, t), b.position())
	}
	return in
}

func (b *builder) sole(e *typed.Sole) ir.Value {
	variable := b.place(e.Variable)
	in := b.emit(ir.OpSole, ir.Ptr, b.load(e.Variable.Type(), variable), variable.addr)
	in.Type, in.Aux = e.T.(types.Pointer).Elem, e.MustOwn
	return in
}
