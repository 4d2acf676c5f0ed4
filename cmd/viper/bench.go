package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/timing"
	"github.com/viper/viper/internal/toolchain"
)

type benchCommand struct {
	Filter    string        `short:"k" placeholder:"TEXT" help:"Run only the benchmarks whose name contains TEXT."`
	Time      time.Duration `default:"1s" help:"Spend about this long on the samples of each benchmark."`
	Timeout   time.Duration `default:"1m" help:"Fail a benchmark that takes this much longer than twice --time; 0 is no limit."`
	JSON      bool          `name:"json" help:"Print the results as one JSON array."`
	NoRelease bool          `help:"Time a debug build."`
	linked
}

func (*benchCommand) Help() string {
	return `Each benchmark runs in a process of its own, from a build with --release. It shows the median time of a call, and how far the samples lie from that. In a project, benchmarks are found in the source folder and in tests/, bench/ and benches/. Finding none is a failure.

Examples:

    viper bench
    viper bench parser.vp -k numbers --time 5s
    viper bench --json > before.json`
}

// benchResult is what became of a benchmark, or with no name of a file that does not build.
type benchResult struct {
	File string `json:"file"`
	Name string `json:"name,omitempty"`
	*timing.Summary
	Error  string `json:"error,omitempty"`
	Stderr string `json:"stderr,omitempty"` // if it failed
}

func (c *benchCommand) Run(s *session) error {
	switch {
	case c.Time <= 0 || c.Timeout < 0:
		return errors.New("--time must be positive, and --timeout cannot be negative")
	case c.NoRelease && (c.Release || c.Opt != ""):
		return errors.New("--no-release cannot go with --release or --opt")
	}
	c.Release = !c.NoRelease
	results, err := c.runAll(s)
	switch {
	case err != nil:
		return err
	case len(results) == 0 && c.Filter != "":
		return fmt.Errorf("no benchmark in %s has %q in its name", c.File, c.Filter)
	case len(results) == 0:
		return fmt.Errorf("no benchmarks were found in %s: a benchmark is a function whose name starts with bench_", c.File)
	}
	failures := 0
	for _, result := range results {
		if result.Error != "" {
			failures++
		}
	}
	c.say("%d measured, %d failed\n", len(results)-failures, failures)
	if c.JSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(results)
	}
	if err == nil && failures > 0 {
		return driver.ErrReported
	}
	return err
}

// say prints for people, and so not with --json.
func (c *benchCommand) say(format string, args ...any) {
	if !c.JSON {
		fmt.Printf(format, args...)
	}
}

func (c *benchCommand) runAll(s *session) ([]benchResult, error) {
	found, r, err := c.open(s, driver.EmitExecutable)
	if err != nil {
		return nil, err
	}
	files, err := found.BenchFiles()
	if err != nil {
		return nil, err
	}
	askForTests(found, r)
	r.Benchmarks = true
	launcher, err := s.launcher(r)
	if err != nil {
		return nil, err
	}
	var results []benchResult
	for _, r.Root = range files {
		more, err := c.runFile(s, r, launcher)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}

func (c *benchCommand) runFile(s *session, r *driver.Request, launcher *toolchain.Launcher) ([]benchResult, error) {
	artifact, err := c.buildToRun(s, r)
	if errors.Is(err, driver.ErrReported) {
		c.say("%s ... FAILED to build\n", r.Root)
		return []benchResult{{File: r.Root, Error: "it does not build"}}, nil
	} else if err != nil {
		return nil, err
	}
	work, err := s.driver.Cache.Work()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(work) }() // the cache removes what is left
	var results []benchResult
	for i, name := range artifact.Tests {
		if !strings.Contains(name, c.Filter) {
			continue
		}
		c.say("%s: %s ... ", r.Root, name) // first, so that one sees which one hangs
		summary, stderr, err := c.measure(s.ctx, launcher, artifact.Path, i, work)
		result := benchResult{File: r.Root, Name: name, Summary: summary}
		switch {
		case s.ctx.Err() != nil:
			c.say("interrupted\n")
			return nil, s.ctx.Err()
		case err != nil:
			result.Error, result.Stderr = err.Error(), stderr
			c.say("FAILED (%v)\n", err)
			for line := range strings.Lines(stderr) {
				c.say("    %s\n", strings.TrimSuffix(line, "\n"))
			}
		default:
			c.say("%v\n", summary)
		}
		results = append(results, result)
	}
	return results, nil
}

// measure runs one benchmark as std/_bench.vp expects. Its stdout is the null device, so that no reader slows it down.
func (c *benchCommand) measure(ctx context.Context, launcher *toolchain.Launcher, program string, index int, work string) (*timing.Summary, string, error) {
	limit := 2*c.Time + c.Timeout
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	var stderr tail
	reportPath := filepath.Join(work, strconv.Itoa(index))
	cmd := launcher.Command(ctx, program, strconv.Itoa(index), strconv.FormatInt(c.Time.Nanoseconds(), 10), reportPath)
	cmd.Stderr, cmd.WaitDelay = &stderr, toolchain.OutputGrace
	err := cmd.Run()
	if !toolchain.Succeeded(err) {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("still running after %v; see --timeout", limit)
		}
		return nil, string(stderr), err
	}
	report, err := os.ReadFile(reportPath)
	if err != nil {
		return nil, string(stderr), errors.New("it exited before it was measured")
	}
	summary, err := timing.Parse(string(report))
	return summary, string(stderr), err
}
