package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file reports the uses of a variable after unsafe code has ended its object, which tracking cannot undo.

// checkDestroyed follows the variable that destroy() or C's free was called on.
func (f *function) checkDestroyed() {
	if !f.isUsers() {
		return
	}
	f.graph.each(func(in *ir.Instr) {
		pointer, how := endedBy(in)
		if pointer == nil {
			return
		}
		if how == afterFree {
			f.checkFreed(pointer, in)
		}
		storage := f.variableBehind(pointer)
		if use := f.findUse(storage, in); use != nil {
			f.reportLateUse(nameOf(storage), how, in.Pos, use, true)
		}
	})
}

// checkFreed reports the freeing of an object that its function will free again.
func (f *function) checkFreed(pointer ir.Value, in *ir.Instr) {
	targets := f.refsOf(pointer)
	isScoped := func(r ref) bool { return isWholeScoped(r) && !r.has(doubtful|guessed) }
	if i := slices.IndexFunc(targets, isScoped); i >= 0 {
		isSure := !slices.ContainsFunc(targets, func(r ref) bool { return !isScoped(r) })
		f.complain(isSure, in.Pos, "this %s an slife object, which its function frees when it returns", verb(isSure, "free")).
			Note(targets[i].root.object.Span, "it is made here").
			Hint("leave the freeing to the function, or make the object with a plain new")
	}
}

// isDeclaredFree reports whether an instruction follows the call of a function that says it frees its argument.
func isDeclaredFree(in *ir.Instr) bool { return in.Op == ir.OpRelease && in.Aux == ir.Expired }

// endedBy returns the pointer whose target an instruction ends for good, or nil.
func endedBy(in *ir.Instr) (ir.Value, lateness) {
	if isDeclaredFree(in) {
		return in.Args[0], afterFree
	}
	if in.Op == ir.OpRelease {
		return in.Args[0], afterDestroy
	}
	if in.Op == ir.OpCall && len(in.Args) == 2 {
		if callee, ok := in.Args[0].(*ir.Func); ok && callee.Linkage == ir.Extern && callee.Name == "free" {
			return in.Args[1], afterFree
		}
	}
	return nil, lateness{}
}

// variableBehind returns the storage of the user's variable that holds exactly some pointer, or nil.
func (f *function) variableBehind(pointer ir.Value) ir.Value {
	address := loadedFrom(pointer)
	if data, ok := address.(*ir.Instr); ok && data.Op == ir.OpOffset && data.Aux == nil {
		storage := f.copiedFrom(data.Args[0])
		if _, isInterface := storedType(storage).(*types.Interface); isInterface {
			return storage
		}
		return nil
	}
	if hidden := f.variables[address]; hidden != nil && nameOf(address) == "" && len(hidden.stores) == 1 {
		return f.variableBehind(hidden.stores[0].Args[1])
	}
	if nameOf(address) == "" || isElement(address) {
		return nil
	}
	return address
}

// copiedFrom returns the user's variable that a slot of the checker's is a copy of, or nil.
func (f *function) copiedFrom(slot ir.Value) ir.Value {
	if nameOf(slot) != "" {
		return slot
	}
	for _, in := range f.overwrites[f.roots[slot]] {
		if in.Op == ir.OpCopy && nameOf(in.Args[1]) != "" {
			return in.Args[1]
		}
	}
	return nil
}

// findUse returns an instruction that uses a variable's pointer after another, with no assignment in between.
func (f *function) findUse(storage ir.Value, after *ir.Instr) *ir.Instr {
	if storage == nil {
		return nil
	}
	_, isGlobal := storage.(*ir.Global)
	r := route{nonNull: storage, stops: func(in *ir.Instr) bool {
		isAssignment := (in.Op == ir.OpStore || in.Op == ir.OpCopy || in.Op == ir.OpZero) && in.Args[0] == storage
		mayAssign := (isGlobal || f.variables[storage] == nil) && f.mayWrite(in, storage)
		return isAssignment || mayAssign
	}}
	use := f.search(after, r, func(in *ir.Instr) bool { return f.usesPointerOf(in, storage) })
	if use == nil {
		return nil
	}
	// If one test decides both whether the object ends and whether it is used, the two may exclude each other.
	r.avoided = slices.DeleteFunc(f.guards(after, use), func(v ir.Value) bool { return v == storage })
	return f.search(after, r, func(in *ir.Instr) bool { return f.usesPointerOf(in, storage) })
}

// mayWrite reports whether an instruction may assign a variable through its address.
func (f *function) mayWrite(in *ir.Instr, storage ir.Value) bool {
	p := f.refsOf(storage).only()
	isGiven := in.Op == ir.OpCall && slices.Contains(in.Args, storage)
	return isGiven || slices.ContainsFunc(f.effectsOf(in).events, func(e event) bool { return e.place == p })
}

// usesPointerOf reports whether an instruction does more with a variable's pointer than compare it.
func (f *function) usesPointerOf(in *ir.Instr, storage ir.Value) bool {
	if isDeclaredFree(in) {
		return false // the call before it is the use
	}
	operands := in.Args
	switch in.Op {
	case ir.OpStore:
		if result := f.resultVariable(); result == nil || in.Args[0] != result.storage {
			operands = in.Args[:1]
		}
	case ir.OpLoad, ir.OpCall, ir.OpDispatch, ir.OpCopy, ir.OpClone, ir.OpDrop, ir.OpRelease:
	default:
		return false
	}
	return slices.ContainsFunc(operands, func(operand ir.Value) bool {
		return operand.Class() == ir.Ptr && f.variableBehind(f.source(operand)) == storage
	})
}

// checkLateUse reports a name that is used after an event from which its object cannot be saved.
func (f *function) checkLateUse(h holder, r ref, e *event) {
	isOwnObject := e.root.origin == fromObject && e.place == e.root
	if h.variable == nil || h.name == "" || !f.isUsers() || e.change == destroyed && !isOwnObject {
		return
	}
	how := map[change]lateness{reset: afterReset, destroyed: afterDestroy, ended: afterOwner}[e.change]
	if use := f.findUse(h.variable.storage, e.in); use != nil {
		isSure := e.direct && !r.has(doubtful) && f.valueAfter(h.variable, e.in).only() != nil
		f.reportLateUse(h.name, how, e.pos, use, isSure || e.direct && e.change != destroyed && !r.has(doubtful))
	}
}
