//go:build unix

package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/viper/viper/internal/target"
)

// install makes the only compilers on PATH. Each prints a banner, and logs that it was run.
func install(t *testing.T, banners map[string]string) (log string) {
	dir := t.TempDir()
	log = filepath.Join(dir, "log")
	for name, banner := range banners {
		must(t, os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, "#!/bin/sh\necho %s >>'%s'\necho '%s'\n", name, log, banner), 0o700))
	}
	t.Setenv("PATH", dir)
	return log
}

func TestFind(t *testing.T) {
	const gcc = "cc (GCC) 12.2.0"
	for _, row := range []struct {
		banners map[string]string
		backend Backend
		want    string
	}{
		{map[string]string{"clang-9": "", "clang-19": "", "clang-format-30": "", "clang": "clang version 16.0.6", "cc": gcc}, Auto, "clang-19 (back end llvm)"},
		{map[string]string{"clang-15": "", "clang": "Apple clang version 17.0.0"}, Auto, "clang (back end llvm)"},
		{map[string]string{"clang-14": "", "cc": gcc}, Auto, "cc (back end c)"},
		{map[string]string{"clang": "Debian clang version 14.0.6"}, Auto, "clang (back end c)"},
		{map[string]string{"clang-14": "", "cc": gcc}, LLVM, "clang-14 is version 14: install"},
		{map[string]string{"clang-14": "", "clang-15": "", "cc": gcc}, Auto, "clang-15 (back end llvm)"},
		{map[string]string{"clang-13": "", "cc": gcc}, Auto, "cc (back end c)"},
		{map[string]string{"cc": "FreeBSD clang version 18.1.5"}, Auto, "cc (back end llvm)"},
		{map[string]string{"clang-19": "", "gcc": gcc}, C, "gcc (back end c)"},
		{map[string]string{"clang-19": ""}, C, "clang-19 (back end c)"},
		{map[string]string{"cc": gcc}, LLVM, "needs clang 15 or newer"},
		{map[string]string{"zig": "clang version 20.1.8"}, Auto, "zig cc (back end llvm)"},
		{map[string]string{"zig": "clang version 20.1.8", "cc": gcc}, Auto, "/cc (back end c)"},
		{nil, Auto, "no C compiler was found: install"},
	} {
		install(t, row.banners)
		tools, err := Find(t.Context(), newCache(t), target.Host(), Choice{Backend: row.backend})
		if got := fmt.Sprint(tools, err); !strings.Contains(got, row.want) {
			t.Errorf("%v: got %s, want %s", row.banners, got, row.want)
		}
	}
}

func TestBestForWindows(t *testing.T) {
	const mingw, clang = "x86_64-w64-mingw32-", "clang version 19.1.7"
	windows, err := target.Lookup("x86_64-windows-gnu")
	must(t, err)
	for _, row := range []struct {
		banners map[string]string
		backend Backend
		want    string
	}{
		{map[string]string{mingw + "gcc": "", "clang": clang, "zig": clang}, Auto, "/clang"},
		{map[string]string{mingw + "gcc": "", "clang": clang, "zig": clang}, C, mingw + "gcc"},
		{map[string]string{mingw + "clang": clang, "gcc": ""}, Auto, mingw + "clang"},
		{map[string]string{"clang": clang, "zig": clang}, Auto, "/zig cc"},
	} {
		install(t, row.banners)
		if got := (finder{t.Context(), newCache(t)}).best(windows, row.backend); !strings.HasSuffix(got.String(), row.want) {
			t.Errorf("%v: got %s, want %s", row.banners, got, row.want)
		}
	}
	if advice := noCompiler(windows, "windows").Error(); !strings.Contains(advice, "llvm-mingw") || strings.Contains(advice, "Debian") {
		t.Errorf("got %s", advice)
	}
}

func TestSplitCommand(t *testing.T) {
	folder := filepath.Dir(install(t, map[string]string{"my cc": "", "my": ""}))
	for text, want := range map[string][]string{
		"zig  cc ":                      {"zig", "cc"},
		`"C:\My Tools\gcc" -DA='b "c"'`: {`C:\My Tools\gcc`, `-DA=b "c"`},
		folder + "/my cc":               {folder + "/my cc"},
		folder + "/my cc -m32":          {folder + "/my cc", "-m32"},
	} {
		if got := splitCommand(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestChangeISA(t *testing.T) {
	got := changeISA("rv32i2p1_m2p0_a2p1_c2p0_zve32x1p0", []string{"+zba", "+f", "-a", "+m"})
	if want := "rv32i_m_f_c_zve32x_zba"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFindAsksOnce(t *testing.T) {
	log, c := install(t, map[string]string{"clang": "clang version 16.0.6"}), newCache(t)
	for range 3 {
		_, err := Find(t.Context(), c, target.Host(), Choice{})
		must(t, err)
	}
	if runs, _ := os.ReadFile(log); string(runs) != "clang\n" {
		t.Errorf("the runs were %q", runs)
	}
}

// The child of the compiler holds a pipe open, so the pipe ends only when the child does.
func TestCancelEndsChildren(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := run(ctx, "", "", "sh", "-c", `(sleep 20; echo survived) >"$0" & wait`, pipe)
		done <- err
	}()
	reader, err := os.Open(pipe)
	must(t, err)
	cancel()
	text, _ := io.ReadAll(reader)
	if err := <-done; !errors.Is(err, context.Canceled) || len(text) > 0 {
		t.Errorf("got %v, and the child wrote %q", err, text)
	}
	must(t, reader.Close())
}
