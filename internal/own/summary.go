package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// summary is what a call of a function may do, in terms of its parameters and of globals. It only grows.
type summary struct {
	result    refs
	stored    []link
	events    []event
	reads     []*place
	replaced  []*place // whenever it returns
	hazards   []*hazard
	raises    bool
	sendsAway bool // what it takes over may go to a thread or a task
	switches  bool // other coroutines may run during it
	dangles   bool // it is the library's, and may read a kept reference after its object has ended

	users  []*function // which must be analysed again when it grows
	groups []*group    // likewise, which must take in what it has gained
}

// The bounds on each list of a summary: past the first its places get vague, and past the second globals get wild.
const (
	maxExactFacts = 32
	maxFacts      = 64
)

// hazard is a conflict that arises only if a caller passes arguments that overlap.
type hazard struct {
	hazardKey
	real   bool
	owner  *function // whose holder it would endanger; nil if it only stands for others
	causes []*hazard // of callees
}

type hazardKey struct {
	loan
	change
	at  *place
	typ types.Type
}

// inheritedHazard is a callee's hazard in the caller's places.
type inheritedHazard struct {
	cause *hazard
	loan  loan
	event event
}

// confirm says that the overlap does happen.
func (h *hazard) confirm() {
	if h.real {
		return
	}
	h.real = true
	if h.owner != nil {
		h.owner.dirty = true
	}
	for _, cause := range h.causes {
		cause.confirm()
	}
}

func (h *hazard) addCause(cause *hazard) {
	if h.real {
		cause.confirm()
	} else if !slices.Contains(h.causes, cause) {
		h.causes = append(h.causes, cause)
	}
}

func (s *summary) addUser(f *function) {
	if len(s.users) == 0 || s.users[len(s.users)-1] != f {
		s.users = append(s.users, f)
	}
}

// hazardFor returns the summary's hazard that covers a key, and whether it is new.
func (s *summary) hazardFor(key hazardKey) (h *hazard, isNew bool) {
	find := func() int { return slices.IndexFunc(s.hazards, func(h *hazard) bool { return h.hazardKey == key }) }
	i := find()
	if i < 0 && len(s.hazards) >= maxExactFacts {
		key.place, key.at = key.widened(), key.at.widened()
		i = find()
	}
	switch {
	case i >= 0:
		return s.hazards[i], false
	case len(s.hazards) >= 2*maxFacts:
		return &hazard{real: true}, false
	}
	h = &hazard{hazardKey: key}
	s.hazards = append(s.hazards, h)
	return h, true
}

// coarsen returns a place that is as exact as a list of some length has room for.
func (a *Analysis) coarsen(p *place, length int) *place {
	switch {
	case length < maxExactFacts:
		return p
	case length >= maxFacts && p.root.origin != fromParam && p.root.origin != fromHeap:
		return a.common.wild
	}
	return p.widened()
}

func (a *Analysis) addEventTo(s *summary, e event) bool {
	find := func() int {
		return slices.IndexFunc(s.events, func(x event) bool { return x.change == e.change && x.place == e.place && x.typ == e.typ })
	}
	i := find()
	if i < 0 && len(s.events) >= maxExactFacts {
		e.place, e.unsure = a.coarsen(e.place, len(s.events)), true
		if len(s.events) >= 2*maxFacts {
			e.typ = nil
		}
		i = find()
	}
	if i < 0 {
		e.in, e.through = nil, nil
		s.events = append(s.events, e)
		return true
	}
	isSurer := s.events[i].unsure && !e.unsure
	s.events[i].unsure = s.events[i].unsure && e.unsure
	return isSurer
}

func (a *Analysis) addReadTo(s *summary, p *place) bool {
	if slices.Contains(s.reads, p) {
		return false
	}
	p = a.coarsen(p, len(s.reads))
	if slices.Contains(s.reads, p) {
		return false
	}
	s.reads = append(s.reads, p)
	return true
}

func (a *Analysis) addLinkTo(s *summary, l link) bool {
	l.in = nil
	find := func() int { return slices.IndexFunc(s.stored, func(x link) bool { return x.key() == l.key() }) }
	i := find()
	if i < 0 && len(s.stored) >= maxExactFacts {
		if l.kind == twin {
			return false // a vague one could only mislead
		}
		l.at, l.to = a.coarsen(l.at, len(s.stored)), ref{a.coarsen(l.to.place, len(s.stored)), l.to.marks | doubtful}
		i = find()
	}
	if i < 0 {
		s.stored = append(s.stored, l)
		return true
	}
	before := s.stored[i].to.marks
	s.stored[i].to.marks = before.merge(l.to.marks)
	return s.stored[i].to.marks != before
}

// include makes a group's summary cover a member's, and reports whether it grew.
func (a *Analysis) include(g *group, member *summary) bool {
	grew := a.addRefs(&g.result, member.result, 0)
	for _, l := range member.stored {

		grew = a.addLinkTo(&g.summary, l) || grew
	}
	for _, e := range member.events {
		e.unsure = e.unsure || len(g.members) > 1
		grew = a.addEventTo(&g.summary, e) || grew
	}
	for _, p := range member.reads {
		grew = a.addReadTo(&g.summary, p) || grew
	}
	for _, cause := range member.hazards {
		h, isNew := g.hazardFor(cause.hazardKey)
		h.addCause(cause)
		grew = grew || isNew
	}
	grew = grew || member.dangles && !g.dangles || member.switches && !g.switches
	g.switches = g.switches || member.switches
	g.dangles = g.dangles || member.dangles
	g.raises = g.raises || member.raises
	return grew
}

// outward returns a place as callers know it, or nil if it ends with the function.
func (f *function) outward(p *place) *place {
	switch {
	case p.root.origin == fromHeap:
		return p.rebase(p.root, f.common.fresh)
	case p.root.origin == fromParam || !f.isOfFrame(p):
		return p
	}
	return nil
}

// isOutward reports whether callers can hold a reference to a place from before the call.
func (f *function) isOutward(p *place) bool {
	return p.root.origin != fromHeap && !f.isOfFrame(p) && !f.isResult(p)
}

// summarise adds what the latest pass found to the summary.
func (f *function) summarise() {
	s := &f.summary
	grew := f.hasNewHazards || f.hasUnreported && !s.dangles || f.meetsTasks && !s.switches
	s.switches, f.hasNewHazards = f.meetsTasks, false
	if f.Library && f.sendsArguments && !s.sendsAway {
		s.sendsAway, grew = true, true
	}
	s.dangles = s.dangles || f.hasUnreported
	for _, exit := range f.graph.returns {
		for _, r := range f.values[exit.ID] {
			if p := f.outward(r.place); p != nil {
				grew = f.addRef(&s.result, ref{p, r.marks &^ (older | sole)}) || grew
			}
		}
	}
	grew = f.summariseYields() || grew
	for _, l := range f.exported {
		grew = f.addLinkTo(s, l) || grew
	}
	s.replaced = s.replaced[:0]
	f.graph.each(func(in *ir.Instr) { grew = f.summariseEffects(in) || grew })
	if !grew {
		return
	}
	markDirty(s.users)
	for _, g := range s.groups {
		if f.include(g, s) {
			markDirty(g.users)
		}
	}
}

func (f *function) summariseEffects(in *ir.Instr) (grew bool) {
	s, effects := &f.summary, f.effectsOf(in)
	for _, e := range effects.events {
		isOwnEnd := f.Role == ir.RoleDrop && e.base == f.common.param(0)
		isUnsafe := e.change == destroyed
		if f.isOutward(e.place) && !e.local && !isOwnEnd && !isUnsafe && e.root.origin != fromObject {
			e.unsure = e.unsure || f.isUsers() && !f.graph.always(in)
			grew = f.addEventTo(s, e) || grew
		}
	}
	for _, p := range effects.reads {
		isBefore := f.hasPast(p) && !f.isOverwritten(p, nil, in)
		isCs := p.root.global != nil && p.root.global.Linkage == ir.Extern // as stdout is
		if isBefore && !isCs {
			grew = f.addReadTo(s, p) || grew
		}
	}
	for _, p := range effects.replaced {
		if f.isOutward(p) && len(s.replaced) < maxExactFacts && f.Generator == nil && f.graph.always(in) {
			s.replaced = append(s.replaced, p)
		}
	}
	return grew
}

func markDirty(list []*function) {
	for _, f := range list {
		f.dirty = true
	}
}
