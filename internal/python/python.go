// Package python turns Python's spellings of declarations into Viper's, before a file is checked.
//
// Most names of typing and its kin are only aliases, which the modules in std/ give like any others. This package has
// those that change a declaration: a dataclass, an Enum, a Protocol, a NamedTuple, a TypeVar. It knows each by the
// import that binds it, so a program's own "field" or "Enum" means what it always did.
//
// It writes no methods. A class that needs some names a trait, whose methods the checker takes from std/_traits.vp.
package python

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// modules are those that only a program in Python's style imports.
var modules = []string{"__future__", "abc", "collections.abc", "dataclasses", "enum", "functools", "typing"}

type respeller struct {
	diagnostics *diag.List
	top         *resolve.Scope
	imported    map[string]bool // which of modules the file imports from the library
	hasStar     bool            // it imports * from one of them

	variables map[*resolve.Binding]*variable
	anyResult *variable // stands for the Any of Callable[..., Any]
	uses      map[*syntax.Name]*variable
}

// Respell rewrites a file in place, and reports whether it imports any of Python's modules. IsStandard says whether an
// import finds the library's module, and not one of the program's.
func Respell(file *syntax.File, isStandard func(path []string) bool, diagnostics *diag.List) bool {
	r := &respeller{
		diagnostics: diagnostics, imported: map[string]bool{},
		variables: map[*resolve.Binding]*variable{}, uses: map[*syntax.Name]*variable{},
	}
	hasKeywords := r.survey(file, isStandard)
	if len(r.imported) == 0 && !hasKeywords {
		return false
	}
	r.top = resolve.File(file)
	file.Body = r.topLevel(file.Body)
	syntax.Rewrite(file, r.expression)
	syntax.Inspect(file, r.declaration)
	r.bindVariables(file.Body, nil)
	return len(r.imported) > 0
}

// survey finds the imports that matter, and reports whether any function has **kwargs.
func (r *respeller) survey(file *syntax.File, isStandard func(path []string) bool) (hasKeywords bool) {
	note := func(path []*syntax.Name) bool {
		name := dotted(path)
		isPythons := slices.Contains(modules, name) && isStandard(strings.Split(name, "."))
		if isPythons {
			r.imported[name] = true
		}
		return isPythons
	}
	syntax.Inspect(file, func(n syntax.Node) bool {
		switch s := n.(type) {
		case *syntax.Import:
			for _, item := range s.Items {
				note(item.Path)
			}
		case *syntax.FromImport:
			isPythons := s.Dots == 0 && note(s.Path)
			r.hasStar = r.hasStar || isPythons && s.Star
		case *syntax.FuncDecl:
			hasKeywords = hasKeywords || slices.ContainsFunc(s.Params, isKeywords)
		case syntax.Expr:
			return false
		}
		return true
	})
	return hasKeywords
}

func dotted(path []*syntax.Name) string {
	names := make([]string, len(path))
	for i, name := range path {
		names[i] = name.ID
	}
	return strings.Join(names, ".")
}

// meaning returns the name that x, or its head, has in one of Python's modules; or "". No two of them use a name differently.
func (r *respeller) meaning(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Index:
		return r.meaning(x.X)
	case *syntax.Call:
		return r.meaning(x.Fun)
	case *syntax.Attr:
		if r.imported[r.modulePath(x.X)] {
			return x.Name.ID
		}
	case *syntax.Name:
		if r.hasStar && r.isUndefined(x) {
			return x.ID
		}
		if site := r.siteOf(x); site != nil {
			from, isImport := site.Node.(*syntax.FromImport)
			if isImport && from.Dots == 0 && r.imported[dotted(from.Path)] {
				return site.Origin.ID
			}
		}
	}
	return ""
}

// modulePath returns the dotted name of the module that x names, or "".
func (r *respeller) modulePath(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Attr:
		return r.modulePath(x.X) + "." + x.Name.ID
	case *syntax.Name:
		site := r.siteOf(x)
		if site == nil || site.Kind != resolve.Module {
			return ""
		}
		if s, isImport := site.Node.(*syntax.Import); isImport {
			i := slices.IndexFunc(s.Items, func(item syntax.ImportItem) bool { return item.Alias == site.Name })
			if i >= 0 {
				return dotted(s.Items[i].Path)
			}
		}
		return x.ID
	}
	return ""
}

// siteOf returns where a name is first bound, or nil.
func (r *respeller) siteOf(name *syntax.Name) *resolve.Site {
	if b := r.top.BindingOf(name); b != nil && len(b.Sites) > 0 {
		return b.Sites[0]
	}
	return nil
}

func (r *respeller) isUndefined(name *syntax.Name) bool {
	b := r.top.BindingOf(name)
	return b != nil && b.Kind == resolve.Undefined
}

// isBuiltin reports whether x is a name that the file leaves to the language.
func (r *respeller) isBuiltin(x syntax.Expr, id string) bool {
	name, isName := x.(*syntax.Name)
	return isName && name.ID == id && r.isUndefined(name)
}

// declaration rewrites one statement of any depth.
func (r *respeller) declaration(n syntax.Node) (descend bool) {
	switch s := n.(type) {
	case *syntax.TypeDecl:
		r.class(s)
	case *syntax.FuncDecl:
		r.function(s)
	case syntax.Expr:
		return false
	}
	return true
}

func (r *respeller) errorf(at syntax.Node, format string, args ...any) *diag.Diagnostic {
	return r.diagnostics.Errorf("declaration", at.Range(), format, args...)
}

func nameAt(id string, span source.Span) *syntax.Name {
	return &syntax.Name{ExprNode: syntax.ExprNode{Span: span}, ID: id}
}

func keywordAt(word string, span source.Span) *syntax.Keyword {
	return &syntax.Keyword{ExprNode: syntax.ExprNode{Span: span}, Word: word}
}

func isKeyword(x syntax.Expr, word string) bool {
	keyword, ok := x.(*syntax.Keyword)
	return ok && keyword.Word == word
}
