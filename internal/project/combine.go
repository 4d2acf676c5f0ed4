package project

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/ospath"
)

// This file joins the settings of a project and its packages. Where packages differ, only the application can decide.

// All returns the project and then its packages.
func (p *Project) All() []*Project { return append([]*Project{p}, p.Packages...) }

// Position returns the place of a setting that the project has, as file:line:column.
func (p *Project) Position(key string) string { return p.home.keys[key].position() }

// Inputs lists the project files, and the lock file, that the settings and the packages were read from.
func (p *Project) Inputs() (paths []string) {
	for _, each := range p.All() {
		if each.Manifest != "" {
			paths = append(paths, each.Manifest)
		}
	}
	if len(p.Packages) > 0 && isFile(p.home.lockFile()) {
		paths = append(paths, p.home.lockFile())
	}
	return paths
}

// Graph describes the project and its packages to the compiler.
func (p *Project) Graph() load.Packages {
	if p.home == nil {
		return load.Packages{}
	}
	graph := load.Packages{Others: make([]load.Package, len(p.Packages))}
	headers := map[string][]string{}
	for i, each := range slices.Backward(p.Packages) { // so that those which it uses are done
		graph.Others[i] = each.describe(slices.Concat(each.Includes, ValuesOf(each.Settings.CFlags, "-I")), headers)
		headers[each.Name] = graph.Others[i].Headers
	}
	graph.Own = p.home.describe(nil, headers)
	_, noRoot := p.home.Program()
	graph.Own.IsProgram = noRoot == nil && p.home.moduleNamed(p.home.Name) == ""
	return graph
}

// describe takes the project's own header folders, and all those of each package that has been found.
func (p *Project) describe(headers []string, headersOf map[string][]string) load.Package {
	described := load.Package{Name: p.Name, Folder: p.Folder, Sources: p.moduleFolders()}
	for _, d := range p.dependencies {
		if theirs, isFound := headersOf[d.name]; isFound {
			described.Uses = append(described.Uses, d.name)
			headers = append(headers, theirs...)
		}
	}
	described.Headers = Distinct(headers)
	if p.origin.top != "" {
		described.Store = ospath.Dir(p.origin.top)
	}
	return described
}

// Distinct leaves out the later repetitions in a list.
func Distinct(list []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool {
		isRepeated := seen[item]
		seen[item] = true
		return isRepeated
	})
}

// Defines returns NAME=VALUE for each define of the project and its packages, apart from those that flags have given.
func (p *Project) Defines(given map[string]string) ([]string, error) {
	type choice struct {
		Define
		by *Project
	}
	chosen := map[string]choice{}
	for _, each := range p.All() {
		for _, d := range each.Settings.Defines {
			earlier, isChosen := chosen[d.Name]
			_, isGiven := given[d.Name]
			switch {
			case isGiven:
			case !isChosen || earlier.by == each:
				chosen[d.Name] = choice{d, each}
			case earlier.by != p && earlier.Value != d.Value:
				return nil, conflict("the define "+d.Name, "defines", claim{earlier.by, earlier.Value, earlier.at}, claim{each, d.Value, d.at})
			}
		}
	}
	var list []string
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		list = append(list, name+"="+chosen[name].Value)
	}
	return list, nil
}

// Target returns the project's target, or else that of its packages, or "".
func (p *Project) Target() (string, error) {
	return p.agreed("the target", "target", func(s *Settings) string { return s.Target })
}

// LinkerScript returns the project's script for a target, or else that of its packages, or "". Where a project names a
// target, its script is for that one alone.
func (p *Project) LinkerScript(triple string) (string, error) {
	return p.agreed("the linker script", "linker_script", func(s *Settings) string {
		if cmp.Or(s.Target, triple) != triple {
			return ""
		}
		return s.LinkerScript
	})
}

// agreed returns the application's value of a setting, or else the only one that the packages have.
func (p *Project) agreed(what, key string, setting func(*Settings) string) (string, error) {
	if own := setting(&p.Settings); own != "" {
		return own, nil
	}
	var first claim
	for _, each := range p.Packages {
		next := claim{each, setting(&each.Settings), each.keys[key].value}
		switch {
		case first.text == "":
			first = next
		case next.text != "" && next.text != first.text:
			return "", conflict(what, key, first, next)
		}
	}
	return first.text, nil
}

// claim is a package's value for a setting that the whole program shares.
type claim struct {
	by   *Project
	text string
	at   value
}

// String says who wants the value, and where.
func (c claim) String() string {
	return fmt.Sprintf("%s: %s (%s)", c.by.origin.chain(), c.text, c.at.position())
}

func conflict(what, key string, a, b claim) error {
	return fmt.Errorf("the packages %s and %s disagree on %s; decide with %q in the application's project file:\n    %s\n    %s",
		b.by.Name, a.by.Name, what, key, b, a)
}
