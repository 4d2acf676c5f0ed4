// Package ir is the control-flow representation that the interpreter, the whole-program passes and
// the back ends share.
//
// Only scalars are values. Variables and aggregates live in slots, and there are no phi nodes: an
// instruction's value may be used wherever the instruction dominates.
//
// Lowering produces open IR, in which functions and globals are defined on demand, calls have
// exception edges, and questions about run-time types are instructions. Package link closes it:
// back ends see none of the forms marked "open" here.
package ir

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Class is the machine type of a value. Integers have no sign; operations do.
type Class uint8

// The classes. A Bool is one byte in memory, and any byte but 0 loads as true.
const (
	Void Class = iota
	Bool
	I8
	I16
	I32
	I64
	F32
	F64
	Ptr
)

// Value is an operand: *Instr, *Param, Const, the address of a *Slot, *Global or *Func, TypeID or Where.
type Value interface{ Class() Class }

// Const is an integer (zero-extended), a bool, an address, or a float as the bits of its own width.
type Const struct {
	Of   Class
	Bits uint64
}

// TypeID is the I32 number of a type, which is never 0. Open.
type TypeID struct {
	Type types.Type
	// Live says that an object or an interface value of this type is being made, so that queries must
	// answer for it. A number that is only compared is not live.
	Live bool
}

// Where is the address of the text "file:line:col". Open.
type Where struct{ Pos source.Pos }

// Param is a parameter of a function.
type Param struct {
	Name    string
	Of      Class
	Index   int
	Type    types.Type // as declared, or nil for a hidden parameter; an aggregate arrives as its address
	Role    Role
	ByValue bool // it points to a copy of an aggregate, which the callee may change
}

// Role says what a parameter is for.
type Role uint8

// The roles.
const (
	Ordinary   Role = iota
	Receiver        // self, which is never null
	Owned           // a move parameter: the callee destroys or moves what it points to
	ResultSlot      // uninitialised storage for an aggregate result; always first
	Hidden          // the caller's position, or the exception's address
)

// Slot is uninitialised storage in a function's frame.
type Slot struct {
	Index       int
	Size, Align int64
	Type        types.Type // what it holds, or nil for bookkeeping
	Name        string     // of a variable, or empty
	Pos         source.Pos
	Argument    int       // for a variable that is a parameter, its place counted from 1
	Ref         bool      // it holds a pointer, and its name stands for the target
	Keeps       bool      // what it points to is kept for it when another value takes that one's place
	Captured    *Captured // set if a nested function uses the variable
}

// Moved tells a debugger where the variables of a generator have gone. Its first parameter points to a record,
// and that to the frame.
type Moved struct {
	Frame    int64 // the offset of that pointer in the record
	Align    int64 // what the pointer is rounded up to, or 0
	InFrame  []Placed
	InRecord []Placed // the arguments that stay there
}

// Placed is a variable at an offset. Its slot only describes it, and is not among the function's.
type Placed struct {
	*Slot
	Offset int64
}

// Global is static storage, or a constant.
type Global struct {
	Name        string // unique in the program; any text unless Linkage is not Internal
	Linkage     Linkage
	Size, Align int64
	Type        types.Type // or nil
	Pos         source.Pos
	Variable    string  // its name in the source, if it has one
	Data        []byte  // the first bytes; the rest are zero
	Relocs      []Reloc // ordered by offset
	Constant    bool
	Literal     bool // it is a text, which may share its address with an equal one
	Dynamic     bool // set by code that runs at start-up, so compile-time code may not use it
	Ref         bool // it holds a pointer, and its name stands for the target
	Keeps       bool // as for a Slot
	Attributes
}

// Reloc stores Value, plus Addend bytes, at an offset of a global. Value is a *Global or a *Func,
// or in open IR a TypeID.
type Reloc struct {
	Offset int64
	Value  Value
	Addend int64
}

// Linkage says who else can name a function or a global.
type Linkage uint8

// The linkages. For Export and Extern, the name is the C symbol, and several Externs may share one.
const (
	Internal Linkage = iota
	Export
	Extern
)

// Attributes are the user's requests about a symbol.
type Attributes struct {
	Section                        string
	Weak, Used                     bool
	Inline, AlwaysInline, NoInline bool
	NoReturn, Cold                 bool
	Twice                          bool // of an Extern: its header says that it returns twice
	ThreadLocal                    bool // of a global
	Async                          bool // of a function: it may pause
	Role                           FuncRole

	Naked                    bool   // the function is its assembly alone, with no prologue or epilogue
	Interrupt                string // the kind of interrupt that enters the function, or empty
	CodeAlign                int64  // of the function's address, or 0
	ImportModule, ImportName string // where a WebAssembly host has an Extern
}

// Func is a function.
//
// An aggregate argument is passed as the address of a copy that the callee may change, and an array
// or class object as its own address. An aggregate result is written to a ResultSlot parameter, and
// Result is Void. A function whose result is a class also returns an address: the slot's, if it moved
// an object there for the caller to own, and otherwise that of an object that it only refers to.
type Func struct {
	Name    string // unique in the program; any text unless Linkage is not Internal
	Display string // as a debugger or a call stack shows it
	Linkage Linkage
	Params  []*Param
	Result  Class
	Returns types.Type // the declared result, or nil
	// C is set when the function has the C calling convention. Params and Result keep the form above,
	// and the back end maps them. An array or a class is never among C's types, only a pointer to one.
	C       *types.Callable
	Pos     source.Pos
	Library bool // from the standard library
	Glue    bool // written by the compiler: it destroys, copies or adapts
	// Subject is the type that glue destroys or copies, or nil.
	Subject types.Type
	// Alias, of an Extern, says that the program defines its symbol after all, at the address of this other root.
	Alias *Func
	Attributes

	Slots     []*Slot
	Blocks    []*Block   // the first is the entry, and nothing jumps to it; none for an Extern
	Exception *Slot      // open: holds the exception on the way to an Unwind block; may be nil if unused
	Generator *Generator // open: set until a function with an OpYield has been split
	Moved     *Moved     // set once a generator has been split
	Objects   []*Object  // open: those that its parameters and variables own from the start
	Values    int        // every Instr.ID is below this
	Broken    bool       // open: its source has errors, so it has no body

	Build func() // open: fills in the body; use Define
}

// SymbolLinkage returns the linkage that the linker sees, to which an alias is an export.
func (f *Func) SymbolLinkage() Linkage {
	if f.Alias != nil {
		return Export
	}
	return f.Linkage
}

// Define makes sure that the body has been lowered, which may check more source and report errors.
func (f *Func) Define() {
	if build := f.Build; build != nil {
		f.Build = nil
		build()
	}
}

// Block is a run of instructions that ends in exactly one terminator.
type Block struct {
	Index  int // in Func.Blocks
	Instrs []*Instr
}

// Query is a question about a run-time type: its method, its field's offset, whether it is a Widget.
// Open. Package link asks it of every live type, and compiles the answers into compares and tables.
type Query struct {
	Name string
	// Root, if not nil, is a class outside whose descendants no type answers.
	Root *types.Record
	// Answer returns a *Func for OpDispatch, a Const or *Global for OpLookup, any value for OpTest,
	// and nil when the type has no answer. It may check more source and report errors.
	Answer func(types.Type) Value
	// Returns is the declared result of the functions that a dispatch calls, or nil.
	Returns types.Type
}

// Asm is GCC-style inline assembly. The instruction's arguments are the address of each output,
// and then the value of each input.
type Asm struct {
	Template        string
	Outputs, Inputs []AsmOperand
	Clobbers        []string
	Pos             source.Pos
	// IsLLVM says that the template is one instruction of LLVM's, whose result is its only output, if it has one.
	IsLLVM bool
}

// Reveal is assembly that does nothing, but that a compiler must take to read and write what its argument points to.
var Reveal = &Asm{Inputs: []AsmOperand{{Constraint: "r", Of: Ptr}}, Clobbers: []string{"memory"}}

// AsmOperand is a constraint such as "=r", and the class of the value that it describes.
type AsmOperand struct {
	Constraint string
	Of         Class
}

// Program is a whole program.
type Program struct {
	Target *target.Target
	Files  *source.Set
	// Freestanding says that there is no C library, whatever the target.
	Freestanding bool
	// Roots are what the outside can reach: C's main, and everything exported or marked used.
	Roots []Value
	// Init and Fini, if not nil, take nothing and must run when a library is loaded and unloaded.
	Init, Fini *Func
	// Assembly stands outside any function. It has no operands.
	Assembly []*Asm

	// Package link fills in the rest, in a deterministic order.
	Funcs   []*Func
	Globals []*Global
	Live    []LiveType
}

// LiveType is a type that a value may have at run time, and its number.
type LiveType struct {
	Type   types.Type
	Number uint32
}

// Class implements Value.
func (c Const) Class() Class { return c.Of }

// Class implements Value.
func (TypeID) Class() Class { return I32 }

// Class implements Value.
func (Where) Class() Class { return Ptr }

// Class implements Value.
func (p *Param) Class() Class { return p.Of }

// Class implements Value.
func (*Slot) Class() Class { return Ptr }

// Class implements Value.
func (*Global) Class() Class { return Ptr }

// Class implements Value.
func (*Func) Class() Class { return Ptr }

// Class implements Value.
func (i *Instr) Class() Class { return i.Of }
