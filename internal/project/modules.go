package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/ospath"
)

// Module is one of a project's source files.
type Module struct {
	Name string // as the application imports it, such as util or wire.util
	Path string
}

// Modules lists the modules in the source folder, apart from tests/ and projects inside it.
// Each, even a package's, can be compiled as the root of the application's request.
func (p *Project) Modules() ([]Module, error) {
	files, err := Sources(p.SourceDir)
	var modules []Module
	for _, path := range slices.DeleteFunc(p.withoutPackages(files), p.isInInnerProject) {
		_, isTest := ospath.Below(ospath.Abs(p.testsFolder()), ospath.Abs(path))
		if !isTest {
			modules = append(modules, Module{p.moduleName(path), path})
		}
	}
	return modules, err
}

func (p *Project) moduleName(path string) string {
	if p.IsPackage {
		asPackage := load.Package{Name: p.Name, Folder: p.Folder, Sources: []string{p.SourceDir}}
		return asPackage.ModuleName(path)
	}
	relative, _ := ospath.Below(ospath.Abs(p.SourceDir), ospath.Abs(path))
	stem := strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(relative), ".vp"), "/__init__")
	return strings.ReplaceAll(stem, "/", ".")
}
