package check

import (
	"slices"

	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks what package python leaves of dataclasses and named tuples: traits, and the rules of fields.

// respell rewrites the Python in a file of the user's.
func (k *Checker) respell(m *module) {
	importer := func(dots int, path []string) *syntax.File {
		found, err := k.Loader.Import(m.Module, dots, path)
		if err != nil {
			return nil // the import reports it
		}
		return found.File
	}
	m.isPythons = !m.Library && python.Respell(m.File, importer, k.Diagnostics)
}

// isSpelling reports whether a class of the library only stands for a word that package python rewrites.
func (d *typeDecl) isSpelling() bool {
	role, _ := declaredRole(d.syntax.Decorators)
	return role == "spelling" && d.scope.module.Library
}

// misplacedSpelling reports a use of such a word that package python did not understand.
func (c *context) misplacedSpelling(d *typeDecl, span source.Span) typed.Expr {
	usage, _ := syntax.Docstring(d.syntax.Body)
	c.errorf("declaration", span, "%s cannot be used here", d.syntax.Name.ID).
		Hint("%s Import it straight from %s.", usage, d.scope.module.Name)
	return c.bad(span)
}

func (d *typeDecl) hasTrait(name string) bool { return slices.Contains(d.syntax.Traits, name) }

// borrowTraits gives a type each method of its traits that it does not define. They stay the library's code.
func (c *context) borrowTraits(n *named) {
	for _, name := range n.decl.syntax.Traits {
		traits := c.library("_traits").scope
		for _, s := range traits.names[name].(*typeDecl).syntax.Body {
			method, isMethod := s.(*syntax.FuncDecl)
			if isMethod && n.methods[method.Name.ID] == nil {
				c.declaring(traits, c.originAt(n.decl.syntax.Name.Span, n.typ.String())).declareMethod(n, method)
			}
		}
	}
}

func (d *funcDecl) isBorrowed() bool {
	return d.scope.module.Library && d.owner != nil && d.owner.decl != nil && !d.owner.decl.scope.module.Library
}

// checkTraitBases refuses a base whose borrowed methods could not tell this class from it.
func (c *context) checkTraitBases(n *named) {
	for _, base := range c.mro(n.typ)[1:] {
		if r := base.record(); r != nil && !r.Virtual && base.decl.syntax.Traits != nil {
			d := c.errorf("declaration", n.decl.syntax.Name.Span, "%s is a dataclass of another module, and has no header to tell a %s by", r, n.typ)
			c.mendVirtual(d, base.decl)
		}
	}
}

// rulesOf returns what a dataclass or a named tuple says of a field.
func (k *Checker) rulesOf(f *types.Field) syntax.FieldRules { return k.fieldRules[f.Declared()] }

func (k *Checker) omits(f *types.Field, use string) bool {
	return slices.Contains(k.rulesOf(f).Omitted, use)
}

// positionalFields lists the fields that a constructor's call and a pattern take by position.
func (k *Checker) positionalFields(r *types.Record) [][]*types.Field {
	return slices.DeleteFunc(k.flatFields(r), func(path []*types.Field) bool {
		f := path[len(path)-1]
		return k.constructorOmits(r, f) || k.omits(f, "place")
	})
}

// completeTuple finds the items of a named tuple, which code that takes any tuple expects to be known.
func (c *context) completeTuple(r *types.Record) {
	var items []types.Type
	for _, f := range c.fields(r) {
		items = append(items, f.Type)
	}
	r.Args = items
}

// replaced checks replace(object, field=value, …), which makes another with the rest of its fields.
func (c *context) replaced(object typed.Expr, changes []syntax.Arg, span source.Span) typed.Expr {
	var s steps
	object = c.hold(&s, c.object(object))
	r := recordOf(object.Type(), types.Class, types.Struct, types.Tuple)
	switch {
	case isBad(object):
		return c.abandon(changes, span)
	case r == nil || r.Library || c.method(r, "__init__") != nil:
		c.errorf("type", object.Range(), "replace takes a dataclass, a named tuple or a struct, and this is a %s", object.Type())
		return c.abandon(changes, span)
	case slices.ContainsFunc(changes, func(arg syntax.Arg) bool { return arg.Name == nil }):
		c.errorf("call", span, "replace takes the fields to change by their names")
		return c.abandon(changes, span)
	}
	if mayHaveOtherClass(object) {
		isOther := compare("!=", c.numberOf(object), &typed.TypeID{Node: at(types.Uint32, span), Of: r})
		s.add(when(isOther, c.panicking("replace would make a "+r.Name+" of an object of a subclass", span)))
	}
	args := slices.Clone(changes)
	for _, path := range c.flatFields(r) {
		f := path[len(path)-1]
		isChanged := slices.ContainsFunc(changes, func(arg syntax.Arg) bool { return arg.Name.ID == f.Name })
		if !isChanged && !c.constructorOmits(r, f) {
			args = append(args, syntax.Arg{Name: nameAt(f.Name, source.Span{}), Value: ready(c.follow(object, path))})
		}
	}
	return s.then(c.construct(r, args, span))
}

// traitIntrinsics are what the library's traits need of the compiler.
func traitIntrinsics() map[string]builtinFunc {
	return map[string]builtinFunc{
		"__omits__": fixedArity("__omits__", 3, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			name, _ := c.constantText(args[1], "the field")
			use, _ := c.constantText(args[2], "the use")
			var path []*types.Field
			if r := recordOf(objectType(c.typ(args[0]))); r != nil {
				path = c.fieldTable(r)[name]
			}
			if path == nil {
				return boolConst(false, span)
			}
			f := path[len(path)-1]
			return boolConst(c.omits(f, use) || !c.isListed(f), span)
		}),
		"__enclosing__": fixedArity("__enclosing__", 1, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			n := c.named[objectType(c.typ(args[0]))]
			if n == nil || n.decl == nil {
				return textConst("", span)
			}
			return textConst(n.decl.syntax.Enclosing, span)
		}),
		"__borrows__": fixedArity("__borrows__", 2, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			name, _ := c.constantText(args[1], "the method")
			m := c.method(objectType(c.typ(args[0])), name)
			return boolConst(m != nil && m.isBorrowed(), span)
		}),
		"__replace__": func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
			if len(call.Args) == 0 {
				return c.fail("call", call.Span, "replace needs an object")
			}
			return c.replaced(c.value(call.Args[0].Value, nil), call.Args[1:], call.Span)
		},
	}
}
