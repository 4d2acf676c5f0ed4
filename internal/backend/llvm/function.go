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
	temporaries int64
	scope       *scope // nil without debug information
	location    string // what ends each line of the current instruction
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
	w.receive()
	w.slots()
	if w.scope != nil {
		w.declareVariables()
	}
	w.blocks()
	e.funcs.Write(e.body.Bytes())
	put(&e.funcs, "}\n\n")
}

// blocks joins a block to the one before when nothing else leads to it, since each costs a debug build time.
func (w *function) blocks() {
	blocks, entries := w.f.Reachable(), make([]int, len(w.f.Blocks))
	for _, b := range blocks {
		for _, to := range b.Instrs[len(b.Instrs)-1].Targets {
			entries[to.Index]++
		}
	}
	joined := true
	for n, b := range blocks {
		if !joined {
			put(&w.body, "b", strconv.Itoa(b.Index), ":\n")
		}
		for _, i := range b.Instrs {
			if joined = i.Op == ir.OpJump && n+1 < len(blocks) && i.Targets[0] == blocks[n+1] && entries[blocks[n+1].Index] == 1; joined {
				break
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
	return "%t" + itoa(w.temporaries)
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
	switch v := v.(type) {
	case *ir.Instr:
		return "%v" + itoa(int64(v.ID))
	case ir.Const:
		return w.constant(v)
	case *ir.Param:
		return w.params[v.Index]
	case *ir.Slot:
		return "%s" + strconv.Itoa(v.Index)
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
