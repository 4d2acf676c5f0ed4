package check

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// family is a plain class's place among those of its module that it is related to. It is worked out from
// declarations, not instances, so that a class's layout depends only on its own module.
type family struct {
	leader   *typeDecl // of its family; nil until its scope has been surveyed
	bases    []*typeDecl
	virtual  bool
	visible  map[string]*typeDecl // who defines each method that it has
	visiting bool
}

func isPlainClass(d *typeDecl) bool {
	return d.kind == "class" && !d.says("novirtual") && !d.says("virtual")
}

// inVirtualFamily reports whether some class in d's family overrides a method.
func (c *context) inVirtualFamily(d *typeDecl) bool {
	if !isPlainClass(d) {
		return false
	}
	if d.family.leader == nil {
		surveyFamilies(d.scope)
	}
	return d.family.leader != nil && leaderOf(d).family.virtual
}

func leaderOf(d *typeDecl) *typeDecl {
	for d.family.leader != d {
		d.family.leader = d.family.leader.family.leader
		d = d.family.leader
	}
	return d
}

func surveyFamilies(s *scope) {
	var classes []*typeDecl
	for _, e := range s.names {
		if d, ok := e.(*typeDecl); ok && d.kind == "class" && d.scope == s && d.family.leader == nil {
			d.family.leader, classes = d, append(classes, d)
		}
	}
	for _, d := range classes {
		for _, x := range d.syntax.Bases {
			if base := declaredBase(s, x, 0); base != nil && base.kind == "class" && base.family.leader != nil {
				if d.family.bases = append(d.family.bases, base); isPlainClass(base) && !d.says("novirtual") {
					leaderOf(d).family.leader = leaderOf(base)
				}
			}
		}
	}
	for _, d := range classes {
		visibleMethods(d)
		if slices.ContainsFunc(d.family.bases, func(base *typeDecl) bool { return base.syntax.Traits != nil || d.syntax.Traits != nil }) {
			leaderOf(d).family.virtual = true // borrowed methods ask an object for its class, and may override
		}
	}
}

// declaredBase returns the declaration that a base names, if it is of the same scope.
func declaredBase(s *scope, x syntax.Expr, depth int) *typeDecl {
	if text, ok := x.(*syntax.StringLit); ok {
		x = syntax.Unquote(text)
	}
	if index, ok := x.(*syntax.Index); ok {
		x = index.X
	}
	if name, ok := x.(*syntax.Name); ok {
		if alias, ok := s.names[name.ID].(*lazy); ok && alias.typedef != nil && depth < maxInstanceDepth {
			return declaredBase(s, alias.typedef, depth+1)
		}
		d, _ := s.names[name.ID].(*typeDecl)
		return d
	}
	return nil
}

// visibleMethods returns who defines each overridable method of a class, and marks the families that override one.
func visibleMethods(d *typeDecl) map[string]*typeDecl {
	if d.family.visible != nil || d.family.visiting {
		return d.family.visible
	}
	d.family.visiting = true
	visible := map[string]*typeDecl{}
	for s := range resolve.Statements(d.syntax.Body) {
		if f, ok := s.(*syntax.FuncDecl); ok && !isConstructor(f.Name.ID) && isOverridable(f) {
			visible[f.Name.ID] = d
		}
	}
	for _, base := range d.family.bases {
		for name, owner := range visibleMethods(base) {
			if winner := visible[name]; winner == nil {
				visible[name] = owner
			} else if winner != owner && isPlainClass(owner) && !d.says("novirtual") {
				leaderOf(owner).family.virtual = true
			}
		}
	}
	d.family.visible = visible
	return visible
}

func isOverridable(f *syntax.FuncDecl) bool {
	return !hasWord(f.Prefixes, "static") && !hasWord(f.Prefixes, "novirtual") && !slices.ContainsFunc(f.Decorators, func(x syntax.Expr) bool {
		return isName(x, "staticmethod") || isName(x, "classmethod")
	})
}
