package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// guards are the code before a loop's fast copy. A loop asks for the same many times, so each thing is written once.
type guards struct {
	emitter
	start, slow *ir.Block
	rounds      ir.Value // an I64: how many pass the loop's test, at most. It is from 1 to maxRounds
	made        map[expression]*ir.Instr
	required    map[ir.Value]bool
}

type expression struct {
	op   ir.Op
	of   ir.Class
	args [3]ir.Value
}

// maxRounds also bounds a step, so that their product cannot wrap.
const maxRounds = 1 << 31

func newGuards(f *ir.Func) guards {
	start := f.NewBlock()
	return guards{emitter: emitter{f: f, block: start}, start: start, slow: f.NewBlock(), made: map[expression]*ir.Instr{}, required: map[ir.Value]bool{}}
}

func (g *guards) emit(op ir.Op, of ir.Class, args ...ir.Value) ir.Value {
	return g.emitLike(&ir.Instr{Op: op, Of: of, Pos: g.pos}, args...)
}

func (g *guards) emitLike(like *ir.Instr, args ...ir.Value) ir.Value {
	if constant, ok := folded(like.Op, like.Of, args); ok {
		return constant
	}
	key := expression{op: like.Op, of: like.Of}
	copy(key.args[:], args)
	if member, _ := like.Aux.(ir.Member); member.Payload { // which must not be taken for a field at the same offset
		return g.emitter.emitLike(like, args...)
	}
	if g.made[key] == nil {
		g.made[key] = g.emitter.emitLike(like, args...)
	}
	return g.made[key]
}

// folded does the arithmetic that steps need, which are mostly constants.
func folded(op ir.Op, of ir.Class, args []ir.Value) (result ir.Const, ok bool) {
	x, isFirstConstant := args[0].(ir.Const)
	y, isLastConstant := args[len(args)-1].(ir.Const)
	if !isFirstConstant || !isLastConstant || !of.IsInteger() || !x.Of.IsInteger() {
		return result, false
	}
	var n int64
	switch op {
	case ir.OpAdd:
		n = x.Signed() + y.Signed()
	case ir.OpSub:
		n = x.Signed() - y.Signed()
	case ir.OpMul:
		n = x.Signed() * y.Signed()
	case ir.OpSignExt, ir.OpTrunc:
		n = x.Signed()
	default:
		return result, false
	}
	unused := 64 - 8*of.Size(0)
	return ir.Const{Of: of, Bits: uint64(n) << unused >> unused}, true
}

func (g *guards) load(of ir.Class, address ir.Value, zone ir.Zone) ir.Value {
	return g.emitLike(&ir.Instr{Op: ir.OpLoad, Of: of, Pos: g.pos, Zone: zone, Align: 1}, address)
}

// reload reads what a load of the loop does.
func (g *guards) reload(load *ir.Instr, address ir.Value) ir.Value { return g.emitLike(load, address) }

func (g *guards) require(condition ir.Value) {
	if !g.required[condition] {
		g.required[condition] = true
		g.expect(condition, g.slow)
	}
}

func long(n int64) ir.Const { return ir.Const{Of: ir.I64, Bits: uint64(n)} }

// widen converts an integer to an I64.
func (g *guards) widen(op ir.Op, v ir.Value) ir.Value {
	if v.Class() == ir.I64 {
		return v
	}
	return g.emit(op, ir.I64, v)
}

// widened does that to a progression.
func (g *guards) widened(op ir.Op, p *progression) *progression {
	if p.first.Class() == ir.I64 {
		return p
	}
	wide := &progression{first: g.widen(op, p.first)}
	if p.moves() {
		wide.step = g.widen(ir.OpSignExt, p.step)
		wide.widenings = append(slices.Clip(p.widenings), widening{op, p, wide})
	}
	return wide
}

// at returns the value of a progression in some round, which is an I64.
func (g *guards) at(p *progression, round ir.Value) ir.Value {
	if !p.moves() {
		return p.first
	}
	of := p.first.Class()
	if of != ir.I64 {
		round = g.emit(ir.OpTrunc, of, round)
	}
	return g.emit(ir.OpAdd, of, p.first, g.emit(ir.OpMul, of, p.step, round))
}

// requireExact guards that a progression is what it was worked out to be. A line that starts and ends within the range
// of a narrow class stays within it.
func (g *guards) requireExact(p *progression) {
	for _, w := range p.widenings {
		g.require(g.emit(ir.OpEq, ir.Bool, g.widen(w.op, g.at(w.narrow, g.rounds)), g.at(w.wide, g.rounds)))
	}
}

// requireBelow guards that an I64 is below a length in every round, as it is if it is in the first and the last.
func (g *guards) requireBelow(p *progression, length ir.Value) {
	g.requireExact(p)
	g.require(g.emit(ir.OpLe, ir.Bool, long(0), length))
	g.require(g.emit(ir.OpULt, ir.Bool, p.first, length))
	if p.moves() {
		g.require(g.emit(ir.OpULe, ir.Bool, g.emit(ir.OpAdd, ir.I64, p.step, long(maxRounds)), long(2*maxRounds)))
		g.require(g.emit(ir.OpULt, ir.Bool, g.at(p, g.emit(ir.OpSub, ir.I64, g.rounds, long(1))), length))
	}
}

// countRounds works out how long a comparison of two progressions holds, and reports whether it could. The sum is
// only a guess, which the guards confirm: the comparison holds at first, and fails after so many rounds.
func (g *guards) countRounds(test ir.Op, x, y *progression) bool {
	of := x.first.Class()
	if !of.IsInteger() || test == ir.OpEq || !x.moves() && !y.moves() {
		return false
	}
	distance, closing := g.emit(ir.OpSub, of, y.first, x.first), g.emit(ir.OpSub, of, x.stepOrZero(), y.stepOrZero())
	speed, isConstant := closing.(ir.Const)
	if isConstant && test == ir.OpNe && speed.Signed() < 0 {
		distance, closing = g.emit(ir.OpNeg, of, distance), g.emit(ir.OpSub, of, ir.Const{Of: of}, closing)
	} else if isConstant && speed.Signed() <= 0 {
		return false
	}
	g.require(g.emit(test, ir.Bool, x.first, y.first))
	g.require(g.emit(ir.OpLt, ir.Bool, ir.Const{Of: of}, closing))
	distance = g.widen(ir.OpZeroExt, distance)
	if isInclusive := test == ir.OpLe || test == ir.OpULe; !isInclusive {
		distance = g.emit(ir.OpSub, ir.I64, distance, long(1))
	}
	last := g.emit(ir.OpUDiv, ir.I64, distance, g.widen(ir.OpSignExt, closing))
	g.require(g.emit(ir.OpULt, ir.Bool, last, long(maxRounds)))
	g.rounds = g.emit(ir.OpAdd, ir.I64, last, long(1))
	g.requireExact(x)
	g.requireExact(y)
	stillHolds := g.emit(test, ir.Bool, g.at(x, g.rounds), g.at(y, g.rounds))
	g.require(g.emit(ir.OpEq, ir.Bool, stillHolds, ir.Const{Of: ir.Bool}))
	return true
}
