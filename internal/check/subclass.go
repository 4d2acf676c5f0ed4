package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file calls a dunder that only a subclass defines, through a type that lacks it.
//
// Which subclasses exist is known only when the program is linked. So an operation with a default, such as the truth
// of an object, first tests whether the object's class is among those with a method for it. If so it calls a helper,
// which is written for each such class and sees the object as that. Where no class has the method, the test is a
// constant, and costs nothing.

// mayHaveOtherClass reports whether the type of a value at run time can be told, and may differ from its own.
func mayHaveOtherClass(x typed.Expr) bool {
	return isInterface(x.Type()) || types.IsClass(x.Type()) && isDynamic(x.Type()) && !isExact(x)
}

// mayBeSubclass is mayHaveOtherClass, for an operation that would use some dunders.
func (c *context) mayBeSubclass(x typed.Expr, span source.Span, names ...string) bool {
	c.noteIfHeaderless(x, span, names...)
	return mayHaveOtherClass(x)
}

// noteIfHeaderless notes that x cannot be asked for its class, so a subclass with one of the dunders is worth a warning.
func (c *context) noteIfHeaderless(x typed.Expr, span source.Span, names ...string) {
	if !isDynamic(x.Type()) && !isExact(x) {
		c.noteUndispatched(x.Type(), span, names...)
	}
}

// definesAny reports whether t has a method of one of some names.
func (k *Checker) definesAny(t types.Type, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return k.method(t, name) != nil })
}

// offers reports whether t has a method that a call through one of its bases should reach.
func (k *Checker) offers(t types.Type, name string) bool {
	m := k.method(t, name)
	return m != nil && m.takesSelf() && !m.has("novirtual") && !m.has("static")
}

// classes is some of the types that a value may have at run time. The value can be evaluated again.
type classes struct {
	of     typed.Expr
	name   string
	admits func(types.Type) bool
}

func (c *context) classesWhere(x typed.Expr, name string, admits func(types.Type) bool) classes {
	mayHold := c.mayHold(x.Type())
	return classes{x, name, func(t types.Type) bool { return admits(t) && mayHold(t) }}
}

func (c *context) classesWith(x typed.Expr, method string) classes {
	return c.classesWhere(x, method, func(t types.Type) bool { return c.offers(t, method) })
}

// isAmong tests whether a value that is not None has one of the classes.
func (c *context) isAmong(set classes) typed.Expr {
	t := set.of.Type()
	q := c.query("has "+set.name, c.keyOf(t), recordOf(t), func(t types.Type) typed.Expr { return answerIf(set.admits(t)) })
	return &typed.Test{Node: at(types.Bool, set.of.Range()), Query: q, Number: c.numberOf(set.of)}
}

// defines tests whether the type that a value has at run time has a method. The value is not None.
func (c *context) defines(x typed.Expr, method string, span source.Span) typed.Expr {
	if c.method(x.Type(), method) != nil {
		return boolConst(true, span)
	} else if !c.mayBeSubclass(x, span, method) {
		return boolConst(false, span)
	}
	return c.isAmong(c.classesWith(x, method))
}

// onClass runs what write gives for the class that a value has, which is among some. The operand may be nil.
func (c *context) onClass(set classes, purpose string, id key, operand typed.Expr, result types.Type, span source.Span,
	write func(c *context, object, operand typed.Expr) steps) typed.Expr {
	id = c.keyOf(id, set.of.Type(), result, span)
	var args []typed.Expr
	switch {
	case operand == nil:
	case isScalarConstant(operand): // it takes its type from the method
		id = c.keyOf(id, operand.Type(), c.constantKey(operand))
	case types.IsClass(operand.Type()):
		args = []typed.Expr{c.objectAddress(operand)}
	default:
		args = []typed.Expr{operand}
	}
	return c.dispatchOn(c.box(set.of, c.any), purpose+" "+set.name, id, args, result, span, set.admits,
		func(c *context, object typed.Expr, args []typed.Expr) steps {
			switch {
			case len(args) == 0:
				return write(c, object, operand)
			case types.IsClass(operand.Type()):
				return write(c, object, deref(args[0]))
			}
			return write(c, object, args[0])
		})
}

func isScalarConstant(e typed.Expr) bool {
	_, ok := e.(*typed.Const)
	return ok
}

// attempt is a call that may be made only if a test has passed.
type attempt struct{ applies, call typed.Expr }

// tryMethod calls a method of the class that an object has at run time, if that has one which takes the operand.
// Both can be evaluated again.
func (c *context) tryMethod(object typed.Expr, name string, operand typed.Expr, result types.Type, span source.Span) attempt {
	return c.tryAmong(c.classesWith(object, name), name, operand, result, span)
}

// tryAmong is tryMethod, for only some of the classes that have the method.
func (c *context) tryAmong(set classes, name string, operand typed.Expr, result types.Type, span source.Span) attempt {
	takes := c.onClass(set, "accepts", key{}, operand, types.Bool, span, func(c *context, object, operand typed.Expr) steps {
		test, _ := c.operandOf(object.Type(), name, operand, span)
		return c.yielding(test, span)
	})
	call := c.onClass(set, "call", key{}, operand, result, span, func(c *context, object, operand typed.Expr) steps {
		_, operand = c.operandOf(object.Type(), name, operand, span)
		if operand == nil {
			return steps{c.panicking("the operand does not suit "+name, span)} // ruled out by the test
		}
		return c.yieldResultOf(object, name, operand, span)
	})
	return attempt{and(c.isPresent(set.of), and(c.isAmong(set), takes)), call}
}

// operandOf returns a test of whether a method of t takes an operand, and the operand as it does; or nil if it never does.
func (c *context) operandOf(t types.Type, name string, operand typed.Expr, span source.Span) (test, passed typed.Expr) {
	if c.accepts(t, name, operand) {
		return boolConst(true, span), operand
	}
	want := classOrValue(c.soleParameter(c.method(t, name), t, span))
	if !isDynamic(operand.Type()) {
		return boolConst(false, span), nil
	}
	return c.isInstance(operand, want, span), c.narrowTo(operand, want)
}

// yieldResultOf returns what a method gives from a helper, whose result was chosen before the method was known.
func (c *context) yieldResultOf(object typed.Expr, name string, operand typed.Expr, span source.Span) steps {
	var call typed.Expr
	if !c.quietly(func() { call = c.callMethod(object, name, span, operand) }) {
		return c.unsuitable(object, name, "cannot take a "+operand.Type().String(), span)
	}
	want, m := c.fn.result, c.method(object.Type(), name)
	var s steps
	switch {
	case isDunderIn(inPlaceDunders, name) && changesSelf(m):
		s.add(eval(call))
		call = object
	case want == types.Bool && call.Type() != types.Void:
		return c.yielding(c.truth(call), span)
	}
	isSliced := types.IsClass(want) && types.IsClass(call.Type()) && call.Type() != want && typed.IsTemporary(call)
	var rest steps
	if isSliced || !c.quietly(func() { rest = c.yielding(call, span) }) {
		return c.unsuitable(object, name, "does not give a "+want.String(), span)
	}
	return append(s, rest...)
}

// unsuitable warns of a method that a program may reach, but that does not fit there. Reaching it is a panic.
func (c *context) unsuitable(object typed.Expr, name, why string, span source.Span) steps {
	message := object.Type().String() + "." + name + " " + why
	c.warnOnce(c.keyOf(object.Type(), name), c.usersSpan(span), "%s, so this panics if it is the method to call", message)
	return steps{c.panicking(message, span)}
}
