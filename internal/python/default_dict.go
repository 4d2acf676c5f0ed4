package python

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file reads dict[K, V] as defaultdict[K, V] where that is what a variable starts as, or a function returns.
// In Python an annotation changes nothing, so the default must not be lost.

const collections = "collections"

// defaultDictModule returns the library's collections if a file names defaultdict, and otherwise nil.
func defaultDictModule(file *syntax.File, importer Importer) (module *syntax.File) {
	isNamed := false
	syntax.Inspect(file, func(n syntax.Node) bool {
		if from, isFrom := n.(*syntax.FromImport); isFrom && sourceOf(from) == collections {
			isNamed = isNamed || slices.ContainsFunc(from.Items, func(item syntax.ImportItem) bool { return dotted(item.Path) == "defaultdict" })
		}
		if attr, isAttr := n.(*syntax.Attr); isAttr {
			isNamed = isNamed || attr.Name.ID == "defaultdict"
		}
		return !isNamed
	})
	if !isNamed {
		return nil
	}
	if module = importer(0, []string{collections}); module == nil || !module.Source.Library {
		return nil
	}
	return module
}

// keepDefaults rewrites the annotations of one statement of any depth.
func (r *respeller) keepDefaults(n syntax.Node) (descend bool) {
	switch s := n.(type) {
	case *syntax.AnnAssign:
		r.annotateAs(s.Type, s.Value)
	case *syntax.FuncDecl:
		r.annotateAs(s.Result, r.returnedDefaultDict(s))
	case syntax.Expr:
		return false
	}
	return true
}

// annotateAs makes an annotation name the defaultdict that a value makes, and likewise for the values of that.
func (r *respeller) annotateAs(annotation, value syntax.Expr) {
	index, isIndex := annotation.(*syntax.Index)
	call := r.defaultDictCall(value)
	if !isIndex || call == nil || len(index.Args) != 2 {
		return
	}
	if r.isBuiltin(index.X, "dict") || slices.Contains([]string{"Dict", "Mapping", "MutableMapping"}, r.meaning(index.X)) {
		index.X = call.Fun
		if written, hasTypes := call.Fun.(*syntax.Index); hasTypes {
			index.X = written.X
		}
	}
	if len(call.Args) > 0 {
		r.annotateAs(index.Args[1], resultOf(call.Args[0].Value))
	}
}

// defaultDictCall returns the call of defaultdict that x is, or that a dataclass's field(…) makes; or nil.
func (r *respeller) defaultDictCall(x syntax.Expr) *syntax.Call {
	call, isCall := syntax.Unparen(x).(*syntax.Call)
	if !isCall {
		return nil
	}
	if r.meaning(call.Fun) == "defaultdict" {
		return call
	}
	for _, arg := range call.Args {
		if arg.Name != nil && arg.Name.ID == "default_factory" && r.meaning(call.Fun) == "field" {
			return r.defaultDictCall(resultOf(arg.Value))
		}
	}
	return nil
}

// resultOf returns the body of a lambda, or nil.
func resultOf(x syntax.Expr) syntax.Expr {
	if lambda, isLambda := syntax.Unparen(x).(*syntax.Lambda); isLambda {
		return lambda.Body
	}
	return nil
}

// returnedDefaultDict returns the call that makes what a function returns, itself or through a variable; or nil.
func (r *respeller) returnedDefaultDict(f *syntax.FuncDecl) syntax.Expr {
	made := map[string]syntax.Expr{}
	for s := range resolve.Statements(f.Body) {
		var target, value syntax.Expr
		switch s := s.(type) {
		case *syntax.Assign:
			target, value = s.Targets[0], s.Value
		case *syntax.AnnAssign:
			target, value = s.Target, s.Value
		case *syntax.Return:
			if name, isName := syntax.Unparen(s.Value).(*syntax.Name); isName && made[name.ID] != nil {
				return made[name.ID]
			}
			if r.defaultDictCall(s.Value) != nil {
				return s.Value
			}
		}
		if name, isName := target.(*syntax.Name); isName && r.defaultDictCall(value) != nil {
			made[name.ID] = value
		}
	}
	return nil
}
