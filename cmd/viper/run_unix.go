//go:build unix

package main

import (
	"os/exec"
	"syscall"
)

// become replaces this process with the program, so that signals and the exit status are the program's own and the
// compiler's memory is freed. It returns only if that fails, which starting the program as a child then reports.
func become(cmd *exec.Cmd) { _ = syscall.Exec(cmd.Path, cmd.Args, cmd.Environ()) }
