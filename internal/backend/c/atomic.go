package c

import (
	"cmp"

	"github.com/viper/viper/internal/ir"
)

var orders = [...]string{
	ir.Relaxed: "__ATOMIC_RELAXED", ir.Acquire: "__ATOMIC_ACQUIRE", ir.Release: "__ATOMIC_RELEASE",
	ir.AcquireRelease: "__ATOMIC_ACQ_REL", ir.Sequential: "__ATOMIC_SEQ_CST",
}

func (w *function) atomic(i *ir.Instr) {
	a := i.Aux.(ir.Atomic)
	order := orders[a.ValidOrder()]
	if a.Kind == ir.AtomicFence {
		w.line("  __atomic_thread_fence(", order, ");")
		return
	}
	kind := classTypes[cmp.Or(i.Of, i.Args[len(i.Args)-1].Class())]
	address, result := "("+kind+" *)"+w.value(i.Args[0]), cmp.Or(w.assignment(i), "(void)")
	switch a.Kind {
	case ir.AtomicLoad:
		w.line("  ", result, "__atomic_load_n(", address, ", ", order, ");")
	case ir.AtomicStore:
		w.line("  __atomic_store_n(", address, ", ", w.value(i.Args[1]), ", ", order, ");")
	case ir.AtomicCompareExchange:
		w.line("  { ", kind, " seen = ", w.value(i.Args[1]), "; __atomic_compare_exchange_n(", address, ", &seen, ", w.value(i.Args[2]),
			", 0, ", order, ", ", orders[a.FailureOrder()], "); ", result, "seen; }")
	case ir.AtomicSwap:
		w.line("  ", result, "__atomic_exchange_n(", address, ", ", w.value(i.Args[1]), ", ", order, ");")
	default:
		w.line("  ", result, "__atomic_fetch_", string(a.Kind), "(", address, ", ", w.value(i.Args[1]), ", ", order, ");")
	}
}
