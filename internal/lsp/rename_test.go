package lsp

import (
	"regexp"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func (s *session) rename(name, piece, to string) (*protocol.WorkspaceEdit, error) {
	s.Helper()
	return s.Rename(s.ctx, &protocol.RenameParams{TextDocumentPositionParams: s.at(name, piece), NewName: to})
}

func TestRename(t *testing.T) {
	s := start(t, shapes, "main.vp", "shapes.vp")
	// In each case, every word that matches is to change, and no other.
	for _, c := range [][3]string{
		{"main.vp", "‸where =", `where`},
		{"main.vp", "= ‸grow(", `grow`},
		{"main.vp", "shapes.‸scale", `scale`},
		{"main.vp", "where.‸x", `x`},
		{"main.vp", "‸factor=", `factor`},
		{"main.vp", "square.‸area", `area`},
		{"main.vp", "Colour.‸GREEN", `GREEN`},
		{"shapes.vp", "‸RED,", `RED`},
		{"shapes.vp", "struct ‸Point", `Point`},
		{"shapes.vp", "class ‸Number", `Number`},
		{"shapes.vp", "Point(‸SIDES", `SIDES`},
		{"shapes.vp", "‸corner =", `corner`},
	} {
		edit, err := s.rename(c[0], c[1], "naïve")
		if err != nil {
			t.Errorf("%s: %v", c[1], err)
			continue
		}
		for name, text := range shapes {
			s.equal(c[1]+" in "+name, s.edited(name, edit.Changes[s.uri(name)]), regexp.MustCompile(`\b`+c[2]+`\b`).ReplaceAllString(text, "naïve"))
		}
	}
}

func TestRenameKeepsOthersOfTheName(t *testing.T) {
	const text = `§n = 1

class †Link:
    ¶n: int
    next: "†Link"

def f(n: int) -> int:
    return n + sum([n for n in range(3)])

def g(link: †Link) -> int:
    global §n
    §n += link.¶n
    cif False:
        print(§n)
    return §n
`
	testMarkedRenames(t, text, map[string]string{"‸n = 1": "§n", "link.‸n": "¶n", "link: ‸Link": "†Link"})
}

func TestRenameWhereTheCheckerKnowsOnlyValues(t *testing.T) {
	const text = `enum Mode:
    ON

struct Tag:
    ¶name: str

def first[§T](items: slice[§T]) -> §T:
    return items[0]

def main():
    tags = [Tag("a")]
    print(first(tags).¶name, Mode.ON.name)
    comptime for †f in fields(Tag):
        print(†f.name)
`
	testMarkedRenames(t, text, map[string]string{"-> ‸T": "§T", "‸name: str": "¶name", "for ‸f": "†f"})
}

// testMarkedRenames renames from each piece of a text, and expects just the names with one mark to change.
func testMarkedRenames(t *testing.T, text string, marked map[string]string) {
	t.Helper()
	marks := strings.NewReplacer("§", "", "¶", "", "†", "")
	s := single(t, marks.Replace(text))
	for piece, name := range marked {
		edit, err := s.rename("main.vp", piece, "m")
		s.ok(err)
		s.equal(piece, s.edited("main.vp", edit.Changes[s.uri("main.vp")]), marks.Replace(strings.ReplaceAll(text, name, "m")))
	}
}

func TestRenameRefuses(t *testing.T) {
	s := single(t, `import math

limit = 3

class Box:
    size: int
    def __len__(self) -> int:
        return self.size

def peek[T](box: T) -> int:
    return box.size

def other():
    pass

def main():
    count = 1
    print(count, limit, math.sqrt(2))
`)
	for _, c := range [][3]string{
		{"‸count", "while", "cannot be a name"},
		{"‸count", "a b", "cannot be a name"},
		{"‸count", "", "cannot be a name"},
		{"‸count", "limit", "would change the meaning of limit at main.vp:18:18"},
		{"‸other", "peek", "would cause an error at main.vp:13:5"},
		{"‸size", "n", "cannot tell what size means at main.vp:11:16"},
		{"‸sqrt", "root", "not declared in this program's files"},
		{"‸print", "say", "not declared in this program's files"},
		{"‸math.", "maths", "rename its file"},
		{"‸__len__", "length", "the language gives"},
		{"‸pass", "x", "no known name"},
	} {
		if _, err := s.rename("main.vp", c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s to %q: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
	prepared, err := s.PrepareRename(s.ctx, &protocol.PrepareRenameParams{TextDocumentPositionParams: s.at("main.vp", "print(cou‸nt")})
	s.ok(err)
	s.equal("prepared", s.covered("main.vp", *prepared.(*protocol.Range)), "count")
}
