package resolve_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/std"
)

func parse(t *testing.T, text string) *syntax.File {
	t.Helper()
	var faults diag.List
	file := syntax.Parse(new(source.Set).Add("", text), &faults)
	if faults.HasErrors() {
		t.Fatalf("%s: %s", text, faults.Items[0].Message)
	}
	return file
}

func firstFunc(t *testing.T, text string) *syntax.FuncDecl {
	t.Helper()
	return parse(t, text).Body[0].(*syntax.FuncDecl)
}

func namesIn(node syntax.Node) (names []*syntax.Name) {
	syntax.Inspect(node, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok {
			names = append(names, name)
		}
		return true
	})
	return names
}

func namesOf(list []*resolve.Binding) string {
	var names []string
	for _, b := range list {
		names = append(names, b.Name)
	}
	return strings.Join(names, " ")
}

// identities has a character for each x in a file: a digit for each binding in turn, ? if it is Undefined
// and - if it has none.
func identities(file *syntax.File) string {
	top := resolve.File(file)
	var seen []*resolve.Binding
	var text strings.Builder
	for _, name := range namesIn(file) {
		b := top.BindingOf(name)
		switch {
		case name.ID != "x":
		case b == nil:
			text.WriteString("-")
		case b.Kind == resolve.Undefined:
			text.WriteString("?")
		default:
			if !slices.Contains(seen, b) {
				seen = append(seen, b)
			}
			fmt.Fprint(&text, slices.Index(seen, b)+1)
		}
	}
	return text.String()
}

var scoping = []struct{ name, text, want string }{
	{"undefined", "print(x)", "?"},
	{"a later global", "def f():\n  x\nx = 1", "11"},
	{"a later local", "x = 1\ndef f():\n  x\n  x = 2", "122"},
	{"augmented", "x = 1\ndef f():\n  x += 1", "12"},
	{"a local ends", "def f():\n  x = 1\ndef g():\n  x", "1?"},
	{"tuples", "def f():\n  (a, [(x), b]) = g()\n  x", "11"},
	{"not a target", "x = 1\ndef f():\n  x.a = x[0] = 1\n  *x = 2", "1111"},
	{"default", "x = 1\ndef f(x: int = x):\n  x", "1212"},
	{"annotation", "class x:\n  pass\ndef f(x: x) -> x:\n  x", "12112"},
	{"type parameter", "x = 1\ndef f[x](a: x) -> x:\n  x", "12222"},
	{"type as a parameter", "comptime def f(x: type, a: x):\n  x", "111"},
	{"decorator", "x = 1\n@x\ndef f(x: int):\n  pass", "112"},
	{"global", "x = 1\ndef f():\n  x = 2\n  def g():\n    global x\n    x = 3\n    def h():\n      x", "12111"},
	{"no such global", "def f():\n  global x\n  x = 1", "??"},
	{"nonlocal", "x = 1\ndef f():\n  def g():\n    nonlocal x\n    x = 3\n  x = 2", "1222"},
	{"lambda", "x = 1\nf = lambda x=x: x", "1212"},
	{"comprehension", "x = 1\n[x for x in x if x]\nx", "122121"},
	{"second iterable", "[a for x in b for a in x]", "11"},
	{"walrus", "def f():\n  if (x := 1):\n    x", "11"},
	{"walrus in a comprehension", "[x for a in b if (x := a)]\nx", "11?"},
	{"for", "def f():\n  for x in a:\n    pass\n  x", "11"},
	{"with", "def f():\n  with a as x:\n    x", "11"},
	{"except", "def f():\n  try:\n    pass\n  except E as x:\n    x", "11"},
	{"members are hidden", "x = 1\nclass A:\n  x: int\n  def f(self, a: int = x):\n    x", "1221"},
	{"members in a comprehension", "class A:\n  x = 1\n  a = [x for b in x]", "1?1"},
	{"a type's parameter", "class A[x](B[x]):\n  def f(self):\n    x", "111"},
	{"enum", "x = 1\nenum E:\n  x, y\n  z = x", "122"},
	{"nested declarations", "def f():\n  x()\n  def x():\n    x\ndef g():\n  struct x:\n    p: x*", "11122"},
	{"import", "import x.a\nx", "11"},
	{"import as", "import x as a\nfrom x import b as x\nx", "--11"},
	{"cimport", "cimport \"a.h\" as x\nx", "11"},
	{"module", "module m(x: int)\ndef f():\n  x", "11"},
	{"capture", "x = 1\ndef f():\n  match a:\n    case A(b, k=[x, _]) | x:\n      x", "1222"},
	{"as pattern", "def f():\n  match a:\n    case A() as x:\n      x", "11"},
	{"define in a pattern", "def f():\n  match a:\n    case x:\n      pass\ndefine x = 1", "11"},
	{"value in a pattern", "x = 1\ndef f():\n  match a:\n    case x.A:\n      pass", "11"},
	{"switch", "def f():\n  switch a:\n    case x:\n      pass", "?"},
	{"cif", "cif A:\n  def x():\n    pass\ncelse:\n  import x\nx", "111"},
	{"comptime for", "def f(x: int):\n  comptime for x in x:\n    x\n  else:\n    x", "12121"},
	{"assigned before the rounds", "def f():\n  x = 0\n  comptime for a in b:\n    comptime for c in d:\n      x = 1", "11"},
	{"a round's own", "def f():\n  comptime for a in b:\n    x = 1\n    x\n  x = 2", "112"},
	{"a round in a nested function", "def f():\n  x = 0\n  def g():\n    comptime for a in b:\n      x = 1", "12"},
	{"a round at the top", "comptime for a in b:\n  x = 1\nx", "11"},
}

func TestScoping(t *testing.T) {
	for _, c := range scoping {
		if got := identities(parse(t, c.text+"\n")); got != c.want {
			t.Errorf("%s: got %s, want %s, in\n%s", c.name, got, c.want, c.text)
		}
	}
}

func TestFree(t *testing.T) {
	for body, want := range map[string]string{
		"return c + b + p + c + a":           "c b a",
		"a.b(k=c)":                           "a c",
		"a = b\n  return a":                  "b",
		"nonlocal b\n  b = a":                "b a",
		"global b\n  b = a + b":              "a",
		"return lambda a, k=d: a + b + p":    "d b",
		"return {k: v for a in c if a > b}":  "c k v b",
		"def g(a: T):\n    b = a + c\n  g()": "T c",
		"def g():\n    nonlocal a\n  b":      "a b",
		`return f"{b:{a}}"`:                  "b a",
	} {
		f := resolve.Func(firstFunc(t, "def f(p: P = q) -> R:\n  "+body+"\n"))
		if got := strings.Join(f.FreeNames(), " "); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestWhatIsDoneWithBindings(t *testing.T) {
	f := resolve.Func(firstFunc(t, `def f(plain: int, read: int, pointed: int, changed: int, default: int, looped: int):
  p = &(pointed)
  q = &plain.field
  [looped for a in plain]
  def g(n: int = default):
    nonlocal changed
    changed = read
    h = lambda plain: &plain
`))
	having := func(has func(*resolve.Binding) bool) string {
		return namesOf(slices.DeleteFunc(f.Visible(), func(b *resolve.Binding) bool { return !has(b) }))
	}
	for _, c := range []struct{ what, got, want string }{
		{"captured", having(func(b *resolve.Binding) bool { return b.Captured }), "read changed"},
		{"address taken", having(func(b *resolve.Binding) bool { return b.AddressTaken }), "pointed"},
		{"assigned elsewhere", having(func(b *resolve.Binding) bool { return b.AssignedElsewhere }), "changed"},
		{"assigned here", having(func(b *resolve.Binding) bool { return f.Assigns(b.Name) }), "p q"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.what, c.got, c.want)
		}
	}
	if g := f.Inner(f.Lookup("g").Sites[0].Node); !g.Assigns("changed") {
		t.Error("an assignment to a nonlocal does not count")
	}
}

func TestBlockAssigns(t *testing.T) {
	block := resolve.Block(parse(t, `while (a := next()):
  comptime for no in b:
    c += 1
    match d:
      case E(e):
        [no for no in f]
  def g():
    no = 1
`).Body)
	for name := range strings.FieldsSeq("a c e no g") {
		want := name != "no" && name != "g"
		if block.Assigns(name) != want {
			t.Errorf("Assigns(%s) is not %v", name, want)
		}
	}
}

func TestLookupByPosition(t *testing.T) {
	const text = "a = 1\nclass C[T]:\n  m: int\n  def f(self, a: int):\n    [(lambda i: HERE) for k in (lambda j: j)]\n"
	file := parse(t, text)
	scope := resolve.File(file).Innermost(file.Source.Base + source.Pos(strings.Index(text, "HERE")))
	if got := namesOf(scope.Visible()); got != "i k self a T C" {
		t.Errorf("visible: %s", got)
	}
	if scope.Lookup("a").Kind != resolve.Parameter || scope.Lookup("m") != nil {
		t.Error("a is not the parameter, or a member is visible")
	}
}

func TestForeignNodeIsALeaf(t *testing.T) {
	type foreign struct{ syntax.ExprNode }
	x := &syntax.Binary{Op: "+", X: &foreign{}, Y: &syntax.Name{ID: "a"}}
	if got := namesOf(resolve.Expr(x).Free()); got != "a" {
		t.Errorf("free: %s", got)
	}
}

func TestStatementsAndTargets(t *testing.T) {
	file := parse(t, "if p:\n  a, (b.c, [d]) = 1\nelse:\n  for e in p:\n    (f) += 1\ndef g():\n  no = 1\nwith p, p as h:\n  pass\n")
	var got []string
	for s := range resolve.Statements(file.Body) {
		for _, x := range resolve.Targets(s) {
			span := x.Range()
			got = append(got, file.Source.Text[span.Start-file.Source.Base:span.End-file.Source.Base])
		}
	}
	if fmt.Sprint(got) != "[a b.c d e f h]" {
		t.Errorf("targets: %v", got)
	}
	for range resolve.Statements(file.Body[0].(*syntax.If).Else) {
		break // the run time panics if the iterator goes on
	}
}

// survive resolves any text, and checks that looking a name up agrees with its binding.
func survive(t *testing.T, text string) {
	t.Helper()
	file := syntax.Parse(new(source.Set).Add("", text), &diag.List{})
	top := resolve.File(file)
	for _, name := range namesIn(file) {
		scope := top.Innermost(name.Start)
		scope.Free()
		b := top.BindingOf(name)
		if b == nil || b.Kind == resolve.Undefined {
			continue
		}
		if len(b.Sites) == 0 || b.Scope.Lookup(name.ID) != b {
			t.Fatalf("%s is not declared in its scope, in\n%s", name.ID, text)
		}
	}
	top.Visible()
}

func TestSyntaxErrors(t *testing.T) {
	for _, c := range scoping {
		for i := range len(c.text) {
			survive(t, c.text[:i])
			survive(t, c.text[:i]+c.text[i+1:])
		}
	}
}

func TestLibrary(t *testing.T) {
	paths := std.Paths()
	if len(paths) == 0 {
		t.Fatal("the library is empty")
	}
	for _, path := range paths {
		text, err := fs.ReadFile(std.Files, path)
		if err != nil {
			t.Fatal(err)
		}
		survive(t, string(text))
	}
}

func FuzzFile(f *testing.F) {
	for _, c := range scoping {
		f.Add(c.text)
	}
	f.Fuzz(survive)
}
