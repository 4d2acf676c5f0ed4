package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// Hoisting takes out of an innermost loop the reads that give the same in every round, and the checks that pass in
// every round. Of the loop
//
//	for j in range(n):
//	    self.rows[i][j] += self.step
//
// it leaves a load, an add and a store, which a back end can vectorize.
//
// A check that fails must still do so in its own round, after all that the earlier ones did. So the loop stays as it is,
// and gets a fast copy. Before both come the guards, which read self.step and the row, and test that i is an index and
// that the first and the last j are. If any guard fails, the original runs.
//
// The loop's effects (effects.go) say which reads stay the same. Each value that depends on nothing else, or that
// grows by a fixed step, is a progression (progression.go), and the guards compute with those (guards.go).

// maxHoisted is the most instructions in a loop that is copied.
const maxHoisted = 600

// hoister works on one loop.
type hoister struct {
	*Optimizer
	*frame
	ir.Loop
	guards
	changes effects
	written map[ir.Value][]*ir.Instr // the loop's stores to each piece of private storage
	blockOf map[*ir.Instr]*ir.Block
	order   map[*ir.Instr]int

	known     map[*ir.Instr]*progression
	isPresent map[ir.Value]bool // the hoisted addresses that can be read, whether or not the loop would
	isCertain bool              // the first round surely gets to the instruction in hand
	counted   *ir.Block         // what it dominates runs in at most guards.rounds rounds; or nil
	hasEdges  bool              // the loop treats some values of a counter specially

	edits      map[*ir.Instr]edit
	savesCheck bool
}

// edit is what the fast copy has in place of an instruction. It returns the value that stands for that, or nil.
type edit func(fast *fastLoop, original *ir.Instr) ir.Value

func (o *Optimizer) hoistFromLoops(f *ir.Func) {
	if !slices.ContainsFunc(f.Blocks, indexes) {
		return
	}
	frame, shared := newFrame(f), sharedValues(f)
	for _, loop := range f.InnermostLoops() {
		loop.Blocks = inOrder(loop)
		if !slices.ContainsFunc(loop.Blocks, indexes) || shared.leave(loop) {
			continue
		}
		h := o.newHoister(f, frame, loop)
		h.plan()
		if h.savesCheck {
			h.copyLoop()
		}
	}
	f.PruneBlocks() // the guards that were not worth it
}

// indexes reports whether a block has a bounds check.
func indexes(b *ir.Block) bool {
	return slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool { return listOf(in, ir.RoleElement) != nil || boundsTest(in) != nil })
}

// listOf returns the type of the list whose method of some role an instruction calls, or nil.
func listOf(in *ir.Instr, role ir.FuncRole) *types.Record {
	if in.Op != ir.OpCall || !hasRole(in.Args[0], role) {
		return nil
	}
	self, _ := in.Callee().Params[0].Type.(*types.Record)
	if self == nil || !isList(self) {
		return nil
	}
	return self
}

// boundsTest returns the comparison of an index with a length that an instruction checks, or nil.
func boundsTest(in *ir.Instr) *ir.Instr {
	if in.Op != ir.OpCheck {
		return nil
	}
	test, _ := in.Args[0].(*ir.Instr)
	if test == nil || test.Op != ir.OpULt {
		return nil
	}
	return test
}

// leave reports whether a value is used outside its loop, where there is no way to choose between it and a copy.
func (u users) leave(loop ir.Loop) bool {
	return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(u[b], func(user *ir.Block) bool { return !slices.Contains(loop.Blocks, user) })
	})
}

// inOrder returns a loop's blocks, each after all that can come before it in a round. It returns nil for a loop that is
// too long, that has a cycle within a round, or in which control can leave the middle of a block and come back.
func inOrder(loop ir.Loop) []*ir.Block {
	head, size := loop.Blocks[0], 0
	waiting := map[*ir.Block]int{}
	for _, b := range loop.Blocks {
		size += len(b.Instrs)
		for _, to := range b.Terminator().Targets {
			waiting[to]++
		}
	}
	if size > maxHoisted {
		return nil
	}
	isLater := func(b *ir.Block) bool { return b != head && slices.Contains(loop.Blocks, b) }
	order := []*ir.Block{head}
	for next := 0; next < len(order); next++ {
		for _, in := range order[next].Instrs {
			isCaught := !in.Op.IsTerminator() && slices.ContainsFunc(in.Targets, func(b *ir.Block) bool { return b == head || isLater(b) })
			if isCaught || resistsCopying(in) {
				return nil
			}
		}
		for _, to := range order[next].Terminator().Targets {
			waiting[to]--
			if waiting[to] == 0 && isLater(to) {
				order = append(order, to)
			}
		}
	}
	if len(order) < len(loop.Blocks) {
		return nil
	}
	return order
}

func firstArg(in *ir.Instr) ir.Value {
	if len(in.Args) == 0 {
		return nil
	}
	return in.Args[0]
}

func (o *Optimizer) newHoister(f *ir.Func, frame *frame, loop ir.Loop) *hoister {
	h := &hoister{
		Optimizer: o, frame: frame, Loop: loop, guards: newGuards(f), isCertain: true,
		blockOf: map[*ir.Instr]*ir.Block{}, order: map[*ir.Instr]int{}, known: map[*ir.Instr]*progression{},
		written: map[ir.Value][]*ir.Instr{}, isPresent: map[ir.Value]bool{}, edits: map[*ir.Instr]edit{},
	}
	w := &writer{Optimizer: o, frame: frame}
	for _, b := range loop.Blocks {
		for _, in := range b.Instrs {
			h.blockOf[in], h.order[in] = b, len(h.order)
			base, _ := ir.Base(firstArg(in))
			if isWrite(in) && frame.isPrivate(base) {
				h.written[base] = append(h.written[base], in)
			} else {
				w.note(in)
			}
		}
	}
	h.changes = w.effects
	return h
}

// plan goes through one round, writing the guards and choosing the edits.
func (h *hoister) plan() {
	mayHaveLeft := false
	for _, b := range h.Blocks {
		for _, in := range b.Instrs {
			h.isCertain, h.pos = !mayHaveLeft && h.isInEveryRound(b), in.Pos
			h.planInstr(in)
			mayHaveLeft = mayHaveLeft || h.mayLeave(in)
		}
	}
}

func (h *hoister) isInEveryRound(b *ir.Block) bool {
	return !slices.ContainsFunc(h.Latches, func(latch *ir.Block) bool { return !h.Dominates(b, latch) })
}

// mayLeave reports whether the fast copy's first round may end at an instruction.
func (h *hoister) mayLeave(in *ir.Instr) bool {
	if in.Op == ir.OpCall || in.Op == ir.OpDispatch || in.Op == ir.OpCheck {
		return h.edits[in] == nil
	}
	isCount := h.counted != nil && slices.Contains(in.Targets, h.counted)
	return !isCount && slices.ContainsFunc(in.Targets, func(to *ir.Block) bool { return !slices.Contains(h.Blocks, to) })
}

func (h *hoister) planInstr(in *ir.Instr) {
	switch {
	case in.Op == ir.OpCheck:
		h.planCheck(in)
	case in.Op == ir.OpBranch:
		h.planBranch(in)
	case listOf(in, ir.RoleElement) != nil:
		h.planElement(in, listOf(in, ir.RoleElement))
	case listOf(in, ir.RoleLength) != nil:
		if _, length := h.header(in.Args[1], listOf(in, ir.RoleLength)); length != nil {
			h.replace(in, length)
		}
	case in.Op == ir.OpLoad && !in.Volatile:
		h.planLoad(in)
	default:
		h.known[in] = h.compute(in)
	}
}

// replace has the fast copy use a value of the guards for an instruction.
func (h *hoister) replace(in *ir.Instr, value ir.Value) {
	h.known[in] = &progression{first: value}
	h.edits[in] = func(*fastLoop, *ir.Instr) ir.Value { return value }
}

func (h *hoister) planCheck(check *ir.Instr) {
	if holds := h.invariant(check.Args[0]); holds != nil {
		h.require(holds)
		h.replace(check, nil)
	} else if test := boundsTest(check); test != nil && h.keepsInRange(check, test.Args[0], h.invariant(test.Args[1])) != nil {
		h.replace(check, nil)
		h.savesCheck = true
	}
}

// keepsInRange guards that an index is below a length in every round, and returns it as an I64. It returns nil if it
// cannot, or if the guard might well fail, as for the xs[i - 1] of "if i > 0".
func (h *hoister) keepsInRange(in *ir.Instr, index, length ir.Value) *progression {
	b, p := h.blockOf[in], h.progressionOf(index)
	isCounted := h.counted != nil && h.Dominates(h.counted, b)
	maySkipEdges := h.hasEdges && !h.isInEveryRound(b)
	if p == nil || length == nil || !isCounted || maySkipEdges {
		return nil
	}
	p = h.widened(ir.OpZeroExt, p)
	h.requireBelow(p, h.widen(ir.OpZeroExt, length))
	return p
}

// planBranch counts the rounds by the first branch that can tell.
func (h *hoister) planBranch(branch *ir.Instr) {
	test, _ := branch.Args[0].(*ir.Instr)
	if test == nil || !test.Op.IsComparison() {
		return
	}
	x, y := h.progressionOf(test.Args[0]), h.progressionOf(test.Args[1])
	stay, exit := branch.Targets[0], branch.Targets[1]
	isOnlyWayOn := slices.Contains(h.Blocks[1:], stay) && !slices.Contains(h.Blocks, exit) && h.hasOneWayIn(stay)
	mayCount := h.counted == nil && h.isCertain && isOnlyWayOn && x != nil && y != nil
	if mayCount && h.countRounds(test.Op, x, y) {
		h.counted = stay
	} else if x.moves() || y.moves() {
		h.hasEdges = true
	}
}

func (h *hoister) hasOneWayIn(b *ir.Block) bool {
	ways := 0
	for _, from := range h.Blocks {
		if slices.Contains(from.Terminator().Targets, b) {
			ways++
		}
	}
	return ways == 1
}

// header reads the pointer and the length of a list that the loop does not change, or returns nil.
func (h *hoister) header(address ir.Value, list *types.Record) (items, length ir.Value) {
	if !h.isGenuine(list) || h.changes.mayChange(listCell(list)) {
		return nil, nil
	}
	if address = h.readable(address); address == nil {
		return nil, nil
	}
	itemsField, lengthField := list.Fields[0], list.Fields[1]
	word := ir.ClassOf(lengthField.Type)
	lengthAddress := h.emit(ir.OpOffset, ir.Ptr, address, ir.Const{Of: word, Bits: uint64(lengthField.Offset - itemsField.Offset)})
	return h.load(ir.Ptr, address, ir.ListFields), h.load(word, lengthAddress, ir.ListFields)
}

// planElement works out the address of xs[i] without the call.
func (h *hoister) planElement(call *ir.Instr, list *types.Record) {
	items, length := h.header(call.Args[1], list)
	if items == nil {
		return
	}
	h.savesCheck = true
	size := ir.Const{Of: length.Class(), Bits: uint64(h.SizeOf(list.Args[0]))}
	element := func(e *emitter, index ir.Value) ir.Value {
		return e.emit(ir.OpOffset, ir.Ptr, items, e.emit(ir.OpMul, size.Of, index, size))
	}
	if index := h.invariant(call.Args[2]); index != nil {
		h.require(h.emit(ir.OpULt, ir.Bool, index, length))
		address := element(&h.emitter, index)
		h.replace(call, address)
		h.isPresent[address] = true
		return
	}
	inRange := h.keepsInRange(call, call.Args[2], length)
	h.edits[call] = func(fast *fastLoop, call *ir.Instr) ir.Value {
		if inRange != nil {
			return element(&fast.emitter, fast.now(inRange, size.Of))
		}
		index := fast.operand(call.Args[2])
		if !h.Unchecked {
			fast.unless(fast.emit(ir.OpULt, ir.Bool, index, length), call)
		}
		return element(&fast.emitter, index)
	}
}

func (h *hoister) planLoad(load *ir.Instr) {
	base, _ := ir.Base(load.Args[0])
	if h.isPrivate(base) {
		h.known[load] = h.variable(load, base)
		return
	}
	c, isKnown := h.cellOf(load)
	if global, ok := load.Args[0].(*ir.Global); ok && global.Linkage == ir.Internal && isScalarVariable(global) {
		c, isKnown = cell{variable: global}, true
	}
	if !isKnown || h.changes.mayChange(c) {
		return
	}
	if address := h.readable(load.Args[0]); address != nil {
		value := h.reload(load, address)
		h.isPresent[value] = isReference(load.Args[0])
		h.replace(load, value)
	}
}

// isScalarVariable reports whether a global has no fields, by whose names it could change.
func isScalarVariable(g *ir.Global) bool { return g.Ref || g.Type != nil && !types.IsAggregate(g.Type) }

// isReference reports whether some storage is a name for an object, which lasts while the name may be used.
func isReference(storage ir.Value) bool {
	slot, isSlot := storage.(*ir.Slot)
	global, isGlobal := storage.(*ir.Global)
	return isSlot && slot.Ref || isGlobal && global.Ref
}

// readable returns an address that is the same in every round, if the guards may read there; or nil. The loop itself
// might not: it may test first whether a pointer is still good, or which variant a renum holds.
func (h *hoister) readable(address ir.Value) ir.Value {
	hoisted := h.invariant(address)
	object := hoisted
	for {
		step, isInstr := object.(*ir.Instr)
		if h.isPresent[object] || !isInstr || !leadsToField(step) {
			break
		}
		object = step.Args[0]
	}
	global, isGlobal := object.(*ir.Global)
	isStorage := isSlot(object) || isGlobal && global.Linkage == ir.Internal
	if hoisted == nil || !h.isCertain && !h.isPresent[object] && !isStorage {
		return nil
	}
	h.require(h.emit(ir.OpNe, ir.Bool, object, null))
	return hoisted
}

func leadsToField(step *ir.Instr) bool {
	if step.Op != ir.OpOffset {
		return false
	}
	member, isMember := step.Aux.(ir.Member)
	_, isFixed := step.Args[1].(ir.Const)
	return isFixed && (!isMember || !member.Payload)
}
