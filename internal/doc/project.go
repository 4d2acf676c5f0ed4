package doc

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/syntax"
)

// Read loads the public modules of a project or a single file, and those of each of its packages.
func Read(p *project.Project, loader *load.Loader) ([]Sources, error) {
	own, err := readOwn(p, loader)
	if err != nil {
		return nil, err
	}
	groups := []Sources{own}
	for _, used := range p.Packages {
		sources, err := readFolder(used, Package, loader)
		if err != nil {
			return nil, err
		}
		groups = append(groups, sources)
	}
	return groups, nil
}

func readOwn(p *project.Project, loader *load.Loader) (Sources, error) {
	own := Sources{Name: p.Name, Origin: Project}
	if p.File != "" {
		m, err := loader.Root(p.File)
		if err != nil {
			return own, err
		}
		own.Modules = map[string]*load.Module{p.Name: m}
	} else {
		var err error
		if own, err = readFolder(asItsUsersSeeIt(p), Project, loader); err != nil {
			return own, err
		}
	}
	addImported(own.Modules, loader)
	return own, nil
}

// asItsUsersSeeIt has a library's modules named as another project would import them: wire.util, and not util.
func asItsUsersSeeIt(p *project.Project) *project.Project {
	library := *p
	library.IsPackage = p.Manifest != "" && !hasMain(p)
	return &library
}

func readFolder(p *project.Project, origin Origin, loader *load.Loader) (Sources, error) {
	sources := Sources{Name: p.Name, Origin: origin, Modules: map[string]*load.Module{}}
	modules, err := modulesOf(p)
	if err != nil {
		return sources, err
	}
	for _, module := range modules {
		if IsPrivateModule(module.Name) {
			continue
		}
		// A relative import reads a file without adding its folder to those that are searched.
		beside := &load.Module{Path: ospath.Join(ospath.Dir(module.Path), "__init__.vp")}
		m, err := loader.Import(beside, 1, []string{strings.TrimSuffix(filepath.Base(module.Path), ".vp")})
		if err != nil {
			return sources, err
		}
		sources.Modules[module.Name] = m
	}
	return sources, nil
}

// modulesOf looks in no subfolder of a folder that merely has some Viper files, as a home folder may.
func modulesOf(p *project.Project) (modules []project.Module, err error) {
	if p.Manifest != "" || p.IsPackage || hasMain(p) {
		return p.Modules()
	}
	names, err := fs.Glob(os.DirFS(p.SourceDir), "[^.]*.vp")
	for _, name := range names {
		modules = append(modules, project.Module{Name: strings.TrimSuffix(name, ".vp"), Path: ospath.Join(p.SourceDir, name)})
	}
	return modules, err
}

func hasMain(p *project.Project) bool { return ospath.Exists(ospath.Join(p.SourceDir, "main.vp")) }

// addImported adds the user's other modules that some import, such as those of the include folders.
func addImported(modules map[string]*load.Module, loader *load.Loader) {
	var queue []*load.Module
	seen := map[*load.Module]bool{}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		queue = append(queue, modules[name])
		seen[modules[name]] = true
	}
	for i := 0; i < len(queue); i++ {
		for _, m := range importsOf(queue[i], loader) {
			isOwn := !m.Library && m.File.Source.Package == ""
			if seen[m] || !isOwn || m.File.Body == nil {
				continue
			}
			seen[m] = true
			queue = append(queue, m)
			if !IsPrivateModule(m.Name) && modules[m.Name] == nil {
				modules[m.Name] = m
			}
		}
	}
}

func importsOf(from *load.Module, loader *load.Loader) (modules []*load.Module) {
	add := func(dots int, path []*syntax.Name) {
		if m, err := loader.Import(from, dots, syntax.IDs(path)); err == nil {
			modules = append(modules, m)
		}
	}
	syntax.Inspect(from.File, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Import:
			for _, item := range n.Items {
				add(0, item.Path)
			}
		case *syntax.FromImport:
			add(n.Dots, n.Path)
		case syntax.Expr:
			return false
		}
		return true
	})
	return modules
}
