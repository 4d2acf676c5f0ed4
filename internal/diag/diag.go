// Package diag holds diagnostics as data, and renders them.
package diag

import (
	"fmt"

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
	Fix      *Fix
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

// Replace offers to replace the text of span.
func (d *Diagnostic) Replace(span source.Span, replacement, message string) *Diagnostic {
	d.Fix = &Fix{message, span, replacement}
	return d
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
