package lint

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file warns of a pointer that is used both as an address and as what it points to.

// objectOperation is a use of a class's operator through a pointer.
type objectOperation struct {
	op   string
	span source.Span
}

// isInArray reports whether e is the address of an element of an array, or comes from arithmetic on a pointer.
func (o *Origins) isInArray(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Addr:
		_, isElement := e.X.(*typed.Index)
		return isElement
	case *typed.Binary:
		return types.IsAddress(e.T)
	}
	return o.of(e).isInArray
}

// ObjectOperator warns of x op y, which calls a method, if an operand looks like a position in an array.
func (l Linter) ObjectOperator(op string, x, y typed.Expr, span source.Span) {
	operation := objectOperation{op, span}
	for _, e := range []typed.Expr{x, y} {
		v := variableOf(e)
		if l.isInArray(e) || l.moved[v] {
			l.warnOfPosition(operation)
			return
		}
		if l.operations == nil {
			l.operations = map[any]objectOperation{}
		}
		if _, known := l.operations[v]; v != nil && !known {
			l.operations[v] = operation
		}
	}
}

// AddressOperator notes C's arithmetic on some operands, which an earlier line may have compared as objects.
func (l Linter) AddressOperator(operands ...typed.Expr) {
	l.LookupAsAddress(operands...)
	for _, e := range operands {
		v := variableOf(e)
		p, _ := e.Type().(types.Pointer)
		if v == nil || !types.IsClass(p.Elem) || l.moved[v] {
			continue
		}
		if l.moved == nil {
			l.moved = map[any]bool{}
		}
		l.moved[v] = true
		if operation, known := l.operations[v]; known {
			l.warnOfPosition(operation)
		}
	}
}

func (l Linter) warnOfPosition(operation objectOperation) {
	l.differs(operation.span, "this '%s' is the operator of the class, though the pointer looks like a position in an array", operation.op).
		Hint("for the address, write 'is', or declare the pointer as a rawptr[T]; for the object, write *p")
}

// LookupAsAddress warns of the pointer that d.get(k) gives, where it is compared, moved or indexed as an address.
func (l Linter) LookupAsAddress(operands ...typed.Expr) {
	if i := slices.IndexFunc(operands, l.IsLookup); i >= 0 {
		l.warnOfLookup(operands[i])
	}
}
