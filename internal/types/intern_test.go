package types

import "testing"

func TestInternedTypesAreEqualExactlyIfIdentical(t *testing.T) {
	a, b := &Record{Named: Named{Name: "Node"}}, &Record{Named: Named{Name: "Node"}}
	list := func() []Type {
		return []Type{
			Int32, a, b, Pointer{Elem: a}, Pointer{Elem: a, Raw: AlwaysRaw}, Pointer{Elem: b}, Reference{Elem: a},
			Pointer{Elem: a, Const: true}, Array{Elem: a, Len: 2}, Array{Elem: a, Len: 3},
			&Callable{Result: a}, &Callable{Result: a, Variadic: true}, &Callable{Result: Void, Params: []Type{a}},
			&Callable{Result: Void, Params: []Type{a, b}}, &Callable{Result: Void, Params: []Type{b, a}},
			Slice{Elem: &Callable{Result: Pointer{Elem: b, Raw: AlwaysRaw}}}, Slice{Elem: &Callable{Result: Pointer{Elem: b}}},
		}
	}
	var interner Interner
	for _, x := range list() {
		if !Identical(interner.Intern(x), x) {
			t.Errorf("%s became %s", x, interner.Intern(x))
		}
		for _, y := range list() {
			if isEqual := interner.Intern(x) == interner.Intern(y); isEqual != Identical(x, y) {
				t.Errorf("%s and %s: equal is %v", x, y, isEqual)
			}
		}
	}
}
