package python

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file finds which of Python's names an expression stands for, from the import that binds it.

// modules are those that only a program in Python's style imports.
var modules = []string{"__future__", "abc", "collections.abc", "dataclasses", "enum", "functools", "typing"}

// survey finds the imports that matter, and reports whether any function has **kwargs.
func (r *respeller) survey(file *syntax.File) (hasKeywords bool) {
	syntax.Inspect(file, func(n syntax.Node) bool {
		switch s := n.(type) {
		case *syntax.Import:
			for _, item := range s.Items {
				r.noteModule(dotted(item.Path))
			}
		case *syntax.FromImport:
			r.noteFromImport(s)
		case *syntax.FuncDecl:
			hasKeywords = hasKeywords || slices.ContainsFunc(s.Params, isKeywords)
		case syntax.Expr:
			return false
		}
		return true
	})
	return hasKeywords
}

func (r *respeller) noteFromImport(s *syntax.FromImport) {
	if s.Star {
		r.stars = append(r.stars, s)
	}
	if s.Dots > 0 {
		return
	}
	module := dotted(s.Path)
	r.noteModule(module)
	for _, item := range s.Items { // as in: from collections import abc
		r.noteModule(module + "." + dotted(item.Path))
	}
}

// noteModule remembers one of Python's modules, unless the program has its own of that name.
func (r *respeller) noteModule(name string) {
	if !slices.Contains(modules, name) {
		return
	}
	file := r.importer(0, strings.Split(name, "."))
	if file != nil && file.Source.Library {
		r.imported[name] = file
	}
}

func dotted(path []*syntax.Name) string { return strings.Join(syntax.IDs(path), ".") }

// meaning returns the name that x, or its head, has in one of Python's modules; or "". No two of them use a name differently.
func (r *respeller) meaning(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Paren:
		return r.meaning(x.X)
	case *syntax.Index:
		return r.meaning(x.X)
	case *syntax.Call:
		return r.meaning(x.Fun)
	case *syntax.Attr:
		return r.exported(r.modulePath(x.X), x.Name.ID)
	case *syntax.Name:
		if r.isUndefined(x) {
			return r.starred(x.ID)
		}
		if site := r.importOf(x); site != nil && site.Kind == resolve.Import {
			return r.exported(sourceOf(site.Node.(*syntax.FromImport)), site.Origin.ID)
		}
	}
	return ""
}

// sourceOf returns the module of an import as it is written, so a relative one is never taken for Python's.
func sourceOf(s *syntax.FromImport) string { return strings.Repeat(".", s.Dots) + dotted(s.Path) }

// exported returns a name if a module is one of Python's and has it, and otherwise "".
func (r *respeller) exported(module, name string) string {
	if r.declares(r.imported[module], name) {
		return name
	}
	return ""
}

// starred returns the meaning of a name that only an import * can bind. The last module that has it wins.
func (r *respeller) starred(name string) string {
	for _, s := range slices.Backward(r.stars) {
		file := r.importer(s.Dots, strings.FieldsFunc(dotted(s.Path), func(c rune) bool { return c == '.' }))
		if r.declares(file, name) {
			return r.exported(sourceOf(s), name)
		}
	}
	return ""
}

func (r *respeller) declares(file *syntax.File, name string) bool {
	if file == nil {
		return false
	}
	if r.scopes[file] == nil {
		r.scopes[file] = resolve.File(file)
	}
	return r.scopes[file].Lookup(name) != nil
}

// modulePath returns the dotted name of the module that x names, or "".
func (r *respeller) modulePath(x syntax.Expr) string {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Attr:
		return r.modulePath(x.X) + "." + x.Name.ID
	case *syntax.Name:
		site := r.importOf(x)
		if site == nil {
			return ""
		}
		switch s := site.Node.(type) {
		case *syntax.FromImport:
			return sourceOf(s) + "." + site.Origin.ID
		case *syntax.Import:
			i := slices.IndexFunc(s.Items, func(item syntax.ImportItem) bool { return item.Alias == site.Name })
			if i >= 0 {
				return dotted(s.Items[i].Path)
			}
			return x.ID
		}
	}
	return ""
}

func (r *respeller) bindingOf(name *syntax.Name) *resolve.Binding {
	if b, isQuoted := r.quoted[name]; isQuoted {
		return b
	}
	return r.top.BindingOf(name)
}

// lastSite returns the last place that binds a name, which is the one that counts; or nil.
func (r *respeller) lastSite(name *syntax.Name) *resolve.Site {
	b := r.bindingOf(name)
	if b == nil || len(b.Sites) == 0 {
		return nil
	}
	return b.Sites[len(b.Sites)-1]
}

// importOf returns the import that binds a name, or nil.
func (r *respeller) importOf(name *syntax.Name) *resolve.Site {
	site := r.lastSite(name)
	isImport := site != nil && (site.Kind == resolve.Import || site.Kind == resolve.Module)
	if !isImport {
		return nil
	}
	return site
}

func (r *respeller) isUndefined(name *syntax.Name) bool {
	b := r.bindingOf(name)
	return b != nil && b.Kind == resolve.Undefined
}

// isBuiltin reports whether x is one of some names, and the file leaves it to the language.
func (r *respeller) isBuiltin(x syntax.Expr, ids ...string) bool {
	name, isName := x.(*syntax.Name)
	return isName && slices.Contains(ids, name.ID) && r.isUndefined(name)
}

// anyMeans reports whether one of some bases or decorators has a meaning.
func (r *respeller) anyMeans(list []syntax.Expr, word string) bool {
	return slices.ContainsFunc(list, func(x syntax.Expr) bool { return r.meaning(x) == word })
}
