package check

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func reflectionBuiltins() map[string]builtinFunc {
	text := func(name string, of func(types.Type) string) builtinFunc {
		return ofOneType(name, func(_ *context, t types.Type, span source.Span) typed.Expr { return textConst(of(t), span) })
	}
	return map[string]builtinFunc{
		"sizeof": fixedArity("sizeof", 1, (*context).sizeOfSubject), "alignof": ofOneType("alignof", (*context).alignConst),
		"typename": text("typename", types.Type.String), "kind": text("kind", kindOf),
		"element": ofOneType("element", (*context).elementOf), "fields": ofOneType("fields", (*context).fieldList),
		"methods": ofOneType("methods", (*context).methodList), "variants": ofOneType("variants", (*context).variantList),
		"is_virtual": ofOneType("is_virtual", func(c *context, t types.Type, span source.Span) typed.Expr {
			return boolConst(c.link(t) != nil && recordOf(t) != nil && recordOf(t).Virtual, span)
		}),
		"typeof": fixedArity("typeof", 1, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			return c.typeExpr(spec{typ: c.typeOf(c.unevaluated(args[0]))}, span)
		}),
		"offsetof": fixedArity("offsetof", 2, (*context).offsetOf), "hasattr": fixedArity("hasattr", 2, (*context).hasAttribute),
		"getattr": fixedArity("getattr", 2, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			return c.expr(c.attributeSyntax(args, span), nil)
		}),
		"setattr": fixedArity("setattr", 3, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			var s steps
			c.assign(&s, c.attributeSyntax(args, span), args[2], nil)
			return s.done(span)
		}),
		"make_struct": fixedArity("make_struct", 2, (*context).makeStruct),
		"typeid":      fixedArity("typeid", 1, (*context).typeID), "typeinfo": fixedArity("typeinfo", 1, (*context).typeInfo),
	}
}

// ofOneType returns a built-in that takes a type, or a value that it does not evaluate.
func ofOneType(name string, check func(*context, types.Type, source.Span) typed.Expr) builtinFunc {
	return fixedArity(name, 1, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
		if t := c.subjectType(args[0]); t != types.Invalid {
			return check(c, t, span)
		}
		return c.bad(span)
	})
}

func (c *context) sizeOfSubject(args []syntax.Expr, span source.Span) typed.Expr {
	t := c.subjectType(args[0])
	if array, isArray := t.(types.Array); isArray && array.Len == types.Flexible {
		if _, isExtern := c.peek(args[0]).(*typed.GlobalVar); isExtern {
			return c.fail("type", span, "'%s' is declared without a length, so its size is not known here", c.text(args[0].Range()))
		}
	}
	if t == types.Invalid {
		return c.bad(span)
	}
	return c.sizeConst(t, span)
}

// unevaluated checks an expression that never runs.
func (c *context) unevaluated(x syntax.Expr) typed.Expr {
	saved, use := c.flow, c.runtimeUse
	defer func() { c.flow, c.runtimeUse = saved, use }()
	return c.expr(x, nil)
}

func (c *context) typeOf(e typed.Expr) types.Type {
	if e.Type() == types.Void {
		return types.Void
	}
	return c.storable(e).Type()
}

// subjectType returns the type that x is, or else has.
func (c *context) subjectType(x syntax.Expr) types.Type {
	e := c.unevaluated(x)
	if ref, ok := e.(*moduleRef); ok && ref.module != nil && ref.module.parameter != nil {
		return c.specOf(e).typ
	} else if _, isGeneric := e.(*genericRef); isGeneric || c.typeIn(e) != nil {
		return c.specOf(e).typ
	} else if e.Type() == types.Meta {
		return c.specOf(c.constant(x, nil)).typ
	}
	return c.typeOf(e)
}

func kindOf(t types.Type) string {
	switch t := t.(type) {
	case *types.Record:
		if t.Cell {
			return "cell"
		}
		return pick(isOptionalType(t), "optional", t.Kind.String())
	case types.Pointer:
		return "pointer"
	case types.Array:
		return "array"
	case types.Slice:
		return "slice"
	case *types.Callable:
		return "callable"
	case *types.Enum:
		return "enum"
	case *types.Interface:
		return "interface"
	}
	switch {
	case types.IsFloat(t):
		return "float"
	case types.IsInteger(t) && t != types.Char:
		return "int"
	}
	return strings.ToLower(t.String())
}

func (c *context) elementOf(t types.Type, span source.Span) typed.Expr {
	if _, isSlice := t.(types.Slice); isSlice || heldArray(t) || isDataPointer(t) {
		return &typeRef{at(types.Meta, span), spec{typ: elementType(t), isParameter: true}}
	} else if item := c.itemType(t, span); item != nil {
		return &typeRef{at(types.Meta, span), spec{typ: item, isParameter: true}}
	}
	return c.fail("type", span, "a value of type %s has no elements, and cannot be iterated", t)
}

// described returns a constant of one of the structs in _reflect.
func (c *context) described(name string, span source.Span, values ...typed.Expr) typed.Expr {
	return c.construct(c.libraryType("_reflect", name, span), arguments(values...), span)
}

func (c *context) descriptions(name string, values []typed.Expr, span source.Span) typed.Expr {
	return c.constantSlice(c.libraryType("_reflect", name, span), values, span)
}

// placedFields returns a record's named fields, with their offsets from its start.
func (c *context) placedFields(t types.Type, span source.Span) ([]*types.Field, bool) {
	r := recordOf(t)
	if r == nil || r.Kind == types.Renum || r.Kind == types.Closure || types.IsHandle(r) {
		return nil, true
	} else if _, ok := c.sizeOf(r, span); !ok {
		return nil, false
	}
	var list []*types.Field
	for _, path := range c.flatFields(r) {
		list = append(list, c.flattened(r, path))
	}
	return list, true
}

func (c *context) fieldList(t types.Type, span source.Span) typed.Expr {
	if isShared(t) { // as getattr looks through a handle
		t = objectType(t)
	}
	fields, ok := c.placedFields(t, span)
	if !ok {
		return c.bad(span)
	}
	return c.describedFields(fields, span)
}

// captureList describes what a closure has captured, which fields() does not show.
func (c *context) captureList(t types.Type, span source.Span) typed.Expr {
	r := recordOf(t, types.Closure)
	if r == nil {
		return c.fail("type", span, "__captures__ takes a closure, and not %s", t)
	}
	if _, ok := c.sizeOf(r, span); !ok {
		return c.bad(span)
	}
	return c.describedFields(r.Fields, span)
}

func (c *context) describedFields(fields []*types.Field, span source.Span) typed.Expr {
	values := make([]typed.Expr, len(fields))
	for i, f := range fields {
		c.observeListed(span, f.Span)
		array, _ := f.Type.(types.Array)
		values[i] = c.described("Field", span, textConst(f.Name, span), c.meta(f.Type, span), wrapped(big.NewInt(f.Offset), types.Int32, span),
			number(int64(f.Bit), span), number(int64(f.Width), span), boolConst(f.BigEndian || array.BigEndian, span))
	}
	return c.descriptions("Field", values, span)
}

// publicMethods lists the methods of a type, or the functions of a module, that reflection shows.
func (c *context) publicMethods(t types.Type) []*funcDecl {
	return slices.DeleteFunc(c.allMethods(t), func(m *funcDecl) bool {
		return strings.HasPrefix(m.name(), "__") && !isInterface(t) || m.inModule() && (m.name() == "new" || m.has("static")) || m.has("comptime")
	})
}

func (c *context) methodList(t types.Type, span source.Span) typed.Expr {
	var values []typed.Expr
	for _, m := range c.publicMethods(t) {
		c.observeListed(span, m.syntax.Name.Span)
		signature, result := types.Type(types.Void), types.Type(types.Void)
		if f := c.signatureOf(m, t, span); f != nil {
			callable := &types.Callable{Result: crossingClass(f.result)}
			if m.takesSelf() {
				callable.Params = []types.Type{pick[types.Type](isInterface(t), types.VoidPointer, pointerTo(t))}
			}
			for _, p := range f.params {
				callable.Params = append(callable.Params, crossing(p.typ))
			}
			signature, result = callable, f.result
		}
		values = append(values, c.described("Method", span, textConst(m.name(), span), number(int64(len(m.params())), span), c.meta(signature, span), c.meta(result, span)))
	}
	return c.descriptions("Method", values, span)
}

// signatureOf returns a method as it is for the type t, or nil if it is generic.
func (c *context) signatureOf(m *funcDecl, t types.Type, span source.Span) *function {
	if m.isGeneric() {
		return nil
	} else if m.owner == nil {
		return c.instantiate(m, nil, nil, nil, span)
	}
	return c.instantiate(m, c.methodSelf(m, t), nil, nil, span)
}

func (c *context) variantList(t types.Type, span source.Span) typed.Expr {
	var values []typed.Expr
	add := func(name string, value *big.Int, t types.Type) {
		values = append(values, c.described("Variant", span, textConst(name, span), wrapped(value, types.Int64, span), c.meta(t, span)))
	}
	if enum, ok := t.(*types.Enum); ok {
		for _, m := range enum.Members {
			c.observeListed(span, m.Span)
			add(m.Name, m.Value, enum)
		}
	} else if r := recordOf(t, types.Renum); r != nil && c.place(r) {
		for _, v := range r.Variants {
			c.observeListed(span, v.Span)
			add(v.Name, big.NewInt(v.Tag), v.Payload)
		}
	}
	return c.descriptions("Variant", values, span)
}

func (c *context) offsetOf(args []syntax.Expr, span source.Span) typed.Expr {
	t := c.subjectType(args[0])
	if _, ok := c.sizeOf(t, span); !ok {
		return c.bad(span)
	}
	var locate func(x syntax.Expr) *types.Field
	locate = func(x syntax.Expr) *types.Field {
		outer := &types.Field{Type: t}
		name, _ := x.(*syntax.Name)
		if attr, ok := x.(*syntax.Attr); ok && name == nil && c.fieldTable(cmp.Or(recordOf(t), &types.Record{}))[c.text(leftmost(attr).Range())] != nil {
			outer, name = locate(attr.X), attr.Name
		} else if name == nil {
			text, _ := c.constantText(x, "a field's name")
			name = nameAt(text, x.Range())
		}
		if outer == nil {
			return nil
		}
		r := recordOf(outer.Type)
		if r == nil || c.fieldTable(r)[name.ID] == nil {
			c.noMember(outer.Type, name)
			return nil
		}
		path := c.fieldTable(r)[name.ID]
		c.observeField(name, r, path[len(path)-1])
		return c.flattened(r, append([]*types.Field{outer}, path...))
	}
	f := locate(args[1])
	if f == nil {
		return c.bad(span)
	} else if f.BitField {
		return c.fail("address", args[1].Range(), "%s is a bit-field, which has no offset in bytes", f.Name)
	}
	return flexible(c.word(false), f.Offset, span)
}

func leftmost(x syntax.Expr) syntax.Expr {
	if attr, ok := x.(*syntax.Attr); ok {
		return leftmost(attr.X)
	}
	return x
}

func (c *context) hasAttribute(args []syntax.Expr, span source.Span) typed.Expr {
	name, ok := c.constantText(args[1], "the name")
	e := c.unevaluated(args[0])
	if ref, isModule := e.(*moduleRef); isModule && ok {
		found := c.quietly(func() { c.moduleMember(ref, nameAt(name, source.Span{})) })
		c.observeAnswer(nameAt(name, args[1].Range()), ref, found)
		return boolConst(found, span)
	}
	t := c.subjectType(args[0])
	if !ok || t == types.Invalid {
		return c.bad(span)
	} else if c.typeIn(e) == nil {
		t = objectType(t)
	}
	if calledDunders[name] && !isDynamic(t) {
		c.noteUndispatched(t, span, name)
	}
	enum, _ := t.(*types.Enum)
	r := recordOf(t)
	found := c.findMethod(t, name) != nil || c.defaultMethod(t, name) != nil ||
		r != nil && (c.fieldTable(r)[name] != nil || c.variant(r, name) != nil || c.named[r] != nil && c.classVariable(r, name) != nil) ||
		enum != nil && slices.ContainsFunc(enum.Members, func(m types.EnumMember) bool { return m.Name == name })
	c.observeAnswer(nameAt(name, args[1].Range()), t, found)
	return boolConst(found, span)
}

// attributeSyntax returns x.name for the first two arguments of getattr or setattr.
func (c *context) attributeSyntax(args []syntax.Expr, span source.Span) syntax.Expr {
	name, ok := c.constantText(args[1], "the name")
	if !ok {
		return ready(c.bad(span))
	}
	return &syntax.Attr{ExprNode: syntax.ExprNode{Span: span}, X: args[0], Name: nameAt(name, args[1].Range())}
}

// makeStruct returns the one struct of a name and some fields.
func (c *context) makeStruct(args []syntax.Expr, span source.Span) typed.Expr {
	name, ok := c.constantText(args[0], "the name")
	n := &named{stage: complete, scope: c.scope.module.scope.child()}
	r := &types.Record{Named: types.Named{Name: name, Module: c.scope.module.Name, Span: span}}
	id := c.keyOf(types.Struct, name)
	var setup steps
	for _, item := range c.constantItems(&setup, args[1]) {
		parts, isTuple := c.elementsOf(item)
		if !isTuple || len(parts) < 2 || len(parts) > 4 || c.typeIn(parts[1]) == nil || parts[0].Type() != types.Str {
			if !isBad(item) {
				c.errorf("type", args[1].Range(), "a field of make_struct is (name, type), and perhaps a default and an alignment")
			}
			return c.bad(span)
		}
		text, _ := constText(parts[0])
		f := c.newField(n, nameAt(text, span), spec{typ: c.typeIn(parts[1])}, span)
		if len(parts) > 2 && parts[2].Type() != types.None {
			value := c.convert(parts[2], f.Type)
			n.setDefault(f, func(_ *context, span source.Span) typed.Expr { return constantPart(value, span) })
			ok = ok && !isBad(value)
		}
		if k, isInt := constInt(parts[len(parts)-1]); len(parts) == 4 && isInt && k.Sign() != 0 {
			f.Aligned = c.alignment(k.Int64(), args[1].Range())
		}
		if slices.ContainsFunc(r.Fields, func(g *types.Field) bool { return g.Name == text }) {
			return c.fail("declaration", args[1].Range(), "%s has two fields named %s", name, text)
		}
		id, r.Fields = c.extend(id, c.constantKey(item)), append(r.Fields, f)
	}
	if !ok || c.broken && len(r.Fields) == 0 {
		return c.bad(span)
	} else if c.structural[id] == nil {
		made := c.newRecord(r.Named, types.Struct)
		made.Fields, n.typ = r.Fields, made
		c.named[made], c.structural[id] = n, n
	}
	return typeAt(c.structural[id].typ, span)
}
