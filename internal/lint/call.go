package lint

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Argument warns of a value that a function of the library treats otherwise than Python's does.
// IsLength says that it cannot be negative.
func (l Linter) Argument(callee *typed.Func, name string, value typed.Expr, isLength bool) {
	_, isConst := value.(*typed.Const)
	mayBeNegative := types.IsSigned(value.Type()) && !isConst && !isLength
	if callee.Role == ir.RoleExtreme && callee.Result == types.Uint64 && mayBeNegative {
		l.differs(value.Range(), "%s compares this as a uint64, so a negative value counts as huge", name).Hint("cast the arguments to one type")
	}
}
