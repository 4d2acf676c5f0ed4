package check

import (
	"github.com/viper/viper/internal/ir"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// variable is a local, a global, or a field whose type is being inferred.
type variable struct {
	name string
	span source.Span
	typ  types.Type // as the name reads; nil for a global that has none yet

	local  *typed.Local
	global *typed.Global
	field  *types.Field
	top    *topLevel

	body  *body // the pass whose flow follows it
	index int

	hints     *hints // nil if it is annotated
	key       syntax.Node
	followers []func(typed.Expr) // which learn from it when its type is refined

	param       bool
	length      bool      // it came from len or enumerate, so it narrows without a cast
	owns        bool      // it is sometimes bound to an object of the function's own
	borrowed    bool      // it is sometimes bound to another's
	loopCopy    bool      // it is a for loop's copy of an element
	stored      bool      // some line before this assigns it
	patternCopy bool      // it is a pattern's copy of a plain value
	lazy        *laziness // set while it may be an Iterator in place of a list

	cell            *cell
	origin          *variable // for what a closure that escapes has captured
	escapes         bool      // such a closure captures it
	changes         bool      // it may be assigned after that
	refersElsewhere bool      // it is sometimes bound to something that exists already
	isCapture       bool
	isIndirect      bool // it is captured only for another nested function, so its name is not in scope

	endedAt   source.Span
	endedWith string // "move" or "del"
}

// hole is the type of a variable that started as [], {}, set() or None.
type hole string

func (h hole) String() string { return string(h) }

func isHole(t types.Type) bool {
	_, ok := t.(hole)
	return ok
}

type (
	// emptyRef is [], {} or set() where nothing says what it holds.
	emptyRef struct{ typed.Node }
	// holeRef is a variable whose type is a hole.
	holeRef struct {
		typed.Node
		variable *variable
	}
)

func (c *context) unsettled(name string, t types.Type, span source.Span) {
	example := map[types.Type]string{hole("list"): "list[int] = []", hole("dict"): "dict[String, int] = {}", hole("set"): "set[int] = set()", hole("None"): "Node* = None"}
	example[defaultDictHole] = "defaultdict[String, int] = defaultdict(int)"
	c.errorf("type", span, "cannot tell the type of %s from its uses", name).Hint("annotate it, as in %s: %s", name, example[t])
}

func (c *context) register(v *variable, s *scope) {
	v.body, v.index = c.body, len(c.variables)
	c.variables = append(c.variables, v)
	s.bind(v.name, v)
}

// newVariable declares a name in the function. At a module's top level it makes another global.
func (c *context) newVariable(name *syntax.Name) *variable {
	v := &variable{name: name.ID, span: name.Span}
	if c.fn.Module && c.home.parent == c.scope.module.scope {
		v.top, v.global = &topLevel{module: c.scope.module, bindings: 2}, &typed.Global{Name: c.scope.module.Name + "." + name.ID, Variable: name.ID, Span: name.Span}
		v.global.Initial = func() (typed.Expr, bool) { return nil, true }
	} else {
		v.local = &typed.Local{Name: name.ID, Span: name.Span, Func: c.fn.Func}
	}
	if read, ok := c.globalsRead[name.ID]; ok && v.local != nil && c.home.parent == c.fn.scope {
		c.errorf("name", read, "%s is assigned in this function, so it is a local, and has no value yet", name.ID).
			Note(name.Span, "it is assigned here; to assign the global, first write 'global %s'", name.ID)
	}
	c.register(v, c.home)
	c.useCell(v)
	return v
}

// giveType sets the type of a variable, and of its storage.
func (c *context) giveType(v *variable, s spec) {
	v.typ = s.typ
	stored, q := s.typ, s.Qualifiers
	ref := types.IsClass(s.typ) && v.field == nil && (v.top == nil || !v.top.direct) || v.loopCopy && !isHole(s.typ) && (heldArray(s.typ) || c.Lifecycle(s.typ).Drops)
	if ref {
		stored, q = types.Reference{Elem: s.typ, Const: s.Const, Volatile: s.Volatile}, typed.Qualifiers{}
	}
	var storage any
	switch {
	case v.local != nil:
		v.local.Type, v.local.Qualifiers, storage = stored, q, v.local
	case v.global != nil:
		v.global.Type, v.global.Qualifiers, storage = stored, q, v.global
	default:
		v.field.Type, storage = stored, v.field
	}
	if v.cell != nil {
		c.typeCell(v, stored)
	}
	if s.owning && v.local != nil {
		c.optionalNames[v.local] = true
	}
	v.setKeeps(s.optional || v.hints != nil && v.hints.optional[v.key])
	if v.hints != nil && c.mayChange(s.typ) {
		c.inferred[storage] = v
	}
}

// setKeeps says whether a pointer variable is one only because it may be None. It then keeps its object, as a name does.
func (v *variable) setKeeps(keeps bool) {
	keeps = keeps && types.IsClass(objectType(v.typ))
	if v.local != nil {
		v.local.Keeps = keeps
	} else if v.global != nil {
		v.global.Keeps = keeps
	}
}

// isOptional reports whether e is a pointer that the source does not spell as one.
func (c *context) isOptional(e typed.Expr) bool {
	if address, ok := e.(*typed.Addr); ok {
		call, _ := address.X.(*typed.Call)
		return call != nil && call.Func != nil && call.Func.Optional
	}
	if isOptionalType(e.Type()) || c.isWrittenOptional(e) {
		return true
	}
	if call, ok := e.(*typed.Call); ok && call.Func != nil {
		return call.Func.Optional || call.Func.Role == ir.RoleLookup
	}
	v := c.variableOf(e)
	return v != nil && (v.local != nil && v.local.Keeps || v.global != nil && v.global.Keeps)
}

// variableOf returns the variable that x reads, or nil.
func (c *context) variableOf(x typed.Expr) *variable {
	if d, ok := x.(*typed.Deref); ok && d.Name {
		x = d.X
	}
	switch x := x.(type) {
	case *typed.Field:
		if v, ok := c.lookup(x.Field.Name).(*variable); ok && v.cell != nil && v.cell.field == x.Field {
			return v
		}
	case *typed.Var:
		if v, ok := c.lookup(x.Local.Name).(*variable); ok && x.Local.Name != "" && v.local == x.Local {
			return v
		}
	case *typed.GlobalVar:
		if v, ok := c.lookup(x.Global.Variable).(*variable); ok && v.global == x.Global {
			return v
		}
	}
	return nil
}

// storage returns the place that holds a variable's value, or its pointer.
func (v *variable) storage(span source.Span) (place typed.Expr, isRef bool) {
	if v.cell != nil && v.cell.field != nil {
		place = v.cell.storage(span)
		return place, types.IsClass(v.typ) && isDataPointer(place.Type())
	}
	if v.local != nil {
		return varOf(v.local, span), v.local.IsReference()
	}
	return &typed.GlobalVar{Node: at(v.global.Stored(), span), Global: v.global}, v.global.IsReference()
}

func (v *variable) place(span source.Span) typed.Expr {
	place, isRef := v.storage(span)
	if isOptionalType(place.Type()) && types.IsClass(v.typ) { // a cell that owns its object
		return heldValue(place)
	}
	if isRef {
		return &typed.Deref{Node: at(v.typ, span), X: place, Name: true, Trusted: v.local != nil && (v.local.Self || v.local.Owned && !v.borrowed)}
	}
	return place
}

func (c *context) read(v *variable, span source.Span) typed.Expr {
	if v.top != nil && v.body != c.body {
		c.typeGlobal(v)
	}
	switch {
	case v.body == c.body && !c.has(v) && !c.earlyGlobal(v):
		return c.unassigned(v, span)
	case v.typ == nil:
		return c.fail("cycle", span, "the type of %s is needed before its first assignment: annotate it", v.name)
	case v.typ == types.Invalid:
		return c.bad(span)
	case isHole(v.typ):
		return &holeRef{at(v.typ, span), v}
	case v.local != nil && v.body != c.body && c.sandbox:
		c.runtimeUse = span
	case v.local != nil && v.body != c.body && !c.reaches(v.body):
		return c.fail("name", span, "%s is a variable of another function, which this one cannot capture", v.name)
	}
	c.noteLazyRead(v, span)
	x := v.place(span)
	for _, n := range c.narrowed {
		switch {
		case n.variable != v:
		case isOptionalType(v.typ) && !types.IsClass(n.to):
			x = c.narrowTo(x, n.to)
		case v.local != nil && c.changesUnseen(v):
			x = c.checkedCast("expect", x, n.to, span) // a nested function may have bound it anew since the test
		default:
			x = c.narrowTo(x, n.to)
		}
	}
	return x
}

func (c *context) unassigned(v *variable, span source.Span) typed.Expr {
	if v.typ == types.Invalid {
		return c.bad(span)
	}
	if v.endedWith != "" {
		c.errorf("flow", span, "%s has no value here, after %s", v.name, v.endedWith).Note(v.endedAt, "the name ends here")
	} else {
		d := c.errorf("flow", span, "%s may be read before it is assigned", v.name).Note(v.span, "it is assigned here, but not on every path")
		if c.isOfEarlierEntry(v) {
			c.noteUnsureRead(v)
		} else {
			c.noteUnassignedRead(d, v, span)
		}
	}
	c.set(v, true)
	return c.bad(span)
}

// end leaves a name without a value.
func (c *context) end(v *variable, how string, span source.Span) {
	c.set(v, false)
	c.noteOpen(v, false)
	v.endedAt, v.endedWith, c.moves = span, how, append(c.moves, v)
}
