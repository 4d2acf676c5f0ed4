package python

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file reads the arguments of TypeVar(…).

// kin lists, for some of Python's types, the others that Viper has for the same values.
var kin = map[string][]string{"bool": nil, "int": {"int64", "bool"}, "float": {"double"}, "str": {"String"}}

// boundOf returns the bound that a TypeVar of some name declares, or nil.
func (r *respeller) boundOf(name *syntax.Name, call *syntax.Call) syntax.Expr {
	if !isNamed(call, name.ID) {
		r.errorf(call, "the first argument must be the variable's name, %q", name.ID)
		return nil
	}
	var bound syntax.Expr
	var choices []syntax.Expr
	for _, arg := range call.Args[1:] {
		switch keywordOf(arg) {
		case "":
			choices = append(choices, r.opened(arg.Value))
		case "bound":
			bound = r.opened(arg.Value)
		case "covariant", "contravariant", "infer_variance": // each instance is checked on its own
		default:
			r.errorf(arg.Name, "there is no option %s here", arg.Name.ID)
		}
	}
	switch {
	case len(choices) == 1 || choices != nil && bound != nil:
		r.errorf(call, "a TypeVar has either a bound, or two or more constraints")
		return nil
	case choices != nil:
		return r.oneOf(choices, call)
	}
	return r.upperBound(bound)
}

func isNamed(call *syntax.Call, id string) bool {
	if len(call.Args) == 0 {
		return false
	}
	given, isText := call.Args[0].Value.(*syntax.StringLit)
	return isText && given.Value == id
}

// opened returns a type without any quotes around it.
func (r *respeller) opened(x syntax.Expr) syntax.Expr {
	if quoted, isText := x.(*syntax.StringLit); isText {
		x = r.parsed(quoted)
	}
	holder := &syntax.Paren{X: r.unquoted(x)} // Rewrite replaces only what is below its node
	syntax.Rewrite(holder, r.expression)
	return holder.X
}

// upperBound rewrites bound=x. In Viper, T: int would declare a constant, so a number's type becomes a list of choices.
func (r *respeller) upperBound(x syntax.Expr) syntax.Expr {
	if x == nil || isKeyword(x, "None") || r.saysNothing(x) || r.asksOnlyForOperators(x) {
		return nil
	}
	choices := alternatives(x)
	if slices.ContainsFunc(choices, func(x syntax.Expr) bool { return r.isBuiltin(x, "float") }) {
		choices = append(choices, nameAt("int", x.Range()), nameAt("int64", x.Range())) // Python's checkers take an int for a float
	}
	if len(choices) == 1 && !r.isBuiltin(x, "bool", "int", "str") {
		return x
	}
	return r.oneOf(choices, x)
}

// alternatives flattens a | b | c.
func alternatives(x syntax.Expr) []syntax.Expr {
	if union, isBinary := x.(*syntax.Binary); isBinary && union.Op == "|" {
		return append(alternatives(union.X), union.Y)
	}
	return []syntax.Expr{x}
}

// oneOf returns the bound that takes just some types, and their kin.
func (r *respeller) oneOf(choices []syntax.Expr, at syntax.Node) syntax.Expr {
	all := &syntax.Tuple{ExprNode: syntax.ExprNode{Span: at.Range()}}
	for _, x := range choices {
		all.Items = append(all.Items, x)
		if name, isName := x.(*syntax.Name); isName && r.isUndefined(name) {
			for _, id := range kin[name.ID] {
				all.Items = append(all.Items, nameAt(id, name.Span))
			}
		}
	}
	return all
}

// asksOnlyForOperators reports whether x names a Protocol of comparisons, such as the usual Comparable. Numbers compare
// without methods, so they satisfy no such interface. The comparisons are still checked, in each instance.
func (r *respeller) asksOnlyForOperators(x syntax.Expr) bool {
	name, _ := x.(*syntax.Name)
	site := r.lastSite(name)
	if site == nil || site.Kind != resolve.Type {
		return false
	}
	d := site.Node.(*syntax.TypeDecl)
	isOtherMethod := func(s syntax.Stmt) bool {
		f, isMethod := s.(*syntax.FuncDecl)
		return isMethod && !slices.Contains([]string{"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"}, f.Name.ID)
	}
	return len(d.Bases) == 1 && r.anyMeans(d.Bases, "Protocol") && !slices.ContainsFunc(d.Body, isOtherMethod)
}
