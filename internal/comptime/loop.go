package comptime

import (
	"encoding/binary"
	"math"
)

// straight runs a frame until it meets a step that needs more than registers and ordinary memory,
// or has no steps left. It returns that step, at which the frame then stands. It calls nothing and
// cannot fail, so that its state stays in the processor's registers.
func (t *thread) straight(fr *frame, r []uint64) *step {
	steps, pc, budget := fr.code.steps, fr.pc, t.steps
	var s *step
loop:
	for {
		s = &steps[pc]
		budget--
		switch s.op {
		case opMove:
			r[s.d] = r[s.a] & s.mask
		case opAdd:
			r[s.d] = (r[s.a] + r[s.b]) & s.mask
		case opSub:
			r[s.d] = (r[s.a] - r[s.b]) & s.mask
		case opMul:
			r[s.d] = r[s.a] * r[s.b] & s.mask
		case opAnd:
			r[s.d] = r[s.a] & r[s.b]
		case opOr:
			r[s.d] = r[s.a] | r[s.b]
		case opXor:
			r[s.d] = r[s.a] ^ r[s.b]
		case opShl:
			r[s.d] = r[s.a] << r[s.b] & s.mask
		case opShr:
			r[s.d] = uint64(s.signed(r[s.a])>>r[s.b]) & s.mask
		case opUShr:
			r[s.d] = r[s.a] >> r[s.b]
		case opDiv, opRem, opUDiv, opURem:
			if r[s.b] == 0 {
				break loop
			}
			r[s.d] = s.divide(r[s.a], r[s.b]) & s.mask
		case opSignExt:
			r[s.d] = uint64(s.signed(r[s.a])) & s.mask
		case opSelect:
			r[s.d] = choose(r[s.c] != 0, r[s.a], r[s.b])
		case opEq:
			r[s.d] = truth(r[s.a] == r[s.b])
		case opNe:
			r[s.d] = truth(r[s.a] != r[s.b])
		case opLt:
			r[s.d] = truth(s.signed(r[s.a]) < s.signed(r[s.b]))
		case opLe:
			r[s.d] = truth(s.signed(r[s.a]) <= s.signed(r[s.b]))
		case opULt:
			r[s.d] = truth(r[s.a] < r[s.b])
		case opULe:
			r[s.d] = truth(r[s.a] <= r[s.b])
		case opFloatAdd:
			r[s.d] = math.Float64bits(math.Float64frombits(r[s.a]) + math.Float64frombits(r[s.b]))
		case opFloatSub:
			r[s.d] = math.Float64bits(math.Float64frombits(r[s.a]) - math.Float64frombits(r[s.b]))
		case opFloatMul:
			r[s.d] = math.Float64bits(math.Float64frombits(r[s.a]) * math.Float64frombits(r[s.b]))
		case opFloatDiv:
			r[s.d] = math.Float64bits(math.Float64frombits(r[s.a]) / math.Float64frombits(r[s.b]))

		case opLoad:
			address := (r[s.a] + r[s.b]) & s.mask
			o := t.find(address)
			if o == nil || address-o.base >= uint64(len(o.readable)) {
				break loop
			}
			switch at := o.readable[address-o.base:]; {
			case s.c == 8 && len(at) >= 8:
				r[s.d] = binary.LittleEndian.Uint64(at)
			case s.c == 4 && len(at) >= 4:
				r[s.d] = uint64(binary.LittleEndian.Uint32(at))
			case s.c == 1:
				r[s.d] = uint64(at[0])
			default:
				break loop
			}
		case opStore:
			address := (r[s.a] + r[s.b]) & s.mask
			o := t.find(address)
			if o == nil || address-o.base >= uint64(len(o.writable)) {
				break loop
			}
			switch at := o.writable[address-o.base:]; {
			case s.c == 8 && len(at) >= 8:
				binary.LittleEndian.PutUint64(at, r[s.d])
			case s.c == 4 && len(at) >= 4:
				binary.LittleEndian.PutUint32(at, uint32(r[s.d]))
			case s.c == 1:
				at[0] = byte(r[s.d])
			default:
				break loop
			}

		case opJump:
			pc = s.d
			goto jumped
		case opIfEq:
			pc = choose(r[s.a] == r[s.b], s.d, s.c)
			goto jumped
		case opIfNe:
			pc = choose(r[s.a] != r[s.b], s.d, s.c)
			goto jumped
		case opIfLt:
			pc = choose(s.signed(r[s.a]) < s.signed(r[s.b]), s.d, s.c)
			goto jumped
		case opIfLe:
			pc = choose(s.signed(r[s.a]) <= s.signed(r[s.b]), s.d, s.c)
			goto jumped
		case opIfULt:
			pc = choose(r[s.a] < r[s.b], s.d, s.c)
			goto jumped
		case opIfULe:
			pc = choose(r[s.a] <= r[s.b], s.d, s.c)
			goto jumped
		case opCheck:
			if r[s.a] == 0 {
				break loop
			}
		default:
			break loop
		}
		pc++
		continue
	jumped:
		if budget < 0 {
			break
		}
	}
	fr.pc, t.steps = pc, budget
	return s
}

func (s *step) signed(bits uint64) int64 { return int64(bits<<(s.shift&63)) >> (s.shift & 63) }

func (s *step) divide(a, b uint64) uint64 {
	switch s.op {
	case opDiv:
		return uint64(s.signed(a) / s.signed(b))
	case opRem:
		return uint64(s.signed(a) % s.signed(b))
	case opUDiv:
		return a / b
	}
	return a % b
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func truth(holds bool) uint64 { return choose[uint64](holds, 1, 0) }
