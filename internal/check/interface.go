package check

import (
	"fmt"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file decides which types satisfy an interface, and makes interface values.

func dataField(t types.Type) *types.Field { return &types.Field{Name: "data", Type: t, Offset: 8} }

// findMethod is method, and for an instance of a module also finds what it inherits.
func (k *Checker) findMethod(t types.Type, name string) *funcDecl {
	m := k.method(t, name)
	if parent := k.parentModule(t); m == nil && parent != nil {
		return k.findMethod(parent, name)
	}
	return m
}

func hasDefault(m *funcDecl) bool { return !isEmptyBody(m.syntax.Body) }

// implementation returns the method of t that stands for a method of an interface, or says why there is none.
// Self is what that name means in the interface's signature.
func (c *context) implementation(t types.Type, wanted *funcDecl, self types.Type) (*funcDecl, string) {
	name, span := wanted.name(), wanted.syntax.Name.Span
	if isInterface(self) {
		self = wanted.owner.typ
	}
	want := c.signatureFor(wanted, self)
	m := c.findMethod(t, name)
	if m == nil {
		m = c.listedDefault(t, name)
	}
	switch {
	case want == nil || want.hasInvalidType():
		return wanted, ""
	case recordOf(t, types.Closure) != nil && name == "__call__":
		return wanted, c.uncallable(t, want)
	case m == nil && hasDefault(wanted):
		return wanted, ""
	case m == nil || m.has("static") && m.owner == nil:
		return nil, "it lacks " + want.signature()
	case m.isGeneric():
		return nil, fmt.Sprintf("its %s is generic, and %s is wanted", name, want.signature())
	}
	have := c.signatureOf(m, t, span)
	if have == nil || have.hasInvalidType() {
		return m, ""
	}
	lacksSelf := m.owner != nil && !m.inModule() && !m.takesSelf() && wanted.takesSelf()
	if !c.sameSignature(have, want) || m.property != wanted.property || lacksSelf {
		return nil, fmt.Sprintf("it has %s, and %s is wanted", have.signature(), want.signature())
	}
	return m, ""
}

func (c *context) signatureFor(m *funcDecl, self types.Type) *function {
	if m.isGeneric() {
		return nil // reported with the interface
	}
	return c.instantiate(m, self, nil, nil, m.syntax.Name.Span)
}

// listedDefault returns the default that t inherits from an interface among its bases, or nil.
func (k *Checker) listedDefault(t types.Type, name string) *funcDecl {
	for _, n := range k.mro(t) {
		for _, iface := range n.interfaces {
			if m := k.method(iface, name); m != nil && hasDefault(m) {
				return m
			}
		}
	}
	return nil
}

func (c *context) uncallable(t types.Type, want *function) string {
	operands := make([]typed.Expr, len(want.params))
	for i, p := range want.params {
		operands[i] = c.standIn(p.typ, want.Span)
	}
	var result typed.Expr
	if c.quietly(func() { result = c.apply(c.standIn(t, want.Span), arguments(operands...), want.Span, want.result) }) && (want.result == types.Void || c.converts(result, want.result)) {
		return ""
	}
	return "it cannot be called as " + want.signature()
}

// unsatisfied lists what keeps a type from satisfying an interface.
func (c *context) unsatisfied(t types.Type, iface *types.Interface, self types.Type) []string {
	var list []string
	for _, m := range c.allMethods(iface) {
		_, why := c.implementation(t, m, self)
		if why == "" && self == iface && recordOf(t) == nil && !isInterface(t) {
			why = "only a class, a renum or a module can have its method " + m.name()
		}
		if why != "" {
			list = append(list, why)
		}
	}
	if n := c.named[t]; n != nil && n.faulty {
		return nil
	}
	return list
}

// provides reports whether an interface value may hold a type. That may lack a method which has a default,
// or have one of another signature, if it came through an interface without that method.
func (c *context) provides(t types.Type, iface *types.Interface) bool {
	if c.lacksName(t, iface) {
		return false
	}
	id := c.keyOf(t, iface)
	answer, known := c.memo.providing[id]
	if !known {
		answer = !slices.ContainsFunc(c.allMethods(iface), func(m *funcDecl) bool {
			if recordOf(t) == nil || c.findMethod(t, m.name()) == nil && !hasDefault(m) && c.listedDefault(t, m.name()) == nil && m.name() != "__call__" {
				return true
			}
			_, why := c.implementation(t, m, iface)
			return why != "" && !hasDefault(m)
		})
		c.memo.providing[id] = answer
	}
	return answer
}

// inferInterface returns the instance of a generic interface that a type may satisfy, or nil.
func (c *context) inferInterface(d *typeDecl, t types.Type, span source.Span) types.Type {
	for _, n := range c.mro(t) {
		for _, listed := range append([]types.Type{n.typ}, interfaceTypes(n.interfaces)...) {
			if found := c.instanceAmong(listed, d); found != nil {
				return found.typ
			}
		}
	}
	in := c.newInference(d.syntax.TypeParams, d.scope, nil)
	for _, s := range d.syntax.Body {
		wanted, ok := s.(*syntax.FuncDecl)
		if !ok || c.findMethod(t, wanted.Name.ID) == nil {
			continue
		}
		if have := c.signatureOf(c.findMethod(t, wanted.Name.ID), t, span); have != nil && len(have.params) == len(wanted.Params)-1 {
			for i, p := range have.params {
				in.unify(wanted.Params[i+1].Type, p.typ)
			}
			in.unify(wanted.Result, have.result)
		}
	}
	if slices.Contains(in.known, nil) {
		return nil
	}
	return c.instantiateType(d, in.known, span)
}

func interfaceTypes(list []*types.Interface) []types.Type {
	result := make([]types.Type, len(list))
	for i, iface := range list {
		result[i] = iface
	}
	return result
}

// heldType returns the type that an interface value has, when it is made from one of type t.
func (c *context) heldType(t types.Type, iface *types.Interface) types.Type {
	if object := objectType(t); types.IsClass(object) || len(c.allMethods(iface)) > 0 {
		return object
	} else if p, ok := t.(types.Pointer); ok {
		p.Raw = types.NeverRaw
		return p
	}
	return t
}

func (c *context) coerceInterface(e typed.Expr, to *types.Interface) typed.Expr {
	if t := e.Type(); t != types.None && c.unsatisfied(c.heldType(t, to), to, to) != nil {
		return nil
	} else if _, isRef := t.(marker); isRef {
		return nil
	}
	if types.IsAggregate(c.heldType(e.Type(), to)) {
		e = c.referredAs(e, to)
	}
	return c.box(e, to)
}

// box returns an interface value for e, which satisfies the interface.
func (c *context) box(e typed.Expr, to *types.Interface) typed.Expr {
	span := e.Range()
	if e.Type() == types.None {
		return c.zeroValue(to, span)
	} else if isInterface(e.Type()) || isBad(e) {
		return retype(e, to)
	}
	if isWrapper(e.Type()) {
		return c.convert(e, to)
	}
	if !types.IsClass(e.Type()) {
		e = c.storable(e)
	}
	t := c.heldType(e.Type(), to)
	if c.link(t); types.IsAggregate(e.Type()) {
		if c.misaligned(e) || heldArray(t) && t.(types.Array).Len == types.Flexible {
			e = &typed.Copy{Node: at(t, span), X: e}
		}
		if types.IsClass(t) {
			e = c.objectAddress(e)
		} else {
			e = addr(e)
		}
	}
	var s steps
	number := typed.Expr(&typed.TypeID{Node: at(types.Uint32, span), Of: c.canonical(t), Live: true})
	present := typed.Expr(boolConst(true, span))
	if types.IsAddress(e.Type()) && !isSurelyPresent(e) {
		e = c.once(&s, e)
		present = c.isPresent(e)
	}
	if r := recordOf(t); r != nil && r.Virtual && !isExact(deref(e)) {
		e = c.once(&s, e)
		number = part(trusted(e), typed.NumberField)
	}
	number = choose(present, number, intConst(types.Uint32, 0, span))
	return s.then(&typed.Composite{Node: at(to, span), Items: []typed.Item{{Field: dataField(e.Type()), Value: e}, {Field: typed.NumberField, Value: number}}})
}

func isSurelyPresent(p typed.Expr) bool {
	switch p := p.(type) {
	case *typed.Addr:
		call, _ := p.X.(*typed.Call)
		return !mayYieldNone(p.X) && (call == nil || !types.IsClass(call.T))
	case *typed.New:
		return true
	case *typed.Var:
		return p.Local.Self
	}
	return false
}

// canonical returns the one value that stands for all the types identical to t.
func (k *Checker) canonical(t types.Type) types.Type {
	return k.metas.types[k.meta(t, source.Span{}).Int.Int64()]
}

// contents returns what an interface value holds, which is known to be of type t.
func (c *context) contents(value typed.Expr, t types.Type) typed.Expr {
	if !types.IsAggregate(t) {
		f := dataField(t)
		f.Const = true
		return part(value, f)
	}
	p := part(value, dataField(pointerTo(t)))
	return trusted(p)
}

// equalInterfaces compares two values, of which one at least is an interface value.
func (c *context) equalInterfaces(x, y typed.Expr, span source.Span) typed.Expr {
	static := pick[types.Type](isInterface(x.Type()), x.Type(), y.Type())
	var s steps
	x, y = c.keep(&s, c.convert(x, c.any)), c.keep(&s, c.convert(y, c.any))
	if isBad(x, y) {
		return c.bad(span)
	}
	sameValue := c.dispatchOn(x, "equal", c.keyOf(static), []typed.Expr{addr(y)}, types.Bool, span, c.mayHold(static), func(c *context, value typed.Expr, args []typed.Expr) steps {
		other := c.contents(trusted(args[0]), value.Type())
		if t := value.Type(); types.IsText(t) || !types.IsClass(t) && recordOf(t, types.Closure, types.Union) == nil {
			var same typed.Expr
			if c.quietly(func() { same = c.truth(c.compared("==", value, other, span)) }) {
				return steps{c.returning(same, span)}
			}
		} else if c.method(t, "__eq__") != nil {
			c.warnOnce(c.keyOf(t, static), c.usersSpan(span), "this compares a %s by identity, and skips its __eq__, as %s has none", t, static).
				Hint("declare __eq__ in an interface, or cast the values to their class")
		}
		return steps{c.returning(compare("==", addr(value), addr(other)), span)}
	})
	return s.then(and(compare("==", part(x, typed.NumberField), part(y, typed.NumberField)), or(not(c.isPresent(x)), sameValue)))
}

// lacksName reports whether t is a class with no method of a name that iface requires. Every live class is asked
// about every interface, so this, the usual answer, must not depend on the depth of the class.
func (k *Checker) lacksName(t types.Type, iface *types.Interface) bool {
	n, wanted := k.link(t), k.link(iface)
	if recordOf(t, types.Class) == nil || n == nil || wanted == nil || n.stage != complete {
		return false
	}
	if n.methodNames == nil {
		n.methodNames = map[string]bool{"__call__": true}
		for _, base := range k.mro(t) {
			methods := slices.Clip(base.order)
			for _, listed := range base.interfaces {
				methods = append(methods, k.allMethods(listed)...)
			}
			for _, m := range methods {
				n.methodNames[m.name()] = true
			}
		}
	}
	return slices.ContainsFunc(wanted.order, func(m *funcDecl) bool { return m.accessor == "" && !hasDefault(m) && !n.methodNames[m.name()] })
}
