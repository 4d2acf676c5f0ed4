package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) tupleLiteral(x *syntax.Tuple, want types.Type) typed.Expr {
	if _, isSlice := want.(types.Slice); isSlice || heldArray(want) {
		return c.listLiteral(&syntax.List{ExprNode: x.ExprNode, Items: x.Items}, want)
	}
	if slices.ContainsFunc(x.Items, c.isStarredItem) {
		var s steps
		return s.then(c.tupleLiteral(&syntax.Tuple{ExprNode: x.ExprNode, Items: c.spreadTuple(&s, x.Items)}, want))
	}
	if isOptionalType(want) {
		want = objectType(want)
	}
	r := recordOf(want, types.Tuple)
	parts := make([]typed.Expr, len(x.Items))
	for i, item := range x.Items {
		var hint types.Type
		if r != nil && len(r.Args) == len(parts) {
			hint = r.Args[i]
		}
		if parts[i] = c.expr(item, hint); hint != nil && !isLiteral(parts[i]) && (!c.converts(parts[i], hint) || types.IsInteger(hint) && types.IsSigned(hint) != types.IsSigned(parts[i].Type()) && c.comparing) {
			want = nil // it may only be compared with the other
		}
	}
	return c.tupleOf(parts, want, x.Span)
}

func (c *context) tupleOf(parts []typed.Expr, want types.Type, span source.Span) typed.Expr {
	r := recordOf(want, types.Tuple)
	if r == nil || len(r.Args) != len(parts) {
		list := make([]types.Type, len(parts))
		parts = slices.Clone(parts)
		for i := range parts {
			parts[i] = c.storable(parts[i])
			list[i] = parts[i].Type()
		}
		if r = recordOf(c.tupleType(list, span)); r == nil {
			return c.bad(span)
		}
	}
	made := &typed.Composite{Node: at(r, span)}
	for i, f := range r.Fields {
		made.Items = append(made.Items, typed.Item{Field: f, Value: c.owned(c.convert(parts[i], f.Type))})
	}
	return c.settled(made)
}

// uniform checks the items of a literal, and returns the type that they will all be converted to.
func (c *context) uniform(items []syntax.Expr, want types.Type, span source.Span) ([]typed.Expr, types.Type) {
	values := make([]typed.Expr, len(items))
	for i, item := range items {
		values[i] = c.expr(item, want)
		if want == nil {
			values[i] = c.asElement(values[i])
		}
	}
	if want == nil {
		want = c.unite(values, span)
	}
	return values, want
}

// maxPrepared is the length up to which an array of records with defaults is written out, and not filled by a loop.
const maxPrepared = 32

// arrayOf returns an array that starts with some values, and is zero after them.
func (c *context) arrayOf(values []typed.Expr, t types.Array, span source.Span) typed.Expr {
	if t.Len == types.Flexible {
		t.Len = int64(len(values))
	}
	if t.Elem == types.Invalid {
		return c.bad(span)
	} else if int64(len(values)) > t.Len {
		return c.fail("type", values[t.Len].Range(), "too many values: %s holds %d, not %d", t, t.Len, len(values))
	}
	made := &typed.Composite{Node: at(t, span), Items: make([]typed.Item, len(values))}
	for i, e := range values {
		made.Items[i] = typed.Item{Index: int64(i), Value: c.owned(c.convert(e, t.Elem))}
	}
	if rest := int64(len(values)); c.Lifecycle(t.Elem).Prepared && t.Len-rest > maxPrepared {
		return c.filledFrom(c.settled(made), rest, span, func(typed.Expr) typed.Expr { return c.zeroValue(t.Elem, span) })
	}
	for i := int64(len(values)); i < t.Len && c.Lifecycle(t.Elem).Prepared; i++ {
		made.Items = append(made.Items, typed.Item{Index: i, Value: c.zeroValue(t.Elem, span)})
	}
	return c.settled(made)
}

// filled returns an array whose elements are made by a loop.
func (c *context) filled(t types.Array, span source.Span, element func(i typed.Expr) typed.Expr) typed.Expr {
	return c.filledFrom(&typed.Composite{Node: at(t, span)}, 0, span, element)
}

func (c *context) filledFrom(base typed.Expr, first int64, span source.Span, element func(i typed.Expr) typed.Expr) typed.Expr {
	t, ok := base.Type().(types.Array)
	if !ok {
		return base
	}
	return c.building(base, func(s *steps, array typed.Expr) {
		s.add(c.counting(intConst(c.word(true), first, span), intConst(c.word(true), t.Len, span), func(i typed.Expr) typed.Stmt {
			return &typed.Assign{Span: span, Target: c.element(array, i, span), Value: element(i), Mode: typed.Fill}
		}))
	})
}

// counting returns a loop over the numbers from one up to another.
func (c *context) counting(from, to typed.Expr, body func(i typed.Expr) typed.Stmt) typed.Stmt {
	var s steps
	i, top := c.keep(&s, from), &typed.Label{}
	s.add(&typed.Region{Loop: true, Body: steps{top, when(compare("<", i, to), body(i), increment(i, 1)[0], jump(top))}})
	return block(s...)
}

// building returns base, after some statements have worked on it.
func (c *context) building(base typed.Expr, write func(s *steps, object typed.Expr)) typed.Expr {
	if isBad(base) {
		return base
	}
	var s steps
	local := c.hidden(pointerTo(base.Type()), base.Range())
	write(&s, trusted(varOf(local, base.Range())))
	return &typed.Build{Node: at(base.Type(), base.Range()), Base: base, Local: local, Body: s}
}

// wantedElements returns the type arguments of the container that the context wants, or nils.
func (c *context) wantedElements(kind string, want types.Type) []types.Type {
	if t := objectType(want); types.RoleOf(t) == types.Role(kind) {
		return recordOf(t).Args
	} else if slice, ok := want.(types.Slice); ok && kind == "list" {
		return []types.Type{slice.Elem}
	} else if isIterator(want) && kind == "list" {
		return recordOf(want).Args
	}
	return []types.Type{nil, nil}
}

func (c *context) emptyValue(ref *emptyRef, want types.Type) typed.Expr {
	kind := ref.T.String()
	_, isSlice := want.(types.Slice)
	switch t := objectType(want); {
	case ref.T == defaultDictHole:
		return c.typedDefaultDict(ref, want)
	case kind == "list" && (isSlice || heldArray(want)), types.RoleOf(t) == types.Role(kind), kind == "dict" && types.RoleOf(t) == types.Set:
		return c.zeroValue(t, ref.Span)
	case isIterator(want):
		return c.zeroValue(c.container("list", ref.Span, recordOf(want).Args[0]), ref.Span)
	case want == nil || isInterface(want):
		c.errorf("type", ref.Span, "cannot tell what this empty %s holds", kind).Hint("write its type, as in %s[%s]()", kind, pick(kind == "dict", "String, int", "int"))
		return c.bad(ref.Span)
	}
	return c.fail("type", ref.Span, "expected %s, but this is an empty %s", want, kind)
}

func (c *context) empty(kind string, want types.Type, span source.Span) typed.Expr {
	ref := &emptyRef{at(hole(kind), span)}
	if want != nil && c.converts(ref, want) {
		return c.emptyValue(ref, want)
	}
	return ref
}

func (c *context) listLiteral(x *syntax.List, want types.Type) typed.Expr {
	if len(x.Items) == 0 {
		return c.empty("list", want, x.Span)
	}
	if slices.ContainsFunc(x.Items, c.isStarredItem) {
		return c.starredLiteral("list", "append", x.Items, want, x.Span)
	}
	_, isSlice := want.(types.Slice)
	if isSlice || isDataPointer(want) && elemOf(want) != types.Void && types.RoleOf(elemOf(want)) != types.List {
		want = types.Array{Elem: elementType(want), Len: types.Flexible}
	}
	if array, ok := want.(types.Array); ok {
		values, _ := c.uniform(x.Items, array.Elem, x.Span)
		return c.arrayOf(values, array, x.Span)
	}
	values, elem := c.uniform(x.Items, c.wantedElements("list", want)[0], x.Span)
	return c.gathering(c.collected("list", "append", "extend", values, elem, x.Span), values)
}

func (c *context) setLiteral(x *syntax.Set, want types.Type) typed.Expr {
	if slices.ContainsFunc(x.Items, c.isStarredItem) {
		return c.starredLiteral("set", "add", x.Items, want, x.Span)
	}
	values, elem := c.uniform(x.Items, c.wantedElements("set", want)[0], x.Span)
	return c.gathering(c.collected("set", "add", "update", values, elem, x.Span), values)
}

// manyValues is the count from which the constants of a literal are copied from data.
const manyValues = 8

// collected returns a container of some values. Add takes one of them, and addAll an array.
func (c *context) collected(kind, add, addAll string, values []typed.Expr, elem types.Type, span source.Span) typed.Expr {
	return c.building(c.zeroValue(c.container(kind, span, elem), span), func(s *steps, container typed.Expr) {
		if kind == "list" && c.isPlainData(elem) {
			array := c.arrayOf(values, types.Array{Elem: elem, Len: int64(len(values))}, span)
			s.add(eval(c.callMethod(container, "__fill__", span, storedConstant(array), number(int64(len(values)), span))))
			return
		}
		stored := elem
		if types.IsText(elem) {
			stored = types.Str
		}
		if len(values) > manyValues && !slices.ContainsFunc(values, func(e typed.Expr) bool { return !typed.IsConstant(e) || !c.converts(e, stored) }) {
			if array := c.arrayOf(values, types.Array{Elem: stored, Len: types.Flexible}, span); typed.IsConstant(array) {
				s.add(eval(c.callMethod(container, addAll, span, storedConstant(array))))
				return
			}
		}
		for _, e := range values {
			s.add(eval(c.callMethod(container, add, e.Range(), c.convert(e, elem))))
		}
	})
}

// isPlainData reports whether a type's values are nothing but their bytes, and no name can refer to one.
func (c *context) isPlainData(t types.Type) bool {
	if t == types.Invalid || heldArray(t) {
		return false
	}
	life := c.Lifecycle(t)
	return !life.Drops && !life.Borrows && !life.HoldsObjects && !life.Custom
}

// storedConstant returns a constant array as data, and any other as it is.
func storedConstant(array typed.Expr) typed.Expr {
	if !typed.IsConstant(array) {
		return array
	}
	return &typed.Static{Node: at(array.Type(), array.Range()), X: array}
}

func (c *context) dictLiteral(x *syntax.Dict, want types.Type) typed.Expr {
	if len(x.Keys) == 0 {
		return c.empty("dict", want, x.Span)
	}
	wanted := c.wantedElements("dict", want)
	keys, keyType := c.uniform(x.Keys, wanted[0], x.Span)
	values, valueType := c.uniform(x.Values, wanted[1], x.Span)
	return c.building(c.zeroValue(c.container("dict", x.Span, keyType, valueType), x.Span), func(s *steps, dict typed.Expr) {
		for i, key := range keys {
			s.add(eval(c.callMethod(dict, "__setitem__", key.Range(), c.convert(key, keyType), values[i])))
		}
	})
}

// containerFrom checks list(items) and its kin: the library's classes whose first parameter is named source.
func (c *context) containerFrom(d *typeDecl, args []syntax.Arg, span source.Span) typed.Expr {
	kind := d.syntax.Name.ID
	if len(args) == 0 && (kind == "list" || kind == "set" || kind == "dict") {
		return &emptyRef{at(hole(kind), span)}
	} else if len(args) == 0 || args[0].Name != nil {
		c.errorf("generic", span, "cannot tell what this %s holds: write %s[…](…)", kind, kind)
		return c.abandon(args, span)
	}
	items := c.object(c.value(args[0].Value, nil))
	item := c.itemType(items.Type(), span)
	if c.typeIn(items) != nil {
		items = c.comprehension(collecting("list", args[0].Value), nil)
		item = c.itemType(items.Type(), span)
	}
	if item == nil {
		if !isBad(items) {
			c.errorf("generic", span, "cannot tell what this %s holds, as a %s cannot be iterated: write %s[…](…)", kind, items.Type(), kind)
		}
		return c.bad(span)
	}
	elements := []types.Type{item}
	if pair := recordOf(item, types.Tuple); kind == "dict" && (types.RoleOf(items.Type()) == types.Dict || isDefaultDict(items.Type())) {
		elements = recordOf(items.Type()).Args
	} else if kind == "dict" && pair != nil && len(pair.Args) == 2 {
		elements = pair.Args
	} else if kind == "dict" {
		return c.fail("type", items.Range(), "a dict is made from pairs, not from %s", item)
	}
	t := c.instanceOf(d, span, elements...)
	if items.Type() == t && isMade(items) && len(args) == 1 {
		return items
	}
	return c.construct(t, append(arguments(items), args[1:]...), span)
}
