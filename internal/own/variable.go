package own

import (
	"slices"
	"sort"

	"github.com/viper/viper/internal/ir"
)

// variable is a pointer in a slot or a global whose address is never taken, so that it can be followed exactly.
type variable struct {
	storage ir.Value
	lifespan
	stores []*ir.Instr
	isCell bool // lowering made it for its bookkeeping

	all   refs           // everything that is stored in it
	entry map[*node]refs // its value on entry to each node, if that can differ from all
}

// lifespan tells where something has a value that will be read.
type lifespan struct {
	accesses []access // in order
	liveIn   map[*node]bool
}

type access struct {
	*ir.Instr
	sets bool
}

func (f *function) findVariables() {
	addressTaken := map[ir.Value]bool{}
	f.graph.each(func(in *ir.Instr) {
		for i, arg := range in.Args {
			if _, isSlot := arg.(*ir.Slot); isSlot && !isAccess(in, i) {
				addressTaken[arg] = true
			}
		}
	})
	f.variables = map[ir.Value]*variable{}
	f.graph.each(func(in *ir.Instr) {
		if isAccess(in, 0) && !addressTaken[in.Args[0]] && f.isOwnStorage(in.Args[0]) {
			f.addAccess(in)
		}
	})
	for _, v := range f.byOrder {
		if len(v.stores) > 1 && !v.isCell {
			v.entry = map[*node]refs{}
			v.findLiveness(f.graph, func(n *node) { n.variables = append(n.variables, v) })
		}
	}
}

func (f *function) isOwnStorage(address ir.Value) bool {
	switch address := address.(type) {
	case *ir.Slot:
		return address != f.Exception && address.Captured == nil
	case *ir.Global:
		return address.Variable != "" && address.Linkage == ir.Internal && f.isWhole() && !f.globals.shared[address]
	}
	return false
}

func (f *function) addAccess(in *ir.Instr) {
	v := f.variables[in.Args[0]]
	if v == nil {
		v = &variable{storage: in.Args[0], isCell: true}
		f.variables[v.storage] = v
		f.byOrder = append(f.byOrder, v)
	}
	v.isCell = v.isCell && in.Type == nil
	v.accesses = append(v.accesses, access{in, in.Op == ir.OpStore})
	if in.Op == ir.OpStore {
		v.stores = append(v.stores, in)
	}
}

// nameOf returns the name of a variable's storage, or "".
func nameOf(storage ir.Value) string {
	switch storage := storage.(type) {
	case *ir.Slot:
		return storage.Name
	case *ir.Global:
		return storage.Variable
	}
	return ""
}

// loadedFrom returns the address that a value was loaded from, or nil.
func loadedFrom(v ir.Value) ir.Value {
	if in, ok := v.(*ir.Instr); ok && in.Op == ir.OpLoad {
		return in.Args[0]
	}
	return nil
}

// findLiveness walks back from each read to the stores that reach it, and tells of each node that it enters.
func (l *lifespan) findLiveness(g *graph, entered func(*node)) {
	l.liveIn = map[*node]bool{}
	sets := map[*node]bool{}
	var work []*node
	enter := func(n *node) {
		if !l.liveIn[n] && !sets[n] {
			l.liveIn[n] = true
			work = append(work, n)
			entered(n)
		}
	}
	for _, a := range l.accesses {
		if a.sets {
			sets[g.nodeOf[a.ID]] = true
		} else {
			enter(g.nodeOf[a.ID])
		}
	}
	for len(work) > 0 {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		for _, pred := range n.preds {
			enter(pred)
		}
	}
}

// after returns the index of the first access that follows a position.
func (l *lifespan) after(g *graph, position int32) int {
	return sort.Search(len(l.accesses), func(i int) bool { return g.position(l.accesses[i].Instr) > position })
}

// isLiveAfter reports whether the value that is held just after an instruction may be read.
func (f *function) isLiveAfter(l *lifespan, in *ir.Instr) bool {
	g := f.graph
	n := g.nodeOf[in.ID]
	if i := l.after(g, g.position(in)); i < len(l.accesses) && g.nodeOf[l.accesses[i].ID] == n {
		return !l.accesses[i].sets
	}
	if l.liveIn == nil {
		if f.budget <= 0 {
			return true
		}
		l.findLiveness(g, func(*node) { f.budget-- })
	}
	return slices.ContainsFunc(n.succs, func(next *node) bool { return l.liveIn[next] })
}

// valueAfter returns what a variable may refer to just after an instruction.
func (f *function) valueAfter(v *variable, in *ir.Instr) refs {
	if v.entry == nil {
		return v.all
	}
	g := f.graph
	n := g.nodeOf[in.ID]
	i := sort.Search(len(v.stores), func(i int) bool { return g.position(v.stores[i]) > g.position(in) })
	if i > 0 && g.nodeOf[v.stores[i-1].ID] == n {
		return f.values[v.stores[i-1].ID]
	}
	return v.entry[n]
}

// enterNode merges the values that a node's variables have on each way into it.
func (f *function) enterNode(n *node) {
	for _, v := range n.variables {
		value := v.entry[n]
		for _, pred := range n.preds {
			var m marks
			if pred.index >= n.index {
				m = older
			}
			f.grew(f.addRefs(&value, f.valueAfter(v, pred.instrs[len(pred.instrs)-1]), m))
		}
		v.entry[n] = value
	}
}

// source returns the load or the instruction that a pointer was derived from, by taking fields and elements.
func (f *function) source(v ir.Value) ir.Value {
	for {
		in, ok := v.(*ir.Instr)
		switch {
		case !ok:
			return v
		case in.Op == ir.OpOffset:
			v = in.Args[0]
		case in.Op == ir.OpLoad && in.Aux == ir.Elements{}:
			v = in.Args[0]
		case in.Op == ir.OpCall && findsElement(in):
			v = in.Args[1]
		default:
			return v
		}
	}
}

func findsElement(call *ir.Instr) bool {
	callee, ok := call.Args[0].(*ir.Func)
	return ok && callee.Role == ir.RoleElement
}

// namedSource returns the storage of the user's variable that a pointer was read from, or nil.
func (f *function) namedSource(v ir.Value) ir.Value {
	for range maxDepth {
		v = f.source(v)
		if nameOf(v) != "" {
			return v
		}
		address := loadedFrom(v)
		if hidden := f.variables[address]; hidden != nil && nameOf(address) == "" && len(hidden.stores) == 1 {
			address = hidden.stores[0].Args[1]
		}
		v = address
	}
	return nil
}
