// Package abi says how each target's C calling convention passes arguments and results.
//
// The answer is in LLVM's terms: given these types and attributes, its code generator picks the registers and
// stack slots that a C compiler would.
package abi

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Kind is a way of passing a value.
type Kind uint8

// The kinds.
const (
	Scalar   Kind = iota // as itself
	Ignored              // not at all: it is void or empty
	Split                // an aggregate, as its Parts
	OnStack              // an aggregate argument, copied among the arguments
	Indirect             // the address of a copy; for a result, of storage that the caller lends
)

// Extension says how an integer is widened to fill its register.
type Extension uint8

// The extensions.
const (
	AsIs Extension = iota
	SignExtend
	ZeroExtend
)

// Pass says how one argument or result travels.
type Pass struct {
	Kind      Kind
	Extension Extension // of a Scalar
	Parts     []Part    // of a Split, in order of offset
	// StackAlign is the alignment of an OnStack copy. For a Split it is 0, or that of the parts if they do not fit
	// in registers.
	StackAlign int64
}

// Part is a run of an aggregate's bytes that travels as one LLVM value. It may reach past the aggregate's end.
type Part struct {
	Offset int64
	Float  bool
	Width  int64 // of the scalar, in bytes
	Count  int64 // 0 for one scalar, or the length of an array of them
}

// End returns the offset just past the part.
func (p Part) End() int64 { return p.Offset + p.Width*max(p.Count, 1) }

// String returns the part's LLVM type.
func (p Part) String() string {
	scalar := "i" + strconv.FormatInt(8*p.Width, 10)
	if p.Float && p.Width == 4 {
		scalar = "float"
	} else if p.Float {
		scalar = "double"
	}
	if p.Count > 0 {
		return "[" + strconv.FormatInt(p.Count, 10) + " x " + scalar + "]"
	}
	return scalar
}

// Call says how a whole signature travels. A variadic's extra arguments follow its parameters.
type Call struct {
	Result Pass
	Params []Pass
}

// convention passes the aggregates of one call. It sees the result first and then each argument, scalars
// included, so that it can count registers.
type convention interface {
	result(r *types.Record) Pass
	argument(r *types.Record) Pass
	scalar(t types.Type)
}

// stateless is for conventions that leave all counting to LLVM.
type stateless struct{ target *target.Target }

func (stateless) scalar(types.Type) {}

func conventionOf(t *target.Target, c *types.Callable) convention {
	switch {
	case t.Arch == "x86_64" && t.OS == "windows":
		return win64{stateless{t}}
	case t.Arch == "x86_64":
		return &systemV{target: t, integers: 6, floats: 8}
	case t.Family == target.AArch64:
		return aarch64{stateless{t}}
	case t.Family == target.Thumb:
		return arm{stateless{t}, !t.SoftFloat && !c.Variadic}
	case t.Family == target.RISCV && t.SoftFloat:
		return &riscv{target: t, integers: 8}
	case t.Family == target.RISCV:
		return &riscv{target: t, integers: 8, floats: 8}
	case t.Family == target.Wasm:
		return wasm{stateless{t}}
	case t.Arch == "i686" && t.OS == "linux":
		return i386{}
	}
	return nil
}

// Classify works out how a signature travels, with the promoted types of any extra arguments. It fails only for an
// aggregate on a host outside target.All.
func Classify(t *target.Target, c *types.Callable, extra ...types.Type) (*Call, error) {
	rules := conventionOf(t, c)
	call := &Call{Params: make([]Pass, len(c.Params)+len(extra))}
	switch {
	case c.Result == types.Void:
		call.Result.Kind = Ignored
	case !types.IsAggregate(c.Result):
		call.Result.Extension = Extend(t, c.Result)
	case rules == nil:
		return nil, unknown(t, c.Result)
	default:
		call.Result = rules.result(Equivalent(t, c.Result))
	}
	for k, param := range slices.Concat(c.Params, extra) {
		if v, ok := rules.(*riscv); ok && k == len(c.Params) {
			v.floats = 0 // extra arguments never take the float registers
		}
		switch {
		case !types.IsAggregate(param):
			call.Params[k].Extension = Extend(t, param)
			if rules != nil {
				rules.scalar(param)
			}
		case rules == nil:
			return nil, unknown(t, param)
		default:
			call.Params[k] = rules.argument(Equivalent(t, param))
		}
	}
	return call, nil
}

func unknown(t *target.Target, typ types.Type) error {
	return fmt.Errorf("only a C compiler knows how %s passes %s by value: use --backend c", t, typ)
}

// Extend says how a scalar argument or result is widened.
func Extend(t *target.Target, typ types.Type) Extension {
	typ = types.Underlying(typ)
	if typ != types.Bool && !types.IsInteger(typ) || t.Arch == "aarch64" && t.OS != "darwin" {
		return AsIs
	}
	switch size := layout.Size(t, typ); {
	case size == 4 && t.Arch == "riscv64": // whatever its sign
		return SignExtend
	case size >= 4, t.OS == "windows" && t.Arch == "x86_64" && typ != types.Bool:
		return AsIs
	case types.IsSigned(typ):
		return SignExtend
	}
	return ZeroExtend
}

func split(parts ...Part) Pass { return Pass{Kind: Split, Parts: parts} }

// words passes size bytes as an array of integers of one width.
func words(size, width int64) Pass {
	return split(Part{Width: width, Count: (size + width - 1) / width})
}

// widthFor returns the narrowest integer of at most 8 bytes that holds size bytes.
func widthFor(size int64) int64 {
	width := int64(1)
	for width < min(size, 8) {
		width *= 2
	}
	return width
}
