package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file finds the types of unannotated variables from their later uses.

// mayChange reports whether later lines may refine an inferred type.
func (c *context) mayChange(t types.Type) bool {
	r := recordOf(t)
	isContainer := r != nil && r.Library
	return isHole(t) || t == types.Str || isContainer && (slices.ContainsFunc(r.Args, holdsStr) || slices.ContainsFunc(r.Args, isShared))
}

func holdsStr(t types.Type) bool {
	r := recordOf(t, types.Tuple)
	return t == types.Str || r != nil && slices.ContainsFunc(r.Args, holdsStr)
}

// withStrings returns a type with String for each str where another, of the same form, has one.
func (c *context) withStrings(t, other types.Type) types.Type {
	a, b := recordOf(t, types.Tuple), recordOf(other, types.Tuple)
	if t == types.Str && types.IsText(other) {
		return other
	} else if a == nil || b == nil || len(a.Args) != len(b.Args) {
		return t
	} else if c.named[a].decl != nil { // a named tuple's fields are as it declares them
		return t
	}
	parts := make([]types.Type, len(a.Args))
	for i := range parts {
		parts[i] = c.withStrings(a.Args[i], b.Args[i])
	}
	return c.tupleType(parts, a.Span)
}

// initialType returns the type that a first assignment gives a variable.
func (c *context) initialType(v *variable, value typed.Expr) types.Type {
	if hinted := v.hints.types[v.key]; hinted != nil {
		return hinted
	}
	if empty, ok := value.(*emptyRef); ok {
		c.noteFactory(v, empty)
		return empty.T
	}
	t := c.storable(value).Type()
	switch {
	case t == types.None:
		return hole("None")
	case v.local == nil && v.global == nil:
		return c.fieldType(value, t)
	case c.scope.module.Library:
		return t
	}
	return nameType(t)
}

// fieldType returns the type of a field whose first value has the type t. It owns what a name only refers to.
func (c *context) fieldType(value typed.Expr, t types.Type) types.Type {
	if from := c.variableOf(value); from != nil && c.optionalNames[from.local] {
		return c.optionalType(elemOf(t), value.Range())
	}
	return t
}

// widen gives an inferred variable a type that holds one more value: None, a shared object of another class, or
// text after a character.
func (c *context) widen(v *variable, value typed.Expr) {
	t := value.Type()
	_, isNode := t.(marker)
	mayWiden := t == types.None && !types.IsClass(v.typ) && !heldArray(v.typ) || isShared(v.typ) && !isNode || isOptionalType(t) && !isNullable(v.typ)
	isLonger := v.typ == types.Char && types.IsText(t)
	if v.hints == nil || !mayWiden && !isLonger || isHole(v.typ) || isHole(t) || v.body == nil || !v.body.fn.checking {
		return
	}
	if isLonger {
		c.settle(v, t)
		return
	}
	if !isOptionalType(t) && c.converts(value, v.typ) || types.IsClass(v.typ) {
		return
	}
	if united := c.unitedTypes(v.typ, c.storable(value).Type()); united != nil && united != v.typ {
		delete(v.hints.types, v.key)
		c.settle(v, united)
	}
}

// noteOptional remembers that a variable is a pointer only because it started as None.
func (v *variable) noteOptional() {
	if v.hints != nil {
		mark(&v.hints.optional, v.key)
	}
}

// settle gives an inferred variable the type that a later use shows, and asks for another pass.
func (c *context) settle(v *variable, t types.Type) {
	if t == types.Invalid || v.hints == nil {
		return
	}
	if v.hints.types == nil {
		v.hints.types = map[syntax.Node]types.Type{}
	}
	if earlier := v.hints.types[v.key]; earlier == nil || c.mayChange(earlier) && !types.Identical(earlier, t) {
		v.hints.types[v.key], v.hints.changed = t, true
	}
	c.giveType(v, spec{typ: t})
	followers := v.followers
	v.followers = nil
	for _, follow := range followers {
		follow(c.standIn(t, v.span))
	}
}

// whenRefined calls follow with a value of the new type, if e is a variable whose type is refined later in this pass.
// Without that, each link of a chain of assignments would take a pass of its own.
func (c *context) whenRefined(e typed.Expr, follow func(typed.Expr)) {
	switch e := e.(type) {
	case *typed.Cond:
		c.whenRefined(e.Then, follow)
		c.whenRefined(e.Else, follow)
	case *typed.Deref:
		if call := elementCall(e); call != nil {
			c.whenRefined(c.object(call.Args[0]), func(container typed.Expr) {
				args := recordOf(container.Type()).Args
				follow(c.standIn(args[len(args)-1], e.Span))
			})
		}
	}
	if v := c.inferredVariable(e); v != nil && v.body == c.body {
		v.followers = append(v.followers, follow)
	}
}

// learn refines the type of an inferred variable from a value that is assigned to it.
func (c *context) learn(v *variable, value typed.Expr) {
	if v == nil || v.hints == nil || !c.mayChange(v.typ) {
		return
	}
	c.whenRefined(value, func(refined typed.Expr) { c.learn(v, refined) })
	switch value.(type) {
	case *emptyRef, *holeRef:
		return
	}
	t := c.storable(value).Type()
	switch role := types.RoleOf(objectType(t)); {
	case v.typ == hole("None") && t != types.None:
		if v.field == nil && nameType(t) != t {
			t = recordOf(t).Args[0]
		}
		if types.IsClass(t) {
			c.settle(v, pointerTo(t))
			v.noteOptional()
		} else if isNullable(t) {
			c.settle(v, t)
			if c.isOptional(value) {
				v.noteOptional()
			}
		} else if t != types.Invalid {
			c.settle(v, c.optionalType(t, value.Range()))
		}
	case v.typ == hole(role), v.typ == types.Str && role == types.Text, c.differsByText(v.typ, t):
		c.settle(v, objectType(t))
	}
}

// learnFromUse gives a variable without a type the one that is wanted of it.
func (c *context) learnFromUse(ref *holeRef, want types.Type) {
	slice, isSlice := want.(types.Slice)
	switch {
	case want == nil || want == types.VoidPointer || want == types.None || want == c.any:
	case ref.T == hole(types.RoleOf(objectType(want))):
		c.settle(ref.variable, objectType(want))
	case ref.T == hole("None") && isNullable(want):
		c.settle(ref.variable, pick(ref.variable.field == nil, nameType(want), want))
	case ref.T == hole("list") && isSlice:
		c.settle(ref.variable, c.container("list", ref.Span, slice.Elem))
	}
}

// differsByText reports whether to is the container from, with String for str.
func (c *context) differsByText(from, to types.Type) bool {
	a, b := recordOf(from), recordOf(to)
	return a != nil && b != nil && a != b && a.Library && c.named[a].decl == c.named[b].decl &&
		slices.EqualFunc(a.Args, b.Args, func(x, y types.Type) bool { return types.Identical(c.withStrings(x, y), y) })
}

// learnElements refines the type of an inferred container from what is put in it; nil stands for what is not known.
func (c *context) learnElements(x typed.Expr, elements ...typed.Expr) {
	v := c.inferredVariable(x)
	if v == nil || v.typ == hole("None") || v.typ == types.Str || v.typ == defaultDictHole || isDefaultDict(v.typ) {
		return
	}
	kind, args := v.typ.String(), make([]types.Type, len(elements))
	if r := recordOf(v.typ); r != nil {
		kind, args = string(r.Role), slices.Clone(r.Args)
	}
	if len(args) != len(elements) || (kind == "dict") != (len(args) == 2) {
		return
	}
	for i, e := range elements {
		c.whenRefined(e, func(refined typed.Expr) {
			others := make([]typed.Expr, len(elements))
			others[i] = refined
			c.learnElements(x, others...)
		})
		var t types.Type
		if e == nil || !c.quietly(func() { t = c.storable(e).Type() }) || t == types.None {
			continue
		}
		if isShared(args[i]) && !c.converts(e, args[i]) {
			args[i] = cmp.Or(c.unitedHandles(args[i], t), args[i])
		}
		if args[i] == nil || holdsStr(args[i]) {
			if args[i] = c.withStrings(cmp.Or(args[i], t), t); c.holdsLength(e) {
				mark(&v.hints.lengths, v.key)
			}
		}
	}
	if !slices.Contains(args, nil) {
		if t := c.container(kind, x.Range(), args...); t != v.typ {
			c.settle(v, t)
		}
	}
}

// inferredVariable returns the variable or field that x is, if its type may yet change.
func (c *context) inferredVariable(x typed.Expr) *variable {
	switch x := x.(type) {
	case *holeRef:
		return x.variable
	case *typed.Field:
		return c.inferred[x.Field.Declared()]
	}
	if v := c.variableOf(x); v != nil && v.hints != nil && c.mayChange(v.typ) && (v.body == nil || v.body.fn.checking) {
		return v
	}
	return nil
}

// learnFromCall refines the type of an inferred container from a call of its method. While a dict's first
// stored value is being looked at, it returns the default of d.get(k, default).
func (c *context) learnFromCall(container typed.Expr, v *variable, method string, args []syntax.Arg) typed.Expr {
	arg := func(i int) typed.Expr { return c.peek(args[i].Value) }
	switch n := len(args); {
	case n == 1 && (method == "append" || method == "add"), n == 2 && method == "insert":
		c.learnElements(container, arg(n-1))
	case n == 2 && method == "get" && c.guessing == v && isHole(v.typ):
		return arg(1)
	case n == 2 && method == "setdefault", n == 2 && method == "get" && isHole(v.typ) && !isLiteral(arg(1)):
		c.learnElements(container, arg(0), arg(1))
	case n == 1 && (method == "extend" || method == "update"):
		if source := arg(0); types.RoleOf(source.Type()) == types.Dict {
			c.learn(v, source)
		} else if item := c.itemType(source.Type(), source.Range()); item != nil {
			c.learnElements(container, c.standIn(item, source.Range()))
		}
	}
	return nil
}

// learnFromInnerCall finds the type of a container of containers from xs[i].append(x) or d.setdefault(k, []).append(x).
func (c *context) learnFromInnerCall(method *syntax.Attr, args []syntax.Arg) {
	kind := map[string]string{"append": "list", "add": "set"}[method.Name.ID]
	if index, ok := syntax.Unparen(method.X).(*syntax.Index); ok && kind != "" && len(args) == 1 {
		c.learnFromAddition(index, kind, args[0].Value)
	}
	var outer, key syntax.Expr
	if index, ok := syntax.Unparen(method.X).(*syntax.Index); ok && len(index.Args) == 1 {
		outer, key = index.X, index.Args[0]
	} else if call, ok := syntax.Unparen(method.X).(*syntax.Call); ok && len(call.Args) == 2 {
		if attr, ok := syntax.Unparen(call.Fun).(*syntax.Attr); ok && attr.Name.ID == "setdefault" {
			outer, key = attr.X, call.Args[0].Value
		}
	}
	if outer == nil || kind == "" || len(args) != 1 {
		return
	}
	container := c.peek(outer)
	if !isHole(container.Type()) {
		return
	}
	var item types.Type
	if c.quietly(func() { item = c.storable(c.peek(args[0].Value)).Type() }) && item != types.Invalid {
		inner := c.standIn(c.container(kind, method.Span, item), method.Span)
		c.learnElements(container, inner)
		c.learnElements(container, c.peek(key), inner)
	}
}
