package cover

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// Instrument replaces the marks in the functions of an open program. Main comes to call share first, which is the
// library's function that maps the file.
func (s *Survey) Instrument(p *ir.Program, funcs []*ir.Func, main, share *ir.Func) *Map {
	compiled := map[source.Pos]bool{}
	addMarks(compiled, funcs)
	m, bytes := s.describe(compiled)

	word := p.Target.PointerSize
	early := &ir.Global{Name: "cover#early", Size: int64(m.Size), Align: 1}
	r := recorder{word: word, bytes: bytes}
	r.pointer = &ir.Global{Name: "cover#bytes", Size: word, Align: word, Relocs: []ir.Reloc{{Value: early}}}
	for _, f := range funcs {
		for _, b := range f.Blocks {
			r.replaceMarks(f, b)
		}
	}

	shared := main.NewInstr(ir.OpCall, ir.Ptr, main.Pos, share, early, r.number(m.Size), ir.Const{Of: ir.Ptr})
	keep := main.NewInstr(ir.OpStore, ir.Void, main.Pos, r.pointer, shared)
	keep.Align = uint8(word)
	main.Blocks[0].Instrs = slices.Insert(main.Blocks[0].Instrs, 0, shared, keep)
	return m
}

// recorder writes the code that sets the bytes.
type recorder struct {
	word    int64
	pointer *ir.Global // to the first byte
	bytes   map[source.Pos]int
}

func (r recorder) number(n int) ir.Const { return ir.Const{Of: ir.IntClass(r.word), Bits: uint64(n)} }

// replaceMarks uses atomic stores, since several threads may run one line.
func (r recorder) replaceMarks(f *ir.Func, b *ir.Block) {
	code := make([]*ir.Instr, 0, len(b.Instrs))
	for _, in := range b.Instrs {
		if in.Op != ir.OpReached {
			code = append(code, in)
			continue
		}
		index, isCounted := r.bytes[in.Pos]
		if !isCounted {
			continue
		}
		first := f.NewInstr(ir.OpLoad, ir.Ptr, in.Pos, r.pointer)
		first.Align = uint8(r.word)
		address := f.NewInstr(ir.OpOffset, ir.Ptr, in.Pos, first, r.number(index))
		set := f.NewInstr(ir.OpAtomic, ir.Void, in.Pos, address, ir.Const{Of: ir.I8, Bits: 1})
		set.Align, set.Aux = 1, ir.Atomic{Kind: ir.AtomicStore, Order: ir.Relaxed}
		code = append(code, first, address, set)
	}
	b.Instrs = code
}
