package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// findResultObject returns the one object that every return hands over, or nil. Made in the result's slot, it need not
// be moved there, which stalls a processor that has just written it in small parts.
func (f *function) findResultObject() *object {
	if len(f.Params) == 0 || f.Params[0].Role != ir.ResultSlot || f.Generator != nil || f.Async || f.C != nil {
		return nil
	}
	var found *place
	for in := range f.Instrs {
		if !slices.Contains(in.Args, ir.Value(f.Params[0])) {
			continue
		}
		if in.Op != ir.OpHandOver || f.runsCodeAfter(in) {
			return nil
		}
		given := f.refsOf(in.Args[0])
		isOneObject := len(given) == 1 && given[0].origin == fromObject && f.isOwnWhole(given[0].place, in.Type)
		if !isOneObject || found != nil && found != given[0].place {
			return nil
		}
		found = given[0].place
	}
	if found == nil || found.object.InLoop || found.object.Kind != ir.Temporary {
		return nil
	}
	return f.objectOf(found.object)
}

// runsCodeAfter reports whether a call may follow an instruction, as that of a defer follows a return.
func (f *function) runsCodeAfter(in *ir.Instr) bool {
	start := f.graph.nodeOf[in.ID]
	seen := map[*node]bool{start: true}
	for work := []*node{start}; len(work) > 0; work = work[1:] {
		for _, later := range work[0].instrs {
			isLater := work[0] != start || f.graph.position(later) > f.graph.position(in)
			isCode := later.Op == ir.OpCall || later.Op == ir.OpDispatch || later.Op == ir.OpStore && !f.isOwnStorage(later.Args[0])
			if isLater && isCode {
				return true
			}
		}
		for _, next := range work[0].succs {
			if !seen[next] {
				seen[next] = true
				work = append(work, next)
			}
		}
		if len(seen) > freeSteps { // which keeps many returns linear
			return true
		}
	}
	return false
}
