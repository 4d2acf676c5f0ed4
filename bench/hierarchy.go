package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
)

const castRounds = 100_000

// tableLine matches the compiler's tables in printed IR.
var tableLine = regexp.MustCompile(`(?m)^global @"?(?:answers|tests)#\S+ size (\d+)`)

func (b *bench) hierarchies() error {
	heading("classes", "depth", "interfaces", "methods, inherited too", "downcast", "interface query", "tables", "per method", "debug build", "per method")
	for _, size := range []int{20, 200, 2000} {
		if err := b.hierarchy(newFamily(size)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) hierarchy(f *family) error {
	source, program := b.path("family.vp"), b.path("family")
	build := math.Inf(1)
	for run := range min(b.runs, 3) {
		// The comment keeps the cache from answering.
		if err := os.WriteFile(source, fmt.Appendf(nil, "%s# %d\n", f.source(), run), 0o600); err != nil {
			return err
		}
		_, seconds, err := command{b.viper, "build", source, "-o", program}.run()
		if err != nil {
			return err
		}
		build = min(build, seconds)
	}
	// A debug build has a row for every question, where a release build turns some into compares.
	tables, err := b.tableBytes(source)
	if err != nil {
		return err
	}
	if err := runAll(command{b.viper, "build", "--release", source, "-o", program}); err != nil {
		return err
	}
	if _, err := (command{program, "all", "1"}).expect(f.sum("all", 1)); err != nil {
		return err
	}
	depth, methods := f.count()
	row := fmt.Sprintf("| %d | %d | %d | %d |", len(f.classes), depth, f.interfaces, methods)
	for _, task := range []string{"downcast", "interface"} {
		best, want := math.Inf(1), f.sum(task, castRounds)
		for range b.runs {
			seconds, err := command{program, task, strconv.Itoa(castRounds)}.expect(want)
			if err != nil {
				return err
			}
			best = min(best, seconds)
		}
		row += fmt.Sprintf(" %.2f ns |", best*1e9/(castRounds*objects))
	}
	fmt.Printf("%s %d B | %.1f B | %.0f ms | %.0f µs |\n", row, tables, float64(tables)/float64(methods), build*1000, build*1e6/float64(methods))
	return nil
}

func (b *bench) tableBytes(source string) (total int, err error) {
	text, _, err := command{b.viper, "build", "--emit", "ir", source, "-o", "-"}.run()
	for _, match := range tableLine.FindAllStringSubmatch(text, -1) {
		size, _ := strconv.Atoi(match[1])
		total += size
	}
	if err == nil && total == 0 {
		err = fmt.Errorf("found no tables in the IR of %s", source)
	}
	return total, err
}
