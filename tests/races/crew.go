package races

import (
	"fmt"
	"strings"
)

// crew is the threads of a program: some jobs, each started once, or once in each round of some loops.
type crew struct {
	jobs   []job
	loops  []string // as in "item in items", outermost first
	before code     // in each round, before the start
	after  code     // in each round, after it

	meanwhile code // what main does while they run
	leaksLast bool // by mistake, the last thread is not joined
	mustEnd   bool // each job needs a thread that ends with it, as a pool's does not
	mustSpawn bool // the arguments must go straight to spawn, which then owns some
}

// unjoined is the mistake of a crew that leaksLast.
const unjoined = "a thread is not joined"

// run starts a crew, and ends it.
func (g *generator) run(c crew) code {
	starter := "spawn"
	if !c.mustEnd && g.oneIn(5) {
		g.choose("start", "Pool.submit")
		g.locals = append(g.locals, "pool = Pool(4)")
		starter = "pool.submit"
	}
	var starts []string
	for _, j := range c.jobs {
		starts = append(starts, g.start(j, starter, c))
	}
	var begin, end code
	if c.loops == nil && g.oneIn(2) {
		begin, end = g.inNames(starts, c)
	} else {
		begin, end = g.inList(starts, c)
	}
	if !c.leaksLast && len(c.meanwhile) == 0 && g.oneIn(4) {
		return g.untilScopeEnds(begin)
	}
	return lines(begin, c.meanwhile, end)
}

// untilScopeEnds leaves the joining to the end of a function.
func (g *generator) untilScopeEnds(begin code) code {
	begin = lines("seen = 0", begin)
	if g.choose("end", "scope", "exception leaves the scope") == "scope" {
		return lines(block("def stage()", begin), "stage()")
	}
	return lines(block("def stage()", begin, `raise ValueError("stop")`), block("try", "stage()"), block("except ValueError", "seen += 1"))
}

func (g *generator) inNames(starts []string, c crew) (begin, end code) {
	g.choose("threads in", "names")
	var last string
	for i, start := range starts {
		if i > 0 {
			end = append(end, "seen += "+last+".join()")
		}
		last = g.fresh("thread")
		begin = append(begin, last+" = "+start)
	}
	if g.oneIn(6) {
		g.choose("threads in", "an optional field")
		g.declare("class Keeper", "thread: Optional[Thread[int]] = None", block("def finish(self)", block("if self.thread is not None", "self.thread.join()")))
		begin = lines(begin[:len(begin)-1], "keeper = Keeper()", "keeper.thread = "+starts[len(starts)-1])
		if c.leaksLast {
			return begin, lines(end, "idle = Keeper()", "idle.finish()")
		}
		return begin, lines(end, g.choosePart("end", "method", "keeper.finish()", "overwritten", "keeper.thread = None"))
	}
	if c.leaksLast {
		return begin, lines(end, at(g.choosePart("bad end",
			"none", "seen += 1",
			"on one path", "if seen < 0:\n    @.join()",
			"only waited for", "@.wait(0.0)",
			"in a loop of no rounds", "for _ in range(min(seen, 0)):\n    @.join()",
			"short circuit", "if seen < 0 and @.join() > 0:\n    seen = 0",
			"skipped by an exception", "try:\n    seen += int(\"x\")\n    @.join()\nexcept ValueError:\n    seen += 1",
			"a helper returns early", "def finish(thread: Thread[int], hurry: bool):\n    if hurry:\n        return\n    thread.join()\nfinish(@, True)",
			"swapped", "other = [spawn(lambda: 0), move(@)]\nother.reverse()\nother.pop().join()",
			"moved to a list", "others = [move(@)]",
			"moved to a queue", "parked = queue.Queue[Thread[int]]()\nparked.put(move(@))",
			"moved to a thread", "def finish(thread: Thread[int]):\n    thread.join()\nwaiter = spawn(finish, move(@))",
			"one of two", "other = spawn(lambda: 0)\neither = @ if seen < 0 else other\neither.join()",
			"a helper joins another", "def finish(a: Thread[int], b: Thread[int]):\n    b.join()\nfinish(@, spawn(lambda: 0))",
			"a generator that has not run", "def finish(thread: Thread[int]) -> Iterator[int]:\n    yield 0\n    thread.join()\nseen += next(finish(@))",
			"a lambda that is not called", "finish = lambda: @.join()\nif seen < 0:\n    finish()",
			"a Callable that does not join", "ends: list[Callable[[Thread[int]], int]] = [lambda t: t.join(), lambda t: 0]\nends[1](@)",
			"the name is bound again", "@ = spawn(lambda: 0)\n@.join()",
		), last))
	}
	return begin, lines(end, at(g.choosePart("end",
		"join", "seen += @.join()",
		"join", "@.join()",
		"on both paths", "if seen < 0:\n    @.join()\nelse:\n    seen += @.join()",
		"finally", "try:\n    seen += int(\"1\")\nfinally:\n    @.join()",
		"join in a try", "try:\n    @.join()\nexcept ValueError:\n    seen += 1",
		"helper", "def finish(thread: Thread[int]):\n    thread.join()\nfinish(@)",
	), last))
}

func (g *generator) inList(starts []string, c crew) (begin, end code) {
	const declaration = "threads: list[Thread[int]] = []"
	list, add := "threads", "threads.append(@)"
	isOneExpression := c.before == nil && c.after == nil && (c.loops == nil || len(starts) == 1)
	switch form := g.choose("threads in", "a display", "a display", "a list", "a list", "a helper's list", "a list in a field", "a dict"); {
	case form == "a display" && isOneExpression:
		display := strings.Join(starts, ", ")
		for _, loop := range c.loops {
			display += " for " + loop
		}
		return code{"threads = [" + display + "]"}, g.endOfList(list, c)
	case form == "a helper's list":
		g.define(block("def enlist(threads: list[Thread[int]], move thread: Thread[int])", "threads.append(move(thread))"))
		begin, add = code{declaration}, "enlist(threads, @)"
	case form == "a dict" && !c.leaksLast:
		begin, add = code{"threads: dict[int, Thread[int]] = {}"}, "threads[len(threads)] = @"
		end = lines(pick(g, "for thread in threads.values():\n    thread.join()", "for _, thread in threads.items():\n    thread.join()", "threads.clear()"))
	case form == "a list in a field":
		header := "class Team"
		if g.mayLeanOnLimit() {
			header, g.Limit = "shared class Team", limitJoin
		}
		g.declare(header, block("def __init__(self)", "self."+declaration))
		begin, list, add = code{"team = Team()"}, "team.threads", "team.threads.append(@)"
	default:
		begin = code{declaration}
	}
	round := c.before
	for _, start := range starts {
		round = lines(round, at(add, start))
	}
	round = lines(round, c.after)
	for i := range c.loops {
		round = block("for "+c.loops[len(c.loops)-1-i], round)
	}
	if end == nil {
		end = g.endOfList(list, c)
	}
	return lines(begin, round), end
}

func (g *generator) endOfList(list string, c crew) code {
	if c.leaksLast {
		return lines(at(g.badEndOfList(c), list))
	}
	if g.mayLeanOnLimit() {
		g.Limit = limitJoin
		return lines(at(g.choosePart("end", "by index", "for k in range(len(@)):\n    @[k].join()", "while", "while @:\n    @.pop().join()"), list))
	}
	return lines(at(g.choosePart("end",
		"loop", "for thread in @:\n    thread.join()",
		"loop", "for thread in @:\n    seen += thread.join()",
		"enumerate", "for k, thread in enumerate(@):\n    seen += k * thread.join()",
		"reversed", "for thread in reversed(@):\n    thread.join()",
		"comprehension", "seen += len([thread.join() for thread in @])",
		"sum", "seen += sum(thread.join() for thread in @)",
		"clear", "@.clear()",
		"loop with a try", "for thread in @:\n    try:\n        thread.join()\n    except ValueError:\n        seen += 1",
		"break, then clear", "for thread in @:\n    if thread.join() >= 0:\n        break\n@.clear()",
		"helper", "def finish(some: list[Thread[int]]):\n    for thread in some:\n        thread.join()\nfinish(@)",
	), list))
}

func (g *generator) badEndOfList(c crew) string {
	ends := []string{
		"none", "seen += len(@)",
		"continue", "for k, thread in enumerate(@):\n    if k == len(@) - 1:\n        continue\n    thread.join()",
		"filter", "seen += len([thread.join() for thread in @ if seen < 0])",
		"only waited for", "for thread in @:\n    thread.wait(0.0)",
		"short zip", "for thread, _ in zip(@, range(len(@) - 1)):\n    thread.join()",
		"moved to another list", "others = [@.pop()]\nfor thread in @:\n    thread.join()",
		"moved before the clear", "last = @.pop()\n@.clear()",
		"another list", "others = [spawn(lambda: 0)]\nfor thread in (@ if seen < 0 else others):\n    thread.join()",
		"put back after the loop", "last = @.pop()\nfor thread in @:\n    thread.join()\n@.append(move(last))",
		"swapped with an empty list", "others: list[Thread[int]] = []\nwhile @:\n    others.append(@.pop())\n@.clear()",
		"the variable is bound again", "other = spawn(lambda: 0)\nfor thread in @:\n    thread = other\n    thread.wait(1.0)",
		"a short slice", "some: slice[Thread[int]] = @\nfor thread in some[:len(@) - 1]:\n    thread.join()",
		"islice", "for thread in itertools.islice(@, len(@) - 1):\n    thread.join()",
		"the first chunk", "for some in @.chunks(1):\n    if seen < 0:\n        some[0].join()",
		"filter()", "for thread in filter(lambda t: seen < 0, @):\n    thread.join()",
		"an exception before each join", "for thread in @:\n    try:\n        seen += int(\"x\")\n        thread.join()\n    except ValueError:\n        pass",
		"a lazy walk", "joins = (thread.join() for thread in @)\nif seen < 0:\n    seen += next(joins)",
	}
	if len(c.jobs) > 1 || c.loops != nil {
		stop := "for thread in @:\n    thread.join()\n    %s"
		ends = append(ends,
			"break", fmt.Sprintf(stop, "if seen >= 0:\n        break"),
			"only the first", "@[0].join()",
			"the first each time", "for thread in @:\n    @[0].wait(0.0)",
			"any", "seen += int(any(thread.join() >= 0 for thread in @))",
			"exception", "try:\n    for thread in @:\n        thread.join()\n        seen += int(\"x\")\nexcept ValueError:\n    seen += 1",
			"return", "def finish(some: list[Thread[int]]):\n    for thread in some:\n        if thread.join() >= 0:\n            return\nfinish(@)",
		)
	}
	return g.choosePart("bad end", ends...)
}
