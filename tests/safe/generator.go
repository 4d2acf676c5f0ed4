package safe

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// generator is the state of making one program.
type generator struct {
	*Program
	random     *rand.Rand
	theme      *typ
	role       *typ // its interface, or nil
	names      int
	routines   []*routine
	generators []*routine
	shared     []*variable // the globals

	// What this program may do. Most do only some of it, so that one fault or refusal does not hide the rest.
	raises, recurses, storesNamed       bool
	escapes, decorates, isLazy, watches bool
	// A harmless program has one of these.
	onlyHolds, onlyChanges bool

	*frame
	scope
	lines []string
}

// frame is the state of the routine or script that is being written.
type frame struct {
	routine  *routine
	outer    []*variable // those that it binds but does not own
	isScript bool
	fuel     int  // how many more statements it may have
	isPinned bool // a closure binds one of its objects, so its locals cannot become globals
}

// scope is what a block passes down to the blocks in it, and gets back unchanged.
type scope struct {
	variables  []*variable
	closures   []*routine
	looped     []*typ // containers of these types must keep their sizes
	depth      string // the argument that bounds recursion
	mayRecurse bool
	nesting    int
	loops      int
	inFinally  bool
}

type variable struct {
	name       string
	typ        *typ
	owner      *frame // nil for a global
	fixed      bool   // never bound again
	isNarrowed bool   // an optional that a test has shown to hold a value
	isBorrow   bool   // a global that refers into another, and that only the script binds
}

// Generate makes the program of a seed.
func Generate(seed int) *Program {
	g := newGenerator(seed, themes)
	g.storesNamed = g.chance(4)
	g.escapes = g.chance(30)
	g.decorates = g.chance(15)
	g.Yields = g.chance(30)
	g.isLazy = g.chance(30)
	g.watches = g.chance(15)
	g.writeProgram()
	return g.Program
}

func newGenerator(seed int, themes []*typ) *generator {
	p := &Program{Seed: seed, needs: map[*typ]bool{}, uses: map[*support]bool{}, entered: map[*typ]bool{}, methods: map[*typ][]string{}}
	g := &generator{Program: p, random: rand.New(rand.NewPCG(uint64(seed), 0)), frame: &frame{}}
	g.theme = pick(g, themes)
	g.Theme = g.theme.name
	g.need(g.theme)
	return g
}

func (g *generator) writeProgram() {
	g.raises = g.chance(30)
	g.recurses = g.chance(35)
	if g.chance(30) {
		g.chooseRole()
	}

	g.declareGlobals()
	for range 2 + g.random.IntN(2) {
		g.routines = append(g.routines, g.signature())
	}
	if g.role != nil {
		g.declareRole()
	}
	for i, r := range g.routines {
		if g.Yields && i == 1 { // so that it can call one routine, and the others can walk it
			g.defineGenerator()
		}
		g.define(r)
	}
	g.writeEntry()
}

func (g *generator) declareGlobals() {
	if g.chance(35) {
		return
	}
	g.globals = g.capture(func() {
		g.declareGlobal(g.theme, g.fresh(g.theme, 0))
		if g.chance(25) {
			t := g.objectType()
			g.declareGlobal(t, g.fresh(t, 0))
		}
		if g.chance(15) {
			part := g.anyPlace(func(p place) bool { return p.typ.isObject() && p.typ.isNameable() })
			g.declareGlobal(part.typ, part.code).isBorrow = true
		}
		if g.chance(50) {
			g.declareCounters()
		}
	})
}

func (g *generator) declareGlobal(t *typ, value string) *variable {
	v := &variable{name: g.globalName("g"), typ: t}
	g.emit("%s = %s", v.name, value)
	g.shared = append(g.shared, v)
	g.variables = g.shared
	return v
}

// writeEntry writes the code that runs first, as a function or at the top level.
func (g *generator) writeEntry() {
	g.frame = &frame{routine: &routine{}, isScript: g.chance(30), fuel: 7}
	g.scope = scope{variables: slices.Clone(g.shared), depth: fmt.Sprint(1 + g.random.IntN(2))}
	if g.isScript && g.raises {
		g.nesting++ // it will be inside a try
	}
	body := g.capture(func() {
		if len(g.shared) == 0 || g.chance(25) {
			g.bind(g.theme, g.fresh(g.theme, 0))
		}
		g.hold()
		g.statements(3)
		g.callUncalled()
		g.statements(2)
		g.report(g.variables)
	})
	if !g.isPinned {
		g.flatten(body)
	}
	if !g.isScript {
		name := g.globalName("run")
		g.functions = append(g.functions, g.function("def "+name+"():", body)...)
		body = []string{name + "()"}
	}
	g.script = g.guarded(body)
}

// guarded catches what the entry may raise.
func (g *generator) guarded(body []string) []string {
	if !g.raises {
		return body
	}
	return slices.Concat([]string{"try:"}, indent(body), []string{"except Failure:", `    print("failed")`})
}

// callUncalled makes sure that no routine is written in vain.
func (g *generator) callUncalled() {
	for _, r := range slices.Backward(g.routines) {
		if !r.called {
			g.callStatement(r)
		}
	}
	if len(g.generators) > 0 {
		g.consume()
	}
}

func (g *generator) need(t *typ) {
	for _, part := range t.parts() {
		isNewFamily := (part == shape || part.base == shape) && !g.needs[shape]
		g.needs[part] = true
		if part == action {
			g.uses[closures] = true
		}
		if part == cell && !g.needs[tagged] {
			g.need(tagged)
		}
		if isNewFamily {
			g.needs[shape] = true
			g.need(ring)
			g.need(square)
		}
	}
}

// objectType picks a type from the theme that a name can refer to.
func (g *generator) objectType() *typ {
	return pick(g, filter(g.theme.parts(), func(t *typ) bool { return t.isObject() && t.isNameable() }))
}

func (g *generator) globalName(prefix string) string {
	g.names++
	return fmt.Sprintf("%s%d_%d", prefix, g.names, g.Seed)
}

// localName gives the entry's variables names that are fit for globals, which they are in a script.
func (g *generator) localName(prefix string) string {
	if g.routine.name == "" {
		return g.globalName(prefix)
	}
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// declare brings a new local into scope.
func (g *generator) declare(prefix string, t *typ) *variable {
	v := &variable{name: g.localName(prefix), typ: t, owner: g.frame, fixed: t == view || g.chance(40)}
	g.variables = append(slices.Clip(g.variables), v)
	return v
}

// bind gives a value to a new local.
func (g *generator) bind(t *typ, value string) *variable {
	v := g.declare("v", t)
	if t == text || t == action || t.isInterface() {
		g.emit("%s: %s = %s", v.name, t.name, value)
	} else {
		g.emit("%s = %s", v.name, value)
	}
	return v
}

// noteBinding records that the current routine binds a variable, which may need a global or nonlocal statement.
func (g *generator) noteBinding(v *variable) {
	if v.owner == g.frame || slices.Contains(g.outer, v) {
		return
	}
	g.outer = append(g.outer, v)
	if v.owner != nil && !v.typ.isScalar() {
		v.owner.isPinned = true // assigning to a global inside a function would copy the object
	}
}

func (g *generator) emit(format string, args ...any) {
	g.lines = append(g.lines, fmt.Sprintf(format, args...))
}

// capture returns the lines that write emits.
func (g *generator) capture(write func()) []string {
	before := g.lines
	g.lines = nil
	write()
	written := g.lines
	g.lines = before
	return written
}

// indented writes a block. The names that it declares end with it, since some path may not assign them.
func (g *generator) indented(write func()) {
	outer := g.scope
	g.nesting++
	lines := g.capture(write)
	if len(lines) == 0 {
		lines = []string{"pass"}
	}
	g.lines = append(g.lines, indent(lines)...)
	g.scope = outer
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

// option is one thing to write. Where it does not apply, it writes nothing and returns false.
type option struct {
	weight int
	write  func() bool
}

// oneOf tries options at random, by weight, until one applies.
func (g *generator) oneOf(options ...option) bool {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	for total > 0 {
		i := 0
		for roll := g.random.IntN(total); roll >= options[i].weight; i++ {
			roll -= options[i].weight
		}
		if options[i].write() {
			return true
		}
		total -= options[i].weight
		options[i].weight = 0
	}
	return false
}

func pick[T any](g *generator, choices []T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) either(choices ...string) string { return pick(g, choices) }

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(x T) bool { return !keep(x) })
}
