package python

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// function rewrites the header of a function, and the declarations among its own statements.
func (r *respeller) function(f *syntax.FuncDecl) {
	f.Decorators = slices.DeleteFunc(f.Decorators, func(x syntax.Expr) bool { return r.meaning(x) == "final" })
	for i, x := range f.Decorators {
		if word := r.meaning(x); word == "abstractmethod" || word == "override" {
			f.Decorators[i] = nameAt(word, x.Range())
		}
	}
	if word := r.meaning(f.Result); word == "NoReturn" || word == "Never" {
		f.Result = keywordAt("None", f.Result.Range())
	}
	r.dropQualifiers(f.Body, false)
	r.openArguments(f)
	if i := slices.IndexFunc(f.Params, isKeywords); i >= 0 {
		r.dropKeywords(f, f.Params[i])
		f.Params = slices.Delete(f.Params, i, i+1)
	}
}

func isKeywords(p *syntax.Param) bool { return p.Keywords }

// openArguments lets a wrapper's *args keep the types that it is given, and its result be what it returns.
func (r *respeller) openArguments(f *syntax.FuncDecl) {
	for _, p := range f.Params {
		if !p.Variadic || !r.saysNothing(p.Type) {
			continue
		}
		p.Type = nil
		if r.saysNothing(f.Result) {
			f.Result = nil
		}
	}
}

// saysNothing reports whether an annotation is Any, object or the arguments of a ParamSpec.
func (r *respeller) saysNothing(x syntax.Expr) bool {
	if attr, isAttr := x.(*syntax.Attr); isAttr && r.isParamSpec(attr.X) {
		return true
	}
	return r.meaning(x) == "Any" || r.isBuiltin(x, "object")
}

// dropKeywords takes **kwargs out of the calls that pass it on. A call binds its keywords to places before any wrapper
// sees them, so they are all among *args.
func (r *respeller) dropKeywords(f *syntax.FuncDecl, p *syntax.Param) {
	binding := r.top.BindingOf(p.Name)
	isUse := func(n syntax.Node) bool {
		name, isName := n.(*syntax.Name)
		return isName && name != p.Name && r.top.BindingOf(name) == binding
	}
	syntax.Inspect(f, func(n syntax.Node) bool {
		if call, isCall := n.(*syntax.Call); isCall {
			call.Args = slices.DeleteFunc(call.Args, func(arg syntax.Arg) bool { return isUse(starred(starred(arg.Value))) })
		}
		if isUse(n) {
			r.errorf(n, "**%s can only be passed on, as in f(*args, **%s)", p.Name.ID, p.Name.ID).Hint("name each parameter, or take a dict")
		}
		return true
	})
}

// starred returns the x of *x, or nil.
func starred(x syntax.Expr) syntax.Expr {
	if star, isUnary := x.(*syntax.Unary); isUnary && star.Op == "*" {
		return star.X
	}
	return nil
}
