package main

import (
	"fmt"

	"github.com/viper/viper/internal/project"
)

type initCommand struct {
	Name string `arg:"" predictor:"folder" help:"The project's folder, which may exist; '.' is this one."`
}

func (*initCommand) Help() string {
	return `Writes a project file, a program and a test. It overwrites nothing.

Example:

    viper init hello && cd hello && viper run && viper test`
}

func (c *initCommand) Run() error {
	if err := project.Create(c.Name); err != nil {
		return err
	}
	fmt.Printf("Started a project in %s. In that folder, try `viper run` and `viper test`.\n", c.Name)
	return nil
}
