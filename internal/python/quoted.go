package python

import (
	"cmp"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file opens the quoted annotations that hold something to rewrite, as "list[T]" does. The checker reads the rest.

func (r *respeller) unquoteAnnotations(n syntax.Node) (descend bool) {
	switch s := n.(type) {
	case *syntax.FuncDecl:
		for _, p := range s.Params {
			p.Type = r.unquoted(p.Type)
		}
		s.Result = r.unquoted(s.Result)
	case *syntax.TypeDecl:
		r.unquoteAll(s.Bases)
	case *syntax.AnnAssign:
		s.Type = r.unquoted(s.Type)
	case *syntax.Typedef:
		s.Type = r.unquoted(s.Type)
	case syntax.Expr:
		return false
	}
	return true
}

func (r *respeller) unquoteAll(list []syntax.Expr) {
	for i, x := range list {
		list[i] = r.unquoted(x)
	}
}

func (r *respeller) unquoted(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.StringLit:
		inner := r.parsed(x)
		if find(inner, r.isPythons) != nil {
			return inner
		}
	case *syntax.Paren:
		x.X = r.unquoted(x.X)
	case *syntax.List:
		r.unquoteAll(x.Items)
	case *syntax.Binary:
		x.X = r.unquoted(x.X)
		x.Y = r.unquoted(x.Y)
	case *syntax.Index:
		if r.meaning(x) != "Literal" { // whose text is a value
			r.unquoteAll(x.Args)
		}
	}
	return x
}

// parsed returns the type in some quotes with its names bound, or the text itself if that is no type.
func (r *respeller) parsed(text *syntax.StringLit) syntax.Expr {
	inner := syntax.Unquote(text)
	if inner == nil {
		return text
	}
	scope := r.top.Innermost(text.Start)
	syntax.Inspect(inner, func(n syntax.Node) bool {
		if name, isName := n.(*syntax.Name); isName {
			r.quoted[name] = cmp.Or(scope.Lookup(name.ID), &resolve.Binding{Name: name.ID, Kind: resolve.Undefined})
		}
		return true
	})
	return r.unquoted(inner)
}

// isPythons reports whether a node is a TypeVar, or a name from one of Python's modules.
func (r *respeller) isPythons(n syntax.Node) bool {
	x, _ := n.(syntax.Expr)
	return r.isVariable(n) || r.meaning(x) != ""
}
