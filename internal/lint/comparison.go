package lint

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Comparison warns of e op other where the type of e alone decides the answer.
func (l Linter) Comparison(op string, e, other typed.Expr, span source.Span) {
	t := e.Type()
	isNumber := t == types.Bool || types.IsNumber(types.Underlying(t))
	if isNumber && other.Type() == types.None {
		l.differs(span, "a value of type %s is never None, so this is always %t", t, op == "!=" || op == "is not").
			Hint("only an optional, a pointer, a str, an object or an interface value can be None")
	}
	_, isConst := e.(*typed.Const)
	bound, _ := other.(*typed.Const)
	isUnsigned := types.IsInteger(t) && !types.IsSigned(t) && !isConst
	if !isUnsigned || bound == nil || !types.IsInteger(bound.T) {
		return
	}
	if sign := bound.Int.Sign(); sign < 0 || sign == 0 && (op == "<" || op == ">=") {
		l.differs(span, "this %s is unsigned, so it is never negative, and the test is always %t", t, op == "!=" || op[0] == '>').
			Hint("cast its operands to a signed type, or compare them before subtracting")
	}
}

// DateTest warns of an isinstance that holds in Python only because a datetime is a date there.
func (l Linter) DateTest(subject types.Type, tested []types.Type, span source.Span) {
	tests := func(role types.Role) bool {
		return slices.ContainsFunc(tested, func(t types.Type) bool { return types.RoleOf(t) == role })
	}
	if types.RoleOf(subject) == types.DateTime && tests(types.Date) && !tests(types.DateTime) {
		l.differs(span, "a datetime is not a date, so this is False, where Python says True").
			Hint("test for (date, datetime)")
	}
}
