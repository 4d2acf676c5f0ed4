package llvm

import "github.com/viper/viper/internal/ir"

var orders = [...]string{
	ir.Relaxed: " monotonic", ir.Acquire: " acquire", ir.Release: " release", ir.AcquireRelease: " acq_rel", ir.Sequential: " seq_cst",
}

func (w *function) atomic(i *ir.Instr) {
	a := i.Aux.(ir.Atomic)
	order := orders[a.ValidOrder()]
	if a.Kind == ir.AtomicFence {
		w.line("fence", order)
		return
	}
	address, align := w.typed(i.Args[0]), ", align "+itoa(int64(i.Align))
	switch a.Kind {
	case ir.AtomicLoad:
		w.assign(w.value(i), "load atomic ", classTypes[i.Of], ", ", address, order, align)
	case ir.AtomicStore:
		w.line("store atomic ", w.typed(i.Args[1]), ", ", address, order, align)
	case ir.AtomicCompareExchange:
		pair := w.assign(w.fresh(), "cmpxchg ", address, ", ", w.typed(i.Args[1]), ", ", w.typed(i.Args[2]), order, orders[a.FailureOrder()], align)
		w.assign(w.value(i), "extractvalue { ", classTypes[i.Of], ", i1 } ", pair, ", 0")
	case ir.AtomicSwap:
		w.assign(w.value(i), "atomicrmw xchg ", address, ", ", w.typed(i.Args[1]), order, align)
	default:
		w.assign(w.value(i), "atomicrmw ", string(a.Kind), " ", address, ", ", w.typed(i.Args[1]), order, align)
	}
}
