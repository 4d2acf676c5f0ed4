package check

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file mends a class that is used as Python's are, by declaring it shared.

// Share mends the class of an object that is stored and also used elsewhere, and reports whether it could.
func (k *Checker) Share(d *diag.Diagnostic, t types.Type) bool {
	t = objectType(t)
	n := k.named[t]
	if n == nil || n.decl == nil || k.isCounted(t) || !types.IsClass(t) && !isInterface(t) {
		return false
	}
	var roots []*typeDecl
	for _, class := range k.mro(t) {
		if !k.mayShare(class) {
			return false
		}
		isRoot := pick(isInterface(t), class == n, len(k.mro(class.typ)) == 1)
		if isRoot {
			roots = append(roots, class.decl)
		}
	}
	for _, root := range roots {
		k.mendPrefix(d, root, "shared")
	}
	return true
}

// ShareOwner is Share, for the class that declares the field at a position.
func (k *Checker) ShareOwner(d *diag.Diagnostic, field source.Pos) bool {
	for _, r := range k.records {
		if slices.ContainsFunc(r.Fields, func(f *types.Field) bool { return f.Span.Start == field && f.Origin == nil }) {
			return k.Share(d, r)
		}
	}
	return false
}

// ShareInterfaces is Share, for the interfaces that a declaration holds values of.
func (k *Checker) ShareInterfaces(d *diag.Diagnostic, pos source.Pos, t types.Type) bool {
	for list := k.declaredTypes(pos, t); len(list) > 0; list = list[1:] {
		if r := recordOf(list[0]); r != nil && !types.IsHandle(r) {
			list = append(list, r.Args...)
		} else if isInterface(list[0]) {
			k.Share(d, list[0])
		}
	}
	return len(d.Mends) > 0
}

// mayShare reports whether the word shared would suit a class and its heirs.
func (k *Checker) mayShare(n *named) bool {
	suits := func(n *named) bool { return k.mayChangeLayout(n.decl) && !n.novirtual && n.methods["__new__"] == nil }
	return suits(n) && !slices.ContainsFunc(n.heirs, func(heir *named) bool { return !suits(heir) })
}

// mayChangeLayout reports whether nothing shows that a class's bytes matter, or that the program manages its objects
// by hand: no attribute, no pointer to it, no new.
func (k *Checker) mayChangeLayout(class *typeDecl) bool {
	isPlain := !class.scope.module.Library && len(class.syntax.Decorators) == 0 && !hasWord(class.syntax.Prefixes, "export")
	for _, n := range class.instances {
		r := n.record()
		isPlain = isPlain && (r == nil || !slices.ContainsFunc(r.Fields, hasExactLayout))
	}
	return isPlain && !class.isManaged
}

func hasExactLayout(f *types.Field) bool {
	return f.BitField || f.BigEndian || f.Volatile || f.Packed || f.Aligned > 0
}

// noteManaged records that the user's code points to a type, or makes one with new.
func (c *context) noteManaged(t types.Type) {
	if n := c.named[t]; n != nil && n.decl != nil && !c.scope.module.Library {
		n.decl.isManaged = true
	}
}

// shareNearestBase mends objects of two classes that are mixed in one container.
func (k *Checker) shareNearestBase(d *diag.Diagnostic, a, b types.Type) {
	r, s := recordOf(objectType(a), types.Class), recordOf(objectType(b), types.Class)
	if r == nil || s == nil || k.link(r) == nil || k.link(s) == nil {
		return
	}
	if i := slices.IndexFunc(r.MRO, s.Inherits); i >= 0 {
		k.Share(d, r.MRO[i])
	}
}

// noteCopied records that an object, which may be of a subclass, is copied into storage for its own class.
func (c *context) noteCopied(e typed.Expr) {
	n := c.named[e.Type()]
	isUsers := !c.scope.module.Library && !c.fn.Glue && !isLibrarys(e.Type())
	if isUsers && types.IsClass(e.Type()) && mayHaveOtherClass(e) && n.copied == (source.Span{}) {
		n.copied = e.Range()
		c.warnOfHeirs(n)
	}
}

// warnOfSlicing reports a copy that an object of a class would not fit, if one is ever referred to as that base.
func (k *Checker) warnOfSlicing(n *named) {
	for _, base := range k.mro(n.typ)[1:] {
		if !n.upcast || base.copied == (source.Span{}) {
			continue
		}
		d := k.warnOnce(k.keyOf(base.typ, "copied"), base.copied, "this stores a copy of a %s, and panics if the object is a %s, which does not fit", base.typ, n.typ)
		d.Hint("declare it 'shared class %s', or store a shared[%s]", base.typ, base.typ)
		k.Share(d, base.typ)
	}
}
