package opt

import (
	"fmt"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
)

// pass is one rewriting of a function.
type pass struct {
	name string
	run  func(*Optimizer, *ir.Func)
}

// passes are run in this order.
var passes = []pass{
	{"remove null checks", (*Optimizer).removeNullChecks},
	{"mark zones", (*Optimizer).markZones},
	{"mark string moves", stateless(markStringMoves)},
	{"peel loops", forSpeed(stateless(peelLoops))},
	{"make switches", (*Optimizer).makeSwitches},
	{"devirtualize", forSpeed((*Optimizer).devirtualize)},
	{"prune blocks", stateless(link.PruneBlocks)}, // last, since the linker takes no unreachable block
}

// stateless adapts a pass that needs to know nothing of the rest of the program.
func stateless(run func(*ir.Func)) func(*Optimizer, *ir.Func) {
	return func(_ *Optimizer, f *ir.Func) { run(f) }
}

// forSpeed marks a pass that makes code larger.
func forSpeed(run func(*Optimizer, *ir.Func)) func(*Optimizer, *ir.Func) {
	return func(o *Optimizer, f *ir.Func) {
		if !o.Small {
			run(o, f)
		}
	}
}

// Run optimizes functions whose blocks are all reachable. Each goes through every pass before the next starts.
func (o *Optimizer) Run(funcs ...*ir.Func) {
	for _, f := range funcs {
		for _, p := range passes {
			o.runPass(p, f)
		}
	}
}

// runPass names the pass and the function in the report of a fault.
func (o *Optimizer) runPass(p pass, f *ir.Func) {
	defer func() {
		if cause := recover(); cause != nil {
			panic(fmt.Errorf("opt: %s, in %s: %v", p.name, f.Name, cause))
		}
	}()
	p.run(o, f)
}
