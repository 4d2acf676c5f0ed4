//go:build unix

package repl

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

func access(path string, mode int64) error { return unix.Access(path, uint32(mode)) }

// terminalHasInput reports whether there is something to read within a time.
func terminalHasInput(within time.Duration) bool {
	var stdin unix.FdSet // macOS cannot poll a terminal
	stdin.Set(unix.Stdin)
	timeout := unix.NsecToTimeval(within.Nanoseconds())
	for {
		ready := stdin
		n, err := unix.Select(unix.Stdin+1, &ready, nil, nil, &timeout)
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
