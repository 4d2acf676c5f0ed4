package llvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/abi"
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

func paramName(index, part int) string {
	if part > 0 {
		return "%p" + strconv.Itoa(index) + "." + strconv.Itoa(part)
	}
	return "%p" + strconv.Itoa(index)
}

// incoming lists the function's LLVM parameters.
func (w *function) incoming() []string {
	var list []string
	for k, p := range w.signature.params {
		w.records.mention(w.f.Params[k].Type)
		for n, o := range p.operands {
			if k == 0 && backend.IsX86Handler(w.target, w.f) {
				o.attributes = "byval(" + byteArray(interruptFrameSize) + ") "
			}
			list = append(list, o.kind+" "+o.attributes+paramName(k, n))
		}
	}
	return list
}

// receive gives every aggregate that C passed, or expects back, the address that the IR knows it by.
func (w *function) receive() {
	w.params = make([]string, len(w.signature.params))
	for k, p := range w.signature.params {
		w.params[k] = paramName(k, 0)
		switch {
		case p.Kind == abi.Ignored || p.Kind == abi.Split:
			w.params[k] = w.temporary(p.extent(), p.align)
			for n := range p.operands {
				w.storePart(p, n, paramName(k, n), w.params[k])
			}
		case p.Kind == abi.OnStack && p.StackAlign < p.align:
			w.params[k] = w.temporary(p.size, p.align)
			w.copy("memcpy", w.params[k], paramName(k, 0), p.size, p.StackAlign)
		}
	}
}

func (w *function) storePart(c crossing, n int, value, address string) {
	part := c.Parts[n]
	w.line("store ", part.String(), " ", value, ", ptr ", w.at(address, part.Offset), alignAt(c.align, part.Offset))
}

func (w *function) loadPart(c crossing, n int, address string) string {
	part := c.Parts[n]
	return w.assign(w.fresh(), "load ", part.String(), ", ptr ", w.at(address, part.Offset), alignAt(c.align, part.Offset))
}

func (w *function) leave(i *ir.Instr) {
	s := w.signature
	switch {
	case len(i.Args) > 0:
		w.line("ret ", w.typed(i.Args[0]))
	case s.result.kind == "void":
		w.line("ret void")
	case len(s.params[0].Parts) == 1:
		w.line("ret ", s.result.kind, " ", w.loadPart(s.params[0], 0, w.params[0]))
	default:
		pair := "undef"
		for n, part := range s.params[0].Parts {
			value := w.loadPart(s.params[0], n, w.params[0])
			pair = w.assign(w.fresh(), "insertvalue ", s.result.kind, " ", pair, ", ", part.String(), " ", value, ", ", strconv.Itoa(n))
		}
		w.line("ret ", s.result.kind, " ", pair)
	}
}

func (w *function) call(i *ir.Instr) {
	if extra := backend.Extra(i); extra != nil {
		w.callC(i, w.classify(w.calling(i), extra))
		return
	} else if i.Signature() != nil {
		w.callC(i, w.cSignature(w.calling(i)))
		return
	}
	w.body.WriteString("  ")
	if i.Of != ir.Void {
		put(&w.body, w.value(i), " = ")
	}
	result := plainOperand(i.Of)
	put(&w.body, "call ", result.attributes, result.kind, " ", w.value(i.Args[0]), "(")
	for k, a := range i.Args[1:] {
		o := plainOperand(a.Class())
		put(&w.body, when(k > 0, ", "), o.kind, " ", o.attributes, w.value(a))
	}
	put(&w.body, ")", when(w.unit.KeepsCall(i), " noinline"), w.location, "\n")
}

func (w *function) calling(i *ir.Instr) usage {
	return usage{Callable: i.Signature(), signedChars: w.chars.Signed(i.Args[0], i.Signature())}
}

func (w *function) callC(i *ir.Instr, s *signature) {
	var args []string
	known := slices.Concat(s.params, s.extra)
	for k, a := range i.Args[1:] {
		if k < len(known) {
			args = w.pass(args, known[k], w.value(a))
			continue
		}
		var extension abi.Extension
		if a.Class() == ir.I32 {
			extension = abi.Extend(w.target, types.Int32)
		}
		args = append(args, classTypes[a.Class()]+" "+extensions[extension]+w.value(a))
	}
	kind := s.result.kind
	if s.variadic {
		kind = s.declare("", false)
	}
	text := "call " + s.result.attributes + kind + " " + w.value(i.Args[0]) + "(" + strings.Join(args, ", ") + ")"
	switch {
	case s.result.kind == "void":
		w.line(text)
	case s.lent:
		w.keep(s, w.assign(w.fresh(), text), w.value(i.Args[1]))
	default:
		w.assign(w.value(i), text)
	}
}

// pass adds the LLVM arguments for one IR argument.
func (w *function) pass(args []string, c crossing, value string) []string {
	// Parts may reach past the aggregate, and LLVM takes a stack copy's alignment to hold for its source too.
	if len(c.operands) > 0 && (c.extent() > c.size || c.Kind == abi.OnStack && c.StackAlign > c.align) {
		roomy := w.temporary(c.extent(), max(c.align, c.StackAlign))
		w.copy("memcpy", roomy, value, c.size, c.align)
		value = roomy
	}
	for n, o := range c.operands {
		if c.Kind == abi.Split {
			args = append(args, o.kind+" "+o.attributes+w.loadPart(c, n, value))
		} else {
			args = append(args, o.kind+" "+o.attributes+value)
		}
	}
	return args
}

// keep stores a result that came back in registers.
func (w *function) keep(s *signature, result, slot string) {
	c, to := s.params[0], slot
	if c.extent() > c.size {
		to = w.temporary(c.extent(), c.align)
	}
	for n := range c.Parts {
		value := result
		if len(c.Parts) > 1 {
			value = w.assign(w.fresh(), "extractvalue ", s.result.kind, " ", result, ", ", strconv.Itoa(n))
		}
		w.storePart(c, n, value, to)
	}
	if to != slot {
		w.copy("memcpy", slot, to, c.size, c.align)
	}
}
