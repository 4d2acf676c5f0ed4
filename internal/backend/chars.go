package backend

import (
	"slices"

	"github.com/viper/viper/internal/abi"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Viper's char always has a sign, and on some targets C's has none. Where whoever sends a char must also extend it to
// fill its register, the C on the other side may have declared it in two ways: as char in a library's own header, or
// as signed char in the bindings that Viper writes. So a char that arrives is never taken to be extended, and one that
// leaves is extended as a C char unless the bindings describe it.

// IsAmbiguousChar reports whether the two sides of a call may disagree about how a type is extended.
func IsAmbiguousChar(t *target.Target, typ types.Type) bool {
	return t.UnsignedChar && types.Underlying(typ) == types.Char && abi.Extend(t, typ) != abi.AsIs
}

// Chars knows which signatures the bindings of a program describe.
type Chars struct {
	callbacks []*types.Callable // the function pointers that its exports mention
	seen      map[*types.Record]bool
}

// FindChars looks through a closed program.
func FindChars(p *ir.Program) *Chars {
	c := &Chars{seen: map[*types.Record]bool{}}
	if !IsAmbiguousChar(p.Target, types.Char) {
		return c
	}
	for _, f := range p.Funcs {
		if f.Linkage == ir.Export && f.C != nil {
			c.visitSignature(f.C)
		}
	}
	for _, g := range p.Globals {
		if g.Linkage == ir.Export {
			c.visit(g.Type)
		}
	}
	return c
}

func (c *Chars) visitSignature(signature *types.Callable) {
	c.visit(signature.Result)
	for _, t := range signature.Params {
		c.visit(t)
	}
}

func (c *Chars) visit(t types.Type) {
	switch t := t.(type) {
	case types.Pointer:
		c.visit(t.Elem)
	case types.Array:
		c.visit(t.Elem)
	case types.Slice:
		c.visit(t.Elem)
	case *types.Callable:
		c.callbacks = append(c.callbacks, t)
		c.visitSignature(t)
	case *types.Record:
		if c.seen[t] {
			return
		}
		c.seen[t] = true
		for _, f := range t.Fields {
			c.visit(f.Type)
		}
		for _, v := range t.Variants {
			if v.Payload != nil {
				c.visit(v.Payload)
			}
		}
	}
}

// Signed reports whether the chars that are sent to a function, or that it sends back, keep their sign.
// The function is a *ir.Func or a pointer.
func (c *Chars) Signed(function ir.Value, signature *types.Callable) bool {
	if f, ok := function.(*ir.Func); ok && f.Linkage != ir.Internal {
		return f.Linkage == ir.Export
	}
	return slices.ContainsFunc(c.callbacks, func(other *types.Callable) bool { return types.Identical(other, signature) })
}
