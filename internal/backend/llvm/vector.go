package llvm

import "github.com/viper/viper/internal/ir"

// vectorPrinter prints one OpVector. Its values are spelled with their types.
type vectorPrinter struct {
	*function
	ir.Vector
}

func (w *function) vector(i *ir.Instr) {
	v := vectorPrinter{w, i.Aux.(ir.Vector)}
	var result string
	switch v.Kind {
	case ir.Signs:
		v.signs(i)
		return
	case ir.Splat:
		first := v.make(v.To, "insertelement ", v.row(v.To), " poison, ", w.typed(i.Args[1]), ", i32 0")
		result = v.make(v.To, "shufflevector ", first, ", ", v.row(v.To), " poison, ", v.row(ir.I32), " zeroinitializer")
	case ir.Lookup:
		result = v.lookup(v.load(v.Mask(), i.Args[1]), v.load(v.From, i.Args[2]))
	default:
		result = v.lanewise(i.Args[1:])
	}
	w.line("store ", result, ", ", w.typed(i.Args[0]), ", align 1")
}

// row spells the type of a vector.
func (v vectorPrinter) row(lane ir.Class) string {
	return "<" + itoa(v.Lanes) + " x " + classTypes[lane] + ">"
}

// suffix spells that type as an intrinsic's name does.
func (v vectorPrinter) suffix(lane ir.Class) string { return ".v" + itoa(v.Lanes) + lane.String() }

func (v vectorPrinter) make(lane ir.Class, parts ...string) string {
	return v.row(lane) + " " + v.assign(v.fresh(), parts...)
}

func (v vectorPrinter) load(lane ir.Class, address ir.Value) string {
	return v.make(lane, v.loading(lane, address))
}

func (v vectorPrinter) loading(lane ir.Class, address ir.Value) string {
	return "load " + v.row(lane) + ", " + v.typed(address) + ", align 1"
}

// negatives tests the sign of each lane, which is all that the processors look at in a mask.
func (v vectorPrinter) negatives(mask ir.Value) string {
	return v.make(ir.Bool, "icmp slt ", v.load(v.Mask(), mask), ", zeroinitializer")
}

func (v vectorPrinter) signs(i *ir.Instr) {
	bits := "i" + itoa(v.Lanes)
	packed := v.assign(v.fresh(), "bitcast ", v.negatives(i.Args[0]), " to ", bits)
	widen := "zext "
	if bits == "i64" {
		widen = "bitcast "
	}
	v.assign(v.value(i), widen, bits, " ", packed, " to i64")
}

// lookup goes lane by lane, which is the form that LLVM turns into one shuffle where the processor has it.
func (v vectorPrinter) lookup(indexes, table string) string {
	result, index := v.row(v.To)+" poison", classTypes[v.Mask()]+" "
	for lane := range v.Lanes {
		wanted := v.assign(v.fresh(), "extractelement ", indexes, ", i32 ", itoa(lane))
		found := v.assign(v.fresh(), "extractelement ", table, ", ", index, wanted)
		result = v.make(v.To, "insertelement ", result, ", ", classTypes[v.To], " ", found, ", i32 ", itoa(lane))
	}
	return result
}

func (v vectorPrinter) lanewise(operands []ir.Value) string {
	if v.Op == ir.OpSelect {
		return v.make(v.To, "select ", v.negatives(operands[0]), ", ", v.load(v.From, operands[1]), ", ", v.load(v.From, operands[2]))
	}
	x := v.load(v.From, operands[0])
	if len(operands) == 1 {
		return v.unary(x)
	}
	y := v.assign(v.fresh(), v.loading(v.From, operands[1]))
	name := integerOps[v.Op]
	if v.From.IsFloat() {
		name = floatOps[v.Op]
	}
	if v.Op.IsComparison() {
		return v.make(v.To, "sext ", v.make(ir.Bool, name, x, ", ", y), " to ", v.row(v.To))
	}
	return v.make(v.To, name, x, ", ", y)
}

func (v vectorPrinter) unary(x string) string {
	call := func(name string) string {
		return v.make(v.To, v.intrinsic(v.row(v.To), name+v.suffix(v.From), v.row(v.From)), x, ")")
	}
	switch {
	case v.Op == ir.OpNeg:
		return v.make(v.To, "fneg ", x)
	case v.Op == ir.OpSqrt:
		return call("sqrt")
	case v.Op == ir.OpFloatToInt:
		return call("fptosi.sat" + v.suffix(v.To))
	case v.Op == ir.OpFloatToUint:
		return call("fptoui.sat" + v.suffix(v.To))
	case v.Op == ir.OpFloatCast && v.From == ir.F64:
		return v.make(v.To, "fptrunc ", x, " to ", v.row(v.To))
	}
	return v.make(v.To, casts[v.Op], x, " to ", v.row(v.To))
}
