package servers

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/testenv"
)

// Like those of sockets, these programs are slow to build and cannot be interpreted, so each is built once.
func TestAsyncio(t *testing.T) {
	t.Parallel()
	const unseen = "error: nothing awaited the exception of this call: ValueError: "
	for _, p := range []asyncProgram{
		{name: "tasks"},
		{name: "streams", isPortable: true},
		{name: "order", args: []string{"1", "40"}},
		{
			name: "reports", defines: []string{"ASYNCIO_LINGER=0"},
			stderr: "warning: this coroutine was never awaited\n" +
				unseen + "forgotten\nnote: it was raised here\n" +
				unseen + "second\nnote: it was raised here\n",
		},
	} {
		t.Run(p.name, p.check)
	}
}

type asyncProgram struct {
	name          string
	args, defines []string
	stderr        string // without its positions
	isPortable    bool   // it is also checked for macOS, with --safe
}

func (p asyncProgram) check(t *testing.T) {
	stem := filepath.Join("..", "async", "_asyncio", p.name)
	r := driver.Request{Root: stem + ".vp"}
	r.Defines = p.defines
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	p.requirePrinted(t, command(ctx, buildRequest(t, r), p.args...), stem+".out")

	text, err := os.ReadFile(r.Root)
	must(t, err)
	if strings.Contains(string(text), "\n# CPython prints the same.\n") {
		args := append([]string{"-I", filepath.Join("..", "cpython", "_programs", "prelude.py"), r.Root}, p.args...)
		p.requirePrinted(t, command(ctx, testenv.Need(t, "python3"), args...), stem+".out")
	}

	if p.isPortable {
		r.Target = "aarch64-apple-darwin"
		requireSafe(t, r)
	}
}

func (p asyncProgram) requirePrinted(t *testing.T, cmd *exec.Cmd, expected string) {
	t.Helper()
	want, err := os.ReadFile(expected)
	must(t, err)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	got, err := cmd.Output()
	reported := regexp.MustCompile(`(?m)^.*\.vp:\d+:\d+: `).ReplaceAllString(stderr.String(), "")
	if diff := cmp.Diff(string(want)+p.stderr, string(got)+reported); err != nil || diff != "" {
		t.Errorf("%s: %v; -want +got:\n%s", cmd, err, diff)
	}
}
