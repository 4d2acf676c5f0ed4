package backtrace

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// The fields of the library's Frame, each a word.
const (
	frameOuter = iota
	frameName
	frameWhere
	frameWords
)

// The fields of its Stack. A saved copy has those before the base.
const (
	stackInnermost = iota
	stackCallee
	stackCallbacks
	stackBase
)

// writer adds code to one closed function.
type writer struct {
	*tracer
	f        *ir.Func
	wordSize int64
	code     []*ir.Instr // of the block being written
	pos      source.Pos

	place source.Pos // the latest position in the user's files

	stack   ir.Value // the address of the thread's Stack, which is also that of its first field
	frame   *ir.Slot // or nil
	outside *ir.Slot // in a callback, the Stack as C had it
	callOut
}

// keepStack adds what a function must do to the shadow stack, if anything.
func (t *tracer) keepStack(f *ir.Func) {
	isFramed, callsC := hasFrame(f), t.everLeavesViper(f)
	if !isFramed && !callsC && !t.callbacks[f] {
		return
	}
	w := &writer{tracer: t, f: f, wordSize: t.program.Target.PointerSize, pos: f.Pos, place: f.Pos}
	w.stack = w.emit(ir.OpOffset, ir.Ptr, t.Stack, w.words(0)) // finding a thread's variable is slow, so it is done once
	if t.callbacks[f] {
		w.outside = w.save()
		w.enterCallback()
	}
	if isFramed {
		w.link()
	}
	if callsC {
		w.prepareCallOut()
	}
	for _, b := range f.Blocks {
		w.rewrite(b)
	}
}

func (w *writer) rewrite(b *ir.Block) {
	var stored source.Pos
	for _, in := range b.Instrs {
		w.pos = in.Pos
		if file := w.program.Files.File(in.Pos); file != nil && !file.Library {
			w.place = in.Pos
		}
		switch {
		case in.Op == ir.OpReturn && w.outside != nil:
			w.restore(w.outside)
		case w.frame == nil || w.landings[in]:
		case in.Op == ir.OpReturn || w.isUncaught(in):
			w.store(w.stack, w.load(ir.Ptr, w.frame))
		case in.Op == ir.OpCall && w.place != stored:
			stored = w.place
			w.store(w.field(w.frame, frameWhere), w.linker.Place(w.place))
		}
		if w.leavesViper(in) {
			w.callC(in)
		} else {
			w.code = append(w.code, in)
		}
	}
	b.Instrs, w.code = w.code, nil
}

// isUncaught reports whether an instruction gives up on an exception, whose trail already ends with this frame.
func (w *writer) isUncaught(in *ir.Instr) bool { return w.Uncaught != nil && in.Callee() == w.Uncaught }

// link fills the frame in before it adds it to the list, since a signal may come at any time.
func (w *writer) link() {
	w.frame = w.f.NewSlot(frameWords*w.wordSize, w.wordSize)
	w.store(w.field(w.frame, frameOuter), w.load(ir.Ptr, w.field(w.stack, stackInnermost)))
	w.store(w.field(w.frame, frameName), w.nameOf(w.f))
	w.store(w.field(w.frame, frameWhere), null)
	w.store(w.field(w.stack, stackInnermost), w.frame)
}

func (w *writer) save() *ir.Slot {
	saved := w.f.NewSlot(stackBase*w.wordSize, w.wordSize)
	w.copyStack(saved, w.stack)
	return saved
}

func (w *writer) restore(saved *ir.Slot) { w.copyStack(w.stack, saved) }

// copyStack goes word by word. An OpCopy may call memcpy, which may be the very callback that is being entered.
func (w *writer) copyStack(to, from ir.Value) {
	for index := range int64(stackBase) {
		w.store(w.field(to, index), w.load(ir.Ptr, w.field(from, index)))
	}
}

func (w *writer) emit(op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	in := w.f.NewInstr(op, of, w.pos, args...)
	w.code = append(w.code, in)
	return in
}

func (w *writer) words(n int64) ir.Const {
	return ir.Const{Of: ir.IntClass(w.wordSize), Bits: uint64(n * w.wordSize)}
}

func (w *writer) field(record ir.Value, index int64) ir.Value {
	if index == 0 {
		return record
	}
	return w.emit(ir.OpOffset, ir.Ptr, record, w.words(index))
}

func (w *writer) load(of ir.Class, address ir.Value) *ir.Instr {
	in := w.emit(ir.OpLoad, of, address)
	in.Align = uint8(w.wordSize)
	return in
}

func (w *writer) store(address, value ir.Value) {
	w.emit(ir.OpStore, ir.Void, address, value).Align = uint8(w.wordSize)
}
