// Package project turns the file or folder that a user names into a program's root file, its settings and its packages.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/viper/viper/internal/ospath"
)

// manifests are the names that a project file may have, in order of preference.
var manifests = []string{"project.vpj", "project.json"}

// Project is a single file, or a folder with or without a project file.
type Project struct {
	Name      string
	File      string // the file that was named, or empty for a folder
	Folder    string // empty for a single file
	Manifest  string // the project file, or empty
	SourceDir string
	Includes  []string
	// Fallback is searched after the standard library, for a file that is in a project's folder but no part of it.
	Fallback []string
	Settings Settings
	Warnings []string

	IsLibrary bool // its project file says that it has no main

	// Packages holds, after Resolve, every package that the project uses, directly or not, each before those that it uses.
	Packages  []*Project
	IsPackage bool // it is one of another project's Packages

	// home is the project whose file has the settings: this one, the one around a file, or nil.
	home         *Project
	whole        value // of the project file
	keys         map[string]member
	dependencies []dependency
	origin       origin // of a package
}

// Open reads the project at a path: a source file, a folder or a project file. It does not look for the packages.
func Open(path string) (*Project, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		if manifest := manifestIn(path); manifest != "" {
			return read(manifest)
		}
		return ofFolder(path), nil
	case filepath.Ext(path) == ".vpj" || filepath.Ext(path) == ".json":
		return read(path)
	}
	return ofFile(path), nil
}

// Root returns the file that the program starts from: main.vp, NAME.vp or the only source in the source folder.
func (p *Project) Root() (string, error) {
	if p.File != "" {
		return p.File, nil
	}
	stems := []string{"main", p.Name}
	if p.IsLibrary {
		slices.Reverse(stems)
	}
	for _, stem := range stems {
		if path := onDisk(p.SourceDir, stem+".vp"); isFile(path) {
			return path, nil
		}
	}
	if p.Manifest == "" {
		return "", fmt.Errorf("the folder %s has no project.vpj, project.json or main.vp: name a .vp file, or %s", p.Folder, otherChoice(p.Folder))
	}
	if sources, _ := fs.Glob(os.DirFS(p.SourceDir), "*.vp"); len(sources) == 1 {
		return ospath.Join(p.SourceDir, sources[0]), nil
	}
	if p.IsLibrary {
		return "", fmt.Errorf("%s: the library's source folder %s has no %s.vp to start from: name one of its files", p.Manifest, p.SourceDir, p.Name)
	}
	return "", fmt.Errorf("%s: the source folder %s has no main.vp or %s.vp to start from", p.Manifest, p.SourceDir, p.Name)
}

// otherChoice says what to do in a folder that is no project.
func otherChoice(folder string) string {
	if around, _ := enclosing(folder); around != nil && around.Manifest != "" {
		return "the project's folder, " + around.Folder
	}
	return "start a project with `viper init`"
}

// Program returns the root of an executable, which a library does not have.
func (p *Project) Program() (string, error) {
	if p.IsLibrary {
		return "", fmt.Errorf("%s is a library, so it has no program to build or run: try `viper test`, `viper add` it to a project that has one, "+
			"or build it for C with --emit lib or --emit shared", p.Name)
	}
	return p.Root()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// inFolder returns the settings that a folder has by default.
func inFolder(folder string) *Project {
	name := filepath.Base(ospath.Abs(folder))
	if name == ".." {
		name = filepath.Base(ospath.Real(folder))
	}
	return &Project{Name: name, Folder: folder, SourceDir: folder}
}

func read(manifest string) (*Project, error) {
	data, err := readDocument(manifest)
	if err != nil {
		return nil, err
	}
	return parse(manifest, data)
}

func parse(manifest string, data []byte) (*Project, error) {
	whole, err := parseDocument(manifest, data, "a project file is JSON, without comments or trailing commas")
	if err != nil {
		return nil, err
	}
	keys, isObject := whole.fields()
	if !isObject {
		return nil, whole.errorf(`a project file is one JSON object, such as {"name": "hello", "source_dir": "src"}`)
	}
	p := inFolder(ospath.Dir(manifest))
	p.Manifest, p.home, p.whole, p.keys = manifest, p, whole, keys
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if err := p.set(keys[key]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// set applies one setting. A null leaves the default.
func (p *Project) set(m member) error {
	switch m.key {
	case "name":
		if !m.decode(&p.Name) || !isFileName(p.Name) {
			return m.errorf(`"name" must be text that can name a file, not %s`, m.value)
		}
	case "source_dir":
		var dir string
		if !m.decode(&dir) {
			return m.errorf(`"source_dir" must be the name of a folder, not %s`, m.value)
		}
		if p.SourceDir = p.resolve(dir); !isFolder(p.SourceDir) {
			return m.errorf(`"source_dir" is %s, but there is no folder %s`, m.value, p.SourceDir)
		}
	case "includes":
		var dirs []string
		if !m.decode(&dirs) {
			return m.errorf(`"includes" must be a list of folders, such as ["lib"], not %s`, m.value)
		}
		for _, dir := range dirs {
			p.Includes = append(p.Includes, p.resolve(dir))
			if !isFolder(p.resolve(dir)) {
				p.warn(m.value, `"includes" has %q, but there is no such folder`, dir)
			}
		}
	case "kind":
		var kind string
		if !m.decode(&kind) || !slices.Contains([]string{"", "program", "library"}, kind) {
			p.warn(m.value, `"kind" has no effect: it must be "program" or "library", not %s`, m.value)
		}
		p.IsLibrary = kind == "library"
	case "dependencies":
		return p.setDependencies(m.value)
	case "version", "description", "$schema": // for people and editors
	default:
		return p.setDefault(m)
	}
	return nil
}

func (p *Project) warn(at value, format string, args ...any) {
	p.Warnings = append(p.Warnings, at.position()+": warning: "+fmt.Sprintf(format, args...))
}

// resolve reads a path from a project file, which may have been written on Windows.
func (p *Project) resolve(path string) string {
	if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); filepath.IsAbs(path) {
		return path
	}
	return onDisk(p.Folder, path)
}

// onDisk joins a folder and a name, with the name's accents composed or not as the disk has them.
func onDisk(folder, name string) string {
	for _, spelling := range []string{name, norm.NFC.String(name), norm.NFD.String(name)} {
		if path := ospath.Join(folder, spelling); isFile(path) || isFolder(path) {
			return path
		}
	}
	return ospath.Join(folder, name)
}

func isFileName(name string) bool {
	return strings.Trim(name, ". ") != "" && !strings.ContainsAny(name, "/\\\x00\r\n")
}
