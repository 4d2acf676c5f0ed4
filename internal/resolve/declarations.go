package resolve

import (
	"cmp"

	"github.com/viper/viper/internal/syntax"
)

// This file is the part of the first pass that walks declarations.

func (c *collector) declaration(s syntax.Stmt) (walked bool) {
	switch s := s.(type) {
	case *syntax.FuncDecl:
		c.declare(s.Name, Function, s)
		c.function(s)
	case *syntax.TypeDecl:
		c.declare(s.Name, Type, s)
		c.typeDecl(s)
	case *syntax.Typedef:
		c.declare(s.Name, Typedef, s)
		c.exprs(s.Type)
	case *syntax.Define:
		c.declare(s.Name, Constant, s)
		c.exprs(s.Type, s.Value)
	case *syntax.ModuleDecl:
		c.typeParameters(s.TypeParams)
		c.parameters(s.Params)
		c.exprs(s.Extends)
	case *syntax.Import:
		c.imports(s, Module, s.Items)
	case *syntax.FromImport:
		c.imports(s, Import, s.Items)
	case *syntax.CImport:
		c.declare(s.Alias, Module, s)
	default:
		return false
	}
	return true
}

func (c *collector) function(s *syntax.FuncDecl) {
	header := func() {
		c.exprs(s.Decorators...)
		c.typeParameters(s.TypeParams)
		c.parameters(s.Params)
		c.exprs(s.Result)
	}
	body := func() { c.stmts(s.Body) }
	c.nest(FunctionScope, s, header, body)
}

func (c *collector) typeDecl(s *syntax.TypeDecl) {
	header := func() {
		c.exprs(s.Decorators...)
		c.typeParameters(s.TypeParams)
		c.exprs(s.Bases...)
	}
	body := func() { c.stmts(s.Body) }
	c.nest(TypeScope, s, header, body)
}

func (c *collector) typeParameters(list []syntax.TypeParam) {
	for _, p := range list {
		c.declare(p.Name, TypeParameter, p.Name)
		c.exprs(p.Bound)
	}
}

// parameters walks part of a header, but binds the names in the body. The exception is "T: type", which the
// other annotations may use as they would a type parameter.
func (c *collector) parameters(list []*syntax.Param) {
	for _, p := range list {
		annotation, _ := p.Type.(*syntax.Name)
		isType := annotation != nil && annotation.ID == "type"
		at := position{c.scope, c.inHeader && isType}
		c.add(at, declares, Site{Name: p.Name, Kind: Parameter, Node: p})
		c.exprs(p.Type, p.Default)
	}
}

func (c *collector) imports(s syntax.Stmt, kind Kind, items []syntax.ImportItem) {
	for _, item := range items {
		if len(item.Path) == 0 {
			continue
		}
		origin := item.Path[0] // import a.b binds a
		if item.Alias != nil {
			origin = item.Path[len(item.Path)-1]
		}
		c.add(c.position, declares, Site{Name: cmp.Or(item.Alias, origin), Kind: kind, Node: s, Origin: origin})
	}
}
