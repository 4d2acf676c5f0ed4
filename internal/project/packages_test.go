package project

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func resolved(t *testing.T, folder string) (*Project, error) {
	t.Helper()
	p, err := Open(folder)
	if err != nil {
		return nil, err
	}
	return p, p.Resolve(t.Context(), nil)
}

func TestAddKeepsTheFileAsItWasSaved(t *testing.T) {
	wide := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	const entry = `"wire": {"path": "wire"}`
	for before, after := range map[string]string{
		`{}`:                          `{"dependencies": {` + entry + `}}`,
		`{"z":1, "a":"é"}`:            `{"z":1, "a":"é", "dependencies": {` + entry + `}}`,
		wide(`{"dependencies":null}`): wide(`{"dependencies":{` + entry + `}}`),
		"\uFEFF{\r\n\t\"z\": 1\r\n}":  "\uFEFF{\r\n\t\"z\": 1,\r\n\t\"dependencies\": {\r\n\t\t" + entry + "\r\n\t}\r\n}",
	} {
		enter(t, "project.json", before, "wire/wire.vp", "", "deep/er/x.vp", "")
		t.Chdir("deep/er")
		m, err := Manage(t.Context(), io.Discard)
		if err == nil {
			_, err = m.Add("../../wire", "")
		}
		if got, _ := os.ReadFile("../../project.json"); err != nil || string(got) != after {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
}

func TestMistakesInDependencies(t *testing.T) {
	for entry, want := range map[string]string{
		`"../a": {"path": "a"}`:                     `1:19: "../a" cannot name a package`,
		`"a.b": {"path": "a"}`:                      "cannot name a package",
		`"a": {"path": "a", "git": "b"}`:            "has both",
		`"a": {"path": "a", "rev": "b"}`:            `1:38: "rev" does not belong here`,
		`"a": {"git": "b", "branch": "c"}`:          `"branch" does not belong here`,
		`"a": {"git": "--help"}`:                    "could be read as an option",
		`"a": {"git": "b", "rev": "-x"}`:            "not the name of a branch",
		`"a": {"path": "a"}, "a": {"path": "a"}`:    "listed twice",
		`"a": {"path": "gone"}`:                     "no folder gone",
		`"a": {"path": "."}`:                        "in a cycle",
		`"a": {"path": "a"}, "b": {"path": "a"}`:    "by two names",
		`"a": {"git": "https://example.com/a.git"}`: "has not been fetched",
	} {
		enter(t, "project.vpj", `{"dependencies": {`+entry+`}}`, "a/project.vpj", "{}")
		if _, err := resolved(t, "."); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}

func TestWhatAPackageMayPass(t *testing.T) {
	for settings, isAllowed := range map[string]bool{
		`"cflags": ["-std=c11", "-O3", "-Wall", "-Wno-unused", "-DA=1", "-Iinc", "-mavx2", "-pthread"]`: true,
		`"ldflags": ["-lm", "-Llib", "-Wl,--gc-sections"], "pkg_config": ["gtk+-3.0 >= 3.1"]`:           true,

		`"cflags": ["-Btools"]`: false, `"cflags": ["@flags"]`: false, `"cflags": ["-Wl,-x"]`: false, `"cflags": ["-Wp,-MD,out"]`: false,
		`"cflags": ["-D", "A"]`: false, `"cflags": ["-fshort-enums"]`: false, `"cflags": ["-mllvm"]`: false, `"cflags": ["-O2\n-B."]`: false,
		`"ldflags": ["-fuse-ld=./x"]`: false, `"ldflags": ["-Wl,--wrap=a,-Map=b"]`: false, `"libraries": ["../x"]`: false,
		`"pkg_config": ["--log-file=x"]`: false, `"pkg_config": ["own.pc"]`: false, `"c_sources": ["x.so"]`: false,
	} {
		enter(t, "project.vpj", `{"dependencies": {"a": {"path": "a"}}}`, "a/project.vpj", "{"+settings+"}")
		if _, err := resolved(t, "."); (err == nil) != isAllowed {
			t.Errorf("%s: got %v", settings, err)
		}
	}
}

func TestLinkerScripts(t *testing.T) {
	const arm, host = "thumbv7m-none-eabi", "x86_64-linux-gnu"
	const dependencies = `"dependencies": {"a": {"path": "../a"}, "b": {"path": "../b"}}`
	enter(t, "open/project.vpj", "{"+dependencies+"}", "decided/project.vpj", `{"linker_script": "own.ld", `+dependencies+"}",
		"a/project.vpj", `{"linker_script": "a.ld"}`, "b/project.vpj", `{"linker_script": "b.ld", "target": "`+arm+`"}`)
	for _, c := range []struct{ folder, target, want string }{
		{"open", arm, "the packages a and b disagree on the linker script"}, {"open", host, "a.ld"}, {"decided", arm, "own.ld"},
	} {
		p, err := resolved(t, c.folder)
		if err != nil {
			t.Fatal(err)
		}
		got, err := p.LinkerScript(c.target)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestModules(t *testing.T) {
	enter(t, "project.vpj", `{"dependencies": {"wire": {"path": "wire"}}}`, "main.vp", "", "deep/a.vp", "", "tests/test_a.vp", "",
		"wire/wire.vp", "", "wire/util.vp", "")
	p, err := resolved(t, ".")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, each := range p.All() {
		modules, _ := each.Modules()
		for _, m := range modules {
			names = append(names, m.Name)
		}
	}
	if !slices.Equal(names, []string{"deep.a", "main", "wire.util", "wire"}) {
		t.Errorf("got %q", names)
	}
}

func TestLockMistakes(t *testing.T) {
	sound := lockSamples[0]
	for text, want := range map[string]string{
		strings.Replace(sound, `"version": 1`, `"version": 2`, 1): "file:2:14: this viper reads lock files of version 1, not 2",
		strings.Replace(sound, "sha256:0f", "sha256:", 1):         "file:9:15: ",
		strings.Replace(sound, `"größe"`, `"../x"`, 1):            "cannot name a package",
		strings.Replace(sound, "abab", "cdcd", 1):                 "is locked at another",
		"<<<<<<< HEAD\n" + sound:                                  "file:1:1: a lock file is JSON",
	} {
		if _, err := parseLock("file", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
