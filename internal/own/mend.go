package own

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// Mender attaches the fixes that change a declaration. A method with a result says whether it found one.
type Mender interface {
	// OwnText makes Strings of the views in what is declared at a position. Its type is nil for a field.
	OwnText(d *diag.Diagnostic, declared source.Pos, t types.Type) bool
	// OwnResults does so for the results of Callables and the items of Iterators.
	OwnResults(d *diag.Diagnostic)
	// ShareInterfaces declares shared the interfaces in such a declaration.
	ShareInterfaces(d *diag.Diagnostic, declared source.Pos, t types.Type) bool
	// Share declares a class shared.
	Share(d *diag.Diagnostic, class types.Type) bool
	// ShareOwner does so for the class of the field that is declared at a position.
	ShareOwner(d *diag.Diagnostic, field source.Pos) bool
}

// holding is a declaration that a reference lies in. Its type is nil for a field.
type holding struct {
	declared source.Pos
	typ      types.Type
}

// mendKept mends a kept reference, by letting what holds it own its text or share its object.
func (f *function) mendKept(d *diag.Diagnostic, l *link) {
	f.beAlone()
	if d.Code == "" {
		return // it is the library's, and is not reported
	}
	isText := l.to.has(text) || l.target == types.Char
	mend := f.Mender.ShareInterfaces
	if isText {
		mend = f.Mender.OwnText
	}
	switch {
	case slices.ContainsFunc(f.holdings(l.at), func(h holding) bool { return mend(d, h.declared, h.typ) }):
	case isText:
		f.mendSources(d)
	default:
		f.Mender.Share(d, l.target)
	}
}

// holdings lists the declarations around a cell, innermost first.
func (f *function) holdings(cell *place) (list []holding) {
	for p := cell; p != nil; p = p.parent {
		if p.kind == field {
			list = append(list, holding{declared: p.declared})
		}
	}
	root := cell.root
	outermost := holding{f.Pos, f.typeOfRoot(root)}
	switch {
	case f.isResult(root):
		outermost.typ = f.Returns
	case root.slot != nil:
		outermost.declared = root.slot.Pos
	case root.global != nil:
		outermost.declared = root.global.Pos
	case root.object != nil:
		outermost.declared = root.object.Span.Start
	case outermost.typ == types.Str:
		return list // a parameter, which only reads it
	}
	if outermost.typ == nil {
		return list
	}
	return append(list, outermost)
}

// mendSources mends a view whose holder is not declared anywhere, at the results that give views of their own text.
func (f *function) mendSources(d *diag.Diagnostic) {
	f.beAlone()
	for _, source := range f.order {
		if source.savesResult && source.Returns == types.Str {
			f.Mender.OwnText(d, source.Pos, types.Str)
		}
	}
	f.Mender.OwnResults(d)
}

// mendReturned mends a result that refers to what the function has made.
func (f *function) mendReturned(d *diag.Diagnostic) {
	f.beAlone()
	if d.Code != "" && f.C == nil && !f.Mender.OwnText(d, f.Pos, f.Returns) {
		f.Mender.Share(d, f.Returns)
	}
}

// mendTwin shares the outermost object of the user's that has been copied and then changed.
func (f *function) mendTwin(d *diag.Diagnostic, l *link, written *place) {
	f.beAlone()
	if f.Mender.Share(d, l.target) {
		return
	}
	var fields []source.Pos
	for p := written; p != nil && p != l.at && p != l.to.place; p = p.parent {
		if p.kind == field && f.isUsersPosition(p.declared) {
			fields = append(fields, p.declared)
		}
	}
	if len(fields) > 0 {
		f.Mender.ShareOwner(d, fields[len(fields)-1])
	}
}
