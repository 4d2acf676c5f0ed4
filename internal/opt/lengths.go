package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// The length of a str is found by reading all of it, so "while i < len(text)" would be quadratic. In every build, a loop
// therefore remembers the address and the length of the text that a variable or a field last had.
//
// The library sees for itself that the address is another, or that the text has grown. What it cannot see is a new text
// at the old address, or a NUL before the old end. So the length is forgotten when the variable is assigned, and before
// each *cut*: an instruction that may write into some text, or give a field another.

// Lengths is that pass. It runs before generators are split, and so before the others.
type Lengths struct {
	PointerSize int64
	Targets     func(*ir.Query) []*ir.Func
	// Reinterpreted gives what Config has under that name. Few programs need it.
	Reinterpreted func() map[types.Type]bool

	cutters map[*ir.Func]bool // that make a cut, or call one that does
}

// Run rewrites the functions of a whole program.
func (l *Lengths) Run(funcs []*ir.Func) {
	for _, f := range funcs {
		if f.Library || !slices.ContainsFunc(f.Blocks, measures) {
			continue
		}
		frame := newFrame(f)
		calls := repeatedMeasures(f, frame)
		if len(calls) == 0 {
			continue
		}
		if l.cutters == nil {
			l.findCutters(funcs)
		}
		l.remember(f, frame, calls)
	}
}

func isMeasure(in *ir.Instr) bool { return in.Op == ir.OpCall && hasRole(in.Args[0], ir.RoleMeasure) }

func measures(b *ir.Block) bool { return slices.ContainsFunc(b.Instrs, isMeasure) }

// maxRemembered is the most lengths in one function. Each is forgotten at each cut.
const maxRemembered = 8

// repeatedMeasures returns the calls that may run again, by the variable or the name of the field that they measure.
func repeatedMeasures(f *ir.Func, frame *frame) (calls [][]*ir.Instr) {
	var sources []any
	inCycle := f.InCycles()
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if !inCycle[b.Index] || !isMeasure(in) {
				continue
			}
			source := sourceOf(in.Args[1], frame)
			if i := slices.Index(sources, source); i >= 0 {
				calls[i] = append(calls[i], in)
			} else if source != nil && len(sources) < maxRemembered {
				sources, calls = append(sources, source), append(calls, []*ir.Instr{in})
			}
		}
	}
	return calls
}

// sourceOf returns the private slot or the name of the user's field that a text is read from, or nil.
func sourceOf(text ir.Value, frame *frame) any {
	load, _ := text.(*ir.Instr)
	if load == nil || load.Op != ir.OpLoad || load.Volatile {
		return nil
	}
	slot, _ := load.Args[0].(*ir.Slot)
	switch {
	case isUsersText(load):
		return ir.FieldOf(load).Field.Name
	case slot == nil || !frame.isPrivate(slot):
		return nil
	case slot.Name == "" && len(frame.stores[slot]) == 1 && assigns(frame.stores[slot][0], load): // it only holds an operand
		return sourceOf(frame.stores[slot][0].Args[1], frame)
	}
	return slot
}

// isUsersText reports whether a load or a store is of a str in a record of the user's.
func isUsersText(access *ir.Instr) bool {
	r := ir.FieldOf(access).Record
	return access.Type == types.Str && r != nil && !r.Library
}

func (l *Lengths) remember(f *ir.Func, frame *frame, calls [][]*ir.Instr) {
	word := types.IntOf(l.PointerSize, false)
	var all []*ir.Slot
	byVariable := map[any]*ir.Slot{}
	for _, group := range calls {
		last := f.NewSlot(2*l.PointerSize, l.PointerSize)
		last.Type = types.Array{Elem: word, Len: 2}
		all, byVariable[sourceOf(group[0].Args[1], frame)] = append(all, last), last
		for _, call := range group {
			call.Args[2] = last
		}
	}
	e := emitter{f: f}
	forget := func(slots ...*ir.Slot) {
		for _, last := range slots {
			e.emit(ir.OpStore, ir.Void, last, ir.Const{Of: ir.ClassOf(word)}).Align = uint8(l.PointerSize)
		}
	}
	for _, b := range f.Blocks {
		old := b.Instrs
		b.Instrs, e.block = nil, b
		if b == f.Blocks[0] {
			forget(all...)
		}
		for _, in := range old {
			e.pos = in.Pos
			if last := byVariable[firstArg(in)]; last != nil && isWrite(in) {
				forget(last)
			} else if l.mayLeadToCut(f, frame, in) {
				forget(all...)
			}
			b.Instrs = append(b.Instrs, in)
		}
	}
}

func (l *Lengths) mayLeadToCut(f *ir.Func, frame *frame, in *ir.Instr) bool {
	callee := in.Callee()
	letsOthersRun := in.Op == ir.OpYield || in.Op == ir.OpPause || callee != nil && callee.Async
	if letsOthersRun {
		return len(l.cutters) > 0
	}
	return l.isCut(f, frame, in) || slices.ContainsFunc(l.callees(in), func(callee *ir.Func) bool { return l.cutters[callee] })
}

// callees includes the functions that an instruction only names, since it may pass them on to be called.
func (l *Lengths) callees(in *ir.Instr) (list []*ir.Func) {
	if in.Op == ir.OpDispatch {
		list = slices.Clone(l.Targets(in.Aux.(*ir.Query)))
	}
	for _, arg := range in.Args {
		if f, ok := arg.(*ir.Func); ok {
			list = append(list, f)
		}
	}
	return list
}

func (l *Lengths) findCutters(funcs []*ir.Func) {
	l.cutters = map[*ir.Func]bool{}
	callers := map[*ir.Func][]*ir.Func{}
	var work, indirect []*ir.Func
	for _, f := range funcs {
		frame := newFrame(f)
		for in := range f.Instrs {
			if l.isCut(f, frame, in) {
				work = append(work, f)
			}
			if isIndirect(in) {
				indirect = append(indirect, f)
			}
			for _, callee := range l.callees(in) {
				callers[callee] = append(callers[callee], f)
			}
		}
	}
	if len(work) > 0 {
		work = append(work, indirect...)
	}
	for ; len(work) > 0; work = work[1:] {
		if f := work[0]; !l.cutters[f] {
			l.cutters[f] = true
			work = append(work, callers[f]...)
		}
	}
}

// isIndirect reports whether an instruction runs code that it does not name.
func isIndirect(in *ir.Instr) bool {
	return in.Op == ir.OpAdvance || in.Op == ir.OpCall && in.Callee() == nil
}

// isCut takes the library to write only into texts of its own, and into the bytes that it is given.
func (l *Lengths) isCut(f *ir.Func, frame *frame, in *ir.Instr) bool {
	callee := in.Callee()
	isCall := callee != nil
	switch {
	case in.Op == ir.OpStore && isUsersText(in), isCall && callee.Role == ir.RoleCut:
		return true
	case f.Library:
		return false
	case isCall && callee.Linkage == ir.Extern:
		return !callee.Result.IsFloat() || slices.ContainsFunc(in.Args[1:], isPointer)
	case isCall:
		return callee.Library && callee.Role != ir.RoleMemory && slices.ContainsFunc(callee.Params, l.leadsToText)
	case in.Op == ir.OpCall:
		return true
	case isWrite(in):
		base, _ := ir.Base(in.Args[0])
		return !frame.isPrivate(base) && l.mayWriteText(in, base)
	}
	return in.Op == ir.OpAsm || in.Op == ir.OpAtomic
}

// viewsBytes reports whether some str may view other storage than a literal's, a String's or C's.
func (l *Lengths) viewsBytes() bool {
	reinterpreted := l.Reinterpreted()
	return reinterpreted == nil || reinterpreted[types.Char] || reinterpreted[types.Str]
}

func (l *Lengths) mayWriteText(store *ir.Instr, base ir.Value) bool {
	if l.viewsBytes() {
		reinterpreted := l.Reinterpreted()
		return store.Type == nil || reinterpreted == nil || reinterpreted[store.Type] || holdsBytes(store.Type)
	}
	call, _ := base.(*ir.Instr)
	isElement := call != nil && listOf(call, ir.RoleElement) != nil
	return store.Type == types.Char && !isElement && !isSlot(base) && ir.FieldOf(store).Record == nil
}

// leadsToText reports whether a function of the library may write into a text through a parameter.
func (l *Lengths) leadsToText(p *ir.Param) bool {
	switch t := p.Type.(type) {
	case types.Pointer:
		return !t.Const && (t.Elem == types.Char || l.viewsBytes() && holdsBytes(t.Elem))
	case types.Slice:
		return !t.Const && (t.Elem == types.Char || l.viewsBytes() && holdsBytes(t.Elem))
	}
	return types.IsAggregate(p.Type) && l.viewsBytes() && holdsBytes(p.Type)
}

// holdsBytes reports whether a value may be, or own, the storage of a str that is no String's.
func holdsBytes(t types.Type) bool {
	if r, isRecord := t.(*types.Record); isRecord && r.Library {
		return slices.ContainsFunc(r.Args, holdsBytes)
	}
	return t == types.Char || t == types.Uint8 || t == types.Int8 || slices.ContainsFunc(types.Parts(t), holdsBytes)
}
