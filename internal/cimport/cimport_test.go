package cimport

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/layout/layouttest"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/types"
)

var linux = target.All()[0]

// folder writes pairs of a name and a text into a new folder.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mes données")
	write(t, dir, files...)
	return dir
}

func write(t *testing.T, dir string, files ...string) {
	t.Helper()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func mustImport(t *testing.T, s *Session, req Request) *Header {
	t.Helper()
	h, err := s.Import(req)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func find[D Decl](t *testing.T, h *Header, name string) D {
	t.Helper()
	decl, err := h.Lookup(name)
	found, ok := decl.(D)
	if !ok {
		t.Fatalf("%s is %v, %v", name, decl, err)
	}
	return found
}

func describe(h *Header, name string) string {
	decl, err := h.Lookup(name)
	switch d := decl.(type) {
	case *Func:
		text := fmt.Sprintf("func %s(%s) %s", d.Symbol, strings.Join(d.Params, ", "), d.Signature)
		if d.Signature.Variadic {
			text += " variadic"
		}
		if d.NoReturn {
			text += " noreturn"
		}
		return text
	case *Var:
		if d.Accessor != nil {
			return fmt.Sprintf("var %s %s through %s", d.Symbol, d.Type, d.Accessor.Symbol)
		}
		return fmt.Sprintf("var %s %s", d.Symbol, d.Type)
	case *Const:
		if d.Type == types.Str {
			return fmt.Sprintf("const str %q", d.Text)
		} else if d.Int == nil {
			return fmt.Sprint("const ", d.Type, " ", d.Float)
		}
		return fmt.Sprint("const ", d.Type, " ", d.Int)
	case *Macro:
		return "macro"
	case *TypeName:
		if r, ok := d.Type.(*types.Record); ok && r.Opaque {
			return "type " + r.Name + " opaque"
		} else if ok {
			return "type " + r.Name + " " + layouttest.Describe(r)
		}
		return "type " + d.Type.String()
	}
	if err != nil {
		return "!" + err.Error()
	}
	return "nothing"
}

func want(t *testing.T, h *Header, name, text string) {
	t.Helper()
	got := describe(h, name)
	if part, isError := strings.CutPrefix(text, "!"); got != text && (!isError || got[0] != '!' || !strings.Contains(got, part)) {
		t.Errorf("%s:\n got %s\nwant %s", name, got, text)
	}
}

func TestDeclarations(t *testing.T) {
	text, err := os.ReadFile("testdata/declarations.h")
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	for _, round := range []string{"first", "cached", "without a compiler"} {
		t.Run(round, func(t *testing.T) {
			if round == "without a compiler" {
				t.Setenv("PATH", "")
				t.Setenv("CC", "")
			}
			h := mustImport(t, NewSession(), Request{
				Header: "declarations.h", From: "testdata", Target: linux, CacheDir: cache, Defines: map[string]string{"FROM_FLAG": "6*7"},
			})
			for _, match := range regexp.MustCompile(`//= (\w+): (.*)`).FindAllStringSubmatch(string(text), -1)[1:] {
				want(t, h, match[1], match[2])
				if slices.Contains(h.Names(), match[1]) == (match[2] == "nothing") {
					t.Errorf("Names is wrong about %s", match[1])
				}
			}
			const own = "colour, level, small, stat, three, nine, nested, lowered, mixed, either, one, two, four"
			if got := types.Join(h.Types()); got != own {
				t.Errorf("the header's own types are %s", got)
			}
		})
	}
}

func TestRandomRecordsSurviveTheRoundTrip(t *testing.T) {
	for _, on := range target.All() {
		records := layouttest.Records(2, 200)
		h := mustImport(t, NewSession(), Request{Header: "r.h", From: folder(t, "r.h", layouttest.C(records)), Target: on})
		for _, r := range records {
			if err := layout.Place(on, r); err != nil {
				t.Fatal(err)
			}
			want(t, h, r.Name, "type "+r.Name+" "+layouttest.Describe(r))
		}
	}
}

func TestFreestandingHeaders(t *testing.T) {
	dir := folder(t, "board.h", "#include <stdint.h>\n#include <stddef.h>\n#include <stdbool.h>\n#include <limits.h>\n#include <float.h>\n"+
		"#define SIZES (100 * sizeof(size_t) + 10 * sizeof(long) + sizeof(int64_t))\n#define CHECK (int)(SIZES + 0 * UINT64_MAX)\n")
	for _, path := range []string{os.Getenv("PATH"), ""} {
		t.Setenv("PATH", path)
		for _, on := range target.All() {
			h := mustImport(t, NewSession(), Request{Header: "board.h", From: dir, Target: on})
			want(t, h, "CHECK", fmt.Sprint("const int ", 100*on.PointerSize+10*on.LongSize+8))
			want(t, h, "UINT32_MAX", "const uint32 4294967295")
			want(t, h, "INT_MIN", "const int -2147483648")
			want(t, h, "DBL_MAX", "const double 1.7976931348623157e+308")
			want(t, h, "uintptr_t", "type "+types.IntOf(on.PointerSize, false).String())
		}
	}
}

func TestSystemHeaders(t *testing.T) {
	if testenv.Need(t, "gcc"); target.Host().OS != "linux" {
		t.Skip("these are glibc's")
	}
	s := NewSession()
	header := func(name string) *Header { return mustImport(t, s, Request{Header: name}) }
	want(t, header("errno.h"), "errno", "var errno int through __errno_location")
	want(t, header("stdlib.h"), "exit", "func exit(status) callable[[int], None] noreturn")
	want(t, header("stdio.h"), "stdin", "var stdin _IO_FILE*")
	want(t, header("linux/uinput.h"), "UI_DEV_CREATE", "const uint32 21761")
	want(t, header("math.h"), "M_PI", "const double 3.141592653589793")
	if find[*TypeName](t, header("time.h"), "timespec").Type != find[*TypeName](t, header("sys/stat.h"), "timespec").Type {
		t.Error("struct timespec is two types")
	}
}

func TestOneRecordAcrossHeaders(t *testing.T) {
	dir := folder(t,
		"declares.h", "struct node; struct node *first(void);",
		"defines.h", "struct node { struct node *next; struct { int n; }; };",
		"differs.h", "struct node { char c; };")
	for _, order := range [][]string{{"declares.h", "defines.h"}, {"defines.h", "declares.h"}} {
		s, found := NewSession(), map[*types.Record]bool{}
		for _, name := range order {
			found[find[*TypeName](t, mustImport(t, s, Request{Header: name, From: dir}), "node").Type.(*types.Record)] = true
		}
		for r := range found {
			if len(found) != 1 || r.Opaque || r.Fields[0].Type != (types.Pointer{Elem: r}) || !r.Fields[1].Embedded {
				t.Errorf("%v gave %d records, one of them %+v", order, len(found), r)
			}
		}
		if found[find[*TypeName](t, mustImport(t, s, Request{Header: "differs.h", From: dir}), "node").Type.(*types.Record)] {
			t.Error("records with different members are one type")
		}
	}
}

func TestShimsRun(t *testing.T) {
	gcc := testenv.Need(t, "gcc")
	h := mustImport(t, NewSession(), Request{Header: "inline.h", From: "testdata", Defines: map[string]string{"FACTOR": "10"}})
	var shims, flags []string
	for _, name := range strings.Fields("swap pick scale_all calls local primes ORIGIN SECOND") {
		decl, err := h.Lookup(name)
		f, _ := decl.(*Func)
		if v, ok := decl.(*Var); ok {
			f = v.Accessor
		}
		if f == nil {
			t.Fatalf("%s is %v, %v", name, decl, err)
		}
		shims, flags = append(shims, f.Shim, f.Shim), append(flags, "-D"+name+"_="+f.Symbol)
	}
	if got := find[*Var](t, h, "primes").Type.String(); got != "[3]int" {
		t.Errorf("primes is %s", got)
	}
	dir := folder(t, "shims.c", JoinShims(shims)[0], "main.c", `#include <stdio.h>
		typedef struct { int x, y; } pair;
		pair swap_(pair), *ORIGIN_(void);
		char *pick_(char **, int (*)(void));
		int scale_all_(int), *calls_(void), *local_(void), *primes_(void), *SECOND_(void);
		int one(void) { return 1; }
		int main(void) {
			int x = swap_(*ORIGIN_()).x;
			printf("%d %d %s %d %d %d %d", x, *calls_(), pick_((char *[]){"a", "b"}, one), scale_all_(5), *local_(), primes_()[2], *SECOND_());
		}`)
	for _, compiler := range []string{gcc, layouttest.Clang(t)} {
		build := exec.Command(compiler, append(flags, "-Wall", "-Werror", "shims.c", "main.c", "-o", "main")...)
		build.Dir = dir
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		if out, err := exec.Command(filepath.Join(dir, "main")).Output(); string(out) != "4 1 b 50 7 5 3" {
			t.Errorf("printed %q, %v", out, err)
		}
	}
}

func TestCacheNoticesChanges(t *testing.T) {
	dir, cache := folder(t, "a.h", "\ufeff#include <b.h>\r\n/* caf\xe9 */\r\n#define A \\\r\n B", "late/b.h", "#define B 1"), t.TempDir()
	req := Request{Header: "a.h", From: dir, CacheDir: cache, Includes: []string{filepath.Join(dir, "early"), filepath.Join(dir, "late")}}
	check := func(value string) *Header {
		t.Helper()
		h := mustImport(t, NewSession(), req)
		want(t, h, "A", "const int "+value)
		return h
	}
	if h := check("1"); !slices.Equal(h.Inputs, []string{filepath.Join(dir, "a.h"), filepath.Join(dir, "late", "b.h")}) {
		t.Errorf("the inputs are %q", h.Inputs)
	}
	write(t, dir, "late/b.h", "#define B 2")
	check("2")
	write(t, dir, "early/b.h", "#define B 3")
	check("3")
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		write(t, cache, entry.Name(), strings.Repeat("damaged", 9))
	}
	if check("3"); len(entries) == 0 {
		t.Error("nothing was cached")
	}
}

func TestFaultyHeaders(t *testing.T) {
	bomb := "#define A0 x x\n"
	for i := range 40 {
		bomb += fmt.Sprintf("#define A%d A%d A%[2]d\n", i+1, i)
	}
	for text, message := range map[string]string{
		"\n#include <nowhere.h>":           "bad.h:2:10: include file not found: <nowhere.h>",
		"#error needs a board":             "bad.h:1:2: needs a board",
		"int a\nint b;":                    "bad.h:2:1: expected ';' before 'int'",
		"size_t n;":                        "bad.h:1:1: unknown type name 'size_t'",
		"int f(int a;":                     "bad.h:1:12: ",
		"int f(int a));":                   "bad.h:1:13: ",
		"struct s { int a;":                "bad.h:1:17: expected a type at the end",
		"struct s {}; struct s {};":        "struct s is defined twice",
		"#if 1\nint a;":                    "bad.h:",
		"/* open":                          "bad.h:",
		"#include \"bad.h\"":               "lack a guard",
		"\x00\x01\x7fELF":                  "bad.h:",
		"int " + strings.Repeat("*", 9999): "nests more than",
		bomb + "A40":                       "limit",
	} {
		_, err := Import(Request{Header: "bad.h", From: folder(t, "bad.h", text)})
		if err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40q gave %v, not %q", text, err, message)
		}
	}
	for _, name := range []string{"nowhere.h", ".", ""} {
		if _, err := Import(Request{Header: name}); err == nil || !strings.Contains(err.Error(), "C header") {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

// Whatever is cut out of a header, the result is an answer or an error.
func TestDamagedHeadersDoNotPanic(t *testing.T) {
	j, err := newJob(Request{Header: "declarations.h", From: "testdata", Target: linux}, findCompiler(linux, ""))
	if err != nil {
		t.Fatal(err)
	}
	u, err := j.preprocess()
	if err != nil {
		t.Fatal(err)
	}
	whole, refused := u.Tokens, 0
	for i := range whole {
		if u.Files[whole[i].File] != j.Path {
			continue
		}
		u.Tokens = slices.Concat(whole[:i], whole[i+1:])
		sc, err := parse(u, j, linux)
		if err != nil {
			refused++
			continue
		}
		h := newHeader(NewSession(), j, u, sc)
		for name := range sc.names {
			describe(h, name)
		}
		h.Types()
	}
	if refused < 100 {
		t.Errorf("only %d damaged headers were refused", refused)
	}
}
