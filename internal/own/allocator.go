package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// checkAllocator follows a container's reference to its allocator. The elements lie in that one's storage, so they
// end when it is reset or destroyed, and destroying the container gives them back to it.
func (f *function) checkAllocator(l *link) {
	container := l.at.parent
	whileHeld := f.whileHeld(l)
	for _, e := range f.eventsNear(l.to.place, f.graph.following(l.in, everywhere)) {
		isReset := e.change == reset && e.isUnder(l.to.place)
		endsAllocator := e.runsDestructor() && !e.isWild() && l.to.isUnder(e.place) && l.to.isHitBy(e)
		endsFirst := endsAllocator && !container.isUnder(e.place)
		if !isReset && !endsFirst {
			continue
		}
		if f.search(l.in, whileHeld, func(in *ir.Instr) bool { return in == e.in }) == nil {
			continue
		}
		use := f.search(e.in, whileHeld, func(in *ir.Instr) bool {
			return f.usesElements(in, container) || endsFirst && f.expires(in, container)
		})
		if use != nil {
			f.reportAllocator(l, e, use)
			return
		}
	}
}

func (f *function) usesElements(in *ir.Instr, container *place) bool {
	storage := container.then(step{kind: elements})
	effects := f.effectsOf(in)
	isRead := func(p *place) bool { return p.mayBeUnder(storage) }
	isChanged := func(e event) bool { return e.change != offered && e.isUnder(storage) }
	return slices.ContainsFunc(effects.reads, isRead) || slices.ContainsFunc(effects.events, isChanged)
}

// expires reports whether an instruction destroys what is at a place because the function ends.
func (f *function) expires(in *ir.Instr, p *place) bool {
	return slices.ContainsFunc(f.effectsOf(in).events, func(e event) bool { return e.change == expired && p.isUnder(e.place) })
}
