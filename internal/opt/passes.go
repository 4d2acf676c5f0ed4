package opt

import (
	"fmt"

	"github.com/viper/viper/internal/ir"
)

// pass is one rewriting of a function.
type pass struct {
	name    string
	run     func(*Optimizer, *ir.Func)
	prepare func(*Optimizer, []*ir.Func) // looks at the whole program first; or nil
}

// passes are run in this order.
var passes = []pass{
	{name: "inline accessors", run: forSpeed((*Optimizer).inlineAccessors)},
	{name: "remove null checks", run: (*Optimizer).removeNullChecks},
	{name: "mark zones", run: (*Optimizer).markZones},
	{name: "mark string moves", run: stateless(markStringMoves)},
	{name: "hoist from loops", run: forSpeed((*Optimizer).hoistFromLoops), prepare: (*Optimizer).summarise},
	{name: "make switches", run: (*Optimizer).makeSwitches},
	{name: "thread switches", run: forSpeed(stateless(threadSwitches))},
	{name: "devirtualize", run: forSpeed((*Optimizer).devirtualize)},
	{name: "prune blocks", run: stateless((*ir.Func).PruneBlocks)}, // the linker takes no unreachable block
	{name: "mark raises rare", run: stateless(markRaisesRare)},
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

// Run optimizes a program's functions, whose blocks are all reachable. All go through one pass before the next starts.
func (o *Optimizer) Run(funcs ...*ir.Func) {
	for _, p := range passes {
		if p.prepare != nil {
			p.prepare(o, funcs)
		}
		for _, f := range funcs {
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
