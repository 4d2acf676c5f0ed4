package typed

import (
	"github.com/viper/viper/internal/source"
)

// Tree is an Expr or a Stmt.
type Tree interface{ Range() source.Span }

// Walk visits a tree and, if visit returns true, its parts. It does not enter the functions that the tree calls.
func Walk(tree Tree, visit func(Tree) bool) {
	if tree == nil || !visit(tree) {
		return
	}
	w := walker(visit)
	if e, ok := tree.(Expr); ok {
		w.expr(e)
	} else {
		w.stmt(tree)
	}
}

// WalkAll walks some statements.
func WalkAll(list []Stmt, visit func(Tree) bool) {
	for _, s := range list {
		Walk(s, visit)
	}
}

type walker func(Tree) bool

func (w walker) exprs(list ...Expr) {
	for _, e := range list {
		if e != nil {
			Walk(e, w)
		}
	}
}

func (w walker) blocks(list ...[]Stmt) {
	for _, block := range list {
		WalkAll(block, w)
	}
}

func (w walker) expr(e Expr) {
	switch e := e.(type) {
	case *Deref:
		w.exprs(e.X)
	case *Field:
		w.exprs(e.X)
	case *Index:
		w.exprs(e.X, e.Index)
	case *Addr:
		w.exprs(e.X)
	case *Unary:
		w.exprs(e.X)
	case *Binary:
		w.exprs(e.X, e.Y)
	case *Compare:
		w.exprs(e.X, e.Y)
	case *Logic:
		w.exprs(e.X, e.Y)
	case *Convert:
		w.exprs(e.X)
	case *Test:
		w.exprs(e.Number)
	case *Lookup:
		w.exprs(e.Number)
	case *New:
		w.exprs(e.Allocate, e.X, e.Free, e.Destroy)
	case *Disown:
		w.exprs(e.X)
	case *Sole:
		w.exprs(e.Variable)
	case *Asm:
		w.exprs(e.Outputs...)
		w.exprs(e.Inputs...)
	case *Host:
		w.exprs(e.Args...)
	case *Primitive:
		w.exprs(e.Args...)
	case *Call:
		w.exprs(e.Pointer, e.Number)
		w.exprs(e.Args...)
	case *Composite:
		for _, item := range e.Items {
			w.exprs(item.Value)
		}
	case *Build:
		w.exprs(e.Base)
		w.blocks(e.Body)
	case *Copy:
		w.exprs(e.X)
	case *Take:
		w.exprs(e.X)
	case *Forget:
		w.exprs(e.X)
	case *Cond:
		w.exprs(e.If, e.Then, e.Else)
	case *Seq:
		w.blocks(e.Body)
		w.exprs(e.X)
	}
}

func (w walker) stmt(s Stmt) {
	switch s := s.(type) {
	case *Eval:
		w.exprs(s.X)
	case *Keep:
		w.exprs(s.X)
	case *Assign:
		w.exprs(s.Value, s.Target)
	case *Replace:
		w.exprs(s.Value)
	case *Built:
		w.exprs(s.Field)
	case *Drop:
		w.exprs(s.X)
	case *Swap:
		w.exprs(s.X, s.Y)
	case *Moved:
		w.exprs(s.To, s.From, s.Count)
	case *Vacated:
		w.exprs(s.X, s.Count)
	case *Released:
		w.exprs(s.X)
	case *Check:
		w.exprs(s.Cond, s.Fail)
	case *Block:
		w.blocks(s.Body)
	case *If:
		w.exprs(s.Cond)
		w.blocks(s.Then, s.Else)
	case *Region:
		w.blocks(s.Body)
	case *Return:
		w.exprs(s.X)
	case *Yield:
		w.exprs(s.X)
	case *Raise:
		w.exprs(s.X)
	case *Try:
		w.blocks(s.Body, s.Else, s.Handler)
	case *Defer:
		w.blocks(s.Body)
	}
}

// Contains reports whether any part of a tree passes a test.
func Contains(tree Tree, test func(Tree) bool) bool {
	found := false
	Walk(tree, func(part Tree) bool {
		found = found || test(part)
		return !found
	})
	return found
}

// RunsCode reports whether evaluating e may raise or change anything. A copy may run the user's __copy__.
func RunsCode[T Tree](e T) bool {
	return Contains(e, func(part Tree) bool {
		switch part := part.(type) {
		case *Call:
			return !part.onlyFinds()
		case *Assign, *Raise, *New, *Copy, *Take, *Asm, *Host, *Primitive:
			return true
		}
		return false
	})
}
