package bindgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/layout"
)

// This file writes the Go functions that call bridges, and so report errors.

const goErrorHelpers = `
// %[1]s is an exception that a function of the library has raised.
type %[1]s struct {
	Type    string // the name of its class
	Message string
	Errno   int // of an OSError, and otherwise 0
}

func (e *%[1]s) Error() string {
	if e.Message == "" {
		return e.Type
	}
	return e.Type + ": " + e.Message
}

func viperText(text C.viper_text) string {
	defer C.viper_free(unsafe.Pointer(text.data))
	return string(unsafe.Slice((*byte)(unsafe.Pointer(text.data)), text.len))
}

func viperOptionalText(text C.viper_text) *string {
	if text.data == nil {
		return nil
	}
	copied := viperText(text)
	return &copied
}

func viperError(failure *C.viper_error) error {
	return &%[1]s{viperText(failure._type), viperText(failure.message), int(failure.error_number)}
}

// viperSpan returns the address and the length of some text. The length is -1 for nil.
func viperSpan(text *string) (unsafe.Pointer, C.ptrdiff_t) {
	if text == nil {
		return nil, -1
	}
	return unsafe.Pointer(unsafe.StringData(*text)), C.ptrdiff_t(len(*text))
}
`

// wrapperName returns the name of a function, or of a method if the wrapper has a receiver.
func (g *goWriter) wrapperName(w wrapper) string {
	if w.class == nil {
		return g.global.claim("Try" + exported(w.name))
	}
	record := g.plain[w.class.Type]
	switch {
	case w.role == "new":
		return g.global.claim("New" + g.types[record])
	case w.self == nil:
		return g.global.claim(g.types[record] + exported(w.word()))
	case w.role == "get" || w.role == "set": // a field of the struct may have the bare name
		return g.members[record].claim(exported(w.role) + exported(w.word()))
	}
	return g.members[record].claim(exported(w.word()))
}

// passText adds a String parameter, which C gets as an address and a length, and returns its slot.
func (g *goWriter) passText(x *crossing, s *shape, name, cName string, locals *namespace) string {
	goType, address := "string", "&"+name
	if s.mayBeNone {
		goType, address = "*string", name
	}
	data, length := locals.claim(name+"Data"), locals.claim(name+"Len")
	x.goParams = append(x.goParams, name+" "+goType)
	x.goBefore = append(x.goBefore, fmt.Sprintf("%s, %s := viperSpan(%s)", data, length, address))
	x.goArguments = append(x.goArguments, data, length)
	x.cParams = append(x.cParams, fmt.Sprintf("void *%s, ptrdiff_t %[1]s_len", cName))
	return fmt.Sprintf("%s_len < 0 ? viper_by_address(NULL) : viper_by_text(%[1]s, %[1]s_len)", cName)
}

// passValue adds any other parameter, and returns its slot.
func (g *goWriter) passValue(x *crossing, s *shape, name, cName string, locals *namespace) string {
	g.pass(x, s.inC, name, cName, locals)
	value := cName + "_value"
	x.cBefore = append(x.cBefore, g.c.declare(s.inC, value)+" = "+x.cArguments[len(x.cArguments)-1]+";")
	return slotOf(s, value)
}

// goOutput is what a wrapper gives besides its error.
type goOutput struct {
	declarations []string // of its named results
	before       string
	place        string // where C puts the result
	size         string
	after        string
}

func (g *goWriter) output(w wrapper) goOutput {
	if w.result == nil {
		return goOutput{place: "nil", size: "0"}
	}
	if !w.givesText() {
		goType := g.spell(w.result.inC)
		return goOutput{declarations: []string{"result " + goType}, place: "unsafe.Pointer(&result)", size: fmt.Sprint(layout.Size(g.target, w.result.inC))}
	}
	goType, convert := "string", "viperText"
	if w.result.mayBeNone {
		goType, convert = "*string", "viperOptionalText"
	}
	return goOutput{[]string{"result " + goType}, "var viperResult C.viper_text", "unsafe.Pointer(&viperResult)", "sizeof(viper_text)", "result = " + convert + "(viperResult)"}
}

func (g *goWriter) wrapper(index int, w wrapper) {
	var x crossing
	locals := newNamespace(g.global, goReserved+" err isNew viperResult viperFailure viperSpan viperText viperOptionalText viperError error")
	var slots []string
	for i, s := range w.arguments() {
		pass := g.passValue
		if s.form == textForm {
			pass = g.passText
		}
		slots = append(slots, pass(&x, s, locals.claim(identifier(w.argumentName(i))), fmt.Sprint("viper_a", i), locals))
	}
	out, isNew := g.output(w), "nil"
	if w.tellsIfNew() {
		out.declarations, isNew = append(out.declarations, "isNew bool"), "(*C.bool)(&isNew)"
	}

	shim := fmt.Sprint("viper_try", index)
	cParams := append(slices.Clone(x.cParams), "void *viper_result, bool *viper_is_new, void *viper_failure")
	g.c.line("bool %s(void *);\nstatic bool %s(%s) {\n    %s", w.symbol, shim, strings.Join(cParams, ", "), strings.Join(x.cBefore, " "))
	g.c.cross(w, slots, "viper_result, "+out.size+", viper_is_new, viper_failure")

	receiver, params := "", x.goParams
	if w.self != nil {
		receiver, params = "("+params[0]+") ", params[1:]
	}
	g.comment(w.doc)
	g.line("func %s%s(%s) (%s) {", receiver, g.wrapperName(w), strings.Join(params, ", "), strings.Join(append(out.declarations, "err error"), ", "))
	arguments := strings.Join(append(x.goArguments, out.place, isNew, "unsafe.Pointer(&viperFailure)"), ", ")
	lines := append(slices.Clone(x.goBefore), out.before, "var viperFailure C.viper_error",
		fmt.Sprintf("if !C.%s(%s) {\nerr = viperError(&viperFailure)\nreturn\n}", shim, arguments), out.after, "return")
	g.line("%s\n}", strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
}
