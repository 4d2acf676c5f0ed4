package check

import (
	"cmp"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks tests and casts that depend on the type that a value has at run time.

// isDynamic reports whether a value of a type, or what it points to, may turn out to have another.
func isDynamic(t types.Type) bool {
	r := recordOf(objectType(t))
	return isInterface(objectType(t)) || r != nil && r.Virtual
}

// classOrValue returns the type that a test for t looks for: a pointer to a class counts as that class.
func classOrValue(t types.Type) types.Type {
	if types.IsClass(objectType(t)) || isShared(t) {
		return objectType(t)
	}
	return t
}

// isA reports whether every value of the type from is a t.
func (c *context) isA(from, t types.Type) bool {
	if iface, ok := t.(*types.Interface); ok {
		return c.unsatisfied(from, iface, iface) == nil
	}
	derived, base := recordOf(from), recordOf(t)
	return types.Identical(from, t) || derived != nil && base != nil && c.link(derived) != nil && derived.Inherits(base)
}

// numberOf returns the number of the type of a dynamic value that is not None.
func (c *context) numberOf(x typed.Expr) typed.Expr {
	x = c.unwrapped(x)
	if isDataPointer(x.Type()) {
		x = trusted(x)
	} else if d, ok := x.(*typed.Deref); ok {
		x = trusted(d.X)
	}
	return part(x, typed.NumberField)
}

// isInstance tests a value that can be evaluated again.
func (c *context) isInstance(x typed.Expr, t types.Type, span source.Span) typed.Expr {
	from, t := objectType(x.Type()), classOrValue(t)
	if c.link(from); isBad(x) || t == types.Invalid {
		return c.bad(span)
	}
	switch {
	case from == types.None:
		return boolConst(false, span)
	case c.isA(from, t) || types.Identical(x.Type(), t):
		return c.isPresent(x)
	case !isDynamic(from) && types.IsClass(from) && types.IsClass(t) && c.isA(t, from):
		c.errorf("cast", span, "%s has no header, so nothing tells whether this is a %s", from, t).Hint("declare it 'virtual class %s'", from)
		return c.bad(span)
	case !isDynamic(from) || !isInterface(from) && !types.IsClass(t) && !isInterface(t):
		return boolConst(false, span)
	case !types.IsClass(t) && !isInterface(t):
		return compare("==", c.numberOf(x), &typed.TypeID{Node: at(types.Uint32, span), Of: c.canonical(t)})
	}
	root := recordOf(t)
	later := c.later(span)
	q := c.query("is "+t.String(), c.keyOf(t), root, func(have types.Type) typed.Expr {
		iface, _ := t.(*types.Interface)
		return answerIf(iface == nil || later.provides(have, iface) && later.isA(have, iface))
	})
	test := &typed.Test{Node: at(types.Bool, span), Query: q, Number: c.numberOf(x)}
	if isInterface(from) {
		return test
	}
	return and(c.isPresent(x), test)
}

// narrowTo returns x as the t that it is known to be. A pointer stays a pointer.
func (c *context) narrowTo(x typed.Expr, t types.Type) typed.Expr {
	from, t := objectType(x.Type()), classOrValue(t)
	var e typed.Expr
	switch iface, _ := t.(*types.Interface); {
	case isOptionalType(x.Type()):
		e = c.narrowTo(heldValue(x), t)
	case isShared(x.Type()) && c.isA(from, t):
		return x
	case isShared(x.Type()):
		e = c.narrowTo(c.unwrapped(x), t)
	case iface != nil && (isDynamic(from) || c.isA(from, t)):
		e = c.box(x, iface)
	case c.isA(from, t) || !isDynamic(from) && types.Identical(x.Type(), t):
		return x
	case !isDynamic(from) || !isInterface(from) && !types.IsClass(t):
		e = c.standIn(t, x.Range()) // no value passes the test
	case !types.IsClass(t):
		e = c.contents(x, t)
	case isDataPointer(x.Type()):
		e = c.classPointer(x, recordOf(t))
	default:
		e = trusted(c.classPointer(x, recordOf(t)))
	}
	if c.widened == nil {
		c.widened = map[typed.Expr]typed.Expr{}
	}
	if e != x {
		c.widened[e] = cmp.Or(c.widened[x], x)
	}
	return e
}

// classPointer returns the object of a dynamic value as a pointer to a class that it is known to be.
func (c *context) classPointer(x typed.Expr, class *types.Record) typed.Expr {
	p, span := x, x.Range()
	if isInterface(x.Type()) {
		p = part(x, dataField(pointerTo(class)))
	} else if !isDataPointer(x.Type()) {
		p = addr(x)
	}
	if c.link(class); class.Virtual {
		return retype(p, pointerTo(class))
	}
	q := c.query("offset of "+class.Name, c.keyOf(class), class, func(t types.Type) typed.Expr {
		c.place(t)
		return intConst(c.word(true), baseOffset(recordOf(t), class), span)
	})
	offset := &typed.Lookup{Node: at(c.word(true), span), Query: q, Number: c.numberOf(x)}
	return retype(binary("+", retype(p, pointerTo(types.Uint8)), offset), pointerTo(class))
}

func baseOffset(r, base *types.Record) int64 {
	for _, f := range r.Fields {
		if r != base && f.Base && f.Type.(*types.Record).Inherits(base) {
			return f.Offset + baseOffset(f.Type.(*types.Record), base)
		}
	}
	return 0
}

// checkedCast checks x.cast(T), x.as(T) and x.expect(T).
func (c *context) checkedCast(how string, x typed.Expr, t types.Type, span source.Span) typed.Expr {
	if t = classOrValue(t); t == types.Invalid {
		return c.bad(span)
	}
	x = c.unwrapped(cmp.Or(c.widened[x], x))
	if how == "cast" {
		if !c.isA(objectType(x.Type()), t) && !isInterface(t) {
			c.errorf("cast", span, "%s is not proven to be a %s", objectType(x.Type()), t).Hint("test it with .as(%s), or insist with .expect(%s)", t, t)
			return c.bad(span)
		} else if types.IsClass(t) && !isDataPointer(x.Type()) {
			return deref(c.reference(x, t))
		}
		return c.convert(x, crossingClass(t))
	}
	var s steps
	if !types.IsClass(x.Type()) {
		x = c.storable(x)
	}
	x = c.once(&s, x)
	test := c.isInstance(x, t, span)
	if isBad(test) {
		return test
	}
	e := c.narrowTo(x, t)
	if delete(c.widened, e); types.IsClass(t) {
		e = c.reference(e, t)
	}
	if how == "expect" {
		fail := c.callLibrary("_runtime", "fail_expect", span, &typed.Where{Node: at(types.Str, span)}, c.dynamicName(x), textConst(t.String(), span))
		if s.add(when(not(test), eval(fail))); types.IsClass(t) {
			e = trusted(e)
		}
		return s.then(c.objectOrValue(e, t))
	}
	if !isInterface(t) && !types.IsClass(t) {
		e = retype(addr(c.objectOrValue(e, t)), types.Pointer{Elem: t, Const: true})
	}
	return s.then(&typed.Cond{Node: at(e.Type(), span), If: test, Then: e, Else: c.zeroValue(e.Type(), span)})
}

func (c *context) objectOrValue(e typed.Expr, t types.Type) typed.Expr {
	if types.Identical(e.Type(), t) {
		return e
	}
	return c.object(e)
}

// describedBy looks up a constant for the type that a value has at run time, or gives one for None.
func (c *context) describedBy(x typed.Expr, name string, describe func(*context, types.Type) typed.Expr) typed.Expr {
	if isBad(x) {
		return x
	}
	var s steps
	x = c.once(&s, x)
	none, static := describe(c, types.None), classOrValue(x.Type())
	if c.link(static); !isDynamic(static) {
		return s.then(choose(c.isPresent(x), describe(c, static), none))
	}
	later, accept := c.later(x.Range()), c.mayHold(static)
	q := c.query(name, c.keyOf(static), recordOf(static), func(t types.Type) typed.Expr {
		if !accept(t) {
			return nil
		}
		return describe(later, t)
	})
	return s.then(choose(c.isPresent(x), &typed.Lookup{Node: at(none.Type(), x.Range()), Query: q, Number: c.numberOf(x)}, none))
}

// dynamicName returns the name of the type that a value has at run time.
func (c *context) dynamicName(x typed.Expr) typed.Expr {
	return c.describedBy(x, "name", func(_ *context, t types.Type) typed.Expr { return textConst(t.String(), x.Range()) })
}
