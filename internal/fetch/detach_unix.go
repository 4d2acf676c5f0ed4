//go:build unix

package fetch

import (
	"os/exec"
	"syscall"
)

// detach leaves a command no terminal to ask questions on, since ssh would open one whatever its streams are.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
