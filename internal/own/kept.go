package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// This file checks the references that are kept in fields, containers and globals, where nothing can adjust them.

// finding is a kept reference that may be read after its object has ended or moved.
type finding struct {
	*link
	event *event
	use   *ir.Instr // nil if the reference outlasts the function
	sure  bool
}

func (f *function) checkKept() {
	if f.dirty {
		return // a holder has just been tracked, so the next pass will say all that this one could
	}
	f.graph.each(func(in *ir.Instr) {
		if f.effectsOf(in).dangles {
			f.reportCallee(in)
		}
	})
	f.checkCallbacks()
	f.checkLastDestructors()
	for _, l := range f.links {
		switch {
		case l.kind == twin:
		case l.at.isLender():
			f.checkLent(l)
		case l.kind != refers || l.to.has(guessed) || l.at.isUnchecked():
			f.export(*l)
		case l.at.holdingGenerator() != nil:
			f.checkSuspended(l)
		default:
			f.checkEscape(l)
			if !f.completes(func() { f.checkStale(l) }) {
				f.reportUnchecked(l.pos)
			}
		}
	}
}

// export adds a link to the summary, if callers can see both of its ends.
func (f *function) export(l link) {
	at, to := f.outward(l.at), f.outward(l.to.place)
	isLost := f.isOfFrame(l.at) || f.endsWithCall(l.to.place) && l.kind == refers || f.isOfFrame(l.to.place) && l.kind == twin
	if at == nil || to == nil || isLost {
		return
	}
	if f.Generator != nil || !f.isOverwrittenAtExit(l.at, l.in) {
		l.at, l.to = at, ref{to, l.to.marks &^ (older | sole)}
		f.exported = append(f.exported, l)
	}
}

// whileHeld is the paths along which a link still holds.
func (f *function) whileHeld(l *link) route {
	return route{stops: func(in *ir.Instr) bool { return f.endsLinksAt(in, l.at) }}
}

// whileNeeded is those of them on which it may yet be read.
func (f *function) whileNeeded(l *link) route {
	needed := f.spanOfCell(l.at)
	return route{stops: func(in *ir.Instr) bool { return !needed.has(f.graph.position(in)) || f.endsLinksAt(in, l.at) }}
}

func (f *function) spanOfCell(cell *place) span {
	if !f.isOfFrame(cell) {
		return everywhere
	}
	return f.spanOf(f.cellLifespan(cell))
}

func isExit(in *ir.Instr) bool { return in.Op == ir.OpReturn || in.Op == ir.OpResume }

// checkEscape reports a reference that outlasts the function though its object does not, and exports any other.
func (f *function) checkEscape(l *link) {
	isName := l.at.captured != nil || f.trackable[l.at]
	if l.to.has(saved) && !isName {
		f.reportSaved(l)
		return
	}
	isLocal := f.endsWithCall(l.to.place)
	mayBeLocal := l.to.isWild() && f.hasBoxes && !isName
	if f.isOfFrame(l.at) || !isLocal && !mayBeLocal {
		f.export(*l)
		return
	}
	// What main makes lasts as long as anything that it calls.
	isLent := f.Role == ir.RoleMain && l.to.root.origin != fromCatch
	if isLent || f.reach(l.in, f.whileHeld(l), isExit) == nil {
		return
	}
	if l.at.captured != nil && f.canOutlastFrame(l.to.place) {
		f.saveForOuter(l)
		return
	}
	f.reportEscape(l, isLocal && f.isSureEscape(l))
}

// saveForOuter lets a variable of an outer function keep an object of this one's. The summary says that the
// variable may refer anywhere and that such objects may end, so the outer function tracks it.
func (f *function) saveForOuter(l *link) {
	f.watched[l.to.root] = true
	for _, inner := range f.linksAt[l.to.root] {
		if inner.kind == refers && f.isOfFrame(inner.to.place) && !inner.to.has(guessed) {
			f.reportEscape(&link{at: l.at, to: inner.to, in: inner.in, pos: inner.pos}, false)
		}
	}
	f.export(link{kind: refers, at: l.at, to: ref{f.common.wild, saved}, in: l.in, pos: l.pos})
}

func (f *function) isSureEscape(l *link) bool {
	target := l.to.root
	hasMovedOn := f.movedAway[target] && !f.isResult(l.at) && (target.origin == fromSlot || !l.to.isInline(target))
	isCalleesHeap := l.at.root.origin == fromHeap && l.at.root.object == nil && l.in.Op != ir.OpReturn
	return !l.to.has(doubtful) && !l.at.isVague() && !hasMovedOn && !isCalleesHeap && !f.mayBeRemoved(l)
}

// mayBeRemoved reports whether the element that holds a link may be taken out of its container again.
func (f *function) mayBeRemoved(l *link) bool {
	if l.at.isSingle() {
		return false
	}
	return slices.ContainsFunc(f.index.eventsAt[l.at.root], func(e *event) bool {
		removes := (e.change == ended || e.change == movedOut) && !e.isSingle()
		return removes && e.in != l.in && l.at.mayBeUnder(e.place) && f.graph.position(e.in) > f.graph.position(l.in)
	})
}

// checkStale looks for a path that makes a link, harms its target and then reads it.
func (f *function) checkStale(l *link) {
	if f.trackable[l.at] || l.at.captured != nil || l.at.isWild() {
		return
	}
	if l.spoiled != nil {
		f.checkUseAfter(l, l.in, l.spoiled, false)
		return
	}
	if l.at.allocates {
		f.checkAllocator(l)
	}
	events := f.eventsNear(l.to.place, f.graph.following(l.in, f.spanOfCell(l.at)))
	hasKnownTarget := f.isUsers() && !l.to.isWild() && l.target != nil
	harmful := map[*ir.Instr]*event{}
	for _, e := range events {
		if f.endsBeforeReader(l, e) {
			f.reportEndedFirst(l.pos, "what this refers to")
		}
		isRefreshed := f.effectsOf(e.in).replaces(l.at)
		isHarmful := f.harms(e, l) || hasKnownTarget && f.harmsUnseen(e, l)
		if l.to.isHitBy(e) && !isRefreshed && isHarmful && harmful[e.in] == nil {
			harmful[e.in] = e
		}
	}
	isReported := func(in *ir.Instr) bool { return harmful[in] != nil && f.checkEvent(l, harmful[in]) }
	if len(harmful) > 0 && f.search(l.in, f.whileNeeded(l), isReported) != nil {
		return
	}
	if !l.to.has(older) && l.to.root.origin == fromObject && l.at.root != l.to.root {
		f.checkNextRound(l)
	}
}

// checkNextRound follows a link to the newest object of a loop until the loop has made another.
func (f *function) checkNextRound(l *link) {
	o := l.to.root.object
	i := slices.IndexFunc(f.index.eventsAt[l.to.root], func(e *event) bool { return e.previous })
	if i < 0 {
		return
	}
	born := f.reach(l.in, f.whileNeeded(l), func(in *ir.Instr) bool { return in.Op == ir.OpBorn && in.Aux == o })
	if born == nil {
		return
	}
	f.search(born, f.whileNeeded(l), func(in *ir.Instr) bool {
		j := slices.IndexFunc(f.effectsOf(in).events, func(e event) bool { return e.previous && e.root == l.to.root })
		return j >= 0 && f.checkEvent(l, &f.effectsOf(in).events[j])
	})
}

// harms reports whether an event may leave a kept reference dangling, or showing another text.
func (f *function) harms(e *event, l *link) bool {
	if e.change == offered || e.change == destroyed && e.root.origin != fromObject {
		return false
	}
	if l.to.isWild() || e.isWild() {
		return l.to.isWild() && e.change == released // any other is the echo of an exact one
	}
	isMove := e.change == movedOut || e.change == reordered
	endsTogether := l.at.isUnder(e.place) && e.isSingle() && !e.previous && !isMove
	staysBehind := isMove && l.to.isUnder(e.place) && !l.to.isInline(e.place)
	if endsTogether || staysBehind {
		return false
	}
	kept := loan{place: l.to.place, keeps: l.to.has(text | named)}
	if l.to.base == e.base {
		return f.relate(kept, e) == overlaps
	}
	kept.target = l.target
	return kept.target != nil && f.relate(kept, e) == ifAliased && f.addHazard(kept, e).real
}

// checkEvent reports whether a harmful event is followed by a read of the link, after saying so.
func (f *function) checkEvent(l *link, e *event) bool {
	if e.in.Op == ir.OpSole {
		mark(&f.aliased, e.in)
		return false
	}
	// A callee may read the cell before or after it does the harm.
	isCall := e.in.Op == ir.OpCall || e.in.Op == ir.OpDispatch
	if f.checkUseAfter(l, e.in, e, f.isSureHarm(l, e)) {
		return true
	}
	readsFirst := e.direct && e.change != reset // as the library does
	if isCall && f.reads(e.in, l.at) && !readsFirst {
		f.reportStale(finding{l, e, e.in, false})
		return true
	}
	return false
}

func (f *function) isSureHarm(l *link, e *event) bool {
	isOneOfMany := !e.isSingle() && (e.sparesPointers() || !e.direct)
	isExact := !l.at.isVague() && !l.to.isVague() && !l.to.has(doubtful) && !l.to.isWild() && !e.isVague() && l.to.base == e.base
	isMovedWhole := e.change == movedOut && e.place == e.root && e.root.origin == fromSlot
	isValidStill := l.to.has(named) && e.sparesPointers()
	return isExact && !isValidStill && !e.unsure && !isOneOfMany && !isMovedWhole && e.change != probed && !f.mayBeRemoved(l)
}

// checkUseAfter reports a read of a link that follows an instruction, or else tells the callers that it is stale.
func (f *function) checkUseAfter(l *link, from *ir.Instr, e *event, sure bool) bool {
	exits := false
	use := f.search(from, f.whileNeeded(l), func(in *ir.Instr) bool {
		exits = exits || isExit(in)
		return f.reads(in, l.at)
	})
	switch {
	case use != nil:
		f.reportStale(finding{l, e, use, sure})
	case exits && !f.isOfFrame(l.at) && e.change != expired:
		stale := *l
		stale.spoiled = e
		f.export(stale)
	}
	return use != nil
}

func (f *function) reads(in *ir.Instr, cell *place) bool {
	return slices.ContainsFunc(f.effectsOf(in).reads, cell.mayBe)
}
