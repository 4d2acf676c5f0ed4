package cpython

import (
	"os/exec"
	"testing"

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
			program := buildWith(t, root, toolchain.LLVM, "") // the sanitizers would take five times as long
			requireSame(t, output(t, inZone(command(t, "", program, *seed, *rounds))), want)
		})
	}
}
