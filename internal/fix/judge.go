package fix

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// Judge decides whether mends may be applied to the files of one check.
type Judge struct {
	files  *source.Set
	parsed map[*source.File]outline
}

// outline is what no mend may harm.
type outline struct {
	hasErrors bool
	comments  map[string]int // how many there are of each text
}

// NewJudge returns a judge that parses each file at most once.
func NewJudge(files *source.Set) *Judge {
	return &Judge{files, map[*source.File]outline{}}
}

// Edits returns the mends of a diagnostic, ready to apply and in order of position, or why they must not be applied.
func (j *Judge) Edits(d *diag.Diagnostic) ([]diag.Fix, error) {
	if len(d.Mends) == 0 {
		return nil, nil
	}
	edits, err := j.prepare(d)
	if err != nil {
		return nil, err
	}
	err = j.harm(edits)
	if err != nil {
		return nil, err
	}
	return edits, nil
}

// prepare is Edits without trying them out. It returns at least one edit, or an error.
func (j *Judge) prepare(d *diag.Diagnostic) ([]diag.Fix, error) {
	// What the checker makes of a broken file is a guess, wherever the edits are.
	if home := j.files.File(d.Span.Start); home != nil && j.outline(home).hasErrors {
		return nil, fmt.Errorf("%s has syntax errors", home.Name)
	}
	var edits []diag.Fix
	for _, m := range d.Mends {
		err := j.mayEdit(m.Span)
		if err != nil {
			return nil, err
		}
		f := j.files.File(m.Span.Start)
		e := *m
		e.Replacement = withLineEnds(e.Replacement, f.Text, int(e.Span.Start-f.Base))
		isDuplicate := slices.ContainsFunc(edits, func(other diag.Fix) bool {
			return other.Span == e.Span && other.Replacement == e.Replacement
		})
		isIdle := e.Replacement == j.files.Text(e.Span)
		if !isDuplicate && !isIdle {
			edits = append(edits, e)
		}
	}
	if len(edits) == 0 {
		return nil, errors.New("the fix would change nothing")
	}
	slices.SortStableFunc(edits, byPosition)
	for i := 1; i < len(edits); i++ {
		if edits[i].Span.Start < edits[i-1].Span.End {
			return nil, errors.New("the edits of the fix overlap")
		}
	}
	return edits, nil
}

func (j *Judge) mayEdit(span source.Span) error {
	f := j.files.File(span.Start)
	isInFile := f != nil && span.Start <= span.End && int(span.End-f.Base) <= len(f.Text)
	switch {
	case !isInFile:
		return errors.New("the fix lies outside the program's modules")
	case f.Library:
		return fmt.Errorf("%s is part of the standard library", f.Name)
	case f.Fetched != "":
		return fmt.Errorf("%s is part of the package %s, which was fetched", f.Name, f.Package)
	case j.outline(f).hasErrors:
		return fmt.Errorf("%s has syntax errors", f.Name)
	}
	return nil
}

// harm tries ordered edits out, and returns what they would break.
func (j *Judge) harm(edits []diag.Fix) error {
	for _, group := range byFile(j.files, edits) {
		text, _ := group.apply()
		after := outlineOf(text)
		if after.hasErrors {
			return fmt.Errorf("the fix would cause a syntax error in %s", group.file.Name)
		}
		for comment, count := range j.outline(group.file).comments {
			if after.comments[comment] < count {
				return fmt.Errorf("the fix would remove a comment from %s", group.file.Name)
			}
		}
	}
	return nil
}

func (j *Judge) outline(f *source.File) outline {
	o, known := j.parsed[f]
	if !known {
		o = outlineOf(f.Text)
		j.parsed[f] = o
	}
	return o
}

func outlineOf(text string) outline {
	var files source.Set
	var diagnostics diag.List
	tree := syntax.Parse(files.Add("", text), &diagnostics)
	o := outline{diagnostics.HasErrors(), map[string]int{}}
	for _, comment := range tree.Comments {
		o.comments[strings.TrimSpace(files.Text(comment.Range()))]++
	}
	return o
}
