package cpython

import (
	"os"
	"testing"
)

// One program serves both tests, since it takes longer to build than to run.
func TestRegularExpressions(t *testing.T) {
	t.Parallel()
	program := build(t, "_programs/patterns.vp")

	// CPython makes up patterns, some of them damaged, with texts and templates. Both match, split and replace with each.
	t.Run("random", func(t *testing.T) {
		testScript(t, "_programs/patterns.py", program)
	})

	// CPython has other limits, and would never end some of these searches.
	t.Run("limits", func(t *testing.T) {
		want, err := os.ReadFile("_programs/pattern_limits.out")
		must(t, err)
		if got := output(t, command(t, "", program, "limits")); got != string(want) {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}
