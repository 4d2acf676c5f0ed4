package lint

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// Handlers warns of a handler for what, in the try block itself, is a panic.
func (l Linter) Handlers(s *syntax.Try) {
	var panics []string
	named := map[string]bool{} // the block may raise these itself
	inAnnotation := map[syntax.Node]bool{}
	inspect(s.Body, func(n syntax.Node) {
		for _, annotation := range annotationsOf(n) {
			markAll(annotation, inAnnotation)
		}
		if class := classOfPanic(n); class != "" && !inAnnotation[n] {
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

// annotationsOf returns the types that a declaration writes, whose brackets index nothing.
func annotationsOf(n syntax.Node) (list []syntax.Expr) {
	switch n := n.(type) {
	case *syntax.AnnAssign:
		return []syntax.Expr{n.Type}
	case *syntax.FuncDecl:
		for _, p := range n.Params {
			list = append(list, p.Type)
		}
		return append(list, n.Result)
	}
	return nil
}

func markAll(x syntax.Expr, marked map[syntax.Node]bool) {
	if x == nil {
		return
	}
	syntax.Inspect(x, func(n syntax.Node) bool {
		marked[n] = true
		return true
	})
}

// classOfPanic returns what Python raises where a node may panic, or "".
func classOfPanic(n syntax.Node) string {
	switch n := n.(type) {
	case *syntax.Index:
		if !slices.ContainsFunc(n.Args, isSlice) {
			return "IndexError"
		}
	case *syntax.Assert:
		return "AssertionError"
	case *syntax.Binary:
		if n.Op == "/" || n.Op == "//" || n.Op == "%" {
			return "ZeroDivisionError"
		}
	}
	return ""
}

func isSlice(x syntax.Expr) bool {
	_, ok := x.(*syntax.Slice)
	return ok
}

func catches(classes syntax.Expr, class string) bool {
	tuple, isTuple := syntax.Unparen(classes).(*syntax.Tuple)
	if !isTuple {
		return isName(classes, class)
	}
	return slices.ContainsFunc(tuple.Items, func(x syntax.Expr) bool { return isName(x, class) })
}
