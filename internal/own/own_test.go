package own_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/target"
)

const declarations = `
class Item:
    n: int

class Store:
    items: list[Item]
    spares: list[Item]
    current: Item

    def add(self):
        self.items.append(Item(0))

`

// analyse returns all that the compiler says of a program, with its hidden costs.
func analyse(t *testing.T, text string) []*diag.Diagnostic {
	t.Helper()
	root := filepath.Join(t.TempDir(), "main.vp")
	result := frontend.Compile(frontend.Options{
		Root: root, Overlay: map[string]string{root: declarations + text}, Target: target.Host(), ExplainCopies: true,
	})
	if result.Diagnostics.HasErrors() {
		t.Fatal(result.Diagnostics.Items[0].Message)
	}
	return result.Diagnostics.Items
}

func trackedNames(said []*diag.Diagnostic) (names []string) {
	for _, d := range said {
		name, _, isTracked := strings.Cut(d.Message, " is tracked")
		if isTracked && !strings.HasPrefix(name, "this ") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestOnlyConflictsAreTracked(t *testing.T) {
	for _, c := range []struct{ name, want, text string }{
		{"a callee grows the list", "held", `
def use(s: Store):
    held = s.items[0]
    s.add()
    print(held.n)
`},
		{"the name is dead by then", "", `
def use(s: Store):
    held = s.items[0]
    print(held.n)
    s.add()
`},
		{"another list grows", "", `
def use(s: Store):
    held = s.spares[0]
    s.add()
    print(held.n)
`},
		{"a write in place", "", `
def use(s: Store):
    held = s.current
    s.current.n = 5
    print(held.n)
`},
		{"through mutual recursion", "held", `
def even(s: Store, n: int):
    if n > 0:
        odd(s, n - 1)

def odd(s: Store, n: int):
    even(s, n - 1)
    s.current = Item(n)

def use(s: Store):
    held = s.current
    even(s, 4)
    print(held.n)
`},
		{"through a closure", "held", `
def use(s: Store):
    def grow():
        s.add()

    held = s.items[0]
    grow()
    print(held.n)
`},
		{"through one target of a dynamic call", "held", `
class Idle:
    def run(self, s: Store):
        pass

class Busy(Idle):
    def run(self, s: Store):
        s.add()

def use(s: Store, task: Idle):
    held = s.items[0]
    task.run(s)
    print(held.n)

def main():
    use(Store([Item(1)]), Busy())
`},
		{"arguments that overlap", "item", `
def use(s: Store, item: Item):
    s.add()
    print(item.n)

def main():
    s = Store([Item(1)])
    use(s, s.items[0])
`},
		{"arguments that never do", "", `
def use(s: Store, item: Item):
    s.add()
    print(item.n)

def main():
    s = Store([Item(1)])
    use(s, s.current)
`},
		{"a caller that cannot be seen", "item", `
export def use(s: Store, item: Item):
    s.add()
    print(item.n)
`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := strings.Join(trackedNames(analyse(t, c.text)), " "); got != c.want {
				t.Errorf("tracked %q, want %q", got, c.want)
			}
		})
	}
}

func TestDeadOriginalIsMoved(t *testing.T) {
	const text = `
def use(rows: list[list[int]]):
    row = [1]
    rows.append(row)
`
	if said := analyse(t, text); len(said) != 0 {
		t.Errorf("the last use of a name: %s", said[0].Message)
	}
	said := analyse(t, text+"    print(row)\n")
	if len(said) != 1 || !strings.Contains(said[0].Message, "copies it, since it is still in use") {
		t.Errorf("a name that is read afterwards got %d remarks", len(said))
	}
}

// The budget runs out on the way, and the safe answer must be given from there on.
func TestLongFunctionLosesNoConflict(t *testing.T) {
	const names = 1500
	var text strings.Builder
	text.WriteString("def use(s: Store):\n")
	for i := range names {
		fmt.Fprintf(&text, "    held%d = s.items[0]\n    s.add()\n", i)
	}
	for i := range names {
		fmt.Fprintf(&text, "    held%d.n += 1\n", i)
	}
	if got := len(trackedNames(analyse(t, text.String()))); got != names {
		t.Errorf("%d of %d names are tracked", got, names)
	}
}
