package ir

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// Instr is an instruction, and the value that it yields.
type Instr struct {
	Op       Op
	Of       Class // Void when it yields nothing
	Volatile bool  // of a load or a store; in open IR, of a copy or a zeroing too
	Align    uint8 // the alignment that a memory operation may assume, in bytes
	ID       int32 // unique in its function
	Pos      source.Pos
	Zone     Zone // of a load or a store
	Args     []Value
	Type     types.Type // of a load, store or copy that the source asked for; nil for bookkeeping
	Targets  []*Block   // successors; on a call in open IR, where an exception goes
	Aux      any        // as each Op says
}

// Zone is a part of memory. Accesses to two of them overlap only if one zone lies in the other.
type Zone uint8

// The zones.
const (
	Anywhere     Zone = iota
	ListScalars       // the storage of a list of numbers or pointers
	Fields            // of any record
	ListFields        // a list's pointer, length and capacity
	RecordFields      // those of the other records
	NamedField        // a zone for each name that FieldOf gives
)

// Outer returns the zone that this one lies directly in.
func (z Zone) Outer() Zone {
	return [...]Zone{ListFields: Fields, RecordFields: Fields, NamedField: RecordFields}[z]
}

// Op is an operation.
type Op uint8

// The operations. Binary operands have one class.
const (
	// Arithmetic on integers wraps. OpAdd to OpNeg also take floats, where OpDiv is IEEE's.
	OpAdd Op = iota
	OpSub
	OpMul
	OpDiv // signed; lowering rules out a zero divisor and MIN / -1, as it does for the next three
	OpNeg
	OpUDiv
	OpRem
	OpURem
	OpAnd // these three also take Bool
	OpOr
	OpXor
	OpShl // lowering keeps the count of a shift below the width
	OpShr // arithmetic
	OpUShr
	OpSwap // reverses the bytes of an integer
	OpSqrt

	// Comparisons yield Bool. On floats only OpNe holds for a NaN. Ptr takes OpEq, OpNe and the unsigned ones.
	OpEq
	OpNe
	OpLt
	OpLe
	OpULt
	OpULe
	OpSelect // condition, then, else

	// Conversions to the instruction's class.
	OpTrunc       // integer to a narrower one, not Bool
	OpZeroExt     // from Bool too
	OpSignExt     // never from Bool
	OpIntToFloat  // signed
	OpUintToFloat // unsigned
	OpFloatToInt  // saturates, and NaN gives 0
	OpFloatToUint // likewise
	OpFloatCast
	OpBitcast // between an integer and a float or Ptr of the same size

	// Memory. Any pointer may alias any other, except as Zone says.
	OpLoad   // address
	OpStore  // address, value
	OpOffset // address, signed count of bytes of the pointer's size; wraps
	OpCopy   // to, from, Const size; the two may overlap
	OpZero   // address, Const size

	// OpCall takes the callee and its arguments. A callee that is not a *Func has the C convention if
	// Aux is a *types.Callable, and otherwise Viper's. Aux is also set for every call of a C variadic,
	// whose extra arguments are promoted scalars or records; Type is then a *types.Callable of their types.
	// In open IR a call with Targets may raise: the exception is then in Func.Exception, and control
	// goes to Targets[0]. A call without Targets never raises.
	OpCall
	OpAsm    // Aux is *Asm
	OpAlloca // unsigned size: yields so many bytes of the frame, aligned for any type of C, until the function returns
	OpAtomic // address and operands, as its Aux says, which is an Atomic
	OpVector // Aux is a Vector, which says what it takes

	// Open instructions. Aux is a *Query for the first three, whose first argument is a type's number.
	OpTest     // does the type answer? Number 0 does not
	OpLookup   // its answer, which it must have
	OpDispatch // calls its answer with the other arguments, as OpCall does
	OpCheck    // condition, *Func that never returns, arguments: calls it unless the condition holds
	OpHost     // only at compile time: Aux is a Host, called with the arguments
	OpReached  // the statement at its position starts; package cover replaces it

	// The instructions of generators, which package split replaces. See generator.go.

	// OpYield takes the address of an item, suspends the function, and then yields whether it is being closed.
	// Type is the item's if the consumer copies it at once.
	OpYield
	OpFrame     // *Func: yields storage for its variables, or null if they would hold themselves
	OpFrameSize // *Func: yields the size of that storage

	// The instructions of coroutines, which package split replaces too. See concurrency.go.
	OpPause   // suspends the function and each that awaits it
	OpAdvance // frame: runs a coroutine until it pauses, and yields whether it has ended

	// Ownership instructions, which package own decides and replaces. See object.go.
	OpBorn     // yields storage for Aux, an *Object; a heap object's is the argument
	OpMade     // result, storage, drop glue if any: yields the result, which is a new object if it is in the storage
	OpEnded    // the statement of Aux, an *Object, is over
	OpExpire   // the function or the program that may own Aux, an *Object, is ending
	OpLeave    // the function's variables end
	OpDrop     // address, drop glue if any: the value of type Type ends; Aux is an Ending
	OpVacate   // address, count: so many values of type Type, which need no destroying, end; Aux may be an Ending
	OpMoved    // to, from, count: so many values of type Type have been moved; Aux is a Motion
	OpClone    // to, from, and copy glue and position if any: a copy that the source does not spell out
	OpRestore  // the value about to be assigned is a copy of what is at the argument; null once it has been
	OpDisown   // address: yields whether that is an object of the function's own, which it then gives up
	OpHandOver // address, result slot, and for text copy glue and position: yields what the function returns
	OpSole     // address, the variable that holds it: yields the address if nothing else refers there, or else null;
	// Aux says whether the object must also be the function's own
	OpCrosses // yields whether another thread may count an object of type Type; if that is nil, any object
	OpRelease // destroy() has ended the object at the argument

	// Terminators.
	OpJump        // to Targets[0]
	OpBranch      // to Targets[0] if the argument holds, else Targets[1]; Aux may be Likely
	OpSwitch      // Aux is []uint64, distinct and zero-extended: case i goes to Targets[i+1], others to Targets[0]
	OpReturn      // with the result, if the function has one
	OpUnreachable // control never arrives
	OpThrow       // open: stores its argument in Func.Exception, and jumps to Targets[0]
	OpResume      // open: leaves the function, raising Func.Exception; reached only after a throw or a call that raised
)

// Likely marks a branch that nearly always takes its first target.
type Likely struct{}

// ByWords marks an OpCopy whose source may just have been written a word at a time. Wider loads would have to wait
// for those stores to reach the cache.
type ByWords struct{}

// Sides is the Aux of a volatile OpCopy, whose two ends may differ. Open.
type Sides struct{ To, From Side }

// Side describes one end of a copy.
type Side struct {
	Align    int64
	Volatile bool
}

// Memory is the interpreter's memory, as compile-time code outside it sees it.
type Memory interface {
	// Read returns size bytes at an address.
	Read(address uint64, size int64) ([]byte, error)
	// Text returns the NUL-terminated text at an address.
	Text(address uint64) (string, error)
	// Address returns the address of a *Global or a *Func.
	Address(symbol Value) (uint64, error)
	// Symbol returns the *Global or *Func that an address points into, and the offset; or nil.
	Symbol(address uint64) (Value, int64)
}

// Host is the compiler's side of an OpHost. Arguments and the result are bits, as in a Const.
type Host func(memory Memory, args []uint64) (uint64, error)

// IsTerminator reports whether the operation ends a block.
func (op Op) IsTerminator() bool { return op >= OpJump }

// NewBlock adds an empty block to the function.
func (f *Func) NewBlock() *Block {
	b := &Block{Index: len(f.Blocks)}
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewSlot adds storage to the function's frame.
func (f *Func) NewSlot(size, align int64) *Slot {
	s := &Slot{Index: len(f.Slots), Size: size, Align: align}
	f.Slots = append(f.Slots, s)
	return s
}

// NewInstr makes an instruction of the function, which the caller puts in a block.
func (f *Func) NewInstr(op Op, of Class, pos source.Pos, args ...Value) *Instr {
	f.Values++
	return &Instr{Op: op, Of: of, ID: int32(f.Values - 1), Pos: pos, Args: args}
}
