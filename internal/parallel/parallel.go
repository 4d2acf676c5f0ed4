// Package parallel spreads independent work over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls a function for every item, in no order. A panic in one is raised again in the caller, once all have ended.
func Each[T any](items []T, do func(T)) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1); i <= int64(len(items)); i = next.Add(1) {
			do(items[i-1])
		}
	}
	var others sync.WaitGroup
	var cause atomic.Pointer[any]
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		others.Go(func() {
			defer func() {
				if failure := recover(); failure != nil {
					cause.Store(&failure)
				}
			}()
			work()
		})
	}
	defer func() {
		others.Wait()
		if failure := cause.Load(); failure != nil {
			panic(*failure)
		}
	}()
	work()
}
