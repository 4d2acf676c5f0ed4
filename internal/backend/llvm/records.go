package llvm

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/abi"
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

var classTypes = [...]string{"void", "i1", "i8", "i16", "i32", "i64", "float", "double", "ptr"}

func memoryType(c ir.Class) string { return classTypes[max(c, ir.I8)] }

func byteArray(size int64) string { return "[" + itoa(size) + " x i8]" }

// records names a struct for each record. The names are for readers: every access uses a byte offset.
type records struct {
	target *target.Target
	known  map[*types.Record]shape
	taken  map[string]bool
	text   bytes.Buffer
}

// shape is an LLVM type as large as some Viper type, and the alignment that LLVM gives it.
type shape struct {
	name  string
	align int64
}

func newRecords(t *target.Target) records {
	return records{target: t, known: map[*types.Record]shape{}, taken: map[string]bool{}}
}

// storage returns a type of size bytes, or one byte if that is 0, for memory that holds t, which may be nil.
func (r *records) storage(t types.Type, size int64) string {
	r.mention(t)
	if t != nil && size > 0 && backend.Placed(t) && layout.Size(r.target, t) == size {
		return r.shape(t).name
	}
	return byteArray(max(size, 1))
}

// mention defines the record that t is, or points at.
func (r *records) mention(t types.Type) {
	switch t := t.(type) {
	case types.Pointer:
		r.mention(t.Elem)
	case *types.Record:
		if backend.Placed(t) {
			r.shape(t)
		}
	}
}

func (r *records) shape(t types.Type) shape {
	switch t := t.(type) {
	case types.Array:
		elem := r.shape(t.Elem)
		return shape{"[" + itoa(max(t.Len, 0)) + " x " + elem.name + "]", elem.align}
	case types.Slice, *types.Interface:
		return r.body(abi.Equivalent(r.target, t))
	case *types.Record:
		s, ok := r.known[t]
		if !ok {
			s = r.define(t)
			r.known[t] = s
		}
		return s
	}
	return shape{memoryType(ir.ClassOf(t)), layout.Align(r.target, t)}
}

func (r *records) define(t *types.Record) shape {
	body := r.body(abi.Equivalent(r.target, t))
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(t.Module)) // a hash never fails
	name := fmt.Sprintf("%016x.%s", hash.Sum64(), t.Name)
	for r.taken[name] {
		name += "." + strconv.Itoa(len(r.known))
	}
	r.taken[name] = true
	put(&r.text, "%", quote(name), " = type ", body.name, "\n")
	return shape{"%" + quote(name), body.align}
}

// body lists a record's fields, with bytes for bit-fields and unions. It is packed only if LLVM would misplace one.
func (r *records) body(t *types.Record) shape {
	type member struct {
		shape
		offset, size int64
	}
	var members []member
	align, packed := int64(1), false
	for _, f := range t.Fields {
		if f.BitField || t.Kind == types.Union {
			continue
		}
		m := member{offset: f.Offset, size: layout.Size(r.target, f.Type)}
		if union, ok := f.Type.(*types.Record); ok && union.Kind == types.Union && union.Name == "" {
			m.shape = shape{byteArray(m.size), 1}
		} else {
			m.shape = r.shape(f.Type)
		}
		members, align, packed = append(members, m), max(align, m.align), packed || m.offset%m.align != 0
	}
	packed = packed || t.Size%align != 0
	var parts []string
	var end int64
	pad := func(to, align int64) {
		if to > end && (packed || to-end >= align) {
			parts = append(parts, byteArray(to-end))
		}
	}
	for _, m := range members {
		pad(m.offset, m.align)
		parts, end = append(parts, m.name), m.offset+m.size
	}
	pad(t.Size, align)
	if packed {
		return shape{"<{ " + strings.Join(parts, ", ") + " }>", 1}
	}
	return shape{"{ " + strings.Join(parts, ", ") + " }", align}
}
