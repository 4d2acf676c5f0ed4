package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// Tracking adjusts only the references of the thread that moves an object. So a reference that is kept while another
// thread may move or end its object is a conflict too, even if every use of it holds a lock. Another thread can do so
// without a race only once this one has launched it or let go of a lock, so only those points are looked at.

// isBarrier reports whether an instruction is, or contains, such a point.
func (r *racer) isBarrier(in *ir.Instr) bool {
	if isLaunch(in) || isLocking(roleOf(in)) {
		return true
	}
	return slices.ContainsFunc(r.footprintsOf(in), func(p *footprint) bool { return p.isBarrier })
}

// checkHolds notes the references that outlast a barrier. Made is what the barrier itself accesses.
func (r *racer) checkHolds(in *ir.Instr, before, after *threadState, made []touch) {
	during := after.clone()
	during.held = slices.DeleteFunc(during.held, func(h heldLock) bool { return h.taken == in })
	during.running = before.running
	if slices.ContainsFunc(r.footprintsOf(in), (*footprint).mayUnlock) {
		during.held = nil
	}
	var foreign accessSet
	for _, a := range made {
		if a.isForeign && a.manner == replacing {
			foreign.add(a)
		}
	}
	r.eachHold(in, func(kept refs, a touch) {
		for _, at := range r.following(kept) {
			a.place, a.round = at.place, r.roundOf(at, in)
			held := r.underLocks(a, during, nil)
			r.note(held, during)
			if len(foreign.all) > 0 {
				r.meetingOf(runKey{in: in}, foreign).second.add(held)
			}
		}
	})
	r.checkLeftBehind(in, before, after)
}

// mayUnlock reports whether a function lets go of a lock of its caller's for a while, as a wait does.
func (p *footprint) mayUnlock() bool {
	return len(p.gives) == 0 && slices.ContainsFunc(p.accesses.all, func(a touch) bool { return a.isUnlocked })
}

// eachHold visits the references that will be used after an instruction.
func (r *racer) eachHold(in *ir.Instr, visit func(refs, touch)) {
	hold := touch{touchKey: touchKey{manner: keeping}, pos: in.Pos}
	for _, v := range r.byOrder {
		if !v.isCell && r.isLiveAfter(&v.lifespan, in) {
			visit(r.heldBy(v, in), hold)
		}
	}
	for _, l := range r.links {
		isName := r.trackable[l.at] || r.isOfFrame(l.at)
		if l.kind != refers || !isName || !r.graph.following(l.in, everywhere).has(r.graph.position(in)) {
			continue
		}
		if _, isHeld := r.visibility(l, l.at, in); isHeld && r.isLiveAfter(r.cellLifespan(l.at), in) {
			visit(refs{l.to}, hold)
		}
	}
}

func (r *racer) heldBy(v *variable, in *ir.Instr) refs {
	if h := r.holders[v.storage]; h != nil && h.isWild {
		return r.orWild(r.valueAfter(v, in))
	}
	return r.valueAfter(v, in)
}

// checkLeftBehind deals with one of many Mutexes, whose data is taken to be guarded while any of them is held. A
// reference into it that outlasts the lock counts as an access without one.
func (r *racer) checkLeftBehind(in *ir.Instr, before, after *threadState) {
	for _, h := range before.held {
		isReleased := !slices.ContainsFunc(after.held, func(still heldLock) bool { return still.taken == h.taken })
		if _, isOne := r.lockGuard(h.places, h.fallbacks, false); isOne || !isReleased {
			continue
		}
		for _, v := range r.byOrder {
			isSetInside := slices.ContainsFunc(v.stores, func(store *ir.Instr) bool { return r.graph.dominates(h.taken, store) })
			if v.isCell || !isSetInside || !r.isLiveAfter(&v.lifespan, in) {
				continue
			}
			for _, at := range r.valueAfter(v, in) {
				if r.isGuardedData(at.place, h) {
					r.note(touch{touchKey: touchKey{place: at.place, manner: replacing}, pos: v.stores[0].Pos}, after)
				}
			}
		}
	}
}

func (r *racer) isGuardedData(p *place, h heldLock) bool {
	return slices.ContainsFunc(h.fallbacks, func(lock ref) bool {
		class := r.members[lock.step].Record
		return class != nil && class.Role == types.Guarded && p != lock.parent && p.isUnder(lock.parent)
	})
}
