package check

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks compound assignment.

var inPlaceDunders = map[string]string{
	"+": "__iadd__", "-": "__isub__", "*": "__imul__", "/": "__itruediv__", "//": "__ifloordiv__", "%": "__imod__", "**": "__ipow__",
	"&": "__iand__", "|": "__ior__", "^": "__ixor__", "<<": "__ilshift__", ">>": "__irshift__", "@": "__imatmul__",
}

func (c *context) augmentedStmt(out *steps, s *syntax.AugAssign) {
	var body steps
	c.augmented = s.Span
	switch target := unparen(s.Target).(type) {
	case *syntax.Name:
		c.augmentName(&body, target, s)
	case *syntax.Index:
		c.augmentElement(&body, target, s)
	case *syntax.Attr:
		if owner := c.peek(target.X); c.setter(objectType(owner.Type()), target.Name.ID) != nil {
			held := &syntax.Attr{ExprNode: target.ExprNode, X: ready(c.hold(&body, c.value(target.X, nil))), Name: target.Name}
			c.assignMember(&body, held, combined(held, s))
			break
		}
		place := c.expr(target, nil)
		if _, shared := place.(*typed.GlobalVar); shared && recordOf(objectType(c.peek(target.X).Type()), types.Class) != nil && !types.IsClass(place.Type()) {
			c.assignMember(&body, target, s.Value) // which says that it belongs to the class
			break
		}
		c.augmentPlace(&body, place, s)
	default:
		c.augmentPlace(&body, c.expr(target, nil), s)
	}
	if len(body) == 1 {
		out.add(body...)
	} else {
		out.add(&typed.Block{Span: s.Span, Body: body})
	}
}

func combined(left syntax.Expr, s *syntax.AugAssign) syntax.Expr {
	return &syntax.Binary{ExprNode: syntax.ExprNode{Span: s.Span}, Op: s.Op, X: left, Y: s.Value}
}

func inPlaceCall(left syntax.Expr, s *syntax.AugAssign) syntax.Expr {
	node := syntax.ExprNode{Span: s.Span}
	return &syntax.Call{ExprNode: node, Fun: &syntax.Attr{ExprNode: node, X: left, Name: nameAt(inPlaceDunders[s.Op], source.Span{})}, Args: []syntax.Arg{{Value: s.Value}}}
}

// changesSelf reports whether a method such as __iadd__ returns nothing but self, so that its result need not be stored.
func changesSelf(m *funcDecl) bool {
	only := true
	walkStatements(m.syntax.Body, func(s syntax.Stmt) {
		if r, ok := s.(*syntax.Return); ok && r.Value != nil && len(m.syntax.Params) > 0 {
			only = only && isName(r.Value, m.syntax.Params[0].Name.ID)
		}
	})
	return only
}

func (c *context) augmentName(out *steps, name *syntax.Name, s *syntax.AugAssign) {
	v := c.assignable(name)
	if v == nil {
		if e := c.name(name); c.variableOf(e) != nil {
			c.errorf("name", name.Span, "%s is assigned in this function, so it is a local, and has no value yet", name.ID).
				Hint("to change the outer one, first write 'global %s' or 'nonlocal %s'", name.ID, name.ID)
		} else if !isBad(e) {
			c.errorf("type", name.Span, "cannot assign to %s, which is not a variable", name.ID)
		}
		return
	}
	if v.top != nil && v.body != c.body {
		c.typeGlobal(v)
	}
	if s.Op == "+" && v.typ != nil && c.mayChange(v.typ) && v.typ != types.Str {
		c.learn(v, c.peek(s.Value))
	}
	// Text does not change in Python, so += makes a new String unless no one could tell.
	_, isRef := v.storage(name.Span)
	if m := c.method(v.typ, inPlaceDunders[s.Op]); m != nil && !changesSelf(m) {
		c.assignName(out, name, inPlaceCall(name, s), nil)
		return
	} else if m != nil && (!c.isString(v.typ) || !isRef || !c.deferring && c.finishing == 0 && c.isSole(v) && !mentions(s.Value, name.ID)) {
		c.augmentPlace(out, c.name(name), s)
		return
	}
	c.assignName(out, name, combined(name, s), nil)
}

func (c *context) augmentElement(out *steps, target *syntax.Index, s *syntax.AugAssign) {
	container := c.indexed(c.value(target.X, nil))
	if c.method(container.Type(), "__setitem__") == nil || c.method(container.Type(), "__at__") != nil && !c.hasEffects(s.Value) {
		c.augmentPlace(out, c.index(container, target), s)
		return
	}
	container, index := c.subscript(out, container, target)
	container = c.hold(out, container)
	held := &syntax.Index{ExprNode: target.ExprNode, X: ready(container), Args: []syntax.Expr{ready(c.hold(out, index))}}
	if current := c.index(container, held); c.method(current.Type(), inPlaceDunders[s.Op]) != nil && !typed.IsTemporary(current) {
		value := c.hold(out, c.value(s.Value, current.Type()))
		c.augmentPlace(out, current, &syntax.AugAssign{StmtNode: s.StmtNode, Op: s.Op, Value: ready(value)})
		return
	}
	c.assignElement(out, held, combined(held, s))
}

func (c *context) augmentPlace(out *steps, place typed.Expr, s *syntax.AugAssign) {
	if v := c.inferredVariable(place); v != nil && s.Op == "+" {
		if c.learn(v, c.peek(s.Value)); v.typ == types.Str {
			c.learn(v, c.peek(combined(ready(place), s)))
		}
	}
	if place = c.asValue(place, nil); isBad(place) {
		c.expr(s.Value, nil)
		return
	}
	if m := c.method(place.Type(), inPlaceDunders[s.Op]); m != nil && !changesSelf(m) {
		place = c.holdPath(out, place)
		c.storeInto(out, place, inPlaceCall(ready(place), s))
	} else if m != nil {
		c.changing(place)
		out.add(&typed.Eval{Span: s.Span, X: c.apply(c.bindMethod(place, m, s.Span), []syntax.Arg{{Value: s.Value}}, s.Span, nil)})
	} else if c.writable(place) {
		if c.hasEffects(s.Value) {
			place = c.holdPath(out, place)
		} else {
			place = c.holdPlace(out, place)
		}
		result := c.convertFor(c.expr(combined(ready(place), s), place.Type()), place)
		out.add(&typed.Assign{Span: s.Span, Target: place, Value: c.owned(result)})
	}
}
