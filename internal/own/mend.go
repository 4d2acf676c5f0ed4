package own

import (
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// Mender attaches the fixes that change a declaration. Each method reports whether it found one.
type Mender interface {
	// OwnText makes Strings of the views in what is declared at a position. Its type is nil for a field.
	OwnText(d *diag.Diagnostic, declared source.Pos, t types.Type) bool
	// Share declares a class shared.
	Share(d *diag.Diagnostic, class types.Type) bool
	// ShareOwner does so for the class of the field that is declared at a position.
	ShareOwner(d *diag.Diagnostic, field source.Pos) bool
}

// mendKept mends a kept reference, by letting what holds it own its text or share its object.
func (f *function) mendKept(d *diag.Diagnostic, l *link) {
	switch {
	case d.Code == "":
	case !l.to.has(text):
		f.Mender.Share(d, l.target)
	case !f.mendFields(d, l.at):
		f.mendRoot(d, l.at.root)
	}
}

// mendFields mends the innermost field of the user's that a view lies in.
func (f *function) mendFields(d *diag.Diagnostic, view *place) bool {
	for p := view; p != nil; p = p.parent {
		if p.kind == field && f.Mender.OwnText(d, p.declared, nil) {
			return true
		}
	}
	return false
}

func (f *function) mendRoot(d *diag.Diagnostic, root *place) {
	declared, t := f.Pos, f.typeOfRoot(root)
	switch {
	case f.isResult(root):
		t = f.Returns
	case root.slot != nil:
		declared = root.slot.Pos
	case root.global != nil:
		declared = root.global.Pos
	case root.object != nil:
		declared = root.object.Span.Start
	}
	isBareParameter := root.origin == fromParam && !f.isResult(root) && t == types.Str
	if t != nil && !isBareParameter {
		f.Mender.OwnText(d, declared, t)
	}
}

// mendReturned mends a result that refers to what the function has made.
func (f *function) mendReturned(d *diag.Diagnostic) {
	if d.Code != "" && f.C == nil && !f.Mender.OwnText(d, f.Pos, f.Returns) {
		f.Mender.Share(d, f.Returns)
	}
}

// mendTwin shares the outermost object of the user's that has been copied and then changed.
func (f *function) mendTwin(d *diag.Diagnostic, l *link, written *place) {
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
