package tests

import (
	"testing"

	"github.com/viper/viper/internal/toolchain"
)

// Each of these programs takes in so much of the library that building it in every way would take minutes, so it is
// built once. For the rest: go test ./tests -run Programs -programs library/_system -sanitize.
func TestSystemModules(t *testing.T) {
	t.Parallel()
	roots, err := findCases("library/_system")
	must(t, err)
	h := newHarness(t)
	for _, root := range roots {
		c, err := loadCase(root)
		must(t, err)
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := c.request
			r.Leaks, r.Backend = true, toolchain.LLVM
			c.requireOutcome(t, h.native(t, c, &r, h.compileCase(t, c, &r, false)))
		})
	}
}
