package doc

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// Docstrings returns the docstring of each declaration in a file, private ones too, by where its name starts.
func Docstrings(tree *syntax.File) map[source.Pos]string {
	docs := map[source.Pos]string{}
	syntax.Inspect(tree, func(n syntax.Node) bool {
		var s *scope
		switch n := n.(type) {
		case *syntax.File:
			s = newScope(nil, nil, n.Body)
		case *syntax.FuncDecl:
			s = newScope(nil, nil, n.Body)
		case *syntax.TypeDecl:
			s = newScope(nil, &site{node: n}, n.Body)
		case syntax.Expr:
			return false
		default:
			return true
		}
		for _, sites := range s.sites {
			for _, d := range sites {
				docs[d.name.Start] = d.doc
			}
		}
		return true
	})
	return docs
}

// ModuleDocstring returns the docstring of a file. That of a parameterized module may follow its module statement.
func ModuleDocstring(tree *syntax.File) string {
	if text := docstring(tree.Body); text != "" {
		return text
	}
	for i, s := range tree.Body {
		if _, isHeader := s.(*syntax.ModuleDecl); isHeader {
			return docstring(tree.Body[i+1:])
		}
	}
	return ""
}

// docstring returns the text of the first statement, if that is a string.
func docstring(list []syntax.Stmt) string {
	text, _ := syntax.Docstring(list)
	return Dedent(text)
}

// Dedent removes the indentation that a docstring has from its place in the source.
func Dedent(text string) string {
	lines := strings.Split(text, "\n")
	var margins []int
	for _, line := range lines[1:] {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			margins = append(margins, len(line)-len(rest))
		}
	}
	if margins != nil {
		margin := slices.Min(margins)
		for i, line := range lines[1:] {
			lines[i+1] = line[min(margin, len(line)):]
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
