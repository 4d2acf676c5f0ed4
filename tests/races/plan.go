package races

var (
	reading = manner{}
	writing = manner{writes: true}
	alone   = manner{writes: true, isAlone: true}
)

// plan makes the body of main.
func (g *generator) plan() code {
	switch g.choose("plan", "readers", "readers", "one writer", "one writer", "locked", "locked", "locked", "locked", "locked",
		"two variables", "an item each", "an item each", "chunks", "handed over",
		"lent locks", "lent locks", "indirect items", "indirect items", "rare", "rare", "rare") {
	case "lent locks":
		return g.lentLocks()
	case "indirect items":
		return g.indirectItems()
	case "readers":
		return g.readers()
	case "one writer":
		return g.oneWriter()
	case "locked":
		return g.locked()
	case "two variables":
		return g.twoVariables()
	case "an item each":
		return g.itemEach()
	case "chunks":
		return g.chunks()
	case "handed over":
		return g.handedOver()
	}
	switch g.choose("plan", "queue", "queue", "atomic", "thread_local", "signal", "condition", "own index", "hidden", "hidden", "view", "view") {
	case "view":
		return g.view()
	case "hidden":
		return g.hidden()
	case "queue":
		return g.queued()
	case "atomic":
		return g.atomics()
	case "thread_local":
		return g.threadLocal()
	case "signal":
		return g.signalled()
	case "condition":
		return g.conditional()
	}
	return g.ownIndex()
}

// task is a job that pauses, and then makes one access to the variable data.
func (h *home) task(s *shape, how manner) job {
	access := s.access("data", how)
	if h.g.oneIn(5) {
		access = block("for _ in range(3)", access)
	}
	return h.job(lines(pause, access))
}

// several makes a crew of at least two threads, of which the last makes another access than the first.
func (g *generator) several(h *home, s *shape, first, last manner) crew {
	if first == last && g.oneIn(2) {
		return crew{jobs: []job{h.task(s, first)}, loops: []string{"_ in range(2)"}}
	}
	return crew{jobs: []job{h.task(s, first), h.task(s, last)}}
}

func (g *generator) sometimes(make func() code) code {
	if g.oneIn(2) {
		return make()
	}
	return nil
}

// readers share data that changes only before they start and after they end.
func (g *generator) readers() code {
	const threadWrites, mainWrites = "one of the readers writes", "main writes while they read"
	h := g.home()
	s := h.lendable(g.data(true))
	h.add("data", s)
	mistake := g.spoil(threadWrites, mainWrites, unjoined, unjoined, unjoined)
	c := g.several(h, s, reading, manner{writes: mistake == threadWrites})
	c.leaksLast = mistake == unjoined
	if mistake == mainWrites {
		c.meanwhile = s.access("data", writing)
	} else {
		c.meanwhile = g.sometimes(func() code { return s.access("data", reading) })
	}
	before := g.sometimes(func() code { return s.access("data", writing) })
	return lines(before, g.run(c), s.access("data", writing))
}

// oneWriter lends data to one thread at a time.
func (g *generator) oneWriter() code {
	const mainLooks, twice = "main looks too early", "the writer starts twice"
	h := g.home()
	s := h.lendable(g.data(false))
	h.add("data", s)
	mistake := g.spoil(mainLooks, twice, unjoined, unjoined)
	c := crew{jobs: []job{h.task(s, writing)}, leaksLast: mistake == unjoined}
	switch mistake {
	case mainLooks:
		c.meanwhile = s.access("data", reading)
	case twice:
		c.loops = []string{"_ in range(2)"}
	}
	stage := g.run(c)
	if g.oneIn(4) {
		g.choose("stage", "in a loop")
		return block("for _ in range(2)", stage, s.access("data", reading))
	}
	return lines(stage, s.access("data", pick(g, reading, writing)))
}

// locked has every access take a lock while threads run.
func (g *generator) locked() code {
	h := g.home()
	s, mistakes := g.guarded(h.lendable(g.data(false)), h)
	h.add("data", s)
	mistake := g.spoil(mistakes...)
	sound, odd := writing, manner{writes: g.oneIn(2), mistake: mistake}
	switch mistake {
	case keptPastLock:
		sound.isDeep = true
	case keptAcross:
		sound.grows = true
	case underReadLock:
		sound, odd.writes = reading, true
		if s.alwaysWrites {
			sound = odd
		}
	}
	var c crew
	switch {
	case g.oneIn(3):
		c = crew{jobs: []job{h.task(s, sound)}, meanwhile: s.access("data", odd)}
	case mistake == "":
		c = g.several(h, s, sound, odd)
	default:
		c = crew{jobs: []job{h.task(s, sound), h.job(s.access("data", odd))}}
	}
	return lines(g.run(c), s.access("data", alone))
}

// atomics count in an Atomic. The mistake is to move it.
func (g *generator) atomics() code {
	h := g.home()
	inner := g.layers(g.atomic(), pick(g, 0, 1))
	s := g.container(inner, g.oneIn(2))
	h.add("data", s)
	c := g.several(h, s, writing, pick(g, reading, writing))
	if g.spoil("the container of an Atomic grows") != "" {
		c.meanwhile = s.access("data", manner{writes: true, grows: true})
	} else {
		c.meanwhile = s.access("data", writing)
	}
	return lines(g.run(c), s.access("data", reading))
}

// threadLocal gives each thread its own global. The mistake is to lend main's to another.
func (g *generator) threadLocal() code {
	h := &home{g: g, kind: "thread_local"}
	inner := g.data(false)
	s := g.container(inner, true)
	empty := *s
	empty.initial = "[]"
	h.add("data", &empty)
	fill := at(s.grow, "data")
	c := crew{loops: []string{"_ in range(2)"}, meanwhile: s.access("data", writing)}
	if g.spoil("a thread_local is lent") != "" {
		c.loops, c.jobs = nil, []job{h.job(lines(pause, s.access("lent", writing)), "lent: "+s.typ).given("data")}
		c.mustSpawn = true // a lambda would name the new thread's own
	} else {
		c.jobs = []job{h.job(lines(pause, fill, s.access("data", writing)))}
	}
	return lines(fill, g.run(c))
}
