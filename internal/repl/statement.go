package repl

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// entry is the text that was given at one prompt.
type entry struct{ name, text string }

// statement is one of the top-level statements of an entry. The checker changes trees, so each use parses it anew.
type statement struct {
	*entry
	index int
	// member, if the statement is an "import *", narrows it to this one name.
	member string
}

// parse adds the statement's entry to some files.
func (s statement) parse(files *source.Set) syntax.Stmt {
	node := syntax.Parse(files.Add(s.name, s.text), &diag.List{}).Body[s.index]
	if star, ok := node.(*syntax.FromImport); ok && s.member != "" {
		star.Star = false
		star.Items = []syntax.ImportItem{{Path: []*syntax.Name{nameAt(s.member, star.Span)}}}
	}
	syntax.Inspect(node, unquoteAnnotations)
	return node
}

func nameAt(id string, span source.Span) *syntax.Name {
	return &syntax.Name{ExprNode: syntax.ExprNode{Span: span}, ID: id}
}

// unquoteAnnotations lets the resolver see the names in types such as "Node".
func unquoteAnnotations(n syntax.Node) (descend bool) {
	switch n := n.(type) {
	case *syntax.FuncDecl:
		unquote(&n.Result)
		for _, p := range n.Params {
			unquote(&p.Type)
		}
	case *syntax.AnnAssign:
		unquote(&n.Type)
	case *syntax.Typedef:
		unquote(&n.Type)
	case *syntax.TypeDecl:
		for i := range n.Bases {
			unquote(&n.Bases[i])
		}
	case *syntax.Call:
		for i := 1; i < len(n.Args) && lastName(n.Fun) == "TypeVar"; i++ {
			unquote(&n.Args[i].Value)
		}
	}
	return true
}

func unquote(annotation *syntax.Expr) {
	var parts []syntax.Expr
	switch x := (*annotation).(type) {
	case *syntax.StringLit:
		if inner := syntax.Unquote(x); inner != nil {
			*annotation = inner
			unquote(annotation)
		}
	case *syntax.Paren:
		unquote(&x.X)
	case *syntax.PointerType:
		unquote(&x.X)
	case *syntax.Qualified:
		unquote(&x.X)
	case *syntax.ArrayType:
		unquote(&x.Elem)
	case *syntax.Binary:
		unquote(&x.X)
		unquote(&x.Y)
	case *syntax.List:
		parts = x.Items
	case *syntax.Index:
		parts = typeArguments(x)
	}
	for i := range parts {
		unquote(&parts[i])
	}
}

// typeArguments leaves out those that typing takes as plain text.
func typeArguments(x *syntax.Index) []syntax.Expr {
	switch lastName(x.X) {
	case "Literal":
		return nil
	case "Annotated":
		return x.Args[:min(len(x.Args), 1)]
	}
	return x.Args
}

// lastName returns b for b and for a.b, and otherwise "".
func lastName(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		return x.ID
	case *syntax.Attr:
		return x.Name.ID
	}
	return ""
}

// resolved is a statement's tree, and what it does with the names of the top level.
type resolved struct {
	node  syntax.Stmt
	scope *resolve.Scope
	// sites are where it binds names.
	sites []*resolve.Site
	// targets are the names that a plain assignment binds. They may mean other variables than the same names in its value.
	targets []*syntax.Name
	// mentions are all the other places that name something of the top level, or nothing known.
	mentions []*syntax.Name
}

// resolveStatement resolves a statement by itself. A pattern compares with a constant, and binds any other name.
func resolveStatement(node syntax.Stmt, constants []string) *resolved {
	var block []syntax.Stmt
	for _, name := range constants {
		block = append(block, &syntax.Define{Name: nameAt(name, source.Span{})})
	}
	r := &resolved{node: node, scope: resolve.Block(append(block, node))}
	r.sites = r.scope.Sites[len(constants):]
	r.targets = plainTargets(node, r.sites)
	syntax.Inspect(node, func(n syntax.Node) bool {
		name, _ := n.(*syntax.Name)
		b := r.scope.BindingOf(name)
		isOuter := b != nil && (b.Scope == nil || b.Scope == r.scope)
		if isOuter && !slices.Contains(r.targets, name) {
			r.mentions = append(r.mentions, name)
		}
		return true
	})
	return r
}

// plainTargets returns the names that a statement binds, if it is an assignment that binds no others.
func plainTargets(node syntax.Stmt, sites []*resolve.Site) []*syntax.Name {
	switch node.(type) {
	case *syntax.Assign, *syntax.AnnAssign:
	default:
		return nil
	}
	var targets []*syntax.Name
	for _, site := range sites {
		if site.Node != syntax.Node(node) {
			return nil
		}
		targets = append(targets, site.Name)
	}
	return targets
}

// allNames returns every name in a statement, whatever it means.
func allNames(node syntax.Stmt) map[string]bool {
	names := map[string]bool{}
	syntax.Inspect(node, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok {
			names[name.ID] = true
		}
		return true
	})
	return names
}

// mentioned returns the names of the mentions.
func (r *resolved) mentioned() map[string]bool {
	names := map[string]bool{}
	for _, name := range r.mentions {
		names[name.ID] = true
	}
	return names
}

// usedLater returns the names that the statement's functions, types, lambdas and generators use after it has run.
func (r *resolved) usedLater() map[string]bool {
	var spans []source.Span
	syntax.Inspect(r.node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDecl, *syntax.TypeDecl, *syntax.Lambda:
			spans = append(spans, n.Range())
		case *syntax.Comprehension:
			if n.Kind == "generator" && r.isValue(n) {
				spans = append(spans, n.Span)
			}
		}
		return true
	})
	names := map[string]bool{}
	for _, name := range r.mentions {
		if slices.ContainsFunc(spans, func(span source.Span) bool { return holds(span, name) }) {
			names[name.ID] = true
		}
	}
	return names
}

func (r *resolved) isInAnnotation(name *syntax.Name) bool {
	s, ok := r.node.(*syntax.AnnAssign)
	return ok && holds(s.Type.Range(), name)
}

func holds(span source.Span, name *syntax.Name) bool {
	return span.Start <= name.Start && name.End <= span.End
}

// isValue reports whether the statement assigns x.
func (r *resolved) isValue(x syntax.Expr) bool {
	switch s := r.node.(type) {
	case *syntax.Assign:
		return syntax.Unparen(s.Value) == x
	case *syntax.AnnAssign:
		return syntax.Unparen(s.Value) == x
	}
	return false
}

// declaredName returns the name of a function or a type whose definition runs no code, and otherwise "".
func declaredName(node syntax.Stmt) string {
	switch node := node.(type) {
	case *syntax.FuncDecl:
		if len(node.Decorators) == 0 {
			return node.Name.ID
		}
	case *syntax.TypeDecl:
		return node.Name.ID
	}
	return ""
}

// deletedNames returns the targets of a del that are only names, and whether it has no others.
func deletedNames(node syntax.Stmt) (names []string, isAll bool) {
	del, ok := node.(*syntax.Del)
	if !ok {
		return nil, false
	}
	targets := resolve.Targets(&syntax.Assign{Targets: del.Targets})
	for _, x := range targets {
		if name, ok := x.(*syntax.Name); ok {
			names = append(names, name.ID)
		}
	}
	return names, len(names) == len(targets)
}

// importKey returns a text that is the same for two sites just if they import the same thing, or "" for no import.
func importKey(site *resolve.Site) string {
	var path []*syntax.Name
	switch s := site.Node.(type) {
	case *syntax.FromImport:
		path = append(slices.Clone(s.Path), site.Origin)
	case *syntax.Import:
		for _, item := range s.Items {
			if i := slices.Index(item.Path, site.Origin); i >= 0 {
				path = item.Path[:i+1]
			}
		}
	}
	key := ""
	for _, name := range path {
		key += "." + name.ID
	}
	return key
}
