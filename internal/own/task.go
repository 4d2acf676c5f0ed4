package own

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// An await is analysed as the call that it is. What differs is that other coroutines run while one is paused.
//
// They can share only globals, shared objects, and what was lent to them when they began. Lending is a link from one
// global place, so that callers hear of it. Whatever a function with tasks does to such places is *interference*, of
// which the program has one summary. Each call that may pause, or run other coroutines, has those events too, and the
// usual conflicts follow. A task may outlast what it borrows: that is one more event, so its holders are tracked.

// lentToTasks is the root of the place whose links lead to what tasks borrow. No code names it.
var lentToTasks = &ir.Global{Name: "lent to tasks", Linkage: ir.Export}

// keptByTasks stands for the objects that tasks own or have saved. The references in those cannot be tracked.
var keptByTasks = &ir.Global{Name: "kept by tasks", Linkage: ir.Export}

// tasksObjects returns the place of any of them.
func (f *function) tasksObjects() *place {
	return f.common.global(keptByTasks).then(step{kind: elements})
}

// The arguments of the call that begins a coroutine, after its frame.
const (
	progressArgument  = 1 // where its outcome goes
	firstLentArgument = 2 // the first that the source wrote
)

// isCoroutineBody reports whether the function is what the checker writes for a call that is not awaited.
func (f *function) isCoroutineBody() bool { return f.Async && f.Glue }

// isOwnProgress reports whether a place is in the block that such a body's frame lies in, which must outlast that.
func (f *function) isOwnProgress(p *place) bool {
	return f.isCoroutineBody() && p.base == f.common.param(progressArgument)
}

func (p *place) isLender() bool { return p.root.global == lentToTasks && p == p.root }

// isLent reports whether a place is named as some task's loan, and not as its owner knows it.
func (p *place) isLent() bool { return p.root.global == lentToTasks }

// lend notes what a coroutine that begins refers to.
func (c *call) lend() {
	lender := c.common.global(lentToTasks)
	var borrowed refs
	for i := firstLentArgument; i < len(c.args); i++ {
		switch p := c.callee.Params[i]; {
		case p.Role != ir.Owned && !p.ByValue:
			c.addRefs(&borrowed, c.args[i], 0)
		case c.keepsUntracked(p.Type):
			c.keepForTask(c.args[i])
		default:
			c.addHeld(&borrowed, c.args[i])
		}
	}
	for _, r := range borrowed {
		if !r.isWild() && !r.isCounted() && !r.has(guessed) {
			c.addLink(link{kind: refers, at: lender, to: r, in: c.in, pos: c.in.Pos})
			c.watched[r.root] = true
		}
	}
}

// keepsUntracked reports whether the references in a value lie in an object, where the run time cannot reach them.
func (f *function) keepsUntracked(t types.Type) bool {
	return !types.IsHandle(t) && !types.IsText(t) && f.Lifecycle(t).HoldsObjects
}

func (c *call) keepForTask(values refs) {
	for _, r := range values {
		c.transfer(link{kind: copied, at: c.tasksObjects(), to: r.marked(doubtful), in: c.in, pos: c.in.Pos})
	}
}

// addHeld adds what the references in some values lead to.
func (c *call) addHeld(all *refs, values refs) {
	for _, r := range values {
		for _, l := range c.linksAt[r.root] {
			if l.kind == refers && l.to.root != r.root {
				c.addRef(all, l.to)
			}
		}
	}
}

// interleave notes that other coroutines may run during a call.
func (c *call) interleave() {
	c.beAlone()
	if !c.meetsTasks {
		c.meetsTasks = true
		c.interference.addUser(c.function)
	}
	for _, e := range c.interference.events {
		for _, at := range c.translate(e.place) {
			// Only its owner ends a whole object that was lent, and the owner knows when.
			if isOwnersEnd := e.isLent() && e.place == e.base && !at.isLent(); !isOwnersEnd {
				c.addEvent(at, event{change: e.change, typ: e.typ, in: c.in, pos: e.pos, local: true, unsure: true})
			}
		}
	}
	for _, l := range c.linksAt[c.common.global(lentToTasks)] {
		c.read(c.in, l.to.place)
		c.read(c.in, l.to.inside())
	}
	c.read(c.in, c.tasksObjects())
	c.read(c.in, c.tasksObjects().inside())
	if c.role() == ir.RoleSettle {
		c.replaceAll(c.in, c.common.global(keptByTasks))
	}
}

// checkLent lets a task keep an object that it has borrowed, if that ends with this function.
func (f *function) checkLent(l *link) {
	if !f.endsWithCall(l.to.place) {
		f.export(*l)
		return
	}
	if f.Role == ir.RoleMain {
		return
	}
	t := f.typeOfRoot(l.to.root)
	isBehindHandle := t != nil && !f.Lifecycle(t).HoldsObjects && !l.to.isInline(l.to.root) // as in a tuple of them
	if !f.canOutlastFrame(l.to.place) && !isBehindHandle {
		f.reportLent(l)
		return
	}
	f.interfere(event{change: ended, place: l.at.then(step{kind: pointee}), typ: t, pos: l.pos})
	f.checkSavedContents(l)
}

// checkSavedContents looks at the references in an object that a task may keep after this function has returned.
func (f *function) checkSavedContents(lent *link) {
	for _, inner := range f.linksAt[lent.to.root] {
		if inner.kind == twin || inner.to.root == lent.to.root || inner.to.has(guessed) || inner.at.isUnchecked() {
			continue
		}
		kept := *inner
		kept.at, kept.to = inner.at.rebase(inner.at.root, f.tasksObjects()), inner.to.marked(doubtful)
		kept.in, kept.pos = lent.in, lent.pos
		if kept.kind == refers {
			f.checkEscape(&kept)
		} else {
			f.export(kept)
		}
	}
}

func (f *function) reportLent(l *link) {
	f.findings.Errorf("lifetime", f.word(l.pos), "this coroutine may outlast a variable that it points to").
		Hint("pass the value, or an object of a class")
}

// addInterference tells all coroutines of what this function does to the places that they can reach.
func (f *function) addInterference() {
	if !f.meetsTasks || f.Func == f.Start {
		return
	}
	lender := f.common.global(lentToTasks)
	for _, l := range f.linksAt[lender] {
		f.watched[l.to.root] = true
	}
	for _, e := range f.index.all {
		if e.local || e.change == released || e.change == destroyed {
			continue
		}
		if e.root.origin == fromGlobal {
			f.interfere(*e)
		}
		for _, l := range f.linksAt[lender] {
			seen, borrowed := *e, lender.then(step{kind: pointee})
			switch {
			case l.to.mayBeUnder(e.place):
				seen.place = borrowed
			case e.mayBeUnder(l.to.place):
				seen.place = partOf(e.place, l.to.place, borrowed)
			default:
				continue
			}
			f.interfere(seen)
		}
	}
}

func (f *function) interfere(e event) {
	f.beAlone()
	if e.change == expired {
		e.change = ended
	}
	e.previous = false
	if f.addEventTo(&f.interference, e) {
		markDirty(f.interference.users)
	}
}
