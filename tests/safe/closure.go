package safe

import (
	"fmt"
	"strings"
)

// This file writes Callables and decorators.

// freshAction spells a new Callable. It keeps only numbers, text, Cells and older actions, so it closes no cycle.
func (g *generator) freshAction(effort int) string {
	switch g.random.IntN(6) {
	case 0:
		return g.value(cell, effort) + ".bump"
	case 1, 2:
		return g.capturingLambda()
	case 3:
		return fmt.Sprintf("compose(%s, %s)", g.value(action, 0), action.madeFrom(g.literal()))
	case 4:
		return fmt.Sprintf("scaled(%s)(%s)", g.literal(), g.value(action, 0))
	}
	return action.madeFrom(g.argument(effort))
}

// capturingLambda spells a lambda that sees later assignments to its variables, and may outlive their function.
func (g *generator) capturingLambda() string {
	outer := g.variables
	g.variables = filter(outer, func(v *variable) bool {
		return !v.isNarrowed && (v.typ == number || v.typ == text || cell.accepts(v.typ))
	})
	code := fmt.Sprintf("(lambda k: (k + %s + len(%s)) %% 97)", g.number(0), g.text(0))
	g.variables = outer
	return code
}

func (g *generator) escapingDef() bool { return g.escapes && g.nestedDef() }

// escape makes a Callable of a nested def, which moves the variables that it changes to cells. Calls go through that.
func (g *generator) escape(r *routine) {
	g.Shares = true // a cell copies an object that a call has returned
	var params []string
	for _, t := range r.params {
		params = append(params, t.name)
	}
	result := "None"
	if r.result != nil {
		result = r.result.name
	}
	callable := fmt.Sprintf("Callable[[%s], %s]", strings.Join(params, ", "), result)
	name := g.localName("call")
	if g.chance(50) {
		g.emit("%s: %s = %s", name, callable, r.name)
		r.name = name
		return
	}
	g.emit("%s: list[%s] = [%s]", name, callable, r.name)
	r.name = name + "[0]"
}

// decorators returns the lines that come before a def. A method that is overridden or in an interface has none.
func (g *generator) decorators(r *routine) []string {
	isDynamic := r.receiver != nil && (r.receiver == shape || r.receiver == g.role)
	if !g.decorates || isDynamic || g.chance(40) {
		return nil
	}
	g.uses[decorator] = true
	g.Shares = true // as for any nested def that escapes
	if g.chance(15) {
		return []string{"@traced", "@traced"}
	}
	return []string{"@traced"}
}
