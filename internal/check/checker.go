// Package check resolves names and types, and builds the typed tree.
//
// Everything is checked on demand and remembered: a declaration when its name is first used, a record's
// fields when one is read, a body when its function is lowered. A generic is checked again for each
// instance, in a scope that binds its parameters. Types are constants of type Meta, so one path serves
// annotations, expressions and compile-time code.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Config is what a compilation tells the checker.
type Config struct {
	Files       *source.Set
	Diagnostics *diag.List
	Loader      *load.Loader
	Target      *target.Target
	Includes    []string
	Defines     map[string]string
	CacheDir    string

	Release, Unchecked, Leaks, Freestanding bool

	// Safety, if not nil, is told of the unsafe operations in the user's files.
	Safety *lint.Safety
	// Observer, if not nil, is told what each name in the user's files means.
	Observer Observer
	// RootOnly checks of the other modules, as of the library, only what the root needs.
	RootOnly bool
}

// Interpreter runs code at compile time.
type Interpreter interface {
	ir.Memory
	// Run calls a function that takes the address of storage for a value of type t.
	Run(f *typed.Func, t types.Type) error
	// Locate returns the address of a constant.
	Locate(constant *typed.Static) (uint64, error)
	// Func returns the function at an address, or nil.
	Func(address uint64) *typed.Func
}

// Checker checks one program.
type Checker struct {
	Config
	keyTable
	Interpreter Interpreter

	// What the program's C headers need of the build.
	Headers, Absent, Libraries, Shims []string
	// Working is the function that is being checked, for the report of a fault.
	Working source.Pos

	root     *module
	outside  *function // stands for no function
	modules  map[*load.Module]*module
	user     []*module // in the order of their initialisation
	universe *scope
	macros   map[string]string
	session  *cimport.Session

	named      map[types.Type]*named
	records    []*types.Record // every one that has been made
	structural map[key]*named
	members    map[*types.Record]map[string][]*types.Field
	placing    map[*types.Record]bool
	lifecycles map[*types.Record]typed.Lifecycle
	surveying  map[*types.Record]int // those whose lifecycles are being worked out, counted from 1
	assumed    int                   // the first of those that the answer in hand rests on
	metas      []types.Type          // by handle
	handles    map[key]int
	any        *types.Interface

	queries    map[key]*typed.Query
	helpers    map[key]*typed.Func // written by the checker
	constants  map[key]typed.Expr  // the results of compile-time calls, and descriptions of types
	inferred   map[any]*variable   // by their *typed.Local, *typed.Global or *types.Field
	exported   map[string]source.Span
	providing  map[key]bool // whether a type provides an interface
	defaulting map[any]bool // the defaults that are being checked
	resolved   map[*syntax.FuncDecl]*resolve.Scope
	origins    lint.Origins
	program    *Program

	eager              []*typed.Func
	checked, validated int // how many of eager and of records have been

	nesting, deepInstances, expansions, suggestions int
}

// New returns a checker.
func New(config Config) *Checker {
	k := &Checker{
		Config: config, surveying: map[*types.Record]int{}, outside: &function{Func: &typed.Func{}}, modules: map[*load.Module]*module{}, session: cimport.NewSession(),
		named: map[types.Type]*named{}, structural: map[key]*named{},
		members: map[*types.Record]map[string][]*types.Field{}, placing: map[*types.Record]bool{},
		lifecycles: map[*types.Record]typed.Lifecycle{}, metas: []types.Type{types.Void}, handles: map[key]int{},
		any:     &types.Interface{Named: types.Named{Name: "any"}},
		queries: map[key]*typed.Query{}, helpers: map[key]*typed.Func{}, constants: map[key]typed.Expr{},
		providing: map[key]bool{}, defaulting: map[any]bool{}, inferred: map[any]*variable{}, exported: map[string]source.Span{},
		resolved: map[*syntax.FuncDecl]*resolve.Scope{},
	}
	k.longer = map[keyStep]key{}
	k.handles[k.keyOf(types.Void)] = 0
	k.named[k.any] = &named{typ: k.any, stage: linked}
	k.universe = k.newUniverse()
	k.macros = k.newMacros()
	return k
}

// context is where checking is going on: which names are visible, and in which function.
type context struct {
	*Checker
	*body
	scope *scope
}

// origin says what asked for an instance, so that its errors can be shown where the user can act on them.
type origin struct {
	span   source.Span
	what   string // empty if the reader needs no explanation
	parent *origin
	depth  int
}

// declaring returns a context for an expression outside any function.
func (k *Checker) declaring(s *scope, from *origin) *context {
	fn := k.outside
	if from != nil {
		fn = &function{Func: fn.Func, origin: from}
	}
	return &context{k, &body{fn: fn, diagnostics: k.Diagnostics, home: s}, s}
}

func (c *context) in(s *scope) *context { return &context{c.Checker, c.body, s} }

func (c *context) originAt(span source.Span, what string) *origin {
	o := &origin{span: span, what: what, parent: c.fn.origin}
	if o.parent != nil {
		o.depth = o.parent.depth + 1
	}
	return o
}

func (k *Checker) inLibrary(span source.Span) bool {
	f := k.Files.File(span.Start)
	return f == nil || f.Library
}

// errorf reports an error. One in the library is moved to the user's line that led there.
func (c *context) errorf(code string, span source.Span, format string, args ...any) *diag.Diagnostic {
	c.broken, format = true, withArticles(format, args)
	span = cmp.Or(span, source.Span{Start: c.fn.Span.Start, End: c.fn.Span.Start})
	from := c.fn.origin
	if c.inLibrary(span) {
		for from != nil && c.inLibrary(from.span) {
			from = from.parent
		}
		if from != nil {
			d := c.diagnostics.Errorf(code, from.span, format, args...)
			if code != "assert" && span.Start != 0 {
				d.Note(span, "in the library, here")
			}
			return d
		}
	}
	d := c.diagnostics.Errorf(code, span, format, args...)
	if mixin := c.fn.mixedInto(); mixin != nil {
		d.Message += fmt.Sprintf(" (in %s, compiled for %s)", c.fn.decl.name(), mixin)
	} else if from != nil && from.what != "" && !c.inLibrary(from.span) {
		d.Note(from.span, "in %s, which is needed here", from.what)
	}
	return d
}

// withArticles changes "a %s" to "an %s" where the argument starts with a vowel.
func withArticles(format string, args []any) string {
	parts := strings.Split(strings.ReplaceAll(format, "%%", "\x00"), "%")
	for i, part := range parts[:min(len(parts)-1, len(args))] {
		if text := fmt.Sprint(args[i]); (part == "a " || strings.HasSuffix(part, " a ")) && strings.IndexAny(text, "aeioAEIO") == 0 {
			parts[i] = part[:len(part)-1] + "n "
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "%"), "\x00", "%%")
}

func (c *context) warnf(code string, span source.Span, format string, args ...any) *diag.Diagnostic {
	if c.scope.module.Library {
		return &diag.Diagnostic{}
	}
	return c.diagnostics.Warnf(code, span, format, args...)
}

// fail reports an error and returns an expression that causes no more.
func (c *context) fail(code string, span source.Span, format string, args ...any) typed.Expr {
	c.errorf(code, span, format, args...)
	return c.bad(span)
}

func (c *context) bad(span source.Span) typed.Expr {
	c.broken = true
	return &typed.Const{Node: at(types.Invalid, span), Int: zero}
}

func isBad(list ...typed.Expr) bool {
	return slices.ContainsFunc(list, func(e typed.Expr) bool { return e.Type() == types.Invalid })
}

// suggest offers the candidate that a name most likely misspells.
func suggest(d *diag.Diagnostic, name *syntax.Name, candidates []string) {
	if best := diag.Suggest(name.ID, candidates); best != "" {
		d.Replace(name.Span, best, fmt.Sprintf("did you mean '%s'?", best))
	}
}

// quietly runs a check whose errors are of no interest, and reports whether there were none.
func (c *context) quietly(try func()) bool {
	diagnostics, broken := c.diagnostics, c.broken
	c.diagnostics, c.broken = &diag.List{}, false
	try()
	ok := !c.broken
	c.diagnostics, c.broken = diagnostics, broken
	return ok
}

// The limits on instances and on declarations that need one another.
const (
	maxInstanceDepth = 200
	maxInstanceName  = 4096
	maxDeepInstances = 20_000 // of those deeper than shallowDepth, which bounds a generic that forks as it grows
	shallowDepth     = 12
	maxNesting       = 10_000
)

// admit reports whether an instance of a generic is within the limits.
func (c *context) admit(from *origin, generic, name string) bool {
	if from.depth > shallowDepth {
		c.deepInstances++
	}
	if from.depth <= maxInstanceDepth && len(name) <= maxInstanceName && (from.depth <= shallowDepth || c.deepInstances <= maxDeepInstances) {
		return true
	}
	c.broken = true
	if id := c.keyOf("limit", generic); c.constants[id] == nil {
		c.constants[id] = c.bad(from.span)
		for from.parent != nil && c.inLibrary(from.span) {
			from = from.parent
		}
		c.Diagnostics.Errorf("limit", from.span, "the instances of %s grow without end", generic).
			Hint("the limits are a depth of %d instances and a name of %d bytes", maxInstanceDepth, maxInstanceName)
	}
	return false
}
