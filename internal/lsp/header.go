package lsp

import (
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// header returns a declaration as it is written, on one line and without a body.
func (d *declaration) header(files *source.Set) string {
	switch n := d.node.(type) {
	case *syntax.FuncDecl:
		params := make([]string, len(n.Params))
		for i, p := range n.Params {
			params[i] = oneLine(files, p)
		}
		return words(n.Prefixes) + "def " + n.Name.ID + typeParams(files, n.TypeParams) + "(" + strings.Join(params, ", ") + ")" + result(files, n)
	case *syntax.TypeDecl:
		header := words(n.Prefixes) + n.Keyword + " " + n.Name.ID + typeParams(files, n.TypeParams)
		if len(n.Bases) > 0 {
			header += "(" + oneLine(files, source.Span{Start: n.Bases[0].Range().Start, End: n.Bases[len(n.Bases)-1].Range().End}) + ")"
		}
		return header
	case *syntax.AnnAssign:
		return d.id() + ": " + oneLine(files, n.Type)
	case *syntax.Param, *syntax.Typedef, *syntax.Define, *syntax.Import, *syntax.FromImport, *syntax.CImport:
		return oneLine(files, n)
	}
	return d.id()
}

// annotation returns the type that is written for a variable, a field or a parameter, or nil.
func (d *declaration) annotation() syntax.Expr {
	switch n := d.node.(type) {
	case *syntax.AnnAssign:
		return n.Type
	case *syntax.Param:
		return n.Type
	}
	return nil
}

func oneLine(files *source.Set, n syntax.Node) string {
	const longest = 200
	lines := strings.Split(files.Text(n.Range()), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	line := strings.Join(lines, " ")
	if len(line) > longest {
		line = strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return line
}

func words(list []*syntax.Name) (text string) {
	for _, word := range list {
		text += word.ID + " "
	}
	return text
}

func typeParams(files *source.Set, list []syntax.TypeParam) string {
	if len(list) == 0 {
		return ""
	}
	var texts []string
	for _, p := range list {
		if texts = append(texts, p.Name.ID); p.Bound != nil {
			texts[len(texts)-1] += ": " + oneLine(files, p.Bound)
		}
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func result(files *source.Set, f *syntax.FuncDecl) string {
	if f.Result == nil || f.Broken {
		return ""
	}
	return " -> " + oneLine(files, f.Result)
}
