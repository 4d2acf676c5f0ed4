package opt

import "github.com/viper/viper/internal/ir"

const (
	// minTests is the shortest chain that is worth a switch.
	minTests = 3
	// maxPassing is the most types that may pass a test of the chain. A wider one is cheaper as a range or a bit.
	maxPassing = 16
)

// makeSwitches turns each chain of tests of one number, in which a failed test leads straight to the
// next, into one switch on that number.
func (o *Optimizer) makeSwitches(f *ir.Func) {
	uses, entries := make([]int, f.Values), make([]int, len(f.Blocks))
	eachInstr(f, func(in *ir.Instr) {
		for _, arg := range in.Args {
			if used, ok := arg.(*ir.Instr); ok {
				uses[used.ID]++
			}
		}
		for _, target := range in.Targets {
			entries[target.Index]++
		}
	})

	// next links a block that ends in a test to the block that does nothing but test again.
	next, inner := make([]*ir.Block, len(f.Blocks)), make([]bool, len(f.Blocks))
	for _, b := range f.Blocks {
		test, branch := o.finalTest(b, uses)
		if test == nil {
			continue
		}
		failed := branch.Targets[1]
		again, _ := o.finalTest(failed, uses)
		if again != nil && again.Args[0] == test.Args[0] && len(failed.Instrs) == 2 && entries[failed.Index] == 1 {
			next[b.Index], inner[failed.Index] = failed, true
		}
	}
	for _, head := range f.Blocks {
		if inner[head.Index] || next[head.Index] == nil {
			continue
		}
		var chain []*ir.Block
		for b := head; b != nil; b = next[b.Index] {
			chain = append(chain, b)
		}
		if len(chain) >= minTests {
			o.makeSwitch(f, chain)
		}
	}
}

// finalTest returns a block's last two instructions, if they are a narrow test and the branch that alone uses it.
func (o *Optimizer) finalTest(b *ir.Block, uses []int) (test, branch *ir.Instr) {
	n := len(b.Instrs)
	if n < 2 {
		return nil, nil
	}
	test, branch = b.Instrs[n-2], b.Instrs[n-1]
	if test.Op != ir.OpTest || branch.Op != ir.OpBranch || branch.Args[0] != test || uses[test.ID] != 1 ||
		len(o.answers(test.Aux.(*ir.Query))) > maxPassing {
		return nil, nil
	}
	return test, branch
}

// makeSwitch ends the chain's first block with a switch, which leaves the others unreachable.
func (o *Optimizer) makeSwitch(f *ir.Func, chain []*ir.Block) {
	head := chain[0]
	start := len(head.Instrs) - 2
	made := f.NewInstr(ir.OpSwitch, ir.Void, head.Instrs[start].Pos, head.Instrs[start].Args[0])
	made.Targets = []*ir.Block{nil}
	cases, claimed := []uint64{}, map[uint32]bool{}
	for _, b := range chain {
		test, branch := b.Instrs[len(b.Instrs)-2], b.Instrs[len(b.Instrs)-1]
		for _, a := range o.answers(test.Aux.(*ir.Query)) {
			if !claimed[a.Number] { // the first match wins
				claimed[a.Number] = true
				cases = append(cases, uint64(a.Number))
				made.Targets = append(made.Targets, branch.Targets[0])
			}
		}
		made.Targets[0] = branch.Targets[1]
	}
	made.Aux = cases
	head.Instrs = append(head.Instrs[:start], made)
}
