package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
)

// workload is a folder with one program in three languages. Each takes a size, and prints its name and a checksum.
type workload struct {
	name     string
	size     int
	checksum string
}

var workloads = []workload{
	{"vcall", 30000, "1707058519768540248"},
	{"megacall", 30000, "5837251852606840180"},
	{"scatter", 200, "146552839154781821"},
	{"downcast", 40000, "21881594327040000"},
	{"crosscast", 8000, "13398958133860544"},
	{"typeswitch", 30000, "14978669834594144"},
	{"eval", 30000, "2651262215359084141"},
	{"packets", 60000, "454212866562242176"},
	{"trees", 1000, "8935593474961301"},
	{"nbody", 20000, "26.469374"},
	{"words", 2000000, "13947136803689213906"},
}

// forms are the workloads of counted objects, generators and closures, which have a table of their own.
var forms = []workload{
	{"avl", 300000, "133292 18"},
	{"generator", 150000, "15253442767112771824"},
	{"closure", 180000, "1760425771455060752"},
}

var compilers = []string{"Viper", "g++", "clang++", "Go"}

// farBehind is how many times slower than the fastest peer another must be for one run of it to be enough.
const farBehind = 3

// timing is a workload's best seconds, in the order of compilers.
type timing struct {
	name    string
	seconds []float64
}

func (t timing) fastestPeer() float64 { return slices.Min(t.seconds[1:]) }

func (t timing) ratio() float64 { return t.seconds[0] / t.fastestPeer() }

func runHeading() {
	heading(slices.Concat([]string{"workload"}, compilers, []string{"Viper / fastest", "Viper memory", "g++ memory"})...)
}

func (b *bench) runTimes(chosen []workload) error {
	runHeading()
	var timings []timing
	var logs float64
	for _, w := range chosen {
		t, err := b.runTime(w)
		if err != nil {
			return err
		}
		timings, logs = append(timings, t), logs+math.Log(t.ratio())
	}
	fmt.Printf("| geometric mean | | | | | **%.2f** | | |\n", math.Exp(logs/float64(len(timings))))
	if b.chart != "" {
		if err := os.WriteFile(b.chart, chart(timings), 0o666); err != nil {
			return err
		}
	}
	return b.helloSize()
}

// runTime prints a workload's row. The programs take turns, so that a busy spell slows them all.
func (b *bench) runTime(w workload) (timing, error) {
	t := timing{w.name, slices.Repeat([]float64{math.Inf(1)}, len(compilers))}
	program := func(i int) string { return b.path(w.name + strconv.Itoa(i)) }
	cpp := b.source(w.name, "main.cpp")
	if err := runAll(
		command{b.viper, "build", "--release", b.source(w.name, "main.vp"), "-o", program(0)},
		command{"g++", "-std=c++20", "-O2", "-flto", cpp, "-o", program(1)},
		command{b.clang, "--driver-mode=g++", "-std=c++20", "-O2", cpp, "-o", program(2)},
		command{"go", "build", "-o", program(3), b.source(w.name, "main.go")},
	); err != nil {
		return t, err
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
		megabytes, err := b.peak(command{program(i), size})
		if err != nil {
			return t, err
		}
		row += fmt.Sprintf(" %.1f MB |", megabytes)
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
