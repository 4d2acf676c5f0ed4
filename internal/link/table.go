package link

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// row is one query's part of a table.
type row struct {
	columns []int      // ascending from 0: each answer's number, less the first's
	values  []ir.Value // one for each column

	global *ir.Global
	start  int // the entry of global that is column 0
}

func newRow(answers []Answer) *row {
	r := &row{columns: make([]int, len(answers))}
	for i, a := range answers {
		r.columns[i] = int(a.Number - answers[0].Number)
	}
	return r
}

// width counts the row's columns, and one more for a test's numbers that are out of range.
func (r *row) width() int { return r.columns[len(r.columns)-1] + 2 }

func (l *Linker) layOutTables() {
	for of := range l.tables {
		l.tables[of].build(fmt.Sprintf("answers#%d", of), l.sizeOf(ir.Class(of)))
	}
	l.sparse.build("tests#sparse", l.sizeOf(ir.I16))
	l.dense.build("tests#dense")
}

// table is an array in which rows overlap, so that the answers of one fill the gaps of others.
// This is known as row displacement.
type table struct{ rows []*row }

// build makes the table's global, whose entries have the given size.
func (t *table) build(name string, size int64) {
	if len(t.rows) == 0 {
		return
	}
	entries := make([]ir.Value, t.displace())
	g := &ir.Global{Name: name, Size: int64(len(entries)) * size, Align: size, Constant: true}
	for _, r := range t.rows {
		r.global = g
		for i, column := range r.columns {
			entries[r.start+column] = r.values[i]
		}
	}
	for i, entry := range entries {
		offset := int64(i) * size
		if c, ok := entry.(ir.Const); ok {
			g.Data = append(g.Data, make([]byte, offset-int64(len(g.Data)))...)
			for b := range size {
				g.Data = append(g.Data, byte(c.Bits>>(8*b)))
			}
		} else if entry != nil {
			g.Relocs = append(g.Relocs, ir.Reloc{Offset: offset, Value: entry})
		}
	}
}

// displace gives each row a start, and returns the table's length. The fullest rows go first, each
// where it first fits. The search moves only forward among rows of about one size, so the table is
// swept once for each power of two rather than once for each row.
func (t *table) displace() (length int) {
	slices.SortStableFunc(t.rows, func(a, b *row) int { return cmp.Compare(len(b.columns), len(a.columns)) })
	var taken bitSet
	cursor, magnitude := 0, 0
	for _, r := range t.rows {
		if m := bits.Len(uint(len(r.columns))); m != magnitude {
			cursor, magnitude = 0, m
		}
		r.start = taken.fit(r.columns, cursor)
		for _, column := range r.columns {
			taken.set(r.start + column)
		}
		cursor, length = r.start, max(length, r.start+r.width())
	}
	return length
}

// bitSet is an unbounded set of small integers.
type bitSet []uint64

func (s *bitSet) set(i int) {
	for len(*s) <= i/64 {
		*s = append(*s, 0)
	}
	(*s)[i/64] |= 1 << (i % 64)
}

// window returns the 64 bits that start at i.
func (s bitSet) window(i int) (w uint64) {
	if i/64 < len(s) {
		w = s[i/64] >> (i % 64)
	}
	if i/64+1 < len(s) {
		w |= s[i/64+1] << (64 - i%64)
	}
	return w
}

// fit returns the least start, not below from, at which no column is in the set. It tries 64 at a time.
func (s bitSet) fit(columns []int, from int) int {
	for ; ; from += 64 {
		var clashes uint64
		for _, column := range columns {
			if clashes |= s.window(from + column); clashes == math.MaxUint64 {
				break
			}
		}
		if clashes != math.MaxUint64 {
			return from + bits.TrailingZeros64(^clashes)
		}
	}
}

// bitTable is an array of bytes. Each of their eight bits is a lane, in which rows follow each other.
type bitTable struct {
	ends   [8]int
	global ir.Global
}

// add puts a row in the shortest lane, and returns that lane's bit.
func (t *bitTable) add(r *row) uint64 {
	lane := slices.Index(t.ends[:], slices.Min(t.ends[:]))
	g := &t.global
	r.global, r.start = g, t.ends[lane]
	t.ends[lane] += r.width()
	g.Data = append(g.Data, make([]byte, max(0, t.ends[lane]-len(g.Data)))...)
	for _, column := range r.columns {
		g.Data[r.start+column] |= 1 << lane
	}
	return 1 << lane
}

func (t *bitTable) build(name string) {
	g := &t.global
	g.Name, g.Size, g.Align, g.Constant = name, int64(len(g.Data)), 1, true
}
