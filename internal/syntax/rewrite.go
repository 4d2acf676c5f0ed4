package syntax

import "reflect"

// Rewrite replaces each expression below n with what change makes of it, innermost first. It leaves alone a name
// that can only be a name, such as a declaration's or an attribute's.
func Rewrite(n Node, change func(Expr) Expr) { rewrite(reflect.ValueOf(n), change) }

var exprType = reflect.TypeFor[Expr]()

func rewrite(v reflect.Value, change func(Expr) Expr) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			return
		}
		rewrite(v.Elem(), change)
		if v.Type() == exprType {
			v.Set(reflect.ValueOf(change(v.Interface().(Expr))))
		}
	case reflect.Slice:
		for i := range v.Len() {
			rewrite(v.Index(i), change)
		}
	case reflect.Struct:
		if v.Type().PkgPath() != exprType.PkgPath() {
			return // a position, a number or a source file
		}
		for i := range v.NumField() {
			rewrite(v.Field(i), change)
		}
	}
}
