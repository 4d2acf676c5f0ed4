//go:build unix

package driver

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf tells one state of a file from any other, without reading it. It has the time of the last change, which,
// unlike the time of modification, no program can set back.
func stampOf(path string) (stamp string, changed time.Time) {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return "", time.Time{}
	}
	return fmt.Sprint(info.Dev, info.Ino, info.Size, info.Mtim.Nano(), info.Ctim.Nano()), time.Unix(info.Ctim.Unix())
}
