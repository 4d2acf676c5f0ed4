package safe

// This file writes tuple and chained assignments. Most are of constants, which a compiler may be tempted to store
// once, before a script starts.

// assignSeveral binds two things in one statement.
func (g *generator) assignSeveral() bool {
	if g.chance(25) {
		g.bindTwoObjects()
		return true
	}
	values := [2]string{g.argument(0), g.argument(0)}
	first := g.numberTarget()
	second := g.numberTarget()
	g.assignTwo(first, second, values)
	// The change shows if the assignment does not run again, in the next round or call.
	g.emit("%s += %s %% 7 + 1", first, second)
	g.emit("print(%s, %s)", first, second)
	return true
}

func (g *generator) assignTwo(first, second string, values [2]string) {
	if g.chance(50) {
		g.emit("%s, %s = %s, %s", first, second, values[0], values[1])
	} else {
		g.emit("%s = %s = %s", first, second, values[0])
	}
}

// numberTarget spells a number to assign: a variable that there is, a field or an element, or a new variable.
func (g *generator) numberTarget() string {
	wantsSlot := g.chance(20)
	p, ok := g.findPlace(func(p place) bool { return p.typ == number && p.isSlot == wantsSlot && g.canAssign(p) })
	if ok && g.chance(70) {
		return g.target(p)
	}
	v := g.declare("n", number)
	v.fixed = false
	return v.name
}

func (g *generator) bindTwoObjects() {
	t := g.objectType()
	values := [2]string{g.fresh(t, 0), g.fresh(t, 0)}
	first := g.declare("v", t)
	second := g.declare("v", t)
	g.assignTwo(first.name, second.name, values)
}

// declareCounters declares two globals, which routines may assign together again.
func (g *generator) declareCounters() {
	first := &variable{name: g.globalName("n"), typ: number}
	second := &variable{name: g.globalName("n"), typ: number}
	g.assignTwo(first.name, second.name, [2]string{g.literal(), g.literal()})
	g.shared = append(g.shared, first, second)
	g.variables = g.shared
}
