package lsp

import (
	"io/fs"
	"strings"
	"sync"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/doc"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/std"
)

const keywordKind = "keyword"

const keywords = `and as assert break case celif celse cif cimport class comptime const continue def defer define del elif
	else enum except export extern fallthrough False finally for from global if import in inline interface is lambda
	match module move new None nonlocal not novirtual or pass raise renum return static struct switch True try typedef
	union virtual volatile while with yield`

// builtins returns the words that completion offers everywhere.
var builtins = sync.OnceValue(func() (symbols []check.Symbol) {
	describer := doc.NewDescriber(&source.Set{}, nil)
	add := func(kind, names string) {
		for name := range strings.FieldsSeq(names) {
			symbol := check.Symbol{Name: name, Kind: kind}
			if e := describer.Describe(nil, &syntax.Name{ID: name}); e != nil {
				symbol.Doc = e.Summary()
			}
			symbols = append(symbols, symbol)
		}
	}
	for _, builtin := range resolve.Builtins() {
		if builtin.Everyday {
			add(declarationKinds[builtin.Kind], builtin.Name)
		}
	}
	prelude, _ := fs.ReadFile(std.Files, "builtins.vp") // it is embedded
	for _, d := range newOutline(syntax.Parse(new(source.Set).Add("", string(prelude)), &diag.List{})).top.children {
		if name := d.id(); name != strings.ToLower(name) {
			add(typeKind, name)
		} else {
			add(functionKind, name)
		}
	}
	add(keywordKind, keywords)
	return symbols
})
