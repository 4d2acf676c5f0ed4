package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
)

// family is a generated hierarchy. Every class overrides value, adds a method, and overrides the one that its base
// added. Each interface asks for a method that a few classes, anywhere, define.
type family struct {
	classes    []*class
	interfaces int
}

type class struct {
	base    int            // or -1 for the root
	depth   int            // 1 for a child of the root
	mixin   bool           // it has a second base
	defines []string       // its own methods
	methods map[string]int // the class that defines each one that it has
}

const (
	deepest      = 50
	implementers = 3    // of each interface, not counting descendants
	objects      = 1024 // that a timed loop visits
)

func newFamily(size int) *family {
	random := rand.New(rand.NewPCG(1, uint64(size)))
	f := &family{interfaces: size / 10}
	extra := make([][]string, size)
	for j := range f.interfaces {
		for _, i := range random.Perm(size)[:implementers] {
			extra[i] = append(extra[i], fmt.Sprint("f", j))
		}
	}
	// Each tree is a spine, and as many classes again that branch off anywhere above its end.
	spine := min(deepest, size/4)
	for i := range size {
		c := &class{base: i - 1, depth: 1, methods: map[string]int{}}
		c.defines = append([]string{"value", fmt.Sprint("m", i)}, extra[i]...)
		if at := i % (2 * spine); at == 0 {
			c.base = -1
		} else if at >= spine {
			c.base, c.mixin = i-at+random.IntN(spine-1), at%5 == 0
		}
		if c.base >= 0 {
			c.depth, c.methods = f.classes[c.base].depth+1, maps.Clone(f.classes[c.base].methods)
			c.defines = append(c.defines, fmt.Sprint("m", c.base))
		}
		for _, name := range c.defines {
			c.methods[name] = i
		}
		f.classes = append(f.classes, c)
	}
	return f
}

// count returns the greatest depth, and the methods of all classes, inherited ones included.
func (f *family) count() (depth, methods int) {
	for _, c := range f.classes {
		depth, methods = max(depth, c.depth), methods+len(c.methods)
	}
	return depth, methods
}

// middle is the class that the timed downcast asks for: halfway down the first spine.
func (f *family) middle() int { return min(deepest, len(f.classes)/4) / 2 }

// source writes a program that takes a task and a number of rounds, and prints a sum. The task "all" makes every
// cast and call, so that none of the tables can be left out.
func (f *family) source() string {
	var s strings.Builder
	w := func(format string, args ...any) { fmt.Fprintf(&s, format+"\n", args...) }
	w("virtual class Root:\n    def value(self) -> int64:\n        return 0")
	w("virtual class Mixin:\n    tag: int")
	for j := range f.interfaces {
		w("interface I%d:\n    def f%[1]d(self) -> int64", j)
	}
	for i, c := range f.classes {
		bases := "Root"
		if c.base >= 0 {
			bases = fmt.Sprint("C", c.base)
		}
		if c.mixin {
			bases += ", Mixin"
		}
		w("class C%d(%s):", i, bases)
		for _, name := range c.defines {
			w("    def %s(self) -> int64:\n        return %d", name, i)
		}
		w("def make%d() -> Root*:\n    return new C%[1]d()", i)
		w("def ask%d(x: Root*) -> int64:\n    c = x.as(C%[1]d)\n    return 0 if c is None else c.m%[1]d()", i)
	}
	for j := range f.interfaces {
		w("def query%d(x: Root*) -> int64:\n    c = x.as(I%[1]d)\n    return 0 if c is None else c.f%[1]d()", j)
	}
	w("MAKERS: [%d]callable[[], Root*] = [%s]", len(f.classes), names("make", len(f.classes)))
	w("ASKERS: [%d]callable[[Root*], int64] = [%s, %s]", len(f.classes)+f.interfaces, names("ask", len(f.classes)), names("query", f.interfaces))
	w(`def main(argc: int, argv: str*):
    items = [MAKERS[i * %d %% len(MAKERS)]() for i in range(%d)]
    total: int64 = 0
    for _ in range(int(argv[2])):
        if argv[1] == "downcast":
            for x in items:
                total = total * 3 + int(isinstance(x, C%d))
        elif argv[1] == "interface":
            for x in items:
                total = total * 3 + int(isinstance(x, I0))
        else:
            for x in items:
                total += x.value() + int(isinstance(x, Mixin))
                for ask in ASKERS:
                    total += ask(x)
    print(total)`, stride, objects, f.middle())
	return s.String()
}

// stride is a prime that spreads the objects over the classes.
const stride = 7919

func names(prefix string, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprint(prefix, i)
	}
	return strings.Join(list, ", ")
}

// sum works out what the program must print.
func (f *family) sum(task string, rounds int) string {
	asked := map[string]string{"downcast": fmt.Sprint("m", f.middle()), "interface": "f0"}[task]
	var round []int64
	for i := range objects {
		c := f.classes[i*stride%len(f.classes)]
		var n int
		if _, has := c.methods[asked]; has || asked == "" && c.mixin {
			n = 1
		}
		if asked == "" {
			for _, definer := range c.methods {
				n += definer
			}
		}
		round = append(round, int64(n))
	}
	var total int64
	for range rounds {
		for _, n := range round {
			if asked != "" {
				total *= 3
			}
			total += n
		}
	}
	return fmt.Sprint(total)
}
