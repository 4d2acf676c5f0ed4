package safe

import (
	"fmt"
	"strconv"
	"strings"
)

// In this file, effort is how deeply an expression may nest. With none, it has no call that could change anything.

// value spells an operand of a type: a reference where there is one to take, and otherwise a fresh object.
func (g *generator) value(t *typ, effort int) string {
	switch t.kind {
	case intKind:
		return g.number(effort)
	case textKind:
		return g.text(effort)
	}
	code, ok := g.reference(t.accepts, effort)
	switch {
	case ok && !g.chance(5):
		return code.code
	case t == shape:
		return g.fresh(pick(g, []*typ{ring, square}), effort)
	}
	return g.fresh(t, effort)
}

// fresh spells a value that may be stored: a handle, or one that nothing else refers to.
func (g *generator) fresh(t *typ, effort int) string {
	if t.isScalar() {
		return g.value(t, effort)
	}
	if code, ok := g.freshForm(t, effort); ok {
		return code
	}
	if t.kind == tupleKind {
		return "(" + g.fresh(t.fields[0].typ, effort) + ", " + g.fresh(t.fields[1].typ, effort) + ")"
	}
	if t.isInterface() {
		return g.fresh(pick(g, t.members), effort)
	}
	if t.copiesAlike() && g.chance(15) {
		if original, ok := g.placeOf(t.is); ok {
			return original.code + ".copy()"
		}
	}
	hasMaker := t.isContainer() && !t.mayBeEmpty
	isPlainLiteral := t.kind == listKind && t.elem.isClass() && g.chance(30)
	if hasMaker && !isPlainLiteral {
		return t.madeFrom(g.argument(effort))
	}
	return t.construct(func(*typ) string { return g.argument(effort) })
}

// constant spells a fresh value without reading anything, for when a container is empty and paths could fail.
func (g *generator) constant(t *typ) string {
	outer := g.variables
	g.variables = nil
	code := g.fresh(t, 0)
	g.variables = outer
	return code
}

// argument spells the number that a fresh object is made from.
func (g *generator) argument(effort int) string {
	if g.chance(60) {
		return g.literal()
	}
	return g.number(effort)
}

func (g *generator) literal() string { return strconv.Itoa(g.random.IntN(90)) }

// reference spells something that already exists. With effort, it may be reached through a call or a choice.
func (g *generator) reference(wanted func(*typ) bool, effort int) (place, bool) {
	if effort > 0 && g.chance(25) {
		leadsThere := func(t *typ) bool { return t.isObject() && g.leadsTo(t, wanted) }
		if start, ok := g.computed(leadsThere, effort-1); ok {
			return pick(g, filter(g.within(start), func(p place) bool { return wanted(p.typ) })), true
		}
	}
	return g.placeOf(wanted)
}

func (g *generator) leadsTo(t *typ, wanted func(*typ) bool) bool {
	return len(filter(g.within(place{typ: t}), func(p place) bool { return wanted(p.typ) })) > 0
}

// computed spells an existing object that is not named by a plain path.
func (g *generator) computed(wanted func(*typ) bool, effort int) (result place, ok bool) {
	call := func() bool {
		r := g.callee(func(r *routine) bool { return r.result != nil && wanted(r.result) })
		if r == nil {
			return false
		}
		result = place{code: g.call(r, effort), typ: r.result}
		return true
	}
	choice := func() bool {
		first, ok := g.placeOf(func(t *typ) bool { return t.isNameable() && wanted(t) })
		if !ok {
			return false
		}
		second, ok := g.findPlace(func(p place) bool { return p.typ == first.typ && p.code != first.code })
		if !ok {
			return false
		}
		result = place{code: fmt.Sprintf("(%s if %s else %s)", first.code, g.condition(effort), second.code), typ: first.typ}
		return true
	}
	element := func() bool {
		container, ok := g.placeOf(func(t *typ) bool { return t.isContainer() && !t.mayBeEmpty && wanted(t.elem) })
		if ok {
			result = place{code: g.element(container, effort), typ: container.typ.elem}
		}
		return ok
	}
	ok = g.oneOf(option{8, call}, option{1, choice}, option{3, element})
	return result, ok
}

// element spells an element of a container that only the running program can pick.
func (g *generator) element(container place, effort int) string {
	t := container.typ
	isHarmless := g.onlyHolds || g.onlyChanges
	switch {
	case t.kind == dictKind && g.canResize(t) && !isHarmless:
		g.noteResize(t)
		return fmt.Sprintf("%s.setdefault(%s, %s)", container.code, pick(g, t.keys()), g.fresh(t.elem, effort))
	case t.kind == dictKind:
		return fmt.Sprintf("%s[%s]", container.code, t.keys()[0])
	case t.elem.isClass() && g.chance(30):
		return fmt.Sprintf("%s(%s, key=lambda e: e.n)", g.either("min", "max"), container.code)
	case g.chance(40):
		// The container is held while its index is found, which may shrink it.
		return fmt.Sprintf("%s[%s * 0]", container.code, g.operand(number, effort+1))
	}
	return fmt.Sprintf("%s[%s %% len(%s)]", container.code, g.number(0), container.code)
}

// operand spells a number or a text, by a call if there is one to make.
func (g *generator) operand(t *typ, effort int) string {
	if effort > 0 && t == number && g.chance(50) {
		if p, ok := g.placeOf(action.is); ok {
			return p.code + "(" + g.number(effort-1) + ")"
		}
	}
	if effort > 0 {
		if r := g.callee(func(r *routine) bool { return r.result == t }); r != nil {
			return g.call(r, effort-1)
		}
	}
	return g.value(t, 0)
}

// number spells an int that binds at least as tightly as a product.
func (g *generator) number(effort int) string {
	if effort > 0 && g.chance(25) {
		return fmt.Sprintf("(%s + %s) %% 97", g.number(effort-1), g.operand(number, effort))
	}
	if effort > 0 && g.chance(25) {
		return g.operand(number, effort)
	}
	if p, ok := g.reference(number.is, effort); ok && g.chance(85) {
		return p.code
	}
	return g.literal()
}

// text spells a String, or a str that converts to one. What it joins it also cuts, or loops would double it without end.
func (g *generator) text(effort int) string {
	if effort > 0 && g.chance(20) {
		return fmt.Sprintf("(%s + %s)[:%s]", g.text(effort-1), g.operand(text, effort), g.either("9", "40", "60"))
	}
	if effort > 0 && g.chance(20) {
		return g.operand(text, effort)
	}
	if p, ok := g.reference(func(t *typ) bool { return t.kind == textKind }, effort); ok && g.chance(70) {
		return p.code
	}
	return "word(" + g.literal() + ")"
}

func (g *generator) condition(effort int) string {
	switch g.random.IntN(5) {
	case 0:
		return fmt.Sprintf("%s %s %s", g.text(effort), g.either("<", "!=", "==", ">="), g.operand(text, effort))
	case 1:
		return fmt.Sprintf("%s %s %s", g.number(effort), g.either("<", "!=", ">="), g.operand(number, effort))
	}
	return fmt.Sprintf("%s %% 3 != %d", g.number(effort), g.random.IntN(3))
}

// piece spells something to print.
func (g *generator) piece(effort int) string {
	p, ok := g.reference(func(t *typ) bool { return t != number && t.kind != tupleKind }, effort)
	if !ok {
		return g.number(effort)
	}
	return observed(p)
}

// observed spells a reading of a place. It shows a container of objects in part, to keep the compiled code small.
func observed(p place) string {
	t := p.typ
	isPrintable := shown(p.code, t, 0) == p.code
	switch {
	case isPrintable || t.isClass() || t.isInterface() || t.isOptional() || t == action:
		return shown(p.code, t, 0)
	case t.mayBeEmpty:
		return "len(" + p.code + ")"
	case t.kind == tupleKind:
		return observed(place{code: p.code + "[1]", typ: t.fields[1].typ})
	case t.kind == dictKind:
		return observed(place{code: p.code + "[" + t.keys()[0] + "]", typ: t.elem})
	}
	return observed(place{code: p.code + "[-1]", typ: t.elem})
}

// printed spells the arguments of a print, where the earlier ones are held while a later one calls.
func (g *generator) printed() string {
	pieces := []string{g.piece(1), g.operand(pick(g, []*typ{number, text}), 2)}
	if g.chance(30) {
		pieces = append(pieces, g.piece(1))
	}
	if g.chance(60) {
		return strings.Join(pieces, ", ")
	}
	// Before Python 3.12, a field cannot have the quotes of its f-string.
	return `f"{` + strings.ReplaceAll(strings.Join(pieces, "}|{"), `"`, "'") + `}"`
}
