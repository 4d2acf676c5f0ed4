// Package comptime interprets open IR, with the target's sizes and arithmetic, and checks every
// access to memory. It runs compile-time code for the checker, and whole programs for tests and the prompt.
package comptime

import (
	"cmp"
	"math"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/typeset"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Limits bound what one call may use. Zero is the default.
type Limits struct{ Steps, Memory int64 }

// The default limits. A step is about one simple instruction, and memory is in bytes.
const (
	DefaultSteps  = 400_000_000
	DefaultMemory = 256 << 20
)

const (
	defaultDepth = 100_000 // of interpreted calls, which do not use Go's stack
	maxNesting   = 200     // of Machine.Call inside Machine.Call, which does
)

// Machine is an interpreter and its memory. Globals and allocations last from one call to the next.
type Machine struct {
	// Prepare, if it is set, finishes a function that has been defined, before it first runs.
	Prepare func(*ir.Func)
	// Setter, if it is set, returns what gives a Dynamic global its value at compile time, through Call; or nil.
	Setter func(*ir.Global) func() error

	target   *target.Target
	files    *source.Set
	limits   Limits
	maxDepth int
	process  *process // nil at compile time
	session  *session // nil unless the process is the prompt's

	space
	types     typeset.Set
	symbols   map[ir.Value]uint64 // the addresses of globals, functions and positions
	functions map[*ir.Func]*function
	queries   map[*ir.Query]*query
	libc

	nesting int
	spent   int64 // the steps of all the calls that have ended
}

var _ ir.Memory = (*Machine)(nil)

// New makes a machine.
func New(t *target.Target, files *source.Set, limits Limits) *Machine {
	limits.Steps = min(cmp.Or(limits.Steps, DefaultSteps), math.MaxInt64/4)
	limits.Memory = min(cmp.Or(limits.Memory, DefaultMemory), math.MaxInt64/4)
	m := &Machine{
		target: t, files: files, limits: limits, maxDepth: defaultDepth,
		symbols:   map[ir.Value]uint64{},
		functions: map[*ir.Func]*function{},
		queries:   map[*ir.Query]*query{},
	}
	m.divide(t.PointerSize)
	m.resetMemoryLimit()
	return m
}

// Alloc makes a zeroed object, which lasts as long as the machine.
func (m *Machine) Alloc(size, align int64) (address uint64, err error) {
	err = attempt(func() {
		if m.nesting == 0 {
			m.resetMemoryLimit()
		}
		address = m.allocate(lent, uint64(size), uint64(align)).base
	})
	return address, err
}

// Call runs a function, and returns the bits of its result. Any error is an *Error.
// What it runs may use the machine in turn, and such a call has its own steps.
func (m *Machine) Call(fn *ir.Func, args ...uint64) (uint64, error) {
	result, stopped := m.call(fn, args)
	if stopped != nil && m.nesting == 0 {
		m.unloadLibraryState()
	}
	if stopped != nil {
		return 0, stopped.err
	}
	return result, nil
}

func (m *Machine) call(fn *ir.Func, args []uint64) (result uint64, stopped *stop) {
	if m.nesting >= maxNesting {
		return 0, &stop{err: &Error{Message: "compile-time evaluations are nested too deeply"}}
	}
	if m.nesting == 0 {
		m.resetMemoryLimit()
	}
	t := &thread{Machine: m, steps: m.limits.Steps}
	m.nesting++
	defer func() {
		m.nesting--
		m.spent += m.limits.Steps - t.steps
		for len(t.frames) > 0 {
			t.pop()
		}
	}()
	stopped = catch(func() { result = t.run(m.function(fn), args) })
	if stopped != nil && stopped.err != nil {
		stopped.err.Stack = shorten(append(stopped.err.Stack, t.stack()...))
	}
	return result, stopped
}

// TypeOf returns the type that has a number, or nil. The machine numbers types in its own way.
func (m *Machine) TypeOf(number uint32) types.Type {
	if number == 0 || int64(number) > int64(m.types.Len()) {
		return nil
	}
	return m.types.At(int(number - 1))
}

// Number returns the number of a type.
func (m *Machine) Number(t types.Type) uint32 { return uint32(m.types.Index(t)) + 1 }

// Read returns a copy of size bytes at an address.
func (m *Machine) Read(address uint64, size int64) (data []byte, err error) {
	err = attempt(func() { data = append(data, m.bytes(address, uint64(size), reading)...) })
	return data, err
}

// Write stores bytes at an address.
func (m *Machine) Write(address uint64, data []byte) error {
	return attempt(func() { copy(m.bytes(address, uint64(len(data)), writing), data) })
}

// Text returns the NUL-terminated text at an address.
func (m *Machine) Text(address uint64) (text string, err error) {
	err = attempt(func() { text = string(m.text(address, math.MaxUint64)) })
	return text, err
}

// Address returns the address of a *Global or a *Func.
func (m *Machine) Address(symbol ir.Value) (address uint64, err error) {
	err = attempt(func() { address = m.constant(symbol) })
	return address, err
}

// Symbol returns the *Global or *Func that an address points into or just past, and the offset; or nil.
func (m *Machine) Symbol(address uint64) (ir.Value, int64) {
	o := m.find(address)
	if o == nil || o.symbol == nil || address-o.base > o.size {
		return nil, 0
	}
	return o.symbol, int64(address - o.base)
}
