package python

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// This file rewrites the annotations that say more than a type.

// expression returns what an expression of any kind stands for. Its parts have been rewritten.
func (r *respeller) expression(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Name:
		return r.variableUse(x)
	case *syntax.Index:
		return r.subscripted(x)
	case *syntax.Call:
		isCast := r.meaning(x.Fun) == "cast" && len(x.Args) == 2
		if isCast { // as in Python, it converts nothing
			return x.Args[1].Value
		}
	}
	return x
}

func (r *respeller) subscripted(x *syntax.Index) syntax.Expr {
	switch r.meaning(x.X) {
	case "Annotated":
		return x.Args[0]
	case "Generator":
		r.dropSendAndReturn(x)
	case "Literal":
		return r.literalType(x)
	case "Union":
		return r.union(x)
	case "Callable":
		r.openSignature(x)
	}
	return x
}

// dropSendAndReturn leaves the T of Generator[T, None, None], which the library makes an Iterator.
func (r *respeller) dropSendAndReturn(x *syntax.Index) {
	for _, arg := range x.Args[1:] {
		if !isKeyword(arg, "None") && !r.saysNothing(arg) {
			r.errorf(arg, "a generator is sent nothing and returns nothing, so this must be None")
		}
	}
	x.Args = x.Args[:1]
}

func (r *respeller) union(x *syntax.Index) syntax.Expr {
	joined := x.Args[0]
	for _, next := range x.Args[1:] {
		joined = &syntax.Binary{ExprNode: x.ExprNode, Op: "|", X: joined, Y: next}
	}
	return joined
}

// literalType returns the type of the values that Literal[…] lists.
func (r *respeller) literalType(x *syntax.Index) syntax.Expr {
	isAll := func(test func(syntax.Expr) bool) bool {
		return !slices.ContainsFunc(x.Args, func(value syntax.Expr) bool { return !test(value) })
	}
	switch {
	case isAll(func(value syntax.Expr) bool { return is[*syntax.StringLit](value) }):
		return nameAt("str", x.Span)
	case isAll(func(value syntax.Expr) bool { return is[*syntax.IntLit](value) || is[*syntax.Unary](value) }):
		return nameAt("int", x.Span)
	case isAll(func(value syntax.Expr) bool { return isKeyword(value, "True") || isKeyword(value, "False") }):
		return nameAt("bool", x.Span)
	}
	r.errorf(x, "the values of a Literal must be all text, all integers or all bools")
	return badAt(x)
}
