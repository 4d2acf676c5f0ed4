// Package own decides how long objects last, and keeps references to them valid.
//
// Lowering marks where objects are made, moved, copied and ended, and leaves every decision to this package,
// which analyses the open IR of the whole program and then replaces the marks with ordinary instructions.
//
// # Places
//
// Memory is named by places (place.go): a root, such as a parameter, a global or an object of the frame, and a
// path through fields, a container's elements and pointers. Paths are bounded: one that repeats itself ends in
// "somewhere within" or "somewhere beyond". The wild root stands for any object at all.
//
// # One function
//
// A pass over the function (flow.go) finds the places that each pointer may refer to. Variables are followed from
// store to load. Pointers in memory are links from a cell to a place (memory.go), which only accumulate, so a
// loop is repeated until nothing is added. The pass also notes each instruction's events (event.go): what it
// overwrites, moves, ends or writes in place.
//
// A reference is a loan on a place, and it conflicts with an event on that place if it is still needed afterwards.
// What happens then depends on what holds it:
//
//   - A name, a parameter, an operand or a cursor is tracked (holder.go). It is put on a list at run time, and the
//     code that moves or ends objects of its type adjusts it, or saves its object on the heap (tracking.go). From
//     then on it may refer anywhere, so it gains the wild place and the function is analysed again. To track
//     a holder needlessly costs time, and changes no result.
//   - A field, an element or a global cannot be tracked (kept.go). If some path stores the reference, ends its
//     object and then reads it, that is an error, or a warning where the analysis is not sure. A finding in
//     the library's code is a warning at the user's call.
//
// The same facts say which temporaries must outlast their statements (lifetime.go), and which copies can be
// moves or deserve a warning (copy.go). Each of these steps has a budget (budget.go), which keeps it linear.
//
// Shared objects (shared.go), generators (generator.go) and coroutines (task.go) add places and events, and no other
// analysis. The same events say which handles need not count (cover.go), and the same places where threads race (race.go).
//
// # The program
//
// What a function does to its parameters and to globals is its summary (summary.go), which a call translates
// into the caller's places (call.go). A dynamic call uses the union of its targets' summaries. Summaries only
// grow, and a function is analysed again when one that it uses has grown, so recursion reaches a fixed point.
// A summary that gets too long loses precision, but never a fact.
//
// A function cannot tell whether two parameters overlap. It records a hazard instead, which its callers either
// rule out, pass on, or confirm. Only a confirmed hazard costs anything at run time.
//
// Functions that do not call each other are analysed at the same time (schedule.go).
package own

import (
	"slices"
	"sync"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Config is what the analysis needs of the other stages.
type Config struct {
	Target    *target.Target
	Files     *source.Set
	Place     func(types.Type) // lays a type out
	Lifecycle func(types.Type) typed.Lifecycle

	// Targets returns the functions that a dispatch may call. If it is nil the program is not whole yet, and
	// the analysis assumes the worst of every caller and of every dynamic call.
	Targets func(*ir.Query) []*ir.Func
	// Runtime returns a function of the library's _tracking.
	Runtime func(name string) *ir.Func
	// Storage makes room that lasts as long as the program.
	Storage func(types.Type) *ir.Global

	// Contents returns the types that a value of one may hold or lead to. Live are those that interface values have.
	Contents func(t types.Type, live map[types.Type]bool) []types.Type

	Mender Mender

	Start, Finish *ir.Func // the first and the last code to run; either may be nil
	NoHeap        bool     // an object cannot be saved, so ending one that is in use is a panic

	// IsStrict reports whether what would be a warning about a kept reference is an error at a position.
	IsStrict func(source.Pos) bool
}

// Analysis is what is known of one program.
type Analysis struct {
	Config
	shapes

	functions map[*ir.Func]*function
	order     []*function    // callees first
	rewritten int            // how many of those have been
	dynamic   map[any]*group // by query or signature

	lifecycles memo[types.Type, typed.Lifecycle]
	asking     sync.Mutex // the checker

	common        sharedRoots
	objects       memo[*ir.Object, *object]
	statics       []*object    // those that last until the program ends
	globalObjects []*ir.Object // that global variables own
	allocated     []types.Type // what new and raise make
	globals       globalUses

	trackedTypes    []types.Type // what tracked holders refer to; nil among them stands for any record
	globalHolders   map[*place]*holder
	trackedGlobals  []*holder
	trackedCaptures map[*ir.Captured]bool
	hooked          map[types.Type]bool
	hooks           hookFuncs

	launches     []*ir.Instr
	live         map[types.Type]bool
	crossing     crossing
	interference summary // what may happen while a coroutine is paused

	hasWaitingHolders bool // some generator tracks its holders while it waits
	hasBrokenCode     bool // the worst is assumed of it, so a doubt is not worth a warning
}

// New returns an analysis of no functions.
func New(config Config) *Analysis {
	return &Analysis{
		Config:        config,
		shapes:        shapes{machine: config.Target, ranks: map[*types.Record]int64{}},
		functions:     map[*ir.Func]*function{},
		dynamic:       map[any]*group{},
		common:        newSharedRoots(),
		globals:       globalUses{user: map[*ir.Global]*ir.Func{}, shared: map[*ir.Global]bool{}, published: map[*ir.Global]bool{}},
		globalHolders: map[*place]*holder{},
		hooks:         hookFuncs{enders: map[*ir.Func]*ir.Func{}},
		hooked:        map[types.Type]bool{},
	}
}

// Analyse adds some functions, and all that they call, and reports whether any was new.
func (a *Analysis) Analyse(funcs []*ir.Func) bool {
	known := len(a.order)
	for _, f := range funcs {
		a.discover(f)
	}
	added := a.order[known:]
	a.linkIndirectCalls(added)
	findRaising(added)
	a.settle(inWaves(added))
	return len(added) > 0
}

// Rewrite replaces the ownership instructions of the functions analysed so far. They may then call functions
// that are new to the program.
func (a *Analysis) Rewrite() {
	pending := a.order[a.rewritten:]
	a.rewritten = len(a.order)
	if a.Finish != nil && a.Finish.Objects != nil {
		a.globalObjects = a.Finish.Objects
	}
	for _, f := range pending {
		f.findReadParams()
	}
	for _, f := range pending {
		if f.graph != nil { // among these are the top levels, whose objects others may end
			f.step(f.uncountCovered)
			f.planObjects()
		}
	}
	for batch := range slices.Chunk(pending, maxCompany) {
		forgetful := slices.DeleteFunc(slices.Clone(batch), func(f *function) bool { return f.graph != nil })
		a.each(forgetful, (*function).recall)
		for _, f := range forgetful {
			f.planObjects()
		}
		for _, f := range batch {
			f.rewrite()
		}
	}
}

// Prepare readies one function, and all that it calls, to be run before the program is whole.
func (a *Analysis) Prepare(f *ir.Func) {
	a.define(f, map[*ir.Func]bool{})
	if a.Analyse([]*ir.Func{f}) {
		a.Rewrite()
	}
}

// Report adds the errors and the warnings. A line gets one of each kind, however many instances its function has.
func (a *Analysis) Report(list *diag.List) {
	type kindOfLine struct {
		file *source.File
		line int
		code string
	}
	reported := map[kindOfLine]bool{}
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		for _, f := range a.order {
			for _, d := range f.findings.Items {
				at := a.Files.Position(d.Span.Start)
				key := kindOfLine{at.File, at.Line, d.Code}
				isNoise := a.hasBrokenCode && d.Severity == diag.Warning
				if d.Severity == severity && !reported[key] && !isNoise {
					reported[key] = true
					list.Items = append(list.Items, d)
				}
			}
		}
	}
}

func (a *Analysis) isWhole() bool { return a.Targets != nil }

// define lowers all that a function calls. That may run compile-time code, which must not find an analysis half done.
func (a *Analysis) define(f *ir.Func, seen map[*ir.Func]bool) {
	if seen[f] || a.functions[f] != nil {
		return
	}
	seen[f] = true
	f.Define()
	if f.Broken || len(f.Blocks) == 0 {
		return
	}
	for _, b := range f.Reachable() {
		for _, in := range b.Instrs {
			for _, arg := range in.Args {
				if callee, isFunc := arg.(*ir.Func); isFunc {
					a.define(callee, seen)
				}
			}
		}
	}
}
