package ir

// Generator describes a function that can be suspended. Its first parameter is the address of a record that lasts from
// its start to its end, and its second a Resumption. It returns the operand of an OpYield, or null once it has ended.
type Generator struct {
	State int64 // the offset in that record of an I32: where to go on
	Frame int64 // the offset of a pointer to storage for the variables
}

// Resumption says why a generator is called.
type Resumption int64

// The resumptions.
const (
	Start Resumption = iota // it takes its arguments, and waits
	Step                    // it runs to its next item
	Close                   // it runs its cleanups, and ends
)

// The states of a generator that is not waiting at an OpYield. Those count from 1.
const (
	Finished = 0
	Running  = -1
)

// Starts reports whether an instruction is the first call of a generator.
func (i *Instr) Starts() bool {
	if i.Op != OpCall {
		return false
	}
	callee, _ := i.Args[0].(*Func)
	return callee != nil && callee.Generator != nil && i.Args[2] == Value(Const{Of: I32, Bits: uint64(Start)})
}

// Walk is a loop over a generator that nothing else can reach. It is the Aux of its OpFrame, and of each call that
// resumes or closes that generator.
type Walk struct{ Frame *Instr }
