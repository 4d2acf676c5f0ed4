package own

// Relating all references to all events is quadratic in a long function. So each step of the analysis has a budget,
// which grows with the function. When that is spent, small questions are still answered, and large ones get the
// safe answer: a variable is live, a holder is tracked, a copy stays a copy, and a kept reference is a warning.

const (
	baseBudget           = 1_000_000
	budgetPerInstruction = 100

	// A question that takes no more than these is always answered.
	freeSteps       = 32 // events, or nodes
	freeSearchSteps = 256

	// The costs, where a search's step over one instruction costs 1.
	eventCost = 4
	nodeCost  = 50
)

// step runs one step of the analysis with a budget of its own.
func (f *function) step(run func()) {
	f.budget = baseBudget + budgetPerInstruction*f.Values
	run()
}

// spend takes from the budget, and reports whether there was enough.
func (f *function) spend(cost int) bool {
	f.budget -= cost
	return f.budget >= 0
}

// completes reports whether a check ran without giving up for want of budget.
func (f *function) completes(check func()) bool {
	before := f.givenUp
	check()
	return f.givenUp == before
}

// canAfford reports whether some events may be looked at one by one, and pays for that.
func (f *function) canAfford(events int) bool {
	if events <= freeSteps || f.spend(eventCost*events) {
		return true
	}
	f.givenUp++
	return false
}
