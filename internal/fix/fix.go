// Package fix applies the fixes that have just one reading: the mends of diagnostics.
//
// It works in rounds, on texts in memory. A round checks the program, and applies the mends of each diagnostic whole or
// not at all. A mend that touches an earlier one waits: the next check asks for it again, at its new place, if it is
// still needed. That also disposes of duplicates. The rounds end when one applies nothing, and only then are the
// files written.
//
// Mends that undo each other, or that always lead to another, are a fault in the compiler, and no text on their way is
// worth keeping. The work then starts again from the files on the disk, without the mends of their kind.
package fix

import (
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
)

// maxRounds stops mends that never repeat a text. It is generous, since a change of type may climb one call a round.
const maxRounds = 100

var errEndless = errors.New("fixes of this kind keep leading to more in this file")

// Check diagnoses a program. The overlay maps absolute paths to text that stands in for the files there.
type Check func(overlay map[string]string) (*source.Set, *diag.List, error)

// Mode says what becomes of the new texts.
type Mode uint8

// The modes.
const (
	Preview Mode = iota // nothing is written
	Rewrite             // the files are replaced, and read-only ones are not mended
)

// Report is the outcome of one check.
type Report struct {
	Files       *source.Set
	Diagnostics *diag.List
}

// Result is the outcome of Run.
type Result struct {
	Before  Report   // of the files as they were
	After   Report   // of the new texts; a mend that was refused has become a note that says why
	Changes []Change // by file and place
	edited  []*file
}

// kind is a family of mends that is given up as one. It has no position or message, since those change as a text grows.
type kind struct{ path, code string }

// fixer is what lasts from one attempt to the next.
type fixer struct {
	check   Check
	mode    Mode
	endless map[kind]bool
}

// Run applies mends until none is left.
func Run(check Check, mode Mode) (*Result, error) {
	f := &fixer{check, mode, map[kind]bool{}}
	for {
		result, culprits, err := f.attempt()
		if err != nil {
			return nil, err
		}
		if result == nil {
			for _, culprit := range culprits {
				f.endless[culprit] = true
			}
			continue
		}
		if mode == Rewrite {
			err = save(result.edited)
		}
		return result, err
	}
}

// attempt runs rounds from the files on the disk. If they do not end, it returns the kinds to blame and no result.
func (f *fixer) attempt() (*Result, []kind, error) {
	files := workspace{}
	result := &Result{}
	var applied [][]kind                   // by round
	roundOf := map[[sha256.Size]byte]int{} // the round that began with some texts
	roundOf[files.digest()] = 0
	for round := range maxRounds {
		report, err := files.check(f.check)
		if err != nil {
			return nil, nil, err
		}
		if round == 0 {
			result.Before = report
		}
		mends, refusals := f.choose(report, files)
		if len(mends) == 0 {
			explain(refusals)
			result.After = report
			result.edited = files.edited()
			result.Changes = changesOf(result.edited)
			return result, nil, nil
		}
		files.apply(report.Files, mends)
		applied = append(applied, kindsOf(mends))

		digest := files.digest()
		if first, isRepeat := roundOf[digest]; isRepeat {
			return nil, slices.Concat(applied[first:]...), nil
		}
		roundOf[digest] = round + 1
	}
	return nil, applied[maxRounds-1], nil
}

// mend is the edits of one diagnostic.
type mend struct {
	diagnostic *diag.Diagnostic
	kind       kind
	edits      []diag.Fix // in order of position
}

func kindsOf(mends []mend) []kind {
	var kinds []kind
	for _, m := range mends {
		kinds = append(kinds, m.kind)
	}
	return kinds
}

// choose returns the mends of one round, and why others cannot be applied. Those that only have to wait are in neither.
func (f *fixer) choose(report Report, files workspace) ([]mend, map[*diag.Diagnostic]error) {
	judge := NewJudge(report.Files)
	refusals := map[*diag.Diagnostic]error{}
	var candidates []mend
	for _, d := range report.Diagnostics.Items {
		if len(d.Mends) == 0 {
			continue
		}
		m, err := f.admit(d, judge, files)
		if err != nil {
			refusals[d] = err
			continue
		}
		candidates = append(candidates, m)
	}

	// Nearly always the mends are harmless, and one parse of each file shows it.
	chosen := disjoint(candidates)
	if judge.harm(editsOf(chosen)) == nil {
		return chosen, refusals
	}
	chosen = nil
	for _, m := range candidates {
		if touches(editsOf(chosen), m) {
			continue
		}
		with := append(slices.Clip(chosen), m)
		err := judge.harm(editsOf(with))
		if err != nil {
			refusals[m.diagnostic] = err
			continue
		}
		chosen = with
	}
	return chosen, refusals
}

// admit returns the mend of a diagnostic, or why it may not be tried.
func (f *fixer) admit(d *diag.Diagnostic, judge *Judge, files workspace) (mend, error) {
	edits, err := judge.prepare(d)
	if err != nil {
		return mend{}, err
	}
	for _, e := range edits {
		err := files.open(judge.files.File(e.Span.Start), f.mode)
		if err != nil {
			return mend{}, err
		}
	}
	first := judge.files.File(edits[0].Span.Start)
	m := mend{d, kind{ospath.Real(first.Name), d.Code}, edits}
	if f.endless[m.kind] {
		return mend{}, errEndless
	}
	return m, nil
}

// explain keeps a diagnostic from promising a fix that has just been refused.
func explain(refusals map[*diag.Diagnostic]error) {
	for d, reason := range refusals {
		d.Mends = nil
		d.Hint("not fixed: %v", reason)
	}
}
