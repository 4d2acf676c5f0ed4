package lifetime

import (
	"math/rand/v2"
	"testing"

	"github.com/viper/viper/internal/ir"
)

func TestOnlyEdgesToALoopsHeadGoBack(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := &ir.Func{}
		for range 2 + random.IntN(12) {
			f.NewBlock()
		}
		for _, b := range f.Blocks {
			end := f.NewInstr(ir.OpSwitch, ir.Void, 0)
			for range 1 + random.IntN(2) {
				end.Targets = append(end.Targets, f.Blocks[1+random.IntN(len(f.Blocks)-1)])
			}
			b.Instrs = []*ir.Instr{end}
		}
		g := newGraph(f)
		if len(g.order) != len(f.Reachable()) {
			t.Fatalf("seed %d: %d blocks in the order, want %d", seed, len(g.order), len(f.Reachable()))
		}
		for i, b := range g.order {
			for _, next := range b.Instrs[0].Targets {
				if to := g.nodes[next.Index]; to.position <= i && (!to.loop.contains(i) || to.loop.start != to.position) {
					t.Fatalf("seed %d: block %d goes back to %d, which heads no loop around it", seed, b.Index, next.Index)
				}
			}
		}
	}
}
