package opt_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

var seeds = flag.Int("seeds", 1, "how many programs of random loops to try")

// grammar gives the forms of each <part> of a random loop.
var grammar = map[string][]string{
	"loop": {
		"for i in range(n):<body>", "for i in range(1, n):<body>", "for i in range(n, -1, -1):<body>", "for i in range(k, n, 2):<body>",
		"for i in range(len(b)):<body>", "for i in range(g.width):<body>", "for i, x in enumerate(s):<body>", "for i in range(int64(n)):<body>",
		"i = 0\n    while i < n:<body>\n        i += 1", "i = 0\n    while i <= n:\n        i += 2<body>",
		"i = n\n    while i >= 0:<body>\n        i -= 1", "i = 0\n    while i < len(a):<body>\n        i += 1",
		"i = 0\n    step = k + 2\n    while i < n:<body>\n        i += step", "i = uint8(250)\n    while i != 3:<body>\n        i += 1",
		"i = 2147483645\n    while i > 0:<body>\n        i += 1",
	},
	"body": {"\n        <line>", "\n        <line>\n        <line>", "\n        <line>\n        if <test>:\n            <line>", "\n        if <test>:\n            break\n        <line>"},
	"line": {
		"total += <read>", "total += <read> * <read>", "<place> = <read>", "<place> += <read> & 3", "<place> = total & 7", "total += <read>\n        <change>",
		"<change>",
	},
	"change": {
		"k += 1", "g.width += 1", "g.widen()", "bump(&g.width)", "bump(&k)", "shorten(a)", "shorten(g.rows[1])", "lift()", "g.rows[1] = [1, 2, 3]",
		"g.cells[0] = Cell(1, 2)", "g.spare = None", "b.reverse()", "a = b", "s = s[1:]", "g.rows.reverse()",
	},
	"test":  {"i > 0", "total % 3 == 0", "k > 0", "<read> > 4", "i == k"},
	"place": {"a[<index>]", "b[<index>]", "s[<index>]", "g.rows[<index>][<index>]", "g.rows[k][i]", "g.cells[<index>].width", "g.fixed[<index>]"},
	"read": {
		"<place>", "<place>", "g.width", "int(len(a))", "g.get(k, int(i))", "h.rows[k][i]", "(h.rows[k][i] if h is not None else 0)",
		"(g.spare[k] if g.spare is not None else 0)",
	},
	"index": {
		"i", "i", "i", "k", "1", "i + 1", "i - 1", "n - i", "i + k", "2 * i", "i * k", "i + g.width", "level", "i + level", "g.cells[0].width",
		"i - 2147483645", "uint8(i)", "b[1]", "len(a) - 1 - i", "i % 4",
	},
}

var part = regexp.MustCompile(`<[a-z]+>`)

func expand(random *rand.Rand, text string) string {
	return part.ReplaceAllStringFunc(text, func(name string) string {
		forms := grammar[strings.Trim(name, "<>")]
		return expand(random, forms[random.IntN(len(forms))])
	})
}

const parameters = "g: Grid, h: Grid | None, a: list[int], b: list[int], s: slice[int], n: int, k: int"

// withLoops returns a program whose first argument chooses among some functions.
func withLoops(t *testing.T, bodies []string) string {
	support, err := os.ReadFile("testdata/loops.vp")
	if err != nil {
		t.Fatal(err)
	}
	functions, choices := string(support), "def choose(which: int, "+parameters+") -> int:\n"
	for i, body := range bodies {
		functions += fmt.Sprintf("def loop%d(%s) -> int:\n    total = 0\n    %s\n    return total\n", i, parameters, body)
		choices += fmt.Sprintf("    if which == %d:\n        return loop%[1]d(g, h, a, b, s, n, k)\n", i)
	}
	return functions + choices + "    return 0\n"
}

func compile(t *testing.T, text string, release bool) *ir.Program {
	t.Helper()
	path, err := filepath.Abs("loops.vp")
	if err != nil {
		t.Fatal(err)
	}
	result := frontend.Compile(frontend.Options{
		Root: path, Overlay: map[string]string{path: text}, Target: target.Host(), Goal: frontend.Executable, Release: release,
		KeepOpen: !release, // a closed debug build would add a backtrace to its panics
	})
	if result.Program == nil {
		var report strings.Builder
		_ = diag.Render(&report, result.Files, result.Diagnostics, false) // to memory
		t.Fatal(report.String())
	}
	if err := ir.Verify(result.Program); err != nil {
		t.Fatal(err)
	}
	return result.Program
}

// outcome has the output and the panic, if any. The interpreter also reports a read outside an object.
func outcome(p *ir.Program, args ...int) string {
	var words []string
	for _, arg := range args {
		words = append(words, strconv.Itoa(arg))
	}
	var output strings.Builder
	status, err := comptime.Run(p, &output, &output, words...)
	return fmt.Sprint(output.String(), status, err)
}

func TestHoistingChangesNoOutcome(t *testing.T) {
	const loops, runs = 80, 3
	for seed := range uint64(*seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		bodies := make([]string, loops)
		for i := range bodies {
			bodies[i] = expand(random, "<loop>")
		}
		text := withLoops(t, bodies)
		plain, hoisted := compile(t, text, false), compile(t, text, true)
		for i := range loops * runs {
			args := []int{i / runs, random.IntN(9), random.IntN(5) - 1, random.IntN(3)}
			if want, got := outcome(plain, args...), outcome(hoisted, args...); got != want {
				t.Fatalf("seed %d, arguments %v:\n    %s\ngot  %s\nwant %s", seed, args, bodies[i/runs], got, want)
			}
		}
	}
}

// hasBareLoop reports whether some loop of a function has no check, and so no branch but its own test.
func hasBareLoop(f *ir.Func) bool {
	return slices.ContainsFunc(f.InnermostLoops(), func(loop ir.Loop) bool {
		branches := 0
		for _, b := range loop.Blocks {
			for _, in := range b.Instrs {
				if in.Op == ir.OpCall && in.Args[0].(*ir.Func).Role == ir.RoleElement {
					return false
				}
				if in.Op == ir.OpBranch {
					branches++
				}
			}
		}
		return branches == 1
	})
}

func TestChecksLeaveALoopThatCannotChangeThem(t *testing.T) {
	cases := []struct {
		body   string
		isBare bool
	}{
		{"for i in range(n):\n        a[i] += b[i + 1]", true},
		{"for i in range(n, 0, -1):\n        g.rows[k][i] = g.rows[k - 1][i - 1] + g.width", true},
		{"for i in range(n):\n        s[i * k] = s[n - i]", true},
		{"for i in range(n):\n        g.cells[i].value = g.get(k, i) + lift()", true},
		{"i = 0\n    while i < len(a):\n        a[i] = g.fixed[i]\n        i += 1", true},
		{"for i in range(n):\n        shorten(b)\n        a[i] = 0", false},
		{"for i in range(n):\n        g.widen()\n        a[i + g.width] = 0", false},
		{"for i in range(n):\n        s[i] = a[i]", false}, // a slice may lie anywhere
	}
	var bodies []string
	for _, c := range cases {
		bodies = append(bodies, c.body)
	}
	check := func(text string, isReinterpreted bool) {
		p := compile(t, text, true)
		for i, c := range cases {
			f := p.Funcs[slices.IndexFunc(p.Funcs, func(f *ir.Func) bool { return f.Display == fmt.Sprint("loop", i) })]
			usesLists := strings.Contains(c.body, "a[") || strings.Contains(c.body, "g.")
			if want := c.isBare && (!isReinterpreted || !usesLists); hasBareLoop(f) != want {
				t.Errorf("with a cast %v: bare is not %v for\n    %s", isReinterpreted, want, c.body)
			}
		}
	}
	check(withLoops(t, bodies), false)
	check(withLoops(t, bodies)+"def cast(p: void*) -> Grid*:\n    return p\n", true)
}
