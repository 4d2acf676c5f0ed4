package safe

import (
	"slices"
	"strings"
)

const deepestNesting = 2

// statements writes up to count statements, as far as the routine's fuel lasts.
func (g *generator) statements(count int) {
	for range count {
		if g.fuel <= 0 {
			return
		}
		g.fuel--
		g.statement()
	}
}

func (g *generator) statement() {
	options := []option{
		{10, g.hold},
		{8, g.holdAsRole},
		{4, g.rebind},
		{7, g.mutate},
		{9, g.callSome},
		{4, g.write},
		{5, g.print},
		{1, g.unpack},
		{10, g.assignSeveral},
		{10, g.storeNamed},
		{8, g.raise},
		{12, g.yieldOne},
		{2, g.unpackStarred},
	}
	if g.nesting < deepestNesting {
		options = append(options,
			option{20, g.recursion},
			option{6, g.containerLoop},
			option{3, g.countedLoop},
			option{2, g.branch},
			option{2, g.with},
			option{2, g.try},
			option{3, g.nestedDef},
			option{1, g.lambda},
			option{6, g.descend},
			option{16, g.narrow},
			option{12, g.consume},
			option{10, g.lazyLoop},
			option{10, g.escapingDef},
			option{8, g.watchTokens},
			option{3, g.watchCell},
		)
	}
	g.oneOf(options...)
}

// body fills a block. It disturbs what the block holds, and then reads the variables declared since the first known.
func (g *generator) body(known int) {
	if g.loops > 0 && g.chance(25) {
		g.assignSeveral()
	}
	g.statements(g.random.IntN(2))
	g.oneOf(option{1, g.callSome}, option{1, g.mutate})
	g.report(g.variables[known:])
}

// report writes through some variables and prints them all, so that a reference that has gone astray shows.
func (g *generator) report(variables []*variable) {
	var pieces []string
	for _, v := range variables {
		p := place{code: v.name, typ: v.typ}
		counters := filter(g.within(p), func(p place) bool { return p.typ == number && p.isSlot })
		if len(counters) > 0 && g.chance(30) {
			g.emit("%s += 1", counters[0].code)
		}
		pieces = append(pieces, observed(p))
	}
	if len(pieces) > 0 {
		g.emit("print(%s)", strings.Join(pieces, ", "))
	}
}

// hold gives a name to something inside another object.
func (g *generator) hold() bool {
	p, ok := g.reference(func(t *typ) bool { return t.isNameable() && t != number && t != g.theme }, 2)
	if ok {
		g.emit("%s = %s", g.declare("v", p.typ).name, p.code)
	}
	return ok
}

// rebind points a name at another object, perhaps one that a deeper block made.
func (g *generator) rebind() bool {
	if g.onlyHolds {
		return false // binding a name again may replace what it owns
	}
	p, ok := g.findPlace(func(p place) bool { return g.isAlias(p) && p.typ != number })
	if !ok {
		return false
	}
	value := g.value(p.typ, 1)
	if value == p.code {
		value = g.fresh(p.typ, 1)
	}
	g.emit("%s = %s", g.target(p), value)
	return true
}

func (g *generator) unpack() bool {
	p, ok := g.placeOf(func(t *typ) bool { return t.kind == tupleKind })
	if ok {
		g.emit("%s = %s", g.pattern(p.typ), p.code)
	}
	return ok
}

// pattern declares the names that take a value of a type.
func (g *generator) pattern(t *typ) string {
	if t.kind == tupleKind {
		return "(" + g.pattern(t.fields[0].typ) + ", " + g.pattern(t.fields[1].typ) + ")"
	}
	v := g.declare("x", t)
	v.fixed = true
	return v.name
}

func (g *generator) callSome() bool {
	r := g.callee(func(*routine) bool { return true })
	if r != nil {
		g.callStatement(r)
	}
	return r != nil
}

func (g *generator) print() bool {
	g.emit("print(%s)", g.printed())
	return true
}

func (g *generator) branch() bool {
	known := len(g.variables)
	g.emit("if %s:", g.condition(1))
	g.indented(func() {
		g.body(known)
		g.leave()
	})
	if g.chance(30) {
		g.emit("else:")
		g.indented(func() { g.body(known) })
	}
	return true
}

// leave may end a block with a jump.
func (g *generator) leave() {
	switch {
	case g.inFinally || g.chance(50):
	case g.loops > 0:
		g.emit("%s", g.either("break", "continue"))
	case g.routine.result != nil:
		g.emit("return %s", g.value(g.routine.result, 1))
	}
}

func (g *generator) containerLoop() bool {
	subject, ok := g.reference((*typ).isContainer, 1)
	if !ok {
		return false
	}
	t := subject.typ
	var keeper *variable
	canKeep := t.elem.isNameable() && t.elem != number
	if canKeep && g.chance(40) {
		keeper = g.keeper(t.elem)
	}
	outer := g.scope
	target := g.pattern(t.elem)
	switch {
	case t.kind == dictKind && g.chance(50):
		g.emit("for %s, %s in %s.items():", g.pattern(t.key), target, subject.code)
	case t.kind == dictKind:
		g.emit("for %s in %s.values():", target, subject.code)
	case g.chance(15):
		g.emit("for %s, %s in enumerate(%s):", g.localName("i"), target, subject.code)
	default:
		g.emit(g.either("for %s in %s:", "for %s in %s:", "for %s in reversed(%s):"), target, subject.code)
	}
	g.looped = append(slices.Clip(g.looped), t)
	g.loops++
	g.indented(func() {
		g.body(len(outer.variables))
		g.keep(keeper, target)
	})
	g.scope = outer
	return true
}

// countedLoop makes or finds an object in each round, and may keep it for the next.
func (g *generator) countedLoop() bool {
	t := g.objectType()
	if g.chance(20) {
		t = text
	}
	keeper := g.keeper(t)
	known := len(g.variables) - 1
	counter := g.localName("i")
	g.emit("for %s in range(%d):", counter, 2+g.random.IntN(2))
	g.indented(func() {
		g.loops++
		g.variables = append(slices.Clip(g.variables), &variable{name: counter, typ: number, owner: g.frame, fixed: true})
		made := t.madeFrom(g.literal() + " + " + counter)
		current := g.bind(t, g.either(made, made, g.value(t, 1)))
		g.body(known)
		g.keep(keeper, current.name)
	})
	return true
}

// keeper declares the name that will hold the previous object of a loop, or the best so far.
func (g *generator) keeper(t *typ) *variable {
	v := g.bind(t, g.value(t, 0))
	v.fixed = false
	return v
}

func (g *generator) keep(keeper *variable, current string) {
	switch {
	case keeper == nil || g.onlyHolds:
		return
	case g.chance(50):
		g.emit("%s = %s", keeper.name, current)
		return
	case keeper.typ.isClass():
		g.emit("if %s.n %% 5 >= %s.n %% 5:", current, keeper.name)
	default:
		g.emit("if %s:", g.condition(0))
	}
	g.emit("    %s = %s", keeper.name, current)
}

// descend walks a name down a tree, further than any path in the source reaches.
func (g *generator) descend() bool {
	start, ok := g.placeOf(node.is)
	if !ok {
		return false
	}
	if g.canResize(children) && !g.onlyHolds {
		g.noteResize(children)
		g.emit("%s.kids.append(%s)", start.code, g.fresh(node, 0))
	}
	v := g.bind(node, start.code)
	v.fixed = false
	g.emit("%s len(%s.kids) > 0:", g.either("if", "while"), v.name)
	g.emit("    %s = %s.kids[%s]", v.name, v.name, g.subscript(children))
	return true
}

func (g *generator) with() bool {
	subject, ok := g.reference(func(t *typ) bool { return t.isClass() && t != shape && t.base == nil }, 1)
	if !ok {
		return false
	}
	g.entered[subject.typ] = true
	outer := g.scope
	if g.chance(60) {
		g.emit("with %s as %s:", subject.code, g.pattern(subject.typ))
	} else {
		g.emit("with %s:", subject.code)
	}
	g.indented(func() { g.body(len(outer.variables)) })
	g.scope = outer
	return true
}

func (g *generator) try() bool {
	known := len(g.variables)
	g.emit("try:")
	g.indented(func() {
		g.body(known)
		if g.raises {
			g.emitRaise()
		}
		g.leave()
	})
	if g.raises {
		g.handler()
	}
	if !g.raises || g.chance(40) {
		g.emit("finally:")
		g.indented(func() {
			g.inFinally = true
			if g.routine.item != nil {
				g.cleanUp()
				return
			}
			g.mutate()
		})
	}
	return true
}

func (g *generator) handler() {
	caught := g.localName("error")
	g.emit("except Failure as %s:", caught)
	g.indented(func() {
		if g.chance(50) {
			g.mutate()
		}
		g.emit("print(%s, %s)", caught, g.piece(0))
	})
}

// raise fails in a routine. In the entry, it would only end the program early.
func (g *generator) raise() bool {
	if !g.raises {
		return false
	}
	if g.routine.name == "" {
		return g.nesting < deepestNesting && g.try()
	}
	g.emitRaise()
	return true
}

func (g *generator) emitRaise() {
	g.emit("if %s %% 3 == 0:", g.number(0))
	g.emit("    raise Failure(%s)", g.text(1))
}
