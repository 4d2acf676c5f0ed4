package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file lets a pointer to a class use the operators of its class. A raw pointer never does, and any other
// falls back on its address where the class has no method for the operands.

// isRaw reports whether a pointer is only an address, in the code that is being checked.
func (c *context) isRaw(p types.Pointer) bool {
	return p.Raw == types.AlwaysRaw || p.Raw == types.RawInLibrary && c.scope.module.Library
}

// standsForObject reports whether a value of type t is a pointer that uses its class's operators.
func (c *context) standsForObject(t types.Type) bool {
	p, isPointer := t.(types.Pointer)
	if !isPointer || c.isRaw(p) {
		return false
	}
	isRenum := recordOf(p.Elem, types.Renum) != nil
	return types.IsClass(p.Elem) || isRenum && c.definesPointerOperator(p.Elem)
}

// isOnlyAddress reports whether a value of type t is a pointer that stands for neither an object nor text.
func (c *context) isOnlyAddress(t types.Type) bool {
	_, isPointer := t.(types.Pointer)
	return (isPointer || heldArray(t)) && !c.standsForObject(t)
}

// operandObject returns the object that a pointer stands for, and any other value as it is.
func (c *context) operandObject(e typed.Expr) typed.Expr {
	if c.standsForObject(e.Type()) {
		return deref(e)
	}
	return c.unwrapped(e)
}

// arithmeticOperands returns the operands of x op y, with objects for the pointers unless op is to move them.
func (c *context) arithmeticOperands(op string, x, y typed.Expr, span source.Span) (left, right typed.Expr) {
	x, y = c.unwrapped(x), c.unwrapped(y)
	left, right = c.operandObject(x), c.operandObject(y)
	if !isPointerArithmetic(op, x.Type(), y.Type()) {
		return left, right
	}
	isAboutAddresses := c.scope.module.Library || c.isOnlyAddress(x.Type()) || c.isOnlyAddress(y.Type())
	if !isAboutAddresses && c.hasOperator(arithmeticOperator(op), left, right) {
		c.linter().ObjectOperator(op, x, y, span)
		return left, right
	}
	if !isAboutAddresses && left != x {
		c.noteUndispatched(left.Type(), span, dunderFor(op, ""))
	}
	c.linter().AddressOperator(x, y)
	return x, y
}

// isPointerArithmetic reports whether C gives a op b a meaning, where one operand is a pointer.
func isPointerArithmetic(op string, a, b types.Type) bool {
	isPointer := func(t types.Type) bool { return isDataPointer(crossingArray(t)) }
	switch op {
	case "+":
		return isPointer(a) && isCount(b) || isCount(a) && isPointer(b)
	case "-":
		return isPointer(a) && (isCount(b) || isPointer(b))
	}
	return false
}

// isCount reports whether a value of type t can say how far to move, or how often to repeat.
func isCount(t types.Type) bool {
	return types.IsInteger(types.Underlying(t))
}

// comparedThroughPointers compares by the methods of the objects that pointers stand for. It returns nil if no
// operand is such a pointer, or if no method can apply.
func (c *context) comparedThroughPointers(op string, x, y typed.Expr, span source.Span) typed.Expr {
	left, right := c.operandObject(x), c.operandObject(y)
	hasPointer := left != x || right != y
	// A method compares &self to learn whether two objects are one.
	isAboutAddresses := c.isOnlyAddress(x.Type()) || c.isOnlyAddress(y.Type()) || isOwnAddress(x) || isOwnAddress(y)
	if !hasPointer || isAboutAddresses {
		return nil
	}
	if !c.hasComparison(op, left, right) {
		c.warnOfAddressOrder(op, left, span)
		return c.bySubclasses(comparisonOperator(op), left, right, span, func(c *context, x, y typed.Expr) typed.Expr {
			if op == "!=" {
				return c.negation(c.compared("==", addr(x), addr(y), span))
			}
			return c.comparedAddresses(op, addr(x), addr(y), span)
		})
	}
	c.linter().ObjectOperator(op, x, y, span)
	if op != "==" && op != "!=" {
		return c.compared(op, left, right, span)
	}
	var s steps
	x, y = c.snapshot(&s, x), c.snapshot(&s, y)
	result := c.compared(op, c.operandObject(x), c.operandObject(y), span)
	if result.Type() != types.Bool {
		return s.then(result)
	}
	// None equals only None, and has no method to ask.
	hasLeft, hasRight := c.isPresent(x), c.isPresent(y)
	return s.then(choose(and(hasLeft, hasRight), result, compare(op, hasLeft, hasRight)))
}

// isOwnAddress reports whether e is &self.
func isOwnAddress(e typed.Expr) bool {
	v, _ := e.(*typed.Var)
	return v != nil && v.Local.Self
}

// ownAddress makes &self raw in the methods that compare or hash, which it would otherwise call again without end.
func (c *context) ownAddress(p typed.Expr) typed.Expr {
	if !isOwnAddress(p) || c.fn.decl == nil {
		return p
	}
	name := c.fn.decl.name()
	if name != "__hash__" && !isDunderIn(comparisonDunders, name) {
		return p
	}
	raw := p.Type().(types.Pointer)
	raw.Raw = types.AlwaysRaw
	return retype(p, raw)
}

// warnOfAddressOrder warns of p <= q and its kin, where the class has an order but not this operator.
func (c *context) warnOfAddressOrder(op string, object typed.Expr, span source.Span) {
	t := object.Type()
	if op != "==" && op != "!=" && c.definesAny(t, "__lt__", "__le__", "__gt__", "__ge__") {
		c.warnf("python", span, "this compares addresses, as %s has no %s for these operands", t, comparisonDunders[op]).
			Hint("define it, or cast the pointers to void*")
	}
}

// asTypeArgument returns a type as a generic sees it. How the library wrote a pointer does not go with it.
func asTypeArgument(t types.Type) types.Type {
	if p, ok := t.(types.Pointer); ok && p.Raw == types.RawInLibrary {
		p.Raw = types.NeverRaw
		return p
	}
	return t
}

// rawPositions lists which of some types are raw pointers to classes.
func rawPositions(list []types.Type) []int {
	var positions []int
	for i, t := range list {
		if p, ok := t.(types.Pointer); ok && p.Raw == types.AlwaysRaw && recordOf(p.Elem, types.Class, types.Renum) != nil {
			positions = append(positions, i)
		}
	}
	return positions
}

// checkSpelling warns of an instance that is written both with a raw pointer and with one that stands for its
// object. The two are one type, whose pointers are all as it was first written.
func (k *Checker) checkSpelling(instance types.Type, args []types.Type, span source.Span) {
	r := recordOf(instance)
	if r == nil || k.inLibrary(span) {
		return
	}
	first, now := rawPositions(r.Args), rawPositions(args)
	for i, t := range args {
		isRaw := slices.Contains(first, i)
		if isRaw != slices.Contains(now, i) && k.definesPointerOperator(elemOf(t)) {
			k.warnOnce(k.keyOf(instance), span, "the pointers in this %s %s the operators of %s, as its type is also written with %s",
				instance, pick(isRaw, "skip", "use"), elemOf(t), pick(isRaw, "rawptr or a type parameter", "a plain pointer")).
				Hint("write (*p)[i] or *p == *q for the operators, and 'is' for the address")
		}
	}
}

// definesPointerOperator reports whether a class has a method that a raw pointer to it would skip.
func (k *Checker) definesPointerOperator(t types.Type) bool {
	return k.definesAny(t, "__getitem__", "__at__", "__add__", "__sub__", "__bool__", "__len__", "__hash__",
		"__eq__", "__lt__", "__le__", "__gt__", "__ge__")
}
