package lsp

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/project"
)

// projectOf returns the nearest project above a file, or else its folder. After an error it still gives the folder.
func projectOf(path string) (*project.Project, error) {
	own := &project.Project{Folder: filepath.Dir(path), SourceDir: filepath.Dir(path), Name: filepath.Base(filepath.Dir(path))}
	var borrower *project.Project // a folder that only has a project's settings; it counts if a link hides that project
	for folder := own.Folder; ; folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			p, err := project.Open(folder)
			switch {
			case err != nil && borrower == nil:
				return own, err
			case err != nil: // the borrower has looked past this file, so it is another tool's
			case p.Manifest != "" && filepath.Dir(p.Manifest) == folder:
				return p, nil
			case p.Manifest != "":
				borrower = cmp.Or(borrower, p)
			}
		}
		if folder == filepath.Dir(folder) {
			return cmp.Or(borrower, own), nil
		}
	}
}

// setup is what a project and its packages make of the command line.
type setup struct {
	options frontend.Options
	stamps  map[string]string // of the project files and the lock file
	err     error             // why the options lack the project or its packages
}

func (s *setup) isCurrent() bool {
	for path, stamp := range s.stamps {
		if cache.Stamp(path) != stamp {
			return false
		}
	}
	return s.err == nil // a fetch may mend it, and change no file of the project's
}

// setups remembers each project's setup, since making one reads every file of the fetched packages.
type setups struct {
	flags    driver.Source
	mutex    sync.Mutex
	byFolder map[string]*setup
}

// of returns the setup of the project that a file is in. A fetched package is a part of the project that fetched it.
// Opening a file fetches nothing.
func (all *setups) of(path string) *setup {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for _, s := range all.byFolder {
		if s.options.Packages.Owner(path).Store != "" && s.isCurrent() {
			return s
		}
	}
	p, err := projectOf(path)
	if s := all.byFolder[p.Folder]; s != nil && err == nil && s.isCurrent() {
		return s
	}
	s := &setup{stamps: map[string]string{}}
	resolved := p.Resolve(context.Background(), nil)
	for _, input := range p.Inputs() {
		s.stamps[input] = cache.Stamp(input)
	}
	r := &driver.Request{Source: all.flags}
	read := r.ReadAs(context.Background(), p)
	var invalid error
	if s.options, invalid = r.Options(frontend.Check); invalid != nil {
		s.options, _ = (&driver.Request{Source: all.flags}).Options(frontend.Check) // the server started with these
	}
	s.options.Packages.FullNames = true
	s.err = cmp.Or(err, resolved, read, invalid)
	if p.Manifest != "" {
		all.byFolder[p.Folder] = s
	}
	return s
}

// apply gives options the project's meaning. The folders to search depend on the root, so they stay.
func (s *setup) apply(o *frontend.Options) {
	from := &s.options
	o.Packages, o.Defines, o.Compiler = from.Packages, from.Defines, from.Compiler
	o.Target, o.Freestanding = from.Target, from.Freestanding
}
