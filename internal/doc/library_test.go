package doc

import (
	"flag"
	"testing"

	"github.com/viper/viper/internal/source"
)

var listUndocumented = flag.Bool("undocumented", false, "list the public names of the library that have no docstring")

func TestLibraryHasDocstrings(t *testing.T) {
	if !*listUndocumented {
		t.Skip("give -undocumented")
	}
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
