package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// pace is how the garbage collector is run. Much of what a compiler allocates stays in use until it exits, so
// collecting early or often only costs time.
type pace struct {
	firstCollection int64 // bytes
	laterGrowth     int   // percent
}

var (
	checkPace = pace{64 << 20, 200}
	// A build holds more, and goes on to run C compilers, which need memory too.
	buildPace = pace{380 << 20, 60}
)

func tuneCollector(args []string) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	chosen := buildPace
	if len(args) > 0 && args[0] == "check" {
		chosen = checkPace
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(chosen.firstCollection)
	// The first collection frees this object. A limit that stayed would make a larger program collect without pause.
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, chosen.laterGrowth)
}
