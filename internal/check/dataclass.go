package check

import (
	"slices"

	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// This file has the rules of dataclasses that package python cannot apply, because they depend on a class's bases.

func (n *named) isDataclass() bool {
	return n != nil && n.decl != nil && n.decl.hasTrait(python.Dataclass)
}

// hidesInherited reports whether a class never takes a method from its bases. A dataclass has its own constructor.
func (n *named) hidesInherited(method string) bool { return method == "__init__" && n.isDataclass() }

// fieldSetter returns the method whose first self.x = … declares a field, or nil.
func (n *named) fieldSetter() *funcDecl {
	if n.methods["__init__"] == nil && n.isDataclass() {
		return n.methods["__post_init__"]
	}
	return n.methods["__init__"]
}

// isListed reports whether a dataclass or a named tuple declares a field. Their methods pass over any other.
func (k *Checker) isListed(f *types.Field) bool {
	_, hasRules := k.fieldRules[f.Declared()]
	return hasRules
}

// constructorOmits reports whether the constructor of r takes no value for a field.
func (k *Checker) constructorOmits(r *types.Record, f *types.Field) bool {
	if k.isListed(f) {
		return k.omits(f, "init")
	}
	return slices.ContainsFunc(r.MRO, func(class *types.Record) bool { return k.named[class].isDataclass() })
}

// redeclared returns the field of a base that a dataclass repeats, or nil. It keeps its place, and takes the new default.
func (c *context) redeclared(n *named, f *types.Field, s *syntax.AnnAssign) *types.Field {
	if !n.isDataclass() {
		return nil
	}
	isSame := func(earlier *types.Field) bool {
		isOfBase := earlier.Declared() != earlier
		hasSameRules := slices.Equal(c.rulesOf(earlier).Omitted, s.Rules.Omitted) && c.isListed(earlier)
		return isOfBase && hasSameRules && earlier.Name == f.Name && types.Identical(earlier.Type, f.Type)
	}
	fields := n.record().Fields
	if i := slices.IndexFunc(fields, isSame); i >= 0 {
		return fields[i].Declared()
	}
	return nil
}

// checkDataclass reports what Python refuses in a dataclass or a named tuple, and what Viper would do differently.
func (c *context) checkDataclass(n *named) {
	r := n.record()
	if r == nil || !n.isDataclass() && r.Kind != types.Tuple {
		return
	}
	c.checkDefaultOrder(n, r)
	span := n.decl.syntax.Name.Span
	for _, base := range c.mro(r)[1:] {
		if base.isDataclass() && base.decl.hasTrait(python.Frozen) != n.decl.hasTrait(python.Frozen) {
			c.errorf("declaration", span, "%s and its base %s must both be frozen, or neither", r, base.typ)
			break
		}
	}
	isException := c.method(r, "__show_error__") != nil
	hasMessage := c.method(r, "__init__") != nil || c.method(r, "__str__") != nil
	if isException && !hasMessage {
		c.errorf("declaration", span, "%s would have no message, since a dataclass does not pass its fields to Exception", r).Hint("define __str__")
	}
}

func (c *context) checkDefaultOrder(n *named, r *types.Record) {
	if n.methods["__init__"] != nil {
		return
	}
	var optional *types.Field
	for _, path := range c.positionalFields(r) {
		f := path[len(path)-1]
		if c.defaultOf(c.fieldOwner(r, f), f) != nil || c.defaultOf(r, f) != nil {
			optional = f
		} else if optional != nil {
			c.errorf("declaration", f.Span, "%s needs a default, because %s comes before it and has one", f.Name, optional.Name)
			return
		}
	}
}

// requireFields reports a field that super().__init__(…) must give to a dataclass, and does not.
func (c *context) requireFields(base *types.Record, call *syntax.Call, given []string) {
	for _, path := range c.flatFields(base) {
		f := path[len(path)-1]
		isNeeded := c.rulesOf(f).Required && c.defaultOf(base, f) == nil
		if isNeeded && !slices.Contains(given, f.Name) {
			c.errorf("call", call.Span, "%s needs an argument for %s", base, f.Name)
		}
	}
}

// isConstructorField reports whether a declaration in a class gives its constructor a parameter.
func isConstructorField(s *syntax.AnnAssign) bool {
	return !hasWord(s.Prefixes, "static") && !slices.Contains(s.Rules.Omitted, "init")
}

// keywordsLast orders parameters as a function's header would.
func keywordsLast(params []*syntax.Param) []*syntax.Param {
	var byPlace, byKeyword []*syntax.Param
	for _, p := range params {
		if p.KeywordOnly {
			byKeyword = append(byKeyword, p)
		} else {
			byPlace = append(byPlace, p)
		}
	}
	return append(byPlace, byKeyword...)
}
