package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// spec is an annotation: a type, and what it says about storing one.
type spec struct {
	typ types.Type
	typed.Qualifiers
	littleEndian bool
	bitField     bool
	width        int64
	optional     bool     // written as T | None
	owning       bool     // written as Optional[T], though a name of that type is only a pointer
	isImplied    bool     // written as the name of a shared class, which stands for its handle
	isParameter  bool     // written as a type parameter
	words        []string // export, extern, static or inline, in the older spelling
	attrs        *attributes
}

// typ resolves an annotation that may be no more than a type.
func (c *context) typ(x syntax.Expr) types.Type { return c.plain(c.spec(x), x.Range()) }

func (c *context) plain(s spec, span source.Span) types.Type {
	switch {
	case s.bitField:
		c.errorf("type", span, "only a field can be a bit-field")
	case s.BigEndian:
		c.errorf("type", span, "only a field, a variable or an array's elements can have a byte order")
	}
	return s.typ
}

func (c *context) invalid(span source.Span, format string, args ...any) spec {
	c.errorf("type", span, format, args...)
	return spec{typ: types.Invalid}
}

func (c *context) spec(x syntax.Expr) spec {
	s := c.resolveSpec(x)
	if s.typ == nil {
		return c.invalid(x.Range(), "this annotation names no type")
	}
	c.broken = c.broken || s.typ == types.Invalid
	return c.impliedHandle(s, x.Range())
}

// impliedHandle returns shared[T] for the name of a shared class.
func (c *context) impliedHandle(s spec, span source.Span) spec {
	if !s.isParameter && c.isCounted(s.typ) {
		s.typ, s.isImplied = c.sharedType(types.Shared, s.typ, span), true
	}
	return s
}

// class returns the shared class that an annotation names, and otherwise its type.
func (s spec) class() types.Type {
	if s.isImplied && isShared(s.typ) {
		return recordOf(s.typ).Args[0]
	}
	return s.typ
}

// resolveSpec leaves the type nil when x is only a qualifier.
func (c *context) resolveSpec(x syntax.Expr) spec {
	switch x := x.(type) {
	case *syntax.Paren:
		return c.resolveSpec(x.X)
	case *syntax.PointerType:
		target := c.spec(x.X)
		if !target.isParameter {
			c.noteManaged(target.class())
		}
		return c.pointerSpec(target, x.Span)
	case *syntax.ArrayType:
		return c.arraySpec(c.spec(x.Elem), x.Len, x.Span)
	case *syntax.Qualified:
		return c.qualify(c.spec(x.X), x.Word, x.Span)
	case *syntax.Attributed:
		s := c.spec(x.X)
		s.attrs = c.attributes(s.attrs, x.Attrs)
		return s
	case *syntax.StringLit:
		return c.quotedType(x)
	case *syntax.Keyword:
		if x.Word == "None" {
			return spec{typ: types.Void}
		}
	case *syntax.Binary:
		if x.Op == "|" {
			return c.joinedSpec(x)
		}
	}
	if s, ok := c.modified(spec{}, x); ok {
		return s
	}
	var e typed.Expr
	switch x.(type) {
	case *syntax.Call, *syntax.Conditional, *syntax.Comptime:
		e = c.constant(x, nil)
	default:
		e = c.expr(x, nil)
	}
	return c.specOf(e)
}

func (c *context) specOf(e typed.Expr) spec {
	switch ref := e.(type) {
	case *typeRef:
		return ref.spec
	case *genericRef:
		name := ref.decl.syntax.Name.ID
		return c.invalid(ref.Span, "%s is generic, and needs its arguments here: %s[…]", name, name)
	case *builtinRef:
		if slices.Contains(typeConstructors, ref.name) {
			return c.invalid(ref.Span, "%s needs its arguments here: %s[…]", ref.name, ref.name)
		}
	case *variantRef:
		return c.invalid(ref.Span, "%s is a variant, not a type: name its renum", ref.name.ID)
	case *moduleRef:
		if ref.module != nil && ref.module.parameter != nil {
			return c.specOf(c.use(ref.module.parameter, nameAt(ref.module.Name, ref.Span)))
		}
	}
	if t := c.typeIn(e); t != nil {
		return spec{typ: t}
	}
	if isBad(e) {
		return spec{typ: types.Invalid}
	}
	return c.invalid(e.Range(), "'%s' is not a type", c.text(e.Range()))
}

// text returns a short quotation of the source.
func (k *Checker) text(span source.Span) string {
	text, _, cut := strings.Cut(k.Files.Text(span), "\n")
	if runes := []rune(text); len(runes) > 40 || cut {
		return strings.TrimSpace(string(runes[:min(len(runes), 40)])) + "…"
	}
	return text
}

func (c *context) pointerSpec(s spec, span source.Span) spec {
	if s.typ == types.Invalid {
		return s
	}
	if s.bitField || s.BigEndian {
		return c.invalid(span, "a pointer cannot lead to a bit-field or a swapped value")
	}
	p := types.Pointer{Elem: s.class(), Const: s.Const, Volatile: s.Volatile, Atomic: s.Atomic}
	if s.isParameter {
		p.Raw = pick(c.scope.module.Library, types.RawInLibrary, types.AlwaysRaw)
	}
	return spec{typ: p, words: s.words, attrs: s.attrs}
}

func (c *context) arraySpec(elem spec, length syntax.Expr, span source.Span) spec {
	n := int64(types.Flexible)
	if length != nil {
		var ok bool
		if n, ok = c.count(length, "an array's length"); !ok {
			return spec{typ: types.Invalid}
		}
	}
	inner, _ := elem.typ.(types.Array)
	switch {
	case elem.typ == types.Invalid:
		return elem
	case elem.typ == types.Void || elem.bitField || inner.Len == types.Flexible:
		return c.invalid(span, "an array's elements must have a size in whole bytes")
	}
	elem.typ = types.Array{Elem: elem.typ, Len: n, BigEndian: elem.BigEndian}
	elem.BigEndian, elem.isParameter = false, false
	return elem
}

// count evaluates a constant that cannot be negative.
func (c *context) count(x syntax.Expr, what string) (int64, bool) {
	e := c.constant(x, nil)
	n, ok := constInt(e)
	switch {
	case isBad(e):
	case !ok || !types.IsInteger(types.Underlying(e.Type())):
		c.errorf("type", x.Range(), "%s must be an integer, not %s", what, e.Type())
	case n.Sign() < 0:
		c.errorf("type", x.Range(), "%s cannot be negative, and is %s", what, n)
	case !n.IsInt64() || n.Int64() > layout.MaxObjectSize:
		c.errorf("limit", x.Range(), "%s is too large: an object on %s has at most %d bytes", what, c.Target, layout.Limit(c.Target))
	default:
		return n.Int64(), true
	}
	return 0, false
}

func (c *context) qualify(s spec, word string, span source.Span) spec {
	switch word {
	case "const":
		s.Const = true
	case "volatile":
		s.Volatile = true
	case "littlend":
		s.BigEndian, s.littleEndian = false, true
	case "bigend":
		if s.typ == nil || isSwappable(s.typ) || s.typ == types.Invalid {
			s.BigEndian = true
		} else if swapped, ok := swappedArray(s.typ); ok {
			s.typ = swapped
		} else {
			c.errorf("type", span, "only numbers, enums and arrays of them have a byte order, not %s", s.typ)
		}
	}
	return s
}

func isSwappable(t types.Type) bool { return types.IsNumber(types.Underlying(t)) || t == types.Bool }

func swappedArray(t types.Type) (types.Type, bool) {
	array, ok := t.(types.Array)
	if !ok {
		return t, false
	}
	if isSwappable(array.Elem) {
		array.BigEndian = types.Underlying(array.Elem).(types.Basic).Bits() > 8
		return array, true
	}
	array.Elem, ok = swappedArray(array.Elem)
	return array, ok
}

// joinedSpec resolves A | B | …, of which one part is a type and the others modify it from left to right.
func (c *context) joinedSpec(x *syntax.Binary) spec {
	parts := alternatives(x)
	var s spec
	if i := slices.IndexFunc(parts, func(x syntax.Expr) bool { return !c.isModifier(x) && !isKeyword(x, "None") }); i >= 0 {
		s = c.spec(parts[i])
		parts = slices.Delete(parts, i, i+1)
	}
	for _, x := range parts {
		var ok bool
		if isKeyword(x, "None") && s.typ != nil {
			s = c.orNone(s, x.Range())
		} else if s, ok = c.modified(s, x); !ok && s.typ != types.Invalid {
			c.errorf("type", x.Range(), "'|' adds a qualifier to a type, and '%s' is not one", c.text(x.Range())).
				Hint("for one of several types, use a renum or an interface")
			return spec{typ: types.Invalid}
		}
	}
	return s
}

// alternatives flattens a | b | c.
func alternatives(x syntax.Expr) []syntax.Expr {
	if b, ok := x.(*syntax.Binary); ok && b.Op == "|" {
		return append(alternatives(b.X), b.Y)
	}
	return []syntax.Expr{x}
}

// structuralType resolves slice[T] and its kin.
func (c *context) structuralType(name string, x *syntax.Index) spec {
	args := x.Args
	if name == "Callable" {
		return c.functionSpec(x)
	}
	want := cmp.Or(map[string]int{"callable": 2, "array": 2, "rawarray": 2, "tuple": len(args)}[name], 1)
	if len(args) != want && (want != 2 || len(args) != 1 || name == "callable") {
		return c.invalid(x.Span, "%s takes %s", name, plural(want, "type argument"))
	}
	switch name {
	case "slice":
		elem := c.spec(args[0])
		if t := c.plain(elem, x.Span); t == types.Invalid {
			return elem
		} else if t == types.Void || elem.Volatile {
			return c.invalid(x.Span, "a slice's elements cannot be void or volatile")
		}
		return spec{typ: types.Slice{Elem: elem.typ, Const: elem.Const}}
	case "rawptr":
		s := c.pointerSpec(c.spec(args[0]), x.Span)
		if p, ok := s.typ.(types.Pointer); ok {
			p.Raw = types.AlwaysRaw
			s.typ = p
		}
		return s
	case "tuple":
		if isKeyword(args[len(args)-1], "...") {
			c.errorf("type", x.Span, "a tuple has a fixed length").Hint("for any number of items, use list[%s]", c.text(args[0].Range()))
			return spec{typ: types.Invalid}
		}
		return spec{typ: c.tupleType(c.valueTypes(args), x.Span)}
	case "callable":
		return c.callableSpec(x)
	case "shared":
		return spec{typ: c.sharedType(types.Shared, c.typ(args[0]), x.Span)}
	case "weak":
		return spec{typ: c.sharedType(types.Weak, objectType(c.typ(args[0])), x.Span)}
	case "Optional":
		return spec{typ: c.optionalType(c.typ(args[0]), x.Span)}
	case "Iterator", "Iterable":
		return spec{typ: c.iteratorType(c.typ(args[0]), x.Span)}
	case "AsyncIterator":
		return spec{typ: c.generatorType(c.typ(args[0]), true, x.Span)}
	case "Sequence":
		return spec{typ: c.container("list", x.Span, c.typ(args[0]))}
	}
	return c.arraySpec(c.spec(args[0]), append(args[1:len(args):len(args)], nil)[0], x.Span)
}

func (c *context) valueTypes(list []syntax.Expr) []types.Type {
	result := make([]types.Type, len(list))
	for i, x := range list {
		result[i] = c.sized(c.typ(x), x.Range())
	}
	return result
}

// sized refuses a type that has no values.
func (c *context) sized(t types.Type, span source.Span) types.Type {
	if r, ok := t.(*types.Record); t == types.Void || ok && r.Opaque {
		return c.invalid(span, "%s has no size, so only a pointer to it can be stored", t).typ
	}
	return t
}

func (c *context) callableSpec(x *syntax.Index) spec {
	list, ok := x.Args[0].(*syntax.List)
	if !ok {
		return c.invalid(x.Args[0].Range(), "a callable's parameters are a list, as in callable[[int, int], bool]")
	}
	params := list.Items
	signature := &types.Callable{Result: crossing(c.typ(x.Args[1]))}
	if n := len(params); n > 0 && isKeyword(params[n-1], "...") {
		params, signature.Variadic = params[:n-1], true
	}
	for _, t := range c.valueTypes(params) {
		signature.Params = append(signature.Params, crossing(t))
	}
	if signature.Result == types.Invalid || slices.Contains(signature.Params, types.Type(types.Invalid)) {
		return spec{typ: types.Invalid}
	}
	if len(signature.String()) > maxInstanceName {
		c.errorf("limit", x.Span, "this type is too large: its name has more than %d bytes", maxInstanceName)
		return spec{typ: types.Invalid}
	}
	return spec{typ: signature}
}

// crossing returns the type in which a value crosses to C: a class or an array goes as a pointer.
func crossing(t types.Type) types.Type {
	if array, ok := t.(types.Array); ok {
		return pointerTo(array.Elem)
	} else if types.IsClass(t) {
		return pointerTo(t)
	}
	return t
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func isInterface(t types.Type) bool {
	_, ok := t.(*types.Interface)
	return ok
}
