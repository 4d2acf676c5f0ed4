package cpython

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	seed   = flag.String("seed", "1", "seed the random operations with `N`")
	rounds = flag.String("rounds", "4000", "do `N` random operations of each kind")
)

// Both languages have the same generator, so one program makes the same random choices in each.
func TestRandomOperations(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"containers", "text", "formats", "bytes"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := "_programs/" + name + ".vp"
			want := output(t, python(t, "", root, *seed, *rounds))
			requireSame(t, output(t, command(t, "", build(t, root), *seed, *rounds)), want)
		})
	}
}

func TestFloats(t *testing.T) {
	t.Parallel()
	testScript(t, "_programs/floats.py", build(t, "_programs/floats.vp"))
}

// A freestanding program makes the digits of floats by a method of its own.
func TestFreestandingDigits(t *testing.T) {
	t.Parallel()
	testScript(t, "_programs/digits.py", build(t, "_programs/digits.vp"))
}

// CPython writes documents, some of them damaged. Viper reads each and writes it again, or refuses it.
func TestJSON(t *testing.T) {
	t.Parallel()
	testScript(t, "_programs/documents.py", build(t, "_programs/documents.vp"))
}

// testScript gives a program the questions that a script makes up, and compares the answers of the two.
func testScript(t *testing.T, script, program string) {
	questions := output(t, python(t, "", script, "ask", *seed, *rounds))
	want := output(t, python(t, questions, script, "answer"))
	requireSame(t, output(t, command(t, questions, program)), want)
}

// The test programs that say so must expect exactly what CPython prints.
func TestExpectedOutputIsCPythons(t *testing.T) {
	t.Parallel()
	roots, err := filepath.Glob("../*/*.vp")
	must(t, err)
	found := 0
	for _, root := range roots {
		text, err := os.ReadFile(root)
		must(t, err)
		if !strings.Contains(string(text), "\n# CPython prints the same.\n") {
			continue
		}
		found++
		t.Run(strings.TrimPrefix(root, "../"), func(t *testing.T) {
			stem := strings.TrimSuffix(root, ".vp")
			expected, err := os.ReadFile(stem + ".out")
			must(t, err)
			stdin, _ := os.ReadFile(stem + ".in") // most have none
			var args []string
			if m := regexp.MustCompile(`(?m)^# args: (.*)`).FindSubmatch(text); m != nil {
				args = strings.Fields(string(m[1]))
			}
			got, err := python(t, string(stdin), root, args...).Output()
			if err != nil && !strings.Contains(string(text), "\n# exit: ") {
				t.Error(err)
			}
			requireSame(t, string(expected), string(got))
		})
	}
	if found == 0 {
		t.Error("no program is marked")
	}
}
