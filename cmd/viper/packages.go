package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/viper/viper/internal/fetch"
	"github.com/viper/viper/internal/project"
)

type addCommand struct {
	Package string `arg:"" name:"path-or-url" predictor:"folder" help:"The package's folder, or the URL of its git repository."`
	Rev     string `placeholder:"REVISION" help:"Fetch this branch, tag or commit. It implies --git."`
	Git     bool   `help:"Take a folder for a git repository, and fetch a commit of it."`
}

func (*addCommand) Help() string {
	return `Writes the package into the project file, under its own name. A folder is used as it is, even if it is a git repository. A commit that is fetched stays, in project.lock, until 'viper update'.

Examples:

    viper add ../wire
    viper add https://example.com/wire.git --rev v1.2
    viper add --git ../wire`
}

func (c *addCommand) Run(s *session) error {
	manager, err := project.Manage(s.ctx, os.Stderr)
	if err != nil {
		return err
	}
	if c.Git {
		c.Rev = cmp.Or(c.Rev, fetch.DefaultRevision)
	}
	name, err := manager.Add(c.Package, c.Rev)
	if err != nil {
		return err
	}
	fmt.Printf("Added %[1]s. Use it with `import %[1]s`.\n", name)
	return nil
}

type removeCommand struct {
	Names []string `arg:"" name:"name" sep:"none" help:"The packages to remove."`
}

func (*removeCommand) Help() string {
	return `Example:

    viper remove wire`
}

func (c *removeCommand) Run(s *session) error {
	manager, err := project.Manage(s.ctx, os.Stderr)
	if err != nil {
		return err
	}
	if err := manager.Remove(c.Names); err != nil {
		return err
	}
	fmt.Printf("Removed %s.\n", strings.Join(c.Names, ", "))
	return nil
}

type updateCommand struct {
	Names []string `arg:"" optional:"" name:"name" sep:"none" help:"The packages to update. The default is all."`
}

func (*updateCommand) Help() string {
	return `Moves each git package to the commit that its "rev" now means, and writes project.lock.

Examples:

    viper update
    viper update wire`
}

func (c *updateCommand) Run(s *session) error {
	manager, err := project.Manage(s.ctx, os.Stderr)
	if err != nil {
		return err
	}
	moves, err := manager.Update(c.Names)
	if err != nil {
		return err
	}
	fmt.Println(cmp.Or(strings.Join(moves, "\n"), "Nothing has changed. To move a package to another tag or branch, `viper add` it again with --rev."))
	return nil
}
