package check

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file holds what simd[T, N] needs of the compiler. The rest of it is in std/_simd.vp.

func isVector(t types.Type) bool { return types.RoleOf(t) == types.Vector }

// lanesOf returns the array that a vector holds, or one of no lanes if the type has errors.
func (c *context) lanesOf(vector types.Type) types.Array {
	if r := recordOf(vector); r != nil {
		c.place(r)
		if lanes, ok := r.Fields[0].Type.(types.Array); ok {
			return lanes
		}
	}
	return types.Array{Elem: types.Invalid}
}

// constructVector checks simd[T, N](…), which takes each lane, one number for all, or an array.
func (c *context) constructVector(vector *types.Record, call *syntax.Call) typed.Expr {
	if len(call.Args) == 1 {
		arg := call.Args[0]
		_, isList := syntax.Unparen(arg.Value).(*syntax.List)
		if isList || arg.Name != nil || heldArray(c.peek(arg.Value).Type()) {
			return c.constructObject(vector, call.Args, call.Span)
		}
		return c.convert(c.expr(arg.Value, c.lanesOf(vector).Elem), vector)
	}
	count := int(c.lanesOf(vector).Len)
	if !c.arity(call, vector.String(), count, count) {
		return c.abandon(call.Args, call.Span)
	}
	list := &syntax.List{ExprNode: call.ExprNode}
	for _, arg := range call.Args {
		list.Items = append(list.Items, arg.Value)
	}
	return c.constructObject(vector, []syntax.Arg{{Value: list}}, call.Span)
}

// coerceVector returns a vector that has one number in every lane, or nil if e is no number.
func (c *context) coerceVector(e typed.Expr, vector *types.Record) typed.Expr {
	lanes := c.lanesOf(vector)
	e = characterFor(e, lanes.Elem)
	if !isNumeric(e.Type()) {
		return nil
	}
	// An assignment would take 200 for an int8, but comparing lanes with what that becomes would mislead.
	n, isConstant := constInt(e)
	if isConstant && e.Type() != types.Char && types.IsInteger(lanes.Elem) && !inRange(n, lanes.Elem) {
		c.errorf("type", e.Range(), "the constant %s is out of range for lanes of %s", n, lanes.Elem).Hint("%s(…) wraps it", lanes.Elem)
		return c.bad(e.Range())
	}
	lane := c.convert(e, lanes.Elem)
	if isBad(lane) {
		return lane
	}
	var s steps
	lane = c.hold(&s, lane)
	class := ir.ClassOf(lanes.Elem)
	return s.then(c.vectorResult(vector, ir.Vector{Kind: ir.Splat, Lanes: lanes.Len, From: class, To: class}, e.Range(), lane))
}

// laneOps are the operations of __lanes__ that are done to each lane: on signed numbers and floats, and on unsigned ones.
var laneOps = map[string][2]ir.Op{
	"+": {ir.OpAdd, ir.OpAdd}, "-": {ir.OpSub, ir.OpSub}, "*": {ir.OpMul, ir.OpMul}, "/": {ir.OpDiv, ir.OpDiv},
	"&": {ir.OpAnd, ir.OpAnd}, "|": {ir.OpOr, ir.OpOr}, "^": {ir.OpXor, ir.OpXor}, "<<": {ir.OpShl, ir.OpShl}, ">>": {ir.OpShr, ir.OpUShr},
	"==": {ir.OpEq, ir.OpEq}, "!=": {ir.OpNe, ir.OpNe}, "<": {ir.OpLt, ir.OpULt}, "<=": {ir.OpLe, ir.OpULe},
	"negate": {ir.OpNeg, ir.OpNeg}, "sqrt": {ir.OpSqrt, ir.OpSqrt}, "select": {ir.OpSelect, ir.OpSelect},
}

// lanesCall checks __lanes__("operation", Result, vectors…).
func (c *context) lanesCall(call *syntax.Call, _ types.Type) typed.Expr {
	const fewestArguments, mostArguments = 3, 5
	if !c.arity(call, "__lanes__", fewestArguments, mostArguments) {
		return c.bad(call.Span)
	}
	name, _ := c.constantText(call.Args[0].Value, "the operation")
	result := c.typ(call.Args[1].Value)
	var s steps
	var operands []typed.Expr
	var lanes types.Array
	for _, arg := range call.Args[2:] {
		e := c.value(arg.Value, nil)
		if isBad(e) || result == types.Invalid {
			return c.bad(call.Span)
		}
		// The instruction sees only copies, so no other stage need know what it reads.
		operands, lanes = append(operands, addr(c.keep(&s, e))), c.lanesOf(e.Type())
	}
	op := ir.Vector{Lanes: lanes.Len, From: ir.ClassOf(lanes.Elem)}
	if name == "signs" {
		op.Kind = ir.Signs
		return s.then(&typed.Primitive{Node: at(result, call.Span), Op: ir.OpVector, Aux: op, Args: operands})
	}
	to := c.lanesOf(result).Elem
	op.To = ir.ClassOf(to)
	switch name {
	case "lookup":
		op.Kind = ir.Lookup
	case "convert":
		op.Op = laneConversion(lanes.Elem, to)
	default:
		op.Op = laneOps[name][pick(types.IsFloat(lanes.Elem) || types.IsSigned(lanes.Elem), 0, 1)]
	}
	return s.then(c.vectorResult(result, op, call.Span, operands...))
}

// laneConversion returns the operation that converts a number to a type of another class.
func laneConversion(from, to types.Type) ir.Op {
	switch {
	case types.IsFloat(from) && types.IsFloat(to):
		return ir.OpFloatCast
	case types.IsFloat(from):
		return pick(types.IsSigned(to), ir.OpFloatToInt, ir.OpFloatToUint)
	case types.IsFloat(to):
		return pick(types.IsSigned(from), ir.OpIntToFloat, ir.OpUintToFloat)
	case ir.ClassOf(to) < ir.ClassOf(from):
		return ir.OpTrunc
	}
	return pick(types.IsSigned(from), ir.OpSignExt, ir.OpZeroExt)
}

// vectorResult returns the vector that an instruction writes.
func (c *context) vectorResult(vector types.Type, op ir.Vector, span source.Span, operands ...typed.Expr) typed.Expr {
	return c.building(c.zeroValue(vector, span), func(s *steps, result typed.Expr) {
		args := append([]typed.Expr{addr(result)}, operands...)
		s.add(eval(&typed.Primitive{Node: at(types.Void, span), Op: ir.OpVector, Aux: op, Args: args}))
	})
}
