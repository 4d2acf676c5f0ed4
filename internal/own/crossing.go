package own

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// All shared objects have one place, so only their types can tell those that one thread keeps to itself. A type
// *crosses* if it can be reached from what some thread is given, or from a global that one uses. Only the objects of
// such types can race, and only they have atomic counts.

// crossing is the types that cross threads, and their fields.
type crossing struct {
	types      map[types.Type]bool
	fields     map[step]bool
	hasHandles bool
}

func (a *Analysis) findCrossing(footprints map[*function]*footprint) {
	var roots []types.Type
	for _, in := range a.launches {
		job := in.Args[0].(*ir.Func)
		roots = append(roots, job.Params[0].Type)
		if a.functions[job] == nil {
			continue
		}
		for _, access := range footprints[a.functions[job]].accesses.all {
			if g := access.root.global; g != nil && g.Type != nil && !g.ThreadLocal && !access.isOnMain {
				roots = append(roots, g.Type)
			}
		}
	}
	for _, f := range a.order {
		if f.Role == ir.RoleSynchronized {
			roots = append(roots, f.globalTypes()...)
		}
	}
	a.crossing = crossing{types: map[types.Type]bool{}, fields: map[step]bool{}}
	for ; len(roots) > 0; roots = roots[1:] {
		if t := roots[0]; !a.crossing.types[t] {
			a.crossing.add(t)
			roots = append(roots, a.Contents(t, a.live)...)
		}
	}
}

// globalTypes returns the types of the globals that a function reads, which its footprint may leave out.
func (f *function) globalTypes() (list []types.Type) {
	for _, p := range f.summary.reads {
		if g := p.root.global; g != nil && g.Type != nil && !g.ThreadLocal {
			list = append(list, g.Type)
		}
	}
	return list
}

func (c *crossing) add(t types.Type) {
	c.types[t] = true
	r, isRecord := t.(*types.Record)
	if !isRecord {
		return
	}
	c.hasHandles = c.hasHandles || types.IsHandle(r)
	for _, f := range r.Fields {
		c.fields[step{name: f.Name, declared: f.Span.Start}] = true
	}
}

// mayBeShared reports whether an access is to something that two threads can reach.
func (r *racer) mayBeShared(access touch) bool {
	p := access.place
	if !p.isCounted() {
		return true
	}
	first := p.outermostPart()
	switch owner := r.members[first.step].Record; {
	case first.kind != field:
		return r.crossing.hasHandles
	case first.exposes != nil:
		return false // the step of its generator stands for it
	case owner != nil && owner.Kind == types.Generator:
		return r.crossing.types[owner]
	}
	return r.crossing.fields[step{name: first.name, declared: first.declared}]
}

// crosses returns the answer to an OpCrosses.
func (a *Analysis) crosses(t types.Type) bool {
	if t == nil {
		return a.crossing.hasHandles
	}
	return a.crossing.types[t]
}

// noteThreads remembers what an instruction tells of threads, and of the types that an interface value may have.
func (a *Analysis) noteThreads(in *ir.Instr) {
	if isLaunch(in) {
		a.launches = append(a.launches, in)
	}
	for _, arg := range in.Args {
		if id, isType := arg.(ir.TypeID); isType && id.Live {
			mark(&a.live, id.Type)
		}
	}
}

// launch hands a job to the library, which has another thread make the call.
func (r *rewriter) launch(in *ir.Instr, args []ir.Value) {
	job := args[0].(*ir.Func)
	r.invoke(in.Aux.(ir.Launch).Send, r.ender(job), args[1], r.word(r.size(job.Params[0].Type)))
}
