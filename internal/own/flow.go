package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file finds what each pointer may refer to, and what each instruction does.

// flow visits the nodes in order, and repeats each outermost loop until it learns nothing more.
func (f *function) flow() {
	for _, v := range f.byOrder {
		v.all = nil
		clear(v.entry)
	}
	nodes := f.graph.nodes
	for first := 0; first < len(nodes); {
		last := f.graph.loopFrom(first)
		isLoop := last >= 0
		last = max(first, last)
		for again := true; again; again = isLoop && f.growing {
			f.growing = false
			for _, n := range nodes[first : last+1] {
				f.visit(n)
			}
		}
		first = last + 1
	}
}

func (f *function) visit(n *node) {
	f.enterNode(n)
	for _, in := range n.instrs {
		f.forgetEffects(in)
		f.grew(f.addRefs(&f.values[in.ID], f.evaluate(in), 0))
		if f.sweepsAfter(in) {
			f.release(in, false)
		}
	}
}

// sweepsAfter reports whether an instruction makes a holder let go of what may be a saved object.
func (f *function) sweepsAfter(in *ir.Instr) bool {
	if !f.hasBoxes || f.NoHeap {
		return false
	}
	h := f.holders[in]
	if in.Op == ir.OpStore {
		h = f.holders[in.Args[0]]
	}
	hasWildCell := func(p *place) bool { return f.wildCells[p.root] }
	return h != nil && h.isWild || slices.ContainsFunc(f.effectsOf(in).replaced, hasWildCell)
}

func (f *function) grew(changed bool) { f.growing = f.growing || changed }

// refsOf returns what an operand may refer to.
func (f *function) refsOf(v ir.Value) refs {
	switch v := v.(type) {
	case *ir.Instr:
		if h := f.holders[v]; h != nil && h.isWild {
			return f.orWild(f.values[v.ID])
		}
		return f.values[v.ID]
	case *ir.Param:
		if v.Of == ir.Ptr && v.Role != ir.Hidden {
			return refs{{place: f.common.param(v.Index)}}
		}
	case *ir.Slot:
		return refs{{place: f.rootOf(v, fromSlot, nil)}}
	case *ir.Global:
		if !v.Constant {
			return refs{{place: f.common.global(v)}}
		}
	}
	return nil
}

func (f *function) orWild(set refs) refs {
	f.addRef(&set, ref{place: f.common.wild})
	return set
}

// rootOf returns the root for a slot, or for an instruction that allocates.
func (f *function) rootOf(key ir.Value, from origin, o *ir.Object) *place {
	root := f.roots[key]
	if root == nil {
		root = newRoot(&place{origin: from, object: o})
		if from == fromSlot {
			root.slot = key.(*ir.Slot)
		}
		f.roots[key] = root
	}
	return root
}

func (f *function) heapOf(in *ir.Instr) *place { return f.rootOf(in, fromHeap, nil) }

// evaluate notes what an instruction does, and returns what its result refers to. A store yields what it stores.
func (f *function) evaluate(in *ir.Instr) refs {
	switch in.Op {
	case ir.OpLoad:
		return f.evaluateLoad(in)
	case ir.OpStore:
		return f.evaluateStore(in)
	case ir.OpOffset:
		if member, ok := in.Aux.(ir.Member); ok && !member.Field.Embedded {
			return f.stepRefs(f.refsOf(in.Args[0]), stepTo(member))
		}
		if scalar, ok := in.Aux.(ir.Scalar); ok && len(f.launches) > 0 { // only races need numbers told apart
			return f.stepRefs(f.refsOf(in.Args[0]), scalarStep(scalar))
		}
		return f.refsOf(in.Args[0])
	case ir.OpSelect:
		either := f.refsOf(in.Args[1])
		f.addRefs(&either, f.refsOf(in.Args[2]), 0)
		return either
	case ir.OpCopy, ir.OpClone:
		f.evaluateCopy(in)
	case ir.OpZero:
		f.overwrite(in, in.Args[0], f.refsOf(in.Args[0]))
	case ir.OpCall, ir.OpDispatch:
		return f.evaluateCall(in)
	case ir.OpBitcast, ir.OpAsm:
		f.expose(in)
	case ir.OpBorn:
		return f.evaluateBorn(in)
	case ir.OpMade:
		return f.refsOf(in.Args[0])
	case ir.OpHandOver:
		return f.evaluateHandOver(in)
	case ir.OpSole:
		f.happen(in, f.refsOf(in.Args[0]), probed, in.Type)
		var alone refs
		f.addRefs(&alone, f.refsOf(in.Args[0]), sole)
		return alone
	case ir.OpReturn:
		return f.evaluateReturn(in)
	case ir.OpYield:
		f.evaluateYield(in)
	case ir.OpAtomic:
		return f.evaluateAtomic(in)
	default:
		f.evaluateEnd(in)
	}
	return nil
}

func (f *function) evaluateLoad(in *ir.Instr) (result refs) {
	address := in.Args[0]
	if v := f.variables[address]; v != nil {
		if h := f.holders[address]; h != nil && h.isWild {
			return f.orWild(f.valueAfter(v, in))
		}
		return f.valueAfter(v, in)
	}
	if address == ir.Value(f.Exception) {
		return refs{{place: f.rootOf(f.Exception, fromCatch, nil)}}
	}
	if _, isSlot := address.(*ir.Slot); in.Type == nil || isSlot && in.Of != ir.Ptr {
		return nil
	}
	captured, _ := in.Aux.(*ir.Captured)
	for _, at := range f.refsOf(address) {
		f.read(in, at.place)
		if in.Of != ir.Ptr {
			continue
		}
		switch in.Aux.(type) {
		case ir.Elements:
			f.addRef(&result, ref{ownerOf(at.place).then(step{kind: elements}), at.marks})
			f.loadLinks(&result, at, in)
		case ir.Aliased:
			f.addRef(&result, ref{ownerOf(at.place).then(step{kind: elements}), at.marks})
			f.addRef(&result, ref{place: f.common.counted})
		case ir.Arena:
			f.addRef(&result, ref{ownerOf(at.place).then(step{kind: arena}), at.marks})
		default:
			f.load(&result, at, in, captured)
		}
	}
	return result
}

// ownerOf returns the container whose field is at a place.
func ownerOf(p *place) *place {
	if p.kind == field {
		return p.parent
	}
	return p
}

func (f *function) evaluateStore(in *ir.Instr) refs {
	address, value := in.Args[0], f.refsOf(in.Args[1])
	if v := f.variables[address]; v != nil {
		var imprecision marks
		if v.isMerged {
			imprecision = older | doubtful
		}
		f.grew(f.addRefs(&v.all, value, imprecision))
		return value
	}
	isPointer := in.Args[1].Class() == ir.Ptr
	if _, isSlot := address.(*ir.Slot); in.Type == nil || isSlot && !isPointer {
		return nil
	}
	cells := f.refsOf(address)
	f.happen(in, cells, written, nil)
	if !isPointer {
		return nil
	}
	f.overwrite(in, address, cells)
	var kind marks
	if in.Type == types.Str {
		kind = text
	} else if isCapture(address) && types.IsClass(referent(in.Type)) {
		kind = named
	}
	for _, at := range cells {
		for _, to := range value {
			to.marks &^= named
			f.addLink(link{kind: refers, at: at.place, to: to.marked(kind | at.marks&(doubtful|guessed)), target: referent(in.Type), in: in, pos: in.Pos})
		}
		if isSharedName(at.place) {
			f.release(in, true)
		}
	}
	return nil
}

// evaluateAtomic follows a pointer into an atomic cell, and out of it.
func (f *function) evaluateAtomic(in *ir.Instr) (result refs) {
	if !types.IsAddress(in.Type) {
		return nil
	}
	for _, at := range f.refsOf(in.Args[0]) {
		f.read(in, at.place)
		f.load(&result, at, in, nil)
		if len(in.Args) == 1 {
			continue
		}
		for _, to := range f.refsOf(in.Args[len(in.Args)-1]) {
			f.addLink(link{kind: refers, at: at.place, to: to, target: referent(in.Type), in: in, pos: in.Pos})
		}
	}
	return result
}

// isCapture reports whether an address is that of a variable in a closure or a cell.
func isCapture(address ir.Value) bool {
	in, isInstr := address.(*ir.Instr)
	if !isInstr {
		return false
	}
	member, _ := in.Aux.(ir.Member)
	return member.Captured
}

// isSharedName reports whether a place is a variable that several functions use.
func isSharedName(p *place) bool {
	return p.captured != nil || p.slot != nil && p.slot.Captured != nil || p.global != nil && p.global.Variable != ""
}

func (f *function) evaluateCopy(in *ir.Instr) {
	to, from := f.refsOf(in.Args[0]), f.refsOf(in.Args[1])
	if in.Type == nil {
		return
	}
	life := f.Lifecycle(in.Type)
	if in.Op == ir.OpClone && life.HoldsMutable && !isValue(in.Type) {
		f.pairs(in, to, from, twin)
	}
	if referent(in.Type) != nil && slices.ContainsFunc(to, func(r ref) bool { return r.captured != nil }) {
		f.release(in, true) // an interface value or a slice is a name too
	}
	f.replace(in, to)
	if in.Op == ir.OpClone && len(in.Args) > 2 {
		f.apply(in, in.Args[2].(*ir.Func), in.Args[:2])
		return
	}
	for _, r := range from {
		f.read(in, r.place)
		f.read(in, r.inside())
	}
	if life.Borrows && !life.HoldsObjects || life.Borrows && !f.isMove(in) {
		f.pairs(in, to, from, copied)
	}
}

// isValue reports whether a type is one of C's, which everyone expects an assignment to copy.
func isValue(t types.Type) bool {
	r, isRecord := t.(*types.Record)
	return !isRecord || r.Kind != types.Class && r.Kind != types.Tuple
}

// isMove reports whether a copy of bytes is followed by the news that they have moved.
func (f *function) isMove(in *ir.Instr) bool {
	n := f.graph.nodeOf[in.ID]
	next := n.instrs[f.graph.position(in)-f.graph.position(n.instrs[0])+1]
	return next.Op == ir.OpMoved && next.Args[0] == in.Args[0]
}

// replace notes that an instruction puts a whole new value somewhere, which changes what holds that.
func (f *function) replace(in *ir.Instr, to refs) {
	f.overwrite(in, in.Args[0], to)
	for _, r := range to {
		if r.place != r.base {
			f.happen(in, refs{{r.parent, r.marks}}, written, nil)
		}
	}
}

// pairs relates each place that a value may go to with each that it may come from.
func (f *function) pairs(in *ir.Instr, to, from refs, kind linkKind) {
	var m marks
	if kind == twin && f.hasLeftItsPlace(in.Args[1], in) {
		m = departed
	}
	for _, at := range to {
		for _, source := range from {
			f.transfer(link{kind: kind, at: at.place, to: source.marked(m | at.marks&doubtful), in: in, pos: in.Pos, target: in.Type})
		}
	}
}

// evaluateEnd notes the events of the instructions that move and end values.
func (f *function) evaluateEnd(in *ir.Instr) {
	switch in.Op {
	case ir.OpDrop:
		changes := [...]change{ir.Expired: ended, ir.Overwritten: overwritten, ir.Destroyed: destroyed}
		at := f.refsOf(in.Args[0])
		if !endsByItsMark(in, at) {
			f.happen(in, at, changes[in.Aux.(ir.Ending)], in.Type)
		}
		if len(in.Args) > 1 {
			f.destroy(in, in.Type, in.Args[1].(*ir.Func), at)
		}
	case ir.OpVacate:
		f.evaluateVacate(in)
	case ir.OpMoved:
		f.evaluateMoved(in)
	case ir.OpEnded, ir.OpExpire:
		if o := in.Aux.(*ir.Object); o.Drop != nil {
			f.destroy(in, o.Type, o.Drop, refs{{place: f.objectOf(o).root}})
			f.noting(in).replaced = nil // the object ends at only one of the two, so nothing is sure
		}
	case ir.OpLeave:
		if f.hasBoxes {
			f.release(in, false)
		}
	}
}

func (f *function) evaluateVacate(in *ir.Instr) {
	places := f.refsOf(in.Args[0])
	switch in.Aux {
	case ir.Overwritten:
		f.happen(in, places, overwritten, in.Type)
	case ir.Abandoned: // a constructor that can raise need not, so this convicts nothing
		var unsure refs
		f.addRefs(&unsure, places, doubtful)
		f.happen(in, unsure, ended, in.Type)
	default:
		f.happen(in, places, ended, in.Type)
	}
}

// destroy notes what the user's destructors do. The library's only end what they own, which is one event already.
func (f *function) destroy(in *ir.Instr, t types.Type, glue *ir.Func, object refs) {
	if callee := f.functions[glue]; callee != nil && f.Lifecycle(t).Observed {
		c := f.call.start(f, in, glue, nil)
		c.args = append(c.args, object)
		c.apply(&callee.summary)
	}
}

func (f *function) evaluateMoved(in *ir.Instr) {
	to, from := f.refsOf(in.Args[0]), f.refsOf(in.Args[1])
	how := in.Aux.(ir.Motion)
	staysInContainer := how == ir.Reallocated || to.only() != nil && to.only() == from.only() && !to.only().isVague()
	switch {
	case staysInContainer:
		f.happen(in, from, shifted, in.Type)
	case how == ir.Reordered:
		f.happen(in, from, reordered, in.Type)
		f.pairs(in, to, from, moved)
	default:
		f.happen(in, from, movedOut, in.Type)
		f.pairs(in, to, from, moved)
	}
}

// expose notes that the user's code takes some addresses where the analysis cannot follow them.
func (f *function) expose(in *ir.Instr) {
	if !f.isUsers() {
		return
	}
	for _, arg := range in.Args {
		f.happen(in, f.refsOf(arg), exposed, nil)
	}
}
