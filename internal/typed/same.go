package typed

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// SameValue reports whether two expressions surely have one value, or name one place, if nothing changes
// in between. Neither may have an effect.
func SameValue(a, b Expr) bool { return matcher{}.same(a, b) }

// matcher pairs the variables in which the checker keeps the operands of two expressions.
type matcher map[*Local]*Local

func (m matcher) same(a, b Expr) bool {
	if a == nil || b == nil || !types.Identical(a.Type(), b.Type()) {
		return a == nil && b == nil
	}
	switch a := a.(type) {
	case *Const:
		b, ok := b.(*Const)
		return ok && sameConstant(a, b)
	case *Var:
		b, ok := b.(*Var)
		return ok && (a.Local == b.Local || m[a.Local] == b.Local)
	case *GlobalVar:
		b, ok := b.(*GlobalVar)
		return ok && a.Global == b.Global
	case *Deref:
		b, ok := b.(*Deref)
		return ok && m.same(a.X, b.X)
	case *Addr:
		b, ok := b.(*Addr)
		return ok && m.same(a.X, b.X)
	case *Convert:
		b, ok := b.(*Convert)
		return ok && m.same(a.X, b.X)
	case *Field:
		b, ok := b.(*Field)
		return ok && a.Field.Name == b.Field.Name && m.same(a.X, b.X)
	case *Index:
		b, ok := b.(*Index)
		return ok && m.same(a.X, b.X) && m.same(a.Index, b.Index)
	case *Unary:
		b, ok := b.(*Unary)
		return ok && a.Op == b.Op && m.same(a.X, b.X)
	case *Binary:
		b, ok := b.(*Binary)
		return ok && a.Op == b.Op && m.same(a.X, b.X) && m.same(a.Y, b.Y)
	case *Composite:
		b, ok := b.(*Composite)
		return ok && slices.EqualFunc(a.Items, b.Items, m.sameItem)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Func == b.Func && isPure(a) && slices.EqualFunc(a.Args, b.Args, m.same)
	case *Seq:
		b, ok := b.(*Seq)
		return ok && slices.EqualFunc(a.Body, b.Body, m.sameStep) && m.same(a.X, b.X)
	}
	return false
}

func sameConstant(a, b *Const) bool {
	if a.Int != nil && b.Int != nil {
		return a.Int.Cmp(b.Int) == 0
	}
	return a.Int == b.Int && a.Float == b.Float && a.Text == b.Text
}

func (m matcher) sameItem(a, b Item) bool {
	return a.Field == b.Field && a.Index == b.Index && m.same(a.Value, b.Value)
}

// sameStep accepts only the statements that keep an operand, and checks, which give no value.
func (m matcher) sameStep(a, b Stmt) bool {
	switch a := a.(type) {
	case *Keep:
		b, ok := b.(*Keep)
		if !ok || !m.same(a.X, b.X) {
			return false
		}
		m[a.Local] = b.Local
		return true
	case *Check:
		_, ok := b.(*Check)
		return ok
	}
	return false
}

func isPure(c *Call) bool { return c.IsElement() || c.Func != nil && c.Func.Role == ir.RoleLength }
