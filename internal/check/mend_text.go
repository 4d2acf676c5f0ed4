package check

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file mends a str that must own its text, by making it a String.
//
// A bare str is changed where it is declared. One inside another type is changed in every annotation of that type:
// list[str] does not convert to list[String], so they would all have to follow.

const ownText = "make it a String, which owns its text"

// textEdit replaces a part of an annotation.
type textEdit struct {
	span        source.Span
	replacement string
}

// written returns the type that x names, after noting its arguments.
func (c *context) written(x *syntax.Index, named typed.Expr) typed.Expr {
	if ref, isType := named.(*typeRef); isType {
		c.noteText(x, ref.typ)
	}
	return named
}

// noteText remembers how to change each str that is an argument of the annotation x, which names t.
func (c *context) noteText(x *syntax.Index, t types.Type) {
	r := recordOf(t)
	if c.scope.module.Library || r == nil || !slices.Contains(r.Args, types.Type(types.Str)) {
		return
	}
	args := x.Args
	if r.Kind == types.Function {
		args = args[len(args)-1:] // a function only reads its parameters
	}
	id := c.textKey(r)
	for _, arg := range args {
		if edit, ok := c.owningText(arg); ok && !slices.Contains(c.textEdits[id], edit) {
			c.textEdits[id] = append(c.textEdits[id], edit)
		}
	}
}

// textKey is the same for all the instances of the user's generics, since those pass their arguments to one another.
func (k *Checker) textKey(r *types.Record) types.Type {
	if n := k.named[r]; n != nil && n.decl != nil && !r.Library {
		return types.Str
	}
	return r
}

// owningText returns the edit for an annotation that is written str, str | None or Optional[str].
func (c *context) owningText(x syntax.Expr) (edit textEdit, ok bool) {
	switch x := unquoted(x).(type) {
	case *syntax.Name:
		return textEdit{x.Span, "String"}, c.namesBuiltin(x, "str")
	case *syntax.Binary:
		_, ok = c.owningText(x.X)
		return textEdit{x.Span, "Optional[String]"}, ok && isKeyword(x.Y, "None")
	case *syntax.Index:
		if head, _ := c.headOf(x.X, 0).(*builtinRef); head != nil && head.name == "Optional" {
			return c.owningText(x.Args[0])
		}
	}
	return edit, false
}

// namesBuiltin reports whether a name means a built-in type, and lies in the source where the tree says.
func (c *context) namesBuiltin(name *syntax.Name, id string) bool {
	return name.ID == id && c.lookup(id) == c.universe.names[id] && c.Files.Text(name.Span) == id
}

// holdsViews reports whether a type is str, or has one among its arguments.
func holdsViews(t types.Type) bool {
	if r := recordOf(objectType(t)); r != nil {
		return slices.ContainsFunc(r.Args, holdsViews)
	}
	return t == types.Str
}

// mendViewsIn changes the annotations of a type that holds views, and of those inside it.
func (k *Checker) mendViewsIn(d *diag.Diagnostic, t types.Type) {
	r := recordOf(objectType(t))
	if r == nil {
		return
	}
	k.mendArguments(d, r)
	for _, arg := range r.Args {
		k.mendViewsIn(d, arg)
	}
}

func (k *Checker) mendArguments(d *diag.Diagnostic, r *types.Record) {
	if slices.Contains(r.Args, types.Type(types.Str)) {
		for _, edit := range k.textEdits[k.textKey(r)] {
			mend(d, edit.span, edit.replacement, ownText)
		}
	}
}

// mendDifference mends two types that are the same but that one has str where the other has String.
func (k *Checker) mendDifference(d *diag.Diagnostic, a, b types.Type) {
	views, alike := k.viewsFacingText(objectType(a), objectType(b))
	for _, r := range pick(alike, views, nil) {
		k.mendArguments(d, r)
	}
}

// mendOperands mends the variables that a value with views was made from, as the set in sorted(names).
func (k *Checker) mendOperands(d *diag.Diagnostic, e typed.Expr) {
	typed.Walk(e, func(part typed.Tree) bool {
		if v, isVar := part.(*typed.Var); isVar && v.Local.Name != "" {
			k.mendViewsIn(d, v.T)
		}
		return true
	})
}

// viewsFacingText returns the parts of two types that have a str where the other has a String, and whether the types
// are otherwise the same.
func (k *Checker) viewsFacingText(a, b types.Type) (views []*types.Record, alike bool) {
	r, s := recordOf(a), recordOf(b)
	if r == nil || s == nil || r == s {
		return nil, types.Identical(a, b)
	}
	isSameGeneric := k.named[r] != nil && k.named[s] != nil && k.named[r].decl == k.named[s].decl && r.Kind == s.Kind
	if !isSameGeneric || len(r.Args) != len(s.Args) {
		return nil, false
	}
	for i, x := range r.Args {
		switch y := s.Args[i]; {
		case x == types.Str && isOwnText(y):
			views = append(views, r)
		case y == types.Str && isOwnText(x):
			views = append(views, s)
		default:
			inner, alike := k.viewsFacingText(x, y)
			if !alike {
				return nil, false
			}
			views = append(views, inner...)
		}
	}
	return views, true
}

func isOwnText(t types.Type) bool { return types.IsText(objectType(t)) }

// mendDeclared is mendDifference for two declarations, where a bare str counts too.
func (k *Checker) mendDeclared(d *diag.Diagnostic, a, b types.Type, first, second source.Pos) {
	switch {
	case a == types.Str && isOwnText(b):
		k.mendView(d, first)
	case b == types.Str && isOwnText(a):
		k.mendView(d, second)
	case a != nil && b != nil:
		k.mendDifference(d, a, b)
	}
}

// mendView changes the declaration of a bare str.
func (k *Checker) mendView(d *diag.Diagnostic, pos source.Pos) {
	declared := k.declarationAt(pos)
	switch {
	case declared == nil:
	case declared.annotation == nil:
		mendAnnotation(d, declared, pick(isKeyword(declared.value, "None"), "Optional[String]", "String"))
	default:
		if edit, ok := k.declaring(k.moduleAt(pos).scope, nil).owningText(declared.annotation); ok {
			mend(d, edit.span, edit.replacement, ownText)
		}
	}
}

func mendAnnotation(d *diag.Diagnostic, declared *declaration, annotation string) {
	end := declared.target.End
	mend(d, source.Span{Start: end, End: end}, ": "+annotation, ownText)
}

// OwnText mends a view that outlasts its text, and reports whether it could. The view lies in what is declared at a
// position, whose type is t, or nil for a field.
func (k *Checker) OwnText(d *diag.Diagnostic, pos source.Pos, t types.Type) bool {
	for _, t := range k.declaredTypes(pos, t) {
		k.mendHolder(d, pos, t)
	}
	return len(d.Mends) > 0
}

func (k *Checker) mendHolder(d *diag.Diagnostic, pos source.Pos, t types.Type) {
	declared := k.declarationAt(pos)
	switch {
	case t == types.Str && declared != nil && declared.isOfGeneric:
		k.mendTypeArguments(d)
	case t == types.Str:
		k.mendView(d, pos)
		if len(d.Mends) == 0 && declared != nil && k.isTypeParameter(declared.annotation, pos) {
			k.mendTypeArguments(d)
		}
	case !holdsViews(t):
	case declared != nil && declared.annotation == nil && makesContainer(declared.value):
		mendAnnotation(d, declared, k.declaring(k.root.scope, nil).owning(t).String())
	default:
		k.mendViewsIn(d, t)
	}
}

// mendTypeArguments changes each str that is an argument of one of the user's generics.
func (k *Checker) mendTypeArguments(d *diag.Diagnostic) {
	for _, edit := range k.textEdits[types.Str] {
		mend(d, edit.span, edit.replacement, ownText)
	}
}

// isTypeParameter reports whether an annotation is a name that its module does not define.
func (k *Checker) isTypeParameter(x syntax.Expr, pos source.Pos) bool {
	name, isName := x.(*syntax.Name)
	return isName && k.declaring(k.moduleAt(pos).scope, nil).lookup(name.ID) == nil
}

// makesContainer reports whether a value takes its type from its own items, and not from a declaration elsewhere.
func makesContainer(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.List, *syntax.Set, *syntax.Dict, *syntax.Tuple, *syntax.Comprehension:
		return true
	case *syntax.Call:
		return len(x.Args) == 0 && (isName(x.Fun, "list") || isName(x.Fun, "set") || isName(x.Fun, "dict"))
	}
	return false
}

// owning returns a container or a tuple with String for each str.
func (c *context) owning(t types.Type) types.Type {
	r := recordOf(t)
	if r == nil {
		return pick(t == types.Str, c.stringType(source.Span{}), t)
	}
	var args []types.Type
	for _, arg := range r.Args {
		args = append(args, c.owning(arg))
	}
	switch n := c.named[r]; {
	case r.Kind == types.Tuple && n.decl == nil:
		return c.tupleType(args, r.Span)
	case r.Library && args != nil:
		return c.instanceOf(n.decl, r.Span, args...)
	}
	return t
}

// OwnResults changes the str of every Callable's result and every Iterator's items.
func (k *Checker) OwnResults(d *diag.Diagnostic) {
	for _, r := range k.records {
		if r.Kind == types.Function || r.Kind == types.Iterator {
			k.mendArguments(d, r)
		}
	}
}
