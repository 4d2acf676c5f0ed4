package c

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file gives the user's variables their own names and types, for a debugger.
//
// Statements never use such a name, since one of theirs could hide it. They go through a pointer with a generated name.

// describesVariables leaves out the library, to save the C compiler's time, and firmware, where the pointers take room.
func (w *function) describesVariables() bool {
	return w.Debug && !w.f.Library && !w.f.Glue && !w.program.Freestanding
}

// declareVariable declares a slot that the source names, and says whether it could.
func (w *function) declareVariable(s *ir.Slot, pointer string) bool {
	if s.Name == "" || s.Type == nil || !w.describesVariables() || w.debugTypes.size(s.Type) != s.Size || s.Size == 0 {
		return false
	}
	name, value := w.variables.take(s.Name), ""
	if w.scalars[s.Index] != ir.Void {
		w.scalars[s.Index], value = ir.Void, " = {0}" // it may be copied before it is set
	}
	w.line("  ", w.debugTypes.variable(s.Type, s.Ref), " ", w.qualifier(s), name, " __attribute__((aligned(", itoa(s.Align), ")))", value,
		"; const ptr ", pointer, " = (ptr)&", name, ";")
	return true
}

// nameAggregateParams names those that stay in the caller's storage, and so have no slot.
func (w *function) nameAggregateParams() {
	if !w.describesVariables() || w.f.Moved != nil {
		return
	}
	for k, p := range w.f.Params {
		hasSlot := slices.ContainsFunc(w.f.Slots, func(s *ir.Slot) bool { return s.Argument > 0 && s.Name == p.Name })
		if p.Name != "" && p.Role != ir.ResultSlot && types.IsAggregate(p.Type) && !hasSlot {
			w.line("  ", w.debugTypes.variable(types.Pointer{Elem: p.Type}, true), " ", w.variables.take(p.Name), " = ", w.params[k], ";")
		}
	}
}
