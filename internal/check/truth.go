package check

import (
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// truth returns whether a value counts as true.
func (c *context) truth(e typed.Expr) typed.Expr {
	e = c.asValue(e, nil)
	t, span := e.Type(), e.Range()
	switch {
	case span == c.unawaited && isShared(t):
		c.reportUnawaited(span)
		return c.bad(span)
	case c.standsForObject(t):
		return c.truthThroughPointer(e)
	case isOptionalType(t):
		return c.optionalTruth(e)
	case isShared(t) && (types.IsClass(objectType(t)) || isInterface(objectType(t))):
		return c.truth(c.unwrapped(e))
	case types.IsHandle(t):
		return c.isPresent(e)
	case t == types.Bool || t == types.Invalid:
		return e
	case t == types.Str:
		c.warnf("python", span, "the truth of a str tests for None, so an empty one is true").Hint("write 'len(s) > 0' or 's is not None'")
		return c.isPresent(e)
	case types.IsAddress(t):
		c.linter().UsedAsNumber(e)
		return c.isPresent(e)
	case !c.hasOwnTruth(t) && !isInterface(t) && !types.IsClass(t):
		return c.fail("type", span, "a %s is neither true nor false", t)
	case !isInterface(t) && !types.IsClass(t):
		return c.declaredTruth(e)
	}
	mayDiffer := c.method(t, "__bool__") == nil && c.mayBeSubclass(e, span, "__bool__", "__len__")
	if !mayDiffer && !c.hasOwnTruth(t) {
		return c.isPresent(e)
	}
	var s steps
	e = c.once(&s, e)
	truth := c.declaredTruth(e)
	if mayDiffer && !isBad(truth) {
		truth = c.runTimeTruth(e, truth)
	}
	return s.then(c.both(c.isPresent(e), truth))
}

// truthThroughPointer returns whether a pointer leads to an object that counts as true.
func (c *context) truthThroughPointer(p typed.Expr) typed.Expr {
	t := elemOf(p.Type())
	isWrittenAsPointer := !c.isOptional(p) && p.Type().(types.Pointer).Raw == types.NeverRaw
	if c.hasOwnTruth(t) && isWrittenAsPointer {
		c.warnf("python", p.Range(), "this asks the %s whether it is true, and is not only a test for None", t).
			Hint("write 'is not None' for the pointer, or 'is not None and *p' for both")
	}
	switch {
	case types.IsClass(t):
		return c.truth(deref(p))
	case !c.hasOwnTruth(t):
		return c.isPresent(p)
	}
	var s steps
	p = c.once(&s, p)
	return s.then(c.both(c.isPresent(p), c.declaredTruth(trusted(p))))
}

// hasOwnTruth reports whether a value of type t may be false without being None.
func (k *Checker) hasOwnTruth(t types.Type) bool {
	_, isSlice := t.(types.Slice)
	return isNumeric(t) || isSlice || recordOf(t, types.Tuple) != nil || k.definesAny(t, "__bool__", "__len__")
}

// declaredTruth returns the truth of a value that is not None, as its type has it.
func (c *context) declaredTruth(e typed.Expr) typed.Expr {
	t, span := e.Type(), e.Range()
	switch {
	case c.method(t, "__bool__") != nil:
		return c.convert(c.callMethod(e, "__bool__", span), types.Bool)
	case isNumeric(t):
		return c.comparedNumbers("!=", e, exactInt(zero, span), span)
	case c.hasOwnTruth(t):
		return c.truth(c.length(e))
	}
	return boolConst(true, span)
}

// runTimeTruth returns the truth of a value as its type at run time has it, where that adds to the declared one.
func (c *context) runTimeTruth(e, declared typed.Expr) typed.Expr {
	span, hasLength := e.Range(), c.method(e.Type(), "__len__") != nil
	set := c.classesWhere(e, "truth", func(t types.Type) bool {
		if !types.IsClass(t) {
			return c.hasOwnTruth(t)
		}
		return c.offers(t, "__bool__") || !hasLength && c.offers(t, "__len__")
	})
	own := c.onClass(set, "test", key{}, nil, types.Bool, span, func(c *context, value, _ typed.Expr) steps {
		return c.yielding(c.declaredTruth(value), span)
	})
	return choose(c.isAmong(set), own, declared)
}
