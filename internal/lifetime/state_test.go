package lifetime

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// The trie shares nodes, changes some in place and skips parts of a join. A plain map does none of that.
func TestStatesAgreeWithMaps(t *testing.T) {
	type model map[int32][]int64
	type kept struct {
		state
		model
	}
	target := newRoot(frame, nil)
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		trie := &states{}
		trie.reset(512)
		all := []kept{{0, model{}}}
		for range 60 {
			from := all[random.IntN(len(all))]
			next := kept{from.state, maps.Clone(from.model)}
			if random.IntN(3) > 0 {
				for range 1 + random.IntN(4) {
					id, offset := 37*random.Int32N(13), random.Int64N(maxRefs)
					next.state = trie.set(next.state, &cell{id: id}, []ref{{region: target, offset: offset}})
					next.model[id] = []int64{offset}
				}
			} else {
				var joined merger
				trie.add(&joined, next.state)
				for range 3 {
					other := all[random.IntN(len(all))]
					trie.add(&joined, other.state)
					for id, offsets := range other.model {
						next.model[id] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(next.model[id], offsets))))
					}
				}
				next.state = joined.all
			}
			trie.freeze()
			all = append(all, next)
		}
		for i, k := range all {
			for id := int32(0); id < 512; id += 37 {
				refs, touched := trie.get(k.state, &cell{id: id})
				var got []int64
				for _, r := range refs {
					got = append(got, r.offset)
				}
				if slices.Sort(got); !slices.Equal(got, k.model[id]) || touched != (got != nil) {
					t.Fatalf("seed %d, state %d, cell %d: holds %v, want %v", seed, i, id, got, k.model[id])
				}
			}
		}
	}
}
