//go:build !unix && !windows

package toolchain

import "os/exec"

func runWithChildren(cmd *exec.Cmd) error { return cmd.Run() }
