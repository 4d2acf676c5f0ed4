package toughness

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzCheck holds any text to this: no fault, only positioned diagnostics, and valid IR if there are no errors.
// The fuzzer's changes to bytes seldom get past the parser, so a seed other than 0 changes the tree as well.
func FuzzCheck(f *testing.F) {
	seeds, err := os.ReadFile("testdata/_seeds.vp")
	must(f, err)
	c, work := newCompiler(f), f.TempDir()
	root := filepath.Join(work, "main.vp")
	for seed := range strings.SplitSeq(string(seeds), "\n\n# ---\n") {
		f.Add(seed+"\n", uint64(0))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		if strings.Contains(text, "cimport") || strings.Contains(text, "from .") {
			t.Skip("it could name any file on the machine")
		}
		if seed != 0 {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 1 + random.IntN(3) {
				text = mutate(random, text)
			}
		}
		result, err := c.accept(t.Context(), root, text, false)
		if result != nil && err == nil {
			err = c.emit(t.Context(), result, work)
		}
		if err != nil {
			t.Log("\n" + text)
			must(t, err)
		}
	})
}
