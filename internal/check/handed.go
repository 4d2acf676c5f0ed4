package check

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file decides how a coroutine or a thread gets an argument, which it uses after the statement has ended.

// handed returns the value that such a call keeps, or with isLent the place that it borrows. It owns text, values and
// new objects, and borrows an object or an array that exists already.
func (c *context) handed(e typed.Expr) (value typed.Expr, isLent bool) {
	if isBad(e) || isScalarConstant(e) {
		return e, false
	}
	if types.IsClass(e.Type()) && c.isCounted(e.Type()) {
		e = c.handleFor(e, recordOf(c.sharedType(types.Shared, e.Type(), e.Range())))
	}
	t := e.Type()
	isObject := types.IsClass(t) && !types.IsText(t) || heldArray(t)
	switch {
	case !isObject || typed.IsTemporary(e):
		return c.owned(e), false
	case c.isSpentInRound(e):
		return c.move(callOf(nil, e.Range(), ready(e)), nil), false
	}
	return e, true
}

// isSpentInRound reports whether e names an object that each round of a loop makes, and that nothing names afterwards.
// The next round would end it, so the call takes it over.
func (c *context) isSpentInRound(e typed.Expr) bool {
	v := c.variableOf(e)
	isOwnLocal := v != nil && v.local != nil && v.body == c.body && v.cell == nil && !v.param && v.owns && !v.borrowed
	if !isOwnLocal || !types.IsClass(v.typ) || c.fn.decl == nil {
		return false
	}
	for _, loop := range slices.Backward(c.exits) {
		if loop.kind == "for" || loop.kind == "while" {
			return v.index >= loop.variables && !c.isNamedLater(v, e)
		}
	}
	return false
}

// isNamedLater reports whether the function names a variable after an expression, or in a nested function.
func (c *context) isNamedLater(v *variable, e typed.Expr) (found bool) {
	syntax.Inspect(&syntax.Defer{Body: c.fn.decl.syntax.Body}, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			found = found || n.ID == v.name && n.Start >= e.Range().End
		case *syntax.FuncDecl, *syntax.Lambda:
			found = found || mentions(n, v.name)
		}
		return !found
	})
	return found
}
