package windows

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

const (
	triple = "x86_64-windows-gnu"
	// patience only ends a test that hangs.
	patience = 3 * time.Minute
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each program is slow to build, so it is built once, with --leaks.
func TestLibrary(t *testing.T) {
	testenv.Need(t, "x86_64-w64-mingw32-gcc")
	testenv.Need(t, "wine")
	machine, err := target.Lookup(triple)
	must(t, err)
	wine, err := toolchain.FindLauncher(t.Context(), machine, nil)
	must(t, err)
	for _, c := range []struct {
		name    string
		backend toolchain.Backend
		args    []string
	}{
		{"system", toolchain.LLVM, []string{"é 日本 🐍"}},
		{"network", toolchain.LLVM, nil},
		{"console", toolchain.C, nil},
		{"header", toolchain.LLVM, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			stem := filepath.Join("_programs", c.name)
			want, err := os.ReadFile(stem + ".out")
			must(t, err)
			program := build(t, stem+".vp", c.backend)
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			cmd := wine.Command(ctx, program, c.args...)
			cmd.Dir = t.TempDir()
			cmd.Env = append(cmd.Env, "LC_ALL=C.UTF-8", "TZ=America/New_York", "viper_word=wärme")
			got, err := cmd.CombinedOutput()
			if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
				t.Errorf("%v; -want +got:\n%s", err, diff)
			}
		})
	}
}

func build(t *testing.T, root string, backend toolchain.Backend) string {
	t.Helper()
	store, err := cache.At(t.TempDir())
	must(t, err)
	r := driver.Request{Root: root}
	r.Target, r.Backend, r.Emit, r.Leaks = triple, backend, driver.EmitExecutable, true
	artifact, err := (&driver.Driver{Cache: store, Stderr: t.Output(), Verify: true}).Build(t.Context(), &r)
	must(t, err)
	return artifact.Path
}
