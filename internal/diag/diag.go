// Package diag holds diagnostics as data, and renders them.
package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
)

// Severity says whether a diagnostic stops the build.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
	Remark // an explanation that was asked for
)

// Diagnostic is one error, warning or remark.
type Diagnostic struct {
	Severity Severity
	Code     string // the kind of fault, such as "syntax" or "type"
	Span     source.Span
	Message  string
	Notes    []Note
	Fix      *Fix   // one edit to offer: a suggestion, or else a copy of the only mend
	Mends    []*Fix // the edits of a fix that has just one reading, to be applied together
}

// Note explains a diagnostic. Its span may be zero.
type Note struct {
	Span    source.Span
	Message string
}

// Fix is an edit that would remove a diagnostic.
type Fix struct {
	Message     string
	Span        source.Span
	Replacement string
}

// Note adds an explanation.
func (d *Diagnostic) Note(span source.Span, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, Note{span, fmt.Sprintf(format, args...)})
	return d
}

// Hint adds an explanation that has no position.
func (d *Diagnostic) Hint(format string, args ...any) *Diagnostic {
	return d.Note(source.Span{}, format, args...)
}

// Replace suggests replacing the text of span. A person must agree to it, unlike a Mend.
func (d *Diagnostic) Replace(span source.Span, replacement, message string) *Diagnostic {
	d.Fix = &Fix{message, span, replacement}
	return d
}

// Mend adds an edit to the fix that has just one reading, which `viper check --fix` applies without asking.
// The span may be empty, to insert, and may lie in any of the user's files. Write a line end as "\n".
func (d *Diagnostic) Mend(span source.Span, replacement, message string) *Diagnostic {
	suggestion := d.Suggestion()
	d.Mends = append(d.Mends, &Fix{message, span, replacement})

	// A reader that knows only Fix, as older users of the JSON do, gets a whole mend or none of it.
	d.Fix = suggestion
	if suggestion == nil && len(d.Mends) == 1 {
		d.Fix = &Fix{message, span, replacement}
	}
	return d
}

// Suggestion returns the fix that needs a person's judgement, or nil.
func (d *Diagnostic) Suggestion() *Fix {
	isCopyOfMend := d.Fix != nil && len(d.Mends) == 1 && *d.Fix == *d.Mends[0]
	if isCopyOfMend {
		return nil
	}
	return d.Fix
}

// MendSummary says in one line what the mends do.
func (d *Diagnostic) MendSummary() string {
	var messages []string
	for _, mend := range d.Mends {
		if mend.Message != "" && !slices.Contains(messages, mend.Message) {
			messages = append(messages, mend.Message)
		}
	}
	return strings.Join(messages, "; ")
}

// List collects the diagnostics of a compilation.
type List struct{ Items []*Diagnostic }

// Errorf adds an error.
func (l *List) Errorf(code string, span source.Span, format string, args ...any) *Diagnostic {
	d := &Diagnostic{Code: code, Span: span, Message: fmt.Sprintf(format, args...)}
	l.Items = append(l.Items, d)
	return d
}

// Warnf adds a warning.
func (l *List) Warnf(code string, span source.Span, format string, args ...any) *Diagnostic {
	d := l.Errorf(code, span, format, args...)
	d.Severity = Warning
	return d
}

// HasErrors reports whether any diagnostic is an error.
func (l *List) HasErrors() bool {
	for _, d := range l.Items {
		if d.Severity == Error {
			return true
		}
	}
	return false
}
