package check

import (
	"maps"
	"slices"

	"github.com/viper/viper/internal/source"
)

// This file warns about calls that may read a variable before the line that assigns it, and would find it zero.

// topCall is a call at a module's top level, and what is assigned by then.
type topCall struct {
	callee *function
	span   source.Span
	flow
}

// noteCall records a call of one of the user's functions.
func (c *context) noteCall(f *function, span source.Span) {
	if d := f.decl; d.outer == c.body {
		inner := c.namesOf(d.syntax)
		for _, name := range inner.FreeNames() {
			if v, _ := c.lookup(name).(*variable); c.assignsLocal(name) && !c.declared[name] && !inner.Assigns(name) && (v == nil || v.body != c.body || !c.has(v)) && !c.deferring {
				c.warnf("flow", span, "%s may read %s, which is not assigned yet", d.name(), name)
			}
		}
	}
	if f.decl.closure == nil && f.decl.outer == nil {
		c.callees = append(c.callees, f)
		if c.fn.Module {
			c.topCalls = append(c.topCalls, topCall{f, span, c.flow})
		}
	}
}

// warnOfEarlyReads follows the calls of a module's top level. The first call to reach a function has the least assigned.
func (k *Checker) warnOfEarlyReads(m *module) {
	seen := map[*function]bool{}
	for _, call := range m.init.last.topCalls {
		for queue := []*function{call.callee}; len(queue) > 0; queue = queue[1:] {
			f := queue[0]
			if seen[f] || f.last == nil {
				continue
			}
			seen[f], queue = true, append(queue, f.last.callees...)
			for _, name := range slices.Sorted(maps.Keys(f.last.globalsRead)) {
				v, _ := f.scope.module.scope.names[name].(*variable)
				if v != nil && v.body == m.init.last && !call.has(v) && v.top.initial == nil && !v.top.alone && !v.top.assignedInFunctions() {
					k.Diagnostics.Warnf("flow", call.span, "this may read %s, which is not assigned yet", name).Note(f.last.globalsRead[name], "it is read here")
				}
			}
		}
	}
}
