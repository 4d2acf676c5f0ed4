package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// checkAllocator follows a container's reference to its allocator. The elements lie in that one's storage, so they
// end when it is reset or destroyed, and destroying the container gives them back to it.
func (f *function) checkAllocator(l *link) {
	container := l.at.parent
	storage := container.then(step{kind: elements})
	whileHeld := f.whileHeld(l)
	for _, e := range f.eventsNear(l.to.place, f.graph.following(l.in, everywhere)) {
		endsAllocator := e.change == ended || e.change == expired || e.change == overwritten
		isReset := e.change == reset && e.isUnder(l.to.place)
		isEnded := endsAllocator && !e.isWild() && l.to.isUnder(e.place) && l.to.isHitBy(e) && !container.isUnder(e.place)
		if !isReset && !isEnded || f.search(l.in, whileHeld, func(in *ir.Instr) bool { return in == e.in }) == nil {
			continue
		}
		use := f.search(e.in, whileHeld, func(in *ir.Instr) bool {
			effects := &f.effects[in.ID]
			isRead := func(p *place) bool { return p.mayBeUnder(storage) }
			isChanged := func(x event) bool { return x.change != offered && x.isUnder(storage) }
			isDestroyed := func(x event) bool { return isEnded && x.change == expired && container.isUnder(x.place) }
			return slices.ContainsFunc(effects.reads, isRead) || slices.ContainsFunc(effects.events, isChanged) || slices.ContainsFunc(effects.events, isDestroyed)
		})
		if use != nil {
			f.reportAllocator(l, e, use)
			return
		}
	}
}
