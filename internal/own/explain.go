package own

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// Explanation is a cost that the source does not show: a copy, or a tracked reference.
type Explanation struct {
	Span    source.Span
	Message string
	Cause   source.Span // zero if the message says it all
}

// Explain lists the hidden costs of the user's code, in order. It must be called before Rewrite.
func (a *Analysis) Explain() []Explanation {
	var list []Explanation
	for _, f := range a.order {
		if !f.isUsers() {
			continue
		}
		f.graph.each(func(in *ir.Instr) {
			if message := f.explainCopy(in); message != "" {
				list = append(list, Explanation{Span: a.word(f.positionOfCopy(in)), Message: message})
			}
		})
		for _, h := range f.tracked {
			list = append(list, a.explainHolder(h))
		}
	}
	for _, h := range a.trackedGlobals {
		list = append(list, a.explainHolder(h))
	}
	slices.SortStableFunc(list, func(x, y Explanation) int {
		return cmp.Or(cmp.Compare(x.Span.Start, y.Span.Start), cmp.Compare(x.Message, y.Message))
	})
	return slices.CompactFunc(list, func(x, y Explanation) bool { return x.Span == y.Span && x.Message == y.Message })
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

func (a *Analysis) explainHolder(h *holder) Explanation {
	subject := cmp.Or(h.name, "this operand")
	if h.isResult {
		subject = "this result"
	}
	reason := "its object may move while it is in use"
	if h.isWild {
		reason = "its object may be moved, replaced or ended while it is in use"
	}
	return Explanation{a.word(h.pos), fmt.Sprintf("%s is tracked, since %s", subject, reason), a.word(h.cause)}
}
