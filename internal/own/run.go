package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file finds which threads may be running at each point of a function.
//
// A run starts at a launch, or at a call that leaves one running. It is held by the places that its Thread object may
// lie in, which change as that is moved. It ends when each of those has been joined or destroyed. A task is a run too,
// since it may launch a thread or meet one; it ends when the event loop does.

// runKey identifies a run in one function.
type runKey struct {
	launch *ir.Instr // wherever that is
	in     *ir.Instr // the instruction of this function that leads to it
}

// run is a thread, or several that one instruction starts.
type run struct {
	runKey
	accesses accessSet
	holders  []*place // when it starts

	sources       []*accessSet // of the callees that it has been translated from
	survivesRaise bool         // it may be running when its instruction raises
}

// liveRun is a run at some point.
type liveRun struct {
	*run
	holders []*place
	loop    *node // the innermost around its start, or nil
	isFresh bool  // it may have started in this round of that loop, or in an earlier walk
	isStale bool  // the latter
}

func (l liveRun) isOfEarlierRound(loop *node) bool { return l.loop == loop && !l.isFresh && !l.isStale }

func (l liveRun) isJoinedBy(joined []*place) bool {
	return len(joined) > 0 && !slices.ContainsFunc(l.holders, func(p *place) bool { return !isUnderAny(p, joined) })
}

func isUnderAny(p *place, wholes []*place) bool { return slices.ContainsFunc(wholes, p.isUnder) }

// threadState is what holds at some point.
type threadState struct {
	running   []liveRun  // possibly
	givenBack []*place   // possibly: locks of the caller's
	held      []heldLock // surely
	joined    []*place   // surely: what these held when the function was called
}

func (s *threadState) clone() *threadState {
	return &threadState{slices.Clone(s.running), slices.Clone(s.givenBack), slices.Clone(s.held), slices.Clone(s.joined)}
}

// weight changes whenever a merge loses knowledge.
func (s *threadState) weight() (n int) {
	for _, live := range s.running {
		n += 1 + len(live.holders)
		for _, flag := range []bool{live.isFresh, live.isStale} {
			if flag {
				n++
			}
		}
	}
	for _, h := range s.held {
		if h.anchor.variable != nil {
			n--
		}
	}
	for _, p := range s.joined {
		n -= 2*maxDepth*maxHops - p.depth
	}
	return n + len(s.givenBack) - len(s.held)
}

func union(some, more []*place) []*place {
	for _, p := range more {
		if !slices.Contains(some, p) {
			some = append(slices.Clip(some), p)
		}
	}
	return some
}

func (s *threadState) addRun(live liveRun) {
	i := slices.IndexFunc(s.running, func(known liveRun) bool { return known.run == live.run })
	if i < 0 {
		s.running = append(s.running, live)
		return
	}
	known := &s.running[i]
	known.holders = union(known.holders, live.holders)
	known.isFresh, known.isStale = known.isFresh || live.isFresh, known.isStale || live.isStale
}

// mergeStates returns what holds when either of two states may. The first may be nil, and is changed.
func mergeStates(s, other *threadState) *threadState {
	if s == nil {
		return other.clone()
	}
	for _, live := range other.running {
		s.addRun(live)
	}
	s.givenBack = union(s.givenBack, other.givenBack)
	isInOnlyOne := func(p *place) bool { return !isUnderAny(p, s.joined) || !isUnderAny(p, other.joined) }
	s.joined = slices.DeleteFunc(slices.Clone(union(s.joined, other.joined)), isInOnlyOne)
	var held []heldLock
	for _, h := range s.held {
		i := slices.IndexFunc(other.held, func(same heldLock) bool { return same.taken == h.taken && same.isShared == h.isShared })
		if i < 0 {
			continue
		}
		if other.held[i].anchor != h.anchor {
			h.anchor = anchor{}
		}
		held = append(held, h)
	}
	s.held = held
	return s
}

// findStates returns the state on entry to each node.
func (r *racer) findStates() []*threadState {
	nodes := r.graph.nodes
	entries, isPending := make([]*threadState, len(nodes)), make([]bool, len(nodes))
	entries[0], isPending[0] = &threadState{}, true
	for next := 0; next < len(nodes); {
		n := nodes[next]
		next++
		if !isPending[n.index] {
			continue
		}
		isPending[n.index] = false
		state, last := entries[n.index].clone(), n.instrs[len(n.instrs)-1]
		for _, in := range n.instrs[:len(n.instrs)-1] {
			r.advance(in, state, false)
		}
		for i, to := range n.succs {
			out := state.clone()
			r.advance(last, out, !last.Op.IsTerminator() && i == 1)
			r.followEdge(n, i, out)
			if entries[to.index] == nil {
				entries[to.index], isPending[to.index] = out, true
			} else if before := entries[to.index].weight(); mergeStates(entries[to.index], out).weight() != before {
				isPending[to.index], next = true, min(next, to.index)
			}
		}
	}
	return entries
}

// advance changes a state as an instruction does.
func (r *racer) advance(in *ir.Instr, state *threadState, hasRaised bool) {
	r.followLocks(in, state, hasRaised)
	state.join(r, r.joinedBy(in, hasRaised))
	r.followMoves(in, state)
	for _, started := range r.runsOf(in) {
		if !hasRaised || started.survivesRaise {
			state.addRun(liveRun{run: started, holders: started.holders, loop: r.loopAround(in), isFresh: true})
		}
	}
}

// join ends the runs that only some places hold.
func (s *threadState) join(r *racer, joined []*place) {
	if len(joined) == 0 {
		return
	}
	for i := range s.running {
		live := &s.running[i]
		live.holders = slices.DeleteFunc(slices.Clone(live.holders), func(p *place) bool { return isUnderAny(p, joined) })
	}
	s.running = slices.DeleteFunc(s.running, func(live liveRun) bool { return len(live.holders) == 0 })
	s.joined = union(s.joined, slices.DeleteFunc(slices.Clone(joined), func(p *place) bool { return !r.isSeenOutside(p) }))
}

// joinedBy returns the places that surely hold no running thread after an instruction.
func (r *racer) joinedBy(in *ir.Instr, hasRaised bool) (joined []*place) {
	for _, e := range r.effectsOf(in).events {
		isEnd := e.direct && e.runsDestructor() && !e.previous && in.Op != ir.OpCall && in.Op != ir.OpDispatch
		isSure := in.Op != ir.OpDrop || r.soleObject(r.refsOf(in.Args[0])) != nil
		if isEnd && isSure && e.typ != nil && r.Lifecycle(e.typ).Joins && r.isOneObject(e.place) {
			joined = append(joined, e.place)
		}
	}
	if roleOf(in) == ir.RoleSettle {
		return []*place{r.common.global(lentToTasks)}
	}
	for _, set := range r.joinsOf(in, hasRaised) {
		// Another name may have kept the thread that a loop made before.
		p := r.soleObject(set.whole)
		mayHaveElders := p != nil && r.watched[p.root] && p.root.object != nil && p.root.object.InLoop
		if p != nil && !mayHaveElders {
			joined = append(joined, set.part(p))
		}
	}
	return joined
}

// runIn returns the part of a Thread that holds its own run. Its result may hold others.
func runIn(thread *place) *place { return thread.then(step{kind: field, name: "(run)"}) }

// joining is a call's promise to join all the threads in some part of an object.
type joining struct {
	whole refs
	part  func(whole *place) *place
}

func (r *racer) joinsOf(in *ir.Instr, hasRaised bool) (list []joining) {
	switch roleOf(in) {
	case ir.RoleJoin:
		return []joining{{r.refsOf(in.Args[1]), runIn}}
	case ir.RoleEmpty:
		return []joining{{r.refsOf(in.Args[1]), func(p *place) *place { return p }}}
	}
	footprints := r.footprintsOf(in)
	if len(footprints) != 1 || runsLater(in) {
		return nil
	}
	joins := footprints[0].joins
	if hasRaised {
		joins = footprints[0].joinsOnRaise
	}
	for _, p := range joins {
		list = append(list, joining{r.callAt(in).translate(p.base), func(whole *place) *place { return p.rebase(p.base, whole) }})
	}
	return list
}

func (r *racer) translateJoined(joined []*place, c *call) (own []*place) {
	for _, p := range joined {
		if whole := r.soleObject(c.translate(p.base)); whole != nil {
			own = append(own, p.rebase(p.base, whole))
		}
	}
	return own
}

// followMoves lets each run follow its Thread object.
func (r *racer) followMoves(in *ir.Instr, state *threadState) {
	for i := range state.running {
		live := &state.running[i]
		holders := slices.DeleteFunc(slices.Clone(live.holders), func(p *place) bool { return r.isVacated(p, in) })
		for _, move := range r.effectsOf(in).moves {
			for _, p := range live.holders {
				if p.mayBeUnder(move.from) && !move.to.isWild() {
					holders = union(holders, []*place{partOf(p, move.from, move.to)})
				}
			}
		}
		live.holders = holders
	}
	state.running = slices.DeleteFunc(state.running, func(live liveRun) bool { return len(live.holders) == 0 })
}

// isVacated reports whether an instruction surely takes away what a place holds.
func (r *racer) isVacated(p *place, in *ir.Instr) bool {
	isTaken := func(source ir.Value) bool {
		whole := r.soleObject(r.refsOf(source))
		return whole != nil && p.isUnder(whole)
	}
	switch callee, _ := firstOf(in.Args).(*ir.Func); {
	case in.Op == ir.OpMoved:
		return isTaken(in.Args[1])
	case in.Op == ir.OpCall && callee != nil:
		for i, param := range callee.Params {
			if param.Role == ir.Owned && isTaken(in.Args[i+1]) {
				return true
			}
		}
	}
	return false
}

// runsOf returns the runs that an instruction starts.
func (r *racer) runsOf(in *ir.Instr) (list []*run) {
	for _, callee := range r.footprintsOf(in) {
		if runsLater(in) {
			list = append(list, r.runAt(runKey{in, in}, &callee.accesses, nil))
		}
		for _, inner := range callee.runs {
			own := r.runAt(runKey{inner.launch, in}, &inner.accesses, inner.holders)
			own.survivesRaise = own.survivesRaise || inner.survivesRaise
			list = append(list, own)
		}
	}
	return list
}

// runAt returns a run in this function's places. Without holders, it is the one that its instruction launches or begins.
func (r *racer) runAt(key runKey, source *accessSet, holders []*place) *run {
	if r.runs[key] == nil {
		r.runs[key] = &run{runKey: key}
	}
	c, made := r.callAt(key.in), r.runs[key]
	if slices.Contains(made.sources, source) {
		return made
	}
	made.sources = append(made.sources, source)
	for _, a := range source.all {
		a, isMade := r.asCalled(a, key.in)
		if !isMade {
			continue
		}
		own := r.inCallersTerms(a, c)
		own.after = nil
		for _, at := range r.following(c.translate(a.place)) {
			own.place = at.place
			if loop := r.roundOf(at, key.in); loop != nil {
				made.accesses.add(own.guardedBy(guard{id: loop}))
			} else {
				made.accesses.add(own)
			}
		}
	}
	for _, p := range holders {
		for _, at := range r.following(c.translate(p)) {
			made.holders = union(made.holders, []*place{at.place})
		}
	}
	if len(made.holders) == 0 {
		made.holders = []*place{r.threadOf(c)}
	}
	return made
}

// threadOf returns the Thread object that the job of a launch reports to. A task has none.
func (r *racer) threadOf(c *call) *place {
	if isLaunch(c.in) {
		for _, l := range r.linksAt[c.args[0].only().root] {
			if l.kind == refers && types.RoleOf(r.typeOfRoot(l.to.root)) == types.Thread {
				return runIn(l.to.root)
			}
		}
	}
	return r.common.global(lentToTasks)
}

// handUpRuns adds to the footprint the runs that outlast the function.
func (r *racer) handUpRuns(exit *ir.Instr, state *threadState) {
	for _, live := range state.running {
		var holders []*place
		for _, p := range live.holders {
			switch {
			case exit.Op == ir.OpYield && r.isOfFrame(p):
				holders = append(holders, r.common.param(0))
			case exit.Op == ir.OpResume && r.isResult(p):
			case r.outward(p) != nil:
				holders = append(holders, r.outward(p))
			}
		}
		if len(holders) > 0 {
			r.handUpRun(live.run, holders, exit)
		}
	}
}

func (r *racer) handUpRun(from *run, holders []*place, exit *ir.Instr) {
	i := slices.IndexFunc(r.out.runs, func(known *run) bool { return known.launch == from.launch })
	if i < 0 {
		i, r.out.runs = len(r.out.runs), append(r.out.runs, &run{runKey: runKey{launch: from.launch}})
	}
	out := r.out.runs[i]
	out.holders = union(out.holders, holders)
	out.survivesRaise = out.survivesRaise || exit.Op != ir.OpReturn
	for _, a := range from.accesses.all {
		if seen, isSeen := r.forCallers(a); isSeen {
			out.accesses.add(seen)
		} else if a.isForeign && r.isOfFrame(a.place) && exit.Op != ir.OpYield {
			r.reportOutliving(a)
		}
	}
}
