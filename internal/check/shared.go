package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks shared[T], weak[T] and the classes that are declared shared.
//
// The name of a shared class means the class itself, and becomes shared[T] only in an annotation. Every object of such
// a class lies in a counted block, so any reference to one, self too, converts to a handle.

func isShared(t types.Type) bool { return recordOf(t, types.Shared, types.Weak) != nil }

// sharedType returns shared[T] or weak[T].
func (c *context) sharedType(kind types.RecordKind, t types.Type, span source.Span) types.Type {
	if isShared(t) {
		t = recordOf(t).Args[0]
	}
	r := recordOf(t, types.Class, types.Struct, types.Renum)
	switch {
	case t == types.Invalid:
		return t
	case (r == nil || isOptionalType(r)) && (!isInterface(t) || t == c.any):
		c.errorf("type", span, "%s takes a class, a struct, a renum or an interface, and not %s", kind, t).Hint("put the value in a class")
		return types.Invalid
	}
	return c.handleType(c.keyOf(t), kind.String()+"["+t.String()+"]", kind, []types.Type{t}, span)
}

// isCounted reports whether t is a class or an interface that is declared shared, or that derives from one.
func (k *Checker) isCounted(t types.Type) bool {
	switch t.(type) {
	case *types.Record, *types.Interface:
		n := k.named[t]
		return n != nil && n.decl != nil && k.declaresShared(n.decl)
	}
	return false
}

// declaresShared goes by declarations alone, since an annotation may need the answer while the bases are being linked.
func (k *Checker) declaresShared(d *typeDecl) bool {
	if d.isSurveyed {
		return d.isShared
	}
	d.isSurveyed, d.isShared = true, hasWord(d.syntax.Prefixes, "shared")
	for _, x := range d.syntax.Bases {
		base := k.declaring(d.scope, nil).declarationOf(x)
		inherits := base != nil && base.kind == d.kind && k.declaresShared(base)
		d.isShared = d.isShared || inherits
	}
	return d.isShared
}

// declarationOf returns the type that the head of an annotation names, or nil. It works nothing out but imports.
func (c *context) declarationOf(x syntax.Expr) *typeDecl {
	d, _ := c.headOf(x, 0).(*typeDecl)
	return d
}

func (c *context) headOf(x syntax.Expr, depth int) entity {
	var e entity
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Index:
		return c.headOf(x.X, depth)
	case *syntax.StringLit:
		return c.headOf(syntax.Unquote(x), depth)
	case *checked:
		return x.x
	case *syntax.Name:
		e = c.lookup(x.ID)
	case *syntax.Attr:
		if ref, ok := c.headOf(x.X, depth).(*moduleRef); ok && ref.module != nil {
			e = ref.module.scope.names[x.Name.ID]
		}
	}
	l, isLazy := e.(*lazy)
	switch {
	case !isLazy:
		return e
	case l.isAlias && !l.busy:
		return c.force(l)
	case l.typedef != nil && depth < maxInstanceDepth:
		return c.headOf(l.typedef, depth+1)
	}
	return nil
}

// checkShared reports what a shared class cannot be.
func (c *context) checkShared(n *named) {
	name := n.decl.syntax.Name
	r := recordOf(n.typ, types.Class)
	isCounted := c.isCounted(n.typ)
	switch {
	case r == nil && isCounted && !isInterface(n.typ):
		c.errorf("declaration", name.Span, "only a class or an interface can be declared shared").Hint("write shared[%s] where one is stored", name.ID)
	case r == nil:
	case !isCounted && slices.ContainsFunc(r.Bases, func(base *types.Record) bool { return base.Counted }):
		c.errorf("declaration", name.Span, "%s has a shared base, so it must be declared shared too", r)
	case !isCounted:
	case n.novirtual || r.Packed || n.methods["__new__"] != nil:
		c.errorf("declaration", name.Span, "a shared class cannot be novirtual or packed, or have a __new__")
	case r.Inherits(c.exceptionType(name.Span)):
		c.errorf("declaration", name.Span, "an exception cannot be shared: its handler owns it")
	}
}

// sharedObject returns the object that a handle leads to. Using it panics if the handle is None.
func (c *context) sharedObject(handle typed.Expr) typed.Expr {
	r, span := recordOf(handle.Type()), handle.Range()
	if r.Kind == types.Weak {
		return c.sharedObject(c.upgraded(handle))
	}
	var s steps
	if hasNumber(r) && !isStable(handle) {
		handle = trusted(c.keep(&s, addr(handle)))
	}
	pointer := handlePointer(handle)
	pointer.Aliased = true
	if !hasNumber(r) {
		return &typed.Deref{Node: at(r.Args[0], span), X: pointer}
	}
	items := []typed.Item{{Field: dataField(pointer.T), Value: pointer}, {Field: typed.NumberField, Value: handleNumber(handle)}}
	return s.then(&typed.Composite{Node: at(r.Args[0], span), Items: items})
}

// pinned returns a handle that keeps its object through the statement, whatever becomes of the place that it is in.
// That is cheaper than tracking self in the method that it is about to call.
func (c *context) pinned(handle typed.Expr) typed.Expr {
	v := c.variableOf(handle)
	isOwnVariable := v != nil && v.local != nil && v.body == c.body && !c.changesUnseen(v)
	if recordOf(handle.Type(), types.Shared) == nil || typed.IsTemporary(handle) || isOwnVariable {
		return handle
	}
	return &typed.Copy{Node: at(handle.Type(), handle.Range()), X: handle}
}

// upgraded returns a weak handle as a shared one, which is None once the object has ended.
func (c *context) upgraded(weak typed.Expr) typed.Expr {
	r, span := recordOf(weak.Type()), weak.Range()
	to := recordOf(c.sharedType(types.Shared, r.Args[0], span))
	if !hasNumber(r) {
		return newHandle(to, nil, c.countWith("upgrade", handlePointer(weak)))
	}
	var s steps
	weak = c.once(&s, weak)
	pointer := c.keep(&s, c.countWith("upgrade", handlePointer(weak)))
	return s.then(newHandle(to, choose(isNull(pointer), intConst(types.Uint32, 0, span), handleNumber(weak)), pointer))
}

// coerceShared converts a value to shared[T] or weak[T], or returns nil.
func (c *context) coerceShared(e typed.Expr, to *types.Record) typed.Expr {
	from, target := recordOf(e.Type(), types.Shared, types.Weak), to.Args[0]
	if !c.fitsHandle(objectType(e.Type()), target) {
		return c.coerceToTarget(e, to)
	}
	switch {
	case from != nil && from.Kind == to.Kind && hasNumber(from) == hasNumber(to):
		return retype(e, to)
	case from != nil || isShared(cmp.Or(c.widened[e], e).Type()) || c.isCounted(objectType(e.Type())) && !isInterface(e.Type()):
		return c.handleFor(c.object(e), to)
	case to.Kind == types.Weak:
		c.errorf("type", e.Range(), "a weak reference needs an object that is shared, and this is a %s", e.Type()).
			Hint("keep it in a shared[%s], or declare it 'shared class'", target)
		return c.bad(e.Range())
	}
	return c.sharedCopy(c.object(e), to)
}

// fitsHandle reports whether a handle to target can lead to an object of type t.
func (c *context) fitsHandle(t, target types.Type) bool {
	if recordOf(t) == nil && !isInterface(t) || types.IsHandle(t) {
		return false
	}
	c.link(target)
	return t == target || isDynamic(target) && c.isA(t, target)
}

// coerceToTarget shares a value that must be converted first, as a str is for a shared[String].
func (c *context) coerceToTarget(e typed.Expr, to *types.Record) typed.Expr {
	target := recordOf(to.Args[0])
	if target == nil || target.Counted || isShared(e.Type()) || to.Kind == types.Weak {
		return nil
	}
	converted := c.coerce(e, target)
	if converted == nil {
		return nil
	}
	return c.newShared(converted, to)
}

// handleFor returns another handle to an object, or an interface value, that lies in a counted block or is None.
func (c *context) handleFor(object typed.Expr, to *types.Record) typed.Expr {
	count := pick(to.Kind == types.Weak, "weaken", "retain")
	if !hasNumber(to) {
		return newHandle(to, nil, c.countWith(count, addr(object)))
	}
	var s steps
	value := c.keep(&s, c.box(object, c.any))
	pointer := part(value, dataField(types.VoidPointer))
	return s.then(newHandle(to, part(value, typed.NumberField), c.countWith(count, pointer)))
}

// sharedCopy moves or copies an object to a block of its own. One that turns out to be in a block stays there.
func (c *context) sharedCopy(object typed.Expr, to *types.Record) typed.Expr {
	span := object.Range()
	c.link(object.Type())
	isFresh := isMade(object) && !isInterface(object.Type())
	if isFresh || !mayHaveOtherClass(object) && !mayBeNone(object) {
		return c.newShared(object, to)
	}
	var s steps
	if !mayHaveOtherClass(object) || typed.IsTemporary(object) && !c.Lifecycle(object.Type()).Copyable {
		if typed.IsTemporary(object) {
			return c.newShared(object, to)
		}
		object = c.hold(&s, object)
		return s.then(choose(c.isPresent(object), c.newShared(object, to), c.zeroValue(to, span)))
	}
	value := c.keep(&s, c.box(object, c.any))
	mayHold := c.mayHold(object.Type())
	isRecord := func(t types.Type) bool { return recordOf(t) != nil && mayHold(t) }
	byClass := c.dispatchOn(value, "share", c.keyOf(object.Type(), to, span), nil, to, span, isRecord, func(c *context, object typed.Expr, _ []typed.Expr) steps {
		if c.isCounted(object.Type()) {
			return steps{c.returning(c.handleFor(object, to), span)}
		}
		return steps{c.returning(c.newShared(&typed.Copy{Node: at(object.Type(), span), X: object, Implicit: true}, to), span)}
	})
	return s.then(choose(c.isPresent(value), byClass, c.zeroValue(to, span)))
}

// mayBeNone reports whether an object is reached through a pointer that is written T | None, or that a call gave.
func mayBeNone(object typed.Expr) bool {
	d, isDeref := object.(*typed.Deref)
	return isDeref && !d.Trusted
}

// newShared makes an object, whose class is known exactly, in a block of its own.
func (c *context) newShared(object typed.Expr, to *types.Record) typed.Expr {
	return c.newSharedWith(object, to, intConst(c.word(false), 0, object.Range()))
}

// newSharedWith is newShared, with some more bytes after the object.
func (c *context) newSharedWith(object typed.Expr, to *types.Record, room typed.Expr) typed.Expr {
	t, span := object.Type(), object.Range()
	if isBad(object) {
		return object
	}
	if c.closureIn(t) != nil && c.willEscape(object) {
		return c.zeroValue(to, span)
	}
	made := &typed.New{Node: at(pointerTo(t), span), Local: c.hidden(pointerTo(t), span), X: c.owned(object)}
	made.Allocate = c.apply(c.libraryInstance("_shared", "allocate_object", span, t), arguments(room, crosses(t, span)), span, nil)
	made.Free = c.countWith("abandon", varOf(made.Local, span))
	number := &typed.TypeID{Node: at(types.Uint32, span), Of: t, Live: true}
	return newHandle(to, number, c.traced(c.countWith("adopt", made), t))
}

// keptShared returns a new object of a shared class as its handle, and any other value as it is.
func (c *context) keptShared(made typed.Expr) typed.Expr {
	if !c.isCounted(made.Type()) {
		return made
	}
	return c.newShared(made, recordOf(c.sharedType(types.Shared, made.Type(), made.Range())))
}

// asHandle returns what the user's code stores when it is given e: a shared handle for a weak one, and for an
// object of a shared class. The library sees types as they are.
func (c *context) asHandle(e typed.Expr) typed.Expr {
	switch t := e.Type(); {
	case c.scope.module.Library:
	case recordOf(t, types.Weak) != nil:
		return c.upgraded(e)
	case types.IsClass(t) && c.isCounted(t):
		return c.handleFor(e, recordOf(c.sharedType(types.Shared, t, e.Range())))
	}
	return e
}

// constructShared checks shared[T](…), which takes an object or the arguments of its constructor.
func (c *context) constructShared(r *types.Record, args []syntax.Arg, span source.Span) typed.Expr {
	target := r.Args[0]
	takesObject := len(args) == 1 && args[0].Name == nil && !c.isCounted(target) && c.fitsHandle(objectType(c.peek(args[0].Value).Type()), target)
	if takesObject {
		return c.convert(c.value(args[0].Value, target), r)
	}
	return c.convert(c.construct(target, args, span), r)
}

// unitedHandles returns the handle to the nearest base of two shared objects' classes, or nil.
func (c *context) unitedHandles(a, b types.Type) types.Type {
	r, s := recordOf(objectType(a)), recordOf(objectType(b))
	if r != nil && s != nil && c.link(r) != nil && c.link(s) != nil {
		isCommon := func(base *types.Record) bool { return c.fitsHandle(r, base) && c.fitsHandle(s, base) }
		if i := slices.IndexFunc(r.MRO, isCommon); i >= 0 {
			return c.sharedType(types.Shared, r.MRO[i], r.Span)
		}
	}
	for _, pair := range [][2]types.Type{{a, b}, {b, a}} {
		if isShared(pair[0]) && c.fitsHandle(objectType(pair[1]), objectType(pair[0])) {
			return pair[0]
		}
	}
	return nil
}

// isFromHandle reports whether an object is what a handle leads to.
func isFromHandle(object *typed.Deref) bool {
	pointer, ok := object.X.(*typed.Field)
	return ok && pointer.Aliased && !object.Trusted
}
