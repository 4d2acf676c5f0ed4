package cimport

import (
	"math/big"

	"github.com/viper/viper/internal/types"
)

// Decl is what a name means in a header: a *Func, *Var, *Const, *TypeName or *Macro.
type Decl interface{ decl() }

// Func is a C function.
type Func struct {
	Symbol       string
	Signature    *types.Callable
	Params       []string // one for each of Signature.Params; "" where the header gives no name
	NoReturn     bool
	ReturnsTwice bool
	Shim         string // C source that defines Symbol, when only the header has the function; see JoinShims
	Macro        *Macro // that it stands for, if it does: for constant arguments, and for those of other types
}

// Var is a C global.
type Var struct {
	Symbol   string
	Type     types.Type
	Const    bool
	Volatile bool
	Atomic   bool
	Accessor *Func    // when there is no symbol to refer to, as for errno: takes nothing and returns the address
	Address  *big.Int // or where it is, if that is a constant
}

// Const is an enumerator or a macro with a constant value.
type Const struct {
	Type  types.Type // an integer, a float, Str, or a pointer or callable with Int as its address
	Int   *big.Int
	Float float64
	Text  string
	Bytes []byte // of a record or an array
}

// TypeName is a typedef or a tag.
type TypeName struct {
	Type   types.Type
	Atomic bool
}

func (*Func) decl()     {}
func (*Var) decl()      {}
func (*Const) decl()    {}
func (*TypeName) decl() {}
func (*Macro) decl()    {}
