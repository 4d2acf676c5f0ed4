package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// argument is one that a call writes, and the parameter that it is for.
type argument struct {
	param  int
	syntax syntax.Expr
	value  typed.Expr // once it has been checked
}

// match pairs the arguments of a call with parameters, in the order in which they are written.
func (c *context) match(name string, params []*syntax.Param, args []syntax.Arg, span source.Span) ([]argument, bool) {
	bound, given, next := make([]argument, len(args)), make([]bool, len(params)), 0
	for n, arg := range args {
		i := next
		if arg.Name != nil {
			if i = slices.IndexFunc(params, func(p *syntax.Param) bool { return p.Name != nil && p.Name.ID == arg.Name.ID && !p.Variadic }); i < 0 {
				var names []string
				for _, p := range params {
					names = append(names, cmp.Or(p.Name, arg.Name).ID)
				}
				suggest(c.errorf("call", arg.Name.Span, "%s has no parameter named %s", name, arg.Name.ID), arg.Name, names)
				return nil, false
			} else if given[i] {
				c.errorf("call", arg.Name.Span, "%s is given %s twice", name, arg.Name.ID)
				return nil, false
			}
		} else if i >= len(params) || params[i].KeywordOnly && !params[i].Variadic {
			c.errorf("call", arg.Value.Range(), "too many arguments: %s takes %d, not %d", name, i, len(args))
			return nil, false
		} else if !params[i].Variadic {
			next++
		}
		bound[n], given[i] = argument{param: i, syntax: arg.Value}, true
	}
	var missing []string
	for i, p := range params {
		if !given[i] && p.Default == nil && !p.Variadic {
			missing = append(missing, p.Name.ID)
		}
	}
	if missing != nil {
		c.errorf("call", span, "this call of %s lacks an argument for %s", name, strings.Join(missing, ", "))
	}
	return bound, missing == nil
}

func omitted(params []*syntax.Param, bound []argument) []int {
	var list []int
	for i, p := range params {
		if p.Default != nil && !slices.ContainsFunc(bound, func(a argument) bool { return a.param == i }) {
			list = append(list, i)
		}
	}
	return list
}

func (c *context) checkArgument(a *argument, want types.Type) typed.Expr {
	if a.value == nil {
		a.value = c.expr(a.syntax, want)
	}
	return a.value
}

// checkArgumentOf checks an argument of a call of f, unless that has been done.
func (c *context) checkArgumentOf(f *function, a *argument) typed.Expr {
	p := f.params[a.param]
	if slice, ok := p.typ.(types.Slice); ok && p.syntax.Variadic {
		return c.checkArgument(a, slice.Elem)
	}
	return c.checkArgument(a, p.typ)
}

// pass adds the arguments to a call, which may have a place for its receiver already. That is evaluated
// after late of them.
func (c *context) pass(call *typed.Call, f *function, bound []argument, late int) {
	first := len(call.Args)
	values := make([][]typed.Expr, len(f.params))
	var order []int
	for i := range bound {
		a := &bound[i]
		if values[a.param] == nil {
			order = append(order, a.param)
		}
		values[a.param] = append(values[a.param], c.checkArgumentOf(f, a))
	}
	late = min(late, len(order))
	places := make([]int, len(f.params))
	for i, p := range f.params {
		if places[i] = len(call.Args); values[i] == nil {
			order = append(order, i)
		}
		switch {
		case p.local == nil:
			places[i] = -1
		case p.syntax.Variadic:
			call.Args = append(call.Args, c.gathered(values[i], p, call.Span))
		case values[i] == nil:
			call.Args = append(call.Args, c.passed(c.defaultArgument(f, p, call.Span), p, f))
		default:
			call.Args = append(call.Args, c.passed(values[i][0], p, f))
		}
	}
	for n, i := range order {
		if n == late && first > 0 {
			call.Order, first = append(call.Order, 0), 0
		}
		if places[i] >= 0 {
			call.Order = append(call.Order, places[i])
		}
	}
	if first > 0 {
		call.Order = append(call.Order, 0)
	}
	if slices.IsSorted(call.Order) {
		call.Order = nil
	}
}

// defaultArgument checks a default anew for each call, with the names that its declaration sees.
func (c *context) defaultArgument(f *function, p *param, span source.Span) typed.Expr {
	e := c.guarded(p.syntax, span, func() typed.Expr { return c.in(f.scope).expr(p.syntax.Default, p.typ) })
	if f.Library {
		e.MoveTo(span)
	}
	return e
}

// maxExpansions bounds the defaults that one default needs, since each is written out where it is used.
const maxExpansions = 200_000

// guarded checks a default, unless that is needed for itself.
func (c *context) guarded(of any, span source.Span, check func() typed.Expr) typed.Expr {
	if c.used.defaulting[of] {
		return c.fail("cycle", span, "this default is needed to make itself")
	}
	if len(c.used.defaulting) == 0 {
		c.used.expansions = 0
	}
	if c.used.expansions++; c.used.expansions == maxExpansions {
		return c.fail("limit", span, "this needs more than %d defaults, counting those of the defaults", maxExpansions)
	} else if c.used.expansions > maxExpansions {
		return c.bad(span)
	}
	c.used.defaulting[of] = true
	defer delete(c.used.defaulting, of)
	return check()
}

// passed converts an argument for its parameter.
func (c *context) passed(e typed.Expr, p *param, f *function) typed.Expr {
	if p.local.IsReference() && !p.local.Owned {
		e = c.referredAs(e, p.local.Stored())
	}
	c.giving(e, p.local.Span.Start)
	switch t := p.typ; {
	case p.isIndex:
		return c.convert(c.asIndex(e), t)
	case !p.local.IsReference() || p.local.Owned:
		return c.owned(c.convert(e, t))
	case types.IsClass(t):
		return c.reference(c.objectFor(e, t), t)
	case heldArray(t):
		return c.passedArray(c.asValue(e, t), p, f)
	default:
		return c.lend(c.convert(e, t))
	}
}

func (c *context) passedArray(e typed.Expr, p *param, f *function) typed.Expr {
	array, readOnly := p.typ.(types.Array), p.local.Type.(types.Reference).Const
	from, isArray := e.Type().(types.Array)
	staysVolatile := isVolatileType(p.local.Stored())
	if !isArray && isDataPointer(e.Type()) && array.Len == types.Flexible {
		return retype(c.convert(e, types.Pointer{Elem: array.Elem, Const: readOnly, Volatile: staysVolatile}), p.local.Stored())
	} else if isArray && from.BigEndian != array.BigEndian {
		c.mismatch(e, array)
		return c.bad(e.Range())
	}
	e = c.convert(e, array)
	if _, isStatic := e.(*typed.Static); isStatic && !f.Library && !readOnly {
		e = &typed.Copy{Node: at(e.Type(), e.Range()), X: e}
	}
	switch {
	case isBad(e) || f.Library && !staysVolatile:
		return c.lend(e)
	case typed.QualifiersOf(e).Const && !readOnly && !f.Library:
		return c.fail("type", e.Range(), "'%s' is const, and %s could change it", c.text(e.Range()), f.decl.name())
	}
	return retype(c.address(e, nil, e.Range()), p.local.Stored())
}

// gathered returns the slice or the tuple for *args.
func (c *context) gathered(values []typed.Expr, p *param, span source.Span) typed.Expr {
	slice, isSlice := p.typ.(types.Slice)
	if !isSlice {
		if p.typ == types.Invalid {
			return c.bad(span)
		}
		return c.tupleOf(values, p.typ, span)
	}
	if len(values) == 0 {
		return c.zeroValue(slice, span)
	} else if starred, ok := values[0].(*spreading); ok && len(values) == 1 {
		return c.convert(starred.items, slice)
	}
	return c.convert(c.arrayOf(values, types.Array{Elem: slice.Elem, Len: int64(len(values))}, span), slice)
}

// gatheredType returns the type of a value in a bare *args, which refers to the objects and arrays that it is given.
func (c *context) gatheredType(e typed.Expr) types.Type {
	t := c.genericValue(e).Type()
	if array, ok := t.(types.Array); ok && array.Elem == types.Char {
		return types.Str
	} else if ok && !array.BigEndian && array.Len != types.Flexible {
		return types.Slice{Elem: array.Elem, Const: typed.QualifiersOf(e).Const}
	} else if types.IsClass(t) && !types.IsText(t) {
		return pointerTo(t)
	}
	return t
}
