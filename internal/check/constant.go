package check

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file folds constants.

// The limits on the exact integers and the text of constant expressions.
const (
	maxConstantBits = 16384
	maxConstantText = 32 << 20
)

// exactInt returns an integer literal: an int, or wider if it does not fit.
func exactInt(n *big.Int, span source.Span) *typed.Const {
	t := types.Int32
	if !inRange(n, t) {
		if t = types.Int64; n.Sign() > 0 && !n.IsInt64() {
			t = types.Uint64
		}
	}
	return &typed.Const{Node: at(t, span), Int: n, Untyped: true}
}

func (c *context) exact(n *big.Int, span source.Span) typed.Expr {
	if n.BitLen() > maxConstantBits {
		return c.hugeConstant(span)
	}
	return exactInt(n, span)
}

func (c *context) hugeConstant(span source.Span) typed.Expr {
	return c.fail("limit", span, "this constant is too large: the limit is %d bits", maxConstantBits)
}

func bitsOf(t types.Type) int {
	b, _ := types.Underlying(t).(types.Basic)
	return b.Bits()
}

// inRange reports whether an integer type can hold n.
func inRange(n *big.Int, t types.Type) bool {
	switch bits := bitsOf(t); {
	case !types.IsSigned(t):
		return n.Sign() >= 0 && n.BitLen() <= bits
	case n.Sign() < 0:
		return new(big.Int).Not(n).BitLen() < bits
	default:
		return n.BitLen() < bits
	}
}

// fitsWidth reports whether n is a value of t, or of the type of its width and the other sign.
func fitsWidth(n *big.Int, t types.Type) bool {
	return inRange(n, types.IntOf(int64(bitsOf(t)/8), n.Sign() < 0))
}

// wrapped returns n truncated to an integer type or an enum.
func wrapped(n *big.Int, t types.Type, span source.Span) *typed.Const {
	if !inRange(n, t) {
		modulus := new(big.Int).Lsh(one, uint(bitsOf(t)))
		if n = new(big.Int).Mod(n, modulus); !inRange(n, t) {
			n.Sub(n, modulus)
		}
	}
	return &typed.Const{Node: at(t, span), Int: n}
}

func floatConst(f float64, t types.Type, span source.Span) *typed.Const {
	if t == types.Float32 {
		f = float64(float32(f))
	}
	return &typed.Const{Node: at(t, span), Float: f}
}

// isNumeric reports whether arithmetic takes values of a type.
func isNumeric(t types.Type) bool { return t == types.Bool || types.IsNumber(types.Underlying(t)) }

func isLiteral(e typed.Expr) bool {
	k, ok := e.(*typed.Const)
	return ok && k.Untyped
}

// renumber converts a number to another numeric type as a cast does.
func renumber(e typed.Expr, t types.Type, implicit bool) typed.Expr {
	k, isConst := e.(*typed.Const)
	switch {
	case !isConst && e.Type() == t:
		return e
	case !isConst:
		return &typed.Convert{Node: at(t, e.Range()), X: e, Implicit: implicit}
	case types.IsFloat(t) && k.Int == nil:
		return floatConst(k.Float, t, k.Span)
	case t == types.Float32:
		f, _ := new(big.Float).SetInt(k.Int).Float32()
		return floatConst(float64(f), t, k.Span)
	case t == types.Float64:
		f, _ := new(big.Float).SetInt(k.Int).Float64()
		return floatConst(f, t, k.Span)
	case k.Int == nil:
		return saturated(k.Float, t, k.Span)
	}
	return wrapped(k.Int, t, k.Span)
}

func saturated(f float64, t types.Type, span source.Span) typed.Expr {
	if math.IsNaN(f) {
		return intConst(t, 0, span)
	}
	n, _ := big.NewFloat(max(min(f, 0x1p70), -0x1p70)).Int(nil)
	least, most := limitsOf(t)
	switch {
	case n.Cmp(least) < 0:
		n = least
	case n.Cmp(most) > 0:
		n = most
	}
	return wrapped(n, t, span)
}

// limitsOf returns the least and the greatest value of an integer type.
func limitsOf(t types.Type) (least, most *big.Int) {
	bits := uint(bitsOf(t))
	least = zero
	if types.IsSigned(t) {
		bits--
		least = new(big.Int).Lsh(big.NewInt(-1), bits)
	}
	return least, new(big.Int).Sub(new(big.Int).Lsh(one, bits), one)
}

// foldInts returns the exact result of an operator, or nil if there is none or it is too large.
func foldInts(op string, x, y *big.Int) *big.Int {
	n := new(big.Int)
	switch op {
	case "+":
		return n.Add(x, y)
	case "-":
		return n.Sub(x, y)
	case "*":
		return n.Mul(x, y)
	case "/", "//":
		return n.Quo(x, y)
	case "%":
		return n.Rem(x, y)
	case "&":
		return n.And(x, y)
	case "|":
		return n.Or(x, y)
	case "^":
		return n.Xor(x, y)
	}
	count := int64(maxConstantBits + 1)
	if y.IsInt64() {
		count = min(count, y.Int64())
	}
	switch {
	case count < 0:
		return nil
	case op == ">>":
		return n.Rsh(x, uint(count))
	case op == "<<":
		return n.Lsh(x, uint(count))
	case int64(x.BitLen()-1)*count > maxConstantBits:
		return nil
	}
	return n.Exp(x, y, nil)
}

func foldFloats(op string, x, y float64) (float64, bool) {
	switch op {
	case "+":
		return x + y, true
	case "-":
		return x - y, true
	case "*":
		return x * y, true
	case "/":
		return x / y, true
	}
	return 0, false
}

// holds reports whether a comparison is true of two values that compare as sign says.
func holds(op string, sign int) bool {
	switch op {
	case "==":
		return sign == 0
	case "!=":
		return sign != 0
	}
	return sign == 0 && len(op) == 2 || sign < 0 && op[0] == '<' || sign > 0 && op[0] == '>'
}

// meta returns a type as a value.
func (k *Checker) meta(t types.Type, span source.Span) *typed.Const {
	id := k.keyOf(t)
	handle, known := k.metas.handles[id]
	if !known {
		handle, k.metas.types = len(k.metas.types), append(k.metas.types, t)
		k.metas.handles[id] = handle
	}
	return intConst(types.Meta, int64(handle), span)
}

// typeIn returns the type that e stands for, or nil.
func (c *context) typeIn(e typed.Expr) types.Type {
	switch e := e.(type) {
	case *typeRef:
		return e.typ
	case *typed.Const:
		if e.T == types.Meta && e.Int.Int64() < int64(len(c.metas.types)) {
			return c.metas.types[e.Int.Int64()]
		}
	case *typed.GlobalVar: // Python's way to name a type
		if e.T == types.Meta && e.Global.Initial != nil {
			value, _ := e.Global.Initial()
			return c.typeIn(value)
		}
	}
	return nil
}

// constantName spells a constant in the name of an instance.
func (c *context) constantName(e typed.Expr) string {
	if t := c.typeIn(e); t != nil {
		return t.String()
	}
	switch e := e.(type) {
	case *typed.Const:
		switch {
		case e.T == types.Bool:
			return map[int]string{0: "False", 1: "True"}[e.Int.Sign()]
		case types.IsFloat(e.T):
			return strconv.FormatFloat(e.Float, 'g', -1, 64)
		case e.Int == nil:
			return strconv.Quote(e.Text)
		}
		return e.Int.String()
	case *typed.Static:
		return c.constantName(e.X)
	case *typed.Addr:
		return c.constantName(e.X)
	case *typed.Convert:
		return c.constantName(e.X)
	case *typed.FuncAddr:
		return e.Func.Name
	case *typed.Bytes:
		return strconv.Quote(string(e.Data))
	case *typed.Composite:
		parts := make([]string, len(e.Items))
		for i, item := range e.Items {
			if parts[i] = c.constantName(item.Value); item.Field != nil {
				parts[i] = item.Field.Name + "=" + parts[i]
			}
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	return "…"
}
