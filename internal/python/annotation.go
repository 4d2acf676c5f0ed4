package python

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// This file rewrites the annotations that say more than a type, and the statements that only serve type checkers.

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
		x.Args = x.Args[:1]
	case "Literal":
		return r.literalType(x)
	case "Union":
		return r.union(x)
	case "Callable":
		r.openSignature(x)
	}
	return x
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
	case isAll(is[*syntax.StringLit]):
		return nameAt("str", x.Span)
	case isAll(func(value syntax.Expr) bool { return is[*syntax.IntLit](value) || is[*syntax.Unary](value) }):
		return nameAt("int", x.Span)
	case isAll(func(value syntax.Expr) bool { return isKeyword(value, "True") || isKeyword(value, "False") }):
		return nameAt("bool", x.Span)
	}
	r.errorf(x, "the values of a Literal must be all text, all integers or all bools")
	return &syntax.BadExpr{ExprNode: x.ExprNode}
}

func is[T syntax.Expr](x syntax.Expr) bool {
	_, ok := x.(T)
	return ok
}

// topLevel returns a file's statements without its TypeVars, and with its aliases as typedefs.
func (r *respeller) topLevel(body []syntax.Stmt) []syntax.Stmt {
	var kept []syntax.Stmt
	for _, s := range body {
		switch s := s.(type) {
		case *syntax.If:
			if len(s.Arms) == 1 && r.meaning(s.Arms[0].Cond) == "TYPE_CHECKING" { // Viper is the type checker
				kept = append(kept, r.topLevel(s.Arms[0].Body)...)
				continue
			}
		case *syntax.Assign:
			if r.declareVariable(s) {
				continue
			}
		}
		if s = r.alias(s); !r.isOverload(s) {
			kept = append(kept, s)
		}
	}
	return r.withoutQualifiers(kept)
}

// alias returns a typedef for Name: TypeAlias = T and for NewType, and any other statement as it is.
func (r *respeller) alias(s syntax.Stmt) syntax.Stmt {
	var target, value syntax.Expr
	switch s := s.(type) {
	case *syntax.AnnAssign:
		if r.meaning(s.Type) == "TypeAlias" {
			target, value = s.Target, s.Value
		}
	case *syntax.Assign:
		call, isCall := s.Value.(*syntax.Call)
		if isCall && r.meaning(call) == "NewType" && len(call.Args) == 2 {
			target, value = s.Targets[0], call.Args[1].Value
		} else if len(s.Targets) == 1 && r.isType(s.Value) {
			target, value = s.Targets[0], s.Value
		}
	}
	name, isName := target.(*syntax.Name)
	if !isName || value == nil {
		return s
	}
	return &syntax.Typedef{StmtNode: syntax.StmtNode{Span: s.Range()}, Name: name, Type: value}
}

// isType reports whether the right side of an assignment can only be a type.
func (r *respeller) isType(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Binary:
		return x.Op == "|" && (isKeyword(x.Y, "None") || r.isType(x.X))
	case *syntax.Index:
		isContainer := func(id string) bool { return r.isBuiltin(x.X, id) }
		return r.meaning(x.X) != "" || slices.ContainsFunc([]string{"list", "dict", "set", "tuple"}, isContainer)
	}
	return slices.ContainsFunc([]string{"int", "float", "str", "bool"}, func(id string) bool { return r.isBuiltin(x, id) })
}

// isOverload reports whether a statement only gives type checkers one more signature of a function.
func (r *respeller) isOverload(s syntax.Stmt) bool {
	f, isFunction := s.(*syntax.FuncDecl)
	return isFunction && slices.ContainsFunc(f.Decorators, func(x syntax.Expr) bool { return r.meaning(x) == "overload" })
}

// withoutQualifiers takes Final and ClassVar out of the annotations of a block's own statements.
func (r *respeller) withoutQualifiers(body []syntax.Stmt) []syntax.Stmt {
	for i, s := range body {
		if declared, isAnnotated := s.(*syntax.AnnAssign); isAnnotated {
			body[i] = r.unqualified(declared)
		}
	}
	return body
}

func (r *respeller) unqualified(s *syntax.AnnAssign) syntax.Stmt {
	word := r.meaning(s.Type)
	if word != "Final" && word != "ClassVar" {
		return s
	}
	index, hasType := s.Type.(*syntax.Index)
	switch {
	case !hasType && s.Value == nil:
		r.errorf(s.Type, "%s needs a type or a value", word)
		return &syntax.BadStmt{StmtNode: s.StmtNode}
	case !hasType:
		return &syntax.Assign{StmtNode: s.StmtNode, Targets: []syntax.Expr{s.Target}, Value: s.Value}
	case word == "ClassVar":
		s.Prefixes = append(s.Prefixes, nameAt("static", index.X.Range()))
	}
	s.Type = index.Args[0]
	return r.unqualified(s)
}
