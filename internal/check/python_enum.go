package check

import (
	"math/big"

	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file has the rules in which Python's enums differ from C's.

// isOpaque reports whether e is a member of an Enum, whose number only the library may see.
func (c *context) isOpaque(e typed.Expr) bool {
	return c.hasEnumTrait(e.Type(), python.Opaque) && !c.scope.module.Library
}

// asText returns the value of a StrEnum's member, and anything else as it is.
func (c *context) asText(e typed.Expr) typed.Expr {
	if !c.hasEnumTrait(e.Type(), python.Text) {
		return e
	}
	return c.enumValue(e, e.Type().(*types.Enum))
}

func (c *context) notANumber(span source.Span) typed.Expr {
	return c.fail("type", span, "a member of an Enum is not a number: use its .value, or derive from IntEnum")
}

// nextAuto returns the value of an auto() that comes after some members: one more than the greatest.
func nextAuto(members []types.EnumMember) *big.Int {
	greatest := members[0].Value
	for _, m := range members {
		if m.Value.Cmp(greatest) > 0 {
			greatest = m.Value
		}
	}
	return new(big.Int).Add(greatest, one)
}

// checkUnique reports each alias in an enum that is marked @unique.
func (c *context) checkUnique(e *types.Enum) {
	if !c.hasEnumTrait(e, python.Unique) {
		return
	}
	first := map[string]string{}
	for _, m := range e.Members {
		if earlier, isAlias := first[m.Value.String()]; isAlias {
			c.errorf("declaration", m.Span, "%s has the value of %s, and %s is unique", m.Name, earlier, e)
		} else {
			first[m.Value.String()] = m.Name
		}
	}
}
