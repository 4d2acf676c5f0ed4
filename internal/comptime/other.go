package comptime

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// other runs an instruction that has no opcode of its own. The caller trims the result to its class.
func (t *thread) other(d *detail, args []uint64) uint64 {
	in := d.instr
	switch in.Op {
	case ir.OpCopy:
		t.move(args[0], args[1], args[2])
	case ir.OpZero:
		clear(t.block(args[0], args[1], writing))
	case ir.OpTest:
		return truth(t.ask(d.query, args[0]).value != nil)
	case ir.OpLookup:
		return t.constant(t.mustAsk(d.query, args[0]).value)
	case ir.OpHost:
		return t.host(in.Aux.(ir.Host), slices.Clone(args))
	case ir.OpAsm:
		failForeign("run inline assembly")
	case ir.OpAtomic:
		return t.atomic(in, args)
	case ir.OpPause, ir.OpAdvance, ir.OpFrame, ir.OpFrameSize:
		failForeign("run a coroutine")
	case ir.OpUnreachable:
		fail("control reached a place that it never should")
	case ir.OpNeg:
		if in.Of.IsFloat() {
			return args[0] ^ 1<<(8*t.sizeOf(in.Of)-1)
		}
		return -args[0]
	case ir.OpSwap:
		return bits.ReverseBytes64(args[0]) >> (64 - 8*t.sizeOf(in.Of))
	case ir.OpIntToFloat:
		return convert(in.Of, signExtend(args[0], t.sizeOf(in.Args[0].Class())))
	case ir.OpUintToFloat:
		return convert(in.Of, args[0])
	default:
		return t.floating(in, args)
	}
	return 0
}

// floating runs an operation on floats. A double is wide enough that rounding a float's result twice does no harm.
func (t *thread) floating(in *ir.Instr, args []uint64) uint64 {
	from := in.Args[0].Class()
	x, y := toFloat(from, args[0]), toFloat(from, args[len(args)-1])
	switch in.Op {
	case ir.OpAdd:
		return convert(in.Of, x+y)
	case ir.OpSub:
		return convert(in.Of, x-y)
	case ir.OpMul:
		return convert(in.Of, x*y)
	case ir.OpDiv:
		return convert(in.Of, x/y)
	case ir.OpSqrt:
		return convert(in.Of, math.Sqrt(x))
	case ir.OpFloatCast:
		return convert(in.Of, x)
	case ir.OpEq:
		return truth(x == y)
	case ir.OpNe:
		return truth(x != y)
	case ir.OpLt:
		return truth(x < y)
	case ir.OpLe:
		return truth(x <= y)
	case ir.OpFloatToInt:
		largest := t.maskOf(in.Of) >> 1
		if x < 0 {
			return -saturate(-x, largest+1)
		}
		return saturate(x, largest)
	case ir.OpFloatToUint:
		return saturate(x, t.maskOf(in.Of))
	}
	panic(fmt.Sprintf("comptime: operation %v does not take class %v", in.Op, from))
}

func saturate(x float64, largest uint64) uint64 {
	switch {
	case x >= float64(largest):
		return largest
	case x > 0:
		return uint64(x)
	}
	return 0
}

func toFloat(of ir.Class, value uint64) float64 {
	if of == ir.F32 {
		return float64(math.Float32frombits(uint32(value)))
	}
	return math.Float64frombits(value)
}

// convert returns the bits of the float of a class that is nearest to x.
func convert[T int64 | uint64 | float64](to ir.Class, x T) uint64 {
	if to == ir.F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

func signExtend(value, size uint64) int64 { return int64(value<<(64-8*size)) >> (64 - 8*size) }

// block is Machine.bytes for work that takes time in proportion to its size.
func (t *thread) block(address, size uint64, how access) []byte {
	data := t.bytes(address, size, how)
	t.spend(int64(len(data) / bytesPerStep))
	return data
}

func (t *thread) move(to, from, size uint64) {
	source := t.bytes(from, size, reading)
	copy(t.block(to, size, writing), source)
}

// host calls the compiler, and pays for whatever that interprets in turn.
func (t *thread) host(host ir.Host, args []uint64) uint64 {
	before := t.spent
	result, err := host(t.Machine, args)
	if err != nil {
		failure := &Error{Message: err.Error(), cause: err}
		if inner, ok := errors.AsType[*Error](err); ok {
			failure.Stack, failure.Broken, failure.Foreign = slices.Clone(inner.Stack), inner.Broken, inner.Foreign
		}
		panic(stop{err: failure})
	}
	inside := t.spent - before
	t.spent = before // they count as this thread's own
	t.spend(hostCost + inside)
	return result
}
