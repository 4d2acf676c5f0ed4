package races

import "strings"

// hidden has a thread touch a global in code that its function does not plainly call.
func (g *generator) hidden() code {
	h := &home{g: g, kind: "global"}
	s := g.data(false)
	h.add("data", s)
	touch := h.job(s.access("data", writing)).function + "()"
	empty := &home{g: g, kind: "parameter"}
	var j job
	switch g.choose("hidden in", "the end of an argument", "the end of a thread_local", "an exception", "a default",
		"a copy", "a hash", "a closed generator",
		"the end of a handle", "the end of a queue's item", "a decorator") {
	case "the end of a handle":
		g.declare("shared class Token", block("def __del__(self)", touch))
		j = empty.job(code{pause}, "token: Token").given("Token()")
	case "the end of a queue's item":
		g.declare("class Token", block("def __del__(self)", touch))
		g.locals = append(g.locals, "tokens = queue.Queue[Token]()", "tokens.put(Token())")
		j = empty.job(lines(pause, "tokens.get()"), "tokens: queue.Queue[Token]").given("tokens")
	case "a decorator":
		g.define(block("def counted[F](function: F) -> F", block("def wrapper(*args)", touch, "return function(*args)"), "return wrapper"))
		g.define(lines("@counted", block("def plain() -> int", "return 1")))
		j = empty.job(lines(pause, "seen += plain()"))
	case "the end of an argument":
		g.declare("class Token", block("def __del__(self)", touch))
		j = empty.job(code{pause}, "token: Token").given("Token()")
	case "the end of a thread_local":
		g.declare("class Token", block("def __del__(self)", touch))
		g.define(code{"thread_local tokens: list[Token] = []"}) // last, so that it ends before what a Token uses
		j = empty.job(lines(pause, "tokens.append(Token())"))
	case "an exception":
		g.declare("class Stop(Exception)", block("def __del__(self)", touch))
		j = empty.job(lines(pause, block("try", "raise Stop()"), block("except Exception", "seen += 1")))
	case "a default":
		g.declare("class Token", "n: int = "+touch)
		j = empty.job(lines(pause, "seen += Token().n"))
	case "a copy":
		g.declare("class Token", block("def __copy__(self) -> Token", touch, "return Token()"))
		j = empty.job(lines(pause, "seen += len([Token()].copy())"))
	case "a hash":
		g.declare("class Token", block("def __hash__(self) -> int", "return "+touch), block("def __eq__(self, other: Token) -> bool", "return True"))
		j = empty.job(lines(pause, "seen += len({Token()})"))
	default:
		g.define(block("def steps() -> Iterator[int]", block("try", "yield 1"), block("finally", touch)))
		j = empty.job(lines(pause, "seen += next(steps())"))
	}
	c := crew{jobs: []job{j}, mustSpawn: true, mustEnd: true}
	if g.spoil("main uses a global that a thread changes unseen") != "" {
		c.meanwhile = s.access("data", reading)
	}
	return lines(g.run(c), s.access("data", reading))
}

// view gives a thread a copy of what main goes on to change. The mistake is to give it a view instead.
func (g *generator) view() code {
	type row struct{ name, owner, change, read, copyType, copy, viewType, view string }
	r := pick(g,
		row{"str", `[String("ab")]`, `data[0] += "c"`, `mine.count("a")`, "String", "data[0]", "str", "first(data)"},
		row{"slice", "[1, 2]", "data[0] = 5", "mine[0]", "list[int]", "data.copy()", "slice[int]", "data"},
		row{"pointer", "1", "data += 1", "@", "int", "data", "int*", "&data"},
		row{"element", "[[1]]", "data[0].append(2)", "len(mine)", "list[int]", "data[0].copy()", "list[int]", "data[0]"},
		row{"lazy walk", "[1, 2]", "data[0] = 5", "sum(mine)", "list[int]", "list(data)", "Iterator[int]", "(n for n in data)"},
		row{"iter", "[1, 2]", "data[0] = 5", "sum(mine)", "list[int]", "sorted(data)", "Iterator[int]", "iter(data)"},
		row{"get", "{0: 1}", "data[0] = 5", "@", "int", "data[0]", "int*", "data.get(0)"},
		row{"max", "[[1]]", "data[0].append(2)", "len(mine)", "list[int]", "max(data).copy()", "list[int]", "max(data)"},
		row{"setdefault", "{0: [1]}", "data[0].append(2)", "len(mine)", "list[int]", "data[0] + []", "list[int]", "data.setdefault(0, [])"},
	)
	g.choose("view", r.name)
	typ, given, place := r.copyType, r.copy, "mine"
	if g.spoil("the thread has a view, and no copy") != "" {
		typ, given, place = r.viewType, r.view, "(*mine)"
	}
	if given == "first(data)" {
		g.define(block("def first(texts: list[String]) -> str", "return texts[0]"))
	}
	g.locals = append(g.locals, "data = "+r.owner)
	// A thread would own the result of a call, and an expression among its arguments is not lazy.
	if g.isRacy && strings.HasSuffix(given, ")") {
		g.locals, given = append(g.locals, "found: "+typ+" = "+given), "found"
	}
	h := &home{g: g, kind: "parameter"}
	j := h.job(lines(pause, "seen += "+at(r.read, place)), "mine: "+typ)
	return g.run(crew{jobs: []job{j.given(given)}, meanwhile: code{r.change}, mustSpawn: true})
}
