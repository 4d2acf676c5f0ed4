package python

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file rewrites the statements of a file that only serve type checkers.

// topLevel returns a file's statements without its TypeVars, and with its aliases as typedefs.
func (r *respeller) topLevel(body []syntax.Stmt) []syntax.Stmt {
	var kept []syntax.Stmt
	for _, s := range body {
		switch s := s.(type) {
		case *syntax.If:
			if len(s.Arms) == 1 && r.meaning(s.Arms[0].Cond) == "TYPE_CHECKING" {
				kept = append(kept, r.forCheckers(s)...)
				continue
			}
		case *syntax.Assign:
			if r.declareVariable(s) {
				continue
			}
		}
		if !r.isOverload(s) {
			kept = append(kept, r.alias(s))
		}
	}
	return kept
}

// forCheckers rewrites "if TYPE_CHECKING". Viper is a type checker, so it takes the declarations. It is also what runs
// the program, so it runs the else, apart from the stand-ins there for those declarations.
func (r *respeller) forCheckers(s *syntax.If) []syntax.Stmt {
	declared := resolve.Block(s.Arms[0].Body)
	var kept []syntax.Stmt
	for _, inner := range r.topLevel(s.Arms[0].Body) {
		switch inner.(type) {
		case *syntax.Import, *syntax.FromImport, *syntax.Typedef, *syntax.TypeDecl, *syntax.FuncDecl, *syntax.Jump, *syntax.BadStmt:
			kept = append(kept, inner)
		default:
			r.errorf(inner, "this would never run: 'if TYPE_CHECKING' can hold only imports and declarations")
		}
	}
	isDeclared := func(site *resolve.Site) bool { return declared.Lookup(site.Name.ID) != nil }
	isStandIn := func(inner syntax.Stmt) bool {
		return slices.ContainsFunc(resolve.Block([]syntax.Stmt{inner}).Sites, isDeclared)
	}
	return append(kept, r.topLevel(slices.DeleteFunc(s.Else, isStandIn))...)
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
		call, isCall := syntax.Unparen(s.Value).(*syntax.Call)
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
	value = r.unquoted(value)
	if variable := find(value, r.isVariable); variable != nil {
		r.errorf(variable, "an alias cannot have type parameters").Hint("write the type out where %s is used", name.ID)
		value = badAt(value)
	}
	return &syntax.Typedef{StmtNode: syntax.StmtNode{Span: s.Range()}, Name: name, Type: value}
}

// isType reports whether the right side of an assignment can only be a type.
func (r *respeller) isType(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Binary:
		return x.Op == "|" && (isKeyword(x.Y, "None") || r.isType(x.X))
	case *syntax.Index:
		isPythonsName := !is[*syntax.Call](x.X) && r.meaning(x.X) != "" // cast(T, xs)[0] is a value
		return isPythonsName || r.isBuiltin(x.X, "list", "dict", "set", "tuple")
	}
	return r.isBuiltin(x, "int", "float", "str", "bool")
}

// isOverload reports whether a statement only gives type checkers one more signature of a function.
func (r *respeller) isOverload(s syntax.Stmt) bool {
	f, isFunction := s.(*syntax.FuncDecl)
	return isFunction && r.anyMeans(f.Decorators, "overload")
}
