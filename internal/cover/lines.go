package cover

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// statement is a place in the source that can run: most statements, and the test of an elif.
type statement struct {
	pos        source.Pos
	isExcluded bool // this build has shown that it never runs with the program
}

// finder lists the statements of a file.
type finder struct {
	*Survey
	found []statement
}

// context is what lies around a block.
type context struct {
	isExcluded bool
	isTop      bool // the block is the module's own, apart from any cif
	inType     bool // it is the body of a class, where only methods run
}

func (f *finder) block(list []syntax.Stmt, in context) {
	for _, s := range list {
		f.stmt(s, in)
	}
}

func (f *finder) stmt(s syntax.Stmt, in context) {
	if !in.inType && runs(s) {
		// The checker takes some assignments at the top level for declarations, and does not mark those.
		isDeclaration := in.isTop && f.isWhole && !f.marked[s.Range().Start]
		f.add(s.Range().Start, in.isExcluded || isDeclaration)
	}
	inner := context{isExcluded: in.isExcluded}
	switch s := s.(type) {
	case *syntax.FuncDecl:
		f.function(s, in)
	case *syntax.TypeDecl:
		f.block(s.Body, context{isExcluded: in.isExcluded, inType: true})
	case *syntax.If:
		f.ifStmt(s, in)
	case *syntax.For:
		f.chosen(s, s.Body, inner)
		f.chosen(s, s.Else, inner)
	case *syntax.While:
		f.block(slices.Concat(s.Body, s.Else), inner)
	case *syntax.Match:
		for _, c := range s.Cases {
			f.block(c.Body, inner)
		}
	case *syntax.Try:
		f.block(slices.Concat(s.Body, s.Else, s.Finally), inner)
		for _, h := range s.Handlers {
			f.block(h.Body, inner)
		}
	case *syntax.With:
		f.block(s.Body, inner)
	case *syntax.Defer:
		f.block(s.Body, inner)
	}
}

func (f *finder) add(pos source.Pos, isExcluded bool) {
	f.found = append(f.found, statement{pos, isExcluded})
}

func (f *finder) function(d *syntax.FuncDecl, in context) {
	isCompileTime := slices.ContainsFunc(d.Prefixes, func(word *syntax.Name) bool { return word.ID == "comptime" || word.ID == "define" })
	isOnlyDeclared := isEmpty(d.Body) // as in an interface, or for a function of C's in an older spelling
	if !isCompileTime && !isOnlyDeclared {
		f.block(d.Body, context{isExcluded: in.isExcluded || f.excluded[d.Start]})
	}
}

func (f *finder) ifStmt(s *syntax.If, in context) {
	if !s.Comptime {
		in.isTop = false
	}
	for i, arm := range s.Arms {
		if i > 0 && !s.Comptime {
			f.add(arm.Start, in.isExcluded)
		}
		f.chosen(s, arm.Body, in)
	}
	f.chosen(s, s.Else, in)
}

// chosen visits a block of a statement that may choose among its blocks at compile time. Where the checker has never
// come, as in a generic with no instance, any of them may run.
func (f *finder) chosen(s syntax.Stmt, block []syntax.Stmt, in context) {
	if len(block) > 0 && f.decided[s.Range().Start] && !f.taken[block[0].Range().Start] {
		in.isExcluded = true
	}
	f.block(block, in)
}

// runs reports whether a statement does something when control comes to it. A defer does not, until its block runs.
func runs(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Assign, *syntax.AugAssign, *syntax.Jump, *syntax.Return, *syntax.Yield, *syntax.Raise, *syntax.Assert,
		*syntax.Del, *syntax.While, *syntax.Match, *syntax.Try, *syntax.With:
		return true
	case *syntax.AnnAssign:
		return s.Value != nil
	case *syntax.If:
		return !s.Comptime
	case *syntax.For:
		return !s.Comptime
	case *syntax.ExprStmt:
		return !isInert(s.X)
	}
	return false
}

// isInert reports whether an expression that stands alone is a docstring, a "..." or a static_assert.
func isInert(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.StringLit, *syntax.Keyword:
		return true
	case *syntax.Call:
		name, isName := x.Fun.(*syntax.Name)
		return isName && name.ID == "static_assert"
	}
	return false
}

func isEmpty(body []syntax.Stmt) bool {
	return !slices.ContainsFunc(body, func(s syntax.Stmt) bool {
		switch s := s.(type) {
		case *syntax.Jump:
			return s.Word != "pass"
		case *syntax.ExprStmt:
			return !isInert(s.X)
		}
		return true
	})
}
