package backend

import (
	"cmp"
	"container/heap"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// A breakpoint on a line goes to the first code that has that line, in each function that has any. This file sees to it
// that this is the start of the line's statement.

// ShowsLines is false for glue that leads to none of the user's functions. It has the line of whatever first needed it,
// and runs for other lines too.
func ShowsLines(f *ir.Func) bool {
	if !f.Glue {
		return true
	}
	for i := range f.Instrs {
		if i.Op == ir.OpCall && mayLeadToUser(i.Callee()) {
			return true
		}
	}
	return f.Linkage != ir.Internal
}

// mayLeadToUser takes nil for the callee of an indirect call.
func mayLeadToUser(callee *ir.Func) bool {
	return callee == nil || !callee.Library && !callee.Glue && callee.Linkage != ir.Extern
}

// SourceOrder returns a function's reachable blocks in the order in which to print them.
//
// The cleanups of a loop, a try or the function share its last line, and must come after that line's statement. So a block
// waits for all that lead to it, apart from by a loop, and the next is the one with the earliest line. Within a line, the function's
// end comes last. Otherwise the block that was found last comes first, since the statement before leads to it.
//
// In a generator no block waits, or a loop would come after the place where it resumes, which shares the line of its yield.
func (l *Lines) SourceOrder(f *ir.Func) []*ir.Block {
	end, finished := l.endOf(f), postorder(f)
	isForward := func(from, to *ir.Block) bool { return finished[to.Index] < finished[from.Index] }
	waiting := make([]int, len(f.Blocks)) // for how many jumps
	for _, b := range f.Reachable() {
		for _, to := range b.Terminator().Targets {
			switch {
			case f.Moved != nil:
				waiting[to.Index] = 1
			case isForward(b, to):
				waiting[to.Index]++
			}
		}
	}
	var ordered []*ir.Block
	for found := (&blockQueue{{Block: f.Blocks[0]}}); found.Len() > 0; {
		b := heap.Pop(found).(foundBlock).Block
		ordered = append(ordered, b)
		for _, to := range b.Terminator().Targets {
			if f.Moved == nil && !isForward(b, to) {
				continue
			}
			waiting[to.Index]--
			if waiting[to.Index] == 0 {
				heap.Push(found, l.rank(to, len(ordered), end))
			}
		}
	}
	return ordered
}

// postorder numbers the blocks, by index, as a depth-first search leaves them.
func postorder(f *ir.Func) []int {
	numbers, isSeen := make([]int, len(f.Blocks)), make([]bool, len(f.Blocks))
	count := 0
	var visit func(b *ir.Block)
	visit = func(b *ir.Block) {
		isSeen[b.Index] = true
		for _, to := range b.Terminator().Targets {
			if !isSeen[to.Index] {
				visit(to)
			}
		}
		count++
		numbers[b.Index] = count
	}
	visit(f.Blocks[0])
	return numbers
}

// endOf returns the last position that a function's code has in its own file.
func (l *Lines) endOf(f *ir.Func) source.Pos {
	file, _ := l.Find(f.Pos)
	end := f.Pos
	for i := range f.Instrs {
		if file != nil && i.Pos <= file.Base+source.Pos(len(file.Text)) {
			end = max(end, i.Pos)
		}
	}
	return end
}

// foundBlock is a block that may come next.
type foundBlock struct {
	*ir.Block
	file, pos source.Pos // where its file starts, and where it does
	line      int
	foundAt   int // how many blocks were in order by then; 0 for the function's end
}

func (l *Lines) rank(b *ir.Block, foundAt int, end source.Pos) foundBlock {
	for _, i := range b.Instrs {
		file, line := l.Find(i.Pos)
		if file == nil {
			continue
		}
		if i.Pos == end {
			foundAt = 0
		}
		return foundBlock{Block: b, file: file.Base, pos: i.Pos, line: line, foundAt: foundAt}
	}
	return foundBlock{Block: b, foundAt: foundAt}
}

// blockQueue is a heap, with the earliest block on top.
type blockQueue []foundBlock

func (q *blockQueue) Len() int      { return len(*q) }
func (q *blockQueue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *blockQueue) Push(b any)    { *q = append(*q, b.(foundBlock)) }

func (q *blockQueue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return cmp.Or(int(a.file-b.file), a.line-b.line, b.foundAt-a.foundAt, int(a.pos-b.pos), a.Index-b.Index) < 0
}

func (q *blockQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
