package races

import "strings"

// leaf is the innermost data. Its reads are expressions, and its writes are statements.
type leaf struct {
	name, typ, initial string
	reads, writes      []string
	declaration        string
	isObject, isShared bool
}

var leaves = []leaf{
	{name: "int", typ: "int", initial: "1", reads: []string{"@", `len(f"{@}")`, "max(@, 0)"}, writes: []string{"@ += 1", "@ = seen + 2"}},
	{
		name: "String", typ: "String", initial: `String("ab")`,
		reads: []string{`@.count("a")`, "len(@.upper())", `len(f"<{@}>")`}, writes: []string{`@ += "a"`, `@ = f"a{seen}"`},
	},
	{
		name: "list", typ: "list[int]", initial: "[3, 1]", isObject: true,
		reads: []string{"sum(@)", "@[0]", "len(@.copy())", "max(n for n in @)", "sorted(@)[0]", "int(7 in @)", `len(f"{@}")`},
		writes: []string{"@.append(2)", "@[0] += 1", "@.insert(0, 4)", "@.extend([5, 6])", "@.reverse()", "@.append(@.pop())", "@[0], @[1] = @[1], @[0]",
			"heapq.heappush(@, -len(@))"},
	},
	{
		name: "dict", typ: "dict[int, int]", initial: "{0: 1}", isObject: true,
		reads: []string{"@[0]", "sum(@.values())", "@.get(0, 0)"}, writes: []string{"@[0] += 1", "@[len(@)] = 2", "@.update({0: 5})", "@[0] = @.pop(0)"},
	},
	{name: "set", typ: "set[int]", initial: "{0}", isObject: true, reads: []string{"len(@)", "sum(@)"}, writes: []string{"@.add(len(@))"}},
	{
		name: "deque", typ: "deque[int]", initial: "deque[int]([1, 2])", isObject: true,
		reads: []string{"@[0]", "sum(@)"}, writes: []string{"@.appendleft(3)", "@.append(@.popleft())"},
	},
	{name: "optional", typ: "Optional[int]", initial: "Optional[int](1)", reads: []string{"(@ or 0)"}, writes: []string{"@ = seen + 2"}},
	{name: "tuple", typ: "tuple[int, int]", initial: "(1, 2)", reads: []string{"@[0]"}, writes: []string{"@ = (seen, 3)"}},
	{
		name: "struct", typ: "Point", initial: "Point(1, 2)", declaration: "struct Point:\n    x: int\n    y: int",
		reads: []string{"@.x"}, writes: []string{"@.x += 1", "@ = Point(seen, 3)"},
	},
	{
		name: "class", typ: "Tally", initial: "Tally(1)", isObject: true,
		declaration: "class Tally:\n    n: int\n    def __call__(self):\n        self.n += 1\n    def __len__(self) -> int:\n        return self.n",
		reads:       []string{"@.n", "len(@)"}, writes: []string{"@.n += 1", "@()"},
	},
	{
		name: "shared", typ: "Cell", initial: "Cell(1)", isObject: true, isShared: true, declaration: "shared class Cell:\n    n: int",
		reads: []string{"@.n", "[@][0].n"}, writes: []string{"@.n += 1", "[@][0].n = 3"},
	},
	{
		name: "closure cell", typ: "Callable[[], int]", initial: "counter()", isObject: true, isShared: true, writes: []string{"seen += @()"},
		declaration: "def counter() -> Callable[[], int]:\n    total = 0\n    def advance() -> int:\n        nonlocal total\n" +
			"        total += 1\n        return total\n    return advance",
	},
	{
		name: "generator", typ: "Iterator[int]", initial: "numbers()", isObject: true, isShared: true,
		declaration: "def numbers() -> Iterator[int]:\n    yield from range(1000)",
		writes:      []string{"seen += next(@)", "for n in @:\n    seen += n\n    break"},
	},
	{
		name: "defaultdict", typ: "defaultdict[int, int]", initial: "defaultdict[int, int](int)", isObject: true,
		reads: []string{"len(@)", "int(0 in @)"}, writes: []string{"seen += @[len(@)]"},
	},
	{
		name: "renum", typ: "Form", initial: "Form.Line(1)", declaration: "renum Form:\n    class Line:\n        n: int\n    class Dot:\n        pass",
		reads: []string{`len(f"{@}")`}, writes: []string{"@ = Form.Dot()", "@ = Form.Line(seen)"},
	},
	{
		name: "special methods", typ: "Meter", initial: "Meter(1)", isObject: true,
		declaration: "class Meter:\n    n: int\n    def __str__(self) -> String:\n        self.n += 1\n        return \"m\"\n" +
			"    def __lt__(self, other: Meter) -> bool:\n        other.n += 1\n        return False\n" +
			"    def __enter__(self):\n        pass\n    def __exit__(self):\n        self.n += 1",
		reads: []string{"@.n"}, writes: []string{`seen += len(f"{@}")`, "seen += len(str(@))", "seen += int(Meter(0) < @)", "with @:\n    seen += 1"},
	},
	{
		name: "property", typ: "Lazy", initial: "Lazy(1)", isObject: true,
		declaration: "class Lazy:\n    n: int\n    @property\n    def next(self) -> int:\n        self.n += 1\n        return self.n",
		reads:       []string{"@.n"}, writes: []string{"seen += @.next"},
	},
	{
		name: "random", typ: "random.Random", initial: "random.Random(1)", isObject: true,
		writes: []string{"seen += @.randrange(5)", "@.seed(3)"},
	},
	{
		name: "StringIO", typ: "io.StringIO", initial: "io.StringIO()", isObject: true,
		reads: []string{"len(@.getvalue())"}, writes: []string{`@.write("a")`},
	},
	{
		name: "bytes", typ: "list[uint8]", initial: "bytearray(4)", isObject: true,
		reads: []string{"len(@.hex())", "@[0]"}, writes: []string{"@[0:1] = [7]", "@.resize(len(@) + 1)", "@[0] ^= 1"},
	},
}

func (g *generator) leaf(mustBeReadable bool) *shape {
	l := pick(g, leaves...)
	for mustBeReadable && l.reads == nil {
		l = pick(g, leaves...)
	}
	g.choose("leaf", l.name)
	if l.declaration != "" {
		declaration := lines(l.declaration)
		declared := g.declare(strings.TrimSuffix(declaration[0], ":"))
		for _, line := range declaration[1:] {
			declared.add(code{strings.TrimPrefix(line, "    ")})
		}
	}
	s := &shape{typ: l.typ, initial: l.initial, isObject: l.isObject, isHandle: l.isShared, isShared: l.isShared, alwaysWrites: l.reads == nil}
	s.access = func(place string, how manner) code {
		if how.writes || s.alwaysWrites {
			return lines(at(pick(g, l.writes...), place))
		}
		return lines("seen += " + at(pick(g, l.reads...), place))
	}
	return s
}
