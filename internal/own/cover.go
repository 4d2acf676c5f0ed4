package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// This file finds the handles that need not count, because another handle covers them.
//
// A copy of a handle is covered if it is only read, and nothing can happen to the place that it was copied from while it
// lasts. It is then never the last handle of its object, so its copy becomes one of bytes, and its end does nothing.
// A variable that is assigned from its own object, as in node = node.next, is covered by induction: the handle that
// covered the old value still holds the object that the new one was read from.

// coverage is the work on one function.
type coverage struct {
	*function
	uses map[ir.Value][]*ir.Instr
	ends map[*ir.Object][]*ir.Instr
}

// uncountCovered must follow the last analysis of every function, and precede the rewriting of any.
func (f *function) uncountCovered() {
	if !f.copiesAnyHandle() || f.MayResume() {
		return
	}
	c := f.indexUses()
	f.graph.each(func(in *ir.Instr) {
		if in.Op == ir.OpMade {
			c.uncountTemporary(in)
		}
	})
	for _, slot := range f.Slots {
		if slot.Name != "" && types.IsHandle(slot.Type) && slot.Captured == nil {
			c.uncountVariable(slot)
		}
	}
}

func (f *function) copiesAnyHandle() bool {
	for in := range f.Instrs {
		if copiesHandle(in) {
			return true
		}
	}
	return false
}

func (f *function) indexUses() *coverage {
	c := &coverage{function: f, uses: map[ir.Value][]*ir.Instr{}, ends: map[*ir.Object][]*ir.Instr{}}
	f.graph.each(func(in *ir.Instr) {
		for _, arg := range in.Args {
			c.uses[arg] = append(c.uses[arg], in)
		}
		if in.Op == ir.OpEnded {
			o := in.Aux.(*ir.Object)
			c.ends[o] = append(c.ends[o], in)
		}
	})
	return c
}

// copiesHandle reports whether an instruction calls the glue that copies a handle. Its arguments are the copy, and then the source.
func copiesHandle(in *ir.Instr) bool {
	glue, isDirect := firstOf(in.Args).(*ir.Func)
	return in.Op == ir.OpCall && isDirect && glue.Role == ir.RoleCopy && types.IsHandle(in.Type)
}

// findReadParams notes the handles among the parameters that the function neither changes nor gives away.
func (f *function) findReadParams() {
	isHandle := func(p *ir.Param) bool { return p.ByValue && p.Role != ir.Owned && types.IsHandle(p.Type) }
	if !slices.ContainsFunc(f.Params, isHandle) {
		return
	}
	f.recall()
	c := f.indexUses()
	for _, p := range f.Params {
		if isHandle(p) && c.isOnlyRead(p) {
			mark(&f.readParams, p.Index)
		}
	}
}

func (c *coverage) isOnlyRead(address ir.Value) bool {
	return !slices.ContainsFunc(c.uses[address], func(in *ir.Instr) bool { return !c.reads(in, address) })
}

// reads reports whether an instruction does no more than read the handle at an address.
func (c *coverage) reads(in *ir.Instr, address ir.Value) bool {
	switch in.Op {
	case ir.OpLoad:
		return true
	case ir.OpClone: // one that has been uncounted
		return in.Args[0] != address && types.IsHandle(in.Type)
	case ir.OpOffset:
		return c.isOnlyRead(in)
	}
	return copiesHandle(in) && in.Args[1] != address
}

// isLent reports whether a temporary is only read, here and by the functions that it is passed to.
func (c *coverage) isLent(made *ir.Instr) bool {
	for _, in := range c.uses[made] {
		if c.reads(in, made) {
			continue
		}
		callees := c.calleesOf(in)
		index := slices.Index(in.Args, ir.Value(made)) - 1
		mayChange := func(callee *function) bool { return callee == nil || !callee.readParams[index] }
		if len(callees) == 0 || slices.ContainsFunc(callees, mayChange) {
			return false
		}
	}
	return true
}

// calleesOf returns what a call may reach. It is empty, or holds nil, if that is not known.
func (f *function) calleesOf(in *ir.Instr) []*function {
	callee, isDirect := in.Args[0].(*ir.Func)
	switch {
	case in.Op == ir.OpCall && isDirect:
		return []*function{f.functions[callee]}
	case in.Op == ir.OpDispatch && f.dynamic[in.Aux] != nil:
		return f.dynamic[in.Aux].members
	}
	return nil
}

func (c *coverage) uncountTemporary(made *ir.Instr) {
	o := c.objectOf(made.Aux.(*ir.Object))
	storage := made.Args[1]
	if o.promoted || !types.IsHandle(o.Type) || !c.isLent(made) {
		return
	}
	copies, isCopied := c.copiesInto(storage, made)
	if !isCopied {
		return
	}
	var life lifespan
	for _, in := range copies {
		life.accesses = append(life.accesses, access{in, true})
	}
	for _, in := range c.ends[o.Object] {
		life.accesses = append(life.accesses, access{in, false})
	}
	slices.SortFunc(life.accesses, func(a, b access) int { return int(c.graph.position(a.Instr) - c.graph.position(b.Instr)) })
	isMeanwhile := func(e *event) bool { return c.isLiveAfter(&life, e.in) }
	if c.areCovered(copies, &life, isMeanwhile) {
		c.uncount(copies)
		o.Drop = nil
	}
}

// copiesInto returns the copies that fill some storage. It reports whether the storage is otherwise only set to None,
// and taken by one instruction.
func (c *coverage) copiesInto(storage ir.Value, taker *ir.Instr) (copies []*ir.Instr, isCopied bool) {
	for _, in := range c.uses[storage] {
		switch {
		case in == taker, in.Op == ir.OpZero, in.Op == ir.OpMoved && in.Args[0] == taker.Args[0]:
		case copiesHandle(in) && in.Args[2] != storage:
			copies = append(copies, in)
		default:
			return nil, false
		}
	}
	return copies, true
}

// uncountVariable needs its sources to stay for the whole function, since a variable counts even when it is not needed.
func (c *coverage) uncountVariable(slot *ir.Slot) {
	var copies, drops []*ir.Instr
	for _, in := range c.uses[slot] {
		switch {
		case c.reads(in, slot), in.Op == ir.OpZero, in.Op == ir.OpStore && c.isFlag(in.Args[0]):
		case in.Op == ir.OpMoved && in.Args[1] != ir.Value(slot):
		case in.Op == ir.OpDrop && in.Aux != ir.Destroyed:
			drops = append(drops, in)
		case in.Op == ir.OpCopy && in.Args[0] == ir.Value(slot) && isUnnamedSlot(in.Args[1]):
			more, isCopied := c.copiesInto(in.Args[1], in)
			if !isCopied {
				return
			}
			copies = append(copies, more...)
		default:
			return
		}
	}
	isAnothers := func(e *event) bool { return e.in.Op != ir.OpDrop || e.in.Args[0] != ir.Value(slot) }
	if len(copies) > 0 && c.areCovered(copies, nil, isAnothers) {
		c.uncount(copies)
		for _, in := range drops {
			in.Args = in.Args[:1]
		}
	}
}

// isFlag reports whether a cell is only asked whether it holds an address.
func (c *coverage) isFlag(cell ir.Value) bool {
	isNoTest := func(in *ir.Instr) bool { return in.Op != ir.OpNe && in.Op != ir.OpEq }
	return isUnnamedSlot(cell) && !slices.ContainsFunc(c.uses[cell], func(in *ir.Instr) bool {
		isSet := in.Op == ir.OpStore && in.Args[1] != cell
		isTested := in.Op == ir.OpLoad && !slices.ContainsFunc(c.uses[in], isNoTest)
		return !isSet && !isTested
	})
}

func isUnnamedSlot(v ir.Value) bool {
	slot, isSlot := v.(*ir.Slot)
	return isSlot && slot.Name == ""
}

// areCovered reports whether no event that matters can harm what some copies were made from. Life, if given, bounds those.
func (c *coverage) areCovered(copies []*ir.Instr, life *lifespan, matters func(*event) bool) bool {
	isHarmed := false
	isSure := c.completes(func() {
		during := everywhere
		if life != nil {
			during = c.spanOf(life)
		}
		isHarmed = slices.ContainsFunc(copies, func(in *ir.Instr) bool { return c.mayLose(in, during, matters) })
	})
	return isSure && !isHarmed
}

// mayLose reports whether the source of a copy may come to hold another object, or none.
func (c *coverage) mayLose(in *ir.Instr, during span, matters func(*event) bool) bool {
	if c.crosses(in.Type) {
		return true // another thread may replace it
	}
	sources := c.refsOf(in.Args[2])
	for _, r := range sources {
		if r.has(guessed) || r.isWild() {
			return true
		}
		l := loan{place: r.place, target: in.Type, keeps: true}
		harms := func(e *event) bool { return c.relate(l, e) != apart && matters(e) }
		if slices.ContainsFunc(c.eventsNear(r.place, during), harms) {
			return true
		}
	}
	return len(sources) == 0
}

// uncount makes copies of bytes of some calls of glue.
func (c *coverage) uncount(copies []*ir.Instr) {
	for _, in := range copies {
		in.Op, in.Args, in.Targets = ir.OpClone, in.Args[1:3], nil
		in.Align = uint8(c.alignOf(in.Type))
	}
}
