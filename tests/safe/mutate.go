package safe

import "fmt"

// mutate writes a statement that moves, replaces or removes something that others may hold.
func (g *generator) mutate() bool {
	if g.onlyHolds {
		return g.write()
	}
	return g.oneOf(
		option{6, g.overwrite},
		option{6, g.grow},
		option{4, g.remove},
		option{2, g.transfer},
		option{2, g.clear},
		option{2, g.swap},
		option{2, g.reorder},
		option{2, g.appendText},
		option{1, g.exchange},
	)
}

func (g *generator) overwrite() bool {
	p, ok := g.findPlace(func(p place) bool { return g.canAssign(p) && p.typ != number && p.typ != shape })
	if ok {
		g.emit("%s = %s", g.target(p), g.fresh(p.typ, 1))
	}
	return ok
}

// resizable picks a container whose size may change here, and records that it does.
func (g *generator) resizable(wanted func(*typ) bool) (place, bool) {
	p, ok := g.placeOf(func(t *typ) bool { return t.isContainer() && g.canResize(t) && wanted(t) })
	if ok {
		g.noteResize(p.typ)
	}
	return p, ok
}

func anyType(*typ) bool { return true }

// add spells a statement that puts a value in a container.
func (g *generator) add(container place, value string) string {
	form := "%s.append(%s)"
	switch container.typ.kind {
	case dictKind:
		form = "%s[" + pick(g, container.typ.keys()) + "] = %s"
	case dequeKind:
		form = g.either(form, "%s.appendleft(%s)")
	case listKind:
		form = g.either(form, form, "%s.insert(0, %s)")
	}
	return fmt.Sprintf(form, container.code, value)
}

func (g *generator) grow() bool {
	p, ok := g.resizable(anyType)
	if !ok {
		return false
	}
	t := p.typ
	isFullList := t.kind == listKind && !t.mayBeEmpty
	switch {
	case isFullList && p.isSlot && g.chance(10):
		g.emit("%s += %s", p.code, g.fresh(t, 0))
	case isFullList && g.chance(10):
		g.emit("%s.extend(%s)", p.code, g.fresh(t, 1))
	case isFullList && g.chance(8):
		g.emit("%s[%s] = %s", p.code, g.either(":1", "1:", ":0"), t.madeFrom(g.literal()))
	case g.chance(50):
		g.emit("%s", g.add(p, g.fresh(t.elem, 1)))
	default:
		g.growPastCapacity(p)
	}
	return true
}

func (g *generator) growPastCapacity(p place) {
	counter := g.localName("i")
	value := g.constant(p.typ.elem)
	g.emit("for %s in range(%d):", counter, 3+g.random.IntN(7))
	switch p.typ.key {
	case number:
		g.emit("    %s[%s + 3] = %s", p.code, counter, value)
	case text:
		g.emit("    %s[word(%s)] = %s", p.code, counter, value)
	default:
		g.emit("    %s", g.add(p, value))
	}
}

// taking spells a test that a container can spare an element, and then an expression and a statement that remove it.
func (g *generator) taking(p place) (guard, pop, del string) {
	if p.typ.kind == dictKind {
		key := p.typ.keys()[1]
		return key + " in " + p.code, p.code + ".pop(" + key + ")", "del " + p.code + "[" + key + "]"
	}
	guard = "len(" + p.code + ") > 1"
	if p.typ.mayBeEmpty {
		guard = "len(" + p.code + ") > 0"
	}
	if p.typ.kind == dequeKind {
		pop = p.code + g.either(".pop()", ".popleft()")
		return guard, pop, pop
	}
	return guard, p.code + g.either(".pop()", ".pop(0)"), "del " + p.code + g.either("[0]", "[-1]")
}

func (g *generator) remove() bool {
	p, ok := g.resizable(anyType)
	if !ok {
		return false
	}
	if p.typ.kind == dictKind && g.chance(50) {
		key := p.typ.keys()[0]
		g.emit(g.either("del %s[%s]", "%s.pop(%s)"), p.code, key)
		g.emit("%s[%s] = %s", p.code, key, g.constant(p.typ.elem))
		return true
	}
	guard, pop, del := g.taking(p)
	g.emit("if %s:", guard)
	g.indented(func() {
		if g.chance(70) || !p.typ.elem.isNameable() {
			g.emit("%s", g.either(pop, del))
			return
		}
		taken := g.bind(p.typ.elem, pop)
		g.statements(1)
		g.report([]*variable{taken})
	})
	return true
}

// transfer pops an element and stores it elsewhere. Never among a Node's children, which could be its own.
func (g *generator) transfer() bool {
	from, ok := g.resizable(func(t *typ) bool { return t.elem != number })
	if !ok {
		return false
	}
	elem := from.typ.elem
	guard, pop, _ := g.taking(from)
	g.emit("if %s:", guard)
	slot, hasSlot := g.findPlace(func(p place) bool { return p.typ == elem && g.canAssign(p) })
	if hasSlot && g.chance(50) {
		g.emit("    %s = %s", g.target(slot), pop)
		return true
	}
	to, hasContainer := g.resizable(func(t *typ) bool { return t.elem == elem && !t.mayBeEmpty })
	if hasContainer {
		pop = g.add(to, pop)
	}
	g.emit("    %s", pop)
	return true
}

func (g *generator) clear() bool {
	p, ok := g.resizable(anyType)
	if !ok {
		return false
	}
	g.emit("%s.clear()", p.code)
	if p.typ.kind == dictKind {
		g.emit("%s[%s] = %s", p.code, p.typ.keys()[0], g.constant(p.typ.elem))
	} else if !p.typ.mayBeEmpty {
		g.emit("%s", g.add(p, g.constant(p.typ.elem)))
	}
	return true
}

// swap exchanges two slots or two names. The children of two Nodes stay, since one Node may be inside the other.
func (g *generator) swap() bool {
	canSwap := func(p place) bool {
		isLocal := g.isAlias(p) && p.variable.owner != nil
		return (p.isSlot || isLocal) && !p.typ.mayBeEmpty
	}
	first, ok := g.findPlace(func(p place) bool { return canSwap(p) && p.typ != number })
	if !ok {
		return false
	}
	second, ok := g.findPlace(func(p place) bool {
		isAlike := p.typ == first.typ && p.isSlot == first.isSlot
		return isAlike && p.code != first.code && canSwap(p)
	})
	if ok {
		g.emit("%s, %s = %s, %s", g.target(first), g.target(second), second.code, first.code)
	}
	return ok
}

// exchange takes the old object out of a slot as it puts a new one in.
func (g *generator) exchange() bool {
	p, ok := g.findPlace(func(p place) bool { return p.isSlot && p.typ != number && p.typ.isNameable() })
	if ok {
		value := g.fresh(p.typ, 1)
		g.emit("%s, %s = %s, %s", g.declare("old", p.typ).name, p.code, p.code, value)
	}
	return ok
}

func (g *generator) reorder() bool {
	// Python counts turning a deque as a change of size.
	p, ok := g.placeOf(func(t *typ) bool { return t.kind == listKind || t.kind == dequeKind && g.canResize(t) })
	if !ok {
		return false
	}
	switch elem := p.typ.elem; {
	case p.typ.kind == dequeKind:
		g.noteResize(p.typ)
		g.emit("%s.rotate(1)", p.code)
	case elem.isScalar() && g.chance(60):
		g.emit("%s.sort(%s)", p.code, g.either("", "reverse=True"))
	case elem.isClass() && g.chance(60):
		g.emit("%s.sort(key=lambda e: %s)", p.code, g.either("-e.n", "e.n % 5"))
	default:
		g.emit("%s.reverse()", p.code)
	}
	return true
}

func (g *generator) appendText() bool {
	p, ok := g.findPlace(func(p place) bool { return p.typ == text && g.canAssign(p) })
	if !ok {
		return false
	}
	if g.chance(50) {
		g.emit("%s += %s", g.target(p), g.either(`"+"`, `" and a tail that needs the heap"`))
		return true
	}
	g.emit("if len(%s) < 70:", p.code)
	g.emit("    %s += %s", g.target(p), g.text(2))
	return true
}

// write changes a number in place, which must show through every name of its object.
func (g *generator) write() bool {
	p, ok := g.findPlace(func(p place) bool { return p.typ == number && g.canAssign(p) })
	if !ok {
		return false
	}
	if g.chance(70) {
		g.emit("%s += %s %% 7 + 1", g.target(p), g.operand(number, 2))
	} else {
		g.emit("%s = %s", g.target(p), g.number(2))
	}
	return true
}

// storeNamed stores an object and then changes it. Python shares it, so a compiler that copies it must say so.
func (g *generator) storeNamed() bool {
	if !g.storesNamed {
		return false
	}
	p, ok := g.resizable(func(t *typ) bool { return t.elem.isClass() && !t.elem.isShared })
	if !ok {
		return false
	}
	v := g.bind(p.typ.elem, g.fresh(p.typ.elem, 0))
	g.emit("%s", g.add(p, v.name))
	g.emit("%s.n += 1", v.name)
	g.Shares = true
	return true
}
