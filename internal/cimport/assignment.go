package cimport

import (
	"math/big"
	"slices"
	"strings"

	"github.com/viper/viper/internal/types"
)

// This file reads the expressions that change something, and holds a use of a macro to C's rules about types. What
// passes here must compile, so that a misuse is reported at the Viper line and not by the C compiler.

var assignmentOperators = []string{"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="}

func (p *parser) assignment() value {
	defer p.nest()()
	target := p.conditional()
	if !slices.Contains(assignmentOperators, p.peek()) {
		return target
	}
	op := strings.TrimSuffix(p.next(), "=")
	v := p.load(p.assignment())
	if op != "" {
		v = p.operate(op, p.load(target), v)
	}
	return p.store(target, v)
}

// stepped gives the result of ++ or --.
func (p *parser) stepped(target value) value {
	return p.store(target, p.operate("+", p.load(target), integer(basic(types.Int32), big.NewInt(1))))
}

func (p *parser) store(target, v value) value {
	check(target.typ.why)
	switch {
	case !target.place && !target.bitField || target.typ.kind == array:
		p.fail("it assigns to something that is not a variable")
	case target.typ.isConst:
		p.fail("it assigns to something that is const")
	}
	if target.root == nil || !target.root.isLocal {
		p.noteAction()
	}
	p.noteChange(target, "assigns to it")
	p.checkAssignable(v, target.typ)
	return value{typ: target.typ.unqualified(), why: errRuntime}
}

func (t *ctype) isNumber() bool { return t.isInteger() || t.isFloat() }

func (v value) isNull() bool { return v.why == nil && v.n != nil && v.n.Sign() == 0 }

// needScalar returns a loaded value, which must be something that can be true or false.
func (p *parser) needScalar(v value) value {
	if !v.typ.isNumber() && v.typ.kind != pointer {
		p.fail("it needs a number or a pointer, and has %s", v.typ)
	}
	return v
}

// checkAssignable checks that a loaded value converts to a type without a cast.
func (p *parser) checkAssignable(v value, to *ctype) {
	p.checkCopy(to)
	if p.use != nil && !isAssignable(v, to) {
		p.fail("it needs %s, and has %s", to.unqualified(), v.typ.unqualified())
	}
}

func (p *parser) checkCopy(t *ctype) {
	if r := t.innermost().record; r != nil && r.isManaged {
		p.fail("it copies a %s, which only Viper can do", t)
	}
}

func isAssignable(v value, to *ctype) bool {
	from := v.typ
	switch {
	case to.isNumber():
		return from.isNumber() || from.kind == pointer && to.basic == types.Bool
	case to.kind == pointer && from.kind == pointer:
		return from.elem.isVoid() || to.elem.isVoid() || isAlike(from.elem, to.elem)
	case to.kind == pointer:
		return from.isInteger() && v.isNull()
	}
	return isAlike(from, to)
}

func (p *parser) checkCast(v value, to *ctype) {
	if p.use == nil || to.isVoid() || to.kind == broken {
		return
	}
	from := p.load(v).typ
	isWord := func(t *ctype) bool { return t.isInteger() || t.kind == pointer }
	isValid := isWord(from) && isWord(to) || from.isNumber() && to.isNumber() || isAlike(from, to)
	if !isValid || v.isText() && to.isInteger() {
		p.fail("it casts %s to %s", from, to)
	}
}

func (p *parser) checkPointerOperands(op string, a, b value) {
	if p.use == nil {
		return
	}
	areAlike := a.typ.kind == pointer && isAssignable(b, a.typ) || b.typ.kind == pointer && isAssignable(a, b.typ)
	isOffset := b.typ.isInteger() && (op == "+" || op == "-") || a.typ.isInteger() && op == "+"
	isDistance := op == "-" && a.typ.kind == b.typ.kind && areAlike
	isValid := isOffset || isDistance || areAlike && isComparison(op)
	if !isValid || a.isLetter || b.isLetter {
		p.fail("it applies %s to %s and %s", op, a.typ, b.typ)
	}
}

// isAlike reports whether two types differ at most in their signs and qualifiers.
func isAlike(a, b *ctype) bool {
	return matches(a, b, func(a, b *ctype) bool {
		isSameWidth := types.IsInteger(a.basic) && types.IsInteger(b.basic) && a.basic.Bits() == b.basic.Bits()
		return a.basic == b.basic || isSameWidth
	})
}

func sameType(a, b *ctype) bool {
	return matches(a, b, func(a, b *ctype) bool {
		return a.basic == b.basic && a.plainChar == b.plainChar && a.isConst == b.isConst && a.isVolatile == b.isVolatile
	})
}

// matches reports whether two types are built alike, and each pair of their parts agrees.
func matches(a, b *ctype, agree func(a, b *ctype) bool) bool {
	if a == nil || b == nil {
		return a == b
	}
	isSameRecord := a.record == b.record || a.kind == foreign && b.kind == foreign && a.record.alias == b.record.alias
	isSameLength := a.length == b.length || a.length == types.Flexible || b.length == types.Flexible
	isSameParam := func(x, y param) bool { return matches(x.typ.unqualified(), y.typ.unqualified(), agree) }
	return a.kind == b.kind && isSameRecord && isSameLength && agree(a, b) && matches(a.elem, b.elem, agree) &&
		slices.EqualFunc(a.params, b.params, isSameParam)
}
