package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func messages(text string) []string {
	_, files, diagnostics := parseText(text)
	var list []string
	for _, d := range diagnostics.Items {
		at := files.Position(d.Span.Start)
		message := fmt.Sprintf("%d:%d %s", at.Line, at.Column, d.Message)
		for _, note := range d.Notes {
			message += " (" + note.Message + ")"
		}
		list = append(list, message)
	}
	return list
}

// reports checks rows of source text followed by all of its diagnostics.
func reports(t *testing.T, cases [][]string) {
	t.Helper()
	for _, c := range cases {
		if got := messages(c[0]); !slices.Equal(got, c[1:]) {
			t.Errorf("%.200q\n got %q\nwant %q", c[0], got, c[1:])
		}
	}
}

func TestPythonThatViperLacks(t *testing.T) {
	reports(t, [][]string{
		{
			"def f():\n    x = yield 1",
			"2:9 'yield' is a statement, and has no value (a generator has no send(): give it an object that both sides can change)",
		},
		{"async x = 1", "1:1 'async' must be followed by 'def', 'for' or 'with'"},
		{"def f(a, /, b): pass", "1:10 Viper has no positional-only parameters (remove the '/')"},
		{"def f(**kwargs): pass", "1:7 Viper has no '**kwargs' parameters (name each parameter, or take a dict)"},
		{"x = {**a}", "1:6 Viper has no '**' unpacking in a dict (copy the dict and call update())"},
		{"class A(metaclass=M): pass", "1:9 Viper has no class keywords such as 'metaclass='"},
		{"try: a\nexcept* E: b", "2:7 Viper has no 'except*': exception groups are not part of the language"},
		{"x = 1j", "1:5 Viper has no complex numbers"},
		{"def f[T = int](): pass", "1:9 Viper has no defaults for type parameters"},
		{"type A[T] = list[T]", "1:7 a type alias cannot have type parameters"},
	})
}

func TestHabitsOfOtherLanguages(t *testing.T) {
	reports(t, [][]string{
		{`print "a"`, "1:7 expected the end of the statement, found a string (print is a function: write print(...))"},
		{
			"int x = 5",
			"1:5 expected the end of the statement, found 'x' (a variable is declared as 'name: type = value', or just 'name = value')",
		},
		{"x++", "1:4 expected an expression, found the end of the line (write '+= 1': there is no '++')"},
		{"p->x = 1", "1:2 expected the end of the statement, found '->' ('.' reaches a field through a pointer)"},
		{"// note", "1:1 expected an expression, found '//' (a comment starts with '#')"},
		{
			"y = (int)x",
			"1:10 expected the end of the statement, found 'x' (a cast to a type that is not a pointer is written T(x))",
		},
		{"if a && b: pass", "1:6 '&&' is written 'and'"},
		{"if !a: pass", "1:4 expected an expression, found '!' (logical negation is written 'not')"},
		{"if a {\n  b\n}\nc = 1", "1:6 expected ':', found '{' (a block is a colon and indented lines)"},
	})
}

func TestRecovery(t *testing.T) {
	reports(t, [][]string{
		{"if a = 1:\n  b\nelse:\n  c", "1:6 expected ':', found '='"},
		{"if a\n  b\nelse:\n  c", "1:5 expected ':', found the end of the line"},
		{"if a:\n  b\nelse if c:\n  d\nelse:\n  e", "3:1 'else if' is written 'elif'"},
		{"comptime if a:\n  b\nelse:\n  c", "1:1 'comptime if' is written 'cif'"},
		{"def f(:\n  a = 1\ndef g():\n  b = )", "1:6 '(' is never closed", "4:7 unmatched ')'"},
		{
			"x = f(1,\ny = 2\nz = 3 +",
			"1:6 '(' is never closed",
			"3:8 expected an expression, found the end of the line",
		},
		{"x = [1, 2)\ny = 1", "1:10 ')' does not match the opening '[' (it was opened here)"},
		{"x = \"abc\ny = 2", "1:5 unterminated string"},
		{"x = f\"{a\"\ny = 2", "1:7 '{' is never closed"},
		{`x = f"{}"`, "1:8 expected an expression, found '}'"},
		{`x = f"a}"`, "1:8 a single '}' is not allowed in an f-string"},
		{"x = \"\"\"abc\ny = (", "1:5 unterminated string"},
		{"if a:\n    b\n  c\n  d\ne", "3:3 this line's indentation matches no enclosing block"},
		{"if a:\n\tb\n        c", "3:9 the indentation mixes tabs and spaces inconsistently"},
		{"a\n  b\nc", "2:3 unexpected indentation"},
		{"if a:\nb", "1:5 expected an indented block after ':' (an empty block is written 'pass')"},
		{"f(a b)", "1:5 expected ',' or ')', found 'b'"},
		{
			"x = 010; y = 1.5f",
			"1:5 a decimal integer cannot start with 0 (an octal number starts with 0o)",
			"1:14 invalid number '1.5f'",
		},
		{"x.\ny = 1", "1:2 expected a name after '.'"},
		{"f(x.)\nif a.:\n  b", "1:4 expected a name after '.'", "2:5 expected a name after '.'"},
		{"struct:\n  a: int", "1:1 'struct' does not start a block"},
		{"strcut A:\n  a: int", "1:8 expected the end of the statement, found 'A'"},
		{
			"class A:\n  def f(self)\n    pass\n  def (x): pass\n  y = = 1",
			"2:14 expected ':', found the end of the line",
			"4:7 expected a name, found '('",
			"5:7 expected an expression, found '='",
		},
		{
			"match x:\n  a = 1\n  case 1 +: pass\n  case 2: b c",
			"2:3 expected 'case', found 'a'",
			"3:11 expected an expression, found ':'",
			"4:13 expected the end of the statement, found 'c'",
		},
		{"else:\n  a", "1:1 this 'else' does not belong to an 'if', a loop or a 'try'"},
		{"x = “a”", `1:5 invalid character U+201C '“' (strings are quoted with " or ')`},
		{"for i range(3):\n  a\nelse:\n  b", "1:7 expected 'in', found 'range'"},
		{"def f(a=1, b): pass", "1:12 a parameter without a default cannot follow one with a default"},
		{"f(a=1, b)", "1:8 a positional argument cannot follow a keyword argument"},
		{"try:\n  a\nb", "1:1 a 'try' needs an 'except' or a 'finally'"},
		{"static static def f(): pass", "1:8 'static' is repeated"},
		{`x = "\q"`, `1:6 unknown escape '\q' keeps its backslash`},
		{"x = (1 +\n  2\ndef f():\n  pass", "1:5 '(' is never closed"},
		{"class = 1", "1:7 expected a name, found '='"},
		{"def f(x: int) int:\n  return 1", "1:15 expected '->' or ':', found 'int'"},
		{"if a: if b: c", "1:7 expected an expression, found 'if' (a statement with a block starts a line of its own)"},
		{
			"while True:\n  x = [1,\n    2\n  y = 3\n  return +",
			"2:7 '[' is never closed",
			"5:11 expected an expression, found the end of the line",
		},
		{"return 1 2", "1:10 expected the end of the statement, found '2'"},
		{"x: int: 3", "1:7 expected the end of the statement, found ':'"},
		{"for i: int in x: pass", "1:6 expected 'in', found ':'"},
		{"@a\nx = 1", "1:2 a decorator must be followed by a function, a type or a variable"},
	})
}

func TestEncodings(t *testing.T) {
	reports(t, [][]string{
		{"\uFEFFif é:\r\n\tb\r\n\r\n\f\rc = \\\r\n 1"},
		{"\xFF\xFEa\x00", "1:1 the file is encoded as UTF-16; save it as UTF-8"},
		{"a = 1\n\x00", "2:1 the file holds a NUL byte, so it is not source text"},
		{"é = '\xE9'", "1:6 byte 0xE9 is not valid UTF-8; save the file as UTF-8"},
	})
}

func TestFixesRepair(t *testing.T) {
	for _, text := range []string{
		"if a && b: pass", "if a = 1: pass", "if a\n b", "f(a b)", `f"a}"`, `"\q"`, "a =\u00A01",
		"if a: b\nelse if c: d", "cif a: b\nelif c: d", "comptime if a:\n b",
	} {
		tree, _, diagnostics := parseText(text)
		if len(diagnostics.Items) != 1 || diagnostics.Items[0].Fix == nil {
			t.Fatalf("%q gives %q, and should give one diagnostic with a fix", text, messages(text))
		}
		fix, base := diagnostics.Items[0].Fix, tree.Source.Base
		if fixed := text[:fix.Span.Start-base] + fix.Replacement + text[fix.Span.End-base:]; messages(fixed) != nil {
			t.Errorf("%q still gives %q", fixed, messages(fixed))
		}
	}
}

func TestWhatSurvivesAnError(t *testing.T) {
	for _, c := range [][2]string{
		{"x.", "Attr(x )"},
		{"y = f(1, x.)", "Assign([y] Call(f [Arg(1) Arg(Attr(x ))]))"},
		{"y = f(x.\nz", "Assign([y] Call(f [Arg(Attr(x ))])) z"},
		{"if x.\n a", "If([Arm(Attr(x ) [a])])"},
		{"x = 1 +\ny: int = )", "Assign([x] BadExpr()) AnnAssign(y int BadExpr())"},
		{"def f(a b):\n c", "FuncDecl(f [Param(a)] BadExpr() [c] Broken)"},
		{"while a b:\n c\nd", "While(BadExpr() [c]) d"},
	} {
		if tree, _, diagnostics := parseText(c[0]); dumpFile(tree) != c[1] || len(diagnostics.Items) == 0 {
			t.Errorf("%q\n got %s with %q\nwant %s", c[0], dumpFile(tree), messages(c[0]), c[1])
		}
	}
}

// Breaking any one line of a sound file must give errors on that line alone.
func TestNoFollowOnErrors(t *testing.T) {
	lines := strings.Split(readTour(t), "\n")
	for i, line := range lines {
		code, _, _ := strings.Cut(line, "  #")
		for _, damage := range []string{" $", " (", " )", " 'a", " a b c"} {
			if code == "" {
				continue
			}
			broken := slices.Clone(lines)
			broken[i] = code + damage
			if got := messages(strings.Join(broken, "\n")); len(got) != 1 || !strings.HasPrefix(got[0], fmt.Sprint(i+1, ":")) {
				t.Errorf("line %d, %q, gives %q", i+1, broken[i], got)
			}
		}
	}
}
