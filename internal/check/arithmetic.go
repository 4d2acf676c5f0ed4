package check

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// promoted returns the type in which C does arithmetic on a type.
func promoted(t types.Type) types.Type {
	if t = types.Underlying(t); bitsOf(t) < 32 {
		return types.Int32
	}
	return t
}

// commonType applies C's usual arithmetic conversions.
func commonType(a, b types.Type) types.Type {
	a, b = promoted(a), promoted(b)
	switch {
	case a == types.Invalid || b == types.Invalid:
		return types.Invalid
	case types.IsFloat(a) != types.IsFloat(b):
		return pick[types.Type](types.IsFloat(a), a, b)
	case bitsOf(a) > bitsOf(b) || bitsOf(a) == bitsOf(b) && !types.IsSigned(a):
		return a
	}
	return b
}

// operandType is commonType, where a literal takes the other operand's type if it fits.
func operandType(x, y typed.Expr) types.Type {
	if isLiteral(x) && !isLiteral(y) {
		x, y = y, x
	}
	t := promoted(x.Type())
	if k, ok := y.(*typed.Const); ok && k.Untyped && !isLiteral(x) {
		if types.IsFloat(t) || k.Int != nil && (inRange(k.Int, t) || k.Int.Sign() < 0 && fitsWidth(k.Int, t)) {
			return t
		} else if k.Int != nil {
			return commonType(t, exactInt(k.Int, k.Span).T)
		}
	}
	return commonType(t, y.Type())
}

// operand converts a number to the type of an operation.
func (c *context) operand(e typed.Expr, t types.Type) typed.Expr {
	if k, ok := e.(*typed.Const); ok && k.Untyped && k.Int != nil && !types.IsFloat(t) {
		if inRange(k.Int, t) {
			return wrapped(k.Int, t, k.Span)
		}
		return c.convert(e, t)
	}
	return renumber(e, t, true)
}

func (c *context) arithmetic(op string, x, y typed.Expr, want types.Type, span source.Span) typed.Expr {
	t := operandType(x, y)
	isShift, isBitwise := op == "<<" || op == ">>", op == "&" || op == "|" || op == "^"
	a, _ := constInt(x)
	b, _ := constInt(y)
	switch {
	case op == "@" || types.IsFloat(t) && (isShift || isBitwise):
		return c.noOperator(op, x, y, span)
	case types.IsFloat(t):
		return c.floatArithmetic(op, x, y, t, span)
	case isBitwise && x.Type() == types.Bool && y.Type() == types.Bool:
		return c.compared("!=", binary(op, c.operand(x, t), c.operand(y, t)), intConst(t, 0, span), span)
	case b != nil && b.Sign() == 0 && a != nil && isLiteral(x) && isLiteral(y) && (op[0] == '/' || op == "%"):
		return c.fail("constant", span, "this constant divides by zero")
	case isShift && isLiteral(y) && b.Sign() < 0:
		return c.fail("constant", span, "negative shift count")
	case (op == "%" || op == "//") && (a != nil && a.Sign() < 0 || b != nil && b.Sign() < 0):
		c.warnf("python", span, "%s truncates towards zero here, where Python rounds down", op).Hint("math.floordiv and math.mod are Python's")
	}
	var e typed.Expr
	if isLiteral(x) && isLiteral(y) && (b.Sign() >= 0 || !isShift && op != "**") {
		e = c.exactArithmetic(op, x.(*typed.Const), y.(*typed.Const), span)
	} else if isShift {
		if t = promoted(x.Type()); isLiteral(x) && types.IsInteger(want) && bitsOf(want) > bitsOf(t) {
			t = want
		}
		e = c.typedArithmetic(op, c.operand(x, t), c.operand(y, promoted(y.Type())), span)
	} else {
		e = c.typedArithmetic(op, c.operand(x, t), c.operand(y, t), span)
	}
	if op == "/" {
		c.mendDivision(c.linter().IntegerDivision(span), x.Range(), span)
	}
	return e
}

func (c *context) exactArithmetic(op string, x, y *typed.Const, span source.Span) typed.Expr {
	n := foldInts(op, x.Int, y.Int)
	if n == nil {
		return c.hugeConstant(span)
	}
	e := c.exact(n, span)
	for _, k := range []*typed.Const{x, y} {
		if isSize := k.T != exactInt(k.Int, span).T; isSize && inRange(n, k.T) && !isBad(e) {
			e.(*typed.Const).T = k.T
		}
	}
	return e
}

func (c *context) typedArithmetic(op string, x, y typed.Expr, span source.Span) typed.Expr {
	if isBad(x, y) {
		return c.bad(span)
	}
	t := x.Type()
	a, _ := constInt(x)
	if b, _ := constInt(y); a != nil && b != nil && (b.Sign() != 0 || op[0] != '/' && op != "%") {
		if n := foldInts(op, a, b); n != nil && (inRange(n, t) || !c.traps(op, t)) {
			return wrapped(n, t, span)
		}
	}
	switch op {
	case "**":
		width, _ := c.naturalWidth(x)
		return &typed.Unary{Node: at(t, span), Op: "+", X: c.callLibrary("_arithmetic", "power", span, retype(x, t), y), Width: cmp.Or(width, bitsOf(t))}
	case "//":
		op = "/"
	}
	return &typed.Binary{Node: at(t, span), Op: op, X: x, Y: y, Trapped: c.traps(op, t)}
}

// traps reports whether an operator panics on a result that does not fit its type.
func (c *context) traps(op string, t types.Type) bool {
	return c.TrapOverflow && types.IsSigned(t) && slices.Contains([]string{"+", "-", "*", "/", "//", "**"}, op)
}

// mayOverflow reports whether e is the result of an operator that traps, which a narrower type may not hold either.
func mayOverflow(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Binary:
		return e.Trapped
	case *typed.Unary:
		return e.Op == "+" // a power, or a result that was set aside
	case *typed.Seq:
		return mayOverflow(e.X)
	case *typed.Cond:
		return mayOverflow(e.Then) || mayOverflow(e.Else)
	}
	return false
}

func (c *context) floatArithmetic(op string, x, y typed.Expr, t types.Type, span source.Span) typed.Expr {
	literal := isLiteral(x) && isLiteral(y)
	x, y = c.operand(x, t), c.operand(y, t)
	a, _ := x.(*typed.Const)
	if b, _ := y.(*typed.Const); a != nil && b != nil {
		if f, ok := foldFloats(op, a.Float, b.Float); ok && !math.IsNaN(f) {
			k := floatConst(f, t, span)
			k.Untyped = literal
			return k
		}
	}
	if name := map[string]string{"**": "float_power", "%": "float_mod", "//": "float_quotient"}[op]; name != "" {
		return renumber(c.callLibrary("_arithmetic", name, span, x, y), t, false)
	}
	return &typed.Binary{Node: at(t, span), Op: op, X: x, Y: y}
}

func (c *context) negated(op string, e typed.Expr, span source.Span) typed.Expr {
	t := promoted(e.Type())
	k, isConst := e.(*typed.Const)
	switch {
	case op == "+" && isLiteral(e):
		return e
	case op == "+":
		return c.operand(e, t)
	case c.traps(op, t) && !isLiteral(e) && !c.isLength(e):
		return c.typedArithmetic(op, intConst(t, 0, span), c.operand(e, t), span)
	case !isConst:
		return &typed.Unary{Node: at(t, span), Op: op, X: c.operand(e, t)}
	case k.Int == nil:
		return &typed.Const{Node: at(t, span), Float: -k.Float, Untyped: k.Untyped}
	}
	n := new(big.Int).Neg(k.Int)
	if op == "~" {
		n.Not(k.Int)
	}
	if k.Untyped {
		return exactInt(n, span)
	}
	return wrapped(n, t, span)
}

// naturalWidth returns the bits of the widest operand of an integer expression that is neither a constant
// nor a length, or of a mask that bounds it. It reports whether there is such an operand.
func (c *context) naturalWidth(e typed.Expr) (int, bool) {
	widest := func(x, y typed.Expr) (int, bool) {
		a, hasA := c.naturalWidth(x)
		b, hasB := c.naturalWidth(y)
		return max(a, b), hasA || hasB
	}
	switch e := e.(type) {
	case *typed.Const:
		return 0, false
	case *typed.Seq:
		return c.naturalWidth(e.X)
	case *typed.Convert:
		if e.Implicit {
			return c.naturalWidth(e.X)
		}
	case *typed.Cond:
		width, _ := widest(e.Then, e.Else)
		for _, arm := range []typed.Expr{e.Then, e.Else} {
			if k, ok := constInt(arm); ok {
				width = max(width, k.BitLen())
			}
		}
		return width, true
	case *typed.Unary:
		switch e.Op {
		case "+":
			return e.Width, true
		case "len":
			return 0, false
		}
		return c.naturalWidth(e.X)
	case *typed.Binary:
		if e.Op == "<<" || e.Op == ">>" {
			return c.naturalWidth(e.X)
		}
		width, has := widest(e.X, e.Y)
		for _, operand := range []typed.Expr{e.X, e.Y} {
			if k, ok := constInt(operand); ok && e.Op == "&" && k.Sign() >= 0 && (!has || k.BitLen() < width) {
				width, has = k.BitLen(), true
			}
		}
		return width, has
	}
	if c.isLength(e) {
		return 0, false
	}
	return bitsOf(e.Type()), true
}
