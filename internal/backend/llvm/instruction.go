package llvm

import (
	"strings"

	"github.com/viper/viper/internal/ir"
)

var integerOps = [...]string{
	ir.OpAdd: "add ", ir.OpSub: "sub ", ir.OpMul: "mul ", ir.OpDiv: "sdiv ", ir.OpUDiv: "udiv ", ir.OpRem: "srem ", ir.OpURem: "urem ",
	ir.OpAnd: "and ", ir.OpOr: "or ", ir.OpXor: "xor ", ir.OpShl: "shl ", ir.OpShr: "ashr ", ir.OpUShr: "lshr ",
	ir.OpEq: "icmp eq ", ir.OpNe: "icmp ne ", ir.OpLt: "icmp slt ", ir.OpLe: "icmp sle ", ir.OpULt: "icmp ult ", ir.OpULe: "icmp ule ",
}

var floatOps = [...]string{
	ir.OpAdd: "fadd ", ir.OpSub: "fsub ", ir.OpMul: "fmul ", ir.OpDiv: "fdiv ",
	ir.OpEq: "fcmp oeq ", ir.OpNe: "fcmp une ", ir.OpLt: "fcmp olt ", ir.OpLe: "fcmp ole ",
}

var casts = [...]string{
	ir.OpTrunc: "trunc ", ir.OpZeroExt: "zext ", ir.OpSignExt: "sext ", ir.OpIntToFloat: "sitofp ", ir.OpUintToFloat: "uitofp ",
	ir.OpFloatCast: "fpext ", ir.OpBitcast: "bitcast ",
}

func (w *function) instruction(i *ir.Instr) {
	if i.Type != nil {
		w.records.mention(i.Type)
	}
	switch {
	case i.Op.IsTerminator():
		w.terminator(i)
	case i.Op == ir.OpCall:
		w.call(i)
	case i.Op == ir.OpAsm:
		w.assembly(i)
	case i.Op == ir.OpAtomic:
		w.atomic(i)
	case i.Op == ir.OpVector:
		w.vector(i)
	case i.Op == ir.OpAlloca:
		w.assign(w.value(i), "alloca i8, ", w.typed(i.Args[0]), ", align 16")
	case i.Op >= ir.OpLoad:
		w.memory(i)
	case i.Op == ir.OpSelect:
		w.assign(w.value(i), "select ", w.typed(i.Args[0]), ", ", w.typed(i.Args[1]), ", ", w.typed(i.Args[2]))
	case len(i.Args) == 1:
		w.unary(i)
	case i.Args[0].Class().IsFloat():
		w.assign(w.value(i), floatOps[i.Op], w.typed(i.Args[0]), ", ", w.value(i.Args[1]))
	default:
		w.assign(w.value(i), integerOps[i.Op], w.typed(i.Args[0]), ", ", w.value(i.Args[1]))
	}
}

func (w *function) unary(i *ir.Instr) {
	name, x, from, to := w.value(i), w.typed(i.Args[0]), i.Args[0].Class(), classTypes[i.Of]
	call := func(intrinsic string) {
		w.assign(name, w.intrinsic(to, intrinsic+"."+from.String(), classTypes[from]), x, ")")
	}
	switch {
	case i.Op == ir.OpNeg && from.IsFloat():
		w.assign(name, "fneg ", x)
	case i.Op == ir.OpNeg:
		w.assign(name, "sub ", to, " 0, ", w.value(i.Args[0]))
	case i.Op == ir.OpSwap && from == ir.I8:
		w.assign(name, "or ", x, ", 0")
	case i.Op == ir.OpSwap:
		call("bswap")
	case i.Op == ir.OpSqrt:
		call("sqrt")
	case i.Op == ir.OpFloatToInt:
		call("fptosi.sat." + to)
	case i.Op == ir.OpFloatToUint:
		call("fptoui.sat." + to)
	case i.Op == ir.OpFloatCast && from == ir.F64:
		w.assign(name, "fptrunc ", x, " to ", to)
	case from == ir.Ptr:
		w.assign(name, "ptrtoint ", x, " to ", to)
	case i.Of == ir.Ptr:
		w.assign(name, "inttoptr ", x, " to ", to)
	default:
		w.assign(name, casts[i.Op], x, " to ", to)
	}
}

func (w *function) terminator(i *ir.Instr) {
	switch i.Op {
	case ir.OpJump:
		w.line("br ", label(i.Targets[0]))
	case ir.OpBranch:
		var weights string
		if _, likely := i.Aux.(ir.Likely); likely && w.Optimize {
			weights = ", !prof " + w.meta.share(`!{!"branch_weights", i32 2000, i32 1}`)
		}
		w.line("br ", w.typed(i.Args[0]), ", ", label(i.Targets[0]), ", ", label(i.Targets[1]), weights)
	case ir.OpSwitch:
		var cases strings.Builder
		for k, bits := range i.Aux.([]uint64) {
			cases.WriteString("\n    " + w.typed(ir.Const{Of: i.Args[0].Class(), Bits: bits}) + ", " + label(i.Targets[k+1]))
		}
		w.line("switch ", w.typed(i.Args[0]), ", ", label(i.Targets[0]), " [", cases.String(), "\n  ]")
	case ir.OpReturn:
		w.leave(i)
	default:
		w.line("unreachable")
	}
}
