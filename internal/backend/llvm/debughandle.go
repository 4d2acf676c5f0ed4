package llvm

import (
	"strconv"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// This file describes handles and optionals. The names that start with __viper are what editors/gdb/viper.py looks for.

// marked describes a type as a typedef of a typedef, whose name says what kind of type it is.
func (d *debugInfo) marked(r *types.Record) string {
	kind, stored := "optional", d.reserve()
	if types.IsHandle(r) {
		kind = r.Kind.String()
		d.define(stored, d.handle(r))
	} else {
		d.define(stored, d.record(r, stored))
	}
	return typedef(r.Name, d.add(typedef("__viper_"+kind, stored)))
}

func typedef(name, base string) string {
	return "!DIDerivedType(tag: DW_TAG_typedef, name: " + quote(name) + ", baseType: " + base + ")"
}

// handle describes one without a type's number as a pointer, so that an expression can go through it.
func (d *debugInfo) handle(r *types.Record) string {
	d.hasHandle = true
	hasNumber := len(r.Fields) > 1
	target := "null"
	if !hasNumber {
		target = d.describe(r.Args[0])
	}
	if r.Kind == types.Weak {
		target = d.block(r, hasNumber)
	}
	if !hasNumber {
		return d.pointer(target)
	}
	pointer := d.memberAt("object", d.share(d.pointer(target)), d.target.PointerSize, d.target.PointerSize)
	return "distinct !DICompositeType(tag: DW_TAG_structure_type, name: " + quote(r.Name) + ", size: " + itoa(16*d.target.PointerSize) +
		", elements: " + list([]string{d.word("type", types.Uint32, 0), pointer}) + ")"
}

// block describes what a weak handle points to: the counts, and then the object if its type is known.
func (d *debugInfo) block(weak *types.Record, hasNumber bool) string {
	size := layout.CountsSize(d.target)
	members := []string{d.word("count", types.IntOf(d.target.PointerSize, false), 0)}
	if object, ok := weak.Args[0].(*types.Record); ok && !hasNumber && placed(object) {
		members = append(members, d.word("object", object, size))
		size += object.Size
	}
	return d.add("distinct !DICompositeType(tag: DW_TAG_structure_type, size: ", itoa(8*size), ", elements: ", list(members), ")")
}

func (d *debugInfo) memberAt(name, base string, size, offset int64) string {
	return d.add("!DIDerivedType(tag: DW_TAG_member, name: ", quote(name), ", baseType: ", base,
		", size: ", itoa(8*size), ", offset: ", itoa(8*offset), ")")
}

// retainedTypes returns the unit's table of types: a union whose member _N points to the record with the number N.
func (d *debugInfo) retainedTypes() string {
	// Of several units the first holds it, since it cannot know whether another needs it.
	isNeeded := d.hasHandle || !d.part.IsWhole()
	if !isNeeded || !d.part.First {
		return ""
	}
	var members []string
	for _, live := range d.program.Live {
		if r, ok := live.Type.(*types.Record); ok {
			members = append(members, d.word("_"+strconv.Itoa(int(live.Number)), types.Pointer{Elem: r}, 0))
		}
	}
	table := d.add(`distinct !DICompositeType(tag: DW_TAG_union_type, name: "__viper_types", size: `, d.bits(types.VoidPointer),
		", elements: ", list(members), ")")
	return ", retainedTypes: " + list([]string{table})
}
