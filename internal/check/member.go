package check

import (
	"cmp"

	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) attr(x *syntax.Attr) typed.Expr {
	if x.Name.ID == "__name__" {
		if of := c.classOfSyntax(x.X); of != nil {
			return c.dynamicName(c.value(of, nil))
		}
	}
	return c.member(c.expr(x.X, nil), x.Name, x.Span)
}

// classOfSyntax returns x for type(x) and x.__class__, and otherwise nil.
func (c *context) classOfSyntax(x syntax.Expr) syntax.Expr {
	if call, ok := x.(*syntax.Call); ok && isName(call.Fun, "type") && len(call.Args) == 1 && c.lookup("type") == c.universe.names["type"] {
		return call.Args[0].Value
	} else if attr, ok := x.(*syntax.Attr); ok && attr.Name.ID == "__class__" {
		return attr.X
	}
	return nil
}

// member returns x.name.
func (c *context) member(x typed.Expr, name *syntax.Name, span source.Span) typed.Expr {
	switch ref := x.(type) {
	case *moduleRef:
		return c.moduleMember(ref, name)
	case *superRef:
		return c.superMember(name, span)
	case *genericRef:
		if ref.decl.kind == "renum" {
			return &variantRef{at(marker("variant"), span), nil, ref.decl, name}
		}
		return c.typeExpr(c.specOf(ref), span)
	case *funcRef:
		switch name.ID {
		case "__doc__":
			return docConst(ref.decl.syntax.Body, span)
		case "__name__":
			return textConst(ref.decl.name(), span)
		}
		if attribute := functionAttribute(ref.decl, name.ID); attribute != nil {
			return funcAt(attribute, span)
		}
	}
	if t := c.typeIn(x); t != nil {
		return c.staticMember(pick(isShared(t), objectType(t), t), name, span)
	}
	if x = c.asValue(x, nil); isBad(x) {
		return x
	}
	if e := c.valueMember(x, name, span); e != nil {
		return e
	} else if wide := c.widened[x]; wide != nil {
		if e := c.valueMember(wide, name, span); e != nil {
			return e
		}
	}
	return c.noMember(objectType(x.Type()), name)
}

// valueMember returns a member of a value, or nil.
func (c *context) valueMember(x typed.Expr, name *syntax.Name, span source.Span) typed.Expr {
	if m := c.method(objectType(x.Type()), name.ID); m != nil && !m.scope.module.Library {
		x = c.pinned(x)
	}
	if recordOf(x.Type(), types.Function) != nil && name.ID == "__name__" {
		return c.functionName(x, span)
	}
	object := c.object(x)
	t := object.Type()
	if t == types.Str || t == types.Char {
		if c.method(c.stringType(span), name.ID) != nil {
			object = c.stringFor(object)
			t = object.Type()
		}
	}
	n, r := c.link(t), recordOf(t)
	if n != nil && n.module != nil && (n.module.scope.names[name.ID] != nil || c.defaultMethod(t, name.ID) == nil) {
		return c.moduleMember(&moduleRef{Node: at(marker("module"), span), module: n.module}, name)
	}
	if r != nil && !types.IsHandle(r) {
		if path := c.fieldTable(r)[name.ID]; path != nil {
			c.observeField(name, r, path[len(path)-1])
			c.noteUnsafeField(object.Type(), path, span)
			return c.follow(live(object), path)
		}
	}
	if m := c.method(t, name.ID); m != nil {
		c.checkClassMethod(object, m, span)
		c.observe(name, m, m)
		return c.accessed(c.bindMethod(object, m, span))
	} else if iface := c.defaultMethod(t, name.ID); iface != nil {
		ref := c.bindMethod(c.box(object, iface), c.method(iface, name.ID), span)
		c.observe(name, ref.decl, ref.decl)
		if hasDefault(ref.decl) || r != nil && r.Virtual {
			ref.static = r == nil || !r.Virtual
			return c.accessed(ref)
		}
	}
	if r != nil {
		if e := c.recordMember(object, r, name); e != nil {
			return e
		}
	}
	if enum, ok := t.(*types.Enum); ok && name.ID == "name" {
		return c.enumName(object, enum)
	} else if ok && name.ID == "value" {
		return c.enumValue(object, enum)
	}
	if c.hasEnumTrait(t, python.Text) && c.method(c.stringType(span), name.ID) != nil {
		return c.valueMember(c.asText(object), name, span)
	}
	if e := c.asAtomic(x); e != nil && c.method(e.Type(), name.ID) != nil {
		return c.valueMember(e, name, span)
	}
	if e := c.suppliedMethod(object, name); e != nil {
		return e
	}
	return c.universalMember(x, name)
}

// accessed calls a property, and leaves any other method to be called.
func (c *context) accessed(ref *funcRef) typed.Expr {
	if ref.decl.property {
		return c.apply(ref, nil, ref.Span, nil)
	}
	return ref
}

func (c *context) recordMember(x typed.Expr, r *types.Record, name *syntax.Name) typed.Expr {
	if e := c.classVariable(r, name.ID); e != nil {
		return c.use(e, name)
	}
	switch {
	case c.named[r] == nil && c.session.MemberPath(r, name.ID) != nil: // a macro such as st_mtime
		for _, id := range c.session.MemberPath(r, name.ID) {
			x = c.member(x, nameAt(id, name.Span), name.Span)
		}
		return x
	case r.Kind == types.Renum:
		if name.ID == "kind" {
			return builtinAt(name.ID, name.Span, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
				c.arity(call, name.ID, 0, 0)
				return &typed.Convert{Node: at(r.Fields[0].Type, call.Span), X: tagOf(x)}
			})
		}
		return c.payloadMember(x, r, name)
	case c.parentModule(r) != nil:
		return c.valueMember(c.baseOf(x), name, name.Span)
	case name.ID == "__doc__":
		return c.staticMember(r, name, name.Span)
	}
	return nil
}

// universalMember returns one of the methods that every value has unless it defines the name itself, or nil.
func (c *context) universalMember(x typed.Expr, name *syntax.Name) typed.Expr {
	method := func(least, most int, check func(c *context, call *syntax.Call) typed.Expr) typed.Expr {
		return builtinAt(name.ID, name.Span, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
			if !c.arity(call, name.ID, least, most) {
				return c.bad(call.Span)
			}
			return check(c, call)
		})
	}
	switch name.ID {
	case "cast", "as", "expect":
		return method(1, 1, func(c *context, call *syntax.Call) typed.Expr {
			return c.checkedCast(name.ID, x, c.typ(call.Args[0].Value), call.Span)
		})
	case "destroy":
		return method(0, 1, func(c *context, call *syntax.Call) typed.Expr {
			if len(call.Args) == 0 {
				return c.destroy(x, nil, call.Span)
			}
			return c.destroy(x, c.allocator(call.Args[0].Value), call.Span)
		})
	case "_replace":
		return builtinAt(name.ID, name.Span, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
			return c.replaced(x, call.Args, call.Span)
		})
	case "copy":
		return method(0, 0, func(c *context, call *syntax.Call) typed.Expr {
			object := c.object(x)
			if c.isCounted(object.Type()) && c.method(object.Type(), "__copy__") != nil {
				return c.callMethod(object, "__copy__", call.Span)
			}
			return c.keptShared(&typed.Copy{Node: at(object.Type(), call.Span), X: c.owned(object)})
		})
	}
	return olderMethod(x.Type(), name)
}

// classVariable returns what a name means in the body of a record or of its bases, or nil.
func (c *context) classVariable(r *types.Record, name string) entity {
	for _, n := range c.mro(r) {
		if n != nil && n.scope != nil && n.scope.names[name] != nil {
			return n.scope.names[name]
		}
	}
	return nil
}

func (c *context) staticMember(t types.Type, name *syntax.Name, span source.Span) typed.Expr {
	if t == types.Invalid {
		return c.bad(span)
	}
	n, r := c.link(t), recordOf(t)
	if enum, ok := t.(*types.Enum); ok {
		for _, m := range enum.Members {
			if m.Name == name.ID {
				k := &typed.Const{Node: at(enum, span), Int: m.Value}
				c.observe(name, &lazy{name: nameAt(m.Name, m.Span)}, k)
				return k
			}
		}
	}
	if r != nil && r.Kind == types.Instance && n.decl != nil && c.method(r, name.ID) == nil && (name.ID == "new" || name.ID == "instance") {
		return typeAt(r, span)
	}
	if r != nil && r.Kind == types.Renum && c.variant(r, name.ID) != nil {
		ref := &variantRef{at(marker("variant"), span), r, n.decl, name}
		c.observe(name, &lazy{name: nameAt(name.ID, c.variant(r, name.ID).Span)}, null(r, span))
		return ref
	}
	if m := c.method(cmp.Or(c.stringTypeFor(t), t), name.ID); m != nil {
		c.observe(name, m, m)
		return &funcRef{Node: at(marker("function"), span), decl: m, self: cmp.Or(c.stringTypeFor(t), t), static: true}
	}
	if r != nil && c.classVariable(r, name.ID) != nil {
		return c.use(c.classVariable(r, name.ID), name)
	}
	switch {
	case name.ID == "__name__":
		return textConst(t.String(), span)
	case name.ID == "__doc__" && n != nil && n.decl != nil:
		return docConst(n.decl.syntax.Body, span)
	case olderMethod(t, name) != nil:
		return olderMethod(t, name)
	case types.IsInteger(t) && name.ID == "from_bytes":
		return c.libraryInstance("_integers", name.ID, span, t)
	case r != nil && c.fieldTable(r)[name.ID] != nil:
		return c.fail("member", name.Span, "%s is a field of each %s, not of the type", name.ID, r)
	}
	return c.noMember(t, name)
}

// stringTypeFor returns String for str, whose methods it has, and otherwise nil.
func (c *context) stringTypeFor(t types.Type) types.Type {
	if t == types.Str {
		return c.stringType(source.Span{})
	}
	return nil
}

func (c *context) noMember(t types.Type, name *syntax.Name) typed.Expr {
	t = cmp.Or(c.stringTypeFor(t), t)
	c.observeMembers(name, t)
	if n := c.named[t]; t == types.Invalid || name.ID == "" || n != nil && n.faulty || elemOf(t) == types.Invalid {
		return c.bad(name.Span)
	}
	var names []string
	for _, s := range c.memberSymbols(t) {
		names = append(names, s.Name)
	}
	d := c.errorf("member", name.Span, "%s has no member '%s'", t, name.ID)
	if suggest(d, name, names); isInterface(t) {
		d.Hint("to reach the members of its class, use .as(T), .expect(T) or isinstance")
	}
	return c.bad(name.Span)
}

// live makes sure that an object which a call yields is not None.
func live(e typed.Expr) typed.Expr {
	if mayYieldNone(e) {
		return &typed.Deref{Node: at(e.Type(), e.Range()), X: addr(e)}
	}
	return e
}

// mayYieldNone reports whether e is the result of a call that is declared as a class, and so may be None.
func mayYieldNone(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Call:
		return types.IsClass(e.T) && (!e.Func.Library || e.Func.Optional)
	case *typed.Seq:
		return mayYieldNone(e.X)
	case *typed.Cond:
		return mayYieldNone(e.Then) || mayYieldNone(e.Else)
	}
	return false
}

// isExact reports whether an object's class is surely its static type.
func isExact(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Seq:
		return isExact(e.X)
	case *typed.Cond:
		return isExact(e.Then) && isExact(e.Else)
	case *typed.Deref:
		return isElement(e.X)
	case *typed.Call:
		return false
	}
	return true
}

// follow returns the field of x that a path leads to.
func (c *context) follow(x typed.Expr, path []*types.Field) typed.Expr {
	for _, f := range path {
		if r := recordOf(x.Type()); r != nil && r.Virtual && !isExact(x) {
			x = &typed.Field{Node: at(f.Type, x.Range()), X: x, Field: f, Offset: c.offsetQuery(r, f)}
		} else {
			x = part(x, f)
		}
	}
	return x
}

// query returns the one query of a name and an id.
func (k *Checker) query(name string, id key, root *types.Record, answer func(types.Type) typed.Expr) *typed.Query {
	id = k.extend(id, name)
	if k.memo.queries[id] == nil {
		k.memo.queries[id] = &typed.Query{Name: name, Root: root, Answer: func(t types.Type) typed.Expr {
			if r := recordOf(t); root != nil && (r == nil || !r.Inherits(root)) {
				return nil
			}
			if n := k.named[t]; n != nil && n.box != nil {
				return nil // no value has such a type
			}
			return answer(t)
		}}
	}
	return k.memo.queries[id]
}

func (k *Checker) offsetQuery(r *types.Record, f *types.Field) *typed.Query {
	return k.query("offset of "+r.Name+"."+f.Name, k.keyOf(r), r, func(t types.Type) typed.Expr {
		derived := recordOf(t)
		k.place(derived)
		for _, g := range derived.Fields {
			if g.Declared() == f.Declared() {
				return intConst(k.word(true), g.Offset, f.Span)
			}
		}
		return intConst(k.word(true), 0, f.Span) // an empty base that another base has brought already
	})
}

// bindMethod returns a method of the object or interface value x.
func (c *context) bindMethod(x typed.Expr, m *funcDecl, span source.Span) *funcRef {
	ref := &funcRef{Node: at(marker("function"), span), decl: m, self: x.Type(), receiver: x}
	if m.owner == nil {
		ref.self, ref.receiver = nil, nil
	}
	return ref
}

func (c *context) callMethod(x typed.Expr, name string, span source.Span, args ...typed.Expr) typed.Expr {
	if isBad(x) {
		return c.bad(span)
	}
	observer := c.Observer
	c.Observer = nil // the name is not in the source
	method := c.member(x, nameAt(name, span), span)
	c.Observer = observer
	return c.apply(method, arguments(args...), span, nil)
}
