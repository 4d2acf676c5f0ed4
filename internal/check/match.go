package check

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// matching is the state of one match statement.
type matching struct {
	*syntax.Match
	covered map[string]bool // enum members, variants and truth values that an unguarded case takes whole
	seen    map[string]bool // the constants of a switch
	whole   []string        // what the pattern being checked covers
	total   bool            // it covers everything

	narrowed typed.Expr // the subject as the class that the last pattern tested for
}

func (c *context) matchStmt(out *steps, s *syntax.Match) {
	var setup steps
	subject := c.snapshot(&setup, c.storable(c.expr(s.Subject, nil)))
	kind := "match"
	if t := subject.Type(); s.Switch {
		if kind = "switch"; !types.IsInteger(types.Underlying(t)) && t != types.Bool && !isBad(subject) {
			subject = c.fail("type", subject.Range(), "switch takes an integer or an enum, not %s: use match", t)
		}
	}
	m := &matching{Match: s, covered: map[string]bool{}, seen: map[string]bool{}}
	e := c.pushExit(kind)
	var tests, bodies steps
	labels := make([]*typed.Label, len(s.Cases), len(s.Cases)+1)
	for i := range labels {
		labels[i] = &typed.Label{}
	}
	labels = append(labels, e.done)
	rest, fallback := c.flow, -1
	for i, arm := range s.Cases {
		if fallback >= 0 && !s.Switch {
			c.errorf("flow", arm.Span, "no value reaches this case, as the one before it matches everything").Note(s.Cases[fallback].Span, "a bare name captures the subject")
		}
		c.flow = rest
		test := c.caseTest(m, arm, subject)
		if m.total && arm.Guard == nil {
			fallback = i
		}
		if arm.Pattern != nil {
			tests.add(&typed.If{Span: arm.Span, Cond: test, Then: []typed.Stmt{jump(labels[i])}})
		}
		c.flow, e.next, e.continued = join(c.flow, e.continued), labels[i+1], unreachable
		bodies.add(labels[i], block(c.stmts(arm.Body)...), jump(e.done))
		e.broke = join(e.broke, c.flow)
	}
	c.popExit()
	c.flow = join(e.broke, e.continued)
	c.forget(func(n narrowing) bool { return !slices.Contains(rest.narrowed, n) })
	if fallback >= 0 {
		tests.add(jump(labels[fallback]))
	} else if after := join(c.flow, rest); c.exhaustive(m, subject) && (c.dead || !slices.Equal(after.assigned, c.assigned)) {
		tests.add(c.panicking("no case matches: the subject is None or holds a value that its type does not name", s.Subject.Range()))
	} else {
		c.flow = after
		tests.add(jump(e.done))
	}
	setup.add(&typed.Region{Body: slices.Concat(tests, bodies, steps{e.done})})
	out.add(&typed.Block{Span: s.Span, Body: setup})
}

func (c *context) caseTest(m *matching, arm *syntax.Case, subject typed.Expr) typed.Expr {
	if m.whole, m.total = nil, arm.Pattern == nil; m.total {
		return boolConst(true, arm.Span)
	}
	test := c.pattern(m, arm.Pattern, subject, true)
	if arm.Guard != nil {
		guard, yes, _ := c.condition(arm.Guard)
		c.flow = yes
		return c.both(test, guard)
	}
	for _, name := range m.whole {
		m.covered[name] = true
	}
	return test
}

func (c *context) both(x, y typed.Expr) typed.Expr {
	if isBad(x, y) {
		return c.bad(x.Range())
	}
	return and(x, y)
}

// exhaustive reports whether the cases name every value of the subject's type, and warns of those that they miss.
func (c *context) exhaustive(m *matching, subject typed.Expr) bool {
	var missing []string
	switch t := objectType(subject.Type()).(type) {
	case *types.Enum:
		for _, member := range t.Members {
			if !m.covered[member.Value.String()] {
				missing = append(missing, t.Name+"."+member.Name)
			}
		}
	case *types.Record:
		for _, v := range t.Variants {
			if !m.covered[v.Name] {
				missing = append(missing, t.Name+"."+v.Name)
			}
		}
		if t.Kind != types.Renum {
			return false
		}
	default:
		return t == types.Invalid || t == types.Bool && m.covered["0"] && m.covered["1"]
	}
	if missing != nil && !c.broken {
		c.warnf("match", m.Subject.Range(), "this match misses %s", strings.Join(missing, ", ")).Hint("add the cases, or 'case _:'")
	}
	return missing == nil || c.broken
}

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
			return c.capture(x, subject)
		}
	case *syntax.Unary:
		if name, ok := x.X.(*syntax.Name); ok && x.Op == "*" {
			return c.both(c.fail("syntax", x.Span, "a starred pattern is not supported: test len() and take a slice"), c.capture(name, c.bad(x.Span)))
		}
	case *syntax.AsPattern:
		m.narrowed = nil
		test := c.pattern(m, x.X, subject, outer)
		if _, isClass := unparen(x.X).(*syntax.Call); isClass && m.narrowed != nil {
			subject = m.narrowed
		}
		total = m.total
		return c.both(test, c.capture(x.Name, subject))
	case *syntax.Binary:
		if x.Op == "|" {
			return c.anyPattern(m, alternatives(x), subject, outer, &total)
		}
	case *syntax.Tuple, *syntax.List:
		if m.Switch {
			items, _ := sequenceItems(x)
			return c.anyPattern(m, items, subject, outer, &total)
		}
		return c.sequencePattern(m, x, c.object(subject), &total)
	case *syntax.Call:
		switch head := c.expr(x.Fun, nil).(type) {
		case *variantRef:
			return c.variantPattern(m, head, x.Args, subject, outer)
		case *typeRef, *genericRef, *moduleRef:
			return c.classPattern(m, x, head, subject, outer, &total)
		}
	}
	e := c.expr(x, subject.Type())
	if ref, ok := e.(*variantRef); ok && types.IsInteger(subject.Type()) {
		e = c.asValue(ref, subject.Type())
	} else if ok {
		return c.variantPattern(m, ref, nil, subject, outer)
	}
	return c.valuePattern(m, c.asValue(e, nil), subject, outer)
}

func (c *context) capture(name *syntax.Name, subject typed.Expr) typed.Expr {
	var s steps
	if name.ID != "_" {
		c.bindTarget(&s, name, subject, true)
		if v := c.assignable(name); v != nil && !c.Lifecycle(v.typ).Drops {
			v.loopCopy = false
		}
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
	span := x.Range()
	test := typed.Expr(boolConst(true, span))
	parts := make([]typed.Expr, len(items))
	r := recordOf(subject.Type(), types.Tuple)
	switch _, isSlice := subject.Type().(types.Slice); {
	case r != nil && len(r.Fields) == len(items):
		parts, _ = c.elementsOf(subject)
	case isSlice || heldArray(subject.Type()) || c.libraryKind(subject.Type()) == "list":
		test = c.compared("==", c.length(subject), flexible(types.Int32, int64(len(items)), span), span)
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
		paths = c.flatFields(r)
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
		if c.flow = c.with(narrowing{subject: c.Files.Text(m.Subject.Range()), variant: v}); total {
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
	k, proven := constInt(test)
	*total, m.narrowed = all && proven && k.Sign() != 0, narrowed
	return c.both(test, inner)
}
