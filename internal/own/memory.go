package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// link is a fact about memory, which holds from some instruction on.
type link struct {
	kind linkKind
	at   *place
	to   ref
	in   *ir.Instr  // nil in a summary
	pos  source.Pos // in the user's code, once that is known

	target types.Type // what a reference is declared to refer to, or what a twin is a copy of; or nil

	// spoiled is an event in a callee that came after the link was made, and that the caller must not look past.
	spoiled     *event
	copyChanged bool // of a twin: that event changed the copy, and not the original
}

type linkKind uint8

const (
	refers linkKind = iota // the pointer at one place refers to the other
	moved                  // the value at one place came from the other, which is outside the function
	copied                 // likewise, but the original stays
	twin                   // the object at one place is a copy of the other, where Python would have one object
)

type linkKey struct {
	kind                 linkKind
	at, to               *place
	in                   *ir.Instr
	spoiled, copyChanged bool
}

func (l *link) key() linkKey {
	return linkKey{l.kind, l.at, l.to.place, l.in, l.spoiled != nil, l.copyChanged}
}

func (l *link) isReference() bool { return l.kind == refers }

// saysNothing reports whether a link adds nothing to what the paths and the other links say.
func (l *link) saysNothing() bool {
	switch {
	case l.at.isWild():
		return l.kind != refers || l.in.Op == ir.OpStore
	case l.kind == refers:
		return l.at.lends && l.to.parent == l.at.parent
	}
	isBetweenElements := l.kind == twin && !l.at.isSingle() && !l.at.isAnyShared()
	return l.at == l.to.place && !isBetweenElements
}

// memory is the links of one function.
type memory struct {
	links      []*link
	known      map[linkKey]*link
	linksAt    map[*place][]*link     // by the root of the cell
	linksTo    map[*place][]*link     // by the root of the target
	linksBy    map[*ir.Instr]int      // how many each instruction has made
	overwrites map[*place][]*ir.Instr // by root: the instructions that replace all that some place held
	movedAway  map[*place]bool        // roots of the frame
	distinctAt map[*place][]*link     // as linksAt, with one for all the instructions that make it, and no twins
	distinct   map[linkKey]*link
	carried    map[transferKey]int // how many of its source's links a transfer has dealt with
}

type transferKey struct {
	linkKey
	marks
}

// maxExactLinks bounds what one instruction adds. A move in a loop would otherwise carry each link to every depth.
const maxExactLinks = 128

func (f *function) addLink(l link) {
	if l.saysNothing() {
		return
	}
	l.to.marks &^= newborn // it may be read when that is over
	m := &f.memory
	if m.known[l.key()] == nil && m.linksBy[l.in] >= maxExactLinks {
		if l.kind == twin {
			return // a vague one could only mislead
		}
		l.at, l.to = l.at.widened(), ref{l.to.widened(), l.to.marks | doubtful}
	}

	if known := m.known[l.key()]; known != nil {
		if merged := known.to.merge(l.to.marks); merged != known.to.marks {
			known.to.marks, f.growing = merged, true
			m.addDistinct(l)
			clear(m.carried)
		}
		return
	}
	if m.known == nil {
		m.known, m.linksAt, m.linksTo = map[linkKey]*link{}, map[*place][]*link{}, map[*place][]*link{}
		m.linksBy, m.distinctAt, m.distinct = map[*ir.Instr]int{}, map[*place][]*link{}, map[linkKey]*link{}
	}
	m.addDistinct(l)
	m.linksBy[l.in]++
	m.known[l.key()] = &l
	m.links = append(m.links, &l)
	m.linksAt[l.at.root] = append(m.linksAt[l.at.root], &l)
	m.linksTo[l.to.root] = append(m.linksTo[l.to.root], &l)
	f.growing = true
}

func (m *memory) addDistinct(l link) {
	key := linkKey{kind: l.kind, at: l.at, to: l.to.place}
	if known := m.distinct[key]; known != nil {
		known.to.marks = known.to.merge(l.to.marks)
	} else if l.kind != twin {
		m.distinct[key] = &l
		m.distinctAt[l.at.root] = append(m.distinctAt[l.at.root], &l)
	}
}

// isPrivate reports whether a root is a parameter whose storage nothing else can refer to.
func (f *function) isPrivate(root *place) bool {
	if root.origin != fromParam || root.index >= len(f.Params) {
		return false
	}
	p := f.Params[root.index]
	return p.Role == ir.Owned || p.Role == ir.ResultSlot || p.ByValue
}

// isFloating reports whether a place belongs to something that may have other names outside the function.
func (f *function) isFloating(p *place) bool {
	return p.base != p.root || p.root.origin == fromParam && !f.isPrivate(p.root)
}

// isOfFrame reports whether a place ends when the function returns.
func (f *function) isOfFrame(p *place) bool {
	if p.base != p.root {
		return false
	}
	switch root := p.root; root.origin {
	case fromSlot, fromCatch:
		return true
	case fromObject:
		return !f.objectOf(root.object).isStatic
	}
	return f.isPrivate(p.root) && !f.isResult(p)
}

// endsWithCall is isOfFrame, for what a reference leads to. An argument that needs destroying is the caller's to end, or
// to keep. A handle is not among those, since the run time hears of its object's end wherever that is.
func (f *function) endsWithCall(p *place) bool {
	if p.root.origin == fromParam && f.isOfFrame(p) {
		param := f.Params[p.root.index]
		isCallers := param.ByValue && param.Role != ir.Owned && f.Lifecycle(param.Type).Drops
		return !isCallers || types.IsHandle(param.Type)
	}
	return f.isOfFrame(p)
}

func (f *function) isResult(p *place) bool {
	return p.base == p.root && p.root.origin == fromParam && f.Params[p.root.index].Role == ir.ResultSlot
}

// hasPast reports whether a place may hold something from before the function was called.
func (f *function) hasPast(p *place) bool {
	if p.root.origin == fromGlobal {
		return f.Func != f.Start || p.base != p.root
	}
	return p.root.origin == fromParam && !f.isResult(p)
}

// load adds what the pointer in a cell may refer to, as an instruction sees it.
func (f *function) load(result *refs, at ref, in *ir.Instr, captured *ir.Captured) {
	if at.held {
		at.place = at.parent
	}
	inherited := at.marks & (doubtful | guessed)
	target := step{kind: pointee, captured: captured}
	if f.hasPast(at.place) && !f.isOverwritten(at.place, nil, in) {
		f.addRef(result, ref{at.then(target), inherited})
	}
	if g := at.root.global; g != nil && f.Func == f.Start {
		f.loadInitial(result, g)
	}
	if h := f.holders[at.place]; h != nil && h.isWild {
		*result = f.orWild(*result)
	}
	f.loadLinks(result, at, in)
	for _, l := range f.linksAt[at.root] {
		if (l.kind == moved || l.kind == copied) && at.mayBeUnder(l.at) {
			if m, ok := f.visibility(l, at.place, in); ok {
				f.addRef(result, ref{partOf(at.place, l.at, l.to.place).then(target), inherited | m&doubtful})
			}
		}
	}
}

// loadInitial adds the globals whose addresses a global starts with.
func (f *function) loadInitial(result *refs, g *ir.Global) {
	for _, r := range g.Relocs {
		if other, ok := r.Value.(*ir.Global); ok && !other.Constant {
			root := f.common.global(other)
			f.addRefs(result, refs{{place: root}, {place: root.inside()}}, doubtful)
		}
	}
}

// loadLinks adds the pointers that the function or its callees have stored in a cell.
func (f *function) loadLinks(result *refs, at ref, in *ir.Instr) {
	for _, l := range f.linksAt[at.root] {
		if len(*result) > maxRefs {
			return
		}
		if l.kind != refers || !l.at.mayBe(at.place) {
			continue
		}
		if m, ok := f.visibility(l, at.place, in); ok {
			f.addRef(result, l.to.marked(m|at.marks&(doubtful|guessed)))
		}
	}
}

// partOf returns the place that is to another what p is to a whole that it may lie in.
func partOf(p, whole, other *place) *place {
	if whole.isVague() || !p.isUnder(whole) {
		return other.inside()
	}
	return p.rebase(whole, other)
}

// visibility reports whether a link may still hold when an instruction reads a place, and how surely.
// A nil instruction stands for any.
func (f *function) visibility(l *link, read *place, in *ir.Instr) (m marks, ok bool) {
	if l.at.isVague() || read.isVague() {
		m |= doubtful
	}
	if in == nil {
		return m | older, true
	}
	if !l.at.isSingle() || !f.graph.dominates(l.in, in) {
		m |= older
	}
	if f.isOverwritten(read, l.in, in) {
		return m, false
	}
	if f.isOverwritten(read, l.in, nil) && !f.graph.dominates(l.in, in) {
		m |= doubtful
	}
	return m, true
}

// isOverwritten reports whether a place is surely replaced after one instruction and before another.
// Nil stands for the function's start, and for any later point.
func (f *function) isOverwritten(p *place, after, before *ir.Instr) bool {
	if after == nil && before == nil {
		return false
	}
	candidates := f.overwrites[p.root]
	const latest = 16 // enough for a variable's own history, and keeps long functions linear
	return slices.ContainsFunc(candidates[max(0, len(candidates)-latest):], func(in *ir.Instr) bool {
		follows := after == nil || f.graph.dominates(after, in)
		precedes := before == nil || f.graph.dominates(in, before)
		return follows && precedes && f.effectsOf(in).replaces(p)
	})
}

// isOverwrittenAtExit reports whether a place is surely replaced between an instruction and every return.
func (f *function) isOverwrittenAtExit(p *place, after *ir.Instr) bool {
	isSpared := func(exit *ir.Instr) bool { return !f.isOverwritten(p, after, exit) }
	return len(f.graph.returns) > 0 && !slices.ContainsFunc(f.graph.returns, isSpared)
}

// transfer notes that a value has gone from l.to to l.at, and with it the pointers that it holds.
func (f *function) transfer(l link) {
	from := l.to.place
	if l.kind == twin {
		f.addLink(l)
		return
	}
	if from.root != l.at.root {
		// A link that went stale before the move is found at its old place.
		f.read(l.in, from)
		f.read(l.in, from.inside())
	}
	carrier := l
	if f.linksBy[l.in] >= maxExactLinks { // what it carries will be vague, so one transfer can stand for many
		carrier.at, carrier.to = l.at.widened(), ref{from.widened(), doubtful}
	}
	for _, held := range f.uncarried(carrier) {
		f.carry(carrier, held)
	}
	if f.hasPast(from) || from.isWild() && l.kind == moved {
		f.addLink(l)
	}
	if l.kind != moved {
		return
	}
	effects := f.noting(l.in)
	effects.moves = append(effects.moves, move{from, l.at})
	if from == from.root {
		mark(&f.movedAway, from)
	}
	// What a copy was made from, and what a container owns, go on under the new name.
	for _, incoming := range f.linksTo[from.root] {
		if follows(incoming, from) && !incoming.at.isUnder(from) {
			again := *incoming
			again.to.place, again.in = incoming.to.rebase(from, l.at), l.in
			if from.isCounted() {
				again.to.marks |= doubtful // it may have been another shared object's
			}
			isEcho := again.kind == twin && again.isAmongElements() // of an earlier round of a loop
			if !isEcho {
				f.addLink(again)
			}
		}
	}
}

// uncarried returns the links at the source of a transfer that no earlier round of a loop has carried.
func (f *function) uncarried(transfer link) []*link {
	held, key := f.linksAt[transfer.to.root], transferKey{transfer.key(), transfer.to.marks}
	done := f.carried[key]
	if len(held) > freeSteps {
		if f.carried == nil {
			f.carried = map[transferKey]int{}
		}
		f.carried[key] = len(held)
	}
	return held[done:]
}

// follows reports whether a link's target goes along, unharmed, when a value is moved.
func follows(l *link, from *place) bool {
	if !l.to.isUnder(from) {
		return false
	}
	isTracked := l.at.isLender()
	return l.kind == twin || isTracked || l.kind == refers && !l.to.isInline(from)
}

// carry repeats, at the destination of a transfer, a link that its source has.
func (f *function) carry(transfer link, held *link) {
	from := transfer.to.place
	again := *held
	again.in = transfer.in
	isPart := held.at.mayBeUnder(from)
	switch {
	case held.kind == twin && transfer.kind != moved:
		return
	case isPart:
		again.at = partOf(held.at, from, transfer.at)
	case held.kind != refers && from.mayBeUnder(held.at):
		again.at, again.to.place = transfer.at, partOf(from, held.at, held.to.place)
	default:
		return
	}
	m, ok := f.visibility(held, held.at, transfer.in)
	if !ok {
		return
	}
	again.to = again.to.marked(m | transfer.to.marks&doubtful)
	replacesOriginal := from != transfer.at && held.to.place != transfer.at && held.to.isUnder(transfer.at)
	if held.kind == twin && replacesOriginal {
		again.to.marks |= departed
	}
	if held.kind == moved {
		again.kind = transfer.kind
	}
	if transfer.kind == moved && follows(held, from) {
		again.to.place = held.to.rebase(from, transfer.at)
	}
	pointsIntoItself := held.kind == refers && held.to.isUnder(from) && held.to.isInline(from)
	if transfer.kind == moved && pointsIntoItself && from != transfer.at {
		again.spoiled = &event{change: movedOut, place: from, in: transfer.in, pos: transfer.pos}
	}
	if held.kind == refers && transfer.in.Op != ir.OpHandOver {
		again.pos = transfer.pos
	}
	f.addLink(again)
}

func mark[K comparable](set *map[K]bool, key K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[key] = true
}
