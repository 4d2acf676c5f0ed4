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
		if isBegin(in) && f.isUsers() && f.copiesResult(in) {
			f.reportCopiedResult(in)
		}
		for _, whole := range f.sentBy(in) {
			f.sendsArguments = true
			if f.isUsers() && !f.dirty {
				f.checkSentCopy(whole.root, in)
			}
		}
	})
}

func (f *function) checkSentCopy(sent *place, call *ir.Instr) {
	for _, l := range slices.Concat(f.linksAt[sent], f.linksTo[sent]) {
		isCopy := l.kind == twin && l.at.root != l.to.root && !f.moves[l.in]
		if isCopy && f.staysBehind(l, sent) {
			f.reportSentCopy(l, call)
		}
	}
}

// copiesResult reports whether the coroutine that a call begins may keep, as its result, a copy of an object that stays.
// Tasks are shared objects, so nothing could tell later which copy it is that changes.
func (f *function) copiesResult(begin *ir.Instr) bool {
	body := f.summaryOf(begin)
	progress := f.common.param(progressArgument)
	// To pass on the result of another task hides no change.
	outcome := referent(begin.Args[0].(*ir.Func).Params[progressArgument].Type).(*types.Record)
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
	endsWithStatement := other.root.origin == fromObject && !f.objectOf(other.root.object).promoted
	isUnnamed := other.root.slot != nil && other.root.slot.Name == ""
	isTemporary := other.base == other.root && (endsWithStatement || isUnnamed)
	return !other.isWild() && !l.to.has(guessed) && !isTemporary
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
		if nameOf(v.storage) == "" {
			continue
		}
		held := r.heldBy(v, in)
		followsItsObject := held.hasWild() && r.isLiveAfter(&v.lifespan, in)
		if followsItsObject && slices.ContainsFunc(r.following(held), isSent) {
			r.reportSentAway(nameOf(v.storage), in)
		}
	}
}
