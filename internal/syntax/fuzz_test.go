package syntax

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

func readTour(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/tour.vp")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func addSeeds(f *testing.F) {
	f.Helper()
	for part := range strings.SplitSeq(readTour(f), "\n\n") {
		f.Add(part)
	}
	for _, seed := range []string{
		"x.\n", "f(a,\ndef g():\n\tpass\n", "if a:\r\n    b\r\n  c\r\n", `f"{a:{b}" '\N{DASH}`, "p: int*=&x \\\n", "\uFEFFé = '''",
	} {
		f.Add(seed)
	}
}

// within fails unless inner is a well-formed part of outer.
func within(t *testing.T, what any, inner, outer source.Span) {
	t.Helper()
	if inner.Start < outer.Start || inner.End < inner.Start || inner.End > outer.End {
		t.Fatalf("%T %v covers %v, which is outside %v", what, what, inner, outer)
	}
}

// FuzzScan checks that tokens are in order and that, without errors, they are balanced and leave out only space.
func FuzzScan(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		var diagnostics diag.List
		file := new(source.Set).Add("fuzz.vp", text)
		tokens, comments := Scan(file, &diagnostics)
		rest, depth, uncovered := (&File{Source: file}).Range(), 0, []byte(file.Text)
		for _, d := range diagnostics.Items {
			within(t, d.Message, d.Span, rest)
		}
		for _, comment := range comments {
			clear(uncovered[comment.Start-file.Base : comment.End-file.Base])
		}
		for i, token := range tokens {
			within(t, token, token.Span, rest)
			rest.Start = token.End
			clear(uncovered[token.Start-file.Base : token.End-file.Base])
			switch {
			case int(token.Match) < i || (token.Kind == EOF) != (i == len(tokens)-1):
				t.Fatalf("token %d is %v", i, token)
			case token.Kind == Indent:
				depth++
			case token.Kind == Dedent:
				depth--
			case diagnostics.HasErrors():
			case token.Kind == Illegal, token.Kind.Opens() && tokens[token.Match].Kind != token.Kind.closer():
				t.Fatalf("token %d is %v, but there is no error", i, token)
			}
		}
		if depth != 0 {
			t.Fatalf("%d blocks stay open", depth)
		}
		if lost := strings.Trim(string(uncovered), "\x00 \t\f\r\n\\"); lost != "" && !diagnostics.HasErrors() {
			t.Fatalf("no token holds %q", lost)
		}
	})
}

// FuzzParse checks that any text gives a tree that can be walked, and that a hole in the tree comes with an error.
func FuzzParse(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		var files source.Set
		var diagnostics diag.List
		tree := Parse(files.Add("fuzz.vp", text), &diagnostics)
		for _, d := range diagnostics.Items {
			within(t, d.Message, d.Span, tree.Range())
		}
		if err := diag.Render(io.Discard, &files, &diagnostics, false); err != nil {
			t.Fatal(err)
		}
		sound := !diagnostics.HasErrors()
		Inspect(tree, func(n Node) bool {
			within(t, n, n.Range(), tree.Range())
			if sound && isHole(n) {
				t.Fatalf("%T at %v comes without an error", n, n.Range())
			}
			if x, ok := n.(Expr); ok && sound {
				Inspect(x, func(child Node) bool {
					within(t, child, child.Range(), x.Range())
					return child == n
				})
			}
			return true
		})
	})
}

func isHole(n Node) bool {
	switch n := n.(type) {
	case *BadExpr, *BadStmt:
		return true
	case *Name:
		return n.ID == ""
	case *Attr:
		return n.Name.ID == ""
	case *FuncDecl:
		return n.Broken
	}
	return false
}
