package pages

import (
	"context"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/doc"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

const markup = `</script></title></pre><img src=x onerror='alert(1)'>`

// render makes the pages of the library, and of modules whose names and text look like markup.
func render(t *testing.T) Files {
	t.Helper()
	files := &source.Set{}
	text := `"""` + markup + "\n\n    " + markup + "\n`" + markup + "`" + `"""
cif NAME == "` + markup + `":
    def größe(text: str = "` + markup + `"):
        """` + markup + `\x00\x1b\u2028"""
`
	modules := map[string]*load.Module{}
	for _, name := range []string{markup, "index", "Case", "case", "std.json", "a b#c?d%e", "é"} {
		modules[name] = &load.Module{Name: name, File: syntax.Parse(files.Add(name, text), &diag.List{})}
	}
	rendered, err := Render(doc.New(files, nil, doc.Sources{Name: markup, Modules: modules}), &doc.Layouts{})
	if err != nil {
		t.Fatal(err)
	}
	return rendered
}

func TestPages(t *testing.T) {
	files := render(t)
	t.Run("text stays text", func(t *testing.T) {
		for name, data := range files {
			if strings.Contains(string(data), "<img") || strings.ContainsAny(name+string(data), "\x00\x1b") || strings.ContainsAny(name, `<>/'" #?%`) {
				t.Errorf("%q has markup or a control character", name)
			}
		}
		if page := html.UnescapeString(string(files["case-2.html"])); strings.Count(page, markup) < 6 {
			t.Errorf("text is missing from:\n%s", page)
		}
	})
	t.Run("links lead somewhere", func(t *testing.T) {
		checkLinks(t, files)
	})
	t.Run("output is the same each time", func(t *testing.T) {
		for name, data := range render(t) {
			if string(data) != string(files[name]) {
				t.Errorf("%s differs", name)
			}
		}
	})
}

func checkLinks(t *testing.T, files Files) {
	ids, links := regexp.MustCompile(` id="([^"]*)"`), regexp.MustCompile(`(?m)(?: href=| src=|^\["[^"]*","[a-z]*",)"([^":]*)"`)
	places := map[string]bool{}
	for name, data := range files {
		places[name+"#"] = true
		for _, id := range ids.FindAllStringSubmatch(string(data), -1) {
			if places[name+"#"+id[1]] {
				t.Errorf("%s has %s twice", name, id[1])
			}
			places[name+"#"+id[1]] = true
		}
	}
	count := 0
	for name, data := range files {
		for _, link := range links.FindAllStringSubmatch(string(data), -1) {
			count++
			address, err := (&url.URL{Path: "/" + name}).Parse(html.UnescapeString(link[1]))
			if err != nil || !places[address.Path[1:]+"#"+address.Fragment] {
				t.Errorf("%s links to %s, which is not there", name, link[1])
			}
		}
	}
	if count < 5000 {
		t.Errorf("only %d links were found", count)
	}
}

func TestParagraphs(t *testing.T) {
	got := paragraphs("One\nline.\n\nArgs:\n    a: first\n\n      more\n- item\n  goes on\n- next\n```\nx\n\n y\n```\n>>> 1\n1\n\n```\nopen")
	want := []paragraph{
		{"One\nline.", false}, {"Args:", false}, {"a: first\n\n  more", true}, {"- item\n  goes on", false}, {"- next", false},
		{"x\n\n y", true}, {">>> 1\n1", true}, {"open", true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOwnFiles(t *testing.T) {
	for edit, want := range map[[2]string]bool{{"", ""}: true, {"\n", "\r\n"}: true, {"text", "edited"}: false} {
		folder := t.TempDir()
		path := filepath.Join(folder, "page.html")
		if err := Write(t.Context(), folder, Files{"page.html": []byte("text\n")}); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, []byte(strings.ReplaceAll(string(data), edit[0], edit[1])), 0o666)
		}
		if err != nil || isOwn(path) != want {
			t.Errorf("after the edit %q, isOwn is not %v (%v)", edit, want, err)
		}
	}
}

func TestInterruptedWriteChangesNothing(t *testing.T) {
	folder := t.TempDir()
	if err := Write(t.Context(), folder, Files{"old.html": []byte("old\n")}); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, target := range []string{folder, filepath.Join(folder, "new")} {
		if Write(ctx, target, Files{"new.html": []byte("new\n")}) == nil {
			t.Error("no error")
		}
	}
	if left, _ := os.ReadDir(folder); len(left) != 1 || left[0].Name() != "old.html" {
		t.Errorf("the folder has %v", left)
	}
}
