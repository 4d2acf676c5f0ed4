package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file tells a hook from a decorator of Python's. That decides whether a name is a function or a variable, so it
// must be known before the module is declared. The search therefore reads syntax, and declares nothing.

// hookArity is the number of a hook's parameters.
const hookArity = 6

// isHook reports whether a decorator names a function with a hook's six parameters, and is no call that fills them.
func (c *context) isHook(decorator syntax.Expr) bool {
	if !isOwnDecorator(decorator) {
		return false
	}
	if call, isCall := decorator.(*syntax.Call); isCall {
		mayFillAll := len(call.Args) == hookArity || slices.ContainsFunc(call.Args, isStarredArgument)
		if mayFillAll {
			return false
		}
		decorator = call.Fun
	}
	m, path := c.scope.module, dottedPath(decorator)
	if path == nil || c.isBoundInside(path[0]) {
		return false
	}
	name := strings.Join(path, ".")
	if _, isKnown := m.hooks[name]; !isKnown {
		search := declarationSearch{c.Loader, map[soughtName]bool{}}
		m.hooks[name] = hasHookShape(search.function(m.Module, path))
	}
	return m.hooks[name]
}

func hasHookShape(s *syntax.FuncDecl) bool {
	isOptional := func(p *syntax.Param) bool { return p.Default != nil || p.Variadic || p.Keywords }
	return s != nil && len(s.Params) == hookArity && !slices.ContainsFunc(s.Params, isOptional)
}

// isBoundInside reports whether something nearer than the module's top level has a name.
func (c *context) isBoundInside(name string) bool {
	for s := c.scope; s != s.module.scope; s = s.parent {
		if s.names[name] != nil {
			return true
		}
	}
	return false
}

func isStarredArgument(arg syntax.Arg) bool {
	star, isUnary := arg.Value.(*syntax.Unary)
	return isUnary && star.Op == "*"
}

// dottedPath returns the names of a.b.c, or nil for any other expression.
func dottedPath(x syntax.Expr) []string {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		return []string{x.ID}
	case *syntax.Attr:
		if outer := dottedPath(x.X); outer != nil {
			return append(outer, x.Name.ID)
		}
	}
	return nil
}

type soughtName struct {
	module *load.Module
	name   string
}

// declarationSearch follows a dotted name through the imports of the user's modules.
type declarationSearch struct {
	loader *load.Loader
	seen   map[soughtName]bool // imports may form cycles
}

// function returns the function that a path names at a module's top level, or nil.
func (s declarationSearch) function(m *load.Module, path []string) *syntax.FuncDecl {
	if m == nil || m.Library || len(path) == 0 || s.seen[soughtName{m, path[0]}] {
		return nil
	}
	s.seen[soughtName{m, path[0]}] = true
	var starred []*syntax.FromImport
	for stmt := range resolve.Statements(m.File.Body) {
		switch stmt := stmt.(type) {
		case *syntax.FuncDecl:
			if len(path) == 1 && stmt.Name.ID == path[0] {
				return stmt
			}
		case *syntax.Import:
			if found := s.throughImport(m, stmt, path); found != nil {
				return found
			}
		case *syntax.FromImport:
			if stmt.Star {
				starred = append(starred, stmt)
			}
			for _, item := range stmt.Items {
				if cmp.Or(item.Alias, item.Path[0]).ID == path[0] {
					return s.imported(m, stmt.Dots, syntax.IDs(stmt.Path), slices.Concat(syntax.IDs(item.Path), path[1:]))
				}
			}
		}
	}
	for _, stmt := range slices.Backward(starred) {
		if found := s.imported(m, stmt.Dots, syntax.IDs(stmt.Path), path); found != nil {
			return found
		}
	}
	return nil
}

func (s declarationSearch) throughImport(m *load.Module, stmt *syntax.Import, path []string) *syntax.FuncDecl {
	for _, item := range stmt.Items {
		if item.Alias != nil && item.Alias.ID == path[0] {
			return s.imported(m, 0, syntax.IDs(item.Path), path[1:])
		}
		if item.Alias == nil && item.Path[0].ID == path[0] {
			return s.imported(m, 0, path[:1], path[1:])
		}
	}
	return nil
}

// imported looks for a path in the module that an import names, and then in the modules below that.
func (s declarationSearch) imported(from *load.Module, dots int, module, path []string) *syntax.FuncDecl {
	m, _ := s.loader.Import(from, dots, module) // the import itself reports what is missing
	found := s.function(m, path)
	if found != nil || len(path) < 2 {
		return found
	}
	return s.imported(from, dots, slices.Concat(module, path[:1]), path[1:])
}
