// Package load finds, reads and parses modules when they are asked for.
package load

import (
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
	Path    string // as shown to users; for a folder, that of its __init__.vp even if there is none
	File    *syntax.File
	Library bool
}

// Loader loads the modules of one program, each once.
type Loader struct {
	Inputs []string // the absolute paths of the files that were read from disk
	Absent []string // the absolute paths that were tried and did not exist
	// Fallback holds folders to search for a module that is nowhere else.
	Fallback []string

	files       *source.Set
	diagnostics *diag.List
	search      []string // the root's folder, then the includes
	overlay     map[string]string
	modules     map[string]*Module // by real path
	library     map[string]*Module
	names       map[string]bool
	entries     map[string]entry // by absolute path
}

// New returns a loader. The overlay maps absolute paths to text that replaces, or stands in for, the file there.
func New(files *source.Set, diagnostics *diag.List, includes []string, overlay map[string]string) *Loader {
	return &Loader{
		files: files, diagnostics: diagnostics, search: slices.Clone(includes), overlay: overlay,
		modules: map[string]*Module{}, library: map[string]*Module{}, names: map[string]bool{}, entries: map[string]entry{},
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
// beside from, beside the root, in each include folder and in the standard library. As in Python, a folder without
// an __init__.vp comes after all of those.
func (l *Loader) Import(from *Module, dots int, path []string) (*Module, error) {
	name := strings.Join(path, ".")
	var folders []string
	switch {
	case from.Library:
	case dots > 0:
		folders = []string{packageAbove(from, dots-1)}
	default:
		folders = append([]string{ospath.Dir(from.Path)}, l.search...)
	}
	file, stem, bare := l.find(from, folders, path)
	if file != "" {
		return l.load(file, l.nameOf(stem), false)
	}
	if dots == 0 || from.Library {
		if m := l.Standard(name); m != nil {
			return m, nil
		}
	}
	if bare == "" && dots == 0 && !from.Library {
		file, stem, bare = l.find(from, l.Fallback, path)
		if bare != "" && !holdsModules(bare) { // a folder of C files named c must not hide the older module c
			bare = ""
		}
	}
	if file != "" {
		return l.load(file, l.nameOf(stem), false)
	}
	if bare != "" {
		return l.load(ospath.Join(bare, packageFile), l.nameOf(bare), true)
	}
	return nil, fmt.Errorf("%w '%s%s'", ErrNotFound, strings.Repeat(".", dots), name)
}

// find returns the first module of a dotted path in some folders: its file, and that without its ending. Where there is
// none, bare is the first folder of that path, if any.
func (l *Loader) find(from *Module, folders, path []string) (file, stem, bare string) {
	name := strings.Join(path, ".")
	for _, folder := range folders {
		stem := ospath.Join(folder, filepath.Join(path...))
		index := ospath.Join(stem, packageFile)
		isFolder := l.stat(stem) == folderEntry
		if isFolder && l.stat(index) == fileEntry {
			return index, stem, ""
		}
		// A file never finds itself, so that a program named math.vp can import math.
		if file := stem + extension; len(path) > 0 && l.stat(file) == fileEntry && !l.shadows(from, file, name) {
			return file, stem, ""
		}
		if isFolder && bare == "" {
			bare = stem
		}
	}
	return "", "", bare
}

// packageAbove goes up from a module's folder. As in Python, a package that is a link belongs to the folder of the link.
func packageAbove(m *Module, levels int) string {
	folder := ospath.Dir(m.Path)
	for range levels {
		folder = ospath.Parent(folder)
	}
	return folder
}

// shadows reports whether file is from itself, and would hide the standard module name.
func (l *Loader) shadows(from *Module, file, name string) bool {
	return ospath.Abs(file) == ospath.Abs(from.Path) && isStandard(name)
}

func isStandard(name string) bool {
	_, exists := std.Find(name)
	return exists
}

// nameOf names a module by its path from the first search folder that holds it.
func (l *Loader) nameOf(stem string) string {
	stem = ospath.Abs(stem)
	for _, folder := range slices.Concat(l.search, l.Fallback) {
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
	l.modules[key] = l.parse(name, path, text, false)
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
