//go:build unix

package toolchain

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes cancelling a compiler end the assembler and linker that it started, too.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
