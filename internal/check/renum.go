package check

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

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
	declared, isWritten := c.declaredVariants(body, tag.Type)
	for _, d := range declared {
		name := d.name
		if d.tag != nil {
			next = d.tag
		} else {
			for isWritten[next.Int64()] || tags[next.Int64()] != "" {
				next = new(big.Int).Add(next, one)
			}
			next = c.enumerated(name, nil, next, tag.Type)
		}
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
		if d.fields != nil {
			c.payload(v.Payload, d.fields)
		}
	}
}

// declaredVariant is a variant as its renum's body has it.
type declaredVariant struct {
	name   *syntax.Name
	tag    *big.Int         // nil if it is left to be counted
	fields *syntax.TypeDecl // nil if it has none
}

// declaredVariants lists a renum's variants, and the tags that they spell out, which the counting passes over.
func (c *context) declaredVariants(body []syntax.Stmt, tagType types.Type) (list []declaredVariant, isWritten map[int64]bool) {
	isWritten = map[int64]bool{}
	for _, s := range body {
		if decl, ok := s.(*syntax.TypeDecl); ok {
			list = append(list, declaredVariant{name: decl.Name, fields: decl})
			continue
		}
		c.enumerators(s, func(name *syntax.Name, _, value syntax.Expr) {
			d := declaredVariant{name: name}
			if value != nil {
				d.tag = c.enumerated(name, value, zero, tagType)
				isWritten[d.tag.Int64()] = true
			}
			list = append(list, d)
		})
	}
	return list, isWritten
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

// zeroVariant returns the variant that a zeroed renum is, or nil.
func zeroVariant(r *types.Record) *types.Variant {
	if i := slices.IndexFunc(r.Variants, func(v *types.Variant) bool { return v.Tag == 0 }); i >= 0 {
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

// variantValue returns a variant that is named and not called: its tag where an integer is wanted, and otherwise itself.
func (c *context) variantValue(ref *variantRef, want types.Type) typed.Expr {
	if ref.record != nil && types.IsInteger(want) {
		return number(c.variant(ref.record, ref.name.ID).Tag, ref.Span)
	} else if ref.record != nil && len(c.variant(ref.record, ref.name.ID).Payload.Fields) > 0 {
		return c.fail("type", ref.Span, "the variant %s has fields: call it with their values", ref.name.ID)
	}
	return c.constructVariant(ref, nil, ref.Span, want)
}

func (c *context) constructVariant(ref *variantRef, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	r := ref.record
	if n := c.named[objectType(want)]; r == nil && n != nil && n.decl == ref.decl {
		r = n.record()
	} else if r == nil {
		var params []*syntax.Param
		for _, member := range ref.decl.syntax.Body {
			if variant, ok := member.(*syntax.TypeDecl); ok && variant.Name.ID == ref.name.ID {
				params = constructorParams(variant)
			}
		}
		var t types.Type
		if t, args = c.inferFrom(ref.decl, params, args, span); t == types.Invalid {
			return c.bad(span)
		}
		r = recordOf(t)
	}
	v := c.variant(r, ref.name.ID)
	if v == nil {
		return c.noMember(r, ref.name)
	}
	c.place(r)
	payload, ok := c.fromFields(v.Payload, args, span).(*typed.Composite)
	if !ok {
		return c.bad(span)
	}
	tag := typed.Item{Field: r.Fields[0], Value: intConst(r.Fields[0].Type, v.Tag, span)}
	return &typed.Composite{Node: at(r, span), Items: append([]typed.Item{tag}, payload.Items...)}
}
