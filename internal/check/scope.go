package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// entity is what a name is bound to: a *variable, a *lazy, a *funcDecl, a *typeDecl, a thisMember,
// or an expression that is a constant or one of the references below.
type entity any

// scope binds names.
type scope struct {
	parent *scope
	module *module
	names  map[string]entity
	bounds []bound // of the type parameters that it binds

	isolated bool // a comprehension's, whose targets never assign the names around it
}

// bound says that a type argument satisfies an interface, whose defaults it may therefore use.
type bound struct {
	typ   types.Type
	iface *types.Interface
}

func (s *scope) child() *scope { return &scope{parent: s, module: s.module} }

func (s *scope) bind(name string, e entity) {
	if s.names == nil {
		s.names = map[string]entity{}
	}
	s.names[name] = e
}

// lazy is a name whose meaning is worked out when it is first used: an import, a define or a typedef.
type lazy struct {
	name    *syntax.Name
	resolve func() entity
	value   entity
	busy    bool
	typedef syntax.Expr // what a typedef stands for
	isAlias bool        // an import, which another of the same name may replace
}

func (c *context) force(e entity) entity {
	l, ok := e.(*lazy)
	if !ok {
		return e
	}
	if l.busy {
		c.Diagnostics.Errorf("cycle", l.name.Span, "'%s' is defined in terms of itself", l.name.ID)
		l.value, l.busy = c.bad(l.name.Span), false
	} else if l.value == nil && c.used.nesting > 2*maxNesting { // a name and its constant each count
		c.Diagnostics.Errorf("limit", l.name.Span, "more than %d declarations need one another to be checked", maxNesting)
		l.value = c.bad(l.name.Span)
	}
	if l.value == nil {
		l.busy = true
		c.used.nesting++
		value := c.force(l.resolve())
		if c.used.nesting--; l.value == nil {
			l.value = value
		}
		l.busy = false
	}
	return l.value
}

// lookup returns what a name means here, or nil.
func (c *context) lookup(name string) entity {
	for s := c.scope; s != nil; s = s.parent {
		if e := s.names[name]; e != nil {
			return e
		}
	}
	if e := c.scope.module.starred(name, nil); e != nil {
		return e
	}
	if text, ok := c.macros[name]; ok {
		return macroValue(text)
	}
	if e := c.universe.names[name]; e != nil {
		return e
	}
	if prelude := c.library("builtins"); prelude != nil && prelude != c.scope.module {
		return prelude.scope.names[name]
	}
	return nil
}

// maxSuggestions bounds the unknown names that are compared with every visible one.
const maxSuggestions = 500

func (c *context) visibleNames() []string {
	names := slices.Collect(maps.Keys(c.library("builtins").scope.names))
	for name := range c.universe.names {
		if !strings.HasPrefix(name, "__") {
			names = append(names, name)
		}
	}
	for s := c.scope; s != nil; s = s.parent {
		names = slices.AppendSeq(names, maps.Keys(s.names))
	}
	return names
}

// marker is the type of an expression that has no value.
type marker string

func (m marker) String() string { return string(m) }

// The expressions that are not values, or not yet.
type (
	// typeRef is a type, with whatever qualifiers a typedef gave it.
	typeRef struct {
		typed.Node
		spec
	}
	// genericRef is a generic type without its arguments.
	genericRef struct {
		typed.Node
		decl *typeDecl
	}
	// moduleRef is a Viper module, a C header, or one of the older spellings' modules.
	moduleRef struct {
		typed.Node
		module *module
		header *header
		older  string
	}
	// funcRef is a function, or a method and perhaps its receiver.
	funcRef struct {
		typed.Node
		decl     *funcDecl
		typeArgs []typed.Expr
		self     types.Type                                            // the type that the method was found through
		receiver typed.Expr                                            // an object or an interface value
		static   bool                                                  // never dispatched
		late     int                                                   // how many of the arguments are evaluated before the receiver
		implicit []types.Type                                          // the types of the parameters that take their argument's, once a call has shown them
		omitted  []int                                                 // the parameters that a call leaves to their defaults
		env      typed.Expr                                            // of a nested function that a closure holds
		next     func(call *funcRef, prototype *function) *typed.Query // finds the method that super() leads to
	}
	// builtinRef is a function of the compiler's own.
	builtinRef struct {
		typed.Node
		name string
		call func(c *context, call *syntax.Call, want types.Type) typed.Expr
	}
	// variantRef is a variant of a renum, which is generic if its record is nil.
	variantRef struct {
		typed.Node
		record *types.Record
		decl   *typeDecl
		name   *syntax.Name
	}
	// superRef is super().
	superRef struct{ typed.Node }
)

func typeAt(t types.Type, span source.Span) *typeRef {
	return &typeRef{at(types.Meta, span), spec{typ: t}}
}

func builtinAt(name string, span source.Span, call func(*context, *syntax.Call, types.Type) typed.Expr) *builtinRef {
	return &builtinRef{at(marker("built-in function"), span), name, call}
}

func funcAt(decl *funcDecl, span source.Span) *funcRef {
	return &funcRef{Node: at(marker("function"), span), decl: decl}
}

// use returns the expression for an entity that the source names at span.
func (c *context) use(e entity, name *syntax.Name) typed.Expr {
	span := name.Span
	resolved := c.force(e)
	if c.Observer != nil {
		defer c.observe(name, e, resolved)
	}
	switch e := resolved.(type) {
	case *variable:
		return c.read(e, span)
	case *funcDecl:
		if e.escapes {
			return c.nestedClosure(e, span)
		}
		return funcAt(e, span)
	case *typeDecl:
		if e.isSpelling() {
			return c.misplacedSpelling(e, span)
		}
		if len(e.syntax.TypeParams) > 0 {
			return &genericRef{at(marker("generic type"), span), e}
		}
		return typeAt(c.instantiateType(e, nil, span), span)
	case thisMember:
		return c.useThisMember(e.module, nameAt(e.name.ID, span))
	case *typeRef:
		return &typeRef{at(types.Meta, span), e.spec}
	case *moduleRef:
		return &moduleRef{at(e.T, span), e.module, e.header, e.older}
	case *builtinRef:
		return builtinAt(e.name, span, e.call)
	case func(*context, source.Span) typed.Expr:
		return e(c, span)
	}
	return constantPart(resolved.(typed.Expr), span)
}

func (c *context) name(x *syntax.Name) typed.Expr {
	e := c.lookup(x.ID)
	if e == nil {
		if inherited := c.inheritedFunction(x); inherited != nil {
			return inherited
		}
		if c.scope.module.incomplete {
			return c.bad(x.Span)
		}
		d := c.errorf("name", x.Span, "'%s' is not defined", x.ID)
		if c.Loader.Standard(x.ID) != nil && !strings.HasPrefix(x.ID, "_") {
			d.Hint("add 'import %s'", x.ID)
		} else if word := map[string]string{"true": "True", "false": "False", "null": "None", "NULL": "None", "nil": "None"}[x.ID]; word != "" {
			d.Replace(x.Span, word, fmt.Sprintf("did you mean '%s'?", word))
		} else if r := recordOf(c.fn.self); r != nil && c.lookup("self") != nil && (c.fieldTable(r)[x.ID] != nil || c.method(r, x.ID) != nil) {
			d.Replace(x.Span, "self."+x.ID, fmt.Sprintf("did you mean 'self.%s'?", x.ID))
		} else if c.used.suggestions++; c.used.suggestions <= maxSuggestions {
			suggest(d, x, c.visibleNames())
		}
		return c.bad(x.Span)
	}
	if v, ok := e.(*variable); ok && v.top != nil && !c.fn.Module && !c.declared[x.ID] {
		if c.globalsRead == nil {
			c.globalsRead = map[string]source.Span{}
		}
		c.globalsRead[x.ID] = x.Span
	}
	return c.use(e, x)
}

// libraryName returns a name that the standard library defines.
func (c *context) libraryName(moduleName, name string, span source.Span) typed.Expr {
	if m := c.library(moduleName); m != nil && m.scope.names[name] != nil {
		observer := c.Observer
		c.Observer = nil
		defer func() { c.Observer = observer }()
		return c.use(m.scope.names[name], nameAt(name, span))
	}
	return c.fail("library", span, "the standard library lacks %s.%s", moduleName, name)
}

func (c *context) callLibrary(moduleName, name string, span source.Span, args ...typed.Expr) typed.Expr {
	defer func(outer bool) { c.callsLibrary = outer }(c.callsLibrary)
	c.callsLibrary = true
	return c.apply(c.libraryName(moduleName, name, span), arguments(args...), span, nil)
}

func (c *context) libraryType(moduleName, name string, span source.Span, args ...types.Type) types.Type {
	switch ref := c.libraryName(moduleName, name, span).(type) {
	case *typeRef:
		return ref.typ
	case *genericRef:
		return c.instanceOf(ref.decl, span, args...)
	}
	return types.Invalid
}

func (c *context) instanceOf(d *typeDecl, span source.Span, args ...types.Type) types.Type {
	list := make([]typed.Expr, len(args))
	for i, t := range args {
		list[i] = typeAt(t, span)
	}
	return c.instantiateType(d, list, span)
}

func (c *context) stringType(span source.Span) types.Type {
	return c.libraryType("_string", "String", span)
}

func (c *context) container(kind string, span source.Span, args ...types.Type) types.Type {
	return c.libraryType("_"+kind, kind, span, args...)
}

func isLibrarys(t types.Type) bool {
	r, ok := t.(*types.Record)
	return ok && r.Library
}
