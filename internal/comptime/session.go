package comptime

import (
	"errors"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

// This file runs the script of a prompt. All that it does beyond its own memory is a request to a Host, so two
// runs that get the same replies do the same.

// Checkpoint is the symbol of a C function that the script calls to let its host look at the machine.
const Checkpoint = "viper.checkpoint"

// The limits of a session.
const (
	pollSteps     = 1 << 20
	sessionMemory = 1 << 30
	sessionDepth  = 200_000
)

// Host is the world outside a session. An error from any method stops the run, and is the cause of its *Error.
type Host interface {
	Ask(Request) (Reply, error)
	// Poll is called every few milliseconds.
	Poll() error
	Checkpoint(*Machine) error
}

// Request is a call of the C library, with values in place of pointers.
type Request struct {
	Name    string // the function's, or that of the one which it is a form of
	Numbers [3]int64
	Texts   [2]string
}

// Reply is the outcome of a Request.
type Reply struct {
	Value int64
	Errno int64 // as on Linux; 0 for success
	Text  string
}

// Exit is how a whole program ends when nothing stops it.
type Exit struct {
	Status   int
	Panicked bool    // the run time has said why on stderr
	Stack    []Frame // innermost first
}

// Addresses remembers where the globals of a session lie, so that they stay there as its script grows.
type Addresses map[string]int

type session struct {
	host      Host
	addresses Addresses
	texts     map[string]uint64  // the C strings that have been lent, by their contents
	marked    map[*object]uint64 // since Mark, a hash of each object's contents at that time
}

// RunSession interprets an open program for 64-bit Linux, from its exported main.
func RunSession(p *ir.Program, host Host, addresses Addresses) (Exit, error) {
	m := New(p.Target, p.Files, Limits{Steps: pollSteps, Memory: sessionMemory})
	m.maxDepth = sessionDepth
	m.process = &process{}
	m.session = &session{host: host, addresses: addresses, texts: map[string]uint64{}}
	m.separateRegions()

	ended, err := m.runProgram(p, nil)
	if stopped, ok := errors.AsType[*Error](err); ok && stopped.Foreign {
		stopped.Message = "the prompt cannot " + stopped.need
	}
	return ended, err
}

// isPanicking reports whether the run time is ending the program for a panic.
func (t *thread) isPanicking() bool {
	return slices.ContainsFunc(t.frames, func(fr frame) bool {
		return fr.fn.Library && strings.HasPrefix(fr.fn.Name, "_platform.die")
	})
}

// stopFor stops the run if its host has given an error.
func stopFor(err error) {
	if err != nil {
		panic(stop{err: &Error{Message: err.Error(), cause: err}})
	}
}

// The regions of a session. Locals and constants, whose number depends on later entries, are in region 0.
const (
	heapRegion   = 1
	globalRegion = 2
)

func (m *Machine) separateRegions() {
	m.firstHeapRegion = heapRegion
	m.regions[heapRegion].shift = m.regions[0].shift
	m.regions[globalRegion].shift = m.regions[0].shift
}

// reserveGlobal finds an address for a global: in a session, the one that it had in the earlier runs.
func (m *Machine) reserveGlobal(g *ir.Global) *object {
	if m.session == nil || g.Constant || g.Size > sessionMemory {
		return m.reserve(unloaded, uint64(g.Size), uint64(g.Align))
	}
	addresses, r := m.session.addresses, &m.regions[globalRegion]
	for name := m.identify(g); ; name += "'" { // the instances of a generic class share their places
		index, isKnown := addresses[name]
		if !isKnown {
			index = len(addresses)
			addresses[name] = index
		}
		for len(r.cells) <= index {
			r.cells = append(r.cells, nil)
		}
		if r.cells[index] == nil {
			cell := uint64(1) << r.shift
			base := globalRegion<<m.regionShift + uint64(index)*cell + cell/4
			r.cells[index] = &object{base: base, kind: unloaded, size: uint64(g.Size)}
			return r.cells[index]
		}
	}
}

// identify returns what a global is known by in every run of a session.
func (m *Machine) identify(g *ir.Global) string {
	if g.Variable == "" {
		return g.Name
	}
	return m.positionText(g.Pos)
}

// Variables returns the globals that the user's files name, of those that a session has met so far. The keys are
// the same in each of its runs.
func (m *Machine) Variables() map[string]*ir.Global {
	cells := m.regions[globalRegion].cells
	variables := map[string]*ir.Global{}
	for name, index := range m.session.addresses {
		if index >= len(cells) || cells[index] == nil {
			continue
		}
		g := cells[index].symbol.(*ir.Global)
		if g.Variable != "" && g.Type != nil && g.Linkage != ir.Extern && !m.isInLibrary(g.Pos) {
			variables[name] = g
		}
	}
	return variables
}

// Target returns the machine whose sizes and arithmetic the interpreter has.
func (m *Machine) Target() *target.Target { return m.target }
