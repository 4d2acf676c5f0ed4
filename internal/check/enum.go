package check

import (
	"math/big"
	"slices"

	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// enumerators calls add for each name in the body of an enum or a renum, with its annotation and value.
func (c *context) enumerators(s syntax.Stmt, add func(name *syntax.Name, annotation, value syntax.Expr)) {
	each := func(x, annotation, value syntax.Expr) {
		if name, ok := x.(*syntax.Name); ok {
			add(name, annotation, value)
		} else {
			c.errorf("declaration", x.Range(), "expected the name of a member")
		}
	}
	switch s := s.(type) {
	case *syntax.ExprStmt:
		items := []syntax.Expr{s.X}
		if tuple, ok := s.X.(*syntax.Tuple); ok {
			items = tuple.Items
		}
		for _, x := range items {
			each(x, nil, nil)
		}
	case *syntax.AnnAssign:
		each(s.Target, s.Type, s.Value)
	case *syntax.Assign:
		for _, target := range s.Targets {
			each(target, nil, s.Value)
		}
	default:
		c.errorf("declaration", s.Range(), "expected the name of a member")
	}
}

// enumerated returns the value of a member: the one written, or else next.
func (c *context) enumerated(name *syntax.Name, value syntax.Expr, next *big.Int, limits ...types.Type) *big.Int {
	if value != nil {
		e := c.constant(value, nil)
		if n, ok := constInt(e); ok && !types.IsAddress(e.Type()) {
			next = n
		} else if text, ok := constText(e); ok && len(text) == 1 {
			next = big.NewInt(int64(text[0]))
		} else if !isBad(e) {
			c.errorf("declaration", value.Range(), "the value of %s must be an integer, not %s", name.ID, e.Type())
		}
	}
	for _, t := range limits {
		if t != types.Invalid && (!types.IsInteger(t) || !inRange(next, t)) {
			c.errorf("declaration", name.Span, "the value %s of %s does not fit %s", next, name.ID, t)
			return zero
		}
	}
	return next
}

func (c *context) enumMembers(n *named, e *types.Enum) {
	if len(n.decl.syntax.TypeParams) > 0 {
		c.errorf("declaration", e.Span, "an enum cannot have type parameters")
	}
	earlier := c.scope.child()
	next := pick(n.decl.hasTrait(python.Member), one, zero)
	for _, s := range n.body {
		c.enumerators(s, func(name *syntax.Name, annotation, value syntax.Expr) {
			if n.decl.hasTrait(python.Opaque) {
				value = c.in(earlier).numbered(n, name, value, len(e.Members) == 0)
			}
			if value == nil && len(e.Members) > 0 && n.decl.hasTrait(python.Member) {
				next = nextAuto(e.Members)
			}
			limits := []types.Type{e.Base}
			if annotation != nil {
				limits = []types.Type{c.typ(annotation), e.Base}
			}
			if next = c.in(earlier).enumerated(name, value, next, limits...); earlier.names[name.ID] != nil {
				c.errorf("name", name.Span, "%s already has a member %s", e, name.ID)
			}
			e.Members = append(e.Members, types.EnumMember{Name: name.ID, Value: next, Span: name.Span})
			earlier.bind(name.ID, exactInt(next, name.Span))
			next = new(big.Int).Add(next, one)
		})
	}
	c.checkUnique(e)
	for _, m := range e.Members {
		n.scope.bind("."+m.Name, &typed.Const{Node: at(e, m.Span), Int: m.Value})
	}
}

// enumName returns x.name.
func (c *context) enumName(x typed.Expr, e *types.Enum) typed.Expr {
	span := x.Range()
	if k, ok := constInt(x); ok {
		if i := slices.IndexFunc(e.Members, func(m types.EnumMember) bool { return m.Value.Cmp(k) == 0 }); i >= 0 {
			return textConst(e.Members[i].Name, span)
		}
	}
	return directCall(c.helper("name of "+e.Name, c.keyOf(e), []types.Type{e}, types.Str, span, func(c *context, args []typed.Expr) steps {
		var s steps
		for _, m := range e.Members {
			s.add(when(compare("==", args[0], &typed.Const{Node: at(e, span), Int: m.Value}), &typed.Return{X: textConst(m.Name, span)}))
		}
		return append(s, &typed.Return{X: textConst("?", span)})
	}), span, x)
}

// numbered returns the number that stands for a member of Python's Enum, whose value may be any constant.
func (c *context) numbered(n *named, name *syntax.Name, value syntax.Expr, isFirst bool) syntax.Expr {
	var label typed.Expr
	if value != nil {
		label = c.constant(value, nil)
	}
	isInteger := label == nil || types.IsInteger(label.Type())
	switch {
	case isInteger && n.labels == nil:
		return value
	case label != nil && isBad(label):
		return ready(label)
	case isInteger || n.labels == nil && !isFirst:
		c.errorf("declaration", name.Span, "the values of %s must all have one type", n.typ)
		return ready(number(0, name.Span))
	}
	i := slices.IndexFunc(n.labels, func(earlier typed.Expr) bool { return c.constantKey(earlier) == c.constantKey(label) })
	if i < 0 {
		i, n.labels = len(n.labels), append(n.labels, label)
	}
	return ready(number(int64(i), name.Span))
}

// enumValue returns x.value.
func (c *context) enumValue(x typed.Expr, e *types.Enum) typed.Expr {
	n, span := c.named[e], x.Range()
	if n == nil || n.labels == nil {
		return renumber(x, e.Base, false)
	}
	values, t := c.uniform(readyAll(n.labels), nil, span)
	table := c.arrayOf(values, types.Array{Elem: t, Len: int64(len(values))}, span)
	return &typed.Copy{Node: at(t, span), X: c.element(table, renumber(x, e.Base, false), span)}
}

// hasEnumTrait reports whether t is an enum in Python's spelling that has a trait.
func (k *Checker) hasEnumTrait(t types.Type, trait string) bool {
	enum, isEnum := t.(*types.Enum)
	return isEnum && k.named[enum] != nil && k.named[enum].decl.hasTrait(trait)
}

// lookUpMember calls the borrowed method that finds a member of such an enum.
func (c *context) lookUpMember(t types.Type, method string, args []syntax.Arg, span source.Span) typed.Expr {
	return c.apply(&funcRef{Node: at(marker("function"), span), decl: c.method(t, method), self: t, static: true}, args, span, nil)
}

// distinctMembers returns the members that a loop over an enum gives. Python's leave out the aliases.
func (k *Checker) distinctMembers(e *types.Enum) []types.EnumMember {
	if !k.hasEnumTrait(e, python.Member) {
		return e.Members
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(e.Members), func(m types.EnumMember) bool {
		isAlias := seen[m.Value.String()]
		seen[m.Value.String()] = true
		return isAlias
	})
}

// membersOf returns the members of an enum that is named as a value, and any other value as it is.
func (c *context) membersOf(e typed.Expr) typed.Expr {
	if enum, isEnum := c.typeIn(e).(*types.Enum); isEnum {
		return c.enumValues(enum, e.Range())
	}
	return e
}
