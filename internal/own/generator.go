package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// A generator is analysed as the one function that it was written as. Each call of it, whether to start it, to step it
// or to close it, has the same summary, in terms of the record that holds its arguments.
//
// What differs is that other code runs at each OpYield. So the references that are live there are exported, as links
// from a part of the record that stands for the suspended frame. The consumer checks them as it does any reference in
// a field. But where it finds a conflict, it reports nothing: it has the generator track its holders across every
// yield instead. A generator whose consumers leave its objects alone thus pays nothing.
//
// An item may refer into the frame. Such a root is exposed: the consumer sees it as a part of the record, and also as
// a shared object that every step may end, since several handles may lead to one generator.

// generator is what is known of a function that has yields.
type generator struct {
	tracksAcrossYields bool
	yields             []*ir.Instr
	exposed            []*place // the roots of the frame that an item may lie in, or lead to
}

// generatorStep marks the fields of a generator's record.
type generatorStep struct {
	isArgument  bool
	isSuspended bool      // it stands for what the frame refers to while it waits
	unchecked   bool      // its links only say what a load yields
	heldBy      *function // its links are the holders of that generator
	exposes     *place    // the root of the frame that it stands for
}

func (p *place) isUnchecked() bool {
	for ; p != p.base; p = p.parent {
		if p.unchecked {
			return true
		}
	}
	return false
}

// hops returns how many pointers a path follows. One that is vague about them follows many.
func (p *place) hops() (n int) {
	for q := p.base; q.parent != nil; q = q.parent.base {
		if q.kind == beyond {
			return maxHops
		}
		n++
	}
	return n
}

// holdingGenerator returns the generator whose holders a place stands for, or nil.
func (p *place) holdingGenerator() *function { return p.heldBy }

// suspendedFrame returns the place for what a waiting generator refers to. With a nil holder, those are references in
// memory, which nothing can track.
func (f *function) suspendedFrame(holder *function) *place {
	return f.common.param(0).then(step{kind: field, generatorStep: generatorStep{isSuspended: true, heldBy: holder}})
}

// exposedPart returns a place of the frame as the consumer sees it, in the record.
func (f *function) exposedPart(p *place) *place {
	part := step{kind: field, generatorStep: generatorStep{unchecked: true, exposes: p.root}}
	return p.rebase(p.root, f.common.param(0).then(part))
}

// exposedAlias returns the shared object that stands for a root of the frame.
func (f *function) exposedAlias(root *place) *place {
	return f.common.counted.then(step{kind: field, generatorStep: generatorStep{exposes: root}})
}

func (f *function) evaluateYield(in *ir.Instr) {
	f.addEvent(ref{place: f.common.wild}, event{change: suspended, in: in, pos: in.Pos, local: true})
	for _, r := range f.refsOf(in.Args[0]) {
		f.read(in, r.place)
	}
	if !slices.Contains(f.yields, in) {
		f.yields = append(f.yields, in)
	}
}

// findExposed lists the roots of the frame that the items lead to.
func (f *function) findExposed() {
	f.exposed = f.exposed[:0]
	expose := func(p *place) {
		if f.isOfFrame(p) && !slices.Contains(f.exposed, p.root) {
			f.exposed = append(f.exposed, p.root)
			f.watched[p.root] = true
		}
	}
	for _, in := range f.yields {
		for _, r := range f.refsOf(in.Args[0]) {
			expose(r.place)
		}
	}
	for visited := 0; visited < len(f.exposed); {
		root := f.exposed[visited]
		visited++
		for _, l := range f.linksAt[root] {
			if l.kind == refers {
				expose(l.to.place)
			}
		}
	}
}

// isGenerators reports whether a place lies in the frame or in the record, which only items lead consumers to.
func (f *function) isGenerators(p *place) bool { return f.isOfFrame(p) || p.base == f.common.param(0) }

// relateSuspension says whether a consumer can move or end what a loan refers to.
func (f *function) relateSuspension(l loan) overlap {
	if !f.isGenerators(l.place) {
		return overlaps
	}
	liesDeepIn := func(item ref) bool {
		return l.isUnder(item.known()) && (l.isVague() || item.isVague() || !l.isInline(item.place))
	}
	for _, in := range f.yields {
		if in.Type == nil && slices.ContainsFunc(f.refsOf(in.Args[0]), liesDeepIn) {
			return overlaps
		}
	}
	return apart
}

// holdAcross tells the consumers of a reference that is live across a yield, and reports whether to track it.
func (f *function) holdAcross(h holder, r ref, yield *event) bool {
	// Consumers find what the links lead to when the generator starts, and a pointer on the way could change later.
	isIndirect := r.hops() > 1
	if r.isWild() || isIndirect || f.isGenerators(r.place) || !f.isWhole() {
		f.trackAcrossYields()
	}
	if to := f.outward(r.place); !f.isGenerators(r.place) && !r.isWild() {
		held := link{kind: refers, at: f.suspendedFrame(f), to: ref{to, r.marks &^ (older | sole)}, target: h.target, pos: yield.pos}
		if h.keeps {
			held.to.marks |= text // which a replacement harms too
		}
		f.exported = append(f.exported, held)
	}
	return f.tracksAcrossYields
}

func (f *function) trackAcrossYields() {
	if !f.tracksAcrossYields {
		f.tracksAcrossYields, f.hasWaitingHolders, f.dirty = true, true, true
	}
}

// exportFrame tells the consumers of the references in a generator's own memory.
func (f *function) exportFrame() {
	if f.Generator == nil {
		return
	}
	for _, l := range f.links {
		if !f.isOfFrame(l.at) {
			continue
		}
		if l.kind == twin {
			f.exportYieldedCopy(l)
			continue
		}
		if slices.Contains(f.exposed, l.at.root) {
			for _, to := range f.seenByConsumer(l.to) {
				f.exported = append(f.exported, link{kind: l.kind, at: f.exposedPart(l.at), to: to, target: l.target, pos: l.pos})
			}
		}
		isHolder := f.trackable[l.at] || l.at.isUnchecked()
		isTracked := l.to.isWild() && l.at.isSuspended
		isOutward := l.kind == refers && !f.isGenerators(l.to.place)
		if isOutward && !isHolder && !isTracked && f.isHeldAcrossYield(l) {
			held := *l
			held.at, held.to = f.suspendedFrame(l.at.holdingGenerator()), ref{f.outward(l.to.place), l.to.marks &^ (older | sole)}
			f.exported = append(f.exported, held)
		}
	}
}

// exportYieldedCopy tells the consumers that a part of an item is a copy of something that they can reach, or of a copy
// of that in the frame.
func (f *function) exportYieldedCopy(l *link) {
	if !slices.Contains(f.exposed, l.at.root) {
		return
	}
	export := func(at *place, original *link) {
		if !f.isGenerators(original.to.place) {
			copied := *original
			copied.at, copied.to = f.exposedPart(at), ref{f.outward(original.to.place), original.to.marks &^ (older | sole)}
			f.exported = append(f.exported, copied)
		}
	}
	export(l.at, l)
	for _, earlier := range f.linksAt[l.to.root] {
		if earlier.kind == twin && f.isOfFrame(l.to.place) && earlier.at.isUnder(l.to.place) {
			export(earlier.at.rebase(l.to.place, l.at), earlier)
		}
	}
}

func (f *function) isHeldAcrossYield(l *link) bool {
	life := f.cellLifespan(l.at)
	return slices.ContainsFunc(f.yields, func(in *ir.Instr) bool { return f.isLiveAfter(life, in) })
}

// seenByConsumer returns the places of the consumer's that a reference of the generator's stands for.
func (f *function) seenByConsumer(r ref) refs {
	m := r.marks &^ (older | sole)
	if r.base == f.common.param(0) {
		return refs{{r.place, m}, {r.rebase(r.root, f.exposedAlias(r.root)), m}}
	}
	if !f.isOfFrame(r.place) {
		return refs{{f.outward(r.place), m}}
	}
	return refs{{f.exposedPart(r.place), m}, {r.rebase(r.root, f.exposedAlias(r.root)), m}}
}

// summariseYields adds the items to a generator's summary, and reports whether that grew.
func (f *function) summariseYields() (grew bool) {
	if f.Generator == nil {
		return false
	}
	s := &f.summary
	for _, in := range f.yields {
		for _, r := range f.refsOf(in.Args[0]) {
			switch {
			case in.Type == nil:
				grew = f.addRefs(&s.result, f.seenByConsumer(r), 0) || grew
			case f.Lifecycle(in.Type).Borrows:
				grew = f.addRef(&s.result, ref{place: f.exposedPart(r.place)}) || grew
			}
		}
	}
	for _, l := range f.exported {
		if l.at.isSuspended {
			grew = f.addReadTo(s, l.at) || grew
		}
	}
	for _, e := range f.index.eventsAt[f.common.param(0)] {
		if e.base == e.root {
			alias := *e
			alias.place = e.rebase(e.root, f.exposedAlias(e.root))
			grew = f.addEventTo(s, alias) || grew
		}
	}
	for _, root := range f.exposed {
		grew = f.summariseExposed(root) || grew
	}
	return grew
}

// summariseExposed says that a step may end an exposed root, or change it after it has been yielded.
func (f *function) summariseExposed(root *place) (grew bool) {
	isCopiedItem := func(in *ir.Instr) bool { return in.Type != nil && f.refsOf(in.Args[0]).mayLeadTo(root) }
	if slices.ContainsFunc(f.yields, isCopiedItem) {
		return false
	}
	t := f.typeOfRoot(root)
	grew = f.addEventTo(&f.summary, event{change: ended, place: f.exposedAlias(root), typ: t, pos: f.Pos})
	isMadeOnce := root.object != nil && !root.object.InLoop
	if !isMadeOnce {
		return grew
	}
	for _, e := range f.index.writesAt[root] {
		if e.change == written && e.base == root && f.followsYieldOf(root, e.in) {
			change := event{change: written, place: f.exposedPart(e.place), pos: e.pos}
			grew = f.addEventTo(&f.summary, change) || grew
		}
	}
	return grew
}

func (f *function) followsYieldOf(root *place, in *ir.Instr) bool {
	return slices.ContainsFunc(f.yields, func(yield *ir.Instr) bool {
		return f.refsOf(yield.Args[0]).mayLeadTo(root) && f.graph.following(yield, everywhere).has(f.graph.position(in))
	})
}

// applyStart notes what a generator will refer to while it waits. It runs none of the user's code yet.
func (c *call) applyStart(s *summary) {
	for _, l := range s.stored {
		if l.at.isSuspended {
			c.applyLink(l)
		}
	}
}

// checkSuspended has a generator track its holders, if this function may harm what one of them refers to.
func (f *function) checkSuspended(l *link) {
	holder := l.at.holdingGenerator()
	f.export(*l)
	if l.to.isWild() {
		return
	}
	outlastsObject := f.endsWithCall(l.to.place) && !f.isOfFrame(l.at)
	if outlastsObject && f.reach(l.in, f.whileHeld(l), isExit) != nil {
		f.saveForGenerator(l)
	}
	isHarmed := l.spoiled != nil
	isChecked := f.completes(func() { isHarmed = f.watchHarms(l) || isHarmed })
	if isHarmed || !isChecked {
		f.watched[l.to.root] = true
		f.beAlone()
		holder.trackAcrossYields()
	}
}

// watchHarms makes sure that the run time hears of each event that may harm a link, and reports whether there is one.
func (f *function) watchHarms(l *link) (found bool) {
	for _, e := range f.eventsNear(l.to.place, f.graph.following(l.in, f.spanOfCell(l.at))) {
		isUnsavable := !f.canSave(l.to.place, l.to.base) || e.change == reset || e.change == destroyed
		isTrackedAnyway := l.at.holdingGenerator().tracksAcrossYields && !isUnsavable // so a search would save little
		isHarmful := f.harms(e, l) || f.harmsUnseen(e, l)
		if !isHarmful || !isTrackedAnyway && !f.liesBetweenSteps(l, e.in) {
			continue
		}
		if isUnsavable {
			f.checkEvent(l, e)
		}
		found, f.watched[e.root] = true, true
		f.hookFor(l.target, e)
	}
	return found
}

// harmsUnseen reports whether something that is done through a tracked name, whose object may now lie anywhere, may
// harm a link.
func (f *function) harmsUnseen(e *event, l *link) bool {
	movesOrEnds := e.change >= shifted && e.change <= ended
	return e.isWild() && movesOrEnds && f.relate(loan{l.to.place, l.target, l.to.has(text)}, e) != apart
}

// liesBetweenSteps reports whether an instruction may run after a generator has started, and before it runs again.
func (f *function) liesBetweenSteps(l *link, in *ir.Instr) bool {
	if f.reach(l.in, f.whileNeeded(l), func(other *ir.Instr) bool { return other == in }) == nil {
		return false
	}
	resumes := func(later *ir.Instr) bool { return f.reads(later, l.at) || isExit(later) && !f.isOfFrame(l.at) }
	return f.reads(in, l.at) || f.reach(in, f.whileNeeded(l), resumes) != nil
}

// saveForGenerator lets a generator that outlasts this function keep an object of its frame.
func (f *function) saveForGenerator(l *link) {
	if !f.canOutlastFrame(l.to.place) {
		f.reportEscape(l, !l.to.has(doubtful))
		return
	}
	f.saveForOuter(l)
	f.beAlone()
	l.at.holdingGenerator().trackAcrossYields()
}

// yield takes the generator's holders off the stack of frames while it waits. They are still adjusted.
func (r *rewriter) yield(in *ir.Instr, args []ir.Value) {
	if r.record != nil {
		r.invoke(r.Runtime("suspend"), r.record)
	}
	r.keep(in, args)
	if r.record != nil {
		r.invoke(r.Runtime("resume"), r.record)
	}
}
