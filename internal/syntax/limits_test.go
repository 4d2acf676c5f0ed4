package syntax

import (
	"fmt"
	"strings"
	"testing"
)

func TestPastTheLimits(t *testing.T) {
	const many = 200_000
	repeat := strings.Repeat
	var blocks strings.Builder
	for depth := range MaxNesting + 2 {
		blocks.WriteString(repeat(" ", depth) + "if a:\n")
	}
	for _, c := range [][2]string{
		{repeat("(", many) + "1" + repeat(")", many), "nested more than"},
		{repeat("[", many), "nested more than"},
		{repeat(`f"{`, many), "nested more than"},
		{blocks.String(), "nested more than"},
		{repeat("-", 500_000) + "1", "nested more than"},
		{repeat("not ", many) + "a", "nested more than"},
		{repeat("*", many) + "p", "nested more than"},
		{repeat("2 ** ", many) + "2", "nested more than"},
		{repeat("lambda: ", many) + "1", "nested more than"},
		{repeat("a if b else ", many) + "c", "nested more than"},
		{repeat("const ", many) + "T", "nested more than"},
		{repeat("new ", many) + "T", "nested more than"},
		{repeat("defer ", many) + "f()", "nested more than"},
		{repeat("&(T*)", many) + "p", "nested more than"},
		{repeat("__attribute__(a) ", many) + "T", "nested more than"},
		{repeat("[1]const ", many) + "T", "nested more than"},
		{repeat("1 + ", many) + "1", "chains more than"},
		{"a" + repeat(".b()", many), "chains more than"},
		{repeat("(", 100) + "T" + repeat(repeat("*", 400)+")", 100), "chains more than"},
		{"[a " + repeat("for a in b ", many) + "]", "loops at most"},
		{repeat("9", many), "digits at most"},
		{repeat(" ", MaxFileSize+1), "larger than"},
	} {
		if got := messages(c[0] + "\n"); len(got) != 1 || !strings.Contains(got[0], c[1]) {
			t.Errorf("%.40q… gives %.200q, want one error with %q", c[0], got, c[1])
		}
	}
	if got := messages(repeat("a b\n$\n", many)); len(got) != MaxErrors || !strings.Contains(got[MaxErrors-1], "only the first") {
		t.Errorf("a file full of errors gives %d", len(got))
	}
}

func TestLongPrograms(t *testing.T) {
	repeat := strings.Repeat
	for _, c := range []struct {
		text  string
		nodes int
	}{
		{"[" + repeat("1, ", 100_000) + "]", 100_002},
		{repeat("'a' ", 100_000), 2},
		{"if a: b\n" + repeat("elif a: b\n", 5_000), 1 + 3*5_001},
		{"def f():\n" + repeat("    x += 1\n", 20_000), 2 + 3*20_000},
		{repeat("1 + ", MaxChain) + "1", 2 + 2*MaxChain},
		{repeat("(", MaxNesting-1) + "1" + repeat(")", MaxNesting-1), 1 + MaxNesting},
	} {
		tree, _, diagnostics := parseText(c.text)
		nodes := -1 // the file
		Inspect(tree, func(Node) bool { nodes++; return true })
		if nodes != c.nodes || diagnostics.HasErrors() {
			t.Errorf("%.40q… gives %d nodes and %q, want %d", c.text, nodes, messages(c.text), c.nodes)
		}
	}
}

// BenchmarkParse reads a program of 110,000 lines.
func BenchmarkParse(b *testing.B) {
	var text, calls strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, `struct S%[1]d:
    a: int
    b: int64
def f%[1]d(s: S%[1]d*, n: int) -> int64:
    total: int64 = 0
    for k in range(n):
        if k %% 3 == 0: total += s.a * k
        else: total ^= s.b + %[1]d
    s.b = total
    return total
`, 100_000+i)
		fmt.Fprintf(&calls, "    f%[1]d(&S%[1]d(), 3)\n", 100_000+i)
	}
	text.WriteString("def main():\n" + calls.String())
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		if _, _, diagnostics := parseText(text.String()); diagnostics.HasErrors() {
			b.Fatal(diagnostics.Items[0].Message)
		}
	}
}
