package own

import (
	"slices"
	"sync/atomic"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// place names some memory, by a root and the steps from it. Places are interned, so pointers compare them.
type place struct {
	step
	parent *place
	root   *place
	base   *place // where the object that owns this one starts: the root, or the last step through a pointer
	depth  int

	// The places one step on, which several functions may add to at once.
	firstChild   atomic.Pointer[place]
	sibling      *place
	moreChildren atomic.Pointer[memo[step, *place]]

	// Only a root has these.
	origin origin
	index  int        // of a parameter
	slot   *ir.Slot   // of a slot
	global *ir.Global // of a global
	object *ir.Object // of an object, or of what new makes
}

type origin uint8

const (
	fromParam  origin = iota // what a parameter points to; summaries share these
	fromGlobal               // a global's own storage
	fromSlot
	fromObject
	fromHeap
	fromCatch // any exception that the function catches
	wild
)

type step struct {
	declared  source.Pos // where a field is, which orders those of a record
	kind      stepKind
	lends     bool // the field is a container's pointer to its storage
	allocates bool // it is a container's reference to its allocator
	overlaid  bool // it is a variant's payload
	held      bool // it is inside an interface value, whose own place has the links
	name      string
	captured  *ir.Captured // the variable that a pointee is
	generatorStep
}

type stepKind uint8

const (
	start    stepKind = iota
	field             // lies among its parent's own bytes, as an array's elements do, which have no step
	elements          // the storage of a container, which reports what it moves and ends
	arena             // storage that is owned, but that nothing reports on
	pointee           // what the parent points to
	within            // anything that the parent owns, but not the parent
	beyond            // anything reached from the parent through a pointer
)

// The bounds on a path.
const (
	maxDepth   = 14
	maxHops    = 3 // through pointers
	maxNesting = 5 // of containers, with no field between
)

// sharedRoots are the roots that mean the same in every function.
type sharedRoots struct {
	params  []*place
	globals *memo[*ir.Global, *place]
	fresh   *place // whatever a callee puts on the heap
	wild    *place

	// counted stands for every shared object. See shared.go.
	counted *place
}

func newSharedRoots() sharedRoots {
	roots := sharedRoots{globals: &memo[*ir.Global, *place]{}, fresh: newRoot(&place{origin: fromHeap}), wild: newRoot(&place{origin: wild})}
	roots.counted = roots.global(countedHeap).then(step{kind: elements})
	return roots
}

func newRoot(p *place) *place {
	p.root, p.base = p, p
	return p
}

func (r *sharedRoots) param(index int) *place {
	for len(r.params) <= index {
		r.params = append(r.params, newRoot(&place{origin: fromParam, index: len(r.params)}))
	}
	return r.params[index]
}

func (r *sharedRoots) global(g *ir.Global) *place {
	return r.globals.get(g, func() *place { return newRoot(&place{origin: fromGlobal, global: g}) })
}

// then returns the place one step on, or a vaguer one that covers it if the path would be too long.
func (p *place) then(s step) *place {
	leaves := s.kind == pointee || s.kind == beyond
	switch {
	case p.kind == beyond, p.kind == within && !leaves:
		return p
	case p.kind == within:
		return p.parent.then(step{kind: beyond})
	case s.kind == pointee && p.goesTooFar():
		return p.base.then(step{kind: beyond})
	case !leaves && s.kind != within && (p.depth >= maxDepth || p.repeats(s)):
		return p.then(step{kind: within})
	}
	return p.child(s)
}

// maxListed is how many children of a place are found by going through them.
const maxListed = 8

func (p *place) child(s step) *place {
	for {
		first, listed := p.firstChild.Load(), 0
		for q := first; q != nil; q = q.sibling {
			if q.declared == s.declared && q.step == s {
				return q
			}
			listed++
		}
		if listed == maxListed {
			break
		}
		if q := p.newChild(s, first); p.firstChild.CompareAndSwap(first, q) {
			return q
		}
	}
	if p.moreChildren.Load() == nil {
		p.moreChildren.CompareAndSwap(nil, &memo[step, *place]{})
	}
	return p.moreChildren.Load().get(s, func() *place { return p.newChild(s, nil) })
}

// dropChildren is for a root that nothing refers into any more.
func (p *place) dropChildren() {
	p.firstChild.Store(nil)
	p.moreChildren.Store(nil)
}

func (p *place) newChild(s step, sibling *place) *place {
	q := &place{step: s, parent: p, root: p.root, base: p.base, depth: p.depth + 1, sibling: sibling}
	if s.kind == pointee || s.kind == beyond {
		q.base = q
	}
	return q
}

func (p *place) inside() *place { return p.then(step{kind: within}) }

// repeats reports whether a field has been passed already, as it is on the way down a tree.
func (p *place) repeats(s step) bool {
	if s.kind != field {
		return s.kind == elements && p.nesting() >= maxNesting
	}
	passedElements := false
	for q := p; q != p.base; q = q.parent {
		isNestedGenerator := q.isArgument && s.isArgument
		if (q.step == s || isNestedGenerator) && passedElements {
			return true
		}
		passedElements = passedElements || q.kind != field
	}
	return false
}

// nesting counts the containers that p lies directly in, one inside another.
func (p *place) nesting() (n int) {
	for ; p.kind == elements; p = p.parent {
		n++
	}
	return n
}

// goesTooFar reports whether following the pointer at p would walk along a linked structure.
func (p *place) goesTooFar() bool {
	hops := 0
	for q := p.base; q.parent != nil; q = q.parent.base {
		if q.captured != nil {
			break
		}
		if p.kind == field && q.parent.step == p.step {
			return true
		}
		hops++
	}
	return hops >= maxHops
}

func (p *place) isVague() bool { return p.kind == within || p.kind == beyond }

func (p *place) isWild() bool { return p.root.origin == wild }

// known returns the longest exact place that p is, or lies within.
func (p *place) known() *place {
	if p.kind == within {
		return p.parent
	}
	return p
}

// isUnder reports whether p is q, or is owned by it.
func (p *place) isUnder(q *place) bool {
	if p.base != q.base {
		return false
	}
	for p.depth > q.depth {
		p = p.parent
	}
	return p == q
}

// hasStep reports whether the path from an ancestor down to p has a step of some kind.
func (p *place) hasStep(ancestor *place, kinds ...stepKind) bool {
	for ; p != ancestor; p = p.parent {
		if slices.Contains(kinds, p.kind) {
			return true
		}
	}
	return false
}

// isInline reports whether p lies among the bytes of an ancestor.
func (p *place) isInline(ancestor *place) bool { return !p.hasStep(ancestor, elements, arena) }

// isInPayload reports whether p lies in a variant of an ancestor, so that replacing that may change its type.
func (p *place) isInPayload(ancestor *place) bool {
	for ; p != ancestor && p != nil; p = p.parent {
		if p.overlaid {
			return true
		}
	}
	return false
}

// isSingle reports whether p is one piece of memory, so that a store there replaces all that it held.
func (p *place) isSingle() bool { return !p.hasStep(p.root, elements, arena, within, beyond) }

// rebase returns the place that is to another what p is to an ancestor.
func (p *place) rebase(ancestor, other *place) *place {
	if p == ancestor {
		return other
	}
	return p.parent.rebase(ancestor, other).then(p.step)
}

// mayBeUnder reports whether something that p stands for may be, or be owned by, something that q stands for.
func (p *place) mayBeUnder(q *place) bool {
	switch {
	case p.root != q.root:
		return false
	case p.kind == beyond || q.kind == beyond:
		return p.reaches(q) || q.reaches(p)
	case p.kind == within:
		return p.parent.isUnder(q.known()) || q.known().isUnder(p.parent)
	case q.kind == within:
		return p != q.parent && p.isUnder(q.parent)
	}
	return p.isUnder(q)
}

// mayBe reports whether p and q may stand for the same place.
func (p *place) mayBe(q *place) bool { return p == q || p.mayBeUnder(q) && q.mayBeUnder(p) }

// reaches reports whether p is beyond some place, and q lies past a pointer in that place.
func (p *place) reaches(q *place) bool {
	if p.kind != beyond {
		return false
	}
	for q = q.base; q.parent != nil; q = q.parent.base {
		if q.parent.isUnder(p.parent) || q.kind == beyond && p.parent.isUnder(q.parent) {
			return true
		}
	}
	return false
}

// widened returns a place that covers p, of which a root has only three.
func (p *place) widened() *place {
	switch {
	case p == p.root:
		return p
	case p.base == p.root:
		return p.root.inside()
	}
	return p.root.then(step{kind: beyond})
}

// lastField returns the name of the innermost field that p lies in, or "".
func (p *place) lastField() string {
	for q := p; q != p.base; q = q.parent {
		if q.kind == field {
			return q.name
		}
	}
	return ""
}

// mayLieIn reports whether p may be inside a field of some name, in the object that starts at its base.
func (p *place) mayLieIn(name string) bool {
	for q := p; q != p.base; q = q.parent {
		if q.kind == within || q.name == name {
			return true
		}
	}
	return name == ""
}
