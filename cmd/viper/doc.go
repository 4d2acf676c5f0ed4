package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/doc"
	"github.com/viper/viper/internal/doc/pages"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/source"
)

type docCommand struct {
	Output string `short:"o" placeholder:"FOLDER" predictor:"folder" help:"Write the pages there. The default is doc, in the project's folder."`
	File   string `arg:"" optional:"" name:"file-or-name" predictor:"source" help:"A .vp file or a project's folder, or a name to print. The default is the project around this folder."`
	Name   string `arg:"" optional:"" help:"A name to print, from that file or project."`
	driver.Source
}

func (*docCommand) Help() string {
	return `The pages cover the project, its packages and the standard library. They need no server.

Examples:

    viper doc
    viper doc packet.vp -o site
    viper doc json.loads
    viper doc packet.vp Header.parse`
}

// documented is a project, or only the library, with its documentation.
type documented struct {
	*doc.Index
	project     *project.Project // nil for the library alone
	layouts     doc.Layouts
	files       *source.Set
	diagnostics *diag.List
}

func (c *docCommand) Run(s *session) error {
	switch {
	case c.Name != "" && c.Output != "":
		return errors.New("-o is for pages, and a name is printed: give one or the other")
	case c.Output == standardStream:
		return errors.New("the pages are many files, so -o needs a folder")
	case c.Name != "":
		d, err := c.read(s, c.File)
		if err != nil {
			return err
		}
		return d.print(c.Name)
	case c.File == "" || c.Output != "" || isWrittenAsPath(c.File):
		return c.writePages(s)
	}
	d, err := c.readAround(s)
	if err != nil {
		return err
	}
	if d.meansFolder(c.File) {
		return c.writePages(s)
	}
	return d.print(c.File)
}

// isWrittenAsPath reports whether an argument can be no name.
func isWrittenAsPath(argument string) bool {
	isProjectFile := slices.Contains([]string{".vpj", ".json"}, filepath.Ext(argument)) && ospath.Exists(argument)
	return isProjectFile || filepath.Ext(argument) == ".vp" || strings.ContainsAny(argument, `/\`) || strings.HasPrefix(argument, ".")
}

// isProject reports whether a folder has a project file or a main.vp.
func isProject(path string) bool {
	p, err := project.Open(path)
	if err != nil {
		return true // the project file has a mistake, which is worth reporting
	}
	hasOwnManifest := p.Manifest != "" && ospath.Dir(p.Manifest) == ospath.Clean(path)
	return hasOwnManifest || ospath.Exists(ospath.Join(path, "main.vp"))
}

// meansFolder reports whether a word stands for a folder here. A module of the user's comes first, then a project's
// folder, then any other name, and last any other folder.
func (d *documented) meansFolder(word string) bool {
	if info, err := os.Stat(word); err != nil || !info.IsDir() {
		return false
	}
	found := d.Matches(word)
	isUsersModule := len(found) == 1 && found[0].Kind == doc.Module && found[0].Group.Origin != doc.Library
	return !isUsersModule && (found == nil || isProject(word))
}

// readAround reads the project around the working folder. One that cannot be read does not keep the library from anyone.
func (c *docCommand) readAround(s *session) (*documented, error) {
	folder, err := project.Around(".")
	if err == nil {
		var d *documented
		if d, err = c.read(s, folder); err == nil {
			return d, nil
		}
	}
	if _, isFault := errors.AsType[*driver.Fault](err); isFault || s.ctx.Err() != nil {
		return nil, err
	}
	fmt.Fprintf(os.Stderr, "viper: warning: the project here is left out: %v\n", err)
	return c.read(s, "")
}

// read documents the project at a path, or for "" only the library.
func (c *docCommand) read(s *session, path string) (*documented, error) {
	d := &documented{files: &source.Set{}, diagnostics: &diag.List{}}
	if path == "" {
		d.Index = doc.New(d.files, nil)
		return d, nil
	}
	found, r, err := (&program{File: path, Source: c.Source}).open(s)
	if err != nil {
		return nil, err
	}
	o, err := r.Options(frontend.Check)
	if err != nil {
		return nil, err
	}
	if found.SourceDir != "" {
		o.Includes = slices.Insert(o.Includes, 0, found.SourceDir)
	}
	o.RootOnly = true
	d.project = found
	d.layouts.Target = o.Target
	d.layouts.Check = func(root string) (*frontend.Result, error) {
		o.Root = root
		return s.driver.Compile(s.ctx, o)
	}
	d.Index, err = driver.Guard(s.ctx, func() (*doc.Index, error) {
		loader := load.New(d.files, d.diagnostics, o.Includes, nil)
		loader.Fallback, loader.Packages = o.Fallback, o.Packages
		groups, err := doc.Read(found, loader)
		if err != nil {
			return nil, err
		}
		return doc.New(d.files, loader, groups...), nil
	})
	return d, err
}

func (d *documented) print(name string) error {
	e, err := d.Find(name)
	isAffected := err != nil || e.Group.Origin != doc.Library
	if isAffected && d.diagnostics.HasErrors() {
		fmt.Fprintln(os.Stderr, "viper: warning: names may be missing because of syntax errors, which `viper check` shows")
	}
	if err != nil {
		return err
	}
	layout, err := d.layouts.Of(cmp.Or(e.SameAs, e))
	if err != nil {
		return err
	}
	d.warn()
	return writeOutput(standardStream, []byte(d.Text(e, layout)), 0)
}

func (d *documented) warn() {
	for _, warning := range d.layouts.Warnings {
		fmt.Fprintln(os.Stderr, "viper: warning:", warning)
	}
}

func (c *docCommand) writePages(s *session) error {
	path, err := c.pathForPages()
	if err != nil {
		return err
	}
	d, err := c.read(s, path)
	if err != nil {
		return err
	}
	if d.diagnostics.HasErrors() {
		d.diagnostics.Sort(d.files)
		return s.driver.Report(d.files, d.diagnostics)
	}
	if d.project != nil && d.Groups[0].Modules == nil {
		return fmt.Errorf("%s has no public module to document", path)
	}
	files, err := pages.Render(d.Index, &d.layouts)
	if err != nil {
		return err
	}
	d.warn()
	folder := c.Output
	if folder == "" {
		folder = ospath.Join(cmp.Or(d.project.Folder, "."), "doc")
	}
	if err := pages.Write(s.ctx, folder, files); err != nil {
		return err
	}
	fmt.Println("wrote", doc.Printable(ospath.Join(folder, pages.Home)))
	return nil
}

// pathForPages returns the file or the project to document, or "" for only the library.
func (c *docCommand) pathForPages() (string, error) {
	if c.File != "" {
		return c.File, nil
	}
	folder, err := project.Around(".")
	if err == nil && folder == "" && c.Output == "" {
		err = errors.New("there is no project here: name a file or a folder, or write the standard library's pages with `viper doc -o FOLDER`")
	}
	return folder, err
}
