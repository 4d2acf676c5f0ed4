// Package frontend runs every stage from source files to closed IR.
package frontend

import (
	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/cover"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
	"github.com/viper/viper/internal/types"
)

// Goal is what a compilation is for.
type Goal uint8

// The goals.
const (
	Check      Goal = iota // diagnostics only: needs no main, and yields no program
	Executable             // needs main or a script
	Object                 // an Executable if there is a main or a script, and otherwise a Library
	Library                // exported symbols, with globals initialised when it is loaded
	Tests                  // an executable that runs the test whose index in Result.Tests is its argument
)

// Options describe one compilation.
type Options struct {
	Root     string
	Includes []string
	Fallback []string // folders to search for a module that is nowhere else
	Packages load.Packages
	Defines  map[string]string
	Overlay  map[string]string // text to use instead of the file at an absolute path
	Target   *target.Target
	Goal     Goal
	Compiler toolchain.Choice // of the C compiler whose headers and macros a cimport sees

	Release, Unchecked, Leaks, Freestanding bool
	ComptimeSteps, ComptimeMemory           int64  // 0 for the default
	CacheDir                                string // for translated C headers; empty for no cache
	KeepOpen                                bool   // leave Result.Program open, for the interpreter

	// Benchmarks has the goal Tests take the bench_* functions, and pass each to _bench.measure.
	Benchmarks bool
	// Cover fills in Result.Coverage, and has the goal Tests record the lines that run.
	Cover bool
	// Small has a release build leave out the passes that trade size for speed.
	Small bool
	// TrapOverflow makes signed overflow a panic, in any build.
	TrapOverflow bool
	// Safe refuses the operations that lie outside the promise of safe code, except in a "with unsafe:".
	Safe bool
	// ExplainCopies adds a remark for each hidden copy and each tracked reference.
	ExplainCopies bool

	// Stage, if not nil, is told the name of each stage as it starts.
	Stage func(name string)
	// Observer, if not nil, is told what each name in the user's files means.
	Observer check.Observer
	// RootOnly checks only the names and types of the root file, whatever the goal: an editor's quick first look.
	RootOnly bool
}

// Result is the outcome of a compilation.
type Result struct {
	Files       *source.Set
	Diagnostics *diag.List
	Program     *ir.Program // nil after errors

	Inputs    []string // every source file and header that was read from disk
	Absent    []string // paths that were tried for an import and did not exist
	Libraries []string // from cimport … link
	Shims     []string // C source to compile and link in, for the inline functions of headers

	Types   []types.Type // the records and enums that the root file declares, laid out, without generics
	Exports []Export
	Classes []ExportedClass
	Tests   []string // the names of the root file's test_* functions
	// Coverage describes the lines of the user's files, if Options.Cover asks for it.
	Coverage *cover.Map
	// Exceptions lists the classes that a bridge may report, each after its bases. It and Methods are nil for an Executable.
	Exceptions func() []*types.Record
	// Methods lists the dispatched methods of a virtual class, each as "Owner.name".
	Methods func(*types.Record) []string
}

// What a library offers to its bindings.
type (
	Export           = check.Export
	Bridge           = check.Bridge
	BridgeParam      = check.BridgeParam
	ExportedClass    = check.ExportedClass
	ExportedMethod   = check.ExportedMethod
	ExportedProperty = check.ExportedProperty
)

// TypeHash returns the number by which a bridge names a type.
func TypeHash(t types.Type) uint64 { return check.TypeHash(t) }
