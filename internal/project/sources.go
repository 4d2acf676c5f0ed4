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

// TestFiles lists the files that may have tests: for a folder, those in its source folder and in tests.
func (p *Project) TestFiles() ([]string, error) { return p.filesDefining("test_") }

// BenchFiles lists the files that may have benchmarks: for a folder, those in its source folder, tests, bench and benches.
func (p *Project) BenchFiles() ([]string, error) {
	return p.filesDefining("bench_", p.benchFolders()...)
}

// filesDefining picks out the files that are worth compiling. The compiler says which functions they really have.
func (p *Project) filesDefining(prefix string, moreFolders ...string) ([]string, error) {
	if p.File != "" {
		return []string{p.File}, nil
	}
	mentions := regexp.MustCompile(`\b(def|fn|fun|func|function)[\s\\]+` + prefix)
	files, err := p.ownFiles(moreFolders...)
	return slices.DeleteFunc(files, func(path string) bool {
		text, err := os.ReadFile(path)
		return err == nil && !mentions.Match(text) // one that cannot be read stays, so that the compiler reports it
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

func (p *Project) benchFolders() []string {
	return []string{ospath.Join(p.Folder, "bench"), ospath.Join(p.Folder, "benches")}
}

// ownFiles lists the files in the source folder, in tests and in any further folders, apart from those of packages.
func (p *Project) ownFiles(moreFolders ...string) ([]string, error) {
	var files []string
	for _, folder := range append([]string{p.SourceDir, p.testsFolder()}, moreFolders...) {
		if !isFolder(folder) {
			continue
		}
		sources, err := Sources(folder)
		if err != nil {
			return nil, err
		}
		files = append(files, sources...)
	}
	files = p.withoutPackages(files)
	slices.Sort(files)
	return slices.Compact(files), nil
}

// withoutPackages leaves out the files of the packages that lie in the project's folders.
func (p *Project) withoutPackages(files []string) []string {
	graph := p.Graph()
	return slices.DeleteFunc(files, func(path string) bool { return graph.Owner(path) != &graph.Own })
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
