package safe

import "fmt"

// place is a variable, or a path from one through fields and elements. Evaluating it changes nothing and cannot fail.
type place struct {
	code     string
	typ      *typ
	variable *variable // if it is just that
	isSlot   bool      // a field or an element, which can be assigned
}

// within lists a place and those inside it, taking one element of each container.
func (g *generator) within(p place) []place {
	found := []place{p}
	for _, f := range p.typ.allFields() {
		inner := place{code: p.code + "." + f.name, typ: f.typ, isSlot: true}
		if p.typ.kind == tupleKind {
			inner = place{code: p.code + "[" + f.name + "]", typ: f.typ}
		}
		found = append(found, g.within(inner)...)
	}
	if p.typ.isContainer() && !p.typ.mayBeEmpty {
		element := place{code: p.code + "[" + g.subscript(p.typ) + "]", typ: p.typ.elem, isSlot: true}
		found = append(found, g.within(element)...)
	}
	return found
}

// subscript picks an index or a key that every container of the type has.
func (g *generator) subscript(t *typ) string {
	if t.kind == dictKind {
		return t.keys()[0]
	}
	return g.either("0", "0", "-1")
}

// findPlace picks a variable and then a place in it, so that a large object does not crowd out the names that refer into it.
func (g *generator) findPlace(wanted func(place) bool) (place, bool) {
	for _, i := range g.random.Perm(len(g.variables)) {
		v := g.variables[i]
		found := filter(g.within(place{code: v.name, typ: v.typ, variable: v}), wanted)
		if len(found) > 0 {
			return pick(g, found), true
		}
	}
	return place{}, false
}

// anyPlace is findPlace where there must be one.
func (g *generator) anyPlace(wanted func(place) bool) place {
	p, ok := g.findPlace(wanted)
	if !ok {
		panic(fmt.Sprintf("seed %d has no place of the kind that it needs", g.Seed))
	}
	return p
}

func (g *generator) placeOf(wanted func(*typ) bool) (place, bool) {
	return g.findPlace(func(p place) bool { return wanted(p.typ) })
}

// canBind reports whether the current routine may assign to a variable.
func (g *generator) canBind(v *variable) bool {
	return v != nil && !v.fixed && (g.isScript || !v.isBorrow)
}

// canAssign reports whether a place may be the target of an assignment.
func (g *generator) canAssign(p place) bool { return p.isSlot || g.canBind(p.variable) }

// target spells a place that is being assigned.
func (g *generator) target(p place) string {
	if p.variable != nil {
		g.noteBinding(p.variable)
	}
	return p.code
}

// isAlias reports whether assigning to a place makes it refer to the object, where any other place would copy it.
func (g *generator) isAlias(p place) bool {
	return g.canBind(p.variable) && (p.variable.owner != nil || p.variable.isBorrow)
}
