package llvm

import (
	"math"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
)

// function prints one body. Allocas go straight to the module, and the rest follows them when it is complete.
type function struct {
	*emitter
	f           *ir.Func
	signature   *signature
	params      []string // as operands
	temporaries int
	forwarded   *forwarding // nil when optimizing
	scope       *scope      // nil without debug information
	location    string      // what ends each line of the current instruction
}

func (e *emitter) defineFunc(f *ir.Func) {
	w := &function{emitter: e, f: f, signature: e.funcSignature(f)}
	e.body.Reset()
	e.records.mention(f.Returns)
	put(&e.funcs, "define ", e.linkage(f, f.Name, f.Linkage, f.Attributes), when(backend.IsX86Handler(e.target, f), "x86_intrcc "),
		w.signature.result.attributes, w.signature.result.kind,
		" ", e.names[f], "(", strings.Join(w.incoming(), ", "), ") ", e.group(e.funcAttributes(f)), e.section(f.Attributes, true))
	put(&e.funcs, when(f.CodeAlign > 0, " align "+itoa(f.CodeAlign)))
	if f.Naked {
		w.defineNaked()
		return
	}
	if e.debug != nil {
		w.scope = e.debug.subprogram(f)
	}
	if w.scope != nil {
		put(&e.funcs, " !dbg ", w.scope.id)
	}
	put(&e.funcs, " {\nb0:\n")
	// A large program has many instances from the library, where a debugger needs only the lines.
	showsVariables := w.scope != nil && (!f.Library || e.unit.IsWhole())
	order := newChains(f, !e.Optimize && !showsVariables)
	if showsVariables && !e.Optimize && !f.Library {
		order.blocks = e.debug.lines.SourceOrder(f)
	}
	if !e.Optimize {
		w.forwarded = &e.forwarding
		w.forwarded.plan(f, order, showsVariables)
	}
	w.receive()
	w.slots()
	if showsVariables {
		w.declareVariables()
	}
	w.blocks(order)
	e.funcs.Write(e.body.Bytes())
	put(&e.funcs, "}\n\n")
}

func (w *function) blocks(order chains) {
	for n, b := range order.blocks {
		if n > 0 && !order.isJoined(n) {
			put(&w.body, "b", strconv.Itoa(b.Index), ":\n")
		}
		instrs := b.Instrs
		if order.isJoined(n + 1) {
			instrs = instrs[:len(instrs)-1]
		}
		for _, i := range instrs {
			if w.forwarded != nil && w.forwarded.isNeedless(i) {
				continue
			}
			if w.scope != nil {
				w.location = w.scope.locate(i)
			}
			w.instruction(i)
		}
	}
}

func (w *function) slots() {
	for _, s := range w.f.Slots {
		if w.forwarded != nil && w.forwarded.isNeedlessSlot(s) {
			continue
		}
		put(&w.funcs, "  ", w.value(s), " = alloca ", w.records.storage(s.Type, s.Size), ", align ", itoa(s.Align), "\n")
	}
}

// line writes an instruction that has no name.
func (w *function) line(parts ...string) {
	w.body.WriteString("  ")
	put(&w.body, parts...)
	put(&w.body, w.location, "\n")
}

// assign writes an instruction, and returns the name that it is given.
func (w *function) assign(name string, parts ...string) string {
	put(&w.body, "  ", name, " = ")
	put(&w.body, parts...)
	put(&w.body, w.location, "\n")
	return name
}

func (w *function) fresh() string {
	w.temporaries++
	return w.temporaryNames.at("%t", w.temporaries)
}

// temporary adds storage to the frame.
func (w *function) temporary(size, align int64) string {
	name := w.fresh()
	put(&w.funcs, "  ", name, " = alloca ", byteArray(max(size, 1)), ", align ", itoa(align), "\n")
	return name
}

func label(b *ir.Block) string { return "label %b" + strconv.Itoa(b.Index) }

func (w *function) typed(v ir.Value) string { return classTypes[v.Class()] + " " + w.value(v) }

func (w *function) value(v ir.Value) string {
	if w.forwarded != nil {
		v = w.forwarded.resolve(v)
	}
	switch v := v.(type) {
	case *ir.Instr:
		return w.valueNames.at("%v", int(v.ID))
	case ir.Const:
		return w.constant(v)
	case *ir.Param:
		return w.params[v.Index]
	case *ir.Slot:
		return w.slotNames.at("%s", v.Index)
	}
	return w.names[v]
}

func (w *function) constant(c ir.Const) string {
	switch {
	case c.Of == ir.Bool:
		return strconv.FormatBool(c.Bits != 0)
	case c.Of == ir.Ptr && c.Bits == 0:
		return "null"
	case c.Of == ir.Ptr:
		return "inttoptr (" + w.word() + " " + strconv.FormatUint(c.Bits, 10) + " to ptr)"
	case c.Of == ir.F32: // LLVM writes a float as the equal double, which would lose a NaN's bits
		x := float64(math.Float32frombits(uint32(c.Bits)))
		if math.IsNaN(x) {
			return "bitcast (i32 " + strconv.FormatUint(c.Bits, 10) + " to float)"
		}
		return "0x" + strconv.FormatUint(math.Float64bits(x), 16)
	case c.Of == ir.F64:
		return "0x" + strconv.FormatUint(c.Bits, 16)
	}
	return itoa(c.Signed())
}
