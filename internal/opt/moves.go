package opt

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// markStringMoves has Strings moved a word at a time. Short text lies inside its String, which a function often
// returns right after appending to it.
func markStringMoves(f *ir.Func) {
	eachInstr(f, func(in *ir.Instr) {
		if in.Op == ir.OpCopy && types.IsText(in.Type) && !in.Volatile {
			in.Aux = ir.ByWords{}
		}
	})
}
