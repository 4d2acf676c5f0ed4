package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// progression is a value of a loop that in round t is first + t * step, wrapped to its class. The guards compute both.
type progression struct {
	first ir.Value
	step  ir.Value // nil if it is the same in every round
	// It holds only if some narrower ones, which it was widened from, do not wrap. That is guarded once it matters.
	widenings []widening
}

type widening struct {
	op           ir.Op
	narrow, wide *progression
}

func (p *progression) moves() bool { return p != nil && p.step != nil }

// progressionOf returns what is known of an operand, or nil.
func (h *hoister) progressionOf(v ir.Value) *progression {
	if in, ok := v.(*ir.Instr); ok && h.blockOf[in] != nil {
		return h.known[in]
	}
	return &progression{first: v}
}

// invariant returns the guards' value for an operand that is the same in every round, or nil.
func (h *hoister) invariant(v ir.Value) ir.Value {
	if p := h.progressionOf(v); p != nil && !p.moves() {
		return p.first
	}
	return nil
}

// compute returns the progression of an instruction that depends only on its operands, or nil.
func (h *hoister) compute(in *ir.Instr) *progression {
	if !canRunEarly(in) {
		return nil
	}
	var operands []*progression
	result := &progression{}
	var firsts []ir.Value
	for _, arg := range in.Args {
		p := h.progressionOf(arg)
		if p == nil {
			return nil
		}
		operands, firsts = append(operands, p), append(firsts, p.first)
		result.widenings = append(result.widenings, p.widenings...)
	}
	if slices.ContainsFunc(operands, (*progression).moves) {
		isWidening := in.Op == ir.OpSignExt || in.Op == ir.OpZeroExt
		if isWidening && in.Of == ir.I64 {
			return h.widened(in.Op, operands[0])
		}
		result.step = h.stepOf(in, operands[0], operands[len(operands)-1])
		if result.step == nil || len(result.widenings) > maxWidenings {
			return nil
		}
	}
	result.first = h.emitLike(in, firsts...)
	return result
}

// maxWidenings bounds the guards for one index.
const maxWidenings = 8

// canRunEarly reports whether an instruction only computes, whatever its operands are.
func canRunEarly(in *ir.Instr) bool {
	divides := in.Op == ir.OpDiv || in.Op == ir.OpUDiv || in.Op == ir.OpRem || in.Op == ir.OpURem
	if divides {
		divisor, isConstant := in.Args[1].(ir.Const)
		return isConstant && in.Of.IsInteger() && divisor.Signed() > 0
	}
	return in.Op <= ir.OpBitcast || in.Op == ir.OpOffset
}

// stepOf returns how much an operation on two progressions grows in a round, or nil if that varies.
func (h *hoister) stepOf(in *ir.Instr, x, y *progression) ir.Value {
	switch {
	case !in.Of.IsInteger():
		return nil
	case in.Op == ir.OpAdd || in.Op == ir.OpSub:
		return h.emit(in.Op, in.Of, x.stepOrZero(), y.stepOrZero())
	case in.Op == ir.OpNeg || in.Op == ir.OpTrunc:
		return h.emit(in.Op, in.Of, x.step)
	case (in.Op == ir.OpMul || in.Op == ir.OpShl) && !y.moves():
		return h.emit(in.Op, in.Of, x.step, y.first)
	case in.Op == ir.OpMul && !x.moves():
		return h.emit(in.Op, in.Of, x.first, y.step)
	}
	return nil
}

func (p *progression) stepOrZero() ir.Value {
	if p.moves() {
		return p.step
	}
	return ir.Const{Of: p.first.Class()}
}

// variable returns the progression of a load from private storage, or nil.
func (h *hoister) variable(load *ir.Instr, storage ir.Value) *progression {
	if original := h.original(storage, load); original != nil {
		return h.unchanged(load, storage, original)
	}
	stores := h.written[storage]
	store := stores[0]
	switch {
	case len(stores) > 1 || !assigns(store, load) || load.Args[0] != storage:
		return nil
	case h.precedes(store, load):
		return h.progressionOf(store.Args[1])
	}
	step := h.incrementBy(store)
	if step == nil || !h.isInEveryRound(h.blockOf[store]) {
		return nil
	}
	return &progression{first: h.reload(load, storage), step: step}
}

// original returns the slot that the loop does not write, and of which another is a copy when an instruction reads it,
// as a slice that is passed is; or nil.
func (h *hoister) original(storage ir.Value, reader *ir.Instr) ir.Value {
	stores := h.written[storage]
	if len(stores) == 0 {
		return storage
	}
	copying := stores[0]
	isOnlyCopy := len(stores) == 1 && copying.Op == ir.OpCopy && copying.Args[0] == storage && h.precedes(copying, reader)
	if !isOnlyCopy || !h.isPrivate(copying.Args[1]) || copying.Args[2].(ir.Const).Signed() != storage.(*ir.Slot).Size {
		return nil
	}
	return h.original(copying.Args[1], copying)
}

// unchanged returns the progression of a load that reads a fixed part of such a slot, or nil.
func (h *hoister) unchanged(load *ir.Instr, storage, original ir.Value) *progression {
	address := h.invariant(load.Args[0])
	switch {
	case address == storage:
		address = original
	case isFieldOf(address, storage):
		address = h.emitLike(address.(*ir.Instr), original, address.(*ir.Instr).Args[1])
	default:
		return nil
	}
	value := h.reload(load, address)
	h.isPresent[value] = isReference(address)
	return &progression{first: value}
}

func isFieldOf(address, storage ir.Value) bool {
	step, ok := address.(*ir.Instr)
	return ok && leadsToField(step) && step.Args[0] == storage
}

// precedes reports whether a round that gets to one instruction has passed another.
func (h *hoister) precedes(earlier, later *ir.Instr) bool {
	return h.order[earlier] < h.order[later] && h.Dominates(h.blockOf[earlier], h.blockOf[later])
}

// incrementBy returns the n of a store that is "v = v + n", or nil. It takes a constant or a variable that stays.
func (h *hoister) incrementBy(store *ir.Instr) ir.Value {
	sum, _ := store.Args[1].(*ir.Instr)
	if sum == nil || sum.Op != ir.OpAdd && sum.Op != ir.OpSub || !sum.Of.IsInteger() {
		return nil
	}
	old, _ := sum.Args[0].(*ir.Instr)
	if old == nil || old.Op != ir.OpLoad || h.blockOf[old] == nil || !assigns(store, old) {
		return nil
	}
	amount := h.invariant(sum.Args[1])
	if load, _ := sum.Args[1].(*ir.Instr); amount == nil && load != nil && load.Op == ir.OpLoad {
		if slot := load.Args[0]; h.isPrivate(slot) && h.written[slot] == nil {
			amount = h.reload(load, slot)
		}
	}
	if amount == nil {
		return nil
	}
	return h.emit(sum.Op, sum.Of, ir.Const{Of: sum.Of}, amount)
}
