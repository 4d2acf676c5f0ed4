package cimport

import (
	"cmp"
	"errors"
	"math"
	"math/big"

	"github.com/viper/viper/internal/types"
)

// value is a C expression: always its type, and its value if that is constant.
type value struct {
	typ  *ctype
	n    *big.Int // an integer or an address
	f    float64
	text string
	why  error // it is not constant

	place   bool    // it designates an object, at address n if that is constant
	literal bool    // it is a string literal, or with place a compound literal
	entity  *entity // it is just this name
	getter  *entity // it is a call of this function without arguments, or with place what that points to

	bitField bool    // it can be assigned, though it is no place
	root     *entity // the variable whose own bytes it lies in, or nil
	isLetter bool    // it is the address of text of one byte, which Viper also writes for a character
	returned bool    // it is the result of a call
}

func (v value) isText() bool { return v.literal && !v.place }

// integer returns n, wrapped to fit t.
func integer(t *ctype, n *big.Int) value {
	if t.basic == types.Bool {
		return value{typ: t, n: big.NewInt(int64(n.Sign() & 1))}
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(t.basic.Bits()))
	n = new(big.Int).Mod(n, modulus)
	if !fits(n, t.basic) {
		n.Sub(n, modulus)
	}
	return value{typ: t, n: n}
}

func fits(n *big.Int, b types.Basic) bool {
	if !types.IsSigned(b) {
		return n.Sign() >= 0 && n.BitLen() <= b.Bits()
	}
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	return n.BitLen() < b.Bits()
}

func floating(t *ctype, f float64) value {
	if t.basic == types.Float32 {
		f = float64(float32(f))
	}
	return value{typ: t, f: f}
}

func truth(holds bool, why error) value {
	v := value{typ: basic(types.Int32), n: new(big.Int), why: why}
	if holds {
		v.n.SetInt64(1)
	}
	return v
}

func (v value) isTrue() bool { return v.f != 0 || v.n != nil && v.n.Sign() != 0 }

var errRuntime = errors.New("its value is known only when the program runs")

// load gives what v means as an operand: arrays and functions decay, and objects are read.
func (p *parser) load(v value) value {
	switch {
	case v.typ.kind == broken:
		check(v.typ.why)
	case v.isText():
		return value{typ: pointerTo(p.char), why: errRuntime, isLetter: len(v.text) == 1}
	case v.typ.kind == array:
		p.noteAddress(v)
		return value{typ: pointerTo(v.typ.elem), n: v.n, why: v.why}
	case v.typ.kind == function:
		return value{typ: pointerTo(v.typ), n: v.n, why: v.why}
	case v.place && v.entity != nil && v.entity.value != nil:
		return p.load(*v.entity.value)
	case v.place:
		return value{typ: v.typ, why: errRuntime}
	}
	return value{typ: v.typ, n: v.n, f: v.f, why: v.why}
}

// convert casts a loaded value.
func (p *parser) convert(v value, to *ctype) value {
	if to.kind == broken {
		check(to.why)
	}
	switch {
	case v.why != nil:
	case to.isFloat() && v.n != nil:
		f, _ := new(big.Float).SetInt(v.n).Float64()
		return floating(to, f)
	case to.isFloat():
		return floating(to, v.f)
	case to.kind == scalar && to.basic == types.Bool:
		return integer(to, truth(v.isTrue(), nil).n)
	case to.isInteger() && v.n != nil:
		return integer(to, v.n)
	case to.isInteger() && !math.IsNaN(v.f) && !math.IsInf(v.f, 0):
		n, _ := big.NewFloat(v.f).Int(nil)
		return integer(to, n)
	case to.kind == pointer && v.n != nil:
		return value{typ: to, n: integer(p.size, v.n).n}
	}
	return value{typ: to, why: cmp.Or(v.why, errRuntime)}
}

// common applies C's usual arithmetic conversions.
func (p *parser) common(a, b *ctype) *ctype {
	switch {
	case !a.isInteger() && !a.isFloat(), !b.isInteger() && !b.isFloat():
		p.fail("it does arithmetic on something that is not a number")
	case a.kind == foreign || b.kind == foreign:
		return p.longDouble
	case a.isFloat() || b.isFloat():
		return basic(max(a.basic, b.basic))
	}
	x, y := a.basic, b.basic
	if x.Bits() < y.Bits() || x.Bits() == y.Bits() && types.IsSigned(x) {
		x = y
	}
	if x.Bits() < 32 {
		x = types.Int32
	}
	return basic(x)
}

// operate applies a binary operator to loaded values.
func (p *parser) operate(op string, a, b value) value {
	why := cmp.Or(a.why, b.why)
	switch {
	case op == "&&" || op == "||":
		p.needScalar(a)
		p.needScalar(b)
		if a.why == nil && a.isTrue() == (op == "||") {
			return truth(a.isTrue(), nil)
		}
		return truth(b.isTrue(), why)
	case a.typ.kind == pointer || b.typ.kind == pointer:
		return p.operateOnPointer(op, a, b)
	}
	t := p.common(a.typ, b.typ)
	isShift := op == "<<" || op == ">>"
	if isShift {
		t = p.common(a.typ, a.typ)
	} else {
		b = p.convert(b, t)
	}
	a = p.convert(a, t)
	switch {
	case isComparison(op):
		if why == nil && a.n != nil {
			a.f, b.f = float64(a.n.Cmp(b.n)), 0
		}
		return truth(map[string]bool{
			"<": a.f < b.f, "<=": a.f <= b.f, ">": a.f > b.f, ">=": a.f >= b.f, "==": a.f == b.f, "!=": a.f != b.f,
		}[op], why)
	case t.isFloat() || b.typ.isFloat():
		f, ok := map[string]float64{"+": a.f + b.f, "-": a.f - b.f, "*": a.f * b.f, "/": a.f / b.f}[op]
		if !ok {
			p.fail("%s needs integers", op)
		}
		result := floating(t, f)
		result.why = why
		return result
	case b.why != nil:
		return value{typ: t, why: why}
	case isShift && (b.n.Sign() < 0 || b.n.Cmp(big.NewInt(int64(t.basic.Bits()))) >= 0):
		return value{typ: t, why: p.errorf("it shifts %d bits by %d", t.basic.Bits(), b.n)}
	case (op == "/" || op == "%") && b.n.Sign() == 0:
		return value{typ: t, why: p.errorf("it divides by zero")}
	case why != nil:
		return value{typ: t, why: why}
	case op == "<<":
		return integer(t, new(big.Int).Lsh(a.n, uint(b.n.Int64())))
	case op == ">>":
		return integer(t, new(big.Int).Rsh(a.n, uint(b.n.Int64())))
	}
	return integer(t, integerOperators[op](new(big.Int), a.n, b.n))
}

var integerOperators = map[string]func(result, a, b *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	"&": (*big.Int).And, "|": (*big.Int).Or, "^": (*big.Int).Xor,
}

func isComparison(op string) bool {
	return precedence[op] == precedence["<"] || precedence[op] == precedence["=="]
}

func (p *parser) operateOnPointer(op string, a, b value) value {
	p.checkPointerOperands(op, a, b)
	if op != "+" && op != "-" {
		return p.operate(op, p.convert(a, p.size), p.convert(b, p.size))
	}
	if a.typ.kind != pointer {
		a, b = b, a
	}
	size, _, err := measure(p.target, a.typ.elem)
	check(err)
	signed := basic(types.IntOf(p.target.PointerSize, true))
	stride := integer(signed, big.NewInt(size))
	if b.typ.kind == pointer {
		return p.operate("/", p.operate("-", p.convert(a, signed), p.convert(b, signed)), stride)
	}
	return p.convert(p.operate(op, p.convert(a, signed), p.operate("*", p.convert(b, signed), stride)), a.typ)
}
