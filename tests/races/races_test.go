package races

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

var (
	seeds     = flag.Int("seeds", 40, "try `N` seeds")
	firstSeed = flag.Int("first", 0, "start at seed `N`")
	checkOnly = flag.Bool("check", false, "do not build or run the race-free programs")
	keep      = flag.String("keep", "", "write each failure and each race-free program that is refused to `DIR`")
)

// trial is a program and what became of it.
type trial struct {
	*Program
	got     outcome
	verdict verdict
}

func TestGeneratedPrograms(t *testing.T) {
	if *seeds < 1 || *firstSeed < 0 {
		t.Fatal("-seeds must be at least 1, and -first must not be negative")
	}
	r := newRunner(t)
	trials := make([]trial, *seeds)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		group.Go(func() error {
			p := Generate(*firstSeed + i)
			got, err := r.try(t.Context(), p)
			if err != nil {
				return err
			}
			trials[i] = trial{p, got, judge(p, got)}
			return trials[i].save()
		})
	}
	must(t, group.Wait())
	report(t, trials)
}

func report(t *testing.T, trials []trial) {
	var counts [len(verdictNames)]int
	for _, each := range trials {
		counts[each.verdict]++
		if each.verdict.isFailure() {
			summary, _, _ := strings.Cut(each.got.fault+each.got.runFault, "\n")
			t.Errorf("seed %d: %s: %s %s", each.Seed, each.verdict, each.Race, summary)
		}
	}
	for v, count := range counts {
		t.Logf("%5d %s", count, verdict(v))
	}
	// A compiler that refused every program would have no other fault.
	const smallestSample, leastPercent = 12, 75
	expected := counts[soundAccepted] + counts[refusedUndocumented]
	if expected >= smallestSample && 100*counts[soundAccepted] < leastPercent*expected {
		t.Errorf("fewer than %d%% of the programs that should compile do", leastPercent)
	}
}

// save writes the program, and beside it what it is made of and what became of it.
func (each *trial) save() error {
	if *keep == "" || each.verdict < refusedByLimit {
		return nil
	}
	folder := filepath.Join(*keep, strings.ReplaceAll(each.verdict.String(), " ", "_"))
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	stem := filepath.Join(folder, fmt.Sprint(each.Seed))
	if err := os.WriteFile(stem+".vp", []byte(each.Source), 0o644); err != nil {
		return err
	}
	log := lines(strings.Join(each.Choices, "; "), each.Limit, each.got.fault, each.got.log, each.got.runFault)
	return os.WriteFile(stem+".log", []byte(strings.Join(log, "\n")), 0o644)
}

func TestSeedDecidesProgram(t *testing.T) {
	for seed := range 200 {
		p := Generate(seed)
		if p.Source != Generate(seed).Source {
			t.Errorf("seed %d gives two programs", seed)
		}
		if isRacy := seed%2 != 0; isRacy != (p.Race != "") {
			t.Errorf("seed %d has the race %q", seed, p.Race)
		}
	}
}
