package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// The elements of a container share one place, so a copy from one to another is a twin of that place with itself.
// It either duplicates an element, and then any change to one is suspect, or renews them all.

// isAmongElements reports whether a twin's copy and original lie in one container, whose elements share a place.
func (l *link) isAmongElements() bool { return l.at == l.to.place }

// isRenewal reports whether a twin says that some elements have been replaced by their copies, as filtering or
// sorting a list does. Only a name that still has an old one can then tell.
func (l *link) isRenewal() bool { return l.isAmongElements() && l.to.has(departed) }

// markRearranged tells moving elements about, by copying each over another, from duplicating one. The sign is that
// the function also puts back an element that it had held aside, or removes one.
func (f *function) markRearranged() {
	isRearranged := map[*place]bool{}
	for _, l := range f.links {
		if l.kind != twin || !l.isAmongElements() || isRearranged[l.at] {
			continue
		}
		isRemoved := f.canAfford(len(f.index.eventsAt[l.at.root])) && f.mayBeRemoved(l)
		isRearranged[l.at] = l.to.has(departed) || isRemoved
	}
	for _, l := range f.links {
		if l.kind == twin && l.isAmongElements() && isRearranged[l.at] {
			l.to.marks |= departed
		}
	}
}

// hasLeftItsPlace reports whether the source of a copy is a name that may have kept an object which was replaced.
func (f *function) hasLeftItsPlace(source ir.Value, copied *ir.Instr) bool {
	h := f.holders[loadedFrom(source)]
	if h == nil || h.variable == nil || !h.isWild {
		return false
	}
	for in := range h.armed {
		isReplacement := slices.ContainsFunc(f.effectsOf(in).events, func(e event) bool { return e.change == overwritten })
		if isReplacement && f.graph.position(in) < f.graph.position(copied) {
			return true
		}
	}
	return false
}

// checkRenewal reports whether a name for an old element is seen to differ from the new one, after saying so.
func (f *function) checkRenewal(l *link) bool {
	if !f.isUsers() || !f.canAfford(len(f.tracked)) {
		return false
	}
	return slices.ContainsFunc(f.tracked, func(h *holder) bool {
		isName := h.variable != nil && h.name != "" && h.isWild
		return isName && f.isLiveAfter(&h.variable.lifespan, l.in) && f.checkOldElement(l, h.variable)
	})
}

func (f *function) checkOldElement(l *link, v *variable) bool {
	held := f.valueAfter(v, l.in)
	i := slices.IndexFunc(held, func(r ref) bool { return r.isUnder(l.at) })
	if i < 0 {
		return false
	}
	changesElement := func(e event) bool { return e.change == written && e.known().isUnder(held[i].place) }
	whileHeld := route{stops: func(in *ir.Instr) bool { return in.Op == ir.OpStore && in.Args[0] == v.storage }}
	return f.search(l.in, whileHeld, func(in *ir.Instr) bool {
		events := f.effectsOf(in).events
		j := slices.IndexFunc(events, changesElement)
		if j < 0 || f.namedWriter(&events[j]) != v.storage && !f.isLiveAfter(&v.lifespan, in) {
			return false
		}
		f.reportOldElement(l, nameOf(v.storage), &events[j])
		return true
	}) != nil
}

// mayFillNeighbour reports whether a write may be building another element of the array that a copy went into,
// with which it shares a place. A function that is given the whole array as a slice is not doing that.
func (f *function) mayFillNeighbour(write *event, l *link) bool {
	if l.in.Op != ir.OpClone || !isElement(l.in.Args[0]) || !write.known().isUnder(l.at) {
		return false
	}
	isArgument := func(arg ir.Value) bool { return f.refsOf(arg).mayLeadTo(l.at) }
	return write.direct || slices.ContainsFunc(write.in.Args, isArgument)
}
