// Package load finds, reads and parses modules when they are asked for.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/std"
)

const (
	extension   = ".vp"
	packageFile = "__init__" + extension
)

// ErrNotFound is the cause of an error for a module that does not exist.
var ErrNotFound = errors.New("no module named")

// Module is one parsed file, or a folder of modules.
type Module struct {
	Name    string // dotted, unique in the program and independent of the working folder
	Path    string // where it is read from; for a folder, that of its __init__.vp even if there is none
	File    *syntax.File
	Library bool
}

// Loader loads the modules of one program, each once.
type Loader struct {
	Inputs []string // the absolute paths of the files that were read from disk
	Absent []string // the absolute paths that were tried and did not exist
	// Fallback holds folders to search for a module that is nowhere else.
	Fallback []string
	Packages Packages

	files       *source.Set
	diagnostics *diag.List
	search      []string // the root's folder, then the includes
	overlay     map[string]string
	modules     map[string]*Module // by real path
	library     map[string]*Module
	names       map[string]bool
	entries     map[string]entry    // by absolute path
	owners      map[string]*Package // by folder
	namesakes   map[namesake]bool
}

// New returns a loader. The overlay maps absolute paths to text that replaces, or stands in for, the file there.
func New(files *source.Set, diagnostics *diag.List, includes []string, overlay map[string]string) *Loader {
	return &Loader{
		files: files, diagnostics: diagnostics, search: slices.Clone(includes), overlay: overlay,
		modules: map[string]*Module{}, library: map[string]*Module{}, names: map[string]bool{}, entries: map[string]entry{},
		owners: map[string]*Package{}, namesakes: map[namesake]bool{},
	}
}

// Root loads the file that the program starts from.
func (l *Loader) Root(path string) (*Module, error) {
	l.search = slices.Insert(l.search, 0, ospath.Dir(path))
	return l.load(path, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), false)
}

// Standard returns a module of the standard library, or nil if there is none of that name.
func (l *Loader) Standard(name string) *Module {
	m, known := l.library[name]
	if !known {
		if file, exists := std.Find(name); exists {
			text, _ := fs.ReadFile(std.Files, file) // it is embedded
			m = l.parse(name, "std/"+file, string(text), true)
		}
		l.library[name] = m
	}
	return m
}

// Import finds the module that from names by a dotted path with some leading dots. An absolute path is looked for
// beside from, in its project's folders, in the packages that its project asks for, and in the standard library.
// As in Python, a folder without an __init__.vp comes after all of those.
func (l *Loader) Import(from *Module, dots int, path []string) (*Module, error) {
	name := strings.Join(path, ".")
	missing := fmt.Errorf("%w '%s%s'", ErrNotFound, strings.Repeat(".", dots), name)
	if from.Library {
		if m := l.Standard(name); m != nil {
			return m, nil
		}
		return nil, missing
	}
	importer := l.owner(from.Path)
	var found match
	if dots > 0 {
		found = l.find(from, []string{packageAbove(from, dots-1)}, path)
	} else {
		found = l.findAbsolute(from, importer, path)
	}
	switch {
	case found.isStandard:
		return l.Standard(name), nil
	case !found.exists() && dots == 0:
		return nil, fmt.Errorf("%w%s", missing, l.whyUnseen(importer, path))
	case !found.exists():
		return nil, missing
	case !l.mayImport(importer, found, dots > 0):
		return nil, fmt.Errorf("%w: the package %s cannot import from outside its own folders", missing, importer.Name)
	}
	return l.loadFound(found)
}

// Overshadowed returns from's module standard.name, or nil. A folder without an __init__.vp gives its name up to a
// standard module, but keeps its own modules, so that a new module in the library breaks no program.
func (l *Loader) Overshadowed(from, standard *Module, name string) *Module {
	path := []string{std.ModuleName(standard.Path), name}
	asked := namesake{from, standard}
	hasFolder, isKnown := l.namesakes[asked]
	if !isKnown {
		folders, fallback := l.foldersOf(from, l.owner(from.Path))
		hasFolder = l.find(from, slices.Concat(folders, fallback), path[:1]).exists()
		l.namesakes[asked] = hasFolder
	}
	if !hasFolder {
		return nil
	}
	m, err := l.Import(from, 0, path)
	if err != nil || m.Library {
		return nil
	}
	return m
}

// namesake is a module that may see a folder with the name of a standard module.
type namesake struct{ from, standard *Module }

// match is where a dotted path leads. It may be nowhere.
type match struct {
	file       string // empty for a folder without an __init__.vp
	stem       string // the file without its ending, or the folder
	isStandard bool
}

func (m match) exists() bool { return m.stem != "" }

func (m match) path() string { return cmp.Or(m.file, ospath.Join(m.stem, packageFile)) }

func (l *Loader) loadFound(found match) (*Module, error) {
	return l.load(found.path(), l.nameOf(found.stem), found.file == "")
}

// foldersOf returns where a module's absolute imports look before the standard library, and after it.
func (l *Loader) foldersOf(from *Module, importer *Package) (folders, fallback []string) {
	folders = importer.Sources
	if l.isApplication(importer) {
		folders, fallback = l.search, l.Fallback
	}
	return append([]string{ospath.Dir(from.Path)}, folders...), fallback
}

func (l *Loader) findAbsolute(from *Module, importer *Package, path []string) match {
	folders, fallback := l.foldersOf(from, importer)
	if p := l.askedFor(from, folders, path[0]); p != nil {
		return l.findIn(p, path)
	}
	found := l.find(from, folders, path)
	if found.file == "" && isStandard(strings.Join(path, ".")) {
		return match{isStandard: true}
	}
	if !found.exists() {
		found = l.find(from, fallback, path)
		if found.exists() && found.file == "" && !holdsModules(found.stem) { // a folder of C files named c must not hide the older module c
			found = match{}
		}
	}
	if !found.exists() && path[0] == importer.Name && importer.hasName() {
		return l.findIn(importer, path)
	}
	return found
}

// find returns the first module of a dotted path in some folders, or else the first folder of that path. From may be nil.
func (l *Loader) find(from *Module, folders, path []string) (bare match) {
	name := strings.Join(path, ".")
	for _, folder := range folders {
		stem := ospath.Join(folder, filepath.Join(path...))
		index := ospath.Join(stem, packageFile)
		isFolder := l.stat(stem) == folderEntry
		if isFolder && l.stat(index) == fileEntry {
			return match{file: index, stem: stem}
		}
		// A file never finds itself, so that a program named math.vp can import math.
		if file := stem + extension; len(path) > 0 && l.stat(file) == fileEntry && !l.shadows(from, file, name) {
			return match{file: file, stem: stem}
		}
		if isFolder && !bare.exists() {
			bare.stem = stem
		}
	}
	return bare
}

// packageAbove goes up from a module's folder. As in Python, a package that is a link belongs to the folder of the link.
func packageAbove(m *Module, levels int) string {
	folder := ospath.Dir(m.Path)
	for range levels {
		folder = ospath.Parent(folder)
	}
	return folder
}

// shadows reports whether file is from itself, and would hide the standard module or the package name.
func (l *Loader) shadows(from *Module, file, name string) bool {
	isItself := from != nil && ospath.Abs(file) == ospath.Abs(from.Path)
	return isItself && (isStandard(name) || slices.Contains(l.owner(file).Uses, name))
}

func isStandard(name string) bool {
	_, exists := std.Find(name)
	return exists
}

// nameOf names a module by its path from the first search folder that holds it.
func (l *Loader) nameOf(stem string) string { return dotted(stem, slices.Concat(l.search, l.Fallback)) }

func dotted(stem string, folders []string) string {
	stem = ospath.Abs(stem)
	for _, folder := range folders {
		if relative, err := filepath.Rel(ospath.Abs(folder), stem); err == nil && filepath.IsLocal(relative) {
			if relative == "." {
				return "__init__"
			}
			return strings.ReplaceAll(filepath.ToSlash(relative), "/", ".")
		}
	}
	return filepath.Base(stem)
}

func (l *Loader) load(path, name string, empty bool) (*Module, error) {
	key := ospath.Real(path)
	if m := l.modules[key]; m != nil {
		return m, nil
	}
	var text string
	if !empty {
		var err error
		if text, err = l.read(path); err != nil {
			return nil, err
		}
	}
	if p := l.owner(path); l.isApplication(p) {
		l.modules[key] = l.parse(name, path, text, false)
	} else {
		l.modules[key] = l.parse(p.ModuleName(path), path, text, false)
		l.describe(l.modules[key], p)
	}
	return l.modules[key], nil
}

func (l *Loader) parse(name, path, text string, library bool) *Module {
	if library && l.names[name] {
		name = "std." + name
	}
	unique := name
	for n := 2; l.names[unique]; n++ {
		unique = fmt.Sprintf("%s.%d", name, n) // no import can spell this
	}
	l.names[unique] = true
	file := l.files.Add(path, text)
	file.Library = library
	return &Module{unique, path, syntax.Parse(file, l.diagnostics), library}
}
