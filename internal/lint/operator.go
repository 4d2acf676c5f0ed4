package lint

import (
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Operator warns of x op y where C's meaning is not Python's.
func (l Linter) Operator(op string, x, y typed.Expr, span source.Span) {
	l.UsedAsNumber(x)
	l.UsedAsNumber(y)
	right, _ := y.(*typed.Const)
	isCount := types.IsInteger(y.Type()) && y.Type() != types.Char
	isNegative := right != nil && right.Int != nil && right.Int.Sign() < 0
	isJoin := op == "+" && l.IsLetter(y)
	isRepeat := op == "*" && right != nil && right.Untyped
	switch {
	case op == "+" && isCount && l.isTextLiteral(x):
		l.differs(span, "adding a number to a str moves the pointer").Hint("to join them, write an f-string")
	case op == "**" && isNegative && types.IsInteger(x.Type()):
		l.differs(span, "a negative power of an integer is an integer here, where Python gives a float").Hint("make the base a float")
	case op == "*" && isCount && holdsObjects(x.Type()):
		l.differs(span, "each repeat gets its own copies here, where Python's share the objects").Hint("write a comprehension to say so")
	case l.IsLetter(x) && (isJoin || isRepeat):
		l.differs(span, "this is arithmetic on a char, where Python would make text").Hint("write str(c) for text, or ord(c) for its code")
	}
}

// holdsObjects reports whether t is a list of objects that can change.
func holdsObjects(t types.Type) bool {
	if types.RoleOf(t) != types.List {
		return false
	}
	element := t.(*types.Record).Args[0]
	return types.IsClass(element) && !types.IsText(element)
}

// isTextLiteral leaves out a named constant, whose user knows that it is a pointer.
func (l Linter) isTextLiteral(e typed.Expr) bool {
	k, isConst := e.(*typed.Const)
	if !isConst || k.T != types.Str || k.Int != nil {
		return false
	}
	return strings.IndexAny(l.Files.Text(e.Range()), `"'`) == 0
}

// UsedAsNumber warns if e is the pointer that d.get(k) gives, where Python has the number.
func (l Linter) UsedAsNumber(e typed.Expr) {
	p, isPointer := e.Type().(types.Pointer)
	isToNumber := isPointer && (types.IsNumber(types.Underlying(p.Elem)) || p.Elem == types.Bool)
	if isToNumber && l.IsLookup(e) {
		l.warnOfLookup(e)
	}
}

func (l Linter) warnOfLookup(e typed.Expr) {
	l.differs(e.Range(), "d.get(k) gives a pointer to the value, or None").
		Hint("write *p for the value, 'is not None' for a test, or d.get(k, default)")
}

// Cast warns of T(e) where Python would read a number from text.
func (l Linter) Cast(e typed.Expr, to types.Type, span source.Span) {
	switch {
	case to == types.Int32 && l.IsLetter(e):
		l.differs(span, "this is the character's code, where Python would read a digit").
			Hint("write ord(c) for the code, or int(str(c)) for the digit")
	case to == types.Uint64 && e.Type() == types.Str:
		l.differs(span, "uint64 of a str is its address").
			Hint("to read a number, write parse[uint64](s); for the address, uint64(rawptr(s))")
	}
}
