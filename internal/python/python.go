// Package python turns Python's spellings of declarations into Viper's, before a file is checked.
//
// Most names of typing and its kin are only aliases, which the modules in std/ give like any others. This package has
// those that change a declaration: a dataclass, an Enum, a Protocol, a NamedTuple, a TypeVar. It knows each by the
// import that binds it, so a program's own "field" or "Enum" means what it always did. The library marks each such name
// with @role(spelling), and the checker refuses any use of one that this package leaves.
//
// It writes no methods. A class that needs some names a trait, whose methods the checker takes from std/_traits.vp.
package python

import (
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// Importer returns the file that an import finds, or nil. Dots counts the leading dots of a relative import.
type Importer func(dots int, path []string) *syntax.File

type respeller struct {
	diagnostics *diag.List
	importer    Importer
	top         *resolve.Scope

	imported map[string]*syntax.File           // those of Python's modules that the file imports from the library
	stars    []*syntax.FromImport              // every import *, in order
	scopes   map[*syntax.File]*resolve.Scope   // of imported files, made when they are first needed
	quoted   map[*syntax.Name]*resolve.Binding // for the names in quoted annotations, which resolve does not see
	saved    map[syntax.Stmt][]syntax.Stmt     // what must run before each dataclass of the top level

	variables map[*resolve.Binding]*variable
	anyResult *variable // stands for the Any of Callable[..., Any]
	uses      map[*syntax.Name]*variable
}

// Respell rewrites a file in place, and reports whether it imports any of Python's modules. The tree must be the
// checker's own: the formatter and the language server parse theirs.
func Respell(file *syntax.File, importer Importer, diagnostics *diag.List) bool {
	r := &respeller{diagnostics: diagnostics, importer: importer, imported: map[string]*syntax.File{}}
	hasKeywords := r.survey(file)
	isPythons := len(r.imported) > 0
	if module := defaultDictModule(file, importer); module != nil {
		r.imported[collections] = module
	}
	if len(r.imported) == 0 && !hasKeywords {
		return false
	}
	r.top = resolve.File(file)
	r.scopes = map[*syntax.File]*resolve.Scope{}
	r.quoted = map[*syntax.Name]*resolve.Binding{}
	r.saved = map[syntax.Stmt][]syntax.Stmt{}
	r.variables = map[*resolve.Binding]*variable{}
	r.uses = map[*syntax.Name]*variable{}

	syntax.Inspect(file, r.dropParentheses)
	file.Body = r.topLevel(file.Body)
	syntax.Inspect(file, r.unquoteAnnotations)
	syntax.Inspect(file, r.keepDefaults)
	syntax.Rewrite(file, r.expression)
	r.dropQualifiers(file.Body, false)
	syntax.Inspect(file, r.declaration)
	file.Body = r.withSavedDefaults(file.Body)
	r.bindVariables(file.Body, nil)
	return isPythons
}

// dropParentheses takes them from the arguments of a spelling, so that no later step need look through them.
func (r *respeller) dropParentheses(n syntax.Node) (descend bool) {
	if call, isCall := n.(*syntax.Call); isCall && r.meaning(call.Fun) != "" {
		for i, arg := range call.Args {
			call.Args[i].Value = syntax.Unparen(arg.Value)
		}
	}
	return true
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

// badAt stands for an expression that has been reported, so that the checker says no more of it.
func badAt(n syntax.Node) syntax.Expr {
	return &syntax.BadExpr{ExprNode: syntax.ExprNode{Span: n.Range()}}
}

func isKeyword(x syntax.Expr, word string) bool {
	keyword, ok := x.(*syntax.Keyword)
	return ok && keyword.Word == word
}

func is[T syntax.Node](n syntax.Node) bool {
	_, ok := n.(T)
	return ok
}

// find returns the first node in x that passes a test, or nil. It does not enter a lambda, which runs later.
func find(x syntax.Expr, test func(syntax.Node) bool) (found syntax.Node) {
	syntax.Inspect(x, func(n syntax.Node) bool {
		if found == nil && test(n) {
			found = n
		}
		return found == nil && !is[*syntax.Lambda](n)
	})
	return found
}

// methodNamed returns a method that a class itself defines, or nil.
func methodNamed(d *syntax.TypeDecl, name string) *syntax.FuncDecl {
	for s := range resolve.Statements(d.Body) {
		if f, isMethod := s.(*syntax.FuncDecl); isMethod && f.Name.ID == name {
			return f
		}
	}
	return nil
}
