package llvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
)

var (
	dollars     = strings.NewReplacer("$", "$$")
	x86Dialects = strings.NewReplacer("$", "$$", "{", "$(", "|", "$|", "}", "$)")

	anyLetters = strings.NewReplacer("g", "imr", ",", "|")
	x86Letters = strings.NewReplacer("g", "imr", ",", "|", "a", "{ax}", "b", "{bx}", "c", "{cx}", "d", "{dx}", "S", "{si}", "D", "{di}")

	// registersOnly narrows an output that may also be in memory, which LLVM cannot return as a value.
	registersOnly = strings.NewReplacer("@ccg", "@ccg", "@ccng", "@ccng", "@ccmi", "@ccmi", "g", "r", "m", "")

	// registerNames has the registers that LLVM knows only by another name than gcc's.
	registerNames = map[target.Family]map[string]string{
		target.AArch64: {"x29": "fp", "x30": "lr"},
		target.Thumb:   {"r13": "sp", "r14": "lr", "r15": "pc", "ip": "r12", "fp": "r11"},
	}
)

func (e *emitter) isX86() bool { return e.target.Family == target.X86 }

func (e *emitter) asmSyntax() backend.AsmSyntax {
	syntax := backend.AsmSyntax{
		Text:    dollars.Replace,
		Escaped: func(c string) string { return c },
		Operand: func(modifier, number string) string {
			return "${" + number + when(modifier != "", ":") + modifier + "}"
		},
		Unique: "${:uid}",
	}
	if e.isX86() {
		syntax.Text = x86Dialects.Replace
	}
	return syntax
}

// constraint translates gcc's letters, without the = or + before them.
func (e *emitter) constraint(text string) string {
	text = strings.TrimLeft(text, "=+")
	if strings.HasPrefix(text, "@cc") {
		return "{" + text + "}"
	}
	if e.isX86() {
		return x86Letters.Replace(text)
	}
	return anyLetters.Replace(text)
}

// registerOutput is an operand that LLVM's asm returns as a value.
type registerOutput struct{ kind, address string }

// assembly numbers operands as gcc does: outputs, inputs, and then the inputs that + implies.
func (w *function) assembly(i *ir.Instr) {
	asm := i.Aux.(*ir.Asm)
	if asm.IsLLVM {
		w.inlineIR(asm, i.Args)
		return
	}
	var constraints, args, impliedConstraints, impliedArgs, kinds []string
	var results []registerOutput
	for k, o := range asm.Outputs {
		kind, address := memoryType(o.Of), w.value(i.Args[k])
		reads := strings.HasPrefix(o.Constraint, "+")
		if backend.InMemory(o.Constraint) {
			arg := "ptr elementtype(" + kind + ") " + address
			constraints, args = append(constraints, "=*m"), append(args, arg)
			if reads {
				impliedConstraints, impliedArgs = append(impliedConstraints, "*m"), append(impliedArgs, arg)
			}
			continue
		}
		constraints = append(constraints, "="+w.constraint(registersOnly.Replace(o.Constraint)))
		results, kinds = append(results, registerOutput{kind, address}), append(kinds, kind)
		if reads {
			impliedConstraints = append(impliedConstraints, strconv.Itoa(k))
			impliedArgs = append(impliedArgs, kind+" "+w.assign(w.fresh(), "load ", kind, ", ptr ", address, ", align 1"))
		}
	}
	for k, o := range asm.Inputs {
		arg, letters := w.stored(i.Args[len(asm.Outputs)+k]), w.constraint(o.Constraint)
		if backend.InMemory(o.Constraint) {
			address := w.temporary(8, 8)
			w.line("store ", arg, ", ptr ", address, ", align 8")
			arg, letters = "ptr elementtype("+memoryType(o.Of)+") "+address, "*m"
		}
		constraints, args = append(constraints, letters), append(args, arg)
	}
	text := " asm sideeffect " + quote(w.asmSyntax().Template(asm)) + ", " +
		quote(strings.Join(slices.Concat(constraints, impliedConstraints, w.clobbers(asm)), ",")) +
		"(" + strings.Join(append(args, impliedArgs...), ", ") + ")"
	switch len(results) {
	case 0:
		w.line("call void", text)
	case 1:
		w.line("store ", kinds[0], " ", w.assign(w.fresh(), "call ", kinds[0], text), ", ptr ", results[0].address, ", align 1")
	default:
		kind := "{ " + strings.Join(kinds, ", ") + " }"
		all := w.assign(w.fresh(), "call ", kind, text)
		for n, r := range results {
			value := w.assign(w.fresh(), "extractvalue ", kind, " ", all, ", ", strconv.Itoa(n))
			w.line("store ", r.kind, " ", value, ", ptr ", r.address, ", align 1")
		}
	}
}

func (e *emitter) clobbers(asm *ir.Asm) []string {
	var list []string
	for _, name := range asm.Clobbers {
		name = strings.TrimPrefix(name, "%")
		if other, ok := registerNames[e.target.Family][name]; ok {
			name = other
		}
		list = append(list, "~{"+name+"}")
	}
	if e.isX86() { // gcc takes these as given
		list = append(list, "~{dirflag}", "~{fpsr}", "~{flags}")
	}
	return list
}

// inlineIR writes an instruction of the user's. Each input gets a name, so that LLVM checks its type even if it is constant.
func (w *function) inlineIR(asm *ir.Asm, args []ir.Value) {
	names := map[string]string{}
	for k := len(asm.Outputs); k < len(args); k++ {
		names[strconv.Itoa(k)] = w.assign(w.fresh(), "bitcast ", w.typed(args[k]), " to ", classTypes[args[k].Class()])
	}
	syntax := backend.AsmSyntax{
		Text:    func(text string) string { return text },
		Operand: func(_, number string) string { return names[number] },
	}
	if len(asm.Outputs) == 0 {
		w.line(syntax.Template(asm))
		return
	}
	of := asm.Outputs[0].Of
	result := w.assign(w.fresh(), syntax.Template(asm))
	if of == ir.Bool {
		result = w.assign(w.fresh(), "zext i1 ", result, " to i8")
	}
	w.line("store ", memoryType(of), " ", result, ", ptr ", w.value(args[0]), ", align 1")
}
