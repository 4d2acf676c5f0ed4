package doc

import (
	"slices"

	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// meaning is what a name leads to, through any imports: a module, or the declarations of one name.
type meaning struct {
	module       *file
	declarations []declaration
}

// declaration is a site that is no import, with the arms of every cif on the way to it.
type declaration struct {
	*site
	arms []arm
}

func (m meaning) isKnown() bool { return m.module != nil || m.declarations != nil }

// first returns the declaration that stands for the name, or nil.
func (m meaning) first() *site {
	if m.declarations == nil {
		return nil
	}
	return m.declarations[0].site
}

type qualifiedName struct {
	file *file
	name string
}

// file returns the names of a module.
func (x *Index) file(m *load.Module) *file {
	if x.files[m] == nil {
		f := &file{Module: m}
		f.top = newScope(f, nil, m.File.Body)
		for _, s := range m.File.Body {
			if header, isHeader := s.(*syntax.ModuleDecl); isHeader {
				f.header = header
			}
		}
		x.files[m] = f
	}
	return x.files[m]
}

// imported returns the module that a file names, or nil. Reporting a missing one is the checker's job.
func (x *Index) imported(from *file, dots int, path []*syntax.Name) *file {
	m, err := x.loader.Import(from.Module, dots, syntax.IDs(path))
	if err != nil {
		return nil
	}
	return x.file(m)
}

// global returns what a name of a module means.
func (x *Index) global(f *file, name string) meaning {
	key := qualifiedName{f, name}
	if m, known := x.meanings[key]; known {
		return m
	}
	x.meanings[key] = meaning{} // imports may form a circle
	m := x.follow(f.top.sites[name])
	if !m.isKnown() {
		m = x.starred(f, name)
	}
	if !m.isKnown() && f == x.prelude {
		m = x.follow(x.provided.top.sites[name])
	}
	x.meanings[key] = m
	return m
}

func (x *Index) starred(f *file, name string) meaning {
	if isPrivateName(name) {
		return meaning{}
	}
	for _, star := range slices.Backward(f.top.stars) {
		if from := x.imported(f, star.Dots, star.Path); from != nil {
			if m := x.exportedBy(from, name); m.isKnown() {
				return m
			}
		}
	}
	return meaning{}
}

// exportedBy returns what module.name means to another module.
func (x *Index) exportedBy(f *file, name string) meaning {
	m := x.global(f, name)
	if slices.ContainsFunc(m.declarations, declaration.isStatic) {
		return meaning{}
	}
	if m.isKnown() {
		return m
	}
	if member := x.loader.Member(f.Module, name); member != nil {
		m.module = x.file(member)
	}
	return m
}

// follow replaces the imports among the sites of a name by what they import.
func (x *Index) follow(sites []*site) (m meaning) {
	seen := map[*site]bool{}
	for _, d := range sites {
		found := x.followSite(d)
		if found.module != nil {
			m.module = found.module
		}
		for _, inner := range found.declarations {
			if !seen[inner.site] {
				seen[inner.site] = true
				m.declarations = append(m.declarations, declaration{inner.site, slices.Concat(d.arms, inner.arms)})
			}
		}
	}
	return m
}

func (x *Index) followSite(d *site) meaning {
	f := d.scope.file
	switch s := d.node.(type) {
	case *syntax.Import:
		if d.item.Alias == nil {
			return meaning{module: x.imported(f, 0, d.item.Path[:1])}
		}
		return meaning{module: x.imported(f, 0, d.item.Path)}
	case *syntax.FromImport:
		if from := x.imported(f, s.Dots, s.Path); from != nil {
			return x.exportedBy(from, d.item.Path[0].ID)
		}
		return meaning{}
	}
	return meaning{declarations: []declaration{{site: d}}}
}

// meaningOf returns what a name, or a dotted one, means in the header of a declaration.
func (x *Index) meaningOf(expr syntax.Expr, in *site) meaning {
	switch expr := expr.(type) {
	case *syntax.Name:
		return x.lookup(expr.ID, in)
	case *syntax.Attr:
		owner := x.meaningOf(expr.X, in)
		if owner.module != nil {
			return x.exportedBy(owner.module, expr.Name.ID)
		}
		if t := owner.first(); t != nil && t.body() != nil {
			return x.follow(x.membersOf(t).sites[expr.Name.ID])
		}
	}
	return meaning{}
}

func (x *Index) lookup(name string, in *site) meaning {
	for d := in; d != nil; d = d.scope.owner {
		if d.hasTypeParameter(name) {
			return meaning{}
		}
		if sites := d.scope.sites[name]; d.scope.owner != nil && sites != nil && sites[0].body() != nil {
			return x.follow(sites)
		}
	}
	f := in.scope.file
	if header := f.header; header != nil && declaresType(header.TypeParams, header.Params, name) {
		return meaning{}
	}
	if m := x.global(f, name); m.isKnown() || f.top.sites[name] != nil {
		return m
	}
	return x.global(x.prelude, name)
}

func (d *site) hasTypeParameter(name string) bool {
	switch n := d.node.(type) {
	case *syntax.FuncDecl:
		return declaresType(n.TypeParams, n.Params, name)
	case *syntax.TypeDecl:
		return declaresType(n.TypeParams, nil, name)
	}
	return false
}

// declaresType reports whether a header has a type parameter of a name, in brackets or as "T: type".
func declaresType(typeParams []syntax.TypeParam, params []*syntax.Param, name string) bool {
	inBrackets := slices.ContainsFunc(typeParams, func(p syntax.TypeParam) bool { return p.Name.ID == name })
	return inBrackets || slices.ContainsFunc(params, func(p *syntax.Param) bool {
		annotation, isName := p.Type.(*syntax.Name)
		return isName && annotation.ID == "type" && p.Name.ID == name
	})
}

// typeNamed returns the declaration of the type that an annotation or a base is about, or nil.
func (x *Index) typeNamed(expr syntax.Expr, in *site) *site {
	switch expr := expr.(type) {
	case *syntax.Index:
		return x.typeNamed(expr.X, in)
	case *syntax.Call:
		return x.typeNamed(expr.Fun, in)
	case *syntax.PointerType:
		return x.typeNamed(expr.X, in)
	case *syntax.Qualified:
		return x.typeNamed(expr.X, in)
	case *syntax.Paren:
		return x.typeNamed(expr.X, in)
	}
	if d := x.meaningOf(expr, in).first(); d != nil && d.isType() {
		return d
	}
	return nil
}

func (d *site) isType() bool {
	switch d.node.(type) {
	case *syntax.TypeDecl, *syntax.Typedef:
		return true
	}
	return false
}

// exports lists the public names of a module, in the order of the source.
func (x *Index) exports(f *file) (names []string) {
	used := usedNames(f.File)
	declaresAny := false
	for _, name := range f.top.order {
		sites := f.top.sites[name]
		isDeclared := slices.ContainsFunc(sites, func(d *site) bool { return !isImport(d.node) })
		isPassedOn := slices.ContainsFunc(sites, func(d *site) bool { return x.passesOn(d, used[name]) })
		if !isPrivateName(name) && (isDeclared || isPassedOn) {
			names = append(names, name)
		}
		declaresAny = declaresAny || isDeclared
	}
	for _, star := range f.top.stars {
		from := x.imported(f, star.Dots, star.Path)
		if f.sharesProjectWith(from) && (from.entry == nil || !declaresAny) {
			names = append(names, x.starExports(from)...)
		}
	}
	return names
}

func (x *Index) starExports(f *file) []string {
	if names, known := x.stars[f]; known {
		return names
	}
	x.stars[f] = nil // imports may form a circle
	x.stars[f] = slices.Compact(slices.Sorted(slices.Values(x.exports(f))))
	return x.stars[f]
}

// passesOn reports whether an import is there for the module's users. As for Python's type checkers, "import x as x"
// says so. So does a name that the module has no use for, if it is from the same project.
func (x *Index) passesOn(d *site, isUsed bool) bool {
	s, isFrom := d.node.(*syntax.FromImport)
	if !isFrom {
		return false
	}
	if d.item.Alias != nil && d.item.Alias.ID == d.item.Path[0].ID {
		return true
	}
	if isUsed {
		return false
	}
	return d.scope.file.sharesProjectWith(x.imported(d.scope.file, s.Dots, s.Path))
}

// sharesProjectWith is false for nil. The library counts as a project.
func (f *file) sharesProjectWith(other *file) bool {
	return other != nil && other.Library == f.Library && other.File.Source.Package == f.File.Source.Package
}

// usedNames returns the names of the top level that a file mentions outside its imports.
func usedNames(tree *syntax.File) map[string]bool {
	top := resolve.File(tree)
	used := map[string]bool{}
	syntax.Inspect(tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Import, *syntax.FromImport:
			return false
		case *syntax.Name:
			if b := top.BindingOf(n); b != nil && b.Scope == top {
				used[n.ID] = true
			}
		}
		return true
	})
	return used
}
