package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// arrayCall rewrites [N]T(…), whose call the parser gave to T; or returns nil.
func (c *context) arrayCall(x syntax.Expr) *syntax.Call {
	array, ok := x.(*syntax.ArrayType)
	if !ok {
		return nil
	}
	call, _ := array.Elem.(*syntax.Call)
	if call == nil {
		call = c.arrayCall(array.Elem)
	} else if _, isType := c.peek(call.Fun).(*typeRef); !isType {
		return nil
	}
	if call == nil {
		return nil
	}
	return &syntax.Call{ExprNode: array.ExprNode, Fun: &syntax.ArrayType{ExprNode: array.ExprNode, Len: array.Len, Elem: call.Fun}, Args: call.Args}
}

// construct checks T(args).
func (c *context) construct(t types.Type, args []syntax.Arg, span source.Span) typed.Expr {
	r := recordOf(t)
	call := &syntax.Call{ExprNode: syntax.ExprNode{Span: span}, Args: args}
	slice, isSlice := t.(types.Slice)
	switch {
	case t == types.Invalid || c.sized(t, span) == types.Invalid:
		return c.abandon(args, span)
	case c.isText(t) && len(args) == 1 && args[0].Name == nil:
		e := c.value(args[0].Value, nil)
		if t == types.Str || c.method(objectType(e.Type()), "alloc") == nil {
			return c.textOf(e, t, span)
		}
		return c.constructObject(r, arguments(e), span)
	case c.hasEnumTrait(t, python.Member) && len(args) == 1:
		return c.lookUpMember(t, "__of__", args, span)
	case isShared(t):
		return c.constructShared(r, args, span)
	case (types.IsHandle(t) || isOptionalType(t)) && len(args) == 1:
		return c.convert(c.expr(args[0].Value, t), t)
	case (types.IsHandle(t) || isOptionalType(t)) && c.arity(call, t.String(), 0, 1):
		return c.zeroValue(t, span)
	case isVector(t) && len(args) > 0:
		return c.constructVector(r, call)
	case r != nil:
		return c.keptShared(c.constructRecord(r, args, span))
	case isInterface(t) && len(args) == 0:
		return c.fail("type", span, "%s is an interface, which cannot be made: make a class that satisfies it", t)
	case len(args) == 0:
		return c.zeroValue(t, span)
	case heldArray(t) && (len(args) > 1 || c.converts(c.peek(args[0].Value), elementType(t))) && c.arity(call, t.String(), 1, len(args)):
		list := &syntax.List{ExprNode: call.ExprNode}
		for _, arg := range args {
			list.Items = append(list.Items, arg.Value)
		}
		return c.listLiteral(list, t)
	case types.IsInteger(t) && len(args) == 2:
		return c.parsed(t, args, span)
	case isSlice && len(args) == 2 && c.arity(call, t.String(), 2, 2):
		c.noteUnsafe(lint.Slicing, span)
		return c.makeSlice(slice, c.convert(c.expr(args[0].Value, nil), pointerField(slice).Type), c.sliceBound(args[1].Value))
	case !c.arity(call, t.String(), 1, 1):
		return c.abandon(args, span)
	case t == types.Meta:
		return c.typeExpr(spec{typ: c.subjectType(args[0].Value)}, span)
	case t == c.any:
		return c.apply(c.libraryName("_reduce", "any_of", span), args, span, nil)
	}
	var hint types.Type
	if !isNumeric(t) || isCharacter(t) {
		hint = t
	}
	return c.cast(c.expr(args[0].Value, hint), t, span)
}

func (c *context) constructRecord(r *types.Record, args []syntax.Arg, span source.Span) typed.Expr {
	if missing := c.abstractMethods(r); missing != nil {
		c.errorf("type", span, "cannot make a %s: it is abstract, as it does not define %s", r, strings.Join(missing, ", "))
		return c.abandon(args, span)
	}
	if r.Kind == types.Renum {
		c.errorf("type", span, "a %s is made through one of its variants, as in %s.Name(…)", r, r)
		return c.abandon(args, span)
	}
	if len(args) == 1 && args[0].Name == nil {
		if items := c.generatedItems(r, args[0].Value); items != nil {
			if items.Type() == r {
				return items
			}
			args = arguments(items)
		}
	}
	if m := c.method(r, "__new__"); m != nil && r.Kind == types.Class {
		return c.constructIn(m, r, args, span)
	}
	return c.constructObject(r, args, span)
}

// generatedItems checks a generator, or range and its kin, as a list of what a container holds; or returns nil.
func (c *context) generatedItems(container *types.Record, x syntax.Expr) typed.Expr {
	generator, _ := syntax.Unparen(x).(*syntax.Comprehension)
	isList := container.Role == types.List
	if !isList && container.Role != types.Set && container.Role != types.Dict {
		return nil
	}
	// A loop in the caller needs no Iterator, and no generator can be thought to change the unfinished list.
	if isList && container.Args[0] != types.Uint8 && c.isIteratorAtHand(x) {
		return c.comprehension(collecting("list", x), container)
	}
	call, _ := c.iterationCall(x)
	generatesItems := generator != nil && (isList || generator.Kind != "dict")
	if call == nil && !generatesItems || !isList && c.drawsOnIterator(x) {
		return nil
	}
	item := container.Args[0]
	if container.Role == types.Dict {
		item = c.tupleType(container.Args, x.Range())
	}
	return c.value(x, c.container("list", x.Range(), item))
}

// isIteratorAtHand reports whether x is an Iterator that has been checked already, or is in a variable.
func (c *context) isIteratorAtHand(x syntax.Expr) bool {
	switch x.(type) {
	case *checked, *syntax.Name:
		return isIterator(c.peek(x).Type())
	}
	return false
}

func (c *context) constructObject(r *types.Record, args []syntax.Arg, span source.Span) typed.Expr {
	init := c.method(r, "__init__")
	if init == nil && r.Kind == types.Class && c.method(r, "__post_init__") != nil {
		return c.building(c.fromFields(r, args, span), func(s *steps, object typed.Expr) {
			s.add(eval(c.callMethod(object, "__post_init__", span)))
		})
	}
	if init == nil || r.Kind != types.Class || len(args) == 0 && r.Library && c.Lifecycle(r).Drops && !r.Virtual && c.isEmptyWhenZeroed(r) {
		return c.fromFields(r, args, span)
	}
	local := c.hidden(pointerTo(r), span)
	call := c.apply(c.bindMethod(trusted(varOf(local, span)), init, span), args, span, nil)
	if isBad(call) {
		return call
	}
	return &typed.Build{Node: at(r, span), Base: c.zeroValue(r, span), Local: local, Body: steps{&typed.Keep{Span: span, X: call}}, Partial: true}
}

func (c *context) isEmptyWhenZeroed(r *types.Record) bool {
	return slices.Contains([]types.Role{types.List, types.Dict, types.Set, types.Text}, r.Role)
}

// constructIn makes an object in the storage that __new__ gives.
func (c *context) constructIn(m *funcDecl, r *types.Record, args []syntax.Arg, span source.Span) typed.Expr {
	var s steps
	var own []syntax.Arg
	if len(m.params()) > 0 {
		own = slices.Clone(args)
		for i, arg := range args {
			own[i].Value = ready(c.snapshot(&s, c.value(arg.Value, nil)))
		}
		args = own
	}
	storage := c.apply(&funcRef{Node: at(marker("function"), span), decl: m, self: r}, own, span, nil)
	if isVolatileType(storage.Type()) {
		return s.then(c.constructVolatile(r, storage, args, span))
	}
	storage = c.convert(storage, types.VoidPointer)
	object := c.constructObject(r, args, span)
	if isBad(storage, object) {
		return c.bad(span)
	}
	p := c.keep(&s, retype(storage, pointerTo(r)))
	s.add(&typed.Assign{Span: span, Target: deref(p), Value: object, Mode: typed.Fill})
	return s.then(trusted(p))
}

// constructGeneric infers the arguments of a generic type from its constructor's, or from the context.
func (c *context) constructGeneric(d *typeDecl, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	if n := c.named[objectType(want)]; n != nil && n.decl == d {
		return c.construct(n.typ, args, span)
	} else if params := constructorParams(d.syntax); d.scope.module.Library && len(params) > 0 && params[0].Name.ID == "source" {
		return c.containerFrom(d, args, span)
	} else if d.hasRole(types.DefaultDict) {
		return c.untypedDefaultDict(d, args, span)
	}
	t, args := c.inferFrom(d, constructorParams(d.syntax), args, span)
	return c.construct(t, args, span)
}

// inferFrom returns the instance of a generic type that suits some arguments, and those, checked.
func (c *context) inferFrom(d *typeDecl, params []*syntax.Param, args []syntax.Arg, span source.Span) (types.Type, []syntax.Arg) {
	in := c.newInference(d.syntax.TypeParams, d.scope, nil)
	bound, ok := c.match(d.syntax.Name.ID, params, args, span)
	if !ok {
		return types.Invalid, args
	}
	faulty := in.fromArguments(params, bound)
	args = slices.Clone(args)
	for i := range args {
		args[i].Value = ready(bound[i].value)
	}
	typeArgs, ok := in.finish(d.syntax.Name.ID, span, faulty)
	if !ok {
		return types.Invalid, args
	}
	return c.instantiateType(d, typeArgs, span), args
}

// constructorParams returns the parameters of a type's own __init__, or else its own fields as parameters.
func constructorParams(s *syntax.TypeDecl) []*syntax.Param {
	var params []*syntax.Param
	for _, member := range s.Body {
		if f, ok := member.(*syntax.FuncDecl); ok && f.Name.ID == "__init__" && len(f.Params) > 0 {
			return f.Params[1:]
		} else if field, ok := member.(*syntax.AnnAssign); ok {
			if name, ok := field.Target.(*syntax.Name); ok && isConstructorField(field) {
				params = append(params, &syntax.Param{Span: field.Span, Name: name, Type: field.Type, Default: cmp.Or(field.Value, syntax.Expr(&syntax.BadExpr{}))})
				params[len(params)-1].KeywordOnly = slices.Contains(field.Rules.Omitted, "place")
			}
		}
	}
	return keywordsLast(params)
}
