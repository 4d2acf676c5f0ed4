package lifetime

import "github.com/viper/viper/internal/ir"

// suspicions are the uses of references that have ended.
type suspicions struct {
	endings  map[ending]*ending
	cleared  map[suspicion]bool // no path that can run leads there
	findings []finding
	escapes  []exit
	found    map[*ending]int // the index in findings
	atlas    *atlas
}

type suspicion struct {
	*ending
	use *ir.Instr
}

// finding is a suspicion that holds.
type finding struct {
	suspicion
	indirect bool // only the container is used, so a later use of the reference itself tells more
}

// use notes that an instruction goes through some references, and returns them.
func (a *analysis) use(in *ir.Instr, refs []ref) []ref {
	for _, r := range refs {
		if r.end != nil {
			a.suspect(r.end, in, false)
		} else if owner := r.region.owner; owner.kind == pointee && !owner.used {
			owner.used, a.used = true, append(a.used, owner)
		}
	}
	return refs
}

// useContainer notes that a container is still in use, with whatever a loop has left in it.
func (a *analysis) useContainer(in *ir.Instr, containers []ref, size int64) {
	for _, container := range containers {
		if container, ok := a.locate(container, 0); ok && a.endings != nil {
			container.region.eachContainer(container.offset, size, func(storage *region) {
				storage.eachCell(0, whole, func(c *cell) {
					for _, r := range a.content(c) {
						if r.end != nil && r.end.cause == renewed {
							a.suspect(r.end, in, true)
						}
					}
				})
			})
		}
	}
}

func (a *analysis) suspect(e *ending, use *ir.Instr, indirect bool) {
	s := suspicion{e, use}
	i, found := a.found[e]
	if found && (indirect || !a.findings[i].indirect) || a.cleared[s] {
		return
	}
	if a.found == nil {
		a.found, a.cleared = map[*ending]int{}, map[suspicion]bool{}
	}
	switch {
	case e.mayBeReplaced() && e.loop.contains(a.node.position) || !a.canHappen(s):
		a.cleared[s] = true
	case found:
		a.findings[i] = finding{s, indirect}
	default:
		a.found[e], a.findings = len(a.findings), append(a.findings, finding{s, indirect})
	}
}

// mayBeReplaced reports whether the reference was stored by index, in a loop that may refill the same places
// in each round and read only those. Appending to a library container never replaces anything.
func (e *ending) mayBeReplaced() bool {
	if e.cause != renewed || !e.holder.many {
		return false
	}
	if f := calleeOf(e.held); f != nil && e.holder.region.kind == elements {
		return f.Library && methodName(f) == "set"
	}
	return true
}
