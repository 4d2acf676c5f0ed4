package cimport

import (
	"cmp"
	"fmt"
	"math/big"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// tag reads the start of a struct, union or enum.
func (p *parser) tag(attrs *attributes) (keyword, name string) {
	keyword = p.next()
	if p.attributes(attrs); p.peek() != "{" && p.peek() != ":" {
		name = p.name()
	}
	if old := p.tags[name]; old != nil && tagKeyword(old) != keyword {
		p.fail("%s was declared as %s %[1]s", name, tagKeyword(old))
	}
	return keyword, name
}

func tagKeyword(t *ctype) string {
	if t.kind == tagged {
		return t.record.keyword
	}
	return "enum"
}

// member is a field as it was written.
type member struct {
	attributes
	name  string
	typ   *ctype
	width []token // nil unless it is a bit-field
}

func (p *parser) record() *ctype {
	var attrs attributes
	keyword, name := p.tag(&attrs)
	t := p.tags[name]
	if t == nil {
		t = &ctype{kind: tagged, record: &record{keyword: keyword, tag: name}}
		if name != "" {
			p.tags[name] = t
		}
	}
	r := t.record
	if name != "" && p.peek() != "{" {
		return t
	}
	if r.shape != nil {
		p.fail("%s is defined twice", r.spelling())
	}
	p.expect("{")
	p.inside, p.records = append(p.inside, t), append(p.records, t)
	var members []member
	for p.peek() != "}" {
		if !p.skipOther() {
			members = p.members(r, members)
		}
	}
	shape := &types.Record{MaxPack: int64(p.tokens[p.at].Pack)}
	shape.Module = moduleName(p.files[p.tokens[p.at].File])
	p.next()
	p.attributes(&attrs)
	if keyword == "union" {
		shape.Kind = types.Union
	}
	shape.Packed, shape.Aligned, r.transparent = attrs.packed, attrs.aligned, attrs.transparent
	r.why = try(func() {
		check(attrs.why)
		for _, m := range members {
			shape.Fields = append(shape.Fields, p.field(shape, m, attrs.bigEndian))
			r.members = append(r.members, m.typ)
			if inner := m.typ.innermost().record; inner != nil {
				r.foreign = cmp.Or(r.foreign, inner.foreign)
			}
		}
		shape.Name = r.name()
		check(layout.Place(p.target, shape))
		r.shape = shape
	})
	return t
}

// members reads one declaration inside a record.
func (p *parser) members(r *record, list []member) []member {
	spec := p.specifiers()
	adopt := func(name string) {
		if inner := spec.typ.record; spec.typ.kind == tagged && inner.spelling() == "" && inner.parent == nil {
			inner.parent, inner.member = r, name
		}
	}
	if p.accept(";") {
		// Microsoft's C embeds a record that has a name too.
		if spec.typ.kind == tagged && (spec.typ.record.spelling() == "" || p.target.OS == "windows") {
			adopt(fmt.Sprint("anon", len(list)))
			list = append(list, member{attributes: spec.attributes, typ: spec.typ})
		}
		return list
	}
	for {
		m := member{attributes: spec.attributes}
		name, build := p.declarator(&m.attributes)
		if p.attributes(&m.attributes); p.accept(":") {
			if m.width = p.until(",", ";", "__attribute__", "__attribute"); len(m.width) == 0 {
				p.unexpected("a width")
			}
			p.attributes(&m.attributes)
		} else if name == "" {
			p.unexpected("a name")
		}
		m.name, m.typ = name, p.apply(m.attributes, spec.typ, build)
		adopt(name)
		if list = append(list, m); !p.accept(",") {
			break
		}
	}
	if p.peek() != "}" {
		p.expect(";")
	}
	return list
}

// field describes a member to package layout.
func (p *parser) field(r *types.Record, m member, bigEndian bool) *types.Field {
	shape, err := m.typ.shape()
	check(err)
	elem := m.typ.innermost()
	if elem.isVoid() {
		p.fail("the member %s has type void", m.name)
	}
	f := &types.Field{
		Name: m.name, Type: shape, Const: elem.isConst, Volatile: elem.isVolatile, Atomic: elem.isAtomic,
		Aligned: m.aligned, Packed: m.packed, BigEndian: bigEndian && elem.kind == scalar,
	}
	switch {
	case m.width != nil:
		width, err := p.count(m.width)
		check(err)
		if !m.typ.isInteger() || width > int64(m.typ.basic.Bits()) || width == 0 && m.name != "" {
			p.fail("the bit-field %s needs an integer type of at most 64 bits, and a width that fits it", m.name)
		}
		f.Name, f.BitField, f.Width = cmp.Or(m.name, "_"), true, int(width)
	case m.name == "":
		f.Embedded = true
	}

	// A typedef's alignment replaces the natural one. Packing overrides it, except for Microsoft.
	align, natural := m.typ.typedefAlign(), layout.Align(p.target, shape)
	switch microsoft := p.target.BitFields == target.Microsoft; {
	case align == 0, align == natural && !microsoft:
	case f.BitField:
		p.fail("the bit-field %s has a type with an alignment of its own", m.name)
	case microsoft:
		f.Aligned = max(f.Aligned, align)
	case !r.Packed && !f.Packed:
		f.Aligned, f.Packed = max(f.Aligned, align), align < natural
	}
	return f
}

func (p *parser) enum() *ctype {
	var attrs attributes
	_, name := p.tag(&attrs)
	var fixed *ctype
	if p.peek() == ":" && p.startsType(1) {
		p.next()
		if fixed = p.specifiers().typ; !fixed.isInteger() {
			p.fail("an enum is stored as an integer")
		}
	}
	t := p.tags[name]
	if t == nil { // an enum that is only declared is completed in place
		t = brokenBy(p.errorf("enum %s is declared but not defined", name))
		if fixed != nil {
			t = basic(fixed.basic)
		}
		if name != "" {
			p.tags[name] = t
		}
	}
	if name != "" && p.peek() != "{" {
		return t
	}
	p.expect("{")
	members := p.enumerators(fixed)
	e := &types.Enum{Named: types.Named{Name: name, Module: moduleName(p.files[p.tokens[p.at-1].File])}}
	p.attributes(&attrs)

	low, high, why := new(big.Int), new(big.Int), attrs.why
	for _, m := range members {
		if m.value.why != nil {
			why = cmp.Or(why, m.value.why)
			continue
		}
		e.Members = append(e.Members, types.EnumMember{Name: m.name, Value: m.value.n})
		if m.value.n.Cmp(low) < 0 {
			low = m.value.n
		} else if m.value.n.Cmp(high) > 0 {
			high = m.value.n
		}
	}
	switch {
	case fixed != nil:
		e.Base = fixed.basic
	case why != nil:
		*t = *brokenBy(why)
		return t
	case p.target.Env == "msvc":
		e.Base = types.Int32
	default:
		e.Base = storageFor(low, high, attrs.packed)
	}
	if attrs.mode != "" {
		if *t = *p.withMode(basic(e.Base), attrs.mode); t.kind != scalar {
			return t
		}
		e.Base = t.basic
	}
	*t = ctype{basic: e.Base, enum: e, aligned: attrs.aligned}
	for _, m := range members {
		if m.value.why == nil && (fixed != nil || !fits(m.value.n, types.Int32)) {
			*m.value = integer(basic(e.Base), m.value.n)
		}
	}
	p.inside = append(p.inside, t)
	return t
}

// storageFor returns the type in which gcc stores an enum with values from low to high.
func storageFor(low, high *big.Int, packed bool) types.Basic {
	size := int64(4)
	if packed {
		size = 1
	}
	for ; ; size *= 2 {
		if b := types.IntOf(size, low.Sign() < 0); size == 8 || fits(low, b) && fits(high, b) {
			return b
		}
	}
}

func (p *parser) enumerators(fixed *ctype) (list []*entity) {
	v := integer(basic(types.Int32), big.NewInt(-1))
	for !p.accept("}") {
		name := p.name()
		if p.attributes(new(attributes)); p.accept("=") {
			if err := p.within(p.until(",", ";"), func(q *parser) { v = q.integerConstant() }); err != nil {
				v = value{typ: v.typ, why: err}
			}
		} else if v.why == nil {
			if v.n = new(big.Int).Add(v.n, big.NewInt(1)); !fits(v.n, v.typ.basic) {
				v.typ = basic(types.Int64)
			}
		}
		switch {
		case v.why != nil:
		case fixed != nil:
			v = integer(fixed, v.n)
		case fits(v.n, types.Int32):
			v.typ = basic(types.Int32)
		}
		e := &entity{kind: enumerator, name: name, typ: v.typ, value: new(v)}
		if p.names[name], list = e, append(list, e); p.peek() != "}" && !p.accept(",") {
			p.unexpected("',' or '}'")
		}
	}
	return list
}
