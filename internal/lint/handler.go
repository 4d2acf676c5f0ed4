package lint

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// Handlers warns of a handler for what, in the try block itself, is a panic.
func (l Linter) Handlers(s *syntax.Try) {
	var panics []string
	named := map[string]bool{} // the block may raise these itself
	inspect(s.Body, func(n syntax.Node) {
		if class := classOfPanic(n); class != "" {
			panics = append(panics, class)
		}
		if name, ok := n.(*syntax.Name); ok {
			named[name.ID] = true
		}
	})
	for _, h := range s.Handlers {
		for _, class := range panics {
			if !named[class] && catches(h.Type, class) {
				l.differs(h.Type.Range(), "%s is caught only where it is raised: a bad index, a division by zero and a failed assert are panics", class).
					Hint("test for the case beforehand")
				break
			}
		}
	}
}

// classOfPanic returns what Python raises where a node may panic, or "".
func classOfPanic(n syntax.Node) string {
	switch n := n.(type) {
	case *syntax.Index:
		return "IndexError"
	case *syntax.Assert:
		return "AssertionError"
	case *syntax.Binary:
		if n.Op == "/" || n.Op == "//" || n.Op == "%" {
			return "ZeroDivisionError"
		}
	}
	return ""
}

func catches(classes syntax.Expr, class string) bool {
	tuple, isTuple := syntax.Unparen(classes).(*syntax.Tuple)
	if !isTuple {
		return isName(classes, class)
	}
	return slices.ContainsFunc(tuple.Items, func(x syntax.Expr) bool { return isName(x, class) })
}
