package check

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file finds the operations of the user's code that lie outside the promise of safe code.

func (c *context) noteUnsafe(op lint.Operation, span source.Span) {
	if c.Safety != nil && !c.scope.module.Library && !c.inLibrary(span) {
		c.Safety.Use(op, span)
	}
}

// isUnsafeMark reports whether an item of a with is the word unsafe. A program may have its own of that name.
func (c *context) isUnsafeMark(item syntax.WithItem) bool {
	return isName(item.X, "unsafe") && item.Target == nil && c.lookup("unsafe") == nil
}

// noteUnsafeCall notes a call of C, or of a function that declares itself unsafe.
func (c *context) noteUnsafeCall(f *typed.Func, span source.Span) {
	if f.Role == ir.RoleView {
		c.noteReinterpreted(f.Result)
	}
	switch {
	case f.Role == ir.RoleUnsafe:
		c.noteUnsafe(lint.RawStorage, span)
	case f.Role == ir.RoleView && c.holdsAddress(elemOf(f.Result)):
		c.noteUnsafe(lint.RawView, span)
	case f.Linkage == ir.Extern && !isArithmetic(f):
		c.noteUnsafe(lint.Foreign, span)
	}
}

func (c *context) holdsAddress(t types.Type) bool {
	life := c.Lifecycle(t)
	return life.Borrows || life.Drops
}

// isArithmetic reports whether a function is one of the library's that only take and give numbers, as math's do.
func isArithmetic(f *typed.Func) bool {
	takesOther := slices.ContainsFunc(f.Params, func(p *typed.Local) bool { return !isNumeric(p.Type) })
	return f.Library && !takesOther && (isNumeric(f.Result) || f.Result == types.Void)
}

// noteUnsafeCast notes a conversion that changes what a pointer is taken to point to, or that makes one of a number.
func (c *context) noteUnsafeCast(e typed.Expr, to types.Type, span source.Span) {
	from := e.Type()
	isFromPointer := types.IsAddress(from) && from != types.None
	isChecked := elemOf(from) != types.Void && c.Safety != nil && c.converts(e, to)
	if (isFromPointer || types.IsAddress(to)) && !isChecked {
		c.noteUnsafe(lint.Cast, span)
	}
}

// noteUnsafeField notes a path through a union to something that could be a stale reference.
func (c *context) noteUnsafeField(owner types.Type, path []*types.Field, span source.Span) {
	for _, f := range path {
		isUnion := recordOf(owner, types.Union) != nil
		if isUnion {
			c.noteReinterpreted(owner)
		}
		if isUnion && c.Lifecycle(f.Type).Borrows {
			c.noteUnsafe(lint.UnionRead, span)
		}
		owner = f.Type
	}
}
