package repl

import (
	"context"
	"errors"
	"slices"

	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// run shows a trial's diagnostics and interprets it. If that succeeds and has lasting effects, it becomes the script.
func (s *session) run(ctx context.Context, t *trial) error {
	s.report(t.Files, t.Diagnostics)
	if !t.isSound() {
		return errFailed
	}
	r := s.newReplay(ctx)
	err := s.interpret(r, t)
	s.system.settle(err == nil)
	if err != nil {
		return err
	}
	last := t.last()
	last.modules = t.script.prompt.Modules
	entered, _ := s.scope.resolve(last.statement)
	if r.hasChanged || last.modules != nil || declaresSomething(entered) {
		t.noteKeeper(entered)
		s.record = r.record
		s.freeze(t.Result)
		s.adopt(t.scope)
	}
	return nil
}

// freeze keeps the text of the user's modules, so that an edit of one cannot change what earlier statements did.
func (s *session) freeze(result *frontend.Result) {
	for _, file := range result.Files.Files {
		if path := ospath.Abs(file.Name); !file.Library && slices.Contains(result.Inputs, path) {
			s.options.Overlay[path] = file.Text
		}
	}
}

// finish runs the script to its end, where its objects are destroyed as a program's are.
func (s *session) finish(ctx context.Context) error {
	if len(s.scope.steps) == 0 {
		return nil
	}
	t, err := s.compile(ctx, s.scope, frontend.Executable, false)
	if err != nil {
		return err
	}
	if !t.isSound() {
		s.report(t.Files, t.Diagnostics)
		return errFailed
	}
	r := s.newReplay(ctx)
	r.isLast = true
	return s.interpret(r, t)
}

func (s *session) newReplay(ctx context.Context) *replay {
	earlier := 0
	for _, st := range s.scope.steps {
		if st.runs {
			earlier++
		}
	}
	return newReplay(ctx, s.system, s.record, earlier)
}

// interpret runs a sound script, and explains why if it does not reach its last checkpoint.
func (s *session) interpret(r *replay, t *trial) error {
	if err := s.system.begin(); err != nil {
		return err
	}
	exit, err := driver.Guard(context.Background(), func() (comptime.Exit, error) { return comptime.RunSession(t.Program, r, s.addresses) })
	if ended := s.system.end(); ended != nil {
		return ended
	}
	stopped, isStopped := errors.AsType[*comptime.Error](err)
	switch {
	case errors.Is(err, errDone):
		return nil
	case errors.Is(err, context.Canceled), err != nil && !isStopped:
		return err
	case !r.isLive:
		s.reportDivergence(t, r.changed, err)
	case isStopped:
		s.reportStop(t.Files, stopped)
	case exit.Panicked:
		s.reportCallers(t.Files, exit.Stack)
	default:
		return &exitError{exit.Status}
	}
	return errFailed
}

// declaresSomething reports whether later statements may depend on a statement that leaves memory as it was.
func declaresSomething(r *resolved) bool {
	for inner := range resolve.Statements([]syntax.Stmt{r.node}) {
		switch inner.(type) {
		case *syntax.Del, *syntax.CImport, *syntax.FromImport:
			return true
		}
	}
	return len(r.sites) > 0
}
