package check

import (
	"strings"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file asks package resolve what a function or a module binds, captures and assigns.

// VersionMark comes before the number that tells apart the definitions of one name at the prompt, as in "f′2".
// No program can spell it.
const VersionMark = "′"

// SourceName returns a name without its version.
func SourceName(id string) string {
	name, _, _ := strings.Cut(id, VersionMark)
	return name
}

// namesOf returns the scope of a function, resolved without what is around it.
func (k *Checker) namesOf(decl *syntax.FuncDecl) *resolve.Scope {
	if k.memo.resolved[decl] == nil {
		k.memo.resolved[decl] = resolve.Func(decl)
	}
	return k.memo.resolved[decl]
}

// topNames returns the scope of a module's top level.
func (m *module) topNames() *resolve.Scope {
	if m.resolved == nil {
		m.resolved = resolve.File(m.File)
	}
	return m.resolved
}

// ownNames returns the scope of the code that is being checked.
func (c *context) ownNames() *resolve.Scope {
	if c.fn.decl == nil {
		return c.scope.module.topNames()
	}
	return c.namesOf(c.fn.decl.syntax)
}

// assignsLocal reports whether the function that is being checked assigns a name anywhere.
func (c *context) assignsLocal(name string) bool {
	return c.fn.decl != nil && c.ownNames().Assigns(name)
}

// changesUnseen reports whether a variable may change by other means than this function's assignments.
func (c *context) changesUnseen(v *variable) bool {
	b := c.ownNames().Lookup(v.name)
	return v.isCapture && v.cell != nil || b != nil && (b.AddressTaken || b.AssignedElsewhere)
}

// assignedInFunctions reports whether a global statement names the variable.
func (t *topLevel) assignedInFunctions() bool {
	b := t.module.topNames().Lookup(t.name)
	return b != nil && b.AssignedElsewhere
}
