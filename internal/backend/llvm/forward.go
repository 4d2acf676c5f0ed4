package llvm

import (
	"slices"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
)

// This file spares a debug build the loads and stores that are plainly needless, since LLVM's time goes by the
// instruction and it removes none. It looks only at slots that nothing else can see: no debugger is told of them, and
// they are only loaded and stored, as one class. A load gives way to the value that was last stored, if that is known:
// on a straight path, or because the slot's only store is in the entry block. Then what has no use is left out.

// forwarding is the outcome for one function. The IR is not changed, since other units may be printing it too.
type forwarding struct {
	values []ir.Value // by ID: what stands for a load, or nil
	isUsed []bool     // by ID
	slots  []slotUse  // by index
}

type slotUse struct {
	class     ir.Class
	isVisible bool
	stores    int32
	loads     int32 // those that are left
	value     ir.Value
	path      int // on which it holds that value, or everywhere
}

const everywhere = -1

// reuse returns so many zero values, in the same storage if they fit.
func reuse[T any](items []T, count int) []T {
	items = slices.Grow(items[:0], count)[:count]
	clear(items)
	return items
}

// plan looks through a function's blocks.
func (p *forwarding) plan(f *ir.Func, order chains, showsVariables bool) {
	blocks := order.blocks
	p.values, p.isUsed, p.slots = reuse(p.values, f.Values), reuse(p.isUsed, f.Values), reuse(p.slots, len(f.Slots))
	for _, s := range f.Slots {
		p.slots[s.Index].isVisible = showsVariables && s.Name != ""
	}
	for _, b := range blocks {
		for _, i := range b.Instrs {
			p.noteSlots(i)
		}
	}
	path, isEntry := 0, true
	for n, b := range blocks {
		continuesPath := n > 0 && order.entries[b.Index] == 1 && slices.Contains(blocks[n-1].Terminator().Targets, b)
		if !continuesPath {
			path++
		}
		isEntry = isEntry && (n == 0 || order.isJoined(n))
		for _, i := range b.Instrs {
			p.forward(i, path, isEntry)
		}
	}
	for _, b := range blocks {
		for _, i := range b.Instrs {
			if !backend.IsPure(i) && !p.isDeadStore(i) {
				p.useArgs(i)
			}
		}
	}
}

func (p *forwarding) noteSlots(i *ir.Instr) {
	for k, arg := range i.Args {
		s, isSlot := arg.(*ir.Slot)
		if !isSlot {
			continue
		}
		use, class := &p.slots[s.Index], ir.Void
		switch {
		case k > 0 || i.Volatile:
		case i.Op == ir.OpLoad:
			class = i.Of
		case i.Op == ir.OpStore:
			class = i.Args[1].Class()
			use.stores++
		}
		use.isVisible = use.isVisible || class == ir.Void || use.class != ir.Void && use.class != class
		use.class = class
	}
}

// hiddenSlot returns the slot that a load or a store reaches if nothing else can see it, or nil.
func (p *forwarding) hiddenSlot(i *ir.Instr) *slotUse {
	if i.Op != ir.OpLoad && i.Op != ir.OpStore {
		return nil
	}
	if s, ok := i.Args[0].(*ir.Slot); ok && !p.slots[s.Index].isVisible {
		return &p.slots[s.Index]
	}
	return nil
}

func (p *forwarding) forward(i *ir.Instr, path int, isEntry bool) {
	switch use := p.hiddenSlot(i); {
	case use == nil:
	case i.Op == ir.OpStore && isEntry && use.stores == 1:
		use.value, use.path = i.Args[1], everywhere
	case i.Op == ir.OpStore:
		use.value, use.path = i.Args[1], path
	case use.path == path || use.path == everywhere:
		p.values[i.ID] = use.value
	default:
		use.loads++
	}
}

// resolve returns what stands for a value.
func (p *forwarding) resolve(v ir.Value) ir.Value {
	for {
		i, ok := v.(*ir.Instr)
		if !ok || p.values[i.ID] == nil {
			return v
		}
		v = p.values[i.ID]
	}
}

// useArgs marks the arguments of an instruction that is needed, and theirs in turn.
func (p *forwarding) useArgs(i *ir.Instr) {
	for _, arg := range i.Args {
		used, ok := p.resolve(arg).(*ir.Instr)
		if !ok || p.isUsed[used.ID] {
			continue
		}
		p.isUsed[used.ID] = true
		if backend.IsPure(used) {
			p.useArgs(used)
		}
	}
}

func (p *forwarding) isDeadStore(i *ir.Instr) bool {
	use := p.hiddenSlot(i)
	return i.Op == ir.OpStore && use != nil && use.loads == 0
}

func (p *forwarding) isNeedless(i *ir.Instr) bool {
	return backend.IsPure(i) && !p.isUsed[i.ID] || p.isDeadStore(i)
}

func (p *forwarding) isNeedlessSlot(s *ir.Slot) bool {
	return !p.slots[s.Index].isVisible && p.slots[s.Index].loads == 0
}
