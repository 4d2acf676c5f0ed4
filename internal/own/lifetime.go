package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file decides which temporaries outlast their statements, and what becomes of a function's result.

// object is what is decided about an expression that makes an object.
type object struct {
	*ir.Object
	root     *place
	promoted bool // something refers to it after its statement, so it lasts until its function returns
	isStatic bool // or, at a module's top level, until the program ends
	homes
}

func (a *Analysis) objectOf(o *ir.Object) *object {
	return a.objects.get(o, func() *object { return &object{Object: o, root: newRoot(&place{origin: fromObject, object: o})} })
}

func (f *function) evaluateBorn(in *ir.Instr) refs {
	o := in.Aux.(*ir.Object)
	if o.Kind != ir.Heap {
		root := f.objectOf(o).root
		f.replaceAll(in, root)
		return refs{{place: root}}
	}
	if fromAllocator := f.refsOf(in.Args[0]); len(fromAllocator) > 0 {
		return fromAllocator
	}
	return refs{{place: f.rootOf(in, fromHeap, o)}}
}

// promoteObjects keeps the temporaries that a name, the result or a lasting object refers to, and notes their ends.
func (f *function) promoteObjects() {
	var work []*place
	promote := func(p *place) {
		if p.base != p.root || p.root.origin != fromObject {
			return
		}
		if o := f.objectOf(p.root.object); !o.promoted {
			o.promoted, o.isStatic = true, f.Role == ir.RoleModule
			work = append(work, p.root)
		}
	}
	result := f.resultVariable()
	for _, v := range f.byOrder {
		if nameOf(v.storage) != "" || v == result {
			for _, r := range v.all {
				promote(r.place)
			}
		}
	}
	for _, l := range f.links {
		// A weak reference could tell if a handle lasted longer on a mere guess.
		isGuessedHandle := l.to.has(guessed) && types.IsHandle(f.typeOfRoot(l.to.root))
		if l.kind == refers && f.outlastsStatement(l.at) && !isGuessedHandle {
			promote(l.to.place)
		}
	}
	f.graph.each(func(in *ir.Instr) {
		if o, ok := in.Aux.(*ir.Object); ok && in.Op == ir.OpBorn && o.Kind == ir.Scoped {
			promote(f.objectOf(o).root)
		}
	})
	for ; len(work) > 0; work = work[1:] {
		for _, l := range f.linksAt[work[0]] {
			if l.kind == refers {
				promote(l.to.place)
			}
		}
	}
	f.graph.each(f.noteEnd)
}

func (f *function) outlastsStatement(cell *place) bool {
	switch root := cell.root; {
	case cell.base != root:
		return true
	case root.origin == fromSlot:
		return root.slot.Name != ""
	case root.origin == fromObject:
		return f.objectOf(root.object).promoted
	}
	return true
}

// noteEnd adds the event that ends an object, now that it is known how long the object lasts.
func (f *function) noteEnd(in *ir.Instr) {
	if in.Op != ir.OpEnded && in.Op != ir.OpExpire {
		return
	}
	o := f.objectOf(in.Aux.(*ir.Object))
	e := event{change: ended, typ: o.Type, in: in, pos: in.Pos, direct: true, previous: o.promoted}
	switch {
	case in.Op == ir.OpExpire && o.promoted && o.Drop != nil:
		e.change, e.previous, e.unsure = expired, false, true
	case in.Op == ir.OpExpire, o.promoted && !o.InLoop:
		f.forgetEffects(in) // its destructor runs at the other end
		return
	}
	f.addEvent(ref{place: o.root}, e)
}

// endsByItsMark reports whether a drop may be that of a `new slife` in a loop. Its OpEnded is the event then, since only
// that says that the object of the round before ends, and not the new one.
func endsByItsMark(drop *ir.Instr, at refs) bool {
	isRemade := func(r ref) bool { return isWholeScoped(r) && r.root.object.InLoop }
	return drop.Aux == ir.Destroyed && slices.ContainsFunc(at, isRemade)
}

// isWholeScoped reports whether a reference is to an object of `new slife`, and not to a part of one.
func isWholeScoped(r ref) bool {
	return r.place == r.root && r.root.object != nil && r.root.object.Kind == ir.Scoped
}

// resultVariable returns the variable that holds the pointer which the function returns, or nil.
func (f *function) resultVariable() *variable {
	for _, exit := range f.graph.returns {
		if len(exit.Args) > 0 {
			return f.variables[loadedFrom(exit.Args[0])]
		}
	}
	return nil
}

// isOwnWhole reports whether a place is a whole object of some type that the function may give away.
func (f *function) isOwnWhole(p *place, t types.Type) bool {
	switch {
	case p != p.root:
		return false
	case p.origin == fromObject:
		return p.object.Type == t && p.object.Kind != ir.Scoped
	case p.origin == fromParam:
		return f.Params[p.index].Role == ir.Owned && f.Params[p.index].Type == t
	}
	return false
}

// evaluateHandOver moves the function's own objects to the result's slot. Text that would not last is copied there.
func (f *function) evaluateHandOver(in *ir.Instr) (result refs) {
	slot := refs{{place: f.common.param(0)}}
	for _, r := range f.refsOf(in.Args[0]) {
		if f.isOwnWhole(r.place, in.Type) {
			f.pairs(in, slot, refs{r}, moved)
			r = slot[0]
		}
		f.addRef(&result, r)
	}
	wouldNotLast := slices.ContainsFunc(result, func(r ref) bool { return r.isWild() || f.isOfFrame(r.place) })
	if len(in.Args) > 2 && wouldNotLast {
		mark(&f.copiesText, in)
		return slot
	}
	return result
}

// evaluateReturn yields what the caller gets, where a part of the frame is saved on the heap if it can be.
func (f *function) evaluateReturn(in *ir.Instr) (result refs) {
	f.callExports(in)
	if len(in.Args) == 0 {
		return nil
	}
	for _, r := range f.refsOf(in.Args[0]) {
		if !f.endsWithCall(r.place) {
			f.addRef(&result, r)
		} else if !r.has(guessed) && f.canSaveResult(r.place) {
			box := f.heapOf(in)
			f.pairs(in, refs{{place: box}}, refs{{place: r.root}}, moved)
			f.addRefs(&result, refs{{f.common.wild, saved}, {place: r.rebase(r.root, box)}}, r.marks&doubtful)
		}
	}
	return result
}

// callExports stands, at the end of a library's start-up code, for whatever C goes on to call.
func (f *function) callExports(in *ir.Instr) {
	if f.Func != f.Start || f.Linkage == ir.Export {
		return
	}
	for _, other := range f.order {
		if other != f && other.hasUnknownCallers() {
			if !slices.Contains(other.users, f) {
				other.addUser(f)
			}
			f.newCall(in, other.Func, nil).apply(&other.summary)
		}
	}
}

// canSaveResult reports whether a result can be a part of the frame. An object or its text can, as in Python;
// an explicit pointer gets no such help.
func (f *function) canSaveResult(p *place) bool {
	isPythons := types.IsClass(f.Returns) || f.Returns == types.Str
	return isPythons && f.C == nil && f.canOutlastFrame(p)
}

// canOutlastFrame reports whether a place can be saved on the heap when the function returns.
func (f *function) canOutlastFrame(p *place) bool {
	t := f.typeOfRoot(p.root)
	holdsObjects := p.root.origin == fromCatch || t != nil && (f.Lifecycle(t).HoldsObjects || types.IsHandle(t))
	return holdsObjects && !f.NoHeap && f.canSave(p, p.root)
}

// canSave reports whether the run time hears of it when a whole ends, and can then keep a place in it.
func (f *function) canSave(p, whole *place) bool {
	isScoped := whole.object != nil && whole.object.Kind == ir.Scoped
	isInArena := p.isUnder(whole) && p.hasStep(whole, arena)
	return !isScoped && !isInArena
}

// typeOfRoot returns the type of a root of the function's, or nil.
func (f *function) typeOfRoot(root *place) types.Type {
	switch {
	case root.slot != nil:
		return root.slot.Type
	case root.global != nil:
		return root.global.Type
	case root.object != nil:
		return root.object.Type
	case root.origin == fromParam:
		return f.Params[root.index].Type
	}
	return nil
}

// checkResult tracks a result that must be saved from the end of the frame, and reports one that cannot be.
func (f *function) checkResult() {
	v := f.resultVariable()
	if v == nil {
		return
	}
	for _, r := range f.refsOf(f.graph.returns[0].Args[0]) {
		isLost := f.endsWithCall(r.place) && !r.has(guessed)
		switch {
		case isLost && !f.canSaveResult(r.place):
			f.reportReturned(r, f.storeOf(v, r.root))
		case isLost:
			f.watched[r.root], f.savesResult = true, true
			f.trackResult(v, f.storeOf(v, r.root))
		case r.isWild() && f.hasBoxes:
			f.trackResult(v, f.storeOf(v, r.root))
		}
	}
}

// storeOf returns the first store that makes a variable refer into a root.
func (f *function) storeOf(v *variable, root *place) *ir.Instr {
	i := slices.IndexFunc(v.stores, func(in *ir.Instr) bool {
		return slices.ContainsFunc(f.values[in.ID], func(r ref) bool { return r.root == root })
	})
	return v.stores[max(i, 0)]
}

func (f *function) trackResult(v *variable, at *ir.Instr) {
	h := f.variableHolder(v)
	if h.target == nil {
		return
	}
	h.pos = at.Pos
	tracked := f.track(h, &event{change: ended, pos: at.Pos})
	tracked.isResult, tracked.alwaysArmed = true, true
}
