package fix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
)

type texts = map[string]string

// edit replaces the first occurrence of old, in any file. With a ‸ in old, it inserts there instead.
type edit struct{ old, text string }

// rule is a diagnostic that is reported while the old text of each of its edits is there.
type rule []edit

func find(files *source.Set, pattern string) (source.Span, bool) {
	before, after, inserts := strings.Cut(pattern, "‸")
	for _, f := range files.Files {
		at := strings.Index(f.Text, before+after)
		if at < 0 {
			continue
		}
		start := f.Base + source.Pos(at)
		end := start + source.Pos(len(before))
		if inserts {
			start = end
		}
		return source.Span{Start: start, End: end}, true
	}
	return source.Span{}, false
}

func (r rule) report(files *source.Set, list *diag.List, code string) {
	d := &diag.Diagnostic{Code: code}
	for _, e := range r {
		span, found := find(files, e.old)
		if !found {
			return
		}
		d.Mend(span, e.text, "use "+strings.TrimSpace(e.text))
	}
	d.Span = d.Mends[0].Span
	list.Items = append(list.Items, d)
}

// checker stands in for the compiler. The file std.vp is its library.
func checker(names []string, rules ...rule) Check {
	return func(overlay map[string]string) (*source.Set, *diag.List, error) {
		files, list := &source.Set{}, &diag.List{}
		for _, name := range names {
			text, overlaid := overlay[ospath.Abs(name)]
			if !overlaid {
				data, err := os.ReadFile(name)
				if err != nil {
					return nil, nil, err
				}
				text = string(data)
			}
			files.Add(name, text).Library = name == "std.vp"
		}
		for i, r := range rules {
			r.report(files, list, fmt.Sprint("rule", i))
		}
		return files, list, nil
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

// create enters a new folder of files, and returns their names.
func create(t *testing.T, files texts) []string {
	t.Chdir(t.TempDir())
	for name, text := range files {
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	return slices.Sorted(maps.Keys(files))
}

func onDisk(t *testing.T) texts {
	entries, err := os.ReadDir(".")
	must(t, err)
	files := texts{}
	for _, entry := range entries {
		data, err := os.ReadFile(entry.Name())
		must(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func notes(r *Result) string {
	var list []string
	for _, d := range r.After.Diagnostics.Items {
		for _, note := range d.Notes {
			list = append(list, strings.TrimPrefix(note.Message, "not fixed: "))
		}
	}
	return strings.Join(list, "; ")
}

func TestOneFile(t *testing.T) {
	for _, c := range []struct {
		name, text string
		rules      []rule
		want, note string
	}{
		{"chain", "x = A\n", []rule{{{"B", "C"}}, {{"A", "B"}}}, "x = C\n", ""},
		{"duplicates", "x = (A)\n", []rule{{{"(‸A", "-"}}, {{"(‸A", "-"}, {"(‸A", "-"}}}, "x = (-A)\n", ""},
		{"overlap", "x = A + B\n", []rule{{{"A + B", "B - C"}}, {{"B", "D"}}}, "x = D - C\n", ""},
		{"wrappings that share an end", "x = A + B\n", []rule{{{"= ‸A", "f("}, {"‸\n", ")"}}, {{"+ ‸B", "g("}, {"‸\n", ")"}}}, "x = f(A + g(B))\n", ""},
		{"bytes are kept", "\uFEFFif A:\r\n\tx = 'é'  # c\r\n\ty = B", []rule{{{"A", "C"}}, {{"B", "D\n\tz = 1"}}},
			"\uFEFFif C:\r\n\tx = 'é'  # c\r\n\ty = D\r\n\tz = 1", ""},
		{"insertion after a byte order mark", "\uFEFFA = 1\r\n", []rule{{{"‸A", "import m\n"}, {"A", "B"}}}, "\uFEFFimport m\r\nB = 1\r\n", ""},
		{"broken file", "x = A\nif\n", []rule{{{"A", "B"}}}, "x = A\nif\n", "a.vp has syntax errors"},
		{"breaking fix", "x = A + B\n", []rule{{{"A", "("}}, {{"B", "C"}}}, "x = A + C\n", "the fix would cause a syntax error in a.vp"},
		{"breaking fix in the way", "x = A\n", []rule{{{"A", "("}}, {{"A", "C"}}}, "x = C\n", ""},
		{"comment", "x = A  # why\n", []rule{{{"A  # why", "B"}}}, "x = A  # why\n", "the fix would remove a comment from a.vp"},
		{"own overlap", "x = AB\n", []rule{{{"AB", "C"}, {"B", "D"}}}, "x = AB\n", "the edits of the fix overlap"},
		{"idle", "x = A\n", []rule{{{"A", "A"}}}, "x = A\n", "the fix would change nothing"},
		{"oscillation", "x = A + C\n", []rule{{{"A", "B"}}, {{"B", "A"}}, {{"C", "D"}}}, "x = A + D\n", errEndless.Error()},
		{"growth", "x = A + C\n", []rule{{{"A‸", "a"}}, {{"C", "D"}}}, "x = A + D\n", errEndless.Error()},
	} {
		t.Run(c.name, func(t *testing.T) {
			names := create(t, texts{"a.vp": c.text})
			result, err := Run(checker(names, c.rules...), Rewrite)
			must(t, err)
			equal(t, onDisk(t), texts{"a.vp": c.want})
			equal(t, notes(result), c.note)
		})
	}
}

func TestChangesAreAtTheirFinalPlaces(t *testing.T) {
	names := create(t, texts{"a.vp": "é = A\n", "b.vp": "class K:\n    pass\n"})
	result, err := Run(checker(names, rule{{"A", "B"}, {"‸class", "shared "}}, rule{{"‸é = B", "import b\n"}, {"é", "öö"}}), Rewrite)
	must(t, err)
	equal(t, onDisk(t), texts{"a.vp": "import b\nöö = B\n", "b.vp": "shared class K:\n    pass\n"})
	equal(t, fmt.Sprint(result.Changes), "[a.vp:1:1: fixed: use import b a.vp:2:1: fixed: use öö a.vp:2:6: fixed: use B b.vp:1:1: fixed: use shared]")
}

func TestAMendIsWholeOrNothing(t *testing.T) {
	for _, c := range []struct {
		name, text string
		mode       os.FileMode
		note       string
	}{
		{"std.vp", "y = B\n", 0o600, "std.vp is part of the standard library"},
		{"b.vp", "y = B\n", 0o400, "b.vp is read-only"},
		{"b.vp", "y = B +\n", 0o600, "b.vp has syntax errors"},
	} {
		names := create(t, texts{"a.vp": "x = A + E\n", c.name: c.text})
		must(t, os.Chmod(c.name, c.mode))
		result, err := Run(checker(names, rule{{"A", "C"}, {"B", "D"}}, rule{{"E", "F"}}), Rewrite)
		must(t, err)
		equal(t, onDisk(t), texts{"a.vp": "x = A + F\n", c.name: c.text})
		equal(t, notes(result), c.note)
	}
}

func TestAFileWithTwoNames(t *testing.T) {
	create(t, texts{"a.vp": "x = A\n"})
	must(t, os.Symlink("a.vp", "link.vp"))
	result, err := Run(checker([]string{"link.vp", "a.vp"}, rule{{"A", "B"}}), Rewrite)
	must(t, err)
	equal(t, onDisk(t), texts{"a.vp": "x = B\n", "link.vp": "x = B\n"})
	equal(t, len(result.After.Diagnostics.Items), 0)
}

func TestNothingIsWrittenAfterAMishap(t *testing.T) {
	for name, mishap := range map[string]func() error{
		"interrupted":     func() error { return context.Canceled },
		"saved meanwhile": func() error { return os.WriteFile("b.vp", []byte("y = 2\n"), 0o600) },
	} {
		names := create(t, texts{"a.vp": "x = A\n", "b.vp": "y = B\n"})
		check := checker(names, rule{{"A", "C"}, {"B", "D"}})
		_, err := Run(func(overlay map[string]string) (*source.Set, *diag.List, error) {
			files, list, err := check(overlay)
			if len(overlay) > 0 {
				err = errors.Join(err, mishap())
			}
			return files, list, err
		}, Rewrite)
		files := onDisk(t)
		if err == nil || files["a.vp"] != "x = A\n" || files["b.vp"] == "y = D\n" {
			t.Errorf("%s: got %q, %v", name, files, err)
		}
	}
}

func TestPreview(t *testing.T) {
	names := create(t, texts{"a.vp": "x = A"})
	must(t, os.Chmod("a.vp", 0o400))
	result, err := Run(checker(names, rule{{"A", "B"}}), Preview)
	must(t, err)
	equal(t, onDisk(t), texts{"a.vp": "x = A"})
	equal(t, len(result.Before.Diagnostics.Items), 1)
	const unended = "\n\\ No newline at end of file\n"
	equal(t, string(result.Diff()), "--- ./a.vp\n+++ ./a.vp\n@@ -1,1 +1,1 @@\n-x = A"+unended+"+x = B"+unended)
}
