// Package typed is the tree that the checker hands to lowering. It is small: every rule that needs
// names or types has been applied, and conversions, dunders and iteration are spelled out.
//
// An expression of class type is the object itself. A name of class type is a pointer variable, which
// the tree reads through a Deref. Slices and interface values are built and read through fields too.
package typed

import (
	"math/big"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// Expr is a checked expression.
type Expr interface {
	Type() types.Type
	Range() source.Span
	MoveTo(source.Span)
}

// Node is embedded in every expression.
type Node struct {
	T types.Type
	source.Span
}

// Type returns the expression's type.
func (n *Node) Type() types.Type { return n.T }

// MoveTo sets the source that the expression stands for.
func (n *Node) MoveTo(span source.Span) { n.Span = span }

// Places: expressions that name storage.
type (
	// Var is a local variable.
	Var struct {
		Node
		Local *Local
	}
	// GlobalVar is a global variable.
	GlobalVar struct {
		Node
		Global *Global
	}
	// Static is storage that holds the constant X for the whole run.
	Static struct {
		Node
		X        Expr
		Writable bool
	}
	// Deref is what X points to.
	Deref struct {
		Node
		X       Expr
		Trusted bool // X is never None
		Fresh   bool // X leads to a temporary that was evaluated ahead
		Name    bool // X is a name that refers to an object, so the source has no star
	}
	// Field is a field of X.
	Field struct {
		Node
		X     Expr
		Field *types.Field
		// Offset answers with the field's offset, when X is a virtual object whose class may be a derived one.
		Offset *Query
		// Aliased says that this is the pointer of a handle, whose object other handles lead to as well.
		Aliased bool
	}
	// Index is an element of an array or a slice, checked against its length.
	Index struct {
		Node
		X, Index Expr
	}
)

// Scalars.
type (
	// Const is a constant: Text for a str, Float for a float, and otherwise Int.
	Const struct {
		Node
		Int     *big.Int
		Float   float64
		Text    string
		Untyped bool // exact, and T only where the context wants nothing else
	}
	// Addr is the address of X. A temporary gets storage.
	Addr struct {
		Node
		X Expr
	}
	// FuncAddr is the address of a function.
	FuncAddr struct {
		Node
		Func *Func
	}
	// Unary is -, ~, "not" or "sqrt"; "seldom" is a test that seldom holds. Two more only tell how X may be narrowed: "len" marks a length,
	// and "+" a result whose widest operand had Width bits.
	Unary struct {
		Node
		Op    string
		X     Expr
		Width int
	}
	// Binary is arithmetic on operands of the result's type, but for a shift's count.
	// A pointer plus an ssize_t moves by whole elements.
	Binary struct {
		Node
		Op      string
		X, Y    Expr
		Trapped bool // a signed result that does not fit is a panic
	}
	// Compare relates scalars of one type, or an int64 and a uint64.
	Compare struct {
		Node
		Op   string
		X, Y Expr
	}
	// Logic is "and" or "or" on bools.
	Logic struct {
		Node
		And  bool
		X, Y Expr
	}
	// Convert changes the type of a scalar, or relabels an aggregate as one of the same form.
	Convert struct {
		Node
		X        Expr
		Implicit bool
	}
	// TypeID is the number of a type. Live is as in ir.TypeID.
	TypeID struct {
		Node
		Of   types.Type
		Live bool
	}
	// Test is whether the type numbered Number answers a query.
	Test struct {
		Node
		Query  *Query
		Number Expr
	}
	// Lookup is that answer.
	Lookup struct {
		Node
		Query  *Query
		Number Expr
	}
	// Where is the position in the user's code, as text.
	Where struct{ Node }
	// Env is the address of the variables that Of, this function or one around it, shares with nested ones.
	Env struct {
		Node
		Of *Func
	}
	// New stores Allocate in Local, makes X there, and yields Local.
	New struct {
		Node
		Local       *Local
		Allocate, X Expr
		Free        Expr // runs if X raises
		Destroy     Expr // if not nil, runs when the function returns
		// OrExisting says that X is a call which may yield an existing object. The New then yields that, after it
		// has run Free and cleared Local.
		OrExisting bool
	}
	// Disown is whether X points to one of the function's own objects, or the program's, which is then given up.
	Disown struct {
		Node
		X Expr
	}
	// Sole is the pointer in Variable if nothing else refers to its target, which may then change unseen; or None.
	Sole struct {
		Node
		Variable Expr
		MustOwn  bool // the target must not be part of anything else, either
	}
	// Frame is storage in this function for the variables of a generator, or None if that would hold itself.
	Frame struct {
		Node
		Of *Func
	}
	// FrameSize is how many bytes those variables take.
	FrameSize struct {
		Node
		Of *Func
	}
	// Primitive is one instruction of the IR on scalars: an atomic or vector operation, or one of coroutines.
	Primitive struct {
		Node
		Op   ir.Op
		Aux  any
		Args []Expr
		Of   types.Type // that it asks about, or nil
	}
	// Asm is inline assembly.
	Asm struct {
		Node
		Asm             *ir.Asm
		Outputs, Inputs []Expr
	}
	// Host calls back into the compiler, from compile-time code.
	Host struct {
		Node
		Func ir.Host
		Args []Expr
	}
)

// Expressions of any type. Those of aggregate type make a temporary, Cond and Seq aside.
type (
	// Call calls Func; or Query's answer for Number, which has Func's signature; or Pointer.
	// An argument is a pointer where the parameter is a Ref that the callee does not own.
	Call struct {
		Node
		Func            *Func
		Query           *Query
		Number, Pointer Expr // Number is evaluated after the first argument
		Args            []Expr
		Order           []int  // the arguments in the order of their evaluation, if that is not theirs
		Frame           *Frame // of the generator that it resumes or closes, if the caller holds that
		Unsealed        bool   // it takes the exceptions of a Func that is Bridged
		Begins          bool   // it starts a coroutine, as ir.Begin says
		Launch          *Func  // another thread is to make it, and this is the Send of its ir.Launch
		FromEnd         int64  // for an element, the constant negative index that was written, or 0
	}
	// Composite is a zeroed aggregate, with its header if it is virtual, into which Items are stored.
	Composite struct {
		Node
		Items []Item
	}
	// Bytes is an aggregate given by its bytes.
	Bytes struct {
		Node
		Data []byte
	}
	// Build makes Base, points Local at it, and runs Body.
	Build struct {
		Node
		Base    Expr
		Local   *Local
		Body    []Stmt
		Partial bool // Body is a constructor: if it raises, only the fields built so far are destroyed
	}
	// Copy is a copy of X.
	Copy struct {
		Node
		X        Expr
		Implicit bool // Python would share the object
	}
	// Take moves the bytes out of the place X, which nothing will destroy.
	Take struct {
		Node
		X      Expr
		Reused bool // the storage will be filled again, so plain pointers to it stay
	}
	// Move takes the object of a variable.
	Move struct {
		Node
		Local *Local
	}
	// Forget is the temporary X, which nothing will destroy.
	Forget struct {
		Node
		X Expr
	}
	// Cond is Then if If else Else.
	Cond struct {
		Node
		If, Then, Else Expr
	}
	// Seq runs Body and yields X, which is nil if T is Void.
	Seq struct {
		Node
		Body []Stmt
		X    Expr
	}
)

// Overflow is the reason that a trapped overflow gives for its panic.
const Overflow = "signed integer overflow"

// Item is one part of a Composite: a field, or if that is nil an element.
type Item struct {
	Field *types.Field
	Index int64
	Value Expr
}

// Query is a question about a run-time type, as in ir.Query. Its answers are constants.
type Query struct {
	Name   string
	Root   *types.Record
	Answer func(types.Type) Expr
}

// IsTemporary reports whether e makes a new value rather than naming one that exists.
// A call that returns a class counts, though it may turn out to yield a reference.
func IsTemporary(e Expr) bool {
	switch e := e.(type) {
	case *Var, *GlobalVar, *Static, *Deref, *Field, *Index:
		return false
	case *Seq:
		return e.X == nil || IsTemporary(e.X)
	case *Cond:
		return IsTemporary(e.Then) && IsTemporary(e.Else)
	case *Convert:
		return !types.IsAggregate(e.T) || IsTemporary(e.X)
	}
	return true
}

// IsPlace reports whether e names storage directly.
func IsPlace(e Expr) bool {
	switch e.(type) {
	case *Var, *GlobalVar, *Static, *Deref, *Field, *Index:
		return true
	}
	return false
}

// NewObject returns the call or the constructor whose result a pointer is the address of, or nil.
func NewObject(pointer Expr) Expr {
	switch p := pointer.(type) {
	case *Convert:
		if types.IsAddress(p.T) && types.IsAddress(p.X.Type()) {
			return NewObject(p.X)
		}
	case *Addr:
		switch p.X.(type) {
		case *Call, *Composite, *Build:
			return p.X
		}
	}
	return nil
}

// IsConstant reports whether e can be written out as data.
func IsConstant(e Expr) bool {
	switch e := e.(type) {
	case *Const, *Bytes, *FuncAddr, *TypeID:
		return true
	case *Static:
		return !e.Writable
	case *Addr:
		return isStatic(e.X)
	case *Convert:
		return (types.IsAggregate(e.T) || types.IsAddress(e.T) && types.IsAddress(e.X.Type())) && IsConstant(e.X)
	case *Composite:
		for _, item := range e.Items {
			if !IsConstant(item.Value) {
				return false
			}
		}
		return true
	}
	return false
}

func isStatic(e Expr) bool {
	switch e := e.(type) {
	case *Static, *GlobalVar:
		return true
	case *Field:
		return e.Offset == nil && isStatic(e.X)
	case *Index:
		array, _ := e.X.Type().(types.Array)
		i, _ := e.Index.(*Const)
		return i != nil && i.Int.IsInt64() && i.Int.Sign() >= 0 && i.Int.Int64() < array.Len && isStatic(e.X)
	}
	return false
}

// Qualifiers say how a place is stored and may be used.
type Qualifiers struct{ Const, Volatile, BigEndian, Atomic bool }

// QualifiersOf returns the qualifiers of a place.
func QualifiersOf(e Expr) Qualifiers {
	switch e := e.(type) {
	case *Var:
		return e.Local.Qualifiers
	case *GlobalVar:
		return e.Global.Qualifiers
	case *Static:
		return Qualifiers{Const: !e.Writable}
	case *Seq:
		return QualifiersOf(e.X)
	case *Cond:
		return Qualifiers{Volatile: types.IsAggregate(e.T) && (QualifiersOf(e.Then).Volatile || QualifiersOf(e.Else).Volatile)}
	case *Deref:
		p, _ := e.X.Type().(types.Pointer)
		return Qualifiers{Const: p.Const, Volatile: p.Volatile, Atomic: p.Atomic}
	case *Field:
		outer := QualifiersOf(e.X)
		return Qualifiers{outer.Const || e.Field.Const, outer.Volatile || e.Field.Volatile, e.Field.BigEndian, e.Field.Atomic}
	case *Index:
		if array, ok := e.X.Type().(types.Array); ok {
			outer := QualifiersOf(e.X)
			return Qualifiers{outer.Const, outer.Volatile, array.BigEndian, outer.Atomic}
		}
		return Qualifiers{Const: e.X.Type().(types.Slice).Const}
	}
	return Qualifiers{}
}

// Constructor returns the call of __init__ that makes the object, or nil.
func (e *Build) Constructor() *Call {
	if !e.Partial {
		return nil
	}
	x := e.Body[0].(*Keep).X
	for {
		seq, isSeq := x.(*Seq)
		if !isSeq {
			call, _ := x.(*Call)
			return call
		}
		x = seq.X
	}
}
