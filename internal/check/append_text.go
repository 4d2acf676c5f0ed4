package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks s = s + a + b as s += a + b, so that a loop of them is linear. Text is a value, so += means the same,
// and appends in place only where nothing can tell.

// appendsToItself checks such a statement, and reports whether it is one.
func (c *context) appendsToItself(out *steps, s *syntax.Assign) bool {
	target, operands := s.Targets[0], addends(s.Value)
	if len(s.Targets) > 1 || len(operands) < 2 || !c.isSamePlace(target, operands[0]) || c.scope.module.Library {
		return false
	}
	text := c.peek(operands[0])
	if !types.IsText(text.Type()) || !typed.IsPlace(text) || hasWalrus(s.Value) || slices.ContainsFunc(operands[1:], c.isNotText) {
		return false
	}
	// The first sum is made before the later operands run, which must not see the difference.
	if slices.ContainsFunc(operands[2:], func(x syntax.Expr) bool { return mayReachText(c.peek(x)) }) {
		return c.appendsIfAlone(out, s, operands)
	}
	if len(operands) > 2 {
		operands[1] = ready(c.convert(c.value(operands[1], nil), text.Type()))
	}
	c.augmentedStmt(out, &syntax.AugAssign{StmtNode: s.StmtNode, Target: target, Op: "+", Value: sum(operands[1:])})
	return true
}

// appendsIfAlone is for operands that run the user's code. That cannot reach a local's text if nothing else refers to it.
func (c *context) appendsIfAlone(out *steps, s *syntax.Assign, operands []syntax.Expr) bool {
	name, _ := syntax.Unparen(s.Targets[0]).(*syntax.Name)
	if name == nil || !c.isPrivateLocal(name) || slices.ContainsFunc(operands[1:], func(x syntax.Expr) bool { return mentions(x, name.ID) }) {
		return false
	}
	v := c.assignable(name)
	pointer, isRef := v.storage(name.Span)
	if !isRef {
		return false
	}
	var body, anew steps
	alone := c.keep(&body, &typed.Sole{Node: at(pointer.Type(), name.Span), Variable: pointer, MustOwn: true})
	isShared := c.keep(&body, isNull(alone))
	operands[0] = ready(choose(isShared, c.value(name, nil), c.zeroValue(v.typ, name.Span)))
	added := c.hold(&body, c.value(sum(operands), nil))
	c.assignName(&anew, name, ready(&typed.Copy{Node: at(v.typ, s.Span), X: added}), nil)
	var inPlace steps
	c.augmentedStmt(&inPlace, &syntax.AugAssign{StmtNode: s.StmtNode, Target: name, Op: "+", Value: ready(added)})
	body.add(&typed.If{Span: s.Span, Cond: isShared, Then: anew, Else: inPlace})
	out.add(&typed.Block{Span: s.Span, Body: body})
	return true
}

// addends returns the operands of a + b + c.
func addends(x syntax.Expr) []syntax.Expr {
	if b, ok := syntax.Unparen(x).(*syntax.Binary); ok && b.Op == "+" {
		return append(addends(b.X), b.Y)
	}
	return []syntax.Expr{x}
}

func sum(operands []syntax.Expr) syntax.Expr {
	total := operands[0]
	for _, x := range operands[1:] {
		span := source.Span{Start: total.Range().Start, End: x.Range().End}
		total = &syntax.Binary{ExprNode: syntax.ExprNode{Span: span}, Op: "+", X: total, Y: x}
	}
	return total
}

// isSamePlace reports whether two expressions are one name, field or element, whatever is evaluated between them.
func (c *context) isSamePlace(x, y syntax.Expr) bool {
	x, y = syntax.Unparen(x), syntax.Unparen(y)
	switch x := x.(type) {
	case *syntax.Name:
		return isName(y, x.ID) && c.assignable(x) != nil
	case *syntax.Attr:
		return isSamePath(x, y) && c.isPrivateLocal(x.X)
	case *syntax.Index:
		other, ok := y.(*syntax.Index)
		hasOneIndex := ok && len(x.Args) == 1 && len(other.Args) == 1
		return hasOneIndex && isSamePath(x.X, other.X) && isSamePath(x.Args[0], other.Args[0]) && c.isPrivateLocal(x.X) && c.isPrivateLocal(x.Args[0])
	}
	return false
}

// isPrivateLocal reports whether x names a variable that no other function can use.
func (c *context) isPrivateLocal(x syntax.Expr) bool {
	name, ok := syntax.Unparen(x).(*syntax.Name)
	if !ok {
		return false
	}
	v, _ := c.lookup(name.ID).(*variable)
	if v == nil || v.local == nil || v.body != c.body || c.fn.decl == nil {
		return false
	}
	binding := c.namesOf(c.fn.decl.syntax).Lookup(name.ID)
	return binding != nil && !binding.Captured && !binding.AddressTaken
}

func (c *context) isNotText(x syntax.Expr) bool {
	t := c.peek(x).Type()
	return !c.isText(t) && t != types.Char
}

// mayReachText reports whether evaluating e may run the user's code, which could change a String in place.
func mayReachText(e typed.Expr) bool {
	isUsers := func(arg typed.Expr) bool { return !isLibraryData(objectType(arg.Type())) }
	return typed.Contains(e, func(part typed.Tree) bool {
		call, isCall := part.(*typed.Call)
		return isCall && (call.Func == nil || !call.Func.Library || slices.ContainsFunc(call.Args, isUsers))
	})
}

// isLibraryData reports whether a type has none of the user's methods, nor holds a value that has.
func isLibraryData(t types.Type) bool {
	r := recordOf(t, types.Class, types.Struct)
	if r == nil {
		_, isBasic := t.(types.Basic)
		return isBasic
	}
	return r.Library && !r.Virtual && !slices.ContainsFunc(r.Args, func(arg types.Type) bool { return !isLibraryData(arg) })
}

func hasWalrus(x syntax.Expr) (found bool) {
	syntax.Inspect(x, func(n syntax.Node) bool {
		_, isWalrus := n.(*syntax.Walrus)
		found = found || isWalrus
		return !found
	})
	return found
}
