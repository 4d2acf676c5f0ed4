package repl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// errFailed is the outcome of a statement whose error has been shown.
var errFailed = errors.New("the entry failed")

// exitError is the outcome of a statement that calls exit.
type exitError struct{ status int }

func (e *exitError) Error() string { return fmt.Sprint("exit status ", e.status) }

// session is all that a prompt remembers.
type session struct {
	options frontend.Options
	system  *system
	reporter

	scope     *scope
	record    record
	addresses comptime.Addresses
	entries   int
}

func newSession(options frontend.Options, system *system, r reporter) *session {
	options.KeepOpen = true
	options.Overlay = map[string]string{ospath.Abs(options.Root): ""}
	// The interpreter checks each use of memory itself. So the library need not list the blocks that are in use, as in a
	// debug build, and must not keep those that are free, which would make every statement seem to change something.
	options.Release = true
	defines := map[string]string{"__SANITIZE_ADDRESS__": "1"}
	maps.Copy(defines, options.Defines)
	options.Defines = defines
	return &session{options: options, system: system, reporter: r, scope: &scope{names: map[string]definition{}}, addresses: comptime.Addresses{}}
}

// enter runs the statements of an entry, up to the first that fails.
func (s *session) enter(ctx context.Context, text string) error {
	e := &entry{name: fmt.Sprintf("<entry %d>", s.entries+1), text: text}
	files, faults := &source.Set{}, &diag.List{}
	tree := syntax.Parse(files.Add(e.name, text), faults)
	if len(tree.Body) > 0 || faults.HasErrors() {
		s.entries++
	}
	for _, node := range tree.Body {
		refuseUnsupported(node, faults)
	}
	s.report(files, faults)
	if faults.HasErrors() {
		return errFailed
	}
	for i, node := range tree.Body {
		if err := s.enterStatement(ctx, statement{entry: e, index: i}, node); err != nil {
			return err
		}
	}
	return nil
}

func refuseUnsupported(node syntax.Stmt, faults *diag.List) {
	switch node := node.(type) {
	case *syntax.Defer:
		faults.Errorf("prompt", node.Span, "the prompt has no block for this defer to wait for").Hint("use it in a function")
	case *syntax.ModuleDecl:
		faults.Errorf("prompt", node.Span, "the prompt cannot be a parameterized module").Hint("put it in a file, and import that")
	case *syntax.FromImport:
		if node.Dots > 0 {
			faults.Errorf("prompt", node.Span, "the prompt is in no package, so an import cannot be relative")
		}
	case *syntax.If:
		if node.Comptime {
			for _, inner := range slices.Concat(resolve.Blocks(node)...) {
				refuseUnsupported(inner, faults)
			}
		}
	}
}

func (s *session) enterStatement(ctx context.Context, st statement, node syntax.Stmt) error {
	if name := declaredName(node); name != "" {
		return s.declare(ctx, st, name)
	}
	if star, ok := node.(*syntax.FromImport); ok && star.Star {
		return s.importAll(ctx, st)
	}
	deleted, isAll := deletedNames(node)
	isNoDeclaration := func(name string) bool {
		return s.scope.names[name].kind == resolve.Variable || s.scope.names[name].kind == resolve.Undefined
	}
	if isAll && !slices.ContainsFunc(deleted, isNoDeclaration) {
		next := s.scope.clone()
		for _, name := range deleted {
			next.forget(name)
		}
		s.adopt(next)
		return nil
	}
	return s.execute(ctx, st)
}

// adopt makes a scope the session's own.
func (s *session) adopt(next *scope) {
	for _, warning := range next.warnings {
		s.say(diag.Warning, warning)
	}
	s.scope = next
}

// trial is a scope whose script has been checked.
type trial struct {
	*scope
	*frontend.Result
	script *script
}

func (t *trial) isSound() bool { return !t.Diagnostics.HasErrors() }

func (s *session) compile(ctx context.Context, next *scope, goal frontend.Goal, hasNew bool) (*trial, error) {
	t := &trial{scope: next, script: newScript(next.steps, hasNew)}
	options := s.options
	options.Goal, options.Overlay = goal, maps.Clone(options.Overlay) // after Ctrl-C, the stages finish on their own
	var err error
	t.Result, err = driver.Guard(ctx, func() (*frontend.Result, error) { return frontend.CompileScript(options, t.script.write), nil })
	return t, err
}

// try checks the script with one more statement that runs.
func (s *session) try(ctx context.Context, st statement, p plan) (*trial, error) {
	next := s.scope.clone()
	next.add(st, p)
	return s.compile(ctx, next, frontend.Executable, true)
}

// declare checks a function or a type, and keeps it for the statements that will need it.
func (s *session) declare(ctx context.Context, st statement, name string) error {
	next := s.scope.clone()
	next.declare(name, st)
	needing := next.clone()
	needing.need(name)
	t, err := s.compile(ctx, needing, frontend.Check, false)
	if err != nil {
		return err
	}
	_, isRedefinition := s.scope.names[name] // then a misspelt name must not cost the definition that works
	if awaited := t.awaitedNames(); awaited != nil && !isRedefinition {
		s.sayAwaited(name, awaited)
	} else {
		s.report(t.Files, t.Diagnostics)
		if !t.isSound() {
			return errFailed
		}
	}
	s.adopt(next)
	return nil
}

// awaitedNames returns the names that are not defined, if those are the only errors.
func (t *trial) awaitedNames() []string {
	var names []string
	for _, d := range t.Diagnostics.Items {
		if d.Severity != diag.Error {
			continue
		}
		name, isUndefined := t.script.undefined[d.Span.Start]
		if !isUndefined || d.Code != "name" {
			return nil
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// importAll declares each name of an "import *" by itself, so that it replaces what the name meant only from now on.
func (s *session) importAll(ctx context.Context, st statement) error {
	next := s.scope.clone()
	next.add(st, plan{})
	next.last().starModule = next.newSymbol("")
	t, err := s.compile(ctx, next, frontend.Executable, true)
	if err != nil {
		return err
	}
	if t.isSound() && t.script.prompt.Public == nil {
		return s.execute(ctx, st)
	}
	for _, name := range t.script.prompt.Public {
		next.declare(name, statement{entry: st.entry, index: st.index, member: name})
	}
	return s.run(ctx, t)
}

// execute runs a statement, by the first plan under which the script is sound.
func (s *session) execute(ctx context.Context, st statement) error {
	r, _ := s.scope.resolve(st)
	plans, err := s.plans(ctx, st, r)
	if err != nil {
		return err
	}
	var first *trial
	for _, p := range plans {
		t, err := s.try(ctx, st, p)
		if err != nil {
			return err
		}
		if t.isSound() {
			return s.run(ctx, t)
		}
		if first == nil {
			first = t
		}
	}
	return s.run(ctx, first)
}
