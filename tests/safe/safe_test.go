package safe

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/viper/viper/internal/testenv"
)

// The seeds of CI, which TestScriptsAssignSeveral holds to some rare statements.
const usualFirst, usualSeeds = 120, 60

var (
	seeds     = flag.Int("seeds", usualSeeds, "try `N` seeds")
	firstSeed = flag.Int("first", usualFirst, "start at seed `N`")
	harmless  = flag.Bool("harmless", false, "make programs that hold nothing while it changes, to test the generator itself")
	batchSize = flag.Int("batch", 30, "build up to `N` programs into one executable")
	optimize  = flag.Int("optimize", 5, "let clang optimize one release build in `N`; the compiler's own passes run in all")
	viperPath = flag.String("viper", "", "test the compiler at `PATH`, not the one in this checkout")
	keep      = flag.String("keep", "", "write each program that is not right to `DIR`, with what it should print and did print")
)

// The scripts of a batch make one function, whose analysis grows faster than its length, and most of all with generators.
const plainScripts, yieldingScripts = 12, 4

func TestGeneratedPrograms(t *testing.T) {
	if min(*seeds, *batchSize, *optimize) < 1 {
		t.Fatal("-seeds, -batch and -optimize must be at least 1")
	}
	if *firstSeed < 0 {
		t.Fatal("-first must not be negative")
	}
	r := newRunner(t)
	trials := generateTrials()

	// A batch of one theme has few instances of the library to compile.
	byTheme := slices.Clone(trials)
	slices.SortStableFunc(byTheme, func(a, b *trial) int { return cmp.Compare(a.Theme, b.Theme) })
	inParallel(t, byTheme, *batchSize, r.screen)
	accepted := filter(byTheme, func(each *trial) bool { return each.verdict == right })
	inParallel(t, accepted, *batchSize, r.execute)
	scripts := asScripts(byTheme)
	inParallel(t, filter(scripts, func(each *trial) bool { return !each.Yields }), min(*batchSize, plainScripts), r.executeScripts)
	inParallel(t, filter(scripts, func(each *trial) bool { return each.Yields }), min(*batchSize, yieldingScripts), r.executeScripts)

	report(t, "programs", trials)
	report(t, "scripts", scripts)
	t.Log(r.costs(len(trials)))
}

func report(t *testing.T, what string, trials []*trial) {
	for _, each := range trials {
		if each.verdict >= silentlyWrong {
			t.Errorf("seed %d, among the %s: %s: %s", each.Seed, what, each.verdict, each.summary)
		}
		if each.verdict != right && *keep != "" {
			must(t, each.save(filepath.Join(*keep, what)))
		}
	}
	// A compiler that refused everything, or warned of it, would have no other fault.
	const smallestSample, leastPercent = 50, 90
	rightOnes := filter(trials, func(each *trial) bool { return each.verdict == right })
	if len(trials) >= smallestSample && 100*len(rightOnes) < leastPercent*len(trials) {
		t.Errorf("fewer than %d%% of the %s are right", leastPercent, what)
	}
	t.Logf("%d %s: %s", len(trials), what, shares(trials))
}

func TestSeedDecidesProgram(t *testing.T) {
	for seed := range 50 {
		first := Source(Generate(seed))
		if first != Source(Generate(seed)) {
			t.Errorf("seed %d gives two programs", seed)
		}
	}
}

func generateTrials() (trials []*trial) {
	generate := Generate
	if *harmless {
		generate = GenerateHarmless
	}
	for i := range *seeds {
		trials = append(trials, &trial{Program: generate(*firstSeed + i)})
	}
	return trials
}

// inParallel hands out the trials in batches, which are the same on every machine.
func inParallel(t *testing.T, trials []*trial, size int, do func(number int, batch []*trial) error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for number, batch := range slices.Collect(slices.Chunk(trials, size)) {
		group.Go(func() error { return do(number, batch) })
	}
	must(t, group.Wait())
}

// compiler returns the absolute path of the viper command to test.
func compiler(t *testing.T) string {
	if *viperPath != "" {
		path, err := exec.LookPath(*viperPath)
		must(t, err)
		path, err = filepath.Abs(path)
		must(t, err)
		return path
	}
	path := filepath.Join(t.TempDir(), "viper")
	build := exec.CommandContext(t.Context(), testenv.Need(t, "go"), "build", "-buildvcs=false", "-o", path, "../../cmd/viper")
	build.Stderr = t.Output()
	must(t, build.Run())
	return path
}

func shares(trials []*trial) string {
	var counts [len(verdictNames)]int
	for _, each := range trials {
		counts[each.verdict]++
	}
	var parts []string
	for v, count := range counts {
		parts = append(parts, fmt.Sprintf("%d %s (%.1f%%)", count, verdict(v), 100*float64(count)/float64(len(trials))))
	}
	return strings.Join(parts, ", ")
}

// save writes a program that stands alone, what CPython prints for it, and what became of it.
func (each *trial) save(folder string) error {
	stem := fmt.Sprintf("%s_%d", strings.ReplaceAll(each.verdict.String(), " ", "_"), each.Seed)
	log := each.summary + "\n" + each.diagnostics
	if each.got.stderr != each.diagnostics {
		log += each.got.stderr
	}
	return writeFiles(folder, map[string]string{
		stem + ".vp":  Source(each.Program),
		stem + ".out": each.want,
		stem + ".got": each.got.stdout,
		stem + ".log": log,
	})
}

func writeFiles(folder string, files map[string]string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
