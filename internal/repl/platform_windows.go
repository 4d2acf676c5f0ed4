package repl

import (
	"os"
	"time"

	"golang.org/x/sys/windows"
)

func access(path string, _ int64) error {
	_, err := os.Stat(path)
	return err
}

// terminalHasInput reports whether there is something to read within a time.
func terminalHasInput(within time.Duration) bool {
	time.Sleep(within)
	var events uint32
	err := windows.GetNumberOfConsoleInputEvents(windows.Stdin, &events)
	return err == nil && events > 1 // one is the release of Enter
}
