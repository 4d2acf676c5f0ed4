package split

import (
	"maps"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// This file merges a generator into the loop that walks it, for a release build.
//
// An optimiser cannot keep a frame in registers, since the frame holds addresses of its own parts. So each call of the
// generator becomes a copy of its code, less what that resumption cannot reach, and all the copies share one set of the
// caller's slots. What remains of the generator is the choice of where to go on, which a loop mostly knows: it is
// entered just after the start, and repeated only after an item. With one yield, the result is the loop by hand.

// The bounds that keep merging linear.
const (
	maxMergedSize  = 1000 // the instructions of a generator
	maxMergedWalks = 32   // in one function
)

// template is a generator that has been cut at its yields, but whose variables are still slots.
type template struct {
	*ir.Func
	pointerSize int64
	entry       *ir.Block
	start       *ir.Block
	dispatch    *ir.Block   // chooses among resumed
	resumed     []*ir.Block // the first follows the start
}

// keep returns the generator as it is now, or nil if it cannot be merged.
func (g *splitting) keep() *template {
	if g.f.Async || g.f.Values > maxMergedSize || awaitsFrameSize(g.f) {
		return nil
	}
	kept := &ir.Func{Params: g.f.Params, Exception: g.f.Exception}
	c := &copier{to: kept, values: map[ir.Value]ir.Value{}, blocks: map[*ir.Block]*ir.Block{}}
	t := &template{Func: kept, pointerSize: g.target.PointerSize, entry: c.block(g.entry), start: c.block(g.start), dispatch: c.block(g.again)}
	for _, b := range g.resumed {
		t.resumed = append(t.resumed, c.block(b))
	}
	c.finish()
	return t
}

// awaitsFrameSize reports whether a function starts a generator that is still being split, as a recursive one does.
func awaitsFrameSize(f *ir.Func) bool {
	for in := range f.Instrs {
		if in.Op == ir.OpFrameSize {
			return true
		}
	}
	return false
}

// merging is the work on one loop.
type merging struct {
	*template
	into    *ir.Func
	started *ir.Block // follows the start
	slots   map[*ir.Slot]*ir.Slot
	known   map[ir.Value]ir.Value // the parameters and the entry's values, as the start has them
}

// merge replaces the calls of a walk.
func (t *template) merge(f *ir.Func, walk *ir.Walk) {
	m := &merging{template: t, into: f, slots: map[*ir.Slot]*ir.Slot{}}
	body := walk.Frame.Args[0]
	start := startOf(f, walk)
	var steps, closers []*ir.Instr
	for _, call := range callsOf(f, walk) {
		if call.Args[0] != body {
			closers = append(closers, call)
		} else if call != start {
			steps = append(steps, call)
		}
	}
	m.mergeStart(start)
	for _, call := range steps {
		m.mergeStep(call, len(steps) == 1)
	}
	for _, call := range closers {
		m.mergeCloser(call, body)
	}
	f.PruneBlocks()
}

func callsOf(f *ir.Func, walk *ir.Walk) (calls []*ir.Instr) {
	for in := range f.Instrs {
		if in.Op == ir.OpCall && in.Aux == walk {
			calls = append(calls, in)
		}
	}
	return calls
}

// startOf returns the call that starts a walk, or nil if that cannot be reached.
func startOf(f *ir.Func, walk *ir.Walk) *ir.Instr {
	for _, call := range callsOf(f, walk) {
		if call.Args[0] == walk.Frame.Args[0] && call.Args[2] == ir.Value(constant(ir.I32, int64(ir.Start))) {
			return call
		}
	}
	return nil
}

func (m *merging) mergeStart(call *ir.Instr) {
	c := m.replace(call, m.Func)
	for _, in := range m.entry.Instrs[:len(m.entry.Instrs)-1] {
		c.before.Instrs = append(c.before.Instrs, c.instr(in))
	}
	c.jump(c.before, c.block(m.start))
	c.finish()
	m.started = c.after
	m.known = map[ir.Value]ir.Value{}
	for _, in := range m.entry.Instrs {
		m.known[in] = c.values[in]
	}
	for _, p := range m.Params {
		m.known[p] = c.values[p]
	}
}

// resume readies a copy for a later call.
func (m *merging) resume(call *ir.Instr) *copier {
	c := m.replace(call, m.Func)
	why := c.values[m.Params[1]]
	maps.Copy(c.values, m.known)
	c.values[m.Params[1]] = why
	return c
}

// mergeStep replaces a call that asks for an item. If it is the only one, the first time may need no choice.
func (m *merging) mergeStep(call *ir.Instr, isOnly bool) {
	var entries []**ir.Block
	if isOnly {
		entries = m.firstEntries(call)
	}
	c := m.resume(call)
	for _, target := range entries {
		*target = c.block(m.resumed[0])
	}
	c.jump(c.before, c.block(m.dispatch))
	c.finish()
	if entries != nil {
		c.ruleOut(m.dispatch, m.resumed[0])
	}
}

// firstEntries returns the edges by which a call is first reached after the start, or nil if they may be taken later too.
func (m *merging) firstEntries(call *ir.Instr) (edges []**ir.Block) {
	head := blockOf(m.into, call)
	if head.Instrs[0] != call || head == m.started {
		return nil
	}
	early, late := reachable(m.started, head), reachable(head, m.started)
	for _, b := range m.into.Blocks {
		for _, in := range b.Instrs {
			for i, to := range in.Targets {
				if to != head || !early[b] {
					continue
				}
				if late[b] {
					return nil
				}
				edges = append(edges, &in.Targets[i])
			}
		}
	}
	return edges
}

// reachable returns the blocks that one leads to without entering another.
func reachable(from, avoided *ir.Block) map[*ir.Block]bool {
	seen := map[*ir.Block]bool{from: true}
	for pending := []*ir.Block{from}; len(pending) > 0; pending = pending[1:] {
		for _, in := range pending[0].Instrs {
			for _, to := range in.Targets {
				if to != avoided && !seen[to] {
					seen[to] = true
					pending = append(pending, to)
				}
			}
		}
	}
	return seen
}

// mergeCloser copies the function that closes a generator, and then the generator into that.
func (m *merging) mergeCloser(call *ir.Instr, body ir.Value) {
	closer := m.replace(call, call.Args[0].(*ir.Func))
	closer.slots = map[*ir.Slot]*ir.Slot{}
	closer.jump(closer.before, closer.block(closer.from.Blocks[0]))
	closer.finish()
	for _, in := range closer.made {
		if in.Op == ir.OpCall && in.Args[0] == body {
			c := m.resume(in)
			c.jump(c.before, c.block(m.dispatch))
			c.finish()
		}
	}
}

// replace cuts a block at a call, which becomes the load of its result, and returns a copier for the callee's code.
func (m *merging) replace(call *ir.Instr, callee *ir.Func) *copier {
	f := m.into
	c := &copier{to: f, from: callee, slots: m.slots, values: map[ir.Value]ir.Value{}, blocks: map[*ir.Block]*ir.Block{}}
	for i, p := range callee.Params {
		c.values[p] = call.Args[i+1]
	}
	c.before, c.after, c.landing = blockOf(f, call), f.NewBlock(), call.Targets
	at := slices.Index(c.before.Instrs, call)
	c.before.Instrs, c.after.Instrs = c.before.Instrs[:at:at], c.before.Instrs[at:]
	if call.Of == ir.Void {
		c.after.Instrs = c.after.Instrs[1:]
		return c
	}
	size := m.pointerSize
	c.result = f.NewSlot(size, size)
	call.Op, call.Args, call.Align, call.Targets, call.Aux = ir.OpLoad, []ir.Value{c.result}, uint8(size), nil, nil
	return c
}

func blockOf(f *ir.Func, in *ir.Instr) *ir.Block {
	return f.Blocks[slices.IndexFunc(f.Blocks, func(b *ir.Block) bool { return slices.Contains(b.Instrs, in) })]
}
