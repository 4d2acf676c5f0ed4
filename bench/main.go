// Command bench measures Viper and prints the tables of docs/performance.md.
//
//	go run ./bench [flags] [run|objects|everyday|forms|simd|compile|hierarchy|WORKLOAD]...
//
// Without arguments it measures everything. The word run stands for objects and everyday.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bench is one session of measurements.
type bench struct {
	home, work   string // this folder, and a temporary one
	viper, clang string
	runs         int
	chart        string
}

// tables are what can be measured besides the groups of workloads.
var tables = []string{"forms", "simd", "compile", "hierarchy"}

func main() {
	b := &bench{}
	flag.StringVar(&b.viper, "viper", "", "measure this `compiler` instead of building the checkout's")
	flag.IntVar(&b.runs, "runs", 11, "keep the best of this many runs")
	flag.StringVar(&b.chart, "chart", "", "draw the run times in this SVG `file`")
	flag.Parse()
	if err := b.measure(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) measure(wanted []string) (err error) {
	if len(wanted) == 0 {
		wanted = append([]string{"run"}, tables...)
	}
	for _, name := range wanted {
		if !slices.Contains(tables, name) && choose([]string{name}) == nil {
			return fmt.Errorf("%q is not run, a group, a workload or one of %s", name, strings.Join(tables, ", "))
		}
	}
	chosen := choose(wanted)
	if b.work, err = os.MkdirTemp("", "viper-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.work) }()
	if err = b.prepare(); err == nil && chosen != nil {
		err = b.runTimes(chosen)
	}
	if err == nil && slices.Contains(wanted, "forms") {
		err = b.formTimes()
	}
	if err == nil && slices.Contains(wanted, "simd") {
		_, err = b.runTable(simdGroup)
	}
	if err == nil && slices.Contains(wanted, "compile") {
		err = b.compileTimes()
	}
	if err == nil && slices.Contains(wanted, "hierarchy") {
		err = b.hierarchies()
	}
	return err
}

// prepare finds or builds the tools.
func (b *bench) prepare() error {
	if b.runs < 1 {
		return fmt.Errorf("-runs must be at least 1")
	}
	root, _, err := command{"go", "list", "-m", "-f", "{{.Dir}}"}.run()
	if err != nil {
		return err
	}
	b.home, b.clang = filepath.Join(root, "bench"), "clang"
	for version := 15; version <= 30; version++ {
		name := fmt.Sprint("clang-", version)
		if _, err := exec.LookPath(name); err == nil {
			b.clang = name
		}
	}
	setup := []command{{b.clang, "-O2", b.source("tools", "peak.c"), "-o", b.path("peak")}}
	if b.viper == "" {
		b.viper = b.path("viper")
		setup = append(setup, command{"go", "build", "-o", b.viper, filepath.Join(root, "cmd", "viper")})
	}
	if err := os.Setenv("VIPER_CACHE", b.path("cache")); err != nil {
		return err
	}
	return runAll(setup...)
}

func (b *bench) path(name string) string { return filepath.Join(b.work, name) }

func (b *bench) source(folder, name string) string { return filepath.Join(b.home, folder, name) }

type command []string

// run returns what a command printed, and the seconds that passed.
func (c command) run() (output string, seconds float64, err error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(c[0], c[1:]...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return "", 0, fmt.Errorf("%s: %w\n%s", strings.Join(c, " "), err, &stderr)
	}
	return strings.TrimSpace(stdout.String()), time.Since(start).Seconds(), nil
}

// expect times a command that must print a text.
func (c command) expect(want string) (seconds float64, err error) {
	output, seconds, err := c.run()
	if err == nil && output != want {
		err = fmt.Errorf("%s printed %q, not %q", strings.Join(c, " "), output, want)
	}
	return seconds, err
}

func runAll(commands ...command) error {
	for _, c := range commands {
		if _, _, err := c.run(); err != nil {
			return err
		}
	}
	return nil
}

// usage is what a command cost.
type usage struct {
	seconds   float64
	megabytes float64 // the most that its largest process held
}

func (b *bench) usageOf(c command) (usage, error) {
	output, seconds, err := append(command{b.path("peak")}, c...).run()
	if err != nil {
		return usage{}, err
	}
	var kilobytes float64
	_, err = fmt.Sscan(output, &kilobytes)
	return usage{seconds, kilobytes / 1024}, err
}

// heading starts a Markdown table whose columns after the first hold numbers.
func heading(columns ...string) {
	fmt.Printf("\n| %s |\n|---|%s\n", strings.Join(columns, " | "), strings.Repeat("--:|", len(columns)-1))
}
