package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// language is how one language spells a program of many small structs and functions. Each @ becomes a number.
type language struct{ suffix, start, unit, main, call, end string }

var languages = []language{
	{".vp", "", `struct S@:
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
	{".go", "package main\n", `type S@ struct { a int32; b int64 }
func f@(s *S@, n int32) int64 {
    var total int64
    for k := range n {
        if k%3 == 0 { total += int64(s.a * k) } else { total ^= s.b + @ }
    }
    s.b = total
    return total
}
`, "func main() {\n", "f@(&S@{}, 3)\n", "}\n"},
	{".c", "", `struct S@ { int a; long b; };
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
func (l language) program(functions, first int) string {
	var units, calls strings.Builder
	for i := range functions {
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
		name      string
		functions int
		commands  []command
	}{
		{"check, beside `go/types`", 1_000, check},
		{"check, beside `go/types`", 10_000, check},
		{"debug build, beside `clang -O0 -g`", 1, build},
		{"debug build, beside `clang -O0 -g`", 1_000, build},
	} {
		best := []float64{math.Inf(1), math.Inf(1)}
		for run := range b.runs {
			if err := b.writePrograms(task.functions, run); err != nil {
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
		if err := b.writePrograms(task.functions, b.runs); err != nil {
			return err
		}
		megabytes, err := b.peak(task.commands[0])
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %.0f ms | %.0f ms | **%.2f** | %.0f MB |\n", task.name,
			strings.Count(languages[0].program(task.functions, 0), "\n"), best[0]*1000, best[1]*1000, best[0]/best[1], megabytes)
	}
	return nil
}

func (b *bench) writePrograms(functions, first int) error {
	for _, l := range languages {
		if err := os.WriteFile(b.path("program"+l.suffix), []byte(l.program(functions, first)), 0o600); err != nil {
			return err
		}
	}
	return nil
}
