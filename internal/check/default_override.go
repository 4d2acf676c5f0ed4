package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file gives a dispatched call the default arguments of the method that it reaches.
//
// A default that is a constant is passed by the caller, and a method with another default is reached through an
// adapter that replaces it. Any other default may have effects, so the caller passes a placeholder, and every method
// is reached through an adapter.

func placeholder(span source.Span) typed.Expr { return boolConst(false, span) }

// constantDefault returns the default of a parameter if that is a constant scalar, and otherwise nil.
func (c *context) constantDefault(f *function, p *param) (value typed.Expr) {
	if p.syntax.Default == nil || p.local == nil {
		return nil
	}
	ok := c.quietly(func() { value = c.passed(c.defaultArgument(f, p, p.syntax.Span), p, f) })
	if !ok || !isScalarConstant(value) {
		return nil
	}
	return value
}

// deferredDefaults lists the parameters for which a dispatched call passes a placeholder.
func (c *context) deferredDefaults(prototype *function, ref *funcRef) []int {
	return slices.DeleteFunc(slices.Clone(ref.omitted), func(i int) bool { return c.constantDefault(prototype, prototype.params[i]) != nil })
}

// dispatchedSignature returns a function with the parameters that a dispatched call of a prototype passes.
func (c *context) dispatchedSignature(prototype *function, ref *funcRef) *typed.Func {
	deferred := c.deferredDefaults(prototype, ref)
	if len(deferred) == 0 {
		return prototype.Func
	}
	f := *prototype.Func
	f.Params = slices.Clone(f.Params)
	for _, i := range deferred {
		f.Params[1+i] = &typed.Local{Type: types.Bool, Func: &f}
	}
	return &f
}

// leaveDefaults takes out of a dispatched call the defaults that are for the method it reaches to evaluate.
func (c *context) leaveDefaults(call *typed.Call, ref *funcRef, prototype *function) {
	call.Func = c.dispatchedSignature(prototype, ref)
	for _, i := range c.deferredDefaults(prototype, ref) {
		if !isBad(call.Args[1+i]) {
			call.Args[1+i] = placeholder(call.Span)
		}
	}
}

// changesDefaults reports whether the method m needs other arguments than a dispatched call passes for its defaults.
func (c *context) changesDefaults(m *funcDecl, ref *funcRef, prototype *function) bool {
	return slices.ContainsFunc(ref.omitted, func(i int) bool {
		passed := c.constantDefault(prototype, prototype.params[i])
		if passed == nil {
			return true
		}
		if m == prototype.decl || !hasOwnDefault(m, i) {
			return false
		}
		own := &param{syntax: m.params()[i], typ: prototype.params[i].typ, local: prototype.params[i].local}
		value := c.constantDefault(&function{Func: prototype.Func, decl: m, scope: m.scope}, own)
		return value == nil || c.constantKey(value) != c.constantKey(passed)
	})
}

func hasOwnDefault(m *funcDecl, i int) bool {
	return m != nil && i < len(m.params()) && m.params()[i].Default != nil
}

// forwardedArguments returns the arguments with which an adapter calls m. Of those that the caller omitted, it leaves
// out the ones for which m has a default, and gives the others the prototype's.
func (c *context) forwardedArguments(m *funcDecl, prototype *function, omitted []int, values []typed.Expr, span source.Span) []syntax.Arg {
	var args []syntax.Arg
	byName := false
	for i, p := range prototype.params {
		value := values[i]
		switch isOmitted := slices.Contains(omitted, i); {
		case isOmitted && m != prototype.decl && hasOwnDefault(m, i):
			byName = true
			continue
		case isOmitted:
			value = c.defaultArgument(prototype, p, span)
		case p.syntax.Variadic && byName:
			continue // it is empty, as an argument before it was omitted
		case p.syntax.Variadic && p.syntax.Type != nil:
			value = &spreading{at(marker("a starred sequence"), span), value}
		}
		arg := syntax.Arg{Value: ready(value)}
		if hasName := m != nil && i < len(m.params()) && !p.syntax.Variadic; hasName && (byName || m.params()[i].KeywordOnly) {
			arg.Name = nameAt(m.params()[i].Name.ID, source.Span{})
		}
		args = append(args, arg)
	}
	return args
}

// completeOverrides gives an override the last parameters that it leaves out, where the library's method lends them.
func (c *context) completeOverrides(n *named) {
	if n.record() == nil || len(n.record().Bases) == 0 {
		return
	}
	bases := c.mro(n.typ)[1:]
	for _, m := range n.order {
		lender := slices.IndexFunc(bases, func(base *named) bool {
			overridden := base.methods[m.name()]
			return overridden != nil && overridden.has("lends_defaults")
		})
		if lender < 0 {
			continue
		}
		all := bases[lender].methods[m.name()].syntax.Params
		written := len(m.syntax.Params)
		if written >= len(all) || all[written].Default == nil {
			continue
		}
		completed := *m.syntax
		completed.Params = slices.Clone(completed.Params)
		for _, p := range all[written:] {
			unseen := *p
			unseen.Name = nameAt("("+p.Name.ID+")", completed.Name.Span) // it must hide no name from the body
			completed.Params = append(completed.Params, &unseen)
		}
		m.syntax = &completed
	}
}
