package comptime

import (
	"cmp"
	"encoding/binary"

	"github.com/viper/viper/internal/ir"
)

// atomic runs an atomic operation as a plain one, since compile-time code has one thread.
func (t *thread) atomic(in *ir.Instr, args []uint64) uint64 {
	kind := in.Aux.(ir.Atomic).Kind
	if kind == ir.AtomicFence {
		return 0
	}
	size := t.sizeOf(cmp.Or(in.Of, in.Args[len(in.Args)-1].Class()))
	var word [8]byte
	copy(word[:], t.block(args[0], size, reading))
	old := binary.LittleEndian.Uint64(word[:])
	value := args[len(args)-1]
	switch kind {
	case ir.AtomicLoad:
		return old
	case ir.AtomicAdd:
		value += old
	case ir.AtomicSub:
		value = old - value
	case ir.AtomicAnd:
		value &= old
	case ir.AtomicOr:
		value |= old
	case ir.AtomicXor:
		value ^= old
	case ir.AtomicCompareExchange:
		if old != args[1] {
			return old
		}
	}
	binary.LittleEndian.PutUint64(word[:], value)
	t.put(args[0], word[:size])
	return old
}
