package lsp

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

// From its last use, a member must lead to its declaration, to all its other uses, and to a rename of them all.
func TestEveryWayToNameAMember(t *testing.T) {
	data, err := os.ReadFile("testdata/members.vp")
	if err != nil {
		t.Fatal(err)
	}
	text := string(data)
	s := single(t, text)
	s.equal("problems", s.problems("main.vp"), []string{})
	for name := range strings.FieldsSeq(`lo hi start tag inner Span RED GREEN Circle radius w Some value
		count other area size grow amount item px`) {
		word := regexp.MustCompile(`\b` + name + `\b`)
		all := word.FindAllStringIndex(text, -1)
		last := protocol.TextDocumentPositionParams{TextDocument: s.id("main.vp"), Position: positionAfter(text[:all[len(all)-1][0]])}

		found, err := s.Definition(s.ctx, &protocol.DefinitionParams{TextDocumentPositionParams: last})
		s.ok(err)
		if list, _ := found.(protocol.LocationSlice); len(list) != 1 || s.covered("main.vp", list[0].Range) != name {
			t.Errorf("the definition of %s is %v", name, found)
		}
		references, err := s.References(s.ctx, &protocol.ReferenceParams{
			TextDocumentPositionParams: last, Context: protocol.ReferenceContext{IncludeDeclaration: true},
		})
		s.ok(err)
		s.equal("references to "+name, len(references), len(all))
		edit, err := s.Rename(s.ctx, &protocol.RenameParams{TextDocumentPositionParams: last, NewName: "renamed"})
		s.ok(err)
		s.equal("renamed "+name, s.edited("main.vp", edit.Changes[s.uri("main.vp")]), word.ReplaceAllString(text, "renamed"))
	}
}

func TestRenameTellsReflectedNamesApart(t *testing.T) {
	const text = `struct A:
    ¶x: int

struct B:
    a: A
    †x: int

def main():
    §x = 1
    print(B(), "x", {"x": §x}, offsetof(B, †x), offsetof(B, a.¶x), hasattr(A, "¶x"), hasattr(int, "x"))
    cif False:
        print(offsetof(A, ¶x), getattr(B(), "a"))
`
	testMarkedRenames(t, text, map[string]string{"‸x = 1": "§x", "a.‸x": "¶x", "B, ‸x": "†x"})
}

// Each of these would compile after the rename, and do something else.
func TestRenameRefusesSilentChanges(t *testing.T) {
	const declarations = `import json

struct P:
    size: int

struct Q:
    size: int

enum Mode:
    FAST

class Base:
    def run(self) -> int:
        return 1

class Derived(Base):
    def walk(self) -> int:
        return 2

class Lone:
    def twin(self) -> int:
        return 3

extern def abs_of(n: int) -> int

def main():
    `
	for _, c := range []struct{ body, from, to, want string }{
		{`print(hasattr(P, "si" + "ze"))`, "‸size", "n", "what hasattr answers at main.vp:27:22"},
		{`comptime for n in ("size", "other"): print(hasattr(P, n))`, "‸size", "other", "what hasattr answers"},
		{"print(has(P()), has(Q()))\ndef has[T](x: T) -> bool: return hasattr(x, 'size')", "‸size", "n", "what hasattr answers at main.vp:28:45"},
		{`print(hasattr(P, "length"))`, "‸size", "length", "would change the meaning of length"},
		{`comptime for f in fields(P): print(f.name == "size")`, "‸size", "n", "the string at main.vp:27:50"},
		{`comptime for m in methods(Base): print(m.name == "run")`, "‸run", "go", "reads the name run as text"},
		{`print(json.loads[P]('{"size": 1}').size)`, "‸size", "n", "reads the name size as text"},
		{`print(parse[Mode]("FAST"))`, "‸FAST", "QUICK", "reads the name FAST as text"},
		{`print(Mode(0).name == "FAST")`, "‸FAST", "QUICK", "reads the name FAST as text"},
		{`pass`, "‸walk", "run", "override another"},
		{`print(Lone().copy())`, "‸twin", "copy", "would change the meaning of copy"},
		{`pass`, "‸twin", "__len__", "the language gives"},
		{`pass`, "‸main", "start", "the language gives"},
		{`pass`, "‸abs_of", "magnitude", "is extern"},
		{`cif False: print(offsetof(Missing, size))`, "‸size", "n", "cannot tell what size means"},
	} {
		s := single(t, declarations+c.body+"\n")
		s.equal("problems of "+c.body, s.problems("main.vp"), []string{})
		if _, err := s.rename("main.vp", c.from, c.to); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s to %s with %s: got %v, want %q", c.from, c.to, c.body, err, c.want)
		}
	}
}
