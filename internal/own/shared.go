package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// A shared object has two places at once, and a pointer that is read from a handle refers to both.
//
// One is the handle's own storage, as if it were a list of one element. That says how long the object surely lasts: a
// reference conflicts with the end of the handle that it came through, or of any on the way to that. Such a reference
// is tracked as usual, and if the count then falls to zero, the run time counts the reference instead.
//
// The other is one place for all shared objects, under which their fields are told apart. It says who else can see a
// change, whichever handle that is made through.
//
// What a Callable or an Iterator holds never changes, so it needs only the first.

// countedHeap is the root of the place for all shared objects. No code names it.
var countedHeap = &ir.Global{Name: "shared objects", Linkage: ir.Export}

// isCounted reports whether a place lies in, or is reached from, some shared object.
func (p *place) isCounted() bool { return p.root.global == countedHeap }

// mayOwnAnything reports whether a type is a handle whose object's class is known only at run time.
func mayOwnAnything(t types.Type) bool {
	r, isRecord := t.(*types.Record)
	if !isRecord || !types.IsHandle(r) || r.Kind == types.Weak {
		return false
	}
	object, isKnown := r.Args[0].(*types.Record)
	return r.Kind != types.Shared || !isKnown || object.Virtual
}

// isAnyShared reports whether a place is the one for all shared objects, and no part of one.
func (p *place) isAnyShared() bool { return p.isCounted() && p.parent == p.root }

// outermostPart returns the part of a shared object that a place lies in, such as one of its own fields.
func (p *place) outermostPart() *place {
	for p.parent != nil && !p.parent.isAnyShared() {
		p = p.parent
	}
	return p
}

// mayBeOf reports whether a place in some shared object may be a part of one of type t, going by the field it lies in.
func (p *place) mayBeOf(t types.Type) bool {
	p = p.outermostPart()
	r, isRecord := t.(*types.Record)
	return p.kind != field || !isRecord || declares(r, p.declared)
}

func declares(r *types.Record, field source.Pos) bool {
	return slices.ContainsFunc(r.Fields, func(f *types.Field) bool {
		inner, isRecord := f.Type.(*types.Record)
		return f.Span.Start == field || f.Embedded && isRecord && declares(inner, field)
	})
}
