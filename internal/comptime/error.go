package comptime

import "github.com/viper/viper/internal/source"

// Error is why interpreted code stopped.
type Error struct {
	Message string
	Stack   []Frame // innermost first
	// Broken says that a function whose source has errors was called. Those have been reported.
	Broken bool
	// Foreign says that the code is not at fault: it needs C or assembly that the interpreter lacks.
	Foreign bool
}

// Frame is one call on the way to an Error.
type Frame struct {
	Name    string
	Pos     source.Pos // where the function had got to
	Library bool
}

func (e *Error) Error() string { return e.Message }
