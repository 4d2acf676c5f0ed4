package check

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file gives methods and operators to the types that cannot declare their own: bytes, integers and tuples.
// Each is a function of a library module, which takes the receiver first.

// isBytes reports whether t is a slice, an array or a list of bytes.
func isBytes(t types.Type) bool {
	if types.RoleOf(t) == types.List {
		return recordOf(t).Args[0] == types.Uint8
	}
	_, isSlice := t.(types.Slice)
	return (isSlice || heldArray(t)) && elementType(t) == types.Uint8
}

// supplier returns the module that has the methods of a type, or "".
func supplier(t types.Type) string {
	_, isSlice := t.(types.Slice)
	switch {
	case isBytes(t):
		return "_bytes"
	case isSlice || heldArray(t) || types.RoleOf(t) == types.List:
		return "_slices"
	case types.IsInteger(t):
		return "_integers"
	case recordOf(t, types.Tuple) != nil:
		return "_tuples"
	}
	return ""
}

// suppliedMethod returns x.name if the library supplies that, and otherwise nil.
func (c *context) suppliedMethod(x typed.Expr, name *syntax.Name) typed.Expr {
	module := supplier(x.Type())
	if module == "" || c.library(module) == nil {
		return nil
	}
	d := c.moduleFunctionNamed(c.library(module), name.ID)
	if d == nil && module == "_bytes" {
		d = c.moduleFunctionNamed(c.library("_slices"), name.ID)
	}
	if d == nil {
		return nil
	}
	c.observeSupplied(name, d)
	return builtinAt(name.ID, name.Span, func(c *context, call *syntax.Call, want types.Type) typed.Expr {
		return c.apply(funcAt(d, name.Span), append(arguments(x), call.Args...), call.Span, want)
	})
}

// bytesOperator returns x op y for bytes of two kinds, or for two slices, by the method of that name; or nil.
func (c *context) bytesOperator(method string, x, y typed.Expr, span source.Span) typed.Expr {
	areLists := types.IsClass(x.Type()) && types.IsClass(y.Type())
	listHasIt := areLists && method != "__contains__" // a list's own looks for one element
	if !isBytes(x.Type()) || !isBytes(y.Type()) || listHasIt {
		return nil
	}
	supplied := c.suppliedMethod(x, nameAt(method, span))
	if supplied == nil {
		return nil
	}
	return c.apply(supplied, arguments(y), span, nil)
}

// bytesInPlace returns the method for x op= y. That is m, but a list of bytes takes a slice or an array by extend,
// since its __iadd__ takes only a list.
func (c *context) bytesInPlace(m *funcDecl, x, y typed.Expr) *funcDecl {
	isMixed := isBytes(x.Type()) && isBytes(y.Type()) && !types.IsClass(y.Type())
	if isMixed && m.syntax.Name.ID == "__iadd__" {
		return c.method(x.Type(), "extend")
	}
	return m
}

// libraryInstance returns a generic function of the library, with its first type arguments.
func (c *context) libraryInstance(module, name string, span source.Span, args ...types.Type) typed.Expr {
	ref, ok := c.libraryName(module, name, span).(*funcRef)
	if !ok {
		return c.bad(span)
	}
	for _, t := range args {
		ref.typeArgs = append(ref.typeArgs, typeAt(t, span))
	}
	return ref
}
