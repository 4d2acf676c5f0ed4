package check

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks the dict that makes its missing values. It is a class of its own and never converts to a dict, which
// would lose the default. Instead, a function that is given one for a dict gets an instance that takes it.

// defaultDicts is what the checker remembers of them.
type defaultDicts struct {
	arguments map[*emptyRef][]syntax.Arg // of a constructor that waits for its types
	values    map[*variable]types.Type   // what the factory of such a variable gives, if that is known
	takers    map[key]*funcDecl
}

const defaultDictHole = hole(types.DefaultDict)

func isDefaultDict(t types.Type) bool { return types.RoleOf(objectType(t)) == types.DefaultDict }

func (d *typeDecl) hasRole(role types.Role) bool {
	declared, _ := declaredRole(d.syntax.Decorators)
	return d.scope.module.Library && types.Role(declared) == role
}

// untypedDefaultDict checks a constructor whose types nothing wants. Its source tells them, or else its variable's uses.
func (c *context) untypedDefaultDict(d *typeDecl, args []syntax.Arg, span source.Span) typed.Expr {
	if len(args) == 2 {
		from := objectType(c.peek(args[1].Value).Type())
		if types.RoleOf(from) == types.Dict || isDefaultDict(from) {
			pair := recordOf(from).Args
			return c.construct(c.instanceOf(d, span, c.withOwnedText(pair[0], span), c.withOwnedText(pair[1], span)), args, span)
		}
	}
	ref := &emptyRef{at(defaultDictHole, span)}
	if c.defaults.arguments == nil {
		c.defaults.arguments = map[*emptyRef][]syntax.Arg{}
	}
	c.defaults.arguments[ref] = args
	return ref
}

// typedDefaultDict finishes such a constructor.
func (c *context) typedDefaultDict(ref *emptyRef, want types.Type) typed.Expr {
	if isDefaultDict(want) {
		return c.construct(objectType(want), c.defaults.arguments[ref], ref.Span)
	}
	if types.RoleOf(objectType(want)) == types.Dict {
		c.errorf("type", ref.Span, "expected %s, which cannot keep the default of a defaultdict", want).Hint("declare it as a defaultdict")
		return c.bad(ref.Span)
	}
	c.errorf("generic", ref.Span, "cannot tell what this defaultdict holds").Hint("write its type, as in defaultdict[String, int](int)")
	return c.bad(ref.Span)
}

// noteFactory remembers what the factory gives, for a variable whose first value is such a constructor.
func (c *context) noteFactory(v *variable, ref *emptyRef) {
	args := c.defaults.arguments[ref]
	if len(args) == 0 {
		return
	}
	made := c.peek(callOf(args[0].Value, ref.Span))
	var t types.Type
	if _, isEmpty := made.(*emptyRef); isEmpty || isBad(made) || !c.quietly(func() { t = c.storable(made).Type() }) {
		return
	}
	if c.defaults.values == nil {
		c.defaults.values = map[*variable]types.Type{}
	}
	c.defaults.values[v] = t
}

// learnFromSubscript gives an untyped defaultdict the types of a key and of its factory's result, or else of a value.
func (c *context) learnFromSubscript(x *syntax.Index, value func() types.Type) {
	if c.defaults.arguments == nil || !isNameOrField(x.X) {
		return
	}
	v := c.inferredVariable(c.peek(x.X))
	if v == nil || v.typ != defaultDictHole {
		return
	}
	index := x.Args[0]
	if len(x.Args) > 1 {
		index = &syntax.Tuple{ExprNode: x.ExprNode, Items: x.Args}
	}
	keyType, valueType := c.peekType(index), c.defaults.values[v]
	if valueType == nil && value != nil {
		valueType = value()
	}
	if keyType != nil && valueType != nil {
		c.settle(v, c.container(string(types.DefaultDict), x.Span, c.withOwnedText(keyType, x.Span), c.withOwnedText(valueType, x.Span)))
	}
}

// learnFromAddition does so for d[key].append(item) and d[key].add(item).
func (c *context) learnFromAddition(x *syntax.Index, kind string, item syntax.Expr) {
	c.learnFromSubscript(x, func() types.Type {
		t := c.peekType(item)
		if t == nil {
			return nil
		}
		return c.container(kind, x.Span, c.withOwnedText(t, x.Span))
	})
}

func isNameOrField(x syntax.Expr) bool {
	_, isName := leftmost(x).(*syntax.Name)
	return isName
}

// peekType returns the type in which x would be stored, or nil.
func (c *context) peekType(x syntax.Expr) (t types.Type) {
	if !c.quietly(func() { t = c.storable(c.peek(x)).Type() }) || t == types.Invalid {
		return nil
	}
	return t
}

// withOwnedText returns a type with String for each str, so that a first use with a literal suits the later ones.
func (c *context) withOwnedText(t types.Type, span source.Span) types.Type {
	if t == types.Str {
		return c.stringType(span)
	}
	r := recordOf(t, types.Tuple)
	if !holdsStr(t) || c.named[r].decl != nil {
		return t
	}
	parts := make([]types.Type, len(r.Args))
	for i, part := range r.Args {
		parts[i] = c.withOwnedText(part, span)
	}
	return c.tupleType(parts, span)
}

// takingDefaultDicts returns the instance of f whose dict parameters are the defaultdicts that a call gives them.
func (c *context) takingDefaultDicts(f *function, ref *funcRef, bound []argument, span source.Span) *function {
	if f == nil || f.Library || f.Linkage != ir.Internal || f.write == nil {
		return f
	}
	d := f.decl
	if d.dispatched() || d.closure != nil || d.outer != nil || d.owner != nil && isInterface(d.owner.typ) {
		return f
	}
	id, changed := c.keyOf(f), *d.syntax
	changed.Params = slices.Clone(changed.Params)
	for i := range bound {
		p := f.params[bound[i].param]
		given := objectType(c.checkArgumentOf(f, &bound[i]).Type())
		if types.RoleOf(p.typ) != types.Dict || !isDefaultDict(given) || !slices.Equal(recordOf(given).Args, recordOf(p.typ).Args) {
			continue
		}
		taker := *p.syntax
		taker.Type = ready(typeAt(given, p.syntax.Span))
		changed.Params[slices.Index(d.syntax.Params, p.syntax)] = &taker
		id = c.extend(id, bound[i].param)
	}
	if slices.Equal(changed.Params, d.syntax.Params) {
		return f
	}
	if c.defaults.takers == nil {
		c.defaults.takers = map[key]*funcDecl{}
	}
	if c.defaults.takers[id] == nil {
		taker := *d
		taker.syntax, taker.instances, taker.openKinds = &changed, nil, nil
		taker.origin = c.originAt(span, f.Display+" for a defaultdict")
		c.defaults.takers[id] = &taker
	}
	return c.instantiate(c.defaults.takers[id], f.self, ref.typeArgs, ref.implicit, span)
}
