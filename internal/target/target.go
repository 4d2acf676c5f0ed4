// Package target describes the machines that Viper compiles for, as data.
package target

// Target is what layout, the calling conventions and the back ends need to know of a machine.
// Every target is little-endian.
type Target struct {
	Triple      string
	Arch        string // the triple's first part, such as x86_64 or thumbv7em
	Family      Family
	OS          string // linux, darwin, windows, wasi or none
	Env         string // the triple's last part: gnu, msvc, eabi, eabihf, elf, or empty
	PointerSize int64
	LongSize    int64
	Int64Align  int64 // of int64 and double inside a record
	BitFields   BitFieldRules
	Macros      map[string]string // what defined(X) sees, with integer values as text

	UnsignedChar     bool // C's plain char has no sign
	SplitsMisaligned bool // compilers split an access that may be misaligned into narrower ones
	SoftFloat        bool // floats are passed in integer registers, and by default computed without an FPU
	NoRedZone        bool // an interrupt may overwrite what lies below the stack pointer
	FollowsClang     bool // where gcc and clang pass a record differently, C code here is likely to be clang's

	Defaults Defaults
}

// IsMinGW reports whether a target is Windows with GNU's libraries, and not Microsoft's.
func (t *Target) IsMinGW() bool { return t.OS == "windows" && t.Env == "gnu" }

// Defaults say which processor a target without a system is compiled for, in the words that gcc and clang share.
// An empty one is left to the compiler.
type Defaults struct {
	ISA       string // -march
	FPU       string // -mfpu
	ABI       string // -mabi
	CodeModel string // -mcmodel
}

// Family groups the processors that share an assembly language.
type Family uint8

// The families.
const (
	OtherFamily Family = iota // of a host that is not among All
	X86
	Thumb // 32-bit Arm, as the Cortex-M has it
	AArch64
	RISCV
	Wasm
)

// BitFieldRules names a way of laying out bit-fields.
type BitFieldRules uint8

// The rules for bit-fields.
const (
	SystemV   BitFieldRules = iota // a bit-field takes the next free bits that do not straddle a unit of its type
	Arm                            // as SystemV, but an unnamed bit-field aligns its record too
	Microsoft                      // only bit-fields whose types have one size share a unit
	MinGW                          // gcc's imitation of Microsoft's, in which all but bit-fields is as in SystemV
)

// NeedsStackProbes reports whether a guard page lies below the stack, and code touches it only if asked to.
// On Windows it always does.
func (t *Target) NeedsStackProbes() bool {
	return t.OS != "none" && t.OS != "wasi" && t.OS != "windows"
}

func (t *Target) String() string { return t.Triple }
