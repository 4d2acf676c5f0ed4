package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// maxPeeled is the most instructions in a loop whose first round is copied.
const maxPeeled = 160

// peelLoops copies the first round of each small innermost loop that indexes a list, and puts it before the loop.
//
// A back end may not read a list's pointer and length ahead of a check that could fail, so it reads them in every
// round. Once a first round has read them, the others need not. The checks that remain then compare with
// constants of the loop, which lets it be vectorized.
func peelLoops(f *ir.Func) {
	if !slices.ContainsFunc(f.Blocks, indexesList) {
		return
	}
	shared := sharedValues(f)
	for _, loop := range f.InnermostLoops() {
		if isWorthPeeling(loop) && !shared.leave(loop) {
			peel(f, loop)
		}
	}
}

func indexesList(b *ir.Block) bool {
	return slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool {
		isElement := in.Op == ir.OpCall && hasRole(in.Args[0], ir.RoleElement)
		return isElement && slices.ContainsFunc(in.Args[0].(*ir.Func).Params, isListParam)
	})
}

func isListParam(p *ir.Param) bool { return types.RoleOf(p.Type) == types.List }

// isWorthPeeling rules out a loop with any other call, which may well change a list.
func isWorthPeeling(loop ir.Loop) bool {
	size := 0
	for _, b := range loop.Blocks {
		size += len(b.Instrs)
		for _, in := range b.Instrs {
			if in.Op == ir.OpAsm || in.Op == ir.OpAtomic || in.Op == ir.OpDispatch || in.Op == ir.OpCall && !isReader(in.Args[0]) {
				return false
			}
		}
	}
	return size <= maxPeeled && slices.ContainsFunc(loop.Blocks, indexesList)
}

func isReader(callee ir.Value) bool {
	f, direct := callee.(*ir.Func)
	return direct && (isTiny(f) || hasRole(f, ir.RoleElement, ir.RoleLength, ir.RoleStep, ir.RoleItem))
}

// leave reports whether a value is used outside its loop, where there is no way to choose between it and a copy.
func (u users) leave(loop ir.Loop) bool {
	return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(u[b], func(user *ir.Block) bool { return !slices.Contains(loop.Blocks, user) })
	})
}

// peel turns the loop's head into the first round's, so that the ways in need no change.
func peel(f *ir.Func, loop ir.Loop) {
	blocks, values := map[*ir.Block]*ir.Block{}, map[ir.Value]ir.Value{}
	for _, b := range loop.Blocks {
		blocks[b] = f.NewBlock()
		for _, in := range b.Instrs {
			twin := *in
			twin.ID, twin.Args, twin.Targets = int32(f.Values), slices.Clone(in.Args), slices.Clone(in.Targets)
			f.Values++
			values[in], blocks[b].Instrs = &twin, append(blocks[b].Instrs, &twin)
		}
	}
	head := loop.Blocks[0]
	for _, b := range loop.Blocks {
		for i, twin := range blocks[b].Instrs {
			for k, arg := range twin.Args {
				if values[arg] != nil {
					twin.Args[k] = values[arg]
				}
			}
			for k, to := range twin.Targets {
				if blocks[to] != nil {
					twin.Targets[k] = blocks[to]
				}
				if to == head {
					b.Instrs[i].Targets[k] = blocks[head]
				}
			}
		}
	}
}
