package check

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) assignStmt(out *steps, s *syntax.Assign) {
	if s.Prefixes != nil && !c.fn.Module {
		c.errorf("declaration", s.Prefixes[0].Span, "only a global can be %s", s.Prefixes[0].ID)
	}
	if c.appendsToItself(out, s) {
		return
	}
	if _, unpacks := sequenceItems(s.Targets[0]); len(s.Targets) == 1 && !unpacks {
		c.assign(out, s.Targets[0], s.Value, s)
		return
	}
	var body steps
	if len(s.Targets) == 1 {
		c.assignParallel(&body, s.Targets[0], s.Value)
	} else if _, isEmpty := c.peek(s.Value).(*emptyRef); isEmpty {
		c.assign(&body, s.Targets[0], s.Value, nil)
		for _, target := range s.Targets[1:] {
			c.assign(&body, target, s.Targets[0], nil)
		}
	} else {
		value := c.snapshot(&body, c.value(s.Value, nil))
		for _, target := range s.Targets {
			c.assign(&body, target, ready(value), nil)
		}
	}
	out.add(&typed.Block{Span: s.Span, Body: body})
}

// peek checks an expression for what it is, without any effect on the function.
func (c *context) peek(x syntax.Expr) (e typed.Expr) {
	saved, use := c.flow, c.runtimeUse
	c.quietly(func() { e = c.expr(x, nil) })
	c.flow, c.runtimeUse = saved, use
	return e
}

// bindTarget assigns a value that is ready. When looping, as in a for or a pattern, a name of another type starts anew.
func (c *context) bindTarget(out *steps, target syntax.Expr, e typed.Expr, looping bool) {
	if _, ok := sequenceItems(target); ok {
		c.unpack(out, target, e, looping)
		return
	}
	if group, ok := e.(*several); ok {
		e = c.tupleOf(group.parts, nil, group.Span)
	}
	name, ok := syntax.Unparen(target).(*syntax.Name)
	if !ok || !looping && name.ID != "_" {
		c.assign(out, target, ready(e), nil)
		return
	}
	e = c.storable(e)
	v := c.assignable(name)
	lent := heldArray(e.Type()) && !c.misaligned(e) && typed.QualifiersOf(e) == typed.Qualifiers{} // as it is to a parameter
	t := pick(c.scope.module.Library, e.Type(), nameType(e.Type()))
	isCopy := looping && (recordOf(t) != nil && !types.IsClass(t) && !types.IsHandle(t) || lent)
	isOptional := t != e.Type()
	if isOptional {
		e = c.convert(e, t)
	}
	if v != nil && v.typ == nil && v.body == c.body {
		v.hints, v.key, v.loopCopy = &c.fn.hints, name, isCopy
		c.giveType(v, spec{typ: c.initialType(v, e), optional: isOptional, owning: isOptional, Qualifiers: qualifiersOfName(e)})
	} else if v == nil || v.body == c.body && (!types.Identical(v.typ, e.Type()) && (!types.IsText(v.typ) || e.Type() != types.Str) || v.loopCopy != isCopy || v.param) {
		v = c.newVariable(name)
		v.hints, v.key, v.loopCopy = &c.fn.hints, name, isCopy
		c.giveType(v, spec{typ: c.initialType(v, e), optional: isOptional, owning: isOptional, Qualifiers: qualifiersOfName(e)})
	}
	v.changes = v.changes || looping
	if looping {
		c.origins.StartLoop(v.identity(), e.Type())
	}
	v.length = v.length || c.holdsLength(e)
	c.noteBinding(v, e, name.Span)
	c.store(out, v, name, e, nil)
}

// assignable returns the variable that an assignment to a name would change, or nil if it makes a new one.
func (c *context) assignable(name *syntax.Name) *variable {
	for s := c.scope; s != nil; s = s.parent {
		if e := s.names[name.ID]; e != nil {
			if v, ok := e.(*variable); ok && (v.body == c.body || c.declared[name.ID]) && (!c.home.isolated || s == c.home) {
				return v
			}
			return nil
		}
	}
	return nil
}

// assign checks target = x. Whole is the statement, if that does nothing else.
func (c *context) assign(out *steps, target, x syntax.Expr, whole syntax.Stmt) {
	switch target := syntax.Unparen(target).(type) {
	case *syntax.Tuple, *syntax.List:
		c.unpack(out, target, c.value(x, nil), false)
	case *syntax.Name:
		c.assignName(out, target, x, whole)
	case *syntax.Index:
		c.assignElement(out, target, x)
	default:
		c.collectField(target, nil, func() typed.Expr { return c.expr(x, nil) })
		c.assignMember(out, target, x)
	}
}

func (c *context) assignName(out *steps, name *syntax.Name, x syntax.Expr, whole syntax.Stmt) {
	if _, isThis := c.lookup(name.ID).(thisMember); isThis && c.scope.module.isParameter(name.ID) {
		c.errorf("type", name.Span, "%s is a parameter of the module, and an instance never changes", name.ID)
	}
	v := c.assignable(name)
	if v != nil && v.top != nil && v.body != c.body {
		c.typeGlobal(v)
	}
	var want types.Type
	if v != nil && v.typ != nil && !isHole(v.typ) {
		want = v.typ
	} else if v == nil || v.typ == nil {
		want = c.fn.hints.types[name]
	}
	e := holeOfHoles(x)
	var lazy *laziness
	if isFirst := v == nil || v.typ == nil; isFirst && want == nil && e == nil {
		e, lazy = c.lazyValue(name, x)
	} else if v != nil && v.lazy != nil {
		v.lazy.isAssignedAgain = true
	}
	if want != nil || e == nil {
		e = c.expr(x, want)
	}
	if c.lazyForm(x) == "generator" && types.IsClass(e.Type()) {
		c.warnf("python", x.Range(), "a generator is a list here: it runs at once, and can be read again").
			Hint("to keep it lazy, annotate %s as an Iterator", name.ID)
	}
	if _, isType := e.(*typeRef); isType && v == nil && c.fn.decl != nil && !c.inComptime() {
		c.in(c.home).define(name, e)
		return
	}
	if v == nil {
		v = c.newVariable(name)
	}
	if v.typ == nil || v.isDeclaredBy(whole) && v.hints == nil {
		v.hints, v.key, v.length, v.lazy = &c.fn.hints, name, c.holdsLength(e), lazy
		c.origins.Start(v.identity(), e)
		t := c.initialType(v, e)
		if v.top != nil {
			v.top.direct = v.top.bindings == 1 && v.top.first != nil && (isMade(e) || e.Type() != t)
		}
		c.giveType(v, spec{typ: t, optional: c.isOptional(e), owning: isOptionalType(e.Type()) && t != e.Type() || c.isWrittenOptional(e), Qualifiers: qualifiersOfName(e)})
		c.whenRefined(e, func(refined typed.Expr) { c.learn(v, refined) })
	} else if c.learn(v, e); typed.QualifiersOf(v.place(name.Span)).Const && !types.IsClass(v.typ) {
		c.errorf("type", name.Span, "%s is const, so it cannot be assigned", name.ID)
	}
	c.widen(v, e)
	if _, isAddress := e.(*typed.Addr); isAddress && !c.isOptional(e) {
		v.setKeeps(false)
	}
	c.noteBinding(v, e, name.Span)
	c.store(out, v, name, e, whole)
}

// holeOfHoles returns, for [[] for …] and its kin, an empty container that the variable's uses will give a type.
// For anything else it returns nil.
func holeOfHoles(x syntax.Expr) typed.Expr {
	if c, ok := syntax.Unparen(x).(*syntax.Comprehension); ok && c.Kind != "generator" {
		if list, ok := syntax.Unparen(c.Item).(*syntax.List); ok && len(list.Items) == 0 {
			return &emptyRef{at(hole(c.Kind), c.Span)}
		}
	}
	return nil
}

// store assigns a value to a variable whose type is known, or is a hole.
func (c *context) store(out *steps, v *variable, name *syntax.Name, e typed.Expr, whole syntax.Stmt) {
	if v.body == c.body {
		defer c.noteAssigned(v, e)
		defer c.flagAssignment(out, v, name.Span)
	}
	c.noteStore(v, e)
	c.observeVariable(name, v)
	c.claimArray(v, e)
	if v.key == nil {
		v.key = name
	}
	if isHole(v.typ) || v.typ == types.Invalid {
		if _, isEmpty := e.(*emptyRef); !isEmpty {
			c.asValue(e, nil)
		}
		c.broken = true
		return
	}
	place, isRef := v.storage(name.Span)
	switch {
	case !isRef:
		if _, ok := c.sizeOfVariable(v); !ok {
			return
		}
		if types.IsFloat(e.Type()) && types.IsInteger(v.typ) && v.hints != nil {
			c.errorf("type", e.Range(), "%s is a %s, so it cannot hold this %s", v.name, v.typ, e.Type()).
				Note(v.span, "it takes its type from this first value: start it as a float, such as 0.0")
			return
		}
		c.giving(e, v.span.Start)
		e = c.owned(c.convert(c.convert(e, v.typ), place.Type()))
		if !c.staticStart(v, whole, e, *out) {
			first := v.isDeclaredBy(whole) && v.top.direct && types.IsClass(v.typ) && !v.top.assignedInFunctions()
			out.add(&typed.Assign{Span: name.Span, Target: place, Value: e, Mode: pick(first, typed.Initialise, typed.Overwrite)})
		}
	case v.global != nil && !c.fn.Module:
		out.add(&typed.Replace{Span: name.Span, Global: v.global, Value: c.owned(c.convert(e, v.typ))})
	case v.local != nil && v.local.Self:
		c.errorf("type", name.Span, "%s cannot be bound to another object", name.ID)
	default:
		c.rebind(out, v, place, e)
	}
}

// noteAssigned follows an assignment, which may show that an optional is not None.
func (c *context) noteAssigned(v *variable, value typed.Expr) {
	c.flow.assign(v)
	if n, ok := c.presence(v); ok && !isNullable(value.Type()) && !types.IsClass(value.Type()) {
		c.flow = c.with(n)
	}
}

func (c *context) sizeOfVariable(v *variable) (int64, bool) {
	if _, isArray := v.typ.(types.Array); !isArray || c.collecting != nil {
		return 0, true
	}
	return c.sizeOf(v.typ, v.span)
}

// rebind makes a name refer to an object. A name for a value refers to a copy, unless a loop lends it the element.
func (c *context) rebind(out *steps, v *variable, pointer, e typed.Expr) {
	if e = c.objectFor(e, v.typ); !types.IsClass(v.typ) {
		if e = c.convert(e, v.typ); v.param {
			out.add(set(v.place(pointer.Range()), c.owned(e)))
			return
		} else if c.has(v) && !v.loopCopy && !typed.IsTemporary(e) {
			e = &typed.Copy{Node: at(v.typ, e.Range()), X: c.owned(e)}
		}
	}
	e = c.referredAs(e, pointer.Type())
	d, _ := e.(*typed.Deref)
	v.owns = v.owns || types.IsAggregate(e.Type()) && typed.IsTemporary(e) || d != nil && d.Fresh
	v.borrowed = v.borrowed || !isMade(e) && !c.made[e] && e.Type() != types.Str
	if from := c.variableOf(e); from != nil {
		v.owns = v.owns || from.owns
	}
	out.add(&typed.Assign{Span: pointer.Range(), Target: pointer, Value: retype(c.reference(e, v.typ), pointer.Type())})
}

// variableSpec resolves the annotation of a variable. An array without a length takes that of its value.
func (c *context) variableSpec(annotation, value syntax.Expr) spec {
	s := c.spec(annotation)
	if s.typ = c.sized(s.typ, annotation.Range()); s.bitField {
		c.errorf("type", annotation.Range(), "only a field can be a bit-field")
	}
	if array, ok := s.typ.(types.Array); ok && array.Len == types.Flexible {
		if items, isList := sequenceItems(value); isList {
			array.Len = int64(len(items))
			s.typ = array
		} else if value != nil {
			c.quietly(func() { s.typ = c.convert(c.expr(value, array), array).Type() })
		}
		if s.typ == types.Invalid || s.typ.(types.Array).Len == types.Flexible && !slices.Contains(s.words, "extern") && value != nil {
			return c.invalid(annotation.Range(), "an array without a length needs a list of values, or text")
		}
	}
	return s
}

func (c *context) annotatedStmt(out *steps, s *syntax.AnnAssign) {
	name, ok := s.Target.(*syntax.Name)
	if !ok {
		c.annotatedField(out, s)
		return
	}
	v := c.assignable(name)
	if v != nil && v.isDeclaredBy(s) {
		if c.typeGlobal(v); v.top.alone {
			c.settleGlobal(v)
			c.flow.assign(v)
			return
		}
	} else {
		annotation := c.variableSpec(s.Type, s.Value)
		if !c.fn.Module {
			annotation = nameSpec(annotation)
		}
		if words := prefixesOf(s); words != nil || s.Decorators != nil {
			c.errorf("declaration", s.Span, "only a global's first declaration can have a prefix or a decorator")
		}
		aligned := c.allowed(annotation.attrs, "a local", "aligned").aligned
		if array, ok := annotation.typ.(types.Array); ok && array.Len == types.Flexible {
			annotation = c.invalid(s.Type.Range(), "an array without a length needs a list of values")
		}
		var e typed.Expr
		if s.Value != nil {
			e = c.expr(s.Value, annotation.typ)
		}
		if v == nil || v.typ != nil && !types.Identical(v.typ, annotation.typ) && v.body == c.body {
			v = c.newVariable(name)
		}
		if v.typ == nil {
			if c.giveType(v, annotation); v.local != nil {
				v.local.Aligned = aligned
			}
		}
		c.initialise(out, v, s, e)
		return
	}
	var e typed.Expr
	if s.Value != nil {
		e = c.expr(s.Value, v.typ)
	}
	c.initialise(out, v, s, e)
}

func (c *context) initialise(out *steps, v *variable, s *syntax.AnnAssign, e typed.Expr) {
	if e == nil {
		e = c.zeroValue(v.typ, s.Span)
	}
	c.noteBinding(v, e, s.Target.Range())
	c.store(out, v, s.Target.(*syntax.Name), e, s)
}

// annotatedField checks self.x: T = value.
func (c *context) annotatedField(out *steps, s *syntax.AnnAssign) {
	c.collectField(s.Target, s.Type, nil)
	t := c.spec(s.Type).typ
	if have := c.peek(s.Target); !isBad(have) && t != types.Invalid && !types.Identical(have.Type(), t) && !isHole(have.Type()) {
		c.errorf("type", s.Type.Range(), "%s is a %s, not a %s", c.text(s.Target.Range()), have.Type(), t)
	} else if s.Value != nil {
		c.assign(out, s.Target, s.Value, nil)
	}
}
