// Package format prints Viper source in its one style, which is close to Black's at 120 columns.
//
// It works on tokens, so that none can be lost. The tree says what each token is for (roles.go), the tokens are
// gathered into lines (lines.go), and a line that is too long is split at its brackets and operators (split.go).
package format

import (
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

const (
	maxWidth    = 120
	indentWidth = 4
	// A comma that one pass adds is an order to the next, so passes repeat until one changes nothing.
	maxPasses = 4
)

// Source formats a file. The result is nil if the diagnostics hold an error.
// A byte order mark is kept, and every line ends as the first one does.
func Source(name, text string) ([]byte, *source.Set, *diag.List) {
	files, diagnostics := &source.Set{}, &diag.List{}
	original := syntax.Parse(files.Add(name, text), diagnostics)
	if diagnostics.HasErrors() {
		return nil, files, diagnostics
	}
	tree := original
	for range maxPasses {
		formatted := render(tree)
		if formatted == tree.Source.Text {
			break
		}
		var faults diag.List
		tree = syntax.Parse(new(source.Set).Add(name, formatted), &faults)
		at, differs := difference(original, tree)
		switch {
		case faults.HasErrors(): // new spaces or parentheses have passed a limit
			diagnostics.Errorf("format", at, "this file cannot be formatted: in the result, %s", faults.Items[0].Message)
			return nil, files, diagnostics
		case differs:
			diagnostics.Errorf("format", at, "this code cannot be formatted without changing its meaning")
			return nil, files, diagnostics
		}
	}
	mark := text[:len(text)-len(original.Source.Text)]
	return append([]byte(mark), tree.Source.Text...), files, diagnostics
}

// render formats a tree that has no errors.
func render(tree *syntax.File) string {
	d := newDocument(tree)
	d.assignRoles(tree)
	lines := d.lines()
	spaceLines(lines)
	p := printer{document: d}
	p.out.Grow(len(d.text))
	for i := range lines {
		p.line(&lines[i])
	}
	if end := strings.IndexAny(d.text, "\r\n"); end >= 0 && strings.HasPrefix(d.text[end:], "\r\n") {
		return strings.ReplaceAll(p.out.String(), "\n", "\r\n")
	}
	return p.out.String()
}
