// Package backend holds what the LLVM and C back ends must agree on.
package backend

import (
	"cmp"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Symbol returns the name that the linker knows an exported or external function by.
func Symbol(t *target.Target, f *ir.Func) string {
	switch {
	case f.Name != "main" || t.Arch != "wasm32":
		return f.Name
	case len(f.Params) == 0: // WebAssembly checks signatures, so its libc has a name for each kind of main
		return "__main_void"
	}
	return "__main_argc_argv"
}

// Extra returns the types of a call's arguments for C's "...". Where it has none, they are all scalars.
func Extra(call *ir.Instr) []types.Type {
	if extra, ok := call.Type.(*types.Callable); ok {
		return extra.Params
	}
	return nil
}

// IsEntry reports whether f is where a system starts a program on x86, without the stack alignment that a call gives.
func IsEntry(t *target.Target, f *ir.Func) bool {
	return f.Linkage == ir.Export && f.Name == "_start" && t.Family == target.X86
}

// IsX86Handler reports whether f's first parameter is the frame that an x86 processor pushes for an interrupt.
func IsX86Handler(t *target.Target, f *ir.Func) bool {
	return f.Interrupt != "" && t.Family == target.X86
}

// DLLExport reports whether a symbol must be marked for a Windows library's export table.
func DLLExport(t *target.Target, linkage ir.Linkage, name string) bool {
	return t.OS == "windows" && linkage == ir.Export && name != "main"
}

// ImportName returns the name under which WebAssembly imports a function from the host, or "". The linker takes
// only a function that has one for an import.
func ImportName(f *ir.Func) string {
	if f.ImportModule == "" {
		return f.ImportName
	}
	return cmp.Or(f.ImportName, f.Name)
}

// Section returns a section's name as the target spells it: Mach-O wants a segment first.
func Section(t *target.Target, name string, code bool) string {
	switch {
	case t.OS != "darwin" || strings.Contains(name, ","):
		return name
	case code:
		return "__TEXT," + name + ",regular,pure_instructions"
	}
	return "__DATA," + name
}

// ReadOnly returns a test for whether a global may be declared constant. A section has one set of permissions,
// so a constant that shares one with data that the program or the loader writes may not.
func ReadOnly(p *ir.Program) func(*ir.Global) bool {
	const variable, relocated, plain = 1, 2, 4
	kinds := map[string]int{}
	for _, g := range p.Globals {
		switch {
		case g.Section == "":
		case !g.Constant || g.Dynamic:
			kinds[g.Section] |= variable
		case len(g.Relocs) > 0 && p.Target.OS != "none":
			kinds[g.Section] |= relocated
		default:
			kinds[g.Section] |= plain
		}
	}
	return func(g *ir.Global) bool {
		kind := kinds[g.Section]
		return g.Constant && !g.Dynamic && kind&(kind-1) == 0
	}
}

// IsPure reports whether an instruction does nothing but yield its value.
func IsPure(i *ir.Instr) bool {
	return i.Op <= ir.OpBitcast || i.Op == ir.OpOffset || i.Op == ir.OpLoad && !i.Volatile
}
