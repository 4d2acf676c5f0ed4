package cpython

import (
	"os/exec"
	"testing"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/toolchain"
)

// The programs for datetime, subprocess, argparse and logging, in a zone whose clocks change.
func TestSystemModules(t *testing.T) {
	t.Parallel()
	inZone := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Env = append(cmd.Env, "TZ=EST5EDT,M3.2.0,M11.1.0")
		return cmd
	}
	for _, name := range []string{"dates", "children", "arguments", "records"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := "_programs/" + name + ".vp"
			want := output(t, inZone(python(t, "", root, *seed, *rounds)))
			requireSame(t, output(t, inZone(command(t, "", buildQuickly(t, root), *seed, *rounds))), want)
		})
	}
}

// buildQuickly checks for leaks, but leaves out the sanitizers, which would take five times as long.
func buildQuickly(t *testing.T, root string) string {
	t.Helper()
	store, err := cache.At(t.TempDir())
	must(t, err)
	r := &driver.Request{Root: root, Emit: driver.EmitExecutable}
	r.Leaks, r.Backend = true, toolchain.LLVM
	artifact, err := (&driver.Driver{Cache: store, Stderr: t.Output()}).Build(t.Context(), r)
	must(t, err)
	return artifact.Path
}
