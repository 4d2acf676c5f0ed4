//go:build ignore

// Call 1,024 stored closures of four kinds, over and over.
package main

import (
	"fmt"
	"os"
	"strconv"
)

var seed uint64 = 42

func rnd() uint64 {
	seed = seed*6364136223846793005 + 1442695040888963407
	return seed >> 33
}

func makeStep(choice, k uint64) func(uint64) uint64 {
	switch choice {
	case 0:
		return func(x uint64) uint64 { return x + k }
	case 1:
		return func(x uint64) uint64 { return x ^ k }
	case 2:
		return func(x uint64) uint64 { return x*3 + k }
	}
	var calls uint64
	return func(x uint64) uint64 {
		calls++
		return x + calls
	}
}

func main() {
	if len(os.Args) != 2 {
		os.Exit(2)
	}
	n, _ := strconv.Atoi(os.Args[1])
	var steps []func(uint64) uint64
	for range 1024 {
		choice := rnd() % 4
		steps = append(steps, makeStep(choice, rnd()))
	}
	var value uint64
	for range n {
		for _, step := range steps {
			value = step(value)
		}
	}
	fmt.Println("closure", value)
}
