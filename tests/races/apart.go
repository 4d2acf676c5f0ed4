package races

// The plans of this file give each thread different data.

// apart makes a shape of which each thread will change its own, and a job that changes its first argument.
func (g *generator) apart() (*shape, job) {
	s := g.asObject(g.data(false))
	g.noteShared(s)
	h := &home{g: g, kind: "parameter"}
	return s, h.job(lines(pause, s.access("mine", writing)), "mine: "+s.typ)
}

func (g *generator) noteShared(s *shape) {
	if s.isShared && !g.isRacy {
		g.Limit = limitShared
	}
}

// twoVariables gives two threads a variable or a field each.
func (g *generator) twoVariables() code {
	s, j := g.apart()
	left, right := "left", "right"
	declarations := code{"left: " + s.typ + " = " + s.initial, "right: " + s.typ + " = " + s.initial}
	switch g.choose("pair", "locals", "globals", "fields") {
	case "locals":
		g.locals = append(g.locals, declarations...)
	case "globals":
		g.globals = append(g.globals, declarations...)
	default:
		g.declare("class Pair", block("def __init__(self)", "self."+declarations[0], "self."+declarations[1]))
		g.locals = append(g.locals, "pair = Pair()")
		left, right = "pair.left", "pair.right"
	}
	first, second := left, right
	if g.spoil("two names of one object") != "" {
		second = left
	}
	switch g.choose("second name", "none", "alias", "conditional", "returned", "parameters") {
	case "alias":
		g.locals = append(g.locals, "alias = "+second)
		second = "alias"
	case "conditional":
		g.locals = append(g.locals, "alias = "+second+" if time.time() > 0 else "+right)
		second = "alias"
	case "returned":
		g.define(block("def latter(a: "+s.typ+", b: "+s.typ+") -> "+s.typ, "return b"))
		g.locals = append(g.locals, "alias = "+call("latter", left, second))
		second = "alias"
	case "parameters":
		both := lines("thread = "+spawning("spawn", j.function, []string{"a"}), s.access("b", writing), "thread.join()")
		g.define(counting("both", "a: "+s.typ+", b: "+s.typ, both))
		return lines("seen += "+call("both", first, second), s.access(left, reading))
	}
	return lines(g.run(crew{jobs: []job{j.given(first), j.given(second)}}), s.access(left, reading))
}

// itemEach hands each item of a container to one thread.
func (g *generator) itemEach() code {
	const (
		sameItem   = "each round hands over the same item"
		twice      = "each item goes to two threads"
		usedAfter  = "the round uses its item after the start"
		mainLooks  = "main looks at an item"
		mainGrows  = "main grows the container"
		sameHandle = "two items are one object"
		repeats    = "the walk gives an item twice"
		neighbour  = "the round hands over another item"
	)
	s, j := g.apart()
	mistakes := []string{sameItem, twice, usedAfter, mainLooks, mainGrows, unjoined, repeats, repeats, neighbour}
	if s.isHandle {
		mistakes = append(mistakes, sameHandle, sameHandle, sameHandle)
	}
	mistake := g.spoil(mistakes...)
	items, walk := g.container(s, true), "items"
	initial := "[" + s.initial + " for _ in range(2)]"
	if g.oneIn(4) {
		items, walk = g.container(s, false), "items.values()"
		initial = "{k: " + s.initial + " for k in range(2)}"
	}
	g.locals = append(g.locals, "items: "+items.typ+" = "+initial)
	if mistake == sameHandle {
		g.locals = append(g.locals, "items[1] = items[0]")
	}
	last := s.access("items[1]", reading)
	if (mistake == "" || mistake == sameHandle) && g.oneIn(4) {
		g.choose("start", "Pool.map")
		return lines(block("with Pool(2) as pool", "seen += sum(pool.map("+j.function+", "+walk+"))"), last)
	}
	loop := at(g.choosePart("walk", "for", "item in @", "for", "item in @",
		"enumerate", "i, item in enumerate(@)", "zip", "item, i in zip(@, range(2))"), walk)
	c := crew{jobs: []job{j.given("item")}, loops: []string{loop}, leaksLast: mistake == unjoined}
	if g.oneIn(4) {
		c.before = s.access("item", manner{writes: true})
	}
	switch mistake {
	case sameItem:
		c.jobs = []job{j.given("items[0]")}
	case repeats:
		c.loops = []string{g.repeatingWalk(items, walk)}
	case neighbour:
		c.before = lines(pick(g, "if seen >= 0:\n    item = items[0]", "item = items[0]", "item = item if seen < 0 else items[1]"))
	case twice:
		c.loops = pick(g, []string{loop, "_ in range(2)"}, []string{"_ in range(2)", loop})
	case usedAfter:
		c.after = s.access("item", reading)
	case mainLooks:
		c.meanwhile = s.access("items[1]", reading)
	case mainGrows:
		c.meanwhile = items.access("items", manner{writes: true, grows: true})
		if s.isHandle { // the threads have handles of their own
			c.meanwhile = s.access("items[0]", writing)
		}
	}
	return lines(g.run(c), last)
}

// repeatingWalk gives the head of a loop whose variable item is the same object in two rounds.
func (g *generator) repeatingWalk(items *shape, walk string) string {
	header, item := "def again(items: "+items.typ+")", items.inner.typ
	switch g.choose("repeats", "a generator", "a generator with a loop", "chain", "__iter__", "an expression") {
	case "a generator":
		g.define(block(header+" -> Iterator["+item+"]", "yield items[0]", "yield items[0]"))
	case "a generator with a loop":
		g.define(block(header+" -> Iterator["+item+"]", block("for item in "+walk, "yield item", "yield item")))
	case "chain":
		return "item in itertools.chain(" + walk + ", " + walk + ")"
	case "__iter__":
		next := block("def __next__(self) -> "+item, "self.left -= 1", block("if self.left < 0", "raise StopIteration()"), "return (*self.items)[0]")
		g.declare("class Again", "items: "+items.typ+"*", "left: int", block("def __iter__(self) -> Again", "return self"), next)
		return "item in Again(&items, 2)"
	default:
		return "item in (items[k // 2] for k in range(2))"
	}
	return "item in again(items)"
}

// chunks hands each thread a slice.
func (g *generator) chunks() code {
	const twoSizes, whole, mainLooks, overlap = "chunks of two sizes", "each round hands over the whole", "main looks at an item", "slices overlap"
	s := g.data(false)
	g.noteShared(s)
	h := &home{g: g, kind: "parameter"}
	j := h.job(lines(pause, block("for i in range(len(part))", s.access("part[i]", writing))), "part: slice["+s.typ+"]")
	g.locals = append(g.locals, "items: list["+s.typ+"] = ["+s.initial+" for _ in range(4)]")
	last := s.access("items[3]", reading)
	mistake := g.spoil(twoSizes, whole, mainLooks, overlap, unjoined)
	if mistake == "" && g.oneIn(3) {
		g.choose("start", "Pool.map")
		return lines("seen += sum(Pool(2).map("+j.function+", items.chunks(2)))", last)
	}
	c := crew{jobs: []job{j.given("part")}, loops: []string{"part in items.chunks(2)"}, leaksLast: mistake == unjoined}
	switch mistake {
	case twoSizes:
		c.loops = []string{"size in [2, 4]", "part in items.chunks(size)"}
	case whole:
		g.locals = append(g.locals, "whole: slice["+s.typ+"] = items")
		c.jobs = []job{j.given("whole")}
	case overlap:
		g.locals = append(g.locals, "whole: slice["+s.typ+"] = items")
		c.loops = []string{"part in [whole[0:3], whole[2:4]]"}
	case mainLooks:
		c.meanwhile = s.access("items[0]", reading)
	}
	return lines(g.run(c), last)
}

// handedOver gives each thread an object to own.
func (g *generator) handedOver() code {
	const madeOnce, usedAfter = "the object is made outside the loop", "the round uses its object after the start"
	s, j := g.apart()
	made := code{"made: " + s.typ + " = " + s.initial}
	c := crew{jobs: []job{j.given("made")}, loops: []string{"_ in range(2)"}, before: made, mustSpawn: true}
	switch g.spoil(madeOnce, usedAfter) {
	case madeOnce:
		g.locals, c.before = append(g.locals, made...), nil
	case usedAfter:
		c.after = s.access("made", reading)
	default:
		switch g.choose("gift", "each round's", "move", "result", "copy") {
		case "move":
			c.jobs = []job{j.given("move(made)")}
			c.before = lines(made, s.access("made", writing))
		case "result":
			g.define(block("def make() -> "+s.typ, "return "+s.initial))
			c.jobs, c.before = []job{j.given("make()")}, nil
		case "copy":
			if !s.isShared {
				g.locals = append(g.locals, made...)
				c.jobs, c.before, c.meanwhile = []job{j.given("made.copy()")}, nil, s.access("made", writing)
			}
		}
	}
	return g.run(c)
}

// ownIndex has each thread write the element of its own number.
func (g *generator) ownIndex() code {
	h := g.home()
	s := g.data(false)
	items := g.container(s, true)
	items.initial = "[" + s.initial + " for _ in range(2)]"
	h.add("data", items)
	index := "i"
	if g.spoil("two threads have one index") != "" {
		index = "i // 2"
	} else {
		g.Limit = limitOwnIndex
	}
	j := h.job(lines(pause, s.access("data["+index+"]", writing)), "i: int")
	c := crew{jobs: []job{j.given("number")}, loops: []string{"number in range(2)"}}
	return lines(g.run(c), s.access("data[0]", reading))
}
