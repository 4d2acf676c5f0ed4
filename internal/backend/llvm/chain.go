package llvm

import "github.com/viper/viper/internal/ir"

// This file joins a block to the one that jumps to it when nothing else leads there, since each costs LLVM time.

// chains is the order in which to print a function's blocks.
type chains struct {
	blocks  []*ir.Block
	entries []int // by index, how many jumps lead to each
}

// newChains moves blocks so that more can be joined, if it may: a debugger stops at the first code that a line has.
func newChains(f *ir.Func, mayMove bool) chains {
	c := chains{f.Reachable(), make([]int, len(f.Blocks))}
	for _, b := range c.blocks {
		for _, to := range b.Terminator().Targets {
			c.entries[to.Index]++
		}
	}
	if !mayMove {
		return c
	}
	isFollower := make([]bool, len(f.Blocks))
	for _, b := range c.blocks {
		if next := c.follower(b); next != nil {
			isFollower[next.Index] = true
		}
	}
	moved := make([]*ir.Block, 0, len(c.blocks))
	for _, head := range c.blocks {
		for b := head; b != nil && !isFollower[head.Index]; b = c.follower(b) {
			moved = append(moved, b)
		}
	}
	c.blocks = moved
	return c
}

// follower returns the block that b jumps to and nothing else leads to, or nil.
func (c chains) follower(b *ir.Block) *ir.Block {
	if last := b.Terminator(); last.Op == ir.OpJump && c.entries[last.Targets[0].Index] == 1 {
		return last.Targets[0]
	}
	return nil
}

// isJoined reports whether the block at a place in the order is printed as a part of the one before.
func (c chains) isJoined(n int) bool {
	return n > 0 && n < len(c.blocks) && c.follower(c.blocks[n-1]) == c.blocks[n]
}
