package cpython

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

// patience only ends a test that hangs.
const patience = 5 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

// build compiles a program with --leaks, and under CI with the sanitizers too.
func build(t *testing.T, root string) string {
	t.Helper()
	if testenv.CI() {
		return buildWith(t, root, toolchain.C, driver.SanitizeMemory)
	}
	return buildWith(t, root, toolchain.C, "")
}

func buildWith(t *testing.T, root string, backend toolchain.Backend, sanitizer driver.Sanitizer) string {
	t.Helper()
	store, err := cache.At(t.TempDir())
	must(t, err)
	r := &driver.Request{Root: root, Emit: driver.EmitExecutable}
	r.Leaks, r.Backend, r.Sanitize = true, backend, sanitizer
	d := &driver.Driver{Cache: store, Stderr: t.Output(), Verify: true}
	artifact, err := d.Build(t.Context(), r)
	must(t, err)
	return artifact.Path
}

// command runs in a folder of its own.
func command(t *testing.T, stdin, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(stdin)
	cmd.Env = append(cmd.Environ(), "ASAN_OPTIONS=detect_leaks=0")
	return cmd
}

// python prepares to run a script, which may be a Viper program that is also Python.
func python(t *testing.T, stdin, script string, args ...string) *exec.Cmd {
	t.Helper()
	// -I keeps a test's own folder from hiding a module of Python's.
	start := []string{"-I", "-X", "utf8", absolute(t, "_programs/prelude.py"), absolute(t, script)}
	return command(t, stdin, testenv.Need(t, "python3"), append(start, args...)...)
}

// output returns what a command printed, which must succeed and must print something.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("%s: %v, after printing:\n%s", cmd, err, out[max(0, len(out)-500):])
	}
	return string(out)
}

// requireSame reports the first few lines that differ.
func requireSame(t *testing.T, viper, cpython string) {
	t.Helper()
	got, want := strings.Split(viper, "\n"), strings.Split(cpython, "\n")
	shown := 0
	for i := 0; i < min(len(got), len(want)) && shown < 5; i++ {
		if got[i] != want[i] {
			shown++
			t.Errorf("line %d:\n  Viper: %s\nCPython: %s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("Viper gives %d lines, and CPython %d", len(got), len(want))
	}
}
