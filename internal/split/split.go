// Package split turns each function that can be suspended into one that returns, and later goes on.
//
// It runs on open IR, once package own has written every cleanup out. There are three steps.
//
//   - Each OpYield ends its block: it stores its number as the state, and returns its item. A new entry block goes to
//     the start, or by the state to the code after a yield.
//   - A value whose definition no longer dominates a use now goes through a slot.
//   - Every slot becomes an offset in the frame, which is storage that outlasts the call.
//
// Only then is the size of a frame known. So a consumer asks for one with OpFrame or OpFrameSize, and generators are
// split before the functions that hold their frames. A cycle among those is broken by the heap.
//
// Coroutines are split afterwards, by the same steps: see coroutine.go.
//
// A release build also merges a small generator into each loop that walks it: see merge.go.
package split

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

// Splitter splits the generators of one program.
type Splitter struct {
	target *target.Target
	frames map[*ir.Func]*frame
	merges bool
}

// frame is the storage that a generator's variables need.
type frame struct {
	size, align int64
	isDone      bool
	template    *template   // for merging, or nil
	sizeUses    []*ir.Instr // that were met before it was done
}

// New returns a Splitter. One that merges also copies small generators into the loops that walk them.
func New(t *target.Target, merges bool) *Splitter {
	return &Splitter{target: t, merges: merges, frames: map[*ir.Func]*frame{}}
}

// Run splits a function if it is a generator, and before that the generators that it starts.
func (s *Splitter) Run(f *ir.Func) { s.frameOf(f) }

func (s *Splitter) frameOf(f *ir.Func) *frame {
	if known := s.frames[f]; known != nil {
		return known
	}
	own := &frame{align: 1}
	s.frames[f] = own
	var walks []*ir.Walk
	for in := range f.Instrs {
		if in.Aux == (ir.Begin{}) {
			continue
		}
		switch in.Op {
		case ir.OpFrame:
			walks = append(walks, in.Aux.(*ir.Walk))
		case ir.OpFrameSize:
			s.measureFrame(in)
		}
	}
	for i, walk := range walks {
		s.placeFrame(f, walk, i < maxMergedWalks)
	}
	for in := range f.Instrs {
		if _, isOfWalk := in.Aux.(*ir.Walk); isOfWalk {
			in.Aux = nil
		}
	}
	if f.Generator != nil && len(f.Blocks) > 0 {
		s.split(f, own)
	}
	own.isDone = true
	for _, in := range own.sizeUses {
		s.measureFrame(in)
	}
	return own
}

// placeFrame gives a generator a slot of f, unless its size depends on that of f.
func (s *Splitter) placeFrame(f *ir.Func, walk *ir.Walk, mayMerge bool) {
	in := walk.Frame
	inner := s.frameOf(in.Args[0].(*ir.Func))
	var storage ir.Value = null
	switch {
	case inner.template != nil && mayMerge && startOf(f, walk) != nil:
		inner.template.merge(f, walk)
		storage = f.NewSlot(1, 1) // only so that the heap is not asked for one
	case inner.isDone:
		storage = f.NewSlot(max(inner.size, 1), inner.align)
	}
	in.Op, in.Args = ir.OpOffset, []ir.Value{storage, s.word(0)}
}

func (s *Splitter) measureFrame(in *ir.Instr) {
	inner := s.frameOf(in.Args[0].(*ir.Func))
	if !inner.isDone {
		inner.sizeUses = append(inner.sizeUses, in)
		return
	}
	in.Op, in.Args = ir.OpAdd, []ir.Value{s.word(inner.size), s.word(0)}
}

var null = ir.Const{Of: ir.Ptr}

func (s *Splitter) word(n int64) ir.Const {
	return constant(ir.IntClass(s.target.PointerSize), n)
}

func constant(of ir.Class, n int64) ir.Const {
	unused := 64 - 8*of.Size(0)
	return ir.Const{Of: of, Bits: uint64(n) << unused >> unused}
}
