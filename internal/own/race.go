package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// This file finds data races, in a program that launches threads. It runs once the summaries have settled, on the
// places that they have found, and adds a second summary for each function: its footprint.
//
// A footprint lists the function's accesses (access.go), each with the locks that guard it (guard.go). Launching a
// thread makes a *run* (run.go): the footprint of its function, which lasts until the thread is surely joined. A run
// follows the object that holds its thread, out to the callers if need be. Each access that is made while a run lasts
// is compared with the run's. Those of a second thread count as made at its launch, so a launch in a loop meets itself.
//
// A function cannot tell whether its parameters overlap, nor where a pointer from outside leads. So it hands the two
// sides of each comparison to its callers as a *meeting*, and they compare them again in their own places.

// footprint is what threads must know of a call of a function.
type footprint struct {
	accesses accessSet
	runs     []*run     // that may outlast it
	meetings []*meeting // that only its callers can judge

	joins, joinsOnRaise []*place   // hold no thread afterwards, of those that they held before
	takes               []heldLock // it still holds these when it returns
	gives, givesOnRaise []*place   // locks of its caller's, which it does not
	isBarrier           bool       // another thread may change what its caller refers to: it locks, waits or launches
}

func (p *footprint) size() (n int) {
	for _, r := range p.runs {
		n += 1 + len(r.accesses.all) + len(r.holders)
		if r.survivesRaise {
			n++
		}
	}
	for _, m := range p.meetings {
		n += len(m.first.all) + len(m.second.all)
	}
	if p.isBarrier {
		n++
	}
	return n + len(p.accesses.all) + len(p.joins) + len(p.joinsOnRaise) + len(p.takes) + len(p.gives) + len(p.givesOnRaise)
}

// meeting is the accesses of a run, and those that are made while it lasts.
type meeting struct {
	runKey                  // in the function where they meet
	through       *ir.Instr // the call that leads to that one, or nil
	first, second accessSet
}

// races is the work on one program.
type races struct {
	footprints map[*function]*footprint
	members    map[step]ir.Member // what each field of a path is
	reported   map[[2]source.Pos]bool
}

// racer is one pass over one function.
type racer struct {
	*function
	*races
	out      *footprint
	runs     map[runKey]*run
	meetings []*meeting
	calls    map[*ir.Instr]*call
	loops    *loops
}

// FindRaces reports the data races, and decides which objects need atomic counts. It must precede Rewrite.
func (a *Analysis) FindRaces() {
	if len(a.launches) == 0 {
		return
	}
	all := &races{footprints: map[*function]*footprint{}, members: map[step]ir.Member{}, reported: map[[2]source.Pos]bool{}}
	for _, f := range a.order {
		all.noteMembers(f)
		all.footprints[f], f.dirty = &footprint{}, true
	}
	last := map[*function]*racer{}
	for slices.ContainsFunc(a.order, func(f *function) bool { return f.dirty }) {
		for _, f := range a.order {
			if f.dirty {
				f.dirty = false
				last[f] = all.survey(f)
			}
		}
	}
	a.findCrossing(all.footprints)
	for _, f := range a.order {
		last[f].judge()
	}
}

func (a *races) noteMembers(f *function) {
	f.graph.each(func(in *ir.Instr) {
		switch aux := in.Aux.(type) {
		case ir.Member:
			a.members[stepTo(aux)] = aux
		case ir.Scalar:
			a.members[scalarStep(aux)] = ir.Member{Field: aux.Field, Record: aux.Record}
		}
	})
}

// survey adds to a function's footprint, given those of its callees.
func (a *races) survey(f *function) *racer {
	r := &racer{function: f, races: a, out: a.footprints[f], runs: map[runKey]*run{}, calls: map[*ir.Instr]*call{}}
	before := r.out.size()
	f.step(r.walk)
	for _, m := range r.meetings {
		r.handUp(m)
	}
	if r.out.size() != before {
		markDirty(f.users)
		for _, g := range f.groups {
			markDirty(g.users)
		}
	}
	r.calls, r.runs = nil, nil
	return r
}

// walk visits each instruction, knowing what runs and what is locked there.
func (r *racer) walk() {
	var atReturn, atRaise *threadState
	for i, entry := range r.findStates() {
		if entry == nil {
			continue
		}
		state := entry.clone()
		for _, in := range r.graph.nodes[i].instrs {
			r.visit(in, state)
			switch in.Op {
			case ir.OpReturn:
				atReturn = mergeStates(atReturn, state)
			case ir.OpResume:
				atRaise = mergeStates(atRaise, state)
			}
		}
	}
	if atRaise != nil {
		r.out.joinsOnRaise, r.out.givesOnRaise = atRaise.joined, atRaise.givenBack
	}
	if atReturn != nil {
		r.out.joins, r.out.gives = atReturn.joined, atReturn.givenBack
		r.out.takes = slices.DeleteFunc(slices.Clone(atReturn.held), func(h heldLock) bool { return h.isOwnOf(r.function) })
	}
}

func (r *racer) visit(in *ir.Instr, state *threadState) {
	before := state.clone()
	accesses := r.accessesOf(in, before)
	r.advance(in, state, false)
	for _, a := range accesses {
		r.note(a, before)
	}
	if r.isBarrier(in) {
		r.out.isBarrier = true
		r.checkHolds(in, before, state, accesses)
	}
	r.checkSentNames(in)
	r.inheritMeetings(in)
	r.keepOriginals(in, before)
	if isExit(in) || in.Op == ir.OpYield {
		r.handUpRuns(in, state)
	}
}

// note adds an access to the footprint, and to the meeting of each run that it may overlap in time.
func (r *racer) note(a touch, state *threadState) {
	for _, live := range state.running {
		if live.isJoinedBy(a.after) {
			continue
		}
		met := a
		if a.round != nil && live.isOfEarlierRound(a.round) {
			met = a.guardedBy(guard{id: a.round})
		}
		r.meetingOf(live.runKey, live.accesses).second.add(met)
	}
	if out, isSeen := r.forCallers(a); isSeen && !r.isGuardedInside(out) {
		if !out.isForeign {
			out.after = append(slices.Clip(out.after), state.joined...)
		}
		r.out.accesses.add(r.collapsed(out))
	}
}

func (r *racer) meetingOf(key runKey, first accessSet) *meeting {
	if i := slices.IndexFunc(r.meetings, func(m *meeting) bool { return m.runKey == key && m.through == nil }); i >= 0 {
		return r.meetings[i]
	}
	r.meetings = append(r.meetings, &meeting{runKey: key, first: first})
	return r.meetings[len(r.meetings)-1]
}

// inheritMeetings takes up what a callee could not judge.
func (r *racer) inheritMeetings(in *ir.Instr) {
	for _, callee := range r.footprintsOf(in) {
		for _, m := range callee.meetings {
			c, own := r.callAt(in), &meeting{runKey: m.runKey, through: in}
			r.translateAll(&own.first, c, m.first)
			r.translateAll(&own.second, c, m.second)
			r.meetings = append(r.meetings, own)
		}
	}
}

// handUp adds a meeting to the footprint, if callers may know more of its places or its locks.
func (r *racer) handUp(m *meeting) {
	var sides [2]accessSet
	isInDoubt := !r.isUsers()
	for i, side := range []accessSet{m.first, m.second} {
		for _, a := range side.all {
			if out, isSeen := r.forCallers(r.withLocksPinned(a)); isSeen {
				out.after = nil
				sides[i].add(out)
				isInDoubt = isInDoubt || !r.isConcrete(out.place) || r.hasFloatingLock(out)
			}
		}
	}
	if !isInDoubt || len(sides[0].all) == 0 || len(sides[1].all) == 0 {
		return
	}
	i := slices.IndexFunc(r.out.meetings, func(known *meeting) bool { return known.runKey == m.runKey && known.through == m.through })
	if i < 0 {
		i, r.out.meetings = len(r.out.meetings), append(r.out.meetings, &meeting{runKey: m.runKey, through: m.through})
	}
	r.out.meetings[i].first.addAll(sides[0])
	r.out.meetings[i].second.addAll(sides[1])
}

// judge reports the conflicts that are plain in this function.
func (r *racer) judge() {
	for _, m := range r.meetings {
		byRoot := map[*place][]touch{}
		for _, a := range m.first.all {
			if r.mayBeShared(a) {
				byRoot[a.root] = append(byRoot[a.root], a)
			}
		}
		for _, b := range m.second.all {
			if !r.mayBeShared(b) {
				continue
			}
			candidates := slices.Concat(byRoot[b.root], byRoot[r.common.wild])
			if b.isWild() {
				candidates = m.first.all
			}
			for _, a := range candidates {
				if r.isRace(a, b) && r.isDecidedHere(a, b) {
					r.reportRace(a, b)
				}
			}
		}
	}
}

// isDecidedHere reports whether no caller could clear a conflict, or tell the user more of it.
func (r *racer) isDecidedHere(a, b touch) bool {
	if r.isOfFrame(a.place) || a.root.origin == fromHeap {
		return true
	}
	isPlain := r.isConcrete(a.place) && r.isConcrete(b.place)
	if hasCallers := len(r.users) > 0 || len(r.groups) > 0; !hasCallers {
		return isPlain || !a.isCs && !b.isCs
	}
	mayShareLock := len(a.guards) > 0 && len(b.guards) > 0 && (r.hasFloatingLock(a) || r.hasFloatingLock(b))
	return isPlain && r.isUsers() && !mayShareLock
}

// isConcrete reports whether a place is one that the program surely has, whoever calls the function.
func (r *racer) isConcrete(p *place) bool { return !r.isFloating(p) }

// keepOriginals takes back a move that stands for a copy, if a thread may still be using the source.
func (r *racer) keepOriginals(in *ir.Instr, state *threadState) {
	if !r.moves[in] {
		return
	}
	isInSource := func(a touch) bool { return r.refsOf(in.Args[1]).index(a.root) >= 0 }
	if slices.ContainsFunc(state.running, func(live liveRun) bool { return slices.ContainsFunc(live.accesses.all, isInSource) }) {
		delete(r.moves, in)
	}
}

// footprintsOf returns those of what an instruction may call.
func (r *racer) footprintsOf(in *ir.Instr) (list []*footprint) {
	if in.Op != ir.OpCall && in.Op != ir.OpDispatch || isOpaque(roleOf(in)) {
		return nil
	}
	callees := r.calleesOf(in)
	if signature := indirectSignature(in); signature != nil {
		callees = r.dynamic[signature].members
	}
	for _, callee := range callees {
		if callee != nil {
			list = append(list, r.footprints[callee])
		}
	}
	return list
}

func (r *racer) callAt(in *ir.Instr) *call {
	if r.calls[in] == nil {
		callee, _ := in.Args[0].(*ir.Func)
		r.calls[in] = r.newCall(in, callee, in.Args[1:])
	}
	return r.calls[in]
}

// roleOf returns the role of the function that an instruction calls, or "".
func roleOf(in *ir.Instr) ir.FuncRole {
	if callee, isDirect := firstOf(in.Args).(*ir.Func); isDirect && in.Op == ir.OpCall {
		return callee.Role
	}
	return ""
}

// isOpaque reports whether a role stands for all that a function does.
func isOpaque(role ir.FuncRole) bool {
	switch role {
	case ir.RoleMemory, ir.RoleShare, ir.RoleBytes, ir.RoleDiscard, ir.RoleSwitch, ir.RoleSettle,
		ir.RoleLock, ir.RoleReadLock, ir.RoleUnlock, ir.RoleJoin:
		return true
	}
	return false
}
