package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/toolchain"
)

type testCommand struct {
	Filter  string        `short:"k" placeholder:"TEXT" help:"Run only the tests whose name contains TEXT."`
	Verbose bool          `short:"v" help:"Show the output of the tests that pass, too."`
	Timeout time.Duration `default:"10m" help:"Fail a test that takes longer than this; 0 is no limit."`
	Cover   bool          `help:"Report which of the project's lines the tests ran, and write lcov.info."`
	LCOV    string        `name:"lcov" placeholder:"FILE" predictor:"file" help:"Write lcov's report to FILE instead. It implies --cover."`
	linked

	coverage *coverage // nil unless it is asked for
}

func (*testCommand) Help() string {
	return `Each test runs in a process of its own, so a panic fails that test alone. In a project, tests are found in the source folder and in tests/. Finding none is a failure.

Examples:

    viper test
    viper test parser.vp -k numbers --leaks
    viper test --cover`
}

// tally counts tests, and the files whose tests could not be built.
type tally struct{ passed, failed, broken int }

func (c *testCommand) Run(s *session) error {
	found, r, err := c.open(s, driver.EmitExecutable)
	if err != nil {
		return err
	}
	files, err := found.TestFiles()
	if err != nil {
		return err
	}
	askForTests(found, r)
	launcher, err := s.launcher(r)
	if err != nil {
		return err
	}
	r.Cover = c.Cover || c.LCOV != ""
	if r.Cover {
		if c.coverage, err = newCoverage(s, found, cmp.Or(c.LCOV, defaultLCOV)); err != nil {
			return err
		}
		defer c.coverage.close()
	}
	var count tally
	for _, r.Root = range files {
		if err := c.runFile(s, r, launcher, &count); errors.Is(err, driver.ErrReported) {
			count.broken++
			fmt.Printf("%s ... FAILED to build\n", r.Root)
		} else if err != nil {
			return err
		}
	}
	switch {
	case count == tally{} && c.Filter != "":
		return fmt.Errorf("no test in %s has %q in its name", c.File, c.Filter)
	case count == tally{}:
		return fmt.Errorf("no tests were found in %s: a test is a function whose name starts with test_", c.File)
	}
	fmt.Printf("%d passed, %d failed\n", count.passed, count.failed+count.broken)
	if r.Cover {
		if err := c.coverage.report(s, r); err != nil {
			return err
		}
	}
	if count.failed+count.broken > 0 {
		return driver.ErrReported
	}
	return nil
}

// askForTests makes a request build tests, which can import the project's modules.
func askForTests(found *project.Project, r *driver.Request) {
	r.Tests = true
	if found.SourceDir != "" {
		r.Includes = append([]string{found.SourceDir}, r.Includes...)
	}
}

func (c *testCommand) runFile(s *session, r *driver.Request, launcher *toolchain.Launcher, count *tally) error {
	artifact, err := c.buildToRun(s, r)
	if err != nil {
		return err
	}
	if r.Cover {
		c.coverage.AddBuild(artifact.Coverage)
	}
	for i, name := range artifact.Tests {
		if !strings.Contains(name, c.Filter) {
			continue
		}
		fmt.Printf("%s: %s ... ", r.Root, name) // first, so that one sees which test hangs
		var output string
		var err error
		run := func(settings ...string) { output, err = c.runOne(s.ctx, launcher, artifact.Path, i, settings) }
		if !r.Cover {
			run()
		} else if lost := c.coverage.record(artifact.Coverage, run); lost != nil {
			fmt.Println("stopped")
			return fmt.Errorf("cannot record coverage: %w", lost)
		}
		switch {
		case s.ctx.Err() != nil:
			fmt.Println("interrupted")
			return s.ctx.Err()
		case err != nil:
			count.failed++
			fmt.Printf("FAILED (%v)\n", err)
		default:
			count.passed++
			fmt.Println("ok")
		}
		if err != nil || c.Verbose {
			for line := range strings.Lines(output) {
				fmt.Println("    " + strings.TrimSuffix(line, "\n"))
			}
		}
	}
	return nil
}

// runOne runs a test, with some more settings in its environment.
func (c *testCommand) runOne(ctx context.Context, launcher *toolchain.Launcher, program string, index int, settings []string) (string, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	var output tail
	cmd := launcher.Command(ctx, program, strconv.Itoa(index))
	cmd.Env = append(cmd.Env, settings...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, toolchain.OutputGrace
	err := cmd.Run()
	switch {
	case toolchain.Succeeded(err):
		err = nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("still running after %v", c.Timeout)
	}
	return string(output), err
}

// tail keeps the end of what is written to it, so that a test that prints for ever does not fill the memory.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const kept = 1 << 20
	if *t = append(*t, data...); len(*t) > 2*kept {
		*t = append([]byte("(earlier output is left out)\n"), (*t)[len(*t)-kept:]...)
	}
	return len(data), nil
}
