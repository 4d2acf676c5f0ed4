package backend

import "github.com/viper/viper/internal/ir"

// Volatiles describes a program's volatile loads and stores.
type Volatiles struct {
	Objects map[ir.Value]bool // the slots and globals that they reach directly
	// MayUseZero says that the user's code has one through a pointer. That may be to address 0, where many machines
	// keep their vectors, so no optimizer may conclude that the pointer is not null or that the code never runs.
	// It holds for the whole program, since compilers do not inline between functions that differ in this.
	MayUseZero bool
}

// FindVolatiles looks through a closed program.
func FindVolatiles(p *ir.Program) Volatiles {
	found := Volatiles{Objects: map[ir.Value]bool{}}
	for _, f := range p.Funcs {
		for in := range f.Instrs {
			if !in.Volatile {
				continue
			}
			switch base, _ := ir.Base(in.Args[0]); base.(type) {
			case *ir.Slot, *ir.Global:
				found.Objects[base] = true
			default:
				found.MayUseZero = found.MayUseZero || !f.Library
			}
		}
	}
	return found
}
