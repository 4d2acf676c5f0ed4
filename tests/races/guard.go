package races

import "strings"

// The mistakes in the use of a lock.
const (
	noLock        = "no lock"
	wrongLock     = "the wrong lock"
	lockOnOnePath = "a lock on one path"
	afterRelease  = "after the release"
	underReadLock = "a write under a read lock"
	letGo         = "the lock is let go meanwhile"
	calledLater   = "a function made under the lock runs after it"
	returnedOut   = "a reference is returned from under the lock"
	keptPastLock  = "a reference kept past the lock"
	keptAcross    = "a reference kept from one lock to the next"
)

// lapse lets the other threads, which have only paused, take the lock.
const lapse = "time.sleep(0.03)"

// guarded puts a shape under a lock. It gives the mistakes that an access can then make.
func (g *generator) guarded(inner *shape, h *home) (s *shape, mistakes []string) {
	mistakes = []string{afterRelease}
	if !inner.isHandle {
		mistakes = append(mistakes, calledLater, returnedOut)
	}
	if inner.inner != nil && inner.inner.isObject {
		mistakes = append(mistakes, keptPastLock)
		if inner.grow != "" && !inner.inner.isShared {
			mistakes = append(mistakes, keptAcross, keptAcross)
		}
	}
	bare := []string{noLock, wrongLock, wrongLock, wrongLock, lockOnOnePath, letGo, letGo}
	switch g.choose("guard", "Mutex", "RwLock", "lock in the object", "lock beside it") {
	case "Mutex":
		s = g.mutex(inner, "Mutex")
	case "RwLock":
		s, mistakes = g.mutex(inner, "RwLock"), append(mistakes, underReadLock, underReadLock)
	case "lock in the object":
		s, mistakes = g.lockInside(inner), append(mistakes, bare...)
	default:
		return g.lockBeside(inner, h), append(mistakes, bare...)
	}
	s.isGuarded = true
	return g.layers(s, pick(g, 0, 0, 1)), mistakes
}

// underLock makes an access, with its mistake if that is one of timing. hold puts code under the lock.
func (g *generator) underLock(inner *shape, place string, how manner, hold func(body code) code) code {
	mistake := how.mistake
	how.mistake = ""
	switch mistake {
	case afterRelease:
		return lines(hold(code{"seen += 1"}), lapse, inner.access(place, how))
	case calledLater:
		later := g.fresh("later")
		g.define(counting(later, "it: "+inner.typ, inner.access("it", how)))
		return lines(hold(code{"action = lambda: " + later + "(" + place + ")"}), lapse, "seen += action()")
	case returnedOut:
		reveal := block("def reveal() -> "+inner.typ+"*", hold(code{"return &" + place}))
		return lines(reveal, "revealed = reveal()", lapse, inner.access("(*revealed)", how))
	case underReadLock:
		return hold(lines(lapse, inner.access(place, how)))
	case keptPastLock, keptAcross:
		kept := g.fresh("kept")
		use := inner.inner.access(kept, how)
		if mistake == keptAcross {
			use = hold(use)
		}
		return lines(hold(code{kept + " = " + at(inner.path, place)}), lapse, use)
	}
	return hold(inner.access(place, how))
}

func (g *generator) mutex(inner *shape, kind string) *shape {
	typ := kind + "[" + inner.typ + "]"
	s := around(inner, typ, typ+"("+inner.initial+")", "")
	s.inner = nil // only a with reaches it
	s.access = func(place string, how manner) code {
		name := g.fresh("held")
		data := name
		if !inner.isObject || inner.isHandle {
			data += ".value"
		}
		if kind == "RwLock" {
			if how.mistake == underReadLock || !how.writes && !inner.alwaysWrites {
				place += ".read()"
			} else {
				place += ".write()"
			}
		}
		return g.underLock(inner, data, how, func(body code) code { return block("with "+place+" as "+name, body) })
	}
	return s
}

func (g *generator) lockType() string { return g.choose("lock", "Lock", "Lock", "RLock", "Condition") }

func (g *generator) lockInside(inner *shape) *shape {
	name, lock := g.fresh("Guarded"), g.lockType()
	s := around(inner, name, name+"()", "")
	s.inner = nil
	header := "class " + name
	if g.oneIn(3) {
		g.choose("layer", "shared with a lock")
		header, s.isShared, s.isHandle = "shared "+header, true, true
	}
	declared := g.declare(header, block("def __init__(self)", "self.lock = "+lock+"()", "self.item: "+inner.typ+" = "+inner.initial))
	direct := func(place string, how manner) code {
		var before code
		held := place + ".lock"
		if how.mistake == wrongLock {
			switch g.choose("wrong lock", "another field", "another object", "a name bound again") {
			case "another field":
				declared.members = lines(declared.members[:1], "    self.spare = "+lock+"()", declared.members[1:])
				held = place + ".spare"
			case "another object":
				before, held = code{"twin = " + s.initial}, "twin.lock"
			default:
				return lines("twin = "+s.initial, block("with twin.lock", "twin = "+place, inner.access("twin.item", manner{writes: how.writes})))
			}
		}
		return lines(before, g.withLock(inner, place+".item", held, lock, how))
	}
	s.access = func(place string, how manner) code {
		if g.oneIn(2) {
			// Each call of a function gives a new reference, so the lock and the data are reached through one name.
			if strings.ContainsAny(place, "([") {
				name := g.fresh("owner")
				return lines(name+" = "+place, direct(name, how))
			}
			return direct(place, how)
		}
		method := g.fresh("touch")
		body := direct("self", how)
		declared.add(counting(method, "self", body))
		return lines("seen += " + place + "." + method + "()")
	}
	return s
}

// lockBeside guards a shape with a lock that is a variable of its own.
func (g *generator) lockBeside(inner *shape, h *home) *shape {
	lock := g.lockType()
	variable := func(name, typ, initial string) {
		if g.oneIn(3) {
			g.globals = append(g.globals, name+": "+typ+" = "+initial)
		} else {
			h.add(name, &shape{typ: typ, initial: initial, isObject: true})
		}
	}
	right, wrong := "lock", "spare"
	if g.oneIn(8) {
		g.choose("lock", "one of a list")
		right, wrong = "locks[0]", "locks[1]"
		variable("locks", "list["+lock+"]", "["+lock+"(), "+lock+"()]")
	} else {
		variable("lock", lock, lock+"()")
		if g.isRacy {
			variable("spare", lock, lock+"()")
		}
	}
	s := *inner
	s.isGuarded, s.inner = true, nil
	s.access = func(place string, how manner) code {
		if how.mistake != wrongLock {
			return g.withLock(inner, place, right, lock, how)
		}
		switch g.choose("wrong lock", "another variable", "a new one", "one of two") {
		case "a new one":
			return lines("own = "+lock+"()", g.withLock(inner, place, "own", lock, how))
		case "one of two":
			return lines("either = "+right+" if seen < 0 else "+wrong, g.withLock(inner, place, "either", lock, how))
		}
		return g.withLock(inner, place, wrong, lock, how)
	}
	return &s
}

// withLock makes an access under a lock that does not own the data.
func (g *generator) withLock(inner *shape, place, lock, typ string, how manner) code {
	take, give := lock+".acquire()", lock+".release()"
	switch {
	case how.mistake == noLock || how.isAlone && g.oneIn(2):
		return inner.access(place, how)
	case how.mistake == lockOnOnePath:
		return lines("careful = seen < 0", block("if careful", take), inner.access(place, how), block("if careful", give))
	case how.mistake == letGo:
		return g.lettingGo(lock, typ, lines(lapse, inner.access(place, how)))
	case typ == "Lock" && g.mayLeanOnLimit():
		g.Limit = limitTimeout
		return block("if "+lock+".acquire(timeout=5.0)", inner.access(place, how), give)
	}
	form := g.choose("locking", "with", "with", "with", "finally", "acquire", "defer", "helpers")
	if form == "helpers" {
		name := g.fresh("take")
		g.define(block("def "+name+"(it: "+typ+")", "it.acquire()"))
		g.define(block("def un"+name+"(it: "+typ+")", "it.release()"))
		take, give = call(name, lock), call("un"+name, lock)
	}
	if how.mistake == returnedOut {
		form = "with"
	}
	return g.underLock(inner, place, how, func(body code) code {
		switch form {
		case "finally":
			return lines(take, block("try", body), block("finally", give))
		case "defer":
			return block("if True", take, "defer "+give, body)
		case "acquire", "helpers":
			return lines(take, body, give)
		}
		return block("with "+lock, body)
	})
}

// lettingGo runs code where a lock has been taken, and is not held any more.
func (g *generator) lettingGo(lock, typ string, body code) code {
	take, give, name := lock+".acquire()", lock+".release()", g.fresh("slip")
	switch g.choose("let go", "in a with", "by a callee", "by a Callable", "in an earlier round",
		"by an exception", "by a generator", "by a destructor", "through an alias") {
	case "by a callee":
		g.define(block("def "+name+"(it: "+typ+", really: bool)", block("if really", "it.release()")))
		return lines(take, call(name, lock, "seen >= 0"), body)
	case "by a Callable":
		g.define(block("def "+name+"(it: "+typ+")", "it.release()"))
		return lines("unlock: Callable[["+typ+"], None] = "+name, take, call("unlock", lock), body)
	case "in an earlier round":
		return lines(take, block("for turn in range(2)", block("if turn == 1", body), block("if turn == 0", give)))
	case "by an exception":
		g.define(block("def "+name+"(it: "+typ+")", block("try", `int("x")`), block("except ValueError", "it.release()", "raise")))
		return lines(take, block("try", call(name, lock)), block("except ValueError", body))
	case "by a generator":
		g.define(block("def "+name+"(it: "+typ+") -> Iterator[int]", "it.release()", "yield 1"))
		return lines("steps = "+call(name, lock), take, "seen += next(steps)", body)
	case "by a destructor":
		g.declare("class Un"+name, "it: "+typ+"*", block("def __del__(self)", "self.it.release()"))
		return lines(take, "Un"+name+"(&"+lock+")", body)
	case "through an alias":
		return lines(name+" = [&"+lock+"]", take, name+"[0].release()", body)
	}
	return block("with "+lock, give, body, take)
}

// atomic is a leaf that needs no lock.
func (g *generator) atomic() *shape {
	g.choose("guard", "Atomic")
	s := &shape{typ: "Atomic[int]", initial: "Atomic[int](0)", isObject: true, isGuarded: true}
	s.access = func(place string, how manner) code {
		if how.writes {
			return lines(at(pick(g, "@.add(1)", "@.store(2)", "seen += @.swap(3)", "@.compare_exchange(0, 1)"), place))
		}
		return lines("seen += " + place + ".load()")
	}
	return s
}
