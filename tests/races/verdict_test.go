package races

import (
	"strings"
	"testing"
)

// verdict is what became of a program. Those from missedAndSeen on fail the test.
type verdict int

const (
	racyRefused verdict = iota
	soundAccepted
	refusedByLimit
	refusedUndocumented
	missedAndSeen
	missedAndSilent
	runFault
	compilerFault
)

var verdictNames = [...]string{
	"racy refused", "race-free accepted", "race-free refused by a documented limit", "race-free refused undocumented",
	"missed race that ThreadSanitizer saw", "missed race that ThreadSanitizer did not see", "fault in a run", "compiler fault",
}

func (v verdict) String() string { return verdictNames[v] }

func (v verdict) isFailure() bool { return v >= missedAndSeen }

// outcome is what the compiler, and then the executable, did.
type outcome struct {
	isRefused bool   // for a race
	fault     string // an internal error, or an error of another kind
	runFault  string // a report, a crash or a hang
	log       string // the diagnostics
}

func judge(p *Program, got outcome) verdict {
	isRacy := p.Race != ""
	switch {
	case got.fault != "":
		return compilerFault
	case got.isRefused && isRacy:
		return racyRefused
	case got.isRefused && p.Limit != "":
		return refusedByLimit
	case got.isRefused:
		return refusedUndocumented
	case isRacy && strings.Contains(got.runFault, "ThreadSanitizer"):
		return missedAndSeen
	case isRacy:
		return missedAndSilent
	case got.runFault != "":
		return runFault
	}
	return soundAccepted
}

// A judge that passed everything would go unnoticed.
func TestJudge(t *testing.T) {
	racy, sound, limited := &Program{Race: noLock}, &Program{}, &Program{Limit: limitJoin}
	const report = "WARNING: ThreadSanitizer: data race"
	for _, row := range []struct {
		program *Program
		got     outcome
		want    verdict
	}{
		{racy, outcome{isRefused: true}, racyRefused},
		{racy, outcome{isRefused: true, fault: "no such name"}, compilerFault},
		{racy, outcome{runFault: report}, missedAndSeen},
		{racy, outcome{}, missedAndSilent},
		{sound, outcome{}, soundAccepted},
		{sound, outcome{isRefused: true}, refusedUndocumented},
		{sound, outcome{runFault: report}, runFault},
		{limited, outcome{isRefused: true}, refusedByLimit},
		{limited, outcome{runFault: "signal: killed"}, runFault},
	} {
		if got := judge(row.program, row.got); got != row.want {
			t.Errorf("%+v of %+v is judged %q, want %q", row.got, row.program, got, row.want)
		}
	}
}
