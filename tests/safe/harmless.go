package safe

// GenerateHarmless makes a program in which nothing is moved or replaced while it is held.
// It is the control: if one differs from CPython, the fault is in the generator or outside the ownership analysis.
func GenerateHarmless(seed int) *Program {
	g := newGenerator(seed, plainThemes)
	if seed%2 == 0 {
		g.onlyHolds = true
		g.writeProgram()
	} else {
		g.writeChangesAlone()
	}
	return g.Program
}

// writeChangesAlone writes a program that changes its objects in every way, and reaches them only from the root.
func (g *generator) writeChangesAlone() {
	g.onlyChanges = true
	g.frame = &frame{routine: &routine{}, isScript: true}
	g.script = g.capture(func() {
		g.bind(g.theme, g.fresh(g.theme, 0))
		for range 12 {
			root := g.variables[:1]
			g.variables = root
			g.mutate()
			g.report(root)
		}
	})
	g.flatten(g.script)
}
