package std_test

import (
	"strings"
	"testing"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/target"
)

// Only the taken arm of a cif is checked, so running the tests here says nothing of the arms for other systems.
func TestLibraryChecksForEveryTarget(t *testing.T) {
	store, err := cache.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, machine := range target.All() {
		for _, name := range []string{"files", "c_library", "containers"} {
			r := driver.Request{Root: "../tests/library/" + name + ".vp"}
			r.Target = machine.Triple
			options, err := r.Options(frontend.Check)
			if err != nil {
				t.Fatal(err)
			}
			result, err := (&driver.Driver{Cache: store}).Compile(t.Context(), options)
			if err != nil {
				t.Fatal(err)
			}
			var report strings.Builder
			if err := diag.Render(&report, result.Files, result.Diagnostics, false); err != nil || report.Len() > 0 {
				t.Errorf("%s for %s: %v\n%s", name, machine.Triple, err, &report)
			}
		}
	}
}
