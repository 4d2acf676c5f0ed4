package lsp

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/source"
)

// workspace finds the program that a file belongs to, and compiles it again only when something that it read changes.
type workspace struct {
	driver  *driver.Driver
	options frontend.Options // from the command line
	scratch string           // a folder of the server's own
	editor  editor           // set once, before any document is open

	setups *setups

	mutex    sync.Mutex
	programs map[string]*program // by root
}

func newWorkspace(d *driver.Driver, flags driver.Source) (*workspace, error) {
	options, err := (&driver.Request{Source: flags}).Options(frontend.Check)
	if err != nil {
		return nil, err
	}
	options.Includes = slices.Clone(options.Includes)
	for i, folder := range options.Includes {
		options.Includes[i] = ospath.Abs(folder)
	}
	scratch, err := d.Cache.Work()
	setups := &setups{flags: flags, byFolder: map[string]*setup{}}
	return &workspace{driver: d, options: options, setups: setups, scratch: scratch, programs: map[string]*program{}}, err
}

func (w *workspace) close() { _ = os.RemoveAll(w.scratch) } // the cache trims what is left

// programOf returns the project's program if that imports a file, since it has the instances of the file's generics;
// and otherwise the program that starts from the file. Only with names does it record what they mean.
func (w *workspace) programOf(ctx context.Context, path string, open snapshot, names bool) (*program, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	p, _ := projectOf(path) // the publisher of diagnostics reports a bad project file
	includes := slices.Concat(w.options.Includes, p.Includes)
	if root, err := p.Root(); err == nil && root != path {
		known := w.programs[root]
		whole, err := w.program(ctx, root, includes, open, names && (known == nil || known.files[path] != nil))
		if err == nil && whole.files[path] != nil {
			return w.program(ctx, root, includes, open, names)
		}
	}
	return w.program(ctx, path, append(sourceFolder(p, path), includes...), open, names)
}

// glance checks only the names and types of one file, which takes a time that does not grow with the project. It
// misses what needs the whole program: dangling references, and the instances that other files ask of its generics.
func (w *workspace) glance(ctx context.Context, path string, open snapshot, names bool) (*program, error) {
	p, _ := projectOf(path)
	o := w.options
	o.Root, o.Includes, o.RootOnly = path, slices.Concat(sourceFolder(p, path), o.Includes, p.Includes), true
	return w.compile(ctx, o, open, names)
}

// sourceFolder lets a test, or a module in a package, import the project's other modules.
func sourceFolder(p *project.Project, path string) []string {
	if filepath.Dir(path) == p.SourceDir {
		return nil
	}
	return []string{p.SourceDir}
}

func (w *workspace) program(ctx context.Context, root string, includes []string, open snapshot, names bool) (*program, error) {
	if p := w.programs[root]; p != nil && slices.Equal(p.options.Includes, includes) && (p.names != nil || !names) && p.isCurrent(open) {
		return p, nil
	}
	o := w.options
	o.Root, o.Includes = root, includes
	p, err := w.compile(ctx, o, open, names)
	if err == nil {
		w.programs[root] = p
	}
	return p, err
}

// variant compiles a program with other texts, to try something out, and does not remember it.
func (w *workspace) variant(ctx context.Context, p *program, open snapshot) (*program, error) {
	return w.compile(ctx, p.options, open, true)
}

func (w *workspace) compile(ctx context.Context, o frontend.Options, open snapshot, names bool) (*program, error) {
	setup := w.setups.of(o.Root)
	setup.apply(&o)
	p := &program{workspace: w, setup: setup, options: o, open: open, files: map[string]*source.File{}, stamps: map[string]string{}}
	o.Overlay = open.overlay()
	if names {
		p.names = newNames(p)
		o.Observer = p.names
	}
	var err error
	if p.Result, err = w.driver.Compile(ctx, o); err != nil {
		return nil, err
	}
	for _, f := range p.Files.Files {
		if !f.Library && p.files[f.Name] == nil {
			p.files[f.Name] = f
		}
	}
	for _, path := range slices.Concat(p.Inputs, p.Absent) {
		p.stamps[path] = cache.Stamp(path)
	}
	return p, nil
}

// forgetUnused drops the programs that no open document needs, keeping those that say what a project imports.
func (w *workspace) forgetUnused(open snapshot) {
	needed := map[string]bool{}
	for path := range open {
		p, _ := projectOf(path)
		root, _ := p.Root()
		needed[path], needed[root] = true, true
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	maps.DeleteFunc(w.programs, func(root string, _ *program) bool { return !needed[root] })
}

// sourcesNear lists the files that may import one: its project's, and the open ones. Without a project file it stays
// in one folder, which might be the top of a whole disk.
func (w *workspace) sourcesNear(path string, open snapshot) []string {
	list := slices.Collect(maps.Keys(open))
	if p, _ := projectOf(path); p.Manifest != "" {
		for _, folder := range slices.Concat([]string{p.Folder, p.SourceDir}, p.Includes) {
			found, _ := project.Sources(folder) // what cannot be read cannot be imported either
			list = append(list, found...)
		}
	} else {
		entries, _ := os.ReadDir(p.Folder)
		for _, entry := range entries {
			list = append(list, filepath.Join(p.Folder, entry.Name()))
		}
	}
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(path string) bool {
		return open[path] == nil && filepath.Ext(path) != ".vp" || w.isLibrary(path)
	})
}

func readSource(path string, open snapshot) string {
	if d := open[path]; d != nil {
		return d.content
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// libraryPath writes out a file of the embedded library, so that an editor can show it.
func (w *workspace) libraryPath(f *source.File) (string, error) {
	path := filepath.Join(w.scratch, filepath.FromSlash(f.Name))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(f.Text), 0o400)
	}
	if err != nil {
		return "", fmt.Errorf("cannot show %s: %w", f.Name, err)
	}
	return path, nil
}

// isLibrary recognises such a copy, which is no program of its own.
func (w *workspace) isLibrary(path string) bool {
	return strings.HasPrefix(path, filepath.Join(w.scratch, "std")+string(filepath.Separator))
}
