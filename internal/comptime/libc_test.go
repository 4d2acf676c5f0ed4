package comptime

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/testenv"
)

// twin is one program, as IR and as C. Each statement prints one line.
type twin struct {
	*irtest.Builder
	statements []string
}

// both is an expression in the two languages.
type both struct {
	ir.Value
	c string
}

func newTwin() *twin { return &twin{Builder: irtest.New("main", ir.I32)} }

func str(s string) both { return both{text(s), strconv.Quote(s)} }
func num(n int64) both  { return both{i64(n), fmt.Sprintf("%#xULL", uint64(n))} }
func small(n int) both  { return both{i32(n), strconv.Itoa(n)} }
func double(x float64) both {
	return both{irtest.F64(x), fmt.Sprintf("real(%#xULL)", math.Float64bits(x))}
}

func (w *twin) call(symbol string, of ir.Class, args ...both) both {
	var values []ir.Value
	var texts []string
	for _, arg := range args {
		values, texts = append(values, arg.Value), append(texts, arg.c)
	}
	return both{w.C(symbol, of, values...), symbol + "(" + strings.Join(texts, ", ") + ")"}
}

func (w *twin) print(format string, args ...both) {
	w.statements = append(w.statements, w.call("printf", ir.I32, append([]both{str(format + "\n")}, args...)...).c)
}

// run gives each statement, and the lines that it printed in the interpreter and in C.
func (w *twin) run(t *testing.T, compare func(statement, got, want string)) {
	if runtime.GOOS != "linux" || strconv.IntSize != 64 {
		t.Skip("the reference is the C library of 64-bit Linux")
	}
	dir := t.TempDir()
	source, program := filepath.Join(dir, "twin.c"), filepath.Join(dir, "twin")
	c := "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" +
		"static double real(unsigned long long b) { double x; memcpy(&x, &b, 8); return x; }\n" +
		"char *end, buffer[64];\nint main(void) {\n" + strings.Join(w.statements, ";\n") + ";\n}\n"
	if err := os.WriteFile(source, []byte(c), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(testenv.Need(t, "cc"), "-w", "-fno-builtin", source, "-o", program, "-lm").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	native, err := exec.Command(program).Output()
	if err != nil {
		t.Fatal(err)
	}
	w.Linkage = ir.Export
	w.Return(i32(0))
	var out strings.Builder
	if _, err := Run(irtest.Program(w.Func), &out, &out); err != nil {
		t.Fatal(err)
	}
	got, want := strings.Split(out.String(), "\n"), strings.Split(string(native), "\n")
	for i, statement := range w.statements {
		compare(statement, got[i], want[i])
	}
}

func TestLibraryAgreesWithC(t *testing.T) {
	w, random := newTwin(), rand.New(rand.NewPCG(1, 1))
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	reals := []float64{0, math.Copysign(0, -1), 0.5, 2.5, -1234.5678, 100000, 1e6, 9.9999999e-5, 1e-300, 1e22, math.Inf(-1), quietNaN}
	integers := []int64{0, 1, -1, 255, 1 << 31, math.MinInt64, 123456789012}
	for range 700 {
		start := "[%" + one("", "-", "+", " ") + one("", "#") + one("", "0") + one("", "1", "9") + one("", ".", ".1", ".7", ".17")
		w.print(start+one("e", "E", "f", "g", "G")+"]", double(reals[random.IntN(len(reals))]))
		w.print(start+one("hh", "h", "", "l", "ll", "z")+one("d", "u", "o", "x", "X")+"]", num(integers[random.IntN(len(integers))]))
	}
	w.print("%5s|%-5s|%.2s|%*.*s|%3c|%%", str("ab"), str("cd"), str("efg"), small(-6), small(3), str("é.x"), small('q'))

	end := both{&ir.Global{Size: 8, Align: 8}, "&end"}
	rest := func() { w.print("%s", both{w.Load(ir.Ptr, end.Value), "end"}) }
	for _, s := range []string{
		"", "x", " +1.5e3x", "-.5", "5.", ".", "1e", "1e+", "0x", "0x1.8p1", "0X10", "-inf", "Infinity!", "nan(1)z", "1e999", "1e-999",
		"1_0", "017", "-0x7fz", "9223372036854775808", "-9223372036854775808", "99999999999999999999", "-", "16777217.000001",
	} {
		w.print("%.17g", w.call("strtod", ir.F64, str(s), end))
		rest()
		single := w.call("strtof", ir.F32, str(s), end)
		w.print("%.17g", both{w.Do(ir.OpFloatCast, ir.F64, single.Value), single.c})
		for _, base := range []int{0, 10, 16} {
			w.print("%lld", w.call("strtoll", ir.I64, str(s), end, small(base)))
			rest()
			w.print("%llu", w.call("strtoull", ir.I64, str(s), end, small(base)))
		}
	}

	buffer := both{&ir.Global{Size: 64, Align: 1}, "buffer"}
	w.print("%d", w.call("snprintf", ir.I32, buffer, num(4), str("%d"), small(123456)))
	w.print("%s", w.call("strcat", ir.Ptr, buffer, str("-tail-end")))
	w.print("%s %s %s", w.call("strchr", ir.Ptr, buffer, small('-')), w.call("strrchr", ir.Ptr, buffer, small('-')),
		w.call("strstr", ir.Ptr, buffer, str("il")))
	w.print("%p %s", w.call("memchr", ir.Ptr, buffer, small('t'), num(4)), w.call("memchr", ir.Ptr, buffer, small('t'), num(5)))
	w.print("%s", w.call("memset", ir.Ptr, buffer, small('z'), num(5)))
	w.print("%s", w.call("strncpy", ir.Ptr, buffer, str("abc"), num(2)))
	for _, s := range []string{"", "abb", "abc", "abcd", "é"} {
		for _, order := range []both{w.call("strcmp", ir.I32, str("abc"), str(s)), w.call("strncmp", ir.I32, str("abc"), str(s), num(3))} {
			w.print("%d %d", both{w.Do(ir.OpLt, ir.Bool, order.Value, i32(0)), order.c + " < 0"},
				both{w.Do(ir.OpEq, ir.Bool, order.Value, i32(0)), order.c + " == 0"})
		}
	}

	w.run(t, func(statement, got, want string) {
		if got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	})
}

func TestMathAgreesWithC(t *testing.T) {
	w, random := newTwin(), rand.New(rand.NewPCG(2, 2))
	edges := []float64{0, 1, -1, 2, 0.5, 10, 23, 1000, -27, math.Pi, 1e-310, 1e300, math.Inf(1), math.Inf(-1)}
	argument := func(i int) both {
		if i < len(edges) {
			return double(edges[i])
		}
		return double(math.Ldexp(random.Float64()-0.3, random.IntN(12)-4))
	}
	for i := range 60 {
		for name := range strings.FieldsSeq("exp exp2 expm1 log log2 log10 log1p cbrt sin cos tan asin acos atan sinh cosh tanh round rint") {
			w.print("%.17g", w.call(name, ir.F64, argument(i)))
		}
		for name := range strings.FieldsSeq("pow pow pow atan2 hypot fmod fmin") {
			w.print("%.17g", w.call(name, ir.F64, argument(i), argument(random.IntN(2*len(edges)))))
		}
	}
	// C's own results are not always the nearest double, but for these they nearly always are.
	inexact := 0
	w.run(t, func(statement, got, want string) {
		if got == want || strings.HasSuffix(got, "nan") && strings.HasSuffix(want, "nan") {
			return
		}
		x, _ := strconv.ParseFloat(got, 64)
		y, _ := strconv.ParseFloat(want, 64)
		if apart := int64(math.Float64bits(x) - math.Float64bits(y)); max(apart, -apart) > 3 {
			t.Errorf("%s: got %s, want %s", statement, got, want)
		}
		name, _, _ := strings.Cut(strings.Fields(statement)[1], "(")
		if strings.Contains(" exp exp2 log log2 sin cos tan asin acos atan atan2 pow ", " "+name+" ") {
			inexact++
			t.Logf("%s: got %s, and C gives %s", statement, got, want)
		}
	})
	if inexact > 6 {
		t.Errorf("%d results differ in the last place", inexact)
	}
}
