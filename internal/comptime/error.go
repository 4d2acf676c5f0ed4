package comptime

import (
	"fmt"

	"github.com/viper/viper/internal/source"
)

// Error is why interpreted code stopped.
type Error struct {
	Message string
	Stack   []Frame // innermost first; the middle of a very deep one is left out
	// Broken says that a function whose source has errors was called. Those have been reported.
	Broken bool
	// Foreign says that the code is not at fault: it needs C or assembly that the interpreter lacks.
	Foreign bool

	cause error
	need  string // what Foreign code wanted to do
}

// Frame is one call on the way to an Error.
type Frame struct {
	Name    string
	Pos     source.Pos // where the function had got to
	Library bool
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the error of the ir.Host or the Host that failed, or nil.
func (e *Error) Unwrap() error { return e.cause }

// stop is what the interpreter panics with, so that its hot paths need not pass errors along.
// It never leaves the package.
type stop struct {
	err *Error // nil when a whole program exits
	Exit
}

func fail(format string, args ...any) {
	panic(stop{err: &Error{Message: fmt.Sprintf(format, args...)}})
}

// failForeign stops code that needs what the interpreter lacks. The format says what it cannot do.
func failForeign(format string, args ...any) {
	need := fmt.Sprintf(format, args...)
	panic(stop{err: &Error{Message: "compile-time code cannot " + need, Foreign: true, need: need}})
}

// catch runs action, and returns what stopped it, or nil.
func catch(action func()) (stopped *stop) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case stop:
			stopped = &r
		default:
			panic(r)
		}
	}()
	action()
	return nil
}

// attempt is catch for an action that runs no interpreted code, and so cannot exit.
func attempt(action func()) error {
	if stopped := catch(action); stopped != nil {
		return stopped.err
	}
	return nil
}

// keptFrames is how many frames an Error keeps at each end of its stack.
const keptFrames = 32

func shorten(stack []Frame) []Frame {
	if len(stack) <= 2*keptFrames {
		return stack
	}
	return append(stack[:keptFrames:keptFrames], stack[len(stack)-keptFrames:]...)
}
