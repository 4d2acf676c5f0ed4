package backend

import (
	"math/big"
	"strconv"

	"github.com/viper/viper/editors/gdb"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// This file holds what both back ends tell editors/gdb/viper.py.

// MarkPrefix starts the name of a typedef that says how to print a type. The type's mark follows it.
const MarkPrefix = "__viper_"

// TypeTable names the union that lists the types that have numbers.
const TypeTable = MarkPrefix + "types"

// Mark returns the word that selects a type's printer, or "" if gdb's own form will do.
func Mark(t types.Type) string {
	switch t := t.(type) {
	case types.Array:
		return "array"
	case types.Slice:
		return "slice"
	case *types.Interface:
		return "interface"
	case *types.Enum:
		return "enum"
	case *types.Record:
		return recordMark(t)
	}
	switch t {
	case types.Bool, types.Char, types.Str:
		return t.String()
	case types.Int8, types.Uint8: // gdb takes them for characters
		return "byte"
	case types.Float32, types.Float64:
		return "float"
	}
	return ""
}

func recordMark(r *types.Record) string {
	switch r.Role {
	case types.Text, types.List, types.Dict, types.Set, types.Deque, types.Counter, types.DefaultDict, types.Optional:
		return string(r.Role)
	}
	switch {
	case r.Cell:
		return "cell"
	case types.IsHandle(r):
		return r.Kind.String()
	case !Placed(r):
		return ""
	case r.Kind == types.Renum, r.Kind == types.Tuple, r.Kind == types.Closure, r.Kind == types.Generator:
		return r.Kind.String()
	}
	return "record"
}

// MemberName returns the name by which an expression reaches a field. A tuple's items have only numbers.
func MemberName(f *types.Field) string {
	if _, err := strconv.Atoi(f.Name); err == nil {
		return "_" + f.Name
	}
	return f.Name
}

// Tags returns an enum with a member for each variant of a renum.
func Tags(r *types.Record) *types.Enum {
	base, _ := types.Underlying(r.Fields[0].Type).(types.Basic)
	tags := &types.Enum{Named: types.Named{Name: r.Name + ".kind"}, Base: base}
	for _, v := range r.Variants {
		tag := big.NewInt(v.Tag)
		if !types.IsSigned(base) {
			tag.SetUint64(uint64(v.Tag))
		}
		tags.Members = append(tags.Members, types.EnumMember{Name: v.Name, Value: tag})
	}
	return tags
}

// TableMembers returns those of the TypeTable. Each has the type of the data of an interface value with one number:
// _N points to an object, and in_N is a scalar.
func TableMembers(p *ir.Program) []*types.Field {
	members := make([]*types.Field, len(p.Live))
	for k, live := range p.Live {
		name := "_" + strconv.Itoa(int(live.Number))
		if _, isRecord := live.Type.(*types.Record); isRecord || types.IsAggregate(live.Type) {
			members[k] = &types.Field{Name: name, Type: types.Pointer{Elem: live.Type}}
		} else {
			members[k] = &types.Field{Name: "in" + name, Type: live.Type}
		}
	}
	return members
}

// ScriptAssembly returns the directives that put the printers where gdb looks for them, or "" if the target's files are
// not ELF. The section is never loaded, and the linker merges the copies of several objects.
func ScriptAssembly(t *target.Target) string {
	if t.OS == "windows" || t.OS == "darwin" || t.Family == target.Wasm {
		return ""
	}
	const inlinePython = "4"
	// gdb runs all scripts in one namespace, so this one is given its own. Go's quotes suit Python and the assembler.
	entry := "viper.py\nexec(" + strconv.QuoteToASCII(gdb.Script) + ", {})\n"
	return ".pushsection .debug_gdb_scripts, \"MS\", %progbits, 1\n" +
		".byte " + inlinePython + "\n" +
		".asciz " + strconv.Quote(entry) + "\n" +
		".popsection\n"
}
