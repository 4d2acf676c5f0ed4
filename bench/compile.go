package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// language is how one language spells a program of many small structs and functions. Each @ becomes a number.
type language struct{ suffix, start, third, unit, main, call, end string }

// shape is the size of a program, and whether its functions call another.
type shape struct {
	functions int
	calls     bool
}

var languages = []language{
	{".vp", "", "def third(k: int) -> bool: return k % 3 == 0\n", `struct S@:
    a: int
    b: int64
def f@(s: S@*, n: int) -> int64:
    total: int64 = 0
    for k in range(n):
        if k % 3 == 0: total += s.a * k
        else: total ^= s.b + @
    s.b = total
    return total
`, "def main():\n", "    f@(&S@(), 3)\n", ""},
	{".go", "package main\n", "func third(k int32) bool { return k%3 == 0 }\n", `type S@ struct { a int32; b int64 }
func f@(s *S@, n int32) int64 {
    var total int64
    for k := range n {
        if k % 3 == 0 { total += int64(s.a * k) } else { total ^= s.b + @ }
    }
    s.b = total
    return total
}
`, "func main() {\n", "f@(&S@{}, 3)\n", "}\n"},
	{".c", "", "int third(int k) { return k % 3 == 0; }\n", `struct S@ { int a; long b; };
long f@(struct S@ *s, int n) {
    long total = 0;
    for (int k = 0; k < n; k++)
        if (k % 3 == 0) total += s->a * k; else total ^= s->b + @;
    s->b = total;
    return total;
}
`, "int main(void) {\n", "f@(&(struct S@){0}, 3);\n", "}\n"},
}

// program numbers its functions from first, so that no cache has seen it.
func (l language) program(s shape, first int) string {
	if s.calls {
		l.start, l.unit = l.start+l.third, strings.Replace(l.unit, "k % 3 == 0", "third(k)", 1)
	}
	var units, calls strings.Builder
	for i := range s.functions {
		units.WriteString(strings.ReplaceAll(l.unit, "@", strconv.Itoa(first+i)))
		calls.WriteString(strings.ReplaceAll(l.call, "@", strconv.Itoa(first+i)))
	}
	return l.start + units.String() + l.main + calls.String() + l.end
}

func (b *bench) compileTimes() error {
	if err := runAll(command{"go", "build", "-o", b.path("gotypes"), b.source("tools", "gotypes.go")}); err != nil {
		return err
	}
	check := []command{{b.viper, "check", b.path("program.vp")}, {b.path("gotypes"), b.path("program.go")}}
	build := []command{
		{b.viper, "build", b.path("program.vp"), "-o", b.path("program")},
		{b.clang, "-O0", "-g", b.path("program.c"), "-o", b.path("program")},
	}
	heading("task", "lines", "Viper", "peer", "Viper / peer", "Viper memory")
	for _, task := range []struct {
		name     string
		shape    shape
		commands []command
	}{
		{"check, beside `go/types`", shape{1_000, false}, check},
		{"check, beside `go/types`", shape{10_000, false}, check},
		{"the same, with a call in every function", shape{10_000, true}, check},
		{"debug build, beside `clang -O0 -g`", shape{1, false}, build},
		{"debug build, beside `clang -O0 -g`", shape{1_000, false}, build},
	} {
		best := []float64{math.Inf(1), math.Inf(1)}
		for run := range b.runs {
			if err := b.writePrograms(task.shape, run); err != nil {
				return err
			}
			for i, c := range task.commands {
				_, seconds, err := c.run()
				if err != nil {
					return err
				}
				best[i] = min(best[i], seconds)
			}
		}
		if err := b.writePrograms(task.shape, b.runs); err != nil {
			return err
		}
		megabytes, err := b.peak(task.commands[0])
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %.0f ms | %.0f ms | **%.2f** | %.0f MB |\n", task.name,
			strings.Count(languages[0].program(task.shape, 0), "\n"), best[0]*1000, best[1]*1000, best[0]/best[1], megabytes)
	}
	return nil
}

func (b *bench) writePrograms(s shape, first int) error {
	for _, l := range languages {
		if err := os.WriteFile(b.path("program"+l.suffix), []byte(l.program(s, first)), 0o600); err != nil {
			return err
		}
	}
	return nil
}
