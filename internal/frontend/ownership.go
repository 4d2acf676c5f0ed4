package frontend

import (
	"slices"
	"sync"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/lower"
	"github.com/viper/viper/internal/own"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/split"
	"github.com/viper/viper/internal/typed"
)

// ownConfig connects the ownership analysis to one lowerer's functions.
func (c *compilation) ownConfig(l *lower.Lowerer) own.Config {
	return own.Config{
		Target: c.Target, Files: c.Files, Place: c.checker.Place, Lifecycle: c.checker.Lifecycle, Storage: l.Storage, Mender: c.checker, Contents: c.checker.Contents,
		IsStrict: func(pos source.Pos) bool { return c.Safe && !c.safety.Allows(pos) },
		Runtime:  func(name string) *ir.Func { return l.Func(c.checker.LibraryFunc("_tracking", name)) },
	}
}

// analyse runs the ownership analysis over all that a program reaches, and reports what it finds.
func (c *compilation) analyse(world *link.World, start, finish *ir.Func) *own.Analysis {
	raising := sync.OnceValue(world.Raising) // few programs ask
	c.checker.ReportRaisingStarts(func(f *typed.Func) bool { return raising()(c.lowerer.Func(f)) })
	config := c.ownConfig(c.lowerer)
	config.Start, config.Finish, config.Targets = start, finish, world.Targets
	config.NoHeap = c.Freestanding && !slices.ContainsFunc(world.Funcs, func(f *ir.Func) bool { return f.Role == ir.RoleMemory })
	analysis := own.New(config)
	if c.isPastLimit() {
		return analysis // refuse quickly: the program may be huge, and is not whole
	}
	analysis.Analyse(world.Funcs)
	if !c.Diagnostics.HasErrors() {
		analysis.FindRaces()
	}
	analysis.Report(c.Diagnostics)
	if c.Safe {
		c.safety.Report(c.Diagnostics)
	}
	if c.ExplainCopies {
		analysis.Explain(c.Diagnostics)
	}
	return analysis
}

func (c *compilation) isPastLimit() bool {
	return slices.ContainsFunc(c.Diagnostics.Items, func(d *diag.Diagnostic) bool { return d.Code == "limit" && d.Severity == diag.Error })
}

// applyOwnership rewrites a program as the analysis has decided, splits its generators and coroutines, and returns what
// it then reaches.
func (c *compilation) applyOwnership(p *ir.Program, analysis *own.Analysis, checked *link.World) *link.World {
	var runtime split.Runtime
	var extra []*ir.Func
	hasCoroutines := slices.ContainsFunc(checked.Funcs, func(f *ir.Func) bool { return f.Async })
	if hasCoroutines {
		library := func(module, name string) *ir.Func { return c.lowerer.Func(c.checker.LibraryFunc(module, name)) }
		runtime = split.Runtime{Acquire: library("_shared", "acquire_frame"), Discard: library("_shared", "discard_frame"), Stuck: library("_coroutine", "fail_stuck")}
		extra = []*ir.Func{runtime.Acquire, runtime.Discard, runtime.Stuck}
	}
	var world *link.World
	for isNew := true; isNew; isNew = analysis.Analyse(world.Funcs) {
		analysis.Rewrite()
		world = link.Reach(p, extra)
		analysis.Targets = world.Targets
	}
	c.rememberLengths(world)
	splitter := split.New(p.Target, c.Release)
	for _, f := range world.Funcs {
		splitter.Run(f)
	}
	if !hasCoroutines {
		return world
	}
	splitter.Coroutines(world, runtime)
	return link.Reach(p, nil)
}
