package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks how a call reaches a method: directly, by the object's class, or through an interface.

// sendTo gives a call its receiver, and makes it dynamic if it must be.
func (c *context) sendTo(call *typed.Call, ref *funcRef, f *function) {
	d, receiver := ref.decl, ref.receiver
	c.checkChange(receiver, d, call.Span)
	if d.has("closes") {
		c.noteClosed(receiver)
	}
	iface, _ := receiver.Type().(*types.Interface)
	r := recordOf(receiver.Type())
	switch {
	case iface != nil && ref.static:
		call.Args[0] = retype(receiver, f.self)
	case iface != nil:
		c.dispatchInterface(call, receiver, c.interfaceQuery(iface, ref, call.Span))
	case r == nil:
		call.Args[0] = receiver
	case ref.next != nil:
		c.dispatchObject(call, receiver, ref.next(ref, f))
	case d.dispatched() && !ref.static && !isExact(receiver):
		c.dispatchObject(call, receiver, c.methodQuery(r, ref, f, call.Span))
	default:
		if c.misaligned(receiver) {
			receiver = c.object(c.address(receiver, nil, receiver.Range()))
		} else if static, ok := receiver.(*typed.Static); ok && r.Kind == types.Class {
			receiver = &typed.Copy{Node: static.Node, X: receiver}
		}
		call.Args[0] = c.upcast(liveAddr(receiver), recordOf(f.self))
	}
	if call.Query != nil {
		c.leaveDefaults(call, ref, f)
	}
}

func receiverFirst(call *typed.Call) {
	if call.Order != nil {
		call.Order = slices.Insert(slices.DeleteFunc(call.Order, func(i int) bool { return i == 0 }), 0, 0)
	}
}

func (c *context) dispatchObject(call *typed.Call, object typed.Expr, q *typed.Query) {
	var s steps
	p := c.keep(&s, liveAddr(object))
	c.requireAlive(&s, p, call.Span)
	call.Args[0], call.Query, call.Number = s.then(p), q, part(trusted(p), typed.NumberField)
	receiverFirst(call)
}

// requireAlive makes a debug build panic on a virtual object that has been destroyed.
func (c *context) requireAlive(s *steps, p typed.Expr, span source.Span) {
	if !c.Release && !c.Unchecked {
		s.add(c.require(not(isAt(trusted(p), typed.HomeDead)), "a method of a destroyed object was called", span))
	}
}

func isAt(object typed.Expr, home int64) typed.Expr {
	return compare("==", part(object, typed.HomeField), intConst(types.Uint32, home, object.Range()))
}

func (c *context) dispatchInterface(call *typed.Call, value typed.Expr, q *typed.Query) {
	var s steps
	value = c.snapshot(&s, value)
	if !c.Unchecked {
		s.add(c.requireOr(c.isPresent(value), call.Span, "fail_none"))
	}
	if !c.Release && !c.Unchecked {
		var alive steps
		c.requireAlive(&alive, part(value, dataField(pointerTo(c.exceptionType(call.Span)))), call.Span)
		s.add(when(c.hasHeader(value), alive...))
	}
	call.Args[0], call.Query, call.Number = s.then(part(value, dataField(types.VoidPointer))), q, part(value, typed.NumberField)
	receiverFirst(call)
}

// hasHeader tests whether an interface value refers to a virtual object.
func (c *context) hasHeader(value typed.Expr) typed.Expr {
	q := c.query("has a header", key{}, nil, func(t types.Type) typed.Expr { return answerIf(recordOf(t) != nil && recordOf(t).Virtual) })
	return &typed.Test{Node: at(types.Bool, value.Range()), Query: q, Number: part(value, typed.NumberField)}
}

func answerIf(holds bool) typed.Expr {
	if holds {
		return boolConst(true, source.Span{})
	}
	return nil
}

func funcAnswer(f *typed.Func) typed.Expr {
	if f == nil {
		return nil
	}
	return &typed.FuncAddr{Node: at(types.VoidPointer, f.Span), Func: f}
}

// later returns a context for work that a query does when it is asked, on behalf of the code at span.
func (c *context) later(span source.Span) *context {
	return c.declaring(c.scope.module.scope, c.originAt(span, ""))
}

func (c *context) methodQuery(r *types.Record, ref *funcRef, prototype *function, span source.Span) *typed.Query {
	d, later := ref.decl, c.later(span)
	return c.query(r.Name+"."+d.name(), c.keyOf(r, prototype, ref.omitted), r, func(t types.Type) typed.Expr {
		m := later.method(t, d.name())
		if d.accessor != "" {
			m = later.accessor(t, d.accessor, d.name())
		}
		if m == nil || !m.takesSelf() || len(m.syntax.TypeParams) != len(ref.typeArgs) {
			m = d
		}
		return funcAnswer(later.entry(t, m, ref, prototype, span))
	})
}

// entry returns a function that takes an object of type t, and runs the method m in place of a prototype.
func (c *context) entry(t types.Type, m *funcDecl, ref *funcRef, prototype *function, span source.Span) *typed.Func {
	isOwnMethod := m.takesSelf() && m.owner != nil && !isInterface(m.owner.typ)
	hasTypeArguments := !m.isGeneric() || prototype.decl.isGeneric()
	if !c.changesDefaults(m, ref, prototype) && isOwnMethod && hasTypeArguments {
		f := c.instantiateVolatile(m, c.methodSelf(m, t), slices.Clone(ref.typeArgs), ref.implicit, prototype.volatile, span)
		if f == nil {
			return nil
		}
		sameForm := slices.EqualFunc(f.params, prototype.params, func(a, b *param) bool {
			return a.local.IsReference() == b.local.IsReference() || !types.IsAggregate(a.local.Stored()) && !types.IsAggregate(b.local.Stored())
		})
		if self := recordOf(f.self); (self == t || self != nil && self.Virtual) && f.Located == prototype.Located && f.handsOver() == prototype.handsOver() && sameForm && c.sameSignature(f, prototype) {
			return f.Func
		}
	}
	return c.adapter(t, m, prototype, ref, span, func(c *context, object typed.Expr) typed.Expr {
		if m.owner != nil && isInterface(m.owner.typ) {
			object = c.box(object, m.owner.typ.(*types.Interface))
		}
		for m.inModule() && object.Type() != m.owner.typ {
			object = c.baseOf(object)
		}
		method := c.bindMethod(object, m, span)
		method.static, method.typeArgs = true, ref.typeArgs
		return method
	})
}

// sendToClass calls a static or class method through an object, as the object's own class has it.
func (c *context) sendToClass(call *typed.Call, ref *funcRef, f *function) typed.Expr {
	r, span := recordOf(ref.self), call.Span
	isSettled := r == nil || !r.Virtual || isExact(ref.receiver) || ref.decl.has("static") || ref.decl.isGeneric()
	takesOver := func(p *param) bool { return p.syntax.Move || p.syntax.Variadic }
	if isSettled || c.isA(objectType(f.result), r) || slices.ContainsFunc(f.params, takesOver) {
		return c.after(ref.receiver, call)
	}
	name := ref.decl.name()
	for _, i := range ref.omitted {
		call.Args[i] = placeholder(span)
	}
	object := c.box(deref(liveAddr(ref.receiver)), c.any)
	dispatched := c.dispatchOn(object, name, c.keyOf(r, ref.omitted), call.Args, f.compiledResult(), span, c.mayHold(r), func(c *context, object typed.Expr, args []typed.Expr) steps {
		forwarded := c.forwardedArguments(c.method(object.Type(), name), f, ref.omitted, args, span)
		c.awaited.span = span
		return c.yielding(c.apply(c.staticMember(object.Type(), nameAt(name, source.Span{}), span), forwarded, span, f.result), span)
	})
	if call.Order != nil {
		dispatched.Order = []int{0}
		for _, i := range call.Order {
			dispatched.Order = append(dispatched.Order, i+1)
		}
	}
	return dispatched
}

// adapter returns a function with a prototype's signature, which takes an object of type t and calls a target,
// whose declaration is m.
func (c *context) adapter(t types.Type, m *funcDecl, prototype *function, ref *funcRef, span source.Span, target func(*context, typed.Expr) typed.Expr) *typed.Func {
	locals := c.dispatchedSignature(prototype, ref).Params
	params := []types.Type{types.Pointer{Elem: t, Volatile: slices.Contains(prototype.volatile, receiverPosition)}}
	for _, local := range locals[1 : 1+len(prototype.params)] {
		params = append(params, local.Stored())
	}
	name := t.String() + "." + prototype.decl.name()
	f := c.helper(name, c.keyOf(t, m, prototype, ref.omitted), params, prototype.compiledResult(), span, func(c *context, args []typed.Expr) steps {
		forwarded := c.forwardedArguments(m, prototype, ref.omitted, args[1:], span)
		c.awaited.span = span
		return c.yielding(c.apply(target(c, trusted(args[0])), forwarded, span, prototype.result), span)
	})
	for i := range prototype.params {
		f.Params[i+1].Type, f.Params[i+1].Owned = locals[i+1].Type, locals[i+1].Owned
	}
	f.Located = prototype.Located
	return f
}

// yielding returns e from a helper, which drops it if it has no result.
func (c *context) yielding(e typed.Expr, span source.Span) steps {
	if c.fn.result == types.Void {
		return steps{eval(e)}
	}
	return steps{c.returning(e, span)}
}

func (c *context) interfaceQuery(iface *types.Interface, ref *funcRef, span source.Span) *typed.Query {
	d, later := ref.decl, c.later(span)
	return c.query(iface.Name+"."+d.name(), c.keyOf(iface, ref.omitted), nil, func(t types.Type) typed.Expr {
		if !later.provides(t, iface) {
			return nil
		}
		prototype := later.instantiate(d, d.owner.typ, nil, nil, span)
		if prototype == nil {
			return nil
		}
		if recordOf(t, types.Closure) != nil && d.name() == "__call__" {
			return funcAnswer(later.adapter(t, d, prototype, ref, span, func(_ *context, object typed.Expr) typed.Expr { return object }))
		}
		m, why := later.implementation(t, d, d.owner.typ)
		if why != "" {
			m = d
		}
		return funcAnswer(later.entry(t, m, ref, prototype, span))
	})
}

// dispatchOn calls, for the type of an interface value that is not None, a helper that write fills in.
// The helper sees the value as that type. Only the types that accept admits need one.
func (c *context) dispatchOn(value typed.Expr, name string, id key, args []typed.Expr, result types.Type, span source.Span,
	accept func(types.Type) bool, write func(c *context, value typed.Expr, args []typed.Expr) steps) *typed.Call {
	params := []types.Type{pointerTo(c.any)}
	for _, arg := range args {
		params = append(params, arg.Type())
	}
	id = c.extend(id, params)
	later := c.later(span)
	q := c.query(name, id, nil, func(t types.Type) typed.Expr {
		if !accept(t) {
			return nil
		}
		return funcAnswer(later.helper(name+" "+t.String(), c.extend(id, t), params, result, span, func(c *context, args []typed.Expr) steps {
			return write(c, c.contents(trusted(args[0]), t), args[1:])
		}))
	})
	var s steps
	value = c.keep(&s, retype(value, c.any))
	prototype := &typed.Func{Name: name, Result: result}
	return &typed.Call{Node: at(result, span), Func: prototype, Query: q, Number: part(value, typed.NumberField), Args: append([]typed.Expr{s.then(addr(value))}, args...)}
}

// mayHold returns a test for the types that a value of an interface or of a class can have at run time.
func (c *context) mayHold(static types.Type) func(types.Type) bool {
	later := c.later(source.Span{})
	return func(t types.Type) bool {
		if iface, ok := static.(*types.Interface); ok {
			return later.provides(t, iface)
		}
		return recordOf(t) != nil && recordOf(t).Inherits(recordOf(static))
	}
}
