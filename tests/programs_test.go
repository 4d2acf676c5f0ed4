package tests

import (
	"flag"
	"hash/crc32"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

var (
	sanitize = flag.Bool("sanitize", testenv.CI(), "build the C back end's debug programs with AddressSanitizer and UBSan")
	cross    = flag.Uint("cross", map[bool]uint{true: 12}[testenv.CI()], "run one program in `N` on AArch64 under qemu; 0 is none")
	wine     = flag.Uint("wine", map[bool]uint{true: 24}[testenv.CI()], "run one program in `N` for Windows under wine; 0 is none")
	optimize = flag.Uint("optimize", 3, "give the C compiler -O2 for one release build of C in `N`, and -O1, which takes half as long, for the rest")
	unitSize = flag.Int("unit-size", 0, "cut each program into units of `N` instructions")
	folder   = flag.String("programs", ".", "look for programs in `DIR`")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // each compilation is small, and all of it soon dies
	os.Exit(m.Run())
}

// census counts what TestPrograms did.
type census struct{ programs, interpreted, crossed, underWine atomic.Int32 }

func TestPrograms(t *testing.T) {
	t.Parallel()
	roots, err := findCases(*folder)
	must(t, err)
	h, count := newHarness(t), &census{}
	t.Cleanup(func() {
		t.Logf("%d programs were run, %d in the interpreter, %d on AArch64 and %d under wine",
			count.programs.Load(), count.interpreted.Load(), count.crossed.Load(), count.underWine.Load())
	})
	for _, root := range roots {
		c, err := loadCase(root)
		if err != nil {
			t.Error(err)
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.onlyChecked() {
				h.check(t, c)
				return
			}
			count.programs.Add(1)
			h.runEverywhere(t, c, count)
		})
	}
}

func (c *testCase) onlyChecked() bool {
	return c.expects("error") || c.skips("run") || c.request.Target != "" || c.request.Freestanding
}

func (h *harness) check(t *testing.T, c *testCase) {
	result := h.compile(t, &c.request, frontend.Check, false)
	c.requireMarked(t, result)
}

func (c *testCase) requireMarked(t *testing.T, result *frontend.Result) {
	t.Helper()
	if problems := c.judgeDiagnostics(result.Files, result.Diagnostics); problems != nil {
		t.Fatalf("\n%s\nall that was reported:\n%s", strings.Join(problems, "\n"), rendered(result.Files, result.Diagnostics.Items...))
	}
}

func (c *testCase) requireOutcome(t *testing.T, got outcome) {
	t.Helper()
	if problems := c.judgeOutcome(got); problems != nil {
		t.Fatalf("\n%s", strings.Join(problems, "\n"))
	}
}

// runEverywhere compiles once for each mode, and gives that program to both back ends. It stops at a compilation
// that fails, which the others would only repeat.
func (h *harness) runEverywhere(t *testing.T, c *testCase, count *census) {
	for _, mode := range []string{"debug", "release"} {
		r := c.request
		r.Release = mode == "release"
		r.Leaks = r.Leaks || !r.Release && !c.skips("leaks")
		var result *frontend.Result
		for _, backend := range []toolchain.Backend{toolchain.LLVM, toolchain.C} {
			if c.skips(mode, string(backend)) || testing.Short() && (r.Release || backend == toolchain.C) {
				continue
			}
			r.Backend = backend
			if *sanitize && backend == toolchain.C && !r.Release && !c.skips("sanitize") {
				c.addSanitizer(t, &r)
			}
			if backend == toolchain.C && r.Release && !c.isSampled(*optimize) {
				r.CFlags = slices.Concat([]string{"-O1"}, r.CFlags)
			}
			if r.Sanitize == driver.SanitizeThreads {
				result = nil // the library differs
			}
			compiled := true
			t.Run(string(backend)+"-"+mode, func(t *testing.T) {
				if result == nil {
					compiled = false
					result = h.compileCase(t, c, &r, false)
					compiled = true
				}
				c.requireOutcome(t, h.native(t, c, &r, result))
			})
			if !compiled {
				return
			}
		}
	}
	// The interpreter has no stdin and no linker.
	if !c.skips("interpreter") && c.stdin == "" && c.request.Files == nil && !c.request.Leaks {
		t.Run("interpreter", func(t *testing.T) {
			got := interpret(t, h.compileCase(t, c, &c.request, true), c.args)
			count.interpreted.Add(1)
			c.requireOutcome(t, got)
		})
	}
	h.runAcross(t, c, foreign{"aarch64", "aarch64-linux-gnu", "aarch64-linux-gnu-gcc", *cross, &count.crossed})
	h.runAcross(t, c, foreign{"wine", "x86_64-windows-gnu", "x86_64-w64-mingw32-gcc", *wine, &count.underWine})
}

// addSanitizer turns on the sanitizer that a case names, or else the usual ones. Those go through clang, which takes
// a third of gcc's time over them; the release build is still gcc's. To see the lines of a report, use `viper run --sanitize`.
func (c *testCase) addSanitizer(t *testing.T, r *driver.Request) {
	r.Sanitize = c.sanitizer
	if r.Sanitize != "" {
		return
	}
	r.Sanitize = driver.SanitizeMemory
	r.CC = testenv.Need(t, "clang-19")
	r.CFlags = slices.Concat(r.CFlags, []string{"-g0"})
	r.LdFlags = slices.Concat(r.LdFlags, []string{"-fuse-ld=lld"})
}

// foreign is another target that programs are run for.
type foreign struct {
	name, triple, compiler string
	oneIn                  uint // the size of the sample
	count                  *atomic.Int32
}

// hash picks samples by name, so that adding a program changes no other's.
func (c *testCase) hash() uint {
	return uint(crc32.ChecksumIEEE([]byte(c.name)))
}

func (c *testCase) isSampled(oneIn uint) bool {
	return oneIn != 0 && c.hash()%oneIn == 0
}

// runAcross picks each program's back end and mode by its name too. When every program is run, it is on both back
// ends, with the other mode for the second.
func (h *harness) runAcross(t *testing.T, c *testCase, machine foreign) {
	if !c.isSampled(machine.oneIn) || c.skips(machine.name) || c.request.Libraries != nil {
		return
	}
	choices := []uint{c.hash() >> 16}
	if machine.oneIn == 1 {
		choices = append(choices, ^choices[0])
	}
	t.Run(machine.name, func(t *testing.T) {
		testenv.Need(t, machine.compiler)
		if len(h.compile(t, &c.request, frontend.Executable, false).Libraries) > 0 {
			t.Skip("it links a library, which is installed only for this machine")
		}
		machine.count.Add(1)
		for _, choice := range choices {
			mode := c.allowed([2]string{"release", "debug"}, choice&1)
			backend := c.allowed([2]string{"llvm", "c"}, choice>>1&1)
			r := c.request
			r.Target, r.Release, r.Backend = machine.triple, mode == "release", toolchain.Backend(backend)
			t.Run(backend+"-"+mode, func(t *testing.T) {
				c.requireOutcome(t, h.native(t, c, &r, h.compileCase(t, c, &r, false)))
			})
		}
	})
}

// allowed returns the chosen one of a pair, or the other if the case skips it.
func (c *testCase) allowed(pair [2]string, chosen uint) string {
	if c.skips(pair[chosen]) {
		return pair[1-chosen]
	}
	return pair[chosen]
}

func (h *harness) compileCase(t *testing.T, c *testCase, r *driver.Request, open bool) *frontend.Result {
	t.Helper()
	result := h.compile(t, r, frontend.Executable, open)
	c.requireMarked(t, result)
	return result
}
