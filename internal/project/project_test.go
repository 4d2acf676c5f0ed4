package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
)

// enter makes a folder of files, given as names and texts, the working folder.
func enter(t *testing.T, pairs ...string) {
	tree := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		tree[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

func TestProjectFilesAsPeopleSaveThem(t *testing.T) {
	const text = `{"name": "café", "source_dir": ".\\my src", "includes": ["lib/"]}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\uFEFF" + text + "\r\n", wide, strings.ReplaceAll(text, "é", "e\u0301")} {
		enter(t, "app/project.json", saved, "app/my src/café.vp", "", "app/my src/other.vp", "", "app/lib/x.vp", "")
		for _, path := range []string{"app", "app/project.json"} {
			p, err := Open(path)
			if err != nil {
				t.Fatal(err)
			}
			root, err := p.Root()
			if root != filepath.FromSlash("app/my src/café.vp") || !slices.Equal(p.Includes, []string{filepath.Join("app", "lib")}) || p.Warnings != nil {
				t.Errorf("got %q, %v, %+v", root, err, p)
			}
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"name\": \"a\",\n}":  "project.vpj:3:1: a project file is JSON",
		"":                          "project.vpj:1:1:",
		"[]":                        "one JSON object",
		"{\"name\": \"caf\xe9\"}":   "project.vpj:1:14: this is not UTF-8",
		`{"name": "../a"}`:          `"name" must be`,
		`{"includes": "lib"}`:       "a list of folders",
		`{"source_dir": "nowhere"}`: "no folder nowhere",
		`{"name": "a"}`:             "no main.vp or a.vp",
	} {
		enter(t, "project.vpj", text)
		p, err := Open(".")
		if err == nil {
			_, err = p.Root()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	enter(t, "project.vpj", `{"sourcedir": "src", "includes": ["gone"], "version": "1"}`)
	if p, err := Open("."); err != nil || len(p.Warnings) != 2 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestOnlyHeaderFlagsAreForChecking(t *testing.T) {
	enter(t, "app/project.vpj", `{"cflags": ["-DA=1", "-fplugin=x.so", "-Iinc", "-B", "tools", "-D"]}`, "app/main.vp", "")
	p, err := Open("app/main.vp")
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Settings.HeaderFlags(); !slices.Equal(got, []string{"-DA=1", "-I" + filepath.Join("app", "inc")}) {
		t.Errorf("got %q", got)
	}
}

func TestTestFiles(t *testing.T) {
	const test = "def test_a(): pass\n"
	enter(t, "project.vpj", `{"source_dir": "src"}`, "src/main.vp", "", "src/deep/a.vp", test, "src/.hidden/b.vp", test, "tests/c.vp", test, "else/d.vp", test)
	p, err := Open(".")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := p.TestFiles(); !slices.Equal(got, []string{filepath.FromSlash("src/deep/a.vp"), filepath.FromSlash("tests/c.vp")}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCreateOverwritesNothing(t *testing.T) {
	enter(t, "old/src/greeting.vp", "mine", "blocked/tests", "a file")
	for _, folder := range []string{"old", "blocked"} {
		if err := Create(folder); err == nil || isFile(filepath.Join(folder, "project.vpj")) {
			t.Errorf("%s: got %v, or a part of a project", folder, err)
		}
	}
	if err := Create(`say "hi"`); err != nil {
		t.Fatal(err)
	}
	if p, err := Open(`say "hi"`); err != nil || p.Name != `say "hi"` || p.Warnings != nil {
		t.Errorf("got %+v, %v", p, err)
	}
}
