// Package backend holds what the LLVM and C back ends must agree on.
package backend

import (
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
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

// DLLExport reports whether a symbol must be marked for a Windows library's export table.
func DLLExport(t *target.Target, linkage ir.Linkage, name string) bool {
	return t.OS == "windows" && linkage == ir.Export && name != "main"
}

// ReturnsTwice reports whether f is one of the libc functions that C compilers know by name to do so.
func ReturnsTwice(f *ir.Func) bool {
	switch strings.TrimLeft(f.Name, "_") {
	case "setjmp", "sigsetjmp", "vfork", "getcontext":
		return f.Linkage == ir.Extern
	}
	return false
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
