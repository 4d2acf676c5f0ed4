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

// Observer is told what the names in the user's files mean. A body may be checked more than once, so the
// last report about a span is the one that holds.
type Observer interface {
	// Name reports a use or a declaration of a symbol.
	Name(span source.Span, symbol Symbol)
	// Members reports what could stand after a dot, where the name is missing or unknown.
	Members(span source.Span, members []Symbol)
	// Asked reports each answer of hasattr, in the library too. The span is that of the name.
	Asked(span source.Span, name string, answer bool)
	// Listed reports a member whose name fields, methods or variants gives as text at span, in the library too.
	Listed(span, declared source.Span)
}

// Symbol is something that a name can mean.
type Symbol struct {
	Name     string
	Kind     string      // "variable", "field", "function", "method", "type", "constant" or "module"
	Declared source.Span // its name where it is declared; zero for what is built in
	Detail   string      // as a declaration would show it
	Doc      string
	Type     types.Type    // its type, or for a type itself; may be nil
	Field    *types.Field  // of a field, which
	Owner    *types.Record // is laid out in this record
}

func (c *context) observing(span source.Span) bool { return c.Observer != nil && !c.inLibrary(span) }

// observe reports a name that is bound to e, which stands for resolved.
func (c *context) observe(name *syntax.Name, e, resolved entity) {
	if c.observing(name.Span) && name.ID != unwritten {
		symbol := c.symbol(name.ID, resolved)
		if l, ok := e.(*lazy); ok && !l.isAlias {
			symbol.Declared = l.name.Span
		}
		c.Observer.Name(name.Span, symbol)
	}
}

func (c *context) observeVariable(name *syntax.Name, v *variable) { c.observe(name, v, v) }

func (c *context) observeField(name *syntax.Name, r *types.Record, f *types.Field) {
	if c.observing(name.Span) {
		c.Observer.Name(name.Span, fieldSymbol(r, f))
	}
}

func fieldSymbol(r *types.Record, f *types.Field) Symbol {
	return Symbol{Name: f.Name, Kind: "field", Declared: f.Span, Detail: f.Name + ": " + f.Type.String(), Type: f.Type, Field: f, Owner: r}
}

func (c *context) symbol(name string, e entity) Symbol {
	s := Symbol{Name: name, Kind: "constant", Declared: declaredAt(e), Detail: name}
	switch e := e.(type) {
	case *variable:
		s.Kind, s.Type, s.Detail = "variable", e.typ, name+": "+c.writtenType(e)
	case *funcDecl:
		if s.Kind = "function"; e.owner != nil {
			s.Kind = "method"
		}
		s.Detail, _, _ = strings.Cut(c.Files.Text(source.Span{Start: e.syntax.Name.Start, End: e.syntax.End}), ":\n")
		s.Doc, _ = syntax.Docstring(e.syntax.Body)
	case *typeDecl:
		s.Kind, s.Detail = "type", e.kind+" "+name
		if s.Doc, _ = syntax.Docstring(e.syntax.Body); e.instances[key{}] != nil {
			s.Type = e.instances[key{}].typ
		}
	case *typeRef:
		s.Kind, s.Type, s.Detail = "type", e.typ, e.typ.String()
	case *moduleRef:
		s.Kind = "module"
	case *builtinRef:
		s.Kind = "function"
	case typed.Expr:
		s.Type, s.Detail = e.Type(), name+": "+e.Type().String()
	}
	return s
}

// writtenType returns the type of a variable as an annotation would give it.
func (c *context) writtenType(v *variable) string {
	p, isPointer := v.typ.(types.Pointer)
	isOptionalName := isPointer && v.local != nil && c.optionalNames[v.local]
	if isOptionalName {
		return p.Elem.String() + " | None"
	}
	return fmt.Sprint(v.typ)
}

// observeAnswer reports what hasattr says of a module or of a type, and the member that it found.
func (c *context) observeAnswer(name *syntax.Name, owner any, answer bool) {
	if c.Observer != nil {
		c.Observer.Asked(name.Span, name.ID, answer)
	}
	if !answer || !c.observing(name.Span) {
		return
	}
	if r, ok := owner.(*types.Record); ok && c.named[r] != nil {
		if e := c.classVariable(r, name.ID); e != nil {
			c.observe(name, e, e)
		}
	}
	for _, member := range c.memberSymbols(owner) {
		if member.Name == name.ID {
			c.Observer.Name(name.Span, member)
		}
	}
}

func (c *context) observeListed(span, declared source.Span) {
	if c.Observer != nil {
		c.Observer.Listed(span, declared)
	}
}

// observeMembers reports the members of a module or of a type.
func (c *context) observeMembers(name *syntax.Name, owner any) {
	if c.observing(name.Span) {
		c.Observer.Members(name.Span, c.memberSymbols(owner))
	}
}

func (c *context) memberSymbols(owner any) []Symbol {
	var list []Symbol
	switch owner := owner.(type) {
	case *moduleRef:
		if owner.module == nil {
			return nil // a C header
		}
		for _, name := range slices.Sorted(maps.Keys(owner.module.scope.names)) {
			if e := owner.module.scope.names[name]; !isPrivate(e) {
				list = append(list, c.symbol(name, e))
			}
		}
	case *types.Enum:
		for _, m := range owner.Members {
			list = append(list, Symbol{Name: m.Name, Kind: "constant", Declared: m.Span, Detail: m.Name + " = " + m.Value.String(), Type: owner})
		}
	case *types.Record:
		if types.IsHandle(owner) {
			return nil // its fields are the compiler's
		}
		for _, path := range c.flatFields(owner) {
			list = append(list, fieldSymbol(owner, path[len(path)-1]))
		}
		for _, v := range owner.Variants {
			list = append(list, Symbol{Name: v.Name, Kind: "constant", Declared: v.Span, Detail: v.Payload.Name, Type: owner})
		}
	}
	if t, ok := owner.(types.Type); ok {
		for _, m := range c.allMethods(t) {
			if !c.isUndecorated(m) {
				list = append(list, c.symbol(m.name(), m))
			}
		}
		list = append(list, c.suppliedSymbols(t)...)
	}
	return list
}

// suppliedSymbols lists the methods that the library supplies for a type.
func (c *context) suppliedSymbols(t types.Type) (list []Symbol) {
	module := supplier(t)
	if module == "" || c.library(module) == nil {
		return nil
	}
	for _, d := range c.library(module).funcs {
		if !isPrivate(d) {
			list = append(list, c.suppliedSymbol(d))
		}
	}
	return list
}

// suppliedSymbol describes a function of the library as the method that it stands for.
func (c *context) suppliedSymbol(d *funcDecl) Symbol {
	s := c.symbol(d.name(), d)
	s.Kind = "method"
	return s
}

func (c *context) observeSupplied(name *syntax.Name, d *funcDecl) {
	if c.observing(name.Span) {
		c.Observer.Name(name.Span, c.suppliedSymbol(d))
	}
}
