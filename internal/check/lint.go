package check

import (
	"maps"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file gives package lint what its rules need to know of declarations and of the flow.

// linter returns the rules, whose warnings count only in the user's code.
func (c *context) linter() lint.Linter {
	out := c.diagnostics
	if c.scope.module.Library {
		out = &diag.List{}
	}
	return lint.Linter{Origins: &c.origins, Files: c.Files, Out: out}
}

// isInstanceOfGeneric reports whether the code in hand may also be checked with other types, for which it makes sense.
func (c *context) isInstanceOfGeneric() bool { return c.fn.origin != nil || c.fn.mixedInto() != nil }

func (c *context) lintDefaults() {
	for _, p := range c.fn.params {
		switch x := syntax.Unparen(p.syntax.Default).(type) {
		case *syntax.Name:
			if v, ok := c.in(c.fn.scope).lookup(x.ID).(*variable); ok && v.top != nil && (v.top.bindings > 1 || v.top.assignedInFunctions()) {
				c.linter().ChangingDefault(x)
			}
		case *syntax.Call:
			if c.runsUsersCode(x) {
				c.linter().ChangingDefault(x)
			}
		case *syntax.List, *syntax.Dict:
			if types.IsClass(p.typ) {
				c.linter().ContainerDefault(p.syntax, c.fn.decl.syntax.Body)
			}
		}
	}
}

// runsUsersCode reports whether a default calls one of the user's functions at run time.
func (c *context) runsUsersCode(call *syntax.Call) bool {
	ref, isFunction := c.in(c.fn.scope).peek(call.Fun).(*funcRef)
	return isFunction && !ref.decl.scope.module.Library && !ref.decl.has("comptime") && !ref.decl.has("define")
}

func (c *context) lintArguments(f *function, bound []argument) {
	for _, a := range bound {
		if f.Role != "" && a.value != nil {
			c.linter().Argument(f.Func, f.decl.name(), a.value, c.isLength(a.value))
		}
	}
}

// checkHiding reports the members of a class that the methods of its bases will not see, as they would in Python.
func (c *context) checkHiding(n *named, bases []*named) {
	r := recordOf(n.typ, types.Class)
	if r == nil || len(bases) == 0 || n.novirtual {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(n.scope.names)) {
		v, isVariable := n.scope.names[name].(*variable)
		switch {
		case !isVariable:
		case c.fieldTable(r)[name] != nil:
			c.errorf("declaration", v.span, "%s is a field of each %s, so this would not change it: assign self.%s in __init__", name, r, name)
		default:
			c.lintHiding(nameAt(name, v.span), bases)
		}
	}
	for _, m := range n.order {
		mayHide := !r.Virtual && !isConstructor(m.name()) && !m.has("novirtual")
		isNew := firstMethod(bases, m.name()) == nil
		if mayHide && isOverridable(m.syntax) == isNew {
			c.lintHiding(m.syntax.Name, bases)
		}
	}
}

func (c *context) lintHiding(member *syntax.Name, bases []*named) {
	for _, base := range bases {
		if base.novirtual || base.decl.scope.module.Library {
			continue
		}
		methods := make([]*syntax.FuncDecl, len(base.order))
		for i, m := range base.order {
			methods[i] = m.syntax
		}
		if c.linter().Hiding(member, base.typ, methods) {
			return
		}
	}
}

// noteCall records a call of one of the user's functions.
func (c *context) noteCall(f *function, span source.Span) {
	d := f.decl
	if d.outer == c.body && !c.deferring {
		c.linter().NestedCall(d.name(), c.namesOf(d.syntax), span, c.isUnassignedLocal)
	}
	if d.closure != nil || d.outer != nil {
		return
	}
	c.callees = append(c.callees, f)
	if c.fn.Module {
		c.topCalls = append(c.topCalls, lint.TopCall{Callee: f.Func, Span: span, IsUnassigned: c.unassignedGlobals()})
	}
}

func (c *context) isUnassignedLocal(name string) bool {
	v, _ := c.lookup(name).(*variable)
	isAssigned := v != nil && v.body == c.body && c.has(v)
	return c.assignsLocal(name) && !c.declared[name] && !isAssigned
}

// unassignedGlobals returns a test for the module's globals that have no value at this point of its top level.
func (c *context) unassignedGlobals() func(*typed.Global) bool {
	here, names := c.flow, c.scope.module.scope.names
	return func(g *typed.Global) bool {
		v, _ := names[g.Variable].(*variable)
		if v == nil || v.global != g || v.body != c.body {
			return false
		}
		isSetElsewhere := v.top.initial != nil || v.top.alone || v.top.assignedInFunctions()
		return !here.has(v) && !isSetElsewhere
	}
}

// identity returns the *typed.Local or the *typed.Global of a variable.
func (v *variable) identity() any {
	if v.local != nil {
		return v.local
	}
	return v.global
}
