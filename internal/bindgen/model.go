package bindgen

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/viper/viper/internal/abi"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// model is a library in C's terms: its only aggregates are arrays, structs and unions.
type model struct {
	name    string
	target  *target.Target
	enums   []*types.Enum
	records []*types.Record // the opaque ones, then the others, each after those that it holds

	functions  []function
	classes    []*class
	classOf    map[types.Type]*class // by the class and by its handle
	exceptions []*types.Record

	slices map[*types.Record]types.Type // to the type of their elements
	slots  map[*types.Record]bool       // the unions inside renums
	held   map[*types.Record]bool       // by value, in another record

	plain   map[types.Type]*types.Record // by the Viper type
	seen    map[*types.Enum]bool
	pending []types.Type // pointed to, and perhaps not defined yet
	defined []*types.Record
	err     error
}

func newModel(lib Library) (*model, error) {
	m := &model{
		name: lib.Name, target: lib.Target, classOf: map[types.Type]*class{}, exceptions: lib.Exceptions,
		slices: map[*types.Record]types.Type{}, slots: map[*types.Record]bool{}, held: map[*types.Record]bool{},
		plain: map[types.Type]*types.Record{}, seen: map[*types.Enum]bool{},
	}
	m.declareClasses(lib.Classes)
	for _, t := range lib.Types {
		_, isInterface := t.(*types.Interface)
		if r, ok := t.(*types.Record); ok && r.Counted {
			m.mention(t) // C cannot make one, since counts lie before it
		} else if !isInterface {
			m.value(t)
		}
	}
	for _, e := range lib.Exports {
		if e.Signature == nil && e.Bridge == nil {
			continue
		}
		if e.Signature != nil && e.Signature.Variadic {
			return nil, fmt.Errorf("cannot write bindings for %s, which is variadic", e.Name)
		}
		m.addFunction(e)
	}
	for _, c := range m.classes {
		m.addMembers(c)
	}
	// A class from elsewhere is a handle: its fields are its own business.
	for i := 0; i < len(m.pending); i++ { //nolint:intrange // the list grows
		if r, ok := m.pending[i].(*types.Record); !ok || r.Placed && !r.Opaque && !r.Library && r.Kind != types.Class {
			m.value(m.pending[i])
		}
	}
	for _, t := range m.pending {
		if m.plain[t].Opaque {
			m.records = append(m.records, m.plain[t])
		}
	}
	m.records = append(m.records, m.defined...)
	return m, m.err
}

// signature converts a function's types. The records that it passes by value go through convert.
func (m *model) signature(c *types.Callable, convert func(types.Type) types.Type) *types.Callable {
	passed := func(t types.Type) types.Type {
		if a, ok := t.(types.Array); ok {
			t = types.Pointer{Elem: a.Elem}
		} else if types.IsClass(t) {
			t = types.Pointer{Elem: t}
		}
		return convert(t)
	}
	result := &types.Callable{Result: types.Void, Variadic: c.Variadic}
	for _, p := range c.Params {
		result.Params = append(result.Params, passed(p))
	}
	if c.Result != types.None {
		result.Result = passed(c.Result)
	}
	return result
}

// mention converts a type without defining the records in it.
func (m *model) mention(t types.Type) types.Type {
	switch t := t.(type) {
	case types.Pointer:
		for a, ok := t.Elem.(types.Array); ok; a, ok = t.Elem.(types.Array) { // its elements may not be defined yet
			t.Elem = a.Elem
		}
		t.Elem = m.mention(t.Elem)
		return t
	case *types.Callable:
		return m.signature(t, m.mention)
	case *types.Enum:
		if !m.seen[t] {
			m.seen[t], m.enums = true, append(m.enums, t)
		}
	case types.Slice, *types.Record, *types.Interface:
		if m.plain[t] == nil {
			m.plain[t], m.pending = m.declare(t), append(m.pending, t)
		}
		return m.plain[t]
	case types.Basic:
		switch t {
		case types.None:
			return types.VoidPointer
		case types.Meta:
			return types.Uint32
		}
	}
	return t
}

func (m *model) declare(t types.Type) *types.Record {
	r := &types.Record{Named: types.Named{Name: strings.ReplaceAll(t.String(), "*", "_ptr")}, Opaque: true}
	if from, ok := t.(*types.Record); ok {
		if r.Doc = from.Doc; from.Kind == types.Union {
			r.Kind = types.Union
		}
		if strings.HasSuffix(from.Module, ".h") { // its own header may be included too
			r.Name = m.name + "_" + r.Name
		}
	}
	return r
}

// value converts the type of something that is stored or passed whole.
func (m *model) value(t types.Type) types.Type {
	if a, ok := t.(types.Array); ok {
		a.Elem = m.value(a.Elem)
		return a
	}
	result := m.mention(t)
	if r, ok := result.(*types.Record); ok && r.Opaque {
		m.define(r, t)
	}
	return result
}

func (m *model) define(r *types.Record, t types.Type) {
	from := abi.Equivalent(m.target, t)
	if original, ok := t.(*types.Record); ok && (original.Opaque || !original.Placed) {
		m.err = fmt.Errorf("cannot write bindings for %s, which is declared but not defined", t)
		return
	}
	r.Opaque, r.Packed, r.Aligned, r.MaxPack = false, from.Packed, from.Aligned, from.MaxPack
	for _, f := range from.Fields {
		r.Fields = append(r.Fields, new(*f))
	}
	m.nameParts(r, t)
	for _, f := range r.Fields {
		f.Type = m.value(f.Type)
		if inner, ok := innermost(f.Type).(*types.Record); ok {
			m.held[inner] = true
		}
	}
	if s, ok := t.(types.Slice); ok {
		if _, isArray := s.Elem.(types.Array); !isArray {
			m.slices[r] = m.mention(s.Elem)
		}
	}
	if err := layout.Place(m.target, r); err != nil {
		m.err = err
	}
	if size, align := layout.Size(m.target, t), layout.Align(m.target, t); r.Align < align && r.Size <= size {
		r.Size, r.Align, r.Aligned = size, align, align
	}
	if r.Size != layout.Size(m.target, t) || !slices.EqualFunc(r.Fields, from.Fields, func(a, b *types.Field) bool { return a.Offset == b.Offset }) {
		m.err = fmt.Errorf("cannot write bindings for %s: no C declaration has its layout", t)
	}
	m.defined = append(m.defined, r)
}

// nameParts names the fields that Viper's own source does not.
func (m *model) nameParts(r *types.Record, t types.Type) {
	var names []string
	switch t := t.(type) {
	case types.Slice:
		names, r.Fields[0].Type = []string{"data", "len"}, types.Pointer{Elem: t.Elem, Const: t.Const}
	case *types.Interface:
		names = []string{"type_number", "unused", "data"}
	case *types.Record:
		if t.Virtual {
			names = []string{"header_type", "header_home"}
		} else if t.Kind == types.Renum {
			m.nameSlots(r, t)
		} else if types.IsHandle(t) {
			hideHandle(r)
		}
	}
	for i, f := range r.Fields {
		switch {
		case i < len(names):
			f.Name = names[i]
		case f.Embedded:
			f.Name = strings.ToLower(f.Name)
		}
	}
}

// hideHandle leaves C only the room that a handle takes, since C cannot count.
func hideHandle(r *types.Record) {
	for i, f := range r.Fields {
		f.Name = fmt.Sprint("private", i+1)
		if types.IsAddress(f.Type) {
			f.Type = types.VoidPointer
		}
	}
}

func (m *model) nameSlots(r, renum *types.Record) {
	kinds := &types.Enum{Named: types.Named{Name: r.Name + "_Kind"}, Base: types.Underlying(r.Fields[0].Type).(types.Basic)}
	r.Fields[0].Name, r.Fields[0].Type = "tag", kinds
	slots := r.Fields[1:]
	members := make([][]*types.Field, len(slots))
	for _, v := range renum.Variants {
		kinds.Members = append(kinds.Members, types.EnumMember{Name: v.Name, Value: big.NewInt(v.Tag)})
		if v.Payload != nil {
			for k, f := range v.Payload.Fields {
				members[k] = append(members[k], &types.Field{Name: v.Name + "_" + f.Name, Type: f.Type, BigEndian: f.BigEndian})
			}
		}
	}
	for k, f := range slots {
		union := *f.Type.(*types.Record)
		f.Name = fmt.Sprint("slot", k+1)
		union.Name, union.Fields, f.Type = r.Name+"_"+f.Name, members[k], &union
		m.slots[m.mention(&union).(*types.Record)] = true
	}
}

func innermost(t types.Type) types.Type {
	for a, ok := t.(types.Array); ok; a, ok = t.(types.Array) {
		t = a.Elem
	}
	return t
}

func isFlexible(t types.Type) bool {
	a, ok := t.(types.Array)
	return ok && a.Len == types.Flexible
}

// bitRun describes a field that is reached through its bits: a bit-field, or swapped numbers.
type bitRun struct {
	elem        types.Type
	start       int64 // in bits
	width       int
	count       int64 // of elements, all dimensions together; 0 for one number, or types.Flexible
	big, signed bool
}

func (m *model) bitRun(f *types.Field) (run bitRun, ok bool) {
	run = bitRun{elem: innermost(f.Type), start: 8*f.Offset + int64(f.Bit), width: f.Width, big: f.BigEndian}
	b, isNumber := types.Underlying(run.elem).(types.Basic)
	run.signed = types.IsSigned(run.elem)
	if f.BitField {
		if e, isEnum := run.elem.(*types.Enum); isEnum {
			run.signed = slices.ContainsFunc(e.Members, func(m types.EnumMember) bool { return m.Value.Sign() < 0 })
		}
		return run, f.Name != "_"
	}
	for a, isArray := f.Type.(types.Array); isArray; a, isArray = a.Elem.(types.Array) {
		if run.big = run.big || a.BigEndian; a.Len == 0 {
			return run, false
		} else if run.count != types.Flexible {
			run.count = max(run.count, 1) * a.Len
		}
	}
	run.width = b.Bits()
	return run, isNumber && run.big && run.width > 8
}

// part is a stretch of a record as Go and Python declare it: one field, or bytes.
type part struct {
	field        *types.Field // nil for bytes
	offset, size int64
}

// split divides r for a language that has only naturally aligned fields. The fields that it cannot declare are
// returned as hidden, and lie among the bytes. The members of a renum's slots count as its own.
func (m *model) split(r *types.Record) (parts []part, hidden []*types.Field) {
	at := int64(0)
	fill := func(end int64) {
		if end > at {
			parts = append(parts, part{offset: at, size: end - at})
		}
	}
	for _, f := range r.Fields {
		size, align := layout.Size(m.target, f.Type), m.naturalAlign(f.Type)
		inner, _ := f.Type.(*types.Record)
		switch _, inBits := m.bitRun(f); {
		case m.slots[inner]:
			for _, member := range inner.Fields {
				moved := *member
				moved.Offset, hidden = f.Offset, append(hidden, &moved)
			}
		case f.BitField && !inBits, size == 0 && !isFlexible(f.Type):
		case inBits || size == 0 || r.Kind == types.Union || f.Offset%align != 0 || r.Align < align:
			hidden = append(hidden, f)
		default:
			if len(hidden) > 0 || f.Offset != (at+align-1)/align*align {
				fill(f.Offset)
			}
			parts, at = append(parts, part{f, f.Offset, size}), f.Offset+size
		}
	}
	if align := m.naturalAlign(r); len(hidden) > 0 || r.Size != (at+align-1)/align*align {
		fill(r.Size)
	}
	return parts, hidden
}

// naturalAlign is the alignment that Go and ctypes give t, which is never more than their widest number's.
func (m *model) naturalAlign(t types.Type) int64 {
	return min(layout.Align(m.target, t), m.target.Int64Align)
}

// needsAligner reports whether the declared fields of r leave it less aligned than it can be.
func (m *model) needsAligner(r *types.Record, parts []part) bool {
	align := m.naturalAlign(r)
	return align > 1 && !slices.ContainsFunc(parts, func(p part) bool { return p.field != nil && m.naturalAlign(p.field.Type) == align })
}
