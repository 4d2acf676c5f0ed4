// Package lifetime finds references that outlive their objects.
//
// It interprets each function's open IR once, over regions of memory instead of bytes, and keeps for every
// cell the references that it may hold. When an object ends, the references to it are replaced by dead ones,
// and using one of those is an error. The same run yields the function's summary, which stands for it at calls.
//
// The check is not sound, by design. Whatever it cannot follow, or whatever exceeds one of its limits, refers to
// nothing and is accepted. That is also what keeps its time near-linear.
package lifetime

import (
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// program is what the functions' analyses share.
type program struct {
	world       *link.World
	target      *target.Target
	files       *source.Set
	lifecycle   func(types.Type) typed.Lifecycle
	diagnostics *diag.List

	summaries map[*ir.Func]*summary // nil while one is being made, so a recursive call is an unknown one
	paths     map[types.Type][]path
	arrays    map[*types.Record]bool
	raising   map[*ir.Func]bool
	reported  map[line]bool
	spare     []*states
}

// Check reports the dangling references in the users' functions of a world. It changes no IR.
func Check(world *link.World, t *target.Target, files *source.Set, lifecycle func(types.Type) typed.Lifecycle, diagnostics *diag.List) {
	p := &program{
		world: world, target: t, files: files, lifecycle: lifecycle, diagnostics: diagnostics,
		summaries: map[*ir.Func]*summary{}, paths: map[types.Type][]path{}, arrays: map[*types.Record]bool{},
		raising: map[*ir.Func]bool{}, reported: map[line]bool{},
	}
	for _, f := range world.Funcs {
		if isUsers(f) && mayDangle(f) {
			p.summary(f)
		}
	}
}

func isUsers(f *ir.Func) bool { return !f.Library && !f.Glue }

// mayDangle reports whether a function ends anything, or lets the address of any of its own storage out.
func mayDangle(f *ir.Func) bool {
	for _, p := range f.Params {
		if p.Role == ir.Owned || types.IsAggregate(p.Type) && !types.IsClass(p.Type) {
			return true
		}
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if callee := calleeOf(in); in.Op == ir.OpBorn || in.Op == ir.OpRelease || callee != nil && (resizes(callee) || isFree(callee) || isDiscarding(callee)) {
				return true
			}
			for i, arg := range in.Args {
				if _, isSlot := arg.(*ir.Slot); isSlot && (i > 0 || in.Op == ir.OpOffset) {
					return true
				}
			}
		}
	}
	return false
}

// summary analyses a function, unless that has been done. It returns nil if nothing is known of it.
func (p *program) summary(f *ir.Func) *summary {
	s, started := p.summaries[f]
	if started || f.Broken {
		return s
	} else if len(f.Blocks) == 0 {
		return &summary{} // it only computes with numbers, so viper check gave it no body
	}
	p.summaries[f] = nil
	a := p.newAnalysis(f)
	a.run(0, len(a.order))
	a.report()
	s = a.summarise()
	p.summaries[f], p.spare = s, append(p.spare, a.states)
	return s
}
