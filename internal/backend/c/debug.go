package c

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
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

// borrowedPositions finds the cleanups that gcc would move ahead of the statement whose line they share, where a breakpoint
// would take them for it. gcc moves a block up to the one jump that leads there, so each is given the position of that jump.
func (e *emitter) borrowedPositions(blocks []*ir.Block) map[*ir.Block]source.Pos {
	entries := map[*ir.Block]int{}
	for _, b := range blocks {
		for _, to := range b.Terminator().Targets {
			entries[to]++
		}
	}
	type line struct {
		file   *source.File
		number int
	}
	lineOf := func(pos source.Pos) line {
		file, number := e.lines.Find(pos)
		return line{file, number}
	}
	starts := map[line]int{} // in which block each line has its first code
	jumpsFrom, borrowed := map[*ir.Block]int{}, map[*ir.Block]source.Pos{}
	ends := make([]source.Pos, len(blocks))
	for n, b := range blocks {
		from, isMoved := jumpsFrom[b]
		for _, i := range b.Instrs {
			start, hasStarted := starts[lineOf(i.Pos)]
			switch {
			case i.Pos == 0:
			case !hasStarted:
				starts[lineOf(i.Pos)] = n
			case isMoved && from < start && start < n:
				borrowed[b] = ends[from]
			}
			ends[n] = cmp.Or(borrowed[b], i.Pos, ends[n])
		}
		if last := b.Terminator(); last.Op == ir.OpJump && entries[last.Targets[0]] == 1 {
			jumpsFrom[last.Targets[0]] = n
			if borrowed[b] != 0 { // and what follows it goes along
				jumpsFrom[last.Targets[0]] = from
			}
		}
	}
	return borrowed
}
