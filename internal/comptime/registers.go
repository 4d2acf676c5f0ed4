package comptime

import "github.com/viper/viper/internal/ir"

// placeSlots decides which slots need memory: those whose address is used other than to load and
// store one class of value.
func (c *compiler) placeSlots(blocks []*ir.Block) {
	c.inMemory = make([]bool, len(c.f.Slots))
	classes := make([]ir.Class, len(c.f.Slots))
	use := func(s *ir.Slot, of ir.Class) {
		if classes[s.Index] == ir.Void {
			classes[s.Index] = of
		}
		if of == ir.Void || of != classes[s.Index] || c.sizeOf(of) > uint64(s.Size) {
			c.inMemory[s.Index] = true
		}
	}
	for _, b := range blocks {
		for _, in := range b.Instrs {
			for i, arg := range in.Args {
				s, ok := arg.(*ir.Slot)
				switch {
				case !ok:
				case in.Op == ir.OpLoad:
					use(s, in.Of)
				case in.Op == ir.OpStore && i == 0:
					use(s, in.Args[1].Class())
				default:
					use(s, ir.Void)
				}
			}
		}
	}
	if s := c.f.Exception; s != nil {
		use(s, ir.Ptr)
		c.exception, c.exceptionStored = c.operand(s), c.inMemory[s.Index]
	} else {
		c.exception, c.initial = int32(c.values+len(c.initial)), append(c.initial, 0)
	}
	for _, s := range c.f.Slots {
		if c.inMemory[s.Index] {
			c.locals = append(c.locals, s)
			c.localSize += uint64(s.Size)
		}
	}
}

// variable returns the slot that a load or a store uses, if that is kept in a register.
func (c *compiler) variable(in *ir.Instr) *ir.Slot {
	if in.Op == ir.OpLoad || in.Op == ir.OpStore {
		if s, ok := in.Args[0].(*ir.Slot); ok && !c.inMemory[s.Index] {
			return s
		}
	}
	return nil
}

// shareRegisters gives each value a register. A load of a variable takes the variable's own, and so
// costs nothing, if all its uses are in its block and come no later than the next store.
func (c *compiler) shareRegisters(blocks []*ir.Block) {
	c.uses, c.register = make([]int32, c.values), make([]int32, c.values)
	// Instructions are counted through the whole function, so that each block has a range of its own.
	firstUse, lastUse, count := make([]int, c.values), make([]int, c.values), 0
	for _, b := range blocks {
		for _, in := range b.Instrs {
			count++
			c.register[in.ID] = in.ID
			for _, arg := range in.Args {
				if used, ok := arg.(*ir.Instr); ok {
					if c.uses[used.ID]++; c.uses[used.ID] == 1 {
						firstUse[used.ID] = count
					}
					lastUse[used.ID] = count
				}
			}
		}
	}

	nextStore := make([]int, len(c.f.Slots))
	for i := len(blocks) - 1; i >= 0; i-- {
		instrs, end := blocks[i].Instrs, count
		for j := len(instrs) - 1; j >= 0; j, count = j-1, count-1 {
			in := instrs[j]
			switch s := c.variable(in); {
			case s == nil:
			case in.Op == ir.OpStore:
				nextStore[s.Index] = count
			case firstUse[in.ID] > count && lastUse[in.ID] <= end &&
				(nextStore[s.Index] == 0 || lastUse[in.ID] <= nextStore[s.Index]):
				c.register[in.ID] = c.operand(s)
			}
		}
	}
}
