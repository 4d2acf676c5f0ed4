package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// membership returns x in items.
func (c *context) membership(x typed.Expr, items syntax.Expr, span source.Span) typed.Expr {
	var s steps
	if list, ok := c.literalItems(items); ok && len(list) <= 64 && !slices.ContainsFunc(list, c.isStarredItem) && !slices.ContainsFunc(list, c.hasEffects) {
		x = c.snapshot(&s, x)
		found := typed.Expr(boolConst(false, span))
		for _, item := range list {
			same := c.matches(x, c.expr(item, c.comparedWith(x, "==")), span)
			if isBad(same) {
				return same
			}
			found = or(found, same)
		}
		return s.then(found)
	}
	if call, name := c.iterationCall(items); name == "range" && len(call.Args) < 3 {
		return c.inRange(x, call, span)
	}
	container := c.object(c.membersOf(c.value(items, nil)))
	if isBad(x, container) {
		return c.bad(span)
	}
	if r := recordOf(container.Type()); isOptionalType(x.Type()) && r != nil && len(r.Args) > 0 && !isNullable(r.Args[0]) {
		x = c.hold(&s, x)
		return s.then(c.both(holdsValue(x), c.membership(heldValue(x), ready(container), span)))
	}
	container = c.stringFor(container)
	if c.hasEffects(items) || !isStable(x) {
		x = c.snapshot(&s, x)
	}
	if r := recordOf(container.Type()); r != nil && r.Library && len(r.Args) > 0 && types.IsInteger(r.Args[0]) && types.IsInteger(x.Type()) && x.Type() != r.Args[0] && !isLiteral(x) && types.RoleOf(r) != types.Values {
		x = c.hold(&s, x)
		container = c.hold(&s, container)
		item := renumber(x, r.Args[0], false) // a number that an item cannot be is not among them
		return s.then(c.both(c.compared("==", item, x, span), c.membership(item, ready(container), span)))
	}
	if isLibrarys(container.Type()) && c.standsForObject(x.Type()) && types.IsClass(c.itemType(container.Type(), span)) {
		x = c.hold(&s, x)
		container = c.hold(&s, container)
		return s.then(c.both(c.isPresent(x), c.membership(trusted(x), ready(container), span))) // no object is None
	}
	if e := c.bytesOperator("__contains__", container, x, span); e != nil {
		return s.then(e)
	}
	if c.method(container.Type(), "__contains__") != nil {
		return s.then(c.truth(c.callMethod(container, "__contains__", span, x)))
	}
	item := c.itemType(container.Type(), span)
	if item == nil && recordOf(container.Type(), types.Tuple) == nil {
		return c.fail("type", span, "'in' cannot search a value of type %s", container.Type())
	}
	search := func(container, x typed.Expr) typed.Expr {
		return c.callLibrary("_compare", "contains", span, container, characterFor(x, item))
	}
	if !c.mayBeSubclass(container, span, "__contains__") {
		return s.then(search(container, x))
	}
	x = c.snapshot(&s, x)
	container = c.once(&s, deref(liveAddr(container)))
	own := c.tryMethod(container, "__contains__", x, types.Bool, span)
	return s.then(choose(own.applies, own.call, search(container, x)))
}

// matches returns whether x is an item. As in Python, an object is that without being asked.
func (c *context) matches(x, item typed.Expr, span source.Span) typed.Expr {
	isObject := func(e typed.Expr) bool {
		return types.IsClass(objectType(e.Type())) && !isLibrarys(objectType(e.Type()))
	}
	if !isObject(x) || !isObject(item) || !c.isA(objectType(x.Type()), objectType(item.Type())) {
		return c.truth(c.compared("==", x, item, span))
	}
	var s steps
	item = c.hold(&s, item)
	isSame := c.identical(x, item, span)
	isEqual := c.truth(c.compared("==", x, item, span))
	if isBad(isSame, isEqual) {
		return c.bad(span)
	}
	return s.then(or(isSame, isEqual))
}

// inRange returns x in range(…), for a range without a step.
func (c *context) inRange(x typed.Expr, call *syntax.Call, span source.Span) typed.Expr {
	bounds, ok := c.rangeBounds(call)
	if !ok {
		return c.bad(span)
	}
	var s steps
	x = c.hold(&s, x)
	low, high := c.hold(&s, bounds.start), c.hold(&s, bounds.stop)
	inside := c.both(c.compared(">=", x, low, span), c.compared("<", x, high, span))
	if types.IsFloat(x.Type()) {
		inside = c.both(inside, c.compared("==", x, renumber(x, bounds.typ, false), span))
	}
	return s.then(inside)
}

func (c *context) literalItems(x syntax.Expr) ([]syntax.Expr, bool) {
	if set, ok := syntax.Unparen(x).(*syntax.Set); ok {
		return set.Items, true
	}
	return sequenceItems(x)
}
