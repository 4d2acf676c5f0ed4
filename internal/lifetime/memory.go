package lifetime

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file applies loads, stores and copies to the state.

// holding says that a cell has held a reference into a site.
type holding struct {
	cell *cell
	site *region
}

// extent is some bytes of a region.
type extent struct {
	ref
	size int64
}

func findCell(r *region, offset int64) *cell {
	for _, c := range r.cells {
		if c.offset == offset {
			return c
		}
	}
	return nil
}

// cellAt returns the cell at an offset that has been folded, or nil if there is no room for it.
func (a *analysis) cellAt(r *region, offset int64) *cell {
	c := findCell(r, offset)
	if c == nil && len(r.cells) < maxCells && len(a.cells) < a.states.capacity() {
		c = &cell{id: int32(len(a.cells)), region: r, offset: offset}
		a.cells, r.cells = append(a.cells, c), append(r.cells, c)
	}
	return c
}

func (a *analysis) content(c *cell) []ref {
	refs, _ := a.states.get(a.state, c)
	return refs
}

// put replaces what a cell holds, and notes it as a holder.
func (a *analysis) put(c *cell, refs []ref) {
	if old, touched := a.states.get(a.state, c); slices.Equal(old, refs) && (touched || !c.region.inherits()) {
		return
	}
	a.state = a.states.set(a.state, c, refs)
	for _, r := range refs {
		if r.region == nil || !a.reports {
			continue
		}
		site := r.region.root.site
		if i, known := a.holding[holding{c, site}]; !known || i < len(site.holders)-maxHolders {
			a.holding[holding{c, site}], site.holders = len(site.holders), append(site.holders, c)
		}
	}
}

// rewrite changes the references into a site, wherever they are held.
func (a *analysis) rewrite(site *region, change func(c *cell, r ref) ref) {
	for _, c := range site.holders[max(0, len(site.holders)-maxHolders):] {
		old := a.content(c)
		for i, r := range old {
			if r.region == nil || r.region.root.site != site || change(c, r) == r {
				continue
			}
			refs := slices.Clone(old[:i])
			for _, r := range old[i:] {
				if r.region != nil && r.region.root.site == site {
					r = change(c, r)
				}
				refs = with(refs, r)
			}
			a.state = a.states.set(a.state, c, refs)
			break
		}
	}
}

// locate returns the place at an offset from a reference, folded.
func (a *analysis) locate(r ref, offset int64) (place ref, ok bool) {
	if !r.isPlace() {
		return r, false
	}
	folded, inArray := a.fold(r.region.typ, r.offset+offset)
	r.offset, r.many = folded, r.many || inArray
	return r, folded != somewhere
}

// load returns what the pointer at an offset from some references may refer to.
func (a *analysis) load(from []ref, at step) (refs []ref) {
	for _, r := range from {
		r, ok := a.locate(r, at.offset)
		if !ok {
			continue
		}
		replaced := false
		if c := findCell(r.region, r.offset); c != nil {
			content, touched := a.states.get(a.state, c)
			refs, _ = union(refs, content)
			replaced = touched && !c.many
		}
		if replaced || !r.region.inherits() {
			continue
		}
		if to := r.region.child(pointee, r.offset, at.typ); to != nil {
			to.many = to.many || r.many
			refs, _ = union(refs, []ref{{region: to, pick: r.pick}})
		}
	}
	return refs
}

// elementsAt returns the storage of the containers whose pointers to it are at an offset from some references.
func (a *analysis) elementsAt(from []ref, offset int64, t types.Type) (refs []ref) {
	for _, r := range from {
		if r, ok := a.locate(r, offset); ok {
			if to := r.region.child(elements, r.offset, t); to != nil {
				refs = with(refs, ref{region: to, pick: r.pick})
			}
		}
	}
	return refs
}

// write is the target of a store.
type write struct {
	in     *ir.Instr
	to     []ref
	offset int64
	many   bool
	direct bool // the function itself names the object that is stored in, or passes it to a call
}

func (a *analysis) store(w write, refs []ref) {
	refs = a.escape(w, refs)
	if a.reports && slices.ContainsFunc(refs, canExpire) {
		held := make([]ref, 0, len(refs))
		for _, r := range refs {
			if canExpire(r) {
				r.held = w.in
			}
			held = with(held, r)
		}
		refs = held
	}
	_, exact := only(w.to)
	for _, to := range w.to {
		place, ok := a.locate(to, w.offset)
		adds := ok && (w.many || !exact || place.isMany())
		if !ok || len(refs) == 0 && !place.region.inherits() && findCell(place.region, place.offset) == nil {
			continue
		}
		c := a.cellAt(place.region, place.offset)
		if c == nil {
			continue
		} else if c.stored = a.order[a.node.position]; !adds {
			a.put(c, refs)
			continue
		}
		old := a.content(c)
		if !w.many && exact && isFixed(w.in, to) {
			old = without(old, func(r ref) bool { return r.end != nil })
		}
		all, _ := union(old, refs)
		c.many = c.many || w.many || place.isMany()
		a.put(c, all)
	}
}

func canExpire(r ref) bool {
	return r.region != nil && r.region.root.object != nil && r.region.root.kind != heap
}

// isFixed reports whether a store is at a constant index, where it replaces what it stored the last time.
func isFixed(in *ir.Instr, to ref) bool {
	if in.Op == ir.OpStore || in.Op == ir.OpCopy {
		if !to.isMany() {
			return true
		}
		in, _ = in.Args[0].(*ir.Instr)
	}
	switch index := indexOf(in).(type) {
	case ir.Const:
		return isIndexing(calleeOf(in))
	case *ir.Global:
		return index.Constant && isIndexing(calleeOf(in))
	}
	return false
}

// clear forgets what some bytes held.
func (a *analysis) clear(to []ref, size int64) {
	if r, exact := only(to); exact && !r.isMany() {
		r.region.eachCell(r.offset, size, func(c *cell) { a.put(c, nil) })
	}
}

// copy copies or moves a value, with the elements of its containers.
func (a *analysis) copy(in *ir.Instr, to, from []ref, t types.Type) {
	paths := a.pathsOf(t)
	if len(paths) == 0 || len(to) == 0 {
		return
	}
	contents := make([][]ref, len(paths))
	for i, p := range paths {
		contents[i] = a.load(a.through(from, p), p.step)
	}
	if r, exact := only(to); exact && !r.isMany() {
		a.clear(to, a.size(t))
		if slices.ContainsFunc(paths, func(p path) bool { return len(p.containers) > 0 }) {
			a.noteEmptied(extent{r, a.size(t)})
		}
	}
	for i, p := range paths {
		if len(contents[i]) > 0 || len(p.containers) == 0 {
			a.store(write{in: in, to: a.through(to, p), offset: p.offset, direct: true}, contents[i])
		}
	}
}

// through follows a path's containers.
func (a *analysis) through(refs []ref, p path) []ref {
	for _, c := range p.containers {
		refs = a.elementsAt(refs, c.offset, c.typ)
	}
	return refs
}

// empty forgets the elements of the containers in some bytes. Taking one element out counts, since it may be any.
func (a *analysis) empty(containers []ref, size int64) {
	for _, r := range containers {
		if r, ok := a.locate(r, 0); ok {
			a.noteEmptied(extent{r, size})
			r.region.eachContainer(r.offset, size, func(storage *region) {
				if a.node.loop != nil {
					storage.drained = a.node.loop
				}
				storage.eachCell(0, whole, func(c *cell) { a.put(c, nil) })
			})
		}
	}
}

func (a *analysis) noteEmptied(e extent) {
	e.ref = ref{region: e.region, offset: e.offset}
	if e.region.isCallers() && e.region.root.kind != result && len(a.emptied) < maxEffects && !slices.Contains(a.emptied, e) {
		a.emptied = append(a.emptied, e)
	}
}
