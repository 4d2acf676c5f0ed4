package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/atomicfile"
	"github.com/viper/viper/internal/fetch"
	"github.com/viper/viper/internal/ospath"
)

// Manager changes the dependencies of the project around the working folder. It finds every package before it writes,
// so a change that fails leaves the project file and the lock file as they were.
type Manager struct {
	*resolver
	original []byte // the project file; nil for a folder that has only a main.vp
}

const emptyManifest = "{\n  \"dependencies\": {}\n}\n"

// Manage opens the project. It tells log of each fetch, and of each warning.
func Manage(ctx context.Context, log io.Writer) (*Manager, error) {
	app, err := enclosing(".")
	if err != nil {
		return nil, err
	}
	if app == nil {
		return nil, errors.New("there is no project.vpj, project.json or main.vp in this folder or above it: start a project with `viper init`")
	}
	m := &Manager{}
	if app.Manifest == "" {
		app, err = parse(ospath.Join(app.Folder, manifests[0]), []byte(emptyManifest))
	} else {
		m.original, err = readDocument(app.Manifest)
	}
	if err != nil {
		return nil, err
	}
	m.resolver, err = newResolver(ctx, app, log)
	return m, err
}

// Add adds the package at a path or a URL under its own name, which it returns. A revision makes a path a repository's.
func (m *Manager) Add(location, rev string) (string, error) {
	var d dependency
	var err error
	switch isURL := fetch.IsURL(location) && !isFolder(location); {
	case isURL:
		d, err = m.fromRepository(location, cmp.Or(rev, fetch.DefaultRevision))
	case !isFolder(location):
		err = fmt.Errorf("there is no folder %s; a package is added by its folder or its git URL, since there is no registry", location)
	case rev != "":
		d, err = m.fromRepository(m.pathTo(location), rev)
	case isFile(ospath.Join(location, "HEAD")) && isFolder(ospath.Join(location, "objects")):
		err = fmt.Errorf("%s is a bare git repository: add it with --git", location)
	default:
		d.path = m.pathTo(location)
		d.name, err = nameOfPackage(location, inFolder(location).Name, location)
	}
	if err != nil {
		return "", err
	}
	text, err := m.app.withDependency(d)
	if err != nil {
		return "", err
	}
	return d.name, m.save(text)
}

// pathTo spells a path from the working folder as the project file must.
func (m *Manager) pathTo(folder string) string {
	folder = ospath.Clean(folder)
	if !filepath.IsAbs(folder) && !isSameFolder(".", m.app.Folder) {
		relative, _ := filepath.Rel(ospath.Real(m.app.Folder), ospath.Real(folder)) // none leads to another drive
		folder = cmp.Or(relative, ospath.Real(folder))
	}
	return inProjectFile(folder)
}

// fromRepository fetches a package to learn its name. One that is locked already stays at its commit.
func (m *Manager) fromRepository(location, rev string) (dependency, error) {
	d := dependency{git: location, rev: rev}
	if err := cmp.Or(fetch.CheckLocation(location), fetch.CheckRevision(rev)); err != nil {
		return d, err
	}
	store, err := fetch.OpenStore()
	if err != nil {
		return d, err
	}
	fmt.Fprintf(m.log, "Fetching %s\n", location)
	repository := m.app.repository(location)
	download, err := store.Download(m.ctx, repository, rev)
	if err != nil {
		return d, err
	}
	defer download.Close()
	if d.name, err = nameOfPackage(download.Folder, repositoryName(repository), location); err != nil {
		return d, err
	}
	if _, isLocked := m.locked[d.request()]; !isLocked {
		m.used[d.request()], err = m.keep(store, download, d.name)
	}
	return d, err
}

func repositoryName(location string) string {
	location = strings.ReplaceAll(filepath.ToSlash(location), ":", "/")
	return path.Base(strings.TrimSuffix(strings.TrimRight(location, "/"), ".git"))
}

// nameOfPackage returns the name in the project file of a folder, or else one after the given name.
func nameOfPackage(folder, given, location string) (string, error) {
	p, err := readPackage(folder, nameAfter(given))
	if err == nil {
		err = checkPackageName(p.Name)
	}
	if err != nil {
		return "", fmt.Errorf("cannot add %s: %w", location, err)
	}
	return p.Name, nil
}

// Remove removes dependencies, and unlocks the packages that nothing asks for any more.
func (m *Manager) Remove(names []string) (err error) {
	var text []byte
	for _, name := range Distinct(names) {
		if text, err = m.app.withoutDependency(name); err != nil {
			return err
		}
		if m.app, err = parse(m.app.Manifest, text); err != nil {
			return err
		}
	}
	return m.save(text)
}

// Update moves the named git packages, or all of them, to the commits that their revisions now mean.
// It returns a line for each package that has moved.
func (m *Manager) Update(names []string) (moves []string, err error) {
	m.isUpdated = func(name string) bool { return len(names) == 0 || slices.Contains(names, name) }
	if err := m.resolve(); err != nil {
		return nil, err
	}
	for _, name := range names {
		if m.found[name] == nil {
			return nil, fmt.Errorf("the project has no package %q", name)
		}
		if from := m.found[name].origin; from.top != "" && from.git == "" {
			return nil, fmt.Errorf("%s comes in the repository of %s: update that", name, from.asker.Name)
		}
	}
	for _, asked := range m.used.sorted() {
		before, after := m.locked[asked].commit, m.used[asked].commit
		if before == "" {
			moves = append(moves, fmt.Sprintf("Locked %s at %s", asked.name, fetch.Short(after)))
		} else if before != after {
			moves = append(moves, fmt.Sprintf("Updated %s from %s to %s", asked.name, fetch.Short(before), fetch.Short(after)))
		}
	}
	return slices.Compact(moves), m.saveLock()
}

func (m *Manager) resolve() error {
	if err := m.visit(m.app); err != nil {
		return err
	}
	for _, warning := range slices.Concat(m.app.Warnings, m.warnings()) {
		fmt.Fprintln(m.log, warning)
	}
	return nil
}

// save finds the packages of a new project file, and then writes that and the lock file.
func (m *Manager) save(text []byte) (err error) {
	manifest := m.app.Manifest
	if info, err := os.Stat(manifest); err == nil && info.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("%s is read-only", manifest)
	}
	if m.app, err = parse(manifest, text); err != nil {
		return err
	}
	if err := m.resolve(); err != nil {
		return err
	}
	var undo func() error
	if m.original == nil {
		err = create(manifest, string(text))
		undo = func() error { return os.Remove(manifest) }
	} else {
		err = atomicfile.Rewrite(manifest, text)
		undo = func() error { return atomicfile.Rewrite(manifest, m.original) }
	}
	if err != nil {
		return err
	}
	if err := m.saveLock(); err != nil {
		return errors.Join(err, undo())
	}
	return nil
}
