//go:build !unix

package driver

import "time"

// stampOf gives no stamp, so every input is read.
func stampOf(string) (stamp string, changed time.Time) { return "", time.Time{} }
