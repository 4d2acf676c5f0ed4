package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// helper returns a function that the checker writes, once for each id. Its body sees a parameter of
// class type as the object.
func (c *context) helper(name string, id key, params []types.Type, result types.Type, span source.Span, write func(*context, []typed.Expr) steps) *typed.Func {
	id = c.extend(id, name)
	if c.memo.helpers[id] != nil {
		return c.memo.helpers[id]
	}
	f := &function{Func: &typed.Func{Name: name, Display: name, Span: span, Result: result, Glue: true}, scope: c.scope.module.scope, result: result}
	f.origin = c.originAt(span, "")
	c.memo.helpers[id] = f.Func
	for _, t := range params {
		if types.IsClass(t) {
			t = types.Reference{Elem: t}
		}
		f.Params = append(f.Params, &typed.Local{Type: t, Span: span, Func: f.Func})
	}
	f.write = func(c *context) []typed.Stmt {
		args := make([]typed.Expr, len(f.Params))
		for i, p := range f.Params {
			args[i] = varOf(p, span)
			if p.Owned && (p.IsReference() || c.Lifecycle(p.Type).Drops) {
				args[i] = &typed.Move{Node: at(params[i], span), Local: p}
			} else if p.IsReference() {
				args[i] = deref(args[i])
			}
		}
		return write(c, args)
	}
	k := c.Checker
	f.Check = func() { k.checkBody(f, k.Diagnostics) }
	return f.Func
}

func directCall(f *typed.Func, span source.Span, args ...typed.Expr) *typed.Call {
	return &typed.Call{Node: at(f.Result, span), Func: f, Args: args}
}

// callHelper calls a function that is written for one place in the source, and that sees objects as they are given.
// A choice among methods needs one, so that a result which refers to an object is not copied.
func (c *context) callHelper(name string, id key, operands []typed.Expr, result types.Type, span source.Span, write func(*context, []typed.Expr) steps) typed.Expr {
	var params []types.Type
	var args []typed.Expr
	for _, e := range operands {
		if isScalarConstant(e) {
			id = c.keyOf(id, e.Type(), c.constantKey(e))
			continue
		}
		params = append(params, e.Type())
		if types.IsClass(e.Type()) {
			e = c.objectAddress(e)
		}
		args = append(args, e)
	}
	f := c.helper(name, c.keyOf(id, params, result, span), params, result, span, func(c *context, given []typed.Expr) steps {
		all := slices.Clone(operands)
		for i, e := range all {
			if !isScalarConstant(e) {
				all[i], given = given[0], given[1:]
			}
		}
		return write(c, all)
	})
	return directCall(f, span, args...)
}

// helperValue returns a helper whose parameters are scalars as a closure, for the library to call.
func (c *context) helperValue(f *typed.Func) typed.Expr {
	target := builtinAt(f.Name, f.Span, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
		args := make([]typed.Expr, len(call.Args))
		for i, arg := range call.Args {
			args[i] = c.value(arg.Value, nil)
		}
		return directCall(f, call.Span, args...)
	})
	describe := func() *closure { return &closure{target: target, name: f.Name} }
	return c.closureOf(c.closureType(c.keyOf(f), "function "+f.Name, f.Span, nil, describe), nil, f.Span)
}
