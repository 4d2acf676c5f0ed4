package own

import (
	"cmp"
	"slices"
	"sort"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// event is something that may happen to the values of a type at a place.
type event struct {
	change
	*place
	typ types.Type

	in       *ir.Instr  // nil in a summary
	through  ir.Value   // the operand that leads to the place, if that lies strictly inside what it refers to
	pos      source.Pos // in the user's code, once that is known
	local    bool       // the callers need not hear of it
	direct   bool       // the function itself, or the library for it, does this
	unsure   bool       // a callee does it only sometimes, or the place is in doubt
	previous bool       // it happens to the object that a loop made in its round before
}

type change uint8

const (
	written     change = iota // changed in place, which harms no reference
	exposed                   // given to C, which may remember the address
	shifted                   // moved within their container
	reordered                 // exchanged with others
	movedOut                  // moved elsewhere
	overwritten               // ended, and replaced
	ended                     // ended, with their storage
	expired                   // destroyed because the function does
	probed                    // text that will be changed in place if nothing else refers to it
	offered                   // copied; that can be a move if nothing still refers to them
	released                  // a tracked holder lets go, so an object that it kept on the heap may end
	suspended                 // a generator waits, and its consumer may do anything
	reset                     // given back to an arena
	destroyed                 // by destroy()
)

// endsOwned reports whether what the values own is affected too.
func (c change) endsOwned() bool { return c != shifted }

// runsDestructor reports whether the values are destroyed by their owner.
func (c change) runsDestructor() bool { return c == ended || c == expired || c == overwritten }

// sparesPointers reports whether the storage still holds a value afterwards, so that a plain pointer to it is valid.
func (c change) sparesPointers() bool { return c == overwritten || c == reordered || c == probed }

// effects are what one instruction does.
type effects struct {
	events   []event
	reads    []*place
	replaced []*place // surely, with all that they held
	hazards  []inheritedHazard
	moves    []move
	dangles  bool // as a callee's summary says
}

// move says that a value may have left one place for another.
type move struct{ from, to *place }

// noEffects is never changed.
var noEffects effects

func (f *function) effectsOf(in *ir.Instr) *effects { return cmp.Or(f.effects[in.ID], &noEffects) }

// noting returns the effects of an instruction, to add to them. Most instructions have none.
func (f *function) noting(in *ir.Instr) *effects {
	if f.effects[in.ID] == nil {
		f.effects[in.ID] = f.newEffects()
	}
	return f.effects[in.ID]
}

func (f *function) forgetEffects(in *ir.Instr) {
	if e := f.effects[in.ID]; e != nil {
		e.moves = e.moves[:0]
		e.events, e.reads, e.replaced, e.hazards = e.events[:0], e.reads[:0], e.replaced[:0], e.hazards[:0]
	}
}

// replaces reports whether the instruction surely puts something new at a place.
func (e *effects) replaces(p *place) bool {
	return slices.ContainsFunc(e.replaced, func(whole *place) bool { return p.isUnder(whole) })
}

// happen notes an event of the function's own at each place that a pointer may refer to.
func (f *function) happen(in *ir.Instr, at refs, c change, t types.Type) {
	for _, r := range at {
		f.addEvent(r, event{change: c, typ: t, in: in, through: f.operandAbove(in), pos: in.Pos, direct: true})
	}
}

// operandAbove returns the address that an instruction acts at, if that is part of something larger.
func (f *function) operandAbove(in *ir.Instr) ir.Value {
	address := ir.Value(nil)
	switch in.Op {
	case ir.OpDrop, ir.OpVacate, ir.OpSole:
		address = in.Args[0]
	case ir.OpMoved:
		address = in.Args[1]
	}
	part, ok := address.(*ir.Instr)
	if !ok {
		return nil
	}
	member, isMember := part.Aux.(ir.Member)
	if isMember && !member.Field.Embedded || part.Op == ir.OpCall && findsElement(part) {
		return part
	}
	return nil
}

func (f *function) addEvent(at ref, e event) {
	isHarmless := at.has(guessed) || at.has(sole|newborn) && e.change != written
	if isHarmless || f.isRecalled {
		return
	}
	e.place, e.unsure = at.place, e.unsure || at.has(doubtful)
	effects := f.noting(e.in)
	effects.events = append(effects.events, e)
}

func (f *function) release(in *ir.Instr, isShared bool) {
	// A generator may let go in a later step than the one that saved the object.
	isLocal := !isShared && f.Generator == nil
	f.addEvent(ref{place: f.common.wild}, event{change: released, in: in, pos: in.Pos, local: isLocal})
}

func (f *function) read(in *ir.Instr, p *place) {
	if f.isRecalled {
		return
	}
	effects := f.noting(in)
	effects.reads = append(effects.reads, p)
}

// overwrite notes that an instruction replaces all that a place held, if it is sure which place that is.
func (f *function) overwrite(in *ir.Instr, address ir.Value, at refs) {
	p := at.only()
	if p == nil || !p.isSingle() || isElement(address) {
		return
	}
	if consumerMayWrite := f.Generator != nil && !f.isOfFrame(p); !consumerMayWrite {
		f.replaceAll(in, p)
	}
}

func (f *function) replaceAll(in *ir.Instr, p *place) {
	effects := f.noting(in)
	effects.replaced = append(effects.replaced, p)
	if f.overwrites == nil {
		f.overwrites = map[*place][]*ir.Instr{}
	}
	list := f.overwrites[p.root]
	if len(list) == 0 || f.graph.position(list[len(list)-1]) < f.graph.position(in) {
		f.overwrites[p.root] = append(list, in)
	}
}

// isElement reports whether an address may be that of one element of an array, which shares its place with the others.
func isElement(address ir.Value) bool {
	t := storedType(address)
	if in, ok := address.(*ir.Instr); ok {
		member, isMember := in.Aux.(ir.Member)
		if in.Op == ir.OpOffset && (!isMember || isElement(in.Args[0])) {
			return true
		}
		if t = referentOf(in); isMember {
			t = member.Field.Type
		}
	}
	_, isArray := t.(types.Array)
	return isArray
}

// storedType returns the type that a slot or a global holds, or nil.
func storedType(storage ir.Value) types.Type {
	switch storage := storage.(type) {
	case *ir.Slot:
		return storage.Type
	case *ir.Global:
		return storage.Type
	}
	return nil
}

// effectIndex finds the events that may concern a place, and the instructions that read it.
type effectIndex struct {
	eventsAt   map[*place][]*event // by root; no writes
	writesAt   map[*place][]*event
	reordersAt map[*place][]*event // which change a container, too
	readsAt    map[*place][]*ir.Instr
	outside    []*event // those not in the frame, which other names may lead to
	all        []*event
}

func (f *function) indexEffects() {
	x := effectIndex{eventsAt: map[*place][]*event{}, writesAt: map[*place][]*event{}, readsAt: map[*place][]*ir.Instr{}}
	x.reordersAt = map[*place][]*event{}
	f.graph.each(func(in *ir.Instr) {
		effects := f.effectsOf(in)
		for i := range effects.events {
			e := &effects.events[i]
			if e.change == written || e.change == exposed {
				x.writesAt[e.root] = append(x.writesAt[e.root], e)
				continue
			}
			x.eventsAt[e.root] = append(x.eventsAt[e.root], e)
			x.all = append(x.all, e)
			if e.change == reordered {
				x.reordersAt[e.root] = append(x.reordersAt[e.root], e)
			}
			if !f.isNameless(e.place) || f.isAdopted(e.place) {
				x.outside = append(x.outside, e)
			}
		}
		for _, p := range effects.reads {
			if list := x.readsAt[p.root]; len(list) == 0 || list[len(list)-1] != in {
				x.readsAt[p.root] = append(list, in)
			}
		}
	})
	f.index = x
}

// eventsNear returns the events in a span that may concern a place, if the budget allows.
func (f *function) eventsNear(p *place, s span) []*event {
	others := f.index.eventsAt[f.common.wild]
	switch {
	case p.isWild():
		others = f.index.all
	case f.isFloating(p) || p.root.origin == fromGlobal:
		others = f.index.outside
	}
	own := f.during(f.index.eventsAt[p.root], s)
	others = f.during(others, s)
	if !f.canAfford(len(own) + len(others)) {
		return nil
	}
	events := append(f.nearby[:0], own...)
	for _, e := range others {
		if e.root != p.root {
			events = append(events, e)
		}
	}
	f.nearby = events
	return events
}

// during returns those of some events, which are in order, that lie in a span.
func (f *function) during(events []*event, s span) []*event {
	from := sort.Search(len(events), func(i int) bool { return f.graph.position(events[i].in) >= s.first })
	to := sort.Search(len(events), func(i int) bool { return f.graph.position(events[i].in) > s.last })
	return events[from:max(from, to)]
}

// loan is a reference, with as much of its holder as decides which events concern it.
type loan struct {
	*place
	target types.Type
	keeps  bool // it stays with its object when that is replaced, as a name does and a pointer does not
}

type overlap uint8

const (
	apart     overlap = iota
	ifAliased         // only the callers can tell
	overlaps
)

// relate says whether an event can harm a loan.
func (f *function) relate(l loan, e *event) overlap {
	switch {
	case f.isOwnProgress(l.place):
		return apart
	case e.change == released:
		return f.relateRelease(l)
	case e.change == suspended:
		return f.relateSuspension(l)
	case l.place == f.common.counted:
		return apart // it ends with its last handle, which is another place of the same reference
	case e.change == offered && l.isUnder(e.place):
		return overlaps
	case l.base == e.base && l.base.kind != beyond && !l.isWild():
		return f.relatePaths(l, e)
	case !f.fits(l, e):
		return apart
	case l.isWild():
		return overlaps
	case e.isWild() && !f.isFloating(l.place):
		if l.mayLieIn(e.lastField()) && l.root.origin != fromCatch {
			return overlaps
		}
		return apart
	case f.isAdopted(e.place) && f.isFloating(l.place):
		return ifAliased
	case f.isNameless(l.place) || f.isNameless(e.place):
		return apart
	case f.isFloating(l.place) || f.isFloating(e.place) && l.mayLieIn(e.lastField()):
		return ifAliased
	}
	return apart
}

func (f *function) relateRelease(l loan) overlap {
	switch {
	case l.isWild():
		return overlaps
	case f.isFloating(l.place):
		return ifAliased
	}
	return apart
}

// isNameless reports whether nothing outside the function can lead to a place.
func (f *function) isNameless(p *place) bool {
	return !f.isFloating(p) && p.root.origin != fromGlobal && !p.isWild()
}

// isAdopted reports whether a place is in a move parameter of the user's, which another argument may have followed.
func (f *function) isAdopted(p *place) bool {
	return p.base == p.root && p.root.origin == fromParam && f.Params[p.root.index].Role == ir.Owned && f.isUsers()
}

// fits reports whether the types allow an event to harm a loan.
func (f *function) fits(l loan, e *event) bool {
	if e.change == reset || e.change == destroyed {
		return false // that is unsafe code, where only a sure path counts
	}
	if !l.keeps && e.sparesPointers() {
		return f.holds(e.typ, l.target, true) && (e.typ == nil || f.Lifecycle(e.typ).Drops)
	}
	return f.holds(e.typ, l.target, e.endsOwned())
}

// relatePaths relates a loan and an event in one object.
func (f *function) relatePaths(l loan, e *event) overlap {
	var harmed bool
	switch {
	case e.change == reset:
		harmed = l.isUnder(e.known()) && l.hasStep(e.known(), arena)
	case !l.mayBeUnder(e.place):
	case l.isVague() || e.isVague():
		harmed = f.fits(l, e)
	case f.Library && e.typ != nil && !types.IsAggregate(e.typ):
		harmed = f.fits(l, e) // a number has its record's place. Only users' code views it as another type
	case l.isInline(e.place):
		harmed = l.keeps || !e.sparesPointers() || l.isInPayload(e.place)
	default:
		harmed = e.endsOwned()
	}
	if harmed {
		return overlaps
	}
	return apart
}
