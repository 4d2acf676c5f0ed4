//go:build unix

package toolchain

import (
	"os/exec"
	"syscall"
)

// runWithChildren runs a compiler in a process group, so that the assembler and linker that it starts end with it.
//
// The group is killed when the command is cancelled. Since this process may itself be killed outright, the group's
// leader is a shell that waits on a pipe from it, and kills the group if that closes.
func runWithChildren(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	leader := exec.Command("/bin/sh", "-c", "read -r line; kill -s KILL 0")
	leader.SysProcAttr, leader.Env = &syscall.SysProcAttr{Setpgid: true}, []string{}
	if _, err := leader.StdinPipe(); err != nil {
		return err
	}
	if leader.Start() != nil { // a system may have no shell
		return cmd.Run()
	}
	// Only the leader ends afterwards: the group may hold a compiler cache's server.
	defer func() {
		_ = leader.Process.Kill() // the group may have been killed already
		_ = leader.Wait()
	}()
	cmd.SysProcAttr.Pgid = leader.Process.Pid
	cmd.Cancel = func() error { return syscall.Kill(-leader.Process.Pid, syscall.SIGKILL) }
	return cmd.Run()
}
