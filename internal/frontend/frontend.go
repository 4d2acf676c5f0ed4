package frontend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/viper/viper/internal/backtrace"
	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/cover"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/lower"
	"github.com/viper/viper/internal/own"
	"github.com/viper/viper/internal/source"
)

// compilation is the state that the stages share.
type compilation struct {
	Options
	*Result
	loader  *load.Loader
	checker *check.Checker
	lowerer *lower.Lowerer
	safety  *lint.Safety  // nil unless only safe code is allowed
	survey  *cover.Survey // nil unless coverage is asked for
	start   *ir.Func      // the first code that the program runs, if any
	at      source.Pos    // the function being worked on
}

// Compile runs the stages.
func Compile(o Options) *Result { return CompileScript(o, nil) }

// Script writes the statements of a root file, in place of those that were read. It may add files and errors.
type Script func(root *load.Module, files *source.Set, diagnostics *diag.List)

// CompileScript is Compile for a root file that script writes, if that is not nil.
func CompileScript(o Options, script Script) *Result {
	c := &compilation{Options: o, Result: &Result{Files: &source.Set{}, Diagnostics: &diag.List{}}}
	c.loader = load.New(c.Files, c.Diagnostics, o.Includes, o.Overlay)
	c.loader.Fallback, c.loader.Packages = o.Fallback, o.Packages
	if o.Safe {
		c.safety = &lint.Safety{}
	}
	if o.Cover {
		c.survey = cover.NewSurvey(c.Files)
	}
	defer c.explainFault()
	if root, err := c.loader.Root(o.Root); err != nil {
		c.Diagnostics.Errorf("import", source.Span{}, "%v", err)
	} else {
		if script != nil {
			script(root, c.Files, c.Diagnostics)
		}
		c.compile(root)
	}
	c.Inputs, c.Absent = append(c.Inputs, c.loader.Inputs...), append(c.Absent, c.loader.Absent...)
	c.Diagnostics.Sort(c.Files)
	if o.Cover && c.Coverage == nil {
		c.Coverage = c.survey.Map()
	}
	return c.Result
}

func (c *compilation) compile(root *load.Module) {
	c.checker = check.New(check.Config{
		Files: c.Files, Diagnostics: c.Diagnostics, Loader: c.loader, Target: c.Target, Includes: c.Includes, Defines: c.Defines,
		CacheDir: c.CacheDir, Release: c.Release, Unchecked: c.Unchecked, Leaks: c.Leaks, Freestanding: c.Freestanding,
		Safety: c.safety, Observer: c.Observer, RootOnly: c.RootOnly, Compiler: c.Compiler, TrapOverflow: c.TrapOverflow,
		Benchmarks: c.Benchmarks, Lines: c.lineObserver(),
	})
	c.lowerer = lower.New(c.checker, c.Target, c.Unchecked)
	c.lowerer.Guard, c.lowerer.Forgets, c.lowerer.Marks = c.guard, true, c.Cover
	c.checker.Interpreter = c.newInterpreter()

	c.enter("check")
	checked := c.checker.Check(root)
	if c.RootOnly {
		c.checker.PlaceAll()
		c.describe(checked)
		return
	}
	mayHaveBindings := c.Goal == Library || c.Goal == Check
	if mayHaveBindings && !c.Diagnostics.HasErrors() {
		c.checker.AddBridges(checked)
	}
	program := c.roots(checked, root)
	world := c.reach(program, checked)
	c.explainBroken(world)
	c.enter("ownership")
	c.checker.PlaceAll()
	analysis := c.analyse(world, c.start, c.lowerer.Func(checked.Fini))
	c.describe(checked)
	if c.Cover && !c.Diagnostics.HasErrors() {
		c.survey.Reach(program, c.usersFuncs(checked), world)
	}
	if c.Diagnostics.HasErrors() || c.Goal == Check {
		return
	}
	c.enter("link")
	c.link(program, analysis, world)
	c.Program = program
}

// link carries out what the ownership analysis has decided, and closes the program.
func (c *compilation) link(program *ir.Program, analysis *own.Analysis, world *link.World) {
	var runtime backtrace.Runtime
	if c.hasBacktraces() {
		runtime = c.backtraceRuntime(world)
		program.Roots = append(program.Roots, runtime.Roots()...)
	}
	var share *ir.Func
	if c.Cover {
		share = c.libraryFunc("_cover", "share")
		program.Roots = append(program.Roots, share)
	}
	world = c.applyOwnership(program, analysis, world)
	if c.Cover {
		c.Coverage = c.survey.Instrument(program, world.Funcs, c.start, share)
	}
	if c.KeepOpen {
		return
	}
	linker := link.New(program, world)
	if c.Release {
		c.optimize(linker)
	}
	if c.hasBacktraces() {
		backtrace.Close(program, linker, c.start, runtime)
	} else {
		linker.Close()
	}
}

func (c *compilation) enter(stage string) {
	if c.Stage != nil {
		c.Stage(stage)
	}
}

func (c *compilation) lineObserver() check.LineObserver {
	if !c.Cover {
		return nil
	}
	return c.survey
}

// newLowerer returns one for compile-time code.
func (c *compilation) newLowerer() *lower.Lowerer {
	l := lower.New(c.checker, c.Target, c.Unchecked)
	l.Guard = func(at source.Pos, f *ir.Func, lower func()) {
		if c.Cover {
			c.survey.RunsAtCompileTime(f)
		}
		c.guard(at, f, lower)
	}
	return l
}

// roots returns a program that has only what the outside can reach.
func (c *compilation) roots(checked *check.Program, root *load.Module) *ir.Program {
	p := &ir.Program{Target: c.Target, Files: c.Files, Freestanding: c.Freestanding, Assembly: checked.Assembly}
	for _, f := range checked.Roots {
		p.Roots = append(p.Roots, c.lowerer.Func(f))
	}
	for _, g := range checked.Globals {
		p.Roots = append(p.Roots, c.lowerer.Global(g))
	}
	isSound := !c.Diagnostics.HasErrors()
	switch {
	case isSound && (c.Goal == Tests || checked.Runs && c.Goal != Library):
		c.start = c.lowerer.Func(c.checker.Entry(c.Goal == Tests))
		p.Roots = append(p.Roots, c.start)
	case isSound && c.Goal == Executable:
		start := root.File.Source.Base
		c.Diagnostics.Errorf("main", source.Span{Start: start, End: start}, "there is nothing to run: this file has no 'def main()' and no statements").
			Hint("to build a library, use --emit lib, shared or obj; to run tests, viper test or viper debug -k NAME")
	case checked.Init != nil:
		p.Init, p.Fini = c.lowerer.Func(checked.Init), c.lowerer.Func(checked.Fini)
		c.start = p.Init
	}
	return p
}

// usersFuncs lowers the user's functions that are not generic, called or not.
func (c *compilation) usersFuncs(checked *check.Program) []*ir.Func {
	funcs := make([]*ir.Func, len(checked.Checked))
	for i, f := range checked.Checked {
		funcs[i] = c.lowerer.Func(f)
		funcs[i].Define()
	}
	return funcs
}

// reach lowers all that the program and the user's other functions can reach.
func (c *compilation) reach(p *ir.Program, checked *check.Program) *link.World {
	extra := c.usersFuncs(checked)
	fini := c.lowerer.Func(checked.Fini)
	for c.lowerer.Finish(fini, c.checker.Rank); ; {
		if world := link.Reach(p, extra); !c.lowerer.Finish(fini, c.checker.Rank) {
			return world
		}
	}
}

// explainBroken refuses a function whose every error was taken for the echo of another.
func (c *compilation) explainBroken(world *link.World) {
	if i := slices.IndexFunc(world.Funcs, func(f *ir.Func) bool { return f.Broken }); i >= 0 && !c.Diagnostics.HasErrors() {
		f := world.Funcs[i]
		c.Diagnostics.Errorf("cycle", source.Span{Start: f.Pos, End: f.Pos}, "the types in %s cannot be worked out", f.Display).
			Hint("annotate the variables and fields that it uses")
	}
}

func (c *compilation) describe(checked *check.Program) {
	c.Types, c.Tests, c.Exports, c.Classes = checked.Types, checked.Tests, checked.Exports, checked.Classes
	if c.Goal != Executable { // they keep the checker in memory
		c.Methods, c.Exceptions = c.checker.DispatchedMethods, c.checker.ExceptionClasses
	}
	c.Inputs, c.Absent = c.checker.Headers, c.checker.Absent
	c.Libraries, c.Shims = c.checker.Libraries, cimport.JoinShims(c.checker.Shims)
}

// guard lowers one function. What a declaration with errors makes of it does not matter, even a fault.
func (c *compilation) guard(at source.Pos, f *ir.Func, lower func()) {
	outer := c.at
	c.at = at
	defer func() {
		if c.Diagnostics.HasErrors() && recover() != nil {
			f.Blocks, f.Broken = nil, true
		}
	}()
	lower()
	c.at = outer
}

// fault is a panic of the compiler's own, with the place that it was working on.
type fault struct {
	cause    any
	position string
}

func (f fault) Error() string { return fmt.Sprint(f.cause) }

// Position returns the place as file:line:col.
func (f fault) Position() string { return f.position }

func (c *compilation) explainFault() {
	if cause := recover(); cause != nil {
		if c.checker != nil {
			c.at = cmp.Or(c.checker.Working, c.at)
		}
		if c.at == 0 {
			panic(cause)
		}
		panic(fault{cause, c.Files.Position(c.at).String()})
	}
}
