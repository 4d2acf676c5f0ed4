package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/viper/viper/internal/toolchain"
)

func TestProgressLeavesNoTrace(t *testing.T) {
	var screen strings.Builder
	var now time.Time
	p := newProgress(&screen, func() time.Time { return now })
	expect := func(want string) {
		t.Helper()
		p.draw()
		if got := screen.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		screen.Reset()
	}
	p.Stage("compile")
	now = now.Add(progressDelay - 1)
	expect("")

	now = now.Add(time.Second)
	p.Units(toolchain.Tally{Done: 3, Total: 8})
	line := eraseLine + "viper: compile 3/8, 2 s"
	expect(line)

	fmt.Fprint(p, "half a ")
	expect(eraseLine + "half a ")
	fmt.Fprintln(p, "warning")
	expect("warning\n" + line)

	p.finish()
	expect(eraseLine)
}
