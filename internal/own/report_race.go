package own

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// This file words the errors about threads.

var deeds = [...]string{reading: "reads", writing: "writes", replacing: "may move or end", keeping: "keeps a reference into"}

// reportRace reports an access of a run, and one that is made while that lasts.
func (r *racer) reportRace(first, second touch) {
	at := second.pos
	if second.isForeign {
		at = second.launch
	}
	key := [2]source.Pos{at, first.launch}
	if r.reported[key] {
		return
	}
	r.reported[key] = true
	subject, name := "this", r.nameOfPlace(first.place, second.place)
	if second.isForeign {
		subject = "this thread"
	}
	other := "another thread"
	if !first.isForeign {
		other = "a task"
	}
	d := r.findings.Errorf("race", r.word(at), "data race on %s: %s %s it while %s %s it", name, subject, deeds[second.manner], other, deeds[first.manner])
	if second.isForeign && second.pos != at {
		d.Note(r.word(second.pos), "this thread %s it here", deeds[second.manner])
	}
	if first.pos != first.launch {
		d.Note(r.word(first.pos), "%s %s it here", other, deeds[first.manner])
	}
	switch {
	case second.isForeign && first.launch == at:
		d.Note(r.word(at), "several threads start here")
	case first.isForeign:
		d.Note(r.word(first.launch), "that thread starts here, and is not surely joined by then")
	}
	d.Hint("%s", r.cureFor(first, second))
}

func (r *racer) cureFor(first, second touch) string {
	member := r.members[first.step].Field
	t := r.typeOfRoot(first.root)
	if first.place != first.root {
		t = nil
	}
	if member != nil && first.kind == field {
		t = member.Type
	}
	switch {
	case first.manner == keeping || second.manner == keeping:
		return "keep a .copy() or an index, and look the object up again afterwards"
	case second.manner == replacing && !second.isForeign && second.place == second.root && second.root.origin == fromObject:
		return "hand the object to the thread with move(…), or join the thread first"
	case slices.ContainsFunc(slices.Concat(first.guards, second.guards), guard.isLock):
		return "both must hold the same lock; data in a threading.Mutex cannot be reached without it"
	case t != nil && (types.IsInteger(t) || t == types.Bool):
		return "make it a threading.Atomic, put it in a threading.Mutex, or join the thread first"
	}
	return "put it in a threading.Mutex, give each thread its own, or join the thread first"
}

// nameOfPlace spells the more exact of two places as the user would.
func (r *racer) nameOfPlace(p, other *place) string {
	if p.isWild() || other.depth > p.depth && !other.isVague() {
		p = other
	}
	var path []string
	for ; p != p.root; p = p.parent {
		owner := r.members[p.step].Record
		switch {
		case p.captured != nil:
			return p.captured.Name + strings.Join(path, "")
		case p.parent.isAnyShared() && owner != nil && owner.Kind == types.Generator:
			return "an Iterator"
		case p.parent.isAnyShared() && owner != nil && owner.Cell:
			return p.name + strings.Join(path, "")
		case p.parent.isAnyShared() && owner != nil:
			return owner.Name + "." + p.name + strings.Join(path, "")
		case p.kind == field && r.isUsersPosition(p.declared):
			path = slices.Insert(path, 0, "."+p.name)
		case p.kind == elements && len(path) > 0:
			path = slices.Insert(path, 0, "[…]")
		}
	}
	if p.isCounted() {
		return "a shared object"
	}
	return r.nameOfRoot(p) + strings.Join(path, "")
}

func (r *racer) nameOfRoot(root *place) string {
	switch {
	case root.slot != nil && root.slot.Name != "":
		return root.slot.Name
	case root.global != nil && root.global.Variable != "":
		return root.global.Variable
	case root.origin == fromParam:
		return r.Params[root.index].Name
	}
	for _, v := range r.byOrder {
		if nameOf(v.storage) != "" && v.all.index(root) >= 0 {
			return nameOf(v.storage)
		}
	}
	for _, l := range r.linksTo[root] {
		if l.to.place == root && l.at == l.at.root && l.at.slot != nil && l.at.slot.Name != "" {
			return l.at.slot.Name
		}
		if l.to.place == root && l.at.global != nil && l.at.global.Variable != "" {
			return l.at.global.Variable
		}
	}
	return cmp.Or(r.describe(root), "an object")
}

// reportOutliving reports a thread that may outlast a variable which it borrows.
func (r *racer) reportOutliving(a touch) {
	if !r.isUsers() || r.reported[[2]source.Pos{a.launch}] {
		return
	}
	r.reported[[2]source.Pos{a.launch}] = true
	r.findings.Errorf("race", r.word(a.launch), "this thread may outlast %s, which it borrows from %s", r.nameOfPlace(a.place, a.place), r.Display).
		Note(r.word(a.pos), "the thread %s it here", deeds[a.manner]).
		Hint("pass it as an argument with move(…), declare its class shared, or join the thread before the function ends")
}

// reportSentAway reports a name that would follow its object to another thread.
func (r *racer) reportSentAway(name string, call *ir.Instr) {
	if r.isUsers() {
		r.findings.Errorf("race", r.word(call.Pos), "this hands an object to another thread, and %s still refers to it", name).
			Hint("pass a .copy(), or take what you need from %s first", name)
	}
}
