package check

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// atomicCall checks __atomic__("kind", order, pointer, operands…).
func (c *context) atomicCall(call *syntax.Call, _ types.Type) typed.Expr {
	const mostArguments = 5
	if !c.arity(call, "__atomic__", 2, mostArguments) {
		return c.bad(call.Span)
	}
	kind, _ := c.constantText(call.Args[0].Value, "the operation")
	order, _ := c.count(call.Args[1].Value, "the order")
	var operands []typed.Expr
	for _, arg := range call.Args[2:] {
		operands = append(operands, c.value(arg.Value, nil))
	}
	if isBad(operands...) {
		return c.bad(call.Span)
	}
	return c.atomic(ir.Atomic{Kind: ir.AtomicKind(kind), Order: ir.Order(order)}, operands, call)
}

// atomic returns an atomic operation on the target of the first operand.
func (c *context) atomic(op ir.Atomic, operands []typed.Expr, source syntax.Node) typed.Expr {
	e := &typed.Primitive{Node: at(types.Void, source.Range()), Op: ir.OpAtomic, Aux: op}
	if op.Kind == ir.AtomicFence {
		return e
	}
	t := elemOf(operands[0].Type())
	e.Of, e.Args = pick[types.Type](t == types.Bool, types.Uint8, t), operands[:1:1]
	for _, value := range operands[1:] {
		e.Args = append(e.Args, retype(c.convert(value, t), e.Of))
	}
	if op.Kind == ir.AtomicStore {
		return e
	}
	e.T = e.Of
	return retype(e, t)
}
