// Package comptime interprets open IR.
package comptime

import (
	"io"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Limits bound what one call may use. Zero is the default.
type Limits struct{ Steps, Memory int64 }

// Machine is an interpreter and its memory.
type Machine struct{ ir.Memory }

var errEmpty = &Error{Message: "the interpreter has no memory"}

// New makes a machine.
func New(*target.Target, *source.Set, Limits) *Machine { return &Machine{} }

// Alloc makes a zeroed object.
func (m *Machine) Alloc(size, align int64) (uint64, error) { return 0, errEmpty }

// Call runs a function.
func (m *Machine) Call(fn *ir.Func, args ...uint64) (uint64, error) { return 0, errEmpty }

// TypeOf returns the type that has a number.
func (m *Machine) TypeOf(number uint32) types.Type { return nil }

// Run interprets a program.
func Run(p *ir.Program, stdout, stderr io.Writer) (status int, err error) { return 0, errEmpty }
