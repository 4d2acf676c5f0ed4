package project

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	someCommit = strings.Repeat("ab", 20)
	someHash   = "sha256:" + strings.Repeat("0f", 32)

	lockSamples = []string{lock{
		{"wire", "https://example.com/wire.git", "v1"}: {commit: someCommit, hash: someHash},
		{"größe", "../a b", someCommit}:                {commit: someCommit, hash: someHash},
	}.String()}
	manifestSamples = []string{
		"{}",
		`{"name": "a", "dependencies": {"wire": {"path": "../wire"}, "old": "1.0"}, "defines": ["A=1"], "kind": "library"}`,
		"\uFEFF{\r\n\t\"dependencies\": {\r\n\t\t\"b\": {\"git\": \"git@example.com:b\", \"rev\": \"v1\"}\r\n\t},\r\n\t\"target\": null\r\n}\r\n",
		`{"defines": {"A": 1.5, "B": "x", "C": true}, "c_sources": ["a.c"], "pkg_config": ["z >= 1"], "libraries": ["m"],
		  "linker_script": "a.ld", "cflags": ["-DX", "-Iinc", "-O2"], "ldflags": ["-lm"], "includes": ["."], "source_dir": "."}`,
	}
	positioned = regexp.MustCompile(`^file:\d+:\d+: `)
)

func wantPosition(t *testing.T, text []byte, message string) {
	t.Helper()
	if !positioned.MatchString(message) {
		t.Fatalf("%q gives a message without a position: %s", text, message)
	}
}

// checkLock holds any text to this: an error has a position, and what is read is the same once written and read again.
func checkLock(t *testing.T, text []byte) {
	l, err := parseLock("file", text)
	if err != nil {
		wantPosition(t, text, err.Error())
		return
	}
	again, err := parseLock("file", []byte(l.String()))
	isSame := func(a, b pin) bool { return a.commit == b.commit && a.hash == b.hash }
	if err != nil || !maps.EqualFunc(l, again, isSame) {
		t.Fatalf("%q is written as %s, which reads as %v, %v", text, l, again, err)
	}
}

// checkManifest holds any text to this: a message has a position, and a dependency can be added and removed again
// with no change to anything else.
func checkManifest(t *testing.T, text []byte) {
	p, err := parse("file", text)
	if err != nil {
		wantPosition(t, text, err.Error())
		return
	}
	if err := p.vet(); err != nil {
		wantPosition(t, text, err.Error())
	}
	for _, warning := range p.Warnings {
		wantPosition(t, text, warning)
	}
	added := dependency{name: "not_in_any_sample", path: `a "b"`}
	longer, err := p.withDependency(added)
	if err != nil {
		wantPosition(t, text, err.Error())
		return
	}
	with, err := parse("file", longer)
	if err != nil || !slices.ContainsFunc(with.dependencies, func(d dependency) bool { return d.entry() == added.entry() }) {
		t.Fatalf("adding to %q gives %q: %v", text, longer, err)
	}
	for key, m := range p.keys {
		if key != "dependencies" && with.keys[key].String() != m.String() {
			t.Fatalf("adding to %q changes %q", text, key)
		}
	}
	shorter, err := with.withoutDependency(added.name)
	if err == nil {
		_, err = parse("file", shorter)
	}
	hasExtraMark := strings.HasPrefix(string(text), "\uFEFF\uFEFF")
	if err != nil || len(p.dependencies) > 0 && !hasExtraMark && !bytes.Equal(shorter, text) {
		t.Fatalf("adding to %q and removing gives %q: %v", text, shorter, err)
	}
}

func FuzzLock(f *testing.F) {
	for _, sample := range lockSamples {
		f.Add([]byte(sample))
	}
	f.Fuzz(checkLock)
}

func FuzzManifest(f *testing.F) {
	for _, sample := range manifestSamples {
		f.Add([]byte(sample))
	}
	f.Fuzz(checkManifest)
}

var jsonToken = regexp.MustCompile(`"[^"]*"|\w+|(?s:.)`)

// mutate changes a few tokens. Half of the changes put one value in place of another, which keeps the text JSON.
func mutate(random *rand.Rand, text string) []byte {
	others := []string{"null", "true", "2", "[]", "{}", `""`, `"-x"`, `"../.."`, `"\ud800"`, `"git"`, `"path"`, `[null]`, `{"a": {}}`, "\xff", "\r"}
	tokens := jsonToken.FindAllString(text, -1)
	for range 1 + random.IntN(2) {
		i := random.IntN(len(tokens))
		switch random.IntN(4) {
		case 0:
			tokens[i] = ""
		case 1:
			tokens[i] += tokens[random.IntN(len(tokens))]
		default:
			if next := slices.IndexFunc(tokens[i:], func(token string) bool { return strings.HasPrefix(token, `"`) }); next >= 0 {
				tokens[i+next] = others[random.IntN(len(others))]
			}
		}
	}
	return []byte(strings.Join(tokens, ""))
}

func TestMutations(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		checkLock(t, mutate(random, lockSamples[random.IntN(len(lockSamples))]))
		checkManifest(t, mutate(random, manifestSamples[random.IntN(len(manifestSamples))]))
	}
}
