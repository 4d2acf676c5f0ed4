package safe

import (
	"fmt"
	"slices"
	"strings"
)

// routine is a function, a method, a nested def or a lambda.
type routine struct {
	name     string
	receiver *typ // nil unless it is a method; Shape's and an interface's have two bodies
	params   []*typ
	result   *typ
	item     *typ // what it yields, if it is a generator
	hasDepth bool // its last parameter bounds recursion

	defined, called bool
	resizes         []*typ // the types of container whose size it may change
	walks           []*typ // the types of container that it may be walking when it yields
	resizesAny      bool   // it calls a routine that was not yet written
}

// signature decides how a routine is called. All are decided before any body, so that calls can form cycles.
func (g *generator) signature() *routine {
	r := &routine{name: g.globalName("f"), result: g.resultType(), hasDepth: g.recurses}
	switch roll := g.random.IntN(100); {
	case g.role != nil && g.chance(50):
		r.receiver = g.role
	case roll < 20:
		r.receiver = shape
		g.need(shape)
	case roll < 50:
		r.receiver = pick(g, filter(g.theme.parts(), (*typ).isClass))
	}
	// Without the root, it could change little that its callers hold.
	seesRoot := r.receiver == g.theme || len(g.shared) > 0 && g.chance(70)
	if !seesRoot {
		r.params = append(r.params, g.theme)
	}
	for range g.random.IntN(3) {
		r.params = append(r.params, g.parameterType())
	}
	g.random.Shuffle(len(r.params), func(i, j int) { r.params[i], r.params[j] = r.params[j], r.params[i] })
	return r
}

func (g *generator) parameterType() *typ {
	if g.role != nil && g.chance(25) {
		return g.role
	}
	if g.needs[action] && g.chance(25) {
		return action
	}
	if g.chance(55) {
		return g.objectType()
	}
	return pick(g, []*typ{number, number, text, view, view})
}

func (g *generator) resultType() *typ {
	if g.needs[action] && g.chance(25) {
		return action
	}
	if g.chance(30) {
		return g.objectType()
	}
	return pick(g, []*typ{number, number, number, text, text, nil})
}

// define writes a function or a method of the program.
func (g *generator) define(r *routine) {
	write := func(self *typ, fuel int) []string {
		g.scope = scope{variables: slices.Clone(g.shared), depth: "depth"}
		return g.definition(r, self, fuel)
	}
	switch r.receiver {
	case nil:
		g.functions = append(g.functions, write(nil, 4)...)
	case shape:
		for _, t := range []*typ{shape, pick(g, []*typ{ring, square})} {
			g.methods[t] = append(g.methods[t], write(t, 2)...)
		}
	case g.role:
		for _, t := range g.role.members {
			g.methods[t] = append(g.methods[t], write(t, 2)...)
		}
	default:
		g.methods[r.receiver] = append(g.methods[r.receiver], write(r.receiver, 4)...)
	}
	r.defined = true
}

// definition returns the lines of a def.
func (g *generator) definition(r *routine, self *typ, fuel int) []string {
	outerFrame := g.frame
	outerScope := g.scope
	g.frame = &frame{routine: r, fuel: fuel}
	var params []string
	if self != nil {
		g.variables = append(g.variables, &variable{name: "self", typ: self, owner: g.frame, fixed: true})
		params = append(params, "self")
	}
	for _, t := range r.params {
		params = append(params, g.declare("p", t).name+": "+annotation(t))
	}
	body := g.capture(func() {
		g.statements(g.random.IntN(2))
		if r.item != nil {
			g.yieldSome()
		}
		g.mutate()
		g.statements(fuel - 2)
		if r.item != nil {
			g.yieldOne()
		}
		g.report(g.variables[len(outerScope.variables):])
		if r.result != nil {
			g.emit("return %s", g.value(r.result, 1))
		}
	})
	lines := append(g.decorators(r), g.function(r.head(params)+":", body)...)
	g.frame = outerFrame
	g.scope = outerScope
	return lines
}

// head spells the first line of a def, without its colon.
func (r *routine) head(params []string) string {
	if r.hasDepth {
		params = append(slices.Clip(params), "depth: int")
	}
	head := fmt.Sprintf("def %s(%s)", r.name, strings.Join(params, ", "))
	if r.result != nil {
		head += " -> " + annotation(r.result)
	}
	if r.item != nil {
		head += " -> Iterator[" + r.item.name + "]"
	}
	return head
}

// annotation quotes a class, which Python may not know yet.
func annotation(t *typ) string {
	if t.isObject() || t.isInterface() {
		return `"` + t.name + `"`
	}
	return t.name
}

// function puts a head on the current routine's body, and declares the outer names that it binds.
func (g *generator) function(head string, body []string) []string {
	lines := []string{head}
	for _, v := range g.outer {
		if v.owner == nil {
			lines = append(lines, "    global "+v.name)
		} else {
			lines = append(lines, "    nonlocal "+v.name)
		}
	}
	return slices.Concat(lines, indent(body), []string{""})
}

// nestedDef writes a closure that may bind the names around it.
func (g *generator) nestedDef() bool {
	if g.isScript || g.nesting > 0 {
		return false
	}
	r := &routine{name: g.localName("inner"), result: g.resultType()}
	if g.chance(50) {
		r.params = []*typ{g.parameterType()}
	}
	g.nesting++
	lines := g.definition(r, nil, 2)
	g.nesting--
	g.lines = append(g.lines, lines...)
	if g.escapes && g.chance(70) {
		g.escape(r)
	}
	g.addClosure(r)
	return true
}

// lambda writes a closure that sees only names that keep their values, because Viper captures by value.
func (g *generator) lambda() bool {
	if g.isScript {
		return false
	}
	r := &routine{name: g.localName("fn"), result: number}
	outerFrame := g.frame
	outerScope := g.scope
	g.frame = &frame{routine: r}
	g.variables = filter(g.variables, func(v *variable) bool { return v.fixed || v.owner == nil })
	g.closures = nil
	g.emit("%s = lambda: (%s + %s) %% 97", r.name, g.operand(number, 1), g.number(0))
	g.frame = outerFrame
	g.scope = outerScope
	g.addClosure(r)
	return true
}

// addClosure brings a closure into scope, and calls it after another statement has had the chance to disturb it.
func (g *generator) addClosure(r *routine) {
	r.defined = true
	g.closures = append(slices.Clip(g.closures), r)
	g.statements(1)
	if !r.called && g.canCall(r) {
		g.callStatement(r)
	}
}

func (g *generator) canResize(t *typ) bool { return !slices.Contains(g.looped, t) }

func (g *generator) noteResize(types ...*typ) {
	g.routine.resizes = append(g.routine.resizes, types...)
}

func (g *generator) canCall(r *routine) bool {
	if !r.defined && !g.mayRecurse {
		return false
	}
	if !r.defined || r.resizesAny {
		return len(g.looped) == 0
	}
	return !slices.ContainsFunc(r.resizes, func(t *typ) bool { return !g.canResize(t) })
}

// callee picks a routine that may be called here, or returns nil.
func (g *generator) callee(wanted func(*routine) bool) *routine {
	found := filter(slices.Concat(g.routines, g.closures), func(r *routine) bool { return wanted(r) && g.canCall(r) })
	if len(found) == 0 {
		return nil
	}
	return pick(g, found)
}

func (g *generator) call(r *routine, effort int) string {
	// A call that closes a cycle does not count, since nothing outside the cycle need reach it.
	r.called = r.called || r.defined
	g.noteResize(r.resizes...)
	if r.resizesAny || !r.defined {
		g.routine.resizesAny = true
	}
	callee := r.name
	switch r.receiver {
	case nil:
	case shape, g.role:
		callee = g.dynamicReceiver(r.receiver) + "." + r.name
	default:
		callee = g.value(r.receiver, effort) + "." + r.name
	}
	var args []string
	for _, t := range r.params {
		args = append(args, g.value(t, effort))
	}
	if r.hasDepth {
		args = append(args, g.depth)
	}
	return callee + "(" + strings.Join(args, ", ") + ")"
}

func (g *generator) callStatement(r *routine) {
	code := g.call(r, 1)
	switch {
	case r.result == nil || g.chance(20):
		g.emit("%s", code)
	case r.result == number:
		g.emit("print(%s, %s)", g.piece(0), code)
	default:
		g.bind(r.result, code)
	}
}

// recursion calls the current routine, or a later one that may call it back.
func (g *generator) recursion() bool {
	if !g.routine.hasDepth || g.mayRecurse || len(g.looped) > 0 {
		return false
	}
	g.emit("if depth > 0:")
	g.indented(func() {
		g.mayRecurse = true
		g.depth = "depth - 1"
		known := len(g.variables)
		g.callStatement(g.callee(func(r *routine) bool { return !r.defined }))
		g.report(g.variables[known:])
	})
	return true
}
