package check

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks whatever the user's modules declare, whether anything uses it or not.

// visit checks a module's declarations, after those of the modules that it imports.
func (k *Checker) visit(m *module) {
	if m.visited || m.Library || k.RootOnly && m != k.root {
		return
	}
	m.visited = true
	c := k.declaring(m.scope, nil)
	imports := 0
	visitImports := func() {
		for ; imports < len(m.imports); imports++ {
			if ref, ok := c.force(m.imports[imports]).(*moduleRef); ok && ref.module != nil {
				k.visit(ref.module)
			}
		}
	}
	visitImports()
	c.takeAssembly(m)
	for _, l := range m.names {
		c.observe(l.name, l, c.force(l))
	}
	for _, d := range append(slices.Clip(m.types), m.parameter) {
		if d != nil && d.syntax.TypeParams == nil {
			k.link(c.instantiateType(d, nil, d.syntax.Name.Span))
		}
	}
	m.init.Define()
	k.pending.funcs = append(k.pending.funcs, m.init.Func)
	for _, d := range m.types {
		if c.observe(d.syntax.Name, d, d); d.kind != "class" && d.instances[key{}] != nil {
			k.validate(d.instances[key{}])
		}
	}
	for _, d := range slices.Concat(m.funcs, m.decorated) {
		c.checkEagerly(d, nil)
	}
	k.checkPending()
	c.linter().TopCalls(m.init.last.topCalls)
	c.importAhead(m)
	k.warnOfFloats(m)
	visitImports()
	k.user = append(k.user, m)
}

// importAhead finds the imports inside generic functions, whose modules must be initialised with the others.
func (c *context) importAhead(m *module) {
	text := m.File.Source.Text
	if !m.isPrompt && !strings.Contains(text, " import ") && !strings.Contains(text, "\timport ") {
		return // no import is indented
	}
	syntax.Inspect(&syntax.Defer{Body: m.File.Body}, func(n syntax.Node) bool {
		switch s := n.(type) {
		case *syntax.If:
			return !s.Comptime
		case *syntax.Import:
			for _, item := range s.Items {
				c.quietly(func() { c.importPath(0, item.Path) })
			}
		case *syntax.FromImport:
			c.quietly(func() { c.importPath(s.Dots, s.Path, s.Span) })
		}
		_, isExpr := n.(syntax.Expr)
		return !isExpr
	})
}

// checkPending checks the functions and validates the records that have turned up since it last ran.
func (k *Checker) checkPending() {
	for k.pending.checkedFuncs < len(k.pending.funcs) || k.pending.checkedRecords < len(k.records) {
		for ; k.pending.checkedRecords < len(k.records); k.pending.checkedRecords++ {
			k.validate(k.named[k.records[k.pending.checkedRecords]])
		}
		for k.pending.checkedFuncs < len(k.pending.funcs) {
			k.pending.checkedFuncs++
			k.pending.funcs[k.pending.checkedFuncs-1].Define()
		}
	}
}

func (k *Checker) validate(n *named) {
	if n.decl == nil || n.decl.scope.module.Library || n.validated {
		return
	}
	n.validated = true
	if r := recordOf(n.typ, types.Struct); r != nil && k.place(r) && n.defaults == nil && n.order == nil && len(n.body) == len(r.Fields) && n.scope.names == nil && !k.isCounted(r) {
		return // it has only fields
	}
	c := k.declaring(k.link(n.typ).scope, n.origin)
	if r := n.record(); r != nil {
		k.place(r)
		k.parentModule(r)
		k.Copier(r)
		c.checkDefaults(r)
	}
	for _, s := range n.body {
		if isInterface(n.typ) {
			c.errorf("declaration", s.Range(), "an interface has only methods: for a field, declare a @property")
		}
		if e, ok := s.(*syntax.ExprStmt); ok {
			if call, ok := e.X.(*syntax.Call); ok && isName(call.Fun, "static_assert") {
				c.expr(call, nil)
			}
		}
	}
	for _, e := range n.scope.names {
		if v, ok := e.(*variable); ok {
			k.settleGlobal(v)
		}
	}
	c.checkShared(n)
	c.checkTraitBases(n)
	c.checkDataclass(n)
	c.validateClass(n)
	for _, m := range n.order {
		if isInterface(n.typ) && m.isGeneric() {
			c.errorf("declaration", m.syntax.Name.Span, "the method %s of an interface cannot be generic: give the interface the type parameter", m.name())
		}
	}
	if len(n.args) > 0 {
		return
	}
	open := c.needsSubclass(n)
	waits := n.novirtual && open // its own methods are checked for its heirs, or when they are called
	for _, m := range c.allMethods(n.typ) {
		if m.isBorrowed() {
			continue
		}
		if m.owner == n && !waits || m.owner != n && m.owner.novirtual && !open && !m.scope.module.Library && len(m.owner.args) == 0 {
			c.checkEagerly(m, c.methodSelf(m, n.typ))
		}
	}
	for _, m := range n.order {
		if m.accessor != "" && !waits {
			c.checkEagerly(m, n.typ)
		}
	}
}

func (c *context) checkDefaults(r *types.Record) {
	for _, f := range r.Fields {
		if value := c.named[r].defaults[f]; value != nil {
			c.guarded(f, f.Span, func() typed.Expr { return value(c, f.Span) })
		}
	}
}

// needsSubclass reports whether a class has a mixin's method that uses a member which only a subclass can have.
func (c *context) needsSubclass(n *named) bool {
	r := n.record()
	if r == nil || !n.novirtual && !n.derived {
		return false
	}
	return slices.ContainsFunc(c.allMethods(r), func(m *funcDecl) (needs bool) {
		if !m.owner.novirtual || !m.takesSelf() || len(m.syntax.Params) == 0 || m.syntax.Params[0].Name == nil {
			return false
		}
		syntax.Inspect(m.syntax, func(node syntax.Node) bool {
			if attr, ok := node.(*syntax.Attr); ok && (isName(attr.X, m.syntax.Params[0].Name.ID) || isName(attr.X, "Self")) {
				needs = needs || c.fieldTable(r)[attr.Name.ID] == nil && c.method(r, attr.Name.ID) == nil
			}
			return !needs
		})
		return needs || mentions(m.syntax, "super", "Self") || n.derived && n.novirtual
	})
}

// checkEagerly asks for a function to be checked, unless it is generic.
func (c *context) checkEagerly(d *funcDecl, self types.Type) {
	if c.observe(d.syntax.Name, d, d); d.isGeneric() || d.escapes {
		return
	}
	if d.scope != c.scope || c.fn != c.outside {
		c = c.declaring(d.scope, d.origin)
	}
	f := c.instantiate(d, self, nil, nil, d.syntax.Name.Span)
	if f == nil {
		return
	}
	for _, p := range f.params {
		if p.syntax.Default != nil && d.outer == nil {
			defaults := c.declaring(f.scope, f.origin)
			defaults.passed(defaults.defaultArgument(f, p, p.syntax.Span), p, f)
		}
	}
	if f.write != nil {
		c.pending.funcs = append(c.pending.funcs, f.Func)
	}
}
