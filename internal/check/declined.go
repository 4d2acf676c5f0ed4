package check

import (
	"cmp"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks return NotImplemented. The method asks the other operand's reflected method itself, unless that is
// its caller, so the operators need not know that a method may decline.

// isNotImplemented reports whether x is the built-in name.
func (c *context) isNotImplemented(x syntax.Expr) bool {
	return isName(x, "NotImplemented") && c.lookup("NotImplemented") == c.universe.names["NotImplemented"]
}

func notImplemented(span source.Span) *builtinRef {
	return builtinAt("NotImplemented", span, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
		c.errorf("type", call.Fun.Range(), "only an operator's method can return NotImplemented").Hint("did you mean NotImplementedError?")
		return c.bad(call.Span)
	})
}

// counterpart returns the operator that a dunder is for, and the dunder that the other operand is asked by.
func counterpart(dunder string) (op, other string, isRight bool) {
	for op, name := range comparisonDunders {
		if name == dunder {
			return op, comparisonDunders[mirrored[op]], false
		}
	}
	for op := range inPlaceDunders {
		switch pair := arithmeticOperator(op); dunder {
		case pair.name:
			return op, pair.reflected, false
		case pair.reflected:
			return op, pair.name, true
		}
	}
	return "", "", false
}

// decline returns what the other operand makes of the operation, or else what Python does when neither knows.
func (c *context) decline(span source.Span) steps {
	d := c.fn.decl
	op, reflected, isRight := counterpart(d.name())
	if op == "" || !d.takesSelf() || len(d.syntax.Params) != 2 || c.fn.result == nil {
		c.errorf("type", span, "only the method of a comparison or a binary operator can return NotImplemented").
			Hint("to say that a method is missing, raise NotImplementedError")
		return nil
	}
	var s steps
	own, other := c.operandNamed(d.syntax.Params[0], span), c.operandNamed(d.syntax.Params[1], span)
	if isBad(own, other) {
		return nil
	}
	boxed := c.keep(&s, c.convert(other, c.any))
	s.add(c.askingOther(own, boxed, reflected, span))
	left, right := c.convert(own, c.any), typed.Expr(boxed)
	switch {
	case op == "==":
		return append(s, c.returning(c.identical(left, right, span), span))
	case op == "!=":
		return append(s, c.returning(c.negation(c.identical(left, right, span)), span))
	case isRight:
		left, right = right, left
	}
	return append(s, c.raise(c.callLibrary("_declined", "unsupported", span, textConst(op, span), left, right), span))
}

// operandNamed returns a parameter as it was passed, whatever tests have narrowed it to.
func (c *context) operandNamed(p *syntax.Param, span source.Span) typed.Expr {
	observer := c.Observer
	c.Observer = nil
	defer func() { c.Observer = observer }()
	e := c.value(nameAt(p.Name.ID, span), nil)
	return c.object(cmp.Or(c.widened[e], e))
}

// askingOther returns from the method with the answer of the other operand, if its class has one.
func (c *context) askingOther(own, other typed.Expr, reflected string, span source.Span) typed.Stmt {
	answers := c.classesWhere(other, "declined "+reflected, func(t types.Type) bool { return !isLibrarys(t) && c.offers(t, reflected) })
	asked := c.tryAmong(answers, reflected, own, c.fn.result, span)
	word := c.word(false)
	here, there := c.cast(retype(addr(own), types.VoidPointer), word, span), c.cast(part(other, dataField(types.VoidPointer)), word, span)
	var s steps
	outer := c.keep(&s, c.callLibrary("_declined", "begin", span, here, there))
	s.add(&typed.Defer{Span: span, Body: steps{eval(c.callLibrary("_declined", "end", span, outer))}})
	s.add(c.returning(asked.call, span))
	return when(and(asked.applies, c.callLibrary("_declined", "may_ask", span, here, there)), s...)
}
