package repl

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

// maxCallers bounds the calls that are listed under a failure.
const maxCallers = 8

var version = regexp.MustCompile(check.VersionMark + `\d*`)

// reporter shows diagnostics.
type reporter struct {
	stderr io.Writer
	colour bool
	warned map[string]bool // each check of the script finds its warnings again
}

// report shows the errors of a list, and the warnings that are new.
func (r reporter) report(files *source.Set, list *diag.List) {
	var shown diag.List
	seen := map[string]bool{} // a declaration may be in the script twice
	for _, d := range list.Items {
		hideVersions(d)
		at := files.Position(d.Span.Start)
		key := d.Message
		if at.File != nil {
			key = fmt.Sprint(at.File.Name, at.Line, at.Column, d.Message)
		}
		if !seen[key] && !r.warned[key] {
			shown.Items = append(shown.Items, d)
		}
		seen[key], r.warned[key] = true, d.Severity != diag.Error
	}
	_ = diag.Render(r.stderr, files, &shown, r.colour) // there is nowhere else to complain
}

// hideVersions turns symbols back into names. It also drops the edits for `viper check --fix`, which needs a file.
func hideVersions(d *diag.Diagnostic) {
	hide := func(text *string) { *text = version.ReplaceAllString(*text, "") }
	hide(&d.Message)
	for i := range d.Notes {
		hide(&d.Notes[i].Message)
	}
	d.Fix, d.Mends = d.Suggestion(), nil
	if d.Fix != nil {
		hide(&d.Fix.Message)
		hide(&d.Fix.Replacement)
	}
}

// say shows a diagnostic that has no place.
func (r reporter) say(severity diag.Severity, message string) {
	list := &diag.List{Items: []*diag.Diagnostic{{Severity: severity, Message: message}}}
	_ = diag.Render(r.stderr, &source.Set{}, list, r.colour)
}

func (r reporter) sayAwaited(name string, awaited []string) {
	verb := "is"
	if len(awaited) > 1 {
		verb = "are"
	}
	r.say(diag.Warning, fmt.Sprintf("%s cannot be used until '%s' %s defined", name, strings.Join(awaited, "', '"), verb))
}

// reportDivergence refuses a statement that makes the earlier ones run differently.
func (r reporter) reportDivergence(t *trial, variable string, cause error) {
	what := "what earlier entries did"
	if variable != "" {
		what = "the value that earlier entries gave " + variable
	}
	var list diag.List
	d := list.Errorf("prompt", t.script.lastSpan, "this was not run, because it would change %s", what).
		Hint("a program is checked whole, so a later line can change a type or a layout that an earlier one depends on")
	if cause != nil && !errors.Is(cause, errDiverged) {
		d.Hint("they would stop with: %v", cause)
	}
	r.report(t.Files, &list)
}

// reportStop shows why the interpreter stopped, at the innermost of the user's lines.
func (r reporter) reportStop(files *source.Set, stopped *comptime.Error) {
	var at source.Pos
	if places := callers(stopped.Stack); len(places) > 0 {
		at = places[0].Pos
	}
	if stopped.Foreign {
		var list diag.List
		list.Errorf("prompt", source.Span{Start: at, End: at}, "%s", stopped.Message).
			Hint("it runs in an interpreter, which has no threads, coroutines, sockets or processes, and little of C: use `viper run`")
		r.report(files, &list)
		return
	}
	_, _ = fmt.Fprintf(r.stderr, "%spanic: %s\n", place(files, at), version.ReplaceAllString(stopped.Message, ""))
	r.reportCallers(files, stopped.Stack)
}

// reportCallers lists the calls that led to a panic.
func (r reporter) reportCallers(files *source.Set, stack []comptime.Frame) {
	frames := callers(stack)
	for i := 1; i < len(frames); i++ {
		if i <= maxCallers || i == len(frames)-1 {
			_, _ = fmt.Fprintf(r.stderr, "%snote: %s was called here\n", place(files, frames[i].Pos), frames[i-1].Name)
		}
	}
}

// callers returns the user's part of a stack, down to the statement, with no place twice in a row.
func callers(stack []comptime.Frame) []comptime.Frame {
	const startup = 2 // C's main, and the function that runs the top level
	frames := slices.Clone(stack[:max(len(stack)-startup, 0)])
	return slices.Compact(slices.DeleteFunc(frames, func(f comptime.Frame) bool { return f.Library || f.Pos == 0 }))
}

func place(files *source.Set, pos source.Pos) string {
	at := files.Position(pos)
	if at.File == nil {
		return ""
	}
	return at.String() + ": "
}
