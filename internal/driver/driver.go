// Package driver runs the stages in order, from a request to a file, and remembers what it has built.
package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/toolchain"
)

// ErrReported is a failure whose reasons have been printed.
var ErrReported = errors.New("errors were reported")

// Driver builds programs. Several goroutines may use one if Stderr allows it.
type Driver struct {
	Cache  *cache.Cache
	Stderr io.Writer // for diagnostics
	Colour bool
	Verify bool // check the IR of every program
	// UnitSize, if not 0, has even a small program cut into units of so many instructions. It is for tests.
	UnitSize int
	Watcher  Watcher // may be nil
}

// Watcher follows a build, from any goroutine.
type Watcher interface {
	Stage(name string)     // starts, and ends the one before
	Units(toolchain.Tally) // another has been compiled
}

func (d *Driver) enter(stage string) {
	if d.Watcher != nil {
		d.Watcher.Stage(stage)
	}
}

// Fault is a mistake in the compiler, not in its input.
type Fault struct {
	Message  string
	Position string // what was being compiled, if that is known
	Stack    string
}

func (f *Fault) Error() string {
	if f.Position == "" {
		return "internal error: " + f.Message
	}
	return fmt.Sprintf("internal error at %s: %s", f.Position, f.Message)
}

// Recovered turns the value of a panic into a Fault. Call it from the deferred function, where the stack still is.
func Recovered(value any) *Fault {
	fault := &Fault{Message: fmt.Sprint(value), Stack: string(debug.Stack())}
	if positioned, ok := value.(interface{ Position() string }); ok {
		fault.Position = positioned.Position()
	}
	return fault
}

// Guard runs a stage, and turns its panic into a Fault. Stages cannot be stopped, so when ctx ends Guard returns and
// leaves the stage running: it must not write files that need cleaning up.
func Guard[T any](ctx context.Context, stage func() (T, error)) (T, error) {
	var (
		value, none T
		done        = make(chan error, 1)
	)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil {
				err = Recovered(p)
			}
			done <- err
		}()
		value, err = stage()
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Compile runs the front end. Mistakes in the program are in the result, and have not been printed.
func (d *Driver) Compile(ctx context.Context, o frontend.Options) (*frontend.Result, error) {
	o.CacheDir, o.Stage = d.Cache.Headers(), d.enter
	return Guard(ctx, func() (*frontend.Result, error) {
		result := frontend.Compile(o)
		switch {
		case result.Diagnostics.HasErrors() || o.Goal == frontend.Check:
		case result.Program == nil:
			return nil, &Fault{Message: "the front end gave neither a program nor an error"}
		case d.Verify && !o.KeepOpen:
			if err := ir.Verify(result.Program); err != nil {
				return nil, &Fault{Message: "invalid IR: " + err.Error()}
			}
		}
		return result, nil
	})
}

// Report prints diagnostics, and returns ErrReported if any is an error.
func (d *Driver) Report(files *source.Set, list *diag.List) error {
	_ = diag.Render(d.Stderr, files, list, d.Colour) // there is nowhere else to complain
	if list.HasErrors() {
		return ErrReported
	}
	return nil
}
