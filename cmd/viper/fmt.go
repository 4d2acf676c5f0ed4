package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/viper/viper/internal/atomicfile"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/format"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/syntax"
)

type fmtCommand struct {
	Paths []string `arg:"" optional:"" name:"path" sep:"none" predictor:"source" help:"Files and folders. With none, or '-', format stdin to stdout."`
	Check bool     `help:"Change nothing: list the files that would change, and fail if there are any."`
}

func (*fmtCommand) Help() string {
	return `A file with syntax errors is reported and left alone.

Examples:

    viper fmt .
    viper fmt --check src tests
    viper fmt < draft.vp`
}

func (c *fmtCommand) Run(s *session) error {
	if len(c.Paths) == 0 {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("name the files or folders to format, as in `viper fmt .`")
		}
		c.Paths = []string{standardStream}
	}
	// One bad file does not stop the others.
	status := 0
	for _, path := range c.Paths {
		files, err := project.Sources(path)
		status = max(status, report(err))
		for _, file := range files {
			if status = max(status, report(c.format(s, file))); status == interrupted {
				return exitStatus(status)
			}
		}
	}
	return exitStatus(status)
}

func (c *fmtCommand) format(s *session, path string) error {
	name := path
	if path == standardStream {
		name = "<stdin>"
	}
	before, err := driver.Guard(s.ctx, func() ([]byte, error) { return readSource(path) })
	if err != nil {
		return err
	}
	after, err := driver.Guard(s.ctx, func() ([]byte, error) {
		text, files, diagnostics := format.Source(name, string(before))
		if text == nil && diagnostics.HasErrors() {
			return nil, s.driver.Report(files, diagnostics)
		}
		return text, nil
	})
	changed := !bytes.Equal(before, after)
	switch {
	case err != nil:
		return err
	case c.Check && changed:
		fmt.Println(name)
		return driver.ErrReported
	case !c.Check && path == standardStream:
		return writeOutput(path, after, 0)
	case changed:
		return atomicfile.Rewrite(path, after)
	}
	return nil
}

// readSource reads just enough of a huge file for the parser to refuse it, even after a byte order mark.
func readSource(path string) ([]byte, error) {
	f := os.Stdin
	if path != standardStream {
		var err error
		if f, err = os.Open(path); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		defer func() { _ = f.Close() }() // it was only read
	}
	return io.ReadAll(io.LimitReader(f, syntax.MaxFileSize+4))
}
