package llvm

import (
	"strconv"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

func (d *debugInfo) bits(t types.Type) string { return itoa(8 * layout.Size(d.target, t)) }

// describe returns the node for a type. It is named first, since a record may point at itself.
func (d *debugInfo) describe(t types.Type) string {
	if t == types.Void || t == types.Invalid {
		return "null"
	}
	id := d.types[t]
	if id == "" {
		id = d.reserve()
		d.types[t] = id
		if mark := backend.Mark(t); mark != "" {
			d.define(id, d.marked(t, mark))
		} else {
			d.define(id, d.typeText(t, id))
		}
	}
	return id
}

// variableType makes a name that refers to an object a reference, so that a debugger prints the object.
func (d *debugInfo) variableType(t types.Type, ref bool) string {
	if p, ok := t.(types.Pointer); ok && ref {
		return d.share("!DIDerivedType(tag: DW_TAG_reference_type, baseType: " + d.describe(p.Elem) + ", size: " + d.bits(t) + ")")
	}
	return d.describe(t)
}

func (d *debugInfo) typeText(t types.Type, id string) string {
	switch t := t.(type) {
	case types.Pointer:
		return d.pointer(d.describe(t.Elem))
	case *types.Callable:
		signature := []string{d.describe(t.Result)}
		for _, param := range t.Params {
			signature = append(signature, d.describe(param))
		}
		return d.pointer(d.share("!DISubroutineType(flags: DIFlagPrototyped, types: " + list(signature) + ")"))
	case types.Array:
		return "!DICompositeType(tag: DW_TAG_array_type, baseType: " + d.ordered(t.Elem, t.BigEndian) + ", size: " + d.bits(t) +
			", elements: !{!DISubrange(count: " + itoa(t.Len) + ")})"
	case types.Slice:
		return d.composite("structure", t, d.word("data", types.Pointer{Elem: t.Elem}, 0),
			d.word("len", types.IntOf(d.target.PointerSize, true), d.target.PointerSize))
	case *types.Interface:
		d.hasNumbers = true
		return d.composite("structure", t, d.word("type", types.Uint32, 0), d.word("data", types.VoidPointer, 8))
	case *types.Enum:
		return d.enumeration(t)
	case *types.Record:
		if types.IsHandle(t) {
			return d.handle(t)
		}
		return d.record(t, id)
	}
	switch t {
	case types.Str:
		return d.pointer(d.describe(types.Char))
	case types.None:
		return d.pointer("null")
	}
	return d.basic(t, "")
}

func (d *debugInfo) pointer(to string) string {
	return "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: " + to + ", size: " + d.bits(types.VoidPointer) + ")"
}

func (d *debugInfo) basic(t types.Type, flags string) string {
	encoding := "unsigned"
	switch {
	case t == types.Bool:
		encoding = "boolean"
	case t == types.Char:
		encoding = "signed_char"
	case types.IsFloat(t):
		encoding = "float"
	case types.IsSigned(t):
		encoding = "signed"
	}
	return "!DIBasicType(name: " + quote(t.String()) + ", size: " + d.bits(t) + ", encoding: DW_ATE_" + encoding + flags + ")"
}

// ordered describes a type as it is stored. DWARF has a byte order only for numbers.
func (d *debugInfo) ordered(t types.Type, bigEndian bool) string {
	if base := types.Underlying(t); bigEndian && (types.IsNumber(base) || base == types.Bool) {
		return d.share(d.basic(base, ", flags: DIFlagBigEndian"))
	}
	return d.describe(t)
}

func (d *debugInfo) enumeration(e *types.Enum) string {
	members := make([]string, len(e.Members))
	for k, m := range e.Members {
		members[k] = d.add("!DIEnumerator(name: ", quote(m.Name), ", value: ", m.Value.String(),
			when(!types.IsSigned(e), ", isUnsigned: true"), ")")
	}
	return "!DICompositeType(tag: DW_TAG_enumeration_type, name: " + quote(e.Name) + ", baseType: " + d.describe(e.Base) +
		", size: " + d.bits(e) + ", elements: " + list(members) + ")"
}

func (d *debugInfo) composite(tag string, t types.Type, members ...string) string {
	return "distinct !DICompositeType(tag: DW_TAG_" + tag + "_type, name: " + quote(t.String()) + ", size: " + d.bits(t) +
		", elements: " + list(members) + ")"
}

// word describes a member that the compiler adds.
func (d *debugInfo) word(name string, t types.Type, offset int64) string {
	return d.member(&types.Field{Name: name, Type: t, Offset: offset}, "")
}

func (d *debugInfo) member(f *types.Field, extra string) string {
	name, size := quote(backend.MemberName(f)), d.bits(f.Type)
	if f.Embedded { // an anonymous member, whose fields are reached directly
		name = `""`
	}
	if f.BitField {
		size, extra = strconv.Itoa(f.Width), ", flags: DIFlagBitField, extraData: i64 "+itoa(8*f.Offset)
	}
	return d.add("!DIDerivedType(tag: DW_TAG_member, name: ", name, ", baseType: ", d.ordered(f.Type, f.BigEndian),
		", size: ", size, ", offset: ", itoa(8*f.Offset+int64(f.Bit)), extra, ")")
}

func (d *debugInfo) record(r *types.Record, id string) string {
	if !backend.Placed(r) {
		return "!DICompositeType(tag: DW_TAG_structure_type, name: " + quote(r.Name) + ", flags: DIFlagFwdDecl)"
	}
	if len(r.Variants) > 0 && len(r.Fields) == 1 {
		return d.composite("structure", r, d.variants(r, id)...)
	}
	var members []string
	if r.Virtual {
		d.hasNumbers = true
		members = append(members, d.word("__class", types.Uint32, 0), d.word("__home", types.Uint32, 4))
	}
	for _, f := range r.Fields {
		if !f.BitField || f.Name != "_" {
			members = append(members, d.member(f, ""))
		}
	}
	if r.Kind == types.Union {
		return d.composite("union", r, members...)
	}
	return d.composite("structure", r, members...)
}

// variants describes a renum so that a debugger shows the tag by name, and only the payload that it selects.
func (d *debugInfo) variants(r *types.Record, id string) []string {
	var payloads []string
	for _, v := range r.Variants {
		if v.Payload != nil && len(v.Payload.Fields) > 0 {
			payloads = append(payloads, d.member(&types.Field{Name: v.Name, Type: v.Payload}, ", extraData: i64 "+itoa(v.Tag)))
		}
	}
	// The tag's type has no typedef. gdb takes the size of one for 0 until it has looked inside, and picks the wrong variant.
	tags := backend.Tags(r)
	tag := d.memberAt("__tag", d.add(d.enumeration(tags)), layout.Size(d.target, tags), 0)
	return []string{d.add("!DICompositeType(tag: DW_TAG_variant_part, scope: ", id, ", size: ", d.bits(r),
		", elements: ", list(payloads), ", discriminator: ", tag, ")")}
}
