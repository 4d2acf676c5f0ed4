package load

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
)

// Package is a project whose modules another imports by its name.
type Package struct {
	Name    string
	Folder  string   // that of its project file
	Sources []string // where its modules are: the source folder, then the includes
	Headers []string // where its C headers are, and those of the packages that it uses
	Uses    []string // the names of the packages that it asks for
	// IsProgram says that the project has a file to start from, and no module of its own name.
	IsProgram bool
	// Store, for a fetched package, is the folder that holds all such. The names of its files leave that out, so that
	// no output depends on where the cache is.
	Store string
}

// Packages are the projects that make up a program. The zero value is a program without a project.
type Packages struct {
	Own    Package // the application
	Others []Package
	// FullNames has the files of fetched packages named by their paths, so that an editor can open them.
	FullNames bool
}

// hasName reports whether a project can import its modules by its own name, as the users of a library do.
func (p *Package) hasName() bool { return p.Name != "" && !p.IsProgram }

func (all *Packages) named(name string) *Package {
	if i := slices.IndexFunc(all.Others, func(p Package) bool { return p.Name == name }); i >= 0 {
		return &all.Others[i]
	}
	return nil
}

// Owner returns the project that a file belongs to. One project may lie inside another, so the nearest counts.
func (all *Packages) Owner(file string) *Package {
	if len(all.Others) == 0 {
		return &all.Own
	}
	for _, spell := range []func(string) string{ospath.Real, ospath.Abs} { // a link may lead out of them all
		if p := all.nearest(spell(ospath.Dir(file)), spell); p != nil {
			return p
		}
	}
	return &all.Own
}

func (all *Packages) nearest(folder string, spell func(string) string) (nearest *Package) {
	longest := 0
	consider := func(p *Package) {
		for _, top := range append([]string{p.Folder}, p.Sources...) {
			top = spell(top)
			_, isBelow := ospath.Below(top, folder)
			if (isBelow || top == folder) && len(top) > longest {
				nearest, longest = p, len(top)
			}
		}
	}
	for i := range all.Others {
		consider(&all.Others[i])
	}
	consider(&all.Own)
	return nearest
}

// HeaderSearch returns the package that a file is from, or "", and where that file looks for C headers. Includes are
// the folders of -I and the application's.
func (all *Packages) HeaderSearch(file string, includes []string) (name string, folders []string) {
	if p := all.Owner(file); p != &all.Own {
		name = p.Name
	}
	return name, all.HeaderFolders(name, includes)
}

// HeaderFolders returns where a package, or for "" the application, looks for C headers. Its own folders come first.
func (all *Packages) HeaderFolders(name string, includes []string) []string {
	if p := all.named(name); p != nil {
		return slices.Concat(p.Headers, includes)
	}
	return slices.Concat(includes, all.Own.Headers)
}

func (l *Loader) owner(file string) *Package {
	folder := ospath.Dir(file)
	if l.owners[folder] == nil {
		l.owners[folder] = l.Packages.Owner(file)
	}
	return l.owners[folder]
}

func (l *Loader) isApplication(p *Package) bool { return p == &l.Packages.Own }

// Member returns the module that m.name stands for, or nil. A folder's __init__.vp has the folder's modules as members,
// and the NAME.vp of a package has the package's.
func (l *Loader) Member(m *Module, name string) *Module {
	if filepath.Base(m.Path) == packageFile {
		if member, err := l.Import(m, 1, []string{name}); err == nil {
			return member
		}
	}
	p := l.owner(m.Path)
	if m.Library || !p.hasName() {
		return nil
	}
	if head := l.findIn(p, []string{p.Name}); ospath.Real(head.path()) != ospath.Real(m.Path) {
		return nil
	}
	found := l.findIn(p, []string{p.Name, name})
	if !found.exists() || !l.mayImport(p, found, false) {
		return nil
	}
	member, _ := l.loadFound(found) // a module that cannot be read is reported where it is imported
	return member
}

// findIn looks in a package for a dotted path that starts with its name. The modules may be in a folder of that name.
func (l *Loader) findIn(p *Package, path []string) match {
	whole := l.find(nil, p.Sources, path)
	if whole.file != "" {
		return whole
	}
	rest := l.find(nil, p.Sources, path[1:])
	if rest.file != "" || !whole.exists() {
		return rest
	}
	return whole
}

// askedFor returns the package that the first name of an import stands for, unless a module in some folders hides it.
func (l *Loader) askedFor(from *Module, folders []string, name string) *Package {
	if !slices.Contains(l.owner(from.Path).Uses, name) || l.find(from, folders, []string{name}).file != "" {
		return nil
	}
	return l.Packages.named(name)
}

// HidesPackage reports whether an import that starts with the name of a dependency has found another module.
func (l *Loader) HidesPackage(from, found *Module, name string) bool {
	isAskedFor := !from.Library && slices.Contains(l.owner(from.Path).Uses, name)
	return isAskedFor && l.owner(found.Path) != l.Packages.named(name)
}

// mayImport keeps a package from the application's files, and its relative imports from any but its own.
func (l *Loader) mayImport(importer *Package, found match, isRelative bool) bool {
	owner := l.owner(found.path())
	return l.isApplication(importer) || owner == importer || !isRelative && !l.isApplication(owner)
}

// whyUnseen explains a missing module by the program's packages. It is empty if they have nothing to do with it.
func (l *Loader) whyUnseen(importer *Package, path []string) string {
	switch {
	case slices.Contains(importer.Uses, path[0]) && len(path) > 1:
		return fmt.Sprintf(": the package %s, in %s, has no such module", path[0], l.Packages.named(path[0]).shownFolder())
	case slices.Contains(importer.Uses, path[0]):
		return fmt.Sprintf(": the package %s, in %s, has no %[1]s%[3]s", path[0], l.Packages.named(path[0]).shownFolder(), extension)
	case l.Packages.named(path[0]) != nil && importer.Name != path[0]:
		return fmt.Sprintf(": the package %s is not among the dependencies of %s", path[0], importer.Name)
	case !l.isApplication(importer) && l.find(nil, l.search, path).file != "":
		return fmt.Sprintf(": the package %s cannot see the application's modules", importer.Name)
	}
	for _, name := range importer.Uses {
		full := append([]string{name}, path...)
		if l.findIn(l.Packages.named(name), full).file != "" {
			return fmt.Sprintf(": did you mean '%s'?", strings.Join(full, "."))
		}
	}
	return ""
}

// shownFolder names a fetched package by its commit alone, as the names of its files do.
func (p *Package) shownFolder() string {
	if p.Store != "" {
		return filepath.Base(p.Folder)
	}
	return p.Folder
}

// ModuleName names one of a package's modules by its file, as an application imports it.
func (p *Package) ModuleName(file string) string {
	stem := strings.TrimSuffix(file, extension)
	if filepath.Base(file) == packageFile {
		stem = ospath.Dir(file)
	}
	name := dotted(stem, append(slices.Clip(p.Sources), p.Folder))
	switch {
	case name == "__init__":
		return p.Name
	case name == p.Name || strings.HasPrefix(name, p.Name+"."):
		return name
	}
	return p.Name + "." + name
}

// describe records in a module's file which package it is from.
func (l *Loader) describe(m *Module, p *Package) {
	file := m.File.Source
	file.Package = p.Name
	if p.Store == "" {
		return
	}
	file.Fetched = m.Path
	if name, ok := ospath.Below(p.Store, m.Path); ok && !l.Packages.FullNames {
		file.Name = filepath.ToSlash(name)
	}
}
