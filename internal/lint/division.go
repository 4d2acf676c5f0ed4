package lint

import (
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

// IntegerDivision warns of a / between integers. Nothing tells whether its author expected a fraction.
func (l Linter) IntegerDivision(span source.Span) *diag.Diagnostic {
	return l.differs(span, "this '/' divides integers, so it truncates, where Python gives a float").
		Hint("write // to say that you mean it; or cast an operand, as in double(a) / b")
}
