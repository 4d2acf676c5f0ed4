package check

import (
	"cmp"
	"slices"
	"strings"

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
	case r != nil:
		return c.constructRecord(r, args, span)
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
		return c.makeSlice(slice, c.convert(c.expr(args[0].Value, nil), pointerField(slice).Type), c.sliceBound(args[1].Value))
	case !c.arity(call, t.String(), 1, 1):
		return c.abandon(args, span)
	case t == types.Meta:
		return c.typeExpr(spec{typ: c.subjectType(args[0].Value)}, span)
	case t == c.any:
		return c.apply(c.libraryName("_reduce", "any_of", span), args, span, nil)
	}
	var hint types.Type
	if !isNumeric(t) {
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
	if c.libraryKind(r) == "list" && len(args) == 1 && args[0].Name == nil {
		_, isGenerator := unparen(args[0].Value).(*syntax.Comprehension)
		if call, _ := c.iterationCall(args[0].Value); call != nil || isGenerator {
			if e := c.value(args[0].Value, r); e.Type() != r {
				args = arguments(e)
			} else {
				return e
			}
		}
	}
	if m := c.method(r, "__new__"); m != nil && r.Kind == types.Class {
		return c.constructIn(m, r, args, span)
	}
	return c.constructObject(r, args, span)
}

func (c *context) constructObject(r *types.Record, args []syntax.Arg, span source.Span) typed.Expr {
	init := c.method(r, "__init__")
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
	return slices.Contains([]string{"list", "dict", "set", "String"}, c.libraryKind(r))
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
	storage := c.convert(c.apply(&funcRef{Node: at(marker("function"), span), decl: m, self: r}, own, span, nil), types.VoidPointer)
	object := c.constructObject(r, args, span)
	if isBad(storage, object) {
		return c.bad(span)
	}
	p := c.keep(&s, retype(storage, pointerTo(r)))
	s.add(&typed.Assign{Span: span, Target: deref(p), Value: object, Mode: typed.Fill})
	return s.then(trusted(p))
}

// fromFields checks the constructor that takes a record's fields. They are evaluated in the order written.
func (c *context) fromFields(r *types.Record, args []syntax.Arg, span source.Span) typed.Expr {
	paths := c.flatFields(r)
	var items []typed.Item
	given := map[*types.Field]bool{}
	next, failed := 0, false
	for _, arg := range args {
		var path []*types.Field
		var e typed.Expr
		if arg.Name != nil {
			if path = c.fieldTable(r)[arg.Name.ID]; path == nil {
				c.noMember(r, arg.Name)
				return c.abandon(args, span)
			}
			c.observeField(arg.Name, r, path[len(path)-1])
		} else if next < len(paths) {
			path = paths[next]
		} else {
			if n := c.named[r]; n == nil || !n.faulty {
				c.errorf("call", arg.Value.Range(), "too many arguments: %s has only %s", r, plural(len(paths), "field"))
			}
			return c.abandon(args, span)
		}
		e = c.expr(arg.Value, path[len(path)-1].Type)
		if i := slices.IndexFunc(path, func(f *types.Field) bool { return f.Embedded && !f.Base && f.Type == e.Type() }); i >= 0 {
			path = path[:i+1]
		}
		f := path[len(path)-1]
		for arg.Name == nil && next < len(paths) && (slices.Contains(paths[next], f) || sharesUnion(paths[next], path)) {
			next++
		}
		if given[f] || r.Kind == types.Union && len(items) > 0 && !given[path[0]] {
			return c.fail("call", arg.Value.Range(), "the storage of the field %s of %s is given twice", f.Name, r)
		}
		for _, outer := range path {
			given[outer] = outer == f || outer.Embedded
		}
		e = c.owned(c.convertField(e, f))
		items, failed = append(items, typed.Item{Field: c.flattened(r, path), Value: e}), failed || isBad(e)
	}
	if failed {
		return c.bad(span)
	}
	return c.settled(&typed.Composite{Node: at(r, span), Items: append(items, c.defaultItems(r, r, nil, given, span)...)})
}

// sharesUnion reports whether two fields are alternatives in an embedded union.
func sharesUnion(a, b []*types.Field) bool {
	for i := range min(len(a), len(b)) - 1 {
		if a[i] == b[i] && a[i+1] != b[i+1] && recordOf(a[i].Type, types.Union) != nil {
			return true
		}
	}
	return false
}

// settled makes a constant instance of a module static, so that an interface value may refer to it anywhere.
func (c *context) settled(e *typed.Composite) typed.Expr {
	if slices.ContainsFunc(e.Items, func(item typed.Item) bool { return isBad(item.Value) }) {
		return c.bad(e.Span)
	} else if recordOf(e.T, types.Instance, types.Closure) != nil && typed.IsConstant(e) && !c.Lifecycle(e.T).Drops {
		return &typed.Static{Node: e.Node, X: e}
	}
	return e
}

// flattened returns the field that a path leads to, at its offset in the outermost record.
func (c *context) flattened(r *types.Record, path []*types.Field) *types.Field {
	if len(path) == 1 {
		return path[0]
	}
	c.place(r)
	f := *path[len(path)-1]
	for _, outer := range path[:len(path)-1] {
		f.Offset += outer.Offset
	}
	return &f
}

// defaultItems returns what the fields that were not given start as, where that is not all zero bytes.
func (c *context) defaultItems(whole, r *types.Record, outer []*types.Field, given map[*types.Field]bool, span source.Span) []typed.Item {
	var items []typed.Item
	fields := c.fields(r)
	if r.Kind == types.Union && slices.ContainsFunc(fields, func(f *types.Field) bool { return given[f] }) {
		return nil
	}
	for _, f := range fields {
		path := append(slices.Clip(outer), f)
		switch value := c.defaultOf(r, f); {
		case given[f] && f.Embedded && slices.ContainsFunc(recordOf(f.Type).Fields, func(inner *types.Field) bool { return given[inner] }):
			items = append(items, c.defaultItems(whole, recordOf(f.Type), path, given, span)...)
		case given[f]:
		case value != nil:
			items = append(items, typed.Item{Field: c.flattened(whole, path), Value: c.guarded(f.Declared(), span, func() typed.Expr { return value(c, span) })})
		case r.Kind == types.Instance:
			items = append(items, typed.Item{Field: f, Value: c.fail("call", span, "an instance of %s needs an argument for %s", r, f.Name)})
		case r.Kind != types.Union && c.Lifecycle(f.Type).Prepared:
			items = append(items, typed.Item{Field: c.flattened(whole, path), Value: c.guarded(f.Declared(), span, func() typed.Expr { return c.zeroValue(f.Type, span) })})
		}
		if r.Kind == types.Union && items != nil {
			break
		}
	}
	return items
}

// defaultOf returns how to check the default of a field of r, or nil if it has none.
func (k *Checker) defaultOf(r *types.Record, f *types.Field) func(*context, source.Span) typed.Expr {
	for _, class := range append([]*types.Record{r}, r.MRO...) {
		if n := k.named[class]; n != nil && n.defaults[f.Declared()] != nil {
			return n.defaults[f.Declared()]
		}
	}
	return nil
}

// zeroValue returns what a variable without a value starts as: zero, with field defaults.
func (c *context) zeroValue(t types.Type, span source.Span) typed.Expr {
	switch t := t.(type) {
	case *types.Record:
		if t.Kind == types.Instance {
			return &typed.Composite{Node: at(t, span)}
		}
		return c.settled(&typed.Composite{Node: at(t, span), Items: c.defaultItems(t, t, nil, nil, span)})
	case types.Array:
		return c.arrayOf(nil, t, span)
	}
	switch {
	case t == types.Invalid || isHole(t):
		return c.bad(span)
	case types.IsAggregate(t):
		return &typed.Composite{Node: at(t, span)}
	case types.IsFloat(t):
		return floatConst(0, t, span)
	}
	return null(t, span)
}

// constructGeneric infers the arguments of a generic type from its constructor's, or from the context.
func (c *context) constructGeneric(d *typeDecl, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	if n := c.named[objectType(want)]; n != nil && n.decl == d {
		return c.construct(n.typ, args, span)
	} else if params := constructorParams(d.syntax); d.scope.module.Library && len(params) > 0 && params[0].Name.ID == "source" {
		return c.containerFrom(d, args, span)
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
			if name, ok := field.Target.(*syntax.Name); ok {
				params = append(params, &syntax.Param{Span: field.Span, Name: name, Type: field.Type, Default: cmp.Or(field.Value, syntax.Expr(&syntax.BadExpr{}))})
			}
		}
	}
	return params
}

// variantValue returns a variant that is named and not called: its tag where an integer is wanted, and otherwise itself.
func (c *context) variantValue(ref *variantRef, want types.Type) typed.Expr {
	if ref.record != nil && types.IsInteger(want) {
		return flexible(types.Int32, c.variant(ref.record, ref.name.ID).Tag, ref.Span)
	} else if ref.record != nil && len(c.variant(ref.record, ref.name.ID).Payload.Fields) > 0 {
		return c.fail("type", ref.Span, "the variant %s has fields: call it with their values", ref.name.ID)
	}
	return c.constructVariant(ref, nil, ref.Span, want)
}

func (c *context) constructVariant(ref *variantRef, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	r := ref.record
	if n := c.named[objectType(want)]; r == nil && n != nil && n.decl == ref.decl {
		r = n.record()
	} else if r == nil {
		var params []*syntax.Param
		for _, member := range ref.decl.syntax.Body {
			if variant, ok := member.(*syntax.TypeDecl); ok && variant.Name.ID == ref.name.ID {
				params = constructorParams(variant)
			}
		}
		var t types.Type
		if t, args = c.inferFrom(ref.decl, params, args, span); t == types.Invalid {
			return c.bad(span)
		}
		r = recordOf(t)
	}
	v := c.variant(r, ref.name.ID)
	if v == nil {
		return c.noMember(r, ref.name)
	}
	c.place(r)
	payload, ok := c.fromFields(v.Payload, args, span).(*typed.Composite)
	if !ok {
		return c.bad(span)
	}
	tag := typed.Item{Field: r.Fields[0], Value: intConst(r.Fields[0].Type, v.Tag, span)}
	return &typed.Composite{Node: at(r, span), Items: append([]typed.Item{tag}, payload.Items...)}
}
