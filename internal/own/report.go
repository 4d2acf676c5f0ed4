package own

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

const (
	keepFromException = "keep str(e), or a .copy() of the field, or make a copy with new"
	holdText          = "a str is only a view: let it be a String, which takes a .copy() or a move(), or make the text with new"
	holdObject        = "make the object with new, or store the object itself: a .copy(), or the original with move()"
)

// lateness describes something after which a variable must not be used.
type lateness struct{ after, here, fix string }

var (
	afterDestroy = lateness{"its object was destroyed", "it is destroyed here", "call destroy() after the last use, keep a .copy(), or make another with new"}
	afterFree    = lateness{"its memory was freed", "it is freed here", "call free() after the last use, as you would destroy() what new made, or keep a .copy()"}
	afterReset   = lateness{"its allocator was reset", "this frees it", "call reset() after the last use, keep a .copy(), or make it with a plain new"}
	afterOwner   = lateness{"its memory was given back", "that happens here", "keep a .copy(), or make the object with a plain new"}
)

// complain starts an error, or a warning if the analysis is not sure. What it finds in the library's own code
// depends on what the user passed, so that is left for the callers to report.
func (f *function) complain(sure bool, pos source.Pos, format string, args ...any) *diag.Diagnostic {
	switch {
	case !f.isUsersPosition(pos):
		f.hasUnreported = true
		return &diag.Diagnostic{}
	case sure || f.IsStrict(pos):
		return f.findings.Errorf("lifetime", f.word(pos), format, args...)
	}
	return f.findings.Warnf("lifetime", f.word(pos), format, args...)
}

func (a *Analysis) isUsersPosition(pos source.Pos) bool {
	file := a.Files.File(pos)
	return file != nil && !file.Library
}

// word returns the span of the name, or else the character, at a position.
func (a *Analysis) word(pos source.Pos) source.Span {
	file := a.Files.File(pos)
	if file == nil {
		return source.Span{}
	}
	rest := file.Text[min(int(pos-file.Base), len(file.Text)):]
	length := strings.IndexFunc(rest, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if length < 0 {
		length = len(rest)
	}
	return source.Span{Start: pos, End: pos + source.Pos(max(length, 1))}
}

// describe names the object at a root in a sentence.
func (f *function) describe(root *place) string {
	switch {
	case root.slot != nil && root.slot.Name != "":
		return "the variable " + root.slot.Name
	case root.origin == fromParam && f.Params[root.index].Name != "":
		return "the parameter " + f.Params[root.index].Name
	case root.global != nil && root.global.Variable != "":
		return "the global " + root.global.Variable
	case root.isCounted():
		return "a shared object"
	case root.object != nil:
		return article(root.object.Type.String())
	case root.origin == fromCatch:
		return "a caught exception"
	case root.slot != nil && root.slot.Type == nil:
		return "a captured variable"
	case root.slot != nil:
		return "a temporary"
	}
	return "an object"
}

// describePart is describe, for a place that may be in a container.
func (f *function) describePart(p *place) string {
	if p.base == p.root && !p.isInline(p.root) {
		return "the content of " + f.describe(p.root)
	}
	return f.describe(p.root)
}

func article(noun string) string {
	if strings.ContainsAny(noun[:1], "AEIOaeio") {
		return "an " + noun
	}
	return "a " + noun
}

// noteMade says where an object comes from, if that is known.
func (f *function) noteMade(d *diag.Diagnostic, root *place) {
	switch {
	case root.object != nil:
		d.Note(root.object.Span, "the %s is made here", root.object.Type)
	case root.slot != nil && root.slot.Name != "":
		d.Note(f.word(root.slot.Pos), "%s is declared here", root.slot.Name)
	case root.slot != nil && root.slot.Pos != 0:
		d.Note(f.word(root.slot.Pos), "it is made here")
	case f.isPrivate(root):
		d.Note(f.word(f.Pos), "%s is the function's own copy of the argument", f.Params[root.index].Name)
	}
}

func (f *function) reportReturned(r ref, at *ir.Instr) {
	when := "when " + f.Display + " returns"
	fix := "make the object with new, or return the value itself, as a .copy() or by a move(), instead of a reference"
	switch t := f.typeOfRoot(r.root); {
	case r.root.origin == fromCatch:
		when, fix = "with its handler", keepFromException
	case f.C != nil && types.IsClass(t):
		fix = "C gets only a pointer to the object: make it with new"
	case f.Returns == types.Str:
		fix = "declare the result as String, which moves the text out or takes a .copy() of it, or make the text with new"
	case types.IsClass(f.Returns):
		fix = fmt.Sprintf("return a .copy(), or make the object with new: a result moves out only a whole %s of the function's own", f.Returns)
	case types.IsClass(t):
		fix = fmt.Sprintf("make the object with new, or declare the result as %s, which moves it out as move() does, or return a .copy()", t)
	}
	isSure := !r.has(doubtful)
	d := f.complain(isSure, at.Pos, "this %s a reference to %s, but that ends %s", verb(isSure, "return"), f.describePart(r.place), when)
	f.noteMade(d, r.root)
	d.Hint("%s", fix)
	f.mendReturned(d)
}

func verb(sure bool, stem string) string {
	if sure {
		return stem + "s"
	}
	return "may " + stem
}

func (f *function) reportEscape(l *link, sure bool) {
	isResult := f.isResult(l.at) || l.in.Op == ir.OpReturn
	pos := l.pos
	if l.in.Op == ir.OpHandOver || l.in.Op == ir.OpReturn {
		pos = f.storeOf(f.resultVariable(), f.movedFrom(l)).Pos
	}
	if isResult && f.movedAway[l.to.root] && l.to.isInline(l.to.root) && f.pointsIntoItself(l.to.root) {
		d := f.complain(sure, pos, "this moves %s that holds a reference into itself, which would be left behind", f.describe(l.to.root))
		f.noteMade(d, l.to.root)
		d.Hint("make it with new, since neither a move() nor a .copy() changes its pointers, or let it hold an index instead")
		return
	}
	what, when, fix := f.describePart(l.to.place), "ends when "+f.Display+" returns", f.fixFor(l)
	switch {
	case l.to.isWild():
		what, when = "an object that has left its place", "lasts only while a name refers to it"
	case l.to.root.origin == fromCatch:
		when, fix = "ends with its handler", keepFromException
	}
	keeper := f.describeKeeper(l.at.root)
	if l.at.isCounted() && l.to.has(named) {
		keeper = "a variable that a Callable captures"
	}
	act := verb(sure, "store") + " a reference to " + what + " in " + keeper
	if isResult {
		act = verb(sure, "return") + " a reference to " + what
	}
	d := f.complain(sure, pos, "this %s, but that %s", act, when)
	f.noteMade(d, l.to.root)
	d.Hint("%s", fix)
	f.mendKept(d, l)
}

// movedFrom returns the root of the frame that held a link before it went to the result.
func (f *function) movedFrom(l *link) *place {
	for _, earlier := range f.linksTo[l.to.root] {
		if f.movedAway[earlier.at.root] && earlier.at.root.origin != fromSlot {
			return earlier.at.root
		}
	}
	return nil
}

func (f *function) pointsIntoItself(root *place) bool {
	for _, l := range f.linksAt[root] {
		if l.kind == refers && l.to.root == root {
			return true
		}
	}
	return false
}

func (f *function) describeKeeper(root *place) string {
	switch {
	case root.origin == fromHeap:
		return "an object made with new"
	case root.isCounted():
		return "a shared object"
	case root.global == keptByTasks:
		return "an object that a task uses"
	case root.origin == fromParam && f.isCoroutineBody():
		return "the result of a task"
	case root.origin == fromParam && f.Params[root.index].Name == "":
		return "a variable of the function around this one"
	case root.origin == fromParam:
		return "the caller's object " + f.Params[root.index].Name
	case root.global != nil && root.global.Variable != "":
		return "the global " + root.global.Variable
	}
	return "a global"
}

func (f *function) fixFor(l *link) string {
	if l.to.has(text) {
		return holdText
	}
	return holdObject
}

func (f *function) reportSaved(l *link) {
	d := f.complain(!l.to.has(doubtful), l.pos, "this keeps a reference to a function's result, which lasts only while a name refers to it")
	d.Hint("%s", f.fixFor(l))
	f.mendKept(d, l)
}

func (f *function) reportCallee(call *ir.Instr) {
	d := f.complain(false, call.Pos, "this holds references while it calls your code, which may end their objects")
	d.Hint("let a key or an iterator return a String or a .copy(), and let no __eq__, __copy__ or the like change the container")
	if d.Code != "" {
		f.mendSources(d)
	}
}

func (f *function) reportPayload(h holder, e *event) {
	f.complain(false, h.pos, "%s points into a renum or an any, which may become another variant while that is still in use", h.name).
		Note(f.word(e.pos), "that happens here").
		Hint("copy the value out, or take its address again afterwards")
}

func (f *function) reportAllocator(l *link, e *event, use *ir.Instr) {
	f.complain(false, l.pos, "this container gets its memory from an allocator that %s while it is still in use", fate(e.change, false)).
		Note(f.word(e.pos), "that happens here").
		Note(f.word(use.Pos), "it is still in use here").
		Hint("make the allocator before all that holds its containers, and reset() it after their last use")
}

func (f *function) reportEndedFirst(pos source.Pos, what string) {
	f.complain(false, pos, "a __del__ may read %s after that has been destroyed", what).
		Hint("things end in the reverse of their order: declare what the __del__ needs first, or give it a .copy()")
}

func (f *function) reportUnchecked(pos source.Pos) {
	f.complain(false, pos, "this keeps a reference that may outlast its object: the function is too long to tell").
		Hint("split the function, or %s", holdObject)
}

func (f *function) reportUncheckedTwin(l *link) {
	if f.isUsers() && f.isUsersPosition(l.pos) {
		f.findings.Warnf("python", f.word(l.pos), "this stores a copy, which may come to differ from its original: the function is too long to tell").
			Hint("split the function, write .copy() to say so, or hand the object over with move()")
	}
}

func (f *function) reportStale(x finding) {
	what := f.describePart(x.to.place)
	e := x.event
	var d *diag.Diagnostic
	if e.previous {
		d = f.complain(x.sure, x.pos, "this %s a reference to %s that is destroyed when the loop makes the next one", verb(x.sure, "keep"), what)
		d.Note(e.root.object.Span, "the %s is made here, and destroyed at the end of this statement, in the next round", e.root.object.Type)
	} else {
		d = f.complain(x.sure, x.pos, "this keeps a reference into %s, which %s while that is still in use", f.describe(x.to.root), fate(e.change, x.sure))
		d.Note(f.word(e.pos), "that happens here")
	}
	d.Note(f.word(x.use.Pos), "it is still in use here")
	f.mendKept(d, x.link)
	if e.previous && !x.to.has(text) {
		d.Hint("make each one with new, or keep an object of its own: a .copy(), or the original with move()")
	} else {
		d.Hint("%s", f.fixFor(x.link))
	}
}

// fate says what an event does to its object.
func fate(c change, sure bool) string {
	past := "destroyed"
	switch c {
	case shifted:
		past = "resized"
	case reordered, movedOut:
		past = "moved"
	case overwritten, probed:
		past = "overwritten"
	case reset:
		past = "reset"
	}
	if sure {
		return "is " + past
	}
	return "may be " + past
}

func (f *function) reportLateUse(name string, how lateness, at source.Pos, use *ir.Instr, sure bool) {
	tense := "is"
	if !sure {
		tense = "may be"
	}
	f.complain(sure, use.Pos, "%s %s used after %s", name, tense, how.after).Note(f.word(at), "%s", how.here).Hint("%s", how.fix)
}

func (f *function) reportTwin(l *link, write *event, use *ir.Instr) {
	if !f.isUsersPosition(write.pos) {
		return
	}
	message := "this changes an object, but not the copy of it that was stored"
	switch {
	case l.isAmongElements():
		message = "this changes an element, but not another that it may have been copied to or from"
	case l.isCopyChanged(write):
		message = "this changes a stored copy, but not the object that it was copied from"
	case l.spoiled == nil && f.nameWritten(write) != "":
		message = f.nameWritten(write) + " changes here, but the copy of it that was stored does not"
	}
	d := f.findings.Warnf("python", f.word(write.pos), "%s", message).
		Note(f.word(l.pos), "storing an object copies it, where Python would share it").
		Note(f.word(use.Pos), "the difference shows here").
		Hint("write .copy() to say so, hand the object over with move(), or declare its class shared")
	f.mendTwin(d, l, write.place)
}

func (f *function) reportOldElement(l *link, name string, write *event) {
	d := f.findings.Warnf("python", f.word(write.in.Pos), "%s no longer refers to the element, which was replaced by a copy, so only one of them changes here", name).
		Note(f.word(l.pos), "storing an object copies it, where Python would share it").
		Hint("look %s up again, or declare its class shared", name)
	f.mendTwin(d, l, write.place)
}

// nameWritten returns the variable through which an instruction of the function's writes, or "".
func (f *function) nameWritten(write *event) string {
	if write.pos != write.in.Pos {
		return ""
	}
	return nameOf(f.namedWriter(write))
}

// namedWriter returns the storage of the variable through which an instruction, or its callee, writes.
func (f *function) namedWriter(write *event) ir.Value {
	if write.through != nil {
		return f.namedSource(write.through)
	}
	for _, arg := range write.in.Args {
		if arg.Class() == ir.Ptr && f.refsOf(arg).mayLeadTo(write.place) {
			return f.namedSource(arg)
		}
	}
	return nil
}

func (set refs) mayLeadTo(p *place) bool {
	for _, r := range set {
		if r.root == p.root {
			return true
		}
	}
	return false
}
