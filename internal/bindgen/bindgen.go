// Package bindgen writes what C, Go and Python need to call a Viper library.
package bindgen

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Library is what bindings are written for.
type Library struct {
	Name       string // as in libNAME.so
	Target     *target.Target
	Types      []types.Type // laid out; the types that they and the exports mention are included by themselves
	Exports    []frontend.Export
	Classes    []frontend.ExportedClass
	Exceptions []*types.Record // each after its bases
}

// PythonStub stands for a language in Generate, and asks for the .pyi of the Python module.
const PythonStub = "pyi"

// Generate writes bindings in lang, which is "c", "go", "python" or PythonStub. After an error it has written nothing.
func Generate(w io.Writer, lang string, lib Library) error {
	write := map[string]func(*model) (string, error){"c": writeC, "go": writeGo, "python": writePython, PythonStub: writePythonStub}[lang]
	if write == nil {
		return fmt.Errorf("there are no bindings for %q; the languages are c, go and python", lang)
	}
	if lib.Name == "" || strings.ContainsFunc(lib.Name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Errorf("%q cannot be the name of a library", lib.Name)
	}
	m, err := newModel(lib)
	if err != nil {
		return err
	}
	text, err := write(m)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

// printer gathers lines of output.
type printer struct{ strings.Builder }

func (p *printer) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// docLines splits a docstring into lines that are safe in any comment, without their common indentation.
func docLines(doc string) []string {
	doc = strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, strings.TrimSpace(doc))
	if doc == "" {
		return nil
	}
	lines := strings.Split(doc, "\n")
	indent := len(doc)
	for i, line := range lines {
		if lines[i] = strings.TrimRight(line, " "); i > 0 && lines[i] != "" {
			indent = min(indent, len(line)-len(strings.TrimLeft(line, " ")))
		}
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(indent, len(lines[i])):]
	}
	return lines
}
