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
	var s steps
	for _, arg := range c.spread(&s, call.Args[2:]) {
		operands = append(operands, c.value(arg.Value, nil))
	}
	if isBad(operands...) {
		return c.bad(call.Span)
	}
	return s.then(c.atomic(ir.Atomic{Kind: ir.AtomicKind(kind), Order: ir.Order(order)}, operands, call))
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

// isCsAtomic reports whether e is a scalar place that C declares _Atomic.
func isCsAtomic(e typed.Expr) bool {
	return typed.QualifiersOf(e).Atomic && !types.IsAggregate(e.Type())
}

// asAtomic returns such a place as the library's Atomic, which is laid out alike; or nil.
func (c *context) asAtomic(e typed.Expr) typed.Expr {
	if !isCsAtomic(e) || types.IsFloat(e.Type()) {
		return nil
	}
	return trusted(retype(liveAddr(e), pointerTo(c.libraryType("_atomic", "Atomic", e.Range(), e.Type()))))
}

var atomicOperators = map[string]ir.AtomicKind{"+": ir.AtomicAdd, "-": ir.AtomicSub, "&": ir.AtomicAnd, "|": ir.AtomicOr, "^": ir.AtomicXor}

// changesAtomically checks x += y where x is C's _Atomic, and reports whether it is.
func (c *context) changesAtomically(out *steps, s *syntax.AugAssign) bool {
	if !isCsAtomic(c.peek(s.Target)) {
		return false
	}
	var body steps
	target := c.value(s.Target, nil)
	if isBad(target) || !c.writable(target) {
		return true
	}
	t, cell := target.Type(), c.keep(&body, liveAddr(target))
	operand := c.snapshot(&body, c.value(s.Value, t))
	old := c.keep(&body, c.zeroValue(t, s.Span))
	result := c.convertFor(c.operate(s.Op, old, operand, t, s.Span), target)
	kind, isOneInstruction := atomicOperators[s.Op]
	switch {
	case isBad(result):
	case isOneInstruction && types.IsInteger(t):
		body.add(eval(c.atomic(ir.Atomic{Kind: kind, Order: ir.Sequential}, []typed.Expr{cell, renumber(operand, t, false)}, s)))
	default:
		body.add(c.retryUntilStored(cell, old, result, s))
	}
	out.add(&typed.Block{Span: s.Span, Body: body})
	return true
}

// retryUntilStored stores a result that depends on the old value, unless another thread has changed that meanwhile.
// It compares bits, which a float's own == does not.
func (c *context) retryUntilStored(cell, old, result typed.Expr, s *syntax.AugAssign) typed.Stmt {
	size, _ := c.sizeOf(old.Type(), s.Span)
	bits := pointerTo(types.IntOf(size, false))
	asBits := func(variable typed.Expr) typed.Expr { return trusted(retype(addr(variable), bits)) }
	again := &typed.Label{}
	round := steps{set(asBits(old), c.atomic(ir.Atomic{Kind: ir.AtomicLoad}, []typed.Expr{retype(cell, bits)}, s))}
	operands := []typed.Expr{retype(cell, bits), asBits(old), asBits(c.keep(&round, result))}
	found := c.atomic(ir.Atomic{Kind: ir.AtomicCompareExchange, Order: ir.Sequential}, operands, s)
	round.add(when(compare("!=", found, asBits(old)), jump(again)))
	return &typed.Region{Span: s.Span, Loop: true, Body: steps{again, block(round...)}}
}
