package llvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file tells a debugger where each variable is: at an address, or at the end of a path of DWARF operations from one.

const follow = "DW_OP_deref"

func advance(offset int64) string { return "DW_OP_plus_uconst, " + itoa(offset) }

// declareVariables describes the named slots, and the aggregate parameters that stay in the caller's storage.
func (w *function) declareVariables() {
	for _, s := range w.f.Slots {
		if s.Name != "" && s.Type != nil {
			w.declare(s, w.value(s))
		}
	}
	if w.f.Moved != nil {
		w.declareMoved(w.f.Moved)
		return
	}
	number := 0
	for _, p := range w.f.Params {
		if p.Role == ir.ResultSlot {
			continue
		}
		if number++; p.Name != "" && types.IsAggregate(p.Type) && !w.scope.arguments[number] {
			w.declare(&ir.Slot{Name: p.Name, Type: p.Type, Argument: number}, w.saved(p), follow)
		}
	}
}

// saved returns storage that holds a pointer parameter for as long as the function runs.
func (w *function) saved(p *ir.Param) string {
	storage := w.temporary(w.target.PointerSize, w.target.PointerSize)
	w.line("store ptr ", w.value(p), ", ptr ", storage, ", align ", itoa(w.target.PointerSize))
	return storage
}

// declareMoved describes the variables of a generator.
func (w *function) declareMoved(moved *ir.Moved) {
	record := w.saved(w.f.Params[0])
	for _, v := range moved.InRecord {
		w.declare(v.Slot, record, follow, advance(v.Offset))
	}
	toFrame := []string{follow, advance(moved.Frame), follow}
	if moved.Align > 0 {
		toFrame = append(toFrame, advance(moved.Align-1), "DW_OP_constu, "+itoa(moved.Align-1), "DW_OP_not", "DW_OP_and")
	}
	for _, v := range moved.InFrame {
		w.declare(v.Slot, record, append(slices.Clip(toFrame), advance(v.Offset))...)
	}
}

func (w *function) declare(s *ir.Slot, address string, path ...string) {
	s, toCell := throughCell(s)
	variable, location := w.scope.variable(s)
	put(&w.body, "  ", w.intrinsic("void", "dbg.declare", "metadata, metadata, metadata"), "metadata ptr ", address,
		", metadata ", variable, ", metadata !DIExpression(", strings.Join(slices.Concat(path, toCell), ", "), "))", location, "\n")
}

// throughCell returns, for a slot that leads to a cell, the variable in the cell and the way there.
func throughCell(s *ir.Slot) (*ir.Slot, []string) {
	t, path := s.Type, []string{follow}
	if p, ok := t.(types.Pointer); ok && s.Ref {
		t, path = p.Elem, append(path, follow)
	}
	handle, _ := t.(*types.Record)
	if handle == nil || handle.Kind != types.Shared {
		return s, nil
	}
	cell, _ := handle.Args[0].(*types.Record)
	if cell == nil || !cell.Cell {
		return s, nil
	}
	return &ir.Slot{Name: s.Name, Type: cell.Fields[0].Type, Pos: s.Pos}, path
}

// variable describes a named slot, and returns the location of its declaration too.
func (s *scope) variable(slot *ir.Slot) (id, location string) {
	at := place{s.home, s.line}
	if file, line := s.lines.Find(slot.Pos); file == s.home {
		at.line = line
	}
	var argument string
	if slot.Argument > 0 && !s.arguments[slot.Argument] {
		s.arguments[slot.Argument] = true
		argument = ", arg: " + strconv.Itoa(slot.Argument)
	}
	id = s.add("!DILocalVariable(name: ", quote(slot.Name), argument, ", scope: ", s.id, ", file: ", s.file(s.home),
		", line: ", strconv.Itoa(at.line), ", type: ", s.variableType(slot.Type, slot.Ref), ")")
	return id, s.location(at)
}
