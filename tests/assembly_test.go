package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

// These tests read the assembly of a release build, for what running a program cannot show.

const (
	x86Linux = "x86_64-linux-gnu"
	cortexM  = "thumbv7em-none-eabi"
)

// route is one way to assembly.
type route struct {
	target, cc string
	backend    toolchain.Backend
}

func (r route) String() string { return r.target + "-" + string(r.backend) + "-" + r.cc }

var (
	x86Routes = []route{
		{x86Linux, "clang-19", toolchain.LLVM}, {x86Linux, "clang-19", toolchain.C}, {x86Linux, "x86_64-linux-gnu-gcc", toolchain.C},
	}
	cortexRoutes = []route{{cortexM, "clang-19", toolchain.LLVM}, {cortexM, "clang-19", toolchain.C}}
)

// assembly is the text that a C compiler wrote.
type assembly string

func (r route) assemble(t *testing.T, name string) assembly {
	t.Helper()
	request := &driver.Request{Root: filepath.Join("c", "_assembly", name), Emit: driver.Emit(toolchain.Assembly)}
	request.Target, request.CC, request.Backend = r.target, testenv.Need(t, r.cc), r.backend
	request.Release, request.Unchecked = true, true
	h := newHarness(t)
	result := h.compile(t, request, frontend.Object, false)
	if result.Program == nil {
		t.Fatalf("%s has errors", name)
	}
	product, err := h.driver(t).Translate(t.Context(), request, result, h.toolchain(t, request), t.TempDir())
	must(t, err)
	text, err := os.ReadFile(product.Path)
	must(t, err)
	return assembly(text)
}

func (a assembly) function(t *testing.T, name string) string {
	t.Helper()
	_, rest, found := strings.Cut(string(a), "\n"+name+":")
	if !found {
		t.Fatalf("there is no function %s", name)
	}
	body, _, _ := strings.Cut(rest, "\t.size\t")
	return body
}

var (
	x86Access = regexp.MustCompile(`(?m)^\t(mov\w+)\t(?:.*\(%|0, |.*, 0$)`)
	armAccess = regexp.MustCompile(`(?m)^\t((?:ldr|str|ldm|stm)\w*)`)
	// widths maps an instruction to the bytes that it moves.
	widths = map[string]string{
		"movw": "2", "movl": "4", "movd": "4", "movq": "8",
		"ldrh": "2", "strh": "2", "ldr": "4", "str": "4",
	}
)

// accesses lists the width of each of a function's loads and stores, or the instruction if it has another.
func accesses(pattern *regexp.Regexp, body string) string {
	var list []string
	for _, match := range pattern.FindAllStringSubmatch(body, -1) {
		if width := widths[match[1]]; width != "" {
			list = append(list, width)
		} else {
			list = append(list, match[1])
		}
	}
	return strings.Join(list, " ")
}

func TestVolatileAccessesInAssembly(t *testing.T) {
	t.Parallel()
	for _, r := range append(cortexRoutes, x86Routes...) {
		t.Run(r.String(), func(t *testing.T) {
			t.Parallel()
			code := r.assemble(t, "registers.vp")
			pattern, eight := x86Access, "8"
			if r.target == cortexM {
				pattern, eight = armAccess, "4 4"
			}
			for name, want := range map[string]string{
				"read_bytes": "4", "write_bytes": "4", "clear_bytes": "4", "write_bits": "2",
				"read_three":  "4 4 4 .*", // and then the stores, which may have any width
				"clear_eight": eight, "copy_many": "4( 4)+", "packed_fields": "4 4", "marked_fields": "4 4",
				"local": "4 4 4", "parameter": "4 4 4", "address_zero": "4 4",
			} {
				body := code.function(t, name)
				if got := accesses(pattern, body); !regexp.MustCompile("^" + want + "$").MatchString(got) {
					t.Errorf("%s has accesses of %q bytes, not %q:%s", name, got, want, body)
				}
			}
			// Code that follows an access to address 0 is still there.
			for name, constant := range map[string]string{"address_zero": "99", "tested_later": "7[27]"} {
				if body := code.function(t, name); !regexp.MustCompile(`[$#]` + constant).MatchString(body) {
					t.Errorf("%s has lost its %s:%s", name, constant, body)
				}
			}
		})
	}
}

func TestLargeFramesAreProbed(t *testing.T) {
	t.Parallel()
	onePage := regexp.MustCompile(`subq\t\$4096, %rsp`)
	for _, r := range x86Routes {
		code := r.assemble(t, "frames.vp")
		for _, name := range []string{"large", "varying"} {
			if body := code.function(t, name); !onePage.MatchString(body) {
				t.Errorf("%s: %s does not take its frame a page at a time:%s", r, name, body)
			}
		}
	}
}
