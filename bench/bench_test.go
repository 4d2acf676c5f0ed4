package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

// Nothing is timed here. This keeps the measured programs in step with the language.
func TestProgramsCompile(t *testing.T) {
	paths := []string{filepath.Join("tools", "hello.vp"), filepath.Join("generator", "hand.vp")}
	for _, w := range slices.Concat(objectGroup.workloads, everydayGroup.workloads, formGroup.workloads, simdGroup.workloads) {
		paths = append(paths, filepath.Join(w.name, "main.vp"))
	}
	app := &application{folder: t.TempDir(), modules: 2}
	if err := app.write(); err != nil {
		t.Fatal(err)
	}
	if err := app.writeFiles(map[string]string{"family.vp": newFamily(20).source()}); err != nil {
		t.Fatal(err)
	}
	paths = append(paths, app.path("main.vp"), app.path("family.vp"))
	for _, path := range paths {
		result := frontend.Compile(frontend.Options{Root: path, Target: target.Host(), Goal: frontend.Executable, Release: true})
		if result.Program == nil {
			t.Errorf("%s has errors: run viper check on it", path)
		} else if err := ir.Verify(result.Program); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestEditChangesOneLine(t *testing.T) {
	app := &application{modules: 4, seed: 1}
	edited := app.moduleFiles(2, true)
	for name, text := range app.moduleFiles(2, false) {
		after := strings.Split(edited[name], "\n")
		changed := 0
		for i, line := range strings.Split(text, "\n") {
			if line != after[i] {
				changed++
			}
		}
		if changed != 1 {
			t.Errorf("the edit changes %d lines of %s", changed, name)
		}
	}
}
