package driver

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/project"
)

// ReadAs adds to a request's flags what a project and its packages say about the program's meaning.
// It is for a command that builds nothing, and so takes only the C flags that say how to read headers.
func (r *Request) ReadAs(ctx context.Context, p *project.Project) error {
	return r.addMeaning(ctx, p, p.Settings.HeaderFlags())
}

// BuildAs is ReadAs with all that it takes to make the request's output.
func (r *Request) BuildAs(ctx context.Context, p *project.Project) error {
	if err := r.addMeaning(ctx, p, p.Settings.CFlags); err != nil {
		return err
	}
	r.Debug = r.Debug || p.Settings.Debug
	if r.Release {
		r.Opt = cmp.Or(r.Opt, p.Settings.Opt)
	}
	if !r.Emit.IsText() {
		r.addCSources(p)
	}
	if r.Emit.Links() {
		return r.addLinking(ctx, p)
	}
	return nil
}

func (r *Request) addMeaning(ctx context.Context, p *project.Project, cflags []string) error {
	r.Includes, r.Fallback, r.Packages = slices.Concat(r.Includes, p.Includes), p.Fallback, p.Graph()
	r.CPU, r.CodeModel = cmp.Or(r.CPU, p.Settings.CPU), cmp.Or(r.CodeModel, p.Settings.CodeModel)
	r.Features = slices.Concat(p.Settings.Features, r.Features)
	for _, each := range p.All() {
		r.Pthread = r.Pthread || each.Settings.Pthread
	}
	given, err := r.Macros()
	if err != nil {
		return err
	}
	defines, err := p.Defines(given)
	if err != nil {
		return err
	}
	r.Defines = slices.Concat(defines, r.Defines)
	if r.Target == "" {
		if r.Target, err = p.Target(); err != nil {
			return err
		}
	}
	system, err := r.pkgConfig(ctx, p, "--cflags")
	if err != nil {
		return err
	}
	r.CFlags = slices.Concat(cflags, r.CFlags, slices.Concat(system...))
	for i, flags := range system[1:] { // so that no header of the application's hides one of these from its package
		used := &r.Packages.Others[i]
		used.Headers = slices.Concat(used.Headers, project.ValuesOf(flags, "-I"))
	}
	return r.checkMacrosAgree()
}

// checkMacrosAgree refuses a C flag that contradicts a define. It would reach C files alone, and a header would then
// mean one thing to them and another to Viper.
func (r *Request) checkMacrosAgree() error {
	defines, err := r.Macros()
	if err != nil {
		return err
	}
	contradicts := func(flag, name string) error {
		return fmt.Errorf(`the C flag %s contradicts the define %s=%s, so C and Viper would disagree: set it in "defines", or with -D, alone`, flag, name, defines[name])
	}
	for _, definition := range project.ValuesOf(r.CFlags, "-D") {
		name, value := project.SplitDefinition(definition)
		if defined, isDefined := defines[name]; isDefined && defined != value {
			return contradicts("-D"+definition, name)
		}
	}
	for _, name := range project.ValuesOf(r.CFlags, "-U") {
		if _, isDefined := defines[name]; isDefined {
			return contradicts("-U"+name, name)
		}
	}
	return nil
}

// addCSources links a file once, even if the command line names it too.
func (r *Request) addCSources(p *project.Project) {
	r.Files, r.PackageFlags = slices.Clip(r.Files), map[string][]string{}
	isLinked := map[string]bool{}
	for _, path := range r.Files {
		isLinked[ospath.Real(path)] = true
	}
	for _, each := range p.All() {
		for _, path := range each.Settings.CSources {
			if !isLinked[ospath.Real(path)] {
				r.Files = append(r.Files, path)
			}
			isLinked[ospath.Real(path)] = true
		}
	}
	for _, each := range p.Packages {
		r.PackageFlags[each.Name] = each.Settings.CFlags
	}
}

// addLinking names the libraries of a project before those of the packages that it uses, as a static link needs.
func (r *Request) addLinking(ctx context.Context, p *project.Project) error {
	r.LdFlags = slices.Concat(p.Settings.LdFlags, r.LdFlags)
	r.Libraries, r.LibraryDirs = slices.Concat(r.Libraries, p.Settings.Libraries), slices.Clip(r.LibraryDirs)
	for _, each := range p.Packages {
		r.Libraries = append(r.Libraries, each.Settings.Libraries...)
		r.addLinkerFlags(each.Settings.LdFlags)
	}
	system, err := r.pkgConfig(ctx, p, "--libs")
	if err != nil {
		return err
	}
	r.addLinkerFlags(slices.Concat(system...))
	t, err := r.Machine()
	if err == nil && r.LinkerScript == "" {
		r.LinkerScript, err = p.LinkerScript(t.Triple)
	}
	return err
}

// flagsByFile returns the flags that each C file and shim has of its own, so that it finds its project's headers first.
func (r *Request) flagsByFile(shims []string) map[string][]string {
	if len(r.Packages.Others) == 0 {
		return nil
	}
	var common []string
	for _, p := range r.Packages.Others {
		if p.Store != "" { // __FILE__ and debug information name a fetched file as Viper does
			common = []string{"-ffile-prefix-map=" + p.Store + string(filepath.Separator) + "="}
		}
	}
	flags := map[string][]string{}
	for _, path := range r.Files {
		name, folders := r.Packages.HeaderSearch(path, r.Includes)
		flags[path] = slices.Concat(common, includeFlags(folders), r.PackageFlags[name])
	}
	for _, shim := range shims {
		folders := r.Packages.HeaderFolders(cimport.ShimPackage(shim), r.Includes)
		flags[shim] = slices.Concat(common, includeFlags(folders))
	}
	return flags
}

func includeFlags(folders []string) []string {
	flags := make([]string, len(folders))
	for i, folder := range folders {
		flags[i] = "-I" + folder
	}
	return flags
}
