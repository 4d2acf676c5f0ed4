package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file follows locks. Two accesses do not race if they surely hold one lock. That is known in two ways: the lock
// is one object, such as a global; or each access holds the lock that is a given field of the very object that it
// touches, whichever that is.

// guard is a reason why an access cannot race with another that has it too.
type guard struct {
	lock     *place // one object; or else
	id       any    // what stays the same for every caller
	fallback *place // the lock, if there turns out to be no object at that place
	isShared bool   // other readers may hold it too
}

func (g guard) isLock() bool {
	_, isRound := g.id.(*node)
	return !isRound
}

func (g guard) isThreadLocal() bool {
	return g.lock != nil && g.lock.root.global != nil && g.lock.root.global.ThreadLocal
}

func shareGuard(some, others []guard) bool {
	for _, g := range some {
		for _, h := range others {
			if g.lock == h.lock && g.id == h.id && (!g.isShared || !h.isShared) {
				return true
			}
		}
	}
	return false
}

func (a touch) guardedBy(g guard) touch {
	if !slices.Contains(a.guards, g) {
		a.guards = append(slices.Clip(a.guards), g)
	}
	return a
}

// heldLock is a lock that is surely held, and is one of some.
type heldLock struct {
	places    refs
	fallbacks refs
	isShared  bool
	taken     *ir.Instr
	anchor    anchor // the object that it lies in, if a variable names that
}

func (h heldLock) isOwnOf(f *function) bool {
	return slices.ContainsFunc(slices.Concat(h.places, h.fallbacks), func(r ref) bool { return f.isOfFrame(r.place) })
}

func (h heldLock) mayBe(p *place) bool {
	return slices.ContainsFunc(slices.Concat(h.places, h.fallbacks), func(r ref) bool { return r.mayBe(p) })
}

// anchor identifies an object by the variable that leads to it, and by the handle on the way if there is one.
type anchor struct {
	variable ir.Value
	handle   *types.Field
}

// anchorOf returns the object that an address lies in. With isOwned, it may also lie in that object's containers.
func (r *racer) anchorOf(address ir.Value, isOwned bool) (found anchor) {
	isInHandle := false
	for range 4 * maxDepth {
		in, isInstr := address.(*ir.Instr)
		if !isInstr {
			found.variable = address
			return found
		}
		member, _ := in.Aux.(ir.Member)
		v := r.variables[loadedFrom(in)]
		switch {
		case in.Op == ir.OpOffset && isInHandle && member.Field != nil && !member.Storage:
			if found.handle != nil {
				return anchor{}
			}
			found.handle, address = member.Field, in.Args[0]
		case in.Op == ir.OpOffset, in.Op == ir.OpSole:
			address = in.Args[0]
		case in.Aux == ir.Aliased{} && !isInHandle:
			isInHandle, address = true, in.Args[0]
		case v != nil && nameOf(v.storage) == "" && v.soleValue() != nil:
			address = v.soleValue()
		case v != nil:
			found.variable = v.storage
			return found
		case isOwned && !isInHandle && r.source(in) != address:
			address = in.Args[len(in.Args)-1]
			if in.Op == ir.OpCall {
				address = in.Args[1]
			}
		default:
			return anchor{}
		}
	}
	return anchor{}
}

// soleValue returns the one value, apart from null, that is stored in a variable; or nil.
func (v *variable) soleValue() (value ir.Value) {
	for _, store := range v.stores {
		if store.Args[1] == ir.Value(null) {
			continue
		}
		if value != nil {
			return nil
		}
		value = store.Args[1]
	}
	return value
}

// isOneObject reports whether a place stands for just one object at a time. An array's elements share a place.
func (r *racer) isOneObject(p *place) bool {
	isArray := func(t types.Type) bool { _, ok := t.(types.Array); return ok }
	for q := p; q != p.root; q = q.parent {
		if m, isKnown := r.members[q.step]; isKnown && q.kind == field && isArray(m.Field.Type) {
			return false
		}
	}
	isOfMany := p.root.origin == fromHeap || p.root.origin == wild || p.root.origin == fromCatch
	return p.isSingle() && !isOfMany && !isArray(r.typeOfRoot(p.root))
}

// soleObject returns the one object that some references lead to, or nil.
func (r *racer) soleObject(set refs) *place {
	p := set.only()
	if p == nil || !r.isOneObject(p) {
		return nil
	}
	if isOfEarlierRound := set[set.index(p)].has(older) && p.root.object != nil && p.root.object.InLoop; isOfEarlierRound {
		return nil
	}
	return p
}

// lockGuard returns the guard of a lock, if that is one object.
func (r *racer) lockGuard(places, fallbacks refs, isShared bool) (guard, bool) {
	if len(places) == 0 {
		places, fallbacks = fallbacks, nil
	}
	g := guard{lock: r.soleObject(places), isShared: isShared}
	if g.lock != nil && r.isFloating(g.lock) {
		g.fallback = r.soleObject(fallbacks)
	}
	return g, g.lock != nil
}

func (r *racer) translateGuards(guards []guard, c *call) (own []guard) {
	for _, g := range guards {
		isKept := true
		if g.lock != nil {
			var fallbacks refs
			if g.fallback != nil {
				fallbacks = c.translate(g.fallback)
			}
			g, isKept = r.lockGuard(c.translate(g.lock), fallbacks, g.isShared)
		}
		if isKept && !slices.Contains(own, g) {
			own = append(own, g)
		}
	}
	return own
}

// pinnedLock is a lock as one function knows it.
type pinnedLock struct {
	*function
	*place
}

// withLocksPinned makes sure that two accesses which share a lock here still do for the callers.
func (r *racer) withLocksPinned(a touch) touch {
	for _, g := range a.guards {
		if g.lock != nil {
			a = a.guardedBy(guard{id: pinnedLock{r.function, g.lock}, isShared: g.isShared})
		}
	}
	return a
}

func (r *racer) hasFloatingLock(a touch) bool {
	return slices.ContainsFunc(a.guards, func(g guard) bool { return g.lock != nil && r.isFloating(g.lock) })
}

// underLocks gives an access the guards of the locks that are held. Through is the operand that leads to it, or nil.
func (r *racer) underLocks(a touch, state *threadState, through ir.Value) touch {
	if a.isForeign {
		return a
	}
	if !a.isUnlocked {
		for _, h := range state.held {
			if g, isOne := r.lockGuard(h.places, h.fallbacks, h.isShared); isOne {
				a = a.guardedBy(g)
			}
			isSameObject := through != nil && h.anchor.variable != nil && h.anchor == r.anchorOf(through, true)
			a = r.underOwnLock(a, h, isSameObject)
		}
	}
	a.isUnlocked = a.isUnlocked || len(state.givenBack) > 0
	return a
}

// underOwnLock adds the guard of a lock that lies in the same object as an access.
func (r *racer) underOwnLock(a touch, h heldLock, isSameObject bool) touch {
	locks := h.fallbacks
	if len(locks) == 0 {
		locks = h.places
	}
	for _, lock := range locks {
		if lock.base != a.base || lock.isWild() {
			continue
		}
		owner := commonOwner(lock.place, a.place)
		class := r.members[lock.childToward(owner).step].Record
		isOwnData := class != nil && class.Role == types.Guarded
		isSure := isSameObject || isOwnData || r.soleObject(locks) != nil
		if isSure && owner != lock.place && lock.isInline(owner) && !r.passesAnother(a.place, owner, class) {
			a = a.guardedBy(guard{id: lock.rebase(owner, r.common.fresh), isShared: h.isShared})
		}
	}
	return a
}

// passesAnother reports whether a path below an object goes through a second one of its class, which has its own lock.
func (r *racer) passesAnother(p, owner *place, class *types.Record) bool {
	for ; class != nil && p != owner && p.parent != owner; p = p.parent {
		if inner := r.members[p.step].Record; inner != nil && inner.Span == class.Span && class.Role != types.Guarded {
			return true
		}
	}
	return false
}

// isLocking reports whether a function of some role takes a lock or gives one back.
func isLocking(role ir.FuncRole) bool {
	return role == ir.RoleLock || role == ir.RoleReadLock || role == ir.RoleUnlock
}

// followLocks notes the locks that an instruction takes and gives back.
func (r *racer) followLocks(in *ir.Instr, state *threadState, hasRaised bool) {
	switch role := roleOf(in); role {
	case ir.RoleLock, ir.RoleReadLock:
		h := heldLock{places: r.refsOf(in.Args[2]), fallbacks: r.refsOf(in.Args[1]), isShared: role == ir.RoleReadLock}
		r.take(h, in, in.Args[1], state)
	case ir.RoleUnlock:
		r.giveBack(r.refsOf(in.Args[1]), state)
	}
	if glue, through := r.destructorOf(in); r.functions[glue] != nil {
		for _, p := range r.footprints[r.functions[glue]].gives {
			r.giveBack(through.translate(p), state)
		}
	}
	footprints := r.footprintsOf(in)
	for _, callee := range footprints {
		gives := callee.gives
		if hasRaised {
			gives = callee.givesOnRaise
		}
		for _, p := range gives {
			r.giveBack(r.callAt(in).translate(p), state)
		}
	}
	if len(footprints) == 1 && !hasRaised && !runsLater(in) {
		for _, h := range footprints[0].takes {
			c := r.callAt(in)
			operand := c.operandFor(slices.Concat(h.fallbacks, h.places)[0].place)
			r.take(heldLock{places: c.translateRefs(h.places), fallbacks: c.translateRefs(h.fallbacks), isShared: h.isShared}, in, operand, state)
		}
	}
	if rebinds := in.Op == ir.OpStore || in.Op == ir.OpCopy || in.Op == ir.OpZero; rebinds {
		for i, h := range state.held {
			if h.anchor.variable == in.Args[0] && in.Aux == nil {
				state.held[i].anchor = anchor{}
			}
		}
	}
}

func (c *call) translateRefs(set refs) (own refs) {
	for _, r := range set {
		c.addRefs(&own, c.translate(r.place), r.marks)
	}
	return own
}

func (r *racer) take(h heldLock, in *ir.Instr, operand ir.Value, state *threadState) {
	if i := slices.IndexFunc(state.givenBack, h.mayBe); i >= 0 { // the caller's, after a wait
		state.givenBack = slices.Delete(state.givenBack, i, i+1)
		return
	}
	if len(h.places)+len(h.fallbacks) > 0 {
		h.taken, h.anchor = in, r.anchorOf(operand, false)
		state.held = append(state.held, h)
	}
}

// giveBack forgets the lock that an operand leads to. One that is not held here is the caller's.
func (r *racer) giveBack(lock refs, state *threadState) {
	mayBeIt := func(h heldLock) bool {
		return slices.ContainsFunc(lock, func(x ref) bool { return !x.isWild() && h.mayBe(x.place) })
	}
	for i, h := range slices.Backward(state.held) {
		if mayBeIt(h) {
			state.held = slices.Delete(state.held, i, i+1)
			return
		}
	}
	for _, x := range lock {
		if !x.isWild() && r.isSeenOutside(x.place) && !slices.Contains(state.givenBack, x.place) {
			state.givenBack = append(state.givenBack, x.place)
		}
	}
}
