package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/viper/viper/internal/toolchain"
)

const (
	progressDelay = 2 * time.Second
	progressTick  = 100 * time.Millisecond
	eraseLine     = "\r\x1b[K"
)

// progress follows one build. It times the stages, and can show the latest on a line of a terminal.
// The build's messages are written through it, so that the line is never mixed with them.
type progress struct {
	out io.Writer
	now func() time.Time

	mutex   sync.Mutex
	stages  []stage
	units   toolchain.Tally
	isShown bool
	midLine bool // a message is not complete yet
	isOver  bool
}

type stage struct {
	name  string
	start time.Time
}

func newProgress(out io.Writer, now func() time.Time) *progress {
	return &progress{out: out, now: now, stages: []stage{{"prepare", now()}}}
}

// Stage implements driver.Watcher.
func (p *progress) Stage(name string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.stages = append(p.stages, stage{name, p.now()})
}

// Units implements driver.Watcher.
func (p *progress) Units(tally toolchain.Tally) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.units = tally
}

func (p *progress) Write(text []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(text) > 0 {
		p.erase()
		p.midLine = text[len(text)-1] != '\n'
	}
	return p.out.Write(text)
}

func (p *progress) erase() {
	if p.isShown {
		fmt.Fprint(p.out, eraseLine)
		p.isShown = false
	}
}

// animate draws until the build is over.
func (p *progress) animate() {
	for p.draw() {
		time.Sleep(progressTick)
	}
}

// draw shows the line if the build has taken long enough, and reports whether the build goes on.
func (p *progress) draw() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	elapsed := p.now().Sub(p.stages[0].start)
	if p.isOver || p.midLine || elapsed < progressDelay {
		return !p.isOver
	}
	text := p.stages[len(p.stages)-1].name
	if p.units.Done < p.units.Total {
		text += fmt.Sprintf(" %d/%d", p.units.Done, p.units.Total)
	}
	fmt.Fprintf(p.out, "%sviper: %s, %d s", eraseLine, text, elapsed/time.Second)
	p.isShown = true
	return true
}

// finish takes the line away for good.
func (p *progress) finish() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	p.isOver = true
}

// printTimings lists how long each stage took.
func (p *progress) printTimings() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	end := p.now()
	row := func(name string, start, end time.Time, note string) {
		fmt.Fprintf(p.out, "%-10s %7.2f s%s\n", name, end.Sub(start).Seconds(), note)
	}
	for i, s := range p.stages {
		next, note := end, ""
		if i+1 < len(p.stages) {
			next = p.stages[i+1].start
		}
		switch {
		case len(p.stages) == 1:
			note = "  the output was in the cache"
		case s.name == "compile" && p.units.Total > 0:
			note = fmt.Sprintf("  %d units, %d from the cache", p.units.Total, p.units.Reused)
		}
		row(s.name, s.start, next, note)
	}
	row("total", p.stages[0].start, end, "")
}
