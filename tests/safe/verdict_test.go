package safe

import (
	"regexp"
	"strings"
	"testing"
)

// verdict is what became of a program, from best to worst. Those from silentlyWrong on fail the test.
type verdict int

const (
	right   verdict = iota
	skipped         // it runs too long in CPython
	refused
	warned // it differs from CPython, and the compiler warned of a copy made on purpose, or of a kept reference
	panicked
	silentlyWrong
	memoryFault
	compilerFault
)

var verdictNames = [...]string{"right", "skipped", "refused", "warned", "panic", "silently wrong", "memory fault", "compiler fault"}

func (v verdict) String() string { return verdictNames[v] }

const (
	refusalStatus = 1
	panicStatus   = 101
)

// outcome is what a process did. Its status is negative after a signal.
type outcome struct {
	stdout, stderr string
	status         int
}

// trial is a program and the worst that has become of it.
type trial struct {
	*Program
	want        string
	diagnostics string // from checking it alone
	isDoubted   bool   // it has a warning that --safe makes an error, so the promise does not cover it
	verdict     verdict
	got         outcome
	summary     string
}

var complaint = regexp.MustCompile(`(error|panic|leak): .*|\w+Sanitizer: \S+`)

func (each *trial) record(v verdict, step string, got outcome) {
	if v <= each.verdict {
		return
	}
	each.verdict = v
	each.got = got
	each.summary = strings.TrimSpace(step + " " + complaint.FindString(got.stderr))
}

func judgeCompiler(got outcome) verdict {
	switch got.status {
	case 0:
		return right
	case refusalStatus:
		return refused
	}
	return compilerFault
}

func (each *trial) judgeRun(got outcome) verdict {
	isReported := strings.Contains(got.stderr, "Sanitizer") || strings.Contains(got.stderr, "runtime error")
	isPanic := got.status == panicStatus && strings.Contains(got.stderr, "panic:")
	switch {
	case each.isDoubted && (got.status != 0 || isReported || got.stdout != each.want):
		return warned
	case isPanic:
		return panicked
	case got.status != 0 || isReported:
		return memoryFault
	case got.stdout == each.want:
		return right
	case each.Shares && strings.Contains(each.diagnostics, "warning:"):
		return warned
	}
	return silentlyWrong
}

// A judge that passed everything would go unnoticed.
func TestJudge(t *testing.T) {
	for _, row := range []struct {
		diagnostics string
		got         outcome
		want        verdict
	}{
		{"", outcome{stdout: "1\n"}, right},
		{"", outcome{stdout: "2\n"}, silentlyWrong},
		{"warning: a copy", outcome{stdout: "2\n"}, warned},
		{"warning: a copy", outcome{status: -1}, memoryFault},
		{"", outcome{stderr: "panic: resized", status: panicStatus}, panicked},
		{"", outcome{stdout: "1\n", stderr: "runtime error: null pointer"}, memoryFault},
		{"", outcome{stdout: "1\n", stderr: "leak: 12 bytes", status: panicStatus}, memoryFault},
	} {
		each := &trial{Program: &Program{Shares: true}, want: "1\n", diagnostics: row.diagnostics}
		if got := each.judgeRun(row.got); got != row.want {
			t.Errorf("%+v is judged %s, want %s", row.got, got, row.want)
		}
	}
}
