package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
)

// Sources lists the .vp files in a folder and below it, leaving out hidden files and folders. A file stands for itself.
func Sources(path string) ([]string, error) {
	if !isFolder(path) {
		return []string{path}, nil
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return fmt.Errorf("cannot read %s: %w", ospath.Join(path, name), errors.Unwrap(err))
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && filepath.Ext(name) == ".vp":
			files = append(files, ospath.Join(path, name))
		}
		return nil
	})
	return files, err
}

// mentionsTest picks out the files that are worth compiling. The compiler says which tests they really have.
var mentionsTest = regexp.MustCompile(`\b(def|fn|fun|func|function)[\s\\]+test_`)

// TestFiles lists the files that may have tests: for a folder, those in its source folder and in tests.
func (p *Project) TestFiles() ([]string, error) {
	if p.File != "" {
		return []string{p.File}, nil
	}
	files, err := p.ownFiles()
	return slices.DeleteFunc(files, func(path string) bool {
		text, err := os.ReadFile(path)
		return err == nil && !mentionsTest.Match(text) // one that cannot be read stays, so that the compiler reports it
	}), err
}

// CheckedFiles lists the root, and for a folder every other file in its source folder and in tests, apart from those
// of projects inside it. A library with a project file needs no root.
func (p *Project) CheckedFiles() ([]string, error) {
	root, noRoot := p.Root()
	if p.File != "" {
		return []string{root}, nil
	}
	if noRoot != nil && p.Manifest == "" {
		return nil, noRoot
	}
	files, err := p.ownFiles()
	files = p.withoutConditional(slices.DeleteFunc(files, p.isInInnerProject))
	switch {
	case err != nil:
		return nil, err
	case noRoot == nil:
		return slices.Insert(files, 0, root), nil
	case len(files) == 0:
		return nil, noRoot
	}
	return files, nil
}

func (p *Project) testsFolder() string { return ospath.Join(p.Folder, "tests") }

// ownFiles lists the files in the source folder and in tests.
func (p *Project) ownFiles() ([]string, error) {
	var files []string
	for _, folder := range []string{p.SourceDir, p.testsFolder()} {
		if !isFolder(folder) {
			continue
		}
		sources, err := Sources(folder)
		if err != nil {
			return nil, err
		}
		files = append(files, sources...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// isInInnerProject reports whether one of ownFiles has a nearer project file, and so other folders to import from.
func (p *Project) isInInnerProject(path string) bool {
	for folder := ospath.Dir(path); ; folder = ospath.Parent(folder) {
		switch {
		case isSameFolder(folder, p.SourceDir) || isSameFolder(folder, p.Folder) || !isFolder(folder):
			return false
		case manifestIn(folder) != "":
			return true
		}
	}
}
