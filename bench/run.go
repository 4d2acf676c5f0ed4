package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// farBehind is how many times slower than the fastest peer another must be for one run of it to be enough.
const farBehind = 3

// timing is a workload's best seconds, in the order of its group's compilers.
type timing struct {
	name    string
	seconds []float64
}

func (t timing) fastestPeer() float64 { return slices.Min(t.seconds[1:]) }

func (t timing) ratio() float64 { return t.seconds[0] / t.fastestPeer() }

// table is the timings of a group.
type table struct {
	group   group
	timings []timing
}

// mean is the geometric mean of the ratios.
func (t table) mean() float64 {
	var logs float64
	for _, row := range t.timings {
		logs += math.Log(row.ratio())
	}
	return math.Exp(logs / float64(len(t.timings)))
}

// runTable prints a row for each workload of a group.
func (b *bench) runTable(g group) (table, error) {
	columns := []string{"workload"}
	for _, c := range g.compilers() {
		columns = append(columns, c.name)
	}
	heading(append(columns, "Viper / fastest", "Viper memory", "g++ memory")...)
	measured := table{group: g}
	for _, w := range g.workloads {
		t, err := b.runTime(g, w)
		if err != nil {
			return measured, err
		}
		measured.timings = append(measured.timings, t)
	}
	return measured, nil
}

func (b *bench) runTimes(chosen []group) error {
	var measured []table
	for _, g := range chosen {
		t, err := b.runTable(g)
		if err != nil {
			return err
		}
		fmt.Printf("| geometric mean |%s **%.2f** | | |\n", strings.Repeat(" |", len(g.compilers())), t.mean())
		measured = append(measured, t)
	}
	if b.chart != "" {
		if err := os.WriteFile(b.chart, chart(measured), 0o666); err != nil {
			return err
		}
	}
	return b.helloSize()
}

// runTime prints a workload's row. The programs take turns, so that a busy spell slows them all.
func (b *bench) runTime(g group, w workload) (timing, error) {
	compilers := g.compilers()
	t := timing{w.name, slices.Repeat([]float64{math.Inf(1)}, len(compilers))}
	program := func(i int) string { return b.path(w.name + strconv.Itoa(i)) }
	for i, c := range compilers {
		build := append(b.buildCommand(c, w, program(i)), g.cpuFlags(c)...)
		if err := runAll(build); err != nil {
			return t, err
		}
	}
	size := strconv.Itoa(w.size)
	for run := range b.runs {
		for i, best := range t.seconds {
			if run > 0 && i > 0 && best > farBehind*t.fastestPeer() {
				continue
			}
			seconds, err := command{program(i), size}.expect(w.name + " " + w.checksum)
			if err != nil {
				return t, err
			}
			t.seconds[i] = min(best, seconds)
		}
	}
	row := "| `" + w.name + "` |"
	for _, seconds := range t.seconds {
		row += fmt.Sprintf(" %.0f ms |", seconds*1000)
	}
	row += fmt.Sprintf(" **%.2f** |", t.ratio())
	for i := range 2 {
		used, err := b.usageOf(command{program(i), size})
		if err != nil {
			return t, err
		}
		row += fmt.Sprintf(" %.1f MB |", used.megabytes)
	}
	fmt.Println(row)
	return t, nil
}

func (b *bench) helloSize() error {
	hello := b.path("hello")
	if err := runAll(command{b.viper, "build", "--release", b.source("tools", "hello.vp"), "-o", hello}, command{"strip", hello}); err != nil {
		return err
	}
	file, err := os.Stat(hello)
	if err == nil {
		fmt.Printf("\nA stripped release \"hello\" is %d bytes.\n", file.Size())
	}
	return err
}
