package check

import (
	"unicode/utf16"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// wideLiteral returns L"…": a constant array of UTF-16 units that ends in a zero. As in C, it may start a longer array.
func (c *context) wideLiteral(x *syntax.WideLit, want types.Type) typed.Expr {
	var units []typed.Expr
	for _, unit := range utf16.Encode([]rune(x.Value)) {
		units = append(units, intConst(types.Uint16, int64(unit), x.Span))
	}
	array := types.Array{Elem: types.Uint16, Len: int64(len(units)) + 1}
	if wanted, isArray := want.(types.Array); isArray && wanted.Elem == array.Elem {
		array.Len = max(array.Len, wanted.Len)
	}
	return constantPart(c.arrayOf(units, array, x.Span), x.Span)
}
