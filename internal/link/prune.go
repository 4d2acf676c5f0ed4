package link

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// pruneSlots deletes the slots that nothing uses. Variables stay, for the debugger.
func pruneSlots(f *ir.Func) {
	used := make([]bool, len(f.Slots))
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for _, arg := range in.Args {
				if s, ok := arg.(*ir.Slot); ok {
					used[s.Index] = true
				}
			}
		}
	}
	f.Slots = slices.DeleteFunc(f.Slots, func(s *ir.Slot) bool { return !used[s.Index] && s.Name == "" })
	for i, s := range f.Slots {
		s.Index = i
	}
}

// dropDeadEdges removes the exception edges of calls that cannot raise, and the code that only they led to.
func (l *Linker) dropDeadEdges(f *ir.Func) {
	for _, s := range l.world.funcs[f].selectors {
		s.dropUntaken()
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if len(in.Targets) > 0 && !in.Op.IsTerminator() && !l.world.mayRaise(in) {
				in.Targets = nil
			}
		}
	}
	f.PruneBlocks()
}

// Collect lists what the closed program's roots refer to, directly or not. A pass that changes it after Close calls this again.
func (l *Linker) Collect() {
	p := l.program
	p.Funcs, p.Globals = nil, nil
	seen := map[ir.Value]bool{}
	var queue []ir.Value
	visit := func(v ir.Value) {
		switch v.(type) {
		case *ir.Func, *ir.Global:
			if !seen[v] {
				seen[v] = true
				queue = append(queue, v)
			}
		}
	}
	for _, root := range p.Roots {
		visit(root)
	}
	for _, f := range []*ir.Func{p.Init, p.Fini} {
		if f != nil {
			visit(f)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		switch v := queue[0].(type) {
		case *ir.Global:
			p.Globals = append(p.Globals, v)
			l.closeGlobal(v)
			for _, r := range v.Relocs {
				visit(r.Value)
			}
		case *ir.Func:
			p.Funcs = append(p.Funcs, v)
			for _, b := range v.Blocks {
				for _, in := range b.Instrs {
					for _, arg := range in.Args {
						visit(arg)
					}
				}
			}
		}
	}
}
