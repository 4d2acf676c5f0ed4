package backend_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strings"
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

var classes = []ir.Class{ir.Bool, ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64}

func toFloat(c ir.Const) float64 {
	if c.Of == ir.F32 {
		return float64(math.Float32frombits(uint32(c.Bits)))
	}
	return math.Float64frombits(c.Bits)
}

func floatBits(of ir.Class, x float64) uint64 {
	if of == ir.F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func edges(c ir.Class) (list []ir.Const) {
	all := mask(c.Size(0))
	values := []uint64{0, 1, 7, all, all >> 1, all>>1 + 1, 0x8123456789abcdef & all}
	if c == ir.Bool {
		values = values[:2]
	} else if c.IsFloat() {
		values = nil
		for _, x := range []float64{math.Copysign(0, -1), 0.1, -128.9, 300, 1 << 31, 1 << 63, -1e30, math.Inf(1), math.NaN()} {
			values = append(values, floatBits(c, x))
		}
	}
	for _, v := range values {
		list = append(list, ir.Const{Of: c, Bits: v})
	}
	return list
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func saturate(x float64, low, high *big.Int) uint64 {
	if math.IsNaN(x) {
		return 0
	}
	n, _ := big.NewFloat(max(min(x, 1e30), -1e30)).Int(nil)
	if n.Cmp(low) < 0 {
		n = low
	} else if n.Cmp(high) > 0 {
		n = high
	}
	if n.Sign() < 0 {
		return uint64(n.Int64())
	}
	return n.Uint64()
}

func floatResult(op ir.Op, to ir.Class, a, b ir.Const) uint64 {
	x, y, all := toFloat(a), toFloat(b), mask(to.Size(0))
	switch op {
	case ir.OpFloatToInt:
		return saturate(x, big.NewInt(-int64(all>>1)-1), big.NewInt(int64(all>>1)))
	case ir.OpFloatToUint:
		return saturate(x, new(big.Int), new(big.Int).SetUint64(all))
	case ir.OpBitcast:
		return a.Bits
	}
	if to == ir.Bool {
		return truth(map[ir.Op]bool{ir.OpEq: x == y, ir.OpNe: x != y, ir.OpLt: x < y, ir.OpLe: x <= y}[op])
	}
	return floatBits(to, map[ir.Op]float64{
		ir.OpAdd: x + y, ir.OpSub: x - y, ir.OpMul: x * y, ir.OpDiv: x / y, ir.OpNeg: -x, ir.OpSqrt: math.Sqrt(x), ir.OpFloatCast: x,
	}[op])
}

// result is what an operation gives, or false where lowering rules its operands out.
func result(op ir.Op, to ir.Class, a, b ir.Const) (uint64, bool) {
	x, y, sx, sy, width := a.Bits, b.Bits, a.Signed(), b.Signed(), uint64(8*a.Of.Size(0))
	switch {
	case a.Of.IsFloat():
		return floatResult(op, to, a, b), true
	case op == ir.OpIntToFloat && to == ir.F32:
		return uint64(math.Float32bits(float32(sx))), true
	case op == ir.OpUintToFloat && to == ir.F32:
		return uint64(math.Float32bits(float32(x))), true
	case op == ir.OpDiv || op == ir.OpRem || op == ir.OpUDiv || op == ir.OpURem:
		if y == 0 || sy == -1 && x == 1<<(width-1) {
			return 0, false
		}
		return map[ir.Op]uint64{ir.OpDiv: uint64(sx / sy), ir.OpRem: uint64(sx % sy), ir.OpUDiv: x / y, ir.OpURem: x % y}[op], true
	case op == ir.OpShl || op == ir.OpShr || op == ir.OpUShr:
		return map[ir.Op]uint64{ir.OpShl: x << y, ir.OpShr: uint64(sx >> y), ir.OpUShr: x >> y}[op], y < width
	}
	return map[ir.Op]uint64{
		ir.OpAdd: x + y, ir.OpSub: x - y, ir.OpMul: x * y, ir.OpNeg: -x, ir.OpAnd: x & y, ir.OpOr: x | y, ir.OpXor: x ^ y,
		ir.OpSwap: bits.ReverseBytes64(x) >> (64 - width), ir.OpEq: truth(x == y), ir.OpNe: truth(x != y),
		ir.OpLt: truth(sx < sy), ir.OpLe: truth(sx <= sy), ir.OpULt: truth(x < y), ir.OpULe: truth(x <= y),
		ir.OpTrunc: x, ir.OpZeroExt: x, ir.OpSignExt: uint64(sx), ir.OpBitcast: x,
		ir.OpIntToFloat: math.Float64bits(float64(sx)), ir.OpUintToFloat: math.Float64bits(float64(x)),
	}[op], true
}

// operation adds a function that applies op and returns the result's bits, or 1 for any NaN.
// It adds nothing if the verifier refuses these classes.
func (b *builder) operation(op ir.Op, from, to ir.Class, arity int) *ir.Func {
	f := b.declare(fmt.Sprint(op, from, to), ir.Internal, ir.I64, []ir.Class{from, from}[:arity]...)
	f.NoInline = true
	value := b.add(op, to, []ir.Value{f.Params[0], f.Params[arity-1]}[:arity]...)
	if to.IsFloat() {
		integer := ir.IntClass(to.Size(0))
		value = b.add(ir.OpSelect, integer, b.add(ir.OpNe, ir.Bool, value, value), ir.Const{Of: integer, Bits: 1}, b.add(ir.OpBitcast, integer, value))
	}
	if value.Of != ir.I64 {
		value = b.add(ir.OpZeroExt, ir.I64, value)
	}
	b.end(ir.OpReturn, value)
	if ir.VerifyFunc(f) != nil {
		b.Funcs = b.Funcs[:len(b.Funcs)-1]
		return nil
	}
	return f
}

// everyOperation applies each operation to the edge values of each class. It prints a hash for each.
func everyOperation(machine *target.Target) (*ir.Program, string) {
	b := newBuilder(machine)
	var want strings.Builder
	var tests []*ir.Func
	try := func(op ir.Op, from, to ir.Class, arity int) {
		f := b.operation(op, from, to, arity)
		if f == nil {
			return
		}
		tests = append(tests, b.declare("test "+f.Name, ir.Internal, ir.Void))
		var hash uint64
		var sum ir.Value = ir.Const{Of: ir.I64}
		for _, x := range edges(from) {
			for _, y := range [][]ir.Const{1: {x}, 2: edges(from)}[arity] {
				value, ok := result(op, to, x, y)
				if !ok {
					continue
				}
				if value &= mask(to.Size(0)); to.IsFloat() && math.IsNaN(toFloat(ir.Const{Of: to, Bits: value})) {
					value = 1
				}
				hash = hash*1000003 + value
				got := b.call(f, []ir.Value{x, y}[:arity]...)
				sum = b.add(ir.OpAdd, ir.I64, b.add(ir.OpMul, ir.I64, sum, ir.Const{Of: ir.I64, Bits: 1000003}), got)
			}
		}
		b.print(f.Name+" %llx\n", sum)
		b.end(ir.OpReturn, nil)
		fmt.Fprintf(&want, "%s %x\n", f.Name, hash)
	}
	for op := range ir.OpBitcast + 1 {
		for _, from := range classes {
			for _, to := range classes {
				try(op, from, to, 1)
				try(op, from, to, 2)
			}
		}
	}
	b.main()
	for _, f := range tests {
		b.call(f)
	}
	b.end(ir.OpReturn, i32(0))
	return b.Program, want.String()
}

func TestArithmetic(t *testing.T) {
	t.Parallel()
	p, want := everyOperation(target.Host())
	if got := strings.Count(want, "\n"); got != 171 {
		t.Errorf("the verifier allows %d combinations of an operation and classes", got)
	}
	expect(t, p, want)
}

func TestFloatsAreNotFused(t *testing.T) {
	machine, _ := target.Lookup("aarch64-linux-gnu")
	b := newBuilder(machine)
	p := b.declare("f", ir.Export, ir.F64, ir.F64, ir.F64, ir.F64).Params
	b.end(ir.OpReturn, b.add(ir.OpAdd, ir.F64, b.add(ir.OpMul, ir.F64, p[0], p[1]), p[2]))
	cross := []string{"--target=" + machine.Triple}
	for _, r := range []route{
		{compiler: "clang-19", llvm: true, flags: cross}, {compiler: "clang-19", flags: cross}, {compiler: "aarch64-linux-gnu-gcc"},
	} {
		t.Run(r.compiler, func(t *testing.T) {
			if text := run(t, "cat", r.compile(t, b.Program, "-O2", "-S")); !strings.Contains(text, "fmul") {
				t.Errorf("no separate multiplication in\n%s", text)
			}
		})
	}
}
