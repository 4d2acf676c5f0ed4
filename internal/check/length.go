package check

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file follows lengths and indexes, which are ssize_t and yet convert to any integer type, checked.

// isLength reports whether e is an ssize_t that comes from len or enumerate, and from nothing else as wide.
func (c *context) isLength(e typed.Expr) bool {
	if e.Type() != c.word(true) {
		return false
	}
	either := func(x, y typed.Expr) bool {
		a, b := c.isLength(x), c.isLength(y)
		if a == b {
			return a
		}
		width, _ := c.naturalWidth(pick(a, y, x))
		return width < bitsOf(e.Type())
	}
	switch e := e.(type) {
	case *typed.Unary:
		return e.Op == "len" || e.Op == "-" && c.isLength(e.X)
	case *typed.Seq:
		return c.isLength(e.X)
	case *typed.Cond:
		return either(e.Then, e.Else)
	case *typed.Binary:
		return either(e.X, e.Y)
	case *typed.Convert, *typed.Const:
		return false
	}
	return c.comesFromLength(e)
}

// holdsLength reports whether e is a length, or a tuple or a container whose type a length has decided.
func (c *context) holdsLength(e typed.Expr) bool {
	if types.IsAggregate(objectType(e.Type())) {
		return c.comesFromLength(e)
	}
	return c.isLength(e)
}

func (c *context) comesFromLength(e typed.Expr) bool {
	if v := c.variableOf(e); v != nil {
		return v.length || v.hints != nil && v.hints.lengths[v.key]
	}
	switch e := e.(type) {
	case *typed.Var:
		return c.sources[e.Local] != nil && c.comesFromLength(c.sources[e.Local])
	case *typed.Unary:
		return e.Op == "len"
	case *typed.Deref:
		return c.comesFromLength(e.X)
	case *typed.Addr:
		return c.comesFromLength(e.X)
	case *typed.Convert:
		return !isNumeric(e.T) && c.comesFromLength(e.X)
	case *typed.Seq:
		return e.X != nil && c.comesFromLength(e.X)
	case *typed.Index:
		return c.comesFromLength(e.X)
	case *typed.Field:
		return recordOf(e.X.Type(), types.Tuple) != nil && c.comesFromLength(e.X)
	case *typed.Build:
		return c.sources[e.Local] != nil
	case *typed.Composite:
		return (heldArray(e.T) || recordOf(e.T, types.Tuple) != nil) && slices.ContainsFunc(e.Items, func(item typed.Item) bool { return c.holdsLength(item.Value) })
	case *typed.Call:
		if g := c.generators[e.Func]; g != nil && g.yieldsLengths {
			return true
		}
		return e.Func != nil && e.Func.Library && slices.ContainsFunc(e.Args, c.holdsLength)
	}
	return false
}

// derive notes where the value of a variable of the checker's own comes from.
func (c *context) derive(local *typed.Local, from typed.Expr) {
	if c.sources == nil {
		c.sources = map[*typed.Local]typed.Expr{}
	}
	c.sources[local] = from
}

// gathering notes that a container is made of lengths, if some of its values are.
func (c *context) gathering(container typed.Expr, values []typed.Expr) typed.Expr {
	if build, ok := container.(*typed.Build); ok {
		c.gather(build.Local, values)
	}
	return container
}

func (c *context) gather(container *typed.Local, values []typed.Expr) {
	if i := slices.IndexFunc(values, c.holdsLength); i >= 0 {
		c.derive(container, values[i])
	}
}

// differsByLength reports whether to is the tuple or container from, with other integers for its ssize_t.
func (c *context) differsByLength(from, to types.Type) bool {
	a, b := recordOf(from), recordOf(to)
	return a != nil && b != nil && a != b && (a.Kind == types.Tuple && b.Kind == types.Tuple || a.Library && c.named[a].decl == c.named[b].decl) &&
		slices.EqualFunc(a.Args, b.Args, func(x, y types.Type) bool {
			return types.Identical(x, y) || x == c.word(true) && types.IsInteger(y) || x == types.Str && types.IsText(y) || c.differsByLength(x, y)
		})
}

// narrowedLengths returns a new container of lengths as one of another integer type, or nil for any other value.
// Nothing else refers to a new one, so nothing can tell that it is built again.
func (c *context) narrowedLengths(e typed.Expr, to types.Type) typed.Expr {
	role, span := types.RoleOf(to), e.Range()
	isContainer := role == types.List || role == types.Set || role == types.Dict
	if !isContainer || !typed.IsTemporary(e) || !c.differsByLength(e.Type(), to) || !c.comesFromLength(e) {
		return nil
	}
	if role != types.Dict {
		return c.comprehension(collecting(string(role), ready(e)), to)
	}
	x := collecting("dict", ready(c.callMethod(e, "items", span)))
	x.Key = nameAt(unwritten+"'s key", span)
	x.Clauses[0].Target = &syntax.Tuple{ExprNode: x.ExprNode, Items: []syntax.Expr{x.Key, x.Item}}
	return c.comprehension(x, to)
}

// retypeLengths gives an inferred variable that holds lengths the type that a use of it wants.
func (c *context) retypeLengths(e typed.Expr, to types.Type) {
	v := c.variableOf(e)
	if v == nil || v.hints == nil || v.body == nil || !v.body.fn.checking || v.hints.retyped[v.key] || !c.differsByLength(v.typ, to) || !c.comesFromLength(e) {
		return
	}
	mark(&v.hints.retyped, v.key)
	delete(v.hints.types, v.key)
	c.settle(v, to)
}

func mark(set *map[syntax.Node]bool, key syntax.Node) {
	if *set == nil {
		*set = map[syntax.Node]bool{}
	}
	(*set)[key] = true
}

// narrowedInt converts an integer implicitly, or returns nil if that would lose bits unasked.
func (c *context) narrowedInt(e typed.Expr, to types.Type) typed.Expr {
	if bitsOf(to) >= bitsOf(e.Type()) {
		return renumber(e, to, true)
	}
	width, has := c.naturalWidth(e)
	if c.isLength(e) && (!has || width > bitsOf(to)) {
		if c.Unchecked {
			return retype(e, to)
		}
		return c.checkedNarrowing(e, to, "a length or an index is out of range for "+to.String())
	}
	switch {
	case width > bitsOf(to):
		return nil
	case c.TrapOverflow && types.IsSigned(to) && mayOverflow(e):
		return c.checkedNarrowing(e, to, typed.Overflow)
	}
	return retype(e, to)
}

// checkedNarrowing converts an integer to a narrower type, and panics if that changes it.
func (c *context) checkedNarrowing(e typed.Expr, to types.Type, why string) typed.Expr {
	var s steps
	n := c.keep(&s, e)
	s.add(c.require(compare("==", retype(retype(n, to), n.T), n), why, e.Range()))
	return s.then(retype(n, to))
}
