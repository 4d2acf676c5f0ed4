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
		if g.oneIn(2) {
			g.locals = append(g.locals, "guards = ["+initial+", "+initial+"]")
			c.loops, c.before = []string{"each in guards"}, nil
		} else {
			c.before = code{"each = " + initial}
		}
	case form == "the starter's":
		return g.startedUnderLock(h, s, isSpoiled)
	case isSpoiled && form == "shared handles" && g.oneIn(2):
		c.jobs, c.loops, c.after, c.mustSpawn = c.jobs[:1], []string{"_ in range(2)"}, code{"first = " + initial}, true
		c.meanwhile = code{"seen += 1"} // so that the loop stays in the function that has first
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
	switch g.choose("reference", "pointer", "field", "struct", "tuple", "Mutex", "behind a lock",
		"Callable", "interface", "generator", "list", "queue", "shared object") {
	case "Callable":
		g.define(block("def bind(it: "+s.typ+") -> Callable[[], int]", counting("act", "", s.access("it", writing)), "return act"))
		typ, make, access = "Callable[[], int]", "bind(@)", code{"seen += mine()"}
	case "interface":
		g.declare("interface Acts", "def act(self) -> int")
		g.declare("class Link", "target: "+s.typ+"*", counting("act", "self", s.access("(*self.target)", writing)))
		typ, access = "Acts", code{"seen += mine.act()"}
	case "generator":
		g.define(block("def bind(it: "+s.typ+") -> Iterator[int]", "seen = 0", s.access("it", writing), "yield seen"))
		typ, make, access = "Iterator[int]", "bind(@)", code{"seen += next(mine)"}
		g.noteShared(&shape{isShared: true})
	case "list":
		g.declare("class Link", "targets: list["+s.typ+"*]")
		path, make = "(*mine.targets[0])", "Link([&@])"
	case "queue":
		typ, make, path = "queue.Queue["+s.typ+"*]", "bind(&@)", "(*got)"
		g.define(block("def bind(it: "+s.typ+"*) -> "+typ, "box = "+typ+"()", "box.put(it)", "return box"))
		access = lines("got = mine.get()", s.access(path, writing))
	case "shared object":
		g.declare("shared class Link", "target: "+s.typ+"*")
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
