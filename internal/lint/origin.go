package lint

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Origins remembers where the values of unannotated variables came from, so that a rule can see through a name.
// The zero Origins is empty.
type Origins struct {
	byVariable map[any]origin // by *typed.Local or *typed.Global
	moved      map[any]bool   // the pointers that C's arithmetic moves
	operations map[any]objectOperation
}

type origin struct {
	isLetter, isLookup bool
	isInArray          bool
}

// Start notes the first value of a variable.
func (o *Origins) Start(variable any, value typed.Expr) {
	o.set(variable, origin{isLetter: o.IsLetter(value), isLookup: o.IsLookup(value), isInArray: o.isInArray(value)})
}

// StartLoop notes that a loop or a pattern gives a variable values of a type.
func (o *Origins) StartLoop(variable any, t types.Type) {
	o.set(variable, origin{isLetter: t == types.Char})
}

func (o *Origins) set(variable any, first origin) {
	if o.byVariable == nil {
		o.byVariable = map[any]origin{}
	}
	if first == (origin{}) {
		delete(o.byVariable, variable)
	} else {
		o.byVariable[variable] = first
	}
}

func (o *Origins) of(e typed.Expr) origin { return o.byVariable[variableOf(e)] }

// variableOf returns the *typed.Local or the *typed.Global that e reads, or nil.
func variableOf(e typed.Expr) any {
	switch e := e.(type) {
	case *typed.Var:
		return e.Local
	case *typed.GlobalVar:
		return e.Global
	}
	return nil
}

// IsLetter reports whether e is a character that is read straight out of text.
func (o *Origins) IsLetter(e typed.Expr) bool {
	if e.Type() != types.Char {
		return false
	}
	if d, ok := e.(*typed.Deref); ok {
		return d.X.Type() == types.Str || isItemOfText(d.X)
	}
	return calls(e, ir.RoleLetter) || o.of(e).isLetter
}

// IsLookup reports whether e is the pointer that d.get(k) gives, or a variable that started as one.
func (o *Origins) IsLookup(e typed.Expr) bool { return calls(e, ir.RoleLookup) || o.of(e).isLookup }

func isItemOfText(e typed.Expr) bool {
	if !calls(e, ir.RoleItem) {
		return false
	}
	cursor, _ := e.(*typed.Call).Args[0].Type().(types.Pointer)
	return types.RoleOf(cursor.Elem) == types.Letters
}

func calls(e typed.Expr, role ir.FuncRole) bool {
	call, ok := e.(*typed.Call)
	return ok && call.Func != nil && call.Func.Role == role
}
