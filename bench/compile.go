package main

import (
	"fmt"
	"math/rand/v2"
	"os"
)

// applicationModules makes about 50,000 lines.
const applicationModules = 200

// mostCompileRuns is low, since one run of the table takes a good part of a minute.
const mostCompileRuns = 3

// compileRow is one task of the compiler, beside a peer.
type compileRow struct {
	task  string
	lines int
	viper usage
	peer  float64 // seconds
}

func (b *bench) compileTimes() error {
	// Each language's own library is to be in its cache, and the application is not.
	warmUp, err := b.newApplication(1)
	if err != nil {
		return err
	}
	for _, flags := range [][]string{nil, {"--release"}} {
		if _, err := b.buildBoth("", warmUp, flags...); err != nil {
			return err
		}
	}

	var best []compileRow
	for range min(b.runs, mostCompileRuns) {
		rows, err := b.compileRows()
		if err != nil {
			return err
		}
		for i, earlier := range best {
			rows[i].viper.seconds = min(rows[i].viper.seconds, earlier.viper.seconds)
			rows[i].peer = min(rows[i].peer, earlier.peer)
		}
		best = rows
	}
	heading("task", "lines", "Viper", "peer", "Viper / peer", "Viper memory")
	for _, r := range best {
		fmt.Printf("| %s | %d | %.2f s | %.2f s | **%.2f** | %.0f MB |\n",
			r.task, r.lines, r.viper.seconds, r.peer, r.viper.seconds/r.peer, r.viper.megabytes)
	}
	return nil
}

// compileRows runs each task once, on programs that no cache has seen.
func (b *bench) compileRows() ([]compileRow, error) {
	check, err := b.checkApplication(applicationModules)
	if err != nil {
		return nil, err
	}
	half, err := b.checkApplication(applicationModules / 2)
	if err != nil {
		return nil, err
	}
	debug, rebuild, err := b.buildAndRebuild()
	if err != nil {
		return nil, err
	}
	tenth, err := b.newApplication(applicationModules / 10)
	if err != nil {
		return nil, err
	}
	release, err := b.buildBoth("release build of a tenth, beside `go build`", tenth, "--release")
	if err != nil {
		return nil, err
	}
	hello, err := b.buildHello()
	if err != nil {
		return nil, err
	}
	return []compileRow{
		{"check, beside `go build`", debug.lines, check, debug.peer},
		{"check, beside a check of half the modules", debug.lines, check, half.seconds},
		debug, rebuild, release, hello,
	}, nil
}

func (b *bench) newApplication(modules int) (*application, error) {
	folder, err := os.MkdirTemp(b.work, "application")
	if err != nil {
		return nil, err
	}
	a := &application{folder: folder, modules: modules, seed: rand.Uint64()}
	return a, a.write()
}

func (b *bench) checkApplication(modules int) (usage, error) {
	a, err := b.newApplication(modules)
	if err != nil {
		return usage{}, err
	}
	return b.usageOf(command{b.viper, "check", a.path("main.vp")})
}

func (b *bench) buildAndRebuild() (build, rebuild compileRow, err error) {
	a, err := b.newApplication(applicationModules)
	if err == nil {
		build, err = b.buildBoth("debug build, beside `go build`", a)
	}
	if err == nil {
		err = a.edit()
	}
	if err == nil {
		rebuild, err = b.buildBoth("rebuild after editing one line, beside the same in Go", a)
	}
	return build, rebuild, err
}

// buildBoth builds an application in both languages, which must print the same.
func (b *bench) buildBoth(task string, a *application, flags ...string) (row compileRow, err error) {
	row = compileRow{task: task, lines: a.lines}
	ours, theirs := a.path("ours"), a.path("theirs")
	row.viper, err = b.usageOf(append(command{b.viper, "build", a.path("main.vp"), "-o", ours}, flags...))
	if err != nil {
		return row, err
	}
	_, row.peer, err = command{"go", "build", "-C", a.folder, "-o", theirs}.run()
	if err != nil {
		return row, err
	}
	want, _, err := command{theirs}.run()
	if err == nil {
		_, err = command{ours}.expect(want)
	}
	return row, err
}

// buildHello measures what the least build costs.
func (b *bench) buildHello() (row compileRow, err error) {
	source, output := b.path("hello.vp"), b.path("hello")
	text := fmt.Sprintf("print(\"hello %d\")\n", rand.Uint32())
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		return row, err
	}
	row = compileRow{task: "debug build of \"hello\", beside `clang -O0 -g`", lines: 1}
	row.viper, err = b.usageOf(command{b.viper, "build", source, "-o", output})
	if err == nil {
		_, row.peer, err = command{b.clang, "-O0", "-g", b.source("tools", "hello.c"), "-o", output}.run()
	}
	return row, err
}
