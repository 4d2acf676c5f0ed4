package lifetime

import (
	"strings"

	"github.com/viper/viper/internal/ir"
)

// This file recognises the forms that lowering gives to the source.

// code is what one walk over a function shows.
type code struct {
	lentParams []bool     // by Param.Index: the function gets an aggregate itself, not a copy
	stored     []ir.Value // by Slot.Index: the value of a hidden variable that is assigned once
	copied     []ir.Value // by Slot.Index: the address that a hidden variable was last copied from
	replaces   bool       // it may overwrite an object, or resize a container
	end        *ir.Instr  // the return
}

func (a *analysis) survey() {
	slots := len(a.f.Slots)
	a.lentParams, a.stored, a.copied = make([]bool, len(a.f.Params)), make([]ir.Value, slots), make([]ir.Value, slots)
	for _, b := range a.order {
		for _, in := range b.Instrs {
			switch in.Op {
			case ir.OpStore:
				a.surveyStore(in)
			case ir.OpRelease:
				a.replaces = a.replaces || in.Aux == ir.Overwritten
			case ir.OpCall:
				a.replaces = a.replaces || resizes(calleeOf(in))
			case ir.OpReturn:
				a.end, a.resultCell = in, resultCellOf(in)
			}
		}
	}
}

func (a *analysis) surveyStore(in *ir.Instr) {
	slot, _ := in.Args[0].(*ir.Slot)
	if slot == nil || in.Type == nil {
		return
	}
	if p, ok := in.Args[1].(*ir.Param); ok && slot.Argument > 0 {
		a.lentParams[p.Index] = true
	}
	if a.stored[slot.Index] == nil && slot.Name == "" {
		a.stored[slot.Index] = in.Args[1]
	} else {
		a.stored[slot.Index] = slot
	}
}

// resultCellOf returns the slot that each return statement stores its value in.
func resultCellOf(in *ir.Instr) *ir.Slot {
	if len(in.Args) == 0 {
		return nil
	}
	value := in.Args[0]
	if moved, ok := value.(*ir.Instr); ok && moved.Op == ir.OpSelect {
		value = moved.Args[2]
	}
	slot, _ := loadedFrom(value).(*ir.Slot)
	return slot
}

// loadedFrom returns the address of a load, and nil for any other value.
func loadedFrom(v ir.Value) ir.Value {
	if in, ok := v.(*ir.Instr); ok && in.Op == ir.OpLoad {
		return in.Args[0]
	}
	return nil
}

func (a *analysis) noteCopy(to, from ir.Value) {
	if slot, ok := to.(*ir.Slot); ok && slot.Name == "" {
		a.copied[slot.Index] = from
	}
}

// origin looks through the hidden variables that only keep a value for later in its statement.
func (a *analysis) origin(v ir.Value) ir.Value {
	for range maxDepth {
		slot, _ := loadedFrom(v).(*ir.Slot)
		if slot == nil || a.stored[slot.Index] == nil || a.stored[slot.Index] == slot {
			break
		}
		v = a.stored[slot.Index]
	}
	return v
}

// variableOf returns the local or top-level variable that a pointer was read from, or nil. It may be an interface value.
func (a *analysis) variableOf(v ir.Value) (variable ir.Value, offset int64) {
	address := loadedFrom(a.origin(v))
	if data, ok := address.(*ir.Instr); ok && data.Op == ir.OpOffset {
		if k, ok := data.Args[1].(ir.Const); ok && k.Bits == dataOffset {
			address, offset = a.origin(data.Args[0]), dataOffset
		}
	}
	if slot, ok := address.(*ir.Slot); ok && a.copied[slot.Index] != nil {
		address = a.copied[slot.Index]
	}
	if t := typeOf(address); nameOf(address) == "" || !isDataPointer(t) && !isInterface(t) {
		return nil, 0
	} else if _, isGlobal := address.(*ir.Global); isGlobal && !a.isModule {
		return nil, 0
	}
	return address, offset
}

// nameOf returns the name that the source gives a slot or a global.
func nameOf(variable ir.Value) string {
	switch v := variable.(type) {
	case *ir.Slot:
		return v.Name
	case *ir.Global:
		if v.Pos != 0 {
			name, _, _ := strings.Cut(v.Name[strings.LastIndexByte(v.Name, '.')+1:], "#")
			return name
		}
	}
	return ""
}

func calleeOf(in *ir.Instr) *ir.Func {
	if in == nil || in.Op != ir.OpCall {
		return nil
	}
	f, _ := in.Args[0].(*ir.Func)
	return f
}

// methodName returns the name of a function without its class and its type arguments.
func methodName(f *ir.Func) string {
	depth, start, end := 0, 0, len(f.Display)
	for i := range len(f.Display) {
		switch c := f.Display[i]; {
		case c == '[' || c == '(':
			if depth++; depth == 1 {
				end = min(end, i)
			}
		case c == ']' || c == ')':
			depth--
		case c == '.' && depth == 0:
			start, end = i+1, len(f.Display)
		}
	}
	return f.Display[start:end]
}

// receiverOf returns the index of a method's self among its parameters, or -1.
func receiverOf(f *ir.Func) int {
	for i, p := range f.Params[:min(2, len(f.Params))] {
		if p.Role == ir.Receiver {
			return i
		}
	}
	return -1
}

// indexOf returns the operand that chooses an element: an offset's amount, or a method's first argument.
func indexOf(in *ir.Instr) ir.Value {
	if in != nil && in.Op == ir.OpOffset {
		if scaled, ok := in.Args[1].(*ir.Instr); ok && scaled.Op == ir.OpMul {
			return scaled.Args[0]
		}
		return in.Args[1]
	}
	if f := calleeOf(in); f != nil {
		if i := receiverOf(f) + 1; i > 0 && i < len(f.Params) && f.Params[i].Role == ir.Ordinary {
			return in.Args[1+i]
		}
	}
	return nil
}

// isIndexing reports whether a function is how a library container reaches or replaces one element.
func isIndexing(f *ir.Func) bool {
	if f == nil || !f.Library {
		return false
	}
	name := methodName(f)
	return name == "__at__" || name == "__setitem__" || name == "set"
}

func isFree(f *ir.Func) bool { return f.Linkage == ir.Extern && f.Name == "free" && len(f.Params) == 1 }

// isDiscarding reports whether a function is the one that destroys an exception after its handler.
func isDiscarding(f *ir.Func) bool { return f.Library && f.Name == "discard exception" }

// resizes reports whether a function may move or end what its container or its allocator holds.
func resizes(f *ir.Func) bool {
	return f != nil && (f.Resizes || f.Library && strings.HasSuffix(f.Display, ".reset"))
}

// isDropping reports whether a function is the glue that destroys a value.
func isDropping(f *ir.Func) bool {
	return f.Glue && (strings.HasPrefix(f.Display, "drop ") || strings.HasPrefix(f.Display, "abandon "))
}
