package doc

import (
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
)

func TestLibraryHasDocstrings(t *testing.T) {
	files := &source.Set{}
	reported := map[source.Span]bool{}
	for _, module := range New(files, nil).Groups[0].Modules {
		for e := range module.All() {
			if e.Kind == Method && isSpecialName(e.Name) { // an operator means what it does for any type
				continue
			}
			for _, form := range e.Forms {
				if form.Doc == "" && !reported[form.Declared] {
					reported[form.Declared] = true
					at := files.Position(form.Declared.Start)
					t.Errorf("%s:%d: %s %s has no docstring", at.File.Name, at.Line, e.Kind, e.FullName())
				}
			}
		}
	}
}

func TestCompilersNamesAreDescribed(t *testing.T) {
	diagnostics := &diag.List{}
	provided := newScope(nil, nil, parseProvided(&source.Set{}, diagnostics).File.Body)
	for _, d := range diagnostics.Items {
		t.Errorf("builtins.vpi: %s", d.Message)
	}
	for _, builtin := range resolve.Builtins() {
		isIntrinsic := builtin.Kind == resolve.Function && isPrivateName(builtin.Name)
		if provided.sites[builtin.Name] == nil && !isIntrinsic {
			t.Errorf("builtins.vpi lacks %s", builtin.Name)
		}
		delete(provided.sites, builtin.Name)
	}
	for name := range provided.sites {
		t.Errorf("builtins.vpi has %s, which the compiler does not define", name)
	}
}
