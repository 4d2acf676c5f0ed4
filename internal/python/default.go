package python

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// Python evaluates a field's default once, where the class is declared. Viper does so for each object. Where a program
// could tell, this file saves the value in a global just before the class, and makes that global the default.

func (r *respeller) refuseMutableDefault(value syntax.Expr) {
	switch value := syntax.Unparen(value).(type) {
	case *syntax.List, *syntax.Dict, *syntax.Set, *syntax.Comprehension:
		r.errorf(value, "a dataclass cannot have a container as a default").Hint("write field(default_factory=…)")
	}
}

func (r *respeller) saveDefault(d *syntax.TypeDecl, field *syntax.AnnAssign) {
	name, isName := field.Target.(*syntax.Name)
	if !isName || find(field.Value, r.mayVary) == nil {
		return
	}
	class := r.top.Inner(d)
	isMember := func(n syntax.Node) bool {
		used, _ := n.(*syntax.Name)
		b := r.bindingOf(used)
		return b != nil && b.Scope == class
	}
	isAtTop := slices.Contains(r.top.Node.(*syntax.File).Body, syntax.Stmt(d))
	if !isAtTop || find(field.Value, isMember) != nil {
		r.errorf(field.Value, "Python evaluates this default once, and here Viper would do so for each object").
			Hint("put its value in a global first, or write field(default_factory=…)")
		return
	}
	global := "default of " + d.Name.ID + "." + name.ID // no program can spell this
	span := field.Value.Range()
	save := &syntax.Assign{StmtNode: field.StmtNode, Targets: []syntax.Expr{nameAt(global, span)}, Value: field.Value}
	r.saved[d] = append(r.saved[d], save)
	field.Value = nameAt(global, span)
}

// mayVary reports whether a part of a default may have an effect, or another value later.
func (r *respeller) mayVary(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Call:
		callee, isName := n.Fun.(*syntax.Name)
		isConversion := isName && r.isUndefined(callee) && len(r.stars) == 0 && callee.ID != "input" && callee.ID != "next"
		return !isConversion
	case *syntax.Name:
		b := r.bindingOf(n)
		return b != nil && b.Kind == resolve.Variable && (len(b.Sites) > 1 || b.AssignedElsewhere)
	case *syntax.Index:
		return r.isInVariable(n.X)
	case *syntax.Attr:
		return r.isInVariable(n.X)
	}
	return false
}

// isInVariable reports whether x names a variable, whose parts may change though it is assigned only once.
func (r *respeller) isInVariable(x syntax.Expr) bool {
	name, _ := x.(*syntax.Name)
	b := r.bindingOf(name)
	return b != nil && b.Kind == resolve.Variable
}

// withSavedDefaults returns a file's statements with the saving of each default before its class.
func (r *respeller) withSavedDefaults(body []syntax.Stmt) []syntax.Stmt {
	var all []syntax.Stmt
	for _, s := range body {
		all = append(all, r.saved[s]...)
		all = append(all, s)
	}
	return all
}
