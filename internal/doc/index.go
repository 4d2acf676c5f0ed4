package doc

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/std"
)

// Sources is the modules of the project or of a package, by their public names.
type Sources struct {
	Name    string
	Origin  Origin
	Modules map[string]*load.Module
}

// Index is the documentation of some modules and of the standard library.
type Index struct {
	Groups []*Group // the library is the last

	loader   *load.Loader
	files    map[*load.Module]*file
	prelude  *file
	provided *file
	meanings map[qualifiedName]meaning
	stars    map[*file][]string // what import * passes on
	entries  map[*site][]*Entry // a declaration in a private module has one for each module that exports it
	named    map[*site]bool     // what some module exports
	aliases  []*Entry
}

// New documents groups of modules, and the library. The loader is the one that read them, into files.
func New(files *source.Set, loader *load.Loader, groups ...Sources) *Index {
	x := newIndex(files, loader)
	var public []*file
	for _, sources := range append(slices.Clip(groups), x.library()) {
		public = append(public, x.addGroup(sources)...)
	}
	x.provided.entry = x.prelude.entry
	for _, f := range public {
		x.findExports(f)
	}
	x.fillModule(x.prelude)
	for _, f := range public {
		if f != x.prelude {
			x.fillModule(f)
		}
	}
	for _, f := range public {
		x.addUnnamedTypes(f.entry)
	}
	for _, alias := range x.aliases {
		alias.SameAs = x.entryOf(alias.sites[0], nil)
	}
	return x
}

// newIndex makes a loader if it is given none.
func newIndex(files *source.Set, loader *load.Loader) *Index {
	diagnostics := &diag.List{}
	if loader == nil {
		loader = load.New(files, diagnostics, nil, nil)
	}
	x := &Index{
		loader: loader, files: map[*load.Module]*file{}, meanings: map[qualifiedName]meaning{},
		stars: map[*file][]string{}, entries: map[*site][]*Entry{}, named: map[*site]bool{},
	}
	x.prelude = x.file(loader.Standard(prelude))
	x.provided = x.file(parseProvided(files, diagnostics))
	return x
}

func (x *Index) library() Sources {
	library := Sources{Name: "std", Origin: Library, Modules: map[string]*load.Module{}}
	for _, path := range std.Paths() {
		if name := std.ModuleName(path); !IsPrivateModule(name) {
			library.Modules[name] = x.loader.Standard(name)
		}
	}
	return library
}

// addGroup gives each module an entry, which is empty as yet.
func (x *Index) addGroup(sources Sources) (files []*file) {
	group := &Group{Name: sources.Name, Origin: sources.Origin}
	x.Groups = append(x.Groups, group)
	for _, name := range slices.Sorted(maps.Keys(sources.Modules)) {
		f := x.file(sources.Modules[name])
		if f.entry == nil { // a link may give one file two names
			f.entry = &Entry{Name: name, Kind: Module, Group: group, file: f}
			group.Modules = append(group.Modules, f.entry)
			files = append(files, f)
		}
	}
	return files
}

// addUnnamedTypes gives a module the types without a public name that its entries lead to, and then those that these do.
func (x *Index) addUnnamedTypes(module *Entry) {
	for queue := slices.Clone(module.Members); len(queue) > 0; queue = queue[1:] {
		for e := range queue[0].All() {
			for _, t := range x.typesReached(e) {
				isNew := t.isType() && t.scope.owner == nil && x.entries[t] == nil
				if isNew && !t.isPrivate() && module.byName[t.name.ID] == nil {
					queue = append(queue, x.addEntry(module, t.name.ID, x.global(t.scope.file, t.name.ID).declarations))
				}
			}
		}
	}
}

// typesReached lists what the signatures of an entry mention, apart from a type's bases, whose members it shows itself.
// The library's parameters and fields often have types that are only its own affair, so there it takes the results, and the
// typedefs that say what an argument may be.
func (x *Index) typesReached(e *Entry) (sites []*site) {
	isLibrary := e.Group.Origin == Library
	hasBases := e.Kind.IsType() && e.Kind != Typedef
	if hasBases || isLibrary && (e.Kind == Field || isSpecialName(e.Name)) {
		return nil
	}
	for _, form := range e.Forms {
		for _, piece := range form.Signature.Line() {
			if piece.meaning == nil {
				continue
			}
			isResult := slices.Contains(form.Signature.Tail, piece) || e.Kind == Typedef || e.Kind == Variable
			if !isLibrary || isResult || x.kindOf(piece.meaning) == Typedef {
				sites = append(sites, piece.meaning)
			}
		}
	}
	return sites
}

// Target returns the entry that a piece of code names, or nil. Of several, it prefers one in the given module.
func (x *Index) Target(piece Piece, module *Entry) *Entry { return x.entryOf(piece.meaning, module) }

func (x *Index) entryOf(d *site, module *Entry) *Entry {
	if len(x.entries[d]) == 0 {
		return nil
	}
	distance := func(e *Entry) int {
		switch {
		case e.Module() == module && e.Name == d.name.ID:
			return 0
		case e.Module() == module:
			return 1
		case e.Name == d.name.ID:
			return 2
		}
		return 3
	}
	return slices.MinFunc(x.entries[d], func(a, b *Entry) int { return cmp.Compare(distance(a), distance(b)) })
}

// All yields every entry, the project's first.
func (x *Index) All() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for _, group := range x.Groups {
			for _, module := range group.Modules {
				if !module.walk(yield) {
					return
				}
			}
		}
	}
}
