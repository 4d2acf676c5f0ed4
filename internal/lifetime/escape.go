package lifetime

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file finds the references to a function's own objects that go where they outlive it.

func isFrames(r ref) bool { return r.region != nil && r.region.owner.kind == frame }

// outlives reports whether what is stored in a region is taken to stay there after the function returns.
func (a *analysis) outlives(r *region, direct bool) bool {
	if r.root.kind == global {
		// What main lends to a function that keeps it is there until the program ends.
		return direct || a.f.Display != "main"
	}
	return r.isCallers() || direct && r.owner.site != nil && r.owner.site.isNew
}

// escape reports the references that a store lets out of the frame, and returns the others.
func (a *analysis) escape(w write, refs []ref) []ref {
	if len(refs) == 0 || a.isModule {
		return refs
	}
	var to *region
	for _, r := range w.to {
		if r.isPlace() && !a.outlives(r.region, w.direct) {
			return refs
		} else if r.isPlace() {
			to = r.region
		}
	}
	if to == nil {
		return refs
	}
	return a.letOut(w.in, refs, to)
}

// exit is an instruction that stores a reference to a frame's region in another region, or if that is nil returns it.
type exit struct {
	in         *ir.Instr
	object, to *region
	isMoved    bool // the object is the result itself
}

func (a *analysis) noteEscape(e exit) {
	if a.reports {
		a.escapes = append(a.escapes, e)
	}
}

// letOut reports the references that cannot go to a region, or if that is nil be returned.
func (a *analysis) letOut(in *ir.Instr, refs []ref, to *region) []ref {
	return without(refs, func(r ref) bool {
		if r.end != nil {
			a.suspect(r.end, in, false)
			return true
		} else if isFrames(r) {
			a.noteEscape(exit{in: in, object: r.region, to: to})
			return true
		} else if to != nil && to.root.kind == heap || !a.reports {
			return false
		}
		if inner := a.leadsTo(r, isFrames); inner != nil {
			a.noteEscape(exit{in: in, object: inner.region, to: to})
		}
		return false
	})
}

// returning handles a return statement. An object of the function's own, of exactly the result's class, moves.
func (a *analysis) returning(in *ir.Instr, refs []ref) {
	var moved []ref
	if class := a.f.Returns; types.IsClass(class) {
		refs = without(refs, func(r ref) bool {
			moves := r.isPlace() && r.offset == 0 && r.region.movable && r.region.typ == class
			if moves {
				moved = append(moved, r)
			}
			return moves
		})
	}
	if len(moved) > 0 {
		slot, known := a.refs(a.f.Params[0]), len(a.escapes)
		a.copy(in, slot, moved, a.f.Returns)
		for i, e := range a.escapes[known:] {
			a.escapes[known+i].isMoved = slices.ContainsFunc(moved, func(r ref) bool { return r.region == e.object.owner })
		}
		a.returned, _ = union(a.returned, slot)
	}
	a.returned, _ = union(a.returned, a.letOut(in, refs, nil))
}
