package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file looks at the objects that a call hands over to a thread, a task or a queue between threads. What happens to
// them there is out of sight, so it matters that no other name or copy is left behind.

// sentBy returns the storage of the arguments that an instruction sends away.
func (f *function) sentBy(in *ir.Instr) (sent refs) {
	callee, isDirect := firstOf(in.Args).(*ir.Func)
	if in.Op != ir.OpCall || !isDirect || f.functions[callee] == nil {
		return nil
	}
	if !runsLater(in) && callee.Role != ir.RoleSynchronized && !f.functions[callee].sendsAway {
		return nil
	}
	for i, p := range callee.Params {
		if p.Role == ir.Owned {
			f.addRefs(&sent, f.refsOf(in.Args[i+1]), 0)
		}
	}
	return sent
}

// checkSentCopies warns of an object that is sent away while its copy, or its original, stays.
func (f *function) checkSentCopies() {
	f.graph.each(func(in *ir.Instr) {
		if in.Aux == (ir.Begin{}) && in.Op == ir.OpCall && f.isUsers() && f.copiesResult(in) {
			f.reportCopiedResult(in)
		}
		for _, whole := range f.sentBy(in) {
			f.sendsArguments = true
			for _, l := range slices.Concat(f.linksAt[whole.root], f.linksTo[whole.root]) {
				if l.kind == twin && l.at.root != l.to.root && !f.moves[l.in] && f.isUsers() && !f.dirty && f.staysBehind(l, whole.root) {
					f.reportSentCopy(l, in)
				}
			}
		}
	})
}

// copiesResult reports whether the coroutine that a call begins may keep, as its result, a copy of an object that stays.
// Tasks are shared objects, so nothing could tell later which copy it is that changes.
func (f *function) copiesResult(begin *ir.Instr) bool {
	body := f.summaryOf(begin)
	progress := f.common.param(firstLentArgument - 1)
	// To pass on the result of another task hides no change.
	outcome := referent(begin.Args[0].(*ir.Func).Params[progress.index].Type).(*types.Record)
	return body != nil && slices.ContainsFunc(body.stored, func(l link) bool {
		isOfOthers := l.to.root != progress && l.to.root != f.common.fresh && !l.to.has(guessed)
		return l.kind == twin && l.at.base == progress && isOfOthers && !l.to.isInFieldOf(outcome)
	})
}

// isInFieldOf reports whether a place lies in some field of a record, or of another instance of the same generic.
func (p *place) isInFieldOf(r *types.Record) bool {
	for ; p != nil; p = p.parent {
		if p.kind == field && declares(r, p.declared) {
			return true
		}
	}
	return false
}

func (f *function) reportCopiedResult(begin *ir.Instr) {
	f.findings.Warnf("copy", f.word(begin.Pos), "this is not awaited here, so its result is a copy of the object that it returns").
		Hint("return a .copy() to say so, or declare its class shared")
}

// staysBehind reports whether the side of a copy that is not sent is anything but a temporary.
func (f *function) staysBehind(l *link, sent *place) bool {
	other := l.at
	if other.root == sent {
		other = l.to.place
	}
	isTemporary := other.root.origin == fromObject && !f.objectOf(other.root.object).promoted || other.root.slot != nil && other.root.slot.Name == ""
	return !other.isWild() && !l.to.has(guessed) && (other.base != other.root || !isTemporary)
}

func (f *function) reportSentCopy(l *link, call *ir.Instr) {
	f.findings.Warnf("copy", f.word(l.pos), "this copies an object, and one of the two goes to a thread or a task, so the other will not see its changes").
		Note(f.word(call.Pos), "it is handed over here").
		Hint("write .copy() to say so, name the object first so that it is borrowed, or declare its class shared")
}

// checkSentNames reports another name of an object that goes to a thread.
func (r *racer) checkSentNames(in *ir.Instr) {
	sent := r.sentBy(in)
	if len(sent) == 0 || !r.isBarrier(in) {
		return
	}
	isSent := func(x ref) bool {
		return slices.ContainsFunc(sent, func(whole ref) bool { return x.isUnder(whole.place) })
	}
	for _, v := range r.byOrder {
		name := r.heldBy(v, in)
		if nameOf(v.storage) != "" && name.hasWild() && r.isLiveAfter(&v.lifespan, in) && slices.ContainsFunc(r.following(name), isSent) {
			r.reportSentAway(nameOf(v.storage), in)
		}
	}
}
