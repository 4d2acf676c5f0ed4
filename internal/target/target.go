// Package target describes the machines that Viper compiles for, as data.
package target

// Target is what layout, the calling conventions and the back ends need to know of a machine.
// Every target is little-endian.
type Target struct {
	Triple      string
	Arch        string // x86_64, i686, aarch64, thumbv7em, riscv64 or wasm32
	OS          string // linux, darwin, windows, wasi or none
	PointerSize int64
	LongSize    int64
	Int64Align  int64             // of int64 and double inside a record
	Macros      map[string]string // what defined(X) sees, with integer values as text
}
