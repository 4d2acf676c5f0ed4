package tests

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

// patience only ends a test that hangs.
const patience = 2 * time.Minute

// harness compiles in this process. Its cache holds translated headers, never programs.
type harness struct {
	cache      *cache.Cache
	toolchains sync.Map // by target and choice of compiler
	launchers  sync.Map // by target
}

func newHarness(t *testing.T) *harness {
	c, err := cache.At(t.TempDir())
	must(t, err)
	return &harness{cache: c}
}

func (h *harness) driver(t *testing.T) *driver.Driver {
	return &driver.Driver{Cache: h.cache, Stderr: t.Output(), Verify: true, UnitSize: *unitSize}
}

func must(t *testing.T, err error) {
	t.Helper()
	if fault, ok := errors.AsType[*driver.Fault](err); ok {
		t.Fatalf("%v\n%s", fault, fault.Stack)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (h *harness) compile(t *testing.T, r *driver.Request, goal frontend.Goal, open bool) *frontend.Result {
	t.Helper()
	o, err := r.Options(goal)
	must(t, err)
	o.KeepOpen = open
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	result, err := h.driver(t).Compile(ctx, o)
	must(t, err)
	return result
}

func (h *harness) toolchain(t *testing.T, r *driver.Request) *toolchain.Toolchain {
	t.Helper()
	choice, err := r.Compiler(r.Backend)
	must(t, err)
	find, _ := h.toolchains.LoadOrStore(fmt.Sprint(r.Target, choice), sync.OnceValues(func() (*toolchain.Toolchain, error) {
		return h.driver(t).Toolchain(context.WithoutCancel(t.Context()), r)
	}))
	tools, err := find.(func() (*toolchain.Toolchain, error))()
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	return tools
}

func (h *harness) launcher(t *testing.T, machine *target.Target) *toolchain.Launcher {
	t.Helper()
	find, _ := h.launchers.LoadOrStore(machine, sync.OnceValues(func() (*toolchain.Launcher, error) {
		return toolchain.FindLauncher(context.Background(), machine, nil)
	}))
	launcher, err := find.(func() (*toolchain.Launcher, error))()
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	return launcher
}

// native builds a compiled program, and runs it in a folder of its own that holds a copy of the case's files.
func (h *harness) native(t *testing.T, c *testCase, r *driver.Request, result *frontend.Result) outcome {
	t.Helper()
	tools := h.toolchain(t, r)
	launcher := h.launcher(t, tools.Target)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	work := t.TempDir()
	product, err := h.driver(t).Translate(ctx, r, result, tools, work)
	must(t, err)

	folder := filepath.Join(work, "run")
	must(t, os.Mkdir(folder, 0o700))
	if c.folder != "" {
		must(t, os.CopyFS(folder, os.DirFS(c.folder)))
	}
	var stdout, stderr strings.Builder
	cmd := launcher.Command(ctx, product.Path, c.args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = folder, strings.NewReader(c.stdin), &stdout, &stderr
	// Leaks are for --leaks to find, and running out of memory for the program to report.
	cmd.Env = append(cmd.Environ(), "TMPDIR="+folder, "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1")
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || !cmd.ProcessState.Exited()) {
		t.Fatalf("%v\nstdout:\n%.2000s\nstderr:\n%.2000s", err, &stdout, &stderr)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// interpret runs an open program, and skips the test if that needs C that the interpreter lacks.
func interpret(t *testing.T, result *frontend.Result, args []string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	got, err := driver.Guard(ctx, func() (outcome, error) {
		var stdout, stderr strings.Builder
		status, err := comptime.Run(result.Program, &stdout, &stderr, args...)
		return outcome{stdout.String(), stderr.String(), status}, err
	})
	if stopped, ok := errors.AsType[*comptime.Error](err); ok && stopped.Foreign {
		t.Skip(stopped.Message)
	}
	must(t, err)
	return got
}
