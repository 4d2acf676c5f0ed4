package llvm

import (
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

// This file writes naked functions, interrupt handlers, aliases and WebAssembly's imports.

// interruptFrameSize is what x86-64 pushes: rip, cs, the flags, rsp and ss.
const interruptFrameSize = 40

// machineAttributes has nothing for a handler on a Cortex-M, where the processor saves the registers and aligns the stack.
func (e *emitter) machineAttributes(f *ir.Func) string {
	isRISCVHandler := f.Interrupt != "" && e.target.Family == target.RISCV
	return when(f.Naked, " naked") +
		when(isRISCVHandler, ` "interrupt"=`+quote(f.Interrupt)) +
		when(f.ImportModule != "", ` "wasm-import-module"=`+quote(f.ImportModule)) +
		when(backend.ImportName(f) != "", ` "wasm-import-name"=`+quote(backend.ImportName(f)))
}

// defineNaked writes what follows the head of a naked function.
func (w *function) defineNaked() {
	for _, i := range backend.NakedBody(w.f) {
		w.assembly(i)
	}
	put(&w.funcs, " {\nb0:\n", w.body.String(), "  unreachable\n}\n\n")
}

func (e *emitter) defineAlias(f *ir.Func) {
	put(&e.globals, e.names[f], " = ", e.linkage(f, f.Name, ir.Export, f.Attributes),
		"alias ", e.funcSignature(f).declare("", false), ", ptr ", e.names[f.Alias], "\n")
}
