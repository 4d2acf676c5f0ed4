package lifetime

// state says what every cell holds at one point. It is a persistent trie over the cells' numbers, so that
// keeping one costs nothing and joining two costs only what differs.
type state int32

const (
	fanBits = 3
	fan     = 1 << fanBits
)

// The contents that have fixed numbers.
const (
	untouched = iota // the function has not stored in the cell
	nothing
)

type trieNode struct {
	epoch int32
	slots [fan]int32 // nodes, or at the lowest level contents
}

// states is the storage of one function's states. The zero state has every cell untouched.
type states struct {
	nodes    []trieNode
	contents [][]ref
	top      int   // how far a cell's number is shifted to index the root
	epoch    int32 // the nodes made in it belong to one state, and may change in place
}

// reset makes room for at least a number of cells.
func (t *states) reset(cells int) {
	clear(t.contents)
	t.nodes, t.contents = append(t.nodes[:0], trieNode{}), append(t.contents[:0], nil, nil)
	for t.top, t.epoch = 0, 1; t.capacity() < cells; {
		t.top += fanBits
	}
}

func (t *states) capacity() int { return fan << t.top }

// freeze keeps later changes from affecting the states that exist.
func (t *states) freeze() { t.epoch++ }

func (t *states) get(s state, c *cell) (refs []ref, touched bool) {
	at := int32(s)
	for shift := t.top; shift >= 0 && at != 0; shift -= fanBits {
		at = t.nodes[at].slots[c.id>>shift%fan]
	}
	return t.contents[at], at != untouched
}

func (t *states) set(s state, c *cell, refs []ref) state {
	return state(t.setIn(int32(s), t.top, c.id, t.number(refs)))
}

func (t *states) number(refs []ref) int32 {
	if len(refs) == 0 {
		return nothing
	}
	t.contents = append(t.contents, refs)
	return int32(len(t.contents) - 1)
}

func (t *states) setIn(at int32, shift int, id, content int32) int32 {
	if shift < 0 {
		return content
	}
	if t.nodes[at].epoch != t.epoch {
		t.nodes = append(t.nodes, trieNode{t.epoch, t.nodes[at].slots})
		at = int32(len(t.nodes) - 1)
	}
	i := id >> shift % fan
	below := t.setIn(t.nodes[at].slots[i], shift-fanBits, id, content)
	t.nodes[at].slots[i] = below
	return at
}

// merger collects the states that reach one point.
type merger struct {
	reached   bool
	all, last state
}

// add joins in a state. Only what differs from the last one added is looked at, so a handler that a
// thousand calls lead to costs no more than the code between them. If nothing is new, m.all stays the same.
func (t *states) add(m *merger, s state) {
	if t.freeze(); m.reached {
		m.all = state(t.join(int32(m.all), int32(m.last), int32(s), t.top))
	} else {
		m.all, m.reached = s, true
	}
	m.last = s
}

func (t *states) join(all, last, next int32, shift int) int32 {
	switch {
	case next == last || next == all || next == untouched:
		return all
	case all == untouched:
		return next
	case shift < 0:
		if refs, grew := union(t.contents[all], t.contents[next]); grew {
			return t.number(refs)
		}
		return all
	}
	slots := t.nodes[all].slots
	for i := range slots {
		slots[i] = t.join(slots[i], t.nodes[last].slots[i], t.nodes[next].slots[i], shift-fanBits)
	}
	switch slots {
	case t.nodes[all].slots:
		return all
	case t.nodes[next].slots:
		return next
	}
	t.nodes = append(t.nodes, trieNode{slots: slots})
	return int32(len(t.nodes) - 1)
}
