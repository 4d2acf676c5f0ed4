package c

import (
	"cmp"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
)

// This file works around two faults of GNU's tools for Windows.

// weakSections gives a section of its own to whatever a weak symbol stands for. GNU's assembler miscounts the address
// of one that is not at the start of its section. The linker merges the sections again, by their names up to the $.
func (e *emitter) weakSections() map[ir.Value]string {
	if !e.program.Target.IsMinGW() || !e.unit.First {
		return nil
	}
	sections := map[ir.Value]string{}
	for _, f := range e.unit.Funcs {
		if f.Weak && f.SymbolLinkage() == ir.Export {
			body := cmp.Or(f.Alias, f)
			sections[body] = cmp.Or(body.Section, ".text") + "$" + e.names[body]
		}
	}
	for _, g := range e.unit.Globals {
		if g.Weak && g.Linkage == ir.Export && !g.ThreadLocal {
			sections[g] = cmp.Or(g.Section, ".data") + "$" + e.names[g]
		}
	}
	return sections
}

// declareWeakUses says in assembly which outside symbols may be missing, as gcc forgets to when only an address is taken.
func (e *emitter) declareWeakUses() {
	if !e.program.Target.IsMinGW() {
		return
	}
	declare := func(v ir.Value, isWeakUse bool, symbol string) {
		if isWeakUse && e.homes[v] == e.names[v] {
			e.write("__asm__(", quote(".weak "+symbol), ");\n")
		}
	}
	for _, f := range e.unit.Funcs {
		declare(f, f.Weak && f.SymbolLinkage() == ir.Extern, backend.Symbol(e.program.Target, f))
	}
	for _, g := range e.unit.Globals {
		declare(g, g.Weak && g.Linkage == ir.Extern, g.Name)
	}
}
