package lifetime

import (
	"math"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// The limits beyond which references are forgotten.
const (
	maxDepth   = 5   // steps from a root to a region
	maxCells   = 128 // in one region, and likewise its children
	maxRefs    = 16  // in one cell or value
	maxHolders = 64  // cells that the end of an object looks at: the last to be given a reference to it
)

// kind says what a region is.
type kind uint8

const (
	frame    kind = iota // a variable, a temporary, a frame object, or a parameter that the function owns
	static               // an object of a module's top level
	argument             // what a parameter points to
	result               // the caller's slot
	global
	heap
	elements // the storage that a library container in the parent owns
	pointee  // what a pointer in the parent led to when the function began
)

// region is an object, or several that the check does not tell apart.
type region struct {
	kind   kind
	typ    types.Type // or nil
	many   bool       // it stands for several objects, so a store adds to what its cells hold
	parent *region
	offset int64 // of the parent's pointer to it
	depth  int
	root   *region
	owner  *region // the nearest that is not elements: they end together

	param    *ir.Param
	slot     *ir.Slot
	global   *ir.Global
	object   *ir.Object
	movable  bool // returning it as a class moves it
	isNew    bool // new made it, with malloc
	isCaught bool // it is the exception of a handler

	older *region // what the same expression made on its earlier runs
	site  *region // for a root: itself, or the region whose older one it is

	cells    []*cell
	children []*region
	holders  []*cell // of a site: the cells that have held a reference into it
	drained  *loop   // of elements: a loop that takes them out
	used     bool
}

// cell is the place of one pointer in a region.
type cell struct {
	id     int32
	region *region
	offset int64
	many   bool      // some store could not replace what it held
	stored *ir.Block // where its latest store is
}

// ref is a reference: to an offset in a region, or to something that has ended.
type ref struct {
	region *region // nil if it has ended
	offset int64
	many   bool      // an unknown multiple of the element's size has been added
	lent   bool      // a container's cursor gave it
	pick   *pick     // how its element was chosen
	held   *ir.Instr // what put it in its cell, if its object is one that can end
	end    *ending
}

// somewhere is the offset of a reference whose target's content is not followed.
const somewhere = math.MinInt64

func (r ref) shifted(by int64) ref {
	if r.region != nil && r.offset != somewhere {
		r.offset += by
	}
	return r
}

// isPlace reports whether loads and stores through the reference are followed.
func (r ref) isPlace() bool { return r.region != nil && r.offset != somewhere }

func (r ref) isMany() bool { return r.many || r.region.many }

// only returns the one place among some references.
func only(refs []ref) (one ref, ok bool) {
	for _, r := range refs {
		if r.held = nil; !r.isPlace() || r == one {
			continue
		} else if ok {
			return one, false
		}
		one, ok = r, true
	}
	return one, ok
}

// union returns a itself if b adds nothing, and never changes either. The oldest references make way for new ones.
func union(a, b []ref) (all []ref, grew bool) {
	if len(a) == 0 {
		return b, len(b) > 0
	}
	all = slices.Clip(a)
	for _, r := range b {
		if !slices.Contains(all, r) {
			all = append(all, r)
		}
	}
	return all[max(0, len(all)-maxRefs):], len(all) > len(a)
}

// with adds a reference to a list that is being made.
func with(list []ref, r ref) []ref {
	if len(list) >= maxRefs || slices.Contains(list, r) {
		return list
	}
	return append(list, r)
}

func newRoot(k kind, t types.Type) *region {
	r := &region{kind: k, typ: t}
	r.root, r.owner, r.site = r, r, r
	return r
}

func (r *region) start() []ref { return []ref{{region: r}} }

// child returns the region that the pointer at an offset leads to, or nil.
func (r *region) child(k kind, offset int64, t types.Type) *region {
	for _, c := range r.children {
		if c.kind == k && c.offset == offset {
			return c
		}
	}
	if r.depth >= maxDepth || len(r.children) >= maxCells {
		return nil
	}
	c := &region{kind: k, typ: t, many: r.many || k == elements, parent: r, offset: offset, depth: r.depth + 1, root: r.root, owner: r.owner}
	if k == pointee {
		c.owner = c
	}
	r.children = append(r.children, c)
	return c
}

// under returns the region that the same steps lead to from another root.
func (r *region) under(root *region) *region {
	if r.parent == nil {
		return root
	}
	if parent := r.parent.under(root); parent != nil {
		return parent.child(r.kind, r.offset, r.typ)
	}
	return nil
}

// inherits reports whether the region's cells held something before the function stored in them.
func (r *region) inherits() bool {
	root := r.root
	return root.kind == global || root.kind == heap && root.object == nil || root.param != nil && root.kind != result
}

// isCallers reports whether the function's caller can reach the region too.
func (r *region) isCallers() bool {
	return r.owner.kind != frame && (r.root.param != nil || r.root.kind == global)
}

// eachCell visits the cells in some bytes of a region, and in the elements of the containers there.
func (r *region) eachCell(offset, size int64, visit func(*cell)) {
	for _, c := range r.cells {
		if c.offset >= offset && c.offset-offset < size {
			visit(c)
		}
	}
	r.eachContainer(offset, size, func(c *region) { c.eachCell(0, whole, visit) })
}

func (r *region) eachContainer(offset, size int64, visit func(*region)) {
	for _, c := range r.children {
		if c.kind == elements && c.offset >= offset && c.offset-offset < size {
			visit(c)
		}
	}
}

// whole is a size that covers any region.
const whole = math.MaxInt64

// variable returns the slot or the global that the cell is all or part of, if the source names that.
func (c *cell) variable() ir.Value {
	switch r := c.region; {
	case r.slot != nil && r.slot.Name != "":
		return r.slot
	case r.global != nil && r.global.Pos != 0:
		return r.global
	}
	return nil
}

// isName reports whether the cell is a variable that stands for the object it refers to.
func (c *cell) isName() bool {
	r := c.region
	return c.variable() != nil && (r.slot != nil && r.slot.Ref || r.global != nil && r.global.Ref)
}

// isHidden reports whether only the compiler's own code reads the cell.
func (c *cell) isHidden() bool {
	r := c.region.owner
	return r.slot != nil && r.slot.Name == "" || r.object != nil && r.object.Kind == ir.Temporary
}
