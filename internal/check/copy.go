package check

import (
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks that a value may be copied, and that a method may change its receiver. What a copy costs, and
// how long an object lasts, is for package own.

// owned checks that the value of e can go into storage of its own, and returns it.
func (c *context) owned(e typed.Expr) typed.Expr {
	t := e.Type()
	if !types.IsAggregate(t) || typed.IsTemporary(e) {
		return e
	}
	if cond, ok := e.(*typed.Cond); ok {
		c.owned(cond.Then)
		c.owned(cond.Else)
		return e
	}
	c.noteCopied(e)
	if !c.Lifecycle(t).Copyable {
		d := c.errorf("copy", e.Range(), "this would copy a %s, which has a __del__ or holds what has one, and no __copy__", t)
		if isLibrarys(t) && types.RoleOf(t) != types.List {
			d.Hint("hand it over with move(…); or to use one in several places, make it with shared[%s](…) and store that handle", t)
		} else {
			d.Hint("hand it over with move(…), store a pointer to one made with new, or define __copy__")
		}
		c.Share(d, t)
	}
	return e
}

// keepsOwnAddress reports whether e makes an object whose __init__ plainly stores self, so that it must not move.
func (c *context) keepsOwnAddress(e *typed.Build) (keeps bool) {
	init := c.method(e.Type(), "__init__")
	if init == nil || init.scope.module.Library || len(init.syntax.Params) == 0 || init.syntax.Params[0].Name == nil {
		return false
	}
	self := init.syntax.Params[0].Name.ID
	for s := range resolve.Statements(init.syntax.Body) {
		var stored syntax.Expr
		if assign, ok := s.(*syntax.Assign); ok {
			stored = assign.Value
		} else if line, ok := s.(*syntax.ExprStmt); ok {
			if call, ok := line.X.(*syntax.Call); ok && len(call.Args) == 1 && isAttribute(call.Fun, "append") {
				stored = call.Args[0].Value
			}
		}
		address, _ := stored.(*syntax.Unary)
		keeps = keeps || isName(stored, self) || address != nil && address.Op == "&" && isName(leftmost(address.X), self)
	}
	return keeps
}

// checkChange reports a call of a method that would change what is const, or is only a copy.
func (c *context) checkChange(receiver typed.Expr, m *funcDecl, span source.Span) {
	whole := root(receiver)
	v := c.variableOf(whole)
	_, isStatic := whole.(*typed.Static)
	isConst := typed.QualifiersOf(receiver).Const && !isStatic
	isCopy := v != nil && v.loopCopy && !c.Lifecycle(v.typ).Drops && !heldArray(v.typ) || whole != receiver && typed.IsTemporary(whole) && !types.IsClass(whole.Type()) && m.has("resizes") && m.syntax.Result == nil
	switch {
	case !isConst && !isCopy || c.scope.module.Library || !m.has("resizes") && !changesFields(m):
	case isConst && (m.has("resizes") || !c.Lifecycle(receiver.Type()).Borrows):
		c.errorf("type", span, "'%s' is const, and %s changes it", c.text(receiver.Range()), m.name())
	case isCopy:
		c.warnf("python", span, "'%s' is only a copy, so what %s changes is lost", c.text(whole.Range()), m.name())
	}
}

// changesFields reports whether a method plainly assigns a field of self.
func changesFields(m *funcDecl) (changes bool) {
	for s := range resolve.Statements(m.syntax.Body) {
		for _, target := range resolve.Targets(s) {
			attr, ok := target.(*syntax.Attr)
			changes = changes || ok && len(m.syntax.Params) > 0 && m.syntax.Params[0].Name != nil && isName(leftmost(attr), m.syntax.Params[0].Name.ID)
		}
	}
	return changes
}
