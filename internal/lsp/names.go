package lsp

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// names says what the names in a program mean. It hears the checker, and asks the outlines about the rest.
type names struct {
	*program
	observed map[observation]check.Symbol
	members  map[source.Pos][]check.Symbol // by where the name after the dot starts
	outlines map[*source.File]*outline
	indexes  map[*source.File][]occurrence
	modules  map[*syntax.Name]check.Symbol // by their names in the paths of imports
	answers  map[answer]bool               // all that hasattr has given
	listed   map[source.Span][]source.Span // for a member's declaration, where reflection gives its name as text
}

// observation has the name, since the checker also reports names of its own making at a span of the user's.
type observation struct {
	span source.Span
	name string
}

// occurrence is a name in the source. Its symbol has no Kind if nothing says what it means.
type occurrence struct {
	source.Span
	check.Symbol
	owner syntax.Expr // what stands before its dot, the callee whose keyword it is, or what reflection looks in; otherwise nil
}

func newNames(p *program) *names {
	return &names{
		p, map[observation]check.Symbol{}, map[source.Pos][]check.Symbol{},
		map[*source.File]*outline{}, map[*source.File][]occurrence{}, map[*syntax.Name]check.Symbol{},
		map[answer]bool{}, map[source.Span][]source.Span{},
	}
}

func (n *names) Name(span source.Span, symbol check.Symbol) {
	n.observed[observation{span, symbol.Name}] = symbol
}

func (n *names) Members(span source.Span, members []check.Symbol) { n.members[span.Start] = members }

func (n *names) outline(f *source.File) *outline {
	if n.outlines[f] == nil {
		n.outlines[f] = newOutline(syntax.Parse(f, &diag.List{}))
	}
	return n.outlines[f]
}

// declaration finds the declaration whose name is at span, or returns nil.
func (n *names) declaration(span source.Span) *declaration {
	if f := n.Files.File(span.Start); f != nil {
		return n.outline(f).byName[span]
	}
	return nil
}

func (n *names) userFiles() []*source.File {
	var list []*source.File
	for _, path := range slices.Sorted(maps.Keys(n.files)) {
		list = append(list, n.files[path])
	}
	return list
}

// occurrences lists the names in a file, in order.
func (n *names) occurrences(f *source.File) []occurrence {
	if list, known := n.indexes[f]; known {
		return list
	}
	var list []occurrence
	reflected := map[syntax.Node]bool{} // arguments that name a member
	syntax.Inspect(n.outline(f).tree, func(node syntax.Node) bool {
		if reflected[node] {
			return false
		}
		switch x := node.(type) {
		case *syntax.Name:
			list = append(list, occurrence{x.Span, n.meaning(x), nil})
		case *syntax.Attr:
			list = append(list, occurrence{x.Name.Span, n.meaning(x), x.X})
		case *syntax.Call:
			if members := n.reflectedMembers(x); members != nil {
				list = append(list, members...)
				reflected[x.Args[1].Value] = true
			}
			for _, arg := range x.Args {
				if arg.Name != nil {
					list = append(list, occurrence{arg.Name.Span, n.keyword(x, arg.Name), x.Fun})
				}
			}
		case *syntax.StringLit: // a quoted type
			if inner := (source.Span{Start: x.Start + 1, End: x.End - 1}); n.Files.Text(inner) == x.Value {
				for _, span := range []source.Span{inner, x.Span} {
					if symbol, ok := n.observed[observation{span, x.Value}]; ok {
						list = append(list, occurrence{inner, symbol, nil})
						break
					}
				}
			}
		}
		return true
	})
	list = slices.DeleteFunc(list, func(o occurrence) bool { return o.Start == o.End })
	slices.SortFunc(list, func(a, b occurrence) int { return int(a.Start - b.Start) })
	n.indexes[f] = list
	return list
}

// at returns the name that touches a position.
func (n *names) at(pos source.Pos) (occurrence, bool) {
	list := n.occurrences(n.Files.File(pos))
	i, _ := slices.BinarySearchFunc(list, pos, func(o occurrence, pos source.Pos) int { return int(o.End - pos) })
	if i == len(list) || list[i].Start > pos {
		return occurrence{}, false
	}
	return list[i], list[i].Kind != ""
}

// spelling is a name as the compiler compares it.
func (n *names) spelling(span source.Span) string { return norm.NFKC.String(n.Files.Text(span)) }

// meaning resolves a name, an attribute, or a generic with its arguments.
func (n *names) meaning(x syntax.Expr) check.Symbol {
	switch x := x.(type) {
	case *syntax.Name:
		symbol, observed := n.observed[observation{x.Span, x.ID}]
		if symbol.Kind == typeKind {
			// A type parameter, or Self, is reported as declared wherever its value came from.
			if d := n.declaration(symbol.Declared); d == nil || d.kind != typeKind && d.kind != importKind {
				symbol.Declared = source.Span{}
			}
		}
		if observed && symbol.Kind != moduleKind && symbol.Declared.Start != 0 {
			return n.original(symbol)
		}
		o := n.outline(n.Files.File(x.Start))
		if module, ok := n.modulePart(o, x); ok {
			return module
		}
		d := o.meaningOf(x)
		if d != nil && observed && symbol.Kind != moduleKind {
			symbol.Declared = d.name.Span // the checker binds a type parameter, for one, to its value alone
		} else if d != nil {
			return n.symbolOf(d)
		}
		return symbol
	case *syntax.Attr:
		if symbol, ok := n.observed[observation{x.Name.Span, x.Name.ID}]; ok {
			return n.original(symbol)
		}
		return n.declaredMember(x.X, x.Name.ID)
	case *syntax.Index:
		return n.meaning(x.X)
	}
	return check.Symbol{}
}

// declaredMember resolves a member that the checker has not reported, such as a property that is being set.
func (n *names) declaredMember(owner syntax.Expr, id string) check.Symbol {
	var symbol check.Symbol
	switch owner := syntax.Unparen(owner).(type) {
	case *syntax.Name:
		symbol = n.meaning(owner)
	case *syntax.Attr: // a longer chain is not followed, which keeps the work linear
		symbol = n.observed[observation{owner.Name.Span, owner.Name.ID}]
	}
	return n.symbolOf(n.member(n.ownerOf(symbol), id))
}

// original follows a name that one module imports and another takes from there, and an embedded record to its type.
func (n *names) original(symbol check.Symbol) check.Symbol {
	if symbol.Field != nil && symbol.Field.Embedded {
		if r, ok := symbol.Type.(*types.Record); ok {
			symbol.Declared = r.Span
		}
	}
	const hops = 16 // imports may form a circle
	for range hops {
		if !n.isUsers(symbol.Declared) {
			break
		}
		d := n.declaration(symbol.Declared)
		if d == nil || d.kind != importKind {
			break
		}
		next, ok := n.observed[observation{d.origin.Span, d.origin.ID}]
		if !ok {
			break
		}
		symbol = next
	}
	return symbol
}

func (n *names) symbolOf(d *declaration) check.Symbol {
	if d == nil {
		return check.Symbol{}
	}
	name := d.name
	if d.origin != nil {
		name = d.origin
		if module, ok := n.modulePart(n.outline(n.Files.File(name.Start)), name); ok {
			return module
		}
	}
	if symbol, ok := n.observed[observation{name.Span, name.ID}]; ok {
		symbol.Declared = cmp.Or(symbol.Declared, d.name.Span)
		return n.original(symbol)
	}
	kind := d.kind
	if kind == parameterKind {
		kind = variableKind
	}
	return check.Symbol{Name: d.name.ID, Kind: kind, Declared: d.name.Span, Detail: d.header(n.Files)}
}

// modulePart resolves a name in the path of an import. A module is declared by the empty span at its start.
func (n *names) modulePart(o *outline, name *syntax.Name) (check.Symbol, bool) {
	if symbol, known := n.modules[name]; known {
		return symbol, true
	}
	dots, path := importPath(o, name)
	if path == nil {
		return check.Symbol{}, false
	}
	symbol := check.Symbol{Name: name.ID, Kind: moduleKind, Detail: "module " + name.ID}
	overlay := map[string]string{}
	for path := range n.files {
		overlay[path] = "" // only the path is wanted
	}
	loader := load.New(&source.Set{}, &diag.List{}, append([]string{filepath.Dir(n.options.Root)}, n.options.Includes...), overlay)
	loader.Packages = n.options.Packages
	if m, err := loader.Import(&load.Module{Path: o.tree.Source.Name, Library: o.tree.Source.Library}, dots, path); err == nil {
		if i := slices.IndexFunc(n.Files.Files, func(f *source.File) bool { return f.Name == m.Path }); i >= 0 {
			f := n.Files.Files[i]
			symbol.Declared = source.Span{Start: f.Base, End: f.Base}
		}
	}
	n.modules[name] = symbol
	return symbol, true
}

// importPath returns the path of an import as far as one of its names, or nil if the name is in no such path.
func importPath(o *outline, name *syntax.Name) (dots int, path []string) {
	upTo := func(names []*syntax.Name) {
		for _, part := range names[:slices.Index(names, name)+1] {
			path = append(path, part.ID)
		}
	}
	i, _ := slices.BinarySearchFunc(o.imports, name.Start, func(s syntax.Stmt, pos source.Pos) int { return int(s.Range().End - pos) })
	if i == len(o.imports) {
		return 0, nil
	}
	switch s := o.imports[i].(type) {
	case *syntax.Import:
		for _, item := range s.Items {
			upTo(item.Path)
		}
	case *syntax.FromImport:
		dots = s.Dots
		upTo(s.Path)
	}
	return dots, path
}

// ownerOf returns the declaration that has the members of a module, of a type, of self, or of a value whose type is known.
func (n *names) ownerOf(symbol check.Symbol) *declaration {
	if f := n.Files.File(symbol.Declared.Start); f != nil && symbol.Declared.Start == symbol.Declared.End {
		return n.outline(f).top
	}
	switch d := n.declaration(symbol.Declared); {
	case d == nil:
	case d.kind == typeKind:
		return d
	case d.kind == parameterKind && d.id() == "self" && d.parent.kind == methodKind:
		return d.parent.parent
	}
	if r, ok := objectOf(symbol.Type).(*types.Record); ok && !isBuiltIn(r) {
		return n.declaration(r.Span)
	}
	return nil
}

// objectOf returns the type whose members a dot reaches: through a pointer, a handle or an optional.
func objectOf(t types.Type) types.Type {
	if pointer, ok := t.(types.Pointer); ok {
		t = pointer.Elem
	}
	r, ok := t.(*types.Record)
	if ok && (r.Kind == types.Shared || r.Kind == types.Weak || r.Role == types.Optional) {
		return r.Args[0]
	}
	return t
}

// member finds what a module or a type declares, or a type inherits.
func (n *names) member(owner *declaration, id string) *declaration {
	for _, d := range n.lineage(owner) {
		if found := d.byName[id]; found != nil {
			return found
		}
	}
	return nil
}

// lineage lists a declaration and, for a type, its bases and theirs.
func (n *names) lineage(d *declaration) []*declaration {
	if d == nil {
		return nil
	}
	list := []*declaration{d}
	for i := 0; i < len(list); i++ {
		t, ok := list[i].node.(*syntax.TypeDecl)
		if !ok {
			continue
		}
		for _, x := range t.Bases {
			if base := n.declaration(n.baseMeaning(x).Declared); base != nil && !slices.Contains(list, base) {
				list = append(list, base)
			}
		}
	}
	return list
}

// baseMeaning asks only the checker about an attribute, since resolving one needs the bases of its owner.
func (n *names) baseMeaning(x syntax.Expr) check.Symbol {
	switch x := x.(type) {
	case *syntax.Index:
		return n.baseMeaning(x.X)
	case *syntax.Attr:
		return n.observed[observation{x.Name.Span, x.Name.ID}]
	}
	return n.meaning(x)
}

// parameters returns what takes the arguments of a call of a function or a type, and those that a call writes.
func (n *names) parameters(callee *declaration) (taker *declaration, list []*declaration) {
	if callee.kind == typeKind {
		if init := n.member(callee, "__init__"); init != nil {
			return n.parameters(init)
		}
		for _, d := range slices.Backward(n.lineage(callee)) {
			list = append(list, slices.DeleteFunc(slices.Clone(d.children), func(d *declaration) bool { return d.kind != fieldKind })...)
		}
		return callee, list
	}
	for _, d := range callee.children {
		if _, ok := d.node.(*syntax.Param); ok && (callee.kind != methodKind || d.id() != "self" && d.id() != "cls") {
			list = append(list, d)
		}
	}
	return callee, list
}

// keyword resolves the name of an argument.
func (n *names) keyword(call *syntax.Call, name *syntax.Name) check.Symbol {
	if symbol, ok := n.observed[observation{name.Span, name.ID}]; ok {
		return symbol
	}
	if callee := n.declaration(n.meaning(call.Fun).Declared); callee != nil {
		_, list := n.parameters(callee)
		if i := slices.IndexFunc(list, func(d *declaration) bool { return d.id() == name.ID }); i >= 0 {
			return n.symbolOf(list[i])
		}
	}
	return check.Symbol{}
}
