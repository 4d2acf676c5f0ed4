package c

import (
	"math"
	"strconv"

	"github.com/viper/viper/internal/ir"
)

// value spells an operand. Like every expression here, it binds as tightly as a cast and lies in its class's range.
func (w *function) value(v ir.Value) string {
	switch v := v.(type) {
	case *ir.Instr:
		if w.folded[v.ID] {
			return w.expression(v)
		}
		return valueName(v)
	case ir.Const:
		return constant(v)
	case *ir.Param:
		return w.params[v.Index]
	case *ir.Slot:
		return "(ptr)" + w.slots[v.Index]
	}
	return "(ptr)&" + w.homes[v]
}

func constant(c ir.Const) string {
	digits := strconv.FormatUint(c.Bits, 10)
	switch c.Of {
	case ir.I32:
		return digits + "u"
	case ir.I64:
		return digits + "ull"
	case ir.Ptr:
		return "(ptr)(word)" + digits + "u"
	case ir.F32:
		if x := float64(math.Float32frombits(uint32(c.Bits))); finite(x) {
			return "(" + strconv.FormatFloat(x, 'x', -1, 32) + "f)"
		}
		return "BITCAST(u32, f32, " + digits + "u)"
	case ir.F64:
		if x := math.Float64frombits(c.Bits); finite(x) {
			return "(" + strconv.FormatFloat(x, 'x', -1, 64) + ")"
		}
		return "BITCAST(u64, f64, " + digits + "u)"
	}
	return digits
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func memoryType(c ir.Class) string { return classTypes[max(c, ir.I8)] }

// place spells the object that a load or a store reaches.
func (w *function) place(i *ir.Instr, c ir.Class) string {
	if s, ok := i.Args[0].(*ir.Slot); ok && w.scalars[s.Index] != ir.Void {
		return w.slots[s.Index]
	}
	kind := "any_"
	if int64(i.Align) < c.Size(w.program.Target.PointerSize) {
		kind = "loose_"
	}
	if i.Volatile {
		kind = "volatile " + kind
	}
	return "*(" + kind + memoryType(c) + " *)" + w.value(i.Args[0])
}

var operators = [...]string{
	ir.OpAdd: " + ", ir.OpSub: " - ", ir.OpMul: " * ", ir.OpDiv: " / ", ir.OpUDiv: " / ", ir.OpRem: " % ", ir.OpURem: " % ",
	ir.OpAnd: " & ", ir.OpOr: " | ", ir.OpXor: " ^ ", ir.OpShl: " << ", ir.OpShr: " >> ", ir.OpUShr: " >> ",
	ir.OpEq: " == ", ir.OpNe: " != ", ir.OpLt: " < ", ir.OpLe: " <= ", ir.OpULt: " < ", ir.OpULe: " <= ",
}

func (w *function) expression(i *ir.Instr) string {
	cast := "(" + classTypes[i.Of] + ")"
	switch i.Op {
	case ir.OpLoad:
		if i.Of == ir.Bool {
			return cast + w.place(i, i.Of)
		}
		return w.place(i, i.Of)
	case ir.OpOffset:
		return w.offset(i.Args[0], i.Args[1])
	case ir.OpSelect:
		return cast + "(" + w.value(i.Args[0]) + " ? " + w.value(i.Args[1]) + " : " + w.value(i.Args[2]) + ")"
	}
	if len(i.Args) == 2 {
		return w.binary(i, cast)
	}
	return unary(i.Op, i.Args[0].Class(), i.Of, w.value(i.Args[0]), cast)
}

// offset uses pointer arithmetic only where it is sure to stay inside an object.
func (w *function) offset(base, by ir.Value) string {
	var size int64
	switch base := base.(type) {
	case *ir.Slot:
		size = base.Size
	case *ir.Global:
		if base.Linkage != ir.Extern {
			size = base.Size
		}
	}
	if c, ok := by.(ir.Const); ok && c.Bits < uint64(size) {
		return "(ptr)((u8 *)" + w.value(base) + " + " + strconv.FormatUint(c.Bits, 10) + ")"
	}
	return "(ptr)((word)" + w.value(base) + " + (word)" + w.value(by) + ")"
}

func (w *function) binary(i *ir.Instr, cast string) string {
	class, x, y := i.Args[0].Class(), w.value(i.Args[0]), w.value(i.Args[1])
	var view string // how the operands are read
	switch {
	case class == ir.Ptr:
		view = "(word)"
	case class.IsFloat():
	case i.Op == ir.OpDiv || i.Op == ir.OpRem || i.Op == ir.OpShr || i.Op == ir.OpLt || i.Op == ir.OpLe:
		view = "(" + signedTypes[class] + ")"
	case class < ir.I32: // C would promote to int, which can overflow
		view = "(u32)"
	}
	if i.Op == ir.OpShl || i.Op == ir.OpShr || i.Op == ir.OpUShr {
		// The mask is free on most machines, and defines a shift whose result a select then discards.
		return cast + "(" + view + x + operators[i.Op] + "(" + y + " & " + itoa(8*class.Size(0)-1) + "))"
	}
	return cast + "(" + view + x + operators[i.Op] + view + y + ")"
}

func unary(op ir.Op, from, to ir.Class, x, cast string) string {
	switch op {
	case ir.OpNeg:
		return cast + "-" + cast + x
	case ir.OpSwap:
		if to == ir.I8 {
			return x
		}
		return cast + "__builtin_bswap" + itoa(8*to.Size(0)) + "(" + x + ")"
	case ir.OpSqrt:
		if to == ir.F32 {
			return "__builtin_sqrtf(" + x + ")"
		}
		return "__builtin_sqrt(" + x + ")"
	case ir.OpSignExt, ir.OpIntToFloat:
		return cast + "(" + signedTypes[from] + ")" + x
	case ir.OpFloatToInt:
		return cast + "saturate_" + classTypes[from] + "_" + signedTypes[to] + "(" + x + ")"
	case ir.OpFloatToUint:
		return "saturate_" + classTypes[from] + "_" + classTypes[to] + "(" + x + ")"
	case ir.OpBitcast:
		if from == ir.Ptr || to == ir.Ptr {
			return cast + "(word)" + x
		}
		return "BITCAST(" + classTypes[from] + ", " + classTypes[to] + ", " + x + ")"
	}
	return cast + x
}
