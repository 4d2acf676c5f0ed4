package lsp

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/doc"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// describe returns what hovering over a name shows: its declaration or its type, and its docstring. Both may be empty.
func (c *cursor) describe(name occurrence) (detail, docstring string) {
	if name.Kind != "" {
		detail, docstring = c.detail(name.Symbol), c.docstringOf(name.Symbol)
	}
	d := c.declaration(name.Declared)
	isDeclared := d != nil && d.origin == nil
	isReadModule := name.Kind == moduleKind && name.Declared.Start != 0 && d == nil
	if name.Start == 0 || isDeclared || isReadModule || name.Field != nil {
		return detail, docstring
	}
	// The checker knows no declaration of a built-in name, and only the value of an imported define or typedef.
	e := c.entryOf(name)
	switch {
	case e == nil || isMistaken(e, name.Symbol):
		return detail, docstring
	case e.Kind == doc.Module:
		return "module " + c.spelling(name.Span), e.Doc()
	}
	return doc.Headers(e.Forms), e.Doc()
}

// isMistaken reports whether the checker found something undeclared where syntax finds a function or a type. A name from a C header,
// or from -D, hides a built-in one unseen.
func isMistaken(e *doc.Entry, checked check.Symbol) bool {
	isForeign := checked.Kind == constantKind && checked.Declared.Start == 0
	return isForeign && (e.Kind == doc.Function || e.Kind.IsType())
}

func (n *names) docstringOf(symbol check.Symbol) string {
	return cmp.Or(n.docstringAt(symbol.Declared), doc.Dedent(symbol.Doc))
}

// docstringAt returns the docstring of what is declared at a span: by its name, or for a module by the empty span at its start.
func (n *names) docstringAt(declared source.Span) string {
	f := n.Files.File(declared.Start)
	if f == nil {
		return ""
	}
	o := n.outline(f)
	if declared.Start == declared.End {
		return doc.ModuleDocstring(o.tree)
	}
	if o.docstrings == nil {
		o.docstrings = doc.Docstrings(o.tree)
	}
	return o.docstrings[declared.Start]
}

// entryOf follows a name that is built in or imported, or a member of such a one. It returns nil for any other.
func (c *cursor) entryOf(name occurrence) *doc.Entry {
	o := c.outline(c.file)
	expr, imports := c.dottedName(o, name), o.imports
	if statement, bound := importAt(o, name.Span); statement != nil {
		expr, imports = bound, []syntax.Stmt{statement}
	} else if expr == nil {
		return nil
	}
	files := &source.Set{}
	loader := load.New(files, &diag.List{}, slices.Insert(slices.Clone(c.options.Includes), 0, filepath.Dir(c.options.Root)), c.open.overlay())
	loader.Fallback, loader.Packages = c.options.Fallback, c.options.Packages
	// The imports are all that matters of the file. Those within functions count too.
	module := &load.Module{Path: c.file.Name, File: &syntax.File{Source: c.file, Body: imports}, Library: c.file.Library}
	return doc.NewDescriber(files, loader).Describe(module, expr)
}

// dottedName returns the expression that ends with a name, or nil if it starts with something that the file declares.
func (c *cursor) dottedName(o *outline, name occurrence) (found syntax.Expr) {
	syntax.Inspect(o.tree, func(node syntax.Node) bool {
		switch x := node.(type) {
		case *syntax.Name:
			if x.Span == name.Span {
				found = x
			}
		case *syntax.Attr:
			if x.Name.Span == name.Span {
				found = x
			}
		}
		return found == nil
	})
	start := found
	for attr, isAttr := start.(*syntax.Attr); isAttr; attr, isAttr = start.(*syntax.Attr) {
		start = attr.X
	}
	first, isName := start.(*syntax.Name)
	if !isName {
		return nil
	}
	if d := o.meaningOf(first); d != nil && d.origin == nil {
		return nil
	}
	return found
}

// importAt returns an import, and the name that it binds, that means what a name within an import does. It is nil for a
// name that is in no import's path.
func importAt(o *outline, span source.Span) (syntax.Stmt, *syntax.Name) {
	bound := &syntax.Name{ID: "imported"}
	upTo := func(path []*syntax.Name) []*syntax.Name {
		return path[:slices.IndexFunc(path, func(name *syntax.Name) bool { return name.Span == span })+1]
	}
	for _, s := range o.imports {
		switch s := s.(type) {
		case *syntax.Import:
			for _, item := range s.Items {
				if path := upTo(item.Path); len(path) > 0 {
					return &syntax.Import{Items: []syntax.ImportItem{{Path: path, Alias: bound}}}, bound
				}
			}
		case *syntax.FromImport:
			if path := upTo(s.Path); len(path) > 0 && s.Dots == 0 {
				return &syntax.Import{Items: []syntax.ImportItem{{Path: path, Alias: bound}}}, bound
			}
			for _, item := range s.Items {
				if len(upTo(item.Path)) > 0 {
					return &syntax.FromImport{Dots: s.Dots, Path: s.Path, Items: []syntax.ImportItem{{Path: item.Path, Alias: bound}}}, bound
				}
			}
		}
	}
	return nil, nil
}
