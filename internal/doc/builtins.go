package doc

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// prelude is the module whose names need no import. Its page has the compiler's own names too.
const prelude = "builtins"

// providedText describes the names that the compiler defines, as declarations that are parsed but never checked.
//
//go:embed builtins.vpi
var providedText string

// suppliers gives, for a built-in type, the module whose functions are its methods.
var suppliers = map[string]string{"bytearray": "_bytes", "slice": "_slices", "list": "_slices", "int": "_integers", "tuple": "_tuples"}

var integerTypes = strings.Fields(`int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 short ushort long ulong longlong
	ulonglong uchar size_t sizet ssize_t intptr_t uintptr_t`)

// methodsListedUnder returns the built-in type whose entry has the methods of another, or "".
func methodsListedUnder(typeName string) string {
	switch {
	case typeName == "str":
		return "String"
	case typeName == "array" || typeName == "rawarray":
		return "slice"
	case slices.Contains(integerTypes, typeName):
		return "int"
	}
	return ""
}

func parseProvided(files *source.Set, diagnostics *diag.List) *load.Module {
	text := files.Add("builtins.vpi", providedText)
	text.Library = true
	return &load.Module{Name: prelude, Path: text.Name, File: syntax.Parse(text, diagnostics), Library: true}
}

// providedKind tells a built-in module from a type, which are both written as classes.
func providedKind(name string) Kind {
	isModule := slices.ContainsFunc(resolve.Builtins(), func(b resolve.Builtin) bool { return b.Name == name && b.Kind == resolve.Module })
	if isModule {
		return Module
	}
	return BuiltinType
}

// membersOf returns the scope in which to look for a member of a type.
func (x *Index) membersOf(t *site) *scope {
	supplier := suppliers[cmp.Or(methodsListedUnder(t.name.ID), t.name.ID)]
	if t.scope.file != x.provided || supplier == "" {
		return t.body()
	}
	return x.file(x.loader.Standard(supplier)).top
}

// gatherSupplied takes the methods that a built-in type cannot declare itself.
func (x *Index) gatherSupplied(found *members, typeName string) {
	if suppliers[typeName] == "" {
		return
	}
	top := x.file(x.loader.Standard(suppliers[typeName])).top
	for _, name := range top.order {
		if found.declarations[name] != nil {
			continue
		}
		for _, d := range top.sites[name] {
			if _, isFunction := d.node.(*syntax.FuncDecl); isFunction && x.showsMember(d) {
				found.add(name, declaration{d, d.arms})
			}
		}
	}
}
