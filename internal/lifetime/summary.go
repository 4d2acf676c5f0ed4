package lifetime

import "slices"

const (
	maxEffects = 32 // of each sort in a summary
	maxHeap    = 4  // new objects in a summary
)

// summary is what a call does to references, in terms of the callee's parameters, the globals and new objects.
// It tells how things stand when the callee returns, so what that only borrows for a while does not count.
type summary struct {
	result  []ref
	stores  []effect
	emptied []extent
	used    []*region // what it reads or writes through pointers that it loads
	heap    []*region // the new objects that result and stores name
}

// effect says what a cell comes to hold.
type effect struct {
	*cell
	refs []ref
}

func (a *analysis) summarise() *summary {
	s := &summary{}
	for _, r := range a.used {
		if a.shares(r) && len(s.used) < maxEffects {
			s.used = append(s.used, r)
		}
	}
	if !a.exit.reached {
		return s
	}
	a.state = a.exit.all
	for _, r := range a.returned {
		if r.region != nil && (a.shares(r.region) || s.admit(r.region.root)) {
			s.result = with(s.result, exported(r))
		}
	}
	for _, e := range a.emptied {
		if a.shares(e.region) {
			s.emptied = append(s.emptied, e)
		}
	}
	var cleared []effect
	for _, c := range a.cells {
		if _, touched := a.states.get(a.state, c); touched && a.shares(c.region) && !a.export(s, c) && !c.many && c.region.root.kind != result {
			cleared = append(cleared, effect{cell: c})
		}
	}
	for i := 0; i < len(s.heap); i++ { //nolint:intrange // exporting may admit more
		s.heap[i].eachCell(0, whole, func(c *cell) { a.export(s, c) })
	}
	a.noteAlternatives(s.stores)
	s.stores = append(s.stores, cleared[:min(len(cleared), maxEffects)]...)
	return s
}

// noteAlternatives finds a linked list's head, which gets the new node only when no other node's link does. Any
// other store that may not happen counts as replacing, since the caller may well know that it does happen.
func (a *analysis) noteAlternatives(stores []effect) {
	for _, head := range stores {
		head.many = head.many || slices.ContainsFunc(stores, func(link effect) bool {
			return link.region.parent == head.region && link.region.kind == pointee && slices.Equal(link.refs, head.refs) &&
				a.areApart(head.stored, link.stored)
		})
	}
}

// shares reports whether what happens in a region concerns the caller. The library's globals never do.
func (a *analysis) shares(r *region) bool {
	return r.isCallers() && (r.root.kind != global || !a.f.Library)
}

// admit makes room for a new object, if there is any.
func (s *summary) admit(root *region) bool {
	if root.kind == heap && len(s.heap) < maxHeap && !slices.Contains(s.heap, root) {
		s.heap = append(s.heap, root)
	}
	return slices.Contains(s.heap, root)
}

func exported(r ref) ref { return ref{region: r.region, offset: r.offset, many: r.many} }

// export adds a store if a cell holds what the caller passed, or a new object that leads to that.
func (a *analysis) export(s *summary, c *cell) bool {
	var refs []ref
	for _, r := range a.content(c) {
		if isPassed(r) || r.region != nil && r.region.root.kind == heap && a.leadsTo(r, isPassed) != nil && s.admit(r.region.root) {
			refs = with(refs, exported(r))
		}
	}
	if len(refs) == 0 || len(s.stores) >= maxEffects {
		return false
	}
	s.stores = append(s.stores, effect{c, refs})
	return true
}

func isPassed(r ref) bool {
	return r.region != nil && r.region.isCallers() && r.region.root.param != nil
}

// leadsTo returns a reference that a test picks among what a heap object holds, itself or through others.
func (a *analysis) leadsTo(from ref, wanted func(ref) bool) (found *ref) {
	if from.region == nil || from.region.owner.kind != heap {
		return nil
	}
	queue := []*region{from.region.owner}
	for i := 0; i < len(queue) && found == nil; i++ {
		queue[i].eachCell(0, whole, func(c *cell) {
			for _, r := range a.content(c) {
				if found == nil && wanted(r) {
					found = &r
				} else if r.region != nil && r.region.owner.kind == heap && len(queue) < maxRefs && !slices.Contains(queue, r.region.owner) {
					queue = append(queue, r.region.owner)
				}
			}
		})
	}
	return found
}
