package check

import (
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks stores into fields and elements.

func (c *context) assignMember(out *steps, target, x syntax.Expr) {
	attr, isAttr := target.(*syntax.Attr)
	if !isAttr {
		isExplicit := !c.scope.module.Library // the library's *p = x stands for an element's assignment
		c.storeInto(out, c.expr(target, nil), x, pick(isExplicit, typed.InPlace, typed.Overwrite))
		return
	}
	owner := c.expr(attr.X, nil)
	if setter := c.setter(objectType(owner.Type()), attr.Name.ID); setter != nil {
		c.observe(attr.Name, setter, setter)
		var s steps
		value := c.hold(&s, c.value(x, nil))
		ref := c.bindMethod(c.object(owner), setter, attr.Span)
		out.add(eval(s.then(c.apply(ref, arguments(value), attr.Span, nil))))
		return
	}
	if ref, ok := owner.(*moduleRef); ok && ref.module != nil {
		if v, ok := c.force(ref.module.scope.names[attr.Name.ID]).(*variable); ok && !isPrivate(v) {
			c.typeGlobal(v)
			c.store(out, v, attr.Name, c.expr(x, v.typ), nil)
			return
		}
	}
	if m := c.method(objectType(owner.Type()), attr.Name.ID); m != nil && m.property {
		c.errorf("type", attr.Span, "the property %s has no setter", m.name()).Hint("define one with @%s.setter", m.name())
		return
	}
	place := c.member(owner, attr.Name, attr.Span)
	place.MoveTo(attr.Span)
	if r := recordOf(objectType(owner.Type())); r != nil && c.classVariable(r, attr.Name.ID) != nil && c.fieldTable(r)[attr.Name.ID] == nil {
		c.errorf("type", attr.Span, "%s belongs to the class: assign %s.%s, or declare a field with '%s: T = …'", attr.Name.ID, r, attr.Name.ID, attr.Name.ID)
		return
	}
	c.storeInto(out, place, x, typed.Overwrite)
}

// storeInto checks place = x.
func (c *context) storeInto(out *steps, place typed.Expr, x syntax.Expr, mode typed.Mode) {
	want := place.Type()
	if isHole(want) {
		want = nil
	}
	e := c.expr(x, want)
	if v := c.inferredVariable(place); v != nil {
		if c.learn(v, e); v.typ != place.Type() || isHole(v.typ) {
			c.broken = true
			return
		}
	}
	if !c.writable(place) {
		return
	}
	stmt := &typed.Assign{Span: place.Range(), Target: place, Value: c.owned(c.convertFor(e, place)), Mode: mode}
	if field, ok := place.(*typed.Field); ok && c.fn.decl != nil && c.fn.decl.name() == "__init__" && isSelfField(field) {
		stmt.Mode = typed.Construct
		if build, ok := stmt.Value.(*typed.Build); ok && build.Constructor() != nil && c.keepsOwnAddress(build) {
			stmt.Mode = typed.ConstructThere
		}
	}
	out.add(stmt)
}

func isSelfField(f *typed.Field) bool {
	switch x := f.X.(type) {
	case *typed.Field:
		return x.Field.Embedded && isSelfField(x)
	case *typed.Deref:
		return isOwnAddress(x.X)
	}
	return false
}

// convertFor converts a value for a place. A bit-field truncates without a cast.
func (c *context) convertFor(e, place typed.Expr) typed.Expr {
	if field, ok := place.(*typed.Field); ok {
		return c.convertField(e, field.Field)
	}
	return c.convert(e, place.Type())
}

func (c *context) convertField(e typed.Expr, f *types.Field) typed.Expr {
	if f.BitField && types.IsInteger(f.Type) && types.IsInteger(types.Underlying(e.Type())) {
		return c.cast(e, f.Type, e.Range())
	}
	c.giving(e, f.Span.Start)
	return c.convert(e, f.Type)
}

func (c *context) fieldValue(x syntax.Expr, f *types.Field) typed.Expr {
	return c.owned(c.convertField(c.expr(x, f.Type), f))
}

// root returns the outermost object or variable that a place is part of.
func root(e typed.Expr) typed.Expr {
	switch e := e.(type) {
	case *typed.Field:
		return root(e.X)
	case *typed.Seq:
		if e.X != nil {
			return root(e.X)
		}
	case *typed.Index:
		if _, inline := e.X.Type().(types.Array); inline {
			return root(e.X)
		}
	}
	return e
}

// writable reports whether a place can be assigned, after saying why if not.
func (c *context) writable(place typed.Expr) bool {
	span, whole := place.Range(), root(place)
	_, isNode := place.Type().(marker)
	field, _ := place.(*typed.Field)
	building := field != nil && c.fn.decl != nil && c.fn.decl.name() == "__init__" && isSelfField(field)
	switch v := c.variableOf(whole); {
	case isBad(place):
	case isNode || typed.IsTemporary(whole) && (whole == place || !types.IsClass(whole.Type())):
		c.errorf("type", span, "cannot assign to '%s': it is a value, not a place that holds one", c.text(span))
	case typed.QualifiersOf(place).Const && !building:
		c.errorf("type", span, "cannot assign to '%s', which is const", c.text(span))
	case field != nil && c.rulesOf(field.Field).Frozen && !building:
		c.errorf("type", span, "cannot assign to %s, since a %s is frozen", field.Field.Name, field.X.Type()).Hint("make another, as replace(…) does")
	case field != nil && recordOf(field.X.Type(), types.Instance) != nil:
		c.errorf("type", span, "%s is a parameter of a module, and an instance never changes", field.Field.Name)
	case v != nil && v.loopCopy && !heldArray(v.typ) && whole != place && !c.throughObject(place):
		c.errorf("type", span, "%s is only a copy of the element, so this would change nothing", v.name).Hint("loop over the indexes, and assign to the element")
	default:
		if v != nil && v.patternCopy && whole != place {
			c.warnf("python", span, "%s is only a copy of what the pattern matched, which this does not change", v.name)
		}
		if target, ok := place.(*typed.Deref); ok && c.variableOf(target.X) != nil && !target.Name {
			c.variableOf(target.X).setKeeps(false) // a store through it shows that it stands for an address
		}
		return true
	}
	c.broken = true
	return false
}

// throughObject reports whether a place is inside a member of class type, which is never a loop's copy.
func (c *context) throughObject(place typed.Expr) bool {
	field, ok := place.(*typed.Field)
	return ok && c.Lifecycle(root(place).Type()).Drops && (types.IsClass(field.X.Type()) || c.throughObject(field.X))
}

// assignElement checks x[i] = value, where the value is evaluated first.
func (c *context) assignElement(out *steps, target *syntax.Index, x syntax.Expr) {
	c.learnFromSubscript(target, func() types.Type { return c.peekType(x) })
	container := c.expr(target.X, nil)
	if bounds, isSlice := target.Args[0].(*syntax.Slice); isSlice {
		c.assignSlice(out, c.indexed(c.asValue(container, nil)), bounds, x, target.Span)
		return
	}
	if v := c.inferredVariable(container); v != nil && v.typ != types.Str && len(target.Args) == 1 {
		if key, value := c.peek(target.Args[0]), c.peekStored(x, v); v.typ == hole("dict") || types.RoleOf(v.typ) == types.Dict {
			c.learnElements(container, key, value)
		} else {
			c.learnElements(container, value)
		}
		container = c.expr(target.X, nil)
	}
	container = c.indexed(c.asValue(container, nil))
	setter := c.method(container.Type(), "__setitem__")
	if setter == nil {
		isRaw := isDataPointer(container.Type()) && !c.scope.module.Library
		c.storeInto(out, c.index(container, target), x, pick(isRaw, typed.InPlace, typed.Overwrite))
		return
	}
	var s steps
	container, index := c.subscript(&s, container, target)
	ref := c.bindMethod(container, setter, target.Span)
	args := []syntax.Arg{{Value: ready(index)}, {Value: x}}
	if c.hasEffects(x) && len(setter.params()) == 2 {
		// The value goes first, so that it cannot move the container or change the index after they are read.
		args = []syntax.Arg{{Name: setter.params()[1].Name, Value: x}, {Name: setter.params()[0].Name, Value: ready(index)}}
		ref.receiver, ref.late, s = s.then(ref.receiver), 1, nil
	}
	out.add(&typed.Eval{Span: target.Span, X: s.then(c.apply(ref, args, target.Span, nil))})
}

// peekStored returns the value in d[k] = x, seeing d.get(k, default) as its default while d has no type.
func (c *context) peekStored(x syntax.Expr, v *variable) typed.Expr {
	saved := c.guessing
	c.guessing = v
	defer func() { c.guessing = saved }()
	return c.peek(x)
}

func (c *context) hasEffects(x syntax.Expr) (found bool) {
	if _, ok := x.(*checked); ok {
		return false
	}
	syntax.Inspect(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Unary:
			found = found || n.Op == "await"
		case *syntax.Call, *syntax.Walrus:
			found = true
		}
		return !found
	})
	return found
}
