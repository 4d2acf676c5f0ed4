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
	var files []string
	for _, folder := range []string{p.SourceDir, ospath.Join(p.Folder, "tests")} {
		if !isFolder(folder) {
			continue
		}
		sources, err := Sources(folder)
		if err != nil {
			return nil, err
		}
		for _, path := range sources {
			// A file that cannot be read is listed, so that the compiler reports it.
			if text, err := os.ReadFile(path); err != nil || mentionsTest.Match(text) {
				files = append(files, path)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
