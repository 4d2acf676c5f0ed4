package llvm

import (
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// This file describes types in the ways that editors/gdb/viper.py looks for.

// marked describes a type that has a printer as a typedef of a typedef, whose name says which printer.
func (d *debugInfo) marked(t types.Type, mark string) string {
	stored := d.reserve()
	d.define(stored, d.typeText(t, stored))
	return typedef(t.String(), d.add(typedef(backend.MarkPrefix+mark, stored)))
}

func typedef(name, base string) string {
	return "!DIDerivedType(tag: DW_TAG_typedef, name: " + quote(name) + ", baseType: " + base + ")"
}

// handle describes one without a type's number as a pointer, so that an expression can go through it.
func (d *debugInfo) handle(r *types.Record) string {
	d.hasNumbers = true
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
	if object, ok := weak.Args[0].(*types.Record); ok && !hasNumber && backend.Placed(object) {
		members = append(members, d.word("object", object, size))
		size += object.Size
	}
	return d.add("distinct !DICompositeType(tag: DW_TAG_structure_type, size: ", itoa(8*size), ", elements: ", list(members), ")")
}

func (d *debugInfo) memberAt(name, base string, size, offset int64) string {
	return d.add("!DIDerivedType(tag: DW_TAG_member, name: ", quote(name), ", baseType: ", base,
		", size: ", itoa(8*size), ", offset: ", itoa(8*offset), ")")
}

// retainedTypes returns the unit's table of types.
func (d *debugInfo) retainedTypes() string {
	// Of several units the first holds it, since it cannot know whether another needs it.
	isNeeded := d.hasNumbers || !d.part.IsWhole()
	if !isNeeded || !d.part.First {
		return ""
	}
	var members []string
	for _, f := range backend.TableMembers(d.program) {
		members = append(members, d.member(f, ""))
	}
	table := d.add("distinct !DICompositeType(tag: DW_TAG_union_type, name: ", quote(backend.TypeTable), ", size: 64",
		", elements: ", list(members), ")")
	return ", retainedTypes: " + list([]string{table})
}
