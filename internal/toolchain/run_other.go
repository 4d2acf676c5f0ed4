//go:build !unix

package toolchain

import "os/exec"

// cancelWithChildren has nothing to arrange: Ctrl-C reaches every process of a console.
func cancelWithChildren(*exec.Cmd) {}
