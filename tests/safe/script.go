package safe

import (
	"slices"
	"strings"
)

// AsScript returns the same program with the body of its entry at the top level, where its locals are globals.
// It returns nil for the few in which that is documented to change the meaning.
func (p *Program) AsScript() *Program { return p.flattened }

// flatten records the program as a script. The entry must not be among its functions yet.
func (g *generator) flatten(entry []string) {
	var body []string
	for _, line := range entry {
		body = append(body, strings.Replace(line, "nonlocal ", "global ", 1))
	}
	script := *g.Program
	script.functions = slices.Clone(g.functions)
	script.script = g.guarded(body)
	g.flattened = &script
}
