package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks the parameters that take any container of a kind, and so make their function generic: a bare list,
// dict or set, Iterable[T] and Sequence[T]. Callable[..., R] takes any function in the same way.

// openKind returns what kind of value an annotation leaves the type of open, or "".
func (c *context) openKind(x syntax.Expr) string {
	index, isIndexed := syntax.Unparen(x).(*syntax.Index)
	switch head := c.headOf(x, 0).(type) {
	case *builtinRef:
		takesAnyParameters := head.name == "Callable" && (!isIndexed || isKeyword(index.Args[0], "..."))
		if head.name == "Iterable" || head.name == "Sequence" || takesAnyParameters {
			return pick(c.isAlias(x), "", head.name)
		}
	case *typeDecl:
		role, _ := declaredRole(head.syntax.Decorators)
		isContainer := head.scope.module.Library && slices.Contains([]types.Role{types.List, types.Dict, types.Set}, types.Role(role))
		if isContainer && !isIndexed && !c.isAlias(x) {
			return role
		}
		if head.scope.module.Library && isLibraryKind(role) {
			return role
		}
	}
	return ""
}

// isAlias reports whether an annotation is a name that a typedef or a type parameter gives, or is quoted.
func (c *context) isAlias(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.StringLit:
		return true
	case *syntax.Name:
		l, isLazy := c.lookup(x.ID).(*lazy)
		return isLazy && !l.isAlias
	}
	return false
}

// openKindOf is openKind, for a parameter of d.
func (d *funcDecl) openKindOf(p *syntax.Param) string {
	isFixed := d.has("extern") || d.has("export") || d.owner != nil && isInterface(d.owner.typ)
	if p.Type == nil || isFixed || d.scope == nil || p.Variadic && !d.scope.module.Library {
		return ""
	}
	kind, isKnown := d.openKinds[p]
	if !isKnown {
		if d.openKinds == nil {
			d.openKinds = map[*syntax.Param]string{}
		}
		kind = d.scope.module.checker.declaring(d.scope, nil).openKind(p.Type)
		d.openKinds[p] = kind
	}
	return kind
}

// openArgument readies the argument of such a parameter, and reports one that is not of its kind.
func (in *inference) openArgument(kind string, p *syntax.Param, e typed.Expr) typed.Expr {
	if kind == "Callable" {
		return in.anyFunction(e)
	}
	if isLibraryKind(kind) {
		return in.libraryArgument(kind, e)
	}
	if starred, ok := e.(*spreading); ok && p.Variadic {
		return starred
	}
	if _, isEmpty := e.(*emptyRef); isEmpty && kind != "Iterable" && kind != "Sequence" {
		return in.asValue(e, in.container(e.Type().String(), e.Range(), pick(kind == "dict", []types.Type{types.Int32, types.Int32}, []types.Type{types.Int32})...))
	}
	e = in.asValue(e, nil)
	if isLibrarys(objectType(e.Type())) {
		e = in.object(e)
	}
	if isBad(e) {
		return e
	}
	t, item := objectType(e.Type()), in.itemType(e.Type(), e.Range())
	fits := types.RoleOf(t) == types.Role(kind) || kind == "dict" && isDefaultDict(t)
	if kind == "Iterable" || kind == "Sequence" {
		isIndexable := in.countsFromEnd(t) || in.definesAny(t, "__getitem__")
		fits = item != nil && (kind == "Iterable" || isIndexable && types.RoleOf(t) != types.Dict && !isDefaultDict(t)) && in.yieldsWanted(p.Type, item)
	}
	if !fits {
		return in.fail("type", e.Range(), "expected %s, but this is %s", in.text(p.Type.Range()), e.Type())
	}
	return e
}

// yieldsWanted reports whether an item suits the T of Iterable[T].
func (in *inference) yieldsWanted(x syntax.Expr, item types.Type) bool {
	index, isIndexed := syntax.Unparen(x).(*syntax.Index)
	if !isIndexed {
		return true
	}
	want := in.hint(index.Args[0])
	return want == nil || in.converts(in.standIn(item, x.Range()), want) || in.isA(objectType(item), objectType(want))
}

// anyFunction returns a function as the Callable of its own signature.
func (c *context) anyFunction(e typed.Expr) typed.Expr {
	if isBad(e) || recordOf(e.Type(), types.Function) != nil {
		return e
	}
	own := c.ownFunctionType(e)
	if own == nil {
		c.errorf("generic", e.Range(), "cannot tell the parameters of this function").Hint("write them, as in Callable[[int], int]")
		return c.bad(e.Range())
	}
	return c.convert(e, own)
}

// bindAnyParameters lets "..." in the rest of a signature stand for the parameters of its first Callable[..., R].
func (c *context) bindAnyParameters(t types.Type, span source.Span) {
	if r := recordOf(t, types.Function); r != nil && c.scope.names[anyParameters] == nil {
		c.scope.bind(anyParameters, typeAt(c.tupleType(r.Args[:len(r.Args)-1], span), span))
	}
}
