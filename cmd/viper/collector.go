package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// Much of what a compiler allocates stays in use until it exits, so collecting early only costs time.
const (
	firstCollection = 380 << 20
	// A check ends with the front end, where a build goes on to run C compilers, which need memory too.
	firstCollectionOfCheck = 1 << 30
	laterGrowth            = 60 // percent
)

// tuneCollector holds back the garbage collector until the heap is large, and from then on keeps the heap tight.
func tuneCollector(args []string) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	if len(args) > 0 && args[0] == "check" {
		debug.SetMemoryLimit(firstCollectionOfCheck)
	} else {
		debug.SetMemoryLimit(firstCollection)
	}
	// The first collection frees this object. A limit that stayed would make a larger program collect without pause.
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, laterGrowth)
}
