package races

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const fewestLines, mostLines = 20, 80

// Program is a source text, and what its maker knows of it.
type Program struct {
	Seed    int
	Source  string
	Race    string   // the mistake that was put in, or "" if it has no race
	Limit   string   // the row of the manual's Limits that lets the compiler refuse it though it has no race, or ""
	Choices []string // what it is made of
}

// Generate makes the program of a seed. Those of odd seeds have a race.
func Generate(seed int) *Program {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for {
		g := &generator{random: random, isRacy: seed%2 != 0, Program: &Program{Seed: seed}}
		g.Source = g.render(g.plan())
		if count := strings.Count(g.Source, "\n"); fewestLines <= count && count <= mostLines {
			return g.Program
		}
	}
}

// generator is the making of one program.
type generator struct {
	*Program
	random *rand.Rand
	isRacy bool
	names  int

	classes   []*class
	globals   code
	functions []code
	locals    code // the start of main
}

// code is lines of source.
type code []string

// lines joins texts, which may have several lines, and code.
func lines(parts ...any) (all code) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			all = append(all, strings.Split(part, "\n")...)
		case code:
			all = append(all, part...)
		default:
			panic(fmt.Sprintf("%T is not source", part))
		}
	}
	return all
}

func block(header string, body ...any) code {
	all := code{header + ":"}
	for _, line := range lines(body...) {
		all = append(all, "    "+line)
	}
	return all
}

// counting is a function that has the variable seen, to which every read adds what it finds.
func counting(name, parameters string, body ...any) code {
	return block("def "+name+"("+parameters+") -> int", "seen = 0", lines(body...), "return seen")
}

// class is a declaration that gains a method for each access that wants one.
type class struct {
	header  string
	members code
}

func (g *generator) declare(header string, members ...any) *class {
	declared := &class{header, lines(members...)}
	g.classes = append(g.classes, declared)
	return declared
}

func (c *class) add(member code) { c.members = append(c.members, member...) }

func (g *generator) define(function code) { g.functions = append(g.functions, function) }

func (g *generator) fresh(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func pick[T any](g *generator, options ...T) T { return options[g.random.IntN(len(options))] }

// choose picks an option, and records it among the program's choices.
func (g *generator) choose(topic string, options ...string) string {
	option := pick(g, options...)
	if choice := topic + ": " + option; !slices.Contains(g.Choices, choice) {
		g.Choices = append(g.Choices, choice)
	}
	return option
}

// spoil picks the program's one mistake. It gives "" for a program that must have none.
func (g *generator) spoil(mistakes ...string) string {
	if g.isRacy {
		g.Race = g.choose("race", mistakes...)
	}
	return g.Race
}

// The rows of the manual's Limits.
const (
	limitSignal   = "a signal says when data is ready"
	limitOwnIndex = "each thread writes its own index"
	limitJoin     = "joining by index, in a while, or through a shared object"
	limitTimeout  = "acquire with a timeout"
	limitShared   = "different shared objects of one class"
)

// mayLeanOnLimit says whether to use a form that the manual refuses. A racy program never does, since that refusal
// would hide a missed race.
func (g *generator) mayLeanOnLimit() bool { return !g.isRacy && g.oneIn(12) }

func (g *generator) render(main code) string {
	parts := []code{}
	for _, declared := range g.classes {
		if len(declared.members) == 0 {
			declared.add(code{"pass"})
		}
		parts = append(parts, block(declared.header, declared.members))
	}
	if len(g.globals) > 0 {
		parts = append(parts, g.globals)
	}
	parts = append(parts, g.functions...)
	parts = append(parts, g.entry(lines(g.locals, "seen = 0", main, "print(seen)")))
	var body strings.Builder
	for _, part := range parts {
		body.WriteString("\n" + strings.Join(part, "\n") + "\n")
	}
	return imports(body.String()) + body.String()
}

// entry makes main, or sometimes a script, whose variables are globals.
func (g *generator) entry(body code) code {
	needsFunction := slices.ContainsFunc(body, func(line string) bool {
		return strings.Contains(line, "nonlocal ") || strings.HasPrefix(line, "global ")
	})
	if needsFunction || !g.oneIn(6) {
		return block("def main()", body)
	}
	g.choose("entry", "script")
	return body
}

func imports(body string) string {
	var text string
	for _, module := range []string{"heapq", "io", "itertools", "queue", "random", "time"} {
		if strings.Contains(body, module+".") {
			text += "import " + module + "\n"
		}
	}
	for _, name := range []string{"defaultdict", "deque"} {
		if strings.Contains(body, name) {
			text += "from collections import " + name + "\n"
		}
	}
	names := strings.Fields("Atomic Condition Event Lock Mutex Pool RLock RwLock Semaphore Thread spawn")
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(body, name) })
	return text + "from threading import " + strings.Join(names, ", ") + "\n"
}
