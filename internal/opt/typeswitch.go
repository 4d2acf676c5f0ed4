package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

const (
	// minTests is the shortest chain that is worth a switch.
	minTests = 3
	// maxPassing is the most types that may pass a test of the chain. A wider one is cheaper as a range or a bit.
	maxPassing = 64
	// maxDetour is the most blocks on the way from a failed test to the next.
	maxDetour = 4
)

// makeSwitches turns each chain of tests of one number, in which a failed test leads to the next with nothing
// done on the way, into one switch on that number.
func (o *Optimizer) makeSwitches(f *ir.Func) {
	if !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return o.finalTest(b) != nil }) {
		return
	}
	idle := idleBlocks(f)
	next, inner := make([]*ir.Block, len(f.Blocks)), make([]bool, len(f.Blocks))
	for _, b := range f.Blocks {
		if next[b.Index] = o.nextTest(b, idle); next[b.Index] != nil {
			inner[next[b.Index].Index] = true
		}
	}
	for _, b := range f.Blocks {
		if inner[b.Index] {
			continue
		}
		chain := []*ir.Block{b}
		for next[b.Index] != nil {
			// Cutting the link ends a cycle, and keeps chains that merge from repeating their common part.
			b, next[b.Index] = next[b.Index], nil
			chain = append(chain, b)
		}
		if len(chain) >= minTests {
			o.makeSwitch(f, chain)
		}
	}
}

// idleBlocks marks the blocks that can be bypassed: they only read, and no other block uses what they find.
func idleBlocks(f *ir.Func) []bool {
	idle, shared := make([]bool, len(f.Blocks)), sharedValues(f)
	for _, b := range f.Blocks {
		idle[b.Index] = shared[b] == nil && !slices.ContainsFunc(b.Instrs, hasEffect)
	}
	return idle
}

func hasEffect(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpLoad, ir.OpOffset, ir.OpNe, ir.OpTest, ir.OpJump, ir.OpBranch:
		return in.Volatile
	}
	return true
}

func lastOf(b *ir.Block) *ir.Instr { return b.Instrs[len(b.Instrs)-1] }

// finalTest returns the narrow test that a block ends by branching on, or nil.
func (o *Optimizer) finalTest(b *ir.Block) *ir.Instr {
	if len(b.Instrs) < 2 {
		return nil
	}
	test, branch := b.Instrs[len(b.Instrs)-2], lastOf(b)
	if test.Op != ir.OpTest || branch.Op != ir.OpBranch || branch.Args[0] != test || len(o.answers(test.Aux.(*ir.Query))) > maxPassing {
		return nil
	}
	return test
}

// nextTest returns the block that tests the same number again when b's test fails, or nil.
func (o *Optimizer) nextTest(b *ir.Block, idle []bool) *ir.Block {
	test := o.finalTest(b)
	if test == nil {
		return nil
	}
	number, at := test.Args[0], lastOf(b).Targets[1]
	for range maxDetour {
		if !idle[at.Index] {
			return nil
		} else if again := o.finalTest(at); again != nil && same(number, b, again.Args[0], at) {
			return at
		} else if end := lastOf(at); end.Op != ir.OpJump && !asksForNull(at, number, b) {
			return nil
		}
		at = lastOf(at).Targets[0]
	}
	return nil
}

// asksForNull reports whether a block branches on there being an object, whose number has been read already in from.
func asksForNull(b *ir.Block, number ir.Value, from *ir.Block) bool {
	condition, _ := lastOf(b).Args[0].(*ir.Instr)
	read, _ := number.(*ir.Instr)
	return condition != nil && condition.Op == ir.OpNe && condition.Args[1] == null &&
		read != nil && read.Op == ir.OpLoad && same(read.Args[0], from, condition.Args[0], b)
}

// same reports whether x at the end of one block equals y at the end of another, if nothing is written between them.
func same(x ir.Value, first *ir.Block, y ir.Value, second *ir.Block) bool {
	if x == y {
		return true
	}
	a, _ := x.(*ir.Instr)
	b, _ := y.(*ir.Instr)
	return a != nil && b != nil && a.Op == b.Op && a.Of == b.Of && (a.Op == ir.OpLoad || a.Op == ir.OpOffset) &&
		isCurrent(a, first) && isCurrent(b, second) &&
		slices.EqualFunc(a.Args, b.Args, func(x, y ir.Value) bool { return same(x, first, y, second) })
}

// isCurrent reports whether an instruction is in a block that has no effect from there on.
func isCurrent(in *ir.Instr, b *ir.Block) bool {
	i := slices.Index(b.Instrs, in)
	return i >= 0 && !slices.ContainsFunc(b.Instrs[i:], hasEffect)
}

// makeSwitch ends the chain's first block with a switch. The others stay, for a guard that fails into one.
func (o *Optimizer) makeSwitch(f *ir.Func, chain []*ir.Block) {
	head := chain[0]
	made := f.NewInstr(ir.OpSwitch, ir.Void, lastOf(head).Pos, o.finalTest(head).Args[0])
	made.Targets = []*ir.Block{lastOf(chain[len(chain)-1]).Targets[1]}
	cases, claimed := []uint64{}, map[uint32]bool{}
	for _, b := range chain {
		for _, a := range o.answers(o.finalTest(b).Aux.(*ir.Query)) {
			if !claimed[a.Number] { // the first match wins
				claimed[a.Number] = true
				cases, made.Targets = append(cases, uint64(a.Number)), append(made.Targets, lastOf(b).Targets[0])
			}
		}
	}
	made.Aux = cases
	head.Instrs[len(head.Instrs)-1] = made
}
