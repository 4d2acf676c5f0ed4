package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// applyByName checks apply(target, name, args…).
func (c *context) applyByName(call *syntax.Call, _ types.Type) typed.Expr {
	span, list := call.Span, types.Slice{Elem: c.any}
	args, last := call.Args, len(call.Args)-1
	if last == 2 && isName(argumentName(args[last]), "args") {
		args = append(args[:2:2], arguments(&spreading{at(marker("a starred sequence"), span), c.expr(args[last].Value, list)})...)
	}
	if !c.arity(&syntax.Call{ExprNode: call.ExprNode, Args: args}, "apply", 2, len(args)+2) {
		return c.abandon(args, span)
	}
	var s steps
	target := c.snapshot(&s, c.storable(c.expr(args[0].Value, nil)))
	name := c.convert(c.expr(args[1].Value, types.Str), types.Str)
	values := make([]typed.Expr, len(args)-2)
	for i := range values {
		values[i] = c.expr(args[i+2].Value, c.any)
	}
	operands := []typed.Expr{name, c.gathered(values, &param{typ: list}, span)}
	if isBad(target) || isBad(operands...) {
		return c.bad(span)
	}
	static := objectType(target.Type())
	accept := func(t types.Type) bool { return types.Identical(t, static) }
	if c.link(static); isDynamic(static) {
		accept = c.mayHold(static)
	}
	value := c.keep(&s, c.box(c.object(target), c.any))
	s.add(when(not(c.isPresent(value)), eval(c.callLibrary("_apply", "refuse_name", span, textConst("None", span), textConst("", span)))))
	return s.then(c.dispatchOn(value, "apply", c.keyOf(static), operands, c.any, span, accept, func(c *context, object typed.Expr, args []typed.Expr) steps {
		var methods []*funcDecl
		if r := recordOf(object.Type()); r != nil && !r.Library {
			methods = c.appliedMethods(r)
		}
		unknown := c.callLibrary("_apply", "refuse_name", span, textConst(object.Type().String(), span), args[0])
		return append(c.searchByName(methods, object, args[0], args[1], span), eval(unknown))
	}))
}

// appliedMethods lists, by name, what apply can find in a type.
func (c *context) appliedMethods(r *types.Record) []*funcDecl {
	methods := c.publicMethods(r)
	for _, n := range c.mro(r) {
		for _, iface := range n.interfaces {
			for _, m := range c.allMethods(iface) {
				if hasDefault(m) && !slices.ContainsFunc(methods, func(other *funcDecl) bool { return other.name() == m.name() }) {
					methods = append(methods, m)
				}
			}
		}
	}
	methods = slices.DeleteFunc(methods, func(m *funcDecl) bool { return m.has("extern") || m.property })
	slices.SortFunc(methods, func(a, b *funcDecl) int { return strings.Compare(a.name(), b.name()) })
	return methods
}

// searchByName is a binary search, which falls through if no method has the name.
func (c *context) searchByName(methods []*funcDecl, object, name, args typed.Expr, span source.Span) steps {
	if len(methods) == 0 {
		return nil
	}
	var s steps
	middle := len(methods) / 2
	order := c.keep(&s, c.callLibrary("_text", "compare", span, name, textConst(methods[middle].name(), span)))
	is := func(op string) typed.Expr { return compare(op, order, intConst(order.T, 0, span)) }
	s.add(when(is("=="), c.applyMethod(methods[middle], object, args, span)...), &typed.If{
		Span: span, Cond: is("<"),
		Then: c.searchByName(methods[:middle], object, name, args, span), Else: c.searchByName(methods[middle+1:], object, name, args, span),
	})
	return s
}

func (c *context) applyMethod(m *funcDecl, object, args typed.Expr, span source.Span) steps {
	name := textConst(m.name(), span)
	refuse := func(why string) steps {
		return steps{eval(c.callLibrary("_apply", "refuse_call", span, name, textConst(why, span)))}
	}
	f := c.signatureOf(m, object.Type(), span)
	switch {
	case f == nil || slices.ContainsFunc(f.params, func(p *param) bool { return p.syntax.Variadic }):
		return refuse("is generic or variadic")
	case types.IsAggregate(f.result) && !isInterface(f.result):
		return refuse("gives a " + f.result.String() + ", which is not a scalar or a pointer")
	case slices.ContainsFunc(f.params, func(p *param) bool { return !c.Lifecycle(p.typ).Copyable && (p.syntax.Move || !types.IsClass(p.typ)) }):
		return refuse("takes a value that cannot be copied")
	}
	var s steps
	required := 0
	for i, p := range f.params {
		if p.syntax.Default == nil {
			required = i + 1
		}
	}
	for count := required; count <= len(f.params); count++ {
		given := make([]syntax.Arg, count)
		for i, p := range f.params[:count] {
			take, _ := c.libraryName("_apply", "argument", span).(*funcRef)
			take.typeArgs = []typed.Expr{typeAt(p.typ, span)}
			given[i] = syntax.Arg{Name: p.syntax.Name, Value: ready(c.apply(take, arguments(args, number(int64(i), span), name), span, nil))}
		}
		result := c.apply(c.member(object, nameAt(m.name(), source.Span{}), span), given, span, nil)
		if f.result == types.Void {
			result = steps{eval(result)}.then(null(types.None, span))
		}
		var before steps
		result = c.snapshot(&before, result)
		s.add(when(c.compared("==", c.length(args), number(int64(count), span), span), append(before, c.returning(result, span))...))
	}
	return append(s, refuse(fmt.Sprintf("takes %s", plural(len(f.params), "argument")))...)
}
