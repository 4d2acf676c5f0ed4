package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file gives objects their storage, and writes the code that ends them.

// homes is where an expression's objects live. In a loop there are two, since one outlasts the making of the next.
type homes struct {
	storage []ir.Value
	aside   ir.Value // if set, the object is made here and then moved over the one before it
	live    ir.Value // a cell with the object's address while there is one; nil if no one needs to know
	earlier ir.Value // likewise for the one before, which ends with the statement
	hooked  bool

	filledBy *ir.Instr  // for a list whose elements are in the frame, the call that would have allocated them
	rooms    []ir.Value // where they are, for each home
}

// planObjects gives each of the function's objects its homes.
func (f *function) planObjects() {
	f.resultObject = f.findResultObject()
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if in.Op == ir.OpMade {
				f.plan(f.objectOf(in.Aux.(*ir.Object)), in.Args[0] == in.Args[1])
			}
			if o, ok := in.Aux.(*ir.Object); ok && in.Op == ir.OpBorn && o.Kind == ir.Scoped {
				f.objectOf(o).live = o.Live
			}
		}
	}
}

func (f *function) plan(o *object, isAlwaysMade bool) {
	o.hooked = f.isHooked(o.Type) && f.mayHoldTracked(o.root)
	if o == f.resultObject && !o.hooked {
		o.storage = []ir.Value{f.Params[0]}
	} else {
		o.storage = []ir.Value{f.newHome(o, o.Type)}
	}
	if o.filledBy != nil {
		o.Drop = nil
		defer f.planRooms(o)
	}
	mustEnd := o.Drop != nil || o.hooked
	if o.isStatic {
		f.statics = append(f.statics, o)
	}
	switch {
	case !o.promoted:
		if mustEnd && (o.Conditional || !isAlwaysMade) {
			o.live = f.newCell(o)
		}
	case !o.InLoop:
		if mustEnd {
			o.live = f.newCell(o)
		}
	case o.Last && !mustEnd && !f.isLinked(o.root):
		// With one home, it can live in registers.
		o.aside = f.newSlot(o.Type)
	default:
		o.storage = append(o.storage, f.newHome(o, o.Type))
		o.live = f.newCell(o)
		if mustEnd {
			o.earlier = f.newFlag()
		}
	}
}

func (f *function) newHome(o *object, t types.Type) ir.Value {
	if o.isStatic {
		return f.Storage(t)
	}
	slot := f.newSlot(t)
	slot.Pos = o.Span.Start
	return slot
}

func (f *function) newSlot(t types.Type) *ir.Slot {
	slot := f.NewSlot(f.size(t), f.alignOf(t))
	slot.Type = t
	return slot
}

func (f *function) newCell(o *object) ir.Value {
	if o.isStatic {
		return f.Storage(types.VoidPointer)
	}
	return f.newFlag()
}

// newFlag makes a cell for an address, which starts as null.
func (f *function) newFlag() *ir.Slot {
	cell := f.NewSlot(f.Target.PointerSize, f.Target.PointerSize)
	f.flags = append(f.flags, cell)
	return cell
}

func (r *rewriter) born(in *ir.Instr, args []ir.Value) ir.Value {
	if len(args) > 0 {
		return args[0]
	}
	o := r.objectOf(in.Aux.(*ir.Object))
	switch {
	case o.aside != nil:
		return o.aside
	case len(o.storage) == 2:
		return r.pick(r.equal(r.get(o.live), o.storage[0]), o.storage[1], o.storage[0])
	case o.storage == nil: // making it never finishes
		return r.newSlot(o.Type)
	}
	return o.storage[0]
}

func (r *rewriter) made(in *ir.Instr, args []ir.Value) ir.Value {
	o := r.objectOf(in.Aux.(*ir.Object))
	result, storage := args[0], args[1]
	isNew := ir.Value(yes)
	if in.Args[0] != in.Args[1] && (o.aside != nil || o.live != nil) {
		isNew = r.equal(result, storage)
	}
	switch {
	case o.aside != nil:
		r.when(isNew, func() { r.copyBytes(o.Type, o.storage[0], o.aside, r.alignOf(o.Type)) })
		return r.pick(isNew, o.storage[0], result)
	case len(o.storage) == 2:
		before := r.get(o.live)
		r.put(o.live, r.pick(isNew, storage, before))
		if o.earlier != nil {
			r.put(o.earlier, r.pick(isNew, before, null))
		}
	case o.live != nil:
		r.put(o.live, r.pick(isNew, storage, null))
	}
	return result
}

func (r *rewriter) endStatement(o *object) {
	switch {
	case o.storage == nil:
	case o.earlier != nil:
		r.endIfLive(o, o.earlier)
	case o.promoted:
	case o.live != nil:
		r.endIfLive(o, o.live)
	default:
		r.end(o.Type, o.storage[0], o.Drop, ir.Expired, o.hooked)
	}
}

func (r *rewriter) expire(o *object) {
	isHooked := o.hooked && !o.isStatic
	if o.promoted && o.live != nil && (o.Drop != nil || isHooked) {
		address := r.get(o.live)
		r.when(r.differs(address, null), func() { r.end(o.Type, address, o.Drop, ir.Expired, isHooked) })
	}
}

func (r *rewriter) endIfLive(o *object, cell ir.Value) {
	address := r.get(cell)
	r.when(r.differs(address, null), func() {
		r.put(cell, null)
		r.end(o.Type, address, o.Drop, ir.Expired, o.hooked)
	})
}

// owner is something that may own the object at an address: a cell that says so, or failing that a home.
type owner struct {
	live, home ir.Value
	isScoped   bool
}

func (o *object) owner() owner {
	if o.live != nil {
		return owner{live: o.live, isScoped: o.Kind == ir.Scoped}
	}
	return owner{home: o.storage[0]}
}

// ownersOf lists the function's objects that an operand may be. A global may be any object of the program's.
func (r *rewriter) ownersOf(operand ir.Value, t types.Type) (owners []owner) {
	set := r.refsOf(operand)
	add := func(o *object) {
		isCandidate := o.promoted && (o.Type == t || o.Kind == ir.Scoped) && (o.storage != nil || o.live != nil)
		if isCandidate && !slices.Contains(owners, o.owner()) {
			owners = append(owners, o.owner())
		}
	}
	for _, x := range set {
		if x.place == x.root && x.root.origin == fromObject {
			add(r.objectOf(x.root.object))
		}
	}
	for _, o := range r.Objects {
		if param, ok := o.Home.(*ir.Param); ok && o.Type == t && (set.hasWild() || set.index(r.common.param(param.Index)) >= 0) {
			owners = append(owners, owner{live: o.Live})
		}
	}
	if set.hasWild() {
		r.graph.each(func(in *ir.Instr) {
			if in.Op == ir.OpMade {
				add(r.objectOf(in.Aux.(*ir.Object)))
			}
		})
	}
	global, _ := r.variableBehind(operand).(*ir.Global)
	if direct, ok := operand.(*ir.Global); ok {
		global = direct
	}
	if global == nil {
		return owners
	}
	for _, o := range r.globalObjects {
		if o.Global == global {
			owners = append(owners, owner{live: o.Live})
		}
	}
	return owners
}

func (r *rewriter) isAt(o owner, address ir.Value) ir.Value {
	if o.live != nil {
		return r.equal(r.get(o.live), address)
	}
	return r.equal(o.home, address)
}

// giveUp yields whether an address is the object of one of some owners, which then no longer ends it.
func (r *rewriter) giveUp(owners []owner, address ir.Value) ir.Value {
	isOwned := ir.Value(no)
	for _, o := range owners {
		holds := r.isAt(o, address)
		if o.live != nil {
			r.put(o.live, r.pick(holds, null, r.get(o.live)))
		}
		if !o.isScoped {
			isOwned = r.either(isOwned, holds)
		}
	}
	if isOwned == ir.Value(no) {
		return no
	}
	return r.both(isOwned, r.differs(address, null))
}

func (r *rewriter) disown(in *ir.Instr, address ir.Value) ir.Value {
	owners := r.ownersOf(in.Args[0], in.Type)
	add := func(o *ir.Object, candidate owner) {
		if o.Type == in.Type && !slices.Contains(owners, candidate) {
			owners = append(owners, candidate)
		}
	}
	// A global may be another name for any object of the program's.
	if _, isGlobal := r.namedSource(in.Args[0]).(*ir.Global); isGlobal {
		for _, o := range r.statics {
			add(o.Object, o.owner())
		}
		for _, o := range r.globalObjects {
			add(o, owner{live: o.Live})
		}
	}
	return r.giveUp(owners, address)
}

func (r *rewriter) handOver(in *ir.Instr, args []ir.Value) ir.Value {
	object, slot, t := args[0], args[1], in.Type
	owners := slices.DeleteFunc(r.ownersOf(in.Args[0], t), func(o owner) bool { return o.isScoped })
	isOwned := r.giveUp(owners, object)
	isInPlace := r.resultObject != nil && r.resultObject.storage[0] == slot
	r.when(r.both(isOwned, boolean(!isInPlace)), func() {
		r.copyBytes(t, slot, object, r.alignOf(t))
		if r.needsHook(in, in.Args[0], t) {
			r.moved(t, slot, object, r.word(1), ir.MovedOut)
		}
	})
	result := r.pick(isOwned, slot, object)
	if !r.copiesText[in] {
		return result
	}
	isOthers := r.both(r.differs(result, slot), r.differs(result, null))
	r.when(isOthers, func() { r.invoke(args[2].(*ir.Func), slot, object, args[3]) })
	return r.pick(isOthers, slot, result)
}

// owns yields whether some text is a whole object that belongs to the function, or to its names alone.
func (r *rewriter) owns(in *ir.Instr, address ir.Value) ir.Value {
	set := r.refsOf(in.Args[0])
	if len(set) > 0 && !slices.ContainsFunc(set, func(x ref) bool { return !r.isOwnWhole(x.place, in.Type) }) {
		return yes
	}
	isOwned := ir.Value(no)
	for _, o := range r.ownersOf(in.Args[0], in.Type) {
		isOwned = r.either(isOwned, r.isAt(o, address))
	}
	if r.isHooked(in.Type) {
		isOwned = r.either(isOwned, r.invoke(r.Runtime("is_saved"), address))
	}
	return isOwned
}
