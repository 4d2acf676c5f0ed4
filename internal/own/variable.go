package own

import (
	"sort"

	"github.com/viper/viper/internal/ir"
)

// variable is a pointer in a slot or a global whose address is never taken, so that it can be followed exactly.
type variable struct {
	storage ir.Value
	lifespan
	stores   []*ir.Instr
	isCell   bool // lowering made it for its bookkeeping
	isMerged bool // it is too costly to follow, so a load may yield whatever was stored

	all   refs           // everything that is stored in it
	entry map[*node]refs // its value on entry to each node, if that can differ from all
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
			f.followByNode(v)
		}
	}
}

// followByNode gives a variable a value in each node where it is live, if the budget allows.
func (f *function) followByNode(v *variable) {
	f.findLiveness(&v.lifespan)
	if v.liveIn == nil {
		v.isMerged = true
		return
	}
	v.entry = map[*node]refs{}
	for n := range v.liveIn {
		n.variables = append(n.variables, v)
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
		case in.LoadsElements():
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
