package comptime

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// expander rewrites one OpVector as instructions on scalars, lane by lane.
type expander struct {
	ir.Vector
	f      *ir.Func
	in     *ir.Instr
	word   ir.Class
	instrs []*ir.Instr
}

func (m *Machine) expandVectors(f *ir.Func) {
	isVector := func(in *ir.Instr) bool { return in.Op == ir.OpVector }
	for _, b := range f.Blocks {
		if !slices.ContainsFunc(b.Instrs, isVector) {
			continue
		}
		e := expander{f: f, word: ir.IntClass(int64(m.sizeOf(ir.Ptr)))}
		for _, in := range b.Instrs {
			if isVector(in) {
				e.expand(in)
			} else {
				e.instrs = append(e.instrs, in)
			}
		}
		b.Instrs = e.instrs
	}
}

func (e *expander) expand(in *ir.Instr) {
	e.in, e.Vector = in, in.Aux.(ir.Vector)
	if e.Kind == ir.Signs {
		e.signs()
		return
	}
	for lane := range e.Lanes {
		e.emit(ir.OpStore, ir.Void, e.address(0, e.To, e.number(lane)), e.result(e.number(lane)))
	}
}

func (e *expander) signs() {
	none := ir.Const{Of: ir.I64}
	bits := ir.Value(none)
	for lane := range e.Lanes {
		bit := e.emit(ir.OpSelect, ir.I64, e.isNegative(0, e.number(lane)), ir.Const{Of: ir.I64, Bits: 1 << lane}, none)
		bits = e.emit(ir.OpOr, ir.I64, bits, bit)
	}
	// The instruction stays, since others use its value.
	e.in.Op, e.in.Aux, e.in.Args = ir.OpOr, nil, []ir.Value{bits, none}
	e.instrs = append(e.instrs, e.in)
}

func (e *expander) result(lane ir.Value) ir.Value {
	switch {
	case e.Kind == ir.Splat:
		return e.in.Args[1]
	case e.Kind == ir.Lookup:
		lowByte := e.emit(ir.OpLoad, ir.I8, e.address(1, e.Mask(), lane))
		return e.load(2, e.From, e.emit(ir.OpZeroExt, e.word, lowByte))
	case e.Op == ir.OpSelect:
		return e.emit(ir.OpSelect, e.To, e.isNegative(1, lane), e.load(2, e.From, lane), e.load(3, e.From, lane))
	case e.Op.IsComparison():
		holds := e.emit(e.Op, ir.Bool, e.load(1, e.From, lane), e.load(2, e.From, lane))
		return e.emit(ir.OpNeg, e.To, e.emit(ir.OpZeroExt, e.To, holds))
	case len(e.in.Args) == 2:
		return e.emit(e.Op, e.To, e.load(1, e.From, lane))
	}
	return e.emit(e.Op, e.To, e.load(1, e.From, lane), e.load(2, e.From, lane))
}

func (e *expander) isNegative(arg int, lane ir.Value) ir.Value {
	return e.emit(ir.OpLt, ir.Bool, e.load(arg, e.Mask(), lane), ir.Const{Of: e.Mask()})
}

func (e *expander) load(arg int, of ir.Class, lane ir.Value) ir.Value {
	return e.emit(ir.OpLoad, of, e.address(arg, of, lane))
}

func (e *expander) address(arg int, of ir.Class, lane ir.Value) ir.Value {
	return e.emit(ir.OpOffset, ir.Ptr, e.in.Args[arg], e.emit(ir.OpMul, e.word, lane, e.number(of.Size(0))))
}

func (e *expander) number(n int64) ir.Value { return ir.Const{Of: e.word, Bits: uint64(n)} }

func (e *expander) emit(op ir.Op, of ir.Class, args ...ir.Value) ir.Value {
	in := e.f.NewInstr(op, of, e.in.Pos, args...)
	e.instrs = append(e.instrs, in)
	return in
}
