package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file knows two things of a loop over a container: that its rounds have different items, which can then go to
// different threads; and that one which joins each item has joined them all when it runs out.

// loops is what has been found of a function's loops. Each is known by its first node.
type loops struct {
	around []*node     // by node: the innermost
	items  []*ir.Instr // the calls that give a cursor's item
	ends   map[*ir.Instr][]*place
}

func (r *racer) findLoops() *loops {
	if r.loops != nil {
		return r.loops
	}
	g := r.graph
	r.loops = &loops{around: make([]*node, len(g.nodes)), ends: map[*ir.Instr][]*place{}}
	for _, head := range g.nodes {
		for i := head.index; i <= head.loopEnd; i++ {
			if g.dominance.Dominates(int32(head.index), int32(i)) {
				r.loops.around[i] = head
			}
		}
	}
	g.each(func(in *ir.Instr) {
		if role := roleOf(in); role == ir.RoleItem || role == ir.RolePart {
			r.loops.items = append(r.loops.items, in)
		}
	})
	return r.loops
}

func (r *racer) loopAround(in *ir.Instr) *node {
	return r.findLoops().around[r.graph.nodeOf[in.ID].index]
}

// roundOf returns the loop whose present item a reference lies in, as an instruction of that loop sees it; or nil.
func (r *racer) roundOf(at ref, in *ir.Instr) *node {
	if r.itemCall(at, in) == nil {
		return nil
	}
	return r.loopAround(in)
}

// itemCall returns the call that gave the item which a reference lies in. It must be the only one that could have,
// run once in the same round as an instruction, and be of a cursor that the loop does not start again.
func (r *racer) itemCall(at ref, in *ir.Instr) (found *ir.Instr) {
	if !at.has(item) || at.has(doubtful) || at.isCounted() {
		return nil
	}
	for _, call := range r.findLoops().items {
		if !r.graph.dominates(call, in) || !r.mayHaveGiven(call, at.place) {
			continue
		}
		if found != nil {
			return nil
		}
		found = call
	}
	loop := r.loopAround(in)
	if found == nil || loop == nil || r.loopAround(found) != loop || r.restartsIn(r.cursorOf(found), loop) {
		return nil
	}
	return found
}

func (r *racer) mayHaveGiven(call *ir.Instr, p *place) bool {
	if roleOf(call) == ir.RolePart {
		return slices.ContainsFunc(r.linksTo[p.root], func(l *link) bool { return l.in == call && p.mayBeUnder(l.to.place) })
	}
	return slices.ContainsFunc(r.values[call.ID], func(x ref) bool { return p.mayBeUnder(x.place) })
}

// cursorOf returns the receiver of a call, if it is one object of the function's own.
func (r *racer) cursorOf(call *ir.Instr) *place {
	self := slices.IndexFunc(call.Args[0].(*ir.Func).Params, isReceiver)
	return r.refsOf(call.Args[self+1]).only()
}

func (r *racer) restartsIn(cursor *place, loop *node) bool {
	isInLoop := func(in *ir.Instr) bool {
		n := r.graph.nodeOf[in.ID]
		return loop.index <= n.index && n.index <= loop.loopEnd && r.effectsOf(in).replaces(cursor)
	}
	return cursor == nil || slices.ContainsFunc(r.overwrites[cursor.root], isInLoop)
}

// followEdge changes a state as control takes one of a node's ways out.
func (r *racer) followEdge(from *node, way int, state *threadState) {
	to := from.succs[way]
	for i := range state.running {
		if live := &state.running[i]; live.loop == to {
			live.isFresh, live.isStale = false, live.isStale || from.index < to.index
		}
	}
	last := from.instrs[len(from.instrs)-1]
	test, isComputed := firstOf(last.Args).(*ir.Instr)
	if last.Op != ir.OpBranch || !isComputed {
		return
	}
	if roleOf(test) == ir.RoleStep && way == 1 {
		state.join(r, r.joinedByLoop(test))
	}
	if way == 1 && isLiveTest(test) {
		state.join(r, r.joinedIfLive(from.succs[0]))
	}
	if p := r.emptyOptional(test, way == 0); p != nil {
		state.join(r, []*place{p})
	}
}

// joinedByLoop returns the parts of its items that a cursor's loop joins in every round.
func (r *racer) joinedByLoop(advance *ir.Instr) []*place {
	joined, isKnown := r.findLoops().ends[advance]
	loop := r.loopAround(advance)
	if isKnown || loop == nil {
		return joined
	}
	for _, n := range r.graph.nodes[loop.index : loop.loopEnd+1] {
		for _, in := range n.instrs {
			for _, j := range r.joinsOf(in, false) {
				if p := r.joinedItem(j, in, advance); p != nil && !r.refills(loop, p) {
					joined = append(joined, p)
				}
			}
		}
	}
	r.loops.ends[advance] = joined
	return joined
}

// refills reports whether a loop may put a running thread in a place.
func (r *racer) refills(loop *node, p *place) bool {
	isThere := func(holder *place) bool { return holder.mayBeUnder(p) || p.mayBeUnder(holder) }
	for _, n := range r.graph.nodes[loop.index : loop.loopEnd+1] {
		for _, in := range n.instrs {
			startsThere := slices.ContainsFunc(r.runsOf(in), func(started *run) bool { return slices.ContainsFunc(started.holders, isThere) })
			if startsThere || slices.ContainsFunc(r.effectsOf(in).moves, func(m move) bool { return isThere(m.to) }) {
				return true
			}
		}
	}
	return false
}

func (r *racer) joinedItem(j joining, in, advance *ir.Instr) *place {
	p, loop := j.whole.only(), r.loopAround(advance)
	if p == nil || r.loopAround(in) != loop {
		return nil
	}
	call := r.itemCall(j.whole[j.whole.index(p)], in)
	skipsIt := func(pred *node) bool {
		return pred.index >= loop.index && !r.graph.dominates(in, pred.instrs[len(pred.instrs)-1]) && pred.instrs[len(pred.instrs)-1] != in
	}
	if call == nil || r.cursorOf(call) != r.cursorOf(advance) || slices.ContainsFunc(loop.preds, skipsIt) {
		return nil
	}
	each := r.values[call.ID].only()
	if each == nil || !p.isUnder(each) || !p.isInline(each) {
		return nil
	}
	for each.kind == field {
		each = each.parent
	}
	if each.kind != elements || !r.isOneObject(each.parent) {
		return nil
	}
	return j.part(p)
}

// isLiveTest reports whether an instruction asks a cell of lowering's whether a variable still has its value.
func isLiveTest(test *ir.Instr) bool {
	load, _ := firstOf(test.Args).(*ir.Instr)
	return test.Op == ir.OpNe && load != nil && load.Op == ir.OpLoad && load.Of == ir.Ptr && load.Type == nil
}

// joinedIfLive returns what the code that destroys such a variable joins. One without a value holds no thread either.
func (r *racer) joinedIfLive(destroying *node) []*place {
	if first := destroying.instrs[0]; first.Op == ir.OpDrop {
		return r.joinedBy(first, false)
	}
	return nil
}

// emptyOptional returns the optional that a test has just found to be None, or nil.
func (r *racer) emptyOptional(test *ir.Instr, holds bool) *place {
	isZeroTest := (test.Op == ir.OpEq || test.Op == ir.OpNe) && test.Args[1] == ir.Value(ir.Const{Of: ir.I8})
	if !isZeroTest || holds != (test.Op == ir.OpEq) {
		return nil
	}
	load, _ := test.Args[0].(*ir.Instr)
	if load == nil || load.Op != ir.OpLoad {
		return nil
	}
	tag, _ := load.Aux.(ir.Scalar)
	if tag.Record == nil || tag.Record.Role != types.Optional || tag.Field != tag.Record.Fields[0] || !r.Lifecycle(tag.Record).Joins {
		return nil
	}
	return r.soleObject(r.refsOf(load.Args[0]))
}
