package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// call translates a summary into the places of a caller.
type call struct {
	*function
	in       *ir.Instr
	callee   *ir.Func // nil for a dynamic call
	operands []ir.Value
	args     []refs
	mapped   translations
}

// summaryOf returns the summary of what a call may reach, or nil if that is not known.
func (f *function) summaryOf(in *ir.Instr) *summary {
	if callee, ok := in.Args[0].(*ir.Func); ok && in.Op == ir.OpCall {
		if known := f.functions[callee]; known != nil {
			return &known.summary
		}
		return nil
	}
	if g := f.dynamic[in.Aux]; g != nil {
		return &g.summary
	}
	return nil
}

func (f *function) newCall(in *ir.Instr, callee *ir.Func, operands []ir.Value) *call {
	return new(call).start(f, in, callee, operands)
}

// start readies a call, which may have been another.
func (c *call) start(f *function, in *ir.Instr, callee *ir.Func, operands []ir.Value) *call {
	c.function, c.in, c.callee, c.operands, c.args = f, in, callee, operands, c.args[:0]
	c.mapped.count, c.mapped.rest = 0, nil
	for _, operand := range operands {
		c.args = append(c.args, f.refsOf(operand))
	}
	return c
}

// apply notes the effects of some glue that an ownership instruction runs.
func (f *function) apply(in *ir.Instr, glue *ir.Func, operands []ir.Value) {
	if callee := f.functions[glue]; callee != nil {
		f.call.start(f, in, glue, operands).apply(&callee.summary)
	}
}

func (f *function) evaluateCall(in *ir.Instr) refs {
	callee, _ := in.Args[0].(*ir.Func)
	c := f.call.start(f, in, callee, in.Args[1:])
	switch c.role() {
	case ir.RoleMemory, ir.RoleLock, ir.RoleReadLock, ir.RoleUnlock, ir.RoleJoin:
		return nil
	case ir.RoleSwitch, ir.RoleSettle:
		c.interleave()
		return nil
	case ir.RoleShare:
		return refs{{f.common.counted, newborn}}
	case ir.RoleBytes:
		var result refs
		c.passToC(&result)
		return result
	case ir.RoleDiscard:
		f.happen(in, c.args[0], ended, nil)
		return nil
	}
	if t := resultOf(in); t != nil && types.IsAggregate(t) && !types.IsClass(t) {
		f.overwrite(in, c.operands[0], c.args[0]) // the result's slot
	}
	if isBegin(in) {
		c.lend()
	}
	var result refs
	s := f.summaryOf(in)
	isC := callee != nil && callee.Linkage == ir.Extern
	switch {
	case s != nil && in.Starts():
		c.applyStart(s)
	case s != nil:
		result = c.apply(s)
	case !isC:
		result = c.assumeWorst()
	}
	if isC || indirectSignature(in) != nil {
		c.passToC(&result)
	}
	c.applyRole()
	c.giveUpArguments()
	if in.Of != ir.Ptr {
		return nil
	}
	if result.hasWild() && s != nil && s.result.hasWild() && !f.NoHeap {
		// The result is tracked, so that an object which comes with it ends in good time.
		mark(&f.wildResults, in)
	}
	return result
}

func (c *call) role() ir.FuncRole {
	if c.callee == nil {
		return ""
	}
	return c.callee.Role
}

// applyRole notes what a declaration says that the function's code does not show.
func (c *call) applyRole() {
	switch {
	case c.role() == ir.RoleEmpty:
		if container := c.args[0].only(); container != nil && container.isSingle() {
			c.replaceAll(c.in, container)
		}
	case c.role() == ir.RoleReset:
		c.happen(c.in, c.args[0], reset, nil)
	}
}

// giveUpArguments notes that what the callee takes over has moved, if anything may still refer to it: a name that
// has followed it so far, or a pointer that its constructor gave out.
func (c *call) giveUpArguments() {
	if c.callee == nil {
		return
	}
	for i, p := range c.callee.Params {
		if p.Role != ir.Owned || i >= len(c.args) {
			continue
		}
		for _, r := range c.args[i] {
			refersIntoIt := func(l *link) bool { return l.isReference() && l.to.isUnder(r.place) && l.to.isInline(r.place) }
			if c.hasBoxes || slices.ContainsFunc(c.linksTo[r.root], refersIntoIt) {
				c.happen(c.in, refs{r}, movedOut, p.Type)
			}
		}
	}
}

// passToC notes that C reads what it is given, and may return it. What else C does is outside the promise.
func (c *call) passToC(result *refs) {
	for _, arg := range c.args {
		for _, r := range arg {
			c.read(c.in, r.place)
			c.addRef(result, r.marked(guessed))
		}
		if c.isUsers() {
			c.happen(c.in, arg, exposed, nil)
		}
	}
}

// assumeWorst stands for a callee that is not known yet, which may replace and keep whatever it can reach.
func (c *call) assumeWorst() refs {
	anywhere := c.common.wild
	c.happen(c.in, refs{{place: anywhere}}, ended, nil)
	c.read(c.in, anywhere)
	result := refs{{place: anywhere}}
	for _, arg := range c.args {
		c.addRefs(&result, arg, doubtful)
		for _, r := range arg {
			c.addLink(link{kind: refers, at: anywhere, to: r.marked(guessed), in: c.in, pos: c.in.Pos})
		}
	}
	return result
}

// translate returns the caller's places for one of a summary.
func (c *call) translate(p *place) refs {
	if known, ok := c.mapped.find(p); ok {
		return known
	}
	var result refs
	switch {
	case p.kind == pointee:
		for _, at := range c.translate(p.parent) {
			c.load(&result, at, c.in, p.captured)
		}
	case p.kind == beyond:
		result = c.reachable(c.translate(p.parent))
	case p.parent != nil:
		result = c.stepRefs(c.translate(p.parent), p.step)
		if p.kind == elements {
			c.addLent(&result, c.translate(p.parent))
		}
	case p.origin == fromParam && p.index < len(c.args):
		result = c.args[p.index]
	case p.origin == fromHeap:
		result = refs{{place: c.heapOf(c.in)}}
	case p.origin != fromParam:
		result = refs{{place: p}}
	}
	c.mapped.add(p, result)
	return result
}

// translations are the places that a call has translated. Most have few, for which a map would be the main cost.
type translations struct {
	count int
	first [16]*place
	found [16]refs
	rest  map[*place]refs
}

func (t *translations) find(p *place) (refs, bool) {
	if i := slices.Index(t.first[:t.count], p); i >= 0 {
		return t.found[i], true
	}
	found, ok := t.rest[p]
	return found, ok
}

func (t *translations) add(p *place, found refs) {
	if t.count < len(t.first) {
		t.first[t.count], t.found[t.count] = p, found
		t.count++
		return
	}
	if t.rest == nil {
		t.rest = map[*place]refs{}
	}
	t.rest[p] = found
}

// addLent adds the text that some Strings only borrow, which a callee takes for their own.
func (c *call) addLent(result *refs, owners refs) {
	for _, owner := range owners {
		for _, l := range c.linksAt[owner.root] {
			if l.kind == refers && l.at.parent == owner.place && l.at.lends {
				c.addRef(result, l.to.marked(owner.marks&doubtful|sole))
			}
		}
	}
}

// reachable returns everything that the pointers in some places lead to, however indirectly.
func (c *call) reachable(from refs) (result refs) {
	seen, added := map[*place]bool{}, map[ref]bool{}
	for work := slices.Clone(from); len(work) > 0 && len(result) <= maxRefs; work = work[1:] {
		at := work[0].known()
		if seen[at] {
			continue
		}
		seen[at] = true
		if c.hasPast(at) {
			c.addRef(&result, ref{at.then(step{kind: beyond}), doubtful})
		}
		for _, l := range c.distinctAt[at.root] {
			if l.kind == refers && added[l.to] {
				continue
			}
			isRelated := l.at.mayBeUnder(at) || l.kind != refers && at.mayBeUnder(l.at)
			switch {
			case !isRelated:
			case l.kind == refers:
				c.addRefs(&result, refs{l.to, {l.to.inside(), l.to.marks}}, doubtful|older)
				work, added[l.to] = append(work, l.to), true
			case !l.to.isWild():
				c.addRef(&result, ref{l.to.known().then(step{kind: beyond}), doubtful})
			}
		}
	}
	return result
}

// blame returns where the user should look for something that a callee did at a position.
func (c *call) blame(pos source.Pos) source.Pos {
	if file := c.Files.File(pos); file == nil || file.Library {
		return c.in.Pos
	}
	return pos
}

// apply notes all that a summary says, and returns what the result refers to.
func (c *call) apply(s *summary) (result refs) {
	for _, r := range s.result {
		if c.isFallback(r, s) {
			r.marks |= doubtful
		}
		c.addRefs(&result, c.translate(r.place), r.marks&^(item|newborn)|c.itemMark(ir.RoleItem))
	}
	if !c.isRecalled {
		c.applyEffects(s)
	}
	// Everything is translated as it was before the call, and only then are the new links added.
	for _, l := range s.stored {
		c.translate(l.at)
		c.translate(l.to.place)
	}
	for _, p := range s.replaced {
		if !runsLater(c.in) {
			c.overwrite(c.in, c.operandFor(p), c.translate(p))
		}
	}
	for _, l := range s.stored {
		isFromStart := l.at.isSuspended && c.callee != nil && c.callee.Generator != nil && l.at.parent == c.common.param(0)
		if !isFromStart {
			c.applyLink(l)
		}
	}
	return result
}

func (c *call) applyEffects(s *summary) {
	for _, p := range s.reads {
		for _, r := range c.translate(p) {
			c.read(c.in, r.place)
		}
	}
	for _, e := range s.events {
		for _, at := range c.translate(e.place) {
			c.addEvent(at, c.translateEvent(e))
		}
	}
	for _, h := range s.hazards {
		c.inherit(h)
	}
	if s.switches {
		c.interleave()
	}
	if s.dangles {
		c.noting(c.in).dangles = true
	}
}

// itemMark returns the mark of what a call gives, if it has a role.
func (c *call) itemMark(role ir.FuncRole) marks {
	if c.role() == role {
		return item
	}
	return 0
}

// runsLater reports whether a call only starts its callee, as a task or a thread.
func runsLater(in *ir.Instr) bool { return isLaunch(in) || isBegin(in) }

func isLaunch(in *ir.Instr) bool {
	_, ok := in.Aux.(ir.Launch)
	return ok
}

func isBegin(in *ir.Instr) bool { return in.Op == ir.OpCall && in.Aux == ir.Begin{} }

// isFallback reports whether a result is the default that a lookup gives for want of another. That is usually
// empty, as in d.get(key, []), so a reference into it convicts nothing.
func (c *call) isFallback(r ref, s *summary) bool {
	isLibrarys := c.callee != nil && c.callee.Library && types.IsClass(c.callee.Returns)
	return isLibrarys && r.place == c.common.param(0) && len(s.result) > 1
}

// operandFor returns the argument that a place of the callee starts from, or nil.
func (c *call) operandFor(p *place) ir.Value {
	if p.root.origin == fromParam && p.root.index < len(c.operands) {
		return c.operands[p.root.index]
	}
	return nil
}

func (c *call) translateEvent(e event) event {
	if e.base == e.root && e.place != e.root {
		e.through = c.operandFor(e.place)
	}
	e.in, e.pos = c.in, c.blame(e.pos)
	e.direct = c.callee != nil && c.callee.Library
	return e
}

func (c *call) inherit(h *hazard) {
	if h.real {
		return
	}
	effects := c.noting(c.in)
	for _, r := range c.translate(h.place) {
		for _, at := range c.translate(h.at) {
			if !r.has(guessed) && !at.has(guessed|sole) {
				e := event{change: h.change, place: at.place, typ: h.typ}
				effects.hazards = append(effects.hazards, inheritedHazard{h, loan{r.place, h.target, h.keeps}, e})
			}
		}
	}
}

// isShallowInPython reports whether a call of copying glue is a container's .copy(), whose elements Python would
// share. Any other copy either has a twin for the whole, or is what the source asks for.
func (c *call) isShallowInPython() bool {
	r, isRecord := c.in.Type.(*types.Record)
	return c.in.Op == ir.OpCall && isRecord && r.Library
}

func (c *call) applyLink(l link) {
	if l.kind == twin && c.role() == ir.RoleCopy && !c.isShallowInPython() {
		return
	}
	l.in, l.pos = c.in, c.blame(l.pos)
	if l.kind != twin {
		l.pos = c.in.Pos
	}
	if l.spoiled != nil {
		spoiled := *l.spoiled
		spoiled.pos = c.blame(spoiled.pos)
		l.spoiled = &spoiled
	}
	for _, at := range c.translate(l.at) {
		for _, to := range c.translate(l.to.place) {
			mapped := l
			mapped.at, mapped.to = at.place, to.marked(l.to.marks&^item|c.itemMark(ir.RolePart)|at.marks&(doubtful|guessed))
			if l.kind == refers {
				c.addLink(mapped)
			} else {
				c.transfer(mapped)
			}
		}
	}
}
