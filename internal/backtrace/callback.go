package backtrace

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// findCallbacks returns the functions that C may call, and that may then link a frame. One that cannot, such as the
// handler of a stack overflow, sees the list of the code that it has interrupted.
func findCallbacks(funcs []*ir.Func, start *ir.Func) map[*ir.Func]bool {
	callers := map[*ir.Func][]*ir.Func{}
	var work []*ir.Func
	for _, f := range funcs {
		mayLink := hasFrame(f)
		for in := range f.Instrs {
			if callee := in.Callee(); callee != nil {
				callers[callee] = append(callers[callee], f)
			} else if in.Op == ir.OpCall && in.Signature() == nil {
				mayLink = true // it calls through a table
			}
		}
		if mayLink {
			work = append(work, f)
		}
	}
	seen, callbacks := map[*ir.Func]bool{}, map[*ir.Func]bool{}
	for ; len(work) > 0; work = work[1:] {
		f := work[0]
		if seen[f] {
			continue
		}
		seen[f] = true
		if f.C != nil && f != start && hasPrologue(f) {
			callbacks[f] = true
		} else {
			work = append(work, callers[f]...)
		}
	}
	return callbacks
}

// leavesViper reports whether an instruction is a call that may reach a callback, or that a longjmp may come back to.
// The C functions that the library declares have no setjmp in them.
func (t *tracer) leavesViper(in *ir.Instr) bool {
	if in.Op != ir.OpCall || in.Signature() == nil {
		return false
	}
	callee := in.Callee()
	switch {
	case callee != nil && callee.ReturnsTwice():
		return true
	case len(t.callbacks) == 0:
		return false
	}
	return callee == nil || t.callbacks[callee] || callee.Linkage == ir.Extern && !callee.Library
}

func (t *tracer) everLeavesViper(f *ir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Instrs, t.leavesViper) })
}

// enterCallback starts a new list, unless Viper has made the call.
func (w *writer) enterCallback() {
	word := ir.IntClass(w.wordSize)
	calleeField, baseField, countField := w.field(w.stack, stackCallee), w.field(w.stack, stackBase), w.field(w.stack, stackCallbacks)
	innermost, count := w.load(ir.Ptr, w.stack), w.load(word, countField)
	isFromC := w.emit(ir.OpNe, ir.Bool, w.load(ir.Ptr, calleeField), w.f)
	isFirst := w.emit(ir.OpEq, ir.Bool, count, ir.Const{Of: word})
	w.store(baseField, w.emit(ir.OpSelect, ir.Ptr, isFirst, innermost, w.load(ir.Ptr, baseField)))
	w.store(countField, w.emit(ir.OpAdd, word, count, w.emit(ir.OpZeroExt, word, isFromC)))
	w.store(w.stack, w.emit(ir.OpSelect, ir.Ptr, isFromC, null, innermost))
	w.store(calleeField, null)
}

// callOut is what a function that calls C works out at its start.
type callOut struct {
	inside    *ir.Slot // the Stack as the function's own code has it
	innermost ir.Value
	base      ir.Value // the address of the Stack's base; within a callback, of a word that nothing reads
}

func (w *writer) prepareCallOut() {
	word := ir.IntClass(w.wordSize)
	w.inside, w.innermost = w.save(), w.load(ir.Ptr, w.stack)
	isOutermost := w.emit(ir.OpEq, ir.Bool, w.load(word, w.field(w.stack, stackCallbacks)), ir.Const{Of: word})
	w.base = w.emit(ir.OpSelect, ir.Ptr, isOutermost, w.field(w.stack, stackBase), w.f.NewSlot(w.wordSize, w.wordSize))
}

// callC sets the base at each call, and never restores it. C may switch stacks, as swapcontext does, and go on with a
// callback that began under a frame which has since returned.
func (w *writer) callC(call *ir.Instr) {
	w.store(w.base, w.innermost)
	w.store(w.field(w.stack, stackCallee), call.Args[0])
	w.code = append(w.code, call)
	w.restore(w.inside)
}
