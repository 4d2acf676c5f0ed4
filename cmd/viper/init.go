package main

import (
	"fmt"

	"github.com/viper/viper/internal/project"
)

type initCommand struct {
	Name string `arg:"" predictor:"folder" help:"The project's folder, which may exist; '.' is this one."`
	Lib  bool   `help:"Start a library, which other projects add as a package."`
}

func (*initCommand) Help() string {
	return `Writes a project file, a program or a library, and a test. It overwrites nothing.

Examples:

    viper init hello && cd hello && viper run && viper test
    viper init --lib wire`
}

func (c *initCommand) Run() error {
	create, kind, advice := project.Create, "project", "`viper run` and `viper test`"
	if c.Lib {
		create, kind, advice = project.CreateLibrary, "library", "`viper test`; another project can `viper add` it"
	}
	if err := create(c.Name); err != nil {
		return err
	}
	fmt.Printf("Started a %s in %s. In that folder, try %s.\n", kind, c.Name, advice)
	return nil
}
