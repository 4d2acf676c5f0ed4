package own

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// Explain adds a remark for each cost that the user's code does not show: a copy, or a tracked reference.
// It must be called before Rewrite.
func (a *Analysis) Explain(list *diag.List) {
	type remark struct {
		pos     source.Pos
		message string
	}
	isMade := map[remark]bool{} // by another instance of the function
	explain := func(pos source.Pos, message string, cause source.Pos) {
		if message == "" || isMade[remark{pos, message}] || !a.isUsersPosition(pos) {
			return
		}
		isMade[remark{pos, message}] = true
		d := &diag.Diagnostic{Severity: diag.Remark, Code: "copy", Span: a.word(pos), Message: message}
		if a.isUsersPosition(cause) {
			d.Note(a.word(cause), "that may happen here")
		}
		list.Items = append(list.Items, d)
	}
	for _, f := range a.order {
		if !f.isUsers() {
			continue
		}
		f.recall()
		f.graph.each(func(in *ir.Instr) { explain(f.positionOfCopy(in), f.explainCopy(in), 0) })
		for _, h := range f.tracked {
			explain(h.pos, explainHolder(h), h.cause)
		}
	}
	for _, h := range a.trackedGlobals {
		explain(h.pos, explainHolder(h), h.cause)
	}
}

func (f *function) explainCopy(in *ir.Instr) string {
	switch {
	case f.copiesText[in]:
		return "the result's text is copied, since what holds it may end with the function"
	case in.Op != ir.OpClone || f.canMove(in) || f.isOnlyMade(in.Args[1]):
		return ""
	case f.Lifecycle(in.Type).Observed:
		return fmt.Sprintf("storing this %s copies it, and its __copy__ or __del__ could tell that from a move", in.Type)
	case slices.ContainsFunc(f.refsOf(in.Args[1]), func(r ref) bool { return !f.isOwnWhole(r.place, in.Type) }):
		return fmt.Sprintf("storing this %s copies it, since the function does not own it", in.Type)
	case !types.IsClass(in.Type) || !f.Lifecycle(in.Type).Custom:
		return fmt.Sprintf("storing this %s copies its bytes", in.Type)
	}
	return fmt.Sprintf("storing this %s copies it, since it is still in use", in.Type)
}

// isOnlyMade reports whether a value is the result of a call that always makes a new object, so is never copied.
func (f *function) isOnlyMade(v ir.Value) bool {
	call, ok := v.(*ir.Instr)
	if !ok || call.Op != ir.OpCall && call.Op != ir.OpDispatch {
		return false
	}
	callee := f.summaryOf(call)
	return callee != nil && !slices.ContainsFunc(callee.result, func(r ref) bool { return r.place != f.common.param(0) })
}

func (f *function) positionOfCopy(in *ir.Instr) source.Pos {
	if in.Op == ir.OpHandOver {
		return f.resultVariable().stores[0].Pos
	}
	return in.Pos
}

func explainHolder(h *holder) string {
	subject := cmp.Or(h.name, "this operand")
	if h.isResult {
		subject = "this result"
	}
	reason := "its object may move while it is in use"
	if h.isWild {
		reason = "its object may be moved, replaced or ended while it is in use"
	}
	return fmt.Sprintf("%s is tracked, since %s", subject, reason)
}
