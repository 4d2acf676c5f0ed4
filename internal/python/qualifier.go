package python

import (
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file takes Final and ClassVar out of annotations.

// dropQualifiers rewrites the declarations of a block, and of the blocks in it.
func (r *respeller) dropQualifiers(body []syntax.Stmt, inClass bool) {
	for i, s := range body {
		if declared, isAnnotated := s.(*syntax.AnnAssign); isAnnotated {
			body[i] = r.unqualified(declared, inClass)
		}
		for _, block := range resolve.Blocks(s) {
			r.dropQualifiers(block, inClass)
		}
	}
}

func (r *respeller) unqualified(s *syntax.AnnAssign, inClass bool) syntax.Stmt {
	word := r.meaning(s.Type)
	if word != "Final" && word != "ClassVar" {
		return s
	}
	if word == "Final" {
		r.checkFinal(s)
	} else if !inClass {
		r.errorf(s.Type, "ClassVar belongs in the body of a class")
	}
	index, hasType := s.Type.(*syntax.Index)
	switch {
	case !hasType && s.Value == nil:
		r.errorf(s.Type, "%s needs a type or a value", word)
		return &syntax.BadStmt{StmtNode: s.StmtNode}
	case !hasType:
		return &syntax.Assign{StmtNode: s.StmtNode, Targets: []syntax.Expr{s.Target}, Value: s.Value}
	case len(index.Args) > 1:
		r.errorf(index.Args[1], "%s takes one type", word)
	case word == "ClassVar" && inClass:
		s.Prefixes = append(s.Prefixes, nameAt("static", index.X.Range()))
	}
	s.Type = index.Args[0]
	return r.unqualified(s, inClass)
}

// checkFinal refuses a second assignment to a Final name, in the scope that declares it.
func (r *respeller) checkFinal(s *syntax.AnnAssign) {
	name, isName := s.Target.(*syntax.Name)
	if !isName || s.Value == nil {
		return
	}
	last := r.lastSite(name)
	if last != nil && last.Name != name && !is[*syntax.AnnAssign](last.Node) {
		r.errorf(last.Name, "cannot assign to %s, which is Final", name.ID).Note(name.Span, "it is declared here")
	}
}

// markConstants makes a class variable of each Final[T] that has a value.
func (r *respeller) markConstants(d *syntax.TypeDecl) {
	for _, s := range d.Body {
		field, isField := s.(*syntax.AnnAssign)
		if isField && field.Value != nil && r.meaning(field.Type) == "Final" {
			field.Prefixes = append(field.Prefixes, nameAt("static", field.Type.Range()))
		}
	}
}

// requireFieldTypes refuses a bare Final in a dataclass. Without its word it would be a class variable, and not a field.
func (r *respeller) requireFieldTypes(d *syntax.TypeDecl) {
	for _, field := range fieldsOf(d) {
		if r.meaning(field.Type) == "Final" && !is[*syntax.Index](field.Type) {
			r.errorf(field.Type, "a field needs a type, as in Final[int]")
		}
	}
}
