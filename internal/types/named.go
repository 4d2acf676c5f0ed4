package types

import (
	"math/big"
	"slices"

	"github.com/viper/viper/internal/source"
)

// Named is what every declared type has.
type Named struct {
	Name   string // unqualified, with any type arguments: "Box[int]"
	Module string // the dotted name of the declaring module; for a C type, its header
	Span   source.Span
	Doc    string
	Args   []Type // the type arguments of a generic instance, without constant ones
}

func (n *Named) String() string { return n.Name }

// Enum is a set of named integers.
type Enum struct {
	Named
	Base    Basic
	Members []EnumMember
}

// EnumMember is one name of an enum.
type EnumMember struct {
	Name  string
	Value *big.Int
	Span  source.Span
}

// Interface is a set of methods. A value is two words: the number of its type, which selects the
// method table and is 0 for None, and then the data, which is 8 bytes on every target.
type Interface struct {
	Named
	Embeds []*Interface
}

// RecordKind says how a record was declared.
type RecordKind uint8

// The kinds of record. All but Class are values.
const (
	Struct RecordKind = iota
	Union
	Class
	Renum
	Tuple
	Closure   // what a lambda or a nested function captures
	Instance  // the parameters of a module
	Generator // the arguments of a call of a generator, and its state

	// The handles. Each counts a block on the heap, and may be None.

	Shared   // shared[T]
	Weak     // weak[T]
	Function // Callable[[…], R], whose Args end with the result
	Iterator // Iterator[T]
)

func (k RecordKind) String() string {
	return [...]string{
		"struct", "union", "class", "renum", "tuple", "function", "module", "generator", "shared", "weak", "closure", "iterator",
	}[k]
}

// IsHandle reports whether t is a counted reference.
func IsHandle(t Type) bool {
	r, ok := t.(*Record)
	return ok && r.Kind >= Shared
}

// Role is what a class of the library means to the compiler. The library declares it with @role.
type Role string

// The roles. A class that has one tells the run time of every element that it moves or ends.
const (
	Text     Role = "text"
	List     Role = "list"
	Dict     Role = "dict"
	Set      Role = "set"
	Deque    Role = "deque"
	Counter  Role = "counter"
	Store    Role = "store"    // the storage under another container
	Arena    Role = "arena"    // hands out storage, and reports nothing
	Letters  Role = "letters"  // a cursor over text
	Values   Role = "values"   // a view of a dict's values
	Optional Role = "optional" // the renum that the compiler makes for Optional[T]

	DefaultDict  Role = "defaultdict"   // a dict that makes its missing values
	Constant     Role = "constant"      // annotates a parameter whose type tells a constant argument
	Kept         Role = "kept"          // annotates a parameter whose function is called after the call has returned
	Handed       Role = "handed"        // annotates *args that are used after the call has returned
	Thread       Role = "thread"        // ending one waits for a thread
	Guarded      Role = "guarded"       // it owns data that only its lock leads to
	Interrupt    Role = "interrupt"     // an exception that "except Exception" lets pass
	AnyException Role = "any_exception" // a handler for it catches those too
	Proxy        Role = "proxy"         // its copies stand for one object, so their addresses mean nothing
	Vector       Role = "vector"        // its one field is an array of lanes, which a number fills
	Date         Role = "date"
	DateTime     Role = "datetime" // Python derives it from date
)

// Roles lists the roles that @role can give a class.
var Roles = []Role{
	Text, List, Dict, Set, Deque, Counter, Store, Arena, Letters, Values, DefaultDict, Constant, Kept,
	Handed, Thread, Guarded, Interrupt, AnyException, Proxy, Vector, Date, DateTime,
}

// RoleOf returns the role of a type, or "" if it has none.
func RoleOf(t Type) Role {
	if r, ok := t.(*Record); ok {
		return r.Role
	}
	return ""
}

// IsText reports whether t is the class that owns text.
func IsText(t Type) bool { return RoleOf(t) == Text }

// HeaderSize is the size of a virtual object's header: a 32-bit type number, then a 32-bit home.
// It is aligned like a pointer.
const HeaderSize = 8

// Record is a type with fields.
type Record struct {
	Named
	Kind     RecordKind
	Fields   []*Field   // in layout order, inherited ones included; for a renum, only the tag
	Variants []*Variant // of a renum

	Packed  bool
	Aligned int64 // from aligned(N), or 0
	MaxPack int64 // from C's #pragma pack(N), or 0
	Opaque  bool  // a C record that is declared but not defined
	Library bool  // declared in the standard library
	Role    Role  // what the library declares it to be
	Owner   bool  // its pointers lead to storage that it owns
	Cell    bool  // its one field is a variable that closures share

	Virtual bool      // has a header, which is not among Fields
	Counted bool      // a shared class: each object lies in a block of its own, after its counts
	Bases   []*Record // as written, without interfaces
	MRO     []*Record // the C3 order, starting with the class itself

	Placed      bool // package layout has set Size, Align and the fields' offsets
	Size, Align int64
	Demanded    int64 // the part of Align that aligned(N) asks for, which Microsoft's packing keeps
}

// Field is a member of a record.
type Field struct {
	Name     string // "_" for an unnamed bit-field; the type's name when Embedded
	Type     Type
	Span     source.Span
	Embedded bool   // its own fields are reached directly
	Base     bool   // a base class without a header, held whole; also Embedded
	Origin   *Field // for a field that a virtual class inherits, the field as its class declared it

	Const, Volatile bool
	Atomic          bool  // it is C's _Atomic
	BigEndian       bool  // a scalar or bit-field stored swapped
	Aligned         int64 // from aligned(N), or 0
	Packed          bool  // C's packed attribute on one member
	BitField        bool
	Width           int // of a bit-field

	Offset int64 // in bytes; for a bit-field, of the first byte that it touches
	Bit    int   // how many bits of that byte come before it: from the least significant, or the most if BigEndian
}

// Variant is one alternative of a renum.
type Variant struct {
	Name string
	Tag  int64
	Span source.Span
	// Payload overlays the whole renum: it has the renum's size, and its fields have their offsets there.
	Payload *Record
}

// Declared returns the field as its class declared it.
func (f *Field) Declared() *Field {
	if f.Origin != nil {
		return f.Origin
	}
	return f
}

// Inherits reports whether r is base or derives from it.
func (r *Record) Inherits(base *Record) bool {
	return r == base || slices.Contains(r.MRO, base)
}

// Parts returns the types that lie directly in a value's own bytes.
func Parts(t Type) (list []Type) {
	switch t := t.(type) {
	case Array:
		return []Type{t.Elem}
	case *Record:
		for _, f := range t.Fields {
			list = append(list, f.Type)
		}
		for _, v := range t.Variants {
			if v.Payload != nil {
				list = append(list, v.Payload)
			}
		}
	}
	return list
}
