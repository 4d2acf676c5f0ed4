package safe

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// asScripts makes a trial of each program that is right, with its entry at the top level and the same output.
func asScripts(trials []*trial) (scripts []*trial) {
	for _, each := range trials {
		if each.verdict == right && !each.isDoubted && each.AsScript() != nil {
			scripts = append(scripts, &trial{Program: each.AsScript(), want: each.want})
		}
	}
	return scripts
}

// executeScripts builds a batch in one mode only, to save time. The modes take turns.
func (r *runner) executeScripts(number int, batch []*trial) error {
	modes := r.modes(number)
	return r.executeSequence(modes[number%len(modes)], batch)
}

// executeSequence runs scripts one after another in one process, since under an "if" they would not be at the top
// level. It halves a batch that goes wrong, to find the scripts at fault.
func (r *runner) executeSequence(mode mode, batch []*trial) error {
	whole := &trial{Program: &Program{Shares: batch[0].Shares}}
	for _, each := range batch {
		whole.want += each.want
	}
	err := r.inFolder(func(folder string) error { return r.judgeSequence(folder, mode, batch, whole) })
	if err != nil || whole.verdict == right {
		return err
	}
	if middle := len(batch) / 2; middle > 0 {
		err := errors.Join(r.executeSequence(mode, batch[:middle]), r.executeSequence(mode, batch[middle:]))
		explains := func(each *trial) bool { return each.verdict != right }
		if err != nil || slices.ContainsFunc(batch, explains) {
			return err
		}
		mode.name += " of its batch"
	}
	batch[0].diagnostics = whole.diagnostics
	batch[0].record(whole.verdict, mode.name, whole.got)
	return keepBatch(batch, Sequence)
}

func (r *runner) judgeSequence(folder string, mode mode, batch []*trial, whole *trial) error {
	args := append([]string{"build", "-o", "program"}, mode.flags...)
	built, err := r.compile("build scripts", folder, Sequence(programsOf(batch)...), args...)
	if err != nil {
		return err
	}
	whole.diagnostics = built.stderr
	whole.record(judgeCompiler(built), mode.name, built)
	if whole.verdict != right {
		return nil
	}
	got, err := r.run("run", folder, "", programPatience, filepath.Join(folder, "program"))
	whole.record(whole.judgeRun(got), mode.name, got)
	return err
}

// The seeds of CI must have the statements that scripts are most likely to get wrong.
func TestScriptsAssignSeveral(t *testing.T) {
	var text strings.Builder
	for i := range usualSeeds {
		if script := Generate(usualFirst + i).AsScript(); script != nil {
			text.WriteString(Source(script))
		}
	}
	if strings.Contains(text.String(), "def run") {
		t.Error("a script still has its entry in a function")
	}
	for _, assignment := range []string{`\w+, \w+ = \d+, \d+\n`, `\w+ = \w+ = \d+\n`} {
		for where, before := range map[string]string{
			"at the top level":    `\n`,
			"in a top-level loop": `\nfor .*\n(    .*\n)*    `,
			"under global":        `\n +global n.*\n( .*\n)* +`,
		} {
			if !regexp.MustCompile(before + assignment).MatchString(text.String()) {
				t.Errorf("no script has %s %s", assignment, where)
			}
		}
	}
}
