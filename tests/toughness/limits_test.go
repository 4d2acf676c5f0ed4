package toughness

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/tests/toughness/extreme"
)

func TestPastTheLimits(t *testing.T) {
	c := newCompiler(t)
	for _, excess := range extreme.Excesses() {
		t.Run(excess.Name, func(t *testing.T) {
			root, err := excess.Files().Write(t.TempDir())
			must(t, err)
			request := &driver.Request{Root: root, Source: driver.Source{Target: excess.Target, ComptimeSteps: 10 * fewSteps}}
			o, err := request.Options(frontend.Check)
			must(t, err)
			result, err := c.compile(t.Context(), o)
			must(t, err)
			const fewLines, fewBytes = 24, 3000
			text := rendered(result)
			if !result.Diagnostics.HasErrors() || !strings.HasPrefix(text, root+":") || !strings.Contains(text, excess.Error) {
				t.Errorf("want an error in main.vp with %q, got:\n%.2000s", excess.Error, text)
			} else if strings.Count(text, "\n") > fewLines || len(text) > fewBytes {
				t.Errorf("the error is %d bytes long:\n%.2000s", len(text), text)
			}
		})
	}
}

// Each level has two ways to the one below, so this ends only if no type is visited once for each way.
func TestDiamonds(t *testing.T) {
	c := newCompiler(t)
	text := "interface I0:\n    def f(self)\nvirtual class C0:\n    def f(self): pass\n"
	for i := range 40 {
		text += fmt.Sprintf("interface J%[1]d(I%[1]d): pass\ninterface K%[1]d(I%[1]d): pass\ninterface I%[2]d(J%[1]d, K%[1]d): pass\n"+
			"class D%[1]d(C%[1]d): pass\nclass E%[1]d(C%[1]d): pass\nclass C%[2]d(D%[1]d, E%[1]d): pass\n", i, i+1)
	}
	result, err := c.accept(t.Context(), filepath.Join(t.TempDir(), "main.vp"), text+"x: I40 = C40()\nx.f()\n", false)
	if must(t, err); result == nil {
		t.Error("check refuses the program")
	}
}

// Time is for bench/limits to measure. What is allocated does not depend on the machine, and shows most quadratic work.
func TestGrowthIsLinear(t *testing.T) {
	c := newCompiler(t)
	for _, growth := range extreme.Growths() {
		t.Run(growth.Name, func(t *testing.T) {
			allocated := func(size int) float64 {
				root, err := growth.Files(size).Write(t.TempDir())
				must(t, err)
				o, err := (&driver.Request{Root: root}).Options(frontend.Executable)
				must(t, err)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				result, err := c.compile(t.Context(), o)
				if must(t, err); result.Diagnostics.HasErrors() {
					t.Fatalf("%.2000s", rendered(result))
				}
				must(t, c.emit(t.Context(), result, t.TempDir()))
				runtime.ReadMemStats(&after)
				return float64(after.TotalAlloc - before.TotalAlloc)
			}
			// Four times the size is four times the memory, or sixteen if it is quadratic.
			if small, large := allocated(growth.Size/16), allocated(growth.Size/4); large > 6*small {
				t.Errorf("%d take %.0f MB, and %d take %.0f MB", growth.Size/16, small/1e6, growth.Size/4, large/1e6)
			}
		})
	}
}
