package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file keeps the elements of a small list literal in the frame, if the list never grows and never leaves. It then
// has nothing to free, so it is not destroyed either.

// maxRoom is the most bytes of one literal that go in the frame.
const maxRoom = 256

// findRooms notes the objects that are such lists, and the calls that fill them.
func (f *function) findRooms() {
	if f.Generator != nil || f.Async || f.isMachinery() {
		return
	}
	var given map[*place]bool
	var made map[*place]*ir.Instr
	f.graph.each(func(fill *ir.Instr) {
		if roleOf(fill) != ir.RoleLiteral {
			return
		}
		if given == nil {
			given, made = f.givenAway(), f.whereMade()
		}
		root := f.refsOf(fill.Args[1]).only()
		if made[root] == nil || !f.graph.dominates(fill, made[root]) {
			return
		}
		o := f.objectOf(root.object)
		room := roomFor(fill)
		isWholeList := o.Type == fill.Callee().Params[0].Type
		if isWholeList && f.size(room) <= maxRoom && !o.isStatic && !given[root] && f.staysPut(root, fill) {
			o.filledBy = fill
		}
	})
}

// whereMade returns the instruction that finishes each object which is always a new one. It forgets their rooms.
func (f *function) whereMade() map[*place]*ir.Instr {
	made := map[*place]*ir.Instr{}
	f.graph.each(func(in *ir.Instr) {
		if in.Op == ir.OpMade && in.Args[0] == in.Args[1] {
			o := f.objectOf(in.Aux.(*ir.Object))
			made[o.root], o.filledBy = in, nil
		}
	})
	return made
}

// roomFor returns the type of the array that a literal's elements need.
func roomFor(fill *ir.Instr) types.Array {
	list := fill.Callee().Params[0].Type.(*types.Record)
	return types.Array{Elem: list.Args[0], Len: fill.Args[3].(ir.Const).Signed()}
}

// givenAway returns the roots that the function may hand to another owner.
func (f *function) givenAway() map[*place]bool {
	given := map[*place]bool{}
	give := func(v ir.Value) {
		for _, r := range f.refsOf(v) {
			given[r.place] = true
		}
	}
	f.graph.each(func(in *ir.Instr) {
		callee := in.Callee()
		switch {
		case in.Op == ir.OpHandOver || in.Op == ir.OpDisown:
			give(in.Args[0])
		case callee != nil:
			for i, p := range callee.Params {
				if p.Role == ir.Owned {
					give(in.Args[i+1])
				}
			}
		case in.Op == ir.OpCall || in.Op == ir.OpDispatch: // whose parameters are not at hand
			for _, arg := range in.Args {
				give(arg)
			}
		}
	})
	return given
}

// staysPut reports whether all that happens to a list, after it is filled, leaves its storage where it is.
func (f *function) staysPut(root *place, fill *ir.Instr) bool {
	isHarmless := func(e *event) bool {
		isOwnEnd := e.in.Op == ir.OpEnded || e.in.Op == ir.OpExpire
		isInElements := e.hasStep(root, elements) && e.change != shifted
		isOfList := e.place == root && (isOwnEnd && e.direct || e.change == written)
		return e.in == fill || isOfList || isInElements
	}
	isHarmful := func(e *event) bool { return !isHarmless(e) }
	wild := f.common.wild
	if f.movedAway[root] || f.mayHoldTracked(root) || f.index.eventsAt[wild] != nil || f.index.writesAt[wild] != nil {
		return false
	}
	return !slices.ContainsFunc(f.index.eventsAt[root], isHarmful) && !slices.ContainsFunc(f.index.writesAt[root], isHarmful)
}

// planRooms gives each home of such a list the storage for its elements.
func (f *function) planRooms(o *object) {
	for range o.storage {
		o.rooms = append(o.rooms, f.newSlot(roomFor(o.filledBy)))
	}
}

// roomOf returns the object whose elements a call would put on the heap, if they go in the frame.
func (r *rewriter) roomOf(in *ir.Instr) *object {
	if roleOf(in) != ir.RoleLiteral {
		return nil
	}
	root := r.refsOf(in.Args[1]).only()
	if root == nil || root.origin != fromObject || r.objectOf(root.object).filledBy != in {
		return nil
	}
	return r.objectOf(root.object)
}

// fillRoom stands for that call. A list starts with its pointer, its length and its capacity.
func (r *rewriter) fillRoom(o *object, args []ir.Value) {
	list, items, count := args[1], args[2], args[3]
	room, array := o.rooms[0], roomFor(o.filledBy)
	if len(o.rooms) == 2 {
		room = r.pick(r.equal(list, o.storage[0]), o.rooms[0], o.rooms[1])
	}
	r.copyBytes(array, room, items, r.alignOf(array))
	for i, value := range []ir.Value{room, count, count} {
		r.put(r.emit(ir.OpOffset, ir.Ptr, list, r.word(o.Type.(*types.Record).Fields[i].Offset)), value)
	}
}
