package races

// In the plans of this file, whether there is a race depends on where some references lead.

// lentLocks runs one function in two threads, which are told their lock. The mistake is that each has another.
func (g *generator) lentLocks() code {
	h := g.home()
	s := h.lendable(g.data(false))
	h.add("data", s)
	lock, isSpoiled := g.lockType(), g.spoil("each thread has another lock") != ""
	form := g.choose("lent", "arguments", "fields", "a Mutex as a lock", "a Condition of each", "in a loop", "shared handles", "the starter's")
	typ, held, initial := lock, "guard", lock+"()"
	switch form {
	case "fields":
		g.declare("class Keys", block("def __init__(self)", "self.lock = "+lock+"()"))
		typ, held, initial = "Keys", "guard.lock", "Keys()"
	case "shared handles":
		g.declare("shared class Keys", block("def __init__(self)", "self.lock = "+lock+"()"))
		typ, held, initial = "Keys", "guard.lock", "Keys()"
	case "a Mutex as a lock":
		typ, initial = "Mutex[int]", "Mutex(0)"
	case "a Condition of each":
		g.locals = append(g.locals, "base = Lock()")
		typ, initial = "Condition", "Condition(base)"
	}
	j := h.job(lines(pause, block("with "+held, s.access("data", writing))), "guard: "+typ)
	g.locals = append(g.locals, "first = "+initial)
	c := crew{jobs: []job{j.given("first"), j.given("first")}}
	switch {
	case form == "a Condition of each" && isSpoiled:
		g.locals = append(g.locals, "spare = Lock()", "second = "+pick(g, "Condition(spare)", "Condition()"))
		c.jobs[1] = j.given("second")
	case form == "a Condition of each":
		g.locals = append(g.locals, "second = "+initial)
		c.jobs[1] = j.given("second")
	case form == "in a loop" && isSpoiled:
		c.jobs, c.loops, c.mustSpawn = []job{j.given("each")}, []string{"_ in range(2)"}, true
		if c.before = (code{"each = " + initial}); g.oneIn(2) {
			g.locals = append(g.locals, "guards = ["+initial+", "+initial+"]")
			c.loops, c.before = []string{"each in guards"}, nil
		}
	case form == "the starter's":
		return g.startedUnderLock(h, s, isSpoiled)
	case isSpoiled && form == "shared handles" && g.oneIn(2):
		c.jobs, c.loops, c.after, c.mustSpawn = c.jobs[:1], []string{"_ in range(2)"}, code{"first = " + initial}, true
	case isSpoiled:
		g.locals = append(g.locals, "second = "+initial)
		c.jobs[1] = j.given("second")
	case form == "in a loop":
		c.jobs, c.loops = c.jobs[:1], []string{"_ in range(2)"}
	}
	return lines(g.run(c), s.access("data", reading))
}

// startedUnderLock starts a thread while main holds the lock, which does not give the thread that lock.
func (g *generator) startedUnderLock(h *home, s *shape, isSpoiled bool) code {
	g.globals = append(g.globals, "outer = Lock()")
	body := s.access("data", writing)
	if !isSpoiled {
		body = block("with outer", body)
	}
	j := h.job(lines(pause, body))
	return lines(block("with outer", "thread = "+spawning("spawn", j.function, j.arguments), s.access("data", writing)), "thread.join()")
}

// indirectItems gives each thread an item that refers to its data. The mistake is that two refer to the same.
func (g *generator) indirectItems() code {
	s := g.asObject(g.data(false))
	g.noteShared(s)
	second := "right"
	if g.spoil("two items lead to one object") != "" {
		second = "left"
	}
	g.locals = append(g.locals, "left: "+s.typ+" = "+s.initial, "right: "+s.typ+" = "+s.initial)
	typ, path, make := "Link", "(*mine.target)", "Link(&@)"
	var access code
	switch g.choose("reference", "pointer", "field", "struct", "tuple", "Mutex", "behind a lock") {
	case "pointer":
		typ, path, make = s.typ+"*", "(*mine)", "&@"
	case "field":
		g.declare("class Link", "target: "+s.typ+"*")
	case "struct":
		g.declare("struct Link", "target: "+s.typ+"*")
	case "tuple":
		typ, path, make = "tuple["+s.typ+"*, int]", "(*mine[0])", "(&@, 1)"
	case "Mutex":
		typ, make = "Mutex["+s.typ+"*]", "Mutex(&@)"
		access = block("with mine as held", s.access("(*held.value)", writing))
	default:
		g.declare("class Link", block("def __init__(self, target: "+s.typ+"*)", "self.lock = Lock()", "self.target = target"))
		access = block("with mine.lock", s.access(path, writing))
	}
	if access == nil {
		access = s.access(path, writing)
	}
	h := &home{g: g, kind: "parameter"}
	j := h.job(lines(pause, access), "mine: "+typ)
	a, b := at(make, "left"), at(make, second)
	c := crew{jobs: []job{j.given(a), j.given(b)}, mustSpawn: true}
	switch g.choose("references in", "arguments", "names", "a list") {
	case "names":
		g.locals = append(g.locals, "a = "+a, "b = "+b)
		c.jobs = []job{j.given("a"), j.given("b")}
	case "a list":
		if g.isRacy { // nothing could tell that a list's references differ
			g.locals = append(g.locals, "links = ["+a+", "+b+"]")
			c.jobs, c.loops = []job{j.given("link")}, []string{"link in links"}
		}
	}
	return lines(g.run(c), s.access("left", reading))
}

// hidden has a thread touch a global in code that its function does not plainly call.
func (g *generator) hidden() code {
	h := &home{g: g, kind: "global"}
	s := g.data(false)
	h.add("data", s)
	touch := h.job(s.access("data", writing)).function + "()"
	empty := &home{g: g, kind: "parameter"}
	var j job
	switch g.choose("hidden in", "the end of an argument", "the end of a thread_local", "an exception", "a default", "a copy", "a hash", "a closed generator") {
	case "the end of an argument":
		g.declare("class Token", block("def __del__(self)", touch))
		j = empty.job(code{pause}, "token: Token").given("Token()")
	case "the end of a thread_local":
		g.declare("class Token", block("def __del__(self)", touch))
		g.globals = append(g.globals, "thread_local tokens: list[Token] = []")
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
	c := crew{jobs: []job{j}, mustSpawn: true}
	if g.spoil("main uses a global that a thread changes unseen") != "" {
		c.meanwhile = s.access("data", reading)
	}
	return lines(g.run(c), s.access("data", reading))
}
