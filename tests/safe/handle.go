package safe

import (
	"fmt"
	"slices"
	"strings"
)

// This file writes what is particular to shared objects, weak fields and optionals.

// freshForm spells a value to store, where its type allows more than a new object.
func (g *generator) freshForm(t *typ, effort int) (string, bool) {
	switch {
	case t.isOptional():
		return g.freshOptional(t, effort), true
	case t.isHandle() && g.chance(45):
		p, ok := g.reference(t.accepts, effort)
		if ok {
			return p.code, true
		}
	case t == cell && g.chance(40):
		return g.fresh(tagged, effort), true
	case t.kind == listKind && t.elem.storesAlike() && g.chance(15):
		if p, ok := g.placeOf(t.is); ok {
			return fmt.Sprintf("[*%s, %s]", p.code, g.fresh(t.elem, effort)), true
		}
	}
	if t == action {
		return g.freshAction(effort), true
	}
	return "", false
}

func (g *generator) freshOptional(t *typ, effort int) string {
	if g.chance(35) {
		return "None"
	}
	if p, ok := g.placeOf(t.is); ok && t.held.storesAlike() && g.chance(20) {
		return p.code
	}
	return g.fresh(t.held, effort)
}

// narrow names what an optional holds, and keeps it while the optional may be overwritten.
func (g *generator) narrow() bool {
	p, ok := g.reference((*typ).isOptional, 1)
	if !ok {
		return false
	}
	held := p.typ.held
	if g.chance(15) {
		g.bind(held, fmt.Sprintf("%s or %s", p.code, g.constant(held)))
		return true
	}
	outer := g.scope
	v := g.declare("o", held)
	v.fixed = true
	v.isNarrowed = true
	body := func() {
		if slot, ok := g.placeOf(p.typ.is); ok && slot.isSlot && g.chance(50) {
			g.emit("%s = %s", slot.code, g.fresh(p.typ, 0))
		}
		g.body(len(outer.variables))
	}
	switch g.random.IntN(3) {
	case 0:
		g.emit("if (%s := %s) is not None:", v.name, p.code)
		g.indented(body)
	case 1:
		g.emit("%s = %s", v.name, p.code)
		g.emit(g.either("if %s is not None:", "if %s:"), v.name)
		g.indented(body)
	default:
		g.emit("match %s:", p.code)
		g.emit("    case None:")
		g.emit(`        print("none")`)
		g.emit("    case %s:", v.name)
		g.lines = append(g.lines, indent(g.capture(func() { g.indented(body) }))...)
	}
	g.scope = outer
	return true
}

// watchCell reads a weak field whose object a name keeps alive, whatever else lets go of it.
func (g *generator) watchCell() bool {
	p, ok := g.reference(cell.is, 1)
	if !ok {
		return false
	}
	g.uses[watcher] = true
	kept := g.bind(cell, p.code)
	kept.fixed = true
	name := g.localName("w")
	g.emit("%s = Watcher(%s)", name, kept.name)
	g.oneOf(option{1, g.callSome}, option{1, g.mutate})
	g.emit("%s.seen.n += 1", name)
	g.emit("print(%[1]s.seen.show(), %[1]s.seen is %[2]s)", name, kept.name)
	return true
}

// tokenMoves are the ways to pass Tokens around. A and B are names, K is a Keeper, and N is a number.
var tokenMoves = []string{
	"A = Token(N)",
	"A = B",
	"A = None",
	"A = K.strong",
	"A = K.seen",
	"K.strong = A",
	"K.strong = Token(N)",
	"K.strong = None",
	"K.seen = A",
	"K.seen = K.strong",
	"K.read = None",
	"A, K.strong = K.strong, A",
	"if A is not None:\n    K.row.append(A)",
	"if A is not None:\n    K.read = reader(A)",
	"if len(K.row) > 0:\n    K.row.pop(0)",
	"if len(K.row) > 0:\n    K.row[0] = Token(N)",
	"if K.strong is not None:\n    K.strong.leave(K)",
}

// watchTokens passes objects among names, fields and closures, and shows when each ends.
func (g *generator) watchTokens() bool {
	if !g.watches {
		return false
	}
	g.uses[tokens] = true
	names := []string{g.localName("t"), g.localName("t")}
	keeper := g.localName("k")
	move := func(form string) {
		spelled := strings.NewReplacer("A", names[0], "B", names[1], "K.", keeper+".", "(K)", "("+keeper+")", "(N)", "("+g.literal()+")")
		g.lines = append(g.lines, strings.Split(spelled.Replace(form), "\n")...)
	}
	g.emit("%s = Keeper()", keeper)
	move("A: Token | None = Token(N)\nB: Token | None = Token(N)\nK.seen = A")
	g.emit("try:")
	g.indented(func() {
		for range 3 {
			for range 3 {
				move(pick(g, tokenMoves))
				if g.chance(50) {
					slices.Reverse(names)
				}
			}
			move("print(number_of(K.seen))")
		}
		g.statements(1)
	})
	g.emit("finally:")
	g.indented(func() {
		move("A = None\nB = None\nK.strong = None\nK.read = None\nwhile len(K.row) > 0:\n    K.row.pop()\nprint(K.seen is None)")
	})
	return true
}
