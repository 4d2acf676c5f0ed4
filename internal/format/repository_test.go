package format

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/viper/viper/internal/project"
)

// Tests about spelling, and those with syntax errors, are left as they were written.
func TestRepositoryIsFormatted(t *testing.T) {
	for _, folder := range []string{"std", "examples", "bench", "tests"} {
		paths, err := project.Sources(filepath.Join("../..", folder))
		if err != nil || len(paths) == 0 {
			t.Fatalf("found %d files in %s: %v", len(paths), folder, err)
		}
		for _, path := range paths {
			text := read(t, path)
			if formatted, _, _ := Source(path, text); formatted != nil && string(formatted) != text && !strings.Contains(filepath.Base(path), "spelling") {
				t.Errorf("run viper fmt on %s", path)
			}
		}
	}
}
