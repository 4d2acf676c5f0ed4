package tests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

// outcome is what a program did.
type outcome struct {
	stdout, stderr string
	status         int
}

// judgeDiagnostics lists the ways in which the diagnostics differ from the marks. Beside errors, a warning needs no mark.
func (c *testCase) judgeDiagnostics(files *source.Set, list *diag.List) (problems []string) {
	met := make([]bool, len(c.marks))
	for _, d := range list.Items {
		at, marked := files.Position(d.Span.Start), false
		for i, m := range c.marks {
			if m.kind == d.Severity.String() && at.File != nil && filepath.Clean(at.File.Name) == m.file && at.Line == m.line {
				marked = true
				met[i] = met[i] || strings.Contains(wording(d), m.text)
			}
		}
		if !marked && (d.Severity == diag.Error || !c.expects("error")) {
			problems = append(problems, "unexpected "+rendered(files, d))
		}
	}
	for i, m := range c.marks {
		if m.kind != "panic" && !met[i] {
			problems = append(problems, fmt.Sprintf("%s:%d: no %s here mentions %q", m.file, m.line, m.kind, m.text))
		}
	}
	return problems
}

// wording is all that a diagnostic says, without the quoted source, which holds the mark itself.
func wording(d *diag.Diagnostic) string {
	text := d.Message
	for _, note := range d.Notes {
		text += "\n" + note.Message
	}
	if d.Fix != nil {
		text += "\n" + d.Fix.Message + "\n" + d.Fix.Replacement
	}
	for _, mend := range d.Mends {
		text += "\n" + mend.Message + "\n" + mend.Replacement
	}
	return text
}

func rendered(files *source.Set, items ...*diag.Diagnostic) string {
	var text strings.Builder
	_ = diag.Render(&text, files, &diag.List{Items: items}, false) // to memory
	return text.String()
}

// judgeOutcome lists the ways in which a run differs from what is expected.
func (c *testCase) judgeOutcome(got outcome) (problems []string) {
	if got.status != c.status {
		problems = append(problems, fmt.Sprintf("exit status %d, want %d", got.status, c.status))
	}
	// A program that panics is held to its output only if it has a .out file.
	if got.stdout != c.stdout && (c.stdout != "" || !c.expects("panic")) {
		problems = append(problems, "output (-want +got):\n"+cmp.Diff(strings.Split(c.stdout, "\n"), strings.Split(got.stdout, "\n")))
	}
	pieces := slices.Clone(c.stderr)
	for _, m := range c.marks {
		if m.kind == "panic" {
			pieces = append(pieces, fmt.Sprintf("%s:%d:", filepath.Base(m.file), m.line), m.text)
		}
	}
	for _, piece := range pieces {
		if !strings.Contains(got.stderr, piece) {
			problems = append(problems, fmt.Sprintf("stderr lacks %q", piece))
		}
	}
	if got.stderr != "" && (len(problems) > 0 || len(pieces) == 0) {
		problems = append(problems, "stderr:\n"+got.stderr)
	}
	return problems
}
