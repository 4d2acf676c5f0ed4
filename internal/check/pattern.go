package check

import (
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// pattern returns a test that binds the pattern's names as it goes. Outer says that the subject is the match's own.
func (c *context) pattern(m *matching, x syntax.Expr, subject typed.Expr, outer bool) typed.Expr {
	total := false
	defer func() { m.total = total }()
	switch x := x.(type) {
	case *syntax.Paren:
		test := c.pattern(m, x.X, subject, outer)
		total = m.total
		return test
	case *syntax.Name:
		if _, isDefine := c.lookup(x.ID).(*lazy); !m.Switch && !isDefine || x.ID == "_" {
			total = true
			return c.capture(m, x, subject)
		}
	case *syntax.Unary:
		if isStarredPattern(x) {
			return c.fail("syntax", x.Span, "a starred pattern belongs in a sequence, as in [first, *rest]")
		}
	case *syntax.AsPattern:
		m.narrowed = nil
		test := c.pattern(m, x.X, subject, outer)
		if _, isClass := syntax.Unparen(x.X).(*syntax.Call); isClass && m.narrowed != nil {
			subject = m.narrowed
		}
		total = m.total
		return c.both(test, c.capture(m, x.Name, subject))
	case *syntax.Binary:
		if x.Op == "|" {
			return c.anyPattern(m, alternatives(x), subject, outer, &total)
		}
	case *syntax.Tuple, *syntax.List:
		if m.Switch {
			items, _ := sequenceItems(x)
			return c.anyPattern(m, items, subject, outer, &total)
		}
		test := c.sequencePattern(m, x, c.object(subject), &total)
		if isWrapper(subject.Type()) {
			total = false
			return c.both(c.isPresent(subject), test)
		}
		return test
	case *syntax.Call:
		subject = c.asValue(subject, nil)
		switch head := c.expr(x.Fun, nil).(type) {
		case *variantRef:
			return c.variantPattern(m, head, x.Args, subject, outer)
		case *typeRef, *genericRef, *moduleRef:
			return c.classPattern(m, x, head, subject, outer, &total)
		}
	}
	if _, isCall := x.(*syntax.Call); isCall && m.Switch {
		x = ready(c.constant(x, nil))
	}
	e := c.expr(x, subject.Type())
	if ref, ok := e.(*variantRef); ok && types.IsInteger(subject.Type()) {
		e = c.asValue(ref, subject.Type())
	} else if ok {
		return c.variantPattern(m, ref, nil, subject, outer)
	}
	return c.valuePattern(m, c.asValue(e, nil), subject, outer)
}

func (c *context) capture(m *matching, name *syntax.Name, subject typed.Expr) typed.Expr {
	var s steps
	if name.ID != "_" {
		c.bindTarget(&s, name, subject, true)
		v := c.assignable(name)
		if v == nil {
			return boolConst(true, name.Span)
		}
		v.patternCopy = v.loopCopy && !c.Lifecycle(v.typ).Drops && !heldArray(v.typ)
		v.loopCopy = v.loopCopy && c.Lifecycle(v.typ).Drops
	}
	return s.then(boolConst(true, name.Span))
}

func (c *context) anyPattern(m *matching, list []syntax.Expr, subject typed.Expr, outer bool, total *bool) typed.Expr {
	entry, after := c.flow, unreachable
	test := typed.Expr(boolConst(false, subject.Range()))
	for _, x := range list {
		c.flow = entry
		if one := c.pattern(m, x, subject, outer); isBad(one, test) {
			test = c.bad(x.Range())
		} else {
			test = or(test, one)
		}
		after, *total = join(after, c.flow), *total || m.total
	}
	c.flow, m.narrowed = after, nil
	return test
}

func (c *context) valuePattern(m *matching, value, subject typed.Expr, outer bool) typed.Expr {
	span := value.Range()
	if value.Type() == types.None {
		if outer {
			m.whole = append(m.whole, "None")
		}
		return c.compared("is", subject, value, span)
	}
	if !isBad(value) && m.Switch && !typed.IsConstant(value) {
		return c.fail("type", span, "a case of a switch must be a constant")
	}
	if k, ok := constInt(value); ok && outer {
		if m.whole = append(m.whole, k.String()); m.Switch && m.seen[k.String()] {
			c.errorf("flow", span, "an earlier case has the value %s too", k)
		}
		m.seen[k.String()] = true
	}
	if p, ok := subject.Type().(types.Pointer); ok && !types.IsAddress(value.Type()) && p.Elem != types.Void {
		return c.both(not(isNull(subject)), c.compared("==", trusted(subject), value, span))
	}
	return c.compared("==", subject, value, span)
}

func (c *context) sequencePattern(m *matching, x syntax.Expr, subject typed.Expr, total *bool) typed.Expr {
	items, _ := sequenceItems(x)
	if star := c.starAmong(items, isStarredPattern); star >= 0 {
		return c.starredPattern(m, items, star, subject, total)
	}
	span := x.Range()
	test := typed.Expr(boolConst(true, span))
	parts := make([]typed.Expr, len(items))
	r := recordOf(subject.Type(), types.Tuple)
	switch _, isSlice := subject.Type().(types.Slice); {
	case r != nil && len(r.Fields) == len(items):
		parts, _ = c.elementsOf(subject)
	case isSlice || heldArray(subject.Type()) || types.RoleOf(subject.Type()) == types.List:
		test = c.compared("==", c.length(subject), number(int64(len(items)), span), span)
		for i := range parts {
			parts[i] = c.element(subject, asLength(intConst(c.word(true), int64(i), span)), span)
		}
	default:
		if !isBad(subject) {
			c.errorf("type", span, "a pattern of %s cannot match a %s", plural(len(items), "item"), subject.Type())
		}
		for i := range parts {
			parts[i] = c.bad(span)
		}
	}
	*total = r != nil
	for i, item := range items {
		test = c.both(test, c.pattern(m, item, parts[i], false))
		*total = *total && m.total
	}
	return test
}

func heldArray(t types.Type) bool {
	_, ok := t.(types.Array)
	return ok
}

// fieldPatterns matches the fields of an object, by position and by name.
func (c *context) fieldPatterns(m *matching, args []syntax.Arg, object typed.Expr) (test typed.Expr, total bool) {
	test, total = boolConst(true, object.Range()), true
	var paths [][]*types.Field
	if r := recordOf(object.Type()); r != nil {
		paths = c.positionalFields(r)
	}
	for i, arg := range args {
		var field typed.Expr
		switch {
		case isBad(object):
			field = object
		case arg.Name != nil:
			field = c.asValue(c.member(object, arg.Name, arg.Name.Span), nil)
		case i < len(paths):
			field = c.follow(object, paths[i])
		default:
			field = c.fail("type", arg.Value.Range(), "%s has only %s", object.Type(), plural(len(paths), "field"))
		}
		test = c.both(test, c.pattern(m, arg.Value, field, false))
		total = total && m.total
	}
	return test, total
}

func (c *context) variantPattern(m *matching, ref *variantRef, args []syntax.Arg, subject typed.Expr, outer bool) typed.Expr {
	test, object := c.variantTest(subject, ref)
	if isBad(test) {
		c.fieldPatterns(m, args, test)
		return test
	}
	v := c.variant(recordOf(object.Type()), ref.name.ID)
	fields, total := c.fieldPatterns(m, args, payloadOf(object, v))
	if m.narrowed = nil; outer {
		if c.flow = c.with(c.narrowToVariant(m.Subject, v)); total {
			m.whole = append(m.whole, v.Name)
		}
	}
	return c.both(test, fields)
}

// variantTest returns whether a renum, or what a pointer leads to, is a variant; and the renum.
func (c *context) variantTest(subject typed.Expr, ref *variantRef) (test, object typed.Expr) {
	r := recordOf(objectType(subject.Type()), types.Renum)
	if r == nil || r != ref.record && (ref.record != nil || c.named[r].decl != ref.decl) {
		if !isBad(subject) {
			c.errorf("type", ref.Span, "%s is not a variant of %s", c.text(ref.Span), subject.Type())
		}
		return c.bad(ref.Span), nil
	}
	v := c.variant(r, ref.name.ID)
	if v == nil {
		return c.noMember(r, ref.name), nil
	}
	if isWrapper(subject.Type()) {
		subject = addr(c.unwrapped(subject))
	}
	if types.IsAddress(subject.Type()) {
		return and(not(isNull(subject)), hasTag(trusted(subject), v)), trusted(subject)
	}
	return hasTag(subject, v), subject
}

func (c *context) classPattern(m *matching, x *syntax.Call, head, subject typed.Expr, outer bool, total *bool) typed.Expr {
	t := classOrValue(c.testedType(head, subject))
	head = typeAt(t, head.Range())
	if t == types.Invalid || isBad(subject) {
		c.fieldPatterns(m, x.Args, c.bad(x.Span))
		m.narrowed = c.bad(x.Span)
		return m.narrowed
	}
	test := c.isInstance(subject, t, x.Span)
	narrowed := test
	if !isBad(test) {
		narrowed = c.narrowTo(subject, t)
	}
	var inner typed.Expr
	var all bool
	if recordOf(t) == nil && len(x.Args) == 1 && x.Args[0].Name == nil {
		inner = c.pattern(m, x.Args[0].Value, narrowed, false)
		all = m.total
	} else {
		inner, all = c.fieldPatterns(m, x.Args, c.object(narrowed))
	}
	if n, ok := c.narrow(m.Subject, head); ok && outer {
		c.flow = c.with(n)
	}
	if all && outer && isOptionalType(subject.Type()) && c.isA(objectType(subject.Type()), t) {
		m.whole = append(m.whole, "Some")
	}
	k, proven := constInt(test)
	*total, m.narrowed = all && proven && k.Sign() != 0, narrowed
	return c.both(test, inner)
}
