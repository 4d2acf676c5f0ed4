package safe

import (
	"fmt"
	"slices"
)

// This file writes generators and their consumers, lazy iterators, and starred targets.

// defineGenerator writes a function or a method that yields parts of the root, among other statements.
func (g *generator) defineGenerator() {
	r := &routine{name: g.globalName("gen"), item: g.objectType()}
	if g.chance(40) {
		r.item = pick(g, []*typ{number, text})
	}
	if g.chance(40) {
		r.receiver = g.theme
	} else {
		r.params = []*typ{g.theme}
	}
	if g.chance(50) {
		r.params = append(r.params, g.parameterType())
	}
	g.scope = scope{variables: slices.Clone(g.shared), depth: "0"}
	lines := g.definition(r, r.receiver, 3)
	if r.receiver == nil {
		g.functions = append(g.functions, lines...)
	} else {
		g.methods[r.receiver] = append(g.methods[r.receiver], lines...)
	}
	r.defined = true
	g.generators = append(g.generators, r)
}

func (g *generator) yieldOne() bool {
	if g.routine.item == nil || g.inFinally {
		return false
	}
	g.routine.walks = append(g.routine.walks, g.looped...)
	g.emit("yield %s", g.value(g.routine.item, 1))
	return true
}

// yieldSome yields while it holds something, perhaps with a cleanup that shows when the generator is closed.
func (g *generator) yieldSome() {
	known := len(g.variables)
	g.hold()
	write := func() {
		g.oneOf(option{2, g.yieldElements}, option{1, g.yieldOne})
		g.report(g.variables[known:])
	}
	if g.chance(50) {
		write()
		return
	}
	g.emit("try:")
	g.indented(write)
	g.emit("finally:")
	g.indented(g.cleanUp)
}

// cleanUp fills a generator's finally. It calls nothing, since no one could catch what that raised during a close.
func (g *generator) cleanUp() { g.emit(`print("cleanup", %s)`, g.piece(0)) }

func (g *generator) yieldElements() bool {
	p, ok := g.placeOf(func(t *typ) bool { return t.elem == g.routine.item })
	if !ok {
		return false
	}
	g.routine.walks = append(g.routine.walks, p.typ)
	if g.chance(40) {
		g.emit("yield from %s", elementsOf(p))
		return true
	}
	each := g.localName("x")
	g.emit("for %s in %s:", each, elementsOf(p))
	g.emit("    yield %s", each)
	g.emit("    print(%s)", observed(place{code: each, typ: p.typ.elem}))
	return true
}

func elementsOf(container place) string {
	if container.typ.kind == dictKind {
		return container.code + ".values()"
	}
	return container.code
}

// consume walks a generator, or stores it and takes a few items.
func (g *generator) consume() bool {
	found := filter(g.generators, g.canCall)
	if len(found) == 0 {
		return false
	}
	r := pick(g, found)
	started := g.call(r, 1)
	outer := g.scope
	g.looped = slices.Concat(g.looped, r.walks)
	if g.chance(50) {
		g.walk(r.item, started, g.chance(30))
	} else {
		g.stepStored(r, started)
	}
	g.scope = outer
	return true
}

// walk writes a loop over an iterator.
func (g *generator) walk(item *typ, iterator string, stopsEarly bool) {
	outer := g.scope
	g.emit("for %s in %s:", g.pattern(item), iterator)
	g.loops++
	g.indented(func() {
		g.body(len(outer.variables))
		if stopsEarly {
			g.emit("break")
		}
	})
	g.scope = outer
}

// stepStored keeps a generator waiting while other statements run, and then abandons it wherever it has got to.
func (g *generator) stepStored(r *routine, started string) {
	name := g.localName("it")
	iterator, abandon := name, name+" = None"
	if g.chance(40) {
		started = "[" + started + "]"
		iterator, abandon = name+"[0]", name+".clear()"
	}
	g.emit("%s = %s", name, started)
	g.emit("try:")
	g.indented(func() {
		known := len(g.variables)
		if g.chance(30) {
			g.mutate()
		}
		g.bind(r.item, "next("+iterator+")") // every generator yields before it can return
		g.body(known)
		if g.chance(60) {
			g.walk(r.item, iterator, g.chance(60))
			g.report(g.variables[known:])
		}
	})
	g.emit("finally:")
	g.emit("    %s", abandon)
}

// lazyLoop walks a container through map, filter, zip or a generator expression, which see what the body changes.
func (g *generator) lazyLoop() bool {
	if !g.isLazy {
		return false
	}
	p, ok := g.reference(func(t *typ) bool { return t.isContainer() && t.elem.isNameable() }, 1)
	if !ok {
		return false
	}
	item, source := p.typ.elem, elementsOf(p)
	measure := measureOf("e", item)
	switch g.random.IntN(5) {
	case 0:
		source = fmt.Sprintf("filter(lambda e: %s %% 3 != 0, %s)", measure, source)
	case 1:
		item, source = text, fmt.Sprintf("map(lambda e: word(%s), %s)", measure, source)
	case 2:
		source = fmt.Sprintf("(e for e in %s if %s %% 3 != 1)", source, measure)
	case 3:
		item, source = tupleOf(item, number), fmt.Sprintf("zip(%s, range(3))", source)
	default:
		item, source = tupleOf(number, item), fmt.Sprintf("enumerate(%s)", source)
	}
	outer := g.scope
	g.looped = append(slices.Clip(g.looped), p.typ)
	if g.chance(50) {
		// An iterator's pairs hold copies of the objects.
		g.Shares = g.Shares || item.kind == tupleKind && p.typ.elem.isObject()
		name := g.localName("lazy")
		g.emit("%s = %s", name, source)
		g.mutate()
		source = name
	}
	g.walk(item, source, g.chance(20))
	g.scope = outer
	return true
}

// measureOf spells a number that depends on a value.
func measureOf(code string, t *typ) string {
	switch {
	case t == number:
		return code
	case t == action:
		return code + "(0)"
	case t.isClass():
		return code + ".n"
	}
	return "len(" + code + ")"
}

// unpackStarred names one end of a list. The rest may be empty, so it is only printed.
func (g *generator) unpackStarred() bool {
	if g.onlyHolds {
		return false
	}
	p, ok := g.reference(func(t *typ) bool { return t.kind == listKind && t.elem.storesAlike() }, 1)
	if !ok {
		return false
	}
	rest := g.localName("rest")
	g.emit(g.either("%[1]s, *%[2]s = %[3]s", "*%[2]s, %[1]s = %[3]s"), g.pattern(p.typ.elem), rest, p.code)
	g.mutate()
	g.emit("print(%s)", shown(rest, p.typ, 0))
	return true
}
