// Package types represents Viper's types.
package types

import (
	"fmt"
	"slices"
	"strings"
)

// Type is a Basic, Pointer, Reference, Array, Slice, *Callable, *Enum, *Record or *Interface. The first five are
// values, so they can be built anywhere. An [Interner] makes identical types equal.
type Type interface{ String() string }

// Basic is a type without parts.
type Basic uint8

// The basic types. Integer types of one width and sign are one type, Char aside.
const (
	Invalid Basic = iota // the type of an expression that has been reported
	Void
	Bool
	Char
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Str  // a NUL-terminated pointer that compares as text
	None // the type of None, stored as a null pointer
	Meta // the type of types at compile time, stored as a 32-bit handle
)

var basicNames = [...]string{
	"<invalid>", "void", "bool", "char", "int8", "int16", "int", "int64", "uint8", "uint16", "uint32", "uint64",
	"float", "double", "str", "None", "type",
}

func (b Basic) String() string { return basicNames[b] }

// Bits returns the width of a number type or of bool in memory, and 0 for any other.
func (b Basic) Bits() int {
	switch b {
	case Bool, Char, Int8, Uint8:
		return 8
	case Int16, Uint16:
		return 16
	case Int32, Uint32, Float32, Meta:
		return 32
	case Int64, Uint64, Float64:
		return 64
	}
	return 0
}

// IntOf returns the integer type of a size in bytes.
func IntOf(size int64, signed bool) Basic {
	t := Int8
	for n := int64(1); n < size; n *= 2 {
		t++
	}
	if !signed {
		t += Uint8 - Int8
	}
	return t
}

// Pointer is Elem*. The qualifiers describe the target.
type Pointer struct {
	Elem            Type
	Const, Volatile bool
	Raw             Rawness
	Atomic          bool // the target is C's _Atomic. Like Raw, it does not tell two types apart
}

// Rawness says where a pointer to a class is only an address, which never calls the class's operators or its
// __getitem__. It depends on how the type was written, and two types that differ only in it are identical.
type Rawness uint8

// The degrees of rawness.
const (
	NeverRaw     Rawness = iota
	RawInLibrary         // the library wrote the target as a type parameter, which is no concern of its users
	AlwaysRaw            // the user did, or wrote rawptr[T]; or it points into an array
)

// VoidPointer is void*.
var VoidPointer Type = Pointer{Elem: Void}

func (p Pointer) String() string {
	s := p.Elem.String()
	if _, ok := p.Elem.(Array); ok {
		s = "(" + s + ")"
	}
	if p.Volatile {
		s = "volatile " + s
	}
	if p.Const {
		s = "const " + s
	}
	return s + "*"
}

// Reference is the type of a name that stands for an object which lies elsewhere. Only variables have it:
// reading one gives the Elem, and what it stores is an address.
type Reference struct {
	Elem            Type
	Const, Volatile bool
}

func (r Reference) String() string { return r.Elem.String() }

// IsReference reports whether t is a Reference.
func IsReference(t Type) bool {
	_, ok := t.(Reference)
	return ok
}

// Stored returns the type of what a variable of type t stores.
func Stored(t Type) Type {
	if r, ok := t.(Reference); ok {
		return Pointer{Elem: r.Elem, Const: r.Const, Volatile: r.Volatile}
	}
	return t
}

// Flexible is the length of an array that has none: the last member of a record.
const Flexible = -1

// Array is [Len]Elem.
type Array struct {
	Elem      Type
	Len       int64
	BigEndian bool // the elements are scalars, stored swapped
}

func (a Array) String() string {
	order := ""
	if a.BigEndian {
		order = "bigend "
	}
	if a.Len == Flexible {
		return "[]" + order + a.Elem.String()
	}
	return fmt.Sprintf("[%d]%s%s", a.Len, order, a.Elem)
}

// Slice is a pointer followed by a signed length of the same size.
type Slice struct {
	Elem  Type
	Const bool
}

func (s Slice) String() string {
	if s.Const {
		return "slice[const " + s.Elem.String() + "]"
	}
	return "slice[" + s.Elem.String() + "]"
}

// Callable is a C function pointer, and the signature of a function with the C calling convention.
type Callable struct {
	Params   []Type
	Result   Type // Void for none
	Variadic bool
}

func (c *Callable) String() string {
	result := c.Result
	if result == Void {
		result = None
	}
	return fmt.Sprintf("callable[[%s], %s]", Join(c.Params), result)
}

// Join lists types with commas.
func Join(list []Type) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}

// Identical reports whether two types are the same type.
func Identical(a, b Type) bool {
	switch a := a.(type) {
	case Pointer:
		b, ok := b.(Pointer)
		return ok && a.Const == b.Const && a.Volatile == b.Volatile && Identical(a.Elem, b.Elem)
	case Reference:
		return IsReference(b) && Identical(Stored(a), Stored(b))
	case Array:
		b, ok := b.(Array)
		return ok && a.Len == b.Len && a.BigEndian == b.BigEndian && Identical(a.Elem, b.Elem)
	case Slice:
		b, ok := b.(Slice)
		return ok && a.Const == b.Const && Identical(a.Elem, b.Elem)
	case *Callable:
		b, ok := b.(*Callable)
		return ok && a.Variadic == b.Variadic && Identical(a.Result, b.Result) &&
			slices.EqualFunc(a.Params, b.Params, Identical)
	}
	return a == b
}

// IsInteger reports whether t is an integer type. Char is one; bool and enums are not.
func IsInteger(t Type) bool {
	b, ok := t.(Basic)
	return ok && b >= Char && b <= Uint64
}

// IsSigned reports whether t is a signed integer type, or an enum stored as one.
func IsSigned(t Type) bool {
	b, ok := Underlying(t).(Basic)
	return ok && b >= Char && b <= Int64
}

// IsFloat reports whether t is float or double.
func IsFloat(t Type) bool { return t == Float32 || t == Float64 }

// IsNumber reports whether t is an integer or floating-point type.
func IsNumber(t Type) bool { return IsInteger(t) || IsFloat(t) }

// IsAddress reports whether a value of type t is one machine address.
func IsAddress(t Type) bool {
	switch t.(type) {
	case Pointer, *Callable:
		return true
	}
	return t == Str || t == None
}

// IsAggregate reports whether values of type t live in memory, not in one register.
func IsAggregate(t Type) bool {
	switch t.(type) {
	case Array, Slice, *Record, *Interface:
		return true
	}
	return false
}

// IsClass reports whether t is a class, whose names refer to objects.
func IsClass(t Type) bool {
	r, ok := t.(*Record)
	return ok && r.Kind == Class
}

// Innermost returns the element type of an array of any rank, and any other type unchanged.
func Innermost(t Type) Type {
	if array, ok := t.(Array); ok {
		return Innermost(array.Elem)
	}
	return t
}

// Underlying returns the integer type that stores an enum, and any other type unchanged.
func Underlying(t Type) Type {
	if e, ok := t.(*Enum); ok {
		return e.Base
	}
	return t
}
