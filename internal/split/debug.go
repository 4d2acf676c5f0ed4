package split

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// describeMoves records where the variables now are, for a debugger. It adds no instruction.
func (g *splitting) describeMoves(slots []*ir.Slot, offsets map[*ir.Slot]int64, align int64) {
	moved := &ir.Moved{Frame: g.f.Generator.Frame}
	if align > heapAlign {
		moved.Align = align
	}
	isInFrame := map[string]bool{}
	for _, slot := range slots {
		if slot.Name != "" && slot.Type != nil {
			moved.InFrame = append(moved.InFrame, ir.Placed{Slot: slot, Offset: offsets[slot]})
			isInFrame[slot.Name] = true
		}
	}
	for _, f := range g.f.Params[0].Type.(*types.Record).Fields {
		staysInRecord := types.IsAggregate(f.Type) && !isInFrame[f.Name] && f.Span.Start != 0
		if staysInRecord {
			slot := &ir.Slot{Name: f.Name, Type: f.Type, Pos: f.Span.Start}
			moved.InRecord = append(moved.InRecord, ir.Placed{Slot: slot, Offset: f.Offset})
		}
	}
	g.f.Moved = moved
}
