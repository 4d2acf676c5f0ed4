package link

import (
	"math"
	"strings"

	"github.com/viper/viper/internal/ir"
)

// This file handles the functions of C's library that a back end must not call in the usual way.

// findByteFuncs returns the program's own memcpy, memmove and memset, and all that they call. A back end would
// compile a large copy in one of them to a call of that same function.
func findByteFuncs(bodies []*ir.Func) map[*ir.Func]bool {
	found := map[*ir.Func]bool{}
	var visit func(f *ir.Func)
	visit = func(f *ir.Func) {
		if found[f] {
			return
		}
		found[f] = true
		for in := range f.Instrs {
			for _, arg := range in.Args {
				if callee, ok := arg.(*ir.Func); ok {
					visit(callee)
				}
			}
		}
	}
	for _, f := range bodies {
		if f.Linkage == ir.Export && isByteFunc(f.Name) {
			visit(f)
		}
	}
	return found
}

func isByteFunc(name string) bool {
	return name == "memcpy" || name == "memmove" || name == "memset" || strings.HasPrefix(name, "__aeabi_mem")
}

// callOrExpand adds an OpCall, or what stands for it.
func (c *closer) callOrExpand(in *ir.Instr) {
	switch {
	case isAlloca(in):
		in.Op, in.Args = ir.OpAlloca, in.Args[1:]
		c.add(in)
	case isPower(in):
		c.replaced[in.ID] = c.power(in)
	default:
		c.call(in, c.world.mayRaise(in))
	}
}

// externName returns the symbol of the C function that an instruction calls, or "".
func externName(in *ir.Instr) string {
	if in.Op != ir.OpCall {
		return ""
	}
	if callee, ok := in.Args[0].(*ir.Func); ok && callee.Linkage == ir.Extern {
		return callee.Name
	}
	return ""
}

func isPower(in *ir.Instr) bool {
	name := externName(in)
	if name != "pow" && name != "powf" || len(in.Args) != 3 {
		return false
	}
	return in.Of.IsFloat() && in.Args[1].Class() == in.Of && in.Args[2].Class() == in.Of
}

// power multiplies if the exponent is 2, which is faster than pow and never less accurate. No optimizer may do so,
// since the last digit would then depend on what it happened to inline. This way every build agrees.
func (c *closer) power(call *ir.Instr) ir.Value {
	base, exponent := call.Args[1], call.Args[2]
	two := ir.Const{Of: ir.F64, Bits: math.Float64bits(2)}
	if call.Of == ir.F32 {
		two = ir.Const{Of: ir.F32, Bits: uint64(math.Float32bits(2))}
	}
	result := c.f.NewSlot(c.sizeOf(call.Of), c.sizeOf(call.Of))
	square, other, after := &ir.Block{}, &ir.Block{}, &ir.Block{}
	c.end(ir.OpBranch, c.emit(ir.OpEq, ir.Bool, exponent, two), square, other)

	c.enter(square)
	c.store(result, c.emit(ir.OpMul, call.Of, base, base))
	c.end(ir.OpJump, nil, after)

	c.enter(other)
	c.store(result, c.emit(ir.OpCall, call.Of, call.Args...))
	c.end(ir.OpJump, nil, after)

	c.enter(after)
	return c.load(call.Of, result)
}
