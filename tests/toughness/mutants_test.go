package toughness

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first mutant")
	mutants   = flag.Uint64("mutants", 150, "how many mutants to try")
	every     = flag.Int("compile", 4, "give the C compilers one in `N` of the mutants that check accepts")
	keep      = flag.String("keep", "", "save the mutants that show a fault in this `folder`")
)

type original struct{ path, text string }

// originals reads the test programs that need no flags.
func originals(t testing.TB) (list []original) {
	for _, pattern := range []string{"../*/*.vp", "../*/*/main.vp"} {
		paths, err := filepath.Glob(pattern)
		must(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(t, err)
			path, err = filepath.Abs(path)
			if must(t, err); !strings.Contains(string(text), "# flags:") {
				list = append(list, original{path, string(text)})
			}
		}
	}
	if len(list) == 0 {
		t.Fatal("there are no test programs")
	}
	return list
}

// TestMutants holds the compiler to this: whatever check accepts passes the IR verifier and compiles on both back ends.
func TestMutants(t *testing.T) {
	c := newCompiler(t)
	requests := map[*driver.Request]*toolchain.Toolchain{}
	for _, backend := range []toolchain.Backend{toolchain.LLVM, toolchain.C} {
		r := &driver.Request{Emit: driver.Emit(toolchain.Object), Code: driver.Code{Backend: backend}}
		tools, err := c.Toolchain(t.Context(), r)
		if err != nil {
			testenv.Missing(t, err.Error())
		}
		requests[r] = tools
	}
	all := originals(t)
	valid := slices.DeleteFunc(slices.Clone(all), func(o original) bool { return strings.Contains(o.text, "# error:") })
	accepted, compiled := 0, 0
	try := func(t *testing.T, root, text string, release bool) error {
		result, err := c.accept(t.Context(), root, text, release)
		if result == nil || err != nil {
			return err
		}
		if accepted++; accepted%*every != 0 {
			return c.emit(t.Context(), result, t.TempDir())
		}
		compiled++
		for r, tools := range requests {
			if err := c.translate(t.Context(), r, result, tools, t.TempDir()); err != nil {
				return err
			}
		}
		return nil
	}
	for seed := *firstSeed; seed < *firstSeed+*mutants; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			from := valid
			if random.IntN(8) == 0 {
				from = all // to test the recovery from errors
			}
			o := from[random.IntN(len(from))]
			text := mutate(random, o.text)
			if err := try(t, o.path, text, seed%2 == 0); err != nil {
				t.Logf("in %s, %s", o.path, change(o.text, text))
				if *keep != "" {
					must(t, os.WriteFile(filepath.Join(*keep, fmt.Sprintf("seed%d.vp", seed)), []byte(text), 0o600))
				}
				must(t, err)
			}
		})
	}
	t.Logf("check accepted %d of %d mutants of %d programs, and %d went through both C compilers", accepted, *mutants, len(all), compiled)
	if accepted == 0 && *mutants >= 100 {
		t.Error("no mutant got past check, so the later stages were not tested")
	}
}

// change shows the first line that differs.
func change(before, after string) string {
	was, is := strings.Split(before, "\n"), strings.Split(after, "\n")
	for i := range min(len(was), len(is)) {
		if was[i] != is[i] {
			return fmt.Sprintf("line %d:\n-%s\n+%s", i+1, was[i], is[i])
		}
	}
	return "unchanged"
}
