package python

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// This file turns each TypeVar into a type parameter of the outermost declarations whose headers name it.

// variable is a TypeVar or a ParamSpec.
type variable struct {
	name        string
	bound       syntax.Expr // or nil
	isParamSpec bool
}

// declareVariable reports whether a statement makes a variable, and notes it if so.
func (r *respeller) declareVariable(s *syntax.Assign) bool {
	call, isCall := syntax.Unparen(s.Value).(*syntax.Call)
	name, isName := s.Targets[0].(*syntax.Name)
	word := r.meaning(s.Value)
	if !isCall || !isName || word != "TypeVar" && word != "ParamSpec" {
		return false
	}
	v := &variable{name: name.ID, bound: r.boundOf(name, call), isParamSpec: word == "ParamSpec"}
	r.variables[r.top.BindingOf(name)] = v
	return true
}

func (r *respeller) isVariable(n syntax.Node) bool {
	name, isName := n.(*syntax.Name)
	return isName && r.variables[r.bindingOf(name)] != nil
}

// variableUse notes a name that stands for a variable. One that is bound to a Callable stands for that Callable.
func (r *respeller) variableUse(name *syntax.Name) syntax.Expr {
	v := r.variables[r.bindingOf(name)]
	switch {
	case v == nil:
	case r.meaning(v.bound) == "Callable":
		return v.bound
	default:
		r.uses[name] = v
	}
	return name
}

func (r *respeller) isParamSpec(x syntax.Expr) bool {
	name, _ := x.(*syntax.Name)
	return r.uses[name] != nil && r.uses[name].isParamSpec
}

// openSignature rewrites Callable[P, R] and Callable[..., Any] to take any function, and keep its signature.
func (r *respeller) openSignature(x *syntax.Index) {
	if len(x.Args) != 2 {
		return
	}
	if r.isParamSpec(x.Args[0]) {
		x.Args[0] = keywordAt("...", x.Args[0].Range())
	}
	isResultIgnored := r.isBuiltin(x.Args[1], "object") && !isKeyword(x.Args[0], "...")
	if isResultIgnored {
		x.Args[1] = keywordAt("None", x.Args[1].Range())
	}
	if isKeyword(x.Args[0], "...") && r.saysNothing(x.Args[1]) {
		if r.anyResult == nil {
			r.anyResult = &variable{name: "any result"} // no program can spell this
		}
		result := nameAt(r.anyResult.name, x.Args[1].Range())
		r.uses[result] = r.anyResult
		x.Args[1] = result
	}
}

// bindVariables gives the declarations in a block their type parameters. Outer has those of the declarations around it.
func (r *respeller) bindVariables(body []syntax.Stmt, outer []*variable) {
	for _, s := range body {
		syntax.Inspect(s, func(n syntax.Node) bool {
			switch d := n.(type) {
			case *syntax.FuncDecl:
				r.inferGenericResult(d, outer)
				r.bindVariables(d.Body, r.addParameters(&d.TypeParams, signature(d), outer))
			case *syntax.TypeDecl:
				r.bindClassVariables(d, outer)
			case syntax.Stmt:
				return true
			}
			return false
		})
	}
}

// inferGenericResult drops a result such as Callable[[F], F] whose variable no parameter names. The function that is
// returned is then the generic one, as a decorator with arguments needs.
func (r *respeller) inferGenericResult(f *syntax.FuncDecl, outer []*variable) {
	if r.meaning(f.Result) != "Callable" {
		return
	}
	var unused []syntax.TypeParam
	header := signature(f)
	given := r.addParameters(&unused, header[:len(f.Params)], outer)
	if all := r.addParameters(&unused, header, given); len(all) > len(given) {
		f.Result, f.Inferred = nil, true
	}
}

func (r *respeller) bindClassVariables(d *syntax.TypeDecl, outer []*variable) {
	isMark := func(base syntax.Expr) bool { return r.meaning(base) == "Generic" || r.meaning(base) == "Protocol" }
	header := d.Bases
	if i := slices.IndexFunc(d.Bases, isMark); i >= 0 && is[*syntax.Index](d.Bases[i]) {
		header = d.Bases[i : i+1] // it says their order
	}
	outer = r.addParameters(&d.TypeParams, header, outer)
	d.Bases = slices.DeleteFunc(d.Bases, isMark)
	r.bindVariables(d.Body, outer)
}

func signature(f *syntax.FuncDecl) []syntax.Expr {
	var annotations []syntax.Expr
	for _, p := range f.Params {
		annotations = append(annotations, p.Type)
	}
	return append(annotations, f.Result)
}

// addParameters declares the variables that a header names and that are not yet known, and returns all that then are.
func (r *respeller) addParameters(params *[]syntax.TypeParam, header []syntax.Expr, known []*variable) []*variable {
	known = slices.Clip(known)
	for _, x := range header {
		syntax.Inspect(x, func(n syntax.Node) bool {
			name, _ := n.(*syntax.Name)
			v := r.uses[name]
			if v != nil && !v.isParamSpec && !slices.Contains(known, v) {
				known = append(known, v)
				*params = append(*params, syntax.TypeParam{Name: nameAt(v.name, name.Span), Bound: v.bound})
			}
			return true
		})
	}
	return known
}
