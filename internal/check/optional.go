package check

import (
	"cmp"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks Optional[T], a renum of nothing and a T. A type that can be None already is its own optional.
//
// Like a class, an optional of a class is held whole by a field, an element or a global, and only referred to by a
// name: a variable or a parameter of that type is a pointer that keeps its object.

func isOptionalType(t types.Type) bool { return types.RoleOf(t) == types.Optional }

// isWrapper reports whether a value of type t stands for something that it holds or leads to.
func isWrapper(t types.Type) bool { return isOptionalType(t) || isShared(t) }

// isNullable reports whether None is a value of a type.
func isNullable(t types.Type) bool {
	return types.IsAddress(t) || isInterface(t) || types.IsHandle(t) || isOptionalType(t)
}

// optionalType returns the type that holds a t or None.
func (c *context) optionalType(t types.Type, span source.Span) types.Type {
	if t == types.Void {
		return types.None
	}
	if c.sized(t, span) == types.Invalid || isNullable(t) {
		return c.sized(t, span)
	}
	id := c.keyOf(types.Optional, t)
	if c.structural[id] == nil {
		name := "Optional[" + t.String() + "]"
		if len(name) > maxInstanceName {
			name = "Optional[…]"
		}
		n := c.anonymous(name, types.Renum, span, []*types.Field{{Name: "__tag", Type: types.Uint8}})
		r := n.record()
		r.Role, r.Args = types.Optional, []types.Type{t}
		c.addVariant(r, "None")
		c.addVariant(r, "Some").Fields = []*types.Field{{Name: "value", Type: t, Span: span}}
		c.structural[id] = n
	}
	return c.structural[id].typ
}

func (k *Checker) addVariant(r *types.Record, name string) *types.Record {
	payload := &types.Record{Named: types.Named{Name: r.Name + "." + name, Span: r.Span}}
	payload.MRO = []*types.Record{payload}
	k.named[payload] = &named{typ: payload, stage: complete}
	r.Variants = append(r.Variants, &types.Variant{Name: name, Tag: int64(len(r.Variants)), Span: r.Span, Payload: payload})
	return payload
}

// orNone resolves T | None. For a class that is a pointer, as it was before there were optionals.
func (c *context) orNone(s spec, span source.Span) spec {
	if types.IsClass(s.typ) {
		s = c.pointerSpec(s, span)
		s.optional = true
		return s
	}
	s.typ = c.optionalType(c.plain(s, span), span)
	return s
}

// nameSpec returns an annotation as it applies to a variable, a parameter or a result.
func nameSpec(s spec) spec {
	if named := nameType(s.typ); named != s.typ && !s.isParameter {
		s.typ, s.optional, s.owning = named, true, true
	}
	return s
}

// nameType returns the type of a name that is bound to a value of type t.
func nameType(t types.Type) types.Type {
	if isOptionalType(t) && types.IsClass(recordOf(t).Args[0]) {
		return pointerTo(recordOf(t).Args[0])
	}
	return t
}

func valueField(optional types.Type) *types.Field {
	return recordOf(optional).Variants[1].Payload.Fields[0]
}

// heldValue returns what an optional holds, which is known not to be None.
func heldValue(optional typed.Expr) typed.Expr {
	f := valueField(optional.Type())
	return &typed.Field{Node: at(f.Type, optional.Range()), X: optional, Field: f}
}

func holdsValue(optional typed.Expr) typed.Expr {
	return compare("!=", tagOf(optional), intConst(types.Uint8, 0, optional.Range()))
}

// unwrapped returns what an optional holds, or a handle leads to; and any other value as it is.
// Using it panics if that is None.
func (c *context) unwrapped(e typed.Expr) typed.Expr {
	switch {
	case isShared(e.Type()):
		return c.sharedObject(e)
	case !isOptionalType(e.Type()):
		return e
	}
	var s steps
	held := c.once(&s, e)
	value := addr(heldValue(held))
	pointer := s.then(choose(holdsValue(held), value, null(value.Type(), e.Range())))
	return &typed.Deref{Node: at(elemOf(value.Type()), e.Range()), X: pointer}
}

// some returns an optional that holds a value.
func (c *context) some(value typed.Expr, to *types.Record) typed.Expr {
	if isBad(value) {
		return value
	}
	tag := typed.Item{Field: to.Fields[0], Value: intConst(types.Uint8, 1, value.Range())}
	return &typed.Composite{Node: at(to, value.Range()), Items: []typed.Item{tag, {Field: valueField(to), Value: c.owned(value)}}}
}

// coerceWrapped converts to or from an optional or a handle. It returns nil if it cannot.
func (c *context) coerceWrapped(e typed.Expr, to types.Type) typed.Expr {
	from, r := e.Type(), recordOf(to)
	switch {
	case from == types.None && isNullable(to):
		return c.zeroValue(to, e.Range())
	case isOptionalType(to):
		return c.unlessNone(e, to, func(value typed.Expr) typed.Expr {
			if value = c.coerce(value, r.Args[0]); value == nil {
				return nil
			}
			return c.some(value, r)
		})
	case isOptionalType(from) && isNullable(to):
		return c.unlessNone(e, to, func(value typed.Expr) typed.Expr { return c.coerce(value, to) })
	case isShared(to):
		return c.coerceShared(e, r)
	case recordOf(to, types.Function) != nil:
		return c.coerceFunction(e, r)
	case recordOf(to, types.Iterator) != nil:
		return c.coerceIterator(e, r)
	case isShared(from) && types.IsClass(to) && c.isCounted(to):
		return nil // only a handle holds such an object
	}
	return c.coerce(c.unwrapped(e), to)
}

// unlessNone converts a value that may be None, which stays None. Convert gets it as what it then is.
func (c *context) unlessNone(e typed.Expr, to types.Type, convert func(typed.Expr) typed.Expr) typed.Expr {
	_, isConst := e.(*typed.Const)
	p, isPointer := e.Type().(types.Pointer)
	standsForTarget := isPointer && (types.IsClass(p.Elem) || p.Raw == types.RawInLibrary || c.origins.IsLookup(e))
	mayBeNone := isOptionalType(e.Type()) || standsForTarget || e.Type() == types.Str && !isConst
	if !mayBeNone {
		return convert(e)
	}
	var s steps
	held := c.once(&s, e)
	value := held
	if isOptionalType(e.Type()) {
		value = heldValue(held)
	} else if standsForTarget {
		value = trusted(held)
	}
	converted := convert(value)
	if converted == nil || isBad(converted) {
		return converted
	}
	return s.then(choose(c.isPresent(held), converted, c.zeroValue(to, e.Range())))
}

// coerceText converts between a str and a pointer to a String, which is what a name of type String | None is.
// It returns nil for any other types.
func (c *context) coerceText(e typed.Expr, to types.Type) typed.Expr {
	isTextPointer := func(t types.Type) bool { return isDataPointer(t) && types.IsText(elemOf(t)) }
	switch {
	case isTextPointer(e.Type()) && to == types.Str:
		return c.unlessNone(e, to, func(text typed.Expr) typed.Expr { return c.coerce(text, to) })
	case isTextPointer(to) && e.Type() == types.Str:
		return c.unlessNone(e, to, func(text typed.Expr) typed.Expr { return retype(addr(c.coerce(text, elemOf(to))), to) })
	}
	return nil
}

// comparedWrappers relates two values, of which one at least is an optional or a handle.
func (c *context) comparedWrappers(op string, x, y typed.Expr, span source.Span) typed.Expr {
	isIdentity := op == "is" || op == "is not"
	isPlainIdentity := isIdentity && types.IsClass(objectType(x.Type())) || isIdentity && isInterface(objectType(x.Type()))
	if isPlainIdentity || !isIdentity && op != "==" && op != "!=" {
		return c.compared(op, c.unwrapped(x), c.unwrapped(y), span)
	}
	var s steps
	x, y = c.snapshot(&s, x), c.snapshot(&s, y)
	result := c.compared(op, c.unwrapped(x), c.unwrapped(y), span)
	if result.Type() != types.Bool {
		return s.then(result)
	}
	// None equals only None, and has no method to ask.
	hasLeft, hasRight := c.isPresent(x), c.isPresent(y)
	return s.then(choose(and(hasLeft, hasRight), result, compare(pick(op == "==" || op == "is", "==", "!="), hasLeft, hasRight)))
}

// optionalTruth returns whether an optional holds a value that counts as true.
func (c *context) optionalTruth(e typed.Expr) typed.Expr {
	var s steps
	e = c.once(&s, e)
	value := heldValue(e)
	if !c.hasOwnTruth(value.Type()) && !types.IsClass(value.Type()) {
		return s.then(holdsValue(e))
	}
	return s.then(c.both(holdsValue(e), c.truth(value)))
}

// isWrittenOptional reports whether e is a name or a result that is written Optional[T], and is a pointer to its object.
func (c *context) isWrittenOptional(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Seq:
		return c.isWrittenOptional(e.X)
	case *typed.Addr:
		call, _ := e.X.(*typed.Call)
		return call != nil && call.Func != nil && call.Func.Owning
	}
	v := c.variableOf(e)
	return v != nil && v.local != nil && c.optionalNames[v.local]
}

// asElement returns a value with the type that a container would take from it.
func (c *context) asElement(e typed.Expr) typed.Expr {
	if !c.isWrittenOptional(e) || !isDataPointer(e.Type()) {
		return e
	}
	return c.convert(e, c.optionalType(elemOf(e.Type()), e.Range()))
}

// orElse checks x or y where x is an optional, a handle or text with a default, which gives an operand, as in Python; or returns nil.
func (c *context) orElse(x *syntax.Binary, want types.Type) typed.Expr {
	if x.Op != "or" || want == types.Bool || c.scope.module.Library || isPlainCondition(x.X) {
		return nil
	}
	first := c.peek(x.X)
	t := cmp.Or(c.widened[first], first).Type()
	isOptionalName := c.isWrittenOptional(first)
	// As a bool, text or "default" could only be True.
	fallback, _ := syntax.Unparen(x.Y).(*syntax.StringLit)
	isTextOrDefault := fallback != nil && fallback.Value != "" && (t == types.Str || types.IsText(t))
	if !isOptionalType(t) && !types.IsHandle(t) && !isOptionalName && !isTextOrDefault {
		return nil
	}
	var s steps
	left := c.snapshot(&s, c.value(x.X, nil))
	value := left
	if !types.IsHandle(left.Type()) {
		value = c.object(left)
	}
	tested := pick(isOptionalName, value, left)
	if t == types.Str {
		tested = c.stringFor(left)
	}
	test := c.truth(tested)
	return s.then(c.conditional(&syntax.Conditional{ExprNode: x.ExprNode, Cond: ready(test), Then: ready(value), Else: x.Y}, want))
}

// isPlainCondition reports whether x is a bool by its form.
func isPlainCondition(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Compare:
		return true
	case *syntax.Binary:
		return x.Op == "and" || x.Op == "or" && isPlainCondition(x.X)
	}
	return false
}

// presenceOf recognises a test of whether an optional variable is None. It returns what the variable is otherwise,
// and the outcome of the test that shows it.
func (c *context) presenceOf(x syntax.Expr) (n narrowing, outcome, ok bool) {
	outcome = true
	if test, isCompare := x.(*syntax.Compare); isCompare {
		if len(test.Ops) != 1 || !isKeyword(test.Operands[1], "None") {
			return n, false, false
		}
		x, outcome = test.Operands[0], test.Ops[0] == "is not" || test.Ops[0] == "!="
	}
	if walrus, isWalrus := syntax.Unparen(x).(*syntax.Walrus); isWalrus {
		x = walrus.Name
	}
	name, isName := syntax.Unparen(x).(*syntax.Name)
	if !isName {
		return n, false, false
	}
	v, _ := c.lookup(name.ID).(*variable)
	n, ok = c.presence(v)
	return n, outcome, ok
}

// presence returns the narrowing that says that an optional variable is not None.
func (c *context) presence(v *variable) (narrowing, bool) {
	if v == nil || !isOptionalType(v.typ) || v.body != c.body || !c.staysPut(v) {
		return narrowing{}, false
	}
	return narrowing{variable: v, to: recordOf(v.typ).Args[0]}, true
}

// lookedUp returns what d.get(k) gives in the user's code. A pointer to something that may be None becomes that thing.
func (c *context) lookedUp(call *typed.Call) typed.Expr {
	t := elemOf(call.T)
	if call.Func.Role != ir.RoleLookup || c.scope.module.Library || !types.IsHandle(t) && !isOptionalType(t) {
		return call
	}
	var s steps
	p := c.keep(&s, call)
	if named := nameType(t); named != t {
		return s.then(choose(isNull(p), null(named, call.Span), c.convert(trusted(p), named)))
	}
	return s.then(choose(isNull(p), c.zeroValue(t, call.Span), &typed.Copy{Node: at(t, call.Span), X: trusted(p)}))
}

// handsOver reports whether the result is a pointer that is written T | None. It may then lead to the function's own
// object, so the function is compiled as one that returns a T, which may be None too.
func (f *function) handsOver() bool {
	_, isPointer := f.result.(types.Pointer)
	return f.Optional && isPointer && f.Linkage == ir.Internal && types.IsClass(elemOf(f.result))
}

// compiledResult returns the result that a function has for lowering.
func (f *function) compiledResult() types.Type {
	if f.handsOver() {
		return elemOf(f.result)
	}
	return f.result
}

// resultOf returns what a call of f gives in the source.
func resultOf(call typed.Expr, f *function) typed.Expr {
	if isBad(call) || !f.handsOver() {
		return call
	}
	return &typed.Addr{Node: at(f.result, call.Range()), X: call}
}
