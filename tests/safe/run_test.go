package safe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/viper/viper/internal/testenv"
)

// These only end a process that hangs.
const (
	toolPatience    = 5 * time.Minute
	checkPatience   = 30 * time.Second
	programPatience = 20 * time.Second
)

// Leaks are for --leaks to find. Naming the frames of a report would take longer than all else that is done for a seed.
const sanitizerOptions = "ASAN_OPTIONS=detect_stack_use_after_return=1:detect_leaks=0:symbolize=0"

// runner takes batches of trials through CPython and the compiler. Its errors are the test's own, never verdicts.
type runner struct {
	t                   *testing.T
	python, viper, work string
	clang, quickClang   string // the second never optimizes

	mutex sync.Mutex
	spent map[string]time.Duration // processor time, by step
}

func newRunner(t *testing.T) *runner {
	r := &runner{t: t, work: t.TempDir(), spent: map[string]time.Duration{}}
	r.python = testenv.Need(t, "python3")
	r.clang = testenv.Need(t, "clang-19")
	r.viper = compiler(t)
	r.quickClang = filepath.Join(r.work, "quick-clang")
	script := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\" -O0\n", r.clang)
	must(t, os.WriteFile(r.quickClang, []byte(script), 0o700))
	return r
}

// mode is a way to build.
type mode struct {
	name  string
	flags []string
}

// modes names clang for the sanitizers, since it takes half as long over them as gcc.
func (r *runner) modes(number int) []mode {
	releaseCC := r.quickClang
	if number%*optimize == 0 {
		releaseCC = r.clang
	}
	return []mode{
		{"--sanitize", []string{"--sanitize", "--leaks", "--cc", r.clang}},
		{"--release", []string{"--release", "--cc", releaseCC}},
	}
}

// screen finds what each program must print, and checks it alone, so that no diagnostic is another's.
func (r *runner) screen(_ int, batch []*trial) error {
	if err := r.askCPython(batch); err != nil {
		return err
	}
	return r.inFolder(func(folder string) error {
		for _, each := range batch {
			if each.verdict == skipped {
				continue
			}
			got, err := r.compile("check", folder, Source(each.Program), "check")
			if err != nil {
				return err
			}
			each.diagnostics = got.stderr
			each.record(judgeCompiler(got), "check", got)
			if each.verdict == right && got.stderr != "" {
				strict, err := r.compile("check", folder, Source(each.Program), "check", "--safe")
				if err != nil {
					return err
				}
				each.isDoubted = strict.status == refusalStatus
			}
		}
		return nil
	})
}

func (r *runner) askCPython(batch []*trial) error {
	var sources []string
	for _, each := range batch {
		sources = append(sources, Source(each.Program))
	}
	question, err := json.Marshal(sources)
	if err != nil {
		return err
	}
	got, err := r.run("CPython", ".", string(question), toolPatience, r.python, "-I", "testdata/oracle.py")
	if err != nil {
		return err
	}
	var answers []struct {
		Output, Error string
		TooLong       bool
	}
	if err := json.Unmarshal([]byte(got.stdout), &answers); err != nil {
		return fmt.Errorf("CPython: %w\n%s", err, got.stderr)
	}
	for i, answer := range answers {
		if answer.Error != "" {
			return fmt.Errorf("seed %d is not a valid program:\n%s\n%s", batch[i].Seed, sources[i], answer.Error)
		}
		if answer.TooLong {
			batch[i].record(skipped, "CPython", outcome{})
		}
		batch[i].want = answer.Output
	}
	return nil
}

// execute builds a batch in each mode, and runs each of its programs in a process of its own.
func (r *runner) execute(number int, batch []*trial) error {
	for _, mode := range r.modes(number) {
		err := r.inFolder(func(folder string) error { return r.executeIn(folder, mode, batch) })
		if err != nil {
			return err
		}
	}
	isHarmful := func(each *trial) bool { return each.verdict >= silentlyWrong }
	if slices.ContainsFunc(batch, isHarmful) {
		return keepBatch(batch, Source)
	}
	return nil
}

func (r *runner) executeIn(folder string, mode mode, batch []*trial) error {
	args := append([]string{"build", "-o", "program"}, mode.flags...)
	built, err := r.compile("build "+mode.name, folder, Source(programsOf(batch)...), args...)
	if err != nil {
		return err
	}
	if built.status != 0 {
		return r.blame(folder, mode, batch, built)
	}
	for _, each := range batch {
		got, err := r.run("run", folder, "", programPatience, filepath.Join(folder, "program"), strconv.Itoa(each.Seed))
		if err != nil {
			return err
		}
		each.record(each.judgeRun(got), mode.name, got)
	}
	return nil
}

// blame halves a batch that cannot be built, to find the programs at fault.
func (r *runner) blame(folder string, mode mode, batch []*trial, built outcome) error {
	if len(batch) == 1 {
		batch[0].record(judgeCompiler(built), "build "+mode.name, built)
		return nil
	}
	middle := len(batch) / 2
	err := errors.Join(r.executeIn(folder, mode, batch[:middle]), r.executeIn(folder, mode, batch[middle:]))
	if err != nil {
		return err
	}
	explains := func(each *trial) bool { return each.verdict == refused || each.verdict == compilerFault }
	if slices.ContainsFunc(batch, explains) {
		return nil
	}
	// The fault needs programs from both halves. A cautious analysis may refuse those, but must not crash.
	if judgeCompiler(built) == compilerFault {
		batch[0].record(compilerFault, "build "+mode.name+" of its batch", built)
	}
	r.t.Logf("the batch of seed %d builds only in halves: %s", batch[0].Seed, complaint.FindString(built.stderr))
	return keepBatch(batch, Source)
}

func programsOf(batch []*trial) (programs []*Program) {
	for _, each := range batch {
		programs = append(programs, each.Program)
	}
	return programs
}

// keepBatch saves a batch, because a fault that comes from a whole-program decision may not show in one seed alone.
func keepBatch(batch []*trial, join func(...*Program) string) error {
	if *keep == "" || len(batch) == 1 {
		return nil
	}
	name := fmt.Sprintf("%d_of_%d.vp", batch[0].Seed, len(batch))
	return writeFiles(filepath.Join(*keep, "batches"), map[string]string{name: join(programsOf(batch)...)})
}

// inFolder lends a folder, and removes it at once: a long run would fill the disk with executables.
func (r *runner) inFolder(do func(folder string) error) error {
	folder, err := os.MkdirTemp(r.work, "")
	if err != nil {
		return err
	}
	err = do(folder)
	return errors.Join(err, os.RemoveAll(folder))
}

func (r *runner) compile(step, folder, source string, args ...string) (outcome, error) {
	if err := writeFiles(folder, map[string]string{"main.vp": source}); err != nil {
		return outcome{}, err
	}
	patience := toolPatience
	if args[0] == "check" {
		patience = checkPatience
	}
	return r.run(step, folder, "", patience, r.viper, append(args, "main.vp")...)
}

// run returns an error only if the process could not start.
func (r *runner) run(step, folder, stdin string, patience time.Duration, program string, args ...string) (outcome, error) {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = folder
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	// The compiler's memory soon dies with it, so collecting that is a waste.
	cmd.Env = append(cmd.Environ(), sanitizerOptions, "GOGC=400", "VIPER_CACHE="+filepath.Join(folder, "cache"))
	err := cmd.Run()
	state := cmd.ProcessState
	if state == nil {
		return outcome{}, err
	}
	if !state.Exited() {
		fmt.Fprintf(&stderr, "error: %v\n", errors.Join(err, ctx.Err()))
	}
	r.charge(step, state.UserTime()+state.SystemTime())
	return outcome{stdout.String(), stderr.String(), state.ExitCode()}, nil
}

func (r *runner) charge(step string, cost time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.spent[step] += cost
}

func (r *runner) costs(count int) string {
	var parts []string
	for _, step := range slices.Sorted(maps.Keys(r.spent)) {
		parts = append(parts, fmt.Sprintf("%s %d ms", step, r.spent[step].Milliseconds()/int64(count)))
	}
	return "processor time for each seed: " + strings.Join(parts, ", ")
}
