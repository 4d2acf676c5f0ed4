package llvm

import (
	"encoding/hex"

	"github.com/viper/viper/internal/ir"
)

// smallBlock is the most bytes that a debug build copies or clears with loads and stores. An intrinsic would
// cost it a library call, or a detour through the slow instruction selector.
const smallBlock = 32

func (w *function) memory(i *ir.Instr) {
	address, align, volatile := w.value(i.Args[0]), max(int64(i.Align), 1), when(i.Volatile, "volatile ")
	switch i.Op {
	case ir.OpLoad:
		var invariant string
		if g, ok := base(i.Args[0]).(*ir.Global); ok && w.Optimize && !i.Volatile && g.Linkage == ir.Internal && w.readOnly(g) {
			invariant = ", !invariant.load " + w.meta.share("!{}")
		}
		name := w.value(i)
		if i.Of == ir.Bool {
			name = w.fresh()
		}
		w.assign(name, "load ", volatile, memoryType(i.Of), ", ptr ", address, ", align ", itoa(align), invariant, w.zone(i))
		if i.Of == ir.Bool {
			w.assign(w.value(i), "icmp ne i8 ", name, ", 0")
		}
	case ir.OpStore:
		w.line("store ", volatile, w.stored(i.Args[1]), ", ptr ", address, ", align ", itoa(align), w.zone(i))
	case ir.OpOffset:
		w.assign(w.value(i), "getelementptr i8, ptr ", address, ", ", w.typed(i.Args[1]))
	case ir.OpCopy:
		from, size := w.value(i.Args[1]), int64(i.Args[2].(ir.Const).Bits)
		switch {
		case i.Aux == (ir.ByWords{}) && w.target.Arch == "x86_64" && align >= 8:
			w.copyPieces(address, from, size, align, true)
		case distinct(base(i.Args[0]), base(i.Args[1])):
			w.copy("memcpy", address, from, size, align)
		default:
			w.copy("memmove", address, from, size, align)
		}
	case ir.OpZero:
		w.zero(address, int64(i.Args[1].(ir.Const).Bits), align)
	}
}

// zone names an access's zone as a type of its own, which is how LLVM learns that two accesses cannot overlap.
func (w *function) zone(i *ir.Instr) string {
	if i.Zone == ir.Anywhere {
		return ""
	}
	name := i.Zone.String()
	if i.Zone == ir.NamedField {
		name = "field " + hex.EncodeToString([]byte(ir.FieldOf(i).Field.Name))
	}
	kind := w.zoneType(name, i.Zone)
	return ", !tbaa " + w.meta.share(list([]string{kind, kind, "i64 0"}))
}

func (w *function) zoneType(name string, z ir.Zone) string {
	if z == ir.Anywhere {
		return w.meta.share(`!{!"zones"}`)
	}
	return w.meta.share(`!{!"` + name + `", ` + w.zoneType(z.Outer().String(), z.Outer()) + "}")
}

// stored returns a value, with its type, as memory holds it.
func (w *function) stored(v ir.Value) string {
	if v.Class() != ir.Bool {
		return w.typed(v)
	}
	if c, ok := v.(ir.Const); ok {
		return w.typed(ir.Const{Of: ir.I8, Bits: c.Bits})
	}
	return "i8 " + w.assign(w.fresh(), "zext ", w.typed(v), " to i8")
}

// base looks through a few offsets for the object that an address is in.
func base(address ir.Value) ir.Value {
	for range 4 {
		if i, ok := address.(*ir.Instr); ok && i.Op == ir.OpOffset {
			address = i.Args[0]
		}
	}
	return address
}

// distinct reports whether two bases are known to be different objects.
func distinct(a, b ir.Value) bool {
	_, slotA := a.(*ir.Slot)
	_, slotB := b.(*ir.Slot)
	_, computedA := a.(*ir.Instr)
	_, computedB := b.(*ir.Instr)
	return a != b && (slotA && !computedB || slotB && !computedA)
}

// at returns an address plus a constant.
func (w *function) at(address string, offset int64) string {
	if offset == 0 {
		return address
	}
	return w.assign(w.fresh(), "getelementptr i8, ptr ", address, ", ", w.word(), " ", itoa(offset))
}

// alignAt spells the alignment at an offset from an aligned address.
func alignAt(align, offset int64) string {
	both := align | offset
	return ", align " + itoa(both&-both)
}

// pieces covers size bytes with integers.
func (w *function) pieces(size int64, visit func(offset int64, kind string)) {
	var offset int64
	for width := w.target.PointerSize; width > 0; width /= 2 {
		for ; offset+width <= size; offset += width {
			visit(offset, classTypes[ir.IntClass(width)])
		}
	}
}

func (w *function) move(intrinsic, to, from string, size, align int64) {
	pointer := "ptr align " + itoa(align) + " "
	w.line(w.intrinsic("void", intrinsic+".p0.p0."+w.word(), "ptr, ptr, "+w.word()+", i1"),
		pointer, to, ", ", pointer, from, ", ", w.word(), " ", itoa(size), ", i1 false)")
}

func (w *function) copy(intrinsic, to, from string, size, align int64) {
	if intrinsic == "memmove" && w.callsMemmove && size > smallBlock {
		w.assign(w.fresh(), "call ptr @memmove(ptr ", to, ", ptr ", from, ", ", w.word(), " ", itoa(size), ")")
		return
	}
	if w.Optimize || size > smallBlock {
		w.move(intrinsic, to, from, size, align)
		return
	}
	w.copyPieces(to, from, size, align, false)
}

// copyPieces copies with loads and stores. To keep them apart, it makes the loads atomic, which LLVM never merges.
func (w *function) copyPieces(to, from string, size, align int64, apart bool) {
	var loaded []string // all before any store, since the two may overlap
	w.pieces(size, func(offset int64, kind string) {
		loaded = append(loaded, w.assign(w.fresh(), "load ", when(apart, "atomic "), kind, ", ptr ", w.at(from, offset), when(apart, " unordered"), alignAt(align, offset)))
	})
	w.pieces(size, func(offset int64, kind string) {
		w.line("store ", kind, " ", loaded[0], ", ptr ", w.at(to, offset), alignAt(align, offset))
		loaded = loaded[1:]
	})
}

func (w *function) zero(to string, size, align int64) {
	if w.Optimize || size > smallBlock {
		w.line(w.intrinsic("void", "memset.p0."+w.word(), "ptr, i8, "+w.word()+", i1"),
			"ptr align ", itoa(align), " ", to, ", i8 0, ", w.word(), " ", itoa(size), ", i1 false)")
		return
	}
	w.pieces(size, func(offset int64, kind string) {
		w.line("store ", kind, " 0, ptr ", w.at(to, offset), alignAt(align, offset))
	})
}
