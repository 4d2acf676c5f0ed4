// Package testenv finds the outside programs that tests need.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// CI reports whether every test must run.
func CI() bool { return os.Getenv("CI") != "" }

// Need returns the path of a program. Without it the test is skipped, or fails when CI is set.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not installed")
	}
	return path
}

// Missing skips a test for want of something on this machine, or fails it when CI is set.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if CI() {
		t.Fatalf("%s, and CI must run every test", reason)
	}
	t.Skipf("skipped: %s", reason)
}
