package check

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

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

func (c *context) variants(n *named, r *types.Record) {
	tag := &types.Field{Name: "__tag", Type: types.Int32, Span: r.Span, BigEndian: n.bigEndian}
	r.Fields = []*types.Field{tag}
	body := slices.DeleteFunc(slices.Clone(n.body), func(s syntax.Stmt) bool {
		a, ok := s.(*syntax.AnnAssign)
		if ok = ok && isName(a.Target, tag.Name); ok {
			if t := c.typ(a.Type); types.IsInteger(t) {
				tag.Type = t
			} else if t != types.Invalid {
				c.errorf("declaration", a.Type.Range(), "a tag is an integer, not %s", t)
			}
		}
		return ok
	})
	next := zero
	names, tags := map[string]bool{}, map[int64]string{}
	add := func(name *syntax.Name, value syntax.Expr) *types.Variant {
		next = c.enumerated(name, value, next, tag.Type)
		v := &types.Variant{Name: name.ID, Tag: next.Int64(), Span: name.Span}
		v.Payload = &types.Record{Named: types.Named{Name: r.Name + "." + name.ID, Module: r.Module, Span: name.Span}, Library: r.Library}
		v.Payload.MRO = []*types.Record{v.Payload}
		c.named[v.Payload] = &named{typ: v.Payload, stage: complete, bigEndian: n.bigEndian}
		if names[v.Name] {
			c.errorf("name", name.Span, "%s already has a variant %s", r, v.Name)
		} else if tags[v.Tag] != "" {
			c.errorf("declaration", name.Span, "the variants %s and %s both have the tag %d", tags[v.Tag], v.Name, v.Tag)
		}
		names[v.Name], tags[v.Tag] = true, v.Name
		r.Variants, next = append(r.Variants, v), new(big.Int).Add(next, one)
		return v
	}
	for _, s := range body {
		if decl, ok := s.(*syntax.TypeDecl); ok {
			c.payload(add(decl.Name, nil).Payload, decl)
		} else {
			c.enumerators(s, func(name *syntax.Name, _, value syntax.Expr) { add(name, value) })
		}
	}
}

func (c *context) payload(payload *types.Record, decl *syntax.TypeDecl) {
	if decl.Keyword != "class" && decl.Keyword != "struct" || decl.Bases != nil || decl.TypeParams != nil || decl.Decorators != nil {
		c.errorf("declaration", decl.Name.Span, "a variant is a plain class or struct, with only fields")
	}
	c.declareFields(c.named[payload], payload, slices.DeleteFunc(slices.Clone(decl.Body), isFiller))
	for _, f := range payload.Fields {
		if f.BitField {
			c.errorf("declaration", f.Span, "a variant's field cannot be a bit-field, since it fills a slot")
			f.BitField = false
		}
	}
}

func (k *Checker) variant(r *types.Record, name string) *types.Variant {
	k.fields(r)
	if i := slices.IndexFunc(r.Variants, func(v *types.Variant) bool { return v.Name == name }); i >= 0 {
		return r.Variants[i]
	}
	return nil
}

func tagOf(x typed.Expr) typed.Expr {
	tag := x.Type().(*types.Record).Fields[0]
	return &typed.Field{Node: at(tag.Type, x.Range()), X: x, Field: tag}
}

func hasTag(x typed.Expr, v *types.Variant) typed.Expr {
	tag := tagOf(x)
	return compare("==", tag, intConst(tag.Type(), v.Tag, x.Range()))
}

// payloadOf returns a variant's fields in the renum x, unchecked.
func payloadOf(x typed.Expr, v *types.Variant) typed.Expr {
	return &typed.Field{Node: at(v.Payload, x.Range()), X: x, Field: &types.Field{Name: v.Name, Type: v.Payload}}
}

// payloadMember returns s.w or s.Rectw, which panics unless s is a variant that has that field; or nil.
func (c *context) payloadMember(x typed.Expr, r *types.Record, name *syntax.Name) typed.Expr {
	type candidate struct {
		*types.Variant
		path []*types.Field
	}
	var found []candidate
	for _, v := range r.Variants {
		table := c.fieldTable(v.Payload)
		if path := table[name.ID]; path != nil {
			found = append(found, candidate{v, path})
		} else if rest, ok := strings.CutPrefix(name.ID, v.Name); ok && table[rest] != nil {
			found = append(found, candidate{v, table[rest]})
		}
	}
	if found == nil {
		return nil
	}
	if known := c.knownVariant(x); known != nil {
		if i := slices.IndexFunc(found, func(f candidate) bool { return f.Variant == known }); i >= 0 {
			found = found[i : i+1]
		}
	}
	c.observeField(name, found[0].Payload, found[0].path[len(found[0].path)-1])
	var s steps
	x = c.holdPlace(&s, x)
	has, place := typed.Expr(boolConst(false, name.Span)), typed.Expr(nil)
	for _, f := range found {
		field := c.follow(payloadOf(x, f.Variant), f.path)
		if has = or(has, hasTag(x, f.Variant)); place == nil {
			place = field
		} else if !types.Identical(field.Type(), place.Type()) || typed.QualifiersOf(field).BigEndian || r.Packed {
			return c.fail("member", name.Span, "the variants %s and %s of %s both have a field %s: match one of them, or write %s%s",
				found[0].Name, f.Name, r, name.ID, f.Name, name.ID)
		} else {
			place = trusted(choose(hasTag(x, f.Variant), addr(field), addr(place)))
		}
	}
	s.add(c.require(has, fmt.Sprintf("wrong variant: this %s has no field %s", r, name.ID), name.Span))
	return s.then(place)
}

// enumName returns x.name.
func (c *context) enumName(x typed.Expr, e *types.Enum) typed.Expr {
	span := x.Range()
	if k, ok := constInt(x); ok {
		if i := slices.IndexFunc(e.Members, func(m types.EnumMember) bool { return m.Value.Cmp(k) == 0 }); i >= 0 {
			return textConst(e.Members[i].Name, span)
		}
	}
	return directCall(c.helper("name of "+e.Name, key(e), []types.Type{e}, types.Str, span, func(c *context, args []typed.Expr) steps {
		var s steps
		for _, m := range e.Members {
			s.add(when(compare("==", args[0], &typed.Const{Node: at(e, span), Int: m.Value}), &typed.Return{X: textConst(m.Name, span)}))
		}
		return append(s, &typed.Return{X: textConst("?", span)})
	}), span, x)
}
