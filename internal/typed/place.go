package typed

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// Place is a variable and a path from it, through fields, elements and pointers. Two expressions with equal
// Places name the same storage, however they are spelled, so long as nothing changes in between.
type Place struct {
	Local  *Local // the root is one of these two
	Global *Global
	Path   []Step
}

// Step leads to a field, to an element, or if it has neither to what a pointer points to.
type Step struct {
	Field *types.Field
	Index Expr
}

// PlaceOf returns the Place that e names. It has none if e makes a value, or gets there by a call of the user's.
func PlaceOf(e Expr) (Place, bool) {
	switch e := e.(type) {
	case *Var:
		return Place{Local: e.Local}, true
	case *GlobalVar:
		return Place{Global: e.Global}, true
	case *Convert:
		return PlaceOf(e.X)
	case *Field:
		return placeWithin(e.X, Step{Field: e.Field})
	case *Index:
		return placeWithin(e.X, Step{Index: e.Index})
	case *Deref:
		return placeAt(e.X)
	}
	return Place{}, false
}

// placeAt returns the Place that a pointer leads to.
func placeAt(pointer Expr) (Place, bool) {
	switch p := pointer.(type) {
	case *Addr:
		return PlaceOf(p.X)
	case *Convert:
		return placeAt(p.X)
	case *Call:
		if !p.IsElement() {
			return Place{}, false
		}
		container, ok := placeAt(p.Args[0])
		return container.with(Step{Index: p.Args[1]}), ok
	}
	return placeWithin(pointer, Step{})
}

func placeWithin(outer Expr, step Step) (Place, bool) {
	p, ok := PlaceOf(outer)
	return p.with(step), ok
}

func (p Place) with(step Step) Place {
	p.Path = append(slices.Clip(p.Path), step)
	return p
}

// Equal reports whether two Places are the same.
func (p Place) Equal(q Place) bool {
	return p.Local == q.Local && p.Global == q.Global && slices.EqualFunc(p.Path, q.Path, sameStep)
}

// MayOwn reports whether q lies strictly inside p, for some values of their indexes.
func (p Place) MayOwn(q Place) bool {
	anyIndex := func(a, b Step) bool { return a.Index != nil && b.Index != nil || sameStep(a, b) }
	isDeeper := p.Local == q.Local && p.Global == q.Global && len(p.Path) < len(q.Path)
	return isDeeper && slices.EqualFunc(p.Path, q.Path[:len(p.Path)], anyIndex)
}

func sameStep(a, b Step) bool {
	if a.Field != nil && b.Field != nil {
		return a.Field.Name == b.Field.Name
	}
	if a.Index != nil && b.Index != nil {
		return SameValue(a.Index, b.Index)
	}
	return a == b
}

// IsElement reports whether a call finds an element of a container of the library.
func (c *Call) IsElement() bool { return c.Func != nil && c.Func.Role == ir.RoleElement }

// onlyFinds reports whether a call neither raises nor changes anything. A dict raises for a missing key.
func (c *Call) onlyFinds() bool {
	if c.Func == nil {
		return false
	}
	isPosition := c.IsElement() && types.RoleOf(c.Args[0].Type().(types.Pointer).Elem) != types.Dict
	return isPosition || c.Func.Role == ir.RoleLength
}
