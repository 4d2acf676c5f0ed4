package safe

import (
	"fmt"
	"slices"
	"strings"
)

// A program's role is its interface. Each program has its own, so that a batch adds no targets to a dynamic call.

// chooseRole makes an interface that two unrelated classes satisfy.
func (g *generator) chooseRole() {
	isConcrete := func(t *typ) bool { return t.isClass() && t != shape }
	candidates := filter(g.theme.parts(), isConcrete)
	first := pick(g, candidates)
	candidates = append(candidates, point, item) // a theme may have only one class
	second := pick(g, filter(candidates, func(t *typ) bool { return t != first }))
	g.need(second)
	g.role = &typ{kind: interfaceKind, name: g.globalName("Role"), members: []*typ{first, second}}
}

// declareRole writes the interface, once the routines that are its methods have their signatures.
func (g *generator) declareRole() {
	methods := []string{"def show(self) -> String"}
	for _, r := range g.routines {
		if r.receiver != g.role {
			continue
		}
		params := []string{"self"}
		for i, t := range r.params {
			params = append(params, fmt.Sprintf("p%d: %s", i, annotation(t)))
		}
		methods = append(methods, r.head(params))
	}
	head := []string{"interface " + g.role.name + ":"}
	g.functions = slices.Concat(g.functions, head, indent(methods), []string{"", chooserSource(g.role)})
}

// holdAsRole gives a name to an interface value that refers into another object.
func (g *generator) holdAsRole() bool {
	if g.role == nil {
		return false
	}
	p, ok := g.reference(g.role.accepts, 1)
	if ok {
		g.bind(g.role, p.code)
	}
	return ok
}

// dynamicReceiver spells a Shape or an interface value whose class only the running program knows.
func (g *generator) dynamicReceiver(t *typ) string {
	held, ok := g.placeOf(t.is)
	if ok && g.chance(70) {
		return held.code
	}
	return fmt.Sprintf("%s(%s, %s, %s)", chooser(t), g.condition(0), g.value(t, 0), g.value(t, 0))
}

// chooser names the function that returns one of two values of a type.
func chooser(t *typ) string { return "either_" + strings.ToLower(t.name) }

func chooserSource(t *typ) string {
	const form = `def %[1]s(first: bool, a: %[2]s, b: %[2]s) -> %[2]s:
    if first:
        return a
    return b
`
	return fmt.Sprintf(form, chooser(t), t.name)
}
