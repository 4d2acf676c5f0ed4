package servers

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/driver"
)

// These programs are slow to build and cannot be interpreted, so here each is built once, and not in every way that
// those of tests/library are.
func TestSocketsSelectorsAndSignals(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sockets", "selectors_and_signals"} {
		t.Run(name, func(t *testing.T) {
			stem := filepath.Join("_programs", name)
			want, err := os.ReadFile(stem + ".out")
			must(t, err)
			r := driver.Request{Root: stem + ".vp"}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			cmd := command(ctx, buildRequest(t, r))
			cmd.Dir = t.TempDir()
			got, err := cmd.CombinedOutput()
			if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
				t.Errorf("%v; -want +got:\n%s", err, diff)
			}

			r.Target = "aarch64-apple-darwin"
			requireSafe(t, r)
		})
	}
}
