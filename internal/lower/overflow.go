package lower

import (
	"github.com/viper/viper/internal/ir"
)

// This file tests for signed overflow, with the instructions that every target has.

// fits returns whether the wrapped result of a signed +, - or * is the true one.
func (b *builder) fits(op string, x, y, result ir.Value) ir.Value {
	var wrong ir.Value // has the sign bit after an overflow
	switch op {
	case "+": // the result has the other sign than both operands
		wrong = b.op(ir.OpAnd, b.op(ir.OpXor, x, result), b.op(ir.OpXor, y, result))
	case "-": // the operands differ in sign, and the result has that of the second
		wrong = b.op(ir.OpAnd, b.op(ir.OpXor, x, y), b.op(ir.OpXor, x, result))
	default: // the upper half of the product must only repeat the sign of the lower
		return b.test(ir.OpEq, b.upperProduct(x, y), b.signs(result))
	}
	return b.test(ir.OpLe, integer(x.Class(), 0), wrong)
}

// signs returns -1 for a negative number, and otherwise 0.
func (b *builder) signs(x ir.Value) ir.Value {
	return b.op(ir.OpShr, x, integer(x.Class(), int64(bitsOf(x.Class())-1)))
}

// upperProduct returns the upper half of the signed product of two 32-bit or two 64-bit numbers.
func (b *builder) upperProduct(x, y ir.Value) ir.Value {
	half := integer(ir.I64, 32)
	if x.Class() == ir.I32 {
		product := b.op(ir.OpMul, b.resize(x, ir.I64, true), b.resize(y, ir.I64, true))
		return b.resize(b.op(ir.OpShr, product, half), ir.I32, true)
	}
	// Long multiplication of two digits by two, of which the upper ones are signed.
	low := func(v ir.Value) ir.Value { return b.op(ir.OpAnd, v, integer(ir.I64, 1<<32-1)) }
	high := func(v ir.Value) ir.Value { return b.op(ir.OpShr, v, half) }
	carry := b.op(ir.OpUShr, b.op(ir.OpMul, low(x), low(y)), half)
	first := b.op(ir.OpAdd, b.op(ir.OpMul, high(x), low(y)), carry)
	second := b.op(ir.OpAdd, b.op(ir.OpMul, low(x), high(y)), low(first))
	top := b.op(ir.OpMul, high(x), high(y))
	return b.op(ir.OpAdd, top, b.op(ir.OpAdd, high(first), high(second)))
}
