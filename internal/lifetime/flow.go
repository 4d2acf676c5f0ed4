package lifetime

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

const (
	maxRounds = 6 // of one loop
	// A function gets this much work for each instruction, and some to start with. After that its loops are
	// walked once, and questions that need a search are answered in its favour.
	fuelPerInstr, fuelAtLeast = 100, 200_000
)

// analysis is the run over one function.
type analysis struct {
	*program
	graph
	f        *ir.Func
	reports  bool // it is the user's, so what ends in it is followed
	isModule bool
	fuel     int

	states *states
	state  state
	node   *node
	exit   merger

	values  [][]ref // by Instr.ID
	params  [][]ref
	slots   [][]ref
	globals map[*ir.Global][]ref
	made    map[maker]*region
	objects map[*ir.Object]*region
	cells   []*cell
	holding map[holding]int // the index in the site's holders

	resultCell *ir.Slot
	returned   []ref
	used       []*region
	emptied    []extent

	code
	picks
	suspicions
}

func (p *program) newAnalysis(f *ir.Func) *analysis {
	a := &analysis{
		program: p, graph: newGraph(f), f: f, reports: isUsers(f), isModule: f.Display == "<module>",
		fuel:   fuelAtLeast + fuelPerInstr*f.Values,
		values: make([][]ref, f.Values), params: make([][]ref, len(f.Params)), slots: make([][]ref, len(f.Slots)),
		globals: map[*ir.Global][]ref{}, made: map[maker]*region{}, objects: map[*ir.Object]*region{}, holding: map[holding]int{},
	}
	if n := len(p.spare); n > 0 {
		a.states, p.spare = p.spare[n-1], p.spare[:n-1]
	} else {
		a.states = &states{}
	}
	a.states.reset(max(512, 2*f.Values))
	a.survey()
	a.nodes[0].entry.reached = true
	return a
}

// spend takes fuel for some work, and reports whether there was any.
func (a *analysis) spend(work int) bool {
	a.fuel -= work
	return a.fuel > 0
}

// run interprets a part of the order.
func (a *analysis) run(start, end int) {
	for i := start; i < end; {
		n := &a.nodes[a.order[i].Index]
		if n.loop == nil || n.loop.start != i {
			a.block(a.order[i])
			n.entry, i = merger{}, i+1
			continue
		}
		for range maxRounds {
			before := n.entry
			a.block(a.order[i])
			if a.run(i+1, n.loop.end); n.entry.reached == before.reached && n.entry.all == before.all || a.fuel <= 0 {
				break
			}
		}
		n.entry, i = merger{}, n.loop.end
	}
}

func (a *analysis) block(b *ir.Block) {
	if a.node = &a.nodes[b.Index]; !a.node.entry.reached {
		return
	}
	a.state = a.node.entry.all
	a.spend(4 * len(b.Instrs))
	for _, in := range b.Instrs {
		for _, to := range in.Targets {
			if in.Op.IsTerminator() || a.matters(to) {
				a.states.add(&a.nodes[to.Index].entry, a.state)
			}
		}
		a.values[in.ID] = a.instr(in)
	}
}

// instr applies an instruction to the state, and returns what its value may refer to.
func (a *analysis) instr(in *ir.Instr) []ref {
	switch in.Op {
	case ir.OpLoad:
		return a.loadInstr(in)
	case ir.OpStore:
		a.storeInstr(in)
	case ir.OpOffset:
		return a.offset(in)
	case ir.OpSelect:
		return a.selected(in)
	case ir.OpCopy:
		a.noteCopy(in.Args[0], in.Args[1])
		if in.Type != nil && (a.resultCell == nil || loadedFrom(in.Args[1]) != a.resultCell) {
			a.copy(in, a.use(in, a.refs(in.Args[0])), a.use(in, a.refs(in.Args[1])), in.Type)
		}
	case ir.OpZero:
		a.clear(a.refs(in.Args[0]), int64(in.Args[1].(ir.Const).Bits))
	case ir.OpCall, ir.OpDispatch:
		return a.call(in)
	case ir.OpBorn:
		return a.born(in)
	case ir.OpEnded, ir.OpRenewed:
		a.expire(in)
	case ir.OpRelease:
		a.release(in)
	case ir.OpReturn:
		a.states.add(&a.exit, a.state)
	}
	return nil
}

// refs returns what an operand may refer to.
func (a *analysis) refs(v ir.Value) []ref {
	switch v := v.(type) {
	case *ir.Instr:
		return a.values[v.ID]
	case *ir.Slot:
		if a.slots[v.Index] == nil {
			r := newRoot(frame, v.Type)
			r.slot, a.slots[v.Index] = v, r.start()
		}
		return a.slots[v.Index]
	case *ir.Param:
		if a.params[v.Index] == nil && v.Of == ir.Ptr && v.Role != ir.Hidden {
			a.params[v.Index] = a.parameter(v).start()
		}
		return a.params[v.Index]
	case *ir.Global:
		if v.Constant {
			return nil
		} else if a.globals[v] == nil {
			r := newRoot(global, v.Type)
			r.global, a.globals[v] = v, r.start()
		}
		return a.globals[v]
	}
	return nil
}

func (a *analysis) parameter(p *ir.Param) *region {
	r := newRoot(argument, p.Type)
	switch {
	case p.Role == ir.ResultSlot:
		r.kind, r.typ = result, a.f.Returns
	case !types.IsAggregate(p.Type):
		r.typ = pointeeOf(p.Type)
	case p.Role == ir.Owned || !a.lentParams[p.Index]:
		r.kind, r.movable = frame, p.Role == ir.Owned
	}
	r.param = p
	return r
}

func (a *analysis) loadInstr(in *ir.Instr) []ref {
	if in.Type == nil {
		return nil
	}
	from := a.use(in, a.refs(in.Args[0]))
	if _, owned := in.Aux.(ir.Elements); owned {
		return a.elementsAt(from, 0, pointeeOf(in.Type))
	} else if !isDataPointer(in.Type) {
		return nil
	}
	return a.load(from, step{0, pointeeOf(in.Type)})
}

func (a *analysis) storeInstr(in *ir.Instr) {
	to, value := in.Args[0], in.Args[1]
	slot, _ := to.(*ir.Slot)
	switch {
	case slot != nil && slot == a.resultCell:
		a.returning(in, a.refs(value))
	case slot != nil && slot.Type != nil && a.f.Exception != nil && loadedFrom(value) == a.f.Exception:
		a.catch(in, slot)
	case in.Type == nil:
		if slot != nil && slot.Type != nil && value.Class() == ir.Ptr {
			a.clear(a.refs(slot), slot.Size)
		}
	case slot == nil && a.handsOver(to, value):
		t := pointeeOf(in.Type)
		a.copy(in, a.elementsAt(a.refs(to), 0, t), a.refs(value), t)
	case value.Class() == ir.Ptr:
		a.store(write{in: in, to: a.use(in, a.refs(to)), direct: true}, a.stepped(to, value))
	case slot == nil:
		a.use(in, a.refs(to))
	}
}

// handsOver reports whether a store makes one container's storage another's.
func (a *analysis) handsOver(to, value ir.Value) bool {
	load, _ := a.origin(value).(*ir.Instr)
	if !a.f.Library || load == nil || load.Aux != (ir.Elements{}) || pointeeOf(load.Type) == nil {
		return false
	}
	place, exact := only(a.refs(to))
	if !exact {
		return false
	}
	container, _ := place.region.typ.(*types.Record)
	return container != nil && a.isContainer(container)
}

// stepped returns the references of a stored value. For p += 1 it keeps the offset, so that a loop settles.
func (a *analysis) stepped(to, value ir.Value) []ref {
	sum, ok := value.(*ir.Instr)
	if !ok || sum.Op != ir.OpOffset || loadedFrom(sum.Args[0]) != to {
		return a.refs(value)
	}
	var refs []ref
	for _, r := range a.refs(sum.Args[0]) {
		r.many, r.pick = r.region != nil, nil
		refs = with(refs, r)
	}
	return refs
}

func (a *analysis) offset(in *ir.Instr) (refs []ref) {
	base := a.refs(in.Args[0])
	if member, ok := in.Aux.(ir.Member); ok {
		return shifted(base, member.Offset)
	} else if k, ok := in.Args[1].(ir.Const); ok {
		return shifted(base, k.Signed())
	}
	for _, r := range base {
		if r.isPlace() {
			r.many = true
			r.pick = a.picked(in, r)
		}
		refs = with(refs, r)
	}
	return refs
}

func shifted(refs []ref, by int64) []ref {
	if by == 0 || len(refs) == 0 {
		return refs
	}
	moved := make([]ref, len(refs))
	for i, r := range refs {
		moved[i] = r.shifted(by)
	}
	return moved
}

// selected joins the alternatives of a select. Lowering picks between an object's home and a call's result
// after it has moved what the call made aside, so the result no longer refers to that.
func (a *analysis) selected(in *ir.Instr) []ref {
	first, second := a.refs(in.Args[1]), a.refs(in.Args[2])
	home, _ := in.Args[1].(*ir.Instr)
	call, _ := in.Args[2].(*ir.Instr)
	if home != nil && home.Op == ir.OpBorn && call != nil && (call.Op == ir.OpCall || call.Op == ir.OpDispatch) {
		others := without(second, func(r ref) bool { return r.region != nil && r.region.slot == call.Args[1] })
		if len(others) == len(second) {
			return second
		}
		second = others
	}
	refs, _ := union(first, second)
	return refs
}

// without returns the references that a test does not pick, and leaves the list as it is.
func without(refs []ref, unwanted func(ref) bool) []ref {
	for i, r := range refs {
		if unwanted(r) {
			return append(refs[:i:i], without(refs[i+1:], unwanted)...)
		}
	}
	return refs
}
