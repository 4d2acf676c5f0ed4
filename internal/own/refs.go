package own

import "slices"

// ref says that a pointer may refer to a place.
type ref struct {
	*place
	marks
}

type marks uint16

const (
	older    marks = 1 << iota // to the object that a loop made in an earlier round
	saved                      // to an object that a callee saved on the heap, which only tracked holders keep there
	text                       // it is kept as a str
	doubtful                   // the analysis lost precision on the way, so this convicts nothing
	guessed                    // C may have returned its argument; that only keeps a temporary alive
	sole                       // nothing else refers there, so nothing that is done through it can conflict
	departed                   // a copy's original may have left this place since
	named                      // it is kept as a name is, by a closure
	item                       // it lies in the item that a cursor of this function has given
	newborn                    // it lies in a shared object that is being made
)

// merge returns what holds of a reference that arrives in two ways.
func (m marks) merge(other marks) marks { return (m|other)&(older|saved|text|departed|named) | m&other }

func (m marks) has(mark marks) bool { return m&mark != 0 }

func (r ref) marked(m marks) ref {
	if m.has(older) {
		r.marks &^= item // it is no longer the present one
	}
	return ref{r.place, r.marks | m}
}

// refs are all that a pointer may refer to. Memory that the analysis knows nothing of, such as C's, has none.
type refs []ref

// The bounds on a set of references: past the first they get vague, and past the second wild.
const (
	maxExactRefs = 16
	maxRefs      = 48
)

// addRef adds to a set, and reports whether that changed it.
func (a *Analysis) addRef(set *refs, r ref) bool {
	i := set.index(r.place)
	if i < 0 && len(*set) >= maxExactRefs && r.widened() != r.place {
		r = ref{r.widened(), r.marks | doubtful}
		i = set.index(r.place)
	}
	if i < 0 && len(*set) >= maxRefs {
		r = ref{a.common.wild, doubtful}
		i = set.index(r.place)
	}
	if i < 0 {
		*set = append(slices.Clip(*set), r)
		return true
	}
	merged := (*set)[i].merge(r.marks)
	if merged == (*set)[i].marks {
		return false
	}
	*set = slices.Clone(*set) // sets share their storage
	(*set)[i].marks = merged
	return true
}

// addRefs adds each of some references with more marks, and reports whether that changed the set.
func (a *Analysis) addRefs(set *refs, more refs, m marks) (changed bool) {
	if len(*set) == 0 && m == 0 {
		*set = more
		return len(more) > 0
	}
	for _, r := range more {
		changed = a.addRef(set, r.marked(m)) || changed
	}
	return changed
}

// stepRefs returns the references one step on.
func (a *Analysis) stepRefs(set refs, s step) (next refs) {
	for _, r := range set {
		a.addRef(&next, ref{r.then(s), r.marks})
	}
	return next
}

func (set refs) index(p *place) int {
	return slices.IndexFunc(set, func(r ref) bool { return r.place == p })
}

func (set refs) hasWild() bool { return slices.ContainsFunc(set, ref.isWild) }

// only returns the one place that a pointer surely refers to, or nil. A tracked pointer is taken to have stayed.
func (set refs) only() (p *place) {
	for _, r := range set {
		switch {
		case r.isWild():
		case p != nil || r.has(doubtful|guessed):
			return nil
		default:
			p = r.place
		}
	}
	return p
}
