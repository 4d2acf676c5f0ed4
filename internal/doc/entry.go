package doc

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/syntax"
)

// operators are the special methods of the library that a user calls through syntax. Its others are for the compiler.
var operators = strings.Fields(`init call len bool contains getitem setitem delitem iter next reversed aiter anext enter exit
	aenter aexit await eq ne lt le gt ge hash str repr format neg pos abs invert add sub mul truediv floordiv mod divmod pow
	and or xor lshift rshift radd rsub rmul iadd isub imul ior iand ixor`)

// fillModule gives a module its entries.
func (x *Index) fillModule(f *file) {
	module := f.entry
	module.Forms = []*Form{x.moduleForm(f)}
	for _, name := range f.exports {
		if module.byName[name] == nil {
			x.addEntry(module, name, x.exportedBy(f, name).declarations)
		}
	}
}

func (x *Index) moduleForm(f *file) *Form {
	form := &Form{Doc: ModuleDocstring(f.File), Declared: f.File.Range()}
	if f.header != nil {
		form.Signature = x.moduleSignature(f)
	}
	return form
}

// findExports notes the names that a module's page will have.
func (x *Index) findExports(f *file) {
	names := x.exports(f)
	if f == x.prelude {
		isIntrinsic := func(name string) bool {
			return isPrivateName(name) && x.kindOf(x.provided.top.sites[name][0]) == Function
		}
		names = slices.Concat(slices.DeleteFunc(slices.Clone(x.provided.top.order), isIntrinsic), names)
	}
	for _, name := range names {
		m := x.exportedBy(f, name)
		if m.declarations == nil || isTest(m.first()) {
			continue
		}
		f.exports = append(f.exports, name)
		for _, d := range m.declarations {
			x.named[d.site] = true
		}
	}
}

// isTest reports whether a function is there for viper test or viper bench.
func isTest(d *site) bool {
	f, isFunction := d.node.(*syntax.FuncDecl)
	if !isFunction || len(f.Params) > 0 || d.scope.file.Library {
		return false
	}
	return strings.HasPrefix(f.Name.ID, "test_") || strings.HasPrefix(f.Name.ID, "bench_")
}

func (x *Index) addEntry(parent *Entry, name string, declarations []declaration) *Entry {
	first := declarations[0].site
	e := &Entry{Name: name, Kind: x.kindOf(first), Parent: parent, Group: parent.Group}
	e.Unnamed = parent.Kind == Module && first.isType() && !x.named[first]
	isSupplied := parent.Kind.IsType() && first.scope.owner == nil
	if isSupplied {
		e.Kind = Method
	}
	for _, d := range declarations {
		e.sites = append(e.sites, d.site)
	}
	hasReceiver := isSupplied && name != "from_bytes" // which is called on the type
	e.Forms = x.forms(declarations, name, hasReceiver)
	parent.add(e)
	if x.isListedElsewhere(e) {
		x.aliases = append(x.aliases, e)
		return e
	}
	for _, d := range e.sites {
		x.entries[d] = append(x.entries[d], e)
	}
	x.addMembers(e, declarations)
	return e
}

// isListedElsewhere reports whether a module's entry is declared by another module that has a page.
func (x *Index) isListedElsewhere(e *Entry) bool {
	if e.Parent.Kind != Module {
		return false
	}
	first := e.sites[0]
	if home := first.scope.file.entry; home != nil {
		return home != e.Parent && (!isPrivateName(first.name.ID) || x.entries[first] != nil) && len(e.files()) == 1
	}
	// What every module has without an import is described once.
	return slices.ContainsFunc(x.entries[first], (*Entry).isBuiltIn)
}

// files returns the modules that declare an entry. The arms of a cif may import it from several.
func (e *Entry) files() (files []*file) {
	for _, d := range e.sites {
		files = append(files, d.scope.file)
	}
	return slices.Compact(files)
}

// forms makes one form of the declarations that read the same.
func (x *Index) forms(declarations []declaration, name string, hasReceiver bool) (forms []*Form) {
	byText := map[string]*Form{}
	ways := map[*Form][][]arm{}
	for _, d := range declarations {
		form := x.form(d.site, name, hasReceiver)
		text := form.Code(0).String() + form.Doc
		if byText[text] == nil {
			byText[text] = form
			forms = append(forms, form)
		}
		ways[byText[text]] = append(ways[byText[text]], d.arms)
	}
	for _, form := range forms {
		form.Condition = x.conditionOf(ways[form])
	}
	return forms
}

// Code returns the decorators and the signature of a form, which is wrapped if it is wider than width.
func (f *Form) Code(width int) (code Code) {
	for _, decorator := range f.Decorators {
		code = append(code, decorator...)
		code = append(code, Piece{Text: "\n"})
	}
	return append(code, f.Signature.Wrapped(width)...)
}

func (x *Index) kindOf(d *site) Kind {
	inType := d.scope.owner != nil
	switch n := d.node.(type) {
	case *syntax.TypeDecl:
		if d.scope.file == x.provided {
			return providedKind(n.Name.ID)
		}
		if x.isPythonsEnum(d) {
			return Enum
		}
		return Kind(n.Keyword)
	case *syntax.Typedef:
		return Typedef
	case *syntax.Define:
		return Constant
	case *syntax.FuncDecl:
		switch {
		case d.isProperty() && inType:
			return Property
		case d.isProperty():
			return Variable
		case inType:
			return Method
		}
		return Function
	}
	switch {
	case d.scope.file == x.provided && !inType:
		return Constant
	case !inType:
		return Variable
	case d.scope.isEnum() || x.isPythonsEnum(d.scope.owner):
		return Member
	}
	return Field
}

func (d *site) isProperty() bool {
	return slices.ContainsFunc(d.decorators(), func(decorator syntax.Expr) bool {
		name, isName := decorator.(*syntax.Name)
		return isName && name.ID == "property"
	})
}

func (x *Index) isPythonsEnum(d *site) bool {
	return slices.ContainsFunc(d.node.(*syntax.TypeDecl).Bases, func(base syntax.Expr) bool {
		t := x.typeNamed(base, d)
		return t != nil && t.scope.file.Module == x.loader.Standard("enum")
	})
}

// lendersOf returns the types whose members a declaration has, besides its own.
func (x *Index) lendersOf(d *site) (lenders []*site) {
	var written []syntax.Expr
	switch n := d.node.(type) {
	case *syntax.TypeDecl:
		if !d.body().isEnum() { // whose base is only how it is stored
			written = n.Bases
		}
	case *syntax.Typedef:
		written = []syntax.Expr{n.Type}
	case *syntax.AnnAssign:
		written = []syntax.Expr{n.Type}
	case *syntax.FuncDecl:
		if d.isProperty() {
			written = []syntax.Expr{n.Result}
		}
	}
	for _, expr := range written {
		if t := x.typeNamed(expr, d); t != nil && t != d {
			lenders = append(lenders, t)
		}
	}
	return lenders
}

// members gathers the declarations of each member of an entry.
type members struct {
	order        []string
	declarations map[string][]declaration
}

func (m *members) add(name string, d declaration) {
	if m.declarations[name] == nil {
		m.order = append(m.order, name)
	}
	m.declarations[name] = append(m.declarations[name], d)
}

func (x *Index) addMembers(e *Entry, declarations []declaration) {
	found := &members{declarations: map[string][]declaration{}}
	for _, d := range declarations {
		if len(declarations) == 1 {
			d.arms = nil // the type's own form has them
		}
		x.gatherMembers(found, d, map[*site]bool{})
	}
	if e.isBuiltIn() && e.Parent.Kind == Module {
		x.gatherSupplied(found, e.Name)
	}
	if e.Kind == Function {
		gatherAttributes(found, e.sites[0])
	}
	for _, name := range found.order {
		if x.isLibrarysState(found.declarations[name][0].site) {
			continue
		}
		x.addEntry(e, name, found.declarations[name])
	}
}

// isLibrarysState reports whether a field is only there for the library's other modules: it has no docstring, and its type
// has no public name.
func (x *Index) isLibrarysState(d *site) bool {
	return d.scope.file.Library && x.kindOf(d) == Field && d.doc == "" && x.isHidden(d.scope.owner)
}

// gatherMembers takes the public members of a type, and those of its hidden bases, which have no entry to show them.
func (x *Index) gatherMembers(found *members, t declaration, seen map[*site]bool) {
	body := t.body()
	if body == nil || seen[t.site] {
		return
	}
	isBase := len(seen) > 0
	seen[t.site] = true
	for _, name := range body.order {
		if isBase && found.declarations[name] != nil {
			continue
		}
		for _, d := range body.sites[name] {
			if x.showsMember(d) {
				found.add(name, declaration{d, slices.Concat(t.arms, d.arms)})
			}
		}
	}
	for _, base := range x.lendersOf(t.site) {
		if x.isHidden(base) {
			x.gatherMembers(found, declaration{base, t.arms}, seen)
		}
	}
}

// isHidden reports whether no module exports a type, nor one that holds it.
func (x *Index) isHidden(t *site) bool {
	if t.scope.owner != nil {
		return t.isPrivate() || x.isHidden(t.scope.owner)
	}
	return !x.named[t]
}

func (x *Index) showsMember(d *site) bool {
	name := d.name.ID
	_, isMethod := d.node.(*syntax.FuncDecl)
	switch {
	case isImport(d.node) || d.isStatic():
		return false
	case d.isAssigned && x.inherits(d.scope.owner, name, map[*site]bool{}):
		return false
	case !isSpecialName(name) || !isMethod:
		return !isPrivateName(name)
	}
	return !d.scope.file.Library || slices.Contains(operators, strings.Trim(name, "_"))
}

// inherits reports whether a base of a type has a member.
func (x *Index) inherits(t *site, name string, seen map[*site]bool) bool {
	seen[t] = true
	return slices.ContainsFunc(x.lendersOf(t), func(base *site) bool {
		hasIt := base.body() != nil && base.body().sites[name] != nil
		return hasIt || !seen[base] && x.inherits(base, name, seen)
	})
}

// gatherAttributes takes f__name, which in the library is f.name. One without a docstring is for the compiler.
func gatherAttributes(found *members, function *site) {
	if !function.scope.file.Library {
		return
	}
	for _, name := range function.scope.order {
		d := function.scope.sites[name][0]
		if attribute, isOne := strings.CutPrefix(name, function.name.ID+"__"); isOne && d.doc != "" {
			found.add(attribute, declaration{site: d})
		}
	}
}
