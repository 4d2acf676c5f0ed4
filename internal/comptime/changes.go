package comptime

import (
	"encoding/binary"
	"hash/maphash"
	"iter"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file tells whether some of a session's code has left its memory as it found it.

var contentSeed = maphash.MakeSeed()

// Mark remembers what the memory of a session holds.
func (m *Machine) Mark() {
	m.session.marked = map[*object]uint64{}
	for o := range m.lasting() {
		m.session.marked[o] = maphash.Bytes(contentSeed, o.readable)
	}
}

// noteLoaded counts a global that is first touched after Mark as having had its first contents all along.
func (m *Machine) noteLoaded(o *object) {
	if m.session != nil && m.session.marked != nil && m.isState(o) {
		m.session.marked[o] = maphash.Bytes(contentSeed, o.readable)
	}
}

// Changed reports whether the memory differs from what it was at Mark.
func (m *Machine) Changed() bool {
	count := 0
	for o := range m.lasting() {
		hash, existed := m.session.marked[o]
		if !existed || hash != maphash.Bytes(contentSeed, o.readable) {
			return true
		}
		count++
	}
	return count != len(m.session.marked)
}

// isState reports whether an object is an allocation or a global that later code may depend on.
func (m *Machine) isState(o *object) bool {
	if g, isGlobal := o.symbol.(*ir.Global); isGlobal {
		return o.kind == global && !g.Constant && g.Linkage != ir.Extern && !m.isScratch(g)
	}
	return o.kind == heap && !o.ended
}

// isScratch reports whether a global is one of the numbers and arrays that the library keeps for each thread, such as
// the files that a print has locked.
func (m *Machine) isScratch(g *ir.Global) bool {
	_, isArray := g.Type.(types.Array)
	return g.ThreadLocal && m.isInLibrary(g.Pos) && (isArray || types.IsNumber(g.Type))
}

// lasting yields the objects that outlast a statement: the state, and each local that a word of it may point to.
func (m *Machine) lasting() iter.Seq[*object] {
	return func(yield func(*object) bool) {
		var queue []*object
		for i := range m.regions {
			for _, o := range m.regions[i].cells {
				if o != nil && m.isState(o) {
					queue = append(queue, o)
				}
			}
		}
		reached := map[*object]bool{}
		for i := 0; i < len(queue) && yield(queue[i]); i++ {
			for data := queue[i].readable; len(data) >= 8; data = data[8:] {
				o := m.find(binary.LittleEndian.Uint64(data))
				if o != nil && o.kind == local && !o.ended && !reached[o] {
					reached[o] = true
					queue = append(queue, o)
				}
			}
		}
	}
}
