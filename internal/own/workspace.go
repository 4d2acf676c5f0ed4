package own

import (
	"slices"
	"sync"
)

// workspace is the bulk of one pass's facts. Passes take turns with a few of them, which spares the collector.
type workspace struct {
	values  []refs     // by instruction
	effects []*effects // likewise, or nil
	spare   []effects  // from which those are taken
	taken   int
	call    call // the one in hand
}

var workspaces = sync.Pool{New: func() any { return &workspace{} }}

func newWorkspace(instructions int) *workspace {
	w := workspaces.Get().(*workspace)
	w.values = slices.Grow(w.values[:0], instructions)[:instructions]
	w.effects = slices.Grow(w.effects[:0], instructions)[:instructions]
	return w
}

func (w *workspace) newEffects() *effects {
	const fewest = 16
	if w.taken == len(w.spare) {
		w.spare, w.taken = make([]effects, max(fewest, 2*len(w.spare))), 0
	}
	w.taken++
	return &w.spare[w.taken-1]
}

// free may be called on nil.
func (w *workspace) free() {
	if w == nil {
		return
	}
	clear(w.values)
	clear(w.effects)
	clear(w.spare[:w.taken])
	w.taken, w.call = 0, call{}
	workspaces.Put(w)
}
