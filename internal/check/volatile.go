package check

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file keeps an object volatile wherever it is referred to. A function that is given one gets an instance of its
// own, in which that parameter is volatile, and an unannotated name takes the qualifier from its first value. Any other
// reference that would lose it is refused.

// receiverPosition stands for self among the positions of parameters.
const receiverPosition = -1

func isVolatileType(t types.Type) bool {
	p, _ := t.(types.Pointer)
	return p.Volatile
}

// isVolatile reports whether e is a volatile record or array, or points to something volatile.
func isVolatile(e typed.Expr) bool {
	return isVolatileType(e.Type()) || types.IsAggregate(e.Type()) && typed.QualifiersOf(e).Volatile
}

// qualifiersOfName returns the qualifiers of an unannotated name whose first value is e.
func qualifiersOfName(e typed.Expr) typed.Qualifiers {
	return typed.Qualifiers{Volatile: types.IsClass(e.Type()) && isVolatile(e)}
}

func asVolatile(object typed.Expr) typed.Expr {
	return deref(retype(addr(object), types.Pointer{Elem: object.Type(), Volatile: true}))
}

// keepingVolatile returns the instance of f for a call whose receiver or arguments may be volatile.
func (c *context) keepingVolatile(f *function, ref *funcRef, bound []argument, span source.Span) *function {
	if f == nil || f.Linkage != ir.Internal {
		return f
	}
	var volatile []int
	if f.decl.takesSelf() && recordOf(f.self) != nil && isVolatile(ref.receiver) {
		volatile = []int{receiverPosition}
	}
	for i := range bound {
		local := f.params[bound[i].param].local
		e := c.checkArgumentOf(f, &bound[i])
		if local != nil && local.IsReference() && !local.Owned && !isVolatileType(local.Stored()) && isVolatile(e) {
			volatile = append(volatile, bound[i].param)
		}
	}
	if volatile == nil || f.write == nil {
		return f
	}
	slices.Sort(volatile)
	return c.instantiateVolatile(f.decl, f.self, ref.typeArgs, ref.implicit, volatile, span)
}

// liesInVolatileParameter reports whether the result of f could be a part of a volatile object that it is given.
func (c *context) liesInVolatileParameter(f *function) bool {
	return slices.ContainsFunc(f.Params, func(p *typed.Local) bool {
		return f.volatile != nil && isVolatileType(p.Stored()) && c.embeds(elemOf(p.Stored()), f.result)
	})
}

// embeds reports whether a value of type outer is a class, or has one among its own bytes.
func (c *context) embeds(outer, class types.Type) bool {
	r := heldRecord(outer)
	return r != nil && (c.isA(r, class) || slices.ContainsFunc(c.fields(r), func(f *types.Field) bool { return c.embeds(f.Type, class) }))
}

// referredAs returns e, after making sure that a reference of some type to it keeps it volatile.
func (c *context) referredAs(e typed.Expr, reference types.Type) typed.Expr {
	if !isVolatile(e) || isVolatileType(reference) || c.scope.module.Library {
		return e
	}
	c.errorf("type", e.Range(), "'%s' is volatile, and this reference to it would not be", c.text(e.Range())).
		Hint("refer to it through a 'volatile %s*', or work on a copy", types.Innermost(objectType(e.Type())))
	return c.bad(e.Range())
}

// constructVolatile makes an object in the volatile storage that __new__ gives.
func (c *context) constructVolatile(r *types.Record, storage typed.Expr, args []syntax.Arg, span source.Span) typed.Expr {
	var s steps
	object := trusted(c.keep(&s, retype(storage, types.Pointer{Elem: r, Volatile: true})))
	initialiser := "__post_init__"
	var fieldArgs, initialiserArgs []syntax.Arg
	if c.method(r, "__init__") != nil {
		initialiser, initialiserArgs = "__init__", args
	} else {
		fieldArgs = args
	}
	s.add(&typed.Assign{Span: span, Target: object, Value: c.fromFields(r, fieldArgs, span), Mode: typed.Fill})
	if m := c.method(r, initialiser); m != nil {
		s.add(eval(c.apply(c.bindMethod(object, m, span), initialiserArgs, span, nil)))
	}
	return s.then(object)
}
