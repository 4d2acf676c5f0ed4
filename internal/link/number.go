package link

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// numberTypes returns the number of each type, by its index. Live classes come first, in preorder of
// the forest that their main bases make, so that the descendants of a class are mostly one range.
// Then come the other live types, and last those that no table needs a column for.
func numberTypes(w *World) []uint32 {
	numbers := make([]uint32, len(w.state))
	next := uint32(1)
	assign := func(index int) {
		if numbers[index] == 0 {
			numbers[index] = next
			next++
		}
	}

	indexOf := map[*types.Record]int{}
	children := map[*types.Record][]*types.Record{} // the roots are under nil
	planted := map[*types.Record]bool{}
	for _, index := range w.live {
		class, ok := w.types.At(index).(*types.Record)
		if !ok || class.Kind != types.Class {
			continue
		}
		indexOf[class] = index
		for class != nil && !planted[class] {
			planted[class] = true
			parent := mainBase(class)
			children[parent] = append(children[parent], class)
			class = parent
		}
	}
	for stack := []*types.Record{nil}; len(stack) > 0; {
		class := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if index, ok := indexOf[class]; ok {
			assign(index)
		}
		for _, child := range slices.Backward(children[class]) {
			stack = append(stack, child)
		}
	}

	for _, index := range w.live {
		assign(index)
	}
	for index, state := range w.state {
		if state == named {
			assign(index)
		}
	}
	return numbers
}

// mainBase returns the base beside which a class is numbered, or nil. It is the virtual base with the
// most ancestors, since that keeps the most ranges whole.
func mainBase(class *types.Record) *types.Record {
	var best *types.Record
	for _, base := range class.Bases {
		if best == nil || base.Virtual && (!best.Virtual || len(base.MRO) > len(best.MRO)) {
			best = base
		}
	}
	return best
}

func (l *Linker) number(t types.Type) uint32 { return l.numbers[l.world.types.Index(t)] }

func (l *Linker) listLiveTypes() {
	l.program.Live = nil
	for _, index := range l.world.live {
		l.program.Live = append(l.program.Live, ir.LiveType{Type: l.world.types.At(index), Number: l.numbers[index]})
	}
}

// Answer is what the type with a number answers to a query.
type Answer struct {
	Number uint32
	Value  ir.Value
}

// Answers returns a query's answers in the order of their types' numbers.
func (l *Linker) Answers(q *ir.Query) []Answer {
	row, ok := l.rows[q]
	if !ok {
		for _, a := range l.world.queries[q].answers {
			row = append(row, Answer{Number: l.numbers[a.typ], Value: a.value})
		}
		slices.SortFunc(row, func(a, b Answer) int { return cmp.Compare(a.Number, b.Number) })
		l.rows[q] = row
	}
	return row
}
