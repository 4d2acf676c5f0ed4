package c

import (
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

// This file writes naked functions, interrupt handlers, aliases and WebAssembly's imports.

// machineAttributes has nothing for a handler on a Cortex-M, where the processor saves the registers and aligns the stack.
func (e *emitter) machineAttributes(f *ir.Func) attributes {
	isRISCVHandler := f.Interrupt != "" && e.program.Target.Family == target.RISCV
	var list attributes
	list.add(f.Naked, "NAKED")
	list.add(isRISCVHandler, "interrupt("+quote(f.Interrupt)+")")
	list.add(backend.IsX86Handler(e.program.Target, f), `interrupt, target("general-regs-only")`)
	list.add(f.CodeAlign > 0, "aligned("+itoa(f.CodeAlign)+")")
	list.add(f.ImportModule != "", "import_module("+quote(f.ImportModule)+")")
	list.add(backend.ImportName(f) != "", "import_name("+quote(backend.ImportName(f))+")")
	if f.Alias != nil {
		list = append(list, "alias("+quote(e.assemblerName(f.Alias))+")")
	}
	return list
}

func (e *emitter) assemblerName(f *ir.Func) string {
	if f.Linkage == ir.Internal {
		return e.names[f]
	}
	return backend.Symbol(e.program.Target, f)
}

// defineNaked writes what follows the head of a naked function.
func (w *function) defineNaked() {
	for _, i := range backend.NakedBody(w.f) {
		w.pos = i.Pos
		w.assembly(i)
	}
	w.line("  END_NAKED }")
}
