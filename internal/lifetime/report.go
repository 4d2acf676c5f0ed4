package lifetime

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

const keepFromException = "keep str(e), or a .copy() of the field, or make a copy with new"

// line is a line of source, which gets one error however many instances its function has.
type line struct {
	file   *source.File
	number int
}

// errorf starts an error, or returns nil if its line has one.
func (a *analysis) errorf(pos source.Pos, format string, args ...any) *diag.Diagnostic {
	at := a.files.Position(pos)
	if !a.reports || a.reported[line{at.File, at.Line}] {
		return nil
	}
	a.reported[line{at.File, at.Line}] = true
	return a.diagnostics.Errorf("lifetime", a.word(pos), format, args...)
}

// word returns the span of the name, or else the character, at a position.
func (a *analysis) word(pos source.Pos) source.Span {
	f := a.files.File(pos)
	if f == nil {
		return source.Span{}
	}
	rest := f.Text[min(int(pos-f.Base), len(f.Text)):]
	length := strings.IndexFunc(rest, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if length < 0 {
		length = len(rest)
	}
	return source.Span{Start: pos, End: pos + source.Pos(max(length, 1))}
}

// describe names an object in a sentence.
func describe(r *region) string {
	switch {
	case r.slot != nil && r.slot.Name != "":
		return "the variable " + r.slot.Name
	case r.param != nil && r.param.Name != "":
		return "the parameter " + r.param.Name
	case r.object != nil:
		return article(r.typ.String())
	case r.isCaught:
		return "a caught exception"
	case r.slot != nil && r.typ == nil:
		return "a captured variable"
	}
	return "a temporary"
}

func article(noun string) string {
	if strings.ContainsAny(noun[:1], "AEIOaeio") {
		return "an " + noun
	}
	return "a " + noun
}

// noteMade says where an object comes from, if that is known.
func (a *analysis) noteMade(d *diag.Diagnostic, r *region) {
	switch {
	case r == nil:
	case r.object != nil:
		d.Note(r.object.Span, "the %s is made here", r.typ)
	case r.slot != nil && r.slot.Name != "":
		d.Note(a.word(r.slot.Pos), "%s is declared here", r.slot.Name)
	case r.slot != nil && r.slot.Pos != 0:
		d.Note(a.word(r.slot.Pos), "it is made here")
	case r.param != nil && r.kind == frame:
		d.Note(a.word(a.f.Pos), "%s is the function's own copy of the argument", r.param.Name)
	}
}

func (a *analysis) reportEscape(in *ir.Instr, object, to *region) {
	what := describe(object.owner)
	if object.kind == elements {
		what = "the content of " + what
	}
	act, fix := "this stores a reference to "+what, "make the object with new, or store the object itself: a .copy(), or the original with move()"
	switch {
	case to == nil || to.root.kind == result:
		act, fix = "this returns a reference to "+what, a.returnFix(object.owner, to)
	case to.root.kind == heap:
		act += " in an object made with new"
	case to.root.kind == global && nameOf(to.root.global) != "":
		act += " in the global " + nameOf(to.root.global)
	case to.root.kind == global:
		act += " in a global"
	case to.root.param.Name == "":
		act += " in a variable of the function around this one"
	default:
		act += " in the caller's object " + to.root.param.Name
	}
	when := "when " + a.f.Display + " returns"
	if object.owner.isCaught {
		when, fix = "with its handler", keepFromException
	}
	if d := a.errorf(in.Pos, "%s, but that ends %s", act, when); d != nil {
		if a.noteMade(d, object.owner); a.end != nil && !object.owner.isCaught {
			d.Note(source.Span{Start: a.end.Pos, End: a.end.Pos + 1}, "it ends here, with the function")
		}
		d.Hint("%s", fix)
	}
}

func (a *analysis) reportMoved(e exit) {
	if d := a.errorf(e.in.Pos, "this moves %s that holds a reference into itself, which would be left behind", describe(e.object.owner)); d != nil {
		a.noteMade(d, e.object.owner)
		d.Hint("make it with new, since neither a move() nor a .copy() changes its pointers, or let it hold an index instead")
	}
}

func (a *analysis) returnFix(object, to *region) string {
	switch {
	case to != nil:
		return "make the object with new, or let the result hold the object itself: a .copy(), or the original with move()"
	case a.f.C != nil && types.IsClass(object.typ):
		return "C gets only a pointer to the object: make it with new"
	case a.f.Returns == types.Str:
		return "declare the result as String, which moves the text out or takes a .copy() of it, or make the text with new"
	case types.IsClass(a.f.Returns):
		return fmt.Sprintf("return a .copy(), or make the object with new: a result moves out only a whole %s of the function's own", a.f.Returns)
	case types.IsClass(object.typ):
		return fmt.Sprintf("make the object with new, or declare the result as %s, which moves it out as move() does, or return a .copy()", object.typ)
	}
	return "make the object with new, or return the value itself, as a .copy() or by a move(), instead of a reference"
}

// report gives one error for an object that is both kept past its round and let out, since one change mends both.
func (a *analysis) report() {
	kept := map[*region]bool{}
	for _, f := range a.findings {
		if f.cause == renewed || f.cause == expired {
			a.reportKept(f)
			kept[f.object.site] = true
		} else {
			a.reportLate(f)
		}
	}
	for _, e := range a.escapes {
		if e.isMoved {
			a.reportMoved(e)
		} else if !kept[e.object.root.site] {
			a.reportEscape(e.in, e.object, e.to)
		}
	}
}

// reportKept blames the store of a reference that outlasts a loop's round or a statement.
func (a *analysis) reportKept(f finding) {
	object, blamed := f.object.object, f.held
	if blamed == nil {
		blamed = f.use
	}
	when, end := "when the loop makes the next one", "and destroyed at the end of this statement, in the next round"
	if f.cause == expired {
		when, end = "at the end of its statement", "and destroyed at the end of this statement"
	}
	if d := a.errorf(blamed.Pos, "this keeps a reference to %s that is destroyed %s", describe(f.object), when); d != nil {
		d.Note(object.Span, "the %s is made here, %s", object.Type, end).Note(a.word(f.use.Pos), "it is still in use here")
		if object.Type.String() == "String" && f.holder.region.kind == elements {
			d.Hint("a str is only a view: let the container hold String, which takes a .copy() or a move(), or make the text with new")
		} else if name := nameOf(f.holder.variable()); name != "" && f.holder.isName() {
			d.Hint("%s is only another name for it: assign a .copy(), hand it over with move(), or make each one with new", name)
		} else {
			d.Hint("make each one with new, or keep an object of its own: a .copy(), or the original with move()")
		}
	}
}

// reportLate blames the use of a reference after something that the source says has ended it.
func (a *analysis) reportLate(f finding) {
	name := nameOf(f.holder.variable())
	if name == "" {
		name = "a stored reference"
	}
	var after, end, fix string
	switch f.cause {
	case destroyed:
		after, end, fix = "its object was destroyed", "it is destroyed here", "call destroy() after the last use, keep a .copy(), or make another with new"
	case freed:
		after, end, fix = "its memory was freed", "it is freed here", "call free() after the last use, as you would destroy() what new made, or keep a .copy()"
	case moved:
		after, end, fix = "its object was moved", "it is moved here", "hand over a .copy() instead of using move(), or make the object with new and pass the pointer"
	case overwritten:
		after, end = "the field or element that it refers to was overwritten", "it is overwritten here"
		fix = "a name does not hold an object of its own: bind it to a .copy(), or store pointers to objects made with new"
	case resized:
		after, end = "the container that it refers into was resized", "this may move or destroy the elements"
		fix = "take a .copy() of the element, look it up again after the change, or store pointers to objects made with new"
		if methodName(calleeOf(f.at)) == "reset" {
			after, end, fix = "its allocator was reset", "this frees it", "call reset() after the last use, keep a .copy(), or make it with a plain new"
		}
	case handled:
		after, end, fix = "the exception that it refers to was handled", "the handler destroys the exception when it is left", keepFromException
	}
	d := a.errorf(f.use.Pos, "%s is used after %s", name, after)
	if d == nil {
		return
	}
	if f.cause != resized && f.cause != overwritten {
		a.noteMade(d, f.object)
	} else if bound := a.binding(f.ending); bound != 0 {
		d.Note(a.word(bound), "the reference is taken here")
	}
	d.Note(a.word(f.at.Pos), "%s", end).Hint("%s", fix)
}

// binding returns where a holder got its reference to an element, or else where it is declared.
func (a *analysis) binding(e *ending) source.Pos {
	switch r := e.holder.region; {
	case e.pick != nil:
		return e.pick.in.Pos
	case e.held != nil:
		return e.held.Pos
	case r.slot != nil:
		return r.slot.Pos
	case r.global != nil:
		return r.global.Pos
	}
	return 0
}
