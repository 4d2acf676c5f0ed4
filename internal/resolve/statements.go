package resolve

import (
	"iter"

	"github.com/viper/viper/internal/syntax"
)

// Statements yields some statements and those of the blocks in them, in source order. It does not enter
// functions and types.
func Statements(list []syntax.Stmt) iter.Seq[syntax.Stmt] {
	return func(yield func(syntax.Stmt) bool) { yieldStatements(list, yield) }
}

func yieldStatements(list []syntax.Stmt, yield func(syntax.Stmt) bool) (more bool) {
	for _, s := range list {
		if !yield(s) {
			return false
		}
		for _, block := range Blocks(s) {
			if !yieldStatements(block, yield) {
				return false
			}
		}
	}
	return true
}

// Blocks returns the blocks directly in a statement. The body of a function or a type is not one.
func Blocks(s syntax.Stmt) (blocks [][]syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.If:
		for _, arm := range s.Arms {
			blocks = append(blocks, arm.Body)
		}
		blocks = append(blocks, s.Else)
	case *syntax.While:
		blocks = append(blocks, s.Body, s.Else)
	case *syntax.For:
		blocks = append(blocks, s.Body, s.Else)
	case *syntax.With:
		blocks = append(blocks, s.Body)
	case *syntax.Defer:
		blocks = append(blocks, s.Body)
	case *syntax.Match:
		for _, arm := range s.Cases {
			blocks = append(blocks, arm.Body)
		}
	case *syntax.Try:
		blocks = append(blocks, s.Body)
		for _, h := range s.Handlers {
			blocks = append(blocks, h.Body)
		}
		blocks = append(blocks, s.Else, s.Finally)
	}
	return blocks
}

// Targets returns the names, fields and elements that an assignment, a for or a with assigns to, with tuples
// taken apart and without parentheses. [Scope.Assigns] also knows of :=, except and patterns.
func Targets(s syntax.Stmt) (targets []syntax.Expr) {
	switch s := s.(type) {
	case *syntax.Assign:
		targets = appendTargets(targets, s.Targets...)
	case *syntax.AnnAssign:
		targets = appendTargets(targets, s.Target)
	case *syntax.AugAssign:
		targets = appendTargets(targets, s.Target)
	case *syntax.For:
		if !s.Comptime {
			targets = appendTargets(targets, s.Target)
		}
	case *syntax.With:
		for _, item := range s.Items {
			targets = appendTargets(targets, item.Target)
		}
	}
	return targets
}

func appendTargets(targets []syntax.Expr, list ...syntax.Expr) []syntax.Expr {
	for _, x := range list {
		switch x := syntax.Unparen(x).(type) {
		case nil:
		case *syntax.Tuple:
			targets = appendTargets(targets, x.Items...)
		case *syntax.List:
			targets = appendTargets(targets, x.Items...)
		default:
			targets = append(targets, x)
		}
	}
	return targets
}

// Starred returns the names after a star among the targets of an assignment or a for. Each is either Python's
// starred target or a pointer that is stored through.
func Starred(s syntax.Stmt) (names []*syntax.Name) {
	switch s := s.(type) {
	case *syntax.Assign:
		for _, x := range s.Targets {
			names = append(names, starredIn(x)...)
		}
	case *syntax.For:
		names = starredIn(s.Target)
	}
	return names
}

func starredIn(target syntax.Expr) (names []*syntax.Name) {
	if _, isAlone := syntax.Unparen(target).(*syntax.Unary); isAlone {
		return nil
	}
	for _, x := range appendTargets(nil, target) {
		star, isStar := x.(*syntax.Unary)
		if !isStar || star.Op != "*" {
			continue
		}
		if name, isName := star.X.(*syntax.Name); isName {
			names = append(names, name)
		}
	}
	return names
}
