// Package project turns the file or folder that a user names into a program's root file and its settings.
package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

	// Packages holds every package that the project uses, directly or not, each before those that it uses.
	Packages  []*Project
	IsPackage bool // it is one of another project's Packages
}

// Open reads the project at a path: a source file, a folder or a project file.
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
	for _, stem := range []string{"main", p.Name} {
		if path := onDisk(p.SourceDir, stem+".vp"); isFile(path) {
			return path, nil
		}
	}
	if p.Manifest == "" {
		return "", fmt.Errorf("the folder %s has no project.vpj, project.json or main.vp: name a .vp file, or start a project with `viper init`", p.Folder)
	}
	if sources, _ := fs.Glob(os.DirFS(p.SourceDir), "*.vp"); len(sources) == 1 {
		return ospath.Join(p.SourceDir, sources[0]), nil
	}
	return "", fmt.Errorf("%s: the source folder %s has no main.vp or %s.vp to start from", p.Manifest, p.SourceDir, p.Name)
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
	settings, err := decode(manifest)
	if err != nil {
		return nil, err
	}
	p := inFolder(ospath.Dir(manifest))
	p.Manifest = manifest
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if err := p.set(key, settings[key]); err != nil {
			return nil, fmt.Errorf("%s: %w", manifest, err)
		}
	}
	return p, nil
}

func decode(manifest string) (map[string]json.RawMessage, error) {
	data, err := os.ReadFile(manifest)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", manifest, errors.Unwrap(err))
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", manifest, err)
	}
	if at := bytes.IndexRune(data, '\uFFFD'); at >= 0 {
		return nil, fmt.Errorf("%s:%s: this is not UTF-8: save the file in that encoding", manifest, position(data, at))
	}
	var settings map[string]json.RawMessage
	err = json.Unmarshal(data, &settings)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%s: a project file is JSON, without comments or trailing commas: %w",
			manifest, position(data, max(int(bad.Offset)-1, 0)), err)
	}
	if err != nil || settings == nil {
		return nil, fmt.Errorf(`%s: a project file is one JSON object, such as {"name": "hello", "source_dir": "src"}`, manifest)
	}
	return settings, nil
}

func position(data []byte, offset int) string {
	lines := bytes.Split(data[:offset], []byte("\n"))
	return fmt.Sprintf("%d:%d", len(lines), len(bytes.Runes(lines[len(lines)-1]))+1)
}

// set applies one setting. A null leaves the default.
func (p *Project) set(key string, value json.RawMessage) error {
	switch key {
	case "name":
		if json.Unmarshal(value, &p.Name) != nil || !isFileName(p.Name) {
			return fmt.Errorf(`"name" must be text that can name a file, not %s`, value)
		}
	case "source_dir":
		var dir string
		if json.Unmarshal(value, &dir) != nil {
			return fmt.Errorf(`"source_dir" must be the name of a folder, not %s`, value)
		}
		if p.SourceDir = p.resolve(dir); !isFolder(p.SourceDir) {
			return fmt.Errorf(`"source_dir" is %s, but there is no folder %s`, value, p.SourceDir)
		}
	case "includes":
		var dirs []string
		if json.Unmarshal(value, &dirs) != nil {
			return fmt.Errorf(`"includes" must be a list of folders, such as ["lib"], not %s`, value)
		}
		for _, dir := range dirs {
			p.Includes = append(p.Includes, p.resolve(dir))
			if !isFolder(p.resolve(dir)) {
				p.warn(`"includes" has %q, but there is no such folder`, dir)
			}
		}
	case "version", "description", "$schema": // for people and editors
	default:
		if !p.setDefault(key, value) {
			p.warn(`%q has no effect: the settings are "name", "source_dir", "includes", "cpu", "features", "code_model", `+
				`"cflags", "ldflags", "pthread", "opt" and "debug"`, key)
		}
	}
	return nil
}

func (p *Project) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, p.Manifest+": warning: "+fmt.Sprintf(format, args...))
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
