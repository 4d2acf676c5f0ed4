package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file writes the calls of the library's _tracking, which explains what they do.

// frame is what a function that tracks holders has for them.
type frame struct {
	record     *ir.Slot
	references map[*holder][]ir.Value // one for each home of a cell
	spills     map[*ir.Instr]*ir.Slot // where tracked operands wait
	armedAt    map[*ir.Instr][]*holder
	pending    []pendingArgs
}

// pendingArgs are the operands that an instruction gets when the rewrite is over.
type pendingArgs struct {
	in   *ir.Instr
	args []ir.Value
}

// hookFuncs are the functions that the analysis writes for the library to call.
type hookFuncs struct {
	enders map[*ir.Func]*ir.Func
	ranker *ir.Func
}

// mayHoldTracked reports whether a tracked holder, here or in a caller, may point into a root of the frame.
func (f *function) mayHoldTracked(root *place) bool {
	isAdopted := slices.ContainsFunc(f.linksAt[root], func(l *link) bool { return l.kind == moved })
	return f.hasBoxes || f.watched[root] || isAdopted
}

// needsHook reports whether an instruction must report what it does to the values at an address.
func (r *rewriter) needsHook(in *ir.Instr, address ir.Value, t types.Type) bool {
	if !r.isHooked(t) {
		return false
	}
	set := r.refsOf(address)
	return len(set) == 0 || slices.ContainsFunc(set, func(x ref) bool {
		isOwn := x.base == x.root && (x.root.origin == fromSlot || x.root.origin == fromObject)
		return !isOwn || r.mayHoldTracked(x.root)
	})
}

// pointeeOf returns the type that a parameter of a function of the run time points to.
func (r *rewriter) pointeeOf(name string, param int) types.Type {
	t := r.Runtime(name).Params[param].Type.(types.Pointer).Elem
	r.Place(t)
	return t
}

func (r *rewriter) enterFrame() {
	if r.Func == r.Start && len(r.trackedGlobals) > 0 {
		r.watchGlobals()
	}
	if r.Func == r.Finish && len(r.trackedGlobals) > 0 {
		r.invoke(r.Runtime("close_globals"))
	}
	if len(r.tracked) == 0 {
		return
	}
	r.references, r.spills, r.armedAt = map[*holder][]ir.Value{}, map[*ir.Instr]*ir.Slot{}, map[*ir.Instr][]*holder{}
	// The result goes first, since it alone outlasts the frame.
	holders := slices.Clone(r.tracked)
	if i := slices.IndexFunc(holders, func(h *holder) bool { return h.isResult }); i > 0 {
		holders[0], holders[i] = holders[i], holders[0]
	}
	reference := r.pointeeOf("enter", 1)
	list := r.NewSlot(0, r.alignOf(reference))
	for _, h := range holders {
		for _, cell := range r.cellsOf(h) {
			at := r.offset(list, list.Size)
			list.Size += r.size(reference)
			r.watch(at, h, cell)
			r.references[h] = append(r.references[h], at)
		}
		for in := range h.armed {
			if !h.alwaysArmed {
				r.armedAt[in] = append(r.armedAt[in], h)
			}
		}
	}
	r.record = r.newSlot(r.pointeeOf("enter", 0))
	r.invoke(r.Runtime("enter"), r.record, list, r.word(list.Size/r.size(reference)))
}

func (r *rewriter) watchGlobals() {
	reference := r.pointeeOf("open_globals", 0)
	count := int64(len(r.trackedGlobals))
	list := r.Storage(types.Array{Elem: reference, Len: count})
	for i, h := range r.trackedGlobals {
		r.watch(r.offset(list, int64(i)*r.size(reference)), h, r.offset(h.cell.root.global, h.cell.offset))
	}
	r.invoke(r.Runtime("open_globals"), list, r.word(count))
}

// isInterface reports whether a holder's pointer comes after the number of a type.
func (h *holder) isInterface() bool {
	_, ok := h.typ.(*types.Interface)
	return ok
}

// cellsOf returns the addresses at which a holder lies, and clears those that have no value yet.
func (r *rewriter) cellsOf(h *holder) []ir.Value {
	var bases []ir.Value
	switch {
	case h.variable != nil:
		bases = []ir.Value{h.variable.storage}
	case h.operand != nil:
		r.spills[h.operand] = r.NewSlot(2*ir.InterfaceData, ir.InterfaceData)
		bases = []ir.Value{r.spills[h.operand]}
	case h.cell.root.slot != nil:
		bases = []ir.Value{h.cell.root.slot}
	case h.cell.root.object != nil:
		o := r.objectOf(h.cell.root.object)
		if bases = slices.Clone(o.storage); o.aside != nil {
			bases = append(bases, o.aside)
		}
	default:
		bases = []ir.Value{r.Params[h.cell.root.index]}
	}
	var cells []ir.Value
	for _, base := range bases {
		for _, offset := range r.offsetsOf(h.cell) {
			cell := r.offset(base, offset)
			if _, isSlot := base.(*ir.Slot); isSlot {
				r.put(r.pointerIn(h, cell), null)
			}
			cells = append(cells, cell)
		}
	}
	return cells
}

func (r *rewriter) offsetsOf(c cell) []int64 {
	offsets := []int64{c.offset}
	for i := range c.others {
		offsets = append(offsets, c.offset+(i+1)*r.size(c.typ))
	}
	return offsets
}

func (r *rewriter) pointerIn(h *holder, cell ir.Value) ir.Value {
	if h.isInterface() {
		return r.offset(cell, ir.InterfaceData)
	}
	return cell
}

func (r *rewriter) watch(reference ir.Value, h *holder, cell ir.Value) {
	stride := int64(0)
	if _, isSlice := h.typ.(types.Slice); isSlice {
		stride = max(r.size(h.target), 1)
	}
	var where ir.Value = ir.Where{Pos: h.pos}
	if !r.isUsersPosition(h.pos) {
		where = r.position()
	}
	r.invoke(r.Runtime("watch"), reference, r.pointerIn(h, cell), r.word(stride), r.word(r.rank(h.target)), boolean(h.keeps), boolean(h.alwaysArmed), where)
	if h.isInterface() {
		r.invoke(r.Runtime("watch_number"), reference, cell, r.ranker())
	}
}

// ranker returns a function from the number of a type to its rank.
func (r *rewriter) ranker() *ir.Func {
	if r.hooks.ranker != nil {
		return r.hooks.ranker
	}
	b := r.newCallback("rank", r.Pos, &types.Callable{Params: []types.Type{types.Uint32}, Result: types.Int32})
	rank := b.emit(ir.OpLookup, ir.I32, b.out.Params[0])
	rank.Aux = &ir.Query{Name: "rank", Answer: func(t types.Type) ir.Value { return ir.Const{Of: ir.I32, Bits: uint64(r.rank(t))} }}
	b.emit(ir.OpReturn, ir.Void, rank)
	r.hooks.ranker = b.out
	return b.out
}

// ender returns a function that the library can call to end a saved object.
func (r *rewriter) ender(glue *ir.Func) ir.Value {
	if glue == nil {
		return null
	}
	if r.hooks.enders[glue] == nil {
		b := r.newCallback(glue.Name, glue.Pos, &types.Callable{Params: []types.Type{types.VoidPointer}, Result: types.Void})
		b.invoke(glue, b.out.Params[0])
		b.emit(ir.OpReturn, ir.Void)
		r.hooks.enders[glue] = b.out
	}
	return r.hooks.enders[glue]
}

// reloaded returns an instruction's operands, with those that are tracked read again.
func (r *rewriter) reloaded(in *ir.Instr) []ir.Value {
	if len(r.spills) == 0 {
		return in.Args
	}
	args := slices.Clone(in.Args)
	for i, arg := range args {
		if operand, ok := arg.(*ir.Instr); ok && r.spills[operand] != nil {
			args[i] = r.get(r.pointerIn(r.holders[operand], r.spills[operand]))
		}
	}
	return args
}

func (r *rewriter) arm(in *ir.Instr, on bool) {
	if in.Op == ir.OpLeave {
		return
	}
	for _, h := range r.armedAt[in] {
		r.armHolder(h, on)
	}
}

func (r *rewriter) armHolder(h *holder, on bool) {
	for _, reference := range r.references[h] {
		r.invoke(r.Runtime("arm"), reference, boolean(on || h.alwaysArmed))
	}
}

// detach lets the names that were bound by t = *p keep their objects, when their own function goes on to *p = x.
// The other names of an object that is assigned through a pointer see the new value.
func (r *rewriter) detach(drop *ir.Instr, on bool) {
	if drop.Args[0] != r.restored {
		return
	}
	for _, h := range r.armedAt[drop] {
		if h.variable != nil && h.keeps && slices.ContainsFunc(h.variable.stores, storesPointersTarget) {
			r.invoke(r.Runtime("detach"), r.references[h][0], boolean(on))
		}
	}
}

// storesPointersTarget reports whether a store binds a name to what a variable of pointer type points to.
func storesPointersTarget(store *ir.Instr) bool {
	switch from := loadedFrom(store.Args[1]).(type) {
	case *ir.Slot:
		return from.Name != "" && !from.Keeps
	case *ir.Global:
		return from.Variable != "" && !from.Keeps
	}
	return false
}

// afterwards puts a tracked operand where the run time can reach it, and ends the objects that a store lets go of.
func (r *rewriter) afterwards(in *ir.Instr, args []ir.Value) {
	spilled := r.holders[in]
	if spilled != nil {
		r.put(r.pointerIn(spilled, r.spills[in]), in)
		if spilled.isInterface() {
			r.put(r.spills[in], r.fetch(ir.I32, r.offset(args[0], -ir.InterfaceData)))
		}
	}
	switch {
	case r.NoHeap:
	case r.record != nil && r.sweepsAfter(in) && spilled != nil:
		r.armHolder(spilled, true)
		r.invoke(r.Runtime("sweep"), r.record)
		r.armHolder(spilled, false)
	case r.record != nil && r.sweepsAfter(in):
		r.invoke(r.Runtime("sweep"), r.record)
	case in.Op == ir.OpStore && slices.ContainsFunc(r.refsOf(in.Args[0]), r.isTrackedElsewhere):
		r.invoke(r.Runtime("sweep_for"), args[0])
	}
}

func (r *rewriter) isTrackedElsewhere(cell ref) bool {
	isCaptured := cell.captured != nil && (r.trackedCaptures[cell.captured] || !r.isWhole())
	return isCaptured || r.globalHolders[cell.place] != nil
}

// leaveFrame saves what is still in use of the values that need no destroying, and takes the holders off the list.
func (r *rewriter) leaveFrame(in *ir.Instr) {
	for _, slot := range r.Slots {
		if root := r.roots[slot]; root != nil {
			r.saveIfPlain(root, slot, slot.Type)
		}
	}
	for _, p := range r.Params {
		if p.Role == ir.Owned || p.ByValue && r.watched[r.common.param(p.Index)] {
			r.saveIfPlain(nil, p, p.Type)
		}
	}
	if r.Func == r.Finish && r.hasWaitingHolders && !r.NoHeap {
		r.invoke(r.Runtime("close_globals")) // for what the generators in globals have held until now
	}
	if r.record == nil {
		return
	}
	n := r.graph.nodeOf[in.ID]
	isReturn := n.instrs[len(n.instrs)-1].Op == ir.OpReturn
	kept := int64(0)
	if isReturn && slices.ContainsFunc(r.tracked, func(h *holder) bool { return h.isResult }) {
		kept = 1
	}
	if r.NoHeap {
		r.invoke(r.Runtime("unlink"), r.record)
	} else {
		r.invoke(r.Runtime("leave"), r.record, r.word(kept))
	}
}

// saveIfPlain reports the end of a value that no OpDrop ends. A nil root may always hold what a caller tracks.
func (r *rewriter) saveIfPlain(root *place, address ir.Value, t types.Type) {
	if t == nil || !types.IsAggregate(t) {
		return
	}
	life := r.Lifecycle(t)
	if life.HoldsObjects && !life.Drops && r.isHooked(t) && (root == nil || r.mayHoldTracked(root)) {
		r.rescue(t, address, nil, ir.Expired)
	}
}

// rescue yields whether a value that is about to end has been saved instead.
func (r *rewriter) rescue(t types.Type, address ir.Value, glue *ir.Func, why ir.Ending) ir.Value {
	size, rank, isReplaced := r.word(r.size(t)), r.word(r.rank(t)), boolean(why == ir.Overwritten)
	if r.NoHeap {
		r.invoke(r.Runtime("require_unused"), address, size, rank, isReplaced)
		return no
	}
	return r.invoke(r.Runtime("rescue"), address, size, r.word(r.alignOf(t)), rank, isReplaced, r.ender(glue))
}

func (r *rewriter) bytesOf(t types.Type, count ir.Value) ir.Value {
	return r.emit(ir.OpMul, count.Class(), count, r.word(r.size(t)))
}

func (r *rewriter) vacate(t types.Type, address, count ir.Value) {
	if r.NoHeap {
		r.invoke(r.Runtime("require_unused"), address, r.bytesOf(t, count), r.word(r.rank(t)), no)
		return
	}
	r.invoke(r.Runtime("vacate"), address, r.bytesOf(t, count), r.word(r.alignOf(t)), r.word(r.rank(t)))
}

func (r *rewriter) moved(t types.Type, to, from, count ir.Value, how ir.Motion) {
	r.invoke(r.Runtime("moved"), to, from, r.bytesOf(t, count), r.word(r.rank(t)), r.word(int64(how)), boolean(r.Lifecycle(t).Drops))
}

// adoptException yields whether an exception is still in use, and will be discarded when it no longer is.
func (r *rewriter) adoptException(discard *ir.Func, exception ir.Value) ir.Value {
	base := discard.Params[0].Type.(types.Pointer).Elem.(*types.Record)
	size := r.size(base)
	for _, t := range r.allocated {
		if record, ok := t.(*types.Record); ok && record.Inherits(base) {
			size = max(size, r.size(t))
		}
	}
	return r.invoke(r.Runtime("adopt"), exception, r.word(size), r.ender(discard))
}
