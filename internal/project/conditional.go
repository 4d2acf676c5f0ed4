package project

import (
	"os"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// withoutConditional leaves out the modules that are imported under a cif, and those that they import. They may be for
// another target, and where they are not, they are checked with their importer.
func (p *Project) withoutConditional(files []string) []string {
	var conditional []string
	imports := map[string][]string{}
	for _, path := range files {
		all, underCif := p.importsOf(path)
		imports[ospath.Abs(path)] = all
		conditional = append(conditional, underCif...)
	}
	isLeftOut := map[string]bool{}
	for ; len(conditional) > 0; conditional = conditional[1:] {
		if path := conditional[0]; !isLeftOut[path] {
			isLeftOut[path] = true
			conditional = append(conditional, imports[path]...)
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return isLeftOut[ospath.Abs(path)] })
}

// importsOf returns the files that the imports of a module may mean, and those of them that are under a cif.
func (p *Project) importsOf(path string) (all, underCif []string) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil // the compiler reports it
	}
	file := syntax.Parse(new(source.Set).Add(path, string(text)), &diag.List{})
	body := &syntax.Defer{Body: file.Body}
	syntax.Inspect(body, func(n syntax.Node) bool {
		if s, ok := n.(*syntax.If); ok && s.Comptime {
			underCif = append(underCif, p.importedFiles(s, path)...)
			return false
		}
		return true
	})
	return p.importedFiles(body, path), underCif
}

// importedFiles returns the files that the imports in a part of a module may mean.
func (p *Project) importedFiles(part syntax.Node, importer string) (files []string) {
	var add func(dots int, names []*syntax.Name)
	add = func(dots int, names []*syntax.Name) {
		if dots == 0 && len(names) > 1 && names[0].ID == p.Name { // a library names its modules as its users do
			add(1, names[1:])
		}
		for _, folder := range []string{p.SourceDir, ospath.Dir(importer)} {
			for range dots - 1 {
				folder = ospath.Parent(folder)
			}
			for _, name := range names {
				folder = ospath.Join(folder, name.ID)
				files = append(files, ospath.Abs(folder+".vp"), ospath.Abs(ospath.Join(folder, "__init__.vp")))
			}
		}
	}
	syntax.Inspect(part, func(n syntax.Node) bool {
		switch s := n.(type) {
		case *syntax.Import:
			for _, item := range s.Items {
				add(0, item.Path)
			}
		case *syntax.FromImport:
			add(s.Dots, s.Path)
			for _, item := range s.Items {
				add(s.Dots, slices.Concat(s.Path, item.Path))
			}
		}
		return true
	})
	return files
}
