package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/fix"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
)

type checkCommand struct {
	JSON bool `name:"json" help:"Print the diagnostics on stdout, as one JSON array."`
	Fix  bool `help:"Apply every fix that has just one reading, and report what is left."`
	Diff bool `help:"Change nothing: print those fixes on stdout, as a unified diff."`
	audit
	program
	driver.Code
}

// audit holds the flags that ask more of a check.
type audit struct {
	Safe          bool `help:"Refuse each unsafe operation that is not in a 'with unsafe:' block."`
	ExplainCopies bool `help:"List each hidden copy and tracked variable, with its cause."`
}

func (*checkCommand) Help() string {
	return `Checks every function that is not generic, called or not, and in a project every file, imported or not. It needs no main, and a C compiler only for C headers.

Examples:

    viper check main.vp
    viper check --safe myproject
    viper check --fix myproject
    viper check --json --target wasm32-wasi myproject`
}

func (c *checkCommand) Run(s *session) error {
	if c.Safe && c.Unchecked {
		return errors.New("--unchecked is unsafe, so it cannot go with --safe")
	}
	if c.Diff && c.JSON {
		return errors.New("--diff and --json both print on stdout: use one, as the JSON holds each diagnostic's edits too")
	}
	files, diagnostics, err := c.diagnose(s)
	if _, fault := errors.AsType[*driver.Fault](err); err != nil && (!c.JSON || fault || errors.Is(err, context.Canceled)) {
		return err
	}
	if err != nil { // a tool that reads JSON wants a missing file in that form too
		files, diagnostics = &source.Set{}, &diag.List{}
		diagnostics.Errorf("input", source.Span{}, "%v", err)
	}
	if !c.JSON {
		return s.driver.Report(files, diagnostics)
	}
	if err := diag.RenderJSON(os.Stdout, files, diagnostics); err != nil {
		return err
	}
	if diagnostics.HasErrors() {
		return driver.ErrReported
	}
	return nil
}

func (c *checkCommand) diagnose(s *session) (*source.Set, *diag.List, error) {
	found, r, err := c.open(s)
	if err != nil {
		return nil, nil, err
	}
	roots, err := found.CheckedFiles()
	if err != nil {
		return nil, nil, err
	}
	r.Code = c.Code
	o, err := r.Options(frontend.Check)
	if err != nil {
		return nil, nil, err
	}
	o.Safe, o.ExplainCopies = c.Safe, c.ExplainCopies
	programs := make([]frontend.Options, len(roots))
	for i, root := range roots {
		programs[i] = o
		programs[i].Root = root
		if found.SourceDir != "" && ospath.Dir(root) != ospath.Clean(found.SourceDir) {
			programs[i].Includes = append([]string{found.SourceDir}, o.Includes...)
		}
	}
	check := func(overlay map[string]string) (*source.Set, *diag.List, error) {
		for i := range programs {
			programs[i].Overlay = overlay
		}
		return s.driver.CheckAll(s.ctx, programs)
	}
	switch {
	case c.Diff:
		return showFixes(check)
	case c.Fix:
		return applyFixes(check)
	}
	return check(nil)
}

// showFixes prints a diff. It returns the diagnostics of the files as they are, since those are what the user has.
func showFixes(check fix.Check) (*source.Set, *diag.List, error) {
	result, err := fix.Run(check, fix.Preview)
	if err != nil {
		return nil, nil, err
	}
	_, err = os.Stdout.Write(result.Diff())
	return result.Before.Files, result.Before.Diagnostics, err
}

// applyFixes rewrites the files, and returns the diagnostics that are left.
func applyFixes(check fix.Check) (*source.Set, *diag.List, error) {
	result, err := fix.Run(check, fix.Rewrite)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range result.Changes {
		fmt.Fprintln(os.Stderr, change)
	}
	return result.After.Files, result.After.Diagnostics, nil
}
