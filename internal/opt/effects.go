package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file finds what a function or a loop may change. The summaries of package own answer that for safe code only:
// they pass over a store through a pointer that they cannot follow. Here such a store changes anything.

// cell names some memory that can be told from the rest. Only one of its parts is set.
type cell struct {
	field     string   // of any genuine record
	list      elements // the own fields of a list of these
	inScalars bool     // ir.ListScalars
	inRecords bool     // ir.RecordFields, whichever field it is
	variable  ir.Value // a *ir.Global or a *ir.Param, and what lies at it
}

// elements tells lists apart, as far as is safe: a list can be converted to one whose type is only spelled differently.
type elements struct {
	class ir.Class
	size  int64
}

// effects are the cells that some code may write.
type effects struct {
	anything bool
	cells    []cell
}

// maxCells keeps the work linear. Code that writes more may write anything.
const maxCells = 64

func (e *effects) writes(c cell) bool { return slices.Contains(e.cells, c) }

func (e *effects) add(c cell) {
	if len(e.cells) == maxCells {
		e.anything = true
	} else if !e.writes(c) {
		e.cells = append(e.cells, c)
	}
}

// mayChange reports whether a cell may be written, under its own name or another.
func (e *effects) mayChange(c cell) bool {
	return e.anything || e.writes(c) || c.field != "" && e.writes(cell{inRecords: true})
}

// cellOf returns the cell that a load or a store lies in, going by its zone.
func (o *Optimizer) cellOf(access *ir.Instr) (c cell, ok bool) {
	switch field := ir.FieldOf(access); {
	case access.Zone == ir.ListFields:
		return listCell(listAt(access)), true
	case access.Zone == ir.ListScalars:
		return cell{inScalars: true}, true
	case access.Zone == ir.Anywhere || !o.isGenuineField(field):
		return cell{}, false
	default:
		return cell{field: field.Field.Name}, true
	}
}

func listCell(list *types.Record) cell {
	kind := elements{class: ir.ClassOf(list.Args[0])}
	if r, ok := list.Args[0].(*types.Record); ok {
		kind.size = r.Size
	}
	return cell{list: kind}
}

// summarise finds the effects of every function, to a fixed point. They leave out its slots, which end with the call.
func (o *Optimizer) summarise(funcs []*ir.Func) {
	o.summaries = map[*ir.Func]*effects{}
	callers := map[*ir.Func][]*ir.Func{}
	for _, f := range funcs {
		o.summaries[f] = &effects{}
		eachInstr(f, func(in *ir.Instr) {
			for _, callee := range o.callees(in) {
				callers[callee] = append(callers[callee], f)
			}
		})
	}
	isSettled := map[*ir.Func]bool{}
	for work := slices.Clone(funcs); len(work) > 0; work = work[1:] {
		f := work[0]
		known := o.summaries[f]
		if isSettled[f] || known.anything {
			continue
		}
		isSettled[f] = true
		found := &writer{Optimizer: o, frame: newFrame(f), effects: *known, ignoresSlots: true}
		eachInstr(f, found.note)
		if found.anything || len(found.cells) > len(known.cells) {
			*known = found.effects
			for _, caller := range callers[f] {
				isSettled[caller] = false
			}
			work = append(work, callers[f]...)
		}
	}
}

// callees returns the functions that an instruction may call, if they are known.
func (o *Optimizer) callees(in *ir.Instr) (list []*ir.Func) {
	switch in.Op {
	case ir.OpCall:
		if f := in.Callee(); f != nil {
			return []*ir.Func{f}
		}
	case ir.OpDispatch:
		for _, answer := range o.answers(in.Aux.(*ir.Query)) {
			list = append(list, answer.Value.(*ir.Func))
		}
	}
	return list
}

// writer gathers the effects of some instructions of one function.
type writer struct {
	*Optimizer
	*frame
	effects
	ignoresSlots bool
}

func (w *writer) note(in *ir.Instr) {
	switch in.Op {
	case ir.OpStore, ir.OpCopy, ir.OpZero:
		w.noteStore(in)
	case ir.OpVector:
		w.noteAt(in.Args[0])
	case ir.OpCall, ir.OpDispatch:
		callees := w.callees(in)
		w.anything = w.anything || callees == nil && in.Op == ir.OpCall
		for _, callee := range callees {
			w.noteCall(callee, in)
		}
	case ir.OpAsm, ir.OpAtomic:
		w.anything = true
	}
}

func (w *writer) noteStore(in *ir.Instr) {
	root := w.rootOf(in.Args[0])
	record, _ := in.Type.(*types.Record)
	c, isKnown := w.cellOf(in)
	switch {
	case isSlot(root) && w.ignoresSlots:
		return
	case isKnown:
		w.add(c)
	case in.Zone == ir.RecordFields:
		w.add(cell{inRecords: true})
	case in.Op != ir.OpStore && w.isGenuine(record):
		w.noteWhole(record)
	default:
		w.noteAt(in.Args[0])
	}
}

// noteAt notes a write to some part of whatever an address lies in.
func (w *writer) noteAt(address ir.Value) {
	switch root := w.rootOf(address).(type) {
	case *ir.Slot:
		if !w.ignoresSlots {
			w.noteStorage(root.Type, root.Size)
		}
	case *ir.Global:
		w.add(cell{variable: root})
		w.noteStorage(root.Type, root.Size)
	case *ir.Param:
		w.add(cell{variable: root})
		w.anything = w.anything || !w.ignoresSlots // a summary leaves that to its callers
	default:
		w.anything = true
	}
}

func (w *writer) noteStorage(t types.Type, size int64) {
	const largestScalar = 8
	w.anything = w.anything || t == nil && size > largestScalar
	w.noteWhole(t)
}

// noteWhole notes a write to every field of a value.
func (w *writer) noteWhole(t types.Type) {
	r, isRecord := t.(*types.Record)
	switch {
	case w.anything:
		return
	case !isRecord:
	case isList(r):
		w.add(listCell(r))
		return
	case r.Kind == types.Generator: // its frame has no type
		w.anything = true
	case !r.Library || r.Role == types.Text:
		for _, f := range r.Fields {
			w.add(cell{field: f.Name})
		}
	}
	for _, part := range types.Parts(t) {
		w.noteWhole(part)
	}
}

// The functions of C's that write nothing, or only where their first argument points.
var (
	cReaders = []string{"memchr", "memcmp", "strcmp", "strlen"}
	cWriters = []string{"memcpy", "memmove", "memset"}
)

func (w *writer) noteCall(callee *ir.Func, call *ir.Instr) {
	args, summary := call.Args[1:], w.summaries[callee]
	isLibrarysC := callee.Linkage == ir.Extern && callee.Library
	isArithmetic := isLibrarysC && callee.Result.IsFloat() && !slices.ContainsFunc(args, isPointer)
	neverReturns := callee.NoReturn && len(call.Targets) == 0
	isOwnMemory := callee.Role == ir.RoleMemory && w.Reinterpreted != nil // it runs none of the user's allocators
	switch {
	case neverReturns, isOwnMemory, isArithmetic, isLibrarysC && slices.Contains(cReaders, callee.Name):
	case isLibrarysC && slices.Contains(cWriters, callee.Name):
		w.noteAt(args[0])
	case summary == nil || summary.anything || callee.Weak:
		w.anything = true
	default:
		for _, c := range summary.cells {
			if param, isParam := c.variable.(*ir.Param); isParam {
				w.noteAt(args[param.Index])
			} else {
				w.add(c)
			}
		}
	}
}

func isPointer(v ir.Value) bool { return v.Class() == ir.Ptr }
