package check

import (
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks the parameters with which the library asks for more than a value: one that is annotated with a class
// of the role constant, kept or handed. Like Iterable, each takes the type of its argument.

func isLibraryKind(kind string) bool {
	return kind == string(types.Constant) || kind == string(types.Kept) || kind == string(types.Handed)
}

// isHanded reports whether a parameter owns what a thread will use.
func (d *funcDecl) isHanded(p *syntax.Param) bool {
	return d.scope != nil && d.openKindOf(p) == string(types.Handed)
}

// libraryArgument readies the argument of such a parameter.
func (c *context) libraryArgument(kind string, e typed.Expr) typed.Expr {
	if kind == string(types.Constant) {
		return c.constantAsType(e)
	}
	if kind == string(types.Handed) {
		return c.handedArgument(e)
	}
	// A function that is called later must see its variables as they are then, and may outlive their frame.
	if e = c.genericOperand(e); c.closureIn(e.Type()) != nil {
		c.willEscape(e)
	}
	return e
}

// isLastSpread reports whether an argument is *items, and the last one for its parameter.
func isLastSpread(bound []argument, i int) bool {
	return isSpreading(bound[i].value) && (i+1 == len(bound) || bound[i+1].param != bound[i].param)
}

// constantAsType returns a constant integer or text as an empty struct whose type holds it, and any other value as it is.
func (c *context) constantAsType(e typed.Expr) typed.Expr {
	e = c.asValue(e, nil)
	name := "Text"
	if n, isInteger := constInt(e); isInteger && n.IsInt64() && types.IsInteger(e.Type()) && e.Type() != types.Char {
		name = "Integer"
	} else if _, isText := constText(e); !isText {
		return e
	}
	span := e.Range()
	generic, isGeneric := c.libraryName("_parameters", name, span).(*genericRef)
	if !isGeneric {
		return c.bad(span)
	}
	return c.zeroValue(c.instantiateType(generic.decl, []typed.Expr{e}, span), span)
}
