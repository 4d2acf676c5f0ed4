package c

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// debugTypes writes C types that have the size and the fields of Viper's, with the marks that the printers look for.
// Only a debugger reads through them. Each record is packed, and its padding is written out.
type debugTypes struct {
	program    *ir.Program
	text       bytes.Buffer
	names      map[types.Type]string
	references map[types.Type]string
	defined    map[types.Type]bool // of those that are C records
	postponed  []types.Type        // C records that have a name, and may need no more
	count      int
	hasNumbers bool // a value may hold the number of a type
}

const packed = " __attribute__((packed)) "

func newDebugTypes(p *ir.Program) *debugTypes {
	return &debugTypes{program: p, names: map[types.Type]string{}, references: map[types.Type]string{}, defined: map[types.Type]bool{}}
}

func (d *debugTypes) write(parts ...string) {
	for _, part := range parts {
		d.text.WriteString(part)
	}
}

// finish returns all the declarations. The first of several units has the table of types, in case another needs it.
func (d *debugTypes) finish(needsTable bool) []byte {
	d.definePostponed()
	if (needsTable || d.hasNumbers) && len(d.program.Live) > 0 && !d.program.Freestanding {
		var members strings.Builder
		for _, f := range backend.TableMembers(d.program) {
			members.WriteString(" " + d.complete(f.Type) + " " + f.Name + ";")
		}
		d.definePostponed()
		d.write("static union ", backend.TypeTable, " {", members.String(), " } ", backend.TypeTable, " __attribute__((used));\n")
	}
	return d.text.Bytes()
}

func (d *debugTypes) definePostponed() {
	for len(d.postponed) > 0 {
		t := d.postponed[0]
		d.postponed = d.postponed[1:]
		d.complete(t)
	}
}

// size is 0 for a type that has no C form.
func (d *debugTypes) size(t types.Type) int64 {
	if !backend.Placed(t) {
		return 0
	}
	return max(layout.Size(d.program.Target, t), 0)
}

// variable returns the type of a variable. One that refers to an object is marked, so that the object is printed.
func (d *debugTypes) variable(t types.Type, ref bool) string {
	if _, isPointer := t.(types.Pointer); !isPointer || !ref {
		return d.complete(t)
	}
	if d.references[t] == "" {
		d.references[t] = d.typedef(d.name(t), "reference", t.String(), "")
	}
	return d.references[t]
}

func (d *debugTypes) newName(mark, shown string) string {
	d.count++
	return backend.MarkPrefix + mark + "_" + strconv.Itoa(d.count) + "_" + escape(shown)
}

func (d *debugTypes) typedef(base, mark, shown, suffix string) string {
	name := d.newName(mark, shown)
	d.write("typedef ", base, " ", name, suffix, ";\n")
	return name
}

// name returns a type that may be incomplete, which is enough for a pointer's target.
func (d *debugTypes) name(t types.Type) string {
	if d.names[t] == "" {
		d.names[t] = d.declare(t)
	}
	return d.names[t]
}

// complete returns a type that has its size.
func (d *debugTypes) complete(t types.Type) string {
	name := d.name(t)
	if isDefined, isRecord := d.defined[t]; isRecord && !isDefined {
		d.defined[t] = true
		d.write("struct", packed, name, " {", d.members(t), " };\n")
		if size := d.size(t); size > 0 { // a variable's storage depends on it
			d.write("_Static_assert(sizeof(", name, ") == ", itoa(size), ", \"size\");\n")
		}
	}
	return name
}

func (d *debugTypes) declare(t types.Type) string {
	mark := backend.Mark(t)
	switch t := t.(type) {
	case types.Pointer:
		return d.pointer(t.Elem)
	case *types.Callable:
		return "ptr"
	case types.Array:
		if t.BigEndian || d.size(t) == 0 {
			return d.bytes(t)
		}
		return d.typedef(d.complete(t.Elem), mark, t.String(), "["+itoa(t.Len)+"]")
	case *types.Enum:
		return d.enumeration(t)
	case types.Basic:
		if mark == "" {
			return d.basic(t)
		}
		return d.typedef(d.basic(t), mark, t.String(), "")
	case *types.Record:
		d.hasNumbers = d.hasNumbers || t.Virtual || types.IsHandle(t)
		switch {
		case t.Kind == types.Shared && len(t.Fields) == 1:
			return d.typedef(d.pointer(t.Args[0]), mark, t.Name, "")
		case t.Kind == types.Weak && len(t.Fields) == 1:
			return d.typedef(d.pointer(d.block(t)), mark, t.Name, "")
		case !backend.Placed(t):
			return "void"
		case !hasPlainFields(t):
			return d.bytes(t)
		}
	}
	name := d.newName(mark, t.String())
	d.write("typedef struct ", name, " ", name, ";\n")
	d.defined[t] = false
	d.postponed = append(d.postponed, t)
	return name
}

func (d *debugTypes) basic(t types.Basic) string {
	switch {
	case t == types.Str:
		return "char *"
	case t == types.Char:
		return "char"
	case t == types.None:
		return "ptr"
	case t.Bits() == 0:
		return "void"
	case types.IsFloat(t):
		return "f" + strconv.Itoa(t.Bits())
	case types.IsSigned(t):
		return "i" + strconv.Itoa(t.Bits())
	}
	return "u" + strconv.Itoa(t.Bits())
}

// pointer does not lead to an array of records, for which C wants the record complete, though it may be unfinished.
func (d *debugTypes) pointer(target types.Type) string {
	inner := types.Innermost(target)
	if _, isBasic := inner.(types.Basic); inner != target && !isBasic {
		return "ptr"
	}
	return d.name(target) + " *"
}

// bytes describes a type whose parts C cannot place or read.
func (d *debugTypes) bytes(t types.Type) string {
	return d.typedef("u8", "opaque", t.String(), "["+itoa(d.size(t))+"]")
}

// block returns what a weak handle points to: the counts, and then the object.
func (d *debugTypes) block(weak *types.Record) types.Type {
	offset := layout.CountsSize(d.program.Target)
	return &types.Record{
		Named: types.Named{Name: weak.Name}, Placed: true, Size: offset + d.size(weak.Args[0]),
		Fields: []*types.Field{{Name: "object", Type: weak.Args[0], Offset: offset}},
	}
}

// enumeration is a union, since the size of C's enum is the compiler's choice. The empty array only keeps the names.
func (d *debugTypes) enumeration(e *types.Enum) string {
	members := []string{}
	for _, m := range e.Members {
		suffix := "ull"
		if types.IsSigned(e) {
			suffix = "ll"
		}
		members = append(members, d.newName("member", m.Name)+" = "+m.Value.String()+suffix)
	}
	if len(members) == 0 {
		return d.basic(e.Base)
	}
	return d.typedef("union"+packed+"{ "+d.basic(e.Base)+" value; enum { "+strings.Join(members, ", ")+" } __members[0]; }", "enum", e.Name, "")
}

func hasPlainFields(r *types.Record) bool {
	for _, f := range r.Fields {
		inner, isRecord := f.Type.(*types.Record)
		if f.BitField || f.BigEndian || f.Embedded && isRecord && !hasPlainFields(inner) {
			return false
		}
	}
	return true
}

// members returns the body of the C record for a type.
func (d *debugTypes) members(t types.Type) string {
	word := d.program.Target.PointerSize
	r, _ := t.(*types.Record)
	numbered := func(name string, offset int64) *types.Record {
		d.hasNumbers = true
		return &types.Record{Fields: []*types.Field{{Name: "type", Type: types.Uint32}, {Name: name, Type: types.VoidPointer, Offset: offset}}}
	}
	if slice, isSlice := t.(types.Slice); isSlice {
		r = &types.Record{Fields: []*types.Field{
			{Name: "data", Type: types.Pointer{Elem: slice.Elem}}, {Name: "len", Type: types.IntOf(word, true), Offset: word},
		}}
	} else if r == nil { // an interface
		r = numbered("data", 8)
	} else if types.IsHandle(r) {
		r = numbered("object", word)
	}
	return d.fields(r, d.size(t), &names{reserved: reservedForFields})
}

// fields lays out a record in exactly size bytes. Those that it embeds share its names.
func (d *debugTypes) fields(r *types.Record, size int64, taken *names) string {
	if r.Kind == types.Union || len(r.Variants) > 0 {
		return " union" + packed + "{" + d.alternatives(r, taken) + d.padding(size) + " };"
	}
	var text strings.Builder
	var at int64
	if r.Virtual {
		text.WriteString(" u32 __class, __home;")
		at = types.HeaderSize
	}
	for _, f := range r.Fields {
		end := f.Offset + d.size(f.Type)
		if fits := f.Offset >= at && end <= size; fits && end > f.Offset {
			text.WriteString(d.padding(f.Offset-at) + d.field(f, taken))
			at = end
		}
	}
	return text.String() + d.padding(size-at)
}

func (d *debugTypes) alternatives(r *types.Record, taken *names) string {
	var text strings.Builder
	if len(r.Variants) > 0 {
		text.WriteString(" " + d.complete(backend.Tags(r)) + " __tag;")
	} else {
		for _, f := range r.Fields {
			text.WriteString(d.field(f, taken))
		}
	}
	for _, v := range r.Variants {
		if v.Payload != nil && len(v.Payload.Fields) > 0 {
			text.WriteString(d.field(&types.Field{Name: v.Name, Type: v.Payload}, taken))
		}
	}
	return text.String()
}

func (d *debugTypes) field(f *types.Field, taken *names) string {
	inner, isRecord := f.Type.(*types.Record)
	switch {
	case d.size(f.Type) == 0:
		return ""
	case f.Embedded && isRecord && !types.IsHandle(inner):
		return " struct" + packed + "{" + d.fields(inner, inner.Size, taken) + " };"
	}
	return " " + d.complete(f.Type) + " " + taken.take(backend.MemberName(f)) + ";"
}

func (d *debugTypes) padding(size int64) string {
	if size <= 0 {
		return ""
	}
	d.count++
	return " u8 __padding" + strconv.Itoa(d.count) + "[" + itoa(size) + "];"
}
