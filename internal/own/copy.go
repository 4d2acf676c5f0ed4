package own

import (
	"maps"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// This file looks at the copies that storing an object makes. One whose source is dead becomes a move. One whose
// source lives on is a warning if either of the two is changed and the other is then read, since Python would
// have had one object.

// offerMoves proposes a move for each copy of one of the function's own objects. Any holder that still needs
// the source takes the proposal back.
func (f *function) offerMoves() {
	f.moves = map[*ir.Instr]bool{}
	if f.MayResume() {
		return // after a longjmp, a source that looks dead may be read again
	}
	f.graph.each(func(in *ir.Instr) {
		isCostly := in.Op == ir.OpClone && len(in.Args) > 2
		if !isCostly || f.Lifecycle(in.Type).Observed {
			return
		}
		from := f.refsOf(in.Args[1])
		isOthers := slices.ContainsFunc(from, func(r ref) bool { return !f.isOwnWhole(r.place, in.Type) || f.isLinked(r.root) })
		if len(from) > 0 && !isOthers {
			f.moves[in] = true
			for _, r := range from {
				f.addEvent(ref{place: r.place}, event{change: offered, typ: in.Type, in: in, local: true})
			}
		}
	})
}

// isLinked reports whether memory refers to a root, or the root has an allocator or other pointers of the frame's.
func (f *function) isLinked(root *place) bool {
	return slices.ContainsFunc(f.linksTo[root], (*link).isReference) || slices.ContainsFunc(f.linksAt[root], (*link).isReference)
}

// withdrawExposedMoves keeps the copies of objects whose addresses C may have.
func (f *function) withdrawExposedMoves() {
	isExposed := func(r ref) bool {
		return slices.ContainsFunc(f.index.writesAt[r.root], func(e *event) bool { return e.change == exposed })
	}
	maps.DeleteFunc(f.moves, func(in *ir.Instr, _ bool) bool { return slices.ContainsFunc(f.refsOf(in.Args[1]), isExposed) })
}

// canMove reports whether a copy can be a move.
func (f *function) canMove(in *ir.Instr) bool {
	return f.moves[in] && !slices.ContainsFunc(f.refsOf(in.Args[1]), func(r ref) bool { return f.mayHoldTracked(r.root) && f.isHooked(in.Type) })
}

func (f *function) checkCopies() {
	if f.dirty {
		return // a holder has just been tracked, and what this pass says of its object would stay in the summary
	}
	f.markRearranged()
	for _, l := range f.links {
		isClear := !l.to.isWild() && !l.at.isVague() && !l.to.isVague() && !l.to.has(guessed)
		if l.kind != twin || !isClear || f.moves[l.in] {
			continue
		}
		isReported := false
		if !f.completes(func() { isReported = f.checkTwin(l) }) && !isReported {
			f.reportUncheckedTwin(l)
		}
		if !isReported && f.concernsCallers(l) {
			f.export(*l)
		}
	}
}

// concernsCallers reports whether a copy and its original may both be in their places when the function returns.
func (f *function) concernsCallers(l *link) bool {
	if l.isAmongElements() {
		return true
	}
	isGone := l.to.has(departed) && l.to.isSingle() || f.isOverwrittenAtExit(l.to.place, l.in)
	return l.spoiled != nil || !isGone
}

// separates reports whether an instruction replaces a copy or its original.
func (f *function) separates(in *ir.Instr, l *link) bool {
	effects := f.effectsOf(in)
	return effects.replaces(l.at) || effects.replaces(l.to.place)
}

// checkTwin reports whether a copy and its original are seen to differ, after saying so.
func (f *function) checkTwin(l *link) bool {
	switch {
	case l.isRenewal():
		return f.checkRenewal(l)
	case l.spoiled != nil:
		return f.checkDifference(l, l.in, l.spoiled)
	}
	writes := map[*ir.Instr]*event{}
	sides := []*place{l.to.place, l.at}
	inUse := f.graph.following(l.in, f.spanOfOriginal(l.to.place))
	for _, side := range sides {
		candidates := slices.Concat(f.during(f.index.writesAt[side.root], inUse), f.during(f.index.reordersAt[side.root], inUse))
		if !f.canAfford(len(candidates)) {
			return false
		}
		for _, e := range candidates {
			isInPlace := e.change == written || e.change == reordered && e.known() != side
			isChange := isInPlace && e.known().isUnder(side) && !f.separates(e.in, l) && !f.mayFillNeighbour(e, l)
			isOfOtherClass := side.isAnyShared() && !e.mayBeOf(l.target)
			if isChange && !isOfOtherClass && f.isReadOrOutlasts(l.other(e)) {
				writes[e.in] = e
			}
		}
	}
	isSeen := func(in *ir.Instr) bool { return writes[in] != nil && f.checkDifference(l, in, writes[in]) }
	whileInUse := route{stops: func(in *ir.Instr) bool { return !inUse.has(f.graph.position(in)) || f.separates(in, l) }}
	return len(writes) > 0 && f.search(l.in, whileInUse, isSeen) != nil
}

// spanOfOriginal returns positions outside which an object is not read or written, and so cannot differ from a copy.
func (f *function) spanOfOriginal(p *place) span {
	if f.mayBeReadLater(p) {
		return everywhere
	}
	if f.objectLives[p.root] == nil {
		uses := slices.Clone(f.index.readsAt[p.root])
		for _, e := range slices.Concat(f.index.writesAt[p.root], f.index.reordersAt[p.root]) {
			uses = append(uses, e.in)
		}
		f.objectLives[p.root] = f.lifespanOf(p.root, uses, func(in *ir.Instr) bool { return !f.effectsOf(in).replaces(p.root) })
	}
	return f.spanOf(f.objectLives[p.root])
}

// other returns the side of a twin that a write leaves as it was.
func (l *link) other(write *event) *place {
	if l.isCopyChanged(write) {
		return l.to.place
	}
	return l.at
}

func (l *link) isCopyChanged(write *event) bool {
	if l.spoiled == write {
		return l.copyChanged
	}
	isInBoth := write.known().isUnder(l.to.place) && l.to.depth > l.at.depth
	return write.known().isUnder(l.at) && !isInBoth
}

func (f *function) isReadOrOutlasts(p *place) bool {
	return len(f.index.readsAt[p.root]) > 0 || f.mayBeReadLater(p)
}

// mayBeReadLater reports whether code that runs after the function can reach a place.
func (f *function) mayBeReadLater(p *place) bool {
	if f.isOfFrame(p) {
		return false
	}
	g := p.root.global
	isTopLevelsOwn := p.root.origin == fromObject || g != nil && g.Linkage == ir.Internal && f.isWhole() && !f.globals.published[g]
	return p.base != p.root || !isTopLevelsOwn || slices.ContainsFunc(f.linksTo[p.root], (*link).isReference)
}

// checkDifference reports a read of the side that a write has missed, or else tells the callers that they differ.
func (f *function) checkDifference(l *link, from *ir.Instr, write *event) bool {
	other, exits := l.other(write), false
	readsOther := func(in *ir.Instr) bool {
		return slices.ContainsFunc(f.effectsOf(in).reads, func(p *place) bool { return p.known().isUnder(other) })
	}
	use := from
	if isUsersCall := l.spoiled == nil && !write.direct; !isUsersCall || !readsOther(from) {
		whileTwins := route{stops: func(in *ir.Instr) bool { return f.separates(in, l) }}
		use = f.search(from, whileTwins, func(in *ir.Instr) bool {
			exits = exits || isExit(in)
			return readsOther(in)
		})
	}
	if use != nil && f.isUsers() {
		f.reportTwin(l, write, use)
		return true
	}
	if exits {
		differs := *l
		differs.spoiled, differs.copyChanged = write, l.isCopyChanged(write)
		if differs.copyChanged && f.isOfFrame(l.at) {
			differs.at = f.heapOf(l.in) // the copy ends here, but its original has still missed a change
		} else if !differs.copyChanged && f.isOfFrame(l.to.place) {
			differs.to = ref{place: f.heapOf(l.in)} // likewise the other way round
		}
		f.export(differs)
	}
	return false
}
