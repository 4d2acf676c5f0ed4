package main

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/depfile"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
)

type buildCommand struct {
	Output  string      `short:"o" placeholder:"OUT" predictor:"file" help:"Write this file, or stdout for '-'. The default is named after the program."`
	Emit    driver.Emit `enum:"exe,obj,lib,shared,llvm,c,asm,ir" default:"exe" placeholder:"KIND" help:"What to make: exe (the default), obj, lib, shared, llvm, c, asm or ir."`
	Depfile string      `placeholder:"FILE" predictor:"file" help:"List every file that was read, for Make or Ninja."`
	linked
}

func (*buildCommand) Help() string {
	return `Examples:

    viper build --release server.vp -o server
    viper build main.vp helper.c -L vendor -l z
    viper build geometry.vp --emit shared
    viper build main.vp --emit llvm -o -
    viper build main.vp --target aarch64-linux-gnu --emit obj`
}

func (c *buildCommand) Run(s *session) error {
	found, r, err := c.open(s, c.Emit)
	if err != nil {
		return err
	}
	root := found.Root
	if c.Emit == driver.EmitExecutable {
		root = found.Program
	}
	if r.Root, err = root(); err != nil {
		return err
	}
	t, err := r.Machine()
	if err != nil {
		return err
	}
	output := c.outputPath(found, t)
	if r.Emit == driver.Emit(toolchain.Shared) {
		r.Name = filepath.Base(output)
	}
	artifact, err := c.build(s, r)
	if err != nil {
		return err
	}
	inputs := slices.Concat(artifact.Inputs, found.Inputs())
	for _, path := range []string{output, c.Depfile} {
		if err := refuseInput(path, inputs); err != nil {
			return err
		}
	}
	data, err := os.ReadFile(artifact.Path)
	if err != nil {
		return err
	}
	// The depfile goes first: were it to fail afterwards, Make would take the output to be up to date.
	if err := c.writeDepfile(output, inputs, artifact.Incomplete); err != nil {
		return err
	}
	if err := writeImportLibrary(artifact, output, t); err != nil {
		return err
	}
	if c.Emit.Links() {
		return writeOutput(output, data, 0o777)
	}
	return writeOutput(output, data, 0o666)
}

// writeImportLibrary puts a DLL's beside it.
func writeImportLibrary(artifact *driver.Artifact, dll string, t *target.Target) error {
	if artifact.ImportLibrary == "" || dll == standardStream {
		return nil
	}
	path := ospath.Join(ospath.Dir(dll), toolchain.ImportLibraryName(filepath.Base(dll), t))
	if err := refuseInput(path, artifact.Inputs); err != nil {
		return err
	}
	data, err := os.ReadFile(artifact.ImportLibrary)
	if err != nil {
		return err
	}
	return writeOutput(path, data, 0o666)
}

// outputPath is by default in the working folder for a file, and in its own folder for a project.
func (c *buildCommand) outputPath(p *project.Project, t *target.Target) string {
	if c.Output != "" {
		return c.Output
	}
	name := p.Name + c.Emit.Suffix(t)
	kind := toolchain.Kind(c.Emit)
	isUnixArchive := kind == toolchain.Library && t.Env != "msvc"
	isUnixShared := kind == toolchain.Shared && t.OS != "windows"
	if isUnixArchive || isUnixShared {
		name = "lib" + name
	}
	return ospath.Join(p.Folder, name)
}

// writeDepfile names the files below the working folder relative to it, so that a tree can be moved.
func (c *buildCommand) writeDepfile(output string, inputs []string, incomplete bool) error {
	if c.Depfile == "" {
		return nil
	}
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	names := make([]string, len(inputs))
	for i, path := range inputs {
		names[i] = path
		if relative, ok := ospath.Below(folder, path); ok {
			names[i] = relative
		}
	}
	if incomplete {
		names = append(names, depfile.Unknown)
	}
	rules, err := depfile.Format(output, names)
	if err != nil {
		return err
	}
	return writeOutput(c.Depfile, rules, 0o666)
}
