package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// This file finds the holders that must be tracked: those that are still needed after an event on their objects.

// holder is something that holds a reference and that the run time can reach: a variable, an operand, or a cell.
type holder struct {
	variable *variable // one of these three is set
	operand  *ir.Instr
	cell     cell

	typ    types.Type // of a slice or an interface value; otherwise nil
	target types.Type // what it refers to
	keeps  bool
	name   string
	pos    source.Pos

	// The rest is for one that is tracked.
	cause       source.Pos
	isWild      bool               // its object may have left its place
	armed       map[*ir.Instr]bool // the instructions during which it keeps its object alive
	alwaysArmed bool
	isResult    bool
	functions   []*function // that follow a global
}

// maxArmed bounds the code that one holder adds. Past it, the holder keeps its object whether it is needed or not.
const maxArmed = 24

func (h *holder) key() any {
	switch {
	case h.variable != nil:
		return h.variable.storage
	case h.operand != nil:
		return h.operand
	}
	return h.cell.place
}

func (h *holder) isGlobal() bool { return h.cell.place != nil && h.cell.root.origin == fromGlobal }

func (f *function) checkHolders() {
	if isGlue := f.Role == ir.RoleDrop || f.Role == ir.RoleCopy; !isGlue {
		f.findTrackable(f.checkCell)
		for _, v := range f.byOrder {
			if !v.isCell && len(f.index.all) > 0 {
				f.checkVariable(v)
			}
		}
		f.checkOperands()
	}
	f.graph.each(func(in *ir.Instr) {
		for _, h := range f.effectsOf(in).hazards {
			f.resolveHazard(h)
		}
	})
}

func (f *function) variableHolder(v *variable) holder {
	h := holder{variable: v, name: nameOf(v.storage)}
	for _, a := range v.accesses {
		if a.Type != nil {
			h.target, h.keeps = referent(a.Type), a.Type == types.Str
			break
		}
	}
	switch storage := v.storage.(type) {
	case *ir.Slot:
		h.pos, h.keeps = storage.Pos, h.keeps || storage.Keeps || storage.Name == ""
	case *ir.Global:
		h.pos, h.keeps = storage.Pos, h.keeps || storage.Keeps
	}
	return h
}

func (f *function) checkVariable(v *variable) {
	h := f.variableHolder(v)
	all := v.all
	tracked := f.holders[v.storage]
	isWild := tracked != nil && tracked.isWild
	if isWild {
		all = f.orWild(all)
	}
	f.checkLoans(h, all, &v.lifespan, func(r ref, e *event) bool {
		isItsOwnTest := e.in.Op == ir.OpSole && e.in.Args[1] == v.storage
		if isItsOwnTest || f.isInsideOwnObject(v, e) || !f.isLiveAfter(&v.lifespan, e.in) {
			return false
		}
		now := f.valueAfter(v, e.in)
		i := now.index(r.place)
		return isWild && r.isWild() || i >= 0 && now[i].isHitBy(e)
	})
}

// isHitBy rules out the object of this round of a loop, when it is the one before that ends.
func (r ref) isHitBy(e *event) bool { return !e.previous || r.has(older) || r.root != e.root }

// isInsideOwnObject reports whether an event happens to a part of the very object that a variable refers to.
func (f *function) isInsideOwnObject(v *variable, e *event) bool {
	load, ok := f.source(e.through).(*ir.Instr)
	if !ok || loadedFrom(load) != v.storage {
		return false
	}
	from, to := f.graph.position(load), f.graph.position(e.in)
	for _, a := range v.accesses[v.after(f.graph, from):] {
		if f.graph.position(a.Instr) > to {
			break
		}
		if a.sets {
			return false
		}
	}
	return true
}

// checkOperands checks the addresses that have been worked out, but not yet used, when something happens.
func (f *function) checkOperands() {
	if len(f.index.all) == 0 && len(f.wildResults) == 0 {
		return
	}
	g := f.graph
	latestEvent := int32(-1)
	var waiting []*ir.Instr
	uses := map[*ir.Instr][]access{} // of those
	g.each(func(in *ir.Instr) {
		for _, arg := range in.Args {
			operand, ok := arg.(*ir.Instr)
			if !ok || operand.Of != ir.Ptr || operand.Op == ir.OpBorn || len(f.values[operand.ID]) == 0 {
				continue
			}
			mayWait := latestEvent > g.position(operand) || g.nodeOf[in.ID] != g.nodeOf[operand.ID]
			if mayWait && uses[operand] == nil {
				uses[operand] = []access{}
				waiting = append(waiting, operand)
			}
		}
		if slices.ContainsFunc(f.effectsOf(in).events, func(e event) bool { return e.change != written }) {
			latestEvent = g.position(in)
		}
		if f.wildResults[in] {
			f.trackWildResult(in)
		}
	})
	if len(waiting) == 0 {
		return
	}
	g.each(func(in *ir.Instr) {
		for _, arg := range in.Args {
			if operand, _ := arg.(*ir.Instr); uses[operand] != nil {
				uses[operand] = append(uses[operand], access{Instr: in})
			}
		}
	})
	for _, operand := range waiting {
		f.checkOperand(operand, uses[operand])
	}
}

func (f *function) operandHolder(operand *ir.Instr, uses []access) holder {
	h := holder{operand: operand, target: referentOf(operand), keeps: true, pos: operand.Pos}
	if object, ok := operand.Aux.(ir.InterfaceObject); ok {
		h.typ = object.Of
	}
	if v := f.variables[loadedFrom(operand)]; v != nil {
		h.keeps = f.variableHolder(v).keeps
	}
	if slices.ContainsFunc(uses, func(use access) bool { return isStorageFor(use.Instr, operand) }) {
		h.keeps = false
	}
	return h
}

// isStorageFor reports whether an instruction treats an address as storage, whichever object is in it.
func isStorageFor(in, address *ir.Instr) bool {
	switch in.Op {
	case ir.OpCopy, ir.OpClone, ir.OpZero, ir.OpDrop, ir.OpVacate:
		return in.Args[0] == ir.Value(address)
	case ir.OpMoved:
		return slices.Contains(in.Args, ir.Value(address))
	}
	return false
}

func (f *function) trackWildResult(call *ir.Instr) {
	if h := f.operandHolder(call, nil); h.target != nil {
		f.track(h, &event{change: released, pos: call.Pos})
	}
}

func (f *function) checkOperand(operand *ir.Instr, uses []access) {
	if v := f.variables[loadedFrom(operand)]; v != nil && v.isCell {
		return
	}
	life := lifespan{accesses: append([]access{{operand, true}}, uses...)}
	all := slices.DeleteFunc(slices.Clone(f.refsOf(operand)), f.isScratch)
	f.checkLoans(f.operandHolder(operand, uses), all, &life, func(r ref, e *event) bool {
		isItsOwnEnd := isStorageFor(e.in, operand) && e.typ == e.in.Type
		isInside := e.through == ir.Value(operand) && e.in.Op != ir.OpDrop && e.in.Op != ir.OpMoved
		return e.in != operand && !isItsOwnEnd && !isInside && r.isHitBy(e) && f.isLiveAfter(&life, e.in)
	})
}

// isScratch reports whether a reference leads into storage where lowering is still building a value.
func (f *function) isScratch(r ref) bool {
	isUnnamed := r.root.slot != nil && r.root.slot.Name == ""
	return r.base == r.root && r.isInline(r.root) && (isUnnamed || f.isResult(r.place))
}

// findTrackable visits the references in memory that stay at one address, and that no container or class owns.
func (f *function) findTrackable(visit func(cell)) {
	seen := map[*place]bool{}
	enter := func(root *place) {
		if seen[root] || !f.hasTrackableCells(root) {
			return
		}
		seen[root] = true
		eachCell(cell{place: root, typ: f.typeOfRoot(root)}, func(c cell) {
			mark(&f.trackable, c.place)
			visit(c)
		})
	}
	for _, l := range f.links {
		if l.kind != twin {
			enter(l.at.root)
		}
	}
	for _, p := range f.Params {
		if p.ByValue {
			enter(f.common.param(p.Index))
		}
	}
}

func (f *function) hasTrackableCells(root *place) bool {
	t := f.typeOfRoot(root)
	record, _ := t.(*types.Record)
	isUsersObject := types.IsClass(t) && !record.Library
	switch {
	case t == nil || isUsersObject:
		return false
	case root.origin == fromGlobal:
		return root.global.Variable != "" && f.Start != nil && !types.IsClass(t)
	case root.origin == fromParam:
		// The body of a coroutine copies its arguments at once, and outlasts the storage that they came in.
		return f.Params[root.index].ByValue && !f.isCoroutineBody()
	case root.origin == fromObject:
		return root.object.Kind == ir.Temporary && f.Func != f.Start
	}
	return root.origin == fromSlot
}

func (f *function) checkCell(c cell) {
	h := f.cellHolder(c)
	if h.isGlobal() {
		f.beAlone()
	}
	if tracked := f.globalHolders[c.place]; tracked != nil && f.holders[c.place] == nil {
		f.holders[c.place], f.dirty = tracked, true
		tracked.functions = append(tracked.functions, f)
	}
	if len(f.index.all) == 0 {
		return
	}
	var all refs
	if c.lends {
		f.loadLinks(&all, ref{place: c.place}, nil)
	} else {
		f.load(&all, ref{place: c.place}, nil, nil)
	}
	if len(all) == 0 {
		return
	}
	life := f.cellLifespan(c.place)
	f.checkLoans(h, all, life, func(_ ref, e *event) bool {
		isItsOwnTest := e.in.Op == ir.OpSole && f.refsOf(e.in.Args[1]).only() == c.place
		isReadThere := slices.ContainsFunc(f.effectsOf(e.in).reads, c.mayBe) && e.in.Op != ir.OpCopy
		return !isItsOwnTest && (h.isGlobal() || isReadThere || f.isLiveAfter(life, e.in))
	})
}

func (f *function) cellHolder(c cell) holder {
	h := holder{cell: c, target: referent(c.typ)}
	switch root := c.root; {
	case root.slot != nil:
		h.name, h.pos, h.keeps = root.slot.Name, root.slot.Pos, root.slot.Keeps
	case root.global != nil:
		h.name, h.pos, h.keeps = root.global.Variable, root.global.Pos, root.global.Keeps
	case root.object != nil:
		h.pos, h.keeps = root.object.Span.Start, true
	default:
		h.name, h.pos = f.Params[root.index].Name, f.Pos
	}
	switch c.typ.(type) {
	case types.Slice:
		h.typ, h.keeps = c.typ, false
	case *types.Interface:
		h.typ, h.keeps = c.typ, true
	default:
		isCapture := isClosure(f.typeOfRoot(c.root))
		h.keeps = h.keeps || isCapture || c.typ == types.Str || f.Library && h.target == types.Char
	}
	return h
}

func isClosure(t types.Type) bool {
	r, isRecord := t.(*types.Record)
	return isRecord && r.Kind == types.Closure
}

// checkLoans relates all that a holder may refer to with each event. IsNeeded says whether the holder has that
// reference when the event happens, and uses it afterwards.
func (f *function) checkLoans(h holder, all refs, life *lifespan, isNeeded func(ref, *event) bool) {
	if _, isArray := h.target.(types.Array); isArray {
		h.target, h.keeps = types.Innermost(h.target), false // its first element has the same address
	}
	lasts := everywhere
	if len(f.index.all) > freeSteps && len(all) > 0 && !h.isGlobal() {
		lasts = f.spanOf(life)
	}
	for _, r := range all {
		l := loan{r.place, h.target, h.keeps}
		isFollowed := h.target != nil && !r.has(guessed)
		var events []*event
		if !f.completes(func() { events = f.eventsNear(r.place, lasts) }) {
			f.assumeConflict(h, r, isFollowed)
		}
		for _, e := range events {
			if e.change == expired || !isFollowed && e.change != offered {
				continue
			}
			relation := f.relate(l, e)
			if relation == apart || !isNeeded(r, e) {
				continue
			}
			if relation == overlaps || f.addHazard(l, e).real {
				f.conflict(h, r, e)
			}
		}
	}
}

// assumeConflict deals with a holder that lasts through more events than can be looked at.
func (f *function) assumeConflict(h holder, r ref, isFollowed bool) {
	f.moves = nil
	if !isFollowed {
		return
	}
	if !f.canSave(r.place, r.base) {
		f.reportUnchecked(h.pos)
	}
	f.track(h, &event{change: ended, pos: h.pos}).alwaysArmed = true
	if f.expectsAnything {
		return
	}
	f.expectsAnything = true
	for _, e := range f.index.all {
		f.watched[e.root] = true
		f.hookFor(nil, e)
	}
}

// addHazard leaves it to the callers to say whether a loan and an event overlap.
func (f *function) addHazard(l loan, e *event) *hazard {
	if f.hasUnknownCallers() {
		f.beAlone()
	}
	h, isNew := f.hazardFor(hazardKey{l, e.change, e.place, e.typ})
	f.hasNewHazards = f.hasNewHazards || isNew
	h.owner = f
	if isNew && f.hasUnknownCallers() {
		h.confirm()
	}
	return h
}

func (f *function) resolveHazard(h inheritedHazard) {
	switch f.relate(h.loan, &h.event) {
	case overlaps:
		f.beAlone()
		h.cause.confirm()
	case ifAliased:
		own := f.addHazard(h.loan, &h.event)
		if own.real {
			f.beAlone()
		}
		own.addCause(h.cause)
	}
}

// conflict deals with a holder that is needed after an event on its object.
func (f *function) conflict(h holder, r ref, e *event) {
	isInVariant := !h.keeps && h.name != "" && r.isUnder(e.place) && r.isInline(e.place) && r.isInPayload(e.place)
	switch {
	case e.change == offered:
		delete(f.moves, e.in)
	case e.change == suspended && !f.holdAcross(h, r, e):
	case e.change == reset, e.change == destroyed, e.change == ended && !f.canSave(r.place, e.known()):
		f.checkLateUse(h, r, e)
	case e.change == movedOut && !f.canSave(r.place, e.known()):
	case e.change == overwritten && isInVariant:
		f.reportPayload(h, e)
	default:
		f.watched[e.root] = true
		tracked := f.track(h, e)
		if !tracked.alwaysArmed {
			tracked.armed[e.in] = true
		}
		_, isSlice := h.typ.(types.Slice) // which could panic for nothing
		tracked.alwaysArmed = tracked.alwaysArmed || len(tracked.armed) > maxArmed && !isSlice
		f.hookFor(h.target, e)
	}
}

// track puts a holder on the run time's list, because of an event.
func (f *function) track(candidate holder, e *event) *holder {
	f.beAlone()
	h := f.holders[candidate.key()]
	if h == nil {
		h = &candidate
		h.cause, h.armed = e.pos, map[*ir.Instr]bool{}
		f.holders[h.key()] = h
		f.trackType(h.target)
		if h.isGlobal() {
			h.alwaysArmed, h.functions = true, []*function{f}
			f.globalHolders[h.cell.place], f.trackedGlobals = h, append(f.trackedGlobals, h)
		} else {
			f.tracked = append(f.tracked, h)
		}
		if h.cell.place != nil && h.cell.root.slot != nil && h.cell.root.slot.Captured != nil {
			mark(&f.trackedCaptures, h.cell.root.slot.Captured)
		}
	}
	if mayLeave := e.change != shifted && e.change != probed; mayLeave && !h.isWild {
		h.isWild, f.hasBoxes, f.dirty = true, true, true
		markDirty(h.functions)
		if h.cell.place != nil && !h.isGlobal() {
			mark(&f.wildCells, h.cell.root)
		}
	}
	return h
}

// hookFor makes sure that an event is reported, when a cast has hidden that it concerns a holder.
// A nil target stands for any.
func (f *function) hookFor(target types.Type, e *event) {
	if e.typ != nil && (target == nil || !f.holds(e.typ, target, true)) {
		for _, part := range f.parts(e.typ, true) {
			f.trackType(part)
		}
	}
}

func (a *Analysis) trackType(t types.Type) {
	if !slices.Contains(a.trackedTypes, t) {
		a.trackedTypes = append(a.trackedTypes, t)
		clear(a.hooked)
	}
}

// isHooked reports whether a tracked holder may point among the bytes of a type.
func (a *Analysis) isHooked(t types.Type) bool {
	if !a.isWhole() {
		return true
	}
	hooked, known := a.hooked[t]
	if !known {
		hooked = slices.ContainsFunc(a.trackedTypes, func(target types.Type) bool { return a.holds(t, target, false) })
		a.hooked[t] = hooked
	}
	return hooked
}
