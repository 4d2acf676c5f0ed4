package link

import (
	"math"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// use is a query, and the operation that asks it.
type use struct {
	query *ir.Query
	op    ir.Op
}

// plan says how a use is compiled.
type plan struct {
	method      method
	first, span uint32   // the numbers that answer lie in [first, first+span)
	value       ir.Value // for constant; nil if no type answers
	mask        uint64   // for inWord and inBits
	tag         uint64   // for inTags
	row         *row     // for inBits, inTags and inTable
}

type method uint8

const (
	constant method = iota // every type that answers gives one answer
	inRange                // a test that a range of numbers passes
	inWord                 // a test that is a bit of a constant
	inBits                 // a test that is a bit of a table's byte
	inTags                 // a test of whether a table's entry belongs to this row
	inTable                // an answer in a table
)

// sparseness is how many numbers there must be for each that passes a test, before two bytes for
// each answer are clearly smaller than one bit for each number.
const sparseness = 32

// planQueries plans the function's queries, so that the tables can be packed before any code needs them.
func (l *Linker) planQueries(f *ir.Func) {
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			q, ok := in.Aux.(*ir.Query)
			if !ok {
				continue
			}
			if _, known := in.Args[0].(ir.TypeID); !known && l.plans[use{q, in.Op}] == nil {
				l.plans[use{q, in.Op}] = l.newPlan(q, in)
			}
		}
	}
}

// planOf returns the plan for an instruction that planQueries has seen.
func (l *Linker) planOf(in *ir.Instr) *plan {
	q := in.Aux.(*ir.Query)
	if id, known := in.Args[0].(ir.TypeID); known {
		return &plan{value: l.world.queries[q].byType[l.world.types.Index(id.Type)]}
	}
	return l.plans[use{q, in.Op}]
}

func (l *Linker) newPlan(q *ir.Query, in *ir.Instr) *plan {
	answers := l.Answers(q)
	if len(answers) == 0 {
		return &plan{}
	}
	p := &plan{first: answers[0].Number}
	p.span = answers[len(answers)-1].Number - p.first + 1
	if in.Op == ir.OpTest {
		l.planTest(p, answers)
		return p
	}
	if !slices.ContainsFunc(answers, func(a Answer) bool { return a.Value != answers[0].Value }) {
		p.value = answers[0].Value
		return p
	}

	p.method, p.row = inTable, newRow(answers)
	of, raises := in.Of, l.world.queries[q].raises
	for _, a := range answers {
		if in.Op == ir.OpDispatch {
			of, a.Value = ir.Ptr, l.tableEntry(a.Value.(*ir.Func), raises)
		}
		p.row.values = append(p.row.values, l.closed(a.Value))
	}
	l.tables[of].rows = append(l.tables[of].rows, p.row)
	return p
}

func (l *Linker) planTest(p *plan, answers []Answer) {
	count := uint32(len(answers))
	switch {
	case count == p.span:
		p.method = inRange
	case p.span < 64:
		p.method = inWord
		if p.first+p.span < 64 {
			p.first, p.span = 0, 63 // all such tests of one number then share everything but their mask
		}
		for _, a := range answers {
			p.mask |= 1 << (a.Number - p.first)
		}
	case count*sparseness < p.span && len(l.sparse.rows) < math.MaxUint16:
		p.method, p.row = inTags, newRow(answers)
		l.sparse.rows = append(l.sparse.rows, p.row)
		p.tag = uint64(len(l.sparse.rows))
		p.row.values = slices.Repeat([]ir.Value{ir.Const{Of: ir.I16, Bits: p.tag}}, len(answers))
	default:
		p.method, p.row = inBits, newRow(answers)
		p.mask = l.dense.add(p.row)
	}
}

// test compiles an OpTest. It reads nothing outside a table, whatever the number.
func (c *closer) test(in *ir.Instr) ir.Value {
	p, number := c.planOf(in), in.Args[0]
	switch {
	case p.method == constant && p.value == nil:
		return ir.Const{Of: ir.Bool}
	case p.method == constant:
		return ir.Const{Of: ir.Bool, Bits: 1}
	case p.span == 1:
		return c.emit(ir.OpEq, ir.Bool, number, i32(p.first))
	}
	column := c.emit(ir.OpSub, ir.I32, number, i32(p.first))
	inside := c.emit(ir.OpULt, ir.Bool, column, i32(p.span))
	if p.method == inRange {
		return inside
	}

	// Every number outside the span takes the column just after it, which fails.
	column = c.emit(ir.OpSelect, ir.I32, inside, column, i32(p.span))
	var bits *ir.Instr
	switch p.method {
	case inTags:
		return c.emit(ir.OpEq, ir.Bool, c.entry(ir.I16, p.row, column, 0), ir.Const{Of: ir.I16, Bits: p.tag})
	case inWord:
		bits = c.emit(ir.OpShl, ir.I64, ir.Const{Of: ir.I64, Bits: 1}, c.emit(ir.OpZeroExt, ir.I64, column))
	default:
		bits = c.entry(ir.I8, p.row, column, 0)
	}
	masked := c.emit(ir.OpAnd, bits.Of, bits, ir.Const{Of: bits.Of, Bits: p.mask})
	return c.emit(ir.OpNe, ir.Bool, masked, ir.Const{Of: bits.Of})
}

func (c *closer) lookup(in *ir.Instr) ir.Value {
	switch p := c.planOf(in); {
	case p.method == inTable:
		return c.entry(in.Of, p.row, in.Args[0], p.first)
	case p.value != nil:
		return p.value
	}
	return ir.Const{Of: in.Of} // no type answers, so control never arrives
}

func (c *closer) dispatch(in *ir.Instr) {
	p, raises := c.planOf(in), c.world.mayRaise(in)
	callee := p.value
	switch {
	case p.method == inTable:
		callee = c.entry(ir.Ptr, p.row, in.Args[0], p.first)
	case callee != nil:
		raises = c.world.raises(callee.(*ir.Func))
	default:
		// What follows goes into a block that nothing reaches.
		c.end(ir.OpUnreachable, nil)
		c.enter(&ir.Block{})
		return
	}
	in.Op, in.Aux, in.Args = ir.OpCall, nil, append([]ir.Value{callee}, in.Args[1:]...)
	c.call(in, raises)
}

// entry loads column index-origin of a row. The arithmetic folds into the load's addressing mode.
func (c *closer) entry(of ir.Class, r *row, index ir.Value, origin uint32) *ir.Instr {
	word, mask := ir.I32, uint64(math.MaxUint32)
	if c.sizeOf(ir.Ptr) == 8 {
		word, mask = ir.I64, math.MaxUint64
		index = c.emit(ir.OpZeroExt, word, index)
	}
	if shift := int64(r.start) - int64(origin); shift != 0 {
		index = c.emit(ir.OpAdd, word, index, ir.Const{Of: word, Bits: uint64(shift) & mask})
	}
	if size := c.sizeOf(of); size > 1 {
		index = c.emit(ir.OpMul, word, index, ir.Const{Of: word, Bits: uint64(size)})
	}
	return c.load(of, c.emit(ir.OpOffset, ir.Ptr, r.global, index))
}

func i32(n uint32) ir.Const { return ir.Const{Of: ir.I32, Bits: uint64(n)} }
