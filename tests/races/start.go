package races

import "strings"

// start gives an expression that starts a thread.
func (g *generator) start(j job, starter string, c crew) string {
	if starter != "spawn" || c.mustSpawn {
		return spawning(starter, j.function, j.arguments)
	}
	parameters, inner := strings.Join(j.parameters, ", "), spawning("spawn", j.function, j.forwarded())
	name := g.fresh("start")
	switch g.choose("start", "spawn", "spawn", "spawn", "spawn", "detour", "lambda", "helper", "nested thread", "Callable", "method",
		"grandchild", "stored starter", "recursive helper", "detour") {
	case "detour":
		if g.isRacy || g.oneIn(4) { // few people write these
			g.defineBeside(j, block("def "+name+"("+parameters+") -> Thread[int]", g.detour(inner, j.isNested)))
			return call(name, j.arguments...)
		}
	case "lambda":
		return "spawn(lambda: " + call(j.function, j.arguments...) + ")"
	case "helper":
		g.defineBeside(j, block("def "+name+"("+parameters+") -> Thread[int]", "return "+inner))
		return call(name, j.arguments...)
	case "nested thread":
		g.defineBeside(j, block("def "+name+"("+parameters+") -> int", "inner = "+inner, "return inner.join()"))
		return spawning("spawn", name, j.arguments)
	case "grandchild":
		g.defineBeside(j, block("def "+name+"("+parameters+") -> Thread[int]", "return "+inner))
		return spawning("spawn", name, j.arguments) + ".join()"
	case "stored starter":
		g.defineBeside(j, block("def "+name+"("+parameters+") -> Thread[int]", "return "+inner))
		g.locals = append(g.locals, "stored_"+name+": "+j.callable("Thread[int]")+" = "+name)
		return call("stored_"+name, j.arguments...)
	case "recursive helper":
		header := "def " + call(name, append([]string{"depth: int"}, j.parameters...)...) + " -> Thread[int]"
		g.defineBeside(j, block(header, block("if depth > 0", "return "+spawning(name, "depth - 1", j.forwarded())), "return "+inner))
		return spawning(name, "2", j.arguments)
	case "Callable":
		g.locals = append(g.locals, name+": "+j.callable("int")+" = "+j.function)
		return spawning("spawn", name, j.arguments)
	case "method":
		if !j.isNested {
			runner := g.fresh("Runner")
			header := "def " + call("run", append([]string{"self"}, j.parameters...)...) + " -> int"
			g.declare("class "+runner, block(header, "return "+call(j.function, j.forwarded()...)))
			g.locals = append(g.locals, name+" = "+runner+"()")
			return spawning("spawn", name+".run", j.arguments)
		}
	}
	return spawning("spawn", j.function, j.arguments)
}

// detour is the body of a function that starts a thread, stores it, and takes it out again to return it.
func (g *generator) detour(start string, isNested bool) code {
	const list = "list[Thread[int]]"
	name := g.fresh("Store")
	stores := []string{"queue", "Mutex", "shared object", "constructor", "exception", "thread_local", "another thread"}
	if !isNested { // these cannot capture from two functions away
		stores = append(stores, "Callable", "generator")
	}
	switch g.choose("detour", stores...) {
	case "queue":
		return lines("store = queue.Queue[Thread[int]]()", "store.put("+start+")", "return store.get()")
	case "Mutex":
		return lines("store = Mutex("+list+"())", block("with store as some", "some.append("+start+")"), block("with store as some", "return some.pop()"))
	case "shared object":
		g.declare("shared class "+name, "some: "+list)
		return lines("store = "+name+"([])", "again = [store]", "store.some.append("+start+")", "return again[0].some.pop()")
	case "constructor":
		g.declare("class "+name, block("def __init__(self, move thread: Thread[int])", "self.some = [move(thread)]"))
		return lines("return " + name + "(" + start + ").some.pop()")
	case "exception":
		g.declare("class "+name+"(Exception)", block("def __init__(self, move thread: Thread[int])", "self.some = [move(thread)]"))
		return lines(block("try", "raise "+name+"("+start+")"), block("except "+name+" as error", "return error.some.pop()"))
	case "thread_local":
		g.globals = append(g.globals, "thread_local own"+name+": "+list+" = []")
		return lines("own"+name+".append("+start+")", "return own"+name+".pop()")
	case "another thread":
		return lines("some = "+list+"()", block("def fill()", "some.append("+start+")"), "spawn(fill).join()", "return some.pop()")
	case "generator":
		fill := block("def fill() -> Iterator[int]", "some.append("+start+")", "yield 0")
		return lines("some = "+list+"()", fill, "next(fill())", "return some.pop()")
	}
	return lines("some = "+list+"()", "add: Callable[["+list+"], None] = lambda to: to.append("+start+")", "add(some)", "return some.pop()")
}
