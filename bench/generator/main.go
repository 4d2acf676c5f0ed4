//go:build ignore

// Sum what an iterator picks from a slice, through a second that scales it.
package main

import (
	"fmt"
	"iter"
	"os"
	"strconv"
)

var seed uint64 = 42

func rnd() uint64 {
	seed = seed*6364136223846793005 + 1442695040888963407
	return seed >> 33
}

func changes(samples []uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var previous uint64
		for _, sample := range samples {
			if sample != previous && !yield(sample^previous) {
				return
			}
			previous = sample
		}
	}
}

func scaled(samples []uint64, factor uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for change := range changes(samples) {
			if !yield(change * factor) {
				return
			}
		}
	}
}

func main() {
	if len(os.Args) != 2 {
		os.Exit(2)
	}
	n, _ := strconv.Atoi(os.Args[1])
	var samples []uint64
	for range 1024 {
		samples = append(samples, rnd()%64)
	}

	var total uint64
	for round := range uint64(n) {
		for value := range scaled(samples, round) {
			total = total*31 + value
		}
	}
	fmt.Println("generator", total)
}
