package driver

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

// module is the model of a source file. Every one has a class, a lambda and a text with the same names as the others'.
type module struct {
	factor, blankLines, extraClasses int
}

func (m module) source() string {
	text := strings.Repeat("\n", m.blankLines) + fmt.Sprintf(`
class Item:
    def __init__(self, count: int):
        self.count = count
        self.name = String("item")

def total() -> int:
    items = [Item(2), Item(3)]
    scale = lambda item: item.count * %d
    sum = scale(items[0]) + scale(items[1])
`, m.factor)
	var classes string
	for k := range m.extraClasses {
		classes += fmt.Sprintf("class Trouble%d(Exception):\n    pass\n", k)
		text += fmt.Sprintf("    try:\n        raise Trouble%[1]d()\n    except Trouble%[1]d:\n        sum += 1\n", k)
	}
	return text + "    return sum\n" + classes
}

type application []module

// write returns what the program should print.
func (a application) write(t *testing.T) string {
	var imports, calls, want string
	for i, m := range a {
		must(t, os.WriteFile(fmt.Sprintf("m%d.vp", i), []byte(m.source()), 0o600))
		imports += fmt.Sprintf("import m%d\n", i)
		calls += fmt.Sprintf("    print(m%d.total())\n", i)
		want += fmt.Sprintln(5*m.factor + m.extraClasses)
	}
	must(t, os.WriteFile("main.vp", []byte(imports+"def main():\n"+calls), 0o600))
	return want
}

type lastTally struct{ toolchain.Tally }

func (*lastTally) Stage(string)                  {}
func (l *lastTally) Units(tally toolchain.Tally) { l.Tally = tally }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCache(t *testing.T) *cache.Cache {
	c, err := cache.At(t.TempDir())
	must(t, err)
	return c
}

// buildInUnits may run in any goroutine.
func buildInUnits(t *testing.T, c *cache.Cache, code Code, want string) ([]byte, toolchain.Tally) {
	var tally lastTally
	d := &Driver{Cache: c, Stderr: t.Output(), Verify: true, UnitSize: 1200, Watcher: &tally}
	artifact, err := d.Build(t.Context(), &Request{Root: "main.vp", Emit: EmitExecutable, Code: code})
	if err != nil {
		t.Error(err)
		return nil, tally.Tally
	}
	got, err := exec.Command(artifact.Path).Output()
	if err != nil || strings.ReplaceAll(string(got), "\r", "") != want {
		t.Errorf("the program printed %q (%v), want %q", got, err, want)
	}
	program, err := os.ReadFile(artifact.Path)
	if err != nil {
		t.Error(err)
	}
	return program, tally.Tally
}

func TestUnitsAfterRandomEdits(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere a program may record where its objects were")
	}
	testenv.Need(t, "cc")
	t.Chdir(t.TempDir())
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	random := rand.New(rand.NewPCG(1, 2))
	edits := random.Perm(3)
	for _, code := range []Code{{Backend: toolchain.Auto}, {Backend: toolchain.C}} {
		app, warm := application{{factor: 2}, {factor: 3}, {factor: 4}, {factor: 5, extraClasses: 1}}, newCache(t)
		want := app.write(t)
		var racers sync.WaitGroup
		for range 2 {
			racers.Go(func() { buildInUnits(t, warm, code, want) })
		}
		racers.Wait()

		var edited []byte
		for _, edit := range edits {
			m := &app[random.IntN(len(app))]
			*[]*int{&m.factor, &m.blankLines, &m.extraClasses}[edit] += 1 + random.IntN(2)
			want = app.write(t)
			var tally toolchain.Tally
			edited, tally = buildInUnits(t, warm, code, want)
			isConstant := edit == 0
			if tally.Total < 3 || isConstant && tally.Reused != tally.Total-1 {
				t.Errorf("%s: after edit %d, %d of %d units came from the cache", code.Backend, edit, tally.Reused, tally.Total)
			}
		}
		edits = []int{0} // C takes longer to compile
		cores := runtime.GOMAXPROCS(1)
		fresh, _ := buildInUnits(t, newCache(t), code, want)
		runtime.GOMAXPROCS(cores)
		if !bytes.Equal(edited, fresh) {
			t.Errorf("%s: one core and an empty cache made another program", code.Backend)
		}
	}
}
