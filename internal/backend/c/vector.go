package c

import (
	"cmp"

	"github.com/viper/viper/internal/ir"
)

// vectorPrinter prints one OpVector: with the vector types that gcc and clang share, or as a loop where those lack the operation.
type vectorPrinter struct {
	*function
	ir.Vector
	args []ir.Value
}

func (w *function) vector(i *ir.Instr) {
	v := vectorPrinter{w, i.Aux.(ir.Vector), i.Args}
	from, to, mask := classTypes[v.From], classTypes[v.To], signedTypes[v.Mask()]
	switch {
	case v.Kind == ir.Signs:
		w.line("  ", cmp.Or(w.assignment(i), "(void)"), "signs(", w.value(i.Args[0]), ", ", itoa(v.Lanes), ", ", itoa(v.From.Size(0)), ");")
	case v.Kind == ir.Splat:
		v.eachLane(w.value(i.Args[1]))
	case v.Kind == ir.Lookup:
		v.eachLane(v.lane(2, v.From, v.lane(1, v.Mask(), "k")))
	case v.Op == ir.OpSqrt || v.Op == ir.OpFloatToInt || v.Op == ir.OpFloatToUint:
		v.eachLane(unary(v.Op, v.From, v.To, v.lane(1, v.From, "k"), "("+to+")"))
	case v.Op == ir.OpSelect:
		v.whole(mask, "("+v.row(1, mask)+" & "+v.row(2, mask)+") | (~"+v.row(1, mask)+" & "+v.row(3, mask)+")")
	case v.Op == ir.OpNeg:
		v.whole(to, "-"+v.row(1, from))
	case len(i.Args) == 2:
		v.whole(to, "__builtin_convertvector("+v.row(1, v.operandType())+", "+v.rowType(to)+")")
	default:
		result := v.row(1, v.operandType()) + operators[v.Op] + v.row(2, v.operandType())
		v.whole(to, "("+v.rowType(to)+")("+result+")")
	}
}

// operandType returns the type as which the operation reads a lane.
func (v vectorPrinter) operandType() string {
	isSigned := v.Op == ir.OpShr || v.Op == ir.OpLt || v.Op == ir.OpLe || v.Op == ir.OpSignExt || v.Op == ir.OpIntToFloat
	if isSigned && v.From.IsInteger() {
		return signedTypes[v.From]
	}
	return classTypes[v.From]
}

func (v vectorPrinter) rowType(lane string) string { return "ROW(" + lane + ", " + itoa(v.Lanes) + ")" }

// row spells all the lanes of an argument.
func (v vectorPrinter) row(arg int, lane string) string {
	return "ROW_AT(" + lane + ", " + itoa(v.Lanes) + ", " + v.value(v.args[arg]) + ")"
}

// lane spells one lane of an argument.
func (v vectorPrinter) lane(arg int, of ir.Class, index string) string {
	return "((loose_" + classTypes[of] + " *)" + v.value(v.args[arg]) + ")[" + index + "]"
}

func (v vectorPrinter) whole(lane, result string) { v.line("  ", v.row(0, lane), " = ", result, ";") }

func (v vectorPrinter) eachLane(result string) {
	v.line("  for (int k = 0; k < ", itoa(v.Lanes), "; k++) ", v.lane(0, v.To, "k"), " = ", result, ";")
}
