package check

import (
	"math/big"
	"slices"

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
	next := zero
	for _, s := range n.body {
		c.enumerators(s, func(name *syntax.Name, annotation, value syntax.Expr) {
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
