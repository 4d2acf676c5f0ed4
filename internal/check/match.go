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

// subjectOf evaluates the subject of a match. The items of (a, b) stay where they are, so patterns refer to them.
func (c *context) subjectOf(setup *steps, x syntax.Expr) typed.Expr {
	tuple, ok := x.(*syntax.Tuple)
	if !ok {
		return c.snapshot(setup, c.storable(c.expr(x, nil)))
	}
	group := &several{}
	var list []types.Type
	for _, item := range tuple.Items {
		e := c.snapshot(setup, c.storable(c.expr(item, nil)))
		group.parts, list = append(group.parts, e), append(list, e.Type())
	}
	group.Node = at(c.tupleType(list, x.Range()), x.Range())
	return pick[typed.Expr](isBad(group), null(types.Invalid, x.Range()), group)
}

func (c *context) matchStmt(out *steps, s *syntax.Match) {
	var setup steps
	subject := c.subjectOf(&setup, s.Subject)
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
	entry, rest, fallback := c.flow, c.flow, -1
	for i, arm := range s.Cases {
		if fallback >= 0 && !s.Switch {
			c.errorf("flow", arm.Span, "no value reaches this case, as the one before it matches everything").Note(s.Cases[fallback].Span, "a bare name captures the subject")
		}
		c.flow = rest
		if m.covered["None"] && isOptionalType(subject.Type()) {
			subject = heldValue(subject)
			if n, _, ok := c.presenceOf(s.Subject); ok {
				rest = rest.with(n)
				c.flow = rest
			}
		}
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
	c.forget(func(n narrowing) bool { return !slices.Contains(entry.narrowed, n) })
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
	if m.covered["None"] && m.covered["Some"] && isOptionalType(subject.Type()) {
		return true
	}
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
			if !m.covered[v.Name] && !c.covers(m.Match, t, v) {
				missing = append(missing, t.Name+"."+v.Name)
			}
		}
		if t.Kind != types.Renum {
			return t.Kind == types.Tuple && c.covers(m.Match, t, nil)
		}
	default:
		return t == types.Invalid || t == types.Bool && m.covered["0"] && m.covered["1"]
	}
	if missing != nil && !c.broken {
		c.warnf("match", m.Subject.Range(), "this match misses %s", strings.Join(missing, ", ")).Hint("add the cases, or 'case _:'")
	}
	return missing == nil || c.broken
}
