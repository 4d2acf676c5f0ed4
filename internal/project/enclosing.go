package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
)

// ofFile returns a single file, which can import the modules of the project that it is in.
func ofFile(path string) *Project {
	p := &Project{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), File: path}
	p.joinAround(path)
	return p
}

// joinAround gives a program the modules and the settings of the project around its root file.
func (p *Project) joinAround(root string) {
	folder := ospath.Dir(root)
	around, err := enclosing(folder)
	if err != nil {
		p.Warnings = []string{"viper: warning: the project around " + root + " is left out: " + err.Error()}
	}
	if around == nil {
		return
	}
	searched := around.Includes
	if !isSameFolder(folder, around.SourceDir) {
		searched = slices.Insert(searched, 0, around.SourceDir)
	}
	p.Manifest = around.Manifest
	if around.holds(folder) {
		p.Includes, p.Settings, p.home = searched, around.Settings, around.home
		return
	}
	// It may import the project's modules, so it gets what they need, unless that is meant for another machine.
	theirs := around.Settings
	p.Fallback, p.Settings.Defines = searched, theirs.Defines
	if theirs.Target == "" {
		p.Settings.CSources, p.Settings.Libraries, p.Settings.PkgConfig = theirs.CSources, theirs.Libraries, theirs.PkgConfig
		p.home = around.home
	}
}

// ofFolder returns a folder without a project file. Its program means what its root file would alone. If it has none,
// it can import the modules of the project that it belongs to, as that project's tests must.
func ofFolder(folder string) *Project {
	p := inFolder(folder)
	if root, err := p.Root(); err == nil {
		p.joinAround(root)
		return p
	}
	if around, _ := enclosing(folder); around != nil && around.holds(folder) {
		p.Manifest, p.home, p.Settings = around.Manifest, around.home, around.Settings
		p.Includes = append([]string{around.SourceDir}, around.Includes...)
		if isSameFolder(folder, around.SourceDir) { // its root is the project's
			p.Name, p.IsLibrary = around.Name, around.IsLibrary
		}
	}
	return p
}

// enclosing returns the project of a folder, or nil. If it is named through a link that lies in no project, that is the
// one which the link leads into.
func enclosing(folder string) (*Project, error) {
	p, err := nearestAbove(folder)
	if err != nil || p != nil && p.Manifest != "" {
		return p, err
	}
	resolved := ospath.Real(folder)
	if resolved == ospath.Abs(folder) {
		return p, nil
	}
	linked, err := nearestAbove(resolved)
	if err != nil || linked != nil && linked.Manifest != "" {
		return linked, err
	}
	return p, nil
}

// nearestAbove returns the nearest project at or above a folder, or nil. A project file counts before a bare main.vp.
func nearestAbove(folder string) (*Project, error) {
	var bare *Project
	for {
		if manifest := manifestIn(folder); manifest != "" {
			p, err := read(manifest)
			isAnotherTools := err != nil && filepath.Ext(manifest) == ".json"
			if !isAnotherTools {
				return p, err
			}
		}
		if bare == nil && isFile(ospath.Join(folder, "main.vp")) {
			bare = inFolder(folder)
		}
		parent := ospath.Parent(folder)
		if !isFolder(parent) || isTop(folder) {
			return bare, nil
		}
		folder = parent
	}
}

// holds reports whether the files of a folder are the project's own. A bare main.vp claims only its tests.
func (p *Project) holds(folder string) bool {
	own := []string{p.testsFolder()}
	if p.Manifest != "" {
		own = slices.Concat(own, []string{p.SourceDir}, p.Includes)
	}
	return slices.ContainsFunc(own, func(top string) bool {
		_, isBelow := ospath.Below(ospath.Real(top), ospath.Real(folder))
		return isBelow || isSameFolder(top, folder)
	})
}

// manifestIn returns the project file of a folder, if it has one.
func manifestIn(folder string) string {
	for _, name := range manifests {
		if manifest := ospath.Join(folder, name); isFile(manifest) {
			return manifest
		}
	}
	return ""
}

func isTop(folder string) bool { return isSameFolder(folder, ospath.Join(folder, "..")) }

func isSameFolder(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
