package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file finds one type for several values: the items of a literal, the arms of a conditional, or the
// arguments of one type parameter.

// unite returns the type that suits all of some values, after an error if there is none.
func (c *context) unite(values []typed.Expr, span source.Span) types.Type {
	var t types.Type
	var lenient []typed.Expr // these take the others' type if they can
	for i, e := range values {
		if _, isEmpty := e.(*emptyRef); !isEmpty {
			values[i] = c.asValue(e, nil)
		}
		if isBad(values[i]) {
			return types.Invalid
		}
	}
	var first typed.Expr
	add := func(e typed.Expr) bool {
		first = cmp.Or(first, e)
		united := c.storable(e).Type()
		if t != nil && united != types.Invalid {
			if united = c.unitedTypes(t, united); united == nil {
				later, earlier := e, first
				if e.Range().Start < first.Range().Start {
					later, earlier = first, e
				}
				d := c.errorf("type", later.Range(), "this is %s, but the value before it is %s", later.Type(), earlier.Type())
				d.Hint("annotate the type that they share, such as an interface or any")
				c.shareNearestBase(d, later.Type(), earlier.Type())
				c.mendDifference(d, later.Type(), earlier.Type())
				return false
			}
		}
		t = united
		return t != types.Invalid
	}
	for _, e := range values {
		_, isEmpty := e.(*emptyRef)
		if text, isText := constText(e); isLiteral(e) || isEmpty || isText && len(text) == 1 || c.isLength(e) {
			lenient = append(lenient, e)
		} else if !add(e) {
			return types.Invalid
		}
	}
	for _, e := range lenient {
		k, isInt := constInt(e)
		switch {
		case t != nil && isInt && types.IsInteger(t) && inRange(k, t):
		case t != nil && t != types.None && (!isInt || !types.IsInteger(t)) && t != types.Bool && (!c.isLength(e) || bitsOf(t) == bitsOf(e.Type())) && c.converts(e, t):
		case !add(e):
			return types.Invalid
		}
	}
	if t == nil {
		return c.invalid(span, "cannot tell the type of this").typ
	}
	return t
}

// unitedTypes returns the type to which two types both convert, or nil.
func (c *context) unitedTypes(a, b types.Type) types.Type {
	r, s := recordOf(objectType(a)), recordOf(objectType(b))
	switch {
	case types.Identical(a, b):
		return a
	case a == types.None || b == types.None:
		return c.optionalType(crossingClass(pick[types.Type](a == types.None, b, a)), source.Span{})
	case isShared(a) || isShared(b):
		return c.unitedHandles(a, b)
	case isOptionalType(a) || isOptionalType(b):
		if t := c.unitedTypes(objectType(a), objectType(b)); t != nil {
			return c.optionalType(t, source.Span{})
		}
		return nil
	case types.IsInteger(a) && types.IsInteger(b) && types.IsSigned(a) == types.IsSigned(b) && bitsOf(a) != bitsOf(b):
		return pick[types.Type](bitsOf(a) > bitsOf(b), a, b)
	case types.IsInteger(a) && types.IsInteger(b) && types.IsSigned(a) != types.IsSigned(b) && commonType(a, b) == types.Uint32:
		return types.Int64 // which holds the values of both
	case isNumeric(a) && isNumeric(b):
		return commonType(a, b)
	case (c.isText(a) || a == types.Char) && (c.isText(b) || b == types.Char):
		return c.stringType(source.Span{})
	case c.differsByText(a, b):
		return b
	case c.differsByText(b, a):
		return a
	case r != nil && s != nil && r.Kind == types.Class && c.link(r) != nil && c.link(s) != nil:
		if i := slices.IndexFunc(r.MRO, s.Inherits); i >= 0 {
			return pointerTo(r.MRO[i])
		}
	case r == a && s == b && r.Kind == types.Tuple && s.Kind == types.Tuple && len(r.Args) == len(s.Args):
		parts := make([]types.Type, len(r.Args))
		for i := range parts {
			if parts[i] = c.unitedTypes(r.Args[i], s.Args[i]); parts[i] == nil {
				return nil
			}
		}
		return c.tupleType(parts, r.Span)
	}
	for _, pair := range [][2]types.Type{{a, b}, {b, a}} {
		if _, isSlice := pair[1].(types.Slice); (isSlice || isNullable(pair[1])) && c.converts(c.standIn(pair[0], source.Span{}), pair[1]) {
			return pair[1]
		}
	}
	return nil
}
