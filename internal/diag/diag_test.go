package diag

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/source"
)

func find(f *source.File, text string) source.Span {
	start := f.Base + source.Pos(strings.Index(f.Text, text))
	return source.Span{Start: start, End: start + source.Pos(len(text))}
}

func rendered(t *testing.T, files *source.Set, l *List, colour bool) string {
	t.Helper()
	var out strings.Builder
	if err := Render(&out, files, l, colour); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func example() (*source.Set, *List) {
	files, l := &source.Set{}, &List{}
	f := files.Add("a b.vp", "ready = 1\r\n\tf(\"世\", redy)\r\n")
	l.Errorf("name", find(f, "redy"), "unknown name '%s'", "redy").
		Note(find(f, "ready"), "this is close").Hint("check the <spelling>").Replace(find(f, "redy"), "ready", "use 'ready'")
	l.Warnf("link", source.Span{}, "no position")
	return files, l
}

func TestRender(t *testing.T) {
	files, l := example()
	want := `a b.vp:2:9: error: unknown name 'redy'
        f("世", redy)
                ^~~~
a b.vp:1:1: note: this is close
    ready = 1
    ^~~~~
  note: check the <spelling>
  fix: use 'ready'
        f("世", ready)
warning: no position
`
	if got := rendered(t, files, l, false); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := rendered(t, files, l, true); !strings.Contains(got, "\x1b[1;31merror:\x1b[0m") {
		t.Errorf("no colour in %q", got)
	}
}

func TestRenderClipsAndCleans(t *testing.T) {
	var files source.Set
	var l List
	f := files.Add("long.vp", strings.Repeat("é", 50_000)+"\x1b[2Jhere"+strings.Repeat("é", 50_000))
	l.Errorf("syntax", find(f, "here"), "bad \x1b[2J")
	got := rendered(t, &files, &l, false)
	if len(got) > 1000 || strings.Contains(got, "\x1b") || !strings.HasPrefix(got, "long.vp:1:50005: error:") {
		t.Errorf("got %q", got)
	}
}

func TestRenderJSON(t *testing.T) {
	files, l := example()
	var out strings.Builder
	if err := RenderJSON(&out, files, l); err != nil {
		t.Fatal(err)
	}
	var got []jsonDiagnostic
	if err := json.Unmarshal([]byte(out.String()), &got); err != nil {
		t.Fatal(err)
	}
	if len(got) != 2 || got[0].jsonPlace != (jsonPlace{"a b.vp", 2, 9, 2, 13, "unknown name 'redy'"}) ||
		len(got[0].Notes) != 2 || got[0].Fix.Replacement != "ready" || got[1].Severity != "warning" {
		t.Errorf("got %s", out.String())
	}
	out.Reset()
	if err := RenderJSON(&out, files, &List{}); err != nil || out.String() != "[]\n" {
		t.Errorf("an empty list gives %q, %v", out.String(), err)
	}
}

func TestSort(t *testing.T) {
	var files source.Set
	var l List
	b, a := files.Add("b.vp", "x y"), files.Add("a.vp", "x y")
	l.Warnf("", find(b, "y"), "third")
	l.Warnf("", find(b, "x"), "second")
	l.Warnf("", find(b, "y"), "third")
	if l.HasErrors() {
		t.Error("warnings count as errors")
	}
	l.Errorf("", find(a, "y"), "first")
	l.Sort(&files)
	var got []string
	for _, d := range l.Items {
		got = append(got, d.Message)
	}
	if !slices.Equal(got, []string{"first", "second", "third"}) || !l.HasErrors() {
		t.Errorf("got %q", got)
	}
}

func TestSuggest(t *testing.T) {
	candidates := []string{"ready", "length", "Point", "cat", "car", "x"}
	for name, want := range map[string]string{
		"redy": "ready", "lnegth": "length", "point": "Point", "cab": "car", "y": "", "width": "", "ready": "",
	} {
		for range 2 {
			if got := Suggest(name, candidates); got != want {
				t.Errorf("Suggest(%q) = %q, want %q", name, got, want)
			}
			slices.Reverse(candidates)
		}
	}
}

func TestMends(t *testing.T) {
	var files source.Set
	var l List
	main, shapes := files.Add("main.vp", "x: float = y\n"), files.Add("shapes.vp", "\nclass Box:\n")
	d := l.Errorf("type", find(main, "y"), "wrong").Mend(find(main, "float"), "double", "use double")
	if d.Fix == nil || d.Suggestion() != nil {
		t.Errorf("a lone mend gives the fix %v and the suggestion %v", d.Fix, d.Suggestion())
	}
	class := find(shapes, "class").Start
	d.Mend(source.Span{Start: class, End: class}, "shared ", "share it")
	want := `main.vp:1:12: error: wrong
    x: float = y
               ^
  fix: use double
    x: double = y
  fix: shapes.vp:2: share it
    shared class Box:
  note: ` + "`viper check --fix` does this\n"
	if got := rendered(t, &files, &l, false); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}

	var out strings.Builder
	if err := RenderJSON(&out, &files, &l); err != nil {
		t.Fatal(err)
	}
	var got []jsonDiagnostic
	if err := json.Unmarshal([]byte(out.String()), &got); err != nil {
		t.Fatal(err)
	}
	if got[0].Fix != nil || len(got[0].Mends) != 2 || got[0].Mends[1].File != "shapes.vp" {
		t.Errorf("got %s", out.String())
	}
}
