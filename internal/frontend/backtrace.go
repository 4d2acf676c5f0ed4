package frontend

import (
	"slices"

	"github.com/viper/viper/internal/backtrace"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
)

func (c *compilation) hasBacktraces() bool { return !c.Release && !c.Freestanding && !c.KeepOpen }

func (c *compilation) libraryFunc(module, name string) *ir.Func {
	return c.lowerer.Func(c.checker.LibraryFunc(module, name))
}

// backtraceRuntime finds the part of the library that prints backtraces.
func (c *compilation) backtraceRuntime(world *link.World) backtrace.Runtime {
	runtime := backtrace.Runtime{
		Stack:  c.lowerer.Global(c.checker.LibraryGlobal("_backtrace", "stack")),
		Die:    c.libraryFunc("_platform", "die"),
		Report: c.libraryFunc("_backtrace", "report"),
	}
	if slices.ContainsFunc(world.Funcs, throws) {
		runtime.Uncaught, runtime.FailUncaught = c.lowerer.Func(c.checker.Uncaught()), c.libraryFunc("_runtime", "fail_uncaught")
		runtime.Extend, runtime.RestoreFrames = c.libraryFunc("_trail", "extend"), c.libraryFunc("_trail", "restore_frames")
	}
	return runtime
}

func throws(f *ir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Terminator().Op == ir.OpThrow })
}
