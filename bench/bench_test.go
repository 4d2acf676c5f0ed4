package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

// Nothing is timed here. This keeps the measured programs in step with the language.
func TestProgramsCompile(t *testing.T) {
	paths := []string{filepath.Join("tools", "hello.vp"), filepath.Join("generator", "hand.vp")}
	for _, w := range slices.Concat(workloads, forms) {
		paths = append(paths, filepath.Join(w.name, "main.vp"))
	}
	for _, text := range []string{newFamily(20).source(), languages[0].program(shape{2, true}, 0)} {
		paths = append(paths, filepath.Join(t.TempDir(), "main.vp"))
		if err := os.WriteFile(paths[len(paths)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range paths {
		result := frontend.Compile(frontend.Options{Root: path, Target: target.Host(), Goal: frontend.Executable, Release: true})
		if result.Program == nil {
			t.Errorf("%s has errors: run viper check on it", path)
		} else if err := ir.Verify(result.Program); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
