package ir

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// This file holds what lowering tells package own, which decides how long objects last.

// Object is an expression that makes an object, or a variable that owns one.
type Object struct {
	Span source.Span
	Type types.Type
	Kind ObjectKind
	Drop *Func // destroys it in place; nil if that does nothing

	InLoop      bool // its expression may run again
	Conditional bool // its statement may skip it
	Last        bool // nothing in its statement is evaluated after it

	// Home and Live are set where lowering itself ends the object. Live is a cell with its address, while it has one.
	Home, Live Value
	// Global is the variable whose own object this is, if it is one.
	Global *Global
}

// ObjectKind says how long an object lives.
type ObjectKind uint8

// The kinds of object. Lowering makes temporaries, and package own promotes those that something refers to.
const (
	Temporary ObjectKind = iota // until the end of its statement
	Frame                       // until its function returns, or its expression runs again
	Static                      // until the program ends, or its expression runs again
	Heap                        // until destroy()
	Scoped                      // on the heap, until its function returns
)

// Ending says why an OpDrop or an OpVacate ends a value.
type Ending uint8

// The endings.
const (
	Expired     Ending = iota // its storage goes too
	Overwritten               // another value takes its place
	Destroyed                 // the source asks for it, whatever still refers to it
	Abandoned                 // its constructor has raised
)

// Motion says which references follow the values of an OpMoved.
type Motion uint8

// The motions. The library's _tracking has the same numbers.
const (
	Reordered   Motion = iota // names: every place still holds a value, so a pointer or a slice stays
	MovedOut                  // names and pointers
	Reallocated               // all of them
)

// Captured is a variable that nested functions use. It is the Aux of each load of its address.
type Captured struct {
	Name string
	Span source.Span
	Ref  bool
}

// Elements marks the load of a container's pointer to storage that it owns.
type Elements InField

// LoadsElements reports whether an instruction has that mark.
func (i *Instr) LoadsElements() bool { return auxIs[Elements](i) }

// Aliased is Elements, for the object of a handle, which others share.
type Aliased struct{}

// Arena is Elements, for storage whose owner does not report what it moves and ends there.
type Arena struct{}

// InterfaceObject marks the load of an interface value's pointer, for a dynamic call.
type InterfaceObject struct{ Of *types.Interface }

// Member marks an OpOffset that leads to a field.
type Member struct {
	Field       *types.Field
	Record      *types.Record // that has the field, or nil for a class that is not known exactly
	Storage     bool          // the field points to storage that its record owns
	Allocator   bool          // it refers to where that storage comes from
	Payload     bool          // it is a variant's, and shares its bytes with the others
	Held        bool          // it is the number or the str that an interface value holds in itself
	Captured    bool          // it is a variable in a closure or a cell
	OfGenerator bool          // it is in the record of a generator
	Taken       bool          // it is a reference that a generator takes when it starts, and never reads again
}

// InField marks a load or a store that lies in a field, where a Scalar does not.
type InField Scalar

// FieldOf returns the field that a load or a store lies in. Its record is nil if that is not known.
func FieldOf(access *Instr) InField {
	switch mark := access.Aux.(type) {
	case InField:
		return mark
	case Scalar:
		return InField(mark)
	case Elements:
		return InField(mark)
	}
	return InField{}
}

// MemberOf describes a field of a record.
func MemberOf(r *types.Record, f *types.Field) Member {
	_, isPointer := f.Type.(types.Pointer)
	_, isInterface := f.Type.(*types.Interface)
	isPayload := r.Kind == types.Renum && slices.ContainsFunc(r.Variants, func(v *types.Variant) bool { return v.Payload == f.Type })
	isPayload = isPayload || r.Role == types.Optional && f != r.Fields[0]
	_, isSlice := f.Type.(types.Slice)
	isTaken := r.Kind == types.Generator && (types.IsAddress(f.Type) || isInterface || isSlice)
	return Member{
		Field: f, Record: r, Storage: isPointer && r.Owner, Allocator: isInterface && r.Owner, Payload: isPayload,
		OfGenerator: r.Kind == types.Generator, Taken: isTaken, Captured: r.Cell || r.Kind == types.Closure,
	}
}

// InterfaceData is the offset of an interface value's pointer.
const InterfaceData = 8

// FuncRole is what a function means to the compiler. The library declares its own with @role.
type FuncRole string

// The roles that the library declares.
const (
	RoleElement FuncRole = "element" // returns the address of an element, never null, and changes nothing
	RoleItem    FuncRole = "item"    // likewise, for a cursor
	RoleStep    FuncRole = "step"    // advances a cursor
	RoleLength  FuncRole = "length"
	RoleLookup  FuncRole = "lookup"  // returns the address of a value, or null
	RoleLetter  FuncRole = "letter"  // returns a character of some text, or its address
	RoleAssign  FuncRole = "assign"  // stores its last argument as one element
	RoleLiteral FuncRole = "literal" // gives an empty list so many elements, from an array
	RoleMeasure FuncRole = "measure" // gives the length of a str; its second argument may be where to remember that
	RoleCut     FuncRole = "cut"     // may put a NUL within a String's text
	RoleEmpty   FuncRole = "empty"   // removes every element
	RoleReset   FuncRole = "reset"   // frees all that an arena has handed out
	RoleMemory  FuncRole = "memory"  // obtains or returns raw memory, and keeps no argument
	RoleShare   FuncRole = "share"   // likewise, and its result is the storage of a shared object
	RoleBytes   FuncRole = "bytes"   // stands in for a function of C's, such as memcpy or fwrite, and is taken for that
	RoleFresh   FuncRole = "fresh"   // its result is always a new object
	RoleExtreme FuncRole = "extreme" // min or max
	RoleView    FuncRole = "view"    // returns a pointer to some bytes, as another type
	RoleUnsafe  FuncRole = "unsafe"  // calling it is outside the promise of safe code

	RoleSwitch       FuncRole = "switch"       // like memory, and other coroutines may run during it
	RoleSettle       FuncRole = "settle"       // likewise, and it returns only when every task has ended
	RoleLock         FuncRole = "lock"         // takes the lock at its first argument, or at its second if there is one there
	RoleReadLock     FuncRole = "read_lock"    // likewise, beside other readers
	RoleUnlock       FuncRole = "unlock"       // gives it back
	RoleJoin         FuncRole = "join"         // waits for the thread that its first argument holds
	RoleSynchronized FuncRole = "synchronized" // it guards its receiver, and the library's globals, by its own means
	RoleMainThread   FuncRole = "main_thread"  // it does nothing on any other thread
	RolePart         FuncRole = "part"         // like item, but returns a slice that overlaps no other of its cursor's
)

// DeclaredRoles lists the roles that @role can give a function.
var DeclaredRoles = []FuncRole{
	RoleElement, RoleItem, RoleStep, RoleLength, RoleLookup, RoleLetter, RoleAssign, RoleLiteral, RoleMeasure, RoleCut,
	RoleEmpty, RoleReset, RoleMemory, RoleShare, RoleBytes,
	RoleFresh, RoleExtreme, RoleView, RoleUnsafe, RoleSwitch, RoleSettle, RoleLock, RoleReadLock, RoleUnlock, RoleJoin,
	RoleSynchronized, RoleMainThread, RolePart,
}

// The roles that the compiler gives.
const (
	RoleMain    FuncRole = "<main>"    // the program's main, whose objects last as long as anything that it calls
	RoleModule  FuncRole = "<module>"  // a module's top level
	RoleDrop    FuncRole = "<drop>"    // glue that destroys a value
	RoleCopy    FuncRole = "<copy>"    // glue that copies one
	RoleDiscard FuncRole = "<discard>" // destroys and frees an exception
)
