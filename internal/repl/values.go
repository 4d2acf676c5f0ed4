package repl

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"maps"
	"slices"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// This file hashes what the variables hold. A later statement may rightly change how a value is stored: a str becomes
// a String, an int an optional, an object a reference to one. So the hash is of what a value means, and has no address.
// It does not look into closures, iterators and interfaces.

// maxDepth keeps a long linked list from using up Go's stack. What lies deeper is left out.
const maxDepth = 10_000

var valueSeed = maphash.MakeSeed()

// values has the hash of each variable, by the keys of Machine.Variables.
type values map[string]value

type value struct {
	name string
	hash uint64
}

func valuesOf(m *comptime.Machine) values {
	all := values{}
	for key, g := range m.Variables() {
		h := &hasher{machine: m, visited: map[object]bool{}}
		h.SetSeed(valueSeed)
		address, _ := m.Address(g)
		h.at(types.Stored(g.Type), address)
		all[key] = value{check.SourceName(g.Variable), h.Sum64()}
	}
	return all
}

// firstChange returns the name of a variable that differs in later values, or "".
func (v values) firstChange(later values) string {
	for _, key := range slices.Sorted(maps.Keys(v)) {
		if now, ok := later[key]; ok && now != v[key] {
			return now.name
		}
	}
	return ""
}

type hasher struct {
	maphash.Hash
	machine *comptime.Machine
	visited map[object]bool
	depth   int // of records, not counting those that a later statement may add
}

type object struct {
	typ     types.Type
	address uint64
}

func (h *hasher) size(t types.Type) int64 { return layout.Size(h.machine.Target(), t) }

func (h *hasher) number(n uint64) { maphash.WriteComparable(&h.Hash, n) }

func (h *hasher) text(text []byte) {
	h.number(uint64(len(text)))
	_, _ = h.Write(text)
}

func (h *hasher) none() { _, _ = h.WriteString("None") }

func word(data []byte) uint64 { return binary.LittleEndian.Uint64(data) }

// at hashes the value at an address, unless that is null or leads nowhere.
func (h *hasher) at(t types.Type, address uint64) {
	r, _ := types.Innermost(t).(*types.Record)
	isUnsized := t == types.Void || r != nil && !r.Placed
	switch {
	case address == 0:
		h.none()
	case !isUnsized && !h.visited[object{t, address}]:
		h.visited[object{t, address}] = true
		for item := range h.items(t, address, 1) {
			h.value(t, item)
		}
	}
}

// items yields the bytes of each value in an array.
func (h *hasher) items(t types.Type, address, count uint64) iter.Seq[[]byte] {
	size := max(h.size(t), 1)
	data, _ := h.machine.Read(address, int64(count)*size) // a pointer may dangle
	return slices.Chunk(data, int(size))
}

func (h *hasher) sequence(t types.Type, address, count uint64) {
	h.number(count)
	for item := range h.items(t, address, count) {
		h.value(t, item)
	}
}

// value hashes the value that some bytes start with.
func (h *hasher) value(t types.Type, data []byte) {
	switch t := t.(type) {
	case types.Basic:
		h.basic(t, data)
	case *types.Enum:
		h.basic(t.Base, data)
	case types.Pointer:
		h.at(t.Elem, word(data))
	case types.Slice:
		h.sequence(t.Elem, word(data), word(data[8:]))
	case types.Array:
		size := h.size(t.Elem)
		for i := range t.Len {
			h.value(t.Elem, data[i*size:])
		}
	case *types.Record:
		h.record(t, data)
	}
}

func (h *hasher) basic(t types.Basic, data []byte) {
	switch {
	case t == types.None, t == types.Str && word(data) == 0:
		h.none()
	case t == types.Str:
		text, _ := h.machine.Text(word(data))
		h.text([]byte(text))
	case t == types.Char:
		h.text(data[:1])
	default:
		size := t.Bits() / 8
		var wide [8]byte
		if types.IsSigned(t) && int8(data[size-1]) < 0 {
			copy(wide[:], bytes.Repeat([]byte{0xFF}, len(wide)))
		}
		copy(wide[:], data[:size])
		h.number(word(wide[:]))
		maphash.WriteComparable(&h.Hash, types.IsFloat(t)) // 0 and 0.0 have the same bits
	}
}

func (h *hasher) record(r *types.Record, data []byte) {
	isWrapper := r.Role == types.Text || r.Role == types.Optional || r.Kind == types.Shared
	if !isWrapper {
		h.depth++
		defer func() { h.depth-- }()
	}
	switch {
	case h.depth > maxDepth:
	case r.Role == types.Text && hasField(r, "_heap"):
		h.ownedText(r, data)
	case r.Role == types.List && hasField(r, "_items"):
		items := fieldOf(r, "_items")
		h.sequence(items.Type.(types.Pointer).Elem, word(data[items.Offset:]), word(data[fieldOf(r, "_length").Offset:]))
	case r.Role == types.Store && hasField(r, "entries"):
		h.table(r, data)
	case r.Kind == types.Renum:
		h.variant(r, data)
	case r.Kind == types.Shared:
		h.at(r.Args[0], word(data[r.Size-8:]))
	case r.Kind == types.Union && len(r.Fields) > 0:
		h.value(r.Fields[0].Type, data)
	case r.Kind == types.Struct, r.Kind == types.Class, r.Kind == types.Tuple:
		h.fields(r, data)
	}
}

func fieldOf(r *types.Record, name string) *types.Field {
	for _, f := range r.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

func hasField(r *types.Record, name string) bool { return fieldOf(r, name) != nil }

func (h *hasher) ownedText(r *types.Record, data []byte) {
	length := int64(word(data[fieldOf(r, "_length").Offset:]))
	text := data[fieldOf(r, "_storage").Offset:]
	if heap := word(data[fieldOf(r, "_heap").Offset:]); heap != 0 {
		text, _ = h.machine.Read(heap, length)
	}
	h.text(text[:min(uint64(length), uint64(len(text)))])
}

// table hashes the entries of a dict or a set that have not been removed.
func (h *hasher) table(r *types.Record, data []byte) {
	entries := fieldOf(r, "entries")
	entry := entries.Type.(types.Pointer).Elem.(*types.Record)
	used := word(data[fieldOf(r, "used").Offset:])
	if used == 0 {
		return
	}
	hash, key, value := fieldOf(entry, "hash"), fieldOf(entry, "key"), fieldOf(entry, "value")
	for item := range h.items(entry, word(data[entries.Offset:]), used) {
		if binary.LittleEndian.Uint32(item[hash.Offset:]) != 0 {
			h.value(key.Type, item[key.Offset:])
			h.value(value.Type, item[value.Offset:])
		}
	}
}

func (h *hasher) variant(r *types.Record, data []byte) {
	tag := r.Fields[0]
	var wide [8]byte
	copy(wide[:], data[tag.Offset:][:h.size(tag.Type)])
	i := slices.IndexFunc(r.Variants, func(v *types.Variant) bool { return uint64(v.Tag) == word(wide[:]) })
	if r.Role != types.Optional {
		h.number(word(wide[:]))
	} else if i == 0 {
		h.none()
	}
	if i >= 0 && r.Variants[i].Payload != nil {
		h.fields(r.Variants[i].Payload, data)
	}
}

// fields goes by name, as a base's fields move when a subclass makes it virtual.
func (h *hasher) fields(r *types.Record, data []byte) {
	fields := flatten(r, 0)
	slices.SortStableFunc(fields, func(a, b types.Field) int { return cmp.Compare(a.Name, b.Name) })
	for _, f := range fields {
		if f.BitField {
			h.text(data[f.Offset:][:(f.Bit+f.Width+7)/8])
		} else {
			h.value(f.Type, data[f.Offset:])
		}
	}
}

// flatten returns the fields of a record that lies at an offset, with those of its bases.
func flatten(r *types.Record, offset int64) []types.Field {
	var fields []types.Field
	for _, f := range r.Fields {
		placed := *f
		placed.Offset += offset
		if base, ok := f.Type.(*types.Record); ok && f.Base {
			fields = append(fields, flatten(base, placed.Offset)...)
		} else {
			fields = append(fields, placed)
		}
	}
	return fields
}
