package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

var plainOps = map[string]ir.Op{
	"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/": ir.OpDiv, "&": ir.OpAnd, "|": ir.OpOr, "^": ir.OpXor,
}

func (b *builder) unary(e *typed.Unary) ir.Value {
	x := b.value(e.X)
	switch e.Op {
	case "-":
		return b.emit(ir.OpNeg, x.Class(), x)
	case "~":
		return b.op(ir.OpXor, x, integer(x.Class(), -1))
	case "not":
		return b.op(ir.OpXor, x, yes)
	case "sqrt":
		return b.emit(ir.OpSqrt, x.Class(), x)
	}
	return x
}

func (b *builder) binary(e *typed.Binary) ir.Value {
	x, y := b.value(e.X), b.value(e.Y)
	b.at(e.Span)
	switch {
	case x.Class() == ir.Ptr:
		size := int64(1)
		if p, ok := e.T.(types.Pointer); ok {
			size = b.size(p.Elem)
		}
		return b.element(x, y, size)
	case e.Op == "<<" || e.Op == ">>":
		return b.shift(e, x, y)
	case (e.Op == "/" || e.Op == "%") && !types.IsFloat(e.T):
		return b.divide(e, x, y)
	}
	result := b.op(plainOps[e.Op], x, y)
	if e.Trapped {
		b.require(b.fits(e.Op, x, y, result), typed.Overflow)
	}
	return result
}

// divide panics on zero, and keeps MIN / -1 from the machine, which traps on it.
func (b *builder) divide(e *typed.Binary, x, y ir.Value) ir.Value {
	zero, minusOne := integer(x.Class(), 0), integer(x.Class(), -1)
	_, constant := y.(ir.Const)
	if y == zero {
		b.require(no, "integer division by zero")
		return zero
	} else if !constant {
		b.require(b.test(ir.OpNe, y, zero), "integer division by zero")
	}
	signed, unsigned := ir.OpDiv, ir.OpUDiv
	if e.Op == "%" {
		signed, unsigned = ir.OpRem, ir.OpURem
	}
	if !types.IsSigned(e.T) {
		return b.op(unsigned, x, y)
	}
	if constant && y != minusOne {
		return b.op(signed, x, y)
	}
	special := b.test(ir.OpEq, y, minusOne)
	result := b.op(signed, x, b.pick(special, integer(x.Class(), 1), y))
	if e.Op == "%" {
		return result
	}
	opposite := b.emit(ir.OpNeg, x.Class(), x)
	if e.Trapped {
		b.require(b.pick(special, b.fits("-", zero, x, opposite), yes), typed.Overflow)
	}
	return b.pick(special, opposite, result)
}

func (b *builder) shift(e *typed.Binary, x, count ir.Value) ir.Value {
	of, op := x.Class(), ir.OpShl
	if e.Op == ">>" && types.IsSigned(e.T) {
		op = ir.OpShr
	} else if e.Op == ">>" {
		op = ir.OpUShr
	}
	width := int64(bitsOf(of))
	if k, ok := count.(ir.Const); ok && k.Bits < uint64(width) {
		return b.op(op, x, integer(of, int64(k.Bits)))
	}
	if types.IsSigned(e.Y.Type()) {
		b.require(b.test(ir.OpLe, integer(count.Class(), 0), count), "negative shift count")
	}
	small := b.test(ir.OpULt, count, integer(count.Class(), width))
	count = b.resize(count, of, false)
	if op == ir.OpShr {
		return b.op(op, x, b.pick(small, count, integer(of, width-1)))
	}
	return b.pick(small, b.op(op, x, b.op(ir.OpAnd, count, integer(of, width-1))), integer(of, 0))
}

func (b *builder) compare(e *typed.Compare) ir.Value {
	x, y := b.value(e.X), b.value(e.Y)
	xt, yt := e.X.Type(), e.Y.Type()
	if e.Op[0] == '>' {
		x, y, xt, yt = y, x, yt, xt
	}
	if x.Class() == ir.Bool {
		x, y = b.resize(x, ir.I8, false), b.resize(y, ir.I8, false)
	}
	signed := types.IsFloat(xt) || types.IsSigned(xt) && types.IsSigned(yt)
	op := ir.OpULt
	switch strict := len(e.Op) == 1; {
	case e.Op == "==":
		op = ir.OpEq
	case e.Op == "!=":
		op = ir.OpNe
	case signed && strict:
		op = ir.OpLt
	case signed:
		op = ir.OpLe
	case !strict:
		op = ir.OpULe
	}
	result := b.test(op, x, y)
	if types.IsSigned(xt) == types.IsSigned(yt) {
		return result
	}
	// A negative number is less than, and differs from, every unsigned one.
	negative, decides := x, op != ir.OpEq
	if types.IsSigned(yt) {
		negative, decides = y, op == ir.OpNe
	}
	if zero := integer(negative.Class(), 0); decides {
		return b.op(ir.OpOr, b.test(ir.OpLt, negative, zero), result)
	}
	return b.op(ir.OpAnd, b.test(ir.OpLe, integer(negative.Class(), 0), negative), result)
}
