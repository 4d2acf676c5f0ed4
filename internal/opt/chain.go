package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// This file turns a long chain of tests of one variable against constants into a switch. The switch passes over every
// test but the first, so their blocks must do nothing else.

// constantTest is the end of a block: a load from a slot, perhaps widened, a comparison with a constant, and a branch.
type constantTest struct {
	reading
	subject, branch *ir.Instr
	constant        uint64
	isWholeBlock    bool
}

// reading is how a test comes by its subject. One slot may be read in several ways, as a union is.
type reading struct {
	slot             ir.Value
	loaded, compared ir.Class
	lastOp           ir.Op // the load or the widening
}

func chainsToSwitches(f *ir.Func) {
	var shared users
	isInChain := map[*ir.Block]bool{}
	for _, b := range f.Blocks {
		first, isTest := testAtEnd(b)
		if !isTest || isInChain[b] {
			continue
		}
		if shared == nil {
			shared = sharedValues(f)
		}
		chain := chainFrom(first, shared)
		if len(chain) < fewestThreadedCases {
			continue
		}
		for _, test := range chain[:len(chain)-1] {
			isInChain[test.branch.Targets[1]] = true
		}
		switchOver(chain)
	}
}

// chainFrom returns a test, and those after it that a switch can stand for.
func chainFrom(first constantTest, shared users) []constantTest {
	chain := []constantTest{first}
	isTested := map[uint64]bool{first.constant: true}
	for {
		next := chain[len(chain)-1].branch.Targets[1]
		test, isTest := testAtEnd(next)
		canPassOver := isTest && test.isWholeBlock && len(shared[next]) == 0
		if !canPassOver || test.reading != first.reading || isTested[test.constant] {
			return chain
		}
		isTested[test.constant] = true
		chain = append(chain, test)
	}
}

// switchOver turns the branch of the first test into the switch.
func switchOver(chain []constantTest) {
	var cases []uint64
	targets := []*ir.Block{chain[len(chain)-1].branch.Targets[1]}
	for _, test := range chain {
		cases = append(cases, test.constant)
		targets = append(targets, test.branch.Targets[0])
	}
	choice := chain[0].branch
	choice.Op, choice.Aux = ir.OpSwitch, cases
	choice.Args, choice.Targets = []ir.Value{chain[0].subject}, targets
}

func testAtEnd(b *ir.Block) (test constantTest, ok bool) {
	branch := b.Terminator()
	comparison, _ := firstArg(branch).(*ir.Instr)
	if branch.Op != ir.OpBranch || comparison == nil || comparison.Op != ir.OpEq {
		return test, false
	}
	subject, _ := comparison.Args[0].(*ir.Instr)
	constant, isConstant := comparison.Args[1].(ir.Const)
	if subject == nil || !isConstant || !subject.Of.IsInteger() {
		return test, false
	}
	load, steps := subject, []*ir.Instr{subject, comparison, branch}
	if subject.Op == ir.OpZeroExt || subject.Op == ir.OpSignExt {
		load, _ = subject.Args[0].(*ir.Instr)
		steps = slices.Insert(steps, 0, load)
	}
	start := len(b.Instrs) - len(steps)
	if start < 0 || !slices.Equal(b.Instrs[start:], steps) {
		return test, false
	}
	if load.Op != ir.OpLoad || load.Volatile || !isSlot(load.Args[0]) {
		return test, false
	}
	return constantTest{
		reading: reading{slot: load.Args[0], loaded: load.Of, compared: subject.Of, lastOp: subject.Op},
		subject: subject, branch: branch, constant: constant.Bits, isWholeBlock: start == 0,
	}, true
}
