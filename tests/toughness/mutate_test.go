package toughness

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// The parts that a mutant may gain. In a template, § is the text that is replaced.
var (
	strangeValues = strings.Split(`0;1;-1;255;1 << 31;-(1 << 63);1.5;1e308;None;True;"";"a";b"a";[];{};();(1, 2);[1];self;main;print;`+
		`int;f"{§}";&§;*§;-§;~§;not §;(§, §);[§];{§: §};§[0];§[1:];§();§.copy();move(§);new §;lambda: §;comptime §;`+
		`sizeof(§);typeof(§);typeid(§);str(§);len(§);any(§);uint8(§);double(§);bool(§);(void*)(§);(§ if § else §);`+
		`(§ == §);(§ and §);(§ + 1);(§ * §);[§ for _ in range(2)];(w := §);bytes_of(§);§.as(int);§.expect(int);`+
		`c.DerefAs(§, §);(char*)(§);new slife §`, ";")
	strangeTypes = strings.Split(`void;None;bool;char;uint8;int64;uint64;float;double;str;String;any;type;void*;§*;[2]§;[0]§;[]§;`+
		`slice[§];list[§];dict[§, §];tuple[§, §];callable[[§], §];const §;volatile §;bigend §;§ | t.Bit[3];§ | CPtr;bytes`, ";")
	strangeStatements = []string{
		"return", "return 0", "break", "continue", "pass", "raise ValueError(\"x\")", "raise", "defer §", "if True: §", "if False: §",
		"while True: §", "for _ in range(2): §", "comptime for _ in range(2): §", "def inner(): §", "§; §", "del self.value",
		"__llvmir__(\"fence seq_cst\"); §",
	}
	operators = [][]string{
		{"+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "and", "or"},
		{"==", "!=", "<", ">=", "is", "in"},
		{"=", "+=", "-=", "*=", "//=", "<<=", "|="},
		{"struct", "class", "union", "virtual class", "novirtual class", "interface"},
		{"def", "virtual def", "static def", "export def", "inline def", "comptime def"},
	}
)

// parts are the spans of a program that a mutation may replace.
type parts struct {
	file                                    *source.File
	names, values, types, statements, words []source.Span
}

func partsOf(text string) *parts {
	p := &parts{file: new(source.Set).Add("", text)}
	addType := func(x syntax.Expr) {
		if x != nil {
			p.types = append(p.types, x.Range())
		}
	}
	syntax.Inspect(syntax.Parse(p.file, &diag.List{}), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CImport, *syntax.Import, *syntax.FromImport:
			return false // a mutant reads the same files
		case *syntax.FuncDecl:
			for _, param := range n.Params {
				addType(param.Type)
			}
			addType(n.Result)
		case *syntax.AnnAssign:
			addType(n.Type)
		case *syntax.Name:
			p.names = append(p.names, n.Span)
		case *syntax.Attr:
			p.names = append(p.names, n.Name.Span)
		}
		if _, ok := n.(syntax.Expr); ok {
			p.values = append(p.values, n.Range())
		} else if _, ok := n.(syntax.Stmt); ok && !strings.Contains(p.text(n.Range()), "\n") {
			p.statements = append(p.statements, n.Range())
		}
		return true
	})
	tokens, _ := syntax.Scan(p.file, &diag.List{})
	for _, token := range tokens {
		if p.alternatives(token.Span) != nil {
			p.words = append(p.words, token.Span)
		}
	}
	return p
}

func (p *parts) text(span source.Span) string {
	return p.file.Text[span.Start-p.file.Base : span.End-p.file.Base]
}

func (p *parts) alternatives(word source.Span) []string {
	if i := slices.IndexFunc(operators, func(list []string) bool { return slices.Contains(list, p.text(word)) }); i >= 0 {
		return operators[i]
	}
	return nil
}

// mutate changes one part of a program, in a way that often leaves it valid.
func mutate(random *rand.Rand, text string) string {
	p := partsOf(text)
	kind := random.IntN(5)
	spans := [][]source.Span{p.names, p.values, p.types, p.statements, p.words}[kind]
	if len(spans) == 0 {
		return text
	}
	i := random.IntN(len(spans))
	templates := [][]string{nil, strangeValues, strangeTypes, strangeStatements, p.alternatives(spans[i])}[kind]
	// A neighbour is likely to be in scope.
	const reach = 12
	replacement := p.text(spans[min(max(i+random.IntN(2*reach+1)-reach, 0), len(spans)-1)])
	if templates != nil && (kind == 4 || random.IntN(3) > 0) {
		replacement = strings.ReplaceAll(templates[random.IntN(len(templates))], "§", p.text(spans[i]))
	}
	return p.file.Text[:spans[i].Start-p.file.Base] + replacement + p.file.Text[spans[i].End-p.file.Base:]
}
