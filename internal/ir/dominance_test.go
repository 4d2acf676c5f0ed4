package ir

import (
	"math/rand/v2"
	"testing"
)

func reachedWithout(successors [][]int32, removed int32) []bool {
	seen := make([]bool, len(successors))
	var visit func(int32)
	visit = func(node int32) {
		if node != removed && !seen[node] {
			seen[node] = true
			for _, next := range successors[node] {
				visit(next)
			}
		}
	}
	visit(0)
	return seen
}

func TestDominanceMatchesItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		n := 2 + random.Int32N(20)
		successors := make([][]int32, n)
		edge := func(from, to int32) { successors[from] = append(successors[from], to) }
		for range random.Int32N(n) {
			edge(random.Int32N(n), 1+random.Int32N(n-1))
		}
		for node := int32(1); node < n; node++ {
			edge(max(node-1-random.Int32N(3), 0), node)
		}
		tree := NewDominance(successors)
		for a := range n {
			for b, reached := range reachedWithout(successors, a) {
				if tree.Dominates(a, int32(b)) == reached {
					t.Fatalf("in %v, whether %d dominates %d is not %v", successors, a, b, reached)
				}
			}
		}
	}
}
