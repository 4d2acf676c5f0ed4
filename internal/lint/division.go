package lint

import "github.com/viper/viper/internal/typed"

// Division notes that e divides integers with /, in case it is used as a float.
func (o *Origins) Division(e typed.Expr) {
	if o.divisions == nil {
		o.divisions = map[typed.Expr]bool{}
	}
	o.divisions[e] = true
}

// UsedAsFloat warns if e is an integer division, or a variable that started as one.
func (l Linter) UsedAsFloat(e typed.Expr) {
	if quotient := l.of(e).quotient; quotient != nil {
		e = quotient
	}
	if l.divisions[e] {
		l.differs(e.Range(), "this '/' divides integers, so it truncates, though its result is used as a float").
			Hint("make an operand a float, as in double(a) / b; or write // to say that you mean it")
	}
}
