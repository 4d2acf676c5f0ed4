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

// Optimizer runs the passes over the functions of one program.
type Optimizer struct {
	Small bool // copy no code for speed

	answers func(*ir.Query) []link.Answer
	runs    map[*ir.Query][]run
	holders map[*types.Record]bool // of lists

	elements, addresses results // that lie in a list, and that are not null
}

// New makes an Optimizer. The function gives all the answers to a query, ordered by number.
func New(answers func(*ir.Query) []link.Answer) *Optimizer {
	return &Optimizer{answers: answers, runs: map[*ir.Query][]run{}, holders: map[*types.Record]bool{}, elements: results{}, addresses: results{}}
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
