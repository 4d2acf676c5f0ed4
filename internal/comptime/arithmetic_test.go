package comptime

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
)

// apply runs one instruction on constants. A condition is also tried as a branch.
func apply(t *testing.T, m *Machine, op ir.Op, of ir.Class, args ...ir.Value) uint64 {
	t.Helper()
	b := irtest.New("f", of)
	b.Return(b.Do(op, of, args...))
	result := mustCall(t, m, b.Func)
	if of == ir.Bool {
		b = irtest.New("branch", ir.I32)
		b.If(b.Do(op, of, args...), func() { b.Return(i32(1)) })
		if b.Return(i32(0)); mustCall(t, m, b.Func) != result {
			t.Errorf("%v %v: the branch differs from the value", op, args)
		}
	}
	return result
}

func TestIntegersAgreeWithExactArithmetic(t *testing.T) {
	type operation func(z, x, y *big.Int) *big.Int
	compare := func(below int) operation {
		return func(z, x, y *big.Int) *big.Int { return z.SetUint64(truth(x.Cmp(y) < below)) }
	}
	shiftRight := func(z, x, y *big.Int) *big.Int { return z.Rsh(x, uint(y.Uint64())) }
	m := newMachine(Limits{})
	for _, c := range []struct {
		op     ir.Op
		signed bool
		exact  operation
	}{
		{ir.OpAdd, true, (*big.Int).Add}, {ir.OpSub, true, (*big.Int).Sub}, {ir.OpMul, true, (*big.Int).Mul},
		{ir.OpDiv, true, (*big.Int).Quo}, {ir.OpUDiv, false, (*big.Int).Quo},
		{ir.OpRem, true, (*big.Int).Rem}, {ir.OpURem, false, (*big.Int).Rem},
		{ir.OpAnd, false, (*big.Int).And}, {ir.OpOr, false, (*big.Int).Or}, {ir.OpXor, false, (*big.Int).Xor},
		{ir.OpShl, false, func(z, x, y *big.Int) *big.Int { return z.Lsh(x, uint(y.Uint64())) }},
		{ir.OpShr, true, shiftRight}, {ir.OpUShr, false, shiftRight},
		{ir.OpLt, true, compare(0)}, {ir.OpLe, true, compare(1)}, {ir.OpULt, false, compare(0)}, {ir.OpULe, false, compare(1)},
	} {
		for of := ir.I8; of <= ir.I64; of++ {
			mask := m.maskOf(of)
			number := func(v ir.Const) *big.Int {
				return choose(c.signed, big.NewInt(v.Signed()), new(big.Int).SetUint64(v.Bits))
			}
			edges := []uint64{0, 1, 7, mask >> 1, mask>>1 + 1, mask - 2, mask, 0x9E3779B97F4A7C15 & mask}
			for i := range len(edges) * len(edges) {
				x, y := ir.Const{Of: of, Bits: edges[i/len(edges)]}, ir.Const{Of: of, Bits: edges[i%len(edges)]}
				if c.op >= ir.OpShl && c.op <= ir.OpUShr {
					y.Bits %= 8 * m.sizeOf(of)
				} else if c.op >= ir.OpDiv && c.op <= ir.OpURem && y.Bits == 0 {
					continue
				}
				want := c.exact(new(big.Int), number(x), number(y))
				want.And(want, new(big.Int).SetUint64(mask))
				if got := apply(t, m, c.op, choose(c.op >= ir.OpEq, ir.Bool, of), x, y); got != want.Uint64() {
					t.Errorf("%v %v %v = %d, want %d", c.op, x, y, got, want)
				}
			}
		}
	}
}

func TestFloatsAndConversions(t *testing.T) {
	f64, m := irtest.F64, newMachine(Limits{})
	f32 := func(x float32) ir.Const { return ir.Const{Of: ir.F32, Bits: uint64(math.Float32bits(x))} }
	i8 := func(n int) ir.Const { return ir.Const{Of: ir.I8, Bits: uint64(uint8(n))} }
	no, yes, nan := ir.Const{Of: ir.Bool}, ir.Const{Of: ir.Bool, Bits: 1}, f64(math.NaN())
	for op, cases := range map[ir.Op][][]ir.Value{ // the result, and then the operands
		ir.OpAdd:         {{f64(0.30000000000000004), f64(0.1), f64(0.2)}, {f32(1 << 24), f32(1 << 24), f32(1)}},
		ir.OpSub:         {{f64(-1.5), f64(1), f64(2.5)}, {f32(-1.5), f32(1), f32(2.5)}},
		ir.OpMul:         {{f64(-5), f64(-2), f64(2.5)}, {f32(-5), f32(-2), f32(2.5)}},
		ir.OpDiv:         {{f64(math.Inf(-1)), f64(-1), f64(0)}, {f32(1.0 / 3), f32(1), f32(3)}},
		ir.OpNeg:         {{f64(math.Copysign(0, -1)), f64(0)}, {f32(2), f32(-2)}, {i8(-5), i8(5)}},
		ir.OpSqrt:        {{f64(math.Sqrt2), f64(2)}, {f32(math.Sqrt2), f32(2)}},
		ir.OpSwap:        {{i32(0x04030201), i32(0x01020304)}, {i8(7), i8(7)}},
		ir.OpEq:          {{no, nan, nan}, {yes, f64(0), f64(math.Copysign(0, -1))}, {yes, i8(1), i8(1)}},
		ir.OpNe:          {{yes, nan, nan}, {no, f32(1), f32(1)}, {yes, yes, no}},
		ir.OpLt:          {{no, nan, f64(1)}, {yes, f32(-2), f32(-1)}},
		ir.OpLe:          {{no, f64(1), nan}, {yes, f64(1), f64(1)}},
		ir.OpSelect:      {{f64(1), yes, f64(1), f64(2)}, {i8(2), no, i8(1), i8(2)}},
		ir.OpTrunc:       {{i8(0x34), i32(0x1234)}},
		ir.OpZeroExt:     {{i32(255), i8(-1)}, {i64(1), yes}},
		ir.OpSignExt:     {{i32(-1), i8(-1)}, {i64(5), i32(5)}},
		ir.OpIntToFloat:  {{f64(-1), i8(-1)}, {f32(1<<60 + 1<<37), i64(1<<60 + 1<<36 + 1)}},
		ir.OpUintToFloat: {{f64(255), i8(-1)}, {f32(1 << 64), i64(-1)}},
		ir.OpFloatToInt: {
			{i32(-2), f64(-2.9)}, {i8(127), f32(1e9)}, {i8(-128), f64(-1e9)}, {i32(0), nan},
			{i64(math.MaxInt64), f64(1 << 63)}, {i64(math.MinInt64), f64(math.Inf(-1))},
		},
		ir.OpFloatToUint: {{i8(0), f64(-3)}, {i8(255), f64(300)}, {i64(math.MinInt64), f64(1 << 63)}, {i64(-1), f64(1e30)}, {i64(0), nan}},
		ir.OpFloatCast:   {{f32(0.1), f64(0.1)}, {f64(0.10000000149011612), f32(0.1)}},
		ir.OpBitcast:     {{i32(0x3F800000), f32(1)}, {f64(2), i64(1 << 62)}},
	} {
		for _, c := range cases {
			if got := apply(t, m, op, c[0].Class(), c[1:]...); got != c[0].(ir.Const).Bits {
				t.Errorf("%v %v = %#x, want %v", op, c[1:], got, c[0])
			}
		}
	}

	b := irtest.New("f", ir.Bool)
	b.Return(b.Load(ir.Bool, b.Variable(i8(2))))
	if got := mustCall(t, m, b.Func); got != 1 {
		t.Errorf("the byte 2 loads as the bool %d", got)
	}
}

// Variables share registers with the values that are loaded from and stored to them. Random code
// must compute what it does when each variable is a Go variable.
func TestVariablesInRegisters(t *testing.T) {
	type known struct {
		ir.Value
		is int
	}
	for seed := range uint64(2000) {
		random, b := rand.New(rand.NewPCG(seed, 0)), irtest.New("f", ir.I32)
		values := []known{{i32(3), 3}}
		pick := func() known { return values[len(values)-1-random.IntN(min(len(values), 3))] }
		variables := []known{{b.Variable(i32(5)), 5}, {b.Variable(i32(7)), 7}}
		for range 30 {
			switch v, x, y := &variables[random.IntN(2)], pick(), pick(); random.IntN(10) {
			case 0, 1, 2:
				values = append(values, known{b.Load(ir.I32, v.Value), v.is})
			case 3, 4, 5:
				b.Store(v.Value, x.Value)
				v.is = x.is
			case 6:
				// A block that is placed early, and reached late.
				early, late := b.NewBlock(), b.NewBlock()
				b.Jump(late)
				b.Block = late
				values = append(values, known{b.Load(ir.I32, v.Value), v.is})
				b.Jump(early)
				b.Block = early
			default:
				values = append(values, known{b.Do(ir.OpAdd, ir.I32, x.Value, y.Value), x.is + y.is})
			}
		}
		last := pick()
		b.Return(b.Do(ir.OpAdd, ir.I32, last.Value, b.Do(ir.OpMul, ir.I32, b.Load(ir.I32, variables[0].Value), b.Load(ir.I32, variables[1].Value))))
		if got, want := mustCall(t, newMachine(Limits{}), b.Func), i32(last.is+variables[0].is*variables[1].is).Bits; got != want {
			t.Fatalf("seed %d: got %d, want %d", seed, got, want)
		}
	}
}
