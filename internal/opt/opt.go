// Package opt holds the passes of a release build that need what only this compiler knows: every
// type of the program, and what the language promises. All else is left to LLVM or the C compiler.
//
// The passes run on open IR, once package link has numbered the types.
package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/types"
)

// Config is what the passes need to know of a build.
type Config struct {
	Small     bool // copy no code for speed
	Unchecked bool // indexes are not checked
	SizeOf    func(types.Type) int64
	// Reinterpreted are the types whose values may share their bytes with others. If it is nil, any may.
	Reinterpreted map[types.Type]bool
	// Overlaid are those whose place another type may take, as a renum's variants do.
	Overlaid map[types.Type]bool
}

// Optimizer runs the passes over the functions of one program.
type Optimizer struct {
	Config

	answers func(*ir.Query) []link.Answer
	runs    map[*ir.Query][]run
	holders map[types.Type]bool // of lists

	addresses        results // that are not null
	scalars, records inList
	accessors        map[*ir.Func]int
	summaries        map[*ir.Func]*effects
}

// New makes an Optimizer. The function gives all the answers to a query, ordered by number.
func New(answers func(*ir.Query) []link.Answer, config Config) *Optimizer {
	o := &Optimizer{Config: config, answers: answers, runs: map[*ir.Query][]run{}, holders: map[types.Type]bool{}, addresses: results{}}
	o.accessors = map[*ir.Func]int{}
	o.scalars, o.records = inList{o, false, results{}}, inList{o, true, results{}}
	return o
}

// eachInstr visits every instruction of a function.
func eachInstr(f *ir.Func, visit func(*ir.Instr)) {
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			visit(in)
		}
	}
}

// hasRole reports whether a callee is a function with one of some roles.
func hasRole(callee ir.Value, roles ...ir.FuncRole) bool {
	f, ok := callee.(*ir.Func)
	return ok && slices.Contains(roles, f.Role)
}

// users lists, for each block, the other blocks that use its values.
type users map[*ir.Block][]*ir.Block

func sharedValues(f *ir.Func) users {
	home, found := make([]*ir.Block, f.Values), users{}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			home[in.ID] = b
		}
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for _, arg := range in.Args {
				if used, ok := arg.(*ir.Instr); ok && home[used.ID] != b {
					found[home[used.ID]] = append(found[home[used.ID]], b)
				}
			}
		}
	}
	return found
}
