package format

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

var update = flag.Bool("update", false, "rewrite the expected output")

func formatted(t *testing.T, text string) string {
	t.Helper()
	got, parses := checked(t, text)
	if !parses {
		t.Fatalf("%.80q has a syntax error", text)
	}
	return got
}

func TestStyle(t *testing.T) {
	inputs, err := filepath.Glob("testdata/*.in")
	if err != nil || inputs == nil {
		t.Fatal("no inputs:", err)
	}
	for _, input := range inputs {
		got, golden := formatted(t, read(t, input)), strings.TrimSuffix(input, ".in")+".golden"
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(read(t, golden), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", input, diff)
		}
	}
}

func TestFilesAsSaved(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "",
		"\n \n":                                 "",
		"x=1\nclass A: pass":                    "x = 1\n\n\nclass A:\n    pass\n",
		"# only":                                "# only\n",
		"\uFEFFé=1":                             "\uFEFFé = 1\n",
		"if a:\r\n\tb='''c\r\nd'''#e\r\n\tf\ng": "if a:\r\n    b = \"\"\"c\r\nd\"\"\"  # e\r\n    f\r\ng\r\n",
	} {
		if got := formatted(t, text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestSyntaxErrorsAreLeftAlone(t *testing.T) {
	got, files, diagnostics := Source("bad.vp", "x = 1\ny = (\n")
	if got != nil || len(diagnostics.Items) != 1 || files.Position(diagnostics.Items[0].Span.Start).Line != 2 {
		t.Errorf("got %q and %v", got, diagnostics.Items)
	}
}

func TestResultPastALimit(t *testing.T) {
	deep := strings.Repeat("(", syntax.MaxNesting-1) + "a" + strings.Repeat(")", syntax.MaxNesting-1)
	got, _, diagnostics := Source("deep.vp", "x = a, a, "+deep)
	if got != nil || len(diagnostics.Items) != 1 || !strings.Contains(diagnostics.Items[0].Message, "in the result, the code is nested") {
		t.Errorf("got %.80q and %v", got, diagnostics.Items)
	}
}

// Every width of every construct must either fit or be split.
func TestLinesFit(t *testing.T) {
	for n := 1; n <= 45; n++ {
		name := strings.Repeat("é", n)
		for _, statement := range []string{
			"x = f(x, x, x)", "x = x + x * x", "return x, x, x", "if x and f(x) < x: pass", "def f(x: x, y=x) -> x*: pass",
			"x = [x for x in x if x]", "assert x == x, x", "from x import x, x as y", "x = f(x).x(x).x(x)", "x: x* = {x: x}",
			"for x in f(x, x): pass", "class x(x, x): pass", "with x as x, x: pass", "f(x=x if x else x)", "del x, x, x",
			"match a:\n case x | x if x: pass", "raise x(x, x)", "x = (x*)(x) + x*(x)", "x[x + x] += x", "typedef x = x[x, x]",
		} {
			got := formatted(t, strings.ReplaceAll(statement, "x", name))
			for line := range strings.Lines(got) {
				if source.Width(line) > maxWidth+1 && !strings.HasPrefix(line, "del") {
					t.Fatalf("a line is too long:\n%s", got)
				}
			}
		}
	}
}

func TestLargeInputs(t *testing.T) {
	repeat := strings.Repeat
	for _, c := range []struct {
		text  string
		lines int
	}{
		{"x = [" + repeat("a, ", 100_000) + "]", 100_002},
		{"if a: b\n" + repeat("elif a: b\n", 5_000), 10_002},
		{"x = a" + repeat(" + a", 9_000), 9_003},
		{repeat("# c\n", 20_000) + repeat("a;", 20_000), 40_000},
	} {
		if got := strings.Count(formatted(t, c.text), "\n"); got != c.lines {
			t.Errorf("%.40q… became %d lines, want %d", c.text, got, c.lines)
		}
	}
}

func TestDifference(t *testing.T) {
	for _, c := range []struct {
		a, b   string
		differ bool
	}{
		{"x = (a+0xa)", "x = a + 10", false},
		{"x = a + 1", "x = a + 2", true},
		{"x = a + 1", "x = a - 1", true},
		{"x = f((a))", "x = f(a)", true},
		{"x = a[1:]", "x = a[:1]", true},
		{"x = 'a'", "x = b'a'", true},
		{"if a:\n b\n c", "if a:\n b\nc", true},
		{"a # b", "a", true},
	} {
		if _, differ := difference(parse(c.a), parse(c.b)); differ != c.differ {
			t.Errorf("%q and %q: got %v", c.a, c.b, differ)
		}
	}
}
