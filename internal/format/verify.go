package format

import (
	"math/big"
	"reflect"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// difference reports whether two files differ in their trees or in their number of comments, and where in the first.
// Positions do not count, and nor do parentheses around a whole operand of a statement, which let it span lines.
func difference(a, b *syntax.File) (source.Span, bool) {
	c := comparer{at: a.Source.Base}
	same := c.equal(reflect.ValueOf(a.Body), reflect.ValueOf(b.Body), false) && len(a.Comments) == len(b.Comments)
	return source.Span{Start: c.at, End: c.at}, !same
}

type comparer struct{ at source.Pos }

var (
	posType  = reflect.TypeFor[source.Pos]()
	spanType = reflect.TypeFor[source.Span]()
	intType  = reflect.TypeFor[*big.Int]()
	exprType = reflect.TypeFor[syntax.Expr]()
)

// equal uses reflection so that a field added to the tree cannot be forgotten.
func (c *comparer) equal(a, b reflect.Value, inExpr bool) bool {
	switch a.Kind() {
	case reflect.Interface, reflect.Pointer:
		switch {
		case a.IsNil() || b.IsNil():
			return a.IsNil() == b.IsNil()
		case a.Type() == intType:
			return a.Interface().(*big.Int).Cmp(b.Interface().(*big.Int)) == 0
		case a.Type() == exprType && !inExpr:
			a, b, inExpr = reflect.ValueOf(unwrapped(a)), reflect.ValueOf(unwrapped(b)), true
		default:
			a, b = a.Elem(), b.Elem()
		}
		return a.Type() == b.Type() && c.equal(a, b, inExpr)
	case reflect.Struct:
		if a.Type() == spanType {
			c.at = source.Pos(a.Field(0).Int())
			return true
		}
		for i := range a.NumField() {
			if !c.equal(a.Field(i), b.Field(i), inExpr) {
				return false
			}
		}
		return true
	case reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			if !c.equal(a.Index(i), b.Index(i), inExpr) {
				return false
			}
		}
		return a.Len() == b.Len()
	}
	return a.Type() == posType || a.Equal(b)
}

func unwrapped(v reflect.Value) syntax.Expr {
	x := v.Interface().(syntax.Expr)
	for {
		paren, ok := x.(*syntax.Paren)
		if !ok {
			return x
		}
		x = paren.X
	}
}
