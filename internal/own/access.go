package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// This file lists what each instruction reads and writes, for the search for races.

// touch is an access to memory, by this thread or by one that it launches.
type touch struct {
	touchKey
	guards []guard
	after  []*place   // the threads that these held have been joined by then
	round  *node      // it lies in the item of one round of the loop that starts here
	pos    source.Pos // in the user's code, once that is known
	launch source.Pos // of the thread, if it is foreign
}

type touchKey struct {
	*place
	manner
	isForeign  bool // another thread makes it
	isOnMain   bool // only the first thread would make it
	isUnlocked bool // a lock of the caller's has been given back
	isCs       bool // a function of C's makes it
	isAsked    bool // the user's code leads to it, and not just glue
}

type manner uint8

const (
	reading   manner = iota
	writing          // in place
	replacing        // moves or ends the value, with all that it owns
	keeping          // a reference to it is kept, at a point where another thread may act
)

// accessSet only grows. It leaves out an access that is like another, but better protected.
type accessSet struct {
	all   []touch
	index map[touchKey][]int
}

// maxExactAccesses bounds a set. Past it, places get vague.
const maxExactAccesses = 4096

func (s *accessSet) add(a touch) {
	if len(s.all) >= maxExactAccesses && s.index[a.touchKey] == nil {
		a.place = a.widened()
	}
	for _, i := range s.index[a.touchKey] {
		if known := s.all[i]; isSubset(known.guards, a.guards) && isSubset(known.after, a.after) {
			return
		}
	}
	if s.index == nil {
		s.index = map[touchKey][]int{}
	}
	s.index[a.touchKey] = append(s.index[a.touchKey], len(s.all))
	s.all = append(s.all, a)
}

func (s *accessSet) addAll(other accessSet) {
	for _, a := range other.all {
		s.add(a)
	}
}

func isSubset[T comparable](part, whole []T) bool {
	return !slices.ContainsFunc(part, func(x T) bool { return !slices.Contains(whole, x) })
}

func scalarStep(s ir.Scalar) step {
	return step{kind: field, name: s.Field.Name, declared: s.Field.Span.Start}
}

// collector gathers the accesses of one instruction.
type collector struct {
	*racer
	in    *ir.Instr
	state *threadState
	found []touch
}

func (r *racer) accessesOf(in *ir.Instr, state *threadState) []touch {
	c := &collector{racer: r, in: in, state: state}
	switch in.Op {
	case ir.OpLoad, ir.OpStore:
		c.collectScalar()
	case ir.OpAtomic: // which conflicts only with what is not
		if len(in.Args) > 0 {
			c.direct(in.Args[0], reading, nil)
		}
	case ir.OpZero:
		c.direct(in.Args[0], writing, nil)
	case ir.OpCopy, ir.OpClone:
		c.direct(in.Args[0], writing, nil)
		c.direct(in.Args[1], reading, nil)
		if len(in.Args) > 2 && in.Op == ir.OpClone {
			c.collectGlue(in.Args[2].(*ir.Func), r.newCall(in, nil, in.Args[:2]))
		}
	case ir.OpCall, ir.OpDispatch:
		c.collectCall()
	case ir.OpDrop, ir.OpVacate, ir.OpMoved, ir.OpEnded, ir.OpExpire:
		c.collectEnd()
	}
	return c.found
}

func (c *collector) collectScalar() {
	if c.in.Type == nil || c.variables[c.in.Args[0]] != nil {
		return
	}
	how := reading
	if c.in.Op == ir.OpStore {
		how = writing
	}
	var last *step
	if scalar, isField := c.in.Aux.(ir.Scalar); isField {
		last = new(scalarStep(scalar))
	} else if types.IsInteger(c.in.Type) && c.size(c.in.Type) > 1 && c.isStorageItself(c.in.Args[0]) {
		last = &step{kind: field, name: "(number)"} // a table's index shares its place with the entries
	}
	c.direct(c.in.Args[0], how, last)
}

// isStorageItself reports whether an address is that of a whole element, in the code of its container.
func (c *collector) isStorageItself(address ir.Value) bool {
	in, _ := address.(*ir.Instr)
	if in != nil && in.Op == ir.OpOffset && in.Aux == nil {
		return c.isStorageItself(in.Args[0])
	}
	if v := c.variables[loadedFrom(address)]; v != nil && len(v.stores) == 1 && c.Library {
		return c.isStorageItself(v.stores[0].Args[1])
	}
	return in != nil && in.LoadsElements()
}

// direct adds an access that the instruction itself makes, at an address or one step on.
func (c *collector) direct(address ir.Value, how manner, last *step) {
	at := c.refsOf(address)
	if last != nil {
		at = c.stepRefs(at, *last)
	}
	c.addAt(at, touch{touchKey: touchKey{manner: how}, pos: c.in.Pos}, address)
}

// addAt adds an access at each of some places. Through is the operand that leads to them, or nil.
func (c *collector) addAt(places refs, a touch, through ir.Value) {
	for _, at := range c.following(places) {
		if at.has(newborn) && !a.isForeign {
			continue
		}
		a.place, a.round, a.isAsked = at.place, c.roundOf(at, c.in), a.isAsked || c.isUsers()
		c.found = append(c.found, c.underLocks(a, c.state, through))
	}
}

// following returns the places that an access may reach. A tracked reference goes wherever its object is moved.
func (r *racer) following(set refs) refs {
	if !set.hasWild() && !slices.ContainsFunc(set, func(x ref) bool { return x.has(guessed) }) || len(set) > maxRefs {
		return set
	}
	exact := slices.DeleteFunc(slices.Clone(set), func(x ref) bool { return x.isWild() || x.has(guessed) })
	if !set.hasWild() {
		return exact
	}
	r.graph.each(func(in *ir.Instr) {
		for _, move := range r.effectsOf(in).moves {
			for _, x := range exact {
				if x.mayBeUnder(move.from) && !move.to.isWild() {
					r.addRef(&exact, ref{place: partOf(x.place, move.from, move.to)})
				}
			}
		}
	})
	return exact
}

func (c *collector) collectEnd() {
	if c.hasBeenMovedAway() {
		return
	}
	for _, e := range c.effectsOf(c.in).events {
		isReplacement := e.change >= shifted && e.change <= expired
		if !e.direct || !isReplacement || e.isWild() || e.local {
			continue
		}
		// What holds a thread joins it before anything else of it ends.
		if e.typ == nil || !e.runsDestructor() || !c.Lifecycle(e.typ).Joins {
			c.addAt(c.marksOf(e.place), touch{touchKey: touchKey{manner: replacing}, pos: c.in.Pos}, firstOf(c.in.Args))
		}
	}
	if c.in.Op == ir.OpMoved {
		c.direct(c.in.Args[0], writing, nil)
	}
	if glue, through := c.destructorOf(c.in); glue != nil {
		c.collectGlue(glue, through)
	}
}

// destructorOf returns the glue that an instruction may destroy something with, and that as a call.
func (r *racer) destructorOf(in *ir.Instr) (*ir.Func, *call) {
	o, _ := in.Aux.(*ir.Object)
	switch {
	case in.Op == ir.OpDrop && len(in.Args) > 1:
		return in.Args[1].(*ir.Func), r.newCall(in, nil, in.Args[:1])
	case (in.Op == ir.OpEnded || in.Op == ir.OpExpire) && o.Drop != nil && len(r.effectsOf(in).events) > 0:
		return o.Drop, &call{function: r.function, in: in, args: []refs{{{place: r.objectOf(o).root}}}}
	}
	return nil, nil
}

// hasBeenMovedAway reports whether the end of a move parameter, or of an object that is made once, surely finds it gone.
func (c *collector) hasBeenMovedAway() bool {
	var whole *place
	switch o, _ := c.in.Aux.(*ir.Object); {
	case c.in.Op == ir.OpExpire && !o.InLoop:
		whole = c.objectOf(o).root
	case c.in.Op == ir.OpDrop && c.in.Aux == ir.Expired:
		whole = c.refsOf(c.in.Args[0]).only()
	}
	if whole == nil || whole != whole.root || whole.origin == fromSlot {
		return false
	}
	return slices.ContainsFunc(c.index.eventsAt[whole], func(e *event) bool {
		isWholeMove := e.in.Op == ir.OpMoved && c.refsOf(e.in.Args[1]).only() == whole
		return isWholeMove && c.graph.dominates(e.in, c.in) && !c.isOverwritten(whole, e.in, nil)
	})
}

// marksOf returns a place of an event as the instruction's operand refers to it.
func (c *collector) marksOf(p *place) refs {
	for _, arg := range c.in.Args {
		if set := c.refsOf(arg); set.index(p) >= 0 {
			return refs{set[set.index(p)]}
		}
	}
	return refs{{place: p}}
}

func (c *collector) collectGlue(glue *ir.Func, through *call) {
	callee := c.functions[glue]
	if callee == nil {
		return
	}
	for _, a := range c.footprints[callee].accesses.all {
		// The end of the value covers what it owns. Its own __del__ runs while its threads still do.
		isOwnPart := glue.Role == ir.RoleDrop && a.base == c.common.param(0)
		if !isOwnPart || a.isAsked && !a.hasStep(a.base, elements, within) {
			c.inherit(a, through)
		}
	}
}

func (c *collector) collectCall() {
	callee, _ := c.in.Args[0].(*ir.Func)
	role := roleOf(c.in)
	switch {
	case isLocking(role):
		c.direct(c.in.Args[1], reading, nil)
	case role == ir.RoleJoin:
		c.direct(c.in.Args[1], writing, nil)
	case role == ir.RoleBytes || callee != nil && callee.Linkage == ir.Extern:
		c.collectC(callee)
	}
	for _, footprint := range c.footprintsOf(c.in) {
		for _, a := range footprint.accesses.all {
			a.isOnMain = a.isOnMain || role == ir.RoleMainThread
			if a, isMade := c.asCalled(a, c.in); isMade {
				c.inherit(a, c.callAt(c.in))
			}
		}
	}
	c.collectStep(callee)
}

// collectC takes it that C writes through any pointer that is not const, atomic or text.
func (c *collector) collectC(callee *ir.Func) {
	for i, arg := range c.in.Args[1:] {
		how := reading
		if i < len(callee.Params) {
			if p, isPointer := callee.Params[i].Type.(types.Pointer); isPointer && !p.Const && !p.Atomic && p.Elem != types.Char {
				how = writing
			}
		}
		c.addAt(c.refsOf(arg), touch{touchKey: touchKey{manner: how, isCs: true}, pos: c.in.Pos}, arg)
	}
}

// collectStep notes that stepping an Iterator changes its generator, which other handles may lead to.
func (c *collector) collectStep(callee *ir.Func) {
	isStep := callee != nil && callee.Generator != nil && c.in.Args[2] == ir.Value(ir.Const{Of: ir.I32, Bits: uint64(ir.Step)})
	if _, isWalked := c.in.Aux.(*ir.Walk); !isStep || isWalked {
		return
	}
	record := callee.Params[0].Type.(*types.Record)
	state := step{kind: field, name: "(generator)", declared: record.Span.Start}
	c.members[state] = ir.Member{Field: &types.Field{}, Record: record}
	c.addAt(refs{{place: c.common.counted.then(state)}}, touch{touchKey: touchKey{manner: writing}}, nil)
}

// asCalled returns an access of a callee as a call makes it. A thread has its own thread-local globals, and its job.
func (r *racer) asCalled(a touch, in *ir.Instr) (touch, bool) {
	if !isLaunch(in) {
		return a, true
	}
	isPrivate := a.root.global != nil && a.root.global.ThreadLocal || r.isInJob(a.place, in)
	a.guards = slices.DeleteFunc(slices.Clone(a.guards), guard.isThreadLocal)
	a.isForeign, a.isUnlocked, a.after = true, false, nil
	return a, !isPrivate && !a.isOnMain
}

// inherit adds an access of a callee's.
func (c *collector) inherit(a touch, through *call) {
	var operand ir.Value
	if a.base == a.root {
		operand = through.operandFor(a.place)
	}
	c.addAt(through.translate(a.place), c.inCallersTerms(a, through), operand)
}

// isInJob reports whether a place lies in the job of a launch, or in the outcome that its first field points to.
func (r *racer) isInJob(p *place, launch *ir.Instr) bool {
	job := launch.Args[0].(*ir.Func).Params[0].Type.(*types.Record)
	outcome := r.common.param(0).then(stepTo(ir.MemberOf(job, job.Fields[0])))
	return p.base == r.common.param(0) || p.base.parent == outcome
}

// inCallersTerms translates all of an access but its place.
func (r *racer) inCallersTerms(a touch, c *call) touch {
	a.pos, a.round = c.blame(a.pos), nil
	if a.isForeign {
		a.launch = c.blame(a.launch)
	}
	a.guards, a.after = r.translateGuards(a.guards, c), r.translateJoined(a.after, c)
	return a
}

func (r *racer) translateAll(into *accessSet, c *call, accesses accessSet) {
	for _, a := range accesses.all {
		own := r.inCallersTerms(a, c)
		for _, at := range r.following(c.translate(a.place)) {
			own.place = at.place
			into.add(own)
		}
	}
}

// forCallers returns an access as the callers can see it, if they can.
func (r *racer) forCallers(a touch) (touch, bool) {
	isCs := a.root.global != nil && a.root.global.Linkage == ir.Extern && a.base != a.root
	if !r.isSeenOutside(a.place) || isCs {
		return a, false
	}
	a.guards = slices.DeleteFunc(slices.Clone(a.guards), func(g guard) bool { return g.lock != nil && !r.isSeenOutside(g.lock) })
	for i, g := range a.guards {
		if g.fallback != nil && !r.isSeenOutside(g.fallback) {
			a.guards[i].fallback = nil
		}
	}
	a.after = slices.DeleteFunc(slices.Clone(a.after), func(p *place) bool { return !r.isSeenOutside(p) })
	a.round = nil
	return a, true
}

func (r *racer) isSeenOutside(p *place) bool {
	return !r.isOfFrame(p) && p.root.origin != fromHeap && p.root.origin != fromCatch
}

// isGuardedInside reports whether the function guards an access to a global of the library's by its own means.
func (r *racer) isGuardedInside(a touch) bool {
	g := a.root.global
	return r.Role == ir.RoleSynchronized && g != nil && !a.isCounted() && !r.isUsersPosition(g.Pos)
}

// collapsed turns what a synchronized method does to its object into a read, which conflicts only with the object's end.
func (r *racer) collapsed(a touch) touch {
	self := slices.IndexFunc(r.Params, isReceiver)
	if r.Role != ir.RoleSynchronized || self < 0 || a.base != r.common.param(self) {
		return a
	}
	return touch{touchKey: touchKey{place: a.root}, pos: a.pos}
}

// isRace reports whether two accesses that may overlap in time must not.
func (r *racer) isRace(x, y touch) bool {
	if x.manner == keeping {
		x, y = y, x
	}
	switch {
	case !x.isForeign && !y.isForeign, shareGuard(x.guards, y.guards):
		return false
	case y.manner == keeping:
		return x.manner == replacing && y.mayBeUnder(x.place) && y.place != r.common.counted
	case x.manner == reading && y.manner == reading:
		return false
	}
	return x.isWild() || y.isWild() || x.covers(y.place) || y.covers(x.place) || r.areOverlaid(x.place, y.place)
}

// covers reports whether an access may reach a place.
func (a touch) covers(p *place) bool {
	if !p.mayBeUnder(a.place) {
		return false
	}
	return a.manner == replacing || a.isVague() || p.isVague() || p.isInline(a.place)
}

// areOverlaid reports whether two paths part at the members of a union, or at two views of the same bytes.
func (r *racer) areOverlaid(p, q *place) bool {
	if p.base != q.base {
		return false
	}
	owner := commonOwner(p, q)
	first, second := r.members[p.childToward(owner).step].Record, r.members[q.childToward(owner).step].Record
	if owner == p || owner == q || first == nil || second == nil || owner == r.common.counted {
		return false
	}
	isView := func(t *types.Record) bool { return t.Kind == types.Struct || t.Kind == types.Union }
	areUnrelated := first.Span != second.Span && !first.Inherits(second) && !second.Inherits(first)
	return first.Kind == types.Union || areUnrelated && isView(first) && isView(second)
}
