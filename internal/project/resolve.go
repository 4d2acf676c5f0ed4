package project

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/viper/viper/internal/fetch"
	"github.com/viper/viper/internal/ospath"
)

// origin is how a package came into a program.
type origin struct {
	asker *Project
	dependency
	// place is its folder or its repository, from the application's folder. A relative "git" of its own starts there.
	place string
	// These are set for a package that was fetched, or that lies in one that was.
	commit   string
	top      string // the folder of the commit's files, which it may not leave
	isRemote bool   // it came from another machine
}

// resolver finds the packages of an application, depth first. Only the application's lock file counts.
type resolver struct {
	ctx context.Context
	log io.Writer // is told of each fetch; if it is nil, nothing is fetched
	app *Project

	locked    lock // as it was read
	used      lock
	isUpdated func(name string) bool // whether to pass over a package's pin

	found map[string]*Project
	order []*Project // each after those that it uses
}

func newResolver(ctx context.Context, app *Project, log io.Writer) (*resolver, error) {
	locked, err := readLock(app.lockFile())
	return &resolver{
		ctx: ctx, log: log, app: app, locked: locked, used: lock{}, found: map[string]*Project{},
		isUpdated: func(string) bool { return false },
	}, err
}

func (p *Project) lockFile() string { return ospath.Join(p.Folder, lockName) }

// Resolve finds the project's packages. It fetches those that the cache lacks, says so on log, and adds new ones to the
// lock file. With a nil log it runs no git and writes nothing.
func (p *Project) Resolve(ctx context.Context, log io.Writer) error {
	if p.home == nil || len(p.home.dependencies) == 0 {
		return nil
	}
	r, err := newResolver(ctx, p.home, log)
	if err != nil {
		return err
	}
	if err := r.visit(p.home); err != nil {
		return err
	}
	isNew := func(asked request) bool { return r.locked[asked].commit == "" }
	if slices.ContainsFunc(r.used.sorted(), isNew) {
		if err := r.saveLock(); err != nil {
			return err
		}
	}
	p.Packages = r.order
	slices.Reverse(p.Packages)
	p.Warnings = append(p.Warnings, r.warnings()...)
	return nil
}

func (r *resolver) saveLock() error {
	if r.used.String() == r.locked.String() {
		return nil
	}
	return r.used.write(r.app.lockFile())
}

// warnings returns those of the packages' project files, and those about their archives.
func (r *resolver) warnings() (list []string) {
	for _, p := range r.order {
		list = append(list, p.Warnings...)
	}
	return append(list, rivalArchives(append([]*Project{r.app}, r.order...))...)
}

// moduleNamed returns the file that an import of one name finds among the project's own, or "".
func (p *Project) moduleNamed(name string) string {
	for _, folder := range p.moduleFolders() {
		for _, path := range []string{ospath.Join(folder, name+".vp"), ospath.Join(folder, name, "__init__.vp")} {
			if isFile(path) {
				return path
			}
		}
	}
	return ""
}

func (p *Project) moduleFolders() []string { return append([]string{p.SourceDir}, p.Includes...) }

// visit adds the packages that a project asks for, and theirs.
func (r *resolver) visit(asker *Project) error {
	for _, d := range asker.dependencies {
		from, folder, err := r.locate(asker, d)
		if err != nil {
			return err
		}
		if r.closesCycle(from, folder) {
			return d.at.errorf("packages cannot depend on each other in a cycle: %s", from.chain())
		}
		earlier := r.found[d.name]
		if earlier != nil && !isSameFolder(earlier.Folder, folder) {
			return twoVersions(earlier.origin, from)
		}
		if earlier != nil {
			continue
		}
		p, err := r.open(from, folder)
		if err != nil {
			return err
		}
		r.found[d.name] = p
		if err := r.visit(p); err != nil {
			return err
		}
		r.order = append(r.order, p)
	}
	return nil
}

func twoVersions(first, second origin) error {
	advice := ""
	if first.git != "" && second.git != "" {
		advice = "\nIf both follow one branch, run `viper update " + first.name + "`"
	}
	return second.at.errorf("a program can have only one version of the package %s, and two are asked for:\n    %s\n    %s%s",
		first.name, first, second, advice)
}

// closesCycle reports whether a package is one of those that asked for it, or another version of one.
func (r *resolver) closesCycle(from origin, folder string) bool {
	for p := from.asker; p != nil; p = p.origin.asker {
		hasItsName := p.Name == from.name && (p.IsPackage || p.IsLibrary) // a program may be named after its library
		if hasItsName || isSameFolder(p.Folder, folder) {
			return true
		}
	}
	return false
}

// chain says who asked for a package, from the application on.
func (o origin) chain() string {
	names := []string{o.name}
	for p := o.asker; p != nil; p = p.origin.asker {
		names = append(names, p.Name)
	}
	slices.Reverse(names)
	return strings.Join(names, " -> ")
}

// String says who asked for a package, where, and for which version.
func (o origin) String() string {
	version := o.dependency.String()
	if o.git != "" {
		version += ", commit " + fetch.Short(o.commit)
	}
	return fmt.Sprintf("%s: %s (%s)", o.chain(), version, o.at.position())
}

// locate returns the folder that has a dependency's files.
func (r *resolver) locate(asker *Project, d dependency) (from origin, folder string, err error) {
	from = asker.origin
	from.asker, from.dependency = asker, d
	if d.git != "" {
		return r.locateCommit(from)
	}
	folder, from.place = asker.resolve(d.path), from.follow(d.path)
	switch {
	case from.top != "" && !liesIn(from.top, folder):
		err = d.at.errorf("the package %s was fetched, so it cannot depend on %s, which is outside its repository: it needs a \"git\" dependency", asker.Name, d.path)
	case !isFolder(folder):
		err = d.at.errorf("there is no folder %s for the package %s (%s)", folder, d.name, from.chain())
	}
	return from, folder, err
}

// open reads a package, which must go by the name that it is asked for.
func (r *resolver) open(from origin, folder string) (*Project, error) {
	p, err := readPackage(folder, from.name)
	if err != nil {
		return nil, fmt.Errorf("%w\n    in the package %s", err, from)
	}
	if p.Name != from.name {
		return nil, from.at.errorf("the package at %s is named %s, not %s", from.dependency, p.Name, from.name)
	}
	if i := slices.IndexFunc(r.order, func(other *Project) bool { return isSameFolder(other.Folder, folder) }); i >= 0 {
		return nil, from.at.errorf("one package is asked for by two names:\n    %s\n    %s", r.order[i].origin, from)
	}
	p.IsPackage, p.origin = true, from
	if err := p.vet(); err != nil {
		return nil, fmt.Errorf("%w\n    in the package %s", err, from)
	}
	return p, nil
}

// readPackage reads the project in a folder. It has the given name unless its project file has another.
func readPackage(folder, name string) (*Project, error) {
	manifest := manifestIn(folder)
	if manifest == "" {
		p := inFolder(folder)
		p.Name = name
		if p.moduleNamed(name) == "" {
			return nil, fmt.Errorf("a package needs a project.vpj, a project.json or a %s.vp, and this has none", name)
		}
		return p, nil
	}
	p, err := read(manifest)
	if err != nil {
		return nil, err
	}
	if stated, ok := p.keys["name"]; !ok || stated.isNull() {
		p.Name = name
	}
	return p, nil
}
