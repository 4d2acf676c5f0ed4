package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file lets the library give its functions what Python's have.

// functionAttribute returns what f.name means for a function of the library: the function f__name beside it, or nil.
func functionAttribute(f *funcDecl, name string) *funcDecl {
	if !f.scope.module.Library || f.owner != nil {
		return nil
	}
	attribute, _ := f.scope.module.scope.names[f.name()+"__"+name].(*funcDecl)
	return attribute
}

func (c *context) isForwarder(t types.Type) bool {
	m := c.method(objectType(t), "__call__")
	return m != nil && m.has("forwards")
}

// callForwarder checks a call of an object whose __call__ passes *args to its field __wrapped__. The arguments are bound
// as for that Callable, so a decorated function keeps its parameters' names, types and defaults.
func (c *context) callForwarder(fn typed.Expr, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	var s steps
	object := c.object(fn)
	wrapped := recordOf(c.member(object, nameAt("__wrapped__", source.Span{}), span).Type(), types.Function)
	if wrapped == nil {
		return c.abandon(args, span)
	}
	f := c.withSignature(c.named[wrapped].prototype, fn)
	params := make([]*syntax.Param, len(f.params))
	for i, p := range f.params {
		params[i] = p.syntax
	}
	bound, ok := c.match(c.text(fn.Range()), params, args, span)
	if !ok {
		return c.abandon(args, span)
	}
	isInOrder := slices.IsSortedFunc(bound, func(a, b argument) int { return a.param - b.param })
	values := make([]typed.Expr, len(params))
	for i := range bound {
		value := c.convert(c.checkArgumentOf(f, &bound[i]), f.params[bound[i].param].typ)
		if !isInOrder {
			value = c.snapshot(&s, value)
		}
		values[bound[i].param] = value
	}
	for _, i := range omitted(params, bound) {
		values[i] = c.convert(c.defaultArgument(f, f.params[i], span), f.params[i].typ)
	}
	if isBad(values...) {
		return c.bad(span)
	}
	return s.then(c.apply(c.member(object, nameAt("__call__", source.Span{}), span), arguments(values...), span, want))
}

// askOfType checks f(x) for a type or in a constant expression, where f only asks about the type T of x: it calls
// f.of_type[T]().
func (c *context) askOfType(d *funcDecl, x syntax.Expr, span source.Span) typed.Expr {
	question := funcAt(d.scope.names[d.name()+"__of_type"].(*funcDecl), span)
	question.typeArgs = []typed.Expr{typeAt(c.subjectType(x), x.Range())}
	return c.apply(question, nil, span, nil)
}
