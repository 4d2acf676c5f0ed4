package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks Python's star among targets, patterns and the items of a literal. Before a pointer, a star is C's.

// isStarred tells Python's *rest from a store through a pointer.
func (c *context) isStarred(x syntax.Expr) bool {
	star, ok := x.(*syntax.Unary)
	if !ok || star.Op != "*" {
		return false
	}
	// Looking at a global of that name is no read of it, which would forbid the new local.
	defer func(read map[string]source.Span) { c.globalsRead = read }(maps.Clone(c.globalsRead))
	return !types.IsAddress(c.peek(star.X).Type())
}

// isStarredItem tells Python's *items from a read through a pointer.
func (c *context) isStarredItem(x syntax.Expr) bool {
	star, ok := x.(*syntax.Unary)
	if !ok || star.Op != "*" {
		return false
	}
	t := c.peek(star.X).Type()
	if heldArray(t) || t == types.Str {
		c.warnf("python", star.Span, "this star reads the first element, as in C, where Python would spread them all").
			Hint("write x[0] for the first, or *list(x) for all")
	}
	return !types.IsAddress(t) && !heldArray(t) && (!types.IsClass(t) || c.itemType(t, star.Span) != nil)
}

// starredLiteral checks a list or a set with stars among its items.
func (c *context) starredLiteral(kind, add string, items []syntax.Expr, want types.Type, span source.Span) typed.Expr {
	elem := c.wantedElements(kind, want)[0]
	if elem == nil {
		samples := make([]typed.Expr, len(items))
		for i, x := range items {
			samples[i] = c.sampleOf(x)
		}
		elem = c.unite(samples, span)
	}
	each := nameAt(unwritten, span)
	return c.building(c.zeroValue(c.container(kind, span, elem), span), func(s *steps, container typed.Expr) {
		addOne := func(c *context, x syntax.Expr) []typed.Stmt {
			return steps{eval(c.callMethod(container, add, x.Range(), c.convert(c.expr(x, elem), elem)))}
		}
		for _, x := range items {
			if !c.isStarredItem(x) {
				s.add(addOne(c, x)...)
				continue
			}
			loop := []syntax.Clause{{Target: each, Iter: x.(*syntax.Unary).X}}
			s.add(c.clauses(loop, func(c *context) []typed.Stmt { return addOne(c, each) })...)
		}
	})
}

// sampleOf returns a value like those that an item of a literal adds.
func (c *context) sampleOf(x syntax.Expr) typed.Expr {
	if !c.isStarredItem(x) {
		sample := c.peek(x)
		if isBad(sample) {
			return c.expr(x, nil)
		}
		return sample
	}
	source := c.membersOf(c.value(x.(*syntax.Unary).X, nil))
	item := c.itemType(source.Type(), x.Range())
	if isBad(source) {
		return source
	}
	if item == nil {
		return c.fail("type", x.Range(), "a star spreads what can be iterated, and this is a %s", source.Type())
	}
	return c.standIn(item, x.Range())
}

// spreadTuple replaces each *tuple among the items of a tuple with its parts.
func (c *context) spreadTuple(s *steps, items []syntax.Expr) (spread []syntax.Expr) {
	for _, x := range items {
		if !c.isStarredItem(x) {
			spread = append(spread, ready(c.snapshot(s, c.value(x, nil))))
			continue
		}
		inner := c.object(c.value(x.(*syntax.Unary).X, nil))
		if recordOf(inner.Type(), types.Tuple) == nil && !isBad(inner) {
			c.errorf("type", x.Range(), "a tuple has a fixed length, so it cannot take the items of a %s", inner.Type()).Hint("make a list: [a, *items]")
		}
		parts, _ := c.elementsOf(c.snapshot(s, inner))
		spread = append(spread, readyAll(parts)...)
	}
	return spread
}

// starredParts divides a sequence among some targets, of which one is starred and gets a list. It also returns whether
// the sequence is long enough, which must be tested before the parts are read.
func (c *context) starredParts(s *steps, e typed.Expr, count, star int) (parts []typed.Expr, isEnough typed.Expr) {
	span, after := e.Range(), int64(count-star-1)
	if recordOf(e.Type(), types.Tuple) != nil {
		return c.starredTupleParts(s, e, count, star), boolConst(true, span)
	}
	e = c.hold(s, e)
	length := c.hold(s, c.length(e))
	for i := range count {
		fromEnd := c.operate("-", length, number(int64(count-i), span), nil, span)
		switch {
		case i < star:
			parts = append(parts, c.element(e, asLength(intConst(c.word(true), int64(i), span)), span))
		case i > star:
			parts = append(parts, c.element(e, fromEnd, span))
		default:
			stop := c.operate("-", length, number(after, span), nil, span)
			parts = append(parts, c.callLibrary("_slicing", "part_of", span, e, number(int64(star), span), stop))
		}
	}
	return parts, c.compared(">=", length, number(int64(count-1), span), span)
}

func (c *context) starredTupleParts(s *steps, e typed.Expr, count, star int) []typed.Expr {
	span := e.Range()
	all, _ := c.elementsOf(c.snapshot(s, e))
	if len(all) < count-1 {
		return slices.Repeat([]typed.Expr{c.fail("type", span, "cannot unpack %s into %d or more", plural(len(all), "value"), count-1)}, count)
	}
	end := len(all) - (count - star - 1)
	rest := c.listLiteral(&syntax.List{ExprNode: syntax.ExprNode{Span: span}, Items: readyAll(all[star:end])}, nil)
	if star == end && len(all) > 0 {
		rest = c.zeroValue(c.container("list", span, all[0].Type()), span)
	}
	return slices.Concat(all[:star], []typed.Expr{rest}, all[end:])
}

// starAmong returns the place of the one starred target or pattern, or -1.
func (c *context) starAmong(list []syntax.Expr, isStarred func(syntax.Expr) bool) int {
	star := slices.IndexFunc(list, isStarred)
	if star >= 0 && slices.ContainsFunc(list[star+1:], isStarred) {
		c.errorf("syntax", list[star].Range(), "only one of these may have a star")
	}
	return star
}

// unpackStarred assigns the parts of a value to some targets, of which one is starred.
func (c *context) unpackStarred(out *steps, targets []syntax.Expr, star int, e typed.Expr, looping bool) {
	span := e.Range()
	e = c.unpackable(c.asValue(e, nil))
	parts := slices.Repeat([]typed.Expr{e}, len(targets))
	if !isBad(e) {
		var isEnough typed.Expr
		parts, isEnough = c.starredParts(out, e, len(targets), star)
		message := fmt.Sprintf("not enough values to unpack (expected at least %d)", len(targets)-1)
		if !isScalarConstant(isEnough) || isFalse(isEnough) {
			out.add(when(not(isEnough), c.raising("ValueError", message, span)))
		}
	}
	targets = slices.Clone(targets)
	targets[star] = targets[star].(*syntax.Unary).X
	c.readFirst(out, targets, parts)
	for i, x := range targets {
		c.bindTarget(out, x, parts[i], looping)
	}
}

func isFalse(e typed.Expr) bool {
	k, isConst := constInt(e)
	return isConst && k.Sign() == 0
}

// unpackable returns a value as a tuple or as something with a length and elements, after an error if it is neither.
func (c *context) unpackable(e typed.Expr) typed.Expr {
	e = c.object(c.membersOf(e))
	t := e.Type()
	_, isSlice := t.(types.Slice)
	switch {
	case isBad(e) || isSlice || heldArray(t) || types.RoleOf(t) == types.List || recordOf(t, types.Tuple) != nil:
		return e
	case c.itemType(t, e.Range()) != nil:
		return c.comprehension(collecting("list", ready(e)), nil)
	}
	return c.fail("type", e.Range(), "cannot unpack a value of type %s", t)
}

// repeatedArray checks [x] * n where an array is wanted, or returns nil for another form.
func (c *context) repeatedArray(x *syntax.Binary, want types.Type) typed.Expr {
	array, isArray := want.(types.Array)
	list, isList := syntax.Unparen(x.X).(*syntax.List)
	if !isArray || !isList || x.Op != "*" || len(list.Items) == 0 {
		return nil
	}
	times, ok := c.count(x.Y, "the count of an array's items")
	period := int64(len(list.Items))
	if array.Len == types.Flexible {
		array.Len = times * period
	}
	if !ok {
		return c.bad(x.Span)
	}
	if times*period != array.Len {
		return c.fail("type", x.Span, "this has %s, and %s holds %d", plural(int(times*period), "item"), array, array.Len)
	}
	const maxWrittenOut = 1024
	items := c.listLiteral(list, types.Array{Elem: array.Elem, Len: period, BigEndian: array.BigEndian})
	made, isComposite := items.(*typed.Composite)
	if isComposite && typed.IsConstant(made) && array.Len <= maxWrittenOut {
		values := make([]typed.Expr, array.Len)
		for i := range values {
			values[i] = made.Items[int64(i)%period].Value
		}
		return c.arrayOf(values, array, x.Span)
	}
	var s steps
	items = c.hold(&s, items)
	return s.then(c.filled(array, x.Span, func(i typed.Expr) typed.Expr {
		return c.owned(c.element(items, binary("%", i, intConst(i.Type(), period, x.Span)), x.Span))
	}))
}

func isStarredPattern(x syntax.Expr) bool {
	star, ok := x.(*syntax.Unary)
	if !ok || star.Op != "*" {
		return false
	}
	_, isName := star.X.(*syntax.Name)
	return isName
}

// starredPattern matches a sequence against some patterns, of which one is *name or *_.
func (c *context) starredPattern(m *matching, items []syntax.Expr, star int, subject typed.Expr, total *bool) typed.Expr {
	t := subject.Type()
	_, isSlice := t.(types.Slice)
	isTuple := recordOf(t, types.Tuple) != nil
	if !isSlice && !isTuple && !heldArray(t) && types.RoleOf(t) != types.List && !isBad(subject) {
		subject = c.fail("type", items[star].Range(), "a starred pattern cannot match a %s", t)
	}
	var s steps
	parts, test := slices.Repeat([]typed.Expr{subject}, len(items)), subject
	if !isBad(subject) {
		parts, test = c.starredParts(&s, c.asValue(subject, nil), len(items), star)
	}
	*total = isTuple || len(items) == 1
	for i, item := range items {
		if isStarredPattern(item) {
			item = item.(*syntax.Unary).X
		}
		test = c.both(test, c.pattern(m, item, parts[i], false))
		*total = *total && m.total
	}
	return s.then(test)
}
