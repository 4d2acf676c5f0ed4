package parallel_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/viper/viper/internal/parallel"
)

func TestEachItemIsDoneOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, size := range []int{0, 1, 1000} {
		counts, items := make([]int, size), make([]int, size)
		for i := range items {
			items[i] = i
		}
		parallel.Each(items, func(i int) { counts[i]++ })
		if !slices.Equal(counts, slices.Repeat([]int{1}, size)) {
			t.Errorf("the items were done %v times", counts)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	defer func() {
		if got := recover(); got != "failed" {
			t.Errorf("the caller recovered %v", got)
		}
	}()
	parallel.Each(make([]int, 100), func(int) { panic("failed") })
}
