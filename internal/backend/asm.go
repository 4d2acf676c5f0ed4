package backend

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/ir"
)

// AsmSyntax spells the pieces of an assembly template for one back end.
type AsmSyntax struct {
	Text    func(text string) string // plain text, with gcc's {att|intel} alternatives
	Escaped func(c string) string    // the character after % in %%, %{, %| and %}
	Operand func(modifier, number string) string
	Unique  string // for %=
}

var asmEscape = regexp.MustCompile(`%(?:[a-zA-Z]?[0-9]+|[%={|}])?`)

// Template respells a GCC-style template. A % that names no operand, as in %eax or %r8, stands for itself.
func (s AsmSyntax) Template(asm *ir.Asm) string {
	var out strings.Builder
	at := 0
	for _, span := range asmEscape.FindAllStringIndex(asm.Template, -1) {
		out.WriteString(s.Text(asm.Template[at:span[0]]))
		at = span[1]
		escape := asm.Template[span[0]+1 : at]
		modifier := strings.TrimRight(escape, "0123456789")
		number, err := strconv.Atoi(escape[len(modifier):])
		switch {
		case err == nil && number < len(asm.Outputs)+len(asm.Inputs):
			out.WriteString(s.Operand(modifier, strconv.Itoa(number)))
		case escape == "=":
			out.WriteString(s.Unique)
		case escape != "" && modifier == escape:
			out.WriteString(s.Escaped(escape))
		default:
			out.WriteString(s.Escaped("%") + escape)
		}
	}
	return out.String() + s.Text(asm.Template[at:])
}

// InMemory reports whether a constraint allows nothing but a memory operand.
func InMemory(constraint string) bool {
	letters := strings.Trim(constraint, "=+&%")
	return letters != "" && strings.Trim(letters, "moV") == ""
}

// ModuleAssembly returns the assembly that stands outside any function. Each piece starts in the section for code,
// and so does whatever a compiler writes after them.
func ModuleAssembly(p *ir.Program) string {
	same := func(text string) string { return text }
	plain := AsmSyntax{Text: same, Escaped: same}
	var out strings.Builder
	for _, asm := range p.Assembly {
		out.WriteString(".text\n" + plain.Template(asm) + "\n.text\n")
	}
	return out.String()
}

// NakedBody returns all that a naked function consists of.
func NakedBody(f *ir.Func) (body []*ir.Instr) {
	for _, b := range f.Reachable() {
		for _, i := range b.Instrs {
			if i.Op == ir.OpAsm {
				body = append(body, i)
			}
		}
	}
	return body
}
