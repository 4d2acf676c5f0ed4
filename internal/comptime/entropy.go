package comptime

import (
	"math"
	"strings"
)

// The library asks the system for a seed when it fills a dict or a set. Interpreted code must give the same result
// every time, so it is told that there is none, and takes a fixed one. Any other caller is refused as usual.
func init() {
	natives["getauxval"] = withoutEntropy("getauxval", 1, 0)
	natives["getentropy"] = withoutEntropy("getentropy", 2, math.MaxUint64)
	natives["SystemFunction036"] = withoutEntropy("SystemFunction036", 2, 0)
}

// withoutEntropy makes a source of random bytes that gives _tableseed its result for a failure.
func withoutEntropy(name string, arity int, failure uint64) *native {
	return &native{arity, func(t *thread, _ []uint64) uint64 {
		if len(t.frames) == 0 || !strings.HasPrefix(t.frames[len(t.frames)-1].fn.Name, "_tableseed.") {
			failForeign("call the C function '%s'", name)
		}
		return failure
	}}
}
