package ir

import "github.com/viper/viper/internal/types"

// This file holds the forms of threads and coroutines.
//
// In open IR an async def is an ordinary function, and to await one is to call it. Package split finds the functions
// that can reach an OpPause, and gives each a frame.

// Atomic describes an OpAtomic, which works on an integer or a pointer that is naturally aligned.
type Atomic struct {
	Kind  AtomicKind
	Order Order
}

// AtomicKind is an atomic operation. All but a store and a fence yield the value that was there before.
type AtomicKind string

// The atomic operations.
const (
	AtomicLoad            AtomicKind = "load"
	AtomicStore           AtomicKind = "store"
	AtomicSwap            AtomicKind = "swap"
	AtomicAdd             AtomicKind = "add"
	AtomicSub             AtomicKind = "sub"
	AtomicAnd             AtomicKind = "and"
	AtomicOr              AtomicKind = "or"
	AtomicXor             AtomicKind = "xor"
	AtomicCompareExchange AtomicKind = "compare_exchange" // takes the expected value, and then the new one
	AtomicFence           AtomicKind = "fence"            // has no address
)

// Order is one of C's memory orders. The library's _atomic has the same numbers.
type Order uint8

// The orders.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcquireRelease
	Sequential
)

// ValidOrder returns the weakest order that an operation can have, and that is as strong as it asks.
func (a Atomic) ValidOrder() Order {
	isImpossibleLoad := a.Kind == AtomicLoad && (a.Order == Release || a.Order == AcquireRelease)
	isImpossibleStore := a.Kind == AtomicStore && (a.Order == Acquire || a.Order == AcquireRelease)
	switch {
	case isImpossibleLoad || isImpossibleStore:
		return Sequential
	case a.Kind == AtomicFence && a.Order == Relaxed:
		return Acquire
	}
	return a.Order
}

// FailureOrder returns the order of a comparison that fails, and so only loads.
func (a Atomic) FailureOrder() Order {
	switch a.Order {
	case Release:
		return Relaxed
	case AcquireRelease:
		return Acquire
	}
	return a.Order
}

// Begin marks the call that starts a coroutine, and returns at its first pause. The first argument is storage for its
// frame, and the second is where its outcome goes. It also marks the OpFrame or OpFrameSize of that storage.
type Begin struct{}

// Launch marks a call that another thread is to make. It has one argument, which the callee takes over. Package own
// analyses it as a call, and replaces it with one that hands the argument's bytes and the callee to the library.
type Launch struct {
	// Send takes a C function, and the address and the size of what to call it with.
	Send *Func
}

// Scalar marks the load, the store or, in the library, the address of a field that has no Member, since it holds no reference.
type Scalar struct {
	Field  *types.Field
	Record *types.Record
}
