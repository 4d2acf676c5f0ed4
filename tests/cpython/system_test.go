package cpython

import (
	"os/exec"
	"testing"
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
			requireSame(t, output(t, inZone(command(t, "", build(t, root), *seed, *rounds))), want)
		})
	}
}
