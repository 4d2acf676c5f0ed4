package check

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) super(call *syntax.Call, _ types.Type) typed.Expr {
	if d := c.fn.decl; d == nil || d.owner == nil || !d.takesSelf() || !types.IsClass(c.fn.self) {
		return c.fail("name", call.Span, "super() must be in a method of a class")
	} else if !c.arity(call, "super", 0, 0) {
		return c.bad(call.Span)
	}
	return &superRef{at(marker("super()"), call.Span)}
}

// methodAfter finds the method that follows a class in the C3 order of t.
func (k *Checker) methodAfter(t types.Type, class *named, name string) *funcDecl {
	order := k.mro(t)
	return firstMethod(order[slices.Index(order, class)+1:], name)
}

// superMember returns super().name. In a virtual class, which method comes next depends on the object.
func (c *context) superMember(name *syntax.Name, span source.Span) typed.Expr {
	owner, r := c.fn.decl.owner, recordOf(c.fn.self)
	self := trusted(varOf(c.fn.Params[0], span))
	m := c.methodAfter(r, owner, name.ID)
	if name.ID == "__del__" {
		return c.fail("member", name.Span, "each class's __del__ runs by itself, so this would run one twice")
	} else if m == nil {
		return c.lastSuper(self, name, span)
	}
	c.observe(name, m, m)
	ref := c.bindMethod(self, m, span)
	if ref.static = true; r.Virtual && m.takesSelf() {
		ref.next = func(call *funcRef, prototype *function) *typed.Query {
			return c.superQuery(r, owner, call, prototype, span)
		}
	}
	return c.accessed(ref)
}

func (c *context) superQuery(r *types.Record, owner *named, ref *funcRef, prototype *function, span source.Span) *typed.Query {
	name, later := prototype.decl.name(), c.later(span)
	return c.query("super of "+owner.typ.String()+"."+name, c.keyOf(r, prototype, ref.omitted), r, func(t types.Type) typed.Expr {
		m := later.methodAfter(t, owner, name)
		if prototype.decl.isGeneric() {
			m = prototype.decl
		}
		return funcAnswer(later.entry(t, m, ref, prototype, span))
	})
}

// lastSuper returns super().name where no base has the method, though the next class of a derived one may.
func (c *context) lastSuper(self typed.Expr, name *syntax.Name, span source.Span) typed.Expr {
	owner, r := c.fn.decl.owner, recordOf(self.Type())
	if m := c.listedDefault(r, name.ID); m != nil {
		ref := c.bindMethod(c.box(self, m.owner.typ.(*types.Interface)), m, span)
		ref.static = true
		return c.accessed(ref)
	}
	if name.ID != "__init__" {
		return c.fail("member", name.Span, "no base of %s has a method %s", r, name.ID)
	}
	return builtinAt(name.ID, span, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
		if bases := owner.record().Bases; len(bases) > 0 && (len(call.Args) > 0 || c.method(bases[0], "__post_init__") != nil) {
			return c.assignBaseFields(self, bases[0], call)
		} else if !r.Virtual {
			c.arity(call, "the __init__ of object", 0, 0)
			return steps{}.done(call.Span)
		}
		return c.cooperativeInit(self, owner, call)
	})
}

// assignBaseFields is super().__init__(…) for a base whose constructor takes its fields.
func (c *context) assignBaseFields(self typed.Expr, base *types.Record, call *syntax.Call) typed.Expr {
	var s steps
	var given []string
	paths := c.positionalFields(base)
	for i, arg := range call.Args {
		name := arg.Name
		if name == nil && i >= len(paths) {
			return c.fail("call", arg.Value.Range(), "too many arguments: %s has only %s", base, plural(len(paths), "field"))
		} else if name == nil {
			name = nameAt(paths[i][len(paths[i])-1].Name, source.Span{})
		}
		c.storeInto(&s, c.member(self, name, arg.Value.Range()), arg.Value, typed.Overwrite)
		given = append(given, name.ID)
	}
	c.requireFields(base, call, given)
	if c.method(base, "__post_init__") != nil {
		s.add(eval(c.callMethod(self, "__post_init__", call.Span)))
	}
	return s.done(call.Span)
}

// cooperativeInit calls the __init__ that follows a class without bases in the object's own order, if one does.
func (c *context) cooperativeInit(self typed.Expr, owner *named, call *syntax.Call) typed.Expr {
	values := make([]typed.Expr, len(call.Args))
	for i, arg := range call.Args {
		if values[i] = c.storable(c.expr(arg.Value, nil)); types.IsClass(values[i].Type()) {
			values[i] = c.objectAddress(values[i])
		}
	}
	if isBad(values...) {
		return c.bad(call.Span)
	}
	id := c.keyOf(owner, call.Start)
	return c.dispatchOn(c.box(self, c.any), "next __init__", id, values, types.Void, call.Span, c.mayHold(self.Type()),
		func(c *context, object typed.Expr, values []typed.Expr) steps {
			m := c.methodAfter(object.Type(), owner, "__init__")
			if m == nil {
				return nil
			}
			args := arguments(values...)
			for i := range args {
				args[i].Name = call.Args[i].Name
			}
			return steps{eval(c.apply(c.bindMethod(object, m, call.Span), args, call.Span, nil))}
		})
}

// noteBuiltFields follows a call of a base's __init__ with the fields that it has surely built.
func (c *context) noteBuiltFields(out *steps, e typed.Expr) {
	call, ok := e.(*typed.Call)
	if !ok || call.Func == nil || c.fn.decl == nil || c.fn.decl.name() != "__init__" || !types.IsClass(c.fn.self) || c.fn.Library {
		return
	}
	r, self := recordOf(c.fn.self), trusted(varOf(c.fn.Params[0], call.Span))
	for _, base := range c.mro(r) {
		init := base.methods["__init__"]
		if init == nil || init.syntax.Span != call.Func.Span || len(init.syntax.Params) == 0 {
			continue
		}
		for _, s := range init.syntax.Body {
			for _, target := range resolve.Targets(s) {
				if attr, ok := target.(*syntax.Attr); ok && isName(attr.X, init.syntax.Params[0].Name.ID) && c.fieldTable(r)[attr.Name.ID] != nil {
					if field, ok := c.follow(self, c.fieldTable(r)[attr.Name.ID]).(*typed.Field); ok && c.Lifecycle(field.T).Drops {
						out.add(&typed.Built{Span: call.Span, Field: field})
					}
				}
			}
		}
	}
}
