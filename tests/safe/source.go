package safe

import (
	"fmt"
	"slices"
	"strings"
)

// Program is the code of one seed. Its names end in the seed, so several programs can share a file.
type Program struct {
	Seed   int
	Theme  string // programs of one theme use the same instances of the library
	Shares bool   // it stores an object that it goes on to change, and so may differ from Python, with a warning
	Yields bool   // it has a generator

	needs     map[*typ]bool
	uses      map[*support]bool
	entered   map[*typ]bool // classes that are the subject of a with
	methods   map[*typ][]string
	functions []string
	globals   []string
	script    []string
	flattened *Program // see AsScript
}

const header = `import sys
from collections import deque

class Failure(Exception):
    pass

def word(n: int) -> String:
    if n % 2 == 0:
        return f"w{n}"
    return f"word {n}, which is too long to be kept inline"
`

// Source joins programs into one file. If there are several, its argument is the seed of the one to run.
func Source(programs ...*Program) string {
	if len(programs) == 1 {
		return Sequence(programs...)
	}
	lines := definitions(programs)
	for _, p := range programs {
		lines = append(lines, p.globals...)
	}
	lines = append(lines, "chosen = int(sys.argv[1])")
	for _, p := range programs {
		lines = append(lines, fmt.Sprintf("if chosen == %d:", p.Seed))
		lines = append(lines, indent(p.script)...)
	}
	return strings.Join(lines, "\n") + "\n"
}

// Sequence joins programs into one file that runs them in turn, so that no statement is nested deeper than it is alone.
func Sequence(programs ...*Program) string {
	lines := definitions(programs)
	for _, p := range programs {
		lines = slices.Concat(lines, p.globals, p.script)
	}
	return strings.Join(lines, "\n") + "\n"
}

func definitions(programs []*Program) []string {
	lines := append([]string{header}, declarations(programs)...)
	for _, p := range programs {
		lines = append(lines, p.functions...)
	}
	return lines
}

// declarations writes the classes that the programs need, with the methods of them all, and the shared functions.
func declarations(programs []*Program) (lines []string) {
	for _, s := range supports {
		if slices.ContainsFunc(programs, func(p *Program) bool { return p.uses[s] }) {
			lines = append(lines, s.source)
		}
	}
	var containers []*typ
	for _, t := range classes {
		if !slices.ContainsFunc(programs, func(p *Program) bool { return p.needs[t] }) {
			continue
		}
		lines = append(lines, classSource(t, programs)...)
		for _, part := range t.parts() {
			hasMaker := part.isContainer() && !part.mayBeEmpty
			if hasMaker && !slices.Contains(containers, part) {
				containers = append(containers, part)
			}
		}
	}
	for _, t := range containers {
		lines = append(lines, fmt.Sprintf("def %s(n: int) -> %s:", t.maker(), t.name))
		lines = append(lines, "    return "+t.construct(countingLeaves()), "")
	}
	if slices.ContainsFunc(programs, func(p *Program) bool { return p.needs[shape] }) {
		lines = append(lines, chooserSource(shape))
	}
	return lines
}

func classSource(t *typ, programs []*Program) []string {
	head := "class " + t.name + ":"
	body := []string{"def __init__(self, n: int):"}
	if t.base != nil {
		head = fmt.Sprintf("class %s(%s):", t.name, t.base.name)
		body = append(body, "    super().__init__(n)")
	}
	if t.isShared && t.base == nil {
		head = "shared " + head
	}
	leaf := countingLeaves()
	for _, f := range t.fields {
		body = append(body, fmt.Sprintf("    self.%s: %s = %s", f.name, f.typ.name, f.typ.construct(leaf)))
	}
	var pieces []string
	for _, f := range t.allFields() {
		pieces = append(pieces, "{"+shown("self."+f.name, f.typ, 0)+"}")
	}
	body = append(body, "", "def show(self) -> String:")
	body = append(body, fmt.Sprintf(`    return f"%s(%s)"`, t.name, strings.Join(pieces, " ")), "")
	if slices.ContainsFunc(programs, func(p *Program) bool { return p.entered[t] }) {
		body = append(body, fmt.Sprintf("def __enter__(self) -> %q:", t.name), "    return self", "")
		body = append(body, "def __exit__(self, kind, value, trace):", "    self.n += 1", "    print(self.show())", "")
	}
	if t == cell {
		body = append(body, strings.Split(bumpSource, "\n")...)
	}
	for _, p := range programs {
		body = append(body, p.methods[t]...)
	}
	return append([]string{head}, indent(body)...)
}

// countingLeaves gives each part of an object another value, so that a mix-up shows.
func countingLeaves() func(*typ) string {
	count := 0
	return func(t *typ) string {
		value := "n"
		if count > 0 {
			value = fmt.Sprintf("n + %d", count)
		}
		count++
		if t.kind == textKind {
			return "word(" + value + ")"
		}
		return value
	}
}

// shown spells an expression that has all of a value in it, and that both languages print alike.
func shown(code string, t *typ, depth int) string {
	if t.isClass() || t.isInterface() {
		return code + ".show()"
	}
	if t == action {
		return code + "(0)"
	}
	isOpaque := func(part *typ) bool { return part.isClass() || part == action }
	if !slices.ContainsFunc(t.parts(), isOpaque) {
		return code
	}
	each := fmt.Sprint("e", depth)
	switch t.kind {
	case tupleKind:
		return "(" + shown(code+"[0]", t.fields[0].typ, depth) + ", " + shown(code+"[1]", t.fields[1].typ, depth) + ")"
	case optionalKind:
		return fmt.Sprintf("(%s if %s is not None else word(0))", shown(code, t.held, depth), code)
	case dictKind:
		code += ".values()"
	}
	return fmt.Sprintf("[%s for %s in %s]", shown(each, t.elem, depth+1), each, code)
}

func indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			indented[i] = "    " + line
		}
	}
	return indented
}
