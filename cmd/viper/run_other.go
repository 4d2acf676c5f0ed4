//go:build !unix

package main

import "os/exec"

// become returns, since only Unix can replace a process.
func become(*exec.Cmd) {}
