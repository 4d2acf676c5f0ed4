package main

import (
	"context"
	"errors"
	"os"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/source"
)

type checkCommand struct {
	JSON bool `name:"json" help:"Print the diagnostics on stdout, as one JSON array."`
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
	return `Checks every function that is not generic, called or not. It needs no main, and a C compiler only for C headers.

Examples:

    viper check main.vp
    viper check --safe myproject
    viper check --json --target wasm32-wasi myproject`
}

func (c *checkCommand) Run(s *session) error {
	if c.Safe && c.Unchecked {
		return errors.New("--unchecked is unsafe, so it cannot go with --safe")
	}
	_, result, err := c.check(s, c.Code, c.audit)
	if _, fault := errors.AsType[*driver.Fault](err); err != nil && (!c.JSON || fault || errors.Is(err, context.Canceled)) {
		return err
	}
	if err != nil { // a tool that reads JSON wants a missing file in that form too
		result = &frontend.Result{Files: &source.Set{}, Diagnostics: &diag.List{}}
		result.Diagnostics.Errorf("input", source.Span{}, "%v", err)
	}
	if !c.JSON {
		return s.driver.Report(result.Files, result.Diagnostics)
	}
	if err := diag.RenderJSON(os.Stdout, result.Files, result.Diagnostics); err != nil {
		return err
	}
	if result.Diagnostics.HasErrors() {
		return driver.ErrReported
	}
	return nil
}
