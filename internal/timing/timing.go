// Package timing summarises the samples of a benchmark.
package timing

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Summary holds times for one call, in nanoseconds.
type Summary struct {
	Median float64 `json:"median_ns"`
	// Deviation is the median distance of a sample from Median, which a few disturbed samples do not move.
	Deviation float64   `json:"deviation_ns"`
	Min       float64   `json:"min_ns"`
	Max       float64   `json:"max_ns"`
	Calls     int64     `json:"calls_per_sample"`
	Samples   []float64 `json:"samples_ns"` // in the order in which they were taken
}

var errDamaged = errors.New("its report of the samples is damaged")

// Parse reads what std/_bench.vp writes: the number of calls in a sample, and then the nanoseconds of each sample.
func Parse(report string) (*Summary, error) {
	var numbers []int64
	for word := range strings.FieldsSeq(report) {
		number, err := strconv.ParseInt(word, 10, 64)
		if err != nil || number <= 0 {
			return nil, errDamaged
		}
		numbers = append(numbers, number)
	}
	if len(numbers) < 2 {
		return nil, errDamaged
	}
	s := &Summary{Calls: numbers[0]}
	for _, elapsed := range numbers[1:] {
		s.Samples = append(s.Samples, float64(elapsed)/float64(s.Calls))
	}
	s.Median, s.Min, s.Max = median(s.Samples), slices.Min(s.Samples), slices.Max(s.Samples)
	distances := make([]float64, len(s.Samples))
	for i, sample := range s.Samples {
		distances[i] = math.Abs(sample - s.Median)
	}
	s.Deviation = median(distances)
	return s, nil
}

func median(numbers []float64) float64 {
	sorted := slices.Sorted(slices.Values(numbers))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (s *Summary) String() string {
	calls := "calls"
	if s.Calls == 1 {
		calls = "call"
	}
	return fmt.Sprintf("%s ± %.1f%% (%s to %s; %d samples of %d %s)",
		duration(s.Median), 100*s.Deviation/s.Median, duration(s.Min), duration(s.Max), len(s.Samples), s.Calls, calls)
}

// duration writes nanoseconds to about three digits, in the unit that suits them.
func duration(time float64) string {
	units := []string{"ns", "µs", "ms", "s"}
	for len(units) > 1 && time >= 999.5 {
		time, units = time/1000, units[1:]
	}
	decimals := 0
	switch {
	case time < 9.995:
		decimals = 2
	case time < 99.95:
		decimals = 1
	}
	return strconv.FormatFloat(time, 'f', decimals, 64) + " " + units[0]
}
