package tests

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/toolchain"
)

var (
	respelledFolder = flag.String("respelled", "", "write each respelled program that fails to `DIR`")
	respellEach     = flag.Bool("each", false, "try every respelling alone on every program, and not only one")
)

// TestRespelled rewrites each program that runs in ways that must not matter, and holds it to the same outcome.
func TestRespelled(t *testing.T) {
	t.Parallel()
	roots, err := findCases(*folder)
	must(t, err)
	h := newHarness(t)
	for _, root := range roots {
		c, err := loadCase(root)
		must(t, err)
		if c.onlyChecked() {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			h.respell(t, c)
		})
	}
}

// respell tries each respelling alone as well as all at once, since the fault that one finds can hide another's.
// By default a program's name picks one to try alone.
func (h *harness) respell(t *testing.T, c *testCase) {
	alone := respellings
	if !*respellEach {
		picked := c.hash() % uint(len(respellings))
		alone = respellings[picked : picked+1]
	}
	for _, r := range alone {
		t.Run(r.name, func(t *testing.T) { h.runRespelled(t, c, []respelling{r}) })
	}
	if !t.Failed() {
		t.Run("all", func(t *testing.T) { h.runRespelled(t, c, respellings) })
	}
}

func (h *harness) runRespelled(t *testing.T, original *testCase, chosen []respelling) {
	c, text := h.respelled(t, original, chosen)
	unchanged, err := os.ReadFile(c.request.Root)
	must(t, err)
	if text == string(unchanged) {
		t.Skip("there is nothing to respell")
	}
	t.Cleanup(func() {
		if t.Failed() && *respelledFolder != "" {
			name := strings.ReplaceAll(t.Name(), "/", "_") + ".vp"
			must(t, os.MkdirAll(*respelledFolder, 0o755))
			must(t, os.WriteFile(filepath.Join(*respelledFolder, name), []byte(text), 0o644))
		}
	})
	interpreted := false
	needsProcess := c.stdin != "" || c.request.Files != nil || c.request.Leaks
	if !needsProcess && !c.skips("interpreter") {
		t.Run("interpreter", func(t *testing.T) {
			got := interpret(t, h.compileText(t, c, text, true), c.args)
			interpreted = true
			c.requireOutcome(t, got)
		})
	}
	if interpreted || t.Failed() {
		return
	}
	if c.skips("llvm") {
		c.request.Backend = toolchain.C
	}
	c.request.Release = c.skips("debug")
	c.request.Leaks = c.request.Leaks || !c.skips("debug", "leaks")
	c.requireOutcome(t, h.native(t, c, &c.request, h.compileText(t, c, text, false)))
}

// compileText compiles a case with other text for its root file. Warnings may come and go, but errors may not.
func (h *harness) compileText(t *testing.T, c *testCase, text string, open bool) *frontend.Result {
	t.Helper()
	result := h.tryText(t, c, text, open)
	if result.Diagnostics.HasErrors() {
		isWarning := func(d *diag.Diagnostic) bool { return d.Severity != diag.Error }
		t.Fatalf("\n%s", rendered(result.Files, slices.DeleteFunc(result.Diagnostics.Items, isWarning)...))
	}
	return result
}

func (h *harness) tryText(t *testing.T, c *testCase, text string, open bool) *frontend.Result {
	t.Helper()
	path, err := filepath.Abs(c.request.Root)
	must(t, err)
	o, err := c.request.Options(frontend.Executable)
	must(t, err)
	o.KeepOpen = open
	o.Overlay = map[string]string{path: text}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	result, err := h.driver(t).Compile(ctx, o)
	must(t, err)
	return result
}

// wellTyped leaves out the new lines that have an error. One that causes an error elsewhere stays, and fails the test.
func (h *harness) wellTyped(t *testing.T, c *testCase, file *source.File, newLines []insertion) []insertion {
	if len(newLines) == 0 {
		return nil
	}
	result := h.tryText(t, c, insertAll(file, newLines), false)
	hasError := map[int]bool{}
	for _, d := range result.Diagnostics.Items {
		if d.Severity == diag.Error {
			hasError[result.Files.Position(d.Span.Start).Line] = true
		}
	}
	var kept []insertion
	for linesAdded, each := range inOrder(newLines) {
		line := 1 + strings.Count(file.Text[:each.at-file.Base], "\n") + linesAdded
		if !hasError[line] {
			kept = append(kept, each)
		}
	}
	if len(kept) == len(newLines) {
		return kept
	}
	// An error of one pass hides those of the next.
	return h.wellTyped(t, c, file, kept)
}

var linePattern = regexp.MustCompile(`\.vp:\d`)

// respelled returns the new text of a case's root file, and a copy of the case whose marks have moved with their lines.
func (h *harness) respelled(t *testing.T, original *testCase, chosen []respelling) (*testCase, string) {
	c := *original
	c.marks = slices.Clone(c.marks)
	data, err := os.ReadFile(c.request.Root)
	must(t, err)
	text := string(data)
	printsLines := linePattern.MatchString(c.stdout + strings.Join(c.stderr, "\n"))
	for _, r := range chosen {
		files := &source.Set{}
		file := files.Add(c.request.Root, text)
		problems := &diag.List{}
		tree := syntax.Parse(file, problems)
		if problems.HasErrors() {
			break // compiling will say where
		}
		insertions := r.find(tree)
		if r.isTentative {
			insertions = h.wellTyped(t, &c, file, insertions)
		}
		staysOnLine := func(each insertion) bool { return !strings.Contains(each.text, "\n") }
		newLines := slices.DeleteFunc(slices.Clone(insertions), staysOnLine)
		if printsLines && len(newLines) > 0 {
			continue
		}
		c.moveMarks(files, newLines)
		text = insertAll(file, insertions)
	}
	return &c, text
}

// moveMarks moves the root file's marks down by the lines that are put in above them.
func (c *testCase) moveMarks(files *source.Set, newLines []insertion) {
	for i, m := range c.marks {
		for _, each := range newLines {
			isAbove := m.file == c.request.Root && files.Position(each.at).Line <= m.line
			if isAbove {
				c.marks[i].line++
			}
		}
	}
}

// Respellings that changed nothing would pass every program.
func TestRespellingsRewrite(t *testing.T) {
	c := caseOf(t, `class Box:
    items: list[int]

def f(box: Box):
    xs = box.items
    part = xs[1:]
    print(f"{box=}", len(part))
    xs.append(1)
    assert False  # panic: here

f(Box([1]))
`)
	const want = `class Box:
    items: list[int]

def f(box: Box):
    r1_xs = (box.items)
    if (False): (r1_xs).append((1))
    if (False): box.items = (box.items)
    r1_part = (r1_xs[1:])
    if (False): r1_xs[1:] = (r1_xs[1:])
    print((f"{box=}"), (len((r1_part))))
    (r1_xs).append((1))
    if (False): (r1_xs).append((1))
    assert False  # panic: here

f((Box(([1]))))
`
	moved, got := newHarness(t).respelled(t, c, respellings)
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	const wantLine = 13
	if line := moved.marks[0].line; line != wantLine {
		t.Errorf("the mark is on line %d, want %d", line, wantLine)
	}
}
