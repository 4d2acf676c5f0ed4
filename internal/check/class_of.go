package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Types are constants, so type(x) is the type that x is declared with. This file has the uses of it that go by the
// object's own class instead, as Python's do, and warns of the others.

// comparedClasses checks type(a) is B and its kin by the classes at run time. It returns nil if those are known.
func (c *context) comparedClasses(x *syntax.Compare) typed.Expr {
	op := map[string]string{"is": "==", "==": "==", "is not": "!=", "!=": "!="}[x.Ops[0]]
	if op == "" || len(x.Ops) > 1 || c.sandbox || !slices.ContainsFunc(x.Operands, c.isClassAtRunTime) {
		return nil
	}
	var numbers []typed.Expr
	for _, operand := range x.Operands {
		if object := c.classOfSyntax(syntax.Unparen(operand)); object != nil {
			operand = object
		} else if c.typeIn(c.peek(operand)) == nil {
			return nil
		}
		numbers = append(numbers, c.typeID([]syntax.Expr{operand}, x.Span))
	}
	return c.compared(op, numbers[0], numbers[1], x.Span)
}

// isClassAtRunTime reports whether x is type(…) of an object that may be of a subclass.
func (c *context) isClassAtRunTime(x syntax.Expr) bool {
	object := c.classOfSyntax(syntax.Unparen(x))
	return object != nil && !c.scope.module.Library && c.hasSubclasses(objectType(c.peek(object).Type()))
}

func (c *context) hasSubclasses(t types.Type) bool {
	return types.IsClass(t) && c.link(t) != nil && isDynamic(t) && c.named[t].derived
}

// warnOfDeclaredClass warns of a use of an object's class, which takes the declared one.
func (c *context) warnOfDeclaredClass(t types.Type, span source.Span) {
	c.warnf("python", span, "this uses the class %s, even for an object of a subclass", t).
		Hint("call a method that each subclass overrides, or name the class")
}

// checkClassMethod warns if a class method that uses its class is called through an object that may have another.
func (c *context) checkClassMethod(object typed.Expr, m *funcDecl, span source.Span) {
	if !m.has("classmethod") || len(m.syntax.Params) == 0 || isExact(object) || !c.hasSubclasses(object.Type()) {
		return
	}
	class, isUsed := m.syntax.Params[0].Name.ID, false
	for _, s := range m.syntax.Body {
		syntax.Inspect(s, func(n syntax.Node) bool {
			call, isCall := n.(*syntax.Call)
			isUsed = isUsed || isCall && isName(call.Fun, class)
			return !isUsed
		})
	}
	if isUsed {
		c.warnOfDeclaredClass(object.Type(), span)
	}
}

// checkClassCall warns of type(x)(…).
func (c *context) checkClassCall(call *syntax.Call) {
	if c.isClassAtRunTime(call.Fun) {
		object := c.classOfSyntax(syntax.Unparen(call.Fun))
		c.warnOfDeclaredClass(objectType(c.peek(object).Type()), call.Fun.Range())
	}
}
