package lifetime

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file follows objects from their making to their end.

// cause says why an object ended.
type cause uint8

const (
	renewed cause = iota // its expression ran again
	expired              // it was a temporary, and its statement is over
	destroyed
	freed
	moved
	overwritten
	resized
	handled // it was an exception, and its handler is over
)

// ending is the end of an object, as one cell's reference to it saw it.
type ending struct {
	cause  cause
	at     *ir.Instr
	object *region // nil if unknown
	holder *cell
	held   *ir.Instr // what put the reference in the holder, if known
	pick   *pick
	loop   *loop // around at
}

// dead returns what a reference in a cell becomes when its object ends.
func (a *analysis) dead(why cause, at *ir.Instr, c *cell, r ref) ref {
	e := ending{cause: why, at: at, holder: c, held: r.held, pick: r.pick, loop: a.node.loop}
	if r.region != nil {
		e.object = r.region.owner
	}
	if a.endings[e] == nil {
		if a.endings == nil {
			a.endings = map[ending]*ending{}
		}
		a.endings[e] = &e
	}
	return ref{end: a.endings[e]}
}

func (a *analysis) born(in *ir.Instr) []ref {
	object := in.Aux.(*ir.Object)
	source, _ := in.Args[0].(*ir.Instr)
	r := a.objects[object]
	if r == nil {
		r = newRoot([...]kind{ir.Temporary: frame, ir.Frame: frame, ir.Static: static, ir.Heap: heap}[object.Kind], object.Type)
		r.object, a.objects[object] = object, r
		r.movable = object.Kind == ir.Frame && (source == nil || source.Op == ir.OpSelect)
		r.isNew = object.Kind == ir.Heap && calleeOf(source) != nil && methodName(calleeOf(source)) == "allocate"
	} else {
		a.age(r)
	}
	refs := r.start()
	if object.Kind == ir.Heap {
		// An allocator's object lasts no longer than the storage that it was given.
		for _, storage := range a.refs(in.Args[0]) {
			if storage.region != nil && storage.region.root.kind != heap {
				refs = with(refs, ref{region: storage.region, offset: somewhere})
			}
		}
	}
	return refs
}

// age readies a site for another run of its expression: what it made so far becomes its older region.
func (a *analysis) age(site *region) {
	if !a.reports || site.object != nil && site.object.Kind == ir.Temporary {
		if site.kind != heap {
			a.clear(site.start(), whole)
		}
		return
	}
	if site.older == nil {
		site.older = newRoot(site.kind, site.typ)
		site.older.site, site.older.object, site.older.movable, site.older.many = site, site.object, site.movable, site.kind == heap
	}
	a.rewrite(site, func(_ *cell, r ref) ref {
		if r.region.root == site {
			if older := r.region.under(site.older); older != nil {
				r.region = older
			}
		}
		return r
	})
	a.clear(site.older.start(), whole)
	site.eachCell(0, whole, func(c *cell) {
		if refs, older := a.content(c), c.region.under(site.older); len(refs) > 0 && older != nil {
			if to := a.cellAt(older, c.offset); to != nil {
				all, _ := union(a.content(to), refs)
				to.many = c.many || older.many
				a.put(to, all)
			}
		}
		a.put(c, nil)
	})
}

// expire ends a temporary, or what an expression made before its latest run.
func (a *analysis) expire(in *ir.Instr) {
	site := a.objects[in.Aux.(*ir.Object)]
	if site == nil {
		return
	}
	why, ended := expired, site
	if in.Op == ir.OpRenewed {
		why, ended = renewed, site.older
	}
	a.rewrite(site, func(c *cell, r ref) ref {
		if r.region.owner != ended {
			return r
		} else if d := c.region.drained; d != nil && d != a.node.loop && a.node.loop.contains(d.start) {
			// Each round has a loop that pops the container, which presumably leaves it empty.
			return r
		}
		return a.dead(why, in, c, r)
	})
}

// catch gives a handler's variable its exception, which is the function's own until it is discarded.
func (a *analysis) catch(in *ir.Instr, variable *ir.Slot) {
	r := a.made[maker{in, 0}]
	if r == nil {
		r = newRoot(frame, pointeeOf(variable.Type))
		r.isCaught, a.made[maker{in, 0}] = true, r
	}
	a.store(write{in: in, to: a.refs(variable)}, r.start())
}

func (a *analysis) discard(in *ir.Instr) {
	if exception, exact := only(a.refs(in.Args[1])); exact && exception.region.isCaught {
		a.rewrite(exception.region, func(c *cell, r ref) ref {
			if c.isHidden() {
				return r
			}
			return a.dead(handled, in, c, r)
		})
	}
}

func (a *analysis) release(in *ir.Instr) {
	if !a.reports {
		return
	}
	refs := a.use(in, a.refs(in.Args[0]))
	switch in.Aux {
	case ir.Overwritten:
		a.overwrite(in, refs)
	case ir.Moved:
		a.endObject(in, refs, moved)
	case ir.Destroyed:
		a.endVariable(in, in.Args[0], destroyed)
		a.endObject(in, refs, destroyed)
	}
}

// endVariable ends the object of the variable that a pointer was read from. Other pointers to a heap object
// are left to the checks of a debug build.
func (a *analysis) endVariable(in *ir.Instr, pointer ir.Value, why cause) {
	if variable, offset := a.variableOf(pointer); variable != nil && a.reports && len(a.refs(variable)) > 0 {
		if c := a.cellAt(a.refs(variable)[0].region, offset); c != nil {
			object, _ := only(a.content(c))
			a.put(c, []ref{a.dead(why, in, c, ref{region: object.region})})
		}
	}
}

// endObject ends a frame object early.
func (a *analysis) endObject(in *ir.Instr, refs []ref, why cause) {
	whole, exact := only(refs)
	if !exact || whole.offset != 0 || whole.isMany() || whole.region.kind != frame && whole.region.kind != static {
		return
	}
	a.rewrite(whole.region.site, func(c *cell, r ref) ref {
		// A move leaves a container's elements where they are. A loop that destroys a list's objects meets each once.
		if r.region.owner != whole.region || why == moved && r.region != whole.region || c.isHidden() || c.many && a.node.loop != nil {
			return r
		}
		return a.dead(why, in, c, r)
	})
}

// isInContainer reports whether a reference is to the elements of a container in an extent, at any depth.
func (a *analysis) isInContainer(r ref, e extent) bool {
	start, _ := a.fold(e.region.typ, e.offset)
	for at := r.region; at.kind == elements; at = at.parent {
		if at.parent == e.region {
			return at.offset >= start && at.offset-start < e.size
		}
	}
	return false
}

// resize ends the references to a container's elements.
func (a *analysis) resize(in *ir.Instr, receiver []ref, size int64) {
	container, exact := only(receiver)
	if !exact {
		return
	}
	// In d[k] = v the key is there already if it came from d. A loop over d panics if the size changes.
	name := methodName(calleeOf(in))
	keyed := name == "__setitem__" || name == "setdefault"
	isElement := func(r ref) bool { return r.region != nil && a.isInContainer(r, extent{container, size}) }
	var written ir.Value
	if keyed {
		if slices.ContainsFunc(a.refs(indexOf(in)), isElement) {
			return
		}
		written = a.sourceOf(in.Args[len(in.Args)-2])
	}
	a.rewrite(container.region.root.site, func(c *cell, r ref) ref {
		if !isElement(r) || c.isHidden() || keyed && r.lent || !a.isWithin(r, container) {
			return r
		} else if written != nil && c.variable() == written && r.pick != nil && a.sameIndex(r.pick.in, in) {
			return r
		}
		return a.dead(resized, in, c, r)
	})
}

// sourceOf returns the variable whose object a value is a copy of, or nil.
func (a *analysis) sourceOf(address ir.Value) ir.Value {
	if slot, ok := address.(*ir.Slot); ok {
		address = a.copied[slot.Index]
	}
	variable, _ := a.variableOf(address)
	return variable
}

// overwrite ends the names that are bound to a field or an element, and the references to what it owned.
// A pointer to it stays good, as in C, and so does a name whose own object is being written back.
func (a *analysis) overwrite(in *ir.Instr, refs []ref) {
	place, exact := only(refs)
	if !exact || in.Type == nil {
		return
	}
	e := extent{place, a.size(in.Type)}
	isPart := place.isMany() && place.pick != nil || place.region.typ != in.Type
	a.rewrite(place.region.root.site, func(c *cell, r ref) ref {
		inside := isPart && r.region == place.region && r.offset >= e.offset && r.offset-e.offset < e.size && a.namesPartOf(c, in.Type)
		if !inside && !a.isInContainer(r, e) || c.isHidden() || !a.isWithin(r, place) {
			return r
		} else if inside && c.variable() == a.sourceOf(a.overwriter(in)) {
			return r
		}
		return a.dead(overwritten, in, c, r)
	})
}

// namesPartOf reports whether a cell is a name for an object of a type, or for a part of one.
func (a *analysis) namesPartOf(c *cell, t types.Type) bool {
	if !c.isName() {
		return false
	}
	named := pointeeOf(c.region.typ)
	return named == t || named != nil && a.size(named) < a.size(t)
}

// overwriter returns the address of the value that is about to replace an object, or nil.
func (a *analysis) overwriter(mark *ir.Instr) ir.Value {
	at := a.placeOf(mark)
	for _, in := range at.block.Instrs[at.index:] {
		if in.Op == ir.OpCopy && in.Args[0] == mark.Args[0] {
			return in.Args[1]
		}
	}
	return nil
}

func typeOf(variable ir.Value) types.Type {
	switch v := variable.(type) {
	case *ir.Slot:
		return v.Type
	case *ir.Global:
		return v.Type
	}
	return nil
}

func isInterface(t types.Type) bool {
	_, ok := t.(*types.Interface)
	return ok
}
