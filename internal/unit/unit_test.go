package unit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/backend/llvm"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/unit"
)

// split compiles a main.vp and other modules, which are given as names and texts.
func split(t *testing.T, o unit.Options, files map[string]string) (*ir.Program, []*unit.Unit) {
	t.Helper()
	overlay := map[string]string{}
	for name, text := range files {
		overlay[ospath.Abs(name)] = text
	}
	result := frontend.Compile(frontend.Options{Root: "main.vp", Overlay: overlay, Target: target.Host(), Goal: frontend.Executable, Release: o.Optimize})
	if result.Program == nil {
		t.Fatal(result.Diagnostics.Items)
	}
	return result.Program, unit.Split(result.Program, o)
}

// find returns a function, and the unit that defines it.
func find(t *testing.T, units []*unit.Unit, name string) (*ir.Func, *unit.Unit) {
	t.Helper()
	for _, u := range units {
		for _, f := range u.Funcs {
			if f.Name == name && u.Presence(f).IsDefined() {
				return f, u
			}
		}
	}
	t.Fatalf("no unit defines %s", name)
	return nil, nil
}

const boxes = `
class Box:
    def __init__(self, name: String):
        self.name = name

def count() -> int64:
    boxes = [Box("%s"), Box("%[1]s too")]
    boxes.sort(key=lambda box: len(box.name))
    return len(boxes)
`

func TestAnotherModuleShiftsNothing(t *testing.T) {
	textsOfB := func(a string) (texts []string) {
		p, units := split(t, unit.Options{Size: 1}, map[string]string{
			"main.vp": "import a\nimport b\ndef main():\n    print(a.count() + b.count())\n", "a.vp": a, "b.vp": fmt.Sprintf(boxes, "b"),
		})
		printer := llvm.NewPrinter(p, llvm.Options{Debug: true})
		for _, u := range units {
			isOfB := func(f *ir.Func) bool { return strings.HasPrefix(f.Name, "b.") && u.Presence(f).IsDefined() }
			if !slices.ContainsFunc(u.Funcs, isOfB) {
				continue
			}
			var text strings.Builder
			if err := printer.Print(&text, u); err != nil {
				t.Fatal(err)
			}
			texts = append(texts, text.String())
		}
		return texts
	}
	// The second has namesakes of b's class, lambda and instances, which the front end meets first.
	before, after := textsOfB("def count() -> int64:\n    return 0\n"), textsOfB(fmt.Sprintf(boxes, "a"))
	if diff := cmp.Diff(before, after); diff != "" || len(before) < 3 {
		t.Errorf("b had %d units, which changed:\n%s", len(before), diff)
	}
}

func TestInliningAcrossUnits(t *testing.T) {
	large := "(x: int) -> int:\n" + strings.Repeat("    x = x * 3 + 1\n", 60) + "    return x\n"
	_, units := split(t, unit.Options{Size: 1, Optimize: true}, map[string]string{"main.vp": `
def small(x: int) -> int:
    return x + 1
def once` + large + `
def work(x: int) -> int:
    for i in range(x):
        x += often(i)
    return once(small(x))
def often` + large + `
def main():
    print(work(3))
`})
	work, u := find(t, units, "main.work")
	if small, home := find(t, units, "main.small"); u.Presence(small) != unit.Copied || home.Presence(small) != unit.Shared {
		t.Error("a small callee was not copied")
	}
	var kept []string
	for in := range work.Instrs {
		if u.KeepsCall(in) {
			kept = append(kept, in.Args[0].(*ir.Func).Name)
		}
	}
	if !slices.Equal(kept, []string{"main.once"}) {
		t.Errorf("the calls that are not to be inlined are %v", kept)
	}
}
