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
			if report := checkFor(t, store, name, machine.Triple); report != "" {
				t.Errorf("%s for %s:\n%s", name, machine.Triple, report)
			}
		}
	}
}

// The programs for Windows are run only with MinGW, which gives the library other functions than Microsoft's C does.
func TestWindowsProgramsCheckForMSVC(t *testing.T) {
	store, err := cache.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"system", "network"} {
		if report := checkFor(t, store, "../windows/_programs/"+name, "x86_64-windows-msvc"); report != "" {
			t.Errorf("%s:\n%s", name, report)
		}
	}
}

// checkFor returns what check says of a program in tests/library, for a target.
func checkFor(t *testing.T, store *cache.Cache, name, triple string) string {
	t.Helper()
	r := driver.Request{Root: "../tests/library/" + name + ".vp"}
	r.Target = triple
	options, err := r.Options(frontend.Check)
	if err != nil {
		t.Fatal(err)
	}
	result, err := (&driver.Driver{Cache: store}).Compile(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	if err := diag.Render(&report, result.Files, result.Diagnostics, false); err != nil {
		t.Fatal(err)
	}
	return report.String()
}
