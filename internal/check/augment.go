package check

import (
	"cmp"

	"github.com/viper/viper/internal/resolve"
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

// changesThroughWrapper checks x += y where x holds or leads to an object that has a method for that, and reports
// whether it does.
func (c *context) changesThroughWrapper(out *steps, s *syntax.AugAssign) bool {
	t := c.peek(s.Target).Type()
	m := c.method(objectType(t), inPlaceDunders[s.Op])
	if !isWrapper(t) || m == nil || !changesSelf(m) || types.IsText(objectType(t)) {
		return false
	}
	object := c.unwrapped(c.pinned(c.value(s.Target, nil)))
	out.add(c.changeInPlace(object, m, c.operandFor(m, object.Type(), s), s.Span))
	return true
}

func (c *context) augmentedStmt(out *steps, s *syntax.AugAssign) {
	var body steps
	c.augmented = s.Span
	if c.changesAtomically(out, s) || c.changesThroughWrapper(out, s) {
		return
	}
	switch target := syntax.Unparen(s.Target).(type) {
	case *syntax.Name:
		c.augmentName(&body, target, s)
	case *syntax.Index:
		c.augmentElement(&body, target, s)
	case *syntax.Attr:
		if owner := c.peek(target.X); c.setter(objectType(owner.Type()), target.Name.ID) != nil {
			held := &syntax.Attr{ExprNode: target.ExprNode, X: ready(c.hold(&body, c.value(target.X, nil))), Name: target.Name}
			c.assignMember(&body, held, c.augmentedValue(held, s))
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

// augmentedValue returns what left += x stores, where the type of left has no method for that. The class of the
// object that it refers to may have one all the same.
func (c *context) augmentedValue(left syntax.Expr, s *syntax.AugAssign) syntax.Expr {
	current, name := c.peek(left), inPlaceDunders[s.Op]
	object := c.operandObject(current)
	t := object.Type()
	isPointer := object != current && !isOptionalType(current.Type())
	if !types.IsClass(t) || types.IsText(t) || isPointer && c.scope.module.Library {
		return combined(left, s)
	}
	m := c.method(t, name)
	if m == nil && !c.mayBeSubclass(object, s.Span, name) || m != nil && !isPointer {
		return combined(left, s)
	}
	current = c.value(left, nil)
	var hint types.Type
	if declared := cmp.Or(m, c.method(t, dunderFor(s.Op, ""))); declared != nil {
		hint = c.soleParameter(declared, t, s.Span)
	}
	operand := c.value(s.Value, hint)
	if m == nil || isBad(operand) {
		return ready(c.inPlaceBySubclass(current, operand, s))
	}
	if !c.accepts(t, name, operand) {
		return ready(c.operate(s.Op, current, operand, nil, s.Span))
	}
	if !changesSelf(m) {
		return ready(c.callMethod(current, name, s.Span, operand))
	}
	var change steps
	current = c.hold(&change, current)
	change.add(eval(c.callMethod(current, name, s.Span, operand)))
	return ready(change.then(current))
}

// inPlaceBySubclass returns the result of an object's own __iadd__ or its kin, and without one that of the operator.
func (c *context) inPlaceBySubclass(current, operand typed.Expr, s *syntax.AugAssign) typed.Expr {
	plain := c.operate(s.Op, current, operand, nil, s.Span)
	if isBad(plain) {
		return plain
	}
	return c.callHelper(inPlaceDunders[s.Op], key{}, []typed.Expr{current, operand}, plain.Type(), s.Span, func(c *context, args []typed.Expr) steps {
		own := c.tryMethod(c.operandObject(args[0]), inPlaceDunders[s.Op], args[1], plain.Type(), s.Span)
		return steps{when(own.applies, c.returning(own.call, s.Span)), c.returning(c.operate(s.Op, args[0], args[1], nil, s.Span), s.Span)}
	})
}

func inPlaceCall(left syntax.Expr, s *syntax.AugAssign) syntax.Expr {
	node := syntax.ExprNode{Span: s.Span}
	return &syntax.Call{ExprNode: node, Fun: &syntax.Attr{ExprNode: node, X: left, Name: nameAt(inPlaceDunders[s.Op], source.Span{})}, Args: []syntax.Arg{{Value: s.Value}}}
}

// changesSelf reports whether a method such as __iadd__ returns nothing but self, so that its result need not be stored.
func changesSelf(m *funcDecl) bool {
	only := true
	for s := range resolve.Statements(m.syntax.Body) {
		if r, ok := s.(*syntax.Return); ok && r.Value != nil && len(m.syntax.Params) > 0 {
			only = only && isName(r.Value, m.syntax.Params[0].Name.ID)
		}
	}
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
	m := c.method(v.typ, inPlaceDunders[s.Op])
	_, isRef := v.storage(name.Span)
	switch {
	case m == nil:
		c.assignName(out, name, c.augmentedValue(name, s), nil)
	case !changesSelf(m):
		c.assignName(out, name, inPlaceCall(name, s), nil)
	case isRef && !isBad(c.name(name)):
		c.changeNamed(out, v, name, m, s)
	default:
		c.augmentPlace(out, c.name(name), s)
	}
}

// operandFor checks the right side of an operator that changes an object in place.
func (c *context) operandFor(m *funcDecl, t types.Type, s *syntax.AugAssign) typed.Expr {
	c.checkFeedback(s.Target, s.Value)
	operand := c.value(s.Value, c.soleParameter(m, t, s.Span))
	if types.RoleOf(t) == types.List && s.Op == "+" && isIterator(operand.Type()) {
		return c.construct(t, arguments(operand), operand.Range())
	}
	return operand
}

func (c *context) changeInPlace(object typed.Expr, m *funcDecl, operand typed.Expr, span source.Span) typed.Stmt {
	m = c.bytesInPlace(m, object, operand)
	return &typed.Eval{Span: span, X: c.apply(c.bindMethod(object, m, span), arguments(operand), span, nil)}
}

// changeNamed checks name += x, for a name that refers to an object with a method for that.
func (c *context) changeNamed(out *steps, v *variable, name *syntax.Name, m *funcDecl, s *syntax.AugAssign) {
	pointer, _ := v.storage(name.Span)
	operand := c.operandFor(m, v.typ, s)
	if typed.RunsCode(operand) && (v.local == nil || !v.local.Self) {
		// The operand may bind the name to another object, but the statement is about the one that it had.
		before := c.keep(out, pointer)
		operand = c.holdOperand(out, operand)
		out.add(set(pointer, before))
	}
	if !types.IsText(v.typ) || c.scope.module.Library {
		out.add(c.changeInPlace(c.name(name), m, operand, s.Span))
		return
	}
	operand = c.holdOperand(out, operand)
	alone := c.keep(out, &typed.Sole{Node: at(pointer.Type(), name.Span), Variable: pointer, MustOwn: true})
	var anew steps
	c.assignName(&anew, name, &syntax.Binary{ExprNode: syntax.ExprNode{Span: s.Span}, Op: s.Op, X: name, Y: ready(operand)}, nil)
	out.add(&typed.If{Span: s.Span, Cond: isNull(alone), Then: anew, Else: steps{c.changeInPlace(trusted(alone), m, operand, s.Span)}})
}

// holdOperand is snapshot, for a value that may be held already.
func (c *context) holdOperand(out *steps, e typed.Expr) typed.Expr {
	if d, ok := e.(*typed.Deref); ok {
		if v, ok := d.X.(*typed.Var); ok && v.Local.Name == "" {
			return e
		}
	}
	return c.snapshot(out, e)
}

// changeStored checks place += x, for a field or an element that holds an object with a method for that.
func (c *context) changeStored(out *steps, place typed.Expr, m *funcDecl, s *syntax.AugAssign) {
	t := place.Type()
	operand := c.operandFor(m, t, s)
	isText := types.IsText(t) && !c.scope.module.Library
	mayBeReplaced := typed.RunsCode(operand) && typed.IsPlace(place) && types.IsClass(t) && c.Lifecycle(t).Copyable && !c.scope.module.Library
	if !isText && !mayBeReplaced || !typed.IsPlace(place) || c.misaligned(place) {
		out.add(c.changeInPlace(place, m, operand, s.Span))
		return
	}
	c.checkChange(place, m, s.Span)
	if mayBeReplaced {
		place = c.holdPath(out, place)
	}
	old := c.keep(out, addr(place))
	operand = c.holdOperand(out, operand)
	isSame := compare("==", addr(place), old)
	if !mayBeReplaced {
		place, isSame = trusted(old), boolConst(true, s.Span)
	}
	if !isText {
		out.add(c.changeInPlace(trusted(old), m, operand, s.Span))
		out.add(when(not(isSame), set(place, &typed.Copy{Node: at(t, s.Span), X: trusted(old)})))
		return
	}
	alone := c.keep(out, choose(isSame, &typed.Sole{Node: at(old.T, s.Span), Variable: old}, null(old.T, s.Span)))
	anew := set(place, c.operate(s.Op, trusted(old), operand, t, s.Span))
	out.add(&typed.If{Span: s.Span, Cond: isNull(alone), Then: steps{anew}, Else: steps{c.changeInPlace(trusted(alone), m, operand, s.Span)}})
}

func (c *context) augmentElement(out *steps, target *syntax.Index, s *syntax.AugAssign) {
	c.learnFromSubscript(target, nil)
	container := c.indexed(c.value(target.X, nil))
	if c.method(container.Type(), "__setitem__") == nil || c.method(container.Type(), "__at__") != nil && !c.hasEffects(s.Value) {
		c.augmentPlace(out, c.index(container, target), s)
		return
	}
	container, index := c.subscript(out, container, target)
	container = c.hold(out, container)
	held := &syntax.Index{ExprNode: target.ExprNode, X: ready(container), Args: []syntax.Expr{ready(c.hold(out, index))}}
	if current := c.index(container, held); c.method(current.Type(), inPlaceDunders[s.Op]) != nil && !typed.IsTemporary(current) {
		c.augmentPlace(out, current, s)
		return
	}
	c.assignElement(out, held, c.augmentedValue(held, s))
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
		c.storeInto(out, place, inPlaceCall(ready(place), s), typed.Overwrite)
	} else if m != nil {
		c.changeStored(out, place, m, s)
	} else if c.writable(place) {
		if c.hasEffects(s.Value) {
			place = c.holdPath(out, place)
		} else {
			place = c.holdPlace(out, place)
		}
		result := c.convertFor(c.expr(c.augmentedValue(ready(place), s), place.Type()), place)
		out.add(&typed.Assign{Span: s.Span, Target: place, Value: c.owned(result)})
	}
}
