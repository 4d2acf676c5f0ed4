package check

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file chooses the method for a binary operator, as Python does: the left operand's, or else the right one's
// reflected method, which comes first if the right operand's class derives from the left's.

// operator is the pair of methods that a binary operator may call.
type operator struct {
	name, reflected string
	isComparison    bool
}

func arithmeticOperator(op string) operator {
	return operator{name: dunderFor(op, ""), reflected: dunderFor(op, "r")}
}

func comparisonOperator(op string) operator {
	return operator{name: comparisonDunders[op], reflected: comparisonDunders[mirrored[op]], isComparison: true}
}

// hasOperator reports whether the type of x or of y has a method that accepts the other.
func (c *context) hasOperator(op operator, x, y typed.Expr) bool {
	return c.accepts(x.Type(), op.name, y) || c.accepts(y.Type(), op.reflected, x)
}

// hasComparison is hasOperator for a comparison, where __eq__ answers != too.
func (c *context) hasComparison(op string, x, y typed.Expr) bool {
	return c.hasOperator(comparisonOperator(op), x, y) || op == "!=" && c.hasOperator(comparisonOperator("=="), x, y)
}

// accepts reports whether t has a method of a name that is meant for an operand. One that takes a number is meant
// for every number, so that a missing cast is an error, and does not choose something else.
func (c *context) accepts(t types.Type, name string, operand typed.Expr) bool {
	m := c.method(t, name)
	if m == nil {
		return false
	}
	isNumber := isNumeric(operand.Type())
	want := c.soleParameter(m, t, operand.Range())
	switch {
	case want == nil && types.IsText(t): // its generic operators take any text
		return !isNumber || operand.Type() == types.Char
	case want == nil || want == types.Invalid:
		return true
	case isNumber && isVector(want):
		return true
	case isNumber && !isInterface(want) && !types.IsText(want):
		_, isEnum := want.(*types.Enum)
		return isNumeric(want) && (!isEnum || want == operand.Type())
	}
	return c.converts(operand, crossingClass(want)) || c.converts(operand, want)
}

// operatorCall calls the method for an operator, or returns nil if the types of the operands have none.
func (c *context) operatorCall(op operator, x, y typed.Expr, span source.Span) typed.Expr {
	if c.method(x.Type(), op.name) == nil && c.method(y.Type(), op.reflected) == nil {
		return nil
	}
	isSettled := !mayHaveOtherClass(x) && c.reflectsFirst(op, x.Type(), y.Type())
	if isSettled && c.accepts(y.Type(), op.reflected, x) {
		return c.reflectedCall(op, x, y, span)
	}
	declared := func(c *context, x, y typed.Expr) typed.Expr { return c.declaredOperatorCall(op, x, y, span) }
	if e := c.bySubclasses(op, x, y, span, declared); e != nil {
		return e
	}
	return declared(c, x, y)
}

// declaredOperatorCall calls the left operand's method, unless only the right one's accepts the operands.
func (c *context) declaredOperatorCall(op operator, x, y typed.Expr, span source.Span) typed.Expr {
	hasLeft, hasRight := c.method(x.Type(), op.name) != nil, c.method(y.Type(), op.reflected) != nil
	if hasLeft && hasRight && x.Type() != y.Type() {
		hasLeft = c.accepts(x.Type(), op.name, y) && !c.needsCast(x.Type(), op.name, y)
	}
	if hasLeft {
		return c.callMethod(x, op.name, span, y)
	}
	return c.reflectedCall(op, x, y, span)
}

// needsCast reports whether a number does not convert to what a method of t takes.
func (c *context) needsCast(t types.Type, name string, operand typed.Expr) bool {
	want := c.soleParameter(c.method(t, name), t, operand.Range())
	return want != nil && isNumeric(operand.Type()) && !c.converts(operand, want)
}

func (c *context) reflectedCall(op operator, x, y typed.Expr, span source.Span) typed.Expr {
	var s steps
	x = c.snapshot(&s, x)
	return s.then(c.callMethod(y, op.reflected, span, x))
}

// reflectsFirst reports whether the reflected method of the class right comes before the method of the class left.
func (k *Checker) reflectsFirst(op operator, left, right types.Type) bool {
	base, derived := recordOf(left, types.Class), recordOf(right, types.Class)
	if base == nil || derived == nil || base == derived {
		return false
	}
	own := k.method(derived, op.reflected)
	return own != nil && derived.Inherits(base) && (op.isComparison || own != k.method(base, op.reflected))
}

// bySubclasses returns an operator on two objects as their classes at run time have it. Where those add nothing to
// the types of x and y, its value is that of declared. It returns nil if the types alone decide.
func (c *context) bySubclasses(op operator, x, y typed.Expr, span source.Span, declared func(c *context, x, y typed.Expr) typed.Expr) typed.Expr {
	if !types.IsClass(x.Type()) || !types.IsClass(y.Type()) || isLibrarys(x.Type()) && isLibrarys(y.Type()) && !isDynamic(x.Type()) {
		return nil
	}
	hasLeft, hasRight := c.accepts(x.Type(), op.name, y), c.accepts(y.Type(), op.reflected, x)
	c.noteIfHeaderless(x, span, op.name)
	mayAskRight := !hasLeft || c.isA(x.Type(), y.Type()) || c.isA(y.Type(), x.Type())
	if mayAskRight {
		c.noteIfHeaderless(y, span, op.reflected)
	}
	if !mayHaveOtherClass(x) && !mayHaveOtherClass(y) {
		return nil
	}
	var result types.Type
	if !c.quietly(func() { result = declared(c, x, y).Type() }) {
		return nil
	}
	return c.callHelper(op.name, c.keyOf(op), []typed.Expr{x, y}, result, span, func(c *context, args []typed.Expr) steps {
		x, y := args[0], args[1]
		var s steps
		if isDynamic(x.Type()) && isDynamic(y.Type()) {
			first := c.tryMethod(y, op.reflected, x, result, span)
			s.add(when(and(c.derivesFromLeft(op, x, y, span), first.applies), c.yielding(first.call, span)...))
		}
		if !hasLeft && isDynamic(x.Type()) {
			left := c.tryMethod(x, op.name, y, result, span)
			s.add(when(left.applies, c.yielding(left.call, span)...))
		}
		if !hasLeft && !hasRight && isDynamic(y.Type()) {
			right := c.tryMethod(y, op.reflected, x, result, span)
			s.add(when(right.applies, c.yielding(right.call, span)...))
		}
		return append(s, c.yielding(declared(c, x, y), span)...)
	})
}

// derivesFromLeft tests reflectsFirst for the classes that two virtual objects have at run time.
func (c *context) derivesFromLeft(op operator, x, y typed.Expr, span source.Span) typed.Expr {
	left := x.Type()
	differ := and(c.isPresent(x), and(c.isPresent(y), compare("!=", c.numberOf(x), c.numberOf(y))))
	reflects := c.classesWith(y, op.reflected)
	derives := c.onClass(reflects, "derives", c.keyOf(op), x, types.Bool, span, func(c *context, y, x typed.Expr) steps {
		test := typed.Expr(boolConst(false, span))
		for _, base := range recordOf(y.Type()).MRO {
			if c.isA(base, left) && c.reflectsFirst(op, base, y.Type()) {
				test = or(test, compare("==", c.numberOf(x), &typed.TypeID{Node: at(types.Uint32, span), Of: base}))
			}
		}
		return c.yielding(test, span)
	})
	return and(differ, and(c.isAmong(reflects), derives))
}
