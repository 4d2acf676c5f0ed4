package check

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file makes the copies that keep a String a value, as text is in Python.

// isChangedInPlace reports whether the function may tell the object of a name from a copy of it.
func (c *context) isChangedInPlace(name string) bool {
	if c.changedNames == nil {
		c.changedNames = map[string]bool{}
		note := func(x syntax.Expr) {
			if n, ok := x.(*syntax.Name); ok {
				c.changedNames[n.ID] = true
			}
		}
		body := c.scope.module.File.Body
		if c.fn.decl != nil {
			body = c.fn.decl.syntax.Body
		}
		syntax.Inspect(&syntax.Defer{Body: body}, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Attr:
				if slices.Contains([]string{"append", "clear", "reserve", "as_bytes"}, n.Name.ID) {
					note(n.X)
				}
			case *syntax.Unary:
				if n.Op == "&" {
					note(n.X)
					c.changedNames["&"+c.text(n.X.Range())] = true
				}
			case *syntax.Scope:
				for _, name := range n.Names {
					c.changedNames["&"+name.ID] = true
				}
			case *syntax.Compare:
				if strings.HasPrefix(n.Ops[0], "is") && !isKeyword(n.Operands[1], "None") {
					note(n.Operands[0])
					note(n.Operands[1])
				}
			case syntax.Stmt:
				for _, target := range targetsOf(n) {
					if index, ok := target.(*syntax.Index); ok {
						note(index.X)
					}
					if name, ok := target.(*syntax.Name); !ok {
						c.changedNames[c.slotOf(target)] = true
					} else if _, rebinds := n.(*syntax.Assign); rebinds {
						c.changedNames["the outer "+name.ID] = true
					}
				}
			}
			return true
		})
	}
	return c.changedNames[name]
}

// slotOf names the field or the elements that x stands for, as ".name", "items[]" or "*p"; or returns "".
func (c *context) slotOf(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Attr:
		return "." + x.Name.ID
	case *syntax.Index:
		return c.Files.Text(x.X.Range()) + "[]"
	case *syntax.Unary:
		return c.Files.Text(x.Span)
	case *syntax.Name:
		return pick(c.declared[x.ID], "the outer "+x.ID, "")
	}
	return ""
}

// detachedText copies a String that a name takes from a field or an element which the function also assigns,
// as in before = self.text, so that the name keeps the text that it was given.
func (c *context) detachedText(name *syntax.Name, x syntax.Expr, e typed.Expr) typed.Expr {
	if !types.IsClass(e.Type()) || typed.IsTemporary(e) || c.scope.module.Library || c.slotOf(x) == "" || !c.isChangedInPlace(c.slotOf(x)) {
		return e
	} else if c.isString(e.Type()) && !c.isChangedInPlace(name.ID) {
		return &typed.Copy{Node: at(e.Type(), e.Range()), X: e}
	}
	_, isTarget := x.(*syntax.Unary)
	if v := c.variableOf(e); isTarget || v != nil && v.global != nil {
		c.warnf("alias", x.Range(), "%s is only another name for %s, which this function overwrites", name.ID, c.text(x.Range())).
			Hint("to keep the old value, take a .copy() of it")
	}
	return e
}

// keptText copies a String that is assigned to a name which has one of its own, as in best = word. Python's
// text never changes, so no one can tell; and the name then outlives what it was assigned from.
func (c *context) keptText(v *variable, e typed.Expr) typed.Expr {
	from := c.variableOf(e)
	if !c.isString(v.typ) || e.Type() != v.typ || typed.IsTemporary(e) || c.scope.module.Library || v.body != c.body || !c.has(v) || !v.owns || v.borrowed ||
		c.isChangedInPlace(v.name) || from != nil && (from.param || c.isChangedInPlace(from.name)) {
		return e
	}
	return &typed.Copy{Node: at(v.typ, e.Range()), X: e}
}

// returnedText copies a returned String that may be part of something which ends with the function.
func (c *context) returnedText(e typed.Expr) typed.Expr {
	v := c.variableOf(e)
	if !c.isString(e.Type()) || typed.IsTemporary(e) || c.scope.module.Library || v != nil && !v.borrowed || c.outlivesFunction(e) {
		return e
	}
	return &typed.Copy{Node: at(e.Type(), e.Range()), X: e}
}

// outlivesFunction reports whether a place is surely reached from a global or from an object that the caller lent.
func (c *context) outlivesFunction(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.GlobalVar:
		return true
	case *typed.Var:
		return slices.Contains(c.fn.Params, e.Local) && types.IsAddress(e.T) && !e.Local.Owned
	case *typed.Deref:
		return c.outlivesFunction(e.X)
	case *typed.Addr:
		return c.outlivesFunction(e.X)
	case *typed.Field:
		return c.outlivesFunction(e.X)
	case *typed.Index:
		return c.outlivesFunction(e.X)
	case *typed.Call:
		return types.IsAddress(e.T) && len(e.Args) > 0 && c.outlivesFunction(e.Args[0])
	}
	return false
}

// shareIterated keeps += in a loop from changing the String that the loop walks.
func (c *context) shareIterated(s *syntax.For) {
	if call, ok := s.Iter.(*syntax.Call); ok && isName(call.Fun, "range") {
		return
	}
	for _, name := range freeNames(nil, []syntax.Stmt{&syntax.ExprStmt{X: s.Iter}}) {
		if v, ok := c.lookup(name).(*variable); ok && v.typ != nil && c.isString(v.typ) && boundNames(s.Body)[name] {
			c.share(v, false)
		}
	}
}
