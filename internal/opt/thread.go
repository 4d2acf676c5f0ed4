package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// An interpreter or a state machine is a loop around a large match. Threading gives each of its cases a copy of the
// code that chooses the next. That saves a jump, and lets the processor predict each choice from the case before it.

// The bounds on what is threaded.
const (
	fewestThreadedCases = 9 // a back end compiles fewer as compares
	maxThreadedPath     = 80
	maxThreadedEntries  = 4096 // in all the jump tables
)

func threadSwitches(f *ir.Func) {
	chainsToSwitches(f)
	f.PruneBlocks()
	isLarge := func(b *ir.Block) bool { return len(b.Terminator().Targets) > fewestThreadedCases }
	first := slices.IndexFunc(f.Blocks, isLarge)
	if first < 0 {
		return
	}
	choice := f.Blocks[first]
	path, ends := pathTo(f, choice)
	isWorthIt := len(ends) >= fewestThreadedCases/2 && len(ends)*len(choice.Terminator().Targets) <= maxThreadedEntries
	mustStay := func(b *ir.Block) bool { return slices.ContainsFunc(b.Instrs, resistsCopying) }
	if !isWorthIt || slices.ContainsFunc(path, mustStay) || !keepsItsValues(path, sharedValues(f)) {
		return
	}
	for _, end := range ends[1:] {
		exits := end.Terminator().Targets
		exits[slices.Index(exits, path[0])] = copyPath(f, path)
	}
}

// pathTo returns the blocks that lead from where the cases of a switch meet, round the loop, to the switch; and the
// blocks that meet there.
func pathTo(f *ir.Func, choice *ir.Block) (path, ends []*ir.Block) {
	tree, predecessors := f.Dominance()
	size := 0
	for b := choice; size <= maxThreadedPath && !slices.Contains(path, b); {
		path, size = append([]*ir.Block{b}, path...), size+len(b.Instrs)
		from := predecessors[b.Index]
		afterChoice := slices.DeleteFunc(slices.Clone(from), func(p *ir.Block) bool {
			return !tree.Dominates(int32(choice.Index), int32(p.Index)) || !endsAt(p, b)
		})
		switch {
		case len(afterChoice) > 1:
			return path, slices.DeleteFunc(afterChoice, func(p *ir.Block) bool { return p.Terminator().Op != ir.OpJump })
		case len(afterChoice) == 1:
			b = afterChoice[0]
		case len(from) == 1 && endsAt(from[0], b):
			b = from[0]
		default:
			return nil, nil
		}
	}
	return nil, nil
}

// endsAt reports whether a block leads to another by its last instruction, and not only by an exception from a call.
func endsAt(from, to *ir.Block) bool { return slices.Contains(from.Terminator().Targets, to) }

// keepsItsValues reports whether each value of a path is used only further along it, where a copy has its own.
func keepsItsValues(path []*ir.Block, shared users) bool {
	for i, b := range path {
		if slices.ContainsFunc(shared[b], func(user *ir.Block) bool { return !slices.Contains(path[i:], user) }) {
			return false
		}
	}
	return true
}

func copyPath(f *ir.Func, path []*ir.Block) *ir.Block {
	c := newCopier(f)
	first := f.NewBlock()
	c.block = first
	for i, b := range path {
		for _, in := range b.Instrs {
			c.values[in] = c.copy(in)
		}
		if i+1 < len(path) {
			exits := c.block.Terminator().Targets
			c.block = f.NewBlock()
			exits[slices.Index(exits, path[i+1])] = c.block
		}
	}
	return first
}
