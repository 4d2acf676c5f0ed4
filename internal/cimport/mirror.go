package cimport

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// This file gives the arguments of a macro their C types, and writes C types out for a shim.

// mirrors are the C types of one use's Viper types.
type mirrors struct {
	*Header
	checker  Checker
	known    map[types.Type]*ctype
	invented []*record // those that no header has
}

func (m *mirrors) of(t types.Type) *ctype {
	switch t := types.Underlying(t).(type) {
	case types.Basic:
		return m.ofBasic(t)
	case types.Pointer:
		return pointerTo(m.of(t.Elem).qualified(t.Const, t.Volatile).atomic(t.Atomic))
	case types.Array:
		if !t.BigEndian {
			return arrayOf(m.of(t.Elem), t.Len)
		}
	case *types.Callable:
		f := &ctype{kind: function, elem: m.of(t.Result), variadic: t.Variadic}
		for _, p := range t.Params {
			f.params = append(f.params, param{typ: m.of(p)})
		}
		return pointerTo(f)
	}
	if m.known[t] == nil {
		m.known[t] = m.declaredAs(t)
	}
	if m.known[t] == nil {
		m.define(t)
	}
	return m.known[t]
}

func (m *mirrors) ofBasic(t types.Basic) *ctype {
	switch t {
	case types.Char:
		return m.scope.char
	case types.Str:
		return pointerTo(m.scope.char)
	case types.None:
		return pointerTo(basic(types.Void))
	case types.Meta:
		return basic(types.Uint32)
	}
	return basic(t)
}

// declaredAs returns the header's own type that translates to t, or nil.
func (m *mirrors) declaredAs(t types.Type) *ctype {
	r, isRecord := t.(*types.Record)
	if !isRecord {
		return nil
	}
	for _, candidate := range m.scope.records {
		if candidate.record.name() == r.Name && candidate.record.why == nil && m.translateRecord(candidate.record) == r {
			return candidate
		}
	}
	if declared := m.scope.tags[r.Name]; declared != nil && declared.kind == tagged && declared.record.shape == nil && m.session.declares(r) {
		return declared // another header defines it
	}
	return nil
}

// define makes a struct with the size of t, and with those of its fields that C would store alike.
func (m *mirrors) define(t types.Type) {
	m.checker.Place(t)
	r := &record{keyword: "struct", tag: fmt.Sprint("viper_record", len(m.invented)), viper: t, isManaged: m.checker.IsManaged(t)}
	m.known[t], m.invented = &ctype{kind: tagged, record: r}, append(m.invented, r)
	original, _ := t.(*types.Record)
	if original != nil && (original.Opaque || original.Library || original.Virtual) { // C may only point to it
		return
	}
	r.shape = &types.Record{Placed: true, Size: layout.Size(m.scope.target, t), Align: layout.Align(m.scope.target, t)}
	if original == nil || original.Kind != types.Struct && original.Kind != types.Class {
		return
	}
	for _, f := range original.Fields {
		if !f.BitField && !f.BigEndian && !f.Embedded && identifier.MatchString(f.Name) && isName(f.Name) {
			r.shape.Fields = append(r.shape.Fields, f)
			r.members = append(r.members, m.of(f.Type).qualified(f.Const, f.Volatile))
		}
	}
}

// definitions writes the records that no header has, each after those that it holds.
func (m *mirrors) definitions() string {
	var text strings.Builder
	for _, r := range m.invented {
		text.WriteString(r.spelling() + "; ")
	}
	var written []*record
	var write func(r *record)
	write = func(r *record) {
		if r == nil || r.viper == nil || r.shape == nil || slices.Contains(written, r) {
			return
		}
		written = append(written, r)
		for _, member := range r.members {
			write(member.innermost().record)
		}
		text.WriteString(m.definition(r))
	}
	for _, r := range m.invented {
		write(r)
	}
	return text.String()
}

func (m *mirrors) definition(r *record) string {
	var members strings.Builder
	at := int64(0)
	padTo := func(end int64) {
		if end > at {
			fmt.Fprintf(&members, "char viper_padding%d[%d]; ", at, end-at)
		}
	}
	for i, f := range r.shape.Fields {
		padTo(f.Offset)
		fmt.Fprintf(&members, "%s %s; ", m.spell(r.members[i]), f.Name)
		at = f.Offset + layout.Size(m.scope.target, f.Type)
	}
	padTo(r.shape.Size)
	return fmt.Sprintf("struct __attribute__((__packed__, __aligned__(%d))) %s { %s};\n", r.shape.Align, r.tag, &members)
}

// spell writes a type so that a name or a star may follow it.
func (m *mirrors) spell(t *ctype) string {
	var text string
	switch t.kind {
	case scalar:
		text = m.spellScalar(t)
	case pointer:
		text = m.spell(t.elem) + " *"
	case array:
		text = fmt.Sprintf("__typeof__(%s[%d])", m.spell(t.elem), max(t.length, 0))
	case function:
		text = fmt.Sprintf("__typeof__(%s(%s))", m.spell(t.elem), m.spellParams(t))
	default:
		text = spellRecord(t.record)
	}
	if t.isAtomic {
		text += " _Atomic"
	} else if t.isVolatile {
		text += " volatile"
	}
	if t.isConst {
		text += " const"
	}
	return text
}

// spellScalar writes a 64-bit integer as the target's int64_t is defined.
func (m *mirrors) spellScalar(t *ctype) string {
	if t.plainChar {
		return "char"
	}
	text, _ := spellForShim(t)
	if m.scope.target.LongSize == 8 {
		return strings.Replace(text, "long long", "long", 1)
	}
	return text
}

func (m *mirrors) spellParams(f *ctype) string {
	var params []string
	for _, p := range f.params {
		params = append(params, m.spell(p.typ))
	}
	if f.variadic {
		params = append(params, "...")
	}
	return cmp.Or(strings.Join(params, ", "), "void")
}

// spellRecord reaches a record without a name through the member that it is the type of.
func spellRecord(r *record) string {
	if r.spelling() != "" {
		return r.spelling()
	}
	if r.parent != nil {
		if t, _, _ := findMember(&ctype{kind: tagged, record: r.parent}, r.member); t != nil {
			object := fmt.Sprintf("((%s *)0)->%s", spellRecord(r.parent), r.member)
			for ; t.kind != tagged; t = t.elem {
				object = "(*" + object + ")"
			}
			return "__typeof__(" + object + ")"
		}
	}
	panic(failure{errors.New("it is given a record that has no name in C")})
}
