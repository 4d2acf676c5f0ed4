// Package lint warns of code that is valid but probably not what its author meant, above all Python that means
// something else here. Each rule has a file. The checker calls a rule when it has the types that the rule needs,
// and nothing that a rule finds changes the program.
package lint

import (
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// Linter applies the rules to one piece of code.
type Linter struct {
	*Origins
	Files *source.Set
	Out   *diag.List
}

// differs warns of something that Python does otherwise.
func (l Linter) differs(span source.Span, format string, args ...any) *diag.Diagnostic {
	return l.Out.Warnf("python", span, format, args...)
}

// inspect visits all that some statements contain.
func inspect(body []syntax.Stmt, visit func(syntax.Node)) {
	for _, s := range body {
		syntax.Inspect(s, func(n syntax.Node) bool {
			visit(n)
			return true
		})
	}
}

// isName reports whether x is a certain name.
func isName(x syntax.Expr, id string) bool {
	name, ok := syntax.Unparen(x).(*syntax.Name)
	return ok && name.ID == id
}
