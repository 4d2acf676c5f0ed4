package races

// In the plans of this file one thread waits for another.

func (h *home) addObject(name, typ string) {
	h.add(name, &shape{typ: typ, initial: typ + "()", isObject: true})
}

// queued sends objects through a queue. The mistake is to send a reference, and go on using the object.
func (g *generator) queued() code {
	h := g.home()
	s := g.asObject(g.data(false))
	g.noteShared(s)
	made := "made: " + s.typ + " = " + s.initial
	typ, received := s.typ, "got"
	send := block("for _ in range(3)", made, s.access("made", writing), "jobs.put(move(made))")
	if g.spoil("the sender uses what it has sent") != "" {
		sent := "made"
		if !s.isHandle {
			typ, sent, received = typ+"*", "&made", "(*got)"
		}
		g.locals = append(g.locals, made)
		send = lines("jobs.put("+sent+")", lapse, s.access("made", writing))
	}
	h.addObject("jobs", "queue.Queue["+typ+"]")
	c := crew{jobs: []job{h.job(block("for got in jobs", s.access(received, writing)))}, meanwhile: lines(send, "jobs.close()")}
	if g.oneIn(2) {
		c.loops = []string{"_ in range(2)"}
	}
	return g.run(c)
}

// signalled has a thread say when data is ready. The mistake is to say so too soon.
func (g *generator) signalled() code {
	h := g.home()
	s := h.lendable(g.data(false))
	h.add("data", s)
	var tell, wait string
	switch g.choose("signal", "Event", "Semaphore", "Queue", "Atomic") {
	case "Event":
		h.addObject("ready", "Event")
		tell, wait = "ready.set()", "ready.wait()"
	case "Semaphore":
		h.add("ready", &shape{typ: "Semaphore", initial: "Semaphore(0)", isObject: true})
		tell, wait = "ready.release()", "ready.acquire()"
	case "Queue":
		h.addObject("ready", "queue.Queue[int]")
		tell, wait = "ready.put(1)", "ready.get()"
	default:
		h.add("ready", &shape{typ: "Atomic[bool]", initial: "Atomic[bool](False)", isObject: true})
		tell, wait = "ready.store(True)", "while not ready.load():\n    time.sleep(0.001)"
	}
	write := s.access("data", writing)
	body := lines(write, tell)
	if g.spoil("the signal comes before the write") != "" {
		body = lines(tell, lapse, write)
	} else {
		g.Limit = limitSignal
	}
	return g.run(crew{jobs: []job{h.job(body)}, meanwhile: lines(wait, s.access("data", reading))})
}

// conditional has main wait on a Condition. The mistake is a write just after the lock is released.
func (g *generator) conditional() code {
	h := g.home()
	s := h.lendable(g.data(false))
	h.add("data", s)
	h.add("done", &shape{typ: "list[int]", initial: "[]", isObject: true})
	writersLock := "changed"
	if g.oneIn(2) {
		g.choose("lock", "a Condition's")
		h.addObject("lock", "Lock")
		h.add("changed", &shape{typ: "Condition", initial: "Condition(lock)", isObject: true})
		writersLock = pick(g, "lock", "changed")
	} else {
		h.addObject("changed", "Condition")
	}
	write, tell := s.access("data", writing), "done.append(1)\nchanged.notify_all()"
	body := block("with "+writersLock, write, tell)
	const acrossWait = "a reference kept across a wait"
	mistakes := []string{afterRelease}
	if s.grow != "" && s.inner.isObject && !s.inner.isShared {
		mistakes = append(mistakes, acrossWait, acrossWait)
	}
	var keep code
	look := func() code { return s.access("data", reading) }
	switch g.spoil(mistakes...) {
	case acrossWait:
		body = lines(pause, block("with "+writersLock, s.access("data", manner{writes: true, grows: true}), tell))
		keep, look = code{"kept = data[0]"}, func() code { return s.inner.access("kept", reading) }
	case afterRelease:
		body = lines(block("with "+writersLock, tell), lapse, write)
	}
	wait := pick(g, "while not done:\n    changed.wait()", "changed.wait_for(lambda: len(done) > 0)")
	return g.run(crew{jobs: []job{h.job(body)}, meanwhile: block("with changed", keep, wait, look())})
}
