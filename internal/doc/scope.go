package doc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// file is a module that has been read, public or not.
type file struct {
	*load.Module
	top     *scope
	header  *syntax.ModuleDecl // of a parameterized module
	exports []string
	entry   *Entry // nil for a module without a page
}

// scope is the names of a file or a type.
type scope struct {
	file  *file
	owner *site // the type, or nil
	order []string
	sites map[string][]*site
	stars []*syntax.FromImport
}

// site is a place that declares or imports a name.
type site struct {
	name    *syntax.Name
	node    syntax.Stmt
	scope   *scope
	doc     string
	arms    []arm             // around it, from the outermost
	item    syntax.ImportItem // of an import
	members *scope            // of a type, once it has been asked for

	isAssigned bool // it is a field that __init__ assigns
}

// arm is one branch of a cif. The celse has the index after the last condition's.
type arm struct {
	cif   *syntax.If
	index int
	file  *file
}

func newScope(f *file, owner *site, body []syntax.Stmt) *scope {
	s := &scope{file: f, owner: owner, sites: map[string][]*site{}}
	s.addBlock(body, nil)
	if owner != nil {
		s.addAssignedFields()
	}
	for _, sites := range s.sites {
		shareDocstring(sites)
	}
	return s
}

// shareDocstring lets the first docstring of a name serve its other overloads, and the other arms of a cif.
func shareDocstring(sites []*site) {
	first := ""
	for _, d := range sites {
		first = cmp.Or(first, d.doc)
	}
	for _, d := range sites {
		d.doc = cmp.Or(d.doc, first)
	}
}

func (s *scope) addBlock(body []syntax.Stmt, arms []arm) {
	for i, stmt := range body {
		add := func(name *syntax.Name, docstringFirst []syntax.Stmt) *site {
			return s.add(&site{name: name, node: stmt, doc: docstring(docstringFirst), arms: arms})
		}
		following := body[i+1:]
		switch stmt := stmt.(type) {
		case *syntax.FuncDecl:
			if stmt.Body == nil {
				add(stmt.Name, following)
			} else {
				add(stmt.Name, stmt.Body)
			}
		case *syntax.TypeDecl:
			add(stmt.Name, stmt.Body)
		case *syntax.Typedef:
			add(stmt.Name, following)
		case *syntax.Define:
			add(stmt.Name, following)
		case *syntax.Assign, *syntax.AnnAssign, *syntax.ExprStmt:
			for _, name := range s.variablesOf(stmt) {
				if !s.isBoundIn(name.ID, arms) {
					add(name, following)
				}
			}
		case *syntax.Import:
			for _, item := range stmt.Items {
				s.addImport(stmt, item, arms)
			}
		case *syntax.FromImport:
			if stmt.Star {
				s.stars = append(s.stars, stmt)
			}
			for _, item := range stmt.Items {
				s.addImport(stmt, item, arms)
			}
		case *syntax.If:
			s.addBranches(stmt, arms)
		}
	}
}

func (s *scope) add(d *site) *site {
	d.scope = s
	if s.sites[d.name.ID] == nil {
		s.order = append(s.order, d.name.ID)
	}
	s.sites[d.name.ID] = append(s.sites[d.name.ID], d)
	return d
}

func (s *scope) addImport(stmt syntax.Stmt, item syntax.ImportItem, arms []arm) {
	if len(item.Path) > 0 {
		s.add(&site{name: cmp.Or(item.Alias, item.Path[0]), node: stmt, arms: arms, item: item})
	}
}

// addBranches takes all of a cif. Of an if it takes the imports, which is how "if TYPE_CHECKING" names types.
func (s *scope) addBranches(branches *syntax.If, outer []arm) {
	for i, block := range resolve.Blocks(branches) {
		if branches.Comptime {
			s.addBlock(block, append(slices.Clip(outer), arm{branches, i, s.file}))
		} else {
			s.addBlock(slices.DeleteFunc(slices.Clone(block), func(stmt syntax.Stmt) bool { return !isImport(stmt) }), outer)
		}
	}
}

// isBoundIn reports whether a name already has a declaration that holds within some arms, so that an assignment is none.
func (s *scope) isBoundIn(name string, arms []arm) bool {
	return slices.ContainsFunc(s.sites[name], func(d *site) bool {
		return len(d.arms) <= len(arms) && slices.Equal(d.arms, arms[:len(d.arms)])
	})
}

// variablesOf returns the variables, fields or members of an enum that a statement may declare.
func (s *scope) variablesOf(stmt syntax.Stmt) (names []*syntax.Name) {
	targets := resolve.Targets(stmt)
	if alone, isExpr := stmt.(*syntax.ExprStmt); isExpr && s.isEnum() {
		targets = []syntax.Expr{alone.X}
		if list, isTuple := alone.X.(*syntax.Tuple); isTuple {
			targets = list.Items
		}
	}
	for _, target := range targets {
		if name, isName := target.(*syntax.Name); isName {
			names = append(names, name)
		}
	}
	return names
}

func (s *scope) isEnum() bool {
	if s.owner == nil {
		return false
	}
	kind := Kind(s.owner.node.(*syntax.TypeDecl).Keyword)
	return kind == Enum || kind == Renum
}

// addAssignedFields adds the fields that self.x = … declares in __init__.
func (s *scope) addAssignedFields() {
	for _, init := range s.sites["__init__"] {
		if f, isFunction := init.node.(*syntax.FuncDecl); isFunction {
			s.addFieldsIn(f.Body, init.arms)
		}
	}
}

func (s *scope) addFieldsIn(body []syntax.Stmt, arms []arm) {
	for i, stmt := range body {
		for _, target := range resolve.Targets(stmt) {
			name := fieldOfSelf(target)
			if name == nil {
				continue
			}
			text := docstring(body[i+1:])
			if earlier := s.sites[name.ID]; earlier != nil {
				earlier[0].doc = cmp.Or(earlier[0].doc, text)
			} else {
				s.add(&site{name: name, node: stmt, doc: text, arms: arms, isAssigned: true})
			}
		}
		for _, block := range resolve.Blocks(stmt) {
			s.addFieldsIn(block, arms)
		}
	}
}

// fieldOfSelf returns the x of self.x, or nil.
func fieldOfSelf(target syntax.Expr) *syntax.Name {
	attr, isAttr := target.(*syntax.Attr)
	if !isAttr {
		return nil
	}
	if owner, isName := attr.X.(*syntax.Name); isName && owner.ID == "self" {
		return attr.Name
	}
	return nil
}

// body returns the members of a type, or nil for anything else.
func (d *site) body() *scope {
	if t, isType := d.node.(*syntax.TypeDecl); isType && d.members == nil {
		d.members = newScope(d.scope.file, d, t.Body)
	}
	return d.members
}

func (d *site) prefixes() []*syntax.Name {
	switch n := d.node.(type) {
	case *syntax.FuncDecl:
		return n.Prefixes
	case *syntax.TypeDecl:
		return n.Prefixes
	case *syntax.Assign:
		return n.Prefixes
	case *syntax.AnnAssign:
		return n.Prefixes
	}
	return nil
}

func (d *site) decorators() []syntax.Expr {
	switch n := d.node.(type) {
	case *syntax.FuncDecl:
		return n.Decorators
	case *syntax.TypeDecl:
		return n.Decorators
	case *syntax.AnnAssign:
		return n.Decorators
	}
	return nil
}

func (d *site) hasPrefix(word string) bool {
	return slices.ContainsFunc(d.prefixes(), func(prefix *syntax.Name) bool { return prefix.ID == word })
}

// isStatic reports whether static hides a declaration. In a type the word means that it belongs to no object.
func (d *site) isStatic() bool { return d.scope.owner == nil && d.hasPrefix("static") }

func (d *site) isPrivate() bool { return d.isStatic() || isPrivateName(d.name.ID) }

func isPrivateName(name string) bool { return strings.HasPrefix(name, "_") }

func isSpecialName(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// IsPrivateModule reports whether any part of a module's dotted name starts with an underscore. __future__ is public.
func IsPrivateModule(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "."), func(part string) bool {
		return isPrivateName(part) && !isSpecialName(part)
	})
}

func isImport(stmt syntax.Stmt) bool {
	switch stmt.(type) {
	case *syntax.Import, *syntax.FromImport:
		return true
	}
	return false
}
