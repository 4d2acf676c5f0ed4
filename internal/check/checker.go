// Package check finds the type of everything, and builds the typed tree. It leaves the binding of names to
// resolve, most warnings to lint, and how long objects last to own.
//
// Everything is checked on demand and remembered: a declaration when its name is first used, a record's
// fields when one is read, a body when its function is lowered. A generic is checked again for each
// instance, in a scope that binds its parameters. Types are constants of type Meta, so one path serves
// annotations, expressions and compile-time code.
//
// A Checker holds what is known of the program. Most methods belong to a context, which adds the function and
// the scope in hand.
package check

import (
	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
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
	Compiler    toolchain.Choice
	CacheDir    string

	Release, Unchecked, Leaks, Freestanding, TrapOverflow bool

	// Safety, if not nil, is told of the unsafe operations in the user's files.
	Safety *lint.Safety
	// Observer, if not nil, is told what each name in the user's files means.
	Observer Observer
	// Lines, if not nil, asks for a typed.Reached before each of the user's statements, and is told what is compiled.
	Lines LineObserver
	// RootOnly checks of the other modules, as of the library, only what the root needs.
	RootOnly bool
	// Benchmarks has Program.Tests and Entry take the bench_* functions.
	Benchmarks bool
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

	// The modules.
	root     *module
	modules  map[*load.Module]*module
	user     []*module // in the order of their initialisation
	universe *scope
	macros   map[string]string
	session  *cimport.Session
	program  *Program

	// The types.
	named      map[types.Type]*named
	structural map[key]*named
	records    []*types.Record // every one that has been made
	placing    map[*types.Record]bool
	lifecycles lifecycleTable
	metas      metaTable
	any        *types.Interface

	// The functions and variables.
	outside       *function                  // stands for no function
	inferred      map[any]*variable          // by their *typed.Local, *typed.Global or *types.Field
	generators    map[*typed.Func]*generator // by the function that is declared
	tryStarts     []tryStart                 // that are assumed not to raise
	signatures    map[source.Span]*funcDecl  // of the decorated functions, by their variables' names
	optionalNames map[*typed.Local]bool      // the pointers that are written Optional[T]
	textEdits     map[types.Type][]textEdit  // how to change the annotations of a type that holds a str
	destination   destination
	fieldRules    map[*types.Field]syntax.FieldRules
	undecorated   map[syntax.Node]bool     // methods as they are before their decorators
	decorations   map[syntax.Node]bool     // the assignments that decorated functions have become
	decorated     map[source.Pos]*variable // the globals that those set, by where they are declared
	exported      map[string]source.Span
	origins       lint.Origins
	defaults      defaultDicts

	memo    memo
	pending pendingChecks
	used    usage

	threadLocals  []*variable // that the user has declared
	reinterpreted []types.Type
	callsLibrary  bool // the checker is writing a call of its own
}

// metaTable numbers the types that compile-time code has as values.
type metaTable struct {
	types   []types.Type // by handle
	handles map[key]int
}

// memo holds answers that are worked out once.
type memo struct {
	members   map[*types.Record]map[string][]*types.Field
	queries   map[key]*typed.Query
	helpers   map[key]*typed.Func // written by the checker
	constants map[key]typed.Expr  // the results of compile-time calls, and descriptions of types
	providing map[key]bool        // whether a type provides an interface
	warned    map[key]bool
	resolved  map[*syntax.FuncDecl]*resolve.Scope
	plain     map[*syntax.FuncDecl]plainFunction
}

// pendingChecks is how far the checking of what nothing has asked for has come.
type pendingChecks struct {
	funcs          []*typed.Func
	types          []*typeDecl
	checkedFuncs   int
	checkedRecords int
}

// New returns a checker.
func New(config Config) *Checker {
	k := &Checker{
		Config:        config,
		modules:       map[*load.Module]*module{},
		session:       cimport.NewSession(),
		named:         map[types.Type]*named{},
		structural:    map[key]*named{},
		placing:       map[*types.Record]bool{},
		lifecycles:    lifecycleTable{known: map[*types.Record]typed.Lifecycle{}, surveying: map[*types.Record]int{}},
		metas:         metaTable{types: []types.Type{types.Void}, handles: map[key]int{}},
		any:           &types.Interface{Named: types.Named{Name: "any"}},
		outside:       &function{Func: &typed.Func{}},
		inferred:      map[any]*variable{},
		decorated:     map[source.Pos]*variable{},
		exported:      map[string]source.Span{},
		generators:    map[*typed.Func]*generator{},
		signatures:    map[source.Span]*funcDecl{},
		optionalNames: map[*typed.Local]bool{},
		textEdits:     map[types.Type][]textEdit{},
		fieldRules:    map[*types.Field]syntax.FieldRules{},
		memo:          newMemo(),
		used:          usage{defaulting: map[any]bool{}},
	}
	k.longer = map[keyStep]key{}
	k.metas.handles[k.keyOf(types.Void)] = 0
	k.named[k.any] = &named{typ: k.any, stage: linked}
	k.universe = k.newUniverse()
	k.macros = k.newMacros()
	return k
}

func newMemo() memo {
	return memo{
		members:   map[*types.Record]map[string][]*types.Field{},
		queries:   map[key]*typed.Query{},
		helpers:   map[key]*typed.Func{},
		constants: map[key]typed.Expr{},
		providing: map[key]bool{},
		warned:    map[key]bool{},
		resolved:  map[*syntax.FuncDecl]*resolve.Scope{},
		plain:     map[*syntax.FuncDecl]plainFunction{},
	}
}

// context is where checking is going on: which names are visible, and in which function.
type context struct {
	*Checker
	*body
	scope *scope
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
