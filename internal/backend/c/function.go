package c

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// function prints one body.
type function struct {
	*emitter
	plan
	f          *ir.Func
	signature  *signature
	params     []string // as expressions
	slots      []string
	variables  names
	showsLines bool
	pos        source.Pos // of the statement being written
}

func (e *emitter) defineFunc(f *ir.Func) {
	blocks := f.Reachable()
	var borrowed map[*ir.Block]source.Pos
	if e.Debug && !f.Library {
		blocks = e.lines.SourceOrder(f)
		borrowed = e.borrowedPositions(blocks)
	}
	w := &function{emitter: e, plan: newPlan(f, blocks, e.program.Target.PointerSize), f: f, signature: e.funcSignature(f), pos: f.Pos}
	w.showsLines = e.Debug && backend.ShowsLines(f)
	e.write("\n")
	w.line(e.definitionStorage(f, f.Linkage), w.signature.declare(e.names[f], true), " {")
	if f.Naked {
		w.defineNaked()
		return
	}
	w.variables.reserved = reservedForVariables
	w.declareParams()
	w.nameAggregateParams()
	w.declareLocals(blocks)
	for n, b := range blocks {
		if w.labels[b.Index] {
			w.line(blockName(b), ":") // gcc may give a label code, which must not seem to be the next line's
		}
		var next *ir.Block
		if n+1 < len(blocks) {
			next = blocks[n+1]
		}
		for _, i := range b.Instrs {
			w.pos = cmp.Or(borrowed[b], i.Pos, w.pos)
			w.statement(i, next)
		}
	}
	w.line("}")
}

// line writes a line of C. Each needs a #line of its own, because C counts on from the last.
func (w *function) line(parts ...string) {
	if w.Debug {
		name := "<generated>"
		file, number := w.lines.Find(w.pos)
		if file != nil && w.showsLines {
			name = file.Name
		}
		w.write("#line ", strconv.Itoa(max(number, 1)))
		if name != w.lastFile {
			w.write(" ", quote(name))
			w.lastFile = name
		}
		w.write("\n")
	}
	w.write(parts...)
	w.write("\n")
}

func blockName(b *ir.Block) string { return "b" + strconv.Itoa(b.Index) }

func valueName(i *ir.Instr) string { return "v" + strconv.Itoa(int(i.ID)) }

func (w *function) declareParams() {
	carriers := w.signature.params
	if w.signature.result.aggregate {
		carriers = slices.Concat([]carrier{w.signature.result}, carriers)
	}
	for k, c := range carriers {
		name, class := "p"+strconv.Itoa(k), classTypes[w.f.Params[k].Of]
		switch {
		case c.name == "void":
			w.line("  _Alignas(16) u8 ", name, "[", itoa(max(c.size, 1)), "];")
		case k == 0 && w.signature.result.aggregate:
			w.line("  ", c.name, " p0;")
		}
		if c.aggregate {
			name = "&" + name
		}
		if c.name != class {
			name = "(" + class + ")" + name
		}
		w.params = append(w.params, name)
	}
}

// declareLocals puts every variable first, since a block may use a value that a later block in the text defines.
func (w *function) declareLocals(blocks []*ir.Block) {
	for _, s := range w.f.Slots {
		name := "s" + strconv.Itoa(s.Index)
		if s.Name != "" {
			name += "_" + identifier(s.Name)
		}
		w.slots = append(w.slots, name)
		if w.declareVariable(s, name) {
			continue
		}
		if class := w.scalars[s.Index]; class != ir.Void {
			w.line("  ", classTypes[class], " ", name, " = 0;") // C forbids even copying an unset variable
		} else {
			w.line("  _Alignas(", itoa(s.Align), ") ", w.qualifier(s), "u8 ", name, "[", itoa(max(s.Size, 1)), "];")
		}
	}
	for _, b := range blocks {
		for _, i := range b.Instrs {
			if w.uses[i.ID] > 0 && !w.folded[i.ID] {
				w.line("  ", classTypes[i.Of], " ", valueName(i), ";")
			}
		}
	}
}

// assignment returns the start of a statement that keeps i's value, if anything uses it.
func (w *function) assignment(i *ir.Instr) string {
	if w.uses[i.ID] == 0 {
		return ""
	}
	return valueName(i) + " = "
}

func (w *function) statement(i *ir.Instr, next *ir.Block) {
	switch i.Op {
	case ir.OpStore:
		w.line("  ", w.place(i, i.Args[1].Class()), " = ", w.value(i.Args[1]), ";")
	case ir.OpCopy:
		if size := i.Args[2].(ir.Const); size.Bits > 0 {
			w.line("  __builtin_memmove(", w.value(i.Args[0]), ", ", w.value(i.Args[1]), ", ", w.value(size), ");")
		}
	case ir.OpZero:
		if size := i.Args[1].(ir.Const); size.Bits > 0 {
			w.line("  __builtin_memset(", w.value(i.Args[0]), ", 0, ", w.value(size), ");")
		}
	case ir.OpCall:
		w.call(i)
	case ir.OpAtomic:
		w.atomic(i)
	case ir.OpVector:
		w.vector(i)
	case ir.OpAlloca:
		w.line("  ", cmp.Or(w.assignment(i), "(void)"), "__builtin_alloca(", w.value(i.Args[0]), ");")
	case ir.OpAsm:
		w.assembly(i)
	default:
		switch {
		case i.Op.IsTerminator():
			w.terminator(i, next)
		case w.uses[i.ID] > 0 && !w.folded[i.ID]:
			w.line("  ", w.assignment(i), w.expression(i), ";")
		case !backend.IsPure(i):
			w.line("  (void)", w.expression(i), ";")
		}
	}
}

func (w *function) terminator(i *ir.Instr, next *ir.Block) {
	switch i.Op {
	case ir.OpJump:
		w.jump(i.Targets[0], next)
	case ir.OpBranch:
		condition, then, otherwise := w.value(i.Args[0]), i.Targets[0], i.Targets[1]
		if _, likely := i.Aux.(ir.Likely); likely {
			condition = "__builtin_expect(" + condition + ", 1)"
		}
		if then == next {
			condition, then, otherwise = "!"+condition, otherwise, then
		}
		if then == otherwise {
			w.jump(then, next)
			return
		}
		w.line("  if ((_Bool)", condition, ") goto ", blockName(then), ";")
		w.jump(otherwise, next)
	case ir.OpSwitch:
		w.line("  switch ((u64)", w.value(i.Args[0]), ") {")
		for k, bits := range i.Aux.([]uint64) {
			w.line("  case ", strconv.FormatUint(bits, 10), "u: goto ", blockName(i.Targets[k+1]), ";")
		}
		w.line("  default: goto ", blockName(i.Targets[0]), "; }")
	case ir.OpReturn:
		switch result := w.signature.result; {
		case w.f.NoReturn:
			w.line("  __builtin_unreachable();")
		case result.name == "void":
			w.line("  return;")
		case result.aggregate:
			w.line("  return p0;")
		default:
			w.line("  return ", result.send(w.f.Result, w.value(i.Args[0]), result.isChar && w.chars.Signed(w.f, w.f.C)), ";")
		}
	default:
		w.line("  __builtin_unreachable();")
	}
}

func (w *function) jump(to, next *ir.Block) {
	if to != next {
		w.line("  goto ", blockName(to), ";")
	}
}

func convert(to, from, value string) string {
	if to == from {
		return value
	}
	return "(" + to + ")" + value
}

func (w *function) call(i *ir.Instr) {
	args := i.Args[1:]
	var s *signature
	if extra := backend.Extra(i); extra != nil {
		s = w.classify(i.Signature(), extra)
	} else if c := i.Signature(); c != nil {
		s = w.cSignature(c)
	} else {
		s = plainSignature(i.Of, args)
	}
	callee := w.names[i.Args[0]]
	if _, direct := i.Args[0].(*ir.Func); !direct {
		callee = "((" + s.declare("(*)", false) + ")" + w.value(i.Args[0]) + ")"
	}

	// Records are copied to and from their carriers, which may be larger, in a block of their own.
	before, result, after := "", w.assignment(i), ""
	if s.result.aggregate {
		if s.result.name != "void" {
			before, result = "ptr to = "+w.value(args[0])+"; ", s.result.name+" result = "
			after = " __builtin_memcpy(to, &result, " + itoa(s.result.size) + ");"
		}
		args = args[1:]
	} else if result != "" {
		result += convert(classTypes[i.Of], s.result.name, "")
	}
	var list []string
	known := slices.Concat(s.params, s.extra)
	for k, a := range args {
		switch {
		case k >= len(known), k >= len(s.params) && !known[k].aggregate:
			list = append(list, "("+classTypes[a.Class()]+")"+w.value(a))
		case known[k].name == "void":
		case known[k].aggregate:
			name := "a" + strconv.Itoa(k)
			before += known[k].name + " " + name + "; __builtin_memcpy(&" + name + ", " + w.value(a) + ", " + itoa(known[k].size) + "); "
			list = append(list, name)
		default:
			signedChars := known[k].isChar && w.chars.Signed(i.Args[0], i.Signature())
			list = append(list, known[k].send(a.Class(), w.value(a), signedChars))
		}
	}
	if before != "" {
		before, after = "{ "+before, after+" }"
	}
	w.line("  ", before, result, callee, "(", strings.Join(list, ", "), ");", after)
}

var asmSyntax = backend.AsmSyntax{
	Text:    func(text string) string { return text },
	Escaped: func(c string) string { return "%" + c },
	Operand: func(modifier, number string) string { return "%" + modifier + number },
	Unique:  "%=",
}

func (w *function) assembly(i *ir.Instr) {
	asm := i.Aux.(*ir.Asm)
	var outputs, inputs, clobbers []string
	for k, o := range asm.Outputs {
		outputs = append(outputs, quote(o.Constraint)+"(*(any_"+memoryType(o.Of)+" *)"+w.value(i.Args[k])+")")
	}
	for k, o := range asm.Inputs {
		value := w.value(i.Args[len(outputs)+k])
		if backend.InMemory(o.Constraint) {
			value = "{" + value + "}"
		}
		inputs = append(inputs, quote(o.Constraint)+"(("+memoryType(o.Of)+")"+value+")")
	}
	for _, name := range asm.Clobbers {
		clobbers = append(clobbers, quote(name))
	}
	w.line("  __asm__ __volatile__(", quote(asmSyntax.Template(asm)), " : ", strings.Join(outputs, ", "), " : ",
		strings.Join(inputs, ", "), " : ", strings.Join(clobbers, ", "), ");")
}
