package lsp

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// The kinds of declaration. Those that the checker has too are spelled as it does.
const (
	variableKind  = "variable"
	fieldKind     = "field"
	functionKind  = "function"
	methodKind    = "method"
	typeKind      = "type"
	constantKind  = "constant"
	moduleKind    = "module"
	parameterKind = "parameter" // a type parameter too
	importKind    = "import"    // from … import name
)

var declarationKinds = map[resolve.Kind]string{
	resolve.Variable: variableKind, resolve.Field: fieldKind, resolve.Function: functionKind,
	resolve.Type: typeKind, resolve.Typedef: typeKind, resolve.Constant: constantKind, resolve.Module: moduleKind,
	resolve.Parameter: parameterKind, resolve.TypeParameter: parameterKind, resolve.Import: importKind,
}

// declaration is a name that a file binds, as far as syntax can tell; or a scope without a name.
type declaration struct {
	name     *syntax.Name // nil for a file, a lambda, a comprehension and a comptime for
	kind     string
	node     syntax.Node
	origin   *syntax.Name   // of an import: the last name of its path
	scope    *resolve.Scope // its own, if it has one
	parent   *declaration
	children []*declaration
	byName   map[string]*declaration // the first of each name
}

// outline is what a file declares: the bindings of package resolve, and the fields that __init__ assigns.
type outline struct {
	tree       *syntax.File
	top        *declaration
	byName     map[source.Span]*declaration
	byScope    map[*resolve.Scope]*declaration
	imports    []syntax.Stmt
	docstrings map[source.Pos]string // made when they are first needed
}

func newOutline(tree *syntax.File) *outline {
	o := &outline{
		tree:    tree,
		top:     &declaration{node: tree},
		byName:  map[source.Span]*declaration{},
		byScope: map[*resolve.Scope]*declaration{},
		imports: importsIn(tree),
	}
	o.fill(o.top, resolve.File(tree))
	return o
}

func importsIn(tree *syntax.File) (imports []syntax.Stmt) {
	syntax.Inspect(tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Import:
			imports = append(imports, n)
		case *syntax.FromImport:
			imports = append(imports, n)
		case syntax.Expr:
			return false
		}
		return true
	})
	return imports
}

// fill gives d its scope, and a child for each thing that is declared there.
func (o *outline) fill(d *declaration, scope *resolve.Scope) {
	d.scope = scope
	o.byScope[scope] = d
	for _, site := range scope.Sites {
		o.addSite(d, site)
	}
	for _, inner := range scope.Children {
		if o.byScope[inner] == nil {
			o.fill(&declaration{node: inner.Node, parent: d}, inner)
		}
	}
	if d.kind == methodKind && d.id() == "__init__" {
		o.addAssignedFields(d)
	}
}

func (o *outline) addSite(parent *declaration, site *resolve.Site) {
	d := &declaration{name: site.Name, kind: declarationKinds[site.Kind], node: site.Node, origin: site.Origin, parent: parent}
	if d.kind == functionKind && parent.kind == typeKind {
		d.kind = methodKind
	}
	o.add(d)
	if site.Kind == resolve.Function || site.Kind == resolve.Type {
		o.fill(d, parent.scope.Inner(site.Node))
	}
}

// addAssignedFields gives a class the fields that self.x = … declares.
func (o *outline) addAssignedFields(init *declaration) {
	for s := range resolve.Statements(init.node.(*syntax.FuncDecl).Body) {
		for _, target := range resolve.Targets(s) {
			if attr, ok := target.(*syntax.Attr); ok && isFieldOfSelf(attr) {
				o.add(&declaration{name: attr.Name, kind: fieldKind, node: s, parent: init.parent})
			}
		}
	}
}

func isFieldOfSelf(x *syntax.Attr) bool {
	owner, ok := x.X.(*syntax.Name)
	return ok && owner.ID == "self" && x.Name.ID != ""
}

// add lists d among its parent's children. Of the assignments to a name, only the first declares it.
func (o *outline) add(d *declaration) {
	parent := d.parent
	isAssignment := d.kind == variableKind || d.kind == fieldKind
	isFirst := parent.byName[d.id()] == nil
	if isAssignment && (!isFirst || d.id() == "_") {
		return
	}
	if parent.byName == nil {
		parent.byName = map[string]*declaration{}
	}
	if isFirst {
		parent.byName[d.id()] = d
	}
	parent.children = append(parent.children, d)
	o.byName[d.name.Span] = d
}

func (d *declaration) id() string {
	if d.name == nil {
		return ""
	}
	return d.name.ID
}

func (d *declaration) keyword() string {
	if t, ok := d.node.(*syntax.TypeDecl); ok {
		return t.Keyword
	}
	return ""
}

func (d *declaration) isEnum() bool { return strings.HasSuffix(d.keyword(), "enum") }

// isInTemplate reports whether a scope is compiled anew for each use: in a generic, a mixin or a function with *args.
func (d *declaration) isInTemplate() bool {
	for ; d != nil; d = d.parent {
		switch n := d.node.(type) {
		case *syntax.FuncDecl:
			if n.TypeParams != nil || hasWord(n.Prefixes, "comptime") || slices.ContainsFunc(n.Params, func(p *syntax.Param) bool { return p.Variadic }) {
				return true
			}
		case *syntax.TypeDecl:
			if n.TypeParams != nil || hasWord(n.Prefixes, "novirtual") {
				return true
			}
		case *syntax.File:
			return slices.ContainsFunc(n.Body, func(s syntax.Stmt) bool {
				m, ok := s.(*syntax.ModuleDecl)
				return ok && m.TypeParams != nil
			})
		}
	}
	return false
}

// isInClosure reports whether a scope lies in a lambda, a nested function or a generator expression.
func (d *declaration) isInClosure() bool {
	for ; d != nil; d = d.parent {
		switch n := d.node.(type) {
		case *syntax.Lambda:
			return true
		case *syntax.Comprehension:
			if n.Kind == "generator" {
				return true
			}
		case *syntax.FuncDecl:
			if _, isNested := d.parent.node.(*syntax.FuncDecl); isNested {
				return true
			}
		}
	}
	return false
}

func hasWord(list []*syntax.Name, id string) bool {
	return slices.ContainsFunc(list, func(word *syntax.Name) bool { return word.ID == id })
}

// scopeAt returns the innermost scope around a position.
func (o *outline) scopeAt(pos source.Pos) *declaration {
	return o.byScope[o.top.scope.Innermost(pos)]
}

// declarationOf returns the first declaration of a binding, or nil if there is none in this file.
func (o *outline) declarationOf(b *resolve.Binding) *declaration {
	if b == nil || b.Kind == resolve.Undefined {
		return nil
	}
	return o.byScope[b.Scope].byName[b.Name]
}

// meaningOf returns what a name of this file's tree declares or refers to, or nil.
func (o *outline) meaningOf(name *syntax.Name) *declaration {
	if d := o.byName[name.Span]; d != nil {
		return d
	}
	return o.declarationOf(o.top.scope.BindingOf(name))
}

// lookup returns what a name would mean in a scope, or nil.
func (o *outline) lookup(in *declaration, id string) *declaration {
	return o.declarationOf(in.scope.Lookup(id))
}

// visible returns what a scope can name, innermost first.
func (o *outline) visible(in *declaration) (found []*declaration) {
	for _, b := range in.scope.Visible() {
		if d := o.declarationOf(b); d != nil {
			found = append(found, d)
		}
	}
	return found
}

// hasBody reports whether a function has more than a docstring, pass or "...".
func (d *declaration) hasBody() bool {
	f, ok := d.node.(*syntax.FuncDecl)
	return ok && slices.ContainsFunc(f.Body, func(s syntax.Stmt) bool {
		switch s := s.(type) {
		case *syntax.Jump:
			return false
		case *syntax.ExprStmt:
			_, isCall := s.X.(*syntax.Call)
			return isCall
		}
		return true
	})
}
