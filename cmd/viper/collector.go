package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// Nearly all that a compiler allocates stays in use until it exits, so collecting early only costs time.
const (
	firstCollection = 380 << 20
	laterGrowth     = 80 // percent
)

// tuneCollector holds back the garbage collector until the heap is large, and from then on keeps the heap tight.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	// The first collection frees this object. A limit that stayed would make a larger program collect without pause.
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, laterGrowth)
}
