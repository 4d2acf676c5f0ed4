package lsp

import (
	"cmp"
	"slices"
	"sort"
	"strings"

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

// declaration is a name that a file binds, as far as syntax can tell; or a scope without a name.
type declaration struct {
	name     *syntax.Name // nil for a file, a lambda and a comprehension
	kind     string
	node     syntax.Node
	origin   *syntax.Name // of an import: the last name of its path
	parent   *declaration
	children []*declaration
	scopes   []*declaration          // the children that have children, in source order
	byName   map[string]*declaration // the first of each name
}

// outline is what a file declares.
type outline struct {
	tree    *syntax.File
	top     *declaration
	byName  map[source.Span]*declaration
	imports []syntax.Stmt
}

func newOutline(tree *syntax.File) *outline {
	o := &outline{tree: tree, top: &declaration{node: tree}, byName: map[source.Span]*declaration{}}
	o.fill(o.top)
	return o
}

func (o *outline) add(parent *declaration, name *syntax.Name, kind string, node syntax.Node) *declaration {
	d := &declaration{name: name, kind: kind, node: node, parent: parent}
	if name == nil || name.ID == "" {
		d.name = nil
		return d
	}
	if parent.byName == nil {
		parent.byName = map[string]*declaration{}
	}
	if parent.byName[name.ID] == nil {
		parent.byName[name.ID] = d
	} else if kind == variableKind || kind == fieldKind {
		return d // only the first assignment declares
	}
	parent.children, o.byName[name.Span] = append(parent.children, d), d
	return d
}

func (o *outline) addScope(parent *declaration, name *syntax.Name, kind string, node syntax.Node) {
	d := o.add(parent, name, kind, node)
	parent.scopes = append(parent.scopes, d)
	o.fill(d)
}

func (o *outline) addParams(d *declaration, typeParams []syntax.TypeParam, params []*syntax.Param) {
	for _, p := range typeParams {
		o.add(d, p.Name, parameterKind, p.Name)
	}
	for _, p := range params {
		o.add(d, p.Name, parameterKind, p)
	}
}

// fill finds the declarations directly inside d.
func (o *outline) fill(d *declaration) {
	switch n := d.node.(type) {
	case *syntax.FuncDecl:
		o.addParams(d, n.TypeParams, n.Params)
	case *syntax.TypeDecl:
		o.addParams(d, n.TypeParams, nil)
	case *syntax.Lambda:
		o.addParams(d, nil, n.Params)
	case *syntax.Comprehension:
		for _, clause := range n.Clauses {
			o.addTargets(d, clause.Target, clause.Target, nil)
		}
	}
	outer := map[string]bool{} // named by global or nonlocal
	syntax.Inspect(d.node, func(n syntax.Node) bool { return n == d.node || o.visit(d, n, outer) })
}

func (o *outline) visit(d *declaration, n syntax.Node, outer map[string]bool) (descend bool) {
	switch n := n.(type) {
	case *syntax.FuncDecl:
		kind := functionKind
		if d.kind == typeKind {
			kind = methodKind
		}
		o.addScope(d, n.Name, kind, n)
		return false
	case *syntax.TypeDecl:
		o.addScope(d, n.Name, typeKind, n)
		return false
	case *syntax.Lambda, *syntax.Comprehension:
		o.addScope(d, nil, "", n)
		return false
	case *syntax.Typedef:
		o.add(d, n.Name, typeKind, n)
	case *syntax.Define:
		o.add(d, n.Name, constantKind, n)
	case *syntax.ModuleDecl:
		o.addParams(d, n.TypeParams, n.Params)
	case *syntax.Import:
		o.imports = append(o.imports, n)
		for _, item := range n.Items {
			if item.Alias != nil {
				o.add(d, item.Alias, moduleKind, n).origin = item.Path[len(item.Path)-1]
			} else {
				o.add(d, item.Path[0], moduleKind, n).origin = item.Path[0]
			}
		}
	case *syntax.FromImport:
		o.imports = append(o.imports, n)
		for _, item := range n.Items {
			o.add(d, cmp.Or(item.Alias, item.Path[0]), importKind, n).origin = item.Path[0]
		}
	case *syntax.CImport:
		o.add(d, n.Alias, moduleKind, n)
	case *syntax.Scope:
		for _, name := range n.Names {
			outer[name.ID] = true
		}
	default:
		for _, target := range targetsOf(n, d.isEnum()) {
			o.addTargets(d, target, n, outer)
		}
	}
	return true
}

func targetsOf(n syntax.Node, inEnum bool) (targets []syntax.Expr) {
	switch n := n.(type) {
	case *syntax.Assign:
		return n.Targets
	case *syntax.AnnAssign:
		return []syntax.Expr{n.Target}
	case *syntax.For:
		return []syntax.Expr{n.Target}
	case *syntax.Walrus:
		return []syntax.Expr{n.Name}
	case *syntax.ExprStmt:
		if inEnum {
			return []syntax.Expr{n.X}
		}
	case *syntax.With:
		for _, item := range n.Items {
			targets = append(targets, item.Target)
		}
	case *syntax.Try:
		for _, h := range n.Handlers {
			if h.Name != nil {
				targets = append(targets, h.Name)
			}
		}
	case *syntax.Match:
		for _, c := range n.Cases {
			if _, mayBeConstant := c.Pattern.(*syntax.Name); !mayBeConstant {
				targets = append(targets, c.Pattern)
			}
		}
	}
	return targets
}

// addTargets declares the names that an assignment's target, or a pattern, binds.
func (o *outline) addTargets(d *declaration, target syntax.Expr, node syntax.Node, outer map[string]bool) {
	var parts []syntax.Expr
	switch x := target.(type) {
	case *syntax.Name:
		switch {
		case outer[x.ID] || x.ID == "_":
		case d.isEnum():
			o.add(d, x, constantKind, x)
		case d.kind == typeKind:
			o.add(d, x, fieldKind, node)
		default:
			o.add(d, x, variableKind, node)
		}
	case *syntax.Attr:
		if self, ok := x.X.(*syntax.Name); ok && d.kind == methodKind && d.id() == "__init__" && self.ID == "self" {
			o.add(d.parent, x.Name, fieldKind, node)
		}
	case *syntax.Tuple:
		parts = x.Items
	case *syntax.List:
		parts = x.Items
	case *syntax.Paren:
		parts = []syntax.Expr{x.X}
	case *syntax.AsPattern:
		parts = []syntax.Expr{x.X, x.Name}
	case *syntax.Call:
		for _, arg := range x.Args {
			parts = append(parts, arg.Value)
		}
	}
	for _, part := range parts {
		o.addTargets(d, part, node, outer)
	}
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

func hasWord(list []*syntax.Name, id string) bool {
	return slices.ContainsFunc(list, func(word *syntax.Name) bool { return word.ID == id })
}

// scopeAt returns the innermost scope around a position.
func (o *outline) scopeAt(pos source.Pos) *declaration {
	for d := o.top; ; {
		i := sort.Search(len(d.scopes), func(i int) bool { return d.scopes[i].node.Range().End >= pos })
		if i == len(d.scopes) || d.scopes[i].node.Range().Start > pos {
			return d
		}
		d = d.scopes[i]
	}
}

// visible returns those of the declarations that list gives for each scope which d can name, innermost first.
// As in Python, a method does not see the members of its class.
func (d *declaration) visible(list func(*declaration) []*declaration) (found []*declaration) {
	for s := d; s != nil; s = s.parent {
		for _, child := range list(s) {
			if child != nil && (s == d || s.kind != typeKind || child.kind == parameterKind) {
				found = append(found, child)
			}
		}
	}
	return found
}

func (d *declaration) lookup(id string) *declaration {
	if found := d.visible(func(s *declaration) []*declaration { return []*declaration{s.byName[id]} }); found != nil {
		return found[0]
	}
	return nil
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
