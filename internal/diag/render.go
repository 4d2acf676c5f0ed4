package diag

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/viper/viper/internal/source"
)

// A long line is clipped to this many characters on each side of the place that is shown.
const context = 100

// The terminal styles.
const (
	bold    = "1"
	red     = "1;31"
	green   = "1;32"
	magenta = "1;35"
	cyan    = "1;36"
)

func (s Severity) String() string {
	return [...]string{Error: "error", Warning: "warning", Remark: "remark"}[s]
}

type renderer struct {
	out    *bufio.Writer
	files  *source.Set
	colour bool
}

// Render writes the diagnostics for people: each with its position, source line, notes and fix.
func Render(w io.Writer, files *source.Set, l *List, colour bool) error {
	r := renderer{bufio.NewWriter(w), files, colour}
	for _, d := range l.Items {
		style := [...]string{Error: red, Warning: magenta, Remark: cyan}[d.Severity]
		r.message(d.Span, r.styled(style, d.Severity.String()+":"), r.styled(bold, printable(d.Message)))
		for _, note := range d.Notes {
			label := r.styled(cyan, "note:")
			if files.File(note.Span.Start) == nil {
				label = "  " + label
			}
			r.message(note.Span, label, printable(note.Message))
		}
		if suggestion := d.Suggestion(); suggestion != nil {
			r.fix(suggestion.Message)
			r.preview(suggestion)
		}
		if len(d.Mends) > 0 {
			r.mends(d)
		}
	}
	return r.out.Flush()
}

// printf leaves errors to Flush, which reports the first.
func (r renderer) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }

func (r renderer) styled(style, text string) string {
	if !r.colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (r renderer) message(span source.Span, label, text string) {
	at := r.files.Position(span.Start)
	if at.File == nil {
		r.printf("%s %s\n", label, text)
		return
	}
	r.printf("%s %s %s\n", r.styled(bold, fmt.Sprintf("%s:%d:%d:", printable(at.File.Name), at.Line, at.Column)), label, text)
	before, marked, after := excerpt(at.File, span)
	if line := before + marked + after; line != "" {
		underline := "^" + strings.Repeat("~", max(source.Width(marked)-1, 0))
		r.printf("    %s\n    %s%s\n", line, strings.Repeat(" ", source.Width(before)), r.styled(green, underline))
	}
}

func (r renderer) fix(message string) {
	r.printf("  %s %s\n", r.styled(green, "fix:"), printable(message))
}

// mends describes a certain fix, a line of source at a time, and says how to have it applied.
func (r renderer) mends(d *Diagnostic) {
	var lines []source.Position
	onLine := map[source.Position][]*Fix{}
	for _, mend := range d.Mends {
		line := r.lineOf(mend.Span)
		if onLine[line] == nil {
			lines = append(lines, line)
		}
		onLine[line] = append(onLine[line], mend)
	}
	for _, line := range lines {
		part := Diagnostic{Mends: onLine[line]}
		message := part.MendSummary()
		isElsewhere := line.File != nil && line != r.lineOf(d.Span)
		if isElsewhere {
			message = fmt.Sprintf("%s:%d: %s", line.File.Name, line.Line, message)
		}
		r.fix(message)
		if len(part.Mends) == 1 { // one edit of several would show a line that is half done
			r.preview(part.Mends[0])
		}
	}
	r.printf("  %s `viper check --fix` does this\n", r.styled(cyan, "note:"))
}

func (r renderer) lineOf(span source.Span) source.Position {
	at := r.files.Position(span.Start)
	return source.Position{File: at.File, Line: at.Line}
}

// preview shows the result of an edit, if it stays within a line.
func (r renderer) preview(fix *Fix) {
	if f := r.files.File(fix.Span.Start); f != nil && !strings.ContainsAny(r.files.Text(fix.Span)+fix.Replacement, "\r\n") {
		before, _, _ := excerpt(f, fix.Span)
		_, _, after := excerpt(f, source.Span{Start: max(fix.Span.Start, fix.Span.End)})
		r.printf("    %s%s%s\n", before, r.styled(green, printable(fix.Replacement)), after)
	}
}

// excerpt returns the first line of a span in three printable parts: before, inside and after it.
func excerpt(f *source.File, span source.Span) (before, marked, after string) {
	const window = 8 * context // bytes: more than enough, and no line is scanned whole
	start := min(int(span.Start-f.Base), len(f.Text))
	before, after = f.Text[max(start-window, 0):start], f.Text[start:min(start+window, len(f.Text))]
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	if runes := []rune(before); len(runes) > context {
		before = "…" + string(runes[len(runes)-context:])
	}
	if runes := []rune(after); len(runes) > context {
		after = string(runes[:context]) + "…"
	}
	n := min(max(int(span.End-span.Start), 0), len(after))
	return printable(before), printable(after[:n]), printable(after[n:])
}

// printable expands tabs, and replaces what a terminal would obey rather than show.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\t", "    "))
}
