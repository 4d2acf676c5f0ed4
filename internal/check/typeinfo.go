package check

import (
	"hash/fnv"
	"io"
	"math/big"
	"slices"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// typeOrValue checks the argument of typeid or typeinfo. It returns a type, or else a value whose type is dynamic.
func (c *context) typeOrValue(x syntax.Expr) (types.Type, typed.Expr) {
	e := c.unevaluated(x)
	if c.link(objectType(e.Type())); c.typeIn(e) == nil && isDynamic(e.Type()) {
		return nil, c.expr(x, nil)
	} else if c.typeIn(e) != nil {
		return c.typeIn(e), nil
	}
	return classOrValue(c.subjectType(x)), nil
}

func (c *context) typeID(args []syntax.Expr, span source.Span) typed.Expr {
	t, e := c.typeOrValue(args[0])
	if t == types.Invalid {
		return c.bad(span)
	} else if t != nil {
		return &typed.TypeID{Node: at(types.Int32, span), Of: c.canonical(t)}
	}
	var s steps
	e = c.once(&s, e)
	return s.then(retype(choose(c.isPresent(e), c.numberOf(e), intConst(types.Uint32, 0, span)), types.Int32))
}

func (c *context) typeInfo(args []syntax.Expr, span source.Span) typed.Expr {
	t, e := c.typeOrValue(args[0])
	if t == types.Invalid {
		return c.bad(span)
	} else if t != nil {
		return constantPart(c.description(t, span), span)
	}
	p := c.describedBy(e, "description", func(c *context, t types.Type) typed.Expr { return addr(c.description(t, span)) })
	if isBad(p) {
		return p
	}
	return trusted(p)
}

// description returns the TypeInfo of a type.
func (c *context) description(t types.Type, span source.Span) typed.Expr {
	id := c.keyOf("description", t)
	if c.memo.constants[id] != nil {
		return c.memo.constants[id]
	}
	var size, align int64
	if r := recordOf(t); t != types.Void && (r == nil || !r.Opaque) {
		var ok bool
		if size, ok = c.sizeOf(t, span); !ok {
			return c.bad(span)
		}
		align = layout.Align(c.Target, t)
	}
	var fields, methods, bases, interfaces []typed.Expr
	placed, _ := c.placedFields(t, span)
	for _, f := range placed {
		fields = append(fields, c.described("FieldInfo", span, textConst(f.Name, span), number(f.Offset, span), textConst(f.Type.String(), span)))
	}
	for _, m := range c.publicMethods(t) {
		methods = append(methods, c.described("MethodInfo", span, textConst(m.name(), span), number(int64(len(m.params())), span)))
	}
	if r := recordOf(t); r != nil {
		for _, base := range r.Bases {
			bases = append(bases, textConst(base.Name, span))
		}
	}
	for _, name := range c.listedInterfaces(t) {
		interfaces = append(interfaces, textConst(name, span))
	}
	info := c.described("TypeInfo", span, textConst(t.String(), span), &typed.TypeID{Node: at(types.Int32, span), Of: c.canonical(t)},
		wrapped(new(big.Int).SetUint64(TypeHash(t)), types.Uint64, span), wrapped(big.NewInt(size), types.Int32, span), number(align, span), textConst(kindOf(t), span),
		c.descriptions("FieldInfo", fields, span), c.descriptions("MethodInfo", methods, span),
		c.constantSlice(types.Str, bases, span), c.constantSlice(types.Str, interfaces, span),
		c.constantSlice(types.Int32, c.pointerOffsets(nil, t, 0, span), span))
	c.memo.constants[id] = constantPart(info, span)
	return c.memo.constants[id]
}

// TypeHash returns typeinfo(t).hash, which is the same in every build.
func TypeHash(t types.Type) uint64 {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, qualifiedName(t))
	return hash.Sum64()
}

func qualifiedName(t types.Type) string {
	switch t := t.(type) {
	case *types.Record:
		return t.Module + "." + t.Name
	case *types.Enum:
		return t.Module + "." + t.Name
	case *types.Interface:
		return t.Module + "." + t.Name
	}
	return t.String()
}

// listedInterfaces names the interfaces among a type's bases, theirs and those that they embed.
func (c *context) listedInterfaces(t types.Type) []string {
	var names []string
	for _, n := range c.mro(t) {
		for _, listed := range n.interfaces {
			for _, iface := range c.mro(listed) {
				if name := iface.typ.String(); !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// pointerOffsets appends where a value at an offset holds a pointer to data, or may.
func (c *context) pointerOffsets(list []typed.Expr, t types.Type, offset int64, span source.Span) []typed.Expr {
	switch t := t.(type) {
	case *types.Interface:
		return append(list, number(offset+dataField(t).Offset, span))
	case types.Slice:
		return append(list, number(offset, span))
	case types.Array:
		for i := int64(0); i < t.Len && (c.Lifecycle(t.Elem).Borrows || c.Lifecycle(t.Elem).Drops); i++ {
			list = c.pointerOffsets(list, t.Elem, offset+i*layout.Size(c.Target, t.Elem), span)
		}
	case *types.Record:
		for _, f := range allFields(t) {
			list = c.pointerOffsets(list, f.Type, offset+f.Offset, span)
		}
	}
	if isDataPointer(t) {
		return append(list, number(offset, span))
	}
	return list
}
