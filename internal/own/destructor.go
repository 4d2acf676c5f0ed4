package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// A __del__ may grow, clear or read the very container that is destroying its object. Such an object is moved aside
// first, and what replaces it is stored before it ends, so the destructor finds the container whole, as in Python.
// Any other object is destroyed where it lies, since C may know its address.

// postponedEnd is an object that has been moved aside, and ends once its place has been filled.
type postponedEnd struct {
	drop   *ir.Instr
	filled *ir.Instr
	run    func()
}

// mayReachOwner reports whether destroying a value may use something else that could be holding it.
func (a *Analysis) mayReachOwner(t types.Type, glue *ir.Func) bool {
	destructor := a.functions[glue]
	if destructor == nil || !a.Lifecycle(t).Observed {
		return false
	}
	disturbs := func(e event) bool {
		isHarmless := e.change == written || e.change == exposed || e.change == released
		return !isHarmless && a.holds(e.typ, t, true)
	}
	looksAt := func(p *place) bool {
		g := p.root.global
		return p.isCounted() || g != nil && g.Variable != "" && a.holds(objectIn(g), t, true)
	}
	return slices.ContainsFunc(destructor.events, disturbs) || slices.ContainsFunc(destructor.summary.reads, looksAt)
}

// objectIn returns the type of what a global variable holds or names.
func objectIn(g *ir.Global) types.Type {
	if g.Ref {
		return referent(g.Type)
	}
	return g.Type
}

// mustEndAside reports whether an OpDrop's object has to leave its place before it is destroyed.
func (r *rewriter) mustEndAside(drop *ir.Instr, glue *ir.Func) bool {
	if glue == nil || drop.Aux == ir.Destroyed || r.Role == ir.RoleDrop {
		return false
	}
	isInFrame := func(x ref) bool { return r.isOfFrame(x.place) && x.isInline(x.root) }
	set := r.refsOf(drop.Args[0])
	return slices.ContainsFunc(set, func(x ref) bool { return !isInFrame(x) }) && r.mayReachOwner(drop.Type, glue)
}

// endAside moves an object out of its place, and destroys it there or, if it is being replaced, after that.
func (r *rewriter) endAside(drop *ir.Instr, address ir.Value, glue *ir.Func, isSaved ir.Value) {
	aside := r.newSlot(drop.Type)
	r.copyBytes(drop.Type, aside, address, 1)
	run := func() { r.when(r.not(isSaved), func() { r.invoke(glue, aside) }) }
	if filled := r.refillOf(drop); filled != nil {
		r.postponed = postponedEnd{drop, filled, run}
	} else {
		run()
	}
}

// refillOf returns the instruction that completes the assignment for which an object is dropped, or nil.
func (r *rewriter) refillOf(drop *ir.Instr) *ir.Instr {
	if drop.Aux != ir.Overwritten {
		return nil
	}
	n := r.graph.nodeOf[drop.ID]
	for _, in := range n.instrs[slices.Index(n.instrs, drop)+1:] {
		switch {
		case in.Op == ir.OpMoved && in.Args[0] == drop.Args[0]:
			return in
		case in.Op != ir.OpCopy:
			return nil
		}
	}
	return nil
}

// resumeEnd destroys the object that an instruction has just replaced, if that was postponed.
func (r *rewriter) resumeEnd(in *ir.Instr) {
	if p := r.postponed; p.filled == in {
		r.arm(p.drop, true)
		p.run()
		r.arm(p.drop, false)
	}
}
