package types

// Interner picks one representative of each set of identical types, so that == and maps can compare them.
// The zero Interner is ready to use.
type Interner struct {
	signatures map[signatureStep]*Callable
}

// signatureStep is a signature as the one without its last parameter, and that parameter.
// With no earlier one, it is a signature without parameters, and last is its result.
type signatureStep struct {
	earlier  *Callable
	last     Type
	variadic bool
}

// Intern returns the representative of a type.
func (in *Interner) Intern(t Type) Type {
	switch t := t.(type) {
	case Pointer:
		return Pointer{Elem: in.Intern(t.Elem), Const: t.Const, Volatile: t.Volatile}
	case Reference:
		return Reference{Elem: in.Intern(t.Elem), Const: t.Const, Volatile: t.Volatile}
	case Array:
		return Array{Elem: in.Intern(t.Elem), Len: t.Len, BigEndian: t.BigEndian}
	case Slice:
		return Slice{Elem: in.Intern(t.Elem), Const: t.Const}
	case *Callable:
		return in.internCallable(t)
	}
	return t
}

func (in *Interner) internCallable(c *Callable) *Callable {
	params := make([]Type, len(c.Params))
	result := in.Intern(c.Result)
	interned := in.signature(signatureStep{last: result, variadic: c.Variadic}, Callable{Result: result, Variadic: c.Variadic})
	for i, p := range c.Params {
		params[i] = in.Intern(p)
		longer := Callable{Params: params[: i+1 : i+1], Result: result, Variadic: c.Variadic}
		interned = in.signature(signatureStep{earlier: interned, last: params[i]}, longer)
	}
	return interned
}

func (in *Interner) signature(step signatureStep, c Callable) *Callable {
	if in.signatures == nil {
		in.signatures = map[signatureStep]*Callable{}
	}
	if in.signatures[step] == nil {
		in.signatures[step] = &c
	}
	return in.signatures[step]
}
