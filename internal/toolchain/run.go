package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Failure is an outside program that did not succeed.
type Failure struct {
	Program string
	Output  string // all that it printed
	Cause   error
}

func (f *Failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s failed (%v)\n%s", filepath.Base(f.Program), f.Cause, f.Output))
}

// OutputGrace is how long a program's output is still read after it has ended. A process that it started, such as a
// compiler cache's server, may hold the output open for ever.
const OutputGrace = 2 * time.Second

// Succeeded says whether a command that gave this error ended with status 0.
func Succeeded(err error) bool {
	return err == nil || errors.Is(err, exec.ErrWaitDelay)
}

// run runs a command in dir, with its temporary files in work, and returns what it printed.
func run(ctx context.Context, dir, work string, command ...string) (string, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	// The linker's messages are read, so they must be in English. Apple's tools date their output unless told not to.
	cmd.Env = append(cmd.Environ(), "LC_ALL=C", "ZERO_AR_DATE=1")
	if work != "" {
		cmd.Env = append(cmd.Env, "TMPDIR="+work)
	}
	cmd.WaitDelay = OutputGrace
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	err := runWithChildren(cmd)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case !Succeeded(err):
		return "", &Failure{command[0], output.String(), err}
	}
	return output.String(), nil
}
