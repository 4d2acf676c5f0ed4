package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"viper": main, "faulty-viper": faultyMain})
}

type positioned struct{}

func (positioned) Position() string { return "main.vp:3:5" }
func (positioned) Error() string    { return "lost the plot" }

// faultyMain is a compiler with a fault in a stage.
func faultyMain() {
	_, err := driver.Guard(context.Background(), func() (int, error) { panic(positioned{}) })
	os.Exit(report(err))
}

func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	goCache, err := exec.Command("go", "env", "GOCACHE").Output() // without it, a script would build Go's library again
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("VIPER_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("VIPER_VERIFY", "1")
			env.Setenv("VIPER_UNIT_SIZE", os.Getenv("VIPER_UNIT_SIZE"))
			env.Setenv("EXAMPLES", examples)
			env.Setenv("GDB_PRINTERS", filepath.Join(examples, "..", "editors", "gdb", "viper.py"))
			env.Setenv("PORTED", filepath.Join(examples, "..", "tests", "ported"))
			env.Setenv("BINDINGS", filepath.Join(examples, "..", "cmd", "viper", "testdata", "bindings"))
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("WINEPREFIX", cmp.Or(os.Getenv("WINEPREFIX"), filepath.Join(os.Getenv("HOME"), ".wine"))) // a new one takes seconds
			env.Setenv("ZIG_GLOBAL_CACHE_DIR", cmp.Or(os.Getenv("ZIG_GLOBAL_CACHE_DIR"), filepath.Join(os.Getenv("HOME"), ".cache", "zig")))
			return nil
		},
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Condition: func(condition string) (bool, error) { return have(t, condition) },
	})
}

// exits runs a command that must end with a given status: exits 101 viper run main.vp.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, status := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// have is the condition [have:PROGRAM], [have:HEADER.h], or [have:llvm] for any clang that will do.
// Under CI it must hold.
func have(t *testing.T, condition string) (bool, error) {
	program, ok := strings.CutPrefix(condition, "have:")
	if !ok {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	_, err := exec.LookPath(program)
	switch {
	case filepath.Ext(program) == ".h":
		_, err = cimport.Import(cimport.Request{Header: program})
	case program == "llvm":
		var c *cache.Cache
		if c, err = cache.At(t.TempDir()); err == nil {
			_, err = toolchain.Find(t.Context(), c, target.Host(), toolchain.Choice{Backend: toolchain.LLVM})
		}
	}
	if err != nil && testenv.CI() {
		return false, fmt.Errorf("CI must run every test: %w", err)
	}
	return err == nil, nil
}
