package typed

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// Local is a parameter or a variable.
type Local struct {
	Name string // empty for one that the checker made
	Type types.Type
	Span source.Span
	Qualifiers
	Aligned int64
	Func    *Func
	Keeps   bool // it is a pointer that the source does not spell as one, so it keeps its object as a name does
	Owned   bool // a move parameter
	Self    bool // the receiver, which is never None
	Shared  int  // its place in its function's Env, counted from 1; 0 if no nested function uses it
}

// IsReference reports whether the variable's name stands for what it points to.
func (l *Local) IsReference() bool { return types.IsReference(l.Type) }

// Stored returns the type of what the variable stores.
func (l *Local) Stored() types.Type { return types.Stored(l.Type) }

// Global is a variable of a module, or of C.
type Global struct {
	Name     string // of its symbol
	Variable string // as the source names it
	Type     types.Type
	Span     source.Span
	Linkage  ir.Linkage
	Qualifiers
	ir.Attributes
	Aligned int64
	Keeps   bool // as for a Local
	// Initial returns the constant that it starts with, or nil for zero; and whether start-up code sets it.
	Initial func() (value Expr, dynamic bool)
}

// IsReference reports whether the variable's name stands for what it points to.
func (g *Global) IsReference() bool { return types.IsReference(g.Type) }

// Stored returns the type of what the variable stores.
func (g *Global) Stored() types.Type { return types.Stored(g.Type) }

// Func is a function, or one instance of a generic one.
type Func struct {
	Name, Display string
	Span          source.Span
	Linkage       ir.Linkage
	ir.Attributes
	Params []*Local
	Result types.Type
	C      *types.Callable // set if it has the C convention
	Alias  *Func           // as in the IR

	Library  bool
	Glue     bool // written by the checker
	Located  bool // takes the position in the user's code, after Params
	Sealed   bool // an exception that leaves it is a panic
	Bridged  bool // it is Sealed, but some call of it is Unsealed
	Optional bool // its result is a pointer that is written T | None
	Owning   bool // or Optional[T], and so is stored as one
	Module   bool // a module's top level, whose objects last until the program ends

	Frees []int // the Params whose memory it frees, as it declares

	Generator *Generator // set if it is the body of a generator

	Outer  *Func    // for a nested function that captures; its last parameter is then Outer's Env
	Shared []*Local // what its own Env holds

	Body    []Stmt
	Broken  bool
	Check   func() // fills in Body; use Define
	Recheck func() // does that once more; nil if the Body must be kept
}

// Generator describes a body that can be suspended. A call of it passes the address of its Record and an ir.Resumption,
// and yields the address of an item, or None at the end.
type Generator struct {
	Record       *types.Record
	Arguments    []*types.Field // one for each of the function's Params
	State, Frame *types.Field
}

// Define makes sure that the body has been checked, or is being checked.
func (f *Func) Define() {
	if check := f.Check; check != nil {
		f.Check = nil
		check()
	}
}

// Forget lets go of the body, if Define can make it again. A large program's would be a quarter of the compiler's memory.
func (f *Func) Forget() {
	if f.Recheck != nil {
		f.Body, f.Check = nil, f.Recheck
	}
}

// The homes of a virtual object, which the second half of its header holds.
const (
	HomeFrame = iota // or inside another object
	HomeHeap
	HomeAllocator
	HomeDead
)

// The parts of a header and of an interface value. Both start with the number of a type.
var (
	NumberField = &types.Field{Name: "number", Type: types.Uint32}
	HomeField   = &types.Field{Name: "home", Type: types.Uint32, Offset: 4}
)

// Lifecycle says how the values of a type are made, copied and destroyed.
type Lifecycle struct {
	Drops    bool // destroying does something
	Custom   bool // copying is more than copying bytes
	Copyable bool
	Prepared bool // its zero value has a header or a default, so is not all zero bytes
	Borrows  bool // it may refer to storage that it does not own

	HoldsObjects bool // it is an object, or has one among its own bytes, so a name may refer into it
	HoldsMutable bool // such an object is not text, so Python would share it where Viper copies
	Observed     bool // the user's code runs when it is copied or destroyed
	Joins        bool // it holds a thread, which must end before what that borrows
	Varies       bool // a renum or an any lies among its bytes, so an assignment may change what they mean
}

// Checker is what lowering asks as it goes.
type Checker interface {
	// Place lays out t, if it is not yet.
	Place(t types.Type)
	Lifecycle(t types.Type) Lifecycle
	// Destructors returns the __del__ methods of a record, in order. Each takes the whole object.
	Destructors(r *types.Record) []*Func
	// Copier returns the __copy__ method of a record, or nil.
	Copier(r *types.Record) *Func
	// Retainer returns a function that takes the address of a handle, and counts one more.
	Retainer(r *types.Record) *Func
	// Runtime returns a function of the run-time library.
	Runtime(name string) *Func
	// Uncaught returns a function that takes an exception and panics.
	Uncaught() *Func
	// Leaving returns a function that takes the exception for which threads are about to be joined, or None.
	Leaving() *Func
	// Discard returns a function that takes an exception and destroys it.
	Discard() *Func
}
