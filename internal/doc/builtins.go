package doc

import (
	_ "embed"
	"slices"
	"sync"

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

// borrowers gives, for a built-in type, the one under which its methods are listed.
var borrowers = map[string]string{"str": "String", "array": "slice", "slice": "bytearray", "bytes": "bytearray"}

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

var provided = sync.OnceValue(func() *Entry {
	x := newIndex(&source.Set{}, nil)
	module := &Entry{Name: prelude, Kind: Module, Group: &Group{Origin: Library}}
	for _, name := range x.provided.top.order {
		x.addEntry(module, name, x.global(x.provided, name).declarations)
	}
	return module
})

// Builtin describes a name that the compiler defines, or returns nil if it is none.
func Builtin(name string) *Entry { return provided().byName[name] }
